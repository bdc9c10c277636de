"""Turns the arguments of a `Solid` into its shape."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verletcli.maths import polygons
from verletcli.maths.geometry import signed_area
from verletcli.maths.portable import TAU, Floats, total
from verletcli.physics.bodies import compounds, geometry
from verletcli.physics.bodies.geometry import Geometry
from verletcli.physics.checking import number, numbers, place

_SMALLEST = 1e-3


def ball(radius: object) -> Geometry:
    return geometry.ball(number(radius, "radius", _SMALLEST))


def box(size: Any) -> Geometry:
    width, height = (number(side, "size", _SMALLEST) for side in place(size, "size"))
    return geometry.box(width, height)


def capsule(size: Any) -> Geometry:
    shape = box(size)
    if abs(shape.half_width - shape.half_height) < _SMALLEST:
        return geometry.ball(shape.half_thickness)
    return compounds.capsule(2 * shape.half_width, 2 * shape.half_height)


def band(radius: object, thickness: object, arc: ArrayLike | None) -> tuple[Geometry, Floats]:
    outer = number(radius, "radius", _SMALLEST)
    if thickness is None:
        raise ValueError("an arc needs a thickness")
    width = number(thickness, "thickness", _SMALLEST)
    if width > outer - _SMALLEST:
        raise ValueError("a ring's thickness must be less than its radius, which is its outer one")
    angles = None if arc is None else place(arc, "arc")
    if angles and not _SMALLEST < angles[1] - angles[0] <= TAU + 1e-9:
        raise ValueError("an arc runs clockwise from one angle to a larger, by at most 2π radians")
    return compounds.band(outer, width, angles)


def polygon(corners: ArrayLike, holes: Sequence[ArrayLike]) -> tuple[Geometry, Floats]:
    """Its shape about its centre of mass, and that centre."""
    ring = polygons.simple_polygon(numbers(corners, "corners"))
    if not len(holes):
        centre = polygons.centroid(ring)
        return geometry.polygon(ring - centre), centre
    if np.ndim(holes[0]) != 2:
        raise ValueError("holes must be a list of outlines, each a list of (x, y) points")
    inner = [polygons.simple_polygon(numbers(hole, "a hole"))[::-1] for hole in holes]
    polygons.check_holes(ring, inner)
    weighted = np.array([polygons.centroid(each) * signed_area(each) for each in (ring, *inner)])
    area = total([signed_area(each) for each in (ring, *inner)])
    centre = np.array([total(axis) for axis in weighted.T]) / area
    return geometry.polygon(ring - centre, [hole - centre for hole in inner]), centre
