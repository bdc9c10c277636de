"""Draws a scene: the order of its layers, and its meshes, fluids and water."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from verletcli.board.joint_renderer import (
    Teeth,
    cogwheel,
    fastenings,
    joint_shapes,
    studs,
    toothed_balls,
)
from verletcli.board.solid_renderer import (
    CYCLE,
    HEMP,
    BodyColours,
    figure_shapes,
    figures_of,
    fixtures,
    sensor_shapes,
    solid_shapes,
    tread,
)
from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, fade, mix, shade
from verletcli.drawing.shapes import Circle, GradientPolygon, Line, Polygon, Pool, Shape, Stroke
from verletcli.maths.geometry import cell_corners, curve, lengths, normalised, pairs, rolled
from verletcli.maths.portable import Floats, mean, sin, spread
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Gear
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.water import SPLASH_LIFE, Water

Box = tuple[float, float, float, float]

_WATER = ("#2f9df0", "#2b93e0")
_DROPS = 9
_MOST_WAVE_POINTS = 4000


def scene_shapes(
    scene: Scene, named: Mapping[str, Colour], seen: Box | None = None
) -> Iterator[Shape]:
    """Yields a scene's picture, back to front. `seen` is the box that a camera shows."""
    palette = BodyColours(named)
    bodies = [body for body in scene.bodies if not scene._is_yet_to_come(body)]
    printed = [body for body in bodies if _is_printed(body)]
    bodies = [body for body in bodies if not _is_printed(body)] if printed else bodies
    joints = [joint for joint in scene.joints if not (joint.broken or scene._is_yet_to_come(joint))]
    # A board that draws a solid itself makes it transparent.
    shown = [
        s for s in bodies if isinstance(s, Solid) and _is_in(seen, s) and palette.shows(s.colour)
    ]
    for sensor in (solid for solid in shown if solid.sensor):
        yield from sensor_shapes(sensor, palette)
    shown = [solid for solid in shown if not solid.sensor]
    others = [body for body in bodies if not isinstance(body, Solid)]
    fluids = [body for body in others if isinstance(body, Fluid) and body.points.size]
    if fluids := [fluid for fluid in fluids if palette.shows(fluid.colour)]:
        yield _pool(fluids, scene, palette)
    yield from fixtures([solid for solid in shown if is_immovable(solid)], palette)
    for joint in joints:
        yield from joint_shapes(joint, palette)
    for mesh in (body for body in others if isinstance(body, Mesh)):
        if seen is None or _overlaps(seen, mesh):
            yield from _mesh(mesh, palette)
    teeth = toothed_balls([j for j in joints if isinstance(j, Gear) and palette.shows(j.colour)])
    moving = [solid for solid in shown if not is_immovable(solid) or id(solid) in teeth]
    yield from _moving_solids(moving, teeth, solid_paints(scene, palette), palette)
    for belt in (solid for solid in shown if solid._is_belt):
        yield from tread(belt, palette)
    if printed:
        from verletcli.board.cutout_skins import printed_shapes

        yield from printed_shapes(printed)
    yield from fastenings(joints, palette)
    for water in (body for body in others if isinstance(body, Water)):
        yield from _water(water, scene, palette, seen)


def _pool(fluids: Sequence[Fluid], scene: Scene, palette: BodyColours) -> Shape:
    """Returns all of a scene's liquid as one body, with the edges of what it lies against."""
    # Fluids that look alike and weigh the same are one liquid.
    liquids: dict[tuple[Colour, float], list[Floats]] = {}
    for fluid in sorted(fluids, key=lambda fluid: -fluid.density):
        paint = palette.of(fluid.colour, _WATER)
        liquids.setdefault((paint, fluid.density), []).append(fluid.points)
    parts = [np.concatenate(liquid) for liquid in liquids.values()]
    centres = np.concatenate(parts)
    spacing, groups = fluids[0].spacing, {fluid.group for fluid in fluids}
    (left, right), (top, bottom) = (
        (x.min() - 5 * spacing, x.max() + 5 * spacing) for x in centres.T
    )
    opaque: list[Floats] = []
    clear: list[Floats] = []
    for solid in scene.solids:
        is_passed = solid.sensor or (solid.group and groups == {solid.group})
        if (
            is_passed
            or scene._is_yet_to_come(solid)
            or not _is_in((left, top, right, bottom), solid)
        ):
            continue
        for rings, asked in figures_of(solid):
            hides = not _is_printed(solid) and palette.of(asked, colours.BLACK)[3] == 255
            (opaque if hides else clear).extend(rings)
    if scene.walls is not None:
        # The walls are a frame, whose hole runs the other way round.
        inner = np.array(scene.walls, np.float64)
        outer = inner + 10 * spacing * np.array((-1, -1, 1, 1))
        corners = np.array([(0, 1), (2, 1), (2, 3), (0, 3)])
        clear += [outer[corners], inner[corners[::-1]]]
    counts = tuple(map(len, parts))
    paints = [paint for paint, _ in liquids]
    # A pale rim would melt into a pale background.
    rims = [shade(paint, -0.22 if palette.is_light else 0.6) for paint in paints]
    return Pool(centres, spacing, counts, paints, rims, _edges(opaque), _edges(clear))


