"""A class for each kind of joint, with the properties that a board can read and set.

joint_factory.py has the scene's methods that make them, and kernels/joint_rows.py their rows.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.portable import TAU, cos, hypot, sin
from verletcli.physics.body import Cell, GroundSpot, Spot, TableRow, distance_between
from verletcli.physics.kernels.tables import (
    GEAR,
    HINGE,
    HUGE,
    PULLEY,
    ROD,
    ROPE,
    SLIDER,
    SPRING,
    WELD,
    WHEEL,
)
from verletcli.physics.solid import Solid, is_immovable, overlap
from verletcli.physics.validation import LARGEST, BodyColour, Check, body_colour, number, place

# The columns of the joints' table that a board can change, and a rewind restores.
SETTINGS = (
    "length", "stiffness", "damping", "motor", "strength", "lower", "upper", "goal",
    "ratio", "breaks", "broken", "load",
)  # fmt: skip
# The properties that only some kinds of joint have. Setting one on another kind is an error.
_OWNERS = {
    "length": "a rod, a rope, a spring or a pulley",
    "stiffness": "a spring or a wheel",
    "damping": "a spring or a wheel",
    "motor": "a hinge, a slider or a wheel",
    "strength": "a hinge, a slider or a wheel",
    "limits": "a hinge, a slider or a wheel",
    "seek": "a hinge or a slider",
    "ratio": "a gear",
}
# What is settled when a joint is made.
_SETTLED = ("a", "b", "kind", "at", "axis", "over")

# The usual suspension bounces half of the chassis this often a second, with this damping ratio.
_BOUNCES, _DAMPING_RATIO = 2.5, 0.5
# In radii of the wheel, each way.
_USUAL_TRAVEL = 0.75

Place = tuple[float, float]

# In pixels, the radius of each wheel, which is drawn just inside the rope's corner.
SHEAVE = 11.0


class Joint(TableRow):
    """The base class of every joint. A scene's `rod`, `hinge` and other such methods make them.

    Joints hold exactly, in closed loops too, and where one part has 1,000 times the mass of
    another. Those that contradict each other lock. They have no friction, and nothing collides with
    them. A script's rewind restores their settings.

    Bodies that unbroken joints connect are an assembly. Two of its solids that overlap by more than
    0.1 pixels as they are joined pass through each other for as long as they stay connected, so a
    ragdoll needs no `group`. A fixed solid belongs to each assembly that is joined to it, so do not
    start a part sunk into the floor that its machine is joined to.
    """

    kind: ClassVar[str]
    """The name of its kind, such as "hinge"."""
    a: Spot
    """Its first end."""
    b: Spot
    """Its second end."""
    colour: BodyColour
    """The name of one of the board's colours, or a CSS colour."""

    # The number by which the kernels know its kind.
    _KERNEL: ClassVar[int]
    _CHECKS: ClassVar[Mapping[str, Check]] = {"colour": body_colour}

    _cells: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        lacking = {
            n: f"only {kinds} has that" for n, kinds in _OWNERS.items() if not hasattr(cls, n)
        }
        cls._cells = [name for name in dir(cls) if type(getattr(cls, name, None)) is Cell]
        cls._CANNOT_BE_SET = dict.fromkeys(_SETTLED, "remove the joint and make another") | lacking

    def __init__(self, a: Spot, b: Spot, colour: BodyColour = None) -> None:
        if a[:2] == b[:2]:
            raise ValueError("a joint needs ends on two different bodies or points")
        scale = a._scale if a.body else b._scale
        vars(self).update(a=_at_scale(a, scale), b=_at_scale(b, scale), _scale=scale)
        self.colour = colour
        # Each cell that its kind declares is a column of the joints' table.
        names = *self._cells, "force_x", "force_y", "broken", "load"
        self._columns = {name: [0.0] for name in names}
        self._columns["breaks"] = [HUGE]
        # Whether the two bodies that it joins go on colliding with each other.
        self._collides_connected = False

    @property
    def force(self) -> tuple[float, float]:
        """The mean (x, y) force on its end `a` over the last step."""
        return self._read("force_x"), self._read("force_y")

    @property
    def broken(self) -> bool:
        """Whether it has let go, under a force of more than `breaks`."""
        return bool(self._read("broken"))

    @property
    def breaks(self) -> float | None:
        """The force at which it lets go, or None.

        The force is taken over 1/120 s, so a sharp blow counts by its impulse. A gear's is the
        force on its teeth, and torque breaks nothing. A broken joint stays in the scene's `joints`.
        """
        force = self._read("breaks")
        return force if force < HUGE else None

    @breaks.setter
    def breaks(self, force: float | None) -> None:
        most = HUGE if force is None else number(force, "breaks", 0, math.inf)
        self._write("breaks", min(most, HUGE))

    def _write(self, column: str, value: float) -> None:
        if value != self._read(column):
            self._before_change(column)
            self._columns[column][self._row] = value

    def _declare(self, **columns: float) -> None:
        """Adds columns that its kernel needs, with their first values."""
        self._columns |= {name: [value] for name, value in columns.items()}

    def _before_change(self, name: str) -> None:
        if self._host:
            self._host.wake(self.a.body)
            self._host.wake(self.b.body)

    def _collide_unless_overlapping(self) -> None:
        """Lets two solids that start clear of each other go on colliding."""
        first, second = self.a.body, self.b.body
        if isinstance(first, Solid) and isinstance(second, Solid):
            self._collides_connected = not overlap(first, second)

    def _stored_energy(self) -> float:
        """Returns the elastic energy of its spring, if it has one."""
        return 0.0


