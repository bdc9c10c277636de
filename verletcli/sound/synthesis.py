"""Makes sounds: the pitches of notes, struck tones by modal synthesis, and recordings.

A tone is a few sine waves, each of which dies away at its own rate.
"""

import math
import re
from collections.abc import Hashable
from functools import lru_cache
from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from verletcli.errors import quoted
from verletcli.maths.portable import TAU, Floats, exp, log, sin, total
from verletcli.physics.validation import number

# Samples a second. It is the one rate that both AAC and Opus take.
RATE = 48_000
FULL_SCALE = 32768
# Two rows, left and right.
Stereo = NDArray[np.int16]

_LOWEST, _HIGHEST = 16, 16_000
_NAME = re.compile(r"([A-Ga-g])([#♯b♭]?)([0-8])")
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_SHIFTS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
# Keys count semitones up from C0.
_A4_KEY, _A4_HERTZ = 57, 440
_SEMITONE = log(2.0) / 12
# No two notes of this scale clash, however many sound at once.
_PENTATONIC = (0, 2, 4, 7, 9, 12)

# A timbre's `decay` is for this pitch. Lower ones ring for longer, as larger things do.
_USUAL_HERTZ = 440
# After this many times its `decay`, a tone is 60 dB down.
_DECAYS_HEARD = 7
# Well under half the rate, past which a wave would fold back as a false note.
_HIGHEST_MODE = 18_000
# Tones are made and cached in chunks of this many samples, 64 MB in all. So however many are
# ringing, one that has left the cache costs only the chunks that are being mixed.
_CHUNK, _CACHED_CHUNKS = 4096, 2048


class Sound(Hashable, Protocol):
    """Anything that the mixer can play."""

    @property
    def length(self) -> int:
        """Its length in samples."""

    def part(self, first: int, last: int) -> Floats:
        """The samples from `first` to `last`, from -1 to 1: one row for mono, or two for stereo."""


