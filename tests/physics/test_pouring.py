"""Taps and drains."""

import numpy as np
import pytest
from scenes import DT, run

from verletcli.kit import Fluid, Scene, block


@pytest.mark.parametrize(("width", "speed", "spacing"), [(18, 200, 6), (10, 330, 4), (3, 90, 6)])
def test_a_tap_pours_its_width_times_its_speed(width, speed, spacing):
    scene = Scene(walls=(0, 0, 200, 400))
    water = scene.add(Fluid(spacing=spacing))
    tap = water.pour((100, 50), (0, speed), width=width)
    run(scene, 3)
    assert len(water.points) * spacing**2 == pytest.approx(width * speed * 3, rel=0.025)
    tap.open, poured = False, len(water.points)
    run(scene, 3)
    assert len(water.points) == poured
    assert 400 - water.points[:, 1].mean() == pytest.approx(
        poured * spacing**2 / 400, rel=0.1, abs=2
    )


def test_a_jet_flies_along_a_parabola():
    scene = Scene(damping=1)
    jet = scene.add(Fluid(spacing=4, tension=0))
    jet.pour((0, 0), (300, -400))
    run(scene, 1)
    x, y = jet.points.T
    assert np.median(y - (-400 * x / 300 + 450 * (x / 300) ** 2)) == pytest.approx(0, abs=4)


def test_a_tap_in_a_full_tank_backs_up():
    scene = Scene(walls=(0, 0, 60, 60), damping=0.99)
    water = scene.add(Fluid())
    water.pour((30, 20), (0, 200))
    counts = run(scene, 6, lambda: len(water.points))
    assert counts[-1] < 200


def test_a_drain_empties_a_pool_and_the_hand_may_still_be_in_it():
    scene = Scene(walls=(0, 0, 100, 100))
    pool = scene.add(Fluid(block((0, 70), (100, 100))))
    pool.drain((0, 90), (100, 100))
    scene.hold(50, 0)
    run(scene, 3)
    assert (pool.points.shape, pool.clusters(), scene.positions().shape) == ((0, 2), 0, (0, 2))


def test_a_rewind_takes_back_what_was_poured_and_returns_what_was_drained():
    scene = Scene(walls=(0, 0, 100, 200))
    water, states = scene.add(Fluid()), []
    water.pour((50, 20), (0, 200))
    water.drain((0, 190), (30, 200))
    for _ in range(90):
        states.append(([array.copy() for array in scene.state()], water.points.copy()))
        scene.step(DT)
    for state, points in states[::-11] + states[:1]:
        scene.restore(state)
        assert np.array_equal(scene.positions(), points)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda fluid: fluid.pour((0, 0), (0, 0)), "nothing would flow"),
        (lambda fluid: fluid.pour((0, 0), 5), "velocity must be an"),
        (lambda fluid: fluid.pour((0, 0), (0, 9), width=-1), "width must be"),
        (lambda fluid: fluid.drain((9, 9), (0, 0)), "room in it"),
    ],
)
def test_bad_plumbing_gets_a_clear_error(make, message):
    with pytest.raises(ValueError, match=message):
        make(Fluid())
