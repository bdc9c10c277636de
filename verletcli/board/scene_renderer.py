"""Draws a scene: the order of its layers, and its meshes, fluids and water.

A scene in metres looks just like the same scene in pixels, so these sizes are pixels in both.

- A loose solid with no `colour` takes the next of twelve colours when it is added or released, and
  keeps it. Any two of the twelve are over 14 apart by CIEDE2000, in both themes.
- Fixed solids are flat, in the board's `fixture` colour by default. Those of one colour that
  overlap have one outline. A fixed ball that stands clear is a peg, with a highlight. A sensor is
  faint, with a dashed edge.
- Each of the `walls` is a line 1.5 wide, just outside the box and behind the board's own shapes.
  They have the `fixture` colour, so `colours = {"fixture": "transparent"}` hides them.
- Pins, weld plates and a wheel's spring shrink on small solids. A pin has a radius of at most 4.5,
  and at most 8% of the area of either loose solid that it joins.
- A snapped rope, or a pulley's, parts in the middle. Each half hangs from its own end, weighs
  nothing, and lies on the walls and fixed solids until the joint is removed. Any other broken joint
  is not drawn.
- All the fluids are one body, which lies flush against walls and solids. A thin line runs along its
  surface, and between fluids that differ in colour or density.
- Trails, strobes and graph paper lie behind the board's own shapes. Over those come rulers, graphs,
  arrows, tags and captions, in that order.

A shape covers its true area, to a quarter of a pixel, so polygons that share an edge show no seam
and a width of 0 draws nothing. A line under half a pixel wide is drawn fainter rather than thinner.
The backdrop's dots show only through what is translucent.

Reference: How a scene is drawn
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from verletcli.board.joint_renderer import (
    cogwheel,
    fastenings,
    joint_shapes,
    snapped_shapes,
    studs,
    toothed_balls,
)
from verletcli.board.solid_looks import looks_of
from verletcli.board.solid_renderer import (
    HEMP,
    THIN,
    BodyColours,
    Paints,
    ball_shapes,
    box_shapes,
    figure_shapes,
    fixtures,
    overlapping,
    peg_shapes,
    polygon_shapes,
    round_sensor_shapes,
    sensor_shapes,
    tread,
)
from verletcli.board.to_pixels import figures_of
from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, fade, mix, rgba, shade
from verletcli.drawing.shapes import Circle, GradientPolygon, Line, Polygon, Pool, Shape, Stroke
from verletcli.images.pixels import packed
from verletcli.maths.geometry import cell_corners, curve, lengths, normalised, pairs, rolled
from verletcli.maths.portable import Floats, mean, sin, spread
from verletcli.physics.fluid import Fluid
from verletcli.physics.joints import Gear
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid
from verletcli.physics.water import SPLASH_LIFE, Water

Box = tuple[float, float, float, float]
# Whether each of a scene's solids is meant.
_Mask = NDArray[np.bool_]

_WATER = ("#2f9df0", "#2b93e0")
_DROPS = 9
_MOST_WAVE_POINTS = 4000
_WALL = 1.5


class Backdrop(Polygon):
    """A polygon that goes behind all of a board's other shapes, whenever it is yielded."""


class _Solids:
    """A scene's solids in one frame, as arrays in pixels."""

    def __init__(self, scene: Scene, palette: BodyColours) -> None:
        self._all, self.looks = scene.solids, looks_of(scene, palette)
        self.paints: Paints = np.ascontiguousarray(self.looks["paint"])
        self.poses = np.column_stack([scene._solid_column(name) for name in ("x", "y", "angle")])
        self.poses[:, :2] *= scene._scale
        # A rewind may have gone back to before some were added.
        made = np.inf if scene._parts_then is None else scene._parts_then
        self.are_there: _Mask = scene._solid_serials() < made

    def among(self, mask: _Mask) -> list[Solid]:
        return [self._all[index] for index in np.flatnonzero(mask).tolist()]

    def are_in(self, box: Box | None) -> _Mask:
        if box is None:
            return self.are_there
        # A gear's teeth and a fixture's edge stand a little outside it.
        (left, top, right, bottom), reach = box, self.looks["radius"] + 5
        x, y, _ = self.poses.T
        inside = (left - reach < x) & (x < right + reach) & (top - reach < y) & (y < bottom + reach)
        return self.are_there & np.asarray(inside, np.bool_)

    def columns(self, mask: _Mask, size: str) -> tuple[Floats, Floats, Paints]:
        """Returns the poses, the sizes and the colours of some of them."""
        poses, sizes, paints = (
            column.compress(mask, axis=0) for column in (self.poses, self.looks[size], self.paints)
        )
        return poses, sizes, paints


