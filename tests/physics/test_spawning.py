"""Parts come and go in spare rows, and that changes nothing else."""

import copy
import pickle
import random

import numpy as np
import pytest
from scenes import DT, jumble, readings, run

from verletcli import limits
from verletcli.kit import Fluid, Mesh, Scene, Solid, VerletError, block, chain, ring
from verletcli.physics import layout
from verletcli.physics.elimination import Elimination

JELLY = [lambda x, y: ring((x, y), 20, 8, pressure=1, mass=60)]
ANY_MESH = [*JELLY, lambda x, y: chain((x, y), (x + 40, y), 5), lambda x, y: Mesh([(x, y)])]


def meshes_of(scene):
    return [body for body in scene.bodies if isinstance(body, Mesh)]


def churn(scene, pick, make_meshes=ANY_MESH):
    """Adds, joins, changes or removes something."""
    solids, joints, choice = scene.solids, scene.joints, pick.random()
    meshes = meshes_of(scene)
    if choice < 0.12:
        x, y = pick.uniform(60, 340), pick.uniform(60, 240)
        scene.add(pick.choice(make_meshes)(x, y))
    elif choice < 0.18 and meshes:
        scene.remove(pick.choice(meshes))
    elif choice < 0.5 or len(solids) < 2:
        shape = pick.choice([
            {"radius": 6}, {"size": (14, 9)}, {"size": (20, 8), "capsule": True},
            {"radius": 9, "sensor": True}, {"size": (40, 6), "fixed": True},
        ])  # fmt: skip
        scene.add(Solid(pick.uniform(20, 380), pick.uniform(20, 280), **shape))
    elif choice < 0.75:
        scene.remove(pick.choice(solids))
    elif choice < 0.87:
        pick.choice([scene.rope, scene.rod])(*pick.sample(list(solids), 2))
    elif joints:
        scene.remove(pick.choice(joints))


def story(seed, is_laid_out_afresh):
    scene, pick, told = jumble(seed), random.Random(seed), []
    # A new layout forgets the warm start of a point's contacts with a chain or a jointed solid.
    # So there are no chains, and a story has either jellies or joints.
    for body in scene.bodies:
        if isinstance(body, Mesh | Fluid):
            scene.remove(body)
    for _ in range(50):
        churn(scene, pick, JELLY)
        for part in [*scene.joints] if seed % 2 else meshes_of(scene):
            scene.remove(part)
        if is_laid_out_afresh:
            scene._roster._is_laid_out = False
        scene.step(DT)
        told += [scene.positions().tobytes(), len(scene.hits)]
    return told


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.filterwarnings("ignore:this scene takes")
def test_spare_and_vacant_rows_change_no_bit(seed):
    assert story(seed, False) == story(seed, True)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:this scene takes")
def test_a_copy_of_a_scene_with_vacancies_goes_on_alike(seed):
    scene, pick = jumble(seed), random.Random(seed)
    for _ in range(20):
        churn(scene, pick)
        scene.step(DT)
    churn(scene, pick)
    ends = []
    for twin in (copy.deepcopy(scene), pickle.loads(pickle.dumps(scene)), scene):
        pick = random.Random(0)
        for _ in range(10):
            churn(twin, pick)
            twin.step(DT)
        ends.append((twin.positions().tobytes(), readings(twin).tobytes()))
    assert ends[0] == ends[1] == ends[2]


def test_endless_coming_and_going_takes_few_layouts_and_no_more_room(monkeypatch):
    made, lay_out = [], layout.Layout.__init__

    def counted(self, *arguments):
        lay_out(self, *arguments)
        made.append(len(self.nodes.x) + len(self.joints.kind))

    monkeypatch.setattr(layout.Layout, "__init__", counted)
    scene = Scene(gravity=0)
    water = scene.add(Fluid())
    water.pour((-500, 0), (0, 300))
    water.drain((-600, 100), (-400, 200))
    for n in range(1000):
        ball = scene.add(Solid(20 * (n % 100), 0, radius=5))
        scene.rope(ball, (ball.x, -30))
        if n >= 50:
            scene.remove(scene.solids[0])
        scene.step(DT)
    assert len(made) < 15
    assert max(made) < 600


