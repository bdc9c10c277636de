"""A look-ahead limiter: it turns the volume down just before a peak, and so never clips one."""

from collections import deque

import numpy as np

from verletcli.maths.portable import Floats, mean

# 4 dB of room, since AAC and Opus decode to higher peaks than they were given.
CEILING = 0.63
# They move a harsh wave's peaks furthest, so this much of its slope counts as height too.
_HARSHNESS = 0.8
# The volume is chosen once for each cell of this many samples, and slides from one to the next.
CELL = 64
_CELLS_AHEAD = 4
LOOK_AHEAD = CELL * (_CELLS_AHEAD + 1)
# The share of the way back to full volume that it goes in a cell: most of it in 0.13 s.
_RECOVERY = 0.01


class Limiter:
    def __init__(self) -> None:
        self._held: deque[float] = deque(maxlen=_CELLS_AHEAD)
        self._volume = 1.0

    def limited(self, samples: Floats) -> Floats:
        """Takes whole cells and then the `LOOK_AHEAD`, which the next call starts with again."""
        slopes = np.abs(np.diff(samples, append=samples[:, -1:]))
        peaks = (np.abs(samples) + _HARSHNESS * slopes).max(axis=0).reshape(-1, CELL).max(axis=1)
        allowed: list[float] = (CEILING / np.maximum(peaks, CEILING)).tolist()
        if not self._held:
            self._volume = min(allowed[: _CELLS_AHEAD + 1])
            self._held.append(self._volume)
        volumes = [self._volume]
        for cell in range(len(allowed) - _CELLS_AHEAD - 1):
            recovered = self._held[-1] + (1 - self._held[-1]) * _RECOVERY
            self._held.append(min(recovered, *allowed[cell : cell + _CELLS_AHEAD + 1]))
            # Each of these allows for this cell and the next, so their mean does too.
            volumes.append(mean(list(self._held)))
        self._volume = volumes[-1]
        starts, ends = np.array(volumes[:-1])[:, None], np.array(volumes[1:])[:, None]
        sliding: Floats = starts + (ends - starts) * (np.arange(CELL) / CELL)
        return samples[:, :-LOOK_AHEAD] * sliding.ravel()
