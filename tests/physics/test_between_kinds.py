"""Solids, meshes and fluid against each other."""

import itertools

import numpy as np
import pytest
from scenes import DT, bucket, floor, machinery, momentum, readings, run, stirred

from verletcli.kit import Fluid, Mesh, Scene, Solid, Water, block, chain, grid, ring

KINDS = {
    "ball": lambda x: Solid(x, 3, radius=20, density=0.5),
    "box": lambda x: Solid(x, 0, size=(30, 50), angle=0.3, density=0.5),
    "rope": lambda x: chain((x - 4, -35), (x + 4, 35), 8, mass=30),
    "jelly": lambda x: ring((x, 0), 30, 16, mass=30, pressure=1),
    "bead": lambda x: Mesh([(x, 1)], mass=30, thickness=12),
    "drop": lambda x: Fluid(block((x - 21, -21), (x + 21, 21))),
}


@pytest.mark.parametrize(("first", "second"), [*itertools.product(KINDS, repeat=2)])
def test_each_kind_pushes_each_other_and_momentum_is_kept(first, second):
    scene = Scene(gravity=0, damping=1)
    moving, struck = scene.add(KINDS[first](0)), scene.add(KINDS[second](100))
    if isinstance(moving, Solid):
        moving.vx = 250
    else:
        moving.velocities = (250, 0)
    before = momentum(scene, 30)
    run(scene, 0.6)
    assert momentum(scene, 30) == pytest.approx(before, abs=1e-6 * before[0])
    assert (struck.vx if isinstance(struck, Solid) else struck.velocities[:, 0].mean()) > 3


@pytest.mark.parametrize("radius", [3, 6, 20])
@pytest.mark.parametrize("points", [2, 16])
def test_a_fast_ball_does_not_pass_through_a_rope(points, radius):
    for start in range(0, 34, 7):
        scene = Scene(gravity=0, damping=1)
        scene.add(chain((300, -150), (300, 150), points)).pin(0, -1)
        ball = scene.add(Solid(start, start, radius=radius))
        ball.vx = 2000
        run(scene, 0.6)
        assert ball.x < 300
        assert ball.vx <= 0


