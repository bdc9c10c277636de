"""Finds motion that a baseline has and a new run lacks, however few pixels it covers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from verletcli.checks.values import Box
from verletcli.golden.comparison import Pair
from verletcli.golden.pictures import Album, change_between
from verletcli.images.pixels import Mask, bounds

# Motion is matched in square cells, each with its neighbours, since other fonts shift a layout.
_CELL = 16
# A change in between these two is neither motion nor stillness, so noise cannot tip the verdict.
_MOVING, _STILL = 16, 4
# For how long a place must fail to move. Less may be a lag, or a speck in one frame.
_STALL = {"s": 0.25, "frames": 2}


def stopped_motion(pairs: Sequence[Pair], album: Album, unit: str) -> Box | None:
    """The place where something moved and now does not."""
    if len({pair.actual for pair in pairs}) == 1:
        # Nothing moves at all now, so even one jump or a slow fade has been lost.
        first = album[pairs[0].expected]
        others = {pair.expected for pair in pairs}
        moved = np.zeros(first.shape[:2], dtype=bool)
        for hashed in others:
            moved |= change_between(first, album[hashed]) > _MOVING
        return bounds(moved)
    # For each cell, when it first failed to move since it last did.
    since: NDArray[np.float64] = np.array(np.inf)
    for time, was, now in _gaps(pairs, album):
        is_moving = _with_neighbours(now > _STILL)
        is_missing = (was > _MOVING) & ~is_moving
        # Motion that has only gone elsewhere, as random sparks do, is the tolerance's to judge.
        if ((now > _MOVING) & ~_with_neighbours(was > _STILL)).any():
            is_missing[:] = False
        since = np.where(is_moving, np.inf, np.where(is_missing, np.minimum(since, time), since))
        if cells := bounds(is_missing & (time - since >= _STALL[unit])):
            height, width = album[pairs[0].expected].shape[:2]
            x, y, across, down = (side * _CELL for side in cells)
            return Box(x, y, min(across, width - x), min(down, height - y))
    return None


def _gaps(
    pairs: Sequence[Pair], album: Album
) -> Iterator[tuple[float, NDArray[np.uint8], NDArray[np.uint8]]]:
    """The time of each frame, and each cell's change since the last: as it was, and as it is."""
    for before, after in pairwise(pairs):
        was = now = _by_cell(before.expected, after.expected, album)
        if (before.actual, after.actual) != (before.expected, after.expected):
            now = _by_cell(before.actual, after.actual, album)
        yield after.time, was, now


def _by_cell(before: str, after: str, album: Album) -> NDArray[np.uint8]:
    change = change_between(album[before], album[after])
    for axis, length in enumerate(change.shape):
        change = np.maximum.reduceat(change, range(0, length, _CELL), axis=axis)
    return change


def _with_neighbours(cells: Mask) -> Mask:
    padded = np.pad(cells, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
