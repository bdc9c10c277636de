"""Draws solids, and chooses the colours of a scene's bodies and joints.

Light comes from the top left, whichever way a solid has turned. Fixed solids, belts and sensors are
flat and quiet, so that what moves stands out.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.board.to_pixels import (
    ROUND_SIDES,
    centre_of,
    figures_of,
    half_thickness_of,
    length_of,
    radius_of,
)
from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, ColourLike, fade, mix, rgba, shade, shades
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Stroke
from verletcli.errors import VerletError
from verletcli.maths.geometry import (
    lengths,
    normalised,
    normals,
    pairs,
    rolled,
    rounded_box,
    turned,
    unit_circle,
)
from verletcli.maths.portable import Floats, cos, sin, spread
from verletcli.physics.solid import Solid
from verletcli.physics.validation import BodyColour

HEMP = ("#d4a566", "#b57f36")
# The colours of solids that ask for none. Twelve hues alone would be too close, so they differ in
# lightness too.
CYCLE = (
    colours.AMBER,
    colours.TEAL,
    colours.SKY,
    colours.VIOLET,
    colours.CORAL,
    ("#a6e05a", "#86b818"),  # Lime
    ("#f79ad3", "#f281bd"),  # Pink
    ("#3f6ce8", "#2440ad"),  # Cobalt
    ("#f2ecdf", "#3a4158"),  # Ivory, or slate
    ("#35a04a", "#1f7331"),  # Green
    ("#cf47b8", "#bb2c9e"),  # Magenta
    ("#ac6f35", "#8c4c22"),  # Brown
)

Paints = NDArray[np.uint8]

TO_LIGHT = np.array((-0.6, -0.8))
# In field units. A ball with a smaller radius than the first has no room for detail. Under the
# second, its shaded side would be thinner than a pixel, and would only muddy its colour.
_PLAIN, _FLAT = 6.0, 4.0

# The width of the line round a fixed solid, and the half thickness up to which it has none.
_EDGE, THIN = 1.25, 5.0
# The sides of that line round a ball, which may be as large as a hill.
_SMOOTH_SIDES = 192
# From one dash to the next, and the most dashes round any outline.
_TREAD, _SENSOR_DASH, _MOST_DASHES = 26.0, 10.0, 2000
# The opacities of a sensor's inside and of its dashes.
_SENSOR_FILL, _SENSOR_EDGE = 0.14, 0.85


class BodyColours:
    """Resolves the colours that bodies and joints ask for, against the board's own."""

    def __init__(self, named: Mapping[str, Colour]) -> None:
        self.named = named
        # Pale ink means the dark theme, whatever the background has been set to.
        self.is_light = named["ink"][1] < 128

    def shows(self, asked: BodyColour) -> bool:
        return asked is None or self.of(asked)[3] > 0

    def of(self, asked: BodyColour, usual: tuple[str, str] | Colour = colours.CLEAR) -> Colour:
        """The colour that a body asks for, or else its kind's."""
        if asked is None:
            asked = usual[int(self.is_light)] if len(usual) == 2 else usual
        if isinstance(asked, str) and asked in self.named:
            return self.named[asked]
        try:
            return rgba(asked)
        except (VerletError, ValueError) as error:
            raise VerletError(f"{error}; the board's own are {', '.join(self.named)}") from None


def _parallel(height: float) -> Floats:
    """A line of latitude on a ball of radius 1 that is seen from a little above."""
    across = spread(-1, 1, 9)
    half_chord = math.sqrt(1 - height * height)
    return pairs(across * half_chord, height + 0.26 * (1 - across * across))


_STRIPE = np.concatenate((_parallel(-0.04), _parallel(0.28)[::-1]))


