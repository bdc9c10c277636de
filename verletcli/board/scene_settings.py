"""The parameters `gravity` and `damping`, which a board has even if it does not declare them.

Undeclared, each must work or not be offered. If the board's own code reads one, that is how it
works. Otherwise it stands for the attribute of the board's scenes: it starts at their value, and
setting it replaces theirs.
"""

import dis
from collections.abc import Iterator
from types import CodeType
from typing import TYPE_CHECKING, Any

from verletcli.board.parameters import Real
from verletcli.physics.scene import EARTH_GRAVITY, Scene

if TYPE_CHECKING:
    from verletcli.physics.body import Body

# In metres a second squared: twice Jupiter's.
_STRONGEST_GRAVITY = 50.0


class SceneSetting(Real):
    """An undeclared `gravity` or `damping`. It has a value on the board only once it is set."""

    def __init__(self, like: Real) -> None:
        super().__init__(like.default, *like.range, like.meaning)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, board: Any, owner: type) -> Any:
        if board is None:
            return self
        value = vars(board).get(self.name, self._usual(board))
        vars(board).setdefault("_settings_read", {}).setdefault(self.name, value)
        return value

    def __set__(self, board: Any, value: float) -> None:
        vars(board)[self.name] = value

    def was_misread(self, board: Any) -> bool:
        """Whether the board read it as pixels, and then turned out to count in metres."""
        read = vars(board).get("_settings_read", {})
        if self.name in vars(board) or read.get(self.name) in (None, self._usual(board)):
            return False
        del read[self.name]
        return True

    def replaces_own(self, board: Any) -> bool:
        """Whether setting it would do nothing, unless it replaced what the scenes were given."""
        given = [vars(scene)[f"_{self.name}"] for scene in board._added_scenes]
        is_shared = bool(given) and all(
            isinstance(value, int | float) and value == given[0] for value in given
        )
        return is_shared and not self._is_read(board)

    def offered(self, board: Any) -> Real | None:
        """The parameter as it is for a board that has been built, or None if it has no effect."""
        scenes, default = board._added_scenes, self._usual(board)
        if self.replaces_own(board):
            default = getattr(scenes[0], self.name)
        elif not (
            self._is_read(board)
            or any(vars(scene)[f"_{self.name}"] is None for scene in scenes)
            or self.name in _attributes_read(board, board._bodies)
        ):
            return None
        (low, high), meaning = self.range, self.meaning
        if self._is_in_metres(board):
            high, meaning = _STRONGEST_GRAVITY, "downward pull, in m/s²"
        # What is past the range, such as an upward pull, is the board's own affair.
        return Real(default, low, max(high, default), meaning) if self._allows(default) else None

    def _allows(self, value: float) -> bool:
        return self.range[0] <= value <= self.range[1]

    def _is_read(self, board: Any) -> bool:
        return self.name in vars(board).get("_settings_read", ())

    def _is_in_metres(self, board: Any) -> bool:
        return self.name == "gravity" and board._counts_in_metres

    def _usual(self, board: Any) -> float:
        return EARTH_GRAVITY if self._is_in_metres(board) else self.default


def _attributes_read(board: Any, bodies: "list[Body]") -> set[str]:
    """The attributes that the methods of a board and of its own bodies may read as they run."""
    owners = [board, *(body for body in bodies if not isinstance(body, Scene))]
    members = [
        getattr(member, "fget", member)
        for owner in owners
        for kind in type(owner).__mro__
        if not kind.__module__.startswith(("verletcli.board.", "verletcli.physics."))
        for member in vars(kind).values()
    ]
    codes = [member.__code__ for member in members if hasattr(member, "__code__")]
    return {name for code in codes for name in _reads_in(code)}


def _reads_in(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_ATTR")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _reads_in(inner)
