"""A scene in metres moves as the same scene in pixels does, and small bodies rest touching."""

import math
import random
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from scenes import DT, run

from verletcli.kit import Fluid, Mesh, Scene, Solid, Water, block, chain, grid, ring, unit_circle


def medley(seed, metre=None):
    """A random scene of every kind of part, most of which keep their default sizes and masses."""
    pick, p = random.Random(seed), 1 / (metre or 1)
    kg = p * p

    def place():
        return p * pick.uniform(40, 360), p * pick.uniform(40, 260)

    def length(low, high):
        return p * pick.uniform(low, high)

    def shape():
        star = unit_circle(10) * np.tile((8 * p, 24 * p), 5)[:, None]
        parts = [Solid(0, 0, size=(40 * p, 6 * p)), Solid(20 * p, 0, radius=9 * p, density=3)]
        return pick.choice([
            {"radius": length(1, 30)}, {"radius": length(4, 20)}, {"corners": star},
            {"size": (length(2, 90), length(2, 40))}, {"size": (length(9, 40), length(9, 40))},
            {"size": (length(5, 70), length(5, 40)), "capsule": True}, {"parts": parts},
            {"radius": 40 * p, "thickness": length(2, 20), "arc": pick.choice([None, (0, 3)])},
        ])  # fmt: skip

    def surface():
        return {"friction": pick.choice([None, 0, 1.5]), "restitution": pick.choice([None, 0, 1])}

    scene = Scene(
        metre=metre,
        gravity=p * pick.choice([0, 500, 900]),
        walls=(0, 0, 400 * p, 300 * p),
        wind=pick.choice([None, None, (300 * p, -50 * p)]),
        substep_rate=pick.choice([None, None, None, 480]),
    )
    ends = [place()]
    for _ in range(pick.randint(3, 9)):
        solid = Solid(*place(), **shape(), **surface(), angle=pick.uniform(0, 6))
        solid.fixed, solid.sensor = pick.random() < 0.2, pick.random() < 0.1
        solid.belt = pick.choice([0, 0, 0, 200 * p])
        if not scene.add(solid).fixed:
            solid.vx, solid.spin = length(-600, 600), pick.uniform(-9, 9)
        ends += [solid, solid.at(solid.x + 2 * p, solid.y + p)]
    for _ in range(pick.choice([0, 0, 1, 2])):
        (x, y), fabric = place(), surface() | {"mass": pick.choice([None, 200 * kg])}
        fabric["passes"] = pick.choice([None, None, 3])
        mesh = pick.choice([
            chain((x, y), place(), 8, slack=1.1, self_collision=pick.random() < 0.5, **fabric),
            ring((x, y), 25 * p, 10, pressure=1, **fabric), Mesh([(x, y)], **fabric),
            grid((x - 20 * p, y - 20 * p), (x + 20 * p, y + 20 * p), 3, 3, **fabric),
        ])  # fmt: skip
        scene.add(mesh).pin(*[0][: pick.randint(0, 1)])
        ends.append(mesh.at(-1))
    if pick.random() < 0.4:
        x, y = place()
        liquid = Fluid(block((x, y), (x + 36 * p, y + 36 * p)), stiffness=pick.choice([1, 12]))
        liquid.pour(place(), (0, 100 * p))
        scene.add(liquid)
    if pick.random() < 0.3:
        scene.add(Water(200 * p))
    for _ in range(pick.randint(0, 4)):
        join = pick.choice([
            scene.rod, scene.rope, scene.weld, scene.wheel, partial(scene.slider, seek=30 * p),
            partial(scene.spring, stiffness=9000 * kg, damping=50 * kg),
            partial(scene.hinge, limits=(-1, 1)), partial(scene.hinge, motor=3),
            partial(scene.pulley, over=(place(), place())),
        ])  # fmt: skip
        with suppress(ValueError):  # Those two ends cannot take that joint.
            join(*pick.sample(ends, 2))
    return scene


def played(scene, steps):
    """Places and energies in pixels, while a hand drags something and then throws it."""
    metre, seen = scene.metre or 1, []
    for step in range(steps):
        if step == 10:
            scene.hold(200 / metre, 150 / metre)
        scene.drag((190 + step) / metre, 150 / metre)
        if step == 20:
            scene.let_go(300 / metre, 0)
        scene.step(DT)
        hits = [(hit.x, hit.y, hit.speed) for hit in scene.hits]
        seen += [scene.positions() * metre, np.array(hits) * metre, scene.energy() * metre**4]
    return seen


