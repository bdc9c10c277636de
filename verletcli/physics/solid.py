"""Rigid bodies. shapes.py works out their geometry."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from verletcli import limits
from verletcli.maths import polygons
from verletcli.maths.geometry import turned
from verletcli.maths.portable import Floats, cos, hypot, sin, total
from verletcli.physics import shapes
from verletcli.physics.body import Cell, Joinable, Spot, TableRow
from verletcli.physics.shapes import Geometry
from verletcli.physics.validation import (
    SURFACE,
    BodyColour,
    Check,
    between,
    number,
    optional,
    place,
    switch,
    text,
)

# The columns of the nodes' table that a solid keeps from one layout to the next.
MOTION = ("x", "y", "angle", "vx", "vy", "spin")
SOLID_COLUMNS = (*MOTION, "travelled")
# The attributes that the scene's tables hold copies of.
_MATERIAL = {
    "mass",
    "inertia",
    "fixed",
    "restitution",
    "friction",
    "group",
    "belt",
    "fixed_rotation",
    "sensor",
}
_LOOKS = {"colour", "radius", "size", "fixed", "mass", "sensor", "belt", "name"}
# In pixels, as half of a solid's least width. A thinner one has its tolerances cut in proportion.
_SMALL = 2.0
_RESHAPING = "set a ball's radius or a box's size, or remove it and add another"


class SolidOptions(TypedDict, total=False):
    """The arguments of `Solid` that do not give its shape."""

    angle: float
    density: float
    mass: float | None
    fixed: bool
    restitution: float | None
    friction: float | None
    colour: BodyColour
    group: int
    name: str | None
    sensor: bool
    belt: float
    fixed_rotation: bool


class _Axle(NamedTuple):
    """The two frames of an arc or a solid of parts that was made fixed.

    While it is fixed, its origin is the place that it was given, so that it turns about that as a
    drum does on its axle. While it is loose, its origin is its centre of mass.
    """

    about_axle: Geometry
    about_centre: Geometry
    # Its centre of mass, from the axle.
    centre: Floats


class _AxleSpot(Spot):
    """A spot that is kept from a solid's axle, and read from wherever its origin now is."""

    __slots__ = ()

    @property
    def x(self) -> float:
        return self[2] - self._origin()[0]

    @property
    def y(self) -> float:
        return self[3] - self._origin()[1]

    def _origin(self) -> list[float]:
        assert isinstance(self.body, Solid)
        return self.body._origin_from_axle()


