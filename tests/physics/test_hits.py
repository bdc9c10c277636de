"""Hits, touching, sensors and rays."""

import math
import random

import pytest
from scenes import DT, floor, run

from verletcli.kit import Fluid, Mesh, Scene, Solid, Water, block, chain, ring


def hits_over(scene, seconds):
    """Each hit, with its time from the start."""
    found = []
    for step in range(round(seconds / DT)):
        scene.step(DT)
        found += [hit._replace(time=step * DT + hit.time) for hit in scene.hits]
    return found


@pytest.mark.parametrize("rate", [None, 120])
def test_each_of_100_bounces_is_reported_once(rate):
    scene = Scene(damping=1, substep_rate=rate)
    ground, ball = floor(scene), scene.add(Solid(7, -60, radius=10, restitution=1))
    fall, speed = math.sqrt(2 * 50 / 900), math.sqrt(2 * 900 * 50)
    hits = hits_over(scene, 200 * fall)
    assert [(hit.a, hit.b) for hit in hits] == [(ball, ground)] * 100
    for number, hit in enumerate(hits):
        assert hit.speed == pytest.approx(speed, rel=0.002)
        assert hit.impulse == pytest.approx(2 * ball.mass * speed, rel=0.002)
        assert hit.time == pytest.approx((2 * number + 1) * fall, rel=0.002)
        assert (hit.x, hit.y) == pytest.approx((7, 0), abs=0.1)


@pytest.mark.parametrize("restitution", [0, 0.1])
@pytest.mark.parametrize("height", [20, 33, 47, 80])
@pytest.mark.parametrize(
    "shape", [{"radius": 10}, {"size": (50, 20)}, {"size": (50, 20), "capsule": True}]
)
def test_a_dead_landing_is_one_hit_however_long_it_then_rests(shape, height, restitution):
    scene = Scene(damping=1)
    ground = floor(scene)
    body = scene.add(Solid(0, -10 - height, restitution=restitution, **shape))
    hit, *later = hits_over(scene, 3)
    speed = math.sqrt(2 * 900 * height)
    assert hit.speed == pytest.approx(speed, rel=0.01)
    assert hit.impulse == pytest.approx((1 + restitution) * body.mass * speed, rel=0.02)
    assert [each.speed < 0.11 * speed for each in later] in ([], [True] * bool(restitution))
    assert (scene.touching(body), scene.touching(ground)) == ([ground], [body])


def test_collisions_count_out_pi():
    scene = Scene(gravity=0, damping=1, walls=(0, -50, 9000, 50))
    scene.add(Solid(100, 0, radius=10, restitution=1, friction=0))
    scene.add(Solid(200, 0, radius=10, restitution=1, friction=0, density=100)).vx = -200
    hits = hits_over(scene, 8)
    assert [hit.b is None for hit in hits] == [False, True] * 15 + [False]


def test_hits_come_in_order_of_time():
    scene = Scene(damping=1)
    floor(scene)
    balls = [scene.add(Solid(30 * n, -60 + 0.1 * n, radius=10, restitution=0.5)) for n in range(9)]
    assert [hit.a for hit in hits_over(scene, 0.4)] == balls[::-1]


