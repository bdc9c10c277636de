"""What a body does depends neither on the substeps, nor with a fixed rate on what is far away."""

import random
import warnings

import pytest
from scenes import DT, floor, run

from verletcli import VerletWarning
from verletcli.kit import Fluid, Mesh, Scene, Solid, block, chain, grid, ring


@pytest.mark.parametrize("stiffness", [0.001, 0.02])
def test_a_soft_link_sags_alike_at_any_rate(stiffness):
    def sag(rate):
        scene = Scene(damping=0.9, substep_rate=rate)
        mesh = scene.add(Mesh([(0, 0), (0, 50), (0, 100)], mass=(1, 1, 7)))
        mesh.link((0, 1), (1, 2), stiffness=stiffness)
        mesh.pin(0)
        run(scene, 4)
        return mesh.points[2, 1] - 100

    assert [sag(rate) for rate in (300, 2000, 6000)] == pytest.approx([sag(None)] * 3, rel=0.05)


def test_a_soft_body_squats_alike_at_any_rate():
    def height(rate):
        scene = Scene(damping=0.9, substep_rate=rate, walls=(-200, -200, 200, 0))
        jelly = scene.add(ring((0, -42), 40, 20, pressure=1))
        run(scene, 3)
        return jelly.points[:, 1].min()

    assert [height(rate) for rate in (2000, 6000)] == pytest.approx([height(None)] * 2, rel=0.03)


@pytest.mark.parametrize(("rate", "dt", "count"), [(600, DT, 10), (100, DT, 2), (1, 0.5, 1)])
def test_the_rate_sets_the_substeps(rate, dt, count):
    scene = Scene(substep_rate=rate)
    scene.add(chain((0, 0), (400, 0), 80)).pin(0)
    assert scene.substeps(dt) == count


@pytest.mark.parametrize("rate", [0, -60, float("nan"), "fast"])
def test_a_bad_rate_is_refused(rate):
    with pytest.raises(ValueError, match="substep_rate"):
        Scene(substep_rate=rate).step(DT)


def add_stage(scene, seed, x):
    """A heap of solids, a pendulum and a jelly, which fall into a tray of their own."""
    pick, bodies = random.Random(seed), []
    tray = [(-150, -300), (-140, 0), (140, 0), (150, -300), (160, 20), (-160, 20)]
    scene.add(Solid(x, 0, corners=tray, fixed=True))
    for number in range(8):
        shape = pick.choice([{"radius": pick.uniform(4, 14)}, {"size": (pick.uniform(4, 40), 14)}])
        place = x + pick.uniform(-60, 60), -30 - 35 * number
        density, restitution = pick.choice([1, 1, 50]), pick.choice([None, 0.8])
        bodies.append(scene.add(Solid(*place, **shape, density=density, restitution=restitution)))
        bodies[-1].vx = pick.uniform(-300, 300)
    scene.rod((x, -200), bodies[3])
    jelly = scene.add(ring((x + 100, -120), 22, 10, pressure=1, mass=40))
    return lambda: [(body.x, body.y, body.angle) for body in bodies] + [jelly.points.tobytes()]


def add_strangers(scene, seed, x):
    add_stage(scene, seed, x)
    scene.add(Solid(x, -2000, radius=2)).vx = 3000 if x > 0 else -3000
    scene.add(chain((2 * x, 0), (2 * x + 200, 0), 30)).pin(0)
    scene.add(Mesh([(3 * x, 0), (3 * x, 9)], passes=20)).link(0, 1)
    scene.add(Fluid(block((x - 40, -400), (x + 40, -360))))


@pytest.mark.parametrize("when", ["before", "after", "in mid-run"])
@pytest.mark.parametrize("seed", range(4))
def test_with_a_fixed_rate_what_is_far_away_changes_no_bit(seed, when):
    def end(has_strangers):
        scene = Scene(substep_rate=480)
        if has_strangers and when == "before":
            add_strangers(scene, seed + 10, -3000)
        look = add_stage(scene, seed, 0)
        if has_strangers and when == "after":
            add_strangers(scene, seed + 10, 3000)
        run(scene, 0.7)
        if has_strangers and when == "in mid-run":
            add_strangers(scene, seed + 10, 3000)
        run(scene, 1.3)
        return look()

    assert end(True) == end(False)


def light_net(scene):
    net = scene.add(grid((0, 0), (10, 100), 2, 10, mass=0.01))
    net.pin(0)
    scene.hinge(scene.add(Solid(10, 140, radius=40)), net.at(-1))


def stiff_spring(scene):
    scene.spring((0, 0), scene.add(Solid(0, 50, radius=2)), stiffness=1e9)


def stiff_liquid(scene):
    scene.add(Fluid(block((0, 0), (9, 9), 1), spacing=1, stiffness=500))


@pytest.mark.parametrize(
    ("add", "words"),
    [
        (light_net, r"the mesh of 20 points at \(0, 0\) is light .* larger mass"),
        (stiff_spring, r"the spring at \(0, 0\) is very stiff .* use a rod"),
        (stiff_liquid, r"the fluid of \d+ points .* lower its stiffness"),
    ],
)
def test_very_many_substeps_get_one_warning_that_names_the_cause(add, words):
    add(scene := Scene())
    with pytest.warns(VerletWarning, match=words) as said:
        run(scene, 3 * DT)
    assert len([warning for warning in said if "substeps" in str(warning.message)]) == 1


def test_a_chosen_rate_gets_no_warning():
    light_net(scene := Scene(substep_rate=9000))
    floor(scene, 400)
    with warnings.catch_warnings(action="error"):
        run(scene, DT)
