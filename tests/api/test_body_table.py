"""`trace --bodies`: a row for each solid at each step."""

import csv
import json
import math
from io import StringIO
from itertools import islice
from pathlib import Path
from textwrap import indent

import pytest

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.kit import Board, Fluid, Mesh, Scene, Solid

COLUMNS = ["step", "t", "name", "x", "y", "angle", "vx", "vy", "spin", "mass"]
POURING = """
self.fluid = scene.add(Fluid())
self.fluid.pour((100, 50), (0, 200))
self.fluid.drain((0, 120), (640, 400))
"""


def board_file(build, more=""):
    head = "from verletcli.kit import *\nclass Own(Board):\n    def build(self):\n"
    body = indent(f"scene = self.add(Scene())\n{build}\n", " " * 8)
    Path("own.py").write_text(head + body + indent(more, " " * 4))
    return "own.py"


def scene_of(*names):
    scene = Scene(gravity=0)
    for place, name in enumerate(names):
        scene.add(Solid(50 + 30 * place, 50, radius=5, name=name))
    return scene


def names_in(board):
    return [row["name"] for row in verletcli.trace(board, bodies=True, duration=0)]


class Relay(Board):
    """The first solid goes in the first step, and then each tenth step swaps one for a new one."""

    def build(self):
        self.scene, self.count, self.made = self.add(scene_of()), 0, 0
        for _ in range(3):
            self.make()

    def make(self):
        self.made += 1
        self.scene.add(Solid(20 * self.made, 50, radius=5))

    def step(self):
        if self.count % 10 == 0:
            self.scene.remove(self.scene.solids[0])
            self.make()
        self.count += 1
        super().step()


def test_rows_hold_what_the_solids_do():
    scene = Scene(gravity=600, damping=1)
    box = scene.add(Solid(100, 50, size=(10, 20), density=2, name="box"))
    box.vx, box.spin = 30, 8
    rows = list(verletcli.trace(scene, bodies=True, duration=1))
    assert [row["step"] for row in rows] == list(range(61))
    assert list(rows[-1]) == COLUMNS
    step, time, name, *numbers = rows[-1].values()
    assert (step, time, name) == (60, 1, "box")
    assert numbers == pytest.approx([130, 350, 8, 30, 600, 8, 400], rel=1e-3)
    assert {type(cell) for row in rows for cell in row.values()} == {int, float, str}


def test_csv_json_and_python_agree(cli):
    rows = list(verletcli.trace("buoyancy", bodies=True, start=1, duration=0.1))
    command = "trace buoyancy --bodies --start 1 --duration 0.1"
    assert list(map(json.loads, cli(command).out.splitlines())) == rows
    table = csv.DictReader(cli(command, "--csv").out.splitlines())
    assert list(table) == [{name: str(cell) for name, cell in row.items()} for row in rows]


@pytest.mark.parametrize("script", ["wait 0.5s\nreset\n", "wait 0.5s\nreset over 0.2s\n"])
@pytest.mark.parametrize("start", [0, 0.4])
def test_a_name_stays_with_its_solid_as_others_come_and_go_and_after_a_reset(script, start):
    rows = list(verletcli.trace(Relay, bodies=True, script=script, start=start, duration=1))
    assert all(row["name"] == f"solid{row['x'] / 20:.0f}" for row in rows)
    assert "solid2" in {row["name"] for row in rows if row["t"] > 0.5}
    assert "solid6" in {row["name"] for row in rows}


def test_a_solid_that_is_put_back_has_its_old_name():
    class Shuffle(Board):
        def build(self):
            self.scene = self.add(scene_of(None, None))

        def step(self):
            self.scene.remove(first := self.scene.solids[0])
            self.scene.add(first)

    rows = verletcli.trace(Shuffle, bodies=True, duration=0.1)
    assert {(row["name"], row["x"]) for row in rows} == {("solid1", 50), ("solid2", 80)}


def test_no_two_bodies_share_a_name():
    assert names_in(scene_of("a", "a", None, "a")) == ["a", "a#2", "solid3", "a#3"]
    assert names_in(scene_of(None, "solid1")) == ["solid1#2", "solid1"]
    assert len(set(names_in(scene_of("a", "a#2", "a", "a#2", "a")))) == 5
    two_scenes = "for s in scene, self.add(Scene()): s.add(Solid(9, 9, radius=5))"
    assert names_in(board_file(two_scenes)) == ["solid1", "solid2"]


