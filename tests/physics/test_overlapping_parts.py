"""Parts of one assembly that overlap as they are joined pass through each other."""

import copy
import math
import pickle
import random

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.kit import Scene, Solid, unit_circle
from verletcli.physics import shapes
from verletcli.physics.solid import overlap


def passing(scene):
    """The pairs that the broad phase leaves out, by the solids' places in the scene."""
    layout = scene._layout()
    first, excluded = layout.bodies.first_excluded, layout.raw.excluded
    rows = range(1, len(scene.solids) + 1)
    return {(a - 1, b - 1) for a in rows for b in excluded[first[a] : first[a + 1]] if a < b}


def cherries(apart=15, **stalk):
    """Two balls, each on a rod from a third."""
    scene = Scene(gravity=0)
    left, right = (scene.add(Solid(x, 100, radius=10)) for x in (0, apart))
    top = scene.add(Solid(0, 0, radius=10, **stalk))
    return scene, scene.rod(left, top), scene.rod(right, top)


def doll(scene, size):
    def limb(x, y, width, height):
        return scene.add(
            Solid(x * size, y * size, size=(width * size, height * size), capsule=True)
        )

    trunk = limb(0, 0, 20, 50)
    for x, y in (-3, -18), (3, -18), (-4, 22), (4, 22):
        upper, lower = limb(x, y + 14, 10, 34), limb(x, y + 42, 9, 34)
        scene.hinge(upper, trunk, at=(x * size, y * size), limits=(-2, 1))
        scene.hinge(lower, upper, at=(x * size, (y + 28) * size), limits=(-0.1, 2))


@pytest.mark.parametrize("size", [0.3, 1, 8])
def test_a_ragdoll_with_no_group_falls_freely(size):
    doll(scene := Scene(gravity=900, damping=1), size)
    before = scene.positions()
    run(scene, 1)
    assert scene.positions() == pytest.approx(before + np.array((0, 450)), abs=1e-3)


# For a size, two solids that just touch, of which the second is to the right.
TOUCHING = {
    "balls": lambda s: (Solid(0, 0, radius=s), Solid(3 * s, 0, radius=2 * s)),
    "boxes": lambda s: (Solid(0, 0, size=(s, s)), Solid(s, 0, size=(s, s))),
    "a corner": lambda s: (
        Solid(0, 0, size=(2 * s, 2 * s), angle=math.pi / 4),
        Solid(s * (1 + math.sqrt(2)), 0, size=(2 * s, 2 * s)),
    ),
    "a ball at a corner": lambda s: (
        Solid(0, 0, size=(2 * s, 2 * s)),
        Solid(1.8 * s, 1.6 * s, radius=s),
    ),
    "capsules": lambda s: (
        Solid(0, 0, size=(4 * s, s), capsule=True),
        Solid(2.5 * s, 0, size=(s, 4 * s), capsule=True),
    ),
    "in a ring": lambda s: (
        Solid(0, 0, radius=5 * s, thickness=s, angle=0.05),
        Solid(3 * s, 0, radius=s),
    ),
    "in a hole": lambda s: (
        Solid(0, 0, size=(6 * s, 6 * s), holes=[Solid(0, 0, size=(4 * s, 4 * s)).outline()]),
        Solid(1.5 * s, 0, size=(s, s)),
    ),
}


@pytest.mark.parametrize("size", [2, 30, 100])
@pytest.mark.parametrize("kind", TOUCHING)
def test_touching_is_not_overlapping_but_a_quarter_of_a_pixel_more_is(kind, size):
    a, b = TOUCHING[kind](size)
    assert (overlap(a, b), overlap(b, a)) == (False, False)
    b.x += 0.25 if kind.startswith("in ") else -0.25
    assert (overlap(a, b), overlap(b, a)) == (True, True)


@pytest.mark.parametrize("size", [1, 100])
def test_bars_that_cross_overlap_and_so_does_a_solid_inside_another(size):
    bar = Solid(0, 0, size=(100 * size, size))
    assert overlap(bar, Solid(30 * size, 20 * size, size=(100 * size, size), angle=1.2))
    assert overlap(bar, Solid(30 * size, 0, radius=size / 4))
    assert overlap(bar, copy.copy(bar))


def test_parts_that_were_clear_go_on_colliding():
    scene, *_ = cherries(apart=30)
    left, right, _ = scene.solids
    right.vx = -60
    assert min(run(scene, 1, lambda: math.dist((left.x, left.y), (right.x, right.y)))) > 19.9


@pytest.mark.parametrize("density", [1, 1000])
def test_a_pile_at_rest_that_is_roped_to_the_floor_stays_on_it(density):
    scene = Scene()
    floor(scene)
    low = scene.add(Solid(0, -10, size=(40, 20)))
    high = scene.add(Solid(0, -30, size=(40, 20), density=density))
    run(scene, 1)
    scene.rope(low, high)
    scene.rope(high, scene.solids[0].at(100, 0))
    run(scene, 1)
    assert (low.y, high.y) == pytest.approx((-10, -30), abs=0.3)


