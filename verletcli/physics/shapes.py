"""The geometry of solids: balls, boxes, polygons, capsules, rings, arcs and compounds.

A shape is in the solid's own frame, with its centre of mass at the origin. The `checked_` functions
take the arguments of `Solid` as a user gave them.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.maths import polygons
from verletcli.maths.geometry import (
    lengths,
    normals,
    pairs,
    rolled,
    signed_area,
    turned,
    unit_circle,
)
from verletcli.maths.portable import PI, TAU, Floats, cos, hypot, sin, spread, total
from verletcli.physics.validation import BodyColour, number, numbers, place

_BOX = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
_BOX_NORMALS = np.array([(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)])

# In pixels: how far a straight edge may stray from the circle that it stands for.
_SAGITTA = 0.05
_FEWEST_SLICES, _MOST_SLICES = 24, 240

_SMALLEST = 1e-5
# In pixels. Shapes that meet by no more than this only touch, as a solid does what it rests on.
_TOUCHING = 0.1


class Curve(NamedTuple):
    """What makes a piece round, as the columns of `Pieces` of the same names have it."""

    radius: float = 0.0
    inner: float = 0.0
    outer: float = 0.0
    centre_x: float = 0.0
    centre_y: float = 0.0


class Figure(NamedTuple):
    """A part of a solid as it is seen: its outline, and then its holes, which run anticlockwise."""

    rings: list[Floats]
    half_thickness: float
    colour: BodyColour = None


class Geometry(NamedTuple):
    """A solid's convex pieces, with its area, inertia and extent."""

    # Its corners. A ball has only its centre.
    outline: Floats
    # Each convex piece, as rows of a vertex and the outward normal of the edge that it starts.
    pieces: list[Floats]
    area: float
    # Its inertia for each unit of mass.
    gyration_squared: float
    half_width: float
    half_height: float
    bounding_radius: float
    # Half of its least width. For a polygon it is twice the area over the perimeter.
    half_thickness: float
    is_ball: bool = False
    is_box: bool = False
    # One for each piece, or none if no piece is round.
    curves: tuple[Curve, ...] = ()
    # None for a ball, a box or a simple polygon.
    figures: tuple[Figure, ...] = ()
    # The area that more than one of its pieces covers, which its own counts only once.
    shared_area: float = 0.0
    # If straight edges stand for its curves, this cuts them anew for so many pixels a unit.
    recut: Callable[[float], "Geometry"] | None = None


def at_scale(shape: Geometry, scale: float) -> Geometry:
    """Returns the shape with as many straight edges as its curves need at that scale."""
    if not shape.recut:
        return shape
    return shape.recut(scale)._replace(gyration_squared=shape.gyration_squared)


def checked_ball(radius: object) -> Geometry:
    return _ball(number(radius, "radius", _SMALLEST))


def checked_box(size: Any) -> Geometry:
    width, height = (number(side, "size", _SMALLEST) for side in place(size, "size"))
    return box(width, height)


def checked_capsule(size: Any) -> Geometry:
    shape = checked_box(size)
    if abs(shape.half_width - shape.half_height) < _SMALLEST:
        return _ball(shape.half_thickness)
    return _capsule(2 * shape.half_width, 2 * shape.half_height)


def checked_band(
    radius: object, thickness: object, arc: ArrayLike | None
) -> tuple[Geometry, Floats]:
    outer = number(radius, "radius", _SMALLEST)
    if thickness is None:
        raise ValueError("an arc needs a thickness")
    width = number(thickness, "thickness", _SMALLEST)
    if width > outer - _SMALLEST:
        raise ValueError("a ring's thickness must be less than its radius, which is its outer one")
    angles = None if arc is None else place(arc, "arc")
    if angles and not _SMALLEST < angles[1] - angles[0] <= TAU + 1e-9:
        raise ValueError("an arc runs clockwise from one angle to a larger, by at most 2π radians")
    return _band(outer, width, angles)


