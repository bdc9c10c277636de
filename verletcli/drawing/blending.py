"""Blends premultiplied pixels, and composites layers and masks onto a frame through Pillow.

The arithmetic works on whole pixels, two channels at a time, and a share runs from 0 to 256.

Every call to Pillow's private objects is here too. They skip copies, checks and conversions that
cost as much as the drawing does. Pillow does not promise to keep them, so
tests/drawing/test_blending.py compares each with its public equivalent.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NewType

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.images.pixels import Pixels

# Pillow's internal form of a mask, which is ready to be stamped.
CoreMask = NewType("CoreMask", object)
_AFFINE, _BILINEAR = int(Image.Transform.AFFINE), int(Image.Resampling.BILINEAR)

# Packed pixels with premultiplied alpha, and red in the low byte.
Texels = NDArray[np.uint32]

_EVEN, _ODD, _HALF = np.uint32(0x00FF00FF), np.uint32(0xFF00FF00), np.uint32(0x00800080)
_FRACTION = np.uint32(255)


def texels_of(image: Image.Image) -> Texels:
    return np.ascontiguousarray(np.asarray(image.convert("RGBa")).view("<u4")[..., 0])


def lerp(first: Texels, second: Texels, share: Texels) -> Texels:
    rest = np.uint32(256) - share
    even = (first & _EVEN) * rest + (second & _EVEN) * share + _HALF
    odd = (first >> 8 & _EVEN) * rest + (second >> 8 & _EVEN) * share + _HALF
    blended: Texels = even >> 8 & _EVEN | odd & _ODD
    return blended


def faded(texels: Texels, share: Texels) -> Texels:
    return lerp(np.zeros(1, np.uint32), texels, share)


def sampled(texels: Texels, x: Texels, y: Texels) -> Texels:
    """Samples bilinearly, at places measured in 256ths of a texel from the first one's centre."""
    width = texels.shape[1]
    index, across = (y >> 8).astype(np.intp) * width + (x >> 8), x & _FRACTION
    above, below = (
        lerp(texels.take(start), texels.take(start + 1), across) for start in (index, index + width)
    )
    return lerp(above, below, y & _FRACTION)


def lay_over(frame: Image.Image, texels: Texels, corner: tuple[int, int]) -> None:
    """Composites `texels` over the frame, with their top left at `corner`."""
    layer = layer_on(texels)
    frame.paste(layer, corner, layer)


def image_on(pixels: Pixels) -> Image.Image:
    """An RGB image that shares the memory of `pixels`. Drawing on it may spoil their alpha."""
    return _mapped(pixels, "RGB")


def layer_on(texels: NDArray[np.uint32]) -> Image.Image:
    """A premultiplied image that shares the memory of `texels`."""
    return _mapped(np.ascontiguousarray(texels), "RGBa")


def stamper(image: Image.Image) -> Callable[[tuple[int, int], CoreMask, int], None]:
    """A function that draws a mask on `image`, given a corner, the mask and a colour.

    The colour is a pixel's four bytes, as one signed integer.
    """
    return Image.core.draw(image.im, 0).draw_bitmap  # type: ignore[attr-defined, no-any-return]


def core_mask(mask: Image.Image) -> CoreMask:
    return CoreMask(mask.im)


def faded_mask(mask: CoreMask, opacity: int) -> CoreMask:
    """The mask at an opacity out of 255, since a stamp ignores the alpha of its colour."""
    return CoreMask(mask.point(_fading(opacity), "L"))  # type: ignore[attr-defined]


def warped(texture: Image.Image, size: tuple[int, int], matrix: Sequence[float]) -> CoreMask:
    """A mask sampled bilinearly from a grey `texture`, through an affine `matrix`."""
    mask = Image.core.new("L", size)  # type: ignore[attr-defined]
    mask.transform((0, 0, *size), texture.im, _AFFINE, matrix, _BILINEAR, 1)
    return CoreMask(mask)


def _mapped(array: Pixels | NDArray[np.uint32], mode: str) -> Image.Image:
    core = Image.core.map_buffer(array, array.shape[1::-1], "raw", 0, (mode, 0, 1))  # type: ignore[attr-defined]
    return Image.Image()._new(core)


@cache
def _fading(opacity: int) -> list[int]:
    return [(level * opacity + 127) // 255 for level in range(256)]
