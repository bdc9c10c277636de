"""Scenes of so many solids that each has its own margins, and speed seldom asks for substeps."""

import random

import numpy as np
import pytest
from scenes import DT, assert_steps_alike_interpreted, run

from verletcli.kit import Scene, Solid
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.sweeps import MIN_CROWD

ACROSS, RADIUS = 20, 5
WIDTH = 2 * RADIUS * ACROSS + 1


def add_crowd(scene, **shape):
    """Rows of solids in a tray, whose floor runs from the origin to the right."""
    scene.add(Solid(WIDTH / 2, 10, size=(WIDTH + 40, 20), fixed=True))
    for x in (-10, WIDTH + 10):
        scene.add(Solid(x, -200, size=(20, 400), fixed=True))
    places = (divmod(index, ACROSS) for index in range(MIN_CROWD + 24))
    shape = shape or {"radius": RADIUS}
    return [
        scene.add(Solid((2 * place + 1) * RADIUS + 0.5, -(2 * row + 1) * RADIUS, **shape))
        for row, place in places
    ]


def pairs_in(scene):
    return scene._stepper.layout.contacts.raw.count


def deepest_overlap(balls):
    at = np.array([(ball.x, ball.y) for ball in balls])
    apart = np.linalg.norm(at[:, None] - at, axis=2) + 1e9 * np.eye(len(at))
    return 2 * RADIUS - apart.min()


@pytest.mark.parametrize("shape", [{"radius": 2}, {"size": (4, 4)}])
def test_a_far_bullet_adds_no_substeps_and_few_pairs(shape):
    def cost(speed):
        add_crowd(scene := Scene(damping=1))
        scene.add(Solid(2000, -1000, **shape)).vx = speed
        run(scene, 0.3)
        return scene.substeps(DT), pairs_in(scene)

    substeps, pairs = cost(0)
    assert cost(20_000) == (substeps, pytest.approx(pairs, rel=0.15))


def test_a_bullet_between_far_walls_adds_no_substeps_and_bounces_exactly():
    add_crowd(scene := Scene(gravity=0, damping=1))
    for x in (2000, 2100):
        scene.add(Solid(x, 0, size=(2, 1000), fixed=True))
    bullet = scene.add(Solid(2050, 0, radius=2, restitution=1, friction=0))
    bullet.vx = 9000
    for _ in range(60):
        scene.step(DT)
        assert scene.substeps(DT) == 4
        assert 2002.9 < bullet.x < 2097.1
        assert abs(bullet.vx) == pytest.approx(9000)


@pytest.mark.parametrize("offset", [-5.5, -3, 0, 3, 5.5, 6.5, 9])
def test_a_bullet_leaves_a_far_peg_at_the_true_angle(offset):
    add_crowd(scene := Scene(gravity=0, damping=1))
    scene.add(Solid(3000, 0, radius=3, fixed=True))
    bullet = scene.add(Solid(2000, offset, radius=3, restitution=1, friction=0))
    bullet.vx = 5000
    run(scene, 0.3)
    true = np.pi - 2 * np.arcsin(min(abs(offset) / (6 + TOUCHING), 1))
    assert np.arctan2(abs(bullet.vy), bullet.vx) == pytest.approx(true, abs=1e-6)


@pytest.mark.parametrize("speed", [500, 2000, 20_000])
def test_a_shot_does_not_sink_into_a_crowd_of_boxes(speed):
    boxes = add_crowd(scene := Scene(damping=1), size=(2 * RADIUS, 2 * RADIUS))
    top = boxes[-1].y - RADIUS
    shot = scene.add(Solid(boxes[-10].x, top - 200, radius=3))
    shot.vy = speed
    assert run(scene, 200 / speed + 0.1, lambda: shot.y).max() < top - 3 + 1


