"""Which triangle of a folded sheet shows at each pixel."""

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.coverage import first_row_under
from verletcli.drawing.view import Extent, Integers, runs
from verletcli.maths.portable import Floats
from verletcli.running.compiled import compiled

Numbers = NDArray[np.int32] | Integers


def numbered(corners: Floats, box: Extent) -> Numbers:
    """For each pixel, and one more all round, the last triangle on its centre, counted from 1."""
    left, top, right, bottom = box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1
    x, y = np.take_along_axis(corners, corners[1].argsort(axis=0, kind="stable")[None], axis=1)
    if kernels := compiled("drawing"):
        padded = np.zeros((bottom - top, right - left), dtype=np.int32)
        kernels.number_triangles(padded, x, y, left, top)
        return padded
    return _numbered(x, y, (left, top, right, bottom))


def owners_of(padded: Numbers, cover: NDArray[np.int16]) -> Numbers:
    """A covered pixel with no number takes a neighbour's. If none has one, its `cover` goes."""
    owners, width = padded[1:-1, 1:-1], padded.shape[1]
    row, column = np.divmod(np.flatnonzero((owners == 0) & (cover > 0)), width - 2)
    around = (np.arange(3)[:, None] * width + np.arange(3)).reshape(-1, 1)
    owners[row, column] = beside = padded.take(row * width + column + around).max(axis=0)
    cover[row[beside == 0], column[beside == 0]] = 0
    return owners


def _numbered(across: Floats, down: Floats, box: Extent) -> Integers:
    """The last triangle on each pixel's centre. Their corners are in order from the top."""
    left, top, right, bottom = box
    width, (x0, x1, x2), (y0, y1, y2) = right - left, across, down
    first, middle, last = (first_row_under(y, top, bottom) for y in (y0, y1, y2))
    long, upper, lower = (
        dx / np.maximum(dy, 1e-9)
        for dx, dy in ((x2 - x0, y2 - y0), (x1 - x0, y1 - y0), (x2 - x1, y2 - y1))
    )
    triangle, row = runs(last - first)
    row += first[triangle]
    bent = np.where(row < middle[triangle], upper[triangle], lower[triangle])
    one, other = (
        first_row_under(x[triangle] + (row + 0.5 - y[triangle]) * slope, left, right)
        for x, y, slope in ((x0, y0, long[triangle]), (x1, y1, bent))
    )
    lengths = np.abs(one - other)
    starts = (row - top) * width + np.minimum(one, other) - left
    numbers = _last_on_each(starts, starts + lengths, triangle + 1, (bottom - top) * width)
    return numbers.reshape(-1, width)


def _last_on_each(starts: Integers, stops: Integers, numbers: Integers, count: int) -> Integers:
    """For each of `count` places, the highest number among the spans that lie on it, or 0."""
    # Between one span's end and the next, all places are alike.
    is_cut = np.zeros(count + 1, dtype=bool)
    is_cut[starts] = is_cut[stops] = is_cut[[0, -1]] = True
    cuts = np.flatnonzero(is_cut)
    piece_at = np.empty(count + 1, dtype=np.int32)
    piece_at[cuts] = np.arange(len(cuts), dtype=np.int32)
    first = piece_at[starts].astype(np.int64)
    span, along = runs(piece_at[stops] - first)
    highest = np.zeros(len(cuts) - 1, dtype=np.int64)
    np.maximum.at(highest, first[span] + along, numbers[span])
    return highest.repeat(np.diff(cuts))