class Solid(TableRow, Joinable):
    """A rigid body. Give it one of `radius`, `size`, `corners` and `parts`.

    A ball's `radius`, a box's `size` and the `density` can be set at any time, and the mass and the
    inertia follow. It is resized about its centre, and its joints stay where they were on it.
    Lengths are in its scene's unit, which is a pixel or a metre.

    A fixed solid moves by its own `vx`, `vy` and `spin`, and nothing slows it. Fixed solids that
    lie flush or overlap act as one surface, so nothing catches on the seams of a tiled floor.

    An arc or a solid of parts that is made fixed has its `x` and `y` at the place that was given,
    so it spins about that. When it is released they move to its centre of mass, and its outline,
    joints and spots stay where they are.

    Balls, meshes and liquid meet a ring's true circles. A polygon inside a ring meets its slices,
    which are within 0.05 pixels of the circle up to a radius of 600 pixels.

    Args:
        x: How far right it starts.
        y: How far down it starts.
        radius: The radius of a ball.
        size: The width and height of a box.
        corners: The outline of any simple polygon, measured from (`x`, `y`). The solid's `x` and
            `y` then become its centre of mass.
        parts: Other solids, measured from (`x`, `y`), whose shapes, masses and colours it takes.
            They may overlap.
        holes: With `corners` or `size`, the outline of each hole, measured from (`x`, `y`).
        capsule: With `size`, whether its two ends are round.
        thickness: With `radius`, makes it a ring whose wall is this thick, inward from that radius.
        arc: With `thickness`, the angles from which and to which it runs, clockwise from the right.
        angle: How far it starts turned clockwise, in radians.
        density: Its mass for each unit of area. Liquid and water have a density of 1.
        mass: Its mass, in place of a density. Its inertia follows.
        fixed: Whether nothing but the board can move it. Moved by the board, it pushes others.
        restitution: The share of its speed that a hit gives back, from 0 to 1. Two bodies use the
            larger of theirs. If only one has a value they use that, and two solids with none use
            0.2.
        friction: Its grip. Two bodies use the geometric mean of theirs. If only one has a value
            they use that, and if neither has they use 0.4.
        colour: The name of one of the board's colours, or a CSS colour. Without it, one is chosen.
            Use "transparent" for a body that you draw yourself.
        group: Bodies that share a group other than 0 pass through each other.
        name: Makes it a handle, so that a script can say `move @name`.
        sensor: Whether it only shows in the scene's `hits` and `touching`, and stops nothing. A
            fixed sensor notices another fixed solid only if one of the two moves.
        belt: The speed at which its surface runs clockwise, so that its top carries things to the
            right.
        fixed_rotation: Whether nothing can turn it.
    """

    x = Cell("How far right its centre of mass is.")
    y = Cell("How far down its centre of mass is.")
    angle = Cell("How far it has turned clockwise, in radians.")
    vx = Cell("Its speed to the right, in pixels or metres a second.")
    vy = Cell("Its speed downward, in pixels or metres a second.")
    spin = Cell("How fast it turns clockwise, in radians a second.")
    radius: float
    """A ball's radius, or a ring's outer one. Other solids have none."""
    size: tuple[float, float]
    """A box's or a capsule's width and height. Other solids have none."""
    density: float
    """Its mass for each unit of area. Setting it always gives a new mass."""
    mass: float
    """Its area times its density, unless it is set. Setting it leaves the inertia as it was."""
    inertia: float
    """Its moment of inertia, which follows its shape and density unless it is set."""
    push: ArrayLike | None = None
    """An (x, y) acceleration, which acts until it is set again. None ends it."""
    belt = 0.0
    restitution: float | None = None
    friction: float | None = None
    colour: BodyColour = None
    group: int = 0
    name: str | None = None
    sensor: bool = False
    fixed_rotation: bool = False
    _geometry: Geometry
    _axle: _Axle | None = None
    # A belt that has been stopped is still drawn as one.
    _is_belt = False
    # Its place in its scene's cycle of colours, once it has needed one.
    _colour_number: int | None = None

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        **SURFACE,
        "radius": number,
        "size": place,
        "density": lambda value, _: _checked_density(value),
        "mass": between(1e-15, math.inf),
        "inertia": between(1e-24, math.inf),
        "fixed": switch,
        "name": optional(text),
        "push": optional(lambda value, _: place(value, "a solid's push")),
        "sensor": switch,
        "belt": between(-6000, 6000),
        "fixed_rotation": switch,
    }
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = dict.fromkeys(
        (
            *("corners", "parts", "holes", "capsule", "thickness", "arc"),
            *("area", "bounding_radius", "half_width", "half_height", "round", "is_box"),
        ),
        _RESHAPING,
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
        colour: BodyColour = None,
        group: int = 0,
        name: str | None = None,
        sensor: bool = False,
        belt: float = 0.0,
        fixed_rotation: bool = False,
    ) -> None:
        vars(self)["_columns"] = {column: [0.0] for column in SOLID_COLUMNS}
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
            self._geometry = shapes.checked_ball(radius)
        elif corners is None and not len(holes):
            self._geometry = shapes.checked_capsule(size) if capsule else shapes.checked_box(size)
        else:
            outline = shapes.checked_box(size).outline if corners is None else corners
            self._set_about_centre(*shapes.checked_polygon(outline, holes))
        if mass is not None:
            self._density = number(mass, "mass", 1e-9) / self._geometry.area
        self.mass, self.inertia = self._mass_and_inertia()
        given = {"radius": radius, "size": size, "density": self._density}
        vars(self).update({name: value for name, value in given.items() if value is not None})
        self.fixed, self.belt = fixed, belt
        options = {
            "restitution": restitution, "friction": friction, "colour": colour, "group": group,
            "name": name, "sensor": sensor, "fixed_rotation": fixed_rotation,
        }  # fmt: skip
        # Defaults stay on the class, since each checked write costs a microsecond.
        for option, value in options.items():
            if value is not getattr(type(self), option):
                setattr(self, option, value)
        self._is_belt = bool(belt)

    # Seen by a type checker, this would let any misspelt name pass.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if name == "colour" and isinstance(value, list | np.ndarray):
                # The scene would not hear of a change made in place.
                value = tuple(value)
            # Boards set its motion in every step, and those cells check themselves.
            (object if name in MOTION else TableRow).__setattr__(self, name, value)
            if name in _LOOKS and self._host:
                self._host.after_new_look(self)

    @property
    def area(self) -> float:
        """Its area, in square pixels or square metres."""
        return self._geometry.area

    @property
    def bounding_radius(self) -> float:
        """The radius of a circle about its centre that holds all of it."""
        return self._geometry.bounding_radius

    @property
    def half_width(self) -> float:
        """How far it reaches left or right of its centre, when it is not turned."""
        return self._geometry.half_width

    @property
    def half_height(self) -> float:
        """How far it reaches above or below its centre, when it is not turned."""
        return self._geometry.half_height

    @property
    def round(self) -> bool:
        """Whether it is a ball."""
        return self._geometry.is_ball

    @property
    def is_box(self) -> bool:
        """Whether it is a plain box."""
        return self._geometry.is_box

    @property
    def contact_force(self) -> tuple[float, float]:
        """The mean (x, y) force over the last step, from all that touches it.

        It includes friction, and leaves out the wind and the lift of `Water`.
        """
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
        return self._spot(dx * c + dy * s, dy * c - dx * s)

    def outline(self) -> Floats:
        """Its corners in the field, clockwise on the screen. A ball has only its centre.

        A solid of parts has the corners of its first part.
        """
        return self._in_field(self._geometry.outline)

    def distance_to(self, x: float, y: float) -> float:
        """Returns the distance from its surface to (`x`, `y`), which is negative inside it."""
        if self._geometry.is_ball:
            return hypot(x - self.x, y - self.y) - self._geometry.bounding_radius
        if self._geometry.figures:
            spot = self.at(x, y)
            x, y = spot.x, spot.y
        figures = [figure.rings for figure in self._geometry.figures] or [[self.outline()]]
        return min(polygons.signed_distance(rings, np.array((x, y))) for rings in figures)

    def _take_scale(self, scale: float) -> None:
        if scale != self._scale:
            self._scale, is_on_axle = scale, self._is_on_axle()
            if self._axle:
                axle, centre = (shapes.at_scale(shape, scale) for shape in self._axle[:2])
                self._axle = self._axle._replace(about_axle=axle, about_centre=centre)
                self._geometry = axle if is_on_axle else centre
            else:
                self._geometry = shapes.at_scale(self._geometry, scale)

    def _spot(self, x: float, y: float) -> Spot:
        """Returns the spot at (x, y) in its own frame, which stays put if its origin moves."""
        if not self._axle:
            return Spot(self, 0, x, y)
        origin_x, origin_y = self._origin_from_axle()
        return _AxleSpot(self, 0, x + origin_x, y + origin_y)

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        c, s = self._axis()
        return self.x + spot.x * c - spot.y * s, self.y + spot.x * s + spot.y * c

    def _axis(self) -> tuple[float, float]:
        return (cos(self.angle), sin(self.angle)) if self.angle else (1.0, 0.0)

    def _before_change(self, name: str) -> None:
        if self._host:
            self._host.before_move(self)

    def _before_write(self, name: str, value: Any) -> None:
        if name in ("radius", "size", "density"):
            if not hasattr(self, "_geometry"):
                raise AttributeError(f"call Solid's __init__ before you set `{name}`")
            if name == "density":
                self._set_density(value)
            else:
                self._resize(name, value)
        elif name == "belt":
            self._is_belt = True
        elif name == "fixed_rotation" and value and not is_immovable(self):
            self.spin = 0.0
        elif name in ("fixed", "mass") and "fixed" in vars(self):
            self._before_fixing_or_release(**{"fixed": self.fixed, "mass": self.mass, name: value})
        if not self._host:
            return
        # A push is read at each step, so the scene needs to hear only that there is one.
        is_newly_pushed = name == "push" and (value is None) != (self.push is None)
        if is_newly_pushed or (name in _MATERIAL and value != getattr(self, name)):
            self._host.before_material_change(self)

    def _set_about_origin(self, shape: Geometry, centre: Floats, is_fixed: bool) -> None:
        about_centre = shapes.centred(shape, centre)
        if is_fixed:
            # Its inertia acts only once it is loose, so it is always that about its centre of mass.
            self._geometry = shape._replace(gyration_squared=about_centre.gyration_squared)
            self._axle = _Axle(self._geometry, about_centre, centre)
        else:
            self._set_about_centre(about_centre, centre)

    def _before_fixing_or_release(self, fixed: bool, mass: float) -> None:
        if mass < math.inf and self._density == math.inf:
            # An infinite density gave it an infinite inertia, which the new mass must undo too.
            self._density = vars(self)["density"] = mass / self._geometry.area
            if self.inertia == math.inf:
                self.inertia = mass * self._geometry.gyration_squared
        to_axle = bool(fixed) or mass == math.inf
        if self._axle and to_axle != self._is_on_axle():
            shift = self._carry_motion(to_axle)
            self._geometry = self._axle.about_axle if to_axle else self._axle.about_centre
            if picture := self._cutout_print:
                self._cutout_print = picture._replace(origin=picture.origin - shift)
            if self._host:
                self._host.lay_out_again(self)

    def _is_on_axle(self) -> bool:
        return self._axle is not None and self._geometry is self._axle.about_axle

    def _origin_from_axle(self) -> list[float]:
        return self._axle.centre.tolist() if self._axle and not self._is_on_axle() else [0.0, 0.0]

    def _carry_motion(self, to_axle: bool) -> Floats:
        """Turns the place and velocity of its centre of mass into its axle's, or the other way.

        It returns the shift, in its own frame.
        """
        assert self._axle
        shift = -self._axle.centre if to_axle else self._axle.centre
        dx, dy = turned(shift, *self._axis()).tolist()
        # Not through its cells, since the scene would take that for a move by the board.
        for name, gain in {"x": dx, "y": dy, "vx": -dy * self.spin, "vy": dx * self.spin}.items():
            self._columns[name][self._row] += gain
        return shift

    def _set_about_centre(self, shape: Geometry, centre: Floats) -> None:
        self.x, self.y = self._in_field(centre)
        self._geometry = shape

    def _mass_and_inertia(self) -> tuple[float, float]:
        """Returns the mass and the inertia that its shape and density give."""
        mass = self._geometry.area * self._density
        return mass, mass * self._geometry.gyration_squared

    def _resize(self, name: str, value: object) -> None:
        old = self._geometry
        if name == "radius" and not old.is_ball:
            raise AttributeError(f"cannot set `radius` on a solid that is no ball; {_RESHAPING}")
        if name == "size" and not old.is_box:
            raise AttributeError(f"cannot set `size` on a solid that is no box; {_RESHAPING}")
        shape = shapes.checked_ball(value) if old.is_ball else shapes.checked_box(value)
        if (shape.half_width, shape.half_height) != (old.half_width, old.half_height):
            before = self._mass_and_inertia()
            self._geometry = shape
            self._weigh_again(*before)
            if self._host:
                self._host.before_material_change(self)

    def _set_density(self, value: object) -> None:
        if (density := _checked_density(value)) != self._density:
            _, inertia = self._mass_and_inertia()
            self._density = density
            self._weigh_again(self.mass, inertia)

    def _weigh_again(self, old_mass: float, old_inertia: float) -> None:
        """Updates the mass and the inertia, but not one that the board has set itself."""
        mass, inertia = self._mass_and_inertia()
        if self.mass == old_mass:
            self.mass = mass
        if self.inertia == old_inertia:
            self.inertia = inertia

    def _in_field(self, points: Floats) -> Floats:
        """Returns where points of its own frame are in the field."""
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
    is_infinite = isinstance(density, float | np.floating) and density == math.inf
    return math.inf if is_infinite else number(density, "density", 1e-9)


def is_immovable(solid: Solid) -> bool:
    return bool(solid.fixed) or solid.mass == math.inf


def grain_of(solid: Solid) -> float:
    """The unit of its tolerances, such as the gap at which it touches: a pixel, or less."""
    pixel = 1 / solid._scale
    return pixel if is_immovable(solid) else min(pixel, solid._geometry.half_thickness / _SMALL)


def placed_shape(solid: Solid) -> shapes.Posed:
    return shapes.posed(solid._geometry, np.array((solid.x, solid.y)), solid.angle)


def overlap(first: Solid, second: Solid) -> bool:
    """Whether two solids do more than touch."""
    apart = hypot(first.x - second.x, first.y - second.y)
    is_near = apart < first.bounding_radius + second.bounding_radius
    grain = min(grain_of(first), grain_of(second))
    return is_near and shapes.overlap(placed_shape(first), placed_shape(second), grain)
