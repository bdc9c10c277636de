"""What a board needs from anything that it simulates."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, MutableSequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from verletcli.errors import notice
from verletcli.maths.portable import Floats, exp, hypot, log
from verletcli.physics.validation import LARGEST, number

# MERGED physics.bodies.body
# What a board needs from anything that it simulates.


class Unhashed(np.ndarray[Any, np.dtype[np.float64]]):
    """An array in a `state` that is there to be restored, and is left out of the state hash."""


class Body(ABC):
    """Extend this for physics of your own. `Board.add` then traces it, hashes it and drags it."""

    @abstractmethod
    def positions(self) -> Floats:
        """The (point, 2) array that a trace shows."""

    @abstractmethod
    def state(self) -> list[Floats]:
        """Every number that the next step depends on, for the state hash."""

    def restore(self, state: list[Floats]) -> None:  # noqa: B027
        """Goes back to a `state` that it once had, while a script rewinds the board."""

    def distance_to(self, x: float, y: float) -> float:
        """The distance from the place (`x`, `y`) to the nearest part that can be held."""
        return float("inf")

    def hold(self, x: float, y: float) -> None:  # noqa: B027
        """Takes hold of the part nearest the place (`x`, `y`)."""

    def drag(self, x: float, y: float) -> None:  # noqa: B027
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""

    def let_go(self, vx: float, vy: float) -> None:  # noqa: B027
        """Throws what is held, at (`vx`, `vy`) pixels a second."""


@lru_cache(maxsize=64)
def kept(damping: float, dt: float) -> float:
    """The share of a velocity that is left after a time.

    Args:
        damping: The share that is left after 1/60 s.
        dt: The time, in seconds.
    """
    return exp(log(damping) * (dt * 60)) if damping > 0 else 0.0


# MERGED physics.bodies.slips
# Warns of a write that looks like a setting, and is not one.
#
# Boards keep values of their own on bodies, so no name is refused, and ordinary ones pass in silence.


# What other engines call things, with the names here that each may stand for.
_OTHER_NAMES = {
    "color": ("colour",),
    "velocity": ("vx", "vy", "velocities"),
    "velocities": ("vx", "vy"),
    "linearvelocity": ("vx", "vy", "velocities"),
    "angularvelocity": ("spin",),
    "position": ("x", "y", "points"),
    "rotation": ("angle",),
    "elasticity": ("restitution",),
    "bounciness": ("restitution",),
    "static": ("fixed",),
    "isstatic": ("fixed",),
    "limit": ("limits",),
    "motorspeed": ("motor",),
    "restlength": ("length",),
}
# One letter from a setting, and yet a word that a board may well mean.
_WORDS = {"fraction", "fiction", "pleasure"}
# Below these lengths, a name with a letter more or less, or with one changed, is another word.
_LONG_ENOUGH_TO_MISS_A_LETTER, _LONG_ENOUGH_TO_CHANGE_ONE = 5, 7


class Watched:
    """Its settings are its arguments, and the public attributes that its classes declare."""

    # Names whose writes cannot work, each with what to do instead.
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {}

    # Seen by a type checker, this would let any misspelt name pass.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if warning := _warning_for(type(self), name):
                is_first = name not in vars(self)
                if is_first or (name in self._CANNOT_BE_SET and vars(self)[name] is not value):
                    notice(warning)
            super().__setattr__(name, value)


@lru_cache(maxsize=4096)
def _warning_for(kind: type[Watched], name: str) -> str | None:
    if name.startswith("_") or name.endswith("_"):
        return None
    # What a board's own subclass declares is neither a setting nor a slip.
    classes = [base for base in kind.__mro__ if base.__module__.startswith("verletcli.physics.")]
    noun = classes[0].__name__.lower()
    if remedy := kind._CANNOT_BE_SET.get(name):
        return f"setting `{name}` does not change a {noun}; {remedy}"
    settings = {setting for base in classes for setting in _declared_by(base)}
    if name in settings or hasattr(kind, name):
        return None
    written = _bare(name)
    meant = [other for other in _OTHER_NAMES.get(written, ()) if other in settings]
    meant = meant or [other for other in sorted(settings) if _is_typo(written, _bare(other))][:1]
    if not meant:
        return None
    names = " and ".join(f"`{other}`" for other in meant)
    return f"a {noun} has no `{name}`, so setting it does nothing; did you mean {names}?"


def _declared_by(base: type) -> set[str]:
    members = vars(base)
    names = {name for name, member in members.items() if not callable(member)}
    names |= inspect.get_annotations(base).keys()
    if "__init__" in members:
        names |= inspect.signature(members["__init__"]).parameters.keys() - {"self", "fabric"}
    return {name for name in names if not name.startswith("_")}


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


def _is_typo(written: str, real: str) -> bool:
    """Whether one slip of a finger separates them.

    A change at either end mostly makes a name of its own, as in `balls`, `wall` and `angle0`.
    """
    if len(real) < 3 or written in _WORDS:
        return False
    for at in range(len(real)):
        before, letter, after = real[:at], real[at], real[at + 1 :]
        swapped, doubled = before + after[:1] + letter + after[1:], before + 2 * letter + after
        if written in (real, swapped, doubled):
            return True
        if at == 0 or len(real) < _LONG_ENOUGH_TO_MISS_A_LETTER:
            continue
        is_missing = written == before + after and (after != "" or letter != "s")
        has_extra = written[:at] + written[at + 1 :] == real
        is_changed = written[:at] + letter + written[at + 1 :] == real and written.isalpha()
        if is_missing or has_extra or (is_changed and len(real) >= _LONG_ENOUGH_TO_CHANGE_ONE):
            return True
    return False


# MERGED physics.bodies.parts
# How a body or a joint tells its scene of a change, without knowing what a scene is.


class Host(NamedTuple):
    """The scene that a part is in, as the calls that the part may make on it."""

    remove: Callable[[Any], None]
    # The board is about to set a solid's place or velocity.
    before_move: Callable[[Any], None]
    # The board is about to set a solid's mass or surface.
    before_material_change: Callable[[Any], None]
    wake: Callable[[Any], None]
    # The board has changed something that the tables are built from, such as a shape.
    lay_out_again: Callable[[Any], None]
    contact_force: Callable[[Any], tuple[float, float]]


class ScenePart(Watched):
    """Anything that can be in a scene."""

    _host: Host | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy is in no scene, unless a copy of its scene claims it."""
        return vars(self) | {"_host": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A part that refers to its own scene is claimed before it gets here.
        vars(self).update(state | vars(self))


# MERGED physics.bodies.rows
# Parts whose numbers live in a row of their scene's tables, so that a step copies nothing.


Column = MutableSequence[float]
# The names of a part's columns, and its row.
Seat = tuple[list[str], int]


class TableRow(ScenePart):
    """Until it is in a scene, it keeps its numbers in columns of its own, one row long."""

    _columns: dict[str, Column]
    _row = 0

    def _before_change(self, name: str) -> None:
        """Called when the board is about to set one of its numbers."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy has numbers of its own."""
        return super().__getstate__() | {"_columns": self._own_columns(), "_row": 0}

    def _read(self, column: str) -> float:
        return self._columns[column][self._row]

    def _move_into_table(self, column_named: Callable[[str], Column], row: int) -> None:
        columns = {name: column_named(name) for name in self._columns}
        for name, column in columns.items():
            column[row] = self._columns[name][self._row]
        self._columns, self._row = columns, row

    def _move_out_of_table(self) -> None:
        self._columns, self._row = self._own_columns(), 0

    def _place_in_table(self, column_named: Callable[[str], Column]) -> Seat | None:
        """Where its numbers are in that table, or None if they are not in it."""
        is_there = all(column is column_named(name) for name, column in self._columns.items())
        return (list(self._columns), self._row) if is_there else None

    def _point_at_table(self, column_named: Callable[[str], Column], seat: Seat) -> None:
        """Points it at a table that already has its numbers."""
        names, row = seat
        self._columns, self._row = {name: column_named(name) for name in names}, row

    def _own_columns(self) -> dict[str, Column]:
        return {name: [column[self._row]] for name, column in self._columns.items()}


class Cell:
    """An attribute of a `TableRow`, which is checked as it is set."""

    def __init__(self, doc: str, low: float = -LARGEST) -> None:
        self.__doc__, self._low = doc, low

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, row: None, owner: type) -> Self: ...
    @overload
    def __get__(self, row: TableRow, owner: type) -> float: ...
    def __get__(self, row: TableRow | None, owner: type) -> Any:
        return self if row is None else row._columns[self._name][row._row]

    def __set__(self, row: TableRow, value: float) -> None:
        checked = number(value, self._name, self._low)
        if checked != row._columns[self._name][row._row]:
            row._before_change(self._name)
            row._columns[self._name][row._row] = checked