def checked_polygon(corners: ArrayLike, holes: Sequence[ArrayLike]) -> tuple[Geometry, Floats]:
    """Returns a polygon's shape about its centre of mass, and that centre."""
    ring = polygons.simple_polygon(numbers(corners, "corners"))
    if not len(holes):
        centre = polygons.centroid(ring)
        return polygon(ring - centre), centre
    if np.ndim(holes[0]) != 2:
        raise ValueError("holes must be a list of outlines, each a list of (x, y) points")
    inner = [polygons.simple_polygon(numbers(hole, "a hole"))[::-1] for hole in holes]
    polygons.check_holes(ring, inner)
    weighted = np.array([polygons.centroid(each) * signed_area(each) for each in (ring, *inner)])
    area = total([signed_area(each) for each in (ring, *inner)])
    centre = np.array([total(axis) for axis in weighted.T]) / area
    return polygon(ring - centre, [hole - centre for hole in inner]), centre


@lru_cache(maxsize=256)
def _ball(radius: float) -> Geometry:
    return Geometry(
        outline=np.zeros((1, 2)),
        pieces=[np.zeros((1, 4))],
        area=PI * radius * radius,
        gyration_squared=radius * radius / 2,
        half_width=radius,
        half_height=radius,
        bounding_radius=radius,
        half_thickness=radius,
        is_ball=True,
        curves=(Curve(radius),),
    )


def box(width: float, height: float) -> Geometry:
    outline = _BOX * (width / 2, height / 2)
    return Geometry(
        outline=outline,
        pieces=[np.hstack((outline, _BOX_NORMALS))],
        area=width * height,
        gyration_squared=(width * width + height * height) / 12,
        half_width=width / 2,
        half_height=height / 2,
        bounding_radius=hypot(width, height) / 2,
        half_thickness=min(width, height) / 2,
        is_box=True,
    )


def polygon(outline: Floats, holes: Sequence[Floats] = ()) -> Geometry:
    half_width, half_height = np.abs(outline).max(axis=0).tolist()
    rings = [outline, *holes]
    area = total([signed_area(ring) for ring in rings])
    perimeter = total([total(lengths(rolled(ring, 1) - ring)) for ring in rings])
    return Geometry(
        outline=outline,
        pieces=[_with_normals(piece) for piece in polygons.convex_pieces(outline, holes)],
        area=area,
        gyration_squared=total([polygons.second_moment(ring) for ring in rings]) / area,
        half_width=half_width,
        half_height=half_height,
        bounding_radius=float(lengths(outline).max()),
        half_thickness=2 * area / perimeter,
        figures=(Figure(rings, 2 * area / perimeter),) if holes else (),
    )


def _with_normals(corners: Floats) -> Floats:
    return np.hstack((corners, normals(rolled(corners, 1) - corners)))


def curves_of(shape: Geometry) -> tuple[Curve, ...]:
    return shape.curves or (Curve(),) * len(shape.pieces)


class Placed(NamedTuple):
    """A part of a compound."""

    shape: Geometry
    centre: Floats
    angle: float
    mass: float
    colour: BodyColour


def _capsule(width: float, height: float, scale: float = 1.0) -> Geometry:
    """Returns the shape of a box between two balls."""
    radius, straight = min(width, height) / 2, abs(width - height)
    recut = partial(_capsule, width, height)
    if height > width:
        level = _capsule(height, width, scale)
        upright = _moved(level, np.zeros(2), PI / 2)
        return _gathered([upright], level.area, level.gyration_squared)._replace(recut=recut)
    ends = np.array([(straight / 2, 0.0), (-straight / 2, 0.0)])
    outline = np.concatenate(
        [
            end + _half_circle(radius, turn, scale)
            for end, turn in zip(ends, (-PI / 2, PI / 2), strict=True)
        ]
    )
    middle, discs = box(straight, height), PI * radius * radius
    # Each half disc's own centre lies 4r / 3π beyond its end of the box.
    moment = discs * (radius * radius / 2 + straight * (straight / 4 + 4 * radius / (3 * PI)))
    area = middle.area + discs
    return Geometry(
        outline=outline,
        pieces=[*middle.pieces, *map(_ball_piece, ends)],
        area=area,
        gyration_squared=(moment + middle.area * middle.gyration_squared) / area,
        half_width=width / 2,
        half_height=radius,
        bounding_radius=width / 2,
        half_thickness=radius,
        curves=(Curve(), Curve(radius), Curve(radius)),
        figures=(Figure([outline], radius),),
        shared_area=discs,
        recut=recut,
    )


