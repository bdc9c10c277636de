"""Pushes, kicks, gravity in any direction, attraction, and the forces that a board can read."""

import math

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Fluid, Mesh, Scene, Solid, block, chain


def test_a_push_is_exact_and_lasts_until_it_is_set_again():
    scene = Scene(gravity=0, damping=1)
    ball = scene.add(Solid(0, 0, radius=5))
    run(scene, 1)
    ball.push = np.array((100.0, -40.0))
    run(scene, 2)
    assert (ball.x, ball.y, ball.vx) == pytest.approx((200, -80, 200))
    ball.push[0] = -100
    run(scene, 1)
    ball.push = None
    run(scene, 1)
    assert (ball.vx, ball.vy) == pytest.approx((100, -120))


def test_a_kick_changes_momentum_and_spin_at_once():
    box, upright = Solid(0, 0, size=(40, 20)), Solid(0, 0, size=(40, 20), fixed_rotation=True)
    for solid in (box, upright):
        solid.kick((0, 8000), at=(20, 0))
    assert (box.vy, box.spin) == pytest.approx((10, 20 * 8000 / box.inertia))
    assert (upright.vy, upright.spin) == (10, 0)


def test_a_solid_that_cannot_turn_slides_on_its_corner():
    scene = Scene()
    floor(scene)
    box = scene.add(Solid(0, -80, size=(20, 60), angle=0.5, fixed_rotation=True))
    run(scene, 2)
    assert box.angle == 0.5
    box.fixed_rotation = False
    run(scene, 3)
    assert box.angle == pytest.approx(math.pi / 2, abs=0.01)


def test_gravity_may_point_any_way():
    scene = Scene(gravity=(300, -400), damping=1)
    ball, point = scene.add(Solid(0, 0, radius=5)), scene.add(Mesh([(100, 0)]))
    energy = run(scene, 1, scene.energy)
    assert (ball.x, ball.y, *point.points[0]) == pytest.approx((150, -200, 250, -200))
    assert np.ptp(energy) < 1e-9 * scene.energy(kinetic_only=True)


def test_liquid_floats_things_against_a_sideways_gravity():
    scene = Scene(gravity=(900, 0), walls=(0, 0, 300, 200))
    scene.add(Fluid(block((180, 0), (300, 200), 8), spacing=8))
    cork = scene.add(Solid(150, 100, size=(40, 80), density=0.5))
    run(scene, 5)
    assert cork.x == pytest.approx(176, abs=5)


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize("eccentricity", [0.3, 0.7])
def test_keplers_period_and_the_energy_hold_over_20_orbits(eccentricity, is_fixed):
    scene = Scene(gravity=0, damping=1, attraction=3000)
    axis, sun = 150, scene.add(Solid(0, 0, radius=20, density=4, fixed=is_fixed))
    planet = scene.add(Solid(axis * (1 + eccentricity), 0, radius=5))
    pull = 3000 * (sun.mass + planet.mass * (not is_fixed))
    planet.vy = math.sqrt(pull / axis * (1 - eccentricity) / (1 + eccentricity))
    period, before = math.tau * math.sqrt(axis**3 / pull), scene.energy()
    seen = run(scene, 20.25 * period, lambda: (planet.y - sun.y, scene.energy()))
    laps = np.flatnonzero((seen[:-1, 0] < 0) & (seen[1:, 0] >= 0))
    assert len(laps) == 20
    assert laps[-1] * DT == pytest.approx(20 * period, rel=0.002)
    assert seen[:, 1] == pytest.approx(before, rel=0.002)


def test_three_bodies_keep_to_the_figure_of_eight():
    """Chenciner and Montgomery's orbit, with Simó's starting values."""
    size, pace, scene = 150, 2, Scene(gravity=0, damping=1)
    x, y, vx, vy = 0.97000436, -0.24308753, -0.93240737, -0.86473146
    starts = np.array([(x, y), (-x, -y), (0, 0)]) * size
    for start, share in zip(starts, (-0.5, -0.5, 1), strict=True):
        star = scene.add(Solid(*start, radius=6))
        star.vx, star.vy = vx * share * size * pace, vy * share * size * pace
    scene.attraction, period = size**3 * pace**2 / star.mass, 6.32591398 / pace
    run(scene, 5 * period, dt=period / 200)
    assert scene.positions() == pytest.approx(starts, abs=0.002 * size)


@pytest.mark.parametrize("seconds", [0.3, 3])
@pytest.mark.parametrize("friction", [0, 0.2, 1])
def test_the_forces_on_a_slope(friction, seconds):
    scene, angle = Scene(damping=1), 0.4
    c, s = math.cos(angle), math.sin(angle)
    slope = scene.add(Solid(0, 0, size=(9000, 20), angle=angle, fixed=True))
    box = scene.add(Solid(20 * s, -20 * c, size=(40, 20), angle=angle, friction=friction))
    run(scene, seconds)
    (x, y), weight = box.contact_force, box.mass * 900
    assert x * s - y * c == pytest.approx(weight * c, rel=0.002)
    assert -x * c - y * s == pytest.approx(weight * min(friction * c, s), abs=0.002 * weight)
    assert slope.contact_force == pytest.approx((-x, -y))


def test_a_floor_weighs_all_that_lies_on_it_awake_or_asleep():
    scene = Scene()
    ground = floor(scene)
    boxes = [scene.add(Solid(0, -15 - 30 * level, size=(30, 30))) for level in range(3)]
    scene.add(chain((100, -2), (200, -2), 10, mass=30))
    roller = scene.add(Solid(-100, -10, radius=10))
    run(scene, 3)
    roller.push = (-20, 0)
    scene.add(Solid(5000, 0, radius=1))
    run(scene, 0.5)
    assert ground.contact_force[1] == pytest.approx(900 * (2700 + 300 + roller.mass), rel=0.005)
    assert boxes[0].contact_force[1] == pytest.approx(-900 * 900, rel=0.005)


@pytest.mark.parametrize("seconds", [0.4, 30])
@pytest.mark.parametrize("kind", ["rod", "rope", "hinge", "weld", "slider"])
def test_a_joint_bears_the_weight_that_hangs_from_it(kind, seconds):
    scene = Scene()
    ball = scene.add(Solid(0, 100, radius=10))
    joint = getattr(scene, kind)(ball, (0, 0))
    run(scene, seconds)
    assert joint.force == pytest.approx((0, -900 * ball.mass), abs=0.002 * 900 * ball.mass)


def test_a_whirled_rod_pulls_with_the_centripetal_force():
    scene = Scene(gravity=0, damping=1)
    ball = scene.add(Solid(100, 0, radius=10))
    rod, ball.vy = scene.rod(ball, (0, 0)), 300
    run(scene, 1)
    assert math.hypot(*rod.force) == pytest.approx(ball.mass * 300**2 / 100, rel=0.002)


def test_a_springs_force_follows_hookes_law():
    scene = Scene(damping=0.9)
    ball = scene.add(Solid(0, 100, radius=10))
    spring = scene.spring((0, 0), ball, stiffness=20_000)
    run(scene, 5)
    assert spring.force[1] == pytest.approx(20_000 * (ball.y - 100), rel=0.002)
