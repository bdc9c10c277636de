"""A board's neighbouring modules are its own, and are read afresh."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import SMALL

import verletcli

BOARD = """from verletcli.kit import Board, Circle
{top}

class Dot(Board):
    def build(self): pass
    def step(self): pass
    def positions(self):
        {inside}
        return [(SPEED * self.time, 0)]
    def shapes(self):
        yield Circle(self.positions(), 50, "white")
"""


def project(folder, speed, top="from helper import SPEED", inside="pass"):
    files = {
        "board.py": BOARD.format(top=top, inside=inside),
        "helper.py": f"SPEED = {speed}",
        "wave.py": f"SPEED = {speed}",
        "parts/__init__.py": "from . import motor\n__all__ = ['SPEED']\nfrom .motor import SPEED",
        "parts/motor.py": "from dataclasses import dataclass\nfrom helper import SPEED\n"
        "@dataclass\nclass Motor:\n    speed: 'int'",
        "loose/gear.py": f"SPEED = {speed}",
        "numpy/frame.png": "",
    }
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
        # Python's bytecode cache cannot tell two edits of one size within a second.
        os.utime(Path(folder, name), (0, 0))
    return f"{folder}/board.py"


def speed_of(board):
    return list(verletcli.trace(board, duration=1))[-1].points[0, 0]


@pytest.mark.parametrize(
    "imports",
    [
        {},
        {"top": "from wave import SPEED"},
        {"top": "from parts import *"},
        {"top": "import parts.motor; SPEED = parts.motor.SPEED"},
        {"top": "from loose import gear; import numpy; SPEED = numpy.int8(gear.SPEED)"},
        {"top": "import importlib; SPEED = importlib.import_module('helper').SPEED"},
        {"top": "", "inside": "from helper import SPEED"},
    ],
)
def test_each_board_gets_its_own_as_they_are_now(imports, monkeypatch):
    monkeypatch.setitem(sys.modules, "helper", theirs := SimpleNamespace(SPEED=-1))
    runs = [("a", 7), ("b", 0), ("a", 9)]
    assert [speed_of(project(folder, speed, **imports)) for folder, speed in runs] == [7, 0, 9]
    assert sys.modules["helper"] is theirs
    assert "parts" not in sys.modules


@pytest.mark.parametrize("jobs", [1, 2])
def test_several_boards_in_one_run(cli, jobs):
    boards = project("a", 100), project("b", 0)
    found = cli(f"measure --json --frames 3 --jobs {jobs}", *boards, *SMALL).json
    assert [one["moving_gaps"] for one in found] == [2, 0]


def test_a_second_run_keeps_nothing_from_the_first():
    board = project("a", 0, "import helper", "helper.SPEED = SPEED = helper.SPEED + 500")
    clip = verletcli.Clip(board, duration=0.1, size="64x40")
    assert np.array_equal(list(clip), list(clip))


@pytest.mark.parametrize("fault", ["1 / 0", "1 +"])
def test_a_fault_in_a_neighbour_is_shown_by_its_own_file_and_line(cli, fault):
    told = cli("info", project("a", f"0\nX = {fault}"), code=2).err
    assert "helper.py:2: " in told
    assert f"X = {fault}" in told
