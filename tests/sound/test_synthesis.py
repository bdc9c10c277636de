"""Tones are made a chunk at a time."""

from itertools import pairwise

import numpy as np
import pytest

from verletcli.sound import synthesis
from verletcli.sound.mixer import MixedTrack, Mixer
from verletcli.sound.synthesis import CHIME, RATE, Timbre, Tone


@pytest.mark.parametrize("cuts", [(1, 4095, 4096, 4097, 9000), (8192, 12288), (11111,)])
def test_a_pure_tone_is_a_dying_sine_wherever_it_is_cut(cuts):
    tone = Tone(Timbre((), attack=0.001, decay=0.1), 440)
    samples = np.concatenate([tone.part(*span) for span in pairwise((0, *cuts, tone.length))])
    time = np.arange(tone.length) / RATE
    true, unfaded = np.sin(2 * np.pi * 440 * time) * np.exp(-time / 0.1), slice(48, RATE // 2)
    assert len(samples) == tone.length
    assert samples[unfaded] == pytest.approx(true[unfaded], abs=1e-9)


def test_each_of_many_ringing_pitches_is_made_once(monkeypatch):
    made, vibration = [], synthesis._vibration
    monkeypatch.setattr(
        synthesis, "_vibration", lambda *mode: made.append(mode) or vibration(*mode)
    )
    mixer = Mixer()
    for n in range(120):
        mixer.add(Tone(CHIME, 3000.5 + n), n, 0.01, 0.01)
    assert len(list(MixedTrack(mixer, 0, 12_000).blocks())) == 3
    assert len(made) == len(set(made)) > 120
