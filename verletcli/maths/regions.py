"""Bitmap morphology: dilation, connected regions, and tracing their outlines."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.portable import Floats

_Cell = TypeVar("_Cell", bound=np.generic)
Bitmap = NDArray[np.bool_]
# The number of the region that each cell is in, counted from 1, or else 0.
Labels = NDArray[np.int32]


def widened(cells: NDArray[_Cell], by: int = 1) -> NDArray[_Cell]:
    """Dilates a grid: each cell takes the highest value within `by` cells, across and down."""
    for _ in range(by):
        across = cells.copy()
        np.maximum(across[:, 1:], cells[:, :-1], out=across[:, 1:])
        np.maximum(across[:, :-1], cells[:, 1:], out=across[:, :-1])
        cells = across.copy()
        np.maximum(cells[1:], across[:-1], out=cells[1:])
        np.maximum(cells[:-1], across[1:], out=cells[:-1])
    return cells


def labelled(bitmap: Bitmap) -> Labels:
    """Labels the 8-connected regions of a bitmap, by union-find over the runs of its rows."""
    stride = bitmap.shape[1] + 2
    changes = np.flatnonzero(np.diff(np.pad(bitmap, ((0, 0), (1, 1))).ravel()))
    starts, stops = changes[::2], changes[1::2]
    # The runs of the row above that each run touches.
    firsts = np.searchsorted(stops, starts - stride).tolist()
    lasts = np.searchsorted(starts, stops - stride, side="right").tolist()
    parents = list(range(len(starts)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        for above in range(first, last):
            low, high = sorted((root(run), root(above)))
            parents[high] = low
    _, numbers = np.unique([root(run) for run in range(len(starts))], return_inverse=True)
    labels = np.zeros(bitmap.shape, dtype=np.int32)
    labels[bitmap] = np.repeat(numbers + 1, stops - starts)
    return labels


def shared_out(labels: Labels, wanted: Bitmap) -> Labels:
    """Gives each `wanted` cell to the nearest region, of which there must be one."""
    while (wanted & (labels == 0)).any():
        labels = np.where(labels == 0, widened(labels), labels)
    return np.where(wanted, labels, 0)


def outlines(bitmap: Bitmap) -> list[Floats]:
    """Traces a bitmap by marching squares. Outlines run clockwise, and holes the other way.

    The rings pass through the middles of the cells' sides, so no two of them touch.
    """
    padded = np.pad(bitmap, 1)
    # Each side between a full cell and an empty one, by its start, with the full on its right.
    sides: set[tuple[int, int, int, int]] = set()
    for beyond, (x, y), way in (
        (padded[:-2, 1:-1], (0, 0), (1, 0)),
        (padded[1:-1, 2:], (1, 0), (0, 1)),
        (padded[2:, 1:-1], (1, 1), (-1, 0)),
        (padded[1:-1, :-2], (0, 1), (0, -1)),
    ):
        sides.update((c + x, r + y, *way) for r, c in np.argwhere(bitmap & ~beyond).tolist())
    rings, left = [], set(sides)
    for side in sorted(sides):
        ring = []
        while side in left:
            left.remove(side)
            x, y, dx, dy = side
            ring.append((x + dx / 2, y + dy / 2))
            # Turning left first joins cells that touch at a corner.
            onward = ((x + dx, y + dy, *way) for way in ((dy, -dx), (dx, dy), (-dy, dx)))
            side = next(filter(sides.__contains__, onward))
        if ring:
            rings.append(np.array(ring))
    return rings
