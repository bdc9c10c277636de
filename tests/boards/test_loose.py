"""What must hold on the boards made of solids, angles and particles."""

import itertools
import math

import numpy as np
import pytest
from helpers import frame, hashes, lines, points, simulation, stat

import verletcli
from verletcli.kit import Solid

STILL = {"demo": False}


def deepest_overlap(solids):
    """How far any corner, or the rim of any ball, lies inside another solid."""
    depths = [
        (a.half_width if a.round else 0) - b.distance_to(x, y)
        for a, b in itertools.permutations(solids, 2)
        if math.dist((a.x, a.y), (b.x, b.y)) < a.bounding_radius + b.bounding_radius
        for x, y in a.outline()
    ]
    return max(depths, default=0)


# One throw. The demo goes on to sweep the ball back by hand, which adds energy of its own.
THROW = lines("move @ball", "down", "move by 200 -10 over 0.15s ease in", "up")


def liveliness(restitution, script):
    options = {"set": {"restitution": restitution}, "script": script, "demo": False}
    return stat("collide", "energy", duration=2.8, **options)[60:].mean()


def test_a_higher_restitution_stays_lively_longer():
    assert liveliness(0.85, None) > 1.5 * liveliness(0.5, None)


def test_a_higher_restitution_stays_lively_longer_after_a_throw():
    """One throw is chaotic, and a few pixels of aim can reverse its result."""
    throws = [THROW.replace("-10", str(-rise)) for rise in range(4, 20, 3)]
    dull, lively = (np.mean([liveliness(e, throw) for throw in throws]) for e in (0.5, 0.95))
    assert lively > 2 * dull


def test_more_torque_gives_more_spin():
    spins = [
        stat("collide", "spin", set={"torque": t}, script=THROW).mean() for t in (0, 0.00013, 0.001)
    ]
    assert spins == sorted(set(spins))


@pytest.mark.parametrize("bodies", [8, 17, 30])
def test_nothing_sinks_or_leaves_the_field(bodies):
    run = simulation("collide", set={"bodies": bodies})
    for step in range(0, 166, 3):
        run.run_to(step)
        solids = run.board.scene.solids
        assert len(solids) == bodies
        assert deepest_overlap(solids) < 4
        for solid in solids:
            (x, y), rim = solid.outline().T, solid.half_width if solid.round else 0
            assert rim - 1e-9 <= x.min() <= x.max() <= 640 - rim + 1e-9
            assert y.max() + rim <= run.board.floor + 1e-9
    assert deepest_overlap(solids) < 0.5


def test_a_release_throws_at_the_speed_of_the_drag():
    script = lines("move @ball", "down", "move by 90 -120 over 0.3s", "up")
    ball = points("collide", script=script, set={"bodies": 1, "gravity": 0, "damping": 1})[:, 0]
    assert (ball[25] - ball[24]) * 60 == pytest.approx((300, -400))


@pytest.mark.parametrize("strength", [1, 1.5])
def test_archimedes(strength):
    *_, last = verletcli.trace(
        "buoyancy", set={"waves": 0, "strength": strength}, duration=8, **STILL
    )
    density = np.array(last.stats["density"])
    assert last.stats["submerged"] == pytest.approx(np.minimum(density / strength, 1), rel=0.02)
    assert last.points[density.argmax(), 1] == pytest.approx(374 - 24, abs=0.5)


def test_every_domino_falls_and_rests_on_the_next():
    run = simulation("domino")
    run.run_to(140)
    assert run.stats()["fallen"] == run.board.count
    *leaning, last = run.board.row.angles
    assert last == 1.485
    assert 1.2 < min(leaning) <= max(leaning) < 1.42


def test_settled_dominoes_are_exactly_still_and_the_demo_repeats():
    states = hashes("domino", duration=9)
    assert len(set(states[80:143])) == 1
    assert states[240 + 100] == states[100]
    assert states[239] == states[0]


@pytest.mark.parametrize(("pull", "fallen"), [(16, 0), (32, 7)])
def test_a_small_tilt_stands_back_up(pull, fallen):
    run = simulation(
        "domino",
        script=lines("move @first", "down", f"move by {pull} 0 over 0.2s", "wait 0.2s", "up"),
    )
    run.run_to(20)
    assert run.board.row.angles[0] > 0.1
    run.run_to(240)
    assert run.stats()["fallen"] == fallen
    assert fallen or run.board.row.angles == [0] * 7


@pytest.mark.parametrize("spacing", [2.5, 3, 4])
def test_wider_spacing_stalls_part_way(spacing):
    assert 1 < stat("domino", "fallen", set={"spacing": spacing})[140] < 7


@pytest.mark.slow
@pytest.mark.parametrize("spacing", [0.4, 1, 1.5, 1.8, 2.5])
@pytest.mark.parametrize(
    "script",
    [
        None,
        lines(
            "move @first", "down", "move 640 400", "wait 1s", "move @last", "up", "down", "move 0 0"
        ),
    ],
)
def test_dominoes_never_pass_through_each_other(spacing, script):
    run = simulation("domino", set={"spacing": spacing}, script=script)
    row = run.board.row
    for step in range(200):
        run.run_to(step)
        centres = row.place(np.array([-row.thickness / 2]), np.array([row.height / 2]))[:, 0]
        size = (row.thickness, row.height)
        pieces = [Solid(*at, size=size, angle=a) for at, a in zip(centres, row.angles, strict=True)]
        assert deepest_overlap(pieces) < 0.01


def test_under_reduced_motion_a_domino_gets_only_the_starting_velocity():
    def spin_after(drag, reduced):
        script = lines("move @first", "down", f"move by 120 0 over {drag}", "up")
        run = simulation("domino", set={"count": 1}, reduced_motion=reduced, script=script)
        while run.board.row.angles[0] < 0.7:
            before = run.board.row.angles[0]
            run.run_to(run.steps + 1)
        return (run.board.row.angles[0] - before) * 60

    assert spin_after("0.03s", True) == pytest.approx(spin_after("0.6s", True), rel=0.15)
    assert spin_after("0.03s", False) > 1.5 * spin_after("0.6s", False)


def test_the_droplet_clumps_splits_and_clumps_again():
    clusters = stat("droplet", "clusters")
    assert [whole for whole, _ in itertools.groupby(clusters == 1)][:4] == [
        True,
        False,
        True,
        False,
    ]


def test_the_droplet_settles_near_its_rest_density():
    run = simulation("droplet", **STILL)
    run.run_to(240)
    at = run.points()
    weights = np.maximum(
        1 - np.linalg.norm(at - at[:, None], axis=2) / run.board.fluid.smoothing, 0
    )
    assert len(at) == 120
    assert np.median(weights.sum(axis=1) - 1) == pytest.approx(5.5, rel=0.2)
    assert math.dist(at.mean(axis=0), (320, 200)) < 2


def test_the_droplet_obeys_a_switch_to_reduced_motion_in_mid_run():
    states = hashes("droplet", script=lines("wait 0.5s", "set reduced_motion on"), duration=2)
    assert states[:30] == hashes("droplet", duration=0.5)[:30]
    assert len(set(states[33:])) == 1


def test_the_droplet_keeps_clear_of_the_frames_edge():
    for at in np.arange(0.4, 3.3, 0.2):
        wet = frame("droplet", round(float(at), 1), pointer=False, background="black")[..., 2] > 80
        assert not wet[[0, -1]].any()
        assert not wet[:, [0, -1]].any()