def scene_shapes(
    scene: Scene, named: Mapping[str, Colour], seen: Box | None = None
) -> Iterator[Shape]:
    """Yields a scene's picture, back to front. `seen` is the box that a camera shows."""
    palette = BodyColours(named)
    yield from _walls(scene, palette, seen)
    solids = _Solids(scene, palette)
    looks = solids.looks
    others = [body for _, body in sorted(scene._roster.others) if not scene._is_yet_to_come(body)]
    printed = [*solids.among(solids.are_there & looks["is_printed"]), *filter(_is_printed, others)]
    others = [body for body in others if not _is_printed(body)]
    joints = [joint for joint in scene.joints if not (joint.broken or scene._is_yet_to_come(joint))]
    # A board that draws a solid itself makes it transparent.
    is_hidden = looks["is_printed"] | (looks["is_coloured"] & (solids.paints[:, 3] == 0))
    shown = solids.are_in(seen) & ~is_hidden
    for sensor in solids.among(shown & looks["is_sensor"] & ~looks["is_ball"]):
        yield from sensor_shapes(sensor, palette)
    if (coins := shown & looks["is_sensor"] & looks["is_ball"]).any():
        poses, radii, paints = solids.columns(coins, "radius")
        paints[~looks["is_coloured"][coins]] = palette.of(None, colours.TEAL)
        yield from round_sensor_shapes(poses, radii, paints)
    shown &= ~looks["is_sensor"]
    fluids = [body for body in others if isinstance(body, Fluid) and body.points.size]
    if fluids := [fluid for fluid in fluids if palette.shows(fluid.colour)]:
        yield _pool(fluids, solids, scene, palette)
    yield from _fixed_solids(solids, shown & looks["is_fixed"], palette)
    snapped = [each for each in scene._loose_ends.halves() if not scene._is_yet_to_come(each[0])]
    for rope, halves in snapped:
        yield from snapped_shapes(rope, halves, palette)
    for joint in joints:
        yield from joint_shapes(joint, palette)
    for mesh in (body for body in others if isinstance(body, Mesh)):
        if seen is None or _overlaps(seen, mesh):
            yield from _mesh(mesh, palette)
    gears = [j for j in joints if isinstance(j, Gear) and palette.shows(j.colour)]
    yield from _moving_solids(solids, shown, gears, scene, palette)
    for belt in solids.among(shown & looks["is_belt"]):
        yield from tread(belt, palette)
    if printed:
        from verletcli.board.cutout_skins import printed_shapes

        yield from printed_shapes(sorted(printed, key=lambda body: scene._roster.serials[id(body)]))
    yield from fastenings([*joints, *(rope for rope, _ in snapped)], palette)
    for water in (body for body in others if isinstance(body, Water)):
        yield from _water(water, scene, palette, seen)


def _walls(scene: Scene, palette: BodyColours, seen: Box | None) -> Iterator[Shape]:
    """Yields a line just outside each wall. It is thin, so that a board's own walls cover it."""
    if scene.walls is None:
        return
    left, top, right, bottom = (float(side) * scene._scale for side in scene.walls)
    sides = [
        (left - _WALL, top - _WALL, left, bottom + _WALL),
        (right, top - _WALL, right + _WALL, bottom + _WALL),
        (left, top - _WALL, right, top),
        (left, bottom, right, bottom + _WALL),
    ]
    if scene._board:
        seen = seen or (0, 0, scene._board.width, scene._board.height)
    for x0, y0, x1, y1 in sides:
        if seen is None or (x1 > seen[0] and y1 > seen[1] and x0 < seen[2] and y0 < seen[3]):
            yield Backdrop([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], palette.named["fixture"])


def _fixed_solids(solids: _Solids, fixed: _Mask, palette: BodyColours) -> Iterator[Shape]:
    """Yields fixed solids a colour at a time, so that those of one colour merge."""
    looks, paints = solids.looks, packed(solids.paints).ravel()
    pegs, slabs = fixed & looks["is_ball"], fixed & ~looks["is_ball"]
    for paint in dict.fromkeys(paints[slabs].tolist()):
        alike, balls = slabs & (paints == paint), pegs & (paints == paint)
        # A peg that is too small for an edge merges with the outline by lying under the faces.
        if (small := balls & (looks["radius"] <= THIN)).any():
            yield from peg_shapes(*solids.columns(small, "radius"))
        if (large := balls & ~small).any():
            poses, radii, _ = solids.columns(large, "radius")
            large[large] = overlapping(poses[:, :2], radii, solids.among(alike))
        yield from fixtures(solids.among(alike | large), palette)
        pegs &= ~(small | large)
    if pegs.any():
        yield from peg_shapes(*solids.columns(pegs, "radius"))


