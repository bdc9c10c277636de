"""Finds the frame at which each pixel completes a general or a red transition.

A pixel remembers its extremes since its last transition, and its next must go the other way. So a
slow change adds up, and a wiggle smaller than the threshold neither splits nor hides one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verletcli.auditing.light import CHROMATICITY_UNIT, LUMINANCE_UNIT, Light, light_of
from verletcli.images.pixels import Mask

_LUMINANCE_STEP = round(0.1 * LUMINANCE_UNIT)
_DARK_BELOW = round(0.8 * LUMINANCE_UNIT)
_CHROMATICITY_STEP = round(0.2 * CHROMATICITY_UNIT)
_PURE_RED = light_of(np.array([0xFF], dtype=np.uint32)).chromaticity
# Added to a remoteness from pure red. It is more than any real one, so saturated reds rank first.
_UNSATURATED = np.int32(1 << 30)

# The pixels worked on at once: few enough that their arrays stay in the cache.
_SLAB = 1 << 15
# Picking pixels out costs a few times as much as taking them in a run.
_PICKING_COST = 4

Part = slice | NDArray[np.intp]
State = list[NDArray[Any]]


class Transitions:
    """Takes each frame as one row of packed pixels."""

    def __init__(self, first: NDArray[np.uint32]) -> None:
        self._state = [
            np.empty((*array.shape[:-1], len(first)), dtype=array.dtype)
            for array in _at_rest(light_of(first[:1]))
        ]
        for slab in _slabs(len(first)):
            for array, values in zip(self._state, _at_rest(light_of(first[slab])), strict=True):
                array[..., slab] = values

    def advance(self, colours: NDArray[np.uint32], changed: Mask) -> tuple[Mask, Mask]:
        """The pixels that this frame takes through a general transition, and through a red one."""
        general, red = np.zeros_like(changed), np.zeros_like(changed)
        for part in _parts(changed):
            light = light_of(colours[part])
            if isinstance(part, slice):
                general[part], red[part] = _step(light, [a[..., part] for a in self._state])
            else:
                picked = [array.take(part, axis=-1) for array in self._state]
                general[part], red[part] = _step(light, picked)
                for array, values in zip(self._state, picked, strict=True):
                    array[..., part] = values
        return general, red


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


def _at_rest(light: Light) -> State:
    """The arguments of `_general_step` and then of `_red_step`, before anything has changed."""
    either_way = np.ones_like(light.saturated_red)
    general: State = [light.luminance, light.luminance, either_way, either_way]
    extreme: State = [light.chromaticity, _remoteness(light)]
    return [*general, *extreme, *extreme, either_way, either_way]


def _step(light: Light, state: State) -> tuple[Mask, Mask]:
    return _general_step(light.luminance, *state[:4]), _red_step(light, *state[4:])


def _general_step(
    luminance: NDArray[np.int32],
    darkest: NDArray[np.int32],
    lightest: NDArray[np.int32],
    may_rise: Mask,
    may_fall: Mask,
) -> Mask:
    np.minimum(darkest, luminance, out=darkest)
    np.maximum(lightest, luminance, out=lightest)
    rise, fall = luminance - darkest, lightest - luminance
    rose = may_rise & (rise >= _LUMINANCE_STEP) & (darkest < _DARK_BELOW)
    fell = may_fall & (fall >= _LUMINANCE_STEP) & (luminance < _DARK_BELOW)
    turned = _alternate(rose, fell, may_rise, may_fall)
    if turned.any():
        darkest += rise * turned
        lightest -= fall * turned
    return turned


def _red_step(
    light: Light,
    reddest: NDArray[np.int16],
    least_remoteness: NDArray[np.int32],
    least_red: NDArray[np.int16],
    most_remoteness: NDArray[np.int32],
    may_enter: Mask,
    may_leave: Mask,
) -> Mask:
    # No two saturated reds are a whole step apart, so a transition either enters red or leaves it.
    colour, remoteness = light.chromaticity, _remoteness(light)
    entered = may_enter & light.saturated_red
    if entered.any():
        entered &= _squared_distance(colour, least_red) > _CHROMATICITY_STEP**2
    left = may_leave & (least_remoteness < _UNSATURATED) & ~light.saturated_red
    if left.any():
        left &= _squared_distance(colour, reddest) > _CHROMATICITY_STEP**2
    turned = _alternate(entered, left, may_enter, may_leave)
    for extreme, rank, passed in (
        (reddest, least_remoteness, turned | (remoteness < least_remoteness)),
        (least_red, most_remoteness, turned | (remoteness > most_remoteness)),
    ):
        if passed.any():
            # A masked copy branches on each pixel, which is many times slower on noise.
            extreme += (colour - extreme) * passed
            rank += (remoteness - rank) * passed
    return turned


def _alternate(went_up: Mask, went_down: Mask, may_go_up: Mask, may_go_down: Mask) -> Mask:
    may_go_up |= went_down
    may_go_up &= ~went_up
    may_go_down |= went_up
    may_go_down &= ~went_down
    return went_up | went_down


def _remoteness(light: Light) -> NDArray[np.int32]:
    """Orders colours from pure red outwards, which gives chromaticity its peaks and valleys."""
    remoteness = _squared_distance(light.chromaticity, _PURE_RED)
    remoteness += ~light.saturated_red * _UNSATURATED
    return remoteness


def _squared_distance(first: NDArray[np.int16], second: NDArray[np.int16]) -> NDArray[np.int32]:
    squares = (first - second).astype(np.int32)
    squares *= squares
    total: NDArray[np.int32] = squares[0] + squares[1]
    return total
