"""Rigid bodies."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli import limits
from verletcli.errors import notice
from verletcli.maths import polygons
from verletcli.maths.geometry import turned
from verletcli.maths.portable import Floats, cos, hypot, sin, total
from verletcli.physics import shapes
from verletcli.physics.body import Cell, Joinable, Reading, Spot, TableRow
from verletcli.physics.shapes import Geometry
from verletcli.physics.validation import (
    fits,
    friction_of,
    group_of,
    number,
    place,
    restitution_of,
    switch,
)

# The columns of the nodes' table that a solid keeps from one layout to the next.
MOTION = ("x", "y", "angle", "vx", "vy", "spin")


class Solid(TableRow, Joinable):
    """A rigid body. Give it one of `radius`, `size`, `corners` and `parts`.

    A ball's `radius`, a box's `size` and the `density` can be set at any time, and the mass and
    the inertia follow.

    Args:
        x: How far right it starts.
        y: How far down it starts.
        radius: The radius of a ball.
        size: The width and height of a box.
        corners: The outline of any simple polygon, measured from (`x`, `y`). The solid's `x` and
            `y` then become its centre of mass.
        parts: Other solids, measured from (`x`, `y`), whose shapes, masses and colours it takes.
        holes: With `corners` or `size`, the outline of each hole, measured from (`x`, `y`).
        capsule: With `size`, whether its two ends are round.
        thickness: With `radius`, makes it a ring whose wall is this thick, inward from that radius.
        arc: With `thickness`, the angles from which and to which it runs, clockwise from the right.
        angle: How far it starts turned clockwise, in radians.
        density: Its mass for each square pixel. Liquid and water have a density of 1.
        mass: Its mass, in place of a density. Its inertia follows.
        fixed: Whether nothing but the board can move it. Moved by the board, it pushes others.
        restitution: The share of its speed that a hit gives back, from 0 to 1. Two bodies use the
            larger of theirs, or 0.2 if neither has one.
        friction: Its grip. Two bodies use the geometric mean of theirs, or 0.4 if neither has one.
        colour: The name of one of the board's colours, or a CSS colour. Without it, one is chosen.
        group: Bodies that share a group other than 0 pass through each other.
        name: Makes it a handle, so that a script can say `move @name`.
        sensor: Whether it only shows in the scene's `hits` and `touching`, and stops nothing.
        belt: The speed at which its surface runs clockwise, in pixels a second.
        fixed_rotation: Whether nothing can turn it.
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
    push: ArrayLike | None = None
    """An (x, y) acceleration, which acts until it is set again."""
    sensor = False
    belt = 0.0
    fixed_rotation = False
    # A belt that has been stopped is still drawn as one.
    _is_belt = False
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
        parts: Sequence["Solid"] | None = None,
        holes: Sequence[ArrayLike] = (),
        capsule: bool = False,
        thickness: float | None = None,
        arc: tuple[float, float] | None = None,
        angle: float = 0.0,
        density: float = 1.0,
        mass: float | None = None,
        fixed: bool = False,
        restitution: float | None = None,
        friction: float | None = None,
        colour: object = None,
        group: int = 0,
        name: str | None = None,
        sensor: bool = False,
        belt: float = 0.0,
        fixed_rotation: bool = False,
    ) -> None:
        self._columns = {column: [0.0] for column in (*MOTION, "travelled")}
        self.x, self.y, self.angle = x, y, angle
        self._density = _checked_density(density)
        if [radius is None, size is None, corners is None, parts is None].count(False) != 1:
            raise ValueError("a solid needs either a radius or a size, or corners, or parts")
        if radius is None and not (thickness is None and arc is None):
            raise ValueError("a thickness or an arc needs a radius")
        if capsule and (size is None or len(holes)):
            raise ValueError("a capsule needs a size, and has no holes")
        if len(holes) and size is None and corners is None:
            raise ValueError("holes need corners or a size; for a ring, give a thickness")
        if parts is not None:
            self._set_about_origin(*shapes.compound(_placed(parts)), fixed)
            self._density *= total([part.mass for part in parts]) / self._geometry.area
        elif not (thickness is None and arc is None):
            self._set_about_origin(*shapes.checked_band(radius, thickness, arc), fixed)
        elif radius is not None:
            self._set_geometry(shapes.checked_ball(radius))
        elif corners is None and not len(holes):
            self._set_geometry(
                shapes.checked_capsule(size) if capsule else shapes.checked_box(size)
            )
        else:
            outline = shapes.checked_box(size).outline if corners is None else corners
            self._set_about_centre(*shapes.checked_polygon(outline, holes))
        if mass is not None:
            self._density = number(mass, "mass", 1e-9) / self._geometry.area
        self.mass, self.inertia = self._mass_and_inertia()
        for argument, value in (("radius", radius), ("size", size), ("density", self._density)):
            # A board's subclass may have a value of its own by that name.
            if value is not None and not hasattr(type(self), argument):
                vars(self).setdefault(argument, value)
        self.fixed, self.restitution, self.friction = fixed, restitution, friction
        self.colour, self.group, self.name = colour, group, name
        self._extras: dict[str, Any] = {}
        for extra, value in (
            ("sensor", sensor),
            ("belt", belt),
            ("fixed_rotation", fixed_rotation),
        ):
            if _EXTRAS[extra](value):
                setattr(self, extra, value)

    def __setattr__(self, name: str, value: object) -> None:
        if name in MOTION:
            # Boards set these in every step, and their cells check them.
            object.__setattr__(self, name, value)
            return
        if name in _MATERIAL and getattr(self, name, ...) != value:
            _MATERIAL[name](value)
            if self._host:
                self._host.before_material_change(self)
        elif name in _EXTRAS and hasattr(self, "_extras"):
            self._set_extra(name, value)
        elif name in ("radius", "size", "density") and hasattr(self, "_extras"):
            try:
                if name == "density":
                    self._set_density(value)
                else:
                    self._resize(name, value)
            except (TypeError, ValueError) as fault:
                # Released boards may keep values of their own under these names.
                notice(f"setting `{name}` does not change this solid: {fault}")
        super().__setattr__(name, value)

    @Reading
    def contact_force(self) -> tuple[float, float]:
        """The mean (x, y) force over the last step, from all that touches it."""
        return self._host.contact_force(self) if self._host else (0.0, 0.0)

    def kick(self, impulse: ArrayLike, at: ArrayLike | None = None) -> None:
        """Changes its momentum at once. A fixed solid takes no notice.

        Args:
            impulse: The (x, y) impulse, which is a mass times a velocity.
            at: The place in the field where it lands. By default, that is its centre.
        """
        x, y = place(impulse, "a kick's impulse")
        at_x, at_y = (self.x, self.y) if at is None else place(at, "a kick's place")
        if not is_immovable(self):
            self.vx, self.vy = self.vx + x / self.mass, self.vy + y / self.mass
            if not self.fixed_rotation:
                self.spin += ((at_x - self.x) * y - (at_y - self.y) * x) / self.inertia

    def at(self, x: float, y: float) -> Spot:
        """The spot on it that is now at (`x`, `y`) in the field, as one end of a joint."""
        c, s = self._axis()
        dx, dy = number(x, "x") - self.x, number(y, "y") - self.y
        return Spot(self, 0, dx * c + dy * s, dy * c - dx * s)

    def outline(self) -> Floats:
        """Its corners in the field, clockwise on the screen. A ball has only its centre."""
        return self._in_field(self._geometry.outline)

    def distance_to(self, x: float, y: float) -> float:
        """From its surface to the place (`x`, `y`), which is negative inside it."""
        if self._geometry.is_ball:
            return hypot(x - self.x, y - self.y) - self._geometry.bounding_radius
        spot = np.array(self.at(x, y)[2:]) if self._geometry.figures else np.array((x, y))
        figures = [figure.rings for figure in self._geometry.figures] or [[self.outline()]]
        return min(polygons.signed_distance(rings, spot) for rings in figures)

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        c, s = self._axis()
        return self.x + spot.x * c - spot.y * s, self.y + spot.x * s + spot.y * c

    def _axis(self) -> tuple[float, float]:
        return (cos(self.angle), sin(self.angle)) if self.angle else (1.0, 0.0)

    def _before_change(self, name: str) -> None:
        if self._host:
            self._host.before_move(self)

    def _set_extra(self, name: str, value: object) -> None:
        old = self._extras.get(name)
        new = self._extras[name] = value if fits(name, value, _EXTRAS[name]) else None
        self._is_belt |= name == "belt"
        if name == "fixed_rotation" and new and not is_immovable(self):
            self.spin = 0.0
        # A push is read at each step, so the scene needs to hear only that there is one.
        is_same = (old is None) == (new is None) if name == "push" else old == new
        if self._host and not is_same:
            (self._host.lay_out_again if name == "sensor" else self._host.before_material_change)(
                self
            )

    def _set_about_origin(self, shape: Geometry, centre: Floats, is_fixed: bool) -> None:
        """A fixed solid turns about the place that it was given, as a drum does on its axle."""
        if is_fixed:
            self._set_geometry(shape)
        else:
            self._set_about_centre(shapes.centred(shape, centre), centre)

    def _set_about_centre(self, shape: Geometry, centre: Floats) -> None:
        self.x, self.y = self._in_field(centre)
        self._set_geometry(shape)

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
        shape = shapes.checked_ball(value) if old.is_ball else shapes.checked_box(value)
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

    def _in_field(self, points: Floats) -> Floats:
        """From its own frame."""
        placed: Floats = turned(points, *self._axis()) + np.array((self.x, self.y))
        return placed


