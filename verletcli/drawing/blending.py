"""Every call to Pillow's private objects.

They skip copies, checks and conversions that cost as much as the drawing does. Pillow does not
promise to keep them, so tests/drawing/test_pillow_core.py compares each call with its public twin.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.images.pixels import Pixels

# MERGED drawing.pillow_core
# Every call to Pillow's private objects.
#
# They skip copies, checks and conversions that cost as much as the drawing does. Pillow does not
# promise to keep them, so tests/drawing/test_pillow_core.py compares each call with its public twin.


# A mask that is ready to be stamped.
Stencil = object
_AFFINE, _BILINEAR = int(Image.Transform.AFFINE), int(Image.Resampling.BILINEAR)


def image_on(pixels: Pixels) -> Image.Image:
    """An RGB picture that shares their memory. Drawing on it may spoil their alpha."""
    return _mapped(pixels, "RGB")


def layer_on(texels: NDArray[np.uint32]) -> Image.Image:
    """A picture that shares their memory. Their colours are multiplied by their alpha."""
    return _mapped(np.ascontiguousarray(texels), "RGBa")


def _mapped(array: Pixels | NDArray[np.uint32], mode: str) -> Image.Image:
    core = Image.core.map_buffer(array, array.shape[1::-1], "raw", 0, (mode, 0, 1))  # type: ignore[attr-defined]
    return Image.Image()._new(core)


def stamper(image: Image.Image) -> Callable[[tuple[int, int], Stencil, int], None]:
    """It takes a corner, a mask, and an ink, which is a pixel's bytes as one signed integer."""
    return Image.core.draw(image.im, 0).draw_bitmap  # type: ignore[attr-defined, no-any-return]


def stencil(mask: Image.Image) -> Stencil:
    return mask.im


def faded_mask(mask: Stencil, opacity: int) -> Stencil:
    """The mask at an opacity out of 255. A stamp takes no notice of its ink's own."""
    return mask.point(_fading(opacity), "L")  # type: ignore[attr-defined]


@cache
def _fading(opacity: int) -> list[int]:
    return [(level * opacity + 127) // 255 for level in range(256)]


def warped(texture: Image.Image, size: tuple[int, int], matrix: Sequence[float]) -> Stencil:
    """A mask sampled bilinearly from a grey `texture`, through an affine `matrix`."""
    mask = Image.core.new("L", size)  # type: ignore[attr-defined]
    mask.transform((0, 0, *size), texture.im, _AFFINE, matrix, _BILINEAR, 1)
    return mask


# MERGED drawing.texels
# Arithmetic on whole pixels, two channels at a time. A share runs from 0 to 256.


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