# MERGED physics.bodies.spots
# The places on bodies that joints join.


class Joinable(ABC):
    """A body that can be one end of a joint."""

    @abstractmethod
    def _place_of(self, spot: "Spot") -> tuple[float, float]:
        """Where a spot on it is now."""


class Spot(NamedTuple):
    """One end of a joint, as `Solid.at` and `Mesh.at` return it.

    Attributes:
        body: The solid or the mesh that it is on, or None for a fixed place.
        point: On a mesh, the number of its point.
        x: How far right of a solid's centre it is, in the solid's own frame. For a fixed place,
            it is measured in the field.
        y: How far down it is, in the same way.
    """

    body: Joinable | None
    point: int = 0
    x: float = 0.0
    y: float = 0.0

    def place(self) -> tuple[float, float]:
        """Where it is now."""
        return self.body._place_of(self) if self.body else (self.x, self.y)


def distance_between(a: Spot, b: Spot) -> float:
    (x0, y0), (x1, y1) = a.place(), b.place()
    return hypot(x1 - x0, y1 - y0)


# MERGED physics.bodies.reading
# An attribute that the engine works out.


Value = TypeVar("Value")


class Reading(Generic[Value]):
    """As a property, except that a released board may put a value of its own in its place."""

    def __init__(self, read: Callable[[Any], Value]) -> None:
        self._read, self.__doc__ = read, read.__doc__

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: object, owner: type) -> Value: ...
    def __get__(self, holder: object, owner: type) -> Any:
        return self if holder is None else self._read(holder)
