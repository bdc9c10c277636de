"""Solids that are made fixed, and then released."""

import copy
import math
import pickle

import numpy as np
import pytest
from scenes import DT, floor, run

from verletcli.board.cutout_skins import printed_shapes
from verletcli.board.overlay_base import velocity_of
from verletcli.kit import Cutout, Scene, Solid


def table(size):
    legs = [Solid(x * size, 25 * size, size=(10 * size, 40 * size)) for x in (55, 145)]
    return {"parts": [Solid(100 * size, 0, size=(100 * size, 10 * size)), *legs]}


SHAPES = {
    "table": table,
    "arc": lambda size: {"radius": 40 * size, "thickness": 6 * size, "arc": (0.3, 2.5)},
    "ring": lambda size: {"radius": 40 * size, "thickness": 6 * size},
    "wedge": lambda size: {"corners": np.array([(0, 0), (50, 0), (0, 30)]) * size},
}
# How it is made, and the writes that release it.
HOLDS = {
    "fixed": ({"fixed": True}, {"fixed": False}),
    "dense": ({"density": math.inf}, {"density": 1}),
    "fixed and dense": ({"fixed": True, "density": math.inf}, {"fixed": False, "density": 1}),
}


def pose(solid):
    return solid.x, solid.y, solid.angle, solid.vx, solid.vy, solid.spin


def turning_table():
    scene = Scene(gravity=0, damping=1)
    solid = scene.add(Solid(30, 40, fixed=True, **table(1)))
    solid.vx, solid.spin = 20, 1.5
    run(scene, 0.5)
    return scene, solid


@pytest.mark.parametrize("size", [0.2, 1, 10])
@pytest.mark.parametrize("hold", HOLDS)
@pytest.mark.parametrize("shape", SHAPES)
def test_once_released_it_is_the_solid_that_was_made_loose(shape, hold, size):
    (made, writes), ends = HOLDS[hold], []
    for options in made, {}:
        scene = Scene()
        floor(scene)
        solid = scene.add(Solid(0, -100 * size, angle=0.2, **SHAPES[shape](size), **options))
        for name, value in writes.items():
            setattr(solid, name, value)
        run(scene, 1.5)
        ends.append((*pose(solid), solid.mass, solid.inertia))
    assert ends[0] == ends[1]


@pytest.mark.parametrize("length", [10, 300])
def test_a_released_dumbbell_has_the_centre_and_inertia_of_the_parallel_axis_theorem(length):
    balls = [Solid(0, 0, radius=2, mass=1), Solid(length, 0, radius=2, mass=3)]
    solid = Solid(5, 7, parts=balls, fixed=True)
    solid.fixed = False
    assert (solid.x, solid.y) == pytest.approx((5 + 0.75 * length, 7))
    assert solid.inertia == pytest.approx(4 * 2 + 0.75 * length**2)


def test_a_mass_releases_a_solid_of_infinite_density_with_the_inertia_of_that_mass():
    box = Solid(0, 0, size=(30, 40), density=math.inf)
    box.mass = 6
    assert (box.inertia, box.density) == pytest.approx((6 * 2500 / 12, 6 / 1200))


def test_an_inertia_that_the_board_has_set_is_kept():
    solid = Solid(0, 0, fixed=True, **table(1))
    solid.inertia, solid.fixed = 77, False
    assert solid.inertia == 77


def test_nothing_jumps_as_it_is_released_or_fixed_again():
    scene, solid = turning_table()
    axle, spots = pose(solid), [solid.at(*corner) for corner in solid.outline()]
    rod = scene.rod(solid, (0, 0))

    def seen():
        places = [(*spot.place(), *velocity_of(spot)) for spot in (*spots, rod.a)]
        return np.concatenate((solid.outline(), places, solid.distance_to(90, 90)), axis=None)

    before = seen()
    solid.fixed = False
    assert seen() == pytest.approx(before)
    assert scene.rod(spots[0], (0, 0)).a.place() == pytest.approx(solid.outline()[0])
    assert solid.at(50, 60).place() == pytest.approx((50, 60))
    solid.fixed = True
    assert seen() == pytest.approx(before)
    assert pose(solid) == pytest.approx(axle)


@pytest.mark.parametrize("arm", [40, 200])
def test_released_on_a_hinge_at_its_axle_it_swings_as_a_compound_pendulum(arm):
    scene = Scene(gravity=900, damping=1)
    bob = scene.add(Solid(0, 0, parts=[Solid(0, arm, radius=20)], angle=0.05, fixed=True))
    hinge = scene.hinge(bob, (0, 0))
    run(scene, 0.1)
    bob.fixed = False
    rate = math.sqrt(900 * arm / (arm**2 + 20**2 / 2))
    angles = run(scene, 2, lambda: bob.angle)
    assert angles == pytest.approx(0.05 * np.cos(rate * DT * np.arange(1, 121)), abs=2e-4)
    assert hinge.a.place() == pytest.approx((0, 0), abs=0.01)


def test_a_cutouts_picture_stays_where_it_was():
    (solid,) = Cutout(None, (100, 100), 200).solids(joined=True, fixed=True)
    solid.angle = 1
    (before,), axle = printed_shapes([solid]), (solid.x, solid.y)
    solid.fixed = False
    (after,) = printed_shapes([solid])
    assert math.dist(axle, (solid.x, solid.y)) > 1
    assert after[2] == pytest.approx(before[2])


@pytest.mark.parametrize("is_fixed_then", [True, False])
def test_a_state_from_across_the_release_puts_it_back(is_fixed_then):
    scene, solid = turning_table()
    solid.fixed = is_fixed_then
    state, outline = copy.deepcopy(scene.state()), solid.outline()
    solid.fixed = not is_fixed_then
    run(scene, 0.5)
    end = pose(solid)
    scene.restore(state)
    assert solid.outline() == pytest.approx(outline)
    run(scene, 0.5)
    assert pose(solid) == end


@pytest.mark.parametrize("is_fixed", [True, False])
@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_is_released_alike(twin_of, is_fixed):
    scene, solid = turning_table()
    scene.rope(spot := solid.at(90, 90), (0, 0))
    solid.fixed, ends = is_fixed, []
    for each, kept in twin_of((scene, spot)), (scene, spot):
        kept.body.fixed = False
        run(each, 0.5)
        ends.append((*pose(kept.body), *kept.place()))
    assert ends[0] == ends[1]
