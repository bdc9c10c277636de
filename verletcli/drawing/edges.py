"""Keeps Pillow's polygon filling the same on every processor.

Pillow finds where an edge crosses a row as x0 + rows * slope, in float32. aarch64 fuses that into
one rounding and x86-64 does not, which shows when the true answer is a whole number and a half.
Far to the right, x0 is large enough to swamp the difference. Nearer the left, an edge is split so
that each part spans an odd number of rows, which has no such halves. Very tall edges are split
too, as their crossings come too close to a half.
"""

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.view import Integers

_SWAMPS = 4
_TALLEST = 127
_MOST_PARTS = 256


def may_differ(low: Integers, high: Integers) -> NDArray[np.bool_]:
    """For each polygon, from the corners of its box: whether it needs `steadied`."""
    extent = high - low
    return (low[:, 0] <= _SWAMPS * extent[:, 0]) | (extent[:, 1] > _TALLEST)


def steadied(corners: list[int]) -> list[int]:
    """The same outline (x, y, x, y...), to half a fine pixel."""
    outline = []
    x0, y0 = corners[-2:]
    for x1, y1 in zip(corners[::2], corners[1::2], strict=True):
        rows = abs(y1 - y0)
        near_left = min(x0, x1) <= _SWAMPS * abs(x1 - x0)
        if x0 != x1 and (rows > _TALLEST or (near_left and rows > 2 and rows % 2 == 0)):
            # Always from the top, so that two polygons split an edge that they share alike.
            between = _stops(x0, y0, x1, y1) if y0 < y1 else _stops(x1, y1, x0, y0)[::-1]
            outline += [coordinate for stop in between for coordinate in stop]
        outline += (x1, y1)
        x0, y0 = x1, y1
    return outline


def steadied_rows(polygons: Integers) -> list[list[int]]:
    """Each row of x, y, x, y... as a list that is safe to fill."""
    rows: list[list[int]] = polygons.tolist()
    corners = polygons.reshape(len(polygons), polygons.shape[1] // 2, 2)
    for index in np.flatnonzero(may_differ(corners.min(axis=1), corners.max(axis=1))).tolist():
        rows[index] = steadied(rows[index])
    return rows


def _stops(x0: int, y0: int, x1: int, y1: int) -> list[tuple[int, int]]:
    rows = y1 - y0
    stops = list(range(0, rows, max(_TALLEST, rows // _MOST_PARTS | 1)))
    if (rows - stops[-1]) % 2 == 0:
        stops.append(rows - 1)
    return [(x0 + (2 * (x1 - x0) * row + rows) // (2 * rows), y0 + row) for row in stops[1:]]
