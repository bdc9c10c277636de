"""A class for each kind of joint. The kernel that solves it has the same file name."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import notice, quoted
from verletcli.maths.portable import TAU, cos, hypot, sin
from verletcli.physics.body import Cell, Reading, Spot, TableRow, distance_between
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
from verletcli.physics.validation import LARGEST, fits, number, place

# MERGED physics.joints.base
# What every kind of joint has.


# The columns of the joints' table that a board can change, and a rewind restores.
SETTINGS = (
    "length", "stiffness", "damping", "motor", "strength", "lower", "upper", "goal",
    "ratio", "breaks", "broken", "load",
)  # fmt: skip


class _Unused(Cell):
    """A number that only other kinds of joint act on. Released boards may set it on any kind."""

    @overload
    def __get__(self, row: None, owner: type) -> Self: ...
    @overload
    def __get__(self, row: TableRow, owner: type) -> float: ...
    def __get__(self, row: TableRow | None, owner: type) -> Any:
        return self if row is None else vars(row).get(self._name, 0.0)

    def __set__(self, row: TableRow, value: float) -> None:
        if value:
            kind = type(row).__name__.lower()
            notice(f"a {kind} has no {self._name}, so setting it does nothing")
        vars(row)[self._name] = value


class Joint(TableRow):
    """What a scene's `rod`, `hinge` and other methods of joining return.

    Its numbers can be set at any time.

    Args:
        a: Its first end.
        b: Its second end.
        colour: The name of one of the board's colours, or a CSS colour.
    """

    kind: ClassVar[str]
    # The number by which the kernels know its kind.
    _KERNEL: ClassVar[int]

    length: Cell = _Unused("The length of a rod, a rope, or a spring at rest.")
    stiffness: Cell = _Unused("A spring's force for each pixel of stretch.")
    damping: Cell = _Unused("A spring's force for each pixel a second that it stretches.")
    motor: Cell = _Unused("The speed of a hinge's, a slider's or a wheel's motor.")
    strength: Cell = _Unused("The most torque or force of a motor. With 0, it moves freely.")

    a: Spot
    b: Spot

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "limits": "only a hinge, a slider or a wheel has limits",
        "seek": "only a hinge or a slider can seek",
    }

    def __init__(self, a: Spot, b: Spot, colour: object = None) -> None:
        if a[:2] == b[:2]:
            raise ValueError("a joint needs ends on two different bodies or points")
        vars(self).update(a=a, b=b)
        self.colour = colour
        # Each cell that its kind declares is a column of the joints' table.
        cells = (name for name in dir(type(self)) if type(getattr(type(self), name)) is Cell)
        self._columns = {name: [0.0] for name in (*cells, "force_x", "force_y", "broken", "load")}
        self._columns["breaks"] = [HUGE]
        self._collides_connected = False

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("a", "b", "kind"):
            notice(f"a joint's `{name}` cannot be changed; remove the joint and make another")
        else:
            super().__setattr__(name, value)

    @Reading
    def force(self) -> tuple[float, float]:
        """The mean (x, y) force on its end `a` over the last step."""
        return self._read("force_x"), self._read("force_y")

    @Reading
    def broken(self) -> bool:
        """Whether it has let go, under a force of more than `breaks`."""
        return bool(self._read("broken"))

    @property
    def breaks(self) -> Any:
        """The force at which it lets go, or None."""
        force = self._read("breaks")
        return vars(self).get("breaks", force if force < HUGE else None)

    @breaks.setter
    def breaks(self, force: Any) -> None:
        self._set_optional("breaks", "breaks", force, checked_breaks)

    def _set_optional(
        self, name: str, column: str, value: Any, check: Callable[[Any], float]
    ) -> bool:
        """Returns False for a value of the board's own, which is kept and does nothing."""
        if not fits(name, value, check):
            vars(self)[name] = value
            return False
        vars(self).pop(name, None)
        self._write(column, check(value))
        return True

    def _write(self, column: str, value: float) -> None:
        if value != self._read(column):
            self._before_change(column)
            self._columns[column][self._row] = value

    def _declare(self, **columns: float) -> None:
        """Numbers that its kernel needs, and that are no attributes."""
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


