"""What every kind of joint has."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, overload

from verletcli.errors import notice
from verletcli.physics.bodies.reading import Reading
from verletcli.physics.bodies.rows import Cell, Row
from verletcli.physics.bodies.solids import Solid, is_immovable, overlap
from verletcli.physics.bodies.spots import Spot
from verletcli.physics.checking import fits, number
from verletcli.physics.kernels.tables import HUGE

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
    def __get__(self, row: Row, owner: type) -> float: ...
    def __get__(self, row: Row | None, owner: type) -> Any:
        return self if row is None else vars(row).get(self._name, 0.0)

    def __set__(self, row: Row, value: float) -> None:
        if value:
            kind = type(row).__name__.lower()
            notice(f"a {kind} has no {self._name}, so setting it does nothing")
        vars(row)[self._name] = value


class Joint(Row):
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
        return is_broken(self)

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

    def _read(self, column: str) -> float:
        return self._columns[column][self._row]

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


def checked_breaks(force: Any) -> float:
    return HUGE if force is None else min(number(force, "breaks", 0, math.inf), HUGE)


def is_broken(joint: Joint) -> bool:
    return bool(joint._read("broken"))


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


def kernel_of(joint: Joint) -> int:
    return joint._KERNEL


def collides_connected(joint: Joint) -> bool:
    """Whether the two bodies that it joins still collide with each other."""
    return joint._collides_connected or is_broken(joint)


def collide_unless_overlapping(joint: Joint) -> None:
    """Lets two solids that start clear of each other go on colliding."""
    first, second = joint.a.body, joint.b.body
    if isinstance(first, Solid) and isinstance(second, Solid):
        joint._collides_connected = not overlap(first, second)
