"""Gives Pillow outlines that fill just the fine pixels whose centres are in a polygon.

Pillow takes whole-number corners, and fills the pixels on an outline as well as those inside it.
So each edge is restated as the first and last rows whose centres it crosses, and a right-hand edge
is moved one pixel left. Two polygons restate a shared edge alike, and neither part nor overlap.

Pillow finds where an edge crosses a row in float32. If the answer is a whole number and a half,
neither neighbour gets that pixel, and aarch64 rounds it otherwise than x86-64. So an edge is cut
into pieces that each descend an odd number of rows, which has no such halves. Tall edges are cut
too, as their crossings come too close to a half.
"""

import numpy as np

from verletcli.drawing.view import Integers, runs
from verletcli.maths.portable import Floats

_TALLEST = 127


def outlines_of(corners: Floats, sides: Integers, height: int) -> tuple[Integers, Integers]:
    """The outlines' points, and how many each polygon has. One that covers nothing has none.

    `corners` holds every polygon's in turn, in fine pixels, and `sides` says how many each has.
    Rows outside 0 to `height` are left out.
    """
    polygon = np.repeat(np.arange(len(sides)), sides)
    ends = sides.cumsum()
    following = np.arange(1, len(corners) + 1)
    following[ends - 1] = ends - sides
    x0, y0 = corners.T
    x1, y1 = x0[following], y0[following]
    area = np.bincount(polygon, (x0 - x1) * (y0 + y1))
    rows = np.ceil(np.minimum(np.maximum(y0, 0), height) - 0.5).astype(np.int64)
    descent = rows[following] - rows
    is_flat = np.abs(area) < 1e-6
    for number in np.flatnonzero(is_flat & (sides > 3)).tolist():
        # The two lobes of a bow tie can cancel.
        arms = corners[ends[number] - sides[number] : ends[number]] - corners[ends[number] - 1]
        is_flat[number] = (
            np.abs(arms[1:, 0] * arms[:-1, 1] - arms[1:, 1] * arms[:-1, 0]).max() < 1e-6
        )
    descent[is_flat[polygon]] = 0
    falls, last = descent > 0, np.abs(descent) - 1

    # An edge stops on every tallest row, on its last, and before that if the last piece is even.
    whole = (last + _TALLEST - 1) // _TALLEST
    is_even = (last > 0) & ((last - whole) & 1 == 1) & (x0 != x1)
    stops = (whole + 1 + is_even) * (last >= 0)
    edge, stop = runs(stops)
    # Always reckoned from the top, whichever way the polygon runs along it.
    remaining = stops[edge] - 1
    stop = np.where(falls[edge], stop, remaining - stop)
    row = np.minimum(stop * _TALLEST, last[edge] - (remaining - stop > 0))
    row += np.minimum(rows, rows + descent)[edge]

    slope = (x1 - x0) / np.where(descent == 0, 1, y1 - y0)
    start = np.where(falls, x0 - (y0 - 0.5) * slope, x1 - (y1 - 0.5) * slope)
    points = np.empty((len(edge), 2), dtype=np.int64)
    points[:, 0] = np.ceil(start[edge] + row * slope[edge] - 0.5)
    points[:, 0] -= (falls == (area > 0)[polygon])[edge]
    points[:, 1] = row
    return points, np.add.reduceat(stops, ends - sides)
