"""Rigid balls, boxes and polygons."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import notice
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

    A ball's `radius`, a box's `size` and the `density` can be set at any time, and the mass and
    the inertia follow.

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
    radius: float
    """A ball's radius. Other solids have none."""
    size: tuple[float, float]
    """A box's width and height. Other solids have none."""
    density: float
    """Its mass for each square pixel."""
    mass: float
    """Its area times its density, unless it is set."""
    inertia: float
    # These follow from its shape. A board may overwrite them, so the engine reads `geometry_of`.
    area: float
    bounding_radius: float
    half_width: float
    half_height: float
    round: bool
    is_box: bool

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("corners", "area", "bounding_radius", "half_width", "half_height", "round", "is_box"),
        "set a ball's radius or a box's size, or remove it and add another",
    )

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
        if radius is not None:
            self._set_geometry(_ball(radius))
        elif size is not None:
            self._set_geometry(_box(size))
        elif corners is not None:
            ring = polygons.simple_polygon(numbers(corners, "corners"))
            centre = polygons.centroid(ring)
            self.x, self.y = turned(centre, *self._axis()) + np.array((self.x, self.y))
            self._set_geometry(geometry.polygon(ring - centre))
        self._density = _checked_density(density)
        self.mass, self.inertia = self._mass_and_inertia()
        for argument, value in (("radius", radius), ("size", size), ("density", self._density)):
            # A board's subclass may have a value of its own by that name.
            if value is not None and not hasattr(type(self), argument):
                vars(self).setdefault(argument, value)
        self.fixed, self.restitution, self.friction = fixed, restitution, friction
        self.colour, self.group, self.name = colour, group, name

    def __setattr__(self, name: str, value: object) -> None:
        if name in MOTION:
            # Boards set these in every step, and their cells check them.
            object.__setattr__(self, name, value)
            return
        if name in _MATERIAL and getattr(self, name, ...) != value:
            _MATERIAL[name](value)
            if self._host:
                self._host.before_material_change(self)
        elif name in ("radius", "size", "density") and hasattr(self, "_density"):
            try:
                if name == "density":
                    self._set_density(value)
                else:
                    self._resize(name, value)
            except (TypeError, ValueError) as fault:
                # Released boards may keep values of their own under these names.
                notice(f"setting `{name}` does not change this solid: {fault}")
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
        if self._geometry.is_ball:
            return hypot(x - self.x, y - self.y) - self._geometry.bounding_radius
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
        self._geometry = shape
        vars(self).update(
            area=shape.area,
            bounding_radius=shape.bounding_radius,
            half_width=shape.half_width,
            half_height=shape.half_height,
            round=shape.is_ball,
            is_box=shape.is_box,
        )

    def _mass_and_inertia(self) -> tuple[float, float]:
        """As its shape and density give them."""
        mass = self._geometry.area * self._density
        return mass, mass * self._geometry.gyration_squared

    def _resize(self, name: str, value: object) -> None:
        old = self._geometry
        if name == "radius" and not old.is_ball:
            raise ValueError("only a ball has a radius")
        if name == "size" and not old.is_box:
            raise ValueError("only a box has a size")
        shape = _ball(value) if old.is_ball else _box(value)
        if (shape.half_width, shape.half_height) != (old.half_width, old.half_height):
            before = self._mass_and_inertia()
            self._set_geometry(shape)
            self._weigh_again(*before)
            if self._host:
                self._host.lay_out_again(self)

    def _set_density(self, value: object) -> None:
        if (density := _checked_density(value)) != self._density:
            _, inertia = self._mass_and_inertia()
            self._density = density
            self._weigh_again(self.mass, inertia)

    def _weigh_again(self, old_mass: float, old_inertia: float) -> None:
        """One that differs from its old value was set by the board, and stays."""
        mass, inertia = self._mass_and_inertia()
        if self.mass == old_mass:
            self.mass = mass
        if self.inertia == old_inertia:
            self.inertia = inertia


def _ball(radius: object) -> Geometry:
    return geometry.ball(number(radius, "radius", _SMALLEST))


def _box(size: Any) -> Geometry:
    width, height = (number(side, "size", _SMALLEST) for side in place(size, "size"))
    return geometry.box(width, height)


def _checked_density(density: object) -> float:
    return math.inf if density == math.inf else number(density, "density", 1e-9)


def geometry_of(solid: Solid) -> Geometry:
    return solid._geometry


def is_immovable(solid: Solid) -> bool:
    return bool(solid.fixed) or solid.mass == math.inf


def overlap(first: Solid, second: Solid) -> bool:
    """Whether the centre or a corner of one, or the rim of a ball, lies well inside the other."""
    for solid, other in ((first, second), (second, first)):
        rim = geometry_of(solid).bounding_radius if geometry_of(solid).is_ball else 0.0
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
