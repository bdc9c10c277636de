"""A cutout's solid or jelly breaks at a hit."""

import numpy as np
import pytest
from marks import save_mark

from verletcli.board.scene_renderer import scene_shapes
from verletcli.drawing.raster import Canvas
from verletcli.kit import Cutout, Scene, Solid


def struck(mark="tile", joined=True, motion=(), **material):
    """A scene in the step in which a ball has hit a logo that was moved and turned."""
    scene, cutout = Scene(gravity=0, damping=1), Cutout(save_mark(mark), (900, 700), 160)
    for solid in cutout.solids(joined=joined, **material):
        scene.add(solid)
        solid.x, solid.y, solid.angle = solid.x - 600, solid.y - 500, 0.3
        for name, value in dict(motion).items():
            setattr(solid, name, value)
    ball = scene.add(Solid(100, 200, radius=16, density=10, colour="transparent"))
    ball.vx = 900
    while not scene.hits:
        scene.step(1 / 60)
    return scene, cutout, ball


def drawn(scene):
    shapes = list(scene_shapes(scene, dict.fromkeys(("ink", "fixture", "ground"), (9, 9, 9, 255))))
    return Canvas((640, 400), (320, 200), (0, 0, 0, 255)).draw(shapes).astype(int)


def momentum(solids):
    return np.sum([(solid.mass * solid.vx, solid.mass * solid.vy) for solid in solids], axis=0)


@pytest.mark.slow
@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("mark", ["tile", "glow"])
def test_the_shards_start_where_the_solid_is_now_and_are_made_of_it(mark, fixed):
    scene, cutout, ball = struck(mark, fixed=fixed, density=2, friction=0.9)
    whole, before = scene.solids[0], drawn(scene)
    shards = cutout.shatter(scene, scene.hits[0], 20)
    assert scene.solids == [ball, *shards]
    assert len(shards) == 20
    assert np.abs(drawn(scene) - before).max() <= 3
    assert sum(shard.mass for shard in shards) == pytest.approx(whole.mass)
    assert {(shard.fixed, shard.friction) for shard in shards} == {(False, 0.9)}


def test_a_loose_solid_hands_on_its_momentum_and_gains_no_energy():
    scene, cutout, ball = struck(motion={"vy": 60, "spin": 1})
    whole = scene.solids[0]
    energy = (ball.mass * 900**2 + whole.mass * 60**2 + whole.inertia) / 2
    cutout.shatter(scene, scene.hits[0])
    assert momentum(scene.solids) == pytest.approx((ball.mass * 900, whole.mass * 60))
    assert scene.energy(kinetic_only=True) < energy


def test_the_ball_goes_on_through_a_fixed_solid_which_flies_apart():
    scene, cutout, ball = struck(fixed=True)
    assert ball.vx < 0
    shards = cutout.shatter(scene, scene.hits[0])
    assert ball.vx > 450
    spread = np.std([shard.y for shard in shards])
    scene.run_ahead(0.3)
    assert np.std([shard.y for shard in shards]) > 2 * spread
    assert np.mean([shard.x for shard in shards]) > 360


def test_only_the_part_that_was_hit_breaks_and_only_once():
    scene, cutout, _ = struck("target", joined=False)
    (ring, disc, _), hit = scene.solids, scene.hits[0]
    assert Cutout(save_mark("target"), (900, 700), 160).shatter(scene, hit) == []
    assert sum(shard.area for shard in cutout.shatter(scene, hit)) == pytest.approx(ring.area)
    assert disc in scene.solids
    assert cutout.shatter(scene, hit) == []
    with pytest.raises(TypeError, match=r"shatter\(scene, hit\)"):
        cutout.shatter(hit, scene)


def struck_jelly(mark="tile", joined=True, metre=None):
    """A scene in the step in which a ball has hit a jelly that is bent, drifting and turning."""
    unit = 1 / (metre or 1)
    scene = Scene(gravity=0, damping=1, metre=metre)
    cutout = Cutout(save_mark(mark), (300 * unit, 200 * unit), 160 * unit)
    jelly = scene.add(cutout.jellies(joined=joined, firmness=0.1, friction=0.9)[0])
    x, y = (jelly.points / unit - (300, 200)).T
    jelly.points += np.stack((y * y / 300, 0.2 * x), axis=1) * unit
    jelly.velocities = np.stack((-2 * y, 60 + 2 * x), axis=1) * unit
    ball = scene.add(Solid(180 * unit, 200 * unit, radius=16 * unit, colour="transparent"))
    ball.vx = 900 * unit
    while not scene.hits:
        scene.step(1 / 60)
    return scene, cutout, jelly


@pytest.mark.parametrize(
    ("mark", "joined", "metre"), [("tile", True, None), ("target", True, 50), ("target", False, 50)]
)
def test_a_jelly_shatters_where_it_is_and_as_bent_as_it_is(mark, joined, metre):
    scene, cutout, jelly = struck_jelly(mark, joined, metre)
    before, velocity, hit = drawn(scene), np.mean(jelly.velocities, axis=0), scene.hits[0]
    shards = cutout.shatter(scene, hit, 12)
    assert np.abs(drawn(scene) - before).max() <= 24
    assert momentum(shards) / sum(shard.mass for shard in shards) == pytest.approx(velocity)
    assert {shard.friction for shard in shards} == {0.9}
    assert cutout.shatter(scene, hit) == []
    # Once they have parted, each is drawn by itself, and is still bent.
    shards[0].x += 0.1 / (metre or 1)
    assert np.count_nonzero(np.abs(drawn(scene) - before).max(axis=2) > 100) < 10
    corners = np.concatenate([shard.outline() for shard in shards])
    assert corners.min(axis=0) == pytest.approx(jelly.points.min(axis=0), abs=4 / (metre or 1))


def test_a_jellys_shards_have_its_mass_and_go_on_turning():
    scene, cutout, jelly = struck_jelly()
    x, y = (jelly.points - jelly.points.mean(axis=0)).T
    jelly.velocities = np.stack((-2 * y, 2 * x), axis=1)
    shards = cutout.shatter(scene, scene.hits[0]._replace(speed=0.0), 8)
    assert [shard.spin for shard in shards] == pytest.approx([2] * 8)
    assert sum(shard.mass for shard in shards) == pytest.approx(160 * 160, rel=0.01)
