"""Sound in finished files, as FFmpeg and Chromium decode them."""

import base64
import random
from pathlib import Path

import numpy as np
import pytest
from hearing import (
    RATE,
    TINY,
    board_that,
    during,
    ffmpeg,
    heard,
    hit_times,
    loudness,
    onsets,
    rally,
    throw,
)
from helpers import SMALL

import verletcli
from verletcli.kit import Board, Scene, Solid, Speaker

VIDEOS = ["a.mp4", "a.webm"]


@pytest.mark.slow
def test_each_sound_starts_within_10_ms_of_its_hit_to_the_end_of_a_minute():
    verletcli.render(rally(), VIDEOS, sound=True, duration=60, size="32x20")
    hits = hit_times(rally(), 60)
    assert hits[-1] > 59
    for video in VIDEOS:
        samples = heard(video)
        assert onsets(samples) == pytest.approx(hits, abs=0.01)
        assert samples.shape[1] / RATE == pytest.approx(60, abs=0.022)


def downpour():
    scene = Scene(walls=(0, -2000, 6100, 400))
    for n in range(500):
        radius = 2 + n % 4
        scene.add(Solid(20 + 12 * n, 380 - radius, radius=radius, density=500)).vy = 3000
    return scene


@pytest.mark.slow
@pytest.mark.parametrize("din", ["balls", "notes", "noise", "buzz"])
def test_nothing_clips(din):
    ffmpeg("-f", "lavfi", "-i", "anoisesrc=d=1:seed=1,volume=8", "noise.wav")
    ffmpeg("-f", "lavfi", "-i", "aevalsrc=sgn(sin(1400*t)):d=0.7", "buzz.wav")
    source = {
        "balls": downpour(),
        "notes": board_that(lambda s: [s.note(100 + 37 * n, volume=4) for n in range(60)]),
        "noise": board_that(lambda s: s.play(Path("noise.wav"), (0, 0), volume=4)),
        "buzz": board_that(lambda s: s.play(Path("buzz.wav"), (0, 0), volume=4)),
    }[din]
    verletcli.render(source, VIDEOS, sound=True, duration=1, **TINY)
    for video in VIDEOS:
        assert 0.2 < np.abs(heard(video)).max() < 1


@pytest.mark.slow
def test_the_pictures_are_those_of_a_silent_clip_and_only_a_clip_with_sound_has_a_track():
    verletcli.render(rally(), VIDEOS, sound=True, duration=1, **TINY)
    verletcli.render(rally(), ["b.mp4", "b.webm"], duration=1, **TINY)
    for loud, quiet in zip(VIDEOS, ["b.mp4", "b.webm"], strict=True):
        assert np.array_equal(*(list(verletcli.Clip(video)) for video in (loud, quiet)))
        assert b"audio" in ffmpeg("-i", loud, "-f", "framecrc", "-")
        assert b"audio" not in ffmpeg("-i", quiet, "-f", "framecrc", "-")


@pytest.mark.slow
def test_the_track_is_the_same_for_any_jobs_frame_rate_or_other_outputs(cli):
    tracks = []
    for more in (
        "--jobs 1",
        "--jobs 2",
        "--fps 0.5",
        "--fps 120",
        "--out b.gif --max-size 1MB --out c.png --at 3 --sheet d.png --caption Hi",
    ):
        cli(f"render collide --sound --start 0.5 --duration 2 --out a.mp4 {more}", *SMALL)
        tracks.append(heard("a.mp4"))
    assert loudness(tracks[0]) > 0.02
    assert all(np.array_equal(track, tracks[0]) for track in tracks)


@pytest.mark.slow
def test_a_board_that_never_runs_alike_still_sounds_as_it_looks():
    class Chancy(Board):
        def build(self):
            self.add(Scene())
            delays.append(random.uniform(0.1, 0.9))
            self.add(Speaker()).note("C5", delay=delays[-1])

    delays = []
    verletcli.render(Chancy, "a.mp4", sound=True, duration=1, **TINY)
    assert onsets(heard("a.mp4")) == pytest.approx(delays, abs=0.01)


@pytest.mark.slow
def test_the_end_of_a_loop_leads_into_its_start():
    """The note is still ringing where the loop starts, and has died away where it ends."""
    board = board_that(lambda speaker: speaker.note("C6", delay=0.3), rally, knocks=0)
    done = verletcli.render(board, "a.webm", sound=True, seamless=True, start=0.4, duration=1.5)
    samples = heard("a.webm")
    assert "crossfade" in done.notes[0]
    assert samples.shape[1] / RATE == pytest.approx(1.5, abs=0.002)
    assert loudness(during(samples, 1, 1.1)) < loudness(during(samples, 0, 0.01)) / 20
    assert loudness(samples[:, -480:]) == pytest.approx(loudness(samples[:, :480]), rel=0.15)


def test_what_cannot_have_sound_says_so(cli):
    brief = ("--sound", "--duration", "0.5", *SMALL)
    assert "MP4 or WebM output; GIF has no" in cli("render collide --out a.gif", *brief, code=2).err
    assert "a still has no sound" in cli("render collide --sound --out a.png", code=2).err
    assert not list(Path().iterdir())
    assert "a.gif is silent" in cli("render collide --out a.gif --out a.mp4", *brief).err
    assert "a.gif is a file" in cli("render a.gif --sound --out b.mp4", code=2).err
    assert "domino has no scene" in cli("render domino", *brief).err
    assert Path("domino.mp4").exists()


def test_a_transparent_clip_with_sound_is_a_webm():
    done = verletcli.render(throw(), sound=True, background="transparent", duration=0.5, **TINY)
    assert done.paths == (Path("scene.webm"),)
    assert verletcli.Clip("scene.webm", background="transparent")[0][0, 0, 3] == 0


PLAY_AND_DECODE = """async (url) => {
  const video = Object.assign(document.createElement("video"), { src: url, muted: true });
  await video.play();
  await new Promise((onended, onerror) => Object.assign(video, { onended, onerror }));
  const bytes = await (await fetch(url)).arrayBuffer();
  const sound = await new OfflineAudioContext(2, 1, 48000).decodeAudioData(bytes);
  return [video.webkitAudioDecodedByteCount, [0, 1].map((side) => [...sound.getChannelData(side)])];
}"""


@pytest.mark.parametrize("video", VIDEOS)
def test_chromium_plays_it_and_hears_each_hit_on_time(tab, video):
    verletcli.render(rally(), video, sound=True, duration=1.5, **TINY)
    encoded = base64.b64encode(Path(video).read_bytes()).decode()
    played, samples = tab.evaluate(PLAY_AND_DECODE, f"data:video/{video[2:]};base64,{encoded}")
    assert played > 0
    assert onsets(np.array(samples)) == pytest.approx(hit_times(rally(), 1.5), abs=0.01)