def checked_breaks(force: Any) -> float:
    return HUGE if force is None else min(number(force, "breaks", 0, math.inf), HUGE)


def start_angle(a: Spot, b: Spot) -> float:
    first, second = (end.body.angle if isinstance(end.body, Solid) else 0.0 for end in (a, b))
    return first - second


def moved_to(end: Spot, x: float, y: float) -> Spot:
    """The spot on the same body that is now there. A mesh's point stays as it is."""
    if isinstance(end.body, Solid):
        return end.body.at(x, y)
    return end if end.body else Spot(None, 0, x, y)


def can_turn(end: Spot) -> bool:
    return isinstance(end.body, Solid) and not is_immovable(end.body)


def has_angle(end: Spot) -> bool:
    """A mesh's point has none to hold."""
    return end.body is None or isinstance(end.body, Solid)


# MERGED physics.joints.motors
# What the joints with a motor and limits share.


class Drive(NamedTuple):
    limits: tuple[float, float] | None = None
    motor: float | None = None
    strength: float = LARGEST
    seek: float | None = None


class Motorised(Joint):
    # How fast it seeks if its motor has been given no speed.
    _USUAL_SPEED: ClassVar[float]

    motor = Cell("The speed of its motor. Setting None lets it move freely.")
    strength = Cell("The most torque or force of its motor. With 0, it moves freely.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ("at", "axis"), "remove it and make another"
    )

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, start: float = 0.0) -> None:
        """`start` is where the table's coordinate begins, from which limits and goals count."""
        super().__init__(a, b, colour)
        # The table's strength is 0 until there is a motor, and then becomes this.
        self._given_strength = min(number(drive.strength, "strength", 0, math.inf), LARGEST)
        self._start = start
        lower, upper = self._stops_for(drive.limits)
        self._declare(lower=lower, upper=upper, usual_speed=self._USUAL_SPEED)
        self._declare(
            goal=self._goal_for(drive.seek), aim=HUGE, motor_impulse=0.0, limit_impulse=0.0
        )
        # The limits as they were given, which the table has only after rounding.
        self._given_limits: tuple[Any, tuple[float, float]] = drive.limits, (lower, upper)
        if drive.motor is not None or drive.seek is not None:
            self.motor = drive.motor or 0.0

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "motor" and value is None:
            super().__setattr__("motor", 0.0)
            if self._read("goal") == HUGE:
                super().__setattr__("strength", 0.0)
            return
        super().__setattr__(name, value)
        if name == "strength":
            self._given_strength = self.strength
        elif name == "motor" and not self.strength:
            self.strength = self._given_strength

    @property
    def limits(self) -> Any:
        """The least and the most that it may turn or slide from how it was made, or None."""
        (given, stops), (lower, upper) = self._given_limits, self._stops()
        if stops == (lower, upper):
            return given
        # A rewind has changed the table.
        low = lower - self._start if lower > -HUGE else -math.inf
        high = upper - self._start if upper < HUGE else math.inf
        return None if (low, high) == (-math.inf, math.inf) else (low, high)

    @limits.setter
    def limits(self, limits: Any) -> None:
        try:
            stops = self._stops_for(limits)
        except ValueError as fault:
            # Released boards may keep a value of their own under this name.
            notice(f"setting `limits` does not change this {self.kind}: {fault}")
            stops = self._stops()
        if stops != self._stops():
            self._before_change("limits")
            self._columns["lower"][self._row], self._columns["upper"][self._row] = stops
        self._given_limits = limits, stops

    @property
    def seek(self) -> Any:
        """The angle or travel that its motor goes to and holds, from how it was made, or None."""
        goal = self._read("goal")
        return vars(self).get("seek", goal - self._start if goal < HUGE else None)

    @seek.setter
    def seek(self, goal: Any) -> None:
        is_set = self._set_optional("seek", "goal", goal, self._goal_for)
        if is_set and goal is not None and not self.strength:
            self.strength = self._given_strength

    def _goal_for(self, goal: Any) -> float:
        return HUGE if goal is None else self._start + number(goal, "seek")

    def _stops(self) -> tuple[float, float]:
        """The limits as the table has them."""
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


# MERGED physics.joints.rods
# Distance joints: a rod, and a rope, which only pulls.


