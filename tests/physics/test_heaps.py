"""Islands so large that their still parts keep their manifolds through a step."""

import os
import pickle
import subprocess
import sys

import numpy as np

from verletcli.kit import Scene, Solid
from verletcli.physics.kernels.heaps import SMALLEST_HEAP

ACROSS, SIDE = 30, 20
STEP_A_PICKLE = """
import pickle, sys
scene = pickle.load(sys.stdin.buffer)
for _ in range(3):
    scene.step(1 / 60)
sys.stdout.buffer.write(scene.positions().tobytes())
"""


def heap(*, has_balls):
    """Rows that fill the width between two walls, and stand on the floor at y = 0."""
    scene = Scene(walls=(0, -1000, ACROSS * SIDE + 1, 0), damping=1)
    for index in range(SMALLEST_HEAP + 10):
        row, place = divmod(index, ACROSS)
        shape = {"radius": SIDE / 2} if has_balls and index % 3 else {"size": (SIDE, SIDE)}
        scene.add(Solid((place + 0.5) * SIDE + 0.5, -(row + 0.5) * SIDE, **shape))
    return scene


def test_a_heap_stands_where_it_was_built():
    scene = heap(has_balls=False)
    before = scene.positions()
    scene.run_ahead(2)
    assert np.abs(scene.positions() - before).max() < 0.25


def test_a_shot_does_not_sink_into_a_still_heap():
    scene = heap(has_balls=False)
    top = scene.positions()[:, 1].min()
    shot = scene.add(Solid(15.5 * SIDE + 0.5, top - 200, radius=8))
    shot.vy = 2000
    for _ in range(30):
        scene.step(1 / 60)
        assert shot.y < top - SIDE / 2 - 8 + 1


def test_a_pickled_heap_steps_to_the_same_bits_interpreted():
    scene = heap(has_balls=True)
    scene.run_ahead(0.2)
    told = subprocess.check_output(
        [sys.executable, "-c", STEP_A_PICKLE],
        input=pickle.dumps(scene),
        env=os.environ | {"VERLETCLI_INTERPRET": "1"},
    )
    for _ in range(3):
        scene.step(1 / 60)
    assert told == scene.positions().tobytes()
