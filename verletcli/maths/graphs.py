"""Connected components of a graph whose edges are given as two arrays of node numbers."""

import numpy as np

from verletcli.maths.portable import Indices


def connected_components(a: Indices, b: Indices, count: int) -> Indices:
    """For each of `count` nodes, returns the lowest one that the edges from `a` to `b` reach."""
    roots = np.arange(count)
    while a.size:
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(roots, further := roots[roots]):
            roots = further
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots


def count_clusters(count: int, a: Indices, b: Indices) -> int:
    """How many connected groups the edges make of `count` nodes."""
    return int(np.count_nonzero(connected_components(a, b, count) == np.arange(count)))
