"""Capsules, rings, arcs, holes, and solids of several parts."""

import math
import random

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Fluid, Scene, Solid, Water, block, unit_circle
from verletcli.maths import polygons
from verletcli.maths.geometry import signed_area

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
SHAPES = {
    "capsule": {"size": (80, 30), "capsule": True},
    "upright capsule": {"size": (30, 80), "capsule": True},
    "ring": {"radius": 40, "thickness": 12},
    "arc": {"radius": 40, "thickness": 10, "arc": (0.3, 4)},
    "frame": {"size": (70, 60), "holes": [SQUARE * 12 + (10, 5), SQUARE * 5 - (20, 10)]},
    "hammer": {"parts": [Solid(0, 0, size=(60, 10), angle=0.3), Solid(42, 13, radius=14)]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_its_mass_centre_and_inertia_are_those_of_its_area(shape):
    solid, pitch = Solid(3, 4, angle=0.7, **SHAPES[shape]), 1.3
    places = np.mgrid[-70:70:pitch, -70:70:pitch].reshape(2, -1).T
    arms = np.array([place for place in places if solid.distance_to(*place) < 0]) - (
        solid.x,
        solid.y,
    )
    assert solid.mass == pytest.approx(len(arms) * pitch**2, rel=0.015)
    assert solid.inertia == pytest.approx((arms**2).sum() * pitch**2, rel=0.025)
    assert arms.mean(axis=0) == pytest.approx((0, 0), abs=0.3)


@pytest.mark.parametrize("shape", SHAPES)
def test_it_comes_to_rest_on_the_floor(shape):
    scene = Scene(damping=0.97)
    floor(scene)
    solid = scene.add(Solid(0, -90, angle=1, **SHAPES[shape]))
    run(scene, 12)
    assert min(solid.distance_to(x, 0) for x in np.arange(-150, 150, 0.5)) == pytest.approx(
        0, abs=0.2
    )
    assert scene.energy(kinetic_only=True) == 0


@pytest.mark.parametrize("liquid", ["water", "fluid"])
def test_a_capsule_floats_half_under(liquid):
    scene = Scene(walls=(0, 0, 240, 300))
    is_water = liquid == "water"
    scene.add(Water(200, waves=0) if is_water else Fluid(block((0, 200), (240, 300), 6)))
    log = scene.add(Solid(120, 170, size=(100, 40), capsule=True, density=0.5))
    run(scene, 5)
    assert log.y == pytest.approx(200 if is_water else 204 - log.mass / 240, abs=4)


@pytest.mark.parametrize("shape", [{"radius": 8}, {"size": (20, 16)}])
@pytest.mark.parametrize("speed", [60, 900])
def test_nothing_catches_where_a_capsules_side_meets_its_end(speed, shape):
    scene = Scene(damping=1)
    scene.add(Solid(0, 20, size=(240, 40), capsule=True, fixed=True))
    puck = scene.add(Solid(0, -8, friction=0, **shape))
    puck.vx = speed
    while puck.x < 90:
        assert (puck.vx, puck.y) == pytest.approx((speed, -8), abs=0.01)
        scene.step(DT / 4)


@pytest.mark.parametrize("seed", range(4))
def test_a_ball_bounces_in_a_ring_as_in_a_true_circle(seed):
    scene, pick = Scene(gravity=0, damping=1), random.Random(seed)
    scene.add(Solid(0, 0, radius=160, thickness=4, fixed=True))
    ball = scene.add(Solid(pick.uniform(20, 120), 0, radius=6, restitution=1, friction=0))
    ball.vx, ball.vy = pick.uniform(-500, 500), pick.uniform(300, 900)
    before = ball.x * ball.vy, math.hypot(ball.vx, ball.vy)
    run(scene, 10)
    after = ball.x * ball.vy - ball.y * ball.vx, math.hypot(ball.vx, ball.vy)
    assert after == pytest.approx(before, rel=0.01)


def test_a_ball_loops_the_loop_and_keeps_its_energy():
    scene = Scene(damping=1)
    scene.add(Solid(0, 0, radius=120, thickness=10, fixed=True))
    ball = scene.add(Solid(0, 100, radius=10, friction=0))
    ball.vx = 800
    before = scene.energy()
    run(scene, 5)
    assert scene.energy() == pytest.approx(before, rel=0.01)


def test_a_fixed_arc_turns_about_its_circles_centre_and_lets_a_ball_out_of_its_gap():
    scene = Scene()
    drum = scene.add(Solid(0, 0, radius=80, thickness=6, arc=(-1, 4), fixed=True))
    ball, drum.spin = scene.add(Solid(0, 60, radius=8, friction=0)), 1
    run(scene, 2)
    assert (drum.x, drum.y, ball.y) == pytest.approx((0, 0, 66), abs=0.3)
    run(scene, 2)
    assert ball.y > 200


def test_a_hole_and_a_cup_hold_what_is_put_in_them():
    scene = Scene(damping=0.99)
    floor(scene)
    letter = scene.add(Solid(0, -50, corners=unit_circle(24) * 50, holes=[unit_circle(16) * 35]))
    sides = [Solid(x, -30, size=(6, 60)) for x in (-30, 30)]
    cup = scene.add(Solid(200, -3, parts=[Solid(0, 0, size=(66, 6)), *sides]))
    inside = scene.add(Solid(0, -50, radius=8)), scene.add(Solid(200, -90, size=(20, 20)))
    run(scene, 4)
    assert [scene.touching(each) for each in inside] == [[letter], [cup]]
    assert [each.y for each in inside] == pytest.approx([-23, -16], abs=1)


@pytest.mark.parametrize("seed", range(30))
def test_the_pieces_round_any_holes_are_convex_and_cover_the_area(seed):
    pick = random.Random(seed)

    def blob(radius):
        count = pick.randint(8, 14) if radius > 50 else pick.randint(3, 9)
        if seed % 3 == 0:
            return SQUARE * radius * 0.9
        return unit_circle(count) * [[pick.uniform(0.75, 1) * radius] for _ in range(count)]

    cells = pick.sample([(x, y) for x in (-40, 0, 40) for y in (-40, 0, 40)], pick.randint(1, 9))
    outline, holes = blob(130), [(blob(18) + cell)[::-1] for cell in cells]
    areas = [signed_area(piece) for piece in polygons.convex_pieces(outline, holes)]
    assert min(areas) > 0
    assert sum(areas) == pytest.approx(sum(map(signed_area, [outline, *holes])))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": 10, "thickness": 10}, "less than its radius"),
        ({"radius": 10, "arc": (0, 1)}, "needs a thickness"),
        ({"radius": 10, "thickness": 2, "arc": (0, 180)}, "at most 2π"),
        ({"size": (9, 9), "thickness": 2}, "needs a radius"),
        ({"radius": 9, "capsule": True}, "needs a size"),
        ({"radius": 9, "holes": [SQUARE]}, "give a thickness"),
        ({"size": (9, 9), "holes": SQUARE}, "a list of outlines"),
        ({"size": (9, 9), "holes": [SQUARE + 4]}, "inside the outline"),
        ({"size": (9, 9), "holes": [SQUARE * 3, SQUARE]}, "clear of the other holes"),
        ({"parts": []}, "one or more solids"),
        ({"parts": [Solid(0, 0, radius=1, fixed=True)]}, "must not be fixed"),
    ],
)
def test_a_shape_that_cannot_be_gets_a_clear_error(options, message):
    with pytest.raises(ValueError, match=message):
        Solid(0, 0, **options)


