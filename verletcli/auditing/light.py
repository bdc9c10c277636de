"""The luminance and chromaticity of sRGB pixels, as whole numbers.

Between the table and the whole numbers there is only + - * and /, which IEEE 754 fixes to the bit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask
from verletcli.maths.portable import exp, log

# What stands for 1 in a relative luminance, and in a chromaticity coordinate.
LUMINANCE_UNIT = 1 << 24
CHROMATICITY_UNIT = 50_000

# Black has no chromaticity, and that of near-black swings wildly with noise. So a colour whose
# R + G + B is less than this is topped up with grey: the darker it is, the more neutral.
_DIMMEST_COLOUR = 0.05

# What linear red, green and blue each add to CIE X, Y and Z.
_X = 0.4124564, 0.3575761, 0.1804375
_Y = 0.2126729, 0.7151522, 0.0721750
_Z = 0.0193339, 0.1191920, 0.9503041

_LUMINANCE = [weight * LUMINANCE_UNIT for weight in (0.2126, 0.7152, 0.0722)]
_U_NUMERATOR = [4 * x * CHROMATICITY_UNIT for x in _X]
_V_NUMERATOR = [9 * y * CHROMATICITY_UNIT for y in _Y]
_DENOMINATOR = [x + 15 * y + 3 * z for x, y, z in zip(_X, _Y, _Z, strict=True)]

Channel = NDArray[np.float32]


class Light(NamedTuple):
    luminance: NDArray[np.int32]
    chromaticity: NDArray[np.int16]  # A row of u' and a row of v', in CIE 1976 UCS.
    saturated_red: Mask


def _linear(level: float) -> float:
    return level / 12.92 if level <= 0.04045 else exp(2.4 * log((level + 0.055) / 1.055))


_LINEAR = np.array([_linear(level / 255) for level in range(256)], dtype=np.float32)


def light_of(colours: NDArray[np.uint32]) -> Light:
    """For a row of packed pixels."""
    # No index is out of range, and "wrap" is the quickest way to say so.
    channels = [_LINEAR.take((colours >> shift) & 255, mode="wrap") for shift in (0, 8, 16)]
    luminance = _weighted(channels, _LUMINANCE).astype(np.int32)

    red, green, blue = channels
    shortfall = np.float32(_DIMMEST_COLOUR) - (red + green + blue)
    shortfall *= shortfall > 0
    shortfall /= np.float32(3)
    for channel in channels:
        channel += shortfall

    denominator = _weighted(channels, _DENOMINATOR)
    chromaticity = np.empty((2, len(colours)), dtype=np.int16)
    chromaticity[0] = _weighted(channels, _U_NUMERATOR) / denominator
    chromaticity[1] = _weighted(channels, _V_NUMERATOR) / denominator
    # This is R / (R + G + B) >= 0.8, without the division.
    return Light(luminance, chromaticity, red >= (green + blue) * np.float32(4))


def _weighted(channels: list[Channel], weights: list[float]) -> Channel:
    # A matrix product would be free to fuse or reorder these, which changes the bits.
    total = channels[0] * np.float32(weights[0])
    total += channels[1] * np.float32(weights[1])
    total += channels[2] * np.float32(weights[2])
    return total
