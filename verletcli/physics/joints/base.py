"""What every kind of joint has."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, overload

from verletcli.errors import notice
from verletcli.physics.bodies.rows import Cell, Row
from verletcli.physics.bodies.solids import Solid, overlap
from verletcli.physics.bodies.spots import Spot

# The columns of the joints' table that a board can change, and a rewind restores.
SETTINGS = ("length", "stiffness", "damping", "motor", "strength", "lower", "upper")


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
    """A rod, a rope, a spring or a hinge, as a scene's methods of those names return it.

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
    motor: Cell = _Unused("The speed of a hinge's motor, in radians a second.")
    strength: Cell = _Unused("The most torque of a hinge's motor. With 0, the hinge turns freely.")

    a: Spot
    b: Spot

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {"limits": "only a hinge has limits"}

    def __init__(self, a: Spot, b: Spot, colour: object = None) -> None:
        if a[:2] == b[:2]:
            raise ValueError("a joint needs ends on two different bodies or points")
        vars(self).update(a=a, b=b)
        self.colour = colour
        # Each cell that its kind declares is a column of the joints' table.
        cells = (name for name in dir(type(self)) if type(getattr(type(self), name)) is Cell)
        self._columns = {name: [0.0] for name in cells}
        self._collides_connected = False

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("a", "b", "kind"):
            notice(f"a joint's `{name}` cannot be changed; remove the joint and make another")
        else:
            super().__setattr__(name, value)

    def _before_change(self, name: str) -> None:
        if self._host:
            self._host.wake(self.a.body)
            self._host.wake(self.b.body)


def kernel_of(joint: Joint) -> int:
    return joint._KERNEL


def collides_connected(joint: Joint) -> bool:
    """Whether the two bodies that it joins still collide with each other."""
    return joint._collides_connected


def collide_unless_overlapping(joint: Joint) -> None:
    """Lets two solids that start clear of each other go on colliding."""
    first, second = joint.a.body, joint.b.body
    if isinstance(first, Solid) and isinstance(second, Solid):
        joint._collides_connected = not overlap(first, second)
