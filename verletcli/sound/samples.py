"""What every sound is made of."""

from collections.abc import Hashable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.portable import Floats

# Samples a second. It is the one rate that both AAC and Opus take.
RATE = 48_000
FULL_SCALE = 32768
# Two rows, left and right.
Stereo = NDArray[np.int16]


class Sound(Hashable, Protocol):
    @property
    def length(self) -> int:
        """In samples."""

    def part(self, first: int, last: int) -> Floats:
        """Those samples, from -1 to 1: one row for both sides, or a row for each."""


class Recording:
    """The sound of a file."""

    def __init__(self, samples: Stereo) -> None:
        self._samples, self.length = samples, samples.shape[1]

    def part(self, first: int, last: int) -> Floats:
        # A file may have been cut in the middle of a wave, which would click.
        at = np.arange(first, last)
        edges = eased(at, RATE // 2000) * eased(self.length - at, RATE // 200)
        return self._samples[:, first:last] * (edges / FULL_SCALE)


def eased(at: NDArray[np.integer], length: int) -> Floats:
    """Rises smoothly from 0 at sample 0 to 1 at sample `length`."""
    share: Floats = np.clip(at / length, 0.0, 1.0)
    return share * share * (3 - 2 * share)