@pytest.mark.parametrize("rattles", [False, True])
def test_a_heavy_slab_rests_on_a_crowd_of_light_boxes(rattles):
    boxes = add_crowd(scene := Scene(damping=1), size=(2 * RADIUS, 2 * RADIUS))
    rest = boxes[-1].y - RADIUS - 10
    slab = scene.add(Solid(WIDTH / 2, rest, size=(60, 20), density=50))
    if rattles:
        # A spinning bar on a pin keeps the substeps short.
        bar = scene.add(Solid(1000, 0, size=(80, 6)))
        scene.hinge(bar, (1000, 0))
        bar.spin = 60
    assert np.abs(run(scene, 2, lambda: slab.y) - rest).max() < 1


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_knocked_through_a_thin_wall(seed):
    pick, scene = random.Random(seed), Scene(gravity=0, damping=1)
    for x, y, size in (
        (0, 0, (2, 620)),
        (1, 0, (2, 620)),
        (0.5, -0.5, (620, 2)),
        (0.5, 0.5, (620, 2)),
    ):
        scene.add(Solid(600 * x, 600 * y, size=size, fixed=True))
    balls = []
    for index in range(400):
        radius, density = pick.choice([(2, 1), (5, 1), (10, 20)])
        place = 15 + 30 * (index % 20), 30 * (index // 20) - 285
        balls.append(scene.add(Solid(*place, radius=radius, density=density, restitution=1)))
    for ball in pick.sample(balls, 10 + 10 * seed):
        ball.vx, ball.vy = pick.uniform(-3000, 3000), pick.uniform(-3000, 3000)
    run(scene, 1)
    assert all(0 < ball.x < 600 and abs(ball.y) < 300 for ball in balls)


def test_an_elastic_gas_keeps_its_energy_and_its_balls_apart():
    pick, scene = random.Random(1), Scene(gravity=0, damping=1, walls=(0, 0, 400, 400))
    balls = []
    for index in range(400):
        place = 10 + 20 * (index % 20), 10 + 20 * (index // 20)
        balls.append(scene.add(Solid(*place, radius=RADIUS, restitution=1, friction=0)))
        balls[-1].vx, balls[-1].vy = pick.uniform(-400, 400), pick.uniform(-400, 400)
    before = scene.energy()
    assert run(scene, 1, lambda: deepest_overlap(balls)).max() < RADIUS / 2
    assert scene.energy() == pytest.approx(before, rel=0.01)


def test_a_ball_of_a_crowd_is_spun_by_a_glancing_hit():
    add_crowd(scene := Scene(gravity=0, damping=1))
    # They touch at once, and stick: a third of the sliding speed becomes that of the centres.
    first, second = (
        scene.add(Solid(x, 0, radius=RADIUS, friction=1, restitution=0)) for x in (1000, 1010)
    )
    first.vx, first.vy = 3, 0.6
    scene.step(DT)
    assert (second.vx, second.vy) == pytest.approx((1.5, 0.1), rel=0.01)
    assert (first.spin, second.spin) == pytest.approx((-0.2 / RADIUS,) * 2, rel=0.01)


def poured(seconds):
    scene, balls = Scene(damping=1, walls=(0, 0, 220, 220)), []
    for _ in range(round(seconds / DT)):
        for y in (10, 21, 32) if len(balls) < 390 else ():
            balls.append(scene.add(Solid(10, y, radius=RADIUS, friction=0, restitution=0)))
            balls[-1].vx = 660
        scene.step(DT)
    return scene, balls


def test_a_pour_takes_the_fewest_substeps_and_comes_to_rest_unsquashed():
    scene, balls = poured(2)
    assert scene.substeps(DT) == 4
    scene, balls = poured(8)
    assert max(np.hypot(ball.vx, ball.vy) for ball in balls) < 2
    assert deepest_overlap(balls) < 0.2
    assert pairs_in(scene) < 3.2 * len(balls)


def test_a_pickled_pour_steps_to_the_same_bits_interpreted():
    scene, balls = poured(2)
    for ball in balls[::3]:
        ball.friction = ball.restitution = 0.5
    assert_steps_alike_interpreted(scene)
