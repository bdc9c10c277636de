"""A board's parameters: declared on the class, and read as plain values on an instance."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar, overload

from verletcli.checks import limits, values
from verletcli.errors import VerletError
from verletcli.files.text import unix_lines

T = TypeVar("T")


class Parameter(ABC, Generic[T]):
    """`rebuilds` means that setting it in mid-run starts the scene again."""

    kind: str
    range: tuple[float, float] | None = None

    def __init__(self, default: T, meaning: str, *, rebuilds: bool = False) -> None:
        self.default, self.meaning, self.rebuilds = default, meaning, rebuilds

    @overload
    def __get__(self, board: None, owner: type) -> Self: ...
    @overload
    def __get__(self, board: object, owner: type) -> T: ...
    def __get__(self, board: object, owner: type) -> Any:
        # Reached only while the board has no value of its own by this name.
        return self if board is None else self.default

    @abstractmethod
    def check(self, value: object, name: str, folder: Path) -> T: ...

    def default_in(self, stretch: tuple[float, float]) -> T:
        """The default, for a field that much wider and taller than the usual shape."""
        return self.default


class Real(Parameter[float]):
    kind = "number"
    range: tuple[float, float]

    def __init__(
        self, default: float, low: float, high: float, meaning: str, *, rebuilds: bool = False
    ) -> None:
        super().__init__(float(default), meaning, rebuilds=rebuilds)
        self.range = (low, high)

    def check(self, value: object, name: str, folder: Path) -> float:
        return float(values.within(value, name, *self.range))


class Whole(Parameter[int]):
    """With `fills`, the default grows with a field that is wider or taller than usual."""

    kind = "integer"
    range: tuple[int, int]

    def __init__(
        self,
        default: int,
        low: int,
        high: int,
        meaning: str,
        *,
        rebuilds: bool = False,
        fills: Literal["width", "height"] | None = None,
    ) -> None:
        super().__init__(default, meaning, rebuilds=rebuilds)
        self.range, self.fills = (low, high), fills

    def check(self, value: object, name: str, folder: Path) -> int:
        return values.whole(value, name, *self.range)

    def default_in(self, stretch: tuple[float, float]) -> int:
        factor = stretch[self.fills == "height"] if self.fills else 1
        return min(int(self.default * factor + 0.5), self.range[1])


class Text(Parameter[str]):
    kind = "text"

    def check(self, value: object, name: str, folder: Path) -> str:
        text = unix_lines(str(value))
        limits.refuse_over(len(text), limits.TEXT_BYTES, f"characters in {name}", "shorten it")
        return text


class File(Parameter[Path | None]):
    """A path, or None when no file is given."""

    kind = "file"

    def __init__(self, meaning: str) -> None:
        super().__init__(None, meaning, rebuilds=True)

    def check(self, value: object, name: str, folder: Path) -> Path | None:
        if value is None or value == "":
            return None
        path = folder / values.path(value, name)
        try:
            path.open("rb").close()
        except OSError as error:
            raise VerletError(f"{name}: cannot read {path}: {error.strerror}") from None
        return path


def gravity(default: float, low: float = 0, high: float = 4000) -> Real:
    return Real(default, low, high, "downward pull, in pixels a second squared")


def damping(default: float) -> Real:
    return Real(default, 0.5, 1, "share of its speed that a body keeps each 1/60 s")


def passes(default: int) -> Whole:
    return Whole(default, 1, 100, "times that every link is relaxed in a step")
