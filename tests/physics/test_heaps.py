"""Islands so large that they keep their manifolds through a step, and rescale their impulses."""

import numpy as np
import pytest
from scenes import assert_steps_alike_interpreted

from verletcli.kit import Scene, Solid
from verletcli.physics.kernels.narrowphase import MIN_CACHED_ISLAND

ACROSS, SIDE = 30, 20


def heap(*, has_balls):
    """Rows that fill the width between two walls, and stand on the floor at y = 0."""
    scene = Scene(walls=(0, -1000, ACROSS * SIDE + 1, 0), damping=1)
    for index in range(MIN_CACHED_ISLAND + 10):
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


def pyramid(rows, gravity=900):
    scene = Scene(gravity=gravity, damping=1)
    floor = scene.add(Solid(0, 20, size=(4 * rows * SIDE, 40), fixed=True))
    for row in range(rows):
        for place in range(rows - row):
            x = (place - (rows - row - 1) / 2) * SIDE * 1.05
            scene.add(Solid(x, -(row + 0.5) * SIDE, size=(SIDE, SIDE), friction=0.6))
    return scene, floor


@pytest.mark.parametrize(("rows", "gravity"), [(45, 2000), (60, 900)])
def test_a_deep_pyramid_stops_bouncing_and_its_floor_bears_its_weight(rows, gravity):
    scene, floor = pyramid(rows, gravity)
    boxes = scene.solids[1:]
    weight = gravity * sum(box.mass for box in boxes)
    scene.run_ahead(1.5)
    for _ in range(30):
        scene.step(1 / 60)
        assert floor.contact_force[1] == pytest.approx(weight, rel=0.02)
    assert np.median([np.hypot(box.vx, box.vy) for box in boxes]) < 5
    assert boxes[-1].y == pytest.approx(-(rows - 0.5) * SIDE, rel=0.01)


def test_a_stack_that_is_jammed_under_a_lid_does_not_burst():
    scene = heap(has_balls=False)
    top = scene.positions()[:, 1].min() - SIDE / 2
    lid = scene.add(Solid(ACROSS * SIDE / 2, top - 20, size=(ACROSS * SIDE, 40), fixed=True))
    lid.vy = 0.5
    scene.run_ahead(3)
    assert max(np.hypot(solid.vx, solid.vy) for solid in scene.solids) < 5


@pytest.mark.parametrize("has_balls", [True, False])
def test_a_pickled_heap_steps_to_the_same_bits_interpreted(has_balls):
    scene = heap(has_balls=has_balls)
    scene.run_ahead(0.2)
    assert_steps_alike_interpreted(scene)
