"""A mesh loses its motion within itself, and none of its motion as a whole."""

import copy

import numpy as np
import pytest
from scenes import run

from verletcli.kit import Mesh, Scene, Solid, chain, grid, ring
from verletcli.maths.graphs import connected_components
from verletcli.physics import mesh_damping

STEPS = [1 / 30, 1 / 60, 1 / 240]
# The links of a loose mesh join its points, but never pull.
LOOSE = (0, 1e6)


def loose(points, mass=1.0, **fabric):
    mesh = Mesh(points, mass=mass, **fabric)
    mesh.link(np.arange(len(points) - 1), np.arange(1, len(points)), band=LOOSE)
    return mesh


def swelling(scene, **fabric):
    """A square whose corners fly straight out, which is no part of any rigid motion."""
    mesh = scene.add(loose([(50, 0), (0, 50), (-50, 0), (0, -50)], **fabric))
    mesh.velocities = mesh.points
    return mesh


def momenta(points, velocities, mass):
    (x, y), (vx, vy) = points.T, np.asarray(velocities).T
    return [(mass * vx).sum(), (mass * vy).sum(), (mass * (x * vy - y * vx)).sum()]


def top_speed(mesh):
    return np.abs(mesh.velocities).max()


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize(
    ("air", "fabric", "kept"),
    [
        (1, {}, 0.99),
        (1, {"damping": 0.95}, 0.95),
        (1, {"damping": 1}, 1),
        (1, {"damping": 0}, 0),
        (0.995, {}, 0.99),
        (0.98, {}, 0.98),
        (0, {}, 0),
    ],
)
def test_motion_within_a_mesh_keeps_the_lesser_of_the_two_dampings(air, fabric, kept, dt):
    scene = Scene(gravity=0, damping=air)
    mesh = swelling(scene, **fabric)
    run(scene, 1, dt=dt)
    assert top_speed(mesh) == pytest.approx(50 * kept**60, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("dt", STEPS)
def test_each_piece_keeps_its_momentum_and_angular_momentum(dt):
    random = np.random.default_rng(1)
    scene, mass = Scene(gravity=0), 10 ** random.uniform(0, 3, 12)
    mesh = scene.add(loose(random.uniform(0, 200, (12, 2)), mass, damping=0.9))
    mesh.velocities = random.uniform(-50, 50, (12, 2))
    run(scene, 0.1, dt=dt)
    mesh.links[0].intact[[4, 10]] = False
    pieces = slice(0, 5), slice(5, 11), slice(11, 12)

    def measure():
        return [momenta(mesh.points[each], mesh.velocities[each], mass[each]) for each in pieces]

    before, energy = measure(), scene.energy()
    run(scene, 1, dt=dt)
    np.testing.assert_allclose(measure(), before, rtol=1e-9)
    assert scene.energy() < energy


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("spin", [0, 3])
def test_a_thrown_frame_flies_and_spins_as_if_it_had_no_damping(spin, dt):
    scene = Scene(gravity=200)
    mesh = scene.add(ring((0, 0), 50, 3))
    start = mesh.points.copy()
    mesh.velocities = start[:, ::-1] * (-spin, spin) + (120, -300)
    run(scene, 2, dt=dt)
    centre = mesh.points.mean(axis=0)
    np.testing.assert_allclose(centre, (240, -600 + 400), atol=1e-6)
    turned = (start @ (1, 1j)) * np.exp(2j * spin)
    np.testing.assert_allclose((mesh.points - centre) @ (1, 1j), turned, atol=0.5)


def test_the_halves_of_a_torn_rope_fly_on():
    scene = Scene(gravity=0)
    rope = scene.add(chain((0, 0), (70, 0), 8, tear=1.05, passes=1))
    run(scene, 0.1)
    rope.velocities = [(-3000, 0)] * 4 + [(3000, 0)] * 4
    run(scene, 0.1)
    assert np.flatnonzero(~rope.links[0].intact).tolist() == [3]
    speed = rope.velocities[4:, 0].mean()
    run(scene, 1)
    assert rope.velocities[4:, 0].mean() == pytest.approx(speed)
    assert speed > 2900


def test_points_with_no_links_or_all_in_one_place_fly_freely():
    scene = Scene(gravity=0)
    dust = scene.add(Mesh([(0, 0), (10, 0), (0, 10), (9, 9)], group=1))
    dust.velocities = thrown = [(5, 0), (-20, 3), (0, 40), (7, 7)]
    knot = scene.add(loose([(100, 100)] * 3, group=1))
    knot.velocities = (30, 0)
    run(scene, 1)
    np.testing.assert_allclose(dust.velocities, thrown, atol=1e-9)
    np.testing.assert_allclose(knot.points, [(130, 100)] * 3)


@pytest.mark.parametrize("dt", STEPS)
def test_a_pinned_piece_takes_on_the_mean_velocity_of_its_pins(dt):
    scene = Scene(gravity=0)
    mesh = scene.add(loose([(0, 0), (50, 0), (100, 0), (150, 0), (200, 0)]))
    mesh.pin(0, -1)
    mesh.velocities = [(0, 10), *[(0, 100)] * 3, (0, 30)]
    run(scene, 1, dt=dt)
    np.testing.assert_allclose(mesh.velocities[1:4], [(0, 20 + 80 * 0.99**60)] * 3, atol=1e-6)


def test_a_double_pendulum_loses_nothing():
    def swing(**fabric):
        scene = Scene()
        mesh = scene.add(chain((0, 0), (100, 0), 3, **fabric))
        mesh.pin(0)
        return run(scene, 2, mesh.points.copy)

    assert np.array_equal(swing(), swing(damping=1))


def rope(scene, **fabric):
    mesh = scene.add(chain((0, 0), (150, 100), 12, **fabric))
    mesh.pin(0)
    return mesh


def held_rope(scene, **fabric):
    mesh = scene.add(chain((0, 0), (150, 100), 12, **fabric))
    scene.hold(0, 0)
    return mesh


def cloth(scene, **fabric):
    mesh = scene.add(grid((0, 0), (100, 100), 6, 6, **fabric))
    mesh.pin(np.arange(6))
    mesh.velocities[1:] = (200, 0)
    return mesh


def jelly(scene, **fabric):
    scene.gravity = 0
    mesh = scene.add(ring((0, 0), 50, 12, **fabric))
    mesh.link(np.arange(12), (np.arange(12) + 5) % 12, stiffness=0.01)
    mesh.velocities = mesh.points * (2, -2)
    return mesh


@pytest.mark.parametrize("dt", STEPS)
@pytest.mark.parametrize("make", [rope, held_rope, cloth, jelly])
def test_a_mesh_calms_down_on_default_settings(make, dt):
    scene = Scene()
    mesh = make(scene)
    speeds = run(scene, 12, lambda: top_speed(mesh), dt=dt)
    # A swing keeps 0.99 ** (60 * 11 / 2) of its speed for 11 s, which is 3.6%.
    assert speeds[-round(1 / dt) :].max() < 0.05 * speeds.max()


@pytest.mark.parametrize("make", [rope, cloth, jelly])
def test_air_of_the_same_damping_leaves_a_mesh_nothing_to_lose(make):
    def places(**fabric):
        scene = Scene(damping=0.99)
        return run(scene, 1, make(scene, **fabric).points.copy)

    assert np.array_equal(places(), places(damping=1))


def test_damping_can_be_set_in_mid_run_and_is_checked():
    scene = Scene(gravity=0)
    mesh = swelling(scene, damping=1)
    run(scene, 1)
    mesh.damping = 0.98
    scene.add(Solid(900, 900, radius=5))
    run(scene, 1)
    assert top_speed(mesh) == pytest.approx(50 * 0.98**60)
    for wrong in (-0.1, 1.1, float("nan")):
        with pytest.raises(ValueError, match="damping"):
            mesh.damping = wrong


def test_a_twin_is_damped_alike():
    scene = Scene()
    rope(scene)
    run(scene, 0.5)
    twin = copy.deepcopy(scene)
    assert np.array_equal(*(run(one, 0.5, one.bodies[0].points.copy) for one in (scene, twin)))


def test_pieces_are_found_once_and_a_sleeping_mesh_is_left_alone(monkeypatch):
    calls = []
    for name in ("_find_pieces", "kept"):
        real = getattr(mesh_damping, name)
        monkeypatch.setattr(
            mesh_damping, name, lambda *given, n=name, f=real: calls.append(n) or f(*given)
        )
    scene = Scene(gravity=0)
    swelling(scene, damping=0.5)
    run(scene, 2)
    assert calls.count("_find_pieces") == 1
    calls.clear()
    run(scene, 1)
    assert calls == []


def test_pieces_are_those_that_a_search_finds():
    a, b = np.random.default_rng(2).integers(0, 200, (2, 150))
    lowest = np.arange(200)
    for _ in range(200):
        for ends in zip(a, b, strict=True):
            lowest[list(ends)] = lowest[list(ends)].min()
    assert np.array_equal(connected_components(a, b, 200), lowest)
