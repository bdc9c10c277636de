"""Finds where flashing pixels fill the most of the eye's central field."""

import math
from typing import NamedTuple

import numpy as np

from verletcli.checks.values import Box
from verletcli.images.pixels import Mask, bounds

# WCAG's estimate of ten degrees of the visual field, and the screen that it holds for.
SCREEN = 1024, 768
WINDOW_WIDTH, WINDOW_HEIGHT = 341, 256


class Window(NamedTuple):
    """WCAG's window in the pixels of a frame that is shown `zoom` times as large."""

    zoom: float = 1

    @classmethod
    def on_screen(cls, width: int, height: int) -> "Window":
        """For a frame of that size that is scaled to fit the screen."""
        return cls(min(SCREEN[0] / width, SCREEN[1] / height))

    @property
    def area(self) -> float:
        return WINDOW_WIDTH * WINDOW_HEIGHT / self.zoom**2

    @property
    def safe_area(self) -> float:
        return self.area / 4


def fullest_window(mask: Mask, zoom: float = 1) -> Box:
    """Tries every position. The window is cut down to the bounds of the true pixels."""
    extent = bounds(mask) or Box(0, 0, 1, 1)
    rows = mask[extent.region].view(np.uint8)
    width = min(math.ceil(WINDOW_WIDTH / zoom), extent.width)
    height = min(math.ceil(WINDOW_HEIGHT / zoom), extent.height)
    if rows[:height, :width].all():
        return Box(extent.x, extent.y, width, height)

    # Sliding down a row at a time is much quicker than a cumulative sum down the columns.
    columns = np.empty((extent.height - height + 1, extent.width), dtype=np.int16)
    columns[0] = rows[:height].sum(axis=0, dtype=np.int16)
    columns[1:] = rows[height:].view(np.int8) - rows[:-height].view(np.int8)
    for top in range(1, len(columns)):
        columns[top] += columns[top - 1]

    most, corner = -1, (0, 0)
    for first in range(0, len(columns), 32):  # Few enough rows to stay in the cache.
        running = columns[first : first + 32].cumsum(axis=1, dtype=np.int32)
        sums = running[:, width - 1 :].copy()
        sums[:, 1:] -= running[:, :-width]
        top, left = divmod(int(sums.argmax()), sums.shape[1])
        if sums[top, left] > most:
            most, corner = int(sums[top, left]), (left, first + top)
    return Box(*corner, width, height).moved(extent.x, extent.y)


def middlemost(mask: Mask) -> tuple[int, int]:
    """The x and y of the true pixel nearest to the middle."""
    height, width = mask.shape
    if mask[height // 2, width // 2]:
        return width // 2, height // 2
    ys, xs = np.nonzero(mask)
    nearest = (np.square(xs - width // 2) + np.square(ys - height // 2)).argmin()
    return int(xs[nearest]), int(ys[nearest])


def union(first: Box, second: Box) -> Box:
    x, y = min(first.x, second.x), min(first.y, second.y)
    right = max(box.x + box.width for box in (first, second))
    bottom = max(box.y + box.height for box in (first, second))
    return Box(x, y, right - x, bottom - y)
