"""Restates figures as edges, each of which crosses a run of fine rows once."""

from typing import NamedTuple

import numpy as np

from verletcli.drawing.coverage import FULL, first_row_under
from verletcli.drawing.figures import Figures
from verletcli.drawing.view import FINE, Integers
from verletcli.maths.portable import PI, Floats

# A crossing is placed to one part in this many of a pixel.
STEPS = FULL // FINE
_STEPS_A_FINE_PIXEL = STEPS // FINE
# Up to this radius in fine pixels, a disc has too few rows to have its true area unaided.
_SMALL = 16


class Edges(NamedTuple):
    """At the middle of a fine row that is `down` below its `y`, an edge crosses at this step:

    x + slope * down                       if it is straight, and its `square` is 0;
    x + slope * sqrt(square - down ** 2)   if it is one side of a disc.
    """

    x: Floats
    y: Floats
    slope: Floats
    square: Floats
    # It crosses the rows from `top` up to, but not including, `bottom`.
    top: Integers
    bottom: Integers
    figure: Integers
    # 1 if crossing it to the right enters the figure, and -1 if that leaves it.
    winding: Integers


def edges_of(figures: Figures, height: int) -> Edges:
    """Those that cross a fine row from 0 to `height`."""
    columns = zip(_straight(figures, height), *_curved(figures, height), strict=True)
    edges = Edges._make(map(np.concatenate, columns))
    seen = np.flatnonzero(edges.top < edges.bottom)
    return Edges._make(column.take(seen) for column in edges)


def _straight(figures: Figures, height: int) -> Edges:
    ends = figures.sides.cumsum()
    following = np.arange(1, len(figures.corners) + 1)
    following[ends - 1] = ends - figures.sides
    start, end = figures.corners, figures.corners.take(following, axis=0)
    rises = end[:, 1] < start[:, 1]
    # Each is reckoned from its top, so two polygons that share it neither part nor overlap.
    (x, y), (low_x, low_y) = (np.where(rises, a.T, b.T) for a, b in ((end, start), (start, end)))
    return Edges(
        x * _STEPS_A_FINE_PIXEL,
        y,
        (low_x - x) * _STEPS_A_FINE_PIXEL / np.maximum(low_y - y, 1e-9),
        np.zeros(len(x)),
        first_row_under(y, 0, height),
        first_row_under(low_y, 0, height),
        figures.outline_figures.repeat(figures.sides),
        rises * 2 - 1,
    )


def _curved(figures: Figures, height: int) -> tuple[Edges, Edges]:
    """The left sides of the discs, and the right."""
    x, y, radius = figures.discs.T
    # Centred between two rows, a disc keeps its shape as it moves.
    y, reach = np.floor(y + 0.5), np.maximum(radius, 1)
    square, stretch = reach * reach, np.full(len(x), float(_STEPS_A_FINE_PIXEL))
    small = np.flatnonzero(radius < _SMALL)
    down = np.arange(_SMALL)[:, None] + 0.5
    quarters = np.sqrt(np.maximum(square[small] - down * down, 0)).cumsum(axis=0)[-1]
    stretch[small] *= PI / 4 * np.square(np.maximum(radius[small], 0)) / quarters
    top, bottom = (first_row_under(y + way * reach, 0, height) for way in (-1, 1))
    enters = np.ones(len(x), dtype=np.int64)
    left = Edges(
        x * _STEPS_A_FINE_PIXEL, y, -stretch, square, top, bottom, figures.disc_figures, enters
    )
    return left, left._replace(slope=stretch, winding=-enters)
