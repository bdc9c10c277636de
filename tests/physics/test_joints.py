"""Rods, ropes, springs and hinges, against closed forms."""

import math

import numpy as np
import pytest
from scenes import floor, run

from verletcli.board.joint_renderer import joint_shapes
from verletcli.kit import Scene, Solid, chain
from verletcli.physics.body import Spot
from verletcli.physics.joints import Joint


def period_of(swing, dt):
    before = np.flatnonzero(np.diff(np.sign(swing)))
    crossings = before + swing[before] / (swing[before] - swing[before + 1])
    return 2 * np.diff(crossings).mean() * dt


def rods(scene, count):
    last = (0, 0)
    for n in range(1, count + 1):
        scene.rod(last, last := scene.add(Solid(100 * n, 0, radius=10, group=1)))


def hinged_bars(scene, count):
    last = (0, 0)
    for n in range(count):
        bar = scene.add(Solid(100 * n + 50, 0, size=(100, 10)))
        scene.hinge(last, last := bar, at=(100 * n, 0))


def links(scene, count):
    scene.add(chain((0, 0), (100 * count, 0), count + 1)).pin(0)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("build", [rods, hinged_bars, links])
def test_pendulums_keep_their_energy(build, count):
    scene = Scene(damping=1)
    build(scene, count)
    total, kinetic = run(scene, 30, lambda: (scene.energy(), scene.energy(kinetic_only=True))).T
    assert np.abs(total).max() < 0.01 * kinetic.max()


def test_a_small_swing_has_its_period_and_never_falls_asleep():
    scene = Scene(damping=1)
    scene.rod((0, 0), bob := scene.add(Solid(1, 300, radius=9)))
    swing = run(scene, 30, lambda: bob.x)
    assert period_of(swing, 1 / 60) == pytest.approx(2 * math.pi * math.sqrt(300 / 900), rel=0.001)
    assert swing[-240:].max() == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("dt", [0.033, 1 / 60, 0.0071, 0.001])
@pytest.mark.parametrize("period", [0.15, 1])
def test_a_springs_period_at_any_step(period, dt):
    scene = Scene(damping=1)
    bob = scene.add(Solid(0, 200, radius=10))
    scene.spring((0, 0), bob, stiffness=bob.mass * (2 * math.pi / period) ** 2)
    sag = 900 * (period / 2 / math.pi) ** 2
    swing = run(scene, 6, lambda: bob.y - 200 - sag, dt)
    assert period_of(swing, dt) == pytest.approx(period, rel=0.005)
    assert swing[len(swing) // 2 :].max() == pytest.approx(sag, rel=0.02)


def test_a_damped_spring_dies_away_at_its_rate():
    scene = Scene(damping=1, gravity=0)
    bob = scene.add(Solid(100, 0, radius=10))
    scene.spring((0, 0), bob, stiffness=bob.mass * 400, damping=bob.mass)
    bob.x += 20
    start = scene.energy()
    run(scene, 2)
    assert scene.energy() / start == pytest.approx(math.exp(-2), rel=0.04)


def test_a_rope_goes_slack_where_a_rod_pushes():
    heights = []
    for kind in ("rope", "rod"):
        scene = Scene(damping=1)
        getattr(scene, kind)((0, 0), bob := scene.add(Solid(0, -100, radius=5)))
        run(scene, 1)
        heights.append(bob.y)
    assert heights == pytest.approx([100, -100], abs=0.01)


def test_a_solid_hung_by_a_spot_settles_below_it():
    scene = Scene(damping=0.95)
    box = scene.add(Solid(0, 100, size=(60, 80)))
    scene.rope((30, 0), box.at(30, 60))
    run(scene, 10)
    assert (box.x, box.y) == pytest.approx((30, 60 + 50), abs=0.1)


@pytest.mark.parametrize("swapped", [False, True])
def test_a_hinge_stops_at_its_limits(swapped):
    scene = Scene(damping=1)
    bar = scene.add(Solid(50, 0, size=(100, 10)))
    scene.hinge(*[bar, (0, 0)][:: -1 if swapped else 1], limits=(-0.2, 0.5))
    assert run(scene, 2, lambda: bar.angle).max() == pytest.approx(0.5, abs=1e-3)
    scene.gravity = -900
    assert run(scene, 2, lambda: bar.angle).min() == pytest.approx(-0.2, abs=1e-3)


def test_a_motor_speeds_up_by_its_strength_and_holds_its_speed():
    scene = Scene(damping=1)
    wheel = scene.add(Solid(0, 0, radius=30))
    hinge = scene.hinge(wheel, (0, 0), motor=3, strength=2 * wheel.inertia)
    spins = run(scene, 3, lambda: wheel.spin)
    assert (spins[59], spins[-1]) == pytest.approx((2, 3))
    hinge.motor = -1
    assert run(scene, 3, lambda: wheel.spin)[-1] == pytest.approx(-1)


def test_a_cart_drives_at_the_speed_of_its_wheels():
    scene = Scene(damping=1)
    floor(scene, width=9000)
    cart = scene.add(Solid(0, -25, size=(100, 20)))
    for x in (-40, 40):
        scene.hinge(scene.add(Solid(x, -20, radius=20)), cart, motor=8)
    run(scene, 3)
    assert (cart.vx, cart.y) == pytest.approx((160, -25), abs=0.5)


@pytest.mark.parametrize("mass", [100, 1600, 17_000])
def test_a_rope_holding_far_more_than_its_own_mass_barely_stretches(mass):
    scene = Scene(damping=1)
    rope = scene.add(chain((0, 0), (0, 240), 16))
    rope.pin(0)
    ball = scene.add(Solid(0, 260, radius=20, density=mass / (400 * math.pi)))
    scene.hinge(rope.at(-1), ball, at=(0, 240))
    assert 260 < run(scene, 3, lambda: ball.y).max() < 260 + 0.01 * 240


def test_a_removed_joint_lets_go():
    scene = Scene(damping=1)
    rod = scene.rod((0, 0), bob := scene.add(Solid(0, 50, radius=5)))
    run(scene, 1)
    scene.remove(rod)
    run(scene, 1)
    assert bob.y == pytest.approx(50 + 450, rel=0.005)


def test_a_rod_of_no_length_is_a_rod_that_acts_as_a_hinge():
    scene = Scene()
    arm = scene.add(Solid(40, 0, size=(80, 6)))
    rod = scene.rod(arm.at(0, 0), (0, 0))
    run(scene, 0.5)
    assert (rod.length, *rod.a.place()) == pytest.approx((0, 0, 0), abs=0.01)
    assert arm.angle > 1
    with pytest.raises(ValueError, match="start its ends apart"):
        rod.length = 9


def test_a_kind_of_joint_with_no_kernel_or_no_painter_raises():
    class Slider(Joint):
        kind, _KERNEL = "slider", 99

    scene = Scene()
    joint = scene._join(Slider(Spot(None), Spot(scene.add(Solid(50, 0, radius=5)))))
    with pytest.raises(NotImplementedError, match="joints of kind 99"):
        scene.step(1 / 60)
    with pytest.raises(NotImplementedError, match="a slider has no painter"):
        joint_shapes(joint, None)