class Drive(NamedTuple):
    """The arguments for a joint's motor and limits."""

    limits: tuple[float, float] | None = None
    motor: float | None = None
    strength: float = LARGEST
    seek: float | None = None


class _Motorised(Joint):
    """A joint with a motor and limits."""

    # How fast it seeks if its motor has been given no speed.
    _USUAL_SPEED: ClassVar[float]

    def __init__(
        self, a: Spot, b: Spot, colour: BodyColour, drive: Drive, start: float = 0.0
    ) -> None:
        super().__init__(a, b, colour)
        # The table's strength is 0 until there is a motor, and then becomes this.
        self._given_strength = _checked_strength(drive.strength)
        # Where the table's coordinate begins. Limits and goals count from here.
        self._start = start
        lower, upper = self._stops_for(drive.limits)
        self._declare(lower=lower, upper=upper, usual_speed=self._USUAL_SPEED)
        self._declare(goal=self._goal_for(drive.seek), motor=0.0, strength=0.0)
        # The limits as they were given, which the table has only after rounding.
        self._given_limits = _as_pair(drive.limits), (lower, upper)
        if drive.motor is not None or drive.seek is not None:
            self.motor = drive.motor or 0.0

    @property
    def motor(self) -> float | None:
        """The speed of its motor. 0 is a brake, and with None it moves freely."""
        speed = self._read("motor")
        return speed if speed or self.strength else None

    @motor.setter
    def motor(self, speed: float | None) -> None:
        self._write("motor", 0.0 if speed is None else number(speed, "motor"))
        if speed is not None:
            self._engage_motor()
        elif self._read("goal") == HUGE:
            self._write("strength", 0.0)

    @property
    def strength(self) -> float:
        """The most torque or force of its motor. With 0, it moves freely."""
        return self._read("strength")

    @strength.setter
    def strength(self, strength: float) -> None:
        self._given_strength = _checked_strength(strength)
        self._write("strength", self._given_strength)

    @property
    def limits(self) -> tuple[float, float] | None:
        """The least and the most that it may turn or slide from how it was made, or None."""
        (given, stops), (lower, upper) = self._given_limits, self._stops()
        if stops == (lower, upper):
            return given
        # A rewind has changed the table.
        low = lower - self._start if lower > -HUGE else -math.inf
        high = upper - self._start if upper < HUGE else math.inf
        return None if (low, high) == (-math.inf, math.inf) else (low, high)

    @limits.setter
    def limits(self, limits: tuple[float, float] | None) -> None:
        lower, upper = self._stops_for(limits)
        self._write("lower", lower)
        self._write("upper", upper)
        self._given_limits = _as_pair(limits), (lower, upper)

    def _engage_motor(self) -> None:
        if not self.strength:
            self._write("strength", self._given_strength)

    def _goal_for(self, goal: float | None) -> float:
        return HUGE if goal is None else self._start + number(goal, "seek")

    def _stops(self) -> tuple[float, float]:
        """Returns the limits as the table has them."""
        return self._read("lower"), self._read("upper")

    def _stops_for(self, limits: Any) -> tuple[float, float]:
        try:
            low, high = (-math.inf, math.inf) if limits is None else limits
        except (TypeError, ValueError):
            raise ValueError(f"limits must be (least, most), not {quoted(limits)}") from None
        low = number(low, "the lower limit", -math.inf, math.inf)
        high = number(high, "the upper limit", low, math.inf)
        lower, upper = (min(max(self._start + limit, -HUGE), HUGE) for limit in (low, high))
        return lower, upper


