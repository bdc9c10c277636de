"""The sound that hits make by themselves."""

import hashlib
import tracemalloc

import numpy as np
import pytest
from hearing import (
    board_that,
    during,
    hit_times,
    loudness,
    mixed,
    onsets,
    pitch,
    rally,
    throw,
)
from helpers import lines

import verletcli
from verletcli.kit import Board, Camera, Scene, Solid, Water, ring


@pytest.mark.slow
def test_a_harder_hit_is_louder():
    by_speed = [loudness(mixed(throw(speed=speed))) for speed in (60, 150, 400, 1000)]
    assert (np.diff(20 * np.log10(by_speed)) > 3).all()
    finely = [loudness(mixed(throw(speed=speed))) for speed in range(40, 1000, 20)]
    assert (np.diff(finely) > 0).all()
    assert loudness(mixed(throw(density=20))) > 1.2 * by_speed[2]


def test_a_larger_body_is_lower():
    pitches = [pitch(mixed(throw(radius=radius))) for radius in (4, 8, 16, 32, 64)]
    assert (np.diff(np.log2(pitches)) < -0.5).all()


def balance(samples):
    left, right = map(loudness, samples)
    return (right - left) / (right + left)


def test_a_hit_is_heard_where_it_is_seen():
    class Aside(Board):
        def build(self):
            self.add(throw(x=200))
            self.add(Camera((100, 350), zoom=2.6))

    left, middle, right = (balance(mixed(throw(x), field="640x400")) for x in (60, 320, 580))
    assert (left, middle) == pytest.approx((-right, 0), abs=1e-3)
    assert right > 0.4
    assert balance(mixed(Aside)) == pytest.approx(right, abs=1e-3)
    assert balance(mixed(throw(200), field="640x400", crop="0,0,220,400")) > 0.4


def test_a_hit_far_out_of_the_picture_is_faint():
    class Away(Board):
        def build(self):
            self.add(throw())
            self.add(Camera((2500, 200)))

    assert 0 < loudness(mixed(Away)) < loudness(mixed(throw())) / 20


def test_what_rests_or_only_senses_is_silent_and_a_warning_says_why():
    scene = Scene(walls=(0, 0, 640, 400))
    for level in range(8):
        scene.add(Solid(100, 385 - 30 * level, size=(30, 30)))
    scene.add(Solid(200, 380, radius=20)).vx = 100
    scene.add(Solid(260, 380, radius=10, fixed=True, sensor=True))
    with pytest.warns(verletcli.VerletWarning, match="silent, because scene has no hits"):
        assert not mixed(scene, duration=2).any()


def test_a_heap_falls_silent_as_it_settles():
    scene = Scene(walls=(0, 0, 200, 400))
    for n in range(60):
        scene.add(Solid(20 + 26 * (n % 7) + n % 3, 100 + 26 * (n // 7), radius=12))
    samples = mixed(scene, duration=5)
    assert loudness(during(samples, 0, 1)) > 0.02
    assert not during(samples, 4, 5).any()


def test_soft_things_and_water_sound_too():
    soft, wet = Scene(walls=(0, 0, 640, 400)), Scene()
    soft.add(ring((320, 300), 40, 16, pressure=1))
    wet.add(Water(300))
    wet.add(Solid(320, 224, radius=16, density=3))
    for scene in (soft, wet):
        assert onsets(mixed(scene))[0] == pytest.approx(0.38, abs=0.03)


@pytest.mark.parametrize(("start", "speed"), [(0, 1), (2, 1), (0, 0.25), (1, 2)])
def test_it_follows_the_start_and_the_speed_and_keeps_its_pitch(start, speed):
    hits = hit_times(rally(), start + 2)
    samples = mixed(rally(), start=start, duration=2, speed=speed)
    assert samples.shape == (2, 96_000 / speed)
    assert onsets(samples) == pytest.approx((hits[hits > start] - start) / speed, abs=0.001)
    assert pitch(samples) == pytest.approx(523, abs=3)


def test_a_scene_that_is_stepped_several_times_or_not_at_all_gives_each_hit_once():
    class Careful(Board):
        def build(self):
            self.scene = self.add(rally())

        def step(self):
            # It stops in the step of its second hit.
            for _ in range(4 if self.time < 1.249 else 0):
                self.scene.step(self.dt / 4)

    samples = mixed(Careful, duration=2)
    assert onsets(samples) == pytest.approx(hit_times(rally(), 2), abs=0.001)
    assert not during(samples, 1.7, 2).any()


def test_a_rewind_is_quiet_and_then_all_begins_again():
    board = board_that(lambda speaker: speaker.note("C3"), throw)
    samples = mixed(board, script=lines("wait 0.3s", "reset over 1s"), duration=2)
    assert loudness(during(samples, 0.25, 0.3)) > 0.05
    rewinds, ends = 17 / 60, 77 / 60
    assert not during(samples, rewinds + 0.05, ends).any()
    again = during(samples, ends + 0.01, ends + rewinds)
    assert again == pytest.approx(during(samples, 0.01, rewinds), abs=1e-3)


def test_there_is_no_click_at_the_ends_the_joins_or_a_reset():
    """A click is a jump in the slope. A low note has next to none of its own after its attack."""
    board = board_that(lambda speaker: speaker.note("C2", volume=4))
    whole = mixed(board, start=0.1, duration=1)
    cut = mixed(board, start=0.1, duration=1, script=lines("wait 0.5s", "reset over 1s"))
    for samples in (whole, cut):
        assert np.abs(samples).max() > 0.6
        assert np.abs(np.diff(np.pad(samples[0], 2), 2)).max() < 0.001


@pytest.mark.slow
def test_a_longer_track_takes_no_more_memory():
    def peak(seconds):
        tracemalloc.start()
        verletcli.render(rally(), "a.webm", sound=True, duration=seconds, size="32x20", fps=5)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    # The 15 s would be 2.9 MB, even as 16-bit samples.
    assert peak(17) - peak(2) < 400_000


def test_the_samples_are_the_same_on_every_machine():
    def shower():
        scene = Scene(walls=(0, 0, 640, 400), damping=0.99)
        for n in range(12):
            scene.add(Solid(30 + 40 * n, 200 - 60 * (n % 3), radius=4 + 2 * n, restitution=0.6))
        scene.add(ring((590, 200), 30, 12, pressure=1))
        scene.add(Water(390))
        return scene

    board = board_that(lambda speaker: speaker.note("F#4", (100, 0), volume=3, delay=0.6), shower)
    samples = (mixed(board, duration=2) * 32768).astype("<i2")
    assert hashlib.sha256(samples.tobytes()).hexdigest()[:16] == "57467f4729535cfd"