def test_what_has_left_is_met_by_nothing_and_its_last_hit_can_still_be_read():
    scene = Scene(walls=(-100, -100, 100, 100), attraction=1e-9)
    ball = scene.add(Solid(0, -50, radius=5))
    scene.step(DT)
    shelf = scene.add(Solid(0, 0, size=(80, 10), fixed=True))
    while not scene.touching(shelf):
        scene.step(DT)
    scene.remove(shelf)
    scene.add(Solid(70, 0, radius=5))
    assert scene.ray((0, 30), (0, -60)).body is ball
    assert [(hit.a, hit.b) for hit in scene.hits] == [(ball, shelf)]
    run(scene, 2)
    assert ball.y == pytest.approx(95, abs=0.1)


def test_a_list_of_solids_is_a_snapshot_that_needs_no_search():
    class Shy(Solid):
        __hash__ = Solid.__hash__

        def __eq__(self, other):
            compared.append(other)
            return False

    scene, compared = Scene(), []
    first, second = (scene.add(Shy(x, 0, radius=5)) for x in (0, 20))
    before = scene.solids
    assert (second in before, None in before, compared) == (True, False, [])
    scene.remove(first)
    assert (first in before, first in scene.solids, len(before)) == (True, False, 2)


def test_a_ball_sets_off_only_the_coins_on_its_way_among_thousands():
    scene = Scene(gravity=0)
    coins = [
        scene.add(Solid(30 * (n % 60), 30 * (n // 60), radius=6, fixed=True, sensor=True))
        for n in range(3000)
    ]
    scene.add(Solid(-30, 60, radius=5)).vx = 1900
    collected = []
    for _ in range(60):
        scene.step(DT)
        assert scene._layout().sensor_pairs.raw.count < 10
        for hit in scene.hits:
            collected.append(hit.b)
            scene.remove(hit.b)
    assert collected == coins[120:180]


@pytest.mark.parametrize(
    "one_too_many",
    [
        lambda: Solid(0, 0, radius=1),
        lambda: Mesh([(0, 0)]),
        lambda: Fluid([(0, 0)]),
    ],
)
def test_the_add_that_passes_the_limit_is_refused(one_too_many, monkeypatch):
    monkeypatch.setattr(limits, "ELEMENTS", 15)
    scene = Scene()
    scene.add(chain((0, 0), (90, 0), 10))
    scene.add(Fluid(block((0, 50), (12, 62))))
    ball = scene.add(Solid(0, 99, radius=1))
    with pytest.raises(VerletError, match="16 solids and points in a scene is over the limit"):
        scene.add(extra := one_too_many())
    scene.remove(ball)
    scene.add(extra)
    scene.step(DT)
    assert np.isfinite(scene.positions()).sum() == 30


def test_a_mesh_that_is_refused_in_mid_run_can_be_taken_out_again():
    scene = Scene(gravity=0)
    for x in (0, 100):
        scene.add(JELLY[0](x, 0))
        scene.step(DT)
    bad, ball = chain((0, 99), (50, 99), 3), Solid(0, 200, radius=5)
    bad.thickness = np.ones(3)
    bad.thickness[0] = np.nan
    scene.add(bad)
    scene.add(ball).vx = 60
    for _ in range(2):
        with pytest.raises(ValueError, match="thickness must be a finite"):
            scene.step(DT)
    scene.remove(bad)
    scene.step(DT)
    assert (ball.x, len(scene.positions())) == (pytest.approx(1), 17)


def test_a_drained_particle_leaves_no_trace_in_the_joint_solver():
    scene = Scene()
    sling = scene.add(chain((-50, 0), (50, 0), 8, slack=1.3))
    sling.pin(0, -1)
    water = scene.add(Fluid([(200, 0)]))
    scene.add(Solid(200, 20, size=(40, 10), fixed=True))
    tap = water.pour((0, -20), (0, 100))
    run(scene, 0.5)
    tap.open = False
    water.drain((-99, -99), (99, 99))
    scene.step(DT)
    scene.remove(sling)
    scene.step(DT)
    assert not scene._layout().pivots.is_member.any()


@pytest.mark.parametrize("seed", range(20))
def test_an_order_that_is_kept_up_is_the_order_that_would_be_found_afresh(seed):
    pick, kept, edges = random.Random(seed), Elimination(), []
    for _ in range(40):
        if edges and pick.random() < 0.35:
            edges.pop(pick.randrange(len(edges)))
        else:
            edges.append(pick.sample(range(1, 25), 2))
        pairs = np.array(edges, np.intp).reshape(-1, 2).T
        patterns = kept.pattern_of(pairs, 25), Elimination().pattern_of(pairs, 25)
        assert all(np.array_equal(*parts) for parts in zip(*patterns, strict=True))
