"""Affine resampling of textures, with the same pixels on every machine.

Pillow does the bilinear sampling. This module builds its matrices, prefilters a texture so that one
sample does not alias, and chooses how many texels a vector picture is drawn with.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from verletcli.values import Size

# Up to these areas in pixels, a picture has three and two texels across each pixel.
_SMALL, _LARGE = 150_000, 3_000_000
# A picture that is shown larger than this, in area or on a side, is enlarged from it.
_MOST_TEXELS, _LONGEST = 24_000_000, 14_000

# Adding this and taking it away rounds to 1/65536. Then no sum or product in Pillow's bilinear
# sampling needs more bits than a double has, so fusing a multiply and an add changes nothing.
_ROUNDER = 1.5 * 2**36


def texel_map(
    pivot: tuple[float, float],
    place: tuple[float, float],
    axis: tuple[float, float],
    density: tuple[float, float],
) -> list[float]:
    """The affine matrix that takes a pixel to its texel, when the texture's `pivot` is at `place`.

    `axis` is the cosine and sine of the clockwise rotation, and `density` the texels to a pixel.
    """
    (c, s), (x, y), (across, down) = axis, place, density
    xx, xy, yx, yy = c * across, s * across, -s * down, c * down
    matrix = xx, xy, pivot[0] - xx * x - xy * y, yx, yy, pivot[1] - yx * x - yy * y
    return exactly_sampled(matrix)


def exactly_sampled(matrix: Iterable[float]) -> list[float]:
    """An affine matrix, rounded so that Pillow gives the same pixels for it on every machine."""
    return [(entry + _ROUNDER) - _ROUNDER for entry in matrix]


def rotated_extent(
    centre: tuple[float, float], halves: tuple[float, float], axis: tuple[float, float]
) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the pixels that a rotated box can touch."""
    (x, y), (across, down), c, s = centre, halves, abs(axis[0]), abs(axis[1])
    wide, high = across * c + down * s, across * s + down * c
    return math.floor(x - wide), math.floor(y - high), math.ceil(x + wide), math.ceil(y + high)


def box_filtered(texels: NDArray[np.uint8], across: int, down: int) -> NDArray[np.uint8]:
    """The mean of every box of that many texels that touches the picture, inside a clear border.

    One sample of it then stands for all that a pixel of the box's size covers. The picture's
    corner lies at ((across + 1) / 2, (down + 1) / 2) in it.
    """
    height, width = texels.shape[:2]
    rows = np.zeros((height + down + 1, width, *texels.shape[2:]), dtype=np.uint16)
    for shift in range(1, down + 1):
        rows[shift : shift + height] += texels
    boxes = np.zeros((len(rows), width + across + 1, *texels.shape[2:]), dtype=np.uint16)
    for shift in range(1, across + 1):
        boxes[:, shift : shift + width] += rows
    means: NDArray[np.uint8] = ((boxes + across * down // 2) // (across * down)).astype(np.uint8)
    return means


def rounded_up(value: float) -> float:
    """Rounds a size up by at most an eighth, so that a growing picture is seldom drawn again."""
    mantissa, exponent = math.frexp(value)
    return math.ldexp(math.ceil(mantissa * 16) / 16, exponent)


def texels_a_pixel(width: float, height: float) -> float:
    """The texels across each pixel for a picture shown at that size. Over 1 keeps it sharp."""
    area = width * height
    wanted = 3 if area <= _SMALL else 2 if area <= _LARGE else 1
    return min(wanted, math.sqrt(_MOST_TEXELS / area), _LONGEST / max(width, height))


def texels_for(width: float, height: float) -> Size:
    """The size of texture to draw for a picture that is shown at that size in pixels."""
    density = texels_a_pixel(width, height)
    return math.ceil(rounded_up(width * density)), math.ceil(rounded_up(height * density))
