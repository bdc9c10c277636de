"""Finds each pixel's transitions of luminance and of saturated red, as in WCAG 2.3.1.

A pixel remembers its extremes since its last transition, and its next must go the other way. So a
slow change adds up, and a wiggle smaller than the threshold neither splits nor hides one.

The luminance and chromaticity of sRGB pixels are kept as whole numbers. They are computed with + -
* / and sqrt alone, which IEEE 754 fixes to the bit.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask
from verletcli.maths.portable import exp, log

# What stands for 1 in a relative luminance, and in a chromaticity coordinate.
LUMINANCE_UNIT = 1 << 24
_CHROMATICITY_UNIT = 5000

# A tint is a chromaticity in 32 bits. From the top: 1 bit that is set unless it is a saturated red,
# 9 for its distance from pure red, and 11 each for u' and v'. So the lesser of two is the redder.
_UNSATURATED = np.uint32(1 << 31)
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

_Channel = NDArray[np.float32]
_Tints = NDArray[np.uint32]

_LUMINANCE_STEP = round(0.1 * LUMINANCE_UNIT)
_DARK_BELOW = round(0.8 * LUMINANCE_UNIT)
_CHROMATICITY_STEP = round(0.2 * _CHROMATICITY_UNIT)

# The pixels worked on at once: few enough that their arrays stay in the cache.
_SLAB = 1 << 16
# Picking pixels out costs a few times as much as taking them in a run.
_PICKING_COST = 4

_Part = slice | NDArray[np.intp]
Values = NDArray[np.uint32]


class Transitions:
    """Follows the transitions of every pixel. It takes each frame as one row of packed pixels."""

    def __init__(self, first: NDArray[np.uint32]) -> None:
        self._cache = _ColourCache()
        luminance, tint = np.empty_like(first), np.empty_like(first)
        for slab in _slabs(len(first)):
            luminance[slab], tint[slab] = self._cache.light_of(first[slab])
        # The luminance of each pixel in the latest frame.
        self.luminance = luminance.copy()
        self._general, self._red = _Extremes.at_rest(luminance), _Extremes.at_rest(tint)

    def advance(self, colours: NDArray[np.uint32], changed: Mask) -> tuple[Mask, Mask]:
        """The pixels that this frame takes through a general transition, and through a red one."""
        general, red = np.zeros_like(changed), np.zeros_like(changed)
        for part in _parts(changed):
            luminance, tint = self._cache.light_of(colours[part])
            self.luminance[part] = luminance
            general[part] = self._general.step(part, luminance, _general_rule)
            red[part] = self._red.step(part, tint, _red_rule)
        return general, red

    def directions(self, kind: int) -> tuple[Mask, Mask]:
        """The pixels whose last transition of that kind was up, and those whose last was down."""
        extremes = (self._general, self._red)[kind]
        return ~extremes.may_rise, ~extremes.may_fall


class _Extremes(NamedTuple):
    """For each pixel, the extremes since its last transition and the ways its next may go."""

    least: Values
    most: Values
    may_rise: Mask
    may_fall: Mask

    @classmethod
    def at_rest(cls, values: Values) -> "_Extremes":
        either_way = np.ones(len(values), dtype=np.bool_)
        return cls(values, values.copy(), either_way, either_way.copy())

    def step(self, part: _Part, values: Values, rule: "_Rule") -> Mask:
        """Takes in new values for some pixels, and returns which of them made a transition."""
        least, most = self.least[part], self.most[part]
        may_rise, may_fall = self.may_rise[part], self.may_fall[part]
        np.minimum(least, values, out=least)
        np.maximum(most, values, out=most)
        rose, fell = rule(values, _Extremes(least, most, may_rise, may_fall))
        turned = rose | fell
        if turned.any():
            # A masked copy branches on each pixel, which is many times slower on noise.
            restart = np.negative(turned.astype(np.uint32))  # All ones where it turned.
            np.maximum(least, values & restart, out=least)
            np.minimum(most, values | ~restart, out=most)
            may_rise |= fell
            may_rise ^= rose
            may_fall |= rose
            may_fall ^= fell
        if not isinstance(part, slice):  # Picking made copies.
            self.least[part], self.most[part] = least, most
            self.may_rise[part], self.may_fall[part] = may_rise, may_fall
        return turned


# Says which pixels rose far enough, and which fell far enough.
_Rule = Callable[[Values, _Extremes], tuple[Mask, Mask]]


def _general_rule(luminance: Values, extremes: _Extremes) -> tuple[Mask, Mask]:
    rose = (luminance - extremes.least >= _LUMINANCE_STEP) & (extremes.least < _DARK_BELOW)
    fell = (extremes.most - luminance >= _LUMINANCE_STEP) & (luminance < _DARK_BELOW)
    return rose & extremes.may_rise, fell & extremes.may_fall


def _red_rule(tint: Values, extremes: _Extremes) -> tuple[Mask, Mask]:
    # No two saturated reds are a whole step apart, so a transition either leaves red or enters it.
    saturated = tint < _UNSATURATED
    left = extremes.may_rise & (extremes.least < _UNSATURATED) & ~saturated
    entered = extremes.may_fall & (extremes.most >= _UNSATURATED) & saturated
    if not (left.any() or entered.any()):
        return left, entered
    opposite = extremes.most - extremes.least
    opposite *= saturated
    opposite += extremes.least
    far = _squared_distance(tint, opposite) > _CHROMATICITY_STEP**2
    return left & far, entered & far


def _slabs(length: int) -> Iterator[slice]:
    return (slice(start, start + _SLAB) for start in range(0, length, _SLAB))


def _parts(changed: Mask) -> Iterator[_Part]:
    """Slices and index arrays that cover every changed pixel, and harmlessly some others."""
    scattered = []
    for slab in _slabs(len(changed)):
        count = np.count_nonzero(changed[slab])
        if count * _PICKING_COST > len(changed[slab]):
            yield slab
        elif count:
            scattered.append(np.flatnonzero(changed[slab]) + slab.start)
    if scattered:
        indexes = np.concatenate(scattered)
        yield from (indexes[slab] for slab in _slabs(len(indexes)))


class _Light(NamedTuple):
    luminance: NDArray[np.uint32]
    tint: _Tints


class _ColourCache:
    """Computes each colour's luminance and tint when it is first seen, and looks them up after."""

    def __init__(self) -> None:
        # This is 128 MB at most: the system supplies only the pages that are written to.
        self._known = np.zeros(1 << 24, dtype=np.uint64)

    def light_of(self, colours: NDArray[np.uint32]) -> _Light:
        """The luminance and tint of each of a row of packed pixels."""
        indexes = colours & 0xFFFFFF
        # No index is out of range, and "clip" is the quickest way to say so.
        found = self._known.take(indexes, mode="clip").view(np.uint32)
        luminance, tint = found[::2].copy(), found[1::2].copy()
        if tint.min() == 0:
            new = np.flatnonzero(tint == 0)
            luminance[new], tint[new] = light = _computed_light(colours[new])
            self._known[indexes[new]] = np.column_stack(light).view(np.uint64)[:, 0]
        return _Light(luminance, tint)


