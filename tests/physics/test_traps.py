"""What a board might well try, which must work or say why not."""

import copy
import math

import numpy as np
import pytest
from scenes import floor, run

from verletcli import VerletError
from verletcli.kit import (
    Fluid,
    Mesh,
    Scene,
    Solid,
    chain,
    fade,
    mix,
    ring,
    shade,
    solid_shapes,
)


def test_assigning_points_moves_them_and_setting_one_velocity_counts():
    mesh = Mesh([(0, 0), (50, 0), (100, 0)])
    scene = Scene(gravity=0, damping=1)
    scene.add(mesh)
    scene.step(1 / 60)
    mesh.points = [(0, 10), (50, 10), (100, 10)]
    mesh.velocities[0] = (60, 0)
    mesh.velocities[1][1] += 120
    mesh.velocities *= 2
    (mesh.velocities * 1)[2] = (999, 999)
    scene.step(1 / 60)
    assert mesh.points == pytest.approx(np.array([(2, 10), (50, 14), (100, 10)]))


def test_an_endless_density_makes_a_solid_fixed():
    shelf, ball = Solid(50, 50, size=(80, 10), density=math.inf), Solid(50, 10, radius=5)
    scene = Scene(walls=(0, 0, 100, 100), damping=1)
    scene.add(shelf)
    scene.add(ball)
    run(scene, 2)
    assert (shelf.y, ball.y) == pytest.approx((50, 40), abs=0.1)


def test_colours_may_be_css_text():
    red, blue, balls = (255, 0, 0, 255), (0, 0, 255, 255), [Solid(0, 0, radius=9)] * 4
    assert (fade("red", 0.2), mix("red", "#00f", 0.2)) == ((255, 0, 0, 51), (204, 0, 51, 255))
    assert shade("red", 0.5) == shade(red, 0.5)
    for text, numbers in (("red", red), (["red", blue, "blue", red], [red, blue, blue, red])):
        for ours, theirs in zip(
            solid_shapes(balls, text), solid_shapes(balls, numbers), strict=True
        ):
            assert np.array_equal(ours.colour, theirs.colour)


def test_a_copy_is_a_body_of_its_own():
    scene = Scene()
    ball, rope = scene.add(Solid(0, 0, radius=5)), scene.add(chain((50, 0), (90, 0), 3))
    run(scene, 0.1)
    twin, other = scene.add(copy.copy(ball)), scene.add(copy.deepcopy(rope))
    twin.x, other.points = 300, np.add(other.points, (400, 0))
    run(scene, 0.1)
    assert (ball.x, twin.x, twin.y) == (0, 300, ball.y)
    assert other.points == pytest.approx(np.add(rope.points, (400, 0)))


def rewire(mesh):
    # As it is in a copy of the mesh.
    mesh.links[0].b.flags.writeable = True
    mesh.links[0].b[0] = 10**6
    mesh.link(0, 2)


@pytest.mark.parametrize(
    ("misuse", "problem"),
    [
        ("Solid(math.nan, 0, radius=1)", "x must be a finite"),
        ("Solid(0, 0, radius=0)", "radius must be"),
        ("Solid(0, 0, radius=1, size=(1, 1))", "either a radius"),
        ("Solid(0, 0, radius=1, density=-1)", "density must be"),
        ("Solid(0, 0, radius=1, restitution=2)", "from 0 to 1"),
        ("Solid(0, 0, corners=[(0, 0), (9, 9), (9, 0), (0, 9)])", "must not cross"),
        ("Solid(0, 0, corners=[(0, 0), (1, 1), (2, 2)])", "enclose some area"),
        ("Solid(0, 0, corners=np.zeros((501, 2)))", "over the limit"),
        ("setattr(ball, 'vx', math.inf)", "vx must be a finite"),
        ("setattr(ball, 'mass', 0)", "mass must be"),
        ("setattr(ball, 'group', 2**40)", "group must be"),
        ("rope.points.fill(math.nan)", "points must be finite"),
        ("setattr(rope, 'points', np.zeros((9, 2)))", "or 4, not"),
        ("setattr(rope, 'push', np.zeros((9, 2)))", "or 4, not"),
        ("setattr(rope, 'thickness', -1)", "thickness must be"),
        ("setattr(rope, 'passes', 0)", "passes must be"),
        ("setattr(rope, 'pressure', 1)", "must be a ring"),
        ("rope.link(0, 2, length=math.nan)", "length must be finite"),
        ("rope.link(0, 2, stiffness=9)", "stiffness must be from 0 to 1"),
        ("rope.links[0].rest.fill(9)", "read-only"),
        ("rewire(rope)", "does not have"),
        ("rope.at(4)", "from -4 to 3"),
        ("ring((0, 0), 5, 5, presure=1)", "did you mean 'pressure'"),
        ("scene.add(ball)", "already in a scene"),
        ("scene.add('ball')", "not str"),
        ("scene.rod(ball, Solid(0, 0, radius=1))", "before you join it"),
        ("scene.rod(ball, rope)", "mesh.at"),
        ("scene.rod(ball, ball)", "two different"),
        ("scene.rod(ball, rope.at(0)._replace(point=99))", "from -4 to 3"),
        ("scene.spring(ball, (0, 0), stiffness=-1)", "stiffness must be"),
        ("scene.hinge(ball, (0, 0), limits=(1, -1))", "upper limit"),
        ("[scene.add(Fluid([(0, 0)], spacing=s)) for s in (4, 5)]", "same spacing"),
        ("setattr(scene, 'gravity', math.nan)", "gravity must be"),
        ("setattr(scene, 'walls', (9, 9, 0, 0))", "room inside"),
        ("scene.step(-1)", "dt must be"),
        ("setattr(scene, 'walls', (640, 400))", r"walls must be \(left, top"),
        ("setattr(scene, 'walls', True)", r"walls must be \(left, top"),
        ("rope.pin(7)", "from 0 to 3, so there is no 7"),
        ("rope.link(0, 7)", "from 0 to 3"),
        ("chain((0, 0), (9, 0), 3, mass=[1, 2])", "one mass, or one for each"),
        ("chain((0, 0), (9, 0), 3, thickness=[1, 2])", "one thickness, or one for each"),
    ],
)
def test_misuse_is_named_before_it_reaches_a_kernel(misuse, problem):
    scene = Scene()
    ball, rope = scene.add(Solid(0, 0, radius=5)), scene.add(chain((50, 0), (90, 0), 4))
    scene.step(0.01)
    names = {"scene": scene, "ball": ball, "rope": rope, "Fluid": Fluid, "ring": ring}
    with pytest.raises((ValueError, TypeError, VerletError), match=problem):
        eval(f"{misuse}, scene.step(0.01)", globals() | names)


@pytest.mark.parametrize("far", [0, 1e14])
def test_bodies_in_one_place_or_very_far_away_stay_finite(far):
    scene = Scene()
    floor(scene)
    for _ in range(12):
        scene.add(Solid(far, -far, radius=5)).vx = min(far, 400_000)
        scene.add(Solid(far, -far, size=(1e-3, 1e3), density=1e-9)).spin = far
    scene.add(Fluid(np.full((300, 2), far)))
    scene.add(Mesh(np.full((3, 2), far))).link([0, 1], [1, 2])
    try:
        run(scene, 0.1)
    except ValueError as error:
        # A sliver of almost no mass may be flung that fast.
        assert "faster than the limit" in str(error)  # noqa: PT017
    assert np.isfinite(scene.positions()).all()
