"""The luminance and chromaticity of sRGB pixels, as whole numbers.

The tables are built from + - * / and sqrt alone, which IEEE 754 fixes to the bit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.portable import exp, log

# What stands for 1 in a relative luminance, and in a chromaticity coordinate.
LUMINANCE_UNIT = 1 << 24
CHROMATICITY_UNIT = 5000

# A tint is a chromaticity in 32 bits. From the top: 1 bit that is set unless it is a saturated red,
# 9 for its distance from pure red, and 11 each for u' and v'. So the lesser of two is the redder.
UNSATURATED = np.uint32(1 << 31)
_DISTANCE_UNIT = 1100
_COORDINATE_BITS = 11
_COORDINATE = (1 << _COORDINATE_BITS) - 1
# These lie just outside sRGB, so a coordinate measured from them fits its bits and is never 0.
_LEAST_U, _LEAST_V = 0.12, 0.155

# Black has no chromaticity, and that of near-black swings wildly with noise. So a colour whose
# R + G + B is less than this is topped up with grey: the darker it is, the more neutral.
_DIMMEST_COLOUR = 0.05

# What linear red, green and blue each add to CIE X, Y and Z.
_X = 0.4124564, 0.3575761, 0.1804375
_Y = 0.2126729, 0.7151522, 0.0721750
_Z = 0.0193339, 0.1191920, 0.9503041

_LUMINANCE = [weight * LUMINANCE_UNIT for weight in (0.2126, 0.7152, 0.0722)]
_U_NUMERATOR = [4 * x for x in _X]
_V_NUMERATOR = [9 * y for y in _Y]
_DENOMINATOR = [x + 15 * y + 3 * z for x, y, z in zip(_X, _Y, _Z, strict=True)]

Channel = NDArray[np.float32]
Tints = NDArray[np.uint32]


class Light(NamedTuple):
    luminance: NDArray[np.uint32]
    tint: Tints


class Palette:
    """Works out each colour's light when it is first seen, and looks it up after that."""

    def __init__(self) -> None:
        # This is 128 MB at most: the system supplies only the pages that are written to.
        self._known = np.zeros(1 << 24, dtype=np.uint64)

    def light_of(self, colours: NDArray[np.uint32]) -> Light:
        """For a row of packed pixels."""
        indexes = colours & 0xFFFFFF
        # No index is out of range, and "clip" is the quickest way to say so.
        found = self._known.take(indexes, mode="clip").view(np.uint32)
        luminance, tint = found[::2].copy(), found[1::2].copy()
        if tint.min() == 0:
            new = np.flatnonzero(tint == 0)
            luminance[new], tint[new] = light = _worked_out(colours[new])
            self._known[indexes[new]] = np.column_stack(light).view(np.uint64)[:, 0]
        return Light(luminance, tint)


def squared_distance(first: Tints, second: Tints) -> NDArray[np.uint32]:
    """In the CIE 1976 UCS diagram."""
    # A negative difference wraps round, and its square wraps back.
    u = (first >> _COORDINATE_BITS) & _COORDINATE
    u -= (second >> _COORDINATE_BITS) & _COORDINATE
    u *= u
    v = first & _COORDINATE
    v -= second & _COORDINATE
    v *= v
    total: NDArray[np.uint32] = np.add(u, v, out=u)
    return total


def _linear(level: float) -> float:
    return level / 12.92 if level <= 0.04045 else exp(2.4 * log((level + 0.055) / 1.055))


_LINEAR = np.array([_linear(level / 255) for level in range(256)], dtype=np.float32)


def _worked_out(colours: NDArray[np.uint32]) -> Light:
    channels = [_LINEAR.take((colours >> shift) & 255) for shift in (0, 8, 16)]
    luminance = _weighted(channels, _LUMINANCE).astype(np.uint32)

    red, green, blue = channels
    shortfall = np.float32(_DIMMEST_COLOUR) - (red + green + blue)
    shortfall *= shortfall > 0
    shortfall /= np.float32(3)
    for channel in channels:
        channel += shortfall

    denominator = _weighted(channels, _DENOMINATOR)
    u = _weighted(channels, _U_NUMERATOR) / denominator
    v = _weighted(channels, _V_NUMERATOR) / denominator
    across = u - np.float32(_U_NUMERATOR[0] / _DENOMINATOR[0])
    up = v - np.float32(_V_NUMERATOR[0] / _DENOMINATOR[0])
    tint = _whole(np.sqrt(across * across + up * up), _DISTANCE_UNIT)
    for coordinate, least in (u, _LEAST_U), (v, _LEAST_V):
        tint <<= _COORDINATE_BITS
        tint |= _whole(coordinate - np.float32(least), CHROMATICITY_UNIT)
    # This is R / (R + G + B) < 0.8, without the division.
    tint |= (red < (green + blue) * np.float32(4)).astype(np.uint32) * UNSATURATED
    return Light(luminance, tint)


def _whole(values: Channel, unit: int) -> NDArray[np.uint32]:
    whole: NDArray[np.uint32] = np.rint(values * np.float32(unit)).astype(np.uint32)
    return whole


def _weighted(channels: list[Channel], weights: list[float]) -> Channel:
    # A matrix product would be free to fuse or reorder these, which changes the bits.
    total = channels[0] * np.float32(weights[0])
    total += channels[1] * np.float32(weights[1])
    total += channels[2] * np.float32(weights[2])
    return total