@pytest.mark.parametrize("is_ring_first", [False, True])
@pytest.mark.parametrize("radius", [20, 60])
def test_a_hoop_rolls_down_a_slope_as_its_inertia_says(radius, is_ring_first):
    scene = Scene(gravity=(300, 800), damping=1)
    hoop = Solid(0, -radius, radius=radius, thickness=4, friction=1)
    tiles = [Solid(x, 10, size=(200, 20), fixed=True) for x in range(0, 1000, 200)]
    for solid in [hoop, *tiles] if is_ring_first else [*tiles, hoop]:
        scene.add(solid)
    heights = run(scene, 3, lambda: hoop.y)
    assert hoop.vx == pytest.approx(900 / (1 + hoop.inertia / hoop.mass / radius**2), rel=0.002)
    assert np.ptp(heights) < 0.1


def test_two_rings_bounce_as_two_balls_do():
    ends = []
    for wall in ({}, {"thickness": 5}):
        scene = Scene(gravity=0, damping=1)
        a, b = (
            scene.add(Solid(x, y, radius=30, restitution=1, friction=0, **wall))
            for x, y in ((0, 0), (100, 25))
        )
        a.vx = 200
        run(scene, 1)
        ends.append((a.vx, a.vy, b.vx, b.vy))
    assert ends[1] == pytest.approx(ends[0], abs=1)
