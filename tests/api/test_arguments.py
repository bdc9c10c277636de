"""Arguments and cases of the wrong shape are refused, never misread."""

from pathlib import Path

import numpy as np
import pytest
from helpers import square_frames

import verletcli
from verletcli import VerletError

TINY = {"size": "32x20", "frames": 2}


@pytest.mark.parametrize(
    "tolerance", ["85", 8, 0, (8,), (8, 1, 1), {"difference": 8, "percent": 1}]
)
def test_a_tolerance_is_a_pair(tolerance):
    with pytest.raises(VerletError, match=r"tolerance must be a pair, such as \(8, 0.1\)"):
        verletcli.add_golden("a", "domino", tolerance=tolerance, **TINY)
    assert not Path("golden").exists()


@pytest.mark.parametrize("name", ["check_goldens", "update_goldens", "assert_golden"])
def test_a_list_of_cases_must_be_unpacked(name):
    with pytest.raises(VerletError, match="unpack a list"):
        getattr(verletcli, name)(["a", "b"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verletcli.add_golden(3, "domino"), "name must be text"),
        (lambda: verletcli.measure_each("domino"), "sources must be a list"),
        (lambda: verletcli.measure_each(Path("a.gif")), "sources must be a list"),
        (lambda: verletcli.render("domino", 3), "out, if it is not a path, must be a list"),
        (lambda: verletcli.sweep("domino", "seed", 3), "values for seed must be a list"),
        (lambda: verletcli.sweep("domino", "seed", "12"), "values for seed must be a list"),
        (lambda: verletcli.sweep("domino", "seed", [1], plot="a.png"), "plot must be a pair"),
    ],
)
def test_one_value_is_not_taken_for_several(call, message):
    with pytest.raises(VerletError, match=message):
        call()


def test_a_sweep_takes_any_iterable_of_values():
    rows = verletcli.sweep("domino", "seed", iter([1, 2]), **TINY)
    assert [row.value for row in rows] == [1, 2]


def test_one_colour_frame_is_not_a_stack_of_grey_ones():
    for channels in (3, 4):
        with pytest.raises(VerletError, match="one colour frame"):
            verletcli.measure(np.zeros((50, 100, channels), np.uint8), max_area=0)
    assert verletcli.measure(square_frames()[..., 0]).moving_gaps == 3


def cases(text):
    Path("cases.toml").write_text(text)
    return verletcli.golden_cases(dir=".")


def test_a_gate_in_two_spellings_does_not_lose_one():
    with pytest.raises(VerletError, match="'max_area' is given twice"):
        cases('[cases.a]\nsource = "domino"\nmax-area = 0\nmax_area = 100\n')


def test_only_a_later_format_asks_for_a_newer_version():
    case = '\n[cases.a]\nsource = "domino"\n'
    assert cases('format = "2"' + case) == ["a"]
    with pytest.raises(VerletError, match="format 3 needs a newer"):
        cases("format = 3" + case)
    for wrong in ("0", '"two"'):
        with pytest.raises(VerletError, match="format must be"):
            cases(f"format = {wrong}{case}")