def _squared_distance(first: _Tints, second: _Tints) -> NDArray[np.uint32]:
    """The squared distance between tints in the CIE 1976 UCS diagram."""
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
    """The linear light of an sRGB level from 0 to 1."""
    return level / 12.92 if level <= 0.04045 else exp(2.4 * log((level + 0.055) / 1.055))


_LINEAR = np.array([_linear(level / 255) for level in range(256)], dtype=np.float32)


def _computed_light(colours: NDArray[np.uint32]) -> _Light:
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
        tint |= _whole(coordinate - np.float32(least), _CHROMATICITY_UNIT)
    # This is R / (R + G + B) < 0.8, without the division.
    tint |= (red < (green + blue) * np.float32(4)).astype(np.uint32) * _UNSATURATED
    return _Light(luminance, tint)


def _whole(values: _Channel, unit: int) -> NDArray[np.uint32]:
    whole: NDArray[np.uint32] = np.rint(values * np.float32(unit)).astype(np.uint32)
    return whole


def _weighted(channels: list[_Channel], weights: list[float]) -> _Channel:
    # A matrix product would be free to fuse or reorder these, which changes the bits.
    total = channels[0] * np.float32(weights[0])
    total += channels[1] * np.float32(weights[1])
    total += channels[2] * np.float32(weights[2])
    return total