class Tie(Joint):
    """A joint with a length, which starts as the distance between its ends."""

    length = Cell("The length of a rod, a rope, or a spring at rest.", 0)

    def __init__(self, a: Spot, b: Spot, colour: object = None) -> None:
        super().__init__(a, b, colour)
        self.length = distance_between(a, b)
        self._collide_unless_overlapping()


class Rod(Tie):
    kind, _KERNEL = "rod", ROD


class Rope(Tie):
    kind, _KERNEL = "rope", ROPE


# MERGED physics.joints.springs
# A damped spring.


class Spring(Tie):
    kind, _KERNEL = "spring", SPRING

    stiffness = Cell("Its force for each pixel of stretch.", 0)
    damping = Cell("Its force for each pixel a second that it stretches.", 0)


def stored_energy(spring: Spring) -> float:
    stretch = distance_between(spring.a, spring.b) - spring.length
    return spring.stiffness * stretch * stretch / 2


# MERGED physics.joints.hinges
# A revolute joint, with a motor and limits.


class Hinge(Motorised):
    kind, _KERNEL, _USUAL_SPEED = "hinge", HINGE, 5.0

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive) -> None:
        super().__init__(a, b, colour, drive, start_angle(a, b))


def pinned_at(ends: list[Spot], x: float, y: float) -> list[Spot]:
    """The ends moved to the pin. One that can turn comes first, since the motor means that one."""
    return sorted((moved_to(end, x, y) for end in ends), key=lambda end: not can_turn(end))


def zero_length_rod(a: Spot, b: Spot, colour: object) -> Hinge:
    """A rod of no length has no direction, and so is a hinge."""
    hinge = Hinge(a, b, colour, Drive())
    hinge._collide_unless_overlapping()
    return hinge


# MERGED physics.joints.sliders
# A prismatic joint, with a motor and limits.


class Track(Motorised):
    """Its end a runs along an axis, which passes through where a starts and turns with b."""

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, axis: ArrayLike) -> None:
        if _is_still(a) and not _is_still(b):
            a, b = b, a
        if not has_angle(b):
            raise ValueError(f"a {self.kind}'s track must be on a solid or at a fixed place")
        x, y = place(axis, "axis")
        if (length := hypot(x, y)) < 1e-12:
            raise ValueError(f"a {self.kind}'s axis must have some length, as (1, 0) does")
        super().__init__(a, moved_to(b, *a.place()), colour, drive)
        x, y = _turned(x / length, y / length, -_angle_of(b))
        self._declare(local_axis_x=x, local_axis_y=y)

    def _axis(self) -> tuple[float, float]:
        """As it now lies in the field."""
        x, y = self._read("local_axis_x"), self._read("local_axis_y")
        return _turned(x, y, _angle_of(self.b))

    def _travel(self) -> float:
        (ax, ay), (bx, by), (x, y) = self.a.place(), self.b.place(), self._axis()
        return (ax - bx) * x + (ay - by) * y


class Slider(Track):
    kind, _KERNEL, _USUAL_SPEED = "slider", SLIDER, 300.0

    def __init__(self, a: Spot, b: Spot, colour: object, drive: Drive, axis: ArrayLike) -> None:
        super().__init__(a, b, colour, drive, axis)
        self._declare(locks=int(has_angle(self.a)), locked_angle=start_angle(self.a, self.b))


def _is_still(end: Spot) -> bool:
    return end.body is None or (isinstance(end.body, Solid) and is_immovable(end.body))


def _angle_of(end: Spot) -> float:
    return end.body.angle if isinstance(end.body, Solid) else 0.0


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    c, s = (cos(angle), sin(angle)) if angle else (1.0, 0.0)
    return x * c - y * s, x * s + y * c


# MERGED physics.joints.wheels
# A wheel on a suspension.


# The usual suspension bounces half of the chassis this often a second, with this damping ratio.
_BOUNCES, _DAMPING_RATIO = 2.5, 0.5
# In radii of the wheel, each way.
_USUAL_TRAVEL = 0.75