def test_a_hammock_loses_none_of_70_balls():
    scene = Scene(damping=1)
    hammock = scene.add(chain((100, 100), (540, 100), 30, slack=1.5))
    hammock.pin(0, -1)
    for n in range(70):
        scene.add(Solid(230 + 20 * (n % 10) + n // 10 % 2 * 3, 80 - 20 * (n // 10), radius=9))
    run(scene, 8)
    x, y = hammock.points.T
    assert all(100 < ball.x < 540 and ball.y < np.interp(ball.x, x, y) for ball in scene.solids)
    assert np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(660, rel=0.01)


def test_a_slack_chain_starts_sagging_and_at_rest():
    scene = Scene(damping=1)
    rope = scene.add(chain((0, 0), (300, 0), 20, slack=1.3))
    rope.pin(0, -1)
    assert run(scene, 2, lambda: np.abs(rope.velocities).max()).max() < 150
    assert rope.points[1:-1, 1].min() > 0


@pytest.mark.parametrize("kind", ["solid", "mesh"])
def test_a_bucket_loses_no_liquid_but_the_spray_that_clears_its_rim(kind):
    scene = Scene(damping=1)
    if kind == "solid":
        bucket(scene, tall=400, wall=2)
    else:
        bag = scene.add(
            Mesh([(-100, -400), (-100, -20), (0, 0), (100, -20), (100, -400)], mass=200)
        )
        bag.link([0, 1, 2, 3], [1, 2, 3, 4])
        bag.pin(0, 1, 3, 4)
    liquid = scene.add(Fluid(block((-90, -200), (30, -80))))
    # With no walls, the scene would drop the spray once it had fallen far enough.
    scene.walls = (-2000, -2000, 2000, 500)
    has_splashed = np.zeros(len(liquid.points), bool)
    for _ in range(300):
        scene.step(DT)
        has_splashed |= liquid.points[:, 1] < -400
    assert has_splashed.mean() < 0.1
    assert np.abs(liquid.points[~has_splashed, 0]).max() < 100
    assert liquid.points[~has_splashed, 1].max() < 0


@pytest.mark.parametrize("shape", [{"radius": 22}, {"size": (60, 30)}])
@pytest.mark.parametrize("density", [0.3, 0.6, 1.3, 3])
def test_a_solid_floats_on_liquid_or_sinks_by_its_density(density, shape):
    scene = Scene(damping=1)
    bucket(scene)
    liquid = scene.add(Fluid(block((-100, -120), (100, 0))))
    solid = scene.add(Solid(0, -145, density=density, **shape))
    run(scene, 7)
    x, y = liquid.points.T
    surface = np.percentile(y[np.abs(x - solid.x) > 40], 3) - 3
    if density < 1:
        share = (solid.y + solid.half_height - surface) / (2 * solid.half_height)
        assert share == pytest.approx(density, abs=0.12)
    else:
        assert solid.y > surface + 70


@pytest.mark.parametrize(
    "shape", [{"radius": 22}, {"corners": [(-50, 0), (50, 0), (30, 30), (-30, 30)]}]
)
def test_water_holds_up_what_it_displaces(shape):
    scene = Scene()
    water = scene.add(Water(200, waves=0))
    solid = scene.add(Solid(300, 190, density=0.4, **shape))
    rope = scene.add(chain((50, 260), (150, 260), 8, mass=20))
    run(scene, 10)
    assert water.submerged(solid) == pytest.approx(0.4, rel=0.02)
    assert rope.points[:, 1] == pytest.approx(200, abs=6)


@pytest.mark.parametrize(("mass", "least"), [(400, 0.93), (1, 0.84)])
def test_a_box_lies_on_a_jelly_that_keeps_its_area(mass, least):
    scene = Scene()
    bucket(scene, half=62)
    jelly = scene.add(ring((0, -60), 55, 24, mass=mass, pressure=1))
    full, box = jelly.area, scene.add(Solid(0, -150, size=(110, 20)))
    run(scene, 4)
    assert least < jelly.area / full < 1
    assert -130 < box.y < -75


def test_a_heavy_ball_tears_through_a_net_and_the_board_can_tell_where():
    scene = Scene(damping=1)
    net = scene.add(chain((0, 0), (200, 0), 11, mass=50, tear=1.02))
    net.pin(0, -1)
    ball = scene.add(Solid(100, -300, radius=20, density=5))
    run(scene, 2)
    assert net.torn == np.count_nonzero(~net.links[0].intact) > 0
    assert ball.y > 200


def test_wind_carries_light_things_at_its_own_speed():
    scene = Scene(gravity=0, damping=1, wind=(200, 0))
    scrap, stone = scene.add(grid((0, 0), (20, 20), 3, 3)), scene.add(Solid(0, 99, radius=20))
    run(scene, 5)
    assert scrap.velocities[..., 0] == pytest.approx(200, rel=0.01)
    assert 0 < stone.vx < 10


def test_bodies_of_one_group_pass_through_each_other():
    scene = Scene()
    floor(scene).group = 7
    falling = [
        Solid(0, -20, radius=9, group=7),
        Mesh([(50, -20)], group=7),
        Fluid([(99, -20)], group=7),
    ]
    for body in (*falling, Solid(150, -20, radius=9, group=8)):
        scene.add(body)
    run(scene, 1)
    assert (scene.positions()[1:, 1] > 0).tolist() == [True, True, True, False]


@pytest.mark.parametrize("seed", range(30))
def test_any_jumble_stays_finite_and_bounded(seed):
    for scene in stirred(seed, 90):
        assert all(np.isfinite(array).all() for array in scene.state())
        assert np.abs(scene.positions() - (200, 150)).max() <= 200 + 1e-6


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_any_machinery_stays_finite_and_bounded(seed):
    for scene in stirred(seed, 60, machinery):
        assert all(np.isfinite(array).all() for array in (*scene.state(), readings(scene)))
        assert np.abs(scene.positions() - (200, 150)).max() <= 260
