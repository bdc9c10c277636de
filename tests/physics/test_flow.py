"""Liquid flows as the textbook says, and then comes to rest."""

import math
import random

import numpy as np
import pytest
from scenes import DT, momentum, run

from verletcli.kit import Fluid, Scene, Solid, block, chain, ring

slow = pytest.mark.slow


def speeds(liquid):
    return np.hypot(*liquid.velocities.T)


def heights(*liquids):
    return [-liquid.points[:, 1].mean() for liquid in liquids]


def fill_round(scene, top_left, bottom_right, spacing=6):
    places = block(top_left, bottom_right, spacing)
    clear = [p for p in places if all(s.distance_to(*p) > 0.4 * spacing for s in scene.solids)]
    return scene.add(Fluid(clear, spacing=spacing))


@pytest.mark.parametrize(
    ("start", "density", "gravity", "spacing"),
    [
        ("water on top", 0.92, 900, 6),
        ("shaken", 0.92, 3000, 9),
        pytest.param("shaken", 0.92, 900, 6, marks=slow),
        pytest.param("side by side", 0.92, 900, 4, marks=slow),
        pytest.param("water on top", 0.5, 200, 4, marks=slow),
    ],
)
def test_the_lighter_liquid_ends_on_top(start, density, gravity, spacing):
    side = 16 * spacing
    places = block((0, -side), (side, 0), spacing).tolist()
    if start == "shaken":
        random.Random(0).shuffle(places)
    elif start == "side by side":
        places.sort()
    scene = Scene(walls=(0, -400, side, 0), gravity=gravity)
    oil = scene.add(Fluid(places[:128], spacing=spacing, density=density))
    water = scene.add(Fluid(places[128:], spacing=spacing))
    run(scene, 20)
    assert heights(oil, water) == pytest.approx([0.75 * side, 0.25 * side], abs=0.03 * side)


@pytest.mark.parametrize(
    ("width", "depth", "gravity", "spacing"),
    [
        (204, 108, 900, 6),
        pytest.param(300, 90, 900, 6, marks=slow),
        pytest.param(400, 120, 3000, 8, marks=slow),
        pytest.param(160, 64, 200, 4, marks=slow),
    ],
)
def test_a_tank_sloshes_at_the_period_of_gravity_waves(width, depth, gravity, spacing):
    scene = Scene(walls=(0, -400, width, 0), gravity=gravity)
    liquid = scene.add(Fluid(block((0, -depth), (width, 0), spacing), spacing=spacing))
    k = math.pi / width
    rate = math.sqrt(gravity * k * math.tanh(k * depth))
    run(scene, 4)
    x, y = k * liquid.points.T
    mode = np.column_stack((np.sin(x) * np.cosh(y), -np.cos(x) * np.sinh(y)))
    liquid.velocities = 0.07 * depth * rate / math.sinh(k * depth) * mode
    sway = run(scene, 3.2 * 2 * math.pi / rate, lambda: liquid.points[:, 0].mean())
    time = np.arange(len(sway)) * DT

    def misfit(ratio, decay):
        wave = np.exp((1j * rate / ratio - decay) * time)
        return np.linalg.lstsq(np.column_stack((wave.real, wave.imag, time * 0 + 1)), sway)[1][0]

    trials = [(r, decay) for r in np.arange(0.85, 1.15, 0.004) for decay in np.arange(0, 1.2, 0.1)]
    assert min(trials, key=lambda trial: misfit(*trial))[0] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("gravity", "spacing"), [(900, 6), pytest.param(2500, 9, marks=slow)])
def test_joined_vessels_level_out(gravity, spacing):
    s = spacing
    scene = Scene(walls=(0, -80 * s, 30 * s, 0), gravity=gravity)
    scene.add(Solid(10.5 * s, -45 * s, size=(s, 80 * s), fixed=True))
    liquid = scene.add(Fluid(block((0, -40 * s), (10 * s, 0), s), spacing=s))
    run(scene, 12)
    x = liquid.points[:, 0] / s
    assert np.sum(x < 10) / 10 == pytest.approx(np.sum(x > 11) / 19, abs=1)


@pytest.mark.parametrize(
    ("gravity", "spacing"),
    [(900, 6), *(pytest.param(*c, marks=slow) for c in [(300, 4), (2500, 9)])],
)
def test_a_jet_leaves_at_torricellis_speed(gravity, spacing):
    s = spacing
    scene = Scene(walls=(0, -70 * s, 150 * s, 50 * s), gravity=gravity)
    for x, y, size in (17.5, 1.5, (35, 3)), (34, -27, (2, 40)), (34, -1, (2, 2)):
        scene.add(Solid(x * s, y * s, size=(size[0] * s, size[1] * s), fixed=True))
    liquid = scene.add(Fluid(block((0, -34 * s), (33 * s, 0), s), spacing=s))
    tick = math.sqrt(s / gravity) / 5

    def share_of_that_speed():
        x, y = liquid.points.T
        in_jet, level = (37 * s < x) & (x < 43 * s), np.sort(y[x < 33 * s])[:33].mean() - s / 2
        return speeds(liquid)[in_jet].mean() / math.sqrt(2 * gravity * (y[in_jet].mean() - level))

    run(scene, 21 * tick, dt=tick)
    assert run(scene, 20 * tick, share_of_that_speed, dt=tick).mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=slow) for n in range(2, 10))])
