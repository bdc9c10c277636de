"""It is Verlet: exact under a steady pull, with a level energy, and never asleep while driven."""

import math

import numpy as np
import pytest
from scenes import floor, run

from verletcli.kit import Fluid, Mesh, Scene, Solid, chain

THROW = np.array((130.0, -420.0))


@pytest.mark.parametrize("dt", [1 / 240, 1 / 60, 0.1])
@pytest.mark.parametrize("gravity", [9.8, 900, -2500])
def test_a_thrown_solid_follows_the_parabola(gravity, dt):
    scene = Scene(gravity=gravity, damping=1)
    box = scene.add(Solid(0, 0, size=(30, 10)))
    (box.vx, box.vy), box.spin = THROW, 3
    start = scene.energy()
    seen = run(scene, 1, lambda: (box.x, box.y, box.vx, box.vy, box.angle, scene.energy()), dt)
    t, pull = dt * np.arange(1, len(seen) + 1)[:, None], np.array((0, gravity))
    assert seen[:, :2] == pytest.approx(THROW * t + pull * t * t / 2, abs=1e-8)
    assert seen[:, 2:4] == pytest.approx(THROW + pull * t, abs=1e-8)
    assert seen[:, 4] == pytest.approx(3 * t[:, 0])
    assert seen[:, 5] == pytest.approx(start, rel=1e-10)


@pytest.mark.parametrize(
    "make", [lambda: Mesh([(0, 0)]), lambda: chain((0, 0), (50, 0), 4), lambda: Fluid([(0, 0)])]
)
def test_so_do_points_under_gravity_and_a_push(make):
    scene = Scene(gravity=300, damping=1)
    body = scene.add(make())
    body.velocities, body.push = body.velocities + THROW, (40, -100)
    run(scene, 1)
    assert body.points[0] == pytest.approx(THROW + np.array((20, 100)), abs=1e-6)
    assert body.velocities[0] == pytest.approx(THROW + np.array((40, 200)), abs=1e-6)


def test_what_rests_has_no_speed():
    scene = Scene(damping=1)
    floor(scene)
    box = scene.add(Solid(0, -10, size=(20, 20)))
    assert run(scene, 0.4, lambda: box.vy)[1:] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("join", ["rod", "spring"])
def test_a_swing_has_a_level_energy(join):
    scene = Scene(damping=1)
    bob = scene.add(Solid(200, 0, radius=10))
    getattr(scene, join)((0, 0), bob, **({"stiffness": 20 * bob.mass} if join == "spring" else {}))
    assert run(scene, 5, scene.energy) == pytest.approx(0, abs=0.001 * bob.mass * 900 * 200)


@pytest.mark.parametrize("gravity", [5, 100, 900, 5000])
@pytest.mark.parametrize("degrees", [0.02, 0.3])
def test_a_ball_rolls_down_the_slightest_slope(degrees, gravity):
    scene, angle = Scene(damping=1, gravity=gravity), math.radians(degrees)
    scene.add(Solid(0, 0, size=(4000, 20), angle=angle, fixed=True))
    ball = scene.add(Solid(18 * math.sin(angle), -18 * math.cos(angle), radius=8))
    run(scene, 6)
    assert ball.vx == pytest.approx(2 / 3 * gravity * math.sin(angle) * 6, rel=0.02)


def test_a_ball_that_rolls_up_a_slight_slope_rolls_back():
    scene, angle = Scene(damping=1), 0.002
    scene.add(Solid(0, 0, size=(4000, 20), angle=angle, fixed=True))
    ball = scene.add(Solid(20 * math.sin(angle), -20 * math.cos(angle), radius=10))
    ball.vx, ball.spin = -3, -0.3
    run(scene, 6)
    assert ball.vx == pytest.approx(-3 + 600 * math.sin(angle) * 6, rel=0.02)


@pytest.mark.parametrize("gravity", [0.001, 1])
def test_a_slow_fall_goes_on(gravity):
    scene = Scene(damping=1, gravity=gravity, walls=(-50, -50, 50, 50))
    ball = scene.add(Solid(0, 0, radius=5))
    run(scene, 5)
    assert ball.y == pytest.approx(gravity * 12.5)


def test_a_slow_topple_goes_on():
    scene = Scene(damping=1, gravity=30)
    floor(scene)
    # Tipped just past its corner, which is at the origin.
    angle = math.atan(0.1) + 0.003
    x, y = 50 * math.sin(angle) - 5 * math.cos(angle), -50 * math.cos(angle) - 5 * math.sin(angle)
    pole = scene.add(Solid(x, y, size=(10, 100), angle=angle, friction=1))
    run(scene, 20)
    assert pole.angle == pytest.approx(math.pi / 2, abs=0.01)


def take_away(scene, support):
    scene.remove(support)


def carry_off(scene, support):
    support.x += 5000


def let_through(scene, support):
    support.group = 1


def remove_after_another_change(scene, support):
    scene.add(Solid(900, -10, radius=10))
    scene.positions()
    scene.remove(support)


@pytest.mark.parametrize("change", [take_away, carry_off, let_through, remove_after_another_change])
@pytest.mark.parametrize("fixed", [True, False])
@pytest.mark.parametrize("is_mesh", [True, False])
def test_what_sleeps_falls_when_its_support_goes(is_mesh, fixed, change):
    scene = Scene()
    floor(scene)
    support = scene.add(Solid(0, -30, size=(60, 60), fixed=fixed))
    scene.add(Mesh([(0, -62)], group=1) if is_mesh else Solid(0, -62, radius=2, group=1))
    run(scene, 1.5)
    change(scene, support)
    run(scene, 1.5)
    assert scene.positions()[-2 if change is remove_after_another_change else -1, 1] > -2.1


@pytest.mark.parametrize("speed", [0.1, 1])
def test_a_slow_puck_coasts_on_when_nothing_slows_it(speed):
    scene = Scene(damping=1)
    floor(scene)
    puck = scene.add(Solid(0, -10, size=(20, 20), friction=0))
    puck.vx = speed
    run(scene, 10)
    assert puck.x == pytest.approx(10 * speed)
