"""Lays a caption over frames."""

from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from functools import lru_cache

import numpy as np
from PIL import Image

from verletcli.drawing.colours import CLEAR
from verletcli.drawing.plates import plate
from verletcli.drawing.raster import Canvas
from verletcli.drawing.text_shaping import warn_of_missing
from verletcli.images.pixels import Pixels
from verletcli.rendering.outputs import FrameSupply
from verletcli.sources.source import Frames
from verletcli.values import Size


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
    caption = plate(lines, frame, "--size")
    strip = frame[0], min(2 * caption.half_height + caption.margin, frame[1])
    shapes = list(caption.shapes(frame[0] // 2, caption.half_height))
    return Image.fromarray(Canvas(strip, strip, CLEAR).draw(shapes))