def _band(
    outer: float, thickness: float, arc: tuple[float, float] | None, scale: float = 1.0
) -> tuple[Geometry, Floats]:
    """A ring or an arc about the origin, and its centre of mass. An arc has round ends."""
    (start, end), inner, half = arc or (0.0, TAU), outer - thickness, thickness / 2
    count = math.ceil(_slices(outer * scale) * (end - start) / TAU)
    angles = spread(start, end, count + 1)
    rays = pairs(cos(angles), sin(angles))
    slices = np.stack((outer * rays[:-1], outer * rays[1:], inner * rays[1:], inner * rays[:-1]), 1)
    pieces, curves = list(map(_with_normals, slices)), [Curve(0.0, inner, outer)] * count
    area, middle = (end - start) * (outer - half) * thickness, outer - half
    moment = area * (outer * outer + inner * inner) / 2
    lever = (outer * outer * outer - inner * inner * inner) / 3
    weighted = lever * np.array((sin(end) - sin(start), cos(start) - cos(end)))
    rings = [outer * rays[:-1], inner * rays[:0:-1]]
    if arc:
        tips, caps = middle * rays[[0, -1]], PI * half * half
        pieces, curves = [*pieces, *map(_ball_piece, tips)], [*curves, Curve(half), Curve(half)]
        area, moment = area + caps, moment + caps * (middle * middle + half * half / 2)
        weighted = weighted + (tips[0] + tips[1]) * caps / 2
        last = tips[1] + _half_circle(half, end, scale)
        first = tips[0] + _half_circle(half, start + PI, scale)
        rings = [np.concatenate((outer * rays, last[1:-1], inner * rays[::-1], first[1:-1]))]
    shape = Geometry(
        outline=rings[0],
        pieces=pieces,
        area=area,
        gyration_squared=moment / area,
        half_width=outer,
        half_height=outer,
        bounding_radius=outer,
        half_thickness=half,
        curves=tuple(curves),
        figures=(Figure(rings, half),),
        shared_area=PI * half * half if arc else 0.0,
        recut=partial(_shape_from, _band, outer, thickness, arc),
    )
    return shape, weighted / area if arc else np.zeros(2)


def compound(parts: Sequence[Placed], scale: float = 1.0) -> tuple[Geometry, Floats]:
    """Returns the parts as one shape about the origin, and its centre of mass."""
    mass = total([part.mass for part in parts])
    weighted = np.array([part.centre * part.mass for part in parts])
    moments = [
        part.mass * (part.shape.gyration_squared + float(np.square(lengths(part.centre))))
        for part in parts
    ]
    shapes = [
        _moved(_painted(at_scale(part.shape, scale), part.colour, scale), part.centre, part.angle)
        for part in parts
    ]
    shape = _gathered(shapes, total([part.shape.area for part in parts]), total(moments) / mass)
    shape = shape._replace(recut=partial(_shape_from, compound, parts))
    return shape, np.array([total(axis) for axis in weighted.T]) / mass


def _shape_from(make: Callable[..., tuple[Geometry, Floats]], *arguments: object) -> Geometry:
    return make(*arguments)[0]


def centred(shape: Geometry, centre: Floats, scale: float | None = None) -> Geometry:
    """Returns the shape with its origin moved to its centre of mass."""
    gyration_squared = shape.gyration_squared - float(np.square(lengths(centre)))
    moved = _moved(at_scale(shape, scale) if scale else shape, -centre, 0.0)
    whole = _gathered([moved], shape.area, max(gyration_squared, 1e-12))
    return whole._replace(recut=partial(centred, shape, centre))


class Posed(NamedTuple):
    """A shape's convex pieces as they lie in the field."""

    pieces: list[Floats]
    # How far each piece's surface lies beyond its vertices.
    radii: list[float]
    # The corners of the box round each piece.
    low: Floats
    high: Floats


def posed(shape: Geometry, centre: Floats, angle: float) -> Posed:
    moved = _moved(shape._replace(figures=(), curves=()), centre, angle)
    # A ring's slice cuts inside its true circle, where it would seem to overlap what it holds.
    radii = [
        curve.radius - (curve.inner - float(lengths((piece[2, :2] + piece[3, :2]) / 2 - curve[3:])))
        if curve.outer
        else curve.radius
        for piece, curve in zip(shape.pieces, curves_of(shape), strict=True)
    ]
    reach = np.maximum(radii, 0.0)[:, None]
    low = np.array([piece[:, :2].min(axis=0) for piece in moved.pieces]) - reach
    high = np.array([piece[:, :2].max(axis=0) for piece in moved.pieces]) + reach
    return Posed(moved.pieces, radii, low, high)