def test_a_resting_heap_reports_nothing_while_bodies_come_and_go():
    scene = Scene(walls=(0, 0, 200, 400))
    for n in range(12):
        scene.add(Solid(30 + 45 * (n % 4), 380 - 41 * (n // 4), size=(40, 40)))
    scene.add(chain((20, 270), (180, 270), 12, mass=20))
    run(scene, 2)
    for _ in range(60):
        far = scene.add(Solid(100, 20, radius=3))
        scene.solids[0].friction = random.Random(_).uniform(0.4, 0.5)
        scene.step(DT)
        assert scene.hits == []
        scene.remove(far)


def test_rolling_round_a_bowl_or_growing_on_the_floor_is_one_contact():
    scene = Scene(damping=1)
    scene.add(Solid(0, -500, radius=110, thickness=10, arc=(0, math.pi), fixed=True))
    scene.add(Solid(90 * math.cos(0.5), -500 + 90 * math.sin(0.5), radius=10))
    floor(scene)
    ball, hits = scene.add(Solid(0, -10, radius=10)), []
    for _ in range(240):
        ball.radius += 0.02
        hits += hits_over(scene, DT)
    assert len(hits) == 2


def test_a_board_may_remove_what_was_hit():
    scene = Scene(gravity=0, damping=1)
    bricks = [
        scene.add(Solid(50 * n, 0, size=(10, 40), fixed=True, sensor=True)) for n in range(1, 6)
    ]
    ball = scene.add(Solid(0, 0, radius=5))
    ball.vx, eaten = 900, []
    for _ in range(30):
        scene.step(DT)
        for hit in scene.hits:
            scene.remove(hit.b)
            eaten.append(hit.b)
    assert (eaten, scene.solids, scene.touching(ball)) == (bricks, [ball], [])


MOVERS = {
    "solid": lambda: Solid(0, -60, radius=8, restitution=0),
    "point": lambda: Mesh([(0, -60)], mass=50),
    "jelly": lambda: ring((0, -70), 15, 12, pressure=1, mass=20),
    "fluid": lambda: Fluid(block((-9, -70), (9, -52))),
}
TARGETS = {
    "solid": lambda: Solid(0, 10, size=(400, 20), fixed=True),
    "sensor": lambda: Solid(0, 1, size=(400, 2), fixed=True, sensor=True),
    "mesh": lambda: chain((-200, 2), (200, 2), 5),
    "water": lambda: Water(0, waves=0),
}


@pytest.mark.parametrize("target", [*TARGETS, "wall"])
@pytest.mark.parametrize("mover", MOVERS)
def test_every_kind_of_body_hits_every_other(mover, target):
    scene = Scene(damping=1, walls=(-300, -300, 300, 0) if target == "wall" else None)
    body = scene.add(MOVERS[mover]())
    other = scene.add(TARGETS[target]()) if target in TARGETS else None
    if target == "mesh":
        other.pin(range(5))
    while not scene.hits:
        scene.step(DT)
    (hit,) = scene.hits
    assert {id(hit.a), id(hit.b)} == {id(body), id(other)}
    assert (hit.y, hit.speed) == (pytest.approx(0, abs=3), pytest.approx(310, abs=45))
    assert (hit.impulse > 0) == (target not in ("sensor", "water"))
    if other is not None:
        assert (scene.touching(body), scene.touching(other)) == ([other], [body])


@pytest.mark.parametrize("rate", [None, 60])
@pytest.mark.parametrize("shape", [{"radius": 1}, {"radius": 12}, {"size": (3, 3)}])
@pytest.mark.parametrize("start", [-300, -311, -337])
def test_a_fast_body_trips_a_thin_sensor_and_is_not_slowed(start, shape, rate):
    scene = Scene(gravity=0, damping=1, substep_rate=rate)
    gate = scene.add(Solid(0, 0, size=(2, 100), fixed=True, sensor=True))
    body = scene.add(Solid(start, 5, **shape))
    body.vx = 3000
    (hit,) = hits_over(scene, 0.3)
    assert (hit.a, hit.b, body.vx, hit.impulse) == (body, gate, 3000, 0)
    assert (hit.x, hit.y, hit.speed) == pytest.approx((-1, 5, 3000))
    assert hit.time == pytest.approx((-1 - body.half_width - start) / 3000)


@pytest.mark.parametrize(("miss", "count"), [(0.1, 0), (-0.1, 1)])
def test_a_graze_trips_a_sensor_and_a_near_miss_does_not(miss, count):
    scene = Scene(gravity=0, damping=1)
    scene.add(Solid(0, 0, radius=5, fixed=True, sensor=True))
    scene.add(Solid(-207, 25 + miss, radius=20)).vx = 3000
    assert len(hits_over(scene, 0.3)) == count


def test_what_sleeps_in_a_sensor_still_touches_it():
    scene = Scene()
    ground, goal = floor(scene), scene.add(Solid(0, -20, size=(80, 60), fixed=True, sensor=True))
    box = scene.add(Solid(0, -100, size=(20, 20), restitution=0))
    assert [hit.b for hit in hits_over(scene, 4)] == [goal, ground]
    assert (scene.touching(goal), scene.touching(box)) == ([box], [ground, goal])
    box.x = 500
    scene.step(DT)
    assert scene.touching(goal) == []


def test_a_ray_meets_the_first_thing_of_any_kind():
    scene = Scene(walls=(0, 0, 600, 400))
    ball, box = (
        scene.add(Solid(100, 50, radius=20)),
        scene.add(Solid(200, 50, size=(40, 40), angle=math.pi / 4)),
    )
    scene.add(Solid(40, 50, size=(10, 90), sensor=True))
    rope, water = scene.add(chain((300, 0), (300, 100), 4)), scene.add(Water(350, waves=0))
    pool = scene.add(Fluid(block((400, 20), (460, 80))))
    assert scene.ray((10, 62), (590, 62)) == (ball, pytest.approx(84), 62)
    assert scene.ray((100, 50), (590, 50)) == (box, pytest.approx(200 - 20 * math.sqrt(2)), 50)
    assert scene.ray((250, 50), (590, 50)) == (rope, pytest.approx(298), 50)
    assert scene.ray((350, 50), (590, 50)) == (pool, pytest.approx(400, abs=3), 50)
    assert scene.ray((500, 50), (900, 50)) == (None, pytest.approx(600), 50)
    assert scene.ray((500, 50), (500, 390)) == (water, 500, pytest.approx(350))
    assert scene.ray((10, 50), (79, 50)) is None
    ball.y = 200
    assert scene.ray((10, 200), (590, 200)).body is ball


def test_a_lift_trips_a_fixed_sensor_and_the_floor_does_not():
    scene = Scene()
    floor(scene)
    gate = scene.add(Solid(0, -50, size=(4, 120), fixed=True, sensor=True))
    lift = scene.add(Solid(-100, -50, size=(40, 10), fixed=True))
    lift.vx = 100
    assert [hit[:2] for hit in hits_over(scene, 1)] == [(lift, gate)]
    lift.vx = 0
    assert (hits_over(scene, 1), scene.touching(gate)) == ([], [lift])
