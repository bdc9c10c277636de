"""How a scene draws itself."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, fade, mix, rgba, shade, shades
from verletcli.drawing.shapes import Circle, Line, Liquid, Polygon, Shape, Stroke, Wash
from verletcli.errors import VerletError
from verletcli.framework.solid_art import solid_shapes
from verletcli.maths.geometry import cell_corners, curve, lengths, normalised, normals, pairs
from verletcli.maths.portable import Floats, mean, sin, spread
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Joint
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solids import Solid
from verletcli.physics.water import SPLASH_LIFE, Water

_CYCLE = (colours.AMBER, colours.TEAL, colours.SKY, colours.VIOLET, colours.CORAL)
_HEMP, _WATER = ("#d4a566", "#b57f36"), ("#2f9df0", "#2b93e0")
_DROPS = 9


class _Palette:
    def __init__(self, named: Mapping[str, Colour]) -> None:
        self.named = named
        # Pale ink means the dark theme, whatever the background has been set to.
        self._theme = int(named["ink"][1] < 128)
        self._turn = count()

    def shows(self, wish: object) -> bool:
        return wish is None or self.of(wish)[3] > 0

    def of(self, wish: object, usual: tuple[str, str] | Colour | None = None) -> Colour:
        """The colour that a body asks for; or else its kind's; or else the next of the cycle."""
        if wish is None:
            usual = usual or _CYCLE[next(self._turn) % len(_CYCLE)]
            wish = usual[self._theme] if len(usual) == 2 else usual
        if isinstance(wish, str) and wish in self.named:
            return self.named[wish]
        try:
            return rgba(wish)  # type: ignore[arg-type]
        except (VerletError, ValueError) as error:
            raise VerletError(f"{error}; the board's own are {', '.join(self.named)}") from None


def scene_shapes(scene: Scene, named: Mapping[str, Colour]) -> Iterator[Shape]:
    palette, bodies, joints = _Palette(named), scene.bodies, scene.joints
    # A board that draws a solid itself makes it transparent.
    shown = [s for s in scene.solids if palette.shows(s.colour)]
    fixed = [solid for solid in shown if solid._is_immovable]
    loose = [solid for solid in shown if not solid._is_immovable]
    for fluid in (body for body in bodies if isinstance(body, Fluid)):
        blue = palette.of(fluid.colour, _WATER)
        clear, rim, gloss = fade(blue, 0.8), shade(blue, 0.55), shade(blue, 0.9)
        yield Liquid(fluid.points, fluid.spacing * 2.1, clear, rim, gloss)
    yield from _fixtures(fixed, palette)
    for joint in joints:
        yield from _tie(joint, palette)
    for mesh in (body for body in bodies if isinstance(body, Mesh)):
        yield from _mesh(mesh, palette)
    yield from solid_shapes(loose, [palette.of(solid.colour) for solid in loose])
    hinges = [j.a.place() for j in joints if j.kind == "hinge" and palette.shows(j.colour)]
    ends = (end for joint in joints if joint.kind != "hinge" for end in (joint.a, joint.b))
    yield from _studs(hinges + [end.place() for end in ends if end.body is None], palette)
    for water in (body for body in bodies if isinstance(body, Water)):
        yield from _water(water, scene, palette)


def _fixtures(solids: Sequence[Solid], palette: _Palette) -> Iterator[Shape]:
    """Flat and quiet, with a lit edge, so that what moves stands out."""
    fixture = palette.named["fixture"]
    slab = mix(palette.named["ground"], fixture, 0.3)
    for solid in (solid for solid in solids if not solid.round):
        paint, outline = (
            palette.of(solid.colour, slab if solid._half_thickness > 5 else fixture),
            solid.outline(),
        )
        yield Polygon(outline, paint)
        if solid._half_thickness > 5:
            edge = fixture if solid.colour is None else shade(paint, 0.3)
            yield Stroke(outline, 1.25, edge, closed=True)
    if pegs := [solid for solid in solids if solid.round]:
        centres = np.array([(peg.x, peg.y) for peg in pegs])
        radii = np.array([peg.bounding_radius for peg in pegs])
        paints = [palette.of(peg.colour, fixture) for peg in pegs]
        yield Circle(centres, radii, paints)
        yield Circle(centres - 0.3 * radii[:, None], 0.3 * radii, shades(paints, 0.35))


def _studs(places: Floats | Sequence[tuple[float, float]], palette: _Palette) -> Iterator[Shape]:
    if len(places):
        fixture = palette.named["fixture"]
        yield Circle(places, 4.5, shade(fixture, -0.2))
        yield Circle(places, 2.2, shade(fixture, 0.6))