@pytest.mark.filterwarnings("ignore:this scene takes")
@pytest.mark.parametrize("seed", range(24))
def test_a_scene_in_metres_has_the_very_bits_of_one_in_pixels(seed):
    # Scaling by a power of four rounds nothing, even under a square root.
    metre = (64, 1024, 1 / 4)[seed % 3]
    for a, b in zip(played(medley(seed), 45), played(medley(seed, metre), 45), strict=True):
        assert np.array_equal(a, b)


@pytest.mark.filterwarnings("ignore:this scene takes")
@pytest.mark.parametrize("seed", range(100, 108))
def test_any_other_scale_differs_only_by_rounding(seed):
    pixels, metres = medley(seed), medley(seed, 50)
    run(pixels, 3 * DT), run(metres, 3 * DT)
    assert metres.positions() * 50 == pytest.approx(pixels.positions(), abs=0.01)


def test_a_crowd_in_metres_has_the_very_bits_of_one_in_pixels():
    def settled(metre):
        p = 1 / (metre or 1)
        scene = Scene(metre=metre, gravity=900 * p, walls=(0, 0, 200 * p, 200 * p))
        for n in range(300):
            shape = {"radius": 3 * p} if n % 3 else {"size": (6 * p, 6 * p)}
            scene.add(Solid((8 + n % 20 * 9 + n % 7 / 9) * p, (195 - n // 20 * 8) * p, **shape))
        run(scene, 1.5)
        return scene.positions() / p

    assert np.array_equal(settled(None), settled(64))


def test_a_throw_on_earth_has_the_textbooks_path_and_joules():
    scene = Scene(metre=50)
    ball = scene.add(Solid(1, 0, radius=0.1, mass=0.5))
    ball.vx, ball.vy = 3.5, -7
    assert scene.energy() == pytest.approx(0.5 * (3.5**2 + 7**2) / 2)
    run(scene, 1)
    assert (ball.x, ball.y) == pytest.approx((4.5, -7 + 9.81 / 2))
    assert scene.energy() == pytest.approx(0.5 * (3.5**2 + 7**2) / 2)


def test_a_block_at_rest_bears_its_weight_in_newtons():
    scene = Scene(metre=200, walls=(0, 0, 3, 2))
    crate = scene.add(Solid(1, 1.9, size=(0.2, 0.2), mass=2))
    run(scene, 1)
    assert crate.contact_force == pytest.approx((0, -2 * 9.81), abs=1e-3)


@pytest.mark.parametrize("metre", [None, 1, 100, 5000])
@pytest.mark.parametrize("side", [0.3, 0.02])
@pytest.mark.parametrize("is_round", [False, True])
def test_small_bodies_rest_touching(metre, side, is_round):
    scene = Scene(metre=metre, gravity=9.81, walls=(0, 0, 20 * side, 10 * side))
    shape = {"radius": side / 2} if is_round else {"size": (side, side)}
    stack = [scene.add(Solid(10 * side, side * (8.9 - 1.6 * n), **shape)) for n in range(3)]
    run(scene, 3)
    assert 10 * side - stack[-1].y + side / 2 == pytest.approx(3 * side, rel=0.015)


def test_a_small_body_that_rolls_slowly_does_not_fall_asleep():
    scene = Scene(gravity=9.81, damping=0.999, walls=(0, 0, 10, 1))
    ball = scene.add(Solid(1, 0.9, radius=0.1))
    ball.vx, ball.spin = 1, 10
    run(scene, 3)
    assert ball.vx == pytest.approx(0.999**180, rel=0.01)


def test_curves_are_cut_as_finely_as_they_are_drawn():
    def shapes(p):
        bowl = {"radius": 150 * p, "thickness": 8 * p, "arc": (0, math.pi)}
        yield Solid(0, 0, **bowl, fixed=True)
        yield Solid(0, 0, size=(40 * p, 200 * p), capsule=True)
        yield Solid(0, 0, parts=[Solid(0, 0, **bowl), Solid(0, 0, radius=90 * p)])

    for pixels, metres in zip(shapes(1), shapes(1 / 50), strict=True):
        assert Scene(metre=50).add(metres).outline() * 50 == pytest.approx(pixels.outline())


def test_a_block_that_was_changed_needs_a_spacing_in_metres():
    for points in (block((0, 0), (2, 1)) + 1, np.concatenate([block((0, 0), (2, 1))] * 2)):
        with pytest.raises(ValueError, match=r"give each one a spacing.*0\.12"):
            Scene(metre=50).add(Fluid(points))


def test_the_metre_is_checked_and_cannot_change():
    with pytest.raises(ValueError, match="metre must be"):
        Scene(metre=0)
    with pytest.raises(AttributeError, match="when you make the scene"):
        Scene(metre=50).metre = 20
