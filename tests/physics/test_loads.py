"""Heavy solids rest on light ones, and thin ones stand."""

import math
import random

import pytest
from scenes import floor, run

from verletcli.kit import Scene, Solid

DEAD = {"friction": 0.6, "restitution": 0}


@pytest.mark.parametrize("gravity", [100, 900, 3000])
@pytest.mark.parametrize(("side", "density"), [(12, 100), (25, 1000), (60, 10_000)])
def test_a_heavy_box_rests_on_a_light_one(side, density, gravity):
    scene = Scene(gravity=gravity)
    floor(scene)
    scene.add(Solid(0, -side / 2, size=(side, side)))
    top = scene.add(Solid(side / 10, -2.5 * side, size=(side, side), density=density))
    run(scene, 4)
    assert (top.x, top.y) == pytest.approx((side / 10, -1.5 * side), abs=0.5)


@pytest.mark.parametrize(("rows", "side", "gravity"), [(4, 40, 900), (7, 16, 300), (8, 30, 900)])
def test_a_pyramid_carries_a_box_100_times_as_dense(rows, side, gravity):
    scene = Scene(damping=1, gravity=gravity)
    floor(scene)
    for row in range(rows - 1):
        for place in range(rows - row):
            x = (place - (rows - row - 1) / 2) * side
            scene.add(Solid(x, -side * (row + 0.5), size=(side, side), **DEAD))
    top = scene.add(Solid(0, -side * (rows + 0.5), size=(side, side), density=100, **DEAD))
    run(scene, 4)
    assert (top.x, top.y) == pytest.approx((0, -side * (rows - 0.5)), abs=1)


@pytest.mark.parametrize(("big", "small", "gravity"), [(120, 8, 900), (300, 20, 200)])
def test_a_slab_with_no_restitution_does_not_bounce_off_small_boxes(big, small, gravity):
    scene = Scene(damping=1, gravity=gravity)
    floor(scene)
    for x in (-0.4 * big, 0.4 * big):
        scene.add(Solid(x, -small / 2, size=(small, small), **DEAD))
    rest = -small - big / 2
    slab = scene.add(Solid(0, rest - 100, size=(big, big), **DEAD))
    run(scene, math.sqrt(200 / gravity) + 0.02)
    assert run(scene, 2, lambda: slab.y) == pytest.approx(rest, abs=1)


@pytest.mark.parametrize(("storeys", "length", "thickness"), [(3, 60, 0.5), (4, 100, 1)])
def test_a_house_of_cards_stands(storeys, length, thickness):
    scene, lean, level = Scene(damping=1), math.radians(22), 0.0
    card = {"friction": 0.8, "restitution": 0}
    floor(scene)
    tall = length * math.cos(lean) + thickness * math.sin(lean)
    wide = length * math.sin(lean) + thickness * math.cos(lean)
    pitch = 2 * wide + 4
    for pairs in range(storeys, 0, -1):
        for pair in range(pairs):
            for way in (-1, 1):
                x, y = (pair - (pairs - 1) / 2) * pitch + way * wide / 2, level - tall / 2
                scene.add(Solid(x, y, size=(thickness, length), angle=-way * lean, **card))
        for roof in range(pairs - 1):
            x, y = (roof - (pairs - 2) / 2) * pitch, level - tall - thickness * (0.5 + roof % 2)
            scene.add(Solid(x, y, size=(pitch + 8, thickness), **card))
        level -= tall + 2 * thickness
    start = scene.positions()
    run(scene, 4)
    assert scene.positions() == pytest.approx(start, abs=4 * thickness + 1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("boxes", [4, 6, 8])
def test_a_nudged_tower_stops_rocking(boxes, seed):
    pick, scene = random.Random(seed), Scene(walls=(0, -400, 640, 358))
    tower = [
        scene.add(Solid(300 + pick.uniform(-1, 1), 335 - 46 * level, size=(46, 46)))
        for level in range(boxes)
    ]
    nudged = pick.choice(tower)
    nudged.vx, nudged.spin = pick.uniform(20, 120), pick.uniform(-1, 1)
    run(scene, 15)
    assert scene.energy(kinetic_only=True) == 0
