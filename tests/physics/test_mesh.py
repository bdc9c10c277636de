import math

import numpy as np
import pytest

from verletcli.kit import Mesh, Scene, chain, grid, ring
from verletcli.maths.graphs import count_clusters
from verletcli.physics.fluid import close_pairs
from verletcli.physics.mesh import LinkOrder


@pytest.mark.parametrize("substeps", [1, 4])
def test_free_fall(substeps):
    scene = Scene(damping=1, substep_rate=60 * substeps)
    mesh = scene.add(Mesh([(0, 0)]))
    for _ in range(60):
        scene.step(1 / 60)
    assert mesh.points[0] == pytest.approx((0, 900 / 2))


def test_pendulum_period():
    length, gravity, dt = 200, 900, 1 / 240
    scene = Scene(gravity=gravity, damping=1)
    mesh = scene.add(chain((0, 0), (length * math.sin(0.05), length * math.cos(0.05)), 2))
    mesh.pin(0)
    xs = []
    for _ in range(2400):
        scene.step(dt)
        xs.append(mesh.points[1, 0])
    crossings = np.flatnonzero(np.diff(np.sign(xs))) * dt
    period = 2 * np.diff(crossings).mean()
    assert period == pytest.approx(2 * math.pi * math.sqrt(length / gravity), rel=0.003)


@pytest.mark.parametrize("rate", [40, 60, 240])
def test_damping_does_not_depend_on_the_step(rate):
    scene = Scene(gravity=0, damping=0.98)
    mesh = scene.add(Mesh([(0, 0)]))
    mesh.velocities = (100, 0)
    for _ in range(rate):
        scene.step(1 / rate)
    assert mesh.velocities[0, 0] == pytest.approx(100 * 0.98**60)


def relax_once(mesh):
    scene = Scene(gravity=0, damping=1, substep_rate=60)
    scene.add(mesh).passes = 1
    scene.step(1 / 60)


@pytest.mark.parametrize(("pins_pass_on", "end"), [(True, 10), (False, 15)])
def test_a_pinned_end_may_give_its_share_to_the_other(pins_pass_on, end):
    mesh = Mesh([(0, 0), (20, 0)])
    mesh.pins_pass_on = pins_pass_on
    mesh.link(0, 1, length=10)
    mesh.pin(0)
    relax_once(mesh)
    assert mesh.points.tolist() == [[0, 0], [end, 0]]


@pytest.mark.parametrize(("start", "end"), [(2, 5), (7, 7), (30, 10)])
def test_a_link_acts_only_outside_its_band(start, end):
    mesh = Mesh([(0, 0), (start, 0)], mass=(3, 1))
    mesh.link(0, 1, length=10, band=(0.5, 1))
    relax_once(mesh)
    left, right = mesh.points[:, 0]
    assert right - left == pytest.approx(end)
    assert 3 * left + right == pytest.approx(start)


def tangle():
    random = np.random.default_rng(3)
    mesh = Mesh(random.uniform(0, 99, (40, 2)))
    first = random.integers(0, 40, 150)
    mesh.link(first, (first + random.integers(1, 40, 150)) % 40, band=(0.8, 1.1), stiffness=0.7)
    return mesh


@pytest.mark.parametrize(
    "build",
    [tangle, lambda: ring((0, 0), 50, 9), lambda: grid((0, 0), (90, 70), 9, 6, across=(0.5, 1))],
)
def test_a_pass_relaxes_every_link_once(build):
    mesh = build()
    ordered = LinkOrder(mesh.links, len(mesh.positions()))
    made = [pair for links in mesh.links for pair in zip(links.a.flat, links.b.flat, strict=True)]
    assert sorted(zip(ordered.column("a"), ordered.column("b"), strict=True)) == sorted(made)


def test_the_grid_finds_the_same_pairs_as_trying_them_all():
    x, y = np.random.default_rng(5).uniform(-40, 90, (2, 400))
    near = np.triu(np.hypot(x - x[:, None], y - y[:, None]) < 9, 1)
    found = sorted(map(sorted, np.transpose(close_pairs(x, y, 9)).tolist()))
    assert found == np.argwhere(near).tolist()


def test_clusters():
    assert count_clusters(7, np.array([4, 0, 3, 6]), np.array([3, 4, 1, 5])) == 3
