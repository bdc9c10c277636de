"""Struck tones, by modal synthesis: a few sine waves, each of which dies away at its own rate."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verletcli.maths.portable import TAU, Floats, exp, sin, total
from verletcli.sound.samples import RATE, eased

# A timbre's `ring` is for this pitch. Lower ones ring for longer, as larger things do.
_USUAL_HERTZ = 440
# After this many times its `ring`, a tone is 60 dB down.
_RINGS_HEARD = 7
# Well under half the rate, past which a wave would fold back as a false note.
_HIGHEST_MODE = 18_000


class Mode(NamedTuple):
    """One way of vibrating. Each figure is a multiple of the fundamental's."""

    pitch: float
    strength: float
    ring: float


class Timbre(NamedTuple):
    overtones: tuple[Mode, ...]
    # The seconds that it takes to start, and in which its fundamental falls by a factor of e.
    attack: float
    ring: float
    # The share by which its pitch rises in that time.
    rise: float = 0.0


# A marimba's bar has modes near 4 and 9 times its pitch. The brief ones between are the mallet.
WOOD = Timbre(
    (
        Mode(1.58, 0.3, 0.14),
        Mode(2.57, 0.35, 0.16),
        Mode(3.93, 0.45, 0.3),
        Mode(6.3, 0.2, 0.07),
        Mode(9.2, 0.16, 0.08),
    ),
    attack=0.0008,
    ring=0.05,
)
# The modes of a drumskin, which goes slack as it settles.
CUSHION = Timbre((Mode(1.59, 0.4, 0.6), Mode(2.14, 0.25, 0.4)), 0.003, ring=0.028, rise=-0.04)
# A splash is heard by the bubble that it traps, whose pitch rises as it nears the surface.
BUBBLE = Timbre((Mode(1.7, 0.3, 0.5), Mode(2.9, 0.15, 0.3)), 0.002, ring=0.03, rise=0.2)
# Like a celesta. The mode just off the fundamental beats slowly with it, which warms the note.
CHIME = Timbre(
    (
        Mode(1.003, 0.2, 1.0),
        Mode(2, 0.32, 0.5),
        Mode(3, 0.1, 0.3),
        Mode(4, 0.24, 0.16),
        Mode(6.27, 0.1, 0.05),
        Mode(9.9, 0.06, 0.025),
    ),
    attack=0.0015,
    ring=0.34,
)


class Tone(NamedTuple):
    timbre: Timbre
    hertz: float
    # Scales the overtones, which a harder blow brings out.
    brightness: float = 1.0

    @property
    def ring(self) -> float:
        return self.timbre.ring * min(math.sqrt(_USUAL_HERTZ / self.hertz), 2.0)

    @property
    def length(self) -> int:
        return int(_RINGS_HEARD * self.ring * RATE)

    def part(self, first: int, last: int) -> Floats:
        return _synthesised(self)[first:last]


@lru_cache(maxsize=96)
def _synthesised(tone: Tone) -> Floats:
    """Its peak is about 1 at full brightness. The fundamental is as loud at any brightness."""
    wave = _vibration(tone, Mode(1, 1, 1))
    for mode in tone.timbre.overtones:
        if mode.pitch * tone.hertz < _HIGHEST_MODE:
            overtone = _vibration(tone, mode)
            wave[: len(overtone)] += overtone * tone.brightness
    wave *= eased(np.arange(len(wave)), int(tone.timbre.attack * RATE))
    return wave / (1 + total([mode.strength for mode in tone.timbre.overtones]) / 2)


def _vibration(tone: Tone, mode: Mode) -> Floats:
    length = int(tone.length * mode.ring)
    at = np.arange(length)
    time: Floats = at / RATE
    cycles = tone.hertz * mode.pitch * time * (1 + tone.timbre.rise / 2 * time / tone.ring)
    dying = exp(-time / (tone.ring * mode.ring)) * eased(length - at, length // _RINGS_HEARD)
    return mode.strength * dying * sin(TAU * cycles)
