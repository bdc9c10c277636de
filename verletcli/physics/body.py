"""The base classes of bodies and joints, and the rule that a write to one works or raises.

`Body` is what a board needs from anything that it simulates. The rest is shared by a scene's parts:
checked attributes, the link to their scene, numbers in its tables, and the ends of joints.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, MutableSequence
from functools import lru_cache
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    NamedTuple,
    NoReturn,
    Self,
    TypeVar,
    overload,
)

import numpy as np

from verletcli.errors import notice
from verletcli.maths.portable import Floats, exp, hypot, log
from verletcli.physics.validation import LARGEST, Check, number

# What other engines call things, with the names here that each may stand for.
_SYNONYMS = {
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
# Close to an attribute's name, and yet words that a board may well mean.
_ORDINARY_WORDS = {"fraction", "fiction"}
# Below this length, a name with one letter changed is another word, as `fired` is to `fixed`.
_SHORT_NAME = 7

Item = TypeVar("Item")
Column = MutableSequence[float]
# The names of a part's columns, and its row.
TablePlace = tuple[list[str], int]


class Unhashed(np.ndarray[Any, np.dtype[np.float64]]):
    """An array in a `state` that is there to be restored, and is left out of the state hash."""


class Body(ABC):
    """The base class for physics of your own, which `Board.add` traces, hashes and drags.

    Write `positions` and `state`, and step and draw it in the board's own methods. To let a script
    rewind it, add `restore`. To let the pointer drag it, add `distance_to`, `hold`, `drag` and
    `let_go`.
    """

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


class Guarded:
    """An object whose own attributes accept only writes that take effect.

    A board may keep values of its own under any other name. One that looks like a misspelling gets
    a warning.
    """

    # What errors call it, if the name of its class will not do.
    _NOUN: ClassVar[str] = ""
    # The check for each plain attribute that can be set. Properties and cells check themselves.
    _CHECKS: ClassVar[Mapping[str, Check]] = {}
    # Names that cannot be set, each with what to do instead.
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {}

    def _before_write(self, name: str, value: Any) -> None:
        """Is called with a value that has passed its check, while the old one is still there."""

    # Seen by a type checker, these would let any misspelt name pass.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if check := self._CHECKS.get(name):
                check(value, name)
                self._before_write(name, value)
            elif not name.startswith("_"):
                refusal, hint = _verdict_on(type(self), name)
                if refusal:
                    raise AttributeError(refusal)
                if hint and name not in vars(self):
                    notice(hint)
            object.__setattr__(self, name, value)

        def __delattr__(self, name: str) -> None:
            if name in self._CHECKS or name in self._CANNOT_BE_SET:
                raise AttributeError(f"`{name}` cannot be deleted")
            object.__delattr__(self, name)


@lru_cache(maxsize=4096)
def _verdict_on(kind: type[Guarded], name: str) -> tuple[str | None, str | None]:
    """Returns the error and the warning that a write to a name with no check gets, if any."""
    # What a board's subclass declares is its own affair.
    ours: type[Guarded] = next(
        b for b in kind.__mro__ if b.__module__.startswith("verletcli.physics.")
    )
    noun = ours._NOUN or getattr(ours, "kind", ours.__name__.lower())
    if remedy := kind._CANNOT_BE_SET.get(name):
        return f"cannot set `{name}` on this {noun}; {remedy}", None
    if hasattr(ours, name) and not _is_settable(getattr(ours, name)):
        what = "a method" if callable(getattr(ours, name)) else "read-only"
        advice = "keep a value of your own under another name"
        return f"cannot set `{name}` on this {noun}, as it is {what}; {advice}", None
    if hasattr(kind, name) or name.endswith("_"):
        return None, None
    settable = {*ours._CHECKS, *(n for n in dir(ours) if _is_settable(getattr(ours, n, None)))}
    if meant := " and ".join(f"`{other}`" for other in _near_misses(name, settable)):
        return None, f"a {noun} has no `{name}`, so setting it does nothing; did you mean {meant}?"
    return None, None


def _is_settable(member: object) -> bool:
    return isinstance(member, Cell) or (isinstance(member, property) and member.fset is not None)


def _near_misses(name: str, settable: set[str]) -> list[str]:
    """Returns the attributes that a board may have meant by `name`."""
    from difflib import get_close_matches

    written = name.lower().replace("_", "")
    if synonyms := [other for other in _SYNONYMS.get(written, ()) if other in settable]:
        return synonyms
    spellings = {other.replace("_", ""): other for other in settable}
    # Two swapped letters in a name of four leave it three quarters alike.
    close = get_close_matches(written, spellings, cutoff=0.75)
    return [spellings[real] for real in close if not _is_another_word(written, real)][:1]


def _is_another_word(written: str, real: str) -> bool:
    """Whether a name that is close to a real one is more likely meant than mistyped."""
    if sorted(written) == sorted(real):
        return False
    # As in `wall`, `angle0` and `old_length`.
    is_extended = written in real or real in written
    # Short words are alike by chance, as `age` and `angle`, or `rotor` and `motor`.
    is_short = len(written) == len(real) < _SHORT_NAME or abs(len(written) - len(real)) > 1
    return is_extended or is_short or written in _ORDINARY_WORDS


class ReadOnlyList(list[Item]):
    """A snapshot that refuses to be changed in place. What is made from it is a plain list."""

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(
            "this list is read-only; use scene.add(), scene.remove() or mesh.link() to change the "
            "scene, or list() for a list of your own"
        )

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __delitem__ = __iadd__ = __imul__ = __setitem__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)


class PartList(ReadOnlyList[Item]):
    """A list of a scene's parts, in which `in` takes no search until the scene has changed."""

    def __init__(self, parts: dict[int, Item]) -> None:
        super().__init__(parts.values())
        self.by_id: dict[int, Item] | None = parts

    def __contains__(self, part: object) -> bool:
        return super().__contains__(part) if self.by_id is None else id(part) in self.by_id