def solid_shapes(
    bodies: Sequence[Solid],
    colours: ColourLike | Sequence[ColourLike],
    marks: Sequence[ColourLike] | None = None,
) -> Iterator[Shape]:
    """Yields the picture of some solids, as a scene draws them.

    Args:
        bodies: The solids.
        colours: One colour for all of them, or one for each.
        marks: The colour of the stripe that shows each ball's spin. A ball with a radius under 6
            pixels has none, and one under 4 is a flat disc of its exact colour.
    """
    paints = _each(colours, len(bodies))
    geometries = [solid._geometry for solid in bodies]
    is_round = np.array([geometry.is_ball for geometry in geometries], dtype=bool)
    is_box = np.array([geometry.is_box for geometry in geometries], dtype=bool)
    poses = np.array([(solid.x, solid.y, solid.angle) for solid in bodies]).reshape(-1, 3)
    halves = np.array([(geometry.half_width, geometry.half_height) for geometry in geometries])
    scales = np.array([solid._scale for solid in bodies])[:, None]
    poses[:, :2], halves = poses[:, :2] * scales, halves.reshape(-1, 2) * scales
    is_compound = np.array([bool(geometry.figures) for geometry in geometries], dtype=bool)
    for index in np.flatnonzero(is_compound).tolist():
        yield from figure_shapes(bodies[index], [paints[index]] * len(geometries[index].figures))
    plain = ~(is_round | is_box | is_compound)
    yield from polygon_shapes(list(compress(bodies, plain)), poses[plain], paints[plain])
    if is_box.any():
        yield from box_shapes(poses[is_box], halves[is_box], paints[is_box])
    if is_round.any():
        stripes = None if marks is None else _each(marks, len(bodies))[is_round]
        yield from ball_shapes(poses[is_round], halves[is_round, 0], paints[is_round], stripes)


def _each(colours: ColourLike | Sequence[ColourLike], count: int) -> Paints:
    if isinstance(colours, str):
        colours = [colours]
    parsed = [rgba(colour) if isinstance(colour, str) else colour for colour in colours]
    return np.broadcast_to(np.array(parsed, dtype=np.uint8).reshape(-1, 4), (count, 4))


def ball_shapes(
    poses: Floats, radii: Floats, paints: Paints, stripes: Paints | None = None
) -> Iterator[Shape]:
    """Yields balls: a face set a little towards the light, on a darker body."""
    centres, radius, shaded = poses[:, :2], radii[:, None], radii >= _FLAT
    if not shaded.any():
        yield Circle(centres, radii, paints)
        return
    faces = centres + TO_LIGHT * radius * 0.13 * shaded[:, None]
    yield Circle(centres[shaded], radii[shaded], shades(paints[shaded], -0.25))
    yield Circle(faces, radii * np.where(shaded, 0.87, 1), paints)
    large = radii >= _PLAIN
    if large.any():
        centres, radius, angles = centres[large], radius[large], poses[large, 2:] - 0.45
        band = turned(_STRIPE * (radius * 0.87)[:, None], cos(angles), sin(angles))
        stripes = shades(paints[large], 0.3) if stripes is None else stripes[large]
        yield Polygon(band + faces[large, None], stripes)
        yield Circle(centres + TO_LIGHT * radius * 0.52, radius * 0.2, shades(paints[large], 0.65))


def box_shapes(poses: Floats, halves: Floats, paints: Paints) -> Iterator[Shape]:
    """Yields bevelled boxes: a face set a little towards the light, on a darker body."""
    c, s, centres = cos(poses[:, 2:]), sin(poses[:, 2:]), poses[:, None, :2]
    bevels = np.minimum(halves.min(axis=1) * 0.2, 3.0)

    def outlines(inset: float) -> Floats:
        half_widths, half_heights = halves.T - bevels * inset
        boxes = rounded_box(half_widths, half_heights, bevels * (1.2 - 0.5 * inset))
        return turned(boxes, c, s) + centres

    towards = TO_LIGHT * bevels[:, None, None]
    yield Polygon(outlines(0), shades(paints, -0.28))
    yield Polygon(outlines(0.45) + towards * 0.45, shades(paints, 0.35))
    yield Polygon(outlines(0.9), paints)


def polygon_shapes(solids: Sequence[Solid], poses: Floats, paints: Paints) -> Iterator[Shape]:
    """Yields polygons whose edges are facets, each lit by how squarely it faces the light."""
    shapes, scales = [each._geometry for each in solids], np.array([each._scale for each in solids])
    sides = np.array([len(shape.outline) for shape in shapes])
    depths = np.minimum(np.array([shape.half_thickness for shape in shapes]) * scales * 0.2, 2.5)
    for count in np.unique(sides).tolist():
        own = np.flatnonzero(sides == count)
        outlines, angles = np.array([shapes[n].outline for n in own.tolist()]), poses[own, 2:]
        outlines *= scales[own, None, None]
        outlines = turned(outlines, cos(angles), sin(angles)) + poses[own, None, :2]
        yield Polygon(outlines, paints[own])
        yield _rim(outlines.swapaxes(0, 1), depths[own, None], paints[own])


