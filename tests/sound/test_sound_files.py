"""How the channels of a sound file become stereo."""

import wave
from pathlib import Path

import numpy as np
import pytest

from verletcli.media.video_reader import read_sound

HALF_POWER = 0.5**0.5


def played(*levels):
    with wave.open("a.wav", "wb") as file:
        file.setparams((len(levels), 2, 48000, 0, "NONE", ""))
        file.writeframes(np.tile(np.array(levels, "<i2"), 100).tobytes())
    samples = read_sound(Path("a.wav"), 100)
    assert (samples.shape, samples.dtype) == ((2, 100), np.int16)
    return samples[:, 50].tolist()


def test_mono_is_as_loud_as_stereo():
    assert played(-32768) == played(-32768, -32768) == [-32768, -32768]


@pytest.mark.parametrize("channels", [2, 3, 4, 6, 8])
def test_the_front_pair_keeps_its_level(channels):
    assert played(9000, -3000, *[0] * (channels - 2)) == [9000, -3000]


def test_the_centre_and_surrounds_are_at_half_power_and_the_bass_is_left_out():
    right = pytest.approx([12000 * HALF_POWER, 8000 * HALF_POWER], abs=1)
    assert played(0, 0, 8000, 20000, 4000, 0) == right


def test_a_downmix_that_would_clip_is_turned_down():
    right = 32767 * HALF_POWER / (1 + HALF_POWER)
    assert played(30000, 0, 30000, 0, 0, 0) == pytest.approx([32767, right], abs=1)
