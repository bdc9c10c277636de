"""Tells the counters of letters from detail that has the colour of the paper.

Both are holes in the ink of a logo that was saved on a plain ground. The ground should show through
the counter of an O, but white lettering on a badge must stay white. A letter is made of strokes,
has few and plain holes, and mostly stands beside others of its size. Any other part with holes is
called a plate here, and keeps all that it encloses.
"""

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.geometry import pairs, signed_area
from verletcli.maths.polygons import convex_hull
from verletcli.maths.regions import Bitmap, Labels, labelled, widened

# The thickest stroke of a letter, as a share of its height. A lone part with a plain outline is
# more likely to be a badge, so it must be thinner.
_BOLDEST, _BOLDEST_ALONE = 0.45, 0.28
# The most that a letter's height differs from its neighbour's, as an l's does from an o's.
_ASCENT = 1.45
_MOST_COUNTERS = 3
# A region that fills this share of its convex hull is plain.
_PLAIN = 0.85
# Letters that are joined are at least this many times as wide as they are high.
_WORD = 1.3
# In pixels. A smaller hole is noise.
_LEAST_HOLE = 6


def plates(ink: Bitmap) -> Bitmap:
    """Marks the inside of each part of the ink that is no letter, with its holes."""
    parts, inside = labelled(_filled(ink)), np.zeros_like(ink)
    boxes = _boxes(parts)
    heights = boxes[:, 1] - boxes[:, 0]
    for number in np.unique(parts[~ink & (parts > 0)]).tolist():
        top, bottom, left, right = boxes[number - 1].tolist()
        box, height = np.s_[top:bottom, left:right], bottom - top
        part = np.pad(parts[box] == number, 1)
        holes = part & ~np.pad(ink[box], 1)
        peers = np.count_nonzero((heights <= height * _ASCENT) & (height <= heights * _ASCENT))
        if not _is_lettering(part, holes, is_alone=peers == 1):
            # The outer edge is left out, since it is blended with the paper.
            inside[box] |= (~widened(~part, 2) | (widened(holes) & part))[1:-1, 1:-1]
    return inside


def _is_lettering(part: Bitmap, holes: Bitmap, *, is_alone: bool) -> bool:
    height, width = (side - 2 for side in part.shape)
    is_plain = _is_plain(part)
    boldest = _BOLDEST_ALONE if is_alone and is_plain else _BOLDEST
    if not widened(~part | holes, max(round(boldest * height / 2), 1)).all():
        return False
    if width >= _WORD * height and not is_plain:
        return True
    # The dot in a zero is no reason to keep its counter, but a lone ring may frame a design.
    openings = labelled(holes if is_alone else _filled(holes))
    numbers = np.flatnonzero(np.bincount(openings.ravel())[1:] >= _LEAST_HOLE) + 1
    if is_alone and np.count_nonzero(_filled(holes) & ~holes) >= _LEAST_HOLE:
        return False
    return len(numbers) <= _MOST_COUNTERS and all(_is_plain(openings == n) for n in numbers)


def _filled(region: Bitmap) -> Bitmap:
    """A region with all that it encloses."""
    filled: Bitmap = labelled(~np.pad(region, 1))[1:-1, 1:-1] != 1
    return filled


def _is_plain(region: Bitmap) -> bool:
    rows = np.flatnonzero(region.any(axis=1))
    firsts, lasts = region[rows].argmax(axis=1), region[rows, ::-1].argmax(axis=1)
    ends = pairs(np.stack((firsts, region.shape[1] - 1 - lasts)), rows).reshape(-1, 2)
    return bool(np.count_nonzero(region) >= _PLAIN * abs(signed_area(convex_hull(ends))))


def _boxes(labels: Labels) -> NDArray[np.intp]:
    """The top, bottom, left and right of each region."""
    rows, columns = np.nonzero(labels)
    owners, boxes = labels[rows, columns] - 1, np.zeros((4, int(labels.max())), np.intp)
    boxes[::2] = max(labels.shape)
    for low, high, places in ((*boxes[:2], rows), (*boxes[2:], columns)):
        np.minimum.at(low, owners, places)
        np.maximum.at(high, owners, places + 1)
    return boxes.T