def inset(ring: Floats, depth: float | Floats) -> Floats:
    """Returns a ring with each edge moved into the solid by `depth`."""
    outward = normals(rolled(ring, 1) - ring)
    mitre = normalised(outward + rolled(outward, -1))
    lean = np.maximum(mitre[..., :1] * outward[..., :1] + mitre[..., 1:] * outward[..., 1:], 0.35)
    moved: Floats = ring - mitre / lean * depth
    return moved


def keyhole(rings: Sequence[Floats]) -> Floats:
    """Joins `rings`, an outline and then its holes, into the corners of one `Polygon`.

    The slits between them have no width, so they do not show. Holes must run the other way round.
    """
    loops = [np.concatenate((ring, ring[:1], rings[0][:1])) for ring in rings[1:]]
    return np.concatenate((rings[0], rings[0][:1], *loops)) if loops else rings[0]


def figure_shapes(solid: Solid, paints: Sequence[ArrayLike]) -> Iterator[Shape]:
    """Yields a solid of several parts or with holes, layer by layer, so that overlaps merge.

    Layers would show through each other, so a translucent part is one face with a lit rim.
    """
    figures = figures_of(solid)
    for depth, shift, tone in ((0, 0, -0.28), (0.45, 0.45, 0.35), (0.9, 0, 0)):
        for (rings, half_thickness, _), paint in zip(figures, paints, strict=True):
            bevel = min(half_thickness * 0.3, 3.0)
            if np.asarray(paint)[3] == 255:
                outline = keyhole([inset(ring, bevel * depth) for ring in rings])
                yield Polygon(outline + TO_LIGHT * bevel * shift, shades(paint, tone))
            elif not tone:
                yield Polygon(keyhole(rings), shades(paint, 0))
                yield from (_rim(ring, min(half_thickness * 0.2, 2.5), paint) for ring in rings)
    for (rings, half_thickness, _), paint in zip(figures, paints, strict=True):
        if len(rings) == 2 and len(rings[0]) == len(rings[1]) and solid._geometry.curves:
            # Rivets show that a ring turns.
            every = np.arange(5) * len(rings[0]) // 5
            middles = (rings[0][every] + rings[1][-1 - (every - 1) % len(rings[1])]) / 2
            yield Circle(middles, min(half_thickness * 0.4, 3), shades(paint, -0.28))


def _rim(ring: Floats, depth: float | Floats, paint: ArrayLike) -> Shape:
    """Returns the facets of a ring, or of many that are given as (corners, rings, 2)."""
    outward, face = normals(rolled(ring, 1) - ring), inset(ring, depth)
    facing = outward[..., 0] * TO_LIGHT[0] + outward[..., 1] * TO_LIGHT[1]
    facets = np.stack((ring, rolled(ring, 1), rolled(face, 1), face), axis=-2)
    return Polygon(facets.reshape(-1, 4, 2), shades(paint, np.round(facing * 3) / 9).reshape(-1, 4))


def fixtures(solids: Sequence[Solid], palette: BodyColours) -> Iterator[Shape]:
    """Yields fixed solids. Every edge comes before any face, so those that meet have one outline.

    A plain one that is too thin for an edge has the edge's colour, and is a part of that outline.
    """
    fixture = palette.named["fixture"]
    slab = mix(palette.named["ground"], fixture, 0.3)
    faces: list[Shape] = []
    for solid in solids:
        is_thick = half_thickness_of(solid) > THIN
        for rings, _, asked in figures_of(solid):
            paint = palette.of(asked, slab if is_thick else fixture)
            face: Shape = Polygon(keyhole(rings), paint)
            if solid.round:
                face = Circle(centre_of(solid), radius_of(solid), paint)
                rings = [centre_of(solid) + radius_of(solid) * unit_circle(_SMOOTH_SIDES)]
            if asked is None and not is_thick:
                yield face
                continue
            faces.append(face)
            # An opaque face hides the inner half of its edge.
            width = _EDGE * (2 if paint[3] == 255 else 1)
            edge = fixture if asked is None else shade(paint, 0.3)
            yield from (Stroke(ring, width, edge, closed=True) for ring in rings if is_thick)
    yield from faces


