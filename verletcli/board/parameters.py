"""A board's parameters: declared on the class, and read as plain values on an instance."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar, overload

from verletcli import limits, values
from verletcli.errors import VerletError, quoted
from verletcli.support.text import unix_lines

T = TypeVar("T")
# What a user may give for a parameter: text from the command line, or a value from Python.
Given = str | float | PathLike[str] | Sequence[str | PathLike[str]] | None


class Parameter(ABC, Generic[T]):
    """A value that users can change with `--set`, or with `set` in a script.

    Declare one as an attribute of a board's class. On an instance, it reads as a plain value.

    Args:
        default: The value that it has unless the user sets another.
        meaning: A short description, which `verletcli info` shows.
        rebuilds: Whether a script that sets it in mid-run makes the board build its scene again.
    """

    kind: str
    range: tuple[float, float] | None = None
    choices: tuple[str, ...] | None = None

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
    def check(self, value: Given, name: str, folder: Path) -> T:
        """Turns what the user gave into the parameter's value, or raises `VerletError`.

        Args:
            value: What the user gave, which is text if it comes from the command line.
            name: The name of the parameter, for the error message.
            folder: The folder that a relative path starts from.
        """

    def default_in(self, stretch: tuple[float, float]) -> T:
        """Returns the default for a field of another shape than the usual one.

        Args:
            stretch: How many times wider and how many times taller than usual the field is.
        """
        return self.default

    def _files_named(self, value: Any) -> list[Any]:
        """The names of files in what the user gave, which is not yet checked."""
        return []


class Real(Parameter[float]):
    """A board's parameter that is a number in a range, and reads as a float.

    Declare it on the class, as in `wind = Real(1, 0, 5, "the strength of the wind")`.

    Args:
        default: The value that it has unless the user sets another.
        low: The lowest value that the user may set.
        high: The highest value that the user may set.
        meaning: A short description, which `verletcli info` shows.
        rebuilds: Whether a script that sets it in mid-run makes the board build its scene again.
        fills: With "width" or "height", the default grows with the field, as for `Whole`.
    """

    kind = "number"
    range: tuple[float, float]

    def __init__(
        self,
        default: float,
        low: float,
        high: float,
        meaning: str,
        *,
        rebuilds: bool = False,
        fills: Literal["width", "height"] | None = None,
    ) -> None:
        super().__init__(float(default), meaning, rebuilds=rebuilds)
        self.range, self.fills = (low, high), fills

    def check(self, value: Given, name: str, folder: Path) -> float:
        return float(values.within(value, name, *self.range))

    def default_in(self, stretch: tuple[float, float]) -> float:
        if not self.fills:
            return self.default
        return min(self.default * stretch[self.fills == "height"], float(self.range[1]))


class Whole(Parameter[int]):
    """A board's parameter that is a whole number in a range, and reads as an int.

    Declare it on the class, as in `beads = Whole(5, 1, 20, "how many", rebuilds=True)`.

    Args:
        default: The value that it has unless the user sets another.
        low: The lowest value that the user may set.
        high: The highest value that the user may set.
        meaning: A short description, which `verletcli info` shows.
        rebuilds: Whether a script that sets it in mid-run makes the board build its scene again.
        fills: With "width" or "height", the default grows in proportion when the field is wider or
            taller than the usual shape, up to `high`. With "area" it grows with either. A value
            that the user sets is kept.
    """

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
        fills: Literal["width", "height", "area"] | None = None,
    ) -> None:
        super().__init__(default, meaning, rebuilds=rebuilds)
        self.range, self.fills = (low, high), fills

    def check(self, value: Given, name: str, folder: Path) -> int:
        return values.whole(value, name, *self.range)

    def default_in(self, stretch: tuple[float, float]) -> int:
        across, down = stretch
        factor = {"width": across, "height": down, "area": across * down, None: 1}[self.fills]
        return min(int(self.default * factor + 0.5), self.range[1])


class Text(Parameter[str]):
    """A board's parameter that is text, and reads as a str.

    Args:
        default: The value that it has unless the user sets another.
        meaning: A short description, which `verletcli info` shows.
        rebuilds: Whether a script that sets it in mid-run makes the board build its scene again.
    """

    kind = "text"

    def check(self, value: Given, name: str, folder: Path) -> str:
        text = unix_lines(str(value))
        limits.refuse_over(len(text), limits.TEXT_BYTES, f"characters in {name}", "shorten it")
        return text


class Choice(Parameter[str]):
    """A board's parameter that is one of a few words, and reads as a str.

    Declare it on the class, as in `size = Choice("small", ("small", "large"), "the ball's size")`.

    Args:
        default: The value that it has unless the user sets another.
        choices: The words that the user may set, in any case.
        meaning: A short description, which `verletcli info` shows.
        rebuilds: Whether a script that sets it in mid-run makes the board build its scene again.
    """

    kind = "choice"
    choices: tuple[str, ...]

    def __init__(
        self, default: str, choices: Sequence[str], meaning: str, *, rebuilds: bool = False
    ) -> None:
        super().__init__(default, meaning, rebuilds=rebuilds)
        self.choices = tuple(choices)
        if isinstance(choices, str) or not all(isinstance(word, str) for word in self.choices):
            raise ValueError(f"a Choice needs a list of words, not {quoted(choices)}")
        if default not in self.choices:
            raise ValueError(
                f"a Choice's default must be one of its choices, not {quoted(default)}"
            )

    def check(self, value: Given, name: str, folder: Path) -> str:
        spellings = {word.casefold(): word for word in self.choices}
        word = (
            str(value)
            if str(value) in self.choices
            else spellings.get(str(value).strip().casefold())
        )
        if word is None:
            raise VerletError(
                f"{name} must be one of {', '.join(self.choices)}, not {quoted(value)}"
            )
        return word


class File(Parameter[Path | None]):
    """A board's parameter that names a file. It reads as a `Path`, or None if it is not set.

    The file must be readable. Goldens notice when its content changes, and no output may replace
    it. A script that sets it in mid-run makes the board build its scene again.

    Args:
        meaning: A short description, which `verletcli info` shows.
    """

    kind = "file"

    def __init__(self, meaning: str) -> None:
        super().__init__(None, meaning, rebuilds=True)

    def check(self, value: Given, name: str, folder: Path) -> Path | None:
        return next((_readable(file, name, folder) for file in self._files_named(value)), None)

    def _files_named(self, value: Any) -> list[Any]:
        return [] if value is None or value == "" else [value]


class Files(Parameter[tuple[Path, ...] | None]):
    """A board's parameter that names files in order. It reads as a tuple of `Path`s, or None.

    Users give one file, a list, or names with commas between them, as in `a.ttf,b.ttf`. Each is
    treated as a `File` is.

    Args:
        meaning: A short description, which `verletcli info` shows.
    """

    kind = "file"

    def __init__(self, meaning: str) -> None:
        super().__init__(None, meaning, rebuilds=True)

    def check(self, value: Given, name: str, folder: Path) -> tuple[Path, ...] | None:
        return tuple(_readable(file, name, folder) for file in self._files_named(value)) or None

    def _files_named(self, value: Any) -> list[Any]:
        if isinstance(value, str):
            # Only a comma after a file's ending parts two names: NotoSans[wdth,wght].ttf is one.
            value = re.findall(r"(.+?\.[A-Za-z]\w*(?=\s*,)|.+)(?:\s*,\s*)?", value, re.DOTALL)
        return list(value) if isinstance(value, list | tuple) else [value] * (value is not None)


def _readable(file: object, name: str, folder: Path) -> Path:
    path = values.joined(folder, values.path(file, name))
    try:
        path.open("rb").close()
    except OSError as error:
        if "font" in name.lower() and isinstance(error, FileNotFoundError) and not path.suffix:
            raise VerletError(
                f"{name} needs a font's file, such as a .ttf or an .otf, and not its name; "
                f"there is no file {path}"
            ) from None
        raise VerletError(f"{name}: cannot read {path}: {error.strerror}") from None
    return path


def paths_in(value: object) -> list[Path]:
    """The files in a parameter's checked value."""
    items = value if isinstance(value, tuple) else [value]
    return [each for each in items if isinstance(each, Path)]


def gravity(default: float, low: float = 0, high: float = 4000) -> Real:
    return Real(default, low, high, "downward pull, in pixels a second squared")


def damping(default: float) -> Real:
    return Real(default, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
