"""Adds up sounds. It holds only those that are still to be heard."""

from dataclasses import dataclass

import numpy as np

from verletcli.maths.portable import Floats, hypot
from verletcli.sound.samples import RATE, Sound, eased

# Like sounds that start within the same 4 ms are heard as one, and so are mixed as one.
TOGETHER = RATE // 250
# However many they are, they have at most this volume, or all else would be turned down for them.
_LOUDEST_CROWD = 1.0
_HUSHING = RATE // 20


@dataclass
class _Voice:
    sound: Sound
    start: int
    end: int
    left: float
    right: float
    is_hushed: bool = False

    def join(self, start: int, left: float, right: float) -> None:
        """A crowd adds by power, since its waves are never quite in step."""
        most = max(_LOUDEST_CROWD, hypot(self.left, self.right), hypot(left, right))
        self.left, self.right = hypot(self.left, left), hypot(self.right, right)
        if (volume := hypot(self.left, self.right)) > most:
            self.left, self.right = self.left * most / volume, self.right * most / volume
        self.start = min(self.start, start)
        self.end = self.start + self.sound.length


class Mixer:
    """Every time is a count of samples."""

    def __init__(self) -> None:
        self._voices: dict[tuple[Sound, int, int], _Voice] = {}
        self._hushes = 0

    def add(self, sound: Sound, start: int, left: float, right: float) -> None:
        key = sound, start // TOGETHER, self._hushes
        if voice := self._voices.get(key):
            voice.join(start, left, right)
        else:
            self._voices[key] = _Voice(sound, start, start + sound.length, left, right)

    def hush(self, at: int) -> None:
        """Quickly fades out what is sounding then, and drops what has not begun."""
        self._hushes += 1
        self._voices = {key: voice for key, voice in self._voices.items() if voice.start < at}
        for voice in self._voices.values():
            if voice.end > at + _HUSHING:
                voice.end, voice.is_hushed = at + _HUSHING, True

    def keep_only(self, first: int, last: int) -> None:
        """Drops the sounds that have no sample between those."""
        self._voices = {
            key: voice
            for key, voice in self._voices.items()
            if voice.end > first and voice.start < last
        }

    def mix(self, first: int, last: int) -> Floats:
        """A row for the left, and one for the right."""
        mixed = np.zeros((2, last - first))
        for voice in self._voices.values():
            begin, end = max(voice.start, first), min(voice.end, last)
            if begin < end:
                part = voice.sound.part(begin - voice.start, end - voice.start)
                if voice.is_hushed:
                    part = part * eased(voice.end - np.arange(begin, end), _HUSHING)
                mixed[:, begin - first : end - first] += part * [[voice.left], [voice.right]]
        return mixed
