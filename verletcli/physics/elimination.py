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

from verletcli.maths.portable import Indices


class Pattern(NamedTuple):
    """The nodes in the order of elimination, and for each its run of blocks and its depth."""

    order: Indices
    block_counts: Indices
    # Each block's later node. A run is in the order of elimination, so it starts with the parent.
    later: Indices
    # How many nodes there are from it to its root, both included.
    depths: Indices


def pattern_of(pairs: Indices) -> Pattern:
    """Returns the pattern for the pairs of nodes that are joined, given as two rows."""
    nodes, ends = np.unique(pairs, return_inverse=True)
    # Numbered from 0, a graph is the same after other bodies have come or gone.
    order, counts, later, depths = _eliminate(len(nodes), ends.astype(np.intp).tobytes())
    return Pattern(nodes[order], counts, nodes[later], depths)


def closes_loop(pairs: Indices) -> list[bool]:
    """For each pair of nodes, whether the pairs before it already connect the two."""
    parents: dict[int, int] = {}

    def root(node: int) -> int:
        while (parent := parents.get(node, node)) != node:
            parents[node] = parents.get(parent, parent)
            node = parents[node]
        return node

    closes = []
    for a, b in pairs.T.tolist():
        first, second = root(a), root(b)
        closes.append(first == second)
        parents[second] = first
    return closes


@lru_cache(maxsize=4)
def _eliminate(count: int, ends: bytes) -> Pattern:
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
    while queue:
        *_, node = queued = heappop(queue)
        if node in ranks or queued != priority(node):
            continue
        ranks[node] = len(ranks)
        for other in neighbours[node]:
            neighbours[other] |= neighbours[node]
            neighbours[other] -= {node, other}
            heights[other] = max(heights[other], heights[node] + 1)
            heappush(queue, priority(other))
    columns = {node: sorted(neighbours[node], key=ranks.__getitem__) for node in ranks}
    depths: dict[int, int] = {}
    for node in reversed(ranks):
        depths[node] = depths[columns[node][0]] + 1 if columns[node] else 1
    parts = (
        list(ranks),
        [len(column) for column in columns.values()],
        [other for column in columns.values() for other in column],
        [depths[node] for node in ranks],
    )
    return Pattern(*(np.array(part, np.intp) for part in parts))
