"""Watches every frame for any change from the first.

Samples can miss a flicker that keeps time with them, and gaps can miss a slow fade.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verletcli.checks.values import Box
from verletcli.images.pixels import Pixels, bounds, difference, packed


class Movement(NamedTuple):
    time: Fraction
    percent: float
    # In the pixels of the uncropped frame.
    box: Box


class Stillness:
    def __init__(self, threshold: int, noise: Fraction, origin: tuple[int, int]) -> None:
        self._threshold, self._noise, self._origin = threshold, noise, origin
        self._first: Pixels | None = None
        # The earliest.
        self.movement: Movement | None = None

    def add(self, time: Fraction, pixels: Pixels) -> None:
        if self._first is None:
            self._first = pixels
        if self.movement or np.array_equal(packed(self._first), packed(pixels)):
            return
        changed = difference(self._first, pixels, alpha=True) > self._threshold
        count = int(np.count_nonzero(changed))
        if 100 * count > self._noise * changed.size and (box := bounds(changed)):
            self.movement = Movement(time, 100 * count / changed.size, box.moved(*self._origin))
