"""Rays that start inside a soft body."""

import numpy as np
import pytest
from scenes import run

from verletcli.kit import Cutout, Mesh, Scene, Solid, chain, grid, ring

CUP = np.array([(-1, -1), (-0.5, -1), (-0.5, 0.5), (0.5, 0.5), (0.5, -1), (1, -1), (1, 1), (-1, 1)])


def cup(size):
    mesh = Mesh(CUP * size, pressure=1)
    mesh.link(np.arange(8), (np.arange(8) + 1) % 8)
    return mesh


def braced(size):
    mesh = Mesh(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size)
    mesh.link([0, 1, 2, 3, 0], [1, 2, 3, 0, 2])
    return mesh


def beside_a_wall(*bodies):
    scene = Scene(gravity=0)
    for body in bodies:
        scene.add(body)
    return scene, scene.add(Solid(1010, 0, size=(20, 4000), fixed=True))


BODIES = {
    "jelly": lambda size: ring((0, 0), size, 20, pressure=1),
    "cloth": lambda size: grid((-size, -size), (size, size), 4, 4),
    "one cell": lambda size: grid((-size, -size), (size, size), 2, 2),
    "braced": braced,
}


@pytest.mark.parametrize("size", [30, 300])
@pytest.mark.parametrize("kind", BODIES)
def test_a_ray_leaves_a_soft_body_that_it_starts_in_and_meets_one_that_it_does_not(kind, size):
    scene, wall = beside_a_wall(body := BODIES[kind](size))
    for x in np.linspace(-size, size, 13):
        assert scene.ray((x, 0), (2000, 0)) == (wall, pytest.approx(1000), 0)
    assert scene.ray((0, 0), (900, 70)) is None
    assert scene.ray((-900, 0), (900, 0)) == (body, pytest.approx(-size - 2), 0)


@pytest.mark.parametrize("size", [30, 300])
def test_a_loop_with_no_pressure_is_hollow_as_a_hoop_is(size):
    for body in ring((0, 0), size, 20), Solid(0, 0, radius=size + 2, thickness=4):
        scene, _ = beside_a_wall(body)
        assert scene.ray((0, 0), (2000, 0)) == (body, pytest.approx(size - 2, abs=0.1), 0)


def test_a_jelly_that_has_burst_has_no_inside():
    scene, _ = beside_a_wall(jelly := ring((0, 0), 50, 20, pressure=1))
    jelly.links[0].intact[10] = False
    assert scene.ray((0, 0), (2000, 0)).body is jelly


@pytest.mark.parametrize("size", [30, 300])
def test_a_concave_jelly_is_met_just_as_a_concave_solid_is(size):
    for body, skin in (cup(size), 2), (Solid(0, 0, corners=CUP * size), 0):
        scene, wall = beside_a_wall(body)
        assert scene.ray((-0.75 * size, 0), (2000, 0)).body is wall
        assert scene.ray((0, 0), (2000, 0)) == (body, pytest.approx(size / 2 - skin), 0)


def test_a_ray_leaves_a_rope_that_it_starts_in():
    scene, wall = beside_a_wall(chain((0, -50), (0, 50), 9, thickness=10))
    assert scene.ray((-4, 0), (2000, 0)).body is wall


def test_a_ray_leaves_nested_jellies_and_meets_what_is_inside_them():
    jellies = [ring((0, 0), radius, 20, pressure=1) for radius in (40, 90, 200)]
    scene, wall = beside_a_wall(*jellies, seed := Solid(0, 150, radius=10))
    assert scene.ray((0, 0), (2000, 0)).body is wall
    assert scene.ray((0, 0), (0, 2000)) == (seed, 0, pytest.approx(140))
    assert scene.ray((-60, 0), (2000, 0)) == (jellies[0], pytest.approx(-42), 0)


def test_a_ray_leaves_a_cutouts_jelly():
    (jelly,) = Cutout(None, (0, 0), 200).jellies(joined=True)
    scene, _ = beside_a_wall(jelly)
    middle = jelly.points.mean(axis=0)
    for point in jelly.points:
        start = middle + (point - middle) * 0.83
        assert scene.ray(start, start - (0, 900)) is None
    assert scene.ray(middle - (0, 900), middle).body is jelly


def test_a_ray_changes_nothing():
    ends = []
    for look in (lambda scene: None, lambda scene: scene.ray((0, 0), (2000, 0))):
        scene, _ = beside_a_wall(jelly := ring((0, 0), 50, 20, pressure=1))
        jelly.points[0] += 5
        run(scene, 0.3, lambda: look(scene))  # noqa: B023
        ends.append(scene.positions())
    assert np.array_equal(*ends)