class Wheel(Track):
    """Its limits are on its travel, and its motor is on its turn."""

    kind, _KERNEL, _USUAL_SPEED = "wheel", WHEEL, 0.0

    stiffness = Cell("Its spring's force for each pixel of travel.", 0)
    damping = Cell("Its spring's force for each pixel a second of travel.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "axis": "remove it and make another",
        "seek": "only a hinge or a slider can seek",
    }

    def __init__(
        self, wheel: Spot, chassis: Spot, colour: object, drive: Drive, axis: ArrayLike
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

    def _goal_for(self, goal: Any) -> float:
        return super()._goal_for(None)

    def _set_suspension(self, stiffness: float | None, damping: float | None) -> None:
        rate = TAU * _BOUNCES
        self.stiffness = self._load * rate * rate if stiffness is None else stiffness
        usual_damping = 2 * _DAMPING_RATIO * math.sqrt(self.stiffness * self._load)
        self.damping = usual_damping if damping is None else damping


# MERGED physics.joints.welds
# A weld, which holds two bodies as one.


class Weld(Joint):
    kind, _KERNEL = "weld", WELD

    def __init__(self, a: Spot, b: Spot, colour: object) -> None:
        x, y = _seam(a, b)
        super().__init__(moved_to(a, x, y), moved_to(b, x, y), colour)
        self._declare(locks=int(has_angle(a) and has_angle(b)), locked_angle=start_angle(a, b))


def _seam(a: Spot, b: Spot) -> tuple[float, float]:
    """Where it is drawn: an end that was given as a place, or else where the two solids meet."""
    for end in sorted((a, b), key=has_angle):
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


# MERGED physics.joints.pulleys
# One rope, from end a over two fixed places to end b.


Place = tuple[float, float]

# The radius of each wheel, which is drawn just inside the rope's corner.
SHEAVE = 11.0


class Pulley(Joint):
    kind, _KERNEL = "pulley", PULLEY

    length = Cell("The length of its whole rope.", 0)

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        **Joint._CANNOT_BE_SET,
        "over": "remove it and make another",
    }

    def __init__(self, a: Spot, b: Spot, colour: object, over: Any) -> None:
        super().__init__(a, b, colour)
        if not hasattr(over, "__len__") or len(over) != 2 or np.ndim(over[0]) != 1:
            raise ValueError(f"over must be two (x, y) places, not {quoted(over)}")
        first, second = (place(each, "a pulley's place") for each in over)
        self._route = a.place(), first, second, b.place()
        side_a, side_b = _apart(a.place(), first), _apart(b.place(), second)
        self.length = side_a + _apart(first, second) + side_b
        self._declare(over_ax=first[0], over_ay=first[1], over_bx=second[0], over_by=second[1])
        self._declare(
            clearance_a=min(_clearance(a), side_a), clearance_b=min(_clearance(b), side_b)
        )
        self._collide_unless_overlapping()


def _apart(start: Place, end: Place) -> float:
    return hypot(end[0] - start[0], end[1] - start[1])


def _clearance(end: Spot) -> float:
    if isinstance(end.body, Solid) and not (end.x or end.y):
        return 2 * SHEAVE + end.body._geometry.half_thickness
    return 2 * SHEAVE


# MERGED physics.joints.gears
# Ties two solids' turns together.


class Gear(Joint):
    kind, _KERNEL = "gear", GEAR

    ratio = Cell("How many times as fast as a its end b turns, the other way.")

    def __init__(self, a: Spot, b: Spot, colour: object, ratio: float | None) -> None:
        if not (isinstance(a.body, Solid) and isinstance(b.body, Solid)):
            raise ValueError("a gear joins two solids")
        super().__init__(Spot(a.body), Spot(b.body), colour)
        if ratio is None:
            ratio = a.body._geometry.bounding_radius / b.body._geometry.bounding_radius
        if not number(ratio, "ratio", -1e6, 1e6):
            raise ValueError("a gear's ratio must not be 0")
        self.ratio = ratio
        self._declare(slip=0.0)


# MERGED physics.joints
# A class for each kind of joint. The kernel that solves it has the same file name.


__all__ = [
    "Gear", "Hinge", "Joint", "Pulley", "Rod", "Rope", "Slider", "Spot", "Spring", "Weld", "Wheel",
]  # fmt: skip