class _Servo(_Motorised):
    """A joint whose motor can go to a position and hold it."""

    @property
    def seek(self) -> float | None:
        """The angle or travel that its motor goes to and holds, from how it was made, or None."""
        goal = self._read("goal")
        return goal - self._start if goal < HUGE else None

    @seek.setter
    def seek(self, goal: float | None) -> None:
        self._write("goal", self._goal_for(goal))
        if goal is not None:
            self._engage_motor()


class _Tie(Joint):
    """A joint with a length, which starts as the distance between its ends."""

    length = Cell("The length of a rod, a rope, or a spring at rest.", 0)

    def __init__(self, a: Spot, b: Spot, colour: BodyColour = None) -> None:
        super().__init__(a, b, colour)
        self._write("length", distance_between(a, b))
        self._collide_unless_overlapping()


class Rod(_Tie):
    """A joint that keeps its two ends a `length` apart. `Scene.rod` makes one."""

    kind, _KERNEL = "rod", ROD


class Rope(_Tie):
    """A joint that keeps its two ends at most a `length` apart. `Scene.rope` makes one.

    A `length` that is changed at every step winds smoothly. One that is changed once moves the load
    there at once, with no speed.
    """

    kind, _KERNEL = "rope", ROPE


class Spring(_Tie):
    """A damped spring between two ends. `Scene.spring` makes one."""

    kind, _KERNEL = "spring", SPRING

    stiffness = Cell("Its force for each unit of length that it is stretched.", 0)
    damping = Cell("Its force for each unit of speed at which it stretches.", 0)

    def _stored_energy(self) -> float:
        stretch = distance_between(self.a, self.b) - self.length
        return self.stiffness * stretch * stretch / 2


class Hinge(_Servo):
    """A revolute joint, with a motor and limits on its angle. `Scene.hinge` makes one."""

    kind, _KERNEL, _USUAL_SPEED = "hinge", HINGE, 5.0

    def __init__(self, a: Spot, b: Spot, colour: BodyColour, drive: Drive) -> None:
        super().__init__(a, b, colour, drive, _start_angle(a, b))


class ZeroLengthRod(Hinge, Rod):
    """A rod whose ends start in one place. It has no direction, so it is solved as a hinge."""

    def __init__(self, a: Spot, b: Spot, colour: BodyColour) -> None:
        super().__init__(a, b, colour, Drive())
        self._declare(length=0.0)

    def _before_change(self, name: str) -> None:
        if name == "length" and "lower" in self._columns:
            raise ValueError(
                "a rod of no length is a hinge; start its ends apart to set its length"
            )
        super()._before_change(name)


class _Track(_Motorised):
    """A joint whose end `a` runs along an axis that turns with its end `b`."""

    def __init__(self, a: Spot, b: Spot, colour: BodyColour, drive: Drive, axis: ArrayLike) -> None:
        if _is_still(a) and not _is_still(b):
            a, b = b, a
        if not _has_angle(b):
            raise ValueError(f"a {self.kind}'s track must be on a solid or at a fixed place")
        x, y = place(axis, "axis")
        if (length := hypot(x, y)) < 1e-12:
            raise ValueError(f"a {self.kind}'s axis must have some length, as (1, 0) does")
        super().__init__(a, _moved_to(b, *a.place()), colour, drive)
        x, y = _turned(x / length, y / length, -_angle_of(b))
        self._declare(local_axis_x=x, local_axis_y=y)

    def _axis(self) -> tuple[float, float]:
        """Returns the direction of its axis, as that now lies in the field."""
        x, y = self._read("local_axis_x"), self._read("local_axis_y")
        return _turned(x, y, _angle_of(self.b))

    def _travel(self) -> float:
        (ax, ay), (bx, by), (x, y) = self.a.place(), self.b.place(), self._axis()
        return (ax - bx) * x + (ay - by) * y