def _placed(parts: Sequence[Solid]) -> list[shapes.Placed]:
    if isinstance(parts, Solid) or not parts or not all(isinstance(part, Solid) for part in parts):
        raise ValueError("parts must be a list of one or more solids")
    if any(part._host or is_immovable(part) for part in parts):
        raise ValueError("a part must not be fixed or in a scene; fix and add the whole solid")
    pieces = len([piece for part in parts for piece in part._geometry.pieces])
    limits.refuse_over(pieces, limits.PIECES, "pieces in one solid", "use fewer parts")
    return [
        shapes.Placed(
            part._geometry, np.array((part.x, part.y)), part.angle, part.mass, part.colour
        )
        for part in parts
    ]


def _checked_density(density: object) -> float:
    return math.inf if density == math.inf else number(density, "density", 1e-9)


def is_immovable(solid: Solid) -> bool:
    return bool(solid.fixed) or solid.mass == math.inf


def overlap(first: Solid, second: Solid) -> bool:
    """Whether the centre or a corner of one, or the rim of a ball, lies well inside the other."""
    for solid, other in ((first, second), (second, first)):
        rim = solid._geometry.bounding_radius if solid._geometry.is_ball else 0.0
        rings = [solid._in_field(figure.rings[0]) for figure in solid._geometry.figures]
        spots = np.concatenate(rings or [np.array([(solid.x, solid.y)]), solid.outline()]).tolist()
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
# Settings whose names a released board may be using for values of its own.
_EXTRAS: dict[str, Callable[[Any], object]] = {
    "push": lambda value: value is None or place(value, "a solid's push"),
    "sensor": lambda value: switch(value, "sensor"),
    "belt": lambda value: number(value, "belt", -6000, 6000),
    "fixed_rotation": lambda value: switch(value, "fixed_rotation"),
}
