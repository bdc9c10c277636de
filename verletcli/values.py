"""Turns what users type or pass (times, sizes, boxes, counts, paths) into checked values.

A check takes the value and `what`, the name by which its error refers to the value.
"""

import errno
import math
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from verletcli import limits
from verletcli.errors import VerletError, quoted

Number = int | float | Fraction | str
PathLike = str | os.PathLike[str]
Size = tuple[int, int]
SizeLike = str | Sequence[int]
BoxLike = str | Sequence[int]
# What a board's parameter can be set to.
ParameterValue = Number | PathLike | Sequence[PathLike]

# Digits are bounded because Fraction("1e999999999") would take minutes to build.
DECIMAL = r"[-+]?(?:[0-9]{1,20}\.?[0-9]{0,25}|\.[0-9]{1,25})(?:[eE][-+]?[0-9]{1,2})?"
_EXACT = re.compile(rf"({DECIMAL})(?:\s*/\s*({DECIMAL}))?")
_BYTE_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_TRUTHS = {"on": True, "true": True, "yes": True, "1": True}
_TRUTHS |= {"off": False, "false": False, "no": False, "0": False}


class Box(NamedTuple):
    """A rectangle of pixels, given by its top left corner and its size."""

    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return ",".join(map(str, self))

    def moved(self, right: int, down: int) -> "Box":
        return self._replace(x=self.x + right, y=self.y + down)

    @property
    def region(self) -> tuple[slice, slice]:
        """Indexes this box in an array of rows."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


def exact(value: object, what: str) -> Fraction:
    """A finite number as a fraction. The float 1/60 and the text "1/60" come out equal."""
    if isinstance(value, str):
        if (match := _EXACT.fullmatch(value.strip())) and (divisor := Fraction(match[2] or 1)):
            return Fraction(match[1]) / divisor
    elif isinstance(value, numbers.Rational):
        if not isinstance(value, bool) and abs(int(value.numerator)) < 10**100:
            return Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, numbers.Real) and math.isfinite(number := float(value)):
        simple = Fraction(number).limit_denominator(10_000)
        return simple if float(simple) == number else Fraction(repr(number))
    raise VerletError(f"{what} must be a finite number, not {quoted(value)}")


def within(value: object, what: str, low: float, high: float) -> Fraction:
    number = exact(value, what)
    if not low <= float(number) <= high:
        raise VerletError(f"{what} must be from {low:.12g} to {high:.12g}, not {value}")
    return number


def whole(value: object, what: str, low: int, high: int) -> int:
    number = within(value, what, low, high)
    if number.denominator != 1:
        raise VerletError(f"{what} must be a whole number, not {value}")
    return int(number)


def number_in(low: float, high: float) -> Callable[[object, str], Fraction]:
    return partial(within, low=low, high=high)


def whole_in(low: int, high: int) -> Callable[[object, str], int]:
    return partial(whole, low=low, high=high)


def identifier(name: object) -> str:
    """The name of a parameter or a colour as Python spells it: "Text-File" is text_file."""
    return str(name).strip().lower().replace("-", "_")


def truth(value: object, what: str) -> bool:
    if (answer := _TRUTHS.get(str(value).strip().lower())) is None:
        raise VerletError(f"{what} must be on or off, not {quoted(value)}")
    return answer


def seconds(value: object, what: str, *, zero: bool = False) -> Fraction:
    """A time: a number of seconds, or text such as "0.5s", "800ms" or "1/60"."""
    number, unit = value, 1
    if isinstance(value, str) and (match := re.fullmatch(r"(.*[\d. ])(m?)s", value.lower())):
        number, unit = match[1], 1000 if match[2] else 1
    time = exact(number, what) / unit
    if time < 0 or (time == 0 and not zero):
        raise VerletError(f"{what} must be {'0 or more' if zero else 'above 0'}, not {value}")
    return time


def instant(value: object, what: str) -> Fraction:
    """A time in seconds that may be 0."""
    return seconds(value, what, zero=True)


def frame_rate(value: object, what: str) -> Fraction:
    return within(value, what, 0.1, 1000)


def size(value: object, what: str) -> Size:
    width, height = _whole_numbers(value, 2, f"{what} must be WIDTHxHEIGHT, such as 640x400")
    limits.check_size(width, height, what)
    return width, height


def box(value: object, what: str) -> Box:
    found = Box(*_whole_numbers(value, 4, f"{what} must be X,Y,WIDTH,HEIGHT, such as 0,0,320,200"))
    if not found.width or not found.height:
        raise VerletError(f"{what} {found} has no pixels")
    return found


def regions(value: object, what: str) -> tuple[Box | str, ...]:
    """One box or "@selector", or a list of them."""
    if isinstance(value, list | tuple) and not (value and isinstance(value[0], int)):
        return tuple(_region(item, what) for item in value)
    return (_region(value, what),)


def _region(value: object, what: str) -> Box | str:
    if isinstance(value, str) and re.match(r"[#.\[][^\d]", value):
        raise VerletError(f"{what} takes a selector after an @, as in {quoted('@' + value)}")
    return value if isinstance(value, str) and value.startswith("@") else box(value, what)


def byte_count(value: object, what: str) -> int:
    match = re.fullmatch(rf"({DECIMAL})\s*([kmg]i?)?b?", str(value).strip().lower())
    if not match or Fraction(match[1]) <= 0:
        raise VerletError(f"{what} must be a file size, such as 2MB or 500kB, not {quoted(value)}")
    return int(Fraction(match[1]) * _BYTE_UNITS[match[2] or ""])


def path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not (text := os.fspath(value)) or "\0" in text:
        raise VerletError(f"{what} must be a path, not {quoted(value)}")
    return Path(os.path.expanduser(file_name(text)))


def joined(folder: Path, relative: Path) -> Path:
    """`folder / relative` tidied to a.txt, not golden/../a.txt, since messages show it."""
    parts = relative.parts
    # The parent of a link's target is somewhere else.
    while parts[:1] == ("..",) and folder.name not in ("", "..") and not os.path.islink(folder):
        folder, parts = folder.parent, parts[1:]
    return folder.joinpath(*parts)


def file_name(text: str) -> str:
    """A name that Python can pass to the system, even with an accent in the C locale."""
    if sys.getfilesystemencoding() == "ascii":
        return os.fsdecode(text.encode(errors="surrogateescape"))
    return text


def real_path(path: Path) -> Path:
    """A path with every link followed. `Path.resolve` treats loops differently in each Python."""
    real = os.path.realpath(path)
    try:
        os.stat(real)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise VerletError(f"cannot use {path}: its symbolic links form a loop") from None
    return Path(real)


def html_path(value: object, what: str) -> Path:
    if (file := path(value, what)).suffix.lower() not in (".html", ".htm"):
        raise VerletError(f"{what} writes a page, so {value} must end in .html")
    return file


def png_path(value: object, what: str) -> Path:
    if (found := path(value, what)).suffix.lower() != ".png":
        raise VerletError(f"{what} writes a PNG, so {found} must end in .png")
    return found


def show(number: Fraction | float) -> str:
    """A number for people to read: 2.3, not 23/10."""
    return f"{round(float(number), 6):.10g}"


def several(value: object, what: str, example: str) -> list[Any]:
    """The items of a list or another iterable. Text is one value, not a list of its letters."""
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        raise VerletError(f"{what} must be a list, such as {example}, not {quoted(value)}")
    return list(value)


def pair(value: object, what: str, example: str) -> tuple[Any, Any]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise VerletError(f"{what} must be a pair, such as {example}, not {quoted(value)}")
    return value[0], value[1]


def output_paths(out: object) -> list[object]:
    """The items of an `out` argument, which may be None, one path or a list."""
    if out is None:
        return []
    if isinstance(out, str | os.PathLike):
        return [out]
    return several(out, "out, if it is not a path,", '["a.gif", "a.mp4"]')


def _whole_numbers(value: object, count: int, rule: str) -> list[int]:
    if isinstance(value, str):
        parts = re.split(r"\s*[x\u00d7,]\s*|\s+", value.strip().lower())
    else:
        is_row = isinstance(value, Sequence) or getattr(value, "ndim", 0) == 1
        parts = [str(part) for part in value] if is_row else []  # type: ignore[attr-defined]
    if len(parts) != count or not all(re.fullmatch("[0-9]{1,12}", part) for part in parts):
        raise VerletError(f"{rule}, not {quoted(value)}")
    return [int(part) for part in parts]