class Slider(_Track, _Servo):
    """A prismatic joint, with a motor and limits on its travel. `Scene.slider` makes one."""

    kind, _KERNEL, _USUAL_SPEED = "slider", SLIDER, 300.0

    def __init__(self, a: Spot, b: Spot, colour: BodyColour, drive: Drive, axis: ArrayLike) -> None:
        super().__init__(a, b, colour, drive, axis)
        self._declare(locks=int(_has_angle(self.a)), locked_angle=_start_angle(self.a, self.b))
        self._declare(usual_speed=self._USUAL_SPEED / self._scale)


class Wheel(_Track):
    """A sprung axle, with limits on its travel and a motor on its turn. `Scene.wheel` makes one."""

    kind, _KERNEL, _USUAL_SPEED = "wheel", WHEEL, 0.0

    stiffness = Cell("Its spring's force for each unit of travel.", 0)
    damping = Cell("Its spring's force for each unit of speed along its axis.", 0)

    def __init__(
        self, wheel: Spot, chassis: Spot, colour: BodyColour, drive: Drive, axis: ArrayLike
    ) -> None:
        if not isinstance(wheel.body, Solid) or is_immovable(wheel.body):
            raise ValueError("a wheel must be a solid that is not fixed")
        if drive.limits is None:
            travel = _USUAL_TRAVEL * wheel.body._geometry.bounding_radius
            drive = drive._replace(limits=(-travel, travel))
        super().__init__(wheel, chassis, colour, drive, axis)
        body = chassis.body
        is_carried = isinstance(body, Solid) and not is_immovable(body)
        self._load = body.mass / 2 if isinstance(body, Solid) and is_carried else wheel.body.mass

    def _set_suspension(self, stiffness: float | None, damping: float | None) -> None:
        rate = TAU * _BOUNCES
        self.stiffness = self._load * rate * rate if stiffness is None else stiffness
        usual_damping = 2 * _DAMPING_RATIO * math.sqrt(self.stiffness * self._load)
        self.damping = usual_damping if damping is None else damping

    def _stored_energy(self) -> float:
        return self.stiffness * self._travel() * self._travel() / 2


class Weld(Joint):
    """A joint that holds two bodies as one. `Scene.weld` makes one."""

    kind, _KERNEL = "weld", WELD

    def __init__(self, a: Spot, b: Spot, colour: BodyColour) -> None:
        x, y = _seam(a, b)
        super().__init__(_moved_to(a, x, y), _moved_to(b, x, y), colour)
        self._declare(locks=int(_has_angle(a) and _has_angle(b)), locked_angle=_start_angle(a, b))


class Pulley(Joint):
    """One rope from end `a`, over two fixed places, to end `b`. `Scene.pulley` makes one."""

    kind, _KERNEL = "pulley", PULLEY

    length = Cell("The length of its whole rope.", 0)

    def __init__(
        self, a: Spot, b: Spot, colour: BodyColour, over: tuple[ArrayLike, ArrayLike]
    ) -> None:
        super().__init__(a, b, colour)
        if not hasattr(over, "__len__") or len(over) != 2 or np.ndim(over[0]) != 1:
            raise ValueError(f"over must be two (x, y) places, not {quoted(over)}")
        first, second = (place(each, "a pulley's place") for each in over)
        # Its rope's ends and corners, as they were when it was made.
        self._route = a.place(), first, second, b.place()
        side_a, side_b = _apart(a.place(), first), _apart(b.place(), second)
        self.length = side_a + _apart(first, second) + side_b
        self._declare(over_ax=first[0], over_ay=first[1], over_bx=second[0], over_by=second[1])
        self._declare(
            clearance_a=min(_clearance(a, self._scale), side_a),
            clearance_b=min(_clearance(b, self._scale), side_b),
        )
        self._collide_unless_overlapping()


