"""Rigid balls, boxes and polygons."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verletcli.maths import polygons
from verletcli.maths.geometry import lengths, rolled, turned
from verletcli.maths.portable import Floats, cos, hypot, sin
from verletcli.physics.bodies import geometry
from verletcli.physics.bodies.geometry import Geometry
from verletcli.physics.bodies.rows import Cell, Row
from verletcli.physics.bodies.spots import Joinable, Spot
from verletcli.physics.checking import friction_of, group_of, number, numbers, place, restitution_of

_SMALLEST = 1e-3
# The columns of the nodes' table that a solid keeps from one layout to the next.
MOTION = ("x", "y", "angle", "vx", "vy", "spin")


class Solid(Row, Joinable):
    """A rigid ball, box or polygon. Give it one of `radius`, `size` and `corners`.

    Args:
        x: How far right it starts.
        y: How far down it starts.
        radius: The radius of a ball.
        size: The width and height of a box.
        corners: The outline of any simple polygon, measured from (`x`, `y`). The solid's `x` and
            `y` then become its centre of mass.
        angle: How far it starts turned clockwise, in radians.
        density: Its mass for each square pixel. Liquid and water have a density of 1.
        fixed: Whether nothing but the board can move it. Moved by the board, it pushes others.
        restitution: The share of its speed that a hit gives back, from 0 to 1. Two bodies use the
            larger of theirs, or 0.2 if neither has one.
        friction: Its grip. Two bodies use the geometric mean of theirs, or 0.4 if neither has one.
        colour: The name of one of the board's colours, or a CSS colour. Without it, one is chosen.
        group: Bodies that share a group other than 0 pass through each other.
        name: Makes it a handle, so that a script can say `move @name`.
    """

    x = Cell("How far right its centre of mass is.")
    y = Cell("How far down its centre of mass is.")
    angle = Cell("How far it has turned clockwise, in radians.")
    vx = Cell("Its speed to the right, in pixels a second.")
    vy = Cell("Its speed downward, in pixels a second.")
    spin = Cell("How fast it turns clockwise, in radians a second.")

    def __init__(
        self,
        x: float,
        y: float,
        *,
        radius: float | None = None,
        size: tuple[float, float] | None = None,
        corners: ArrayLike | None = None,
        angle: float = 0.0,
        density: float = 1.0,
        fixed: bool = False,
        restitution: float | None = None,
        friction: float | None = None,
        colour: object = None,
        group: int = 0,
        name: str | None = None,
    ) -> None:
        self._columns = {column: [0.0] for column in MOTION}
        self.x, self.y, self.angle = x, y, angle
        if [radius is None, size is None, corners is None].count(False) != 1:
            raise ValueError("a solid needs either a radius or a size, or corners")
        self.round, self.is_box = radius is not None, size is not None
        if radius is not None:
            self._set_geometry(geometry.ball(number(radius, "radius", _SMALLEST)))
        elif size is not None:
            width, height = (number(side, "size", _SMALLEST) for side in place(size, "size"))
            self._set_geometry(geometry.box(width, height))
        elif corners is not None:
            ring = polygons.simple_polygon(numbers(corners, "corners"))
            centre = polygons.centroid(ring)
            self.x, self.y = turned(centre, *self._axis()) + np.array((self.x, self.y))
            self._set_geometry(geometry.polygon(ring - centre))
        self.density = math.inf if density == math.inf else number(density, "density", 1e-9)
        self.mass = self.area * self.density
        """Its area times its density, unless it is set."""
        self.inertia = self.mass * self._geometry.gyration_squared
        self.fixed, self.restitution, self.friction = fixed, restitution, friction
        self.colour, self.group, self.name = colour, group, name

    def __setattr__(self, name: str, value: object) -> None:
        if name in _MATERIAL and getattr(self, name, ...) != value:
            _MATERIAL[name](value)
            if self._host:
                self._host.before_material_change(self)
        super().__setattr__(name, value)

    def at(self, x: float, y: float) -> Spot:
        """The spot on it that is now at (`x`, `y`) in the field, as one end of a joint."""
        c, s = self._axis()
        dx, dy = number(x, "x") - self.x, number(y, "y") - self.y
        return Spot(self, 0, dx * c + dy * s, dy * c - dx * s)

    def outline(self) -> Floats:
        """Its corners in the field, clockwise on the screen. A ball has only its centre."""
        corners: Floats = turned(self._geometry.outline, *self._axis()) + np.array((self.x, self.y))
        return corners

    def distance_to(self, x: float, y: float) -> float:
        """From its surface to the place (`x`, `y`), which is negative inside it."""
        if self.round:
            return hypot(x - self.x, y - self.y) - self.bounding_radius
        start = self.outline() - (x, y)
        edge = rolled(start, 1) - start
        along = -(start[:, 0] * edge[:, 0] + start[:, 1] * edge[:, 1]) / np.square(lengths(edge))
        distance = float(lengths(start + edge * np.clip(along, 0, 1)[:, None]).min())
        # A ray to the right crosses the outline an odd number of times from inside it.
        straddles = (start[:, 1] > 0) != (start[:, 1] + edge[:, 1] > 0)
        is_right = (start[:, 0] * edge[:, 1] - start[:, 1] * edge[:, 0]) * edge[:, 1] > 0
        return -distance if np.count_nonzero(straddles & is_right) % 2 else distance

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        c, s = self._axis()
        return self.x + spot.x * c - spot.y * s, self.y + spot.x * s + spot.y * c

    def _axis(self) -> tuple[float, float]:
        return (cos(self.angle), sin(self.angle)) if self.angle else (1.0, 0.0)

    def _before_change(self, name: str) -> None:
        if self._host:
            self._host.before_move(self)

    def _set_geometry(self, shape: Geometry) -> None:
        self._geometry, self.area, self.bounding_radius = shape, shape.area, shape.bounding_radius
        self.half_width, self.half_height = shape.half_width, shape.half_height


def geometry_of(solid: Solid) -> Geometry:
    return solid._geometry


def is_immovable(solid: Solid) -> bool:
    return bool(solid.fixed) or solid.mass == math.inf


def overlap(first: Solid, second: Solid) -> bool:
    """Whether the centre or a corner of one, or the rim of a ball, lies well inside the other."""
    for solid, other in ((first, second), (second, first)):
        rim = solid.bounding_radius if solid.round else 0.0
        spots = [(solid.x, solid.y), *solid.outline().tolist()]
        if any(other.distance_to(x, y) < rim - 0.5 for x, y in spots):
            return True
    return False


# What a scene must hear of when it is set, and how each is checked.
_MATERIAL: dict[str, Callable[[Any], object]] = {
    "mass": lambda value: number(value, "mass", 1e-15, math.inf),
    "inertia": lambda value: number(value, "inertia", 1e-24, math.inf),
    "fixed": bool,
    "restitution": restitution_of,
    "friction": friction_of,
    "group": group_of,
}
