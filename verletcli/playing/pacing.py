"""Keeps a live run in time with the wall clock, and its pictures as sharp as there is time for."""

import time
from fractions import Fraction

# In seconds. Time that is owed beyond this is forgiven: the run slows down, and skips no step.
_MOST_OWED = 0.1
_SHORTEST_FRAME = 1 / 62
_TALLY = 0.5
_SLOW = 0.9
SHARPEST = 2.0


class Pacer:
    def __init__(self) -> None:
        self.speed = 1.0
        # The share of that speed that it manages, if that is noticeably less.
        self.shortfall: float | None = None
        self.sharpen()
        self.resume()

    def sharpen(self) -> None:
        """Forgets how much there was time for."""
        # The most pixels to a unit of the field that there is time to draw.
        self.sharpness = SHARPEST
        self._smooth_tallies, self._patience = 0, 2

    def resume(self) -> None:
        """After a time in which it was not meant to run."""
        self._owed, self._steps, self._frames = 0.0, 0, 0
        self._last = self._tally_start = time.monotonic()

    def idle_time(self, dt: Fraction) -> float:
        """The seconds until a frame is due."""
        wait = max((float(dt) - self._owed) / self.speed, _SHORTEST_FRAME)
        return max(self._last + wait - time.monotonic(), 0)

    def steps_due(self, dt: Fraction) -> int:
        now = time.monotonic()
        owed = self._owed + (now - self._last) * self.speed
        self._owed, self._last = min(owed, max(_MOST_OWED * self.speed, 2 * float(dt))), now
        return int(self._owed / float(dt) + 1e-6)

    def ran(self, steps: int, dt: Fraction, sharpness: float) -> None:
        """Call once for each frame."""
        self._owed -= steps * float(dt)
        self._steps, self._frames = self._steps + steps, self._frames + 1
        if (span := time.monotonic() - self._tally_start) >= _TALLY:
            pace = self._steps * float(dt) / span / self.speed
            is_jerky = self._frames / span < 0.7 * min(60, self.speed / dt)
            self.shortfall = round(pace, 2) if pace < _SLOW and sharpness <= 1 else None
            self._adapt(sharpness, is_smooth=not is_jerky and pace >= _SLOW)
            self._steps, self._frames, self._tally_start = 0, 0, self._tally_start + span

    def _adapt(self, sharpness: float, is_smooth: bool) -> None:
        self._smooth_tallies = self._smooth_tallies + 1 if is_smooth else 0
        if not is_smooth:
            self.sharpness = max(sharpness / 1.25, 1)
        elif self._smooth_tallies >= self._patience and self.sharpness < SHARPEST:
            # The machine may only have been busy. Each try waits longer than the one before.
            self.sharpness, self._smooth_tallies = min(self.sharpness * 1.25, SHARPEST), 0
            self._patience = min(2 * self._patience, 120)
