"""The order in which the joint solver eliminates nodes, and the pattern of the factor that follows.

The matrix in kernels/cholesky.py has a block for each two nodes that are joined. Eliminating a node
joins all its neighbours to each other, so the node with the fewest goes first: minimum degree. Up
to two neighbours add nothing to the count of blocks, so among those the node that is lowest in the
elimination tree goes first. That halves a chain again and again, and leaves a tree of logarithmic
height, whose height is the cost of a contact. No choice depends on another assembly.
"""

from functools import lru_cache
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.graphs import connected_components
from verletcli.maths.portable import Indices


class Pattern(NamedTuple):
    """The nodes in the order of elimination, and for each its run of blocks and its depth."""

    order: Indices
    block_counts: Indices
    # Each block's later node. A run is in the order of elimination, so it starts with the parent.
    later: Indices
    # How many nodes there are from it to its root, both included.
    depths: Indices


class Elimination:
    """Keeps a pattern as joints come and go, and works it out again only where they have."""

    def __init__(self) -> None:
        self._edges = np.empty(0, np.int64)
        # A row for each node, in order: itself, its depth, and the four parts of its turn.
        self._nodes = np.empty((0, 6), np.intp)
        # A row for each block: the node whose run it is in, and its later node.
        self._blocks = np.empty((0, 2), np.intp)

    def pattern_of(self, pairs: Indices, count: int) -> Pattern:
        """Returns the pattern for the pairs of `count` nodes that are joined, given as two rows."""
        edges = np.unique(pairs[0].astype(np.int64) * count + pairs[1])
        changed = np.setxor1d(edges, self._edges, assume_unique=True)
        labels, is_changed = connected_components(pairs[0], pairs[1], count), np.zeros(count, bool)
        is_changed[labels[np.append(*np.divmod(changed, count))]] = True
        is_stale = is_changed[labels]
        real, ends = np.unique(pairs[:, is_stale[pairs[0]]], return_inverse=True)
        # Numbered from 0, a graph is the same after other bodies have come or gone.
        new, new_blocks = _eliminate(len(real), ends.astype(np.intp).tobytes())
        new = np.column_stack((real[new[:, 0]], new[:, 1:5], real[new[:, 5]]))
        nodes = np.concatenate((self._nodes[~is_stale[self._nodes[:, 0]]], new))
        nodes = nodes[np.lexsort(nodes[:, :1:-1].T)]
        blocks = np.concatenate((self._blocks[~is_stale[self._blocks[:, 0]]], real[new_blocks]))
        ranks = np.empty(count, np.intp)
        ranks[nodes[:, 0]] = np.arange(len(nodes))
        blocks = blocks[ranks[blocks[:, 0]].argsort(kind="stable")]
        self._edges, self._nodes, self._blocks = edges, nodes, blocks
        counts = np.bincount(ranks[blocks[:, 0]], minlength=len(nodes))
        return Pattern(nodes[:, 0], counts, blocks[:, 1], nodes[:, 1])


def is_in_loop(pairs: Indices, count: int) -> NDArray[np.bool_]:
    """For each pair, whether its assembly has a loop. Node 0 is the ground, and joins none."""
    is_inner, labels = pairs.min(axis=0) > 0, pairs.max(axis=0)
    roots = connected_components(pairs[0, is_inner], pairs[1, is_inner], count)
    labels = roots[labels]
    inner, outer = (np.bincount(labels[each], minlength=count) for each in (is_inner, ~is_inner))
    has_loop = (inner >= np.bincount(roots, minlength=count)) | (outer > 1)
    has_loop[0] = True
    return np.asarray(has_loop[labels])


@lru_cache(maxsize=4)
def _eliminate(count: int, ends: bytes) -> tuple[Indices, Indices]:
    """Returns the rows that `Elimination` keeps for some nodes and their blocks.

    A node's turn is the greatest priority so far. Sorting by it merges the orders of separate
    assemblies just as one queue for them all would.
    """
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for a, b in np.frombuffer(ends, np.intp).reshape(2, -1).T.tolist():
        neighbours[a].add(b)
        neighbours[b].add(a)
    heights, ranks = [0] * count, dict[int, int]()

    def priority(node: int) -> tuple[int, int, int, int]:
        degree = len(neighbours[node])
        return max(degree, 2), heights[node], degree, node

    queue = [priority(node) for node in range(count)]
    heapify(queue)
    turns = [(0, 0, 0, 0)]
    while queue:
        *_, node = queued = heappop(queue)
        if node in ranks or queued != priority(node):
            continue
        ranks[node] = len(ranks)
        turns.append(max(turns[-1], queued))
        for other in neighbours[node]:
            neighbours[other] |= neighbours[node]
            neighbours[other] -= {node, other}
            heights[other] = max(heights[other], heights[node] + 1)
            heappush(queue, priority(other))
    columns = {node: sorted(neighbours[node], key=ranks.__getitem__) for node in ranks}
    depths: dict[int, int] = {}
    for node in reversed(ranks):
        depths[node] = depths[columns[node][0]] + 1 if columns[node] else 1
    nodes = [(node, depths[node], *turn) for node, turn in zip(ranks, turns[1:], strict=True)]
    blocks = [(node, other) for node, column in columns.items() for other in column]
    return np.array(nodes, np.intp).reshape(-1, 6), np.array(blocks, np.intp).reshape(-1, 2)
