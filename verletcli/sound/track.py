"""One stretch of a mixer's sound, as finished samples, a block at a time."""

from collections.abc import Iterator

import numpy as np

from verletcli.maths.portable import Floats
from verletcli.sound.limiter import CELL, LOOK_AHEAD, Limiter
from verletcli.sound.mixer import TOGETHER, Mixer
from verletcli.sound.samples import FULL_SCALE, RATE, Stereo, eased

_BLOCK = 64 * CELL
# A track may start or end in the middle of a sound, which would click without these.
_FADE_IN, _FADE_OUT = RATE // 500, RATE // 50


class Track:
    """It runs from the mixer's sample `first` to its sample `last`.

    With a `crossfade` it is a loop: that many samples at its end blend into those that lead up to
    its start.
    """

    def __init__(self, mixer: Mixer, first: int, last: int, crossfade: int | None = None) -> None:
        self._mixer, self._first, self._last = mixer, first, last
        self._is_loop = crossfade is not None
        self._fade_out = max(min(max(crossfade or 0, _FADE_OUT), (last - first) // 2), 1)
        # What the end fades into.
        self._lead_in = np.zeros((2, self._fade_out))
        self._limiter = Limiter()
        self._next = first
        self.is_silent = True

    def blocks(self, known_until: int | None = None) -> Iterator[Stereo]:
        """Those that no sound from `known_until` on could change, or else all that are left."""
        while self._next < self._last:
            begin, end = self._next, self._next + _BLOCK
            if known_until is not None and end + LOOK_AHEAD + TOGETHER > known_until:
                return
            if self._is_loop and begin == self._first:
                self._lead_in = self._mixer.mix(begin - self._fade_out, begin)
            limited = self._limiter.limited(self._faded(begin, end + LOOK_AHEAD))
            block = np.rint(limited[:, : self._last - begin] * FULL_SCALE).astype(np.int16)
            self._next, self.is_silent = end, self.is_silent and not block.any()
            yield block

    def forget_unneeded(self) -> None:
        """Lets the mixer drop the sounds that no block to come has in it."""
        self._mixer.keep_only(self._next - self._fade_out, self._last)

    def _faded(self, begin: int, end: int) -> Floats:
        mixed, at = self._mixer.mix(begin, end), np.arange(begin, end)
        if not self._is_loop:
            mixed *= eased(at - self._first, _FADE_IN)
        into_fade = at - (self._last - self._fade_out)
        if into_fade[-1] >= 0:
            share = eased(into_fade, self._fade_out)
            lead_in = self._lead_in[:, np.clip(into_fade, 0, self._fade_out - 1)]
            mixed = mixed * (1 - share) + lead_in * share
        return mixed
