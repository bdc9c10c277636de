"""Finds the frame at which each pixel completes a general or a red transition.

A pixel remembers its extremes since its last transition, and its next must go the other way. So a
slow change adds up, and a wiggle smaller than the threshold neither splits nor hides one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.auditing.light import (
    CHROMATICITY_UNIT,
    LUMINANCE_UNIT,
    UNSATURATED,
    Palette,
    squared_distance,
)
from verletcli.images.pixels import Mask

_LUMINANCE_STEP = round(0.1 * LUMINANCE_UNIT)
_DARK_BELOW = round(0.8 * LUMINANCE_UNIT)
_CHROMATICITY_STEP = round(0.2 * CHROMATICITY_UNIT)

# The pixels worked on at once: few enough that their arrays stay in the cache.
_SLAB = 1 << 16
# Picking pixels out costs a few times as much as taking them in a run.
_PICKING_COST = 4

Part = slice | NDArray[np.intp]
Values = NDArray[np.uint32]


class _Swing(NamedTuple):
    """For each pixel, the extremes since its last transition and the ways its next may go."""

    least: Values
    most: Values
    may_rise: Mask
    may_fall: Mask

    @classmethod
    def at_rest(cls, values: Values) -> "_Swing":
        either_way = np.ones(len(values), dtype=np.bool_)
        return cls(values, values.copy(), either_way, either_way.copy())

    def step(self, part: Part, values: Values, rule: "_Rule") -> Mask:
        least, most = self.least[part], self.most[part]
        may_rise, may_fall = self.may_rise[part], self.may_fall[part]
        np.minimum(least, values, out=least)
        np.maximum(most, values, out=most)
        rose, fell = rule(values, _Swing(least, most, may_rise, may_fall))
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
_Rule = Callable[[Values, _Swing], tuple[Mask, Mask]]


class Transitions:
    """Takes each frame as one row of packed pixels."""

    def __init__(self, first: NDArray[np.uint32]) -> None:
        self._palette = Palette()
        luminance, tint = np.empty_like(first), np.empty_like(first)
        for slab in _slabs(len(first)):
            luminance[slab], tint[slab] = self._palette.light_of(first[slab])
        # Of each pixel in the latest frame.
        self.luminance = luminance.copy()
        self._general, self._red = _Swing.at_rest(luminance), _Swing.at_rest(tint)

    def advance(self, colours: NDArray[np.uint32], changed: Mask) -> tuple[Mask, Mask]:
        """The pixels that this frame takes through a general transition, and through a red one."""
        general, red = np.zeros_like(changed), np.zeros_like(changed)
        for part in _parts(changed):
            luminance, tint = self._palette.light_of(colours[part])
            self.luminance[part] = luminance
            general[part] = self._general.step(part, luminance, _general_rule)
            red[part] = self._red.step(part, tint, _red_rule)
        return general, red

    def directions(self, kind: int) -> tuple[Mask, Mask]:
        """The pixels whose last transition of that kind was up, and those whose last was down."""
        swing = (self._general, self._red)[kind]
        return ~swing.may_rise, ~swing.may_fall


def _general_rule(luminance: Values, swing: _Swing) -> tuple[Mask, Mask]:
    rose = (luminance - swing.least >= _LUMINANCE_STEP) & (swing.least < _DARK_BELOW)
    fell = (swing.most - luminance >= _LUMINANCE_STEP) & (luminance < _DARK_BELOW)
    return rose & swing.may_rise, fell & swing.may_fall


def _red_rule(tint: Values, swing: _Swing) -> tuple[Mask, Mask]:
    # No two saturated reds are a whole step apart, so a transition either leaves red or enters it.
    saturated = tint < UNSATURATED
    left = swing.may_rise & (swing.least < UNSATURATED) & ~saturated
    entered = swing.may_fall & (swing.most >= UNSATURATED) & saturated
    if not (left.any() or entered.any()):
        return left, entered
    opposite = swing.most - swing.least
    opposite *= saturated
    opposite += swing.least
    far = squared_distance(tint, opposite) > _CHROMATICITY_STEP**2
    return left & far, entered & far


def _slabs(length: int) -> Iterator[slice]:
    return (slice(start, start + _SLAB) for start in range(0, length, _SLAB))


def _parts(changed: Mask) -> Iterator[Part]:
    """Covers every changed pixel. Stepping an unchanged one as well does nothing to it."""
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
