"""The project's own goldens hold, and guard much with few pictures."""

import json
from typing import get_args

import pytest
from helpers import BOARDS, ROOT, snapshot

import verletcli
from verletcli import kit
from verletcli.golden.cases import select_cases
from verletcli.options.meter import split_settings
from verletcli.options.source import check_options
from verletcli.sources.opening import open_board

GOLDEN = ROOT / "golden"
CASES = verletcli.golden_cases(dir=GOLDEN)
STEPS_A_SECOND = 60
# These are here for how they are drawn. Other cases guard their boards' motion.
DRAWING_CASES = {"flag-picture", "ragdoll-guides-large"}


def record(case):
    return json.loads((GOLDEN / case / "record.json").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_our_own_goldens(case):
    verletcli.assert_golden(case, dir=GOLDEN)


def test_every_board_has_a_plain_and_a_scripted_case():
    assert {*BOARDS, *(f"{board}-scripted" for board in BOARDS)} <= set(CASES)


def test_our_own_goldens_stay_small():
    assert sum(map(len, snapshot(GOLDEN).values())) < 4_000_000


@pytest.mark.parametrize("case", CASES)
def test_every_step_has_its_state_guarded(case):
    stored = record(case)
    seconds, _ = stored["frames"][-1]
    assert len(stored["states"]) == round(seconds * STEPS_A_SECOND) + 1
    if case not in DRAWING_CASES:
        assert seconds >= (3.6 if case in BOARDS else 2.2)


def test_each_kind_of_shape_has_a_case_at_full_size():
    drawn = set()
    for case in select_cases(GOLDEN, []):
        options = check_options(split_settings(case.options)[1], case.folder)
        if record(case.name)["measurement"]["width"] >= options.field[0]:
            shot = open_board(case.source, options).simulation().display_list()
            drawn.update(map(type, (*shot.shapes, *shot.overlays)))
    assert drawn == set(get_args(kit.Shape))