def test_a_fixed_solid_connects_nothing_until_it_is_released():
    scene, *_ = cherries(fixed=True)
    assert passing(scene) == set()
    scene.solids[2].fixed = False
    assert passing(scene) == {(0, 1)}
    scene.solids[2].fixed = True
    scene.rod(scene.add(Solid(0, -50, radius=5)), scene.solids[2])
    assert passing(scene) == {(0, 1)}


def test_a_part_does_not_fight_the_base_of_its_own_machine():
    scene = Scene(gravity=0)
    base = scene.add(Solid(0, 0, size=(100, 20), fixed=True))
    arm, hand = scene.add(Solid(0, -50, radius=5)), scene.add(Solid(30, -10, radius=5))
    stranger = scene.add(Solid(-30, -10, radius=5))
    scene.rod(arm, base)
    scene.rod(hand, arm)
    run(scene, 1)
    assert (hand.x, hand.y) == pytest.approx((30, -10))
    assert stranger.y < -14.8


def test_they_pass_for_as_long_as_they_are_connected():
    scene, _, rod = cherries()
    _, right, top = scene.solids
    assert passing(scene) == {(0, 1)}
    right.x = 60
    scene.rod(scene.add(Solid(0, -50, radius=5)), top)
    assert passing(scene) == {(0, 1)}
    scene.remove(rod)
    assert passing(scene) == set()
    scene.rod(right, top)
    assert passing(scene) == set()


def test_removing_one_of_a_pair_forgets_it():
    scene, *_ = cherries()
    state = scene.state()
    scene.remove(scene.solids[0])
    assert passing(scene) == set()
    scene.restore(state)
    assert passing(scene) == set()


def test_a_rewind_to_before_a_break_brings_the_pair_back():
    scene, _, rod = cherries()
    right = scene.solids[1]
    right.vx = 60
    run(scene, 0.5)
    assert not overlap(*scene.solids[:2])
    state, right.vy, rod.breaks = copy.deepcopy(scene.state()), 500, 1
    scene.step(DT)
    assert rod.broken
    assert passing(scene) == set()
    scene.restore(state)
    assert passing(scene) == {(0, 1)}


@pytest.mark.parametrize("steps", [0, 20])
@pytest.mark.parametrize("twin_of", [copy.copy, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_steps_alike(twin_of, steps):
    doll(scene := Scene(walls=(-300, -300, 300, 100)), 1)
    scene.solids[1].spin = 30
    for _ in range(steps):
        scene.step(DT)
    twin = twin_of(scene)
    for each in scene, twin:
        each.add(Solid(200, 0, radius=5))
        run(each, 0.5)
    assert passing(twin) == passing(scene)
    assert np.array_equal(twin.positions(), scene.positions())


@pytest.mark.parametrize(("dx", "dy"), [(10, 0), (0, 10), (7, 7)])
def test_a_long_chain_tests_each_link_once_and_never_again(dx, dy, monkeypatch):
    scene, tests = Scene(), []
    links = [scene.add(Solid(n * dx, n * dy, radius=6)) for n in range(2000)]
    for n in range(1999):
        scene.hinge(links[n], links[n + 1])
    monkeypatch.setattr(shapes, "overlap", lambda *pair: tests.append(pair))
    scene.state()
    assert len(tests) == 1999
    scene.add(Solid(-50, 0, radius=5))
    scene.remove(scene.joints[1000])
    scene.state()
    assert len(tests) == 1999


@pytest.mark.parametrize("seed", range(20))
def test_overlap_agrees_with_the_distances_from_random_solids_outlines(seed):
    pick = random.Random(seed)
    solids = [solid for make in TOUCHING.values() for solid in make(pick.uniform(3, 12))]
    for _ in range(8):
        a, b = pick.sample(solids, 2)
        for solid in a, b:
            solid.x, solid.y, solid.angle = (pick.uniform(-18, 18) for _ in range(3))
        least = min(other.distance_to(*p) for own, other in ((a, b), (b, a)) for p in rim(own))
        assert abs(least) < 1 or overlap(a, b) == (least < 0)


def rim(solid):
    """Places all along a solid's edges, with those of its holes."""
    rings = [solid._in_field(ring) for figure in solid._geometry.figures for ring in figure.rings]
    if solid.round:
        rings = [unit_circle(32) * solid.radius + (solid.x, solid.y)]
    for ring in rings or [solid.outline()]:
        for start, end in zip(ring, np.roll(ring, 1, axis=0), strict=True):
            yield from np.linspace(start, end, math.ceil(math.dist(start, end) / 2), endpoint=False)