class Gear(Joint):
    """A joint that ties two solids' turns together. `Scene.gear` makes one."""

    kind, _KERNEL = "gear", GEAR

    def __init__(self, a: Spot, b: Spot, colour: BodyColour, ratio: float | None) -> None:
        if not (isinstance(a.body, Solid) and isinstance(b.body, Solid)):
            raise ValueError("a gear joins two solids")
        super().__init__(Spot(a.body), Spot(b.body), colour)
        if ratio is None:
            ratio = a.body._geometry.bounding_radius / b.body._geometry.bounding_radius
        self._declare(ratio=0.0)
        self.ratio = ratio

    @property
    def ratio(self) -> float:
        """How many times as fast as `a` it turns `b`, the other way."""
        return self._read("ratio")

    @ratio.setter
    def ratio(self, ratio: float) -> None:
        if not (checked := number(ratio, "ratio", -1e6, 1e6)):
            raise ValueError("a gear's ratio must not be 0")
        self._write("ratio", checked)


def pinned_at(ends: list[Spot], x: float, y: float) -> list[Spot]:
    """Moves the ends to a hinge's pin. One that can turn comes first, as the motor turns it."""
    return sorted((_moved_to(end, x, y) for end in ends), key=lambda end: not _can_turn(end))


def _at_scale(end: Spot, scale: float) -> Spot:
    if end.body is None:
        end = GroundSpot(*end)
        end._ground_scale = scale
    return end


def _start_angle(a: Spot, b: Spot) -> float:
    first, second = (end.body.angle if isinstance(end.body, Solid) else 0.0 for end in (a, b))
    return first - second


def _moved_to(end: Spot, x: float, y: float) -> Spot:
    """Returns the spot of the same body that is now at (x, y). A mesh's point stays as it is."""
    if isinstance(end.body, Solid):
        return end.body.at(x, y)
    return end if end.body else Spot(None, 0, x, y)


def _can_turn(end: Spot) -> bool:
    return isinstance(end.body, Solid) and not is_immovable(end.body)


def _has_angle(end: Spot) -> bool:
    """Whether an end has an angle that a joint could hold, as a mesh's point does not."""
    return end.body is None or isinstance(end.body, Solid)


def _is_still(end: Spot) -> bool:
    return end.body is None or (isinstance(end.body, Solid) and is_immovable(end.body))


def _angle_of(end: Spot) -> float:
    return end.body.angle if isinstance(end.body, Solid) else 0.0


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    c, s = (cos(angle), sin(angle)) if angle else (1.0, 0.0)
    return x * c - y * s, x * s + y * c


def _seam(a: Spot, b: Spot) -> tuple[float, float]:
    """Returns a weld's place: an end that was given as a place, or else where the solids meet."""
    for end in sorted((a, b), key=_has_angle):
        if not isinstance(end.body, Solid) or end.x or end.y:
            return end.place()
    assert isinstance(a.body, Solid)
    assert isinstance(b.body, Solid)
    (x, y), (far_x, far_y) = a.place(), b.place()
    for _ in range(12):
        middle = (x + far_x) / 2, (y + far_y) / 2
        if a.body.distance_to(*middle) < b.body.distance_to(*middle):
            x, y = middle
        else:
            far_x, far_y = middle
    return x, y


def _apart(start: Place, end: Place) -> float:
    return hypot(end[0] - start[0], end[1] - start[1])


def _clearance(end: Spot, scale: float) -> float:
    if isinstance(end.body, Solid) and not (end.x or end.y):
        return 2 * SHEAVE / scale + end.body._geometry.half_thickness
    return 2 * SHEAVE / scale


def _checked_strength(strength: float) -> float:
    return min(number(strength, "strength", 0, math.inf), LARGEST)


def _as_pair(limits: tuple[float, float] | None) -> tuple[float, float] | None:
    """Copies the limits, so that changing the board's own list later cannot seem to move them."""
    return None if limits is None else (limits[0], limits[1])