def _pool(fluids: Sequence[Fluid], solids: _Solids, scene: Scene, palette: BodyColours) -> Shape:
    """Returns all of a scene's liquid as one body, with the edges of what it lies against."""
    # Fluids that look alike and weigh the same are one liquid.
    liquids: dict[tuple[Colour, float], list[Floats]] = {}
    for fluid in sorted(fluids, key=lambda fluid: -fluid.density):
        paint = palette.of(fluid.colour, _WATER)
        liquids.setdefault((paint, fluid.density), []).append(fluid.points * scene._scale)
    parts = [np.concatenate(liquid) for liquid in liquids.values()]
    centres = np.concatenate(parts)
    spacing, groups = fluids[0].spacing * scene._scale, {fluid.group for fluid in fluids}
    (left, right), (top, bottom) = (
        (x.min() - 5 * spacing, x.max() + 5 * spacing) for x in centres.T
    )
    opaque: list[Floats] = []
    clear: list[Floats] = []
    near = solids.are_in((left, top, right, bottom)) & ~solids.looks["is_sensor"]
    for solid in solids.among(near):
        if solid.group and groups == {solid.group}:
            continue
        for rings, _, asked in figures_of(solid):
            hides = not _is_printed(solid) and palette.of(asked, colours.BLACK)[3] == 255
            (opaque if hides else clear).extend(rings)
    if scene.walls is not None:
        # The walls are a frame, whose hole runs the other way round.
        inner = np.array(scene.walls, np.float64) * scene._scale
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


def _overlaps(seen: Box, mesh: Mesh) -> bool:
    points, reach = mesh.positions() * mesh._scale, np.max(mesh.thickness) * mesh._scale + 20
    return bool(
        (points.max(axis=0) + reach > seen[:2]).all()
        and (points.min(axis=0) - reach < seen[2:]).all()
    )


def _moving_solids(
    solids: _Solids, shown: _Mask, gears: Sequence[Gear], scene: Scene, palette: BodyColours
) -> Iterator[Shape]:
    looks, teeth = solids.looks, toothed_balls(gears)
    toothed = np.isin(scene._solid_serials(), [scene._roster.serials[key] for key in teeth])
    moving = shown & (~looks["is_fixed"] | toothed)
    plain = moving & ~looks["is_compound"] & ~toothed
    if (polygons := plain & ~looks["is_ball"] & ~looks["is_box"]).any():
        poses, _, paints = solids.columns(polygons, "radius")
        yield from polygon_shapes(solids.among(polygons), poses, paints)
    if (boxes := plain & looks["is_box"]).any():
        yield from box_shapes(*solids.columns(boxes, "halves"))
    if (balls := plain & looks["is_ball"]).any():
        yield from ball_shapes(*solids.columns(balls, "radius"))
    rest = moving & ~plain
    for solid, own in zip(solids.among(rest), map(rgba, solids.paints[rest].tolist()), strict=True):
        if id(solid) in teeth:
            yield from cogwheel(solid, teeth[id(solid)], own)
        else:
            parts = [palette.of(figure.colour, own) for figure in solid._geometry.figures]
            yield from figure_shapes(solid, parts)


def _mesh(mesh: Mesh, palette: BodyColours) -> Iterator[Shape]:
    points, thickness = mesh.positions() * mesh._scale, np.ravel(mesh.thickness) * mesh._scale
    widths = np.maximum(np.broadcast_to(thickness, len(points)), 1.0)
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
    cells, (rows, cols) = cell_corners(sheet.points * sheet._scale), sheet.points.shape[:2]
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
    scale = scene._scale
    level, gravity = water.level * scale, scene._gravity_vector()[1] * scale
    left, right = seen[::2] if seen else (0, max(water._x[-1] * scale, board.width if board else 0))
    surface = water._surface_between(left / scale, right / scale, _MOST_WAVE_POINTS) * scale
    foam = palette.of(water.foam, mix(blue, palette.named["ink"], 0.45))
    yield Line(surface[:-1], surface[1:], 2.4, foam, round_ends=False)
    fan = spread(-1, 1, _DROPS)
    for splash in water.splashes:
        age, x, speed = splash.age, splash.x * scale, splash.speed * scale
        rise = speed * (0.62 + 0.2 * sin(fan * 9)) * age - gravity * age * age / 2
        drops = pairs(x + fan * (18 + speed * age * 0.3), level - rise)[rise > 0]
        yield Circle(drops, 3.2 * (1 - age / SPLASH_LIFE) + 0.6, foam)
    bottom = board.height if board else level + 1000
    bottom = max(bottom, seen[3]) if seen else bottom
    outline = np.concatenate((surface, [(surface[-1, 0], bottom), (surface[0, 0], bottom)]))
    yield GradientPolygon(outline, fade(blue, 0.42), fade(shade(blue, -0.3), 0.36))
