"""The shape of a solid, in its own frame, with its centre of mass at the origin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verletcli.maths import polygons
from verletcli.maths.geometry import lengths, normals, rolled, signed_area
from verletcli.maths.portable import PI, Floats, hypot, total

_BOX = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
_BOX_NORMALS = np.array([(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)])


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
    colour: object = None


class Geometry(NamedTuple):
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


def ball(radius: float) -> Geometry:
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
        pieces=[with_normals(piece) for piece in polygons.convex_pieces(outline, holes)],
        area=area,
        gyration_squared=total([polygons.second_moment(ring) for ring in rings]) / area,
        half_width=half_width,
        half_height=half_height,
        bounding_radius=float(lengths(outline).max()),
        half_thickness=2 * area / perimeter,
        figures=(Figure(rings, 2 * area / perimeter),) if holes else (),
    )


def with_normals(corners: Floats) -> Floats:
    return np.hstack((corners, normals(rolled(corners, 1) - corners)))


def curves_of(shape: Geometry) -> tuple[Curve, ...]:
    return shape.curves or (Curve(),) * len(shape.pieces)