class Recording:
    """The decoded samples of a sound file, as a `Sound`."""

    def __init__(self, samples: Stereo) -> None:
        self._samples, self.length = samples, samples.shape[1]

    def part(self, first: int, last: int) -> Floats:
        # A file may have been cut in the middle of a wave, which would click.
        at = np.arange(first, last)
        edges = eased(at, RATE // 2000) * eased(self.length - at, RATE // 200)
        return self._samples[:, first:last] * (edges / FULL_SCALE)


class _Mode(NamedTuple):
    """One mode of vibration. Each figure is a multiple of the fundamental's."""

    pitch: float
    strength: float
    decay: float


class Timbre(NamedTuple):
    """The character of a struck object: its overtones and its envelope."""

    overtones: tuple[_Mode, ...]
    # In seconds: its rise to full volume, and the time constant of its fundamental's decay.
    attack: float
    decay: float
    # The share by which its pitch rises in that time.
    rise: float = 0.0


# A marimba's bar has modes near 4 and 9 times its pitch. The brief ones between are the mallet.
WOOD = Timbre(
    (
        _Mode(1.58, 0.3, 0.14),
        _Mode(2.57, 0.35, 0.16),
        _Mode(3.93, 0.45, 0.3),
        _Mode(6.3, 0.2, 0.07),
        _Mode(9.2, 0.16, 0.08),
    ),
    attack=0.0008,
    decay=0.05,
)
# The modes of a drumskin, which goes slack as it settles.
CUSHION = Timbre((_Mode(1.59, 0.4, 0.6), _Mode(2.14, 0.25, 0.4)), 0.003, decay=0.028, rise=-0.04)
# A splash is heard by the bubble that it traps, whose pitch rises as it nears the surface.
BUBBLE = Timbre((_Mode(1.7, 0.3, 0.5), _Mode(2.9, 0.15, 0.3)), 0.002, decay=0.03, rise=0.2)
# Like a celesta. The mode just off the fundamental beats slowly with it, which warms the note.
CHIME = Timbre(
    (
        _Mode(1.003, 0.2, 1.0),
        _Mode(2, 0.32, 0.5),
        _Mode(3, 0.1, 0.3),
        _Mode(4, 0.24, 0.16),
        _Mode(6.27, 0.1, 0.05),
        _Mode(9.9, 0.06, 0.025),
    ),
    attack=0.0015,
    decay=0.34,
)


class Tone(NamedTuple):
    """One note of a timbre, as a `Sound`."""

    timbre: Timbre
    hertz: float
    # Scales the overtones, which a harder blow brings out.
    brightness: float = 1.0

    @property
    def decay(self) -> float:
        return self.timbre.decay * min(math.sqrt(_USUAL_HERTZ / self.hertz), 2.0)

    @property
    def length(self) -> int:
        return int(_DECAYS_HEARD * self.decay * RATE)

    def part(self, first: int, last: int) -> Floats:
        chunks = range(first // _CHUNK, (last - 1) // _CHUNK + 1)
        samples = np.concatenate([_synthesised(self, chunk) for chunk in chunks])
        return samples[first % _CHUNK :][: last - first]


def hertz_of(pitch: str | float) -> float:
    """The frequency of a pitch, which is a note's name or a number of hertz."""
    if isinstance(pitch, Real):
        return number(pitch, "a pitch in hertz", _LOWEST, _HIGHEST)
    if not isinstance(pitch, str):
        raise ValueError(
            f"a pitch is a note's name, such as 'C4', or a number of hertz, not {quoted(pitch)}"
        )
    if not (name := _NAME.fullmatch(pitch)):
        raise ValueError(
            f"a note is a letter and an octave from 0 to 8, as in 'C4', 'F#5' or 'Bb3', "
            f"not {quoted(pitch)}"
        )
    letter, shift, octave = name.groups()
    return _hertz_of_key(12 * int(octave) + _SEMITONES[letter.upper()] + _SHIFTS[shift])


def in_tune(hertz: float) -> float:
    """The frequency of the nearest note of the C major pentatonic scale."""
    octave, within = divmod(_A4_KEY + log(hertz / _A4_HERTZ) / _SEMITONE, 12)
    return _hertz_of_key(12 * int(octave) + min(_PENTATONIC, key=lambda key: abs(key - within)))


def eased(at: NDArray[np.integer], length: int) -> Floats:
    """A smoothstep fade, from 0 at sample 0 to 1 at sample `length`."""
    share: Floats = np.clip(at / length, 0.0, 1.0)
    return share * share * (3 - 2 * share)


def _hertz_of_key(key: int) -> float:
    return _A4_HERTZ * exp((key - _A4_KEY) * _SEMITONE)


@lru_cache(maxsize=_CACHED_CHUNKS)
def _synthesised(tone: Tone, chunk: int) -> Floats:
    """A chunk of a tone. It peaks near 1 at full brightness, which scales only the overtones."""
    first = chunk * _CHUNK
    wave = _vibration(tone, _Mode(1, 1, 1), first)
    for mode in tone.timbre.overtones:
        if mode.pitch * tone.hertz < _HIGHEST_MODE and first < tone.length * mode.decay:
            overtone = _vibration(tone, mode, first)
            wave[: len(overtone)] += overtone * tone.brightness
    wave *= eased(first + np.arange(len(wave)), int(tone.timbre.attack * RATE))
    return wave / (1 + total([mode.strength for mode in tone.timbre.overtones]) / 2)


def _vibration(tone: Tone, mode: _Mode, first: int) -> Floats:
    length = int(tone.length * mode.decay)
    at = np.arange(first, min(first + _CHUNK, length))
    time: Floats = at / RATE
    cycles = tone.hertz * mode.pitch * time * (1 + tone.timbre.rise / 2 * time / tone.decay)
    dying = exp(-time / (tone.decay * mode.decay)) * eased(length - at, length // _DECAYS_HEARD)
    return mode.strength * dying * sin(TAU * cycles)