def overlap(a: Posed, b: Posed, grain: float) -> bool:
    """Whether two shapes do more than touch."""
    shared = np.minimum(a.high[:, None] - b.low, b.high - a.low[:, None])
    return any(
        _gap(a.pieces[i], b.pieces[j]) < a.radii[i] + b.radii[j] - _TOUCHING * grain
        for i, j in np.argwhere((shared > _TOUCHING * grain).all(axis=2)).tolist()
    )


def _gap(a: Floats, b: Floats) -> float:
    """The gap between two pieces along the best separating axis, leaving out their radii."""
    if len(a) > len(b):
        a, b = b, a
    if len(b) == 1:
        return float(lengths(a[0, :2] - b[0, :2]))
    if len(a) == 1:
        return polygons.signed_distance([b[:, :2]], a[0, :2])
    heights = ((other[:, None, :2] - own[:, :2]) * own[:, 2:] for own, other in ((a, b), (b, a)))
    return max(float((each[..., 0] + each[..., 1]).min(axis=0).max()) for each in heights)


def _slices(radius: float) -> int:
    """Returns how many straight edges stand for a whole circle of that radius in pixels."""
    return min(max(math.ceil(TAU / math.sqrt(8 * _SAGITTA / radius)), _FEWEST_SLICES), _MOST_SLICES)


def _half_circle(radius: float, start: float, scale: float) -> Floats:
    angles = spread(start, start + PI, _slices(radius * scale) // 2 + 1)
    return radius * pairs(cos(angles), sin(angles))


def _ball_piece(centre: Floats) -> Floats:
    return np.array([(*centre, 0.0, 0.0)])


def _painted(shape: Geometry, colour: BodyColour, scale: float) -> Geometry:
    """Returns the shape with figures, in `colour` where they have none of their own."""
    radius = shape.bounding_radius
    outline = unit_circle(_slices(radius * scale)) * radius if shape.is_ball else shape.outline
    figures = shape.figures or (Figure([outline], shape.half_thickness),)
    return shape._replace(
        figures=tuple(f._replace(colour=colour) if f.colour is None else f for f in figures)
    )


def _moved(shape: Geometry, offset: Floats, angle: float) -> Geometry:
    """Moves and turns a shape's pieces, curves and figures. `_gathered` works out the rest."""
    c, s = (cos(angle), sin(angle)) if angle else (1.0, 0.0)

    def moved_curve(curve: Curve) -> Curve:
        x, y = (turned(np.array(curve[3:]), c, s) + offset).tolist()
        return curve._replace(centre_x=x, centre_y=y)

    return shape._replace(
        pieces=[
            np.hstack((turned(piece[:, :2], c, s) + offset, turned(piece[:, 2:], c, s)))
            for piece in shape.pieces
        ],
        curves=tuple(map(moved_curve, curves_of(shape))),
        figures=tuple(
            figure._replace(rings=[turned(ring, c, s) + offset for ring in figure.rings])
            for figure in shape.figures
        ),
    )


def _gathered(shapes: Sequence[Geometry], area: float, gyration_squared: float) -> Geometry:
    """Returns one shape with the pieces of several, and works out its extent."""
    figures = tuple(figure for shape in shapes for figure in shape.figures)
    corners = np.concatenate([figure.rings[0] for figure in figures])
    half_width, half_height = np.abs(corners).max(axis=0).tolist()
    return Geometry(
        outline=figures[0].rings[0],
        pieces=[piece for shape in shapes for piece in shape.pieces],
        area=area,
        gyration_squared=gyration_squared,
        half_width=half_width,
        half_height=half_height,
        # The figures' straight edges cut a little inside their circles.
        bounding_radius=float(hypot(*corners.T).max()) * 1.01,
        half_thickness=min(figure.half_thickness for figure in figures),
        curves=tuple(curve for shape in shapes for curve in shape.curves),
        figures=figures,
        shared_area=total([shape.shared_area for shape in shapes]),
    )
