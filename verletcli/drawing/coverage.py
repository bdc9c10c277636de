"""How much of each pixel lies inside an outline."""

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.view import FINE, Extent, Integers, runs
from verletcli.maths.portable import Floats
from verletcli.running.compiled import compiled

FULL = 256


def coverage(start: Floats, end: Floats, box: Extent) -> NDArray[np.int16]:
    """From 0 to `FULL`, for each pixel in the `box`. The edges are in pixels, and in any order.

    Along each fine row, cover begins at an edge that rises and ends at one that falls.
    """
    left, top, right, bottom = box
    width, steps = right - left, FULL // FINE
    if kernels := compiled("drawing"):
        cover = np.empty((bottom - top, width), dtype=np.int16)
        kernels.find_cover(cover, start, end, left, top)
        return cover
    first, last = (
        first_row_under(at[:, 1] * FINE, top * FINE, bottom * FINE) for at in (start, end)
    )
    edge, row = runs(np.abs(last - first))
    row += np.minimum(first, last)[edge]
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    crossing = np.clip(x + ((row + 0.5) / FINE - y) * dx / dy, left, right)
    pixel, part = np.divmod((crossing * steps + 0.5).astype(np.int64), steps)
    place = (row // FINE - top) * (width + 2) + pixel - left
    sign = np.where(dy < 0, 1, -1)
    changes = np.zeros((bottom - top) * (width + 2), dtype=np.int32)
    np.add.at(changes, place, (sign * (steps - part)).astype(np.int32))
    np.add.at(changes, place + 1, (sign * part).astype(np.int32))
    np.abs(changes.cumsum(out=changes), out=changes)
    return changes.clip(0, FULL, out=changes).reshape(-1, width + 2)[:, :width].astype(np.int16)


def first_row_under(y: Floats, top: int, bottom: int) -> Integers:
    """The first row whose centre is not above each `y`, kept from `top` to `bottom`."""
    return np.ceil(np.clip(y, top, bottom) - 0.5).astype(np.int64)