def test_a_pool_comes_to_rest_round_any_obstacles(seed):
    pick = random.Random(seed)
    spacing = pick.choice([5, 6, 8])
    width, depth = 22 * spacing, 14 * spacing
    scene = Scene(walls=(0, -400, width, 0), gravity=pick.choice([600, 900, 2000]))
    for _ in range(seed % 4):
        size = pick.uniform(2, 70), pick.uniform(2, 40)
        shape = pick.choice([{"size": size}, {"size": size, "angle": 1}, {"radius": size[1] / 2}])
        scene.add(Solid(pick.uniform(0, width), -pick.uniform(0, depth), fixed=True, **shape))
    liquid = fill_round(scene, (0, -depth), (width, 0), spacing)
    run(scene, 15)
    assert speeds(liquid).mean() < 1


@pytest.mark.parametrize("wall", ["solid", "mesh"])
@pytest.mark.parametrize(("gravity", "spacing"), [(900, 6), pytest.param(3000, 9, marks=slow)])
def test_nothing_passes_a_thin_wall_and_nor_does_the_pressure(wall, gravity, spacing):
    scene = Scene(walls=(0, -300, 200, 0), gravity=gravity)
    if wall == "solid":
        scene.add(Solid(100, -150, size=(0.5, 320), fixed=True))
    else:
        scene.add(chain((100, -310), (100, 10), 12)).pin(*range(12))
    deep = scene.add(Fluid(block((0, -280), (90, -60), spacing), spacing=spacing))
    puddle = scene.add(Fluid(block((104, -36), (200, 0), spacing), spacing=spacing))
    run(scene, 2)
    lopsided = run(scene, 2, lambda: puddle.points[:, 0].mean()).mean()
    assert deep.points[:, 0].max() < 100 < puddle.points[:, 0].min()
    assert lopsided == pytest.approx(151, abs=2)


def test_a_cloth_holds_liquid_and_its_pins_bear_the_weight():
    scene = Scene()
    sling = scene.add(chain((-100, 0), (100, 0), 24, slack=1.6, mass=20))
    ropes = [scene.hinge(sling.at(end), tuple(sling.points[end])) for end in (0, -1)]
    liquid = scene.add(Fluid(block((-36, 20), (36, 80))))
    run(scene, 6)
    lift = run(scene, 2, lambda: sum(abs(rope.force[1]) for rope in ropes)).mean()
    assert lift == pytest.approx(900 * (24 * 20 + 36 * len(liquid.points)), rel=0.02)
    assert len(liquid.points) > 115, "a little spray may miss it"
    assert speeds(liquid).max() < 30


@pytest.mark.parametrize("body", ["jelly", "box"])
def test_a_slug_of_liquid_carries_what_is_in_its_way_and_keeps_their_momentum(body):
    scene = Scene(gravity=0)
    target = ring((60, 0), 25, 16, pressure=1, mass=60) if body == "jelly" else None
    target = scene.add(target or Solid(60, 5, size=(30, 40), angle=0.5))
    liquid = scene.add(Fluid(block((-60, -30), (0, 30))))
    liquid.velocities = (300, 0)
    before = momentum(scene, 60)
    run(scene, 1)
    assert momentum(scene, 60) == pytest.approx(before, abs=1e-6 * before[0])
    if body == "jelly":
        assert target.velocities[:, 0].mean() > 100
        assert np.hypot(*(liquid.points - target.points.mean(axis=0)).T).min() > 15
    else:
        assert target.vx > 100


def test_a_turning_wheel_stirs_a_pool_at_its_own_speed():
    scene = Scene(walls=(0, -600, 240, 0))
    blades = [Solid(0, 0, size=(110, 6), angle=angle) for angle in (0, math.pi / 2)]
    wheel = scene.add(Solid(120, -100, parts=blades))
    scene.hinge(wheel, (120, -100), motor=3)
    liquid = fill_round(scene, (0, -90), (240, 0))
    scene.step(DT)
    before = scene.energy()
    fastest = run(scene, 4, lambda: speeds(liquid).max())
    assert wheel.spin == pytest.approx(3, rel=0.01)
    assert scene.energy() > before
    assert 0.5 < np.median(fastest) / (3 * 55) < 2.5, "about the speed of the blades' tips"
    assert min(wheel.distance_to(*place) for place in liquid.points) > 0


def test_two_liquids_give_a_hit_when_they_meet():
    scene = Scene(gravity=0)
    one, other = (scene.add(Fluid(block((x, 0), (x + 30, 30)))) for x in (0, 80))
    one.velocities = (200, 0)
    hits = []
    for _ in range(30):
        scene.step(DT)
        hits += scene.hits
    assert {hits[0].a, hits[0].b} == {one, other}
    assert hits[0].speed == pytest.approx(200, rel=0.2), "the drop wobbles as it flies"
    assert hits[0].x == pytest.approx(80, abs=8)


@pytest.mark.parametrize("place", [(3, 3), (50, 3)])
@pytest.mark.parametrize("tension", [0.5, 2])
def test_a_drop_falls_from_a_ceiling(place, tension):
    scene = Scene(walls=(0, 0, 100, 100))
    drop = scene.add(Fluid([place], tension=tension))
    run(scene, 2)
    assert drop.points[0, 1] > 90
