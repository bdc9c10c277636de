"""Taps and drains."""

import copy

import numpy as np
import pytest
from scenes import DT, run

from verletcli.kit import Fluid, Scene, Solid, Water, block, chain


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


@pytest.mark.parametrize("moved", ["tap", "walls"])
def test_a_tap_outside_the_walls_is_refused_and_nothing_is_lost(moved):
    scene = Scene(walls=(0, 0, 200, 400))
    tap = scene.add(Fluid()).pour((100, 10), (0, 200))
    run(scene, 0.2)
    twin = copy.deepcopy(scene)
    if moved == "tap":
        tap.at = (100, -10)
    else:
        scene.walls = (0, 20, 200, 400)
    with pytest.raises(ValueError, match=r"the tap at \(100, -?10\) is outside the scene's walls"):
        scene.step(DT)
    tap.at, scene.walls = (100, 10), twin.walls
    for each in (scene, twin):
        run(each, 0.2)
    assert scene.positions() == pytest.approx(twin.positions())
    tap.at, tap.open = (100, -10), False
    scene.step(DT)


@pytest.mark.parametrize(("gravity", "y"), [((0, 3000), 0), ((-3000, 0), 0), ((0, 3000), 20_000)])
def test_a_stream_that_falls_away_stops_growing(gravity, y):
    scene = Scene(gravity=gravity, damping=1, substep_rate=240)
    water = scene.add(Fluid())
    water.pour((0, y), np.divide(gravity, 30), width=6)
    counts = run(scene, 7, lambda: len(water.points))
    assert np.ptp(counts[-90:]) <= 2
    assert np.abs(water.points - (0, y)).max() == pytest.approx(4800, abs=210)


def test_a_wall_blocks_the_part_of_a_tap_that_is_behind_it():
    scene = Scene(walls=(0, 0, 200, 400), gravity=0)
    water = scene.add(Fluid())
    water.pour((0, 50), (0, 200), width=24)
    run(scene, 1)
    assert len(water.points) * 36 == pytest.approx(12 * 200, rel=0.1)


def falling_blob(anchor="ledge"):
    scene = Scene(gravity=9000, damping=1, substep_rate=240)
    blob = scene.add(Fluid([(0, 4000), (100, 4900), (200, 3800)]))
    if anchor == "ledge":
        scene.add(Solid(-500, 0, size=(10, 10), fixed=True))
    elif anchor == "pin":
        scene.add(chain((-500, 0), (-500, 50), 2)).pin(0)
    return scene, blob


@pytest.mark.parametrize("anchor", ["ledge", "pin"])
def test_particles_that_fell_away_come_back_in_a_rewind(anchor):
    scene, blob = falling_blob(anchor)
    states = []
    for count in (3, 2, 0):
        assert len(blob.points) == count
        states.append(([array.copy() for array in scene.state()], blob.points.copy()))
        run(scene, 0.3 if count == 3 else 1.5)
    for state, points in (states[1], states[0], states[2], states[1]):
        scene.restore(state)
        assert np.array_equal(blob.points, points)
    assert blob._serials.tolist() == [0, 2]


@pytest.mark.parametrize("reason", ["nothing left behind", "push", "wind", "water"])
def test_particles_stay_if_they_left_nothing_or_could_come_back(reason):
    scene, blob = falling_blob(None if reason == "nothing left behind" else "ledge")
    if reason == "push":
        blob.push = (0, -1)
    elif reason == "wind":
        scene.wind = (0, 9000)
    elif reason == "water":
        scene.add(Water(1e6))
    run(scene, 2)
    assert len(blob.points) == 3
    assert blob.points[:, 1].min() > 6000
