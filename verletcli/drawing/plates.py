"""Sets a caption or a title card: pale words on a dark plate, which reads on any picture."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verletcli.drawing.fonts import ADVANCE, Font, FontLike, FontStack, key_of
from verletcli.drawing.shapes import Label, Polygon, Shape
from verletcli.drawing.text_layout import LEADING, text_size, unbreakable_pieces, wrapped
from verletcli.errors import VerletError
from verletcli.maths.geometry import rounded_box
from verletcli.maths.portable import total
from verletcli.values import Size

# Opaque, so that nothing moves behind the words and a GIF stores them once.
INK, PLATE, _RIM = (250, 246, 236, 255), (11, 14, 23, 255), (86, 97, 125, 255)
# The type's size as a share of the frame's mean side, and its limits in pixels.
_TYPE, _LEAST_USUAL, _SMALLEST = 1 / 30, 11, 7
# In sizes of the type.
_PAD_X, _PAD_Y, _MARGIN = 0.8, 0.35, 0.7
# Smaller type is tried until the plate is this share of the height; the smallest may take more.
_TALL, _TALLEST = 0.3, 0.6
# A heading's type is this many times as large as the usual.
_HEADING = 2


class Plate(NamedTuple):
    """Blocks of text one above another, each with the size of its type, and the plate's halves."""

    blocks: tuple[tuple[int, str], ...]
    half_width: int
    half_height: int
    font: FontLike = None

    @property
    def margin(self) -> int:
        """The room to leave under it."""
        return round(_MARGIN * self.blocks[-1][0])

    def shapes(self, x: float, y: float) -> Iterator[Shape]:
        """Yields it, with its centre at a place."""
        size = self.blocks[0][0]
        for inset, paint in ((0, _RIM), (max(size // 18, 1), PLATE)):
            halves = self.half_width - inset, self.half_height - inset
            yield Polygon(rounded_box(*halves, size / 2 - inset) + np.array((x, y)), paint)
        heights = [text_size(text, size, self.font)[1] for size, text in self.blocks]
        top = y - total(heights) / 2
        for (size, text), height in zip(self.blocks, heights, strict=True):
            yield Label(text, (x, top + height / 2), size, INK, "centre", self.font)
            top += height


def type_size(frame: Size) -> int:
    """The usual size of a caption's type."""
    return max(round(math.sqrt(frame[0] * frame[1]) * _TYPE), _LEAST_USUAL)


def font_for(lines: Sequence[str], board: object) -> FontLike:
    """The files of a board's `font` parameter if the built-in fonts lack a character, or None."""
    text, given = "\n".join(lines), getattr(board, "font", None)
    files = given if isinstance(given, tuple) else (given,)
    if text.isascii() or not all(isinstance(file, Path) for file in files):
        return None
    from verletcli.drawing.text_shaping import missing_in

    return given if missing_in(text, ()) else None


def plate(
    lines: tuple[str, ...], frame: Size, flag: str, has_heading: bool = False, font: FontLike = None
) -> Plate:
    """Sets some lines to fit a frame. `flag` is the option that would make the frame larger."""
    return _plate(lines, frame, flag, has_heading, key_of(font))


@lru_cache(maxsize=16)
def _plate(
    lines: tuple[str, ...], frame: Size, flag: str, has_heading: bool, fonts: FontStack
) -> Plate:
    font = [Font(Path(file), **dict(axes)) for file, _, axes in fonts] or None
    usual = type_size(frame)
    parts = [(lines[:1], _HEADING * usual), (lines[1:], usual)] if has_heading else [(lines, usual)]
    blocks: list[tuple[int, str]] = []
    for part, largest in parts:
        if part:
            blocks.append(_fitted(part, frame, largest, flag, font))
    sizes, pad = [text_size(text, size, font) for size, text in blocks], blocks[0][0]
    width, height = max(width for width, _ in sizes), total([height for _, height in sizes])
    halves = round(width / 2 + _PAD_X * pad), round(height / 2 + _PAD_Y * pad)
    return Plate(tuple(blocks), *halves, font)


def _fitted(
    lines: Sequence[str], frame: Size, largest: int, flag: str, font: FontLike
) -> tuple[int, str]:
    """The size of the type, and the text with its line breaks."""
    width, height = frame
    for size in range(largest, _SMALLEST - 1, -1):
        columns = int((width / size - 2 * (_PAD_X + _MARGIN)) / ADVANCE)
        if columns < 1:
            continue
        rows = _balanced(lines, columns, font)
        # A long word is cut by its count of letters, which may be wider in a given font.
        if font and text_size("\n".join(rows), size, font)[0] > width - 2 * _PAD_X * size:
            continue
        share = (len(rows) * LEADING + 2 * _PAD_Y) * size / height
        if share <= (_TALL if size > _LEAST_USUAL else _TALLEST):
            return size, "\n".join(rows)
    raise VerletError(
        f"the caption does not fit in a frame of {width}x{height}; shorten it, or raise {flag}"
    )


def _balanced(lines: Sequence[str], columns: int, font: FontLike) -> list[str]:
    """Each line in as few rows as fit, and those as even as can be, so that no word is stranded."""
    rows = []
    for line in lines:
        # Only a word that is longer than a whole row, such as an address, is cut.
        words = (
            " ".join(word[at : at + columns] for at in range(0, len(word), columns))
            for word in unbreakable_pieces(line)
        )
        cut = [" ".join("".join(words).split())]
        best = wrapped(cut, (columns + 0.5) * ADVANCE, 1, font)
        for narrower in range(columns - 1, 0, -1) if len(best) > 1 else ():
            if len(tighter := wrapped(cut, (narrower + 0.5) * ADVANCE, 1, font)) > len(best):
                break
            best = tighter
        rows += best
    return rows
