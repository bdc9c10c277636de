"""Boards that make sounds, and ways to hear them."""

import subprocess

import numpy as np
from helpers import program

from verletcli.kit import Board, Scene, Solid, Speaker
from verletcli.options.render import RenderRequest
from verletcli.options.source import check_options
from verletcli.rendering.soundtrack import Soundtrack
from verletcli.rendering.timing import timing_for
from verletcli.sources.opening import open_source

RATE = 48_000
TINY = {"size": "32x20", "fps": 10}


def mixed(source, start=None, duration=1, speed=None, **options):
    """What an encoder is given, as a left and a right row from -1 to 1. It needs no PyAV."""
    opened, blocks = open_source(source, check_options(options)), []
    timing = timing_for(
        opened, RenderRequest({"start": start, "duration": duration, "speed": speed})
    )
    track = Soundtrack(opened, timing, None, [blocks.append])
    opened.watch(opened.simulation())
    track.finish()
    return np.concatenate(blocks, axis=1) / 32768


def ffmpeg(*arguments):
    command = [program("ffmpeg"), "-v", "error", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def heard(path):
    """FFmpeg's decoding. It is in floats, which keep a peak that is over 1."""
    return np.frombuffer(ffmpeg("-i", path, "-f", "f32le", "-"), "<f4").reshape(-1, 2).T


def onsets(samples, level=0.02):
    """The times at which it passes `level` after at least 50 ms below it."""
    loud = np.flatnonzero(np.abs(samples).max(axis=0) > level)
    return loud[np.diff(loud, prepend=-RATE) > RATE // 20] / RATE


def during(samples, first, last):
    return samples[:, round(first * RATE) : round(last * RATE)]


def loudness(samples):
    return np.sqrt(np.mean(np.square(samples)))


def pitch(samples):
    return np.abs(np.fft.rfft(samples.sum(axis=0), 4 * RATE)).argmax() / 4


def throw(x=320, radius=16, speed=400, **more):
    """A ball that hits the floor once, at 0.255 s."""
    scene = Scene(walls=(0, -1000, 640, 400), gravity=0, damping=1)
    scene.add(Solid(x, 400 - radius - 0.255 * speed, radius=radius, **more)).vy = speed
    return scene


def rally():
    """A ball that goes to and fro for ever, out of time with the steps and the frames."""
    scene = Scene(walls=(0, 0, 640, 400), gravity=0, damping=1)
    scene.add(Solid(320, 200, radius=16, restitution=1)).vx = 731
    return scene


def hit_times(scene, seconds):
    times = []
    for step in range(round(seconds * 60)):
        scene.step(1 / 60)
        times += [step / 60 + hit.time for hit in scene.hits]
    return np.array(times)


def board_that(plays, scene=Scene, knocks=1):
    """A board that calls `plays` with its speaker when it is built."""

    class Playing(Board):
        def build(self):
            self.add(scene())
            plays(self.add(Speaker(knocks=knocks)))

    return Playing
