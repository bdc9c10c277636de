"""What must hold on the boards made of links."""

import random

import numpy as np
import pytest
from helpers import frame, hashes, lines, points, simulation, stat

import verletcli
from verletcli.boards.ragdoll import JOINTS
from verletcli.drawing import glyphs

STILL = {"demo": False}


def test_more_passes_stretch_the_rope_less():
    three, eight = (stat("rope", "stretch", set={"passes": n}, **STILL).mean() for n in (3, 8))
    assert 0 < eight < three / 2
    # The demo also pulls it past its length, which no number of passes can undo.
    three, eight = (stat("rope", "stretch", set={"passes": n}).mean() for n in (3, 8))
    assert 0 < eight < 0.6 * three


def test_the_rope_hangs_from_its_pin_and_any_point_can_be_dragged():
    script = lines("move @middle", "down", "move 400 120 over 0.3s", "wait 1s")
    rope = points("rope", script=script, duration=1.3)
    assert rope.shape[1] == 14
    assert (rope[:, 0] == rope[0, 0]).all()
    assert rope[-1, 7] == pytest.approx((400, 120))


@pytest.mark.parametrize(
    "options",
    [{}, {"dt": 0.033}, {"set": {"cols": 40, "rows": 40}}, {"set": {"cols": 4, "rows": 300}},
     {"set": {"tear": 1.5, "gravity": 4000, "passes": 1, "damping": 1}}],
)  # fmt: skip
def test_nothing_tears_at_rest(options):
    *_, last = verletcli.trace("cloth", duration=2, **STILL, **options)
    assert last.stats["torn"] == 0
    assert last.points[:, 1].max() < 345


def test_the_demo_leaves_a_hole_that_only_a_reset_mends():
    torn = stat("cloth", "torn", duration=4)
    (mended,) = np.flatnonzero(np.diff(torn) < 0)
    assert mended / 60 == pytest.approx(3.4, abs=0.03)
    assert torn[mended] > 10
    assert torn[mended + 1] == 0
    corner = np.s_[150:300, 400:540]
    before, after = (
        frame("cloth", at, pointer=False, background="black")[corner] for at in (0, 3.3)
    )
    assert (before.max(axis=2) == 0).sum() == 0
    assert (after.max(axis=2) == 0).sum() > 2000


def test_the_jelly_gets_its_area_back_after_a_press():
    press = lines("wait 1s", "move @top", "down", "move by 0 130 over 0.4s", "wait 0.5s", "up")
    area = stat("jelly", "area_ratio", script=press, duration=5, **STILL)
    assert area[60:115].min() < 0.93
    assert area[-1] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("target", ["320 900", "-600 300", "900 -400", "330 338"])
def test_the_jelly_never_turns_inside_out(target):
    script = lines("move @top", "down", "repeat 3", f"move {target}", "move 300 100", "end",
                   f"move {target}", "wait 1.5s", "up")  # fmt: skip
    *_, last = steps = list(verletcli.trace("jelly", script=script, duration=9))
    assert min(step.stats["area_ratio"] for step in steps) > 0
    assert last.stats["area_ratio"] == pytest.approx(1, abs=0.05)
    x, y = (last.points - last.points.mean(axis=0)).T
    assert (np.diff(np.unwrap(np.arctan2(y, x))) > 0).all()


def test_the_ragdoll_keeps_its_bands():
    run = simulation("ragdoll")
    for step in range(1, 480):
        run.run_to(step)
        bones, spacers = (
            links.lengths(run.points().T) / links.rest for links in run.board.mesh.links
        )
        assert 0.85 < bones.min() <= bones.max() < 1.15
        assert spacers.min() > 0.85


@pytest.mark.parametrize(
    "script", [None, lines("move @head", "down", "move 320 60 over 0.4s", "wait 2s", "up")]
)
def test_the_ragdoll_comes_to_rest_on_the_floor(script):
    doll = points("ragdoll", script=script, duration=10, **STILL)[:, :11]
    assert (doll[-60:] == doll[-1]).all()
    assert doll[-1, :, 1].max() == pytest.approx(358 - 7, abs=1.5)
    assert doll[-1, :, 1].min() > 240


def seeded_throw(seed):
    pick = random.Random(seed)
    joint, x, y = pick.choice(list(JOINTS)), pick.uniform(60, 580), pick.uniform(40, 200)
    swing = f"move {x:.0f} {y:.0f} over {pick.uniform(0.15, 0.6):.2f}s"
    return lines(f"move @{joint}", "down", swing, "up")


@pytest.mark.parametrize(
    "script",
    [lines("move @head", "down", "move 500 60 over 0.4s", "up"), *map(seeded_throw, range(20))],
    ids=range(21),
)
def test_the_ragdoll_comes_to_rest_from_any_throw(script):
    doll = points("ragdoll", script=script, duration=10, **STILL)[:, :11]
    assert np.ptp(doll, axis=0).max() > 80
    assert (doll[-60:] == doll[-1]).all()
    # It lies on the floor, or on crates that do.
    assert 200 < doll[-1, :, 1].max() < 358 - 6


def test_a_stronger_wind_whips_harder():
    gentle, strong = (stat("flag", "tail_speed", set={"wind": w}).mean() for w in (0.6, 1.4))
    assert strong > 1.4 * gentle


def test_the_pointer_is_a_gust_that_fades_with_distance():
    run = simulation("flag", script="move 50 70\n")
    run.run_to(1)
    away = run.board.mesh.points[0] - (50, 70)
    distance = np.hypot(*away.T)
    assert run.board.gust()[0, :, 0] == pytest.approx(
        3200 * np.exp(-distance / 90) * away[:, 0] / distance
    )
    near, far = (points("flag", script=f"move 300 {y}\n", duration=0.5)[-1] for y in (290, 9000))
    assert near[:, 1].mean() < far[:, 1].mean() - 2


def test_the_flag_has_a_gust_of_its_own_except_under_reduced_motion():
    no_gust = hashes("flag", script="move 300 900000\n", duration=1)
    assert hashes("flag", reduced_motion=True, duration=1) == no_gust
    assert hashes("flag", duration=1, **STILL) != no_gust


def test_the_curtain_is_woven_from_its_own_source():
    assert simulation("curtain").board.woven.startswith('class Curtain(Board): """A curtain')


def test_each_character_is_rasterised_once(monkeypatch):
    drawn, rasterise = [], glyphs._Atlas._rasterise
    monkeypatch.setattr(
        glyphs._Atlas, "_rasterise", lambda a, c: drawn.append(c) or rasterise(a, c)
    )
    text = {"text": "abba cab"}
    assert len(list(verletcli.Clip("curtain", set=text, size="333x222", duration=1, jobs=1))) == 30
    assert sorted(drawn) == ["a", "b", "c"]
    assert stat("curtain", "sprites", set=text, duration=0).tolist() == [3]


def test_a_resting_pointer_pushes_nothing():
    run = simulation("curtain", script=lines("move 320 200", "wait 9s"))
    run.run_to(1)
    assert np.abs(run.board.mesh.velocities).max() > 100
    alone = simulation("curtain", **STILL)
    run.run_to(600)
    alone.run_to(600)
    assert run.points() == pytest.approx(alone.points(), abs=0.01)


def test_the_curtain_is_pushed_within_the_articles_reach():
    pushed, alone = (
        points("curtain", script=s, duration=1 / 60, **STILL) for s in ("move 320 200\n", None)
    )
    moved = np.abs(pushed[1, :, 0] - alone[1, :, 0]) > 1
    assert moved.any()
    assert np.hypot(*(alone[0, moved] - (320, 200)).T).max() ** 2 < 5000
