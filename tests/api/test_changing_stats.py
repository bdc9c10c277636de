"""Statistics that appear late, vanish or grow are all kept."""

from pathlib import Path

import pytest
from helpers import picture

import verletcli

BOARD = """from verletcli.kit import Board, Whole, Scene

class Changing(Board):
    late = Whole(2, 0, 99, "The step at which `late` appears.")

    def build(self):
        self.add(Scene())

    def stats(self):
        step = round(self.time * 60)
        assert step < 9
        stats = {"list": [step] * min(step, 2)}
        return stats | ({"late": step} if step >= self.late else {"early": step})
"""
SWEEP = "sweep changing.py --vary late=99,2 --frames 2 --size 32x20"


@pytest.fixture(autouse=True)
def board():
    Path("changing.py").write_text(BOARD)


def test_a_trace_has_a_column_for_each(cli):
    table = cli("trace changing.py --csv --duration 0.05")
    cells = [line.split(",")[2:] for line in table.out.splitlines()]
    assert cells == [
        ["list_0", "list_1", "late", "early"],
        ["", "", "", "0"],
        ["1", "", "", "1"],
        ["2", "2", "2", ""],
        ["3", "3", "3", ""],
    ]
    assert table.err == ""


def test_a_trace_that_fails_keeps_its_rows(cli):
    assert len(cli("trace changing.py --csv", code=2).out.splitlines()) == 10


def test_a_sweep_summarises_the_steps_that_have_each():
    (row,) = verletcli.sweep("changing.py", "late", [2], frames=2, size="32x20")
    assert row.stats == {
        "list": {"mean": [3.5, 4], "peak": [6, 6], "last": [6, 6]},
        "early": {"mean": 0.5, "peak": 1, "last": 1},
        "late": {"mean": 4, "peak": 6, "last": 6},
    }


def test_a_sweep_shows_a_stat_that_only_one_run_has(cli):
    assert "late_peak" in cli(SWEEP, "--csv").out
    heading, never, soon = cli(SWEEP, "--plot", "late", "late.png").out.splitlines()[1:]
    assert heading.endswith("late last")
    assert (never.split()[-1], soon.split()[-1]) == ("-", "6")
    colourful = picture("late.png")[80:, :, :3].astype(int).std(axis=2) > 30
    # The line covers steps 2 to 6.
    assert (colourful[:, :300].any(), colourful[:, 400:].any()) == (False, True)
