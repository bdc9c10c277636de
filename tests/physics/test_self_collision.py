"""Ropes and rings that collide with themselves."""

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Scene, chain, ring


def crossings(points):
    start, along = points[:-1], np.diff(points, axis=0)

    def side(ends):
        offset = ends - start[:, None]
        return along[:, None, 0] * offset[..., 1] - along[:, None, 1] * offset[..., 0]

    straddles = side(start) * side(points[1:]) < 0
    return np.count_nonzero(np.triu(straddles & straddles.T, 2))


@pytest.mark.parametrize(
    ("lean", "count", "thickness", "height"),
    [(0, 60, 6, 10), (15, 100, 4, 300), (5, 120, 10, 50), (8, 30, 4, 50)],
)
def test_a_dropped_rope_piles_up_and_never_passes_through_itself(lean, count, thickness, height):
    scene = Scene()
    floor(scene)
    options = {"thickness": thickness, "friction": 0.8, "self_collision": True}
    rope = scene.add(chain((0, -height), (lean, -height - 400), count, **options))
    for _ in range(round(10 / DT)):
        scene.step(DT)
        assert crossings(rope.points) == 0
    assert 2 * thickness < -rope.points[:, 1].min() < 120
    assert np.abs(rope.velocities).max() < 10


@pytest.mark.parametrize("collides", [False, True])
def test_a_limp_ring_lies_on_itself(collides):
    scene = Scene()
    floor(scene)
    loop = scene.add(ring((0, -70), 60, 40, thickness=6))
    scene.step(DT)
    loop.self_collision = collides
    run(scene, 4)
    assert (loop.points[30, 1] < -8) == collides


def test_a_rope_that_starts_in_a_tangle_comes_to_rest():
    scene = Scene(walls=(0, 0, 640, 600))
    rope = scene.add(chain((398, -150), (404, 200), 60, self_collision=True))
    run(scene, 20)
    assert not rope.velocities.any()
