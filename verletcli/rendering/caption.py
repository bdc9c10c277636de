"""Lays a caption over frames."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import lru_cache

import numpy as np
from PIL import Image

from verletcli.drawing.colours import CLEAR
from verletcli.drawing.fonts import FontLike
from verletcli.drawing.plates import font_for, plate
from verletcli.drawing.raster import Canvas
from verletcli.drawing.text_shaping import warn_of_missing
from verletcli.images.pixels import Pixels
from verletcli.rendering.outputs import FrameSupply
from verletcli.sources.source import Frames
from verletcli.values import Size


def captioned(supply: FrameSupply, lines: Sequence[str], board: object) -> FrameSupply:
    """Wraps a supply of frames, so that each frame has the caption on it.

    `board` is the board that they show, or None. It may have a font that the caption needs.
    """
    font = font_for(lines, board)
    remedy = (
        "add a font that has them, as in --set font=a.ttf,b.ttf"
        if hasattr(board, "font")
        else "only a board with a font parameter, or a Caption(font=), can use another font"
    )
    warn_of_missing("\n".join(lines), font, f"the caption shows a placeholder instead; {remedy}")

    def frames(times: Sequence[Fraction], jobs: int | None) -> Frames:
        with closing(supply(times, jobs)) as plain:
            for pixels in plain:
                yield _with_caption(pixels, tuple(lines), font)

    return frames


def _with_caption(pixels: Pixels, lines: tuple[str, ...], font: FontLike) -> Pixels:
    height, width = pixels.shape[:2]
    strip, pixels = _strip(lines, (width, height), font), pixels.copy()
    under = Image.fromarray(pixels[-strip.height :])
    pixels[-strip.height :] = np.asarray(Image.alpha_composite(under, strip))
    return pixels


@lru_cache(maxsize=2)
def _strip(lines: tuple[str, ...], frame: Size, font: FontLike) -> Image.Image:
    """The bottom of the frame, clear but for the caption."""
    caption = plate(lines, frame, "--size", font=font)
    strip = frame[0], min(2 * caption.half_height + caption.margin, frame[1])
    shapes = list(caption.shapes(frame[0] // 2, caption.half_height))
    return Image.fromarray(Canvas(strip, strip, CLEAR).draw(shapes))
