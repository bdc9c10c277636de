"""What holds for every board."""

import json
from itertools import pairwise

import numpy as np
import pytest
from helpers import BOARDS, ROOT, few, frame, hashes, lines, points, simulation
from stress import stays_bounded, wild_options

import verletcli

ARTICLE = {b["name"]: b["reference"] for b in verletcli.list_boards() if b["reference"]}
CONTRACT = {
    "rope": ("passes points", "stretch"),
    "cloth": ("tear cols rows image", "torn"),
    "jelly": ("pressure", "area_ratio"),
    "collide": ("restitution torque bodies", "energy spin"),
    "ragdoll": ("passes", "stretch"),
    "buoyancy": ("strength waves", "submerged density"),
    "domino": ("spacing count", "fallen"),
    "flag": ("wind cols rows image", "tail_speed"),
    "droplet": ("particles", "clusters"),
    "curtain": ("text text_file font cols rows", "sprites"),
    "title": ("text font", "letters seated"),
    "logo": ("image style shards", "pieces whole"),
    "mosaic": ("image balls", "poured whole"),
}


@pytest.mark.parametrize("board", CONTRACT)
def test_names_that_users_rely_on(board):
    about, (parameters, stats) = verletcli.info(board), CONTRACT[board]
    assert about["parameters"].keys() >= {*parameters.split(), "gravity", "damping"}
    assert about["stats"] == stats.split()
    assert about["handles"]


def test_the_articles_slugs_are_aliases():
    assert hashes("verlet-rope-chain", duration=0.1) == hashes("rope", duration=0.1)


@pytest.mark.slow
def test_the_moving_gaps_are_the_articles():
    found = verletcli.measure_each(list(ARTICLE))
    assert {one.source: one.moving_gaps for one in found} == {
        name: article["moving_gaps"] for name, article in ARTICLE.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
def test_the_action_starts_within_half_a_second(board):
    assert verletcli.measure(board, duration=0.5).area_pct > 2


@pytest.mark.parametrize(
    "board", ["rope", "cloth", "jelly", "collide", "ragdoll", "buoyancy", "domino"]
)
def test_a_press_where_a_handle_was_released_still_takes_hold_of_that_part(board):
    released = json.loads((ROOT / "tests/released/handles.json").read_text())[board]
    for name in released.keys() - {"anchor"} - ({"centre"} if board == "jelly" else set()):
        x, y = released[name]
        script = lines(f"move {x} {y}", "down", "move by 60 -50 over 0.1s")
        pulled, left = (simulation(board, script=s, demo=False) for s in (script, None))
        pulled.run_to(12)
        left.run_to(12)
        (x0, _), (x1, _) = left.handles()[name], pulled.handles()[name]
        assert x1 - x0 > 30, name


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
def test_the_demo_cycles(board):
    late = [step.points for step in verletcli.trace(board, start=20, duration=7, set=few(board))]
    assert max(np.abs(b - a).max(initial=0) for a, b in pairwise(late) if len(a) == len(b)) > 2


@pytest.mark.parametrize("board", ["rope", "cloth", "jelly", "ragdoll", "droplet", "curtain"])
def test_under_reduced_motion_it_is_exactly_still(board):
    assert len(set(hashes(board, reduced_motion=True, duration=1))) == 1


@pytest.mark.parametrize(
    ("board", "handle"), [("rope", "tip"), ("cloth", "hem"), ("jelly", "top"), ("ragdoll", "head")]
)
def test_under_reduced_motion_a_drag_is_followed_with_no_wobble(board, handle):
    script = lines(f"move @{handle}", "down", "move by 40 -30 over 0.3s", "wait 0.3s", "up")
    at = points(board, reduced_motion=True, script=script, duration=2)
    assert np.isclose(at[25] - at[0], (40, -30)).all(axis=1).any()
    assert (at[20:35] == at[20]).all()
    assert (at[38:] == at[38]).all()


@pytest.mark.parametrize(
    ("board", "demo"), [("collide", True), ("domino", True), ("buoyancy", False)]
)
def test_whether_the_demo_runs_under_reduced_motion(board, demo):
    with_demo, without = (
        hashes(board, reduced_motion=True, demo=d, duration=3) for d in (True, False)
    )
    assert (with_demo != without) == demo


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("field", [(1600, 400), (300, 700), (200, 200), (4000, 200)])
def test_it_is_laid_out_for_any_field(board, field):
    start = points(board, field=field, duration=0, set=few(board))[0]
    assert (start >= 0).all()
    assert (start <= field).all()
    pixels = frame(board, 0.2, field=field, size=(field[0] // 4, field[1] // 4), set=few(board))
    assert len(np.unique(pixels.reshape(-1, 3), axis=0)) > 10


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_anything_allowed_stays_finite_and_bounded(board, seed):
    options = wild_options(board, seed)
    assert stays_bounded(board, options, seconds=2), options
    assert frame(board, 0.5, size="160x100", **options).shape == (100, 160, 3)
