"""Watches every frame of the window for the motion that samples miss.

Samples miss a flicker that keeps time with them, and gaps miss a slow fade. So each frame is
compared with the frame before it, with the sample before it, and with the sample at which the
picture last came to rest. The area also counts every change from the first frame, which shows a
fade in one place while another keeps moving.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.checks.values import Box
from verletcli.images.pixels import Pixels, bounds, difference, packed, slabs


class Movement(NamedTuple):
    time: Fraction
    percent: float
    # In the pixels of the uncropped frame.
    box: Box


class Stillness:
    def __init__(self, threshold: int, noise: Fraction, origin: tuple[int, int]) -> None:
        self._threshold, self._noise, self._origin = threshold, noise, origin
        # The first frame that differs from the first one.
        self.movement: Movement | None = None
        # For each pixel, whether it ever changed.
        self.changed: NDArray[np.bool_] = np.zeros((0, 0), dtype=np.bool_)
        # For each gap that has ended, whether anything moved in it.
        self._gaps: list[bool] = []
        self._has_moved_since_sample = False

    def add(self, time: Fraction, pixels: Pixels, is_sample: bool) -> None:
        if not self.changed.size:
            self._first = self._rest = self._sample = self._previous = pixels
            self.changed = np.zeros(pixels.shape[:2], dtype=np.bool_)
            return
        if not np.array_equal(packed(self._previous), packed(pixels)):
            self._compare(time, pixels)
            self._previous = pixels
        if is_sample:
            self._gaps.append(self._has_moved_since_sample)
            self._sample = self._previous
            if self._has_moved_since_sample:
                self._rest, self._has_moved_since_sample = self._sample, False

    def moving(self) -> list[bool]:
        """Whether each gap moved. Frames after the last sample count towards the last gap."""
        return [*self._gaps[:-1], self._gaps[-1] or self._has_moved_since_sample]

    def _compare(self, time: Fraction, pixels: Pixels) -> None:
        recent = {id(frame): frame for frame in (self._rest, self._sample, self._previous)}
        for key, earlier in (recent | {id(self._first): self._first}).items():
            changed = self._changes(earlier, pixels)
            self.changed |= changed
            count = int(np.count_nonzero(changed))
            if 100 * count <= self._noise * changed.size:
                continue
            self._has_moved_since_sample |= key in recent
            if earlier is self._first and not self.movement and (box := bounds(changed)):
                self.movement = Movement(time, 100 * count / changed.size, box.moved(*self._origin))

    def _changes(self, before: Pixels, after: Pixels) -> NDArray[np.bool_]:
        changed = np.zeros_like(self.changed)
        for slab in slabs(after):
            if not np.array_equal(packed(before[slab]), packed(after[slab])):
                changed[slab] = difference(before[slab], after[slab], alpha=True) > self._threshold
        return changed
