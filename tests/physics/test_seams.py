"""Flush solids, and the pieces of a concave one, are one surface."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from scenes import DT, run

from verletcli.kit import Mesh, Scene, Solid, ring

SHAPES = {"ball": {"radius": 11}, "bead": {"radius": 3}, "box": {"size": (34, 22)}}


def add_floor(scene, cuts, tilt=0.0, **surface):
    """Boxes of unequal depths whose tops lie on one line, tilted about the origin."""
    cos, sin = math.cos(tilt), math.sin(tilt)
    for number, (left, right) in enumerate(pairwise(cuts)):
        x, depth = (left + right) / 2, (40, 12, 25)[number % 3]
        place = x * cos - depth / 2 * sin, x * sin + depth / 2 * cos
        scene.add(Solid(*place, size=(right - left, depth), angle=tilt, fixed=True, **surface))


def random_cuts(pick):
    cuts = [-1500.0]
    while cuts[-1] < 2500:
        cuts.append(cuts[-1] + pick.uniform(4, 90))
    return cuts


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(8))
def test_a_path_on_random_tiles_is_that_on_one_slab(seed, shape):
    pick = random.Random(seed)
    cuts, gravity, tilt = random_cuts(pick), pick.choice([100, 900, 2500]), pick.choice([0, 0.15])
    surface = {"friction": pick.choice([0, 0.3]), "restitution": pick.choice([0, 0.7])}
    height, speed = pick.choice([12, 70]), pick.uniform(-700, 700)

    def path(cuts):
        scene = Scene(damping=1, gravity=gravity, substep_rate=600)
        add_floor(scene, cuts, tilt, **surface)
        body = scene.add(Solid(0, -height, angle=tilt, **SHAPES[shape], **surface))
        body.vx = speed
        return run(scene, 1.2, lambda: (body.x, body.y, body.angle))

    assert path(cuts) == pytest.approx(path([cuts[0], cuts[-1]]), abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_a_point_slides_over_random_tiles_at_its_speed(seed):
    scene = Scene(damping=1)
    add_floor(scene, random_cuts(random.Random(seed)), friction=0)
    point = scene.add(Mesh([(0, -2)], friction=0))
    point.velocities = [(800, 0)]
    path = run(scene, 1, lambda: point.points[0].copy())
    assert path[-1] == pytest.approx((800, -2), abs=0.1)
    assert np.ptp(path[:, 1]) < 0.1


def test_a_soft_body_slides_over_tiles_at_its_speed():
    scene = Scene(damping=1)
    add_floor(scene, random_cuts(random.Random(1)), friction=0)
    jelly = scene.add(ring((0, -32), 30, 16, pressure=1, friction=0))
    jelly.velocities = np.tile((500, 0), (16, 1))
    run(scene, 1.5)
    assert jelly.velocities[:, 0].mean() == pytest.approx(500, rel=0.01)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("offset", [-5, -1, 0, 0.3, 2.5])
def test_what_drops_by_a_seam_bounces_straight_up(shape, offset):
    scene = Scene(damping=1, gravity=2000)
    add_floor(scene, [-90, 0, 70])
    body = scene.add(Solid(offset, -400, restitution=0.9, **SHAPES[shape]))
    run(scene, 0.8)
    assert body.vy < 0
    assert (body.vx, body.spin) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_top_of_a_concave_solid_has_no_seams(shape):
    teeth = [(x, 30 if x % 80 else 70) for x in range(1200, -81, -40)]
    scene = Scene(damping=1)
    top = [(x, 0) for x in range(-80, 1201, 160)]
    scene.add(Solid(0, 0, corners=top + teeth, fixed=True, friction=0))
    body = scene.add(Solid(0, -11.5, friction=0, restitution=0, **SHAPES[shape]))
    body.vx = 900
    run(scene, 1)
    assert (body.vx, body.vy, body.spin) == pytest.approx((900, 0, 0), abs=0.01)


@pytest.mark.parametrize("spin", [0, -2.5])
@pytest.mark.parametrize(("facets", "radius", "speed"), [(90, 6, 900), (240, 20, 250)])
@pytest.mark.slow
def test_a_ball_comes_straight_back_from_inside_a_ring(facets, radius, speed, spin):
    angles = np.linspace(0.02, math.tau - 0.02, facets).tolist()
    rims = ((160, angles), (150, angles[::-1]))
    corners = [(r * math.cos(a), r * math.sin(a)) for r, turn in rims for a in turn]
    for start in range(5):
        scene = Scene(gravity=0, damping=1)
        scene.add(Solid(0, 0, corners=corners, friction=0, fixed=True)).spin = spin
        ball = scene.add(Solid(-1.3 * start, 0, radius=radius, restitution=1, friction=0))
        ball.vx = -speed
        run(scene, 220 / speed)
        # A turning facet moves along its own normal, this fast at its ends, and so bats the ball.
        batting = abs(spin) * 150 * math.sin(math.pi / facets)
        assert math.hypot(ball.vx, ball.vy) == pytest.approx(speed, abs=2.5 * batting + 1e-6)
        # A facet's normal is at most half of its angle from the radius, and a bounce doubles that.
        assert abs(math.atan2(ball.vy, ball.vx)) < 2 * math.tau / facets


@pytest.mark.parametrize("shape", [{"radius": 2}, {"radius": 9}, {"size": (10, 6)}])
@pytest.mark.parametrize("seed", range(3))
def test_what_starts_inside_a_concave_solid_is_pushed_out(seed, shape):
    pick = random.Random(seed)
    reaches = [pick.uniform(130, 200) if n % 2 else pick.uniform(60, 90) for n in range(12)]
    angles = [n * math.tau / 12 for n in range(12)]
    corners = [(r * math.cos(a), r * math.sin(a)) for r, a in zip(reaches, angles, strict=True)]
    for _ in range(4):
        scene = Scene(gravity=0)
        star = scene.add(Solid(0, 0, corners=corners, fixed=True))
        body = scene.add(Solid(pick.uniform(-40, 40), pick.uniform(-40, 40), **shape))
        run(scene, 2)
        assert star.distance_to(body.x, body.y) > 0.9 * min(body.half_width, body.half_height)


@pytest.mark.parametrize("by_angle", [True, False])
@pytest.mark.parametrize(("length", "spin"), [(120, 80), (400, -25), (300, 12)])
def test_a_turned_paddle_bats_a_ball_at_twice_its_own_speed(length, spin, by_angle):
    for start in (0.4, 0.65, 0.9):
        scene = Scene(gravity=0, damping=1)
        paddle = scene.add(Solid(0, 0, size=(length, 3), fixed=True))
        reach, angle = 0.3 * length, math.copysign(start, spin)
        x, y = reach * math.cos(angle), reach * math.sin(angle)
        ball = scene.add(Solid(x, y, radius=3, restitution=1))
        paddle.spin = 0 if by_angle else spin
        for _ in range(math.ceil(1.1 / abs(spin) / DT)):
            if by_angle:
                paddle.angle += spin * DT
            scene.step(DT)
        assert math.hypot(ball.vx, ball.vy) == pytest.approx(2 * abs(spin) * reach, rel=0.03)
