"""Mixes sounds into a stereo track: panning, summing, limiting and fades.

The track streams a block at a time, and the mixer holds only the sounds that are still to be heard.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from verletcli.maths.portable import Floats, clamp, hypot, mean
from verletcli.sound.synthesis import FULL_SCALE, RATE, Sound, Stereo, eased

# At 1, a sound at the edge would be in one ear alone, which is tiring on headphones.
_SPREAD = 0.9
# A sound this many pictures away from the picture has half its volume.
_HALVING_DISTANCE = 0.5

# Equal sounds that start within the same 4 ms are heard as one, and so are mixed as one.
_TOGETHER = RATE // 250
# Merged sounds have at most this volume, or the limiter would turn all else down for them.
_LOUDEST_MERGED = 1.0
# In samples.
_HUSH_FADE = RATE // 20

# 4 dB of room, since AAC and Opus decode to higher peaks than they were given.
_CEILING = 0.63
# Those codecs move a harsh wave's peaks furthest, so this much of its slope counts as height too.
_HARSHNESS = 0.8
# The volume is chosen once for each cell of this many samples, and slides from one to the next.
_CELL = 64
_CELLS_AHEAD = 4
_LOOK_AHEAD = _CELL * (_CELLS_AHEAD + 1)
# The share of the way back to full volume that the limiter goes in a cell: most of it in 0.13 s.
_RECOVERY = 0.01

_BLOCK = 64 * _CELL
# A track may start or end in the middle of a sound, which would click without these.
_FADE_IN, _FADE_OUT = RATE // 500, RATE // 50


def sides_for(across: float, down: float) -> tuple[float, float]:
    """The left and right volumes of a sound at a place in the picture, by constant-power panning.

    The picture runs from 0 to 1 each way, and a sound outside it is fainter.
    """
    seen_across, seen_down = clamp(across, 0, 1), clamp(down, 0, 1)
    distance = hypot(across - seen_across, down - seen_down) / _HALVING_DISTANCE
    nearness = 1 / (1 + distance * distance)
    right = 0.5 + _SPREAD * (seen_across - 0.5)
    return nearness * math.sqrt(1 - right), nearness * math.sqrt(right)


@dataclass
class _Voice:
    """One sound that is playing, with its span in samples and its left and right volumes."""

    sound: Sound
    start: int
    end: int
    left: float
    right: float
    is_hushed: bool = False

    def join(self, start: int, left: float, right: float) -> None:
        """Merges in another copy. Copies add by power, since they are never quite in phase."""
        most = max(_LOUDEST_MERGED, hypot(self.left, self.right), hypot(left, right))
        self.left, self.right = hypot(self.left, left), hypot(self.right, right)
        if (volume := hypot(self.left, self.right)) > most:
            self.left, self.right = self.left * most / volume, self.right * most / volume
        self.start = min(self.start, start)
        self.end = self.start + self.sound.length


class Mixer:
    """Sums the sounds that are added to it. Every time is a count of samples."""

    def __init__(self) -> None:
        self._voices: dict[tuple[Sound, int, int], _Voice] = {}
        self._hushes = 0

    def add(self, sound: Sound, start: int, left: float, right: float) -> None:
        key = sound, start // _TOGETHER, self._hushes
        if voice := self._voices.get(key):
            voice.join(start, left, right)
        else:
            self._voices[key] = _Voice(sound, start, start + sound.length, left, right)

    def hush(self, at: int) -> None:
        """Quickly fades out what is playing at that sample, and drops what has not begun."""
        self._hushes += 1
        self._voices = {key: voice for key, voice in self._voices.items() if voice.start < at}
        for voice in self._voices.values():
            if voice.end > at + _HUSH_FADE:
                voice.end, voice.is_hushed = at + _HUSH_FADE, True

    def keep_only(self, first: int, last: int) -> None:
        """Drops the sounds that have no sample from `first` to `last`."""
        self._voices = {
            key: voice
            for key, voice in self._voices.items()
            if voice.end > first and voice.start < last
        }

    def mix(self, first: int, last: int) -> Floats:
        """The sum from sample `first` to `last`, as a row for the left and one for the right."""
        mixed = np.zeros((2, last - first))
        for voice in self._voices.values():
            begin, end = max(voice.start, first), min(voice.end, last)
            if begin < end:
                part = voice.sound.part(begin - voice.start, end - voice.start)
                if voice.is_hushed:
                    part = part * eased(voice.end - np.arange(begin, end), _HUSH_FADE)
                mixed[:, begin - first : end - first] += part * [[voice.left], [voice.right]]
        return mixed


class MixedTrack:
    """A mixer's samples from `first` to `last`, faded and limited, as blocks of 16-bit stereo.

    With a `crossfade` it is a loop: that many samples at its end blend into those that lead up to
    its start.
    """

    def __init__(self, mixer: Mixer, first: int, last: int, crossfade: int | None = None) -> None:
        self._mixer, self._first, self._last = mixer, first, last
        self._is_loop = crossfade is not None
        self._fade_out = max(min(max(crossfade or 0, _FADE_OUT), (last - first) // 2), 1)
        # What the end fades into.
        self._lead_in = np.zeros((2, self._fade_out))
        self._limiter = _Limiter()
        self._next = first
        self.is_silent = True

    def blocks(self, known_until: int | None = None) -> Iterator[Stereo]:
        """Yields the blocks that no sound from `known_until` on could change, or else the rest."""
        while self._next < self._last:
            begin, end = self._next, self._next + _BLOCK
            if known_until is not None and end + _LOOK_AHEAD + _TOGETHER > known_until:
                return
            if self._is_loop and begin == self._first:
                self._lead_in = self._mixer.mix(begin - self._fade_out, begin)
            limited = self._limiter.limited(self._faded(begin, end + _LOOK_AHEAD))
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


class _Limiter:
    """A look-ahead limiter, which turns the volume down just before a peak and so never clips."""

    def __init__(self) -> None:
        self._held: deque[float] = deque(maxlen=_CELLS_AHEAD)
        self._volume = 1.0

    def limited(self, samples: Floats) -> Floats:
        """Limits whole cells. `_LOOK_AHEAD` more samples must follow, and start the next call."""
        slopes = np.abs(np.diff(samples, append=samples[:, -1:]))
        peaks = (np.abs(samples) + _HARSHNESS * slopes).max(axis=0).reshape(-1, _CELL).max(axis=1)
        allowed: list[float] = (_CEILING / np.maximum(peaks, _CEILING)).tolist()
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
        sliding: Floats = starts + (ends - starts) * (np.arange(_CELL) / _CELL)
        return samples[:, :-_LOOK_AHEAD] * sliding.ravel()
