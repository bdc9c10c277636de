import math

import numpy as np
import pytest

from verletcli.kit import Mesh, chain, grid, ring
from verletcli.physics.fluid import close_pairs, count_clusters
from verletcli.physics.mesh import Order


@pytest.mark.parametrize("substeps", [1, 4])
def test_free_fall(substeps):
    mesh = Mesh([(0, 0)])
    for _ in range(60):
        mesh.step(1 / 60, gravity=900, substeps=substeps)
    # From rest, Verlet's first step is a whole one: g t (t + h) / 2.
    assert mesh.points[0] == pytest.approx((0, 900 * (1 + 1 / 60 / substeps) / 2))


def test_pendulum_period():
    length, gravity, dt = 200, 900, 1 / 240
    mesh = chain((0, 0), (length * math.sin(0.05), length * math.cos(0.05)), 2)
    mesh.pin(0)
    xs = []
    for _ in range(2400):
        mesh.step(dt, gravity=gravity)
        xs.append(mesh.points[1, 0])
    crossings = np.flatnonzero(np.diff(np.sign(xs))) * dt
    period = 2 * np.diff(crossings).mean()
    assert period == pytest.approx(2 * math.pi * math.sqrt(length / gravity), rel=0.003)


@pytest.mark.parametrize("rate", [40, 60, 240])
def test_damping_does_not_depend_on_the_step(rate):
    mesh = Mesh([(0, 0)])
    mesh.velocities = (100, 0)
    for _ in range(rate):
        mesh.step(1 / rate, damping=0.98)
    assert mesh.velocities[0, 0] == pytest.approx(100 * 0.98**60)


@pytest.mark.parametrize(("pins_pass_on", "end"), [(True, 10), (False, 15)])
def test_a_pinned_end_may_give_its_share_to_the_other(pins_pass_on, end):
    mesh = Mesh([(0, 0), (20, 0)])
    mesh.pins_pass_on = pins_pass_on
    mesh.link(0, 1, length=10)
    mesh.pin(0)
    mesh.step(1 / 60, passes=1)
    assert mesh.points.tolist() == [[0, 0], [end, 0]]


@pytest.mark.parametrize(("start", "end"), [(2, 5), (7, 7), (30, 10)])
def test_a_link_acts_only_outside_its_band(start, end):
    mesh = Mesh([(0, 0), (start, 0)], mass=(3, 1))
    mesh.link(0, 1, length=10, band=(0.5, 1))
    mesh.step(1 / 60, passes=1)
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
    ordered = Order(mesh.links, len(mesh.positions()))
    made = [pair for links in mesh.links for pair in zip(links.a.flat, links.b.flat, strict=True)]
    assert sorted(zip(ordered.column("a"), ordered.column("b"), strict=True)) == sorted(made)


def test_a_bump_shares_the_push_by_mass():
    deck, ball = chain((0, 0), (100, 0), 2), Mesh([(50, -4)], mass=2)
    deck.bump(ball, 10)
    assert ball.points[0] == pytest.approx((50, -7))
    assert deck.points[:, 1] == pytest.approx((3, 3))


def test_the_grid_finds_the_same_pairs_as_trying_them_all():
    x, y = np.random.default_rng(5).uniform(-40, 90, (2, 400))
    near = np.triu(np.hypot(x - x[:, None], y - y[:, None]) < 9, 1)
    found = sorted(map(sorted, np.transpose(close_pairs(x, y, 9)).tolist()))
    assert found == np.argwhere(near).tolist()


def test_clusters():
    assert count_clusters(7, np.array([4, 0, 3, 6]), np.array([3, 4, 1, 5])) == 3