def test_names_stay_text_in_csv(cli):
    names = ["=1+1", "@a", 'a,"b"\nc', "é", "a\r=b"]
    board = board_file(f"for n in {names!a}: scene.add(Solid(9, 9, radius=5, name=n))")
    table = cli("trace --bodies --csv --duration 0", board).out
    assert [row["name"] for row in csv.DictReader(StringIO(table, newline=""))] == [
        "'=1+1",
        "'@a",
        *names[2:],
    ]
    assert names_in(board) == names


def test_points_are_there_on_request():
    scene = scene_of("ball")
    scene.add(Solid(300, 300, radius=5, density=math.inf))
    mesh = scene.add(Mesh([(10, 200), (40, 200)], mass=4))
    mesh.pin(0)
    mesh.velocities[1] = (60, 0)
    scene.add(Fluid([(500, 100)], spacing=5))
    assert names_in(scene) == ["ball", "solid2"]
    rows = list(verletcli.trace(scene, bodies=True, points=True, duration=0))
    assert {tuple(row) for row in rows} == {(*COLUMNS[:3], "point", *COLUMNS[3:])}
    assert [tuple(row.values())[2:] for row in rows[1:]] == [
        ("solid2", None, 300, 300, 0, 0, 0, 0, None),
        ("mesh1", 0, 10, 200, None, 0, 0, None, None),
        ("mesh1", 1, 40, 200, None, 60, 0, None, 4),
        ("fluid1", 0, 500, 100, None, 0, 0, None, 25),
    ]


def test_a_particle_keeps_its_number_while_others_are_drained():
    rows = list(verletcli.trace(board_file(POURING), bodies=True, points=True, duration=1))
    paths = {}
    for row in rows:
        paths.setdefault(row["point"], []).append(row["y"])
    assert min(row["point"] for row in rows if row["step"] == 60) > 30
    assert all(path == sorted(path) for path in paths.values())


def test_a_plain_trace_follows_a_changing_number_of_points(cli):
    board = board_file(POURING)
    steps = list(map(json.loads, cli("trace --duration 1", board).out.splitlines()))
    assert steps[0]["points"] == []
    assert len(steps[5]["points"]) < len(steps[-1]["points"])
    table = cli("trace --duration 1 --csv", board)
    energies = [float(row["energy"]) for row in csv.DictReader(table.out.splitlines())]
    assert energies == [step["stats"]["energy"] for step in steps]
    assert table.err == ""


@pytest.mark.parametrize("flags", ["", "--points"])
def test_an_empty_table_has_its_heading_and_says_why(cli, flags):
    command = f"trace --bodies --csv --duration 0 {flags}"
    heading = cli(command, "buoyancy").out.splitlines()[0]
    empty = cli(command, board_file(POURING))
    assert empty.out == heading + "\n"
    assert ("has no bodies" if flags else "--points adds") in empty.err


def test_rows_stream():
    rows = verletcli.trace("buoyancy", bodies=True, duration=3600)
    assert [row["step"] for row in islice(rows, 2)] == [0, 0]


def test_what_cannot_be_tabled_is_refused(cli):
    class Bare(Board):
        def build(self): ...
        def step(self): ...
        def shapes(self):
            return []

    with pytest.raises(VerletError, match="needs a board with a Scene, and bare has none"):
        verletcli.trace(Bare, bodies=True)
    with pytest.raises(VerletError, match="--bodies must be on or off"):
        verletcli.trace("buoyancy", bodies=["a"])
    assert "--points needs --bodies" in cli("trace buoyancy --points", code=2).err
    with pytest.warns(VerletWarning, match="has no solids"):
        assert names_in(Scene()) == []


def test_a_late_body_cannot_take_the_name_of_one_that_has_left():
    class Late(Board):
        def build(self):
            self.scene = self.add(scene_of(None))

        def step(self):
            self.scene.remove(self.scene.solids[0])
            self.scene.add(Solid(9, 9, radius=5, name="solid1"))

    rows = verletcli.trace(Late, bodies=True, duration=0.04)
    assert [row["name"] for row in rows] == ["solid1", "solid1#2", "solid1#3"]