def overlapping(centres: Floats, radii: Floats, solids: Sequence[Solid]) -> NDArray[np.bool_]:
    """Returns whether each of some balls crosses the edge of any of the thick `solids`."""
    crosses, reach = np.zeros(len(centres), np.bool_), radii[:, None]
    thick = (solid for solid in solids if half_thickness_of(solid) > THIN)
    for ring in (ring for solid in thick for figure in figures_of(solid) for ring in figure.rings):
        near = ((centres + reach > ring.min(axis=0)) & (centres - reach < ring.max(axis=0))).all(1)
        if near.any():
            edges, arms = rolled(ring, 1) - ring, centres[near, None] - ring
            way = normalised(edges)
            along = (arms[..., 0] * way[:, 0] + arms[..., 1] * way[:, 1]).clip(0, lengths(edges))
            crosses[near] |= (lengths(arms - way * along[..., None]) < reach[near]).any(axis=1)
    return crosses


def peg_shapes(poses: Floats, radii: Floats, paints: Paints) -> Iterator[Shape]:
    centres = poses[:, :2]
    yield Circle(centres, radii, paints)
    yield Circle(centres - 0.3 * radii[:, None], 0.3 * radii, shades(paints, 0.35))


def tread(solid: Solid, palette: BodyColours) -> Iterator[Shape]:
    """A belt's marks, which run with its surface."""
    paint = mix(palette.named["fixture"], palette.named["ink"], 0.55)
    width = min(half_thickness_of(solid) * 0.4, 3.5)
    for ring in (ring for figure in figures_of(solid) for ring in figure.rings):
        track = inset(ring, width / 2)
        yield Stroke(track, width, shade(palette.named["fixture"], -0.1), closed=True)
        yield Line(*_dashes(track, _TREAD, length_of(solid, "travelled"), 0.3), width, paint)


def sensor_shapes(sensor: Solid, palette: BodyColours) -> Iterator[Shape]:
    for rings, half_thickness, asked in figures_of(sensor):
        paint = palette.of(asked, colours.TEAL)
        if not sensor._geometry.is_ball and 4 * half_thickness < _SENSOR_DASH:
            # Its two sides' dashes would run together.
            yield Polygon(keyhole(rings), fade(paint, _SENSOR_EDGE))
            continue
        yield Polygon(keyhole(rings), fade(paint, _SENSOR_FILL))
        for ring in rings:
            yield Line(*_dashes(ring, _SENSOR_DASH, 0.0, 0.5), 1.5, fade(paint, _SENSOR_EDGE))


def round_sensor_shapes(poses: Floats, radii: Floats, paints: Paints) -> Iterator[Shape]:
    """Yields what `sensor_shapes` would for each ball, with all of one radius together."""
    for radius in np.unique(radii).tolist():
        own, ring = radii == radius, unit_circle(ROUND_SIDES) * radius
        centres, c, s = poses[own, None, :2], cos(poses[own, 2:]), sin(poses[own, 2:])
        fill, edge = (
            (paints[own] * (1, 1, 1, opacity) + 0.5).astype(np.uint8)
            for opacity in (_SENSOR_FILL, _SENSOR_EDGE)
        )
        starts, ends = (turned(at, c, s) + centres for at in _dashes(ring, _SENSOR_DASH, 0.0, 0.5))
        yield Polygon(turned(ring, c, s) + centres, fill)
        yield Line(
            starts.reshape(-1, 2), ends.reshape(-1, 2), 1.5, edge.repeat(starts.shape[1], axis=0)
        )


def _dashes(ring: Floats, pitch: float, offset: float, share: float) -> tuple[Floats, Floats]:
    """Returns the starts and the ends of a whole number of dashes round a ring."""
    edges = rolled(ring, 1) - ring
    reached = np.append(0.0, lengths(edges).cumsum())
    count = min(max(round(reached[-1] / pitch), 3), _MOST_DASHES)

    def places(along: float) -> Floats:
        distances = (offset + (np.arange(count) + along) * (reached[-1] / count)) % reached[-1]
        edge = np.minimum(reached.searchsorted(distances, "right") - 1, len(ring) - 1)
        way = (distances - reached[edge]) / np.maximum(np.diff(reached)[edge], 1e-12)
        found: Floats = ring[edge] + edges[edge] * way[:, None]
        return found

    return places(0.0), places(share)
