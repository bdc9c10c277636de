"""Finds the points near each other through a grid, at a cost linear in their number."""

import numpy as np

from verletcli.maths.portable import Floats, Indices


def close_pairs(x: Floats, y: Floats, distance: float) -> tuple[Indices, Indices]:
    """Each pair closer than `distance`, once, in an order that depends on the positions alone."""
    column, row = (((axis - axis.min()) / distance).astype(np.intp) for axis in (x, y))
    # An empty column keeps one row's end from touching the next row's start.
    stride = int(column.max()) + 2
    cell = row * stride + column
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    # Sorted so, a point's partners lie in two runs: on to the end of the next cell, and the
    # three cells below.
    own = np.arange(len(x))
    starts = np.concatenate((own + 1, cell.searchsorted(cell + (stride - 1))))
    ends = cell.searchsorted(np.concatenate((cell + 2, cell + (stride + 2))))
    counts = ends - starts
    first = np.concatenate((order, order)).repeat(counts)
    second = order.take(np.arange(len(first)) + (ends - counts.cumsum()).repeat(counts))
    dx, dy = x.take(second) - x.take(first), y.take(second) - y.take(first)
    near = np.flatnonzero(dx * dx + dy * dy < distance * distance)
    return first.take(near), second.take(near)


def count_clusters(count: int, first: Indices, second: Indices) -> int:
    """How many connected groups the pairs make of `count` points."""
    root = np.arange(count)
    while (apart := root[first] != root[second]).any():
        ends = root[first[apart]], root[second[apart]]
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while (root != (higher := root[root])).any():
            root = higher
    return int(np.count_nonzero(root == np.arange(count)))