class Host(NamedTuple):
    """The calls that a part may make on its scene. They spare it from importing the scene."""

    # The board is about to set a solid's place or velocity.
    before_move: Callable[[Any], None]
    # The board is about to set a solid's mass, surface or size.
    before_material_change: Callable[[Any], None]
    wake: Callable[[Any], None]
    # The board has set something that changes how a solid is drawn.
    after_new_look: Callable[[Any], None]
    # The board has changed something that the tables are built from, such as a fluid's particles.
    lay_out_again: Callable[[Any], None]
    contact_force: Callable[[Any], tuple[float, float]]


class ScenePart(Guarded):
    """A body or a joint, which can be in one scene at a time."""

    _host: Host | None = None
    # A body's piece of a `Cutout`'s picture, whose type the physics does not know.
    _cutout_print: Any = None
    # The pixels in each of its units of length: the `metre` of the last scene that it joined, or 1.
    _scale = 1.0

    def _take_scale(self, scale: float) -> None:
        """Is called as it joins a scene, so that its defaults can follow that scene's scale."""
        self._scale = scale

    def __getstate__(self) -> dict[str, Any]:
        """A copy is in no scene, unless a copy of its scene claims it."""
        return vars(self) | {"_host": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A part that refers to its own scene is claimed before it gets here.
        vars(self).update(state | vars(self))


class TableRow(ScenePart):
    """A part whose numbers live in a row of its scene's tables, so that a step copies nothing.

    Until it is in a scene, it keeps them in columns of its own, one row long.
    """

    _columns: dict[str, Column]
    _row = 0

    def _before_change(self, name: str) -> None:
        """Called when the board is about to set one of its numbers."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy has numbers of its own."""
        return super().__getstate__() | {"_columns": self._own_columns(), "_row": 0}

    def _read(self, column: str) -> float:
        return self._columns[column][self._row]

    def _move_into_table(self, columns: dict[str, Column], row: int) -> None:
        old, old_row = self._columns, self._row
        for name, column in columns.items():
            column[row] = old[name][old_row]
        vars(self).update(_columns=columns, _row=row)

    def _move_out_of_table(self) -> None:
        self._columns, self._row = self._own_columns(), 0

    def _place_in_table(self, column_named: Callable[[str], Column]) -> TablePlace | None:
        """Returns where its numbers are in a table, or None if they are not there."""
        is_there = all(column is column_named(name) for name, column in self._columns.items())
        return (list(self._columns), self._row) if is_there else None

    def _point_at_table(self, column_named: Callable[[str], Column], place: TablePlace) -> None:
        """Reads its numbers from now on in a table that already has them."""
        names, row = place
        self._columns, self._row = {name: column_named(name) for name in names}, row

    def _own_columns(self) -> dict[str, Column]:
        return {name: [column[self._row]] for name, column in self._columns.items()}


class Cell:
    """An attribute of a `TableRow` that lives in the column of its name. Writes are checked."""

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

    @property
    def _scale(self) -> float:
        """The pixels in each of its units of length."""
        scale: float = getattr(self, "_ground_scale", getattr(self.body, "_scale", 1.0))
        return scale


class GroundSpot(Spot):
    """A joint's end at a fixed place, which has no body to say what its units are."""

    _ground_scale: float


def distance_between(a: Spot, b: Spot) -> float:
    (x0, y0), (x1, y1) = a.place(), b.place()
    return hypot(x1 - x0, y1 - y0)
