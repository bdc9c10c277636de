"""Lays a caption over frames: pale words on a dark plate, which reads on any picture."""

import math
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import lru_cache

import numpy as np
from PIL import Image

from verletcli.drawing.colours import CLEAR
from verletcli.drawing.fonts import ADVANCE
from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import Label, Polygon, Shape
from verletcli.drawing.text_layout import LEADING, text_size, wrapped
from verletcli.drawing.text_shaping import warn_of_missing
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels
from verletcli.maths.geometry import rounded_box
from verletcli.rendering.outputs import FrameSupply
from verletcli.sources.source import Frames
from verletcli.values import Size

# Opaque, so that nothing moves behind the words and a GIF stores them once.
_INK, _PLATE, _RIM = (250, 246, 236, 255), (11, 14, 23, 255), (86, 97, 125, 255)
# The type's size as a share of the frame's mean side, and its limits in pixels.
_TYPE, _LEAST_USUAL, _SMALLEST = 1 / 30, 11, 7
# In sizes of the type.
_PAD_X, _PAD_Y, _MARGIN = 0.8, 0.35, 0.7
# Smaller type is tried until the plate is this share of the height; the smallest may take more.
_TALL, _TALLEST = 0.3, 0.6


def captioned(supply: FrameSupply, lines: Sequence[str]) -> FrameSupply:
    """Wraps a supply of frames, so that each frame has the caption on it."""
    warn_of_missing("\n".join(lines), None, "the caption shows a placeholder instead")

    def frames(times: Sequence[Fraction], jobs: int | None) -> Frames:
        with closing(supply(times, jobs)) as plain:
            for pixels in plain:
                yield _with_caption(pixels, tuple(lines))

    return frames


def _with_caption(pixels: Pixels, lines: tuple[str, ...]) -> Pixels:
    height, width = pixels.shape[:2]
    strip, pixels = _strip(lines, (width, height)), pixels.copy()
    under = Image.fromarray(pixels[-strip.height :])
    pixels[-strip.height :] = np.asarray(Image.alpha_composite(under, strip))
    return pixels


@lru_cache(maxsize=2)
def _strip(lines: tuple[str, ...], frame: Size) -> Image.Image:
    """The bottom of the frame, clear but for the caption."""
    size, text = _fitted(lines, frame)
    width, height = text_size(text, size)
    half_width, half_height = round(width / 2 + _PAD_X * size), round(height / 2 + _PAD_Y * size)
    strip = frame[0], min(2 * half_height + round(_MARGIN * size), frame[1])
    centre, rim = (frame[0] // 2, half_height), max(size // 18, 1)
    shapes: list[Shape] = [
        Polygon(
            rounded_box(half_width - inset, half_height - inset, size / 2 - inset) + centre, paint
        )
        for inset, paint in ((0, _RIM), (rim, _PLATE))
    ]
    shapes.append(Label(text, centre, size, _INK, "centre"))
    return Image.fromarray(Canvas(strip, strip, CLEAR).draw(shapes))


def _fitted(lines: Sequence[str], frame: Size) -> tuple[int, str]:
    """The size of the type, and the text with its line breaks."""
    width, height = frame
    usual = max(round(math.sqrt(width * height) * _TYPE), _LEAST_USUAL)
    for size in range(usual, _SMALLEST - 1, -1):
        columns = int((width / size - 2 * (_PAD_X + _MARGIN)) / ADVANCE)
        if columns < 1:
            continue
        rows = _balanced(lines, columns)
        share = (len(rows) * LEADING + 2 * _PAD_Y) * size / height
        if share <= (_TALL if size > _LEAST_USUAL else _TALLEST):
            return size, "\n".join(rows)
    raise VerletError(
        f"the caption does not fit in a frame of {width}x{height}; shorten it, or raise --size"
    )


def _balanced(lines: Sequence[str], columns: int) -> list[str]:
    """Each line in as few rows as fit, and those as even as can be, so that no word is stranded."""
    rows = []
    for line in lines:
        # Only a word that is longer than a whole row, such as an address, is cut.
        pieces = (
            word[at : at + columns] for word in line.split() for at in range(0, len(word), columns)
        )
        cut = [" ".join(pieces)]
        best = wrapped(cut, (columns + 0.5) * ADVANCE, 1)
        for narrower in range(columns - 1, 0, -1) if len(best) > 1 else ():
            if len(tighter := wrapped(cut, (narrower + 0.5) * ADVANCE, 1)) > len(best):
                break
            best = tighter
        rows += best
    return rows
