"""Arithmetic on whole pixels, two channels at a time. A share runs from 0 to 256."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.drawing.pillow_core import layer_on

# Each holds red in its low byte, and its colours are multiplied by its alpha.
Texels = NDArray[np.uint32]

_EVEN, _ODD, _HALF = np.uint32(0x00FF00FF), np.uint32(0xFF00FF00), np.uint32(0x00800080)
_FRACTION = np.uint32(255)


def texels_of(image: Image.Image) -> Texels:
    return np.ascontiguousarray(np.asarray(image.convert("RGBa")).view("<u4")[..., 0])


def between(first: Texels, second: Texels, share: Texels) -> Texels:
    rest = np.uint32(256) - share
    even = (first & _EVEN) * rest + (second & _EVEN) * share + _HALF
    odd = (first >> 8 & _EVEN) * rest + (second >> 8 & _EVEN) * share + _HALF
    blended: Texels = even >> 8 & _EVEN | odd & _ODD
    return blended


def sampled(texels: Texels, x: Texels, y: Texels) -> Texels:
    """Blended from the four nearest. Places are in 256ths of a texel, from the first's centre."""
    width = texels.shape[1]
    index, across = (y >> 8).astype(np.intp) * width + (x >> 8), x & _FRACTION
    above, below = (
        between(texels.take(start), texels.take(start + 1), across)
        for start in (index, index + width)
    )
    return between(above, below, y & _FRACTION)


def faded(texels: Texels, share: Texels) -> Texels:
    return between(np.zeros(1, np.uint32), texels, share)


def lay_over(frame: Image.Image, texels: Texels, corner: tuple[int, int]) -> None:
    layer = layer_on(texels)
    frame.paste(layer, corner, layer)