def _tie(joint: Joint, palette: _Palette) -> Iterator[Shape]:
    start, end = np.array(joint.a.place()), np.array(joint.b.place())
    steel, span = (
        mix(palette.named["fixture"], palette.named["ink"], 0.45),
        float(lengths(end - start)),
    )
    if joint.kind == "rod":
        yield Line(start, end, 2.5, palette.of(joint.colour, steel))
    elif joint.kind == "rope":
        # A parabola with this sag is about as long as the rope.
        sag = min(math.sqrt(max(joint.length - span, 0) * span * 3 / 8), joint.length / 2)
        along = spread(0, 1, 17)[:, None]
        points = start + (end - start) * along + along * (1 - along) * (0, 4 * sag)
        yield Stroke(points, 2.5, palette.of(joint.colour, _HEMP))
    elif joint.kind == "spring":
        turns, radius = int(min(max(joint.length / 11, 4), 24)), min(4 + joint.length / 22, 11)
        phase = spread(0, turns, turns * 12 + 1)
        side = sin(phase * (2 * math.pi))[:, None] * normals(end - start) * radius
        coil = start + (end - start) * (0.1 + 0.8 * phase / turns)[:, None] + side
        yield Stroke(np.vstack((start, coil, end)), 2.2, palette.of(joint.colour, steel))


def _mesh(mesh: Mesh, palette: _Palette) -> Iterator[Shape]:
    points = mesh.positions()
    widths = np.maximum(np.broadcast_to(np.ravel(np.asarray(mesh.thickness)), len(points)), 1.0)
    a, b = (
        np.concatenate([np.empty(0, np.intp), *(getattr(k, end)[k.intact] for k in mesh.links)])
        for end in "ab"
    )
    if mesh.pressure and not mesh.torn:
        yield from _blob(points, float(widths.max()), palette.of(mesh.colour, colours.ROSE))
    else:
        is_sheet = mesh.points.ndim == 3 and len(mesh.links) >= 2
        paint = palette.of(mesh.colour, colours.TEAL if is_sheet else _HEMP)
        if is_sheet:
            yield _weave(mesh, paint)
            widths = np.minimum(widths, 1.5)
        width = (widths[a] + widths[b]) / 2
        yield Line(
            points[a], points[b], width, shade(paint, -0.25 if width.max(initial=0) >= 4 else 0)
        )
        if width.max(initial=0) >= 4:
            yield Line(
                points[a] - 0.12 * width[:, None],
                points[b] - 0.12 * width[:, None],
                0.55 * width,
                paint,
            )
        alone = np.setdiff1d(np.arange(len(points)), np.append(a, b))
        yield Circle(points[alone], widths[alone] / 2, paint)
    yield from _studs(points[mesh._inverse_mass == 0], palette)


def _weave(sheet: Mesh, paint: Colour) -> Shape:
    """The cells whose four links are whole."""
    across, down = (links.intact for links in sheet.links[:2])
    cells, (rows, cols) = cell_corners(sheet.points), sheet.points.shape[:2]
    if [*across.shape, *down.shape] == [rows, cols - 1, rows - 1, cols]:
        cells = cells[across[:-1] & across[1:] & down[:, :-1] & down[:, 1:]]
    return Polygon(cells, shade(paint, -0.45))


def _blob(points: Floats, thickness: float, paint: Colour) -> Iterator[Shape]:
    rim = curve(points, 3 * len(points), closed=True)
    centre = np.array([mean(axis) for axis in points.T])
    arms = rim - centre
    radius = mean(lengths(arms))
    yield Polygon(rim, shade(paint, -0.25))
    yield Polygon(centre + arms * 0.92 - radius * np.array((0.035, 0.05)), paint)
    lit = arms[(normalised(arms)[:, 0] * 0.6 + normalised(arms)[:, 1] * 0.8).argmin()]
    yield Circle(centre + lit * 0.6, radius * 0.13, shade(paint, 0.75))
    yield Stroke(rim, thickness, shade(paint, 0.35), closed=True)


def _water(water: Water, scene: Scene, palette: _Palette) -> Iterator[Shape]:
    blue, surface = palette.of(water.colour, _WATER), water.surface()
    foam = palette.of(water.foam, mix(blue, palette.named["ink"], 0.45))
    yield Line(surface[:-1], surface[1:], 2.4, foam, round_ends=False)
    fan = spread(-1, 1, _DROPS)
    for age, x, speed in water.splashes:
        rise = speed * (0.62 + 0.2 * sin(fan * 9)) * age - scene.gravity * age * age / 2
        drops = pairs(x + fan * (18 + speed * age * 0.3), water.level - rise)[rise > 0]
        yield Circle(drops, 3.2 * (1 - age / SPLASH_LIFE) + 0.6, foam)
    bottom = scene._board.height if scene._board else water.level + 1000
    outline = np.concatenate((surface, [(surface[-1, 0], bottom), (0, bottom)]))
    yield Wash(outline, fade(blue, 0.42), fade(shade(blue, -0.3), 0.36))