def _edges(rings: Sequence[Floats]) -> Floats:
    starts, ends = (
        np.concatenate([np.empty((0, 2)), *each]) for each in (rings, (rolled(r, 1) for r in rings))
    )
    return np.stack((starts, ends), axis=1)


def _is_printed(body: Solid | Mesh | Fluid | Water) -> bool:
    """Whether a body shows a `Cutout`'s picture, as it does until it is given a colour."""
    return body._cutout_print is not None and body.colour is None


def solid_paints(scene: Scene, palette: BodyColours) -> dict[int, Colour]:
    """Returns each solid's colour by its id. Loose ones with none take the next of a cycle."""
    paints, turn = {}, 0
    cycle = [palette.of(None, themed) for themed in CYCLE]
    for solid, passed in zip(scene.solids, scene._colours_skipped(), strict=True):
        turn += passed
        if solid.colour is None and not (is_immovable(solid) or solid.sensor):
            paints[id(solid)], turn = cycle[turn % len(cycle)], turn + 1
        else:
            paints[id(solid)] = palette.of(solid.colour, palette.named["fixture"])
    return paints


def _is_in(seen: Box | None, solid: Solid) -> bool:
    if seen is None:
        return True
    # A gear's teeth and a fixture's edge stand a little outside it.
    (left, top, right, bottom), reach = seen, solid._geometry.bounding_radius + 5
    return left - reach < solid.x < right + reach and top - reach < solid.y < bottom + reach


def _overlaps(seen: Box, mesh: Mesh) -> bool:
    points, reach = mesh.positions(), np.max(mesh.thickness) + 20
    return bool(
        (points.max(axis=0) + reach > seen[:2]).all()
        and (points.min(axis=0) - reach < seen[2:]).all()
    )


def _moving_solids(
    solids: Sequence[Solid],
    teeth: Mapping[int, Teeth],
    paints: Mapping[int, Colour],
    palette: BodyColours,
) -> Iterator[Shape]:
    plain = [solid for solid in solids if not (solid._geometry.figures or id(solid) in teeth)]
    yield from solid_shapes(plain, [paints[id(solid)] for solid in plain])
    for solid in solids:
        if id(solid) in teeth:
            yield from cogwheel(solid, teeth[id(solid)], paints[id(solid)])
        elif figures := solid._geometry.figures:
            yield from figure_shapes(
                solid, [palette.of(f.colour, paints[id(solid)]) for f in figures]
            )


def _mesh(mesh: Mesh, palette: BodyColours) -> Iterator[Shape]:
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
        paint = palette.of(mesh.colour, colours.TEAL if is_sheet else HEMP)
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
    yield from studs(points[mesh._masses.inverse == 0], palette)


def _weave(sheet: Mesh, paint: Colour) -> Shape:
    """Returns the cells of a sheet whose four links are whole."""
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


def _water(water: Water, scene: Scene, palette: BodyColours, seen: Box | None) -> Iterator[Shape]:
    board, blue = scene._board, palette.of(water.colour, _WATER)
    left, right = seen[::2] if seen else (0, max(water._x[-1], board.width if board else 0))
    surface = water._surface_between(left, right, _MOST_WAVE_POINTS)
    foam = palette.of(water.foam, mix(blue, palette.named["ink"], 0.45))
    yield Line(surface[:-1], surface[1:], 2.4, foam, round_ends=False)
    fan = spread(-1, 1, _DROPS)
    for age, x, speed in water.splashes:
        rise = (
            speed * (0.62 + 0.2 * sin(fan * 9)) * age - scene._gravity_vector()[1] * age * age / 2
        )
        drops = pairs(x + fan * (18 + speed * age * 0.3), water.level - rise)[rise > 0]
        yield Circle(drops, 3.2 * (1 - age / SPLASH_LIFE) + 0.6, foam)
    bottom = board.height if board else water.level + 1000
    bottom = max(bottom, seen[3]) if seen else bottom
    outline = np.concatenate((surface, [(surface[-1, 0], bottom), (surface[0, 0], bottom)]))
    yield GradientPolygon(outline, fade(blue, 0.42), fade(shade(blue, -0.3), 0.36))
