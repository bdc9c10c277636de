import base64
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SMALL, decoded, edit, frame, lines
from PIL import Image

import verletcli
from verletcli import kit

SOURCE = """import numpy as np
from verletcli.kit import *

class Mine(Board):
    def build(self):
        self.dot = Mesh([(100, 100)])
    def step(self):
        self.dot.points += (0, self.gravity * self.dt * self.dt)
    def shapes(self):
        yield Circle(self.dot.points, 9, self.colour["ink"])
    def positions(self):
        return self.dot.points
"""


def test_a_board_declares_its_length():
    class Long(kit.Board, duration=6.5):
        # The keyword takes none of a board's own names.
        duration = kit.Real(1, 0, 9, "a parameter of its own")

        def build(self):
            self.add(kit.Scene()).add(kit.Solid(9, 9, radius=5))

    class Heir(Long):
        pass

    assert len(list(verletcli.trace(Heir))) == 6.5 * 60 + 1
    assert len(verletcli.Clip(Long, fps=10)) == 65
    assert len(verletcli.Clip(Long, fps=10, script="wait 7s\n")) == 80
    assert len(verletcli.Clip(Long, fps=10, duration=1)) == 10
    assert verletcli.measure(Long, size=(16, 10)).frames == 24
    assert len(verletcli.Clip(verletcli.new_board("mine", starter="machine"), fps=1)) == 8
    assert "class MineBoard(Board, duration=8)" in Path("mine.py").read_text()


@pytest.mark.parametrize("length", [0, -1, float("nan"), "long", True])
def test_a_length_that_is_no_time_is_refused(length):
    with pytest.raises(verletcli.VerletError, match="the duration of Odd must be"):
        type("Odd", (kit.Board,), {}, duration=length)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["my beads", "Circle", "3d.py"])
def test_a_new_board_works_with_every_command(cli, name):
    cli("new", name)
    file = name.removesuffix(".py") + ".py"
    assert "already exists" in cli("new", name, code=2).err
    assert cli("info --json", file).json[0]["parameters"]["beads"]["default"] == 11
    (start,) = cli("trace --set beads=3 --set strings=1 --duration 0", file).json
    assert len(start["points"]) == 4  # The bar is one.
    cli("measure --min-moving 23", file, *SMALL)
    assert len(cli("sweep --vary beads=2,9 --frames 2 --json --jobs 2", file, *SMALL).json) == 2
    cli("render --duration 0.2 --jobs 2", file, *SMALL)
    assert len(decoded(file.replace(".py", ".gif"))[0]) == 6


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("self.gravity", "1 / 0", "mine.py:8: ZeroDivisionError"),
        ('["ink"]', '["inc"]', "mine.py:10: KeyError: 'inc'\n    yield Circle"),
        ("Mesh([(100, 100)])", "chain((0, 0), (1, 1), 1)", "mine.py:6: ValueError: this"),
        ("Mesh([(100, 100)])", "self.add(Mesh([(1, 1)]))", "mine.py:6: TypeError: add a Mesh to a"),
        ("def step(self):", "def step(self)", "mine.py:7: SyntaxError"),
        ("import numpy as np", "import nothing_like_it", "mine.py:1: ModuleNotFoundError"),
        ("import numpy as np", "raise SystemExit", "mine.py:1: SystemExit"),
        ("def step(", "def stpe(", "Mine needs step()"),
        ("Mine(Board)", "Mine", "must define one class"),
        ("    def build", "    dt = Real(1, 0, 2, '')\n    def build", "cannot be called 'dt'"),
        ('Circle(self.dot.points, 9, self.colour["ink"])', "7", "mine.py:10: shapes() must give"),
        ('self.colour["ink"]', '"redd"', "mine.py:10: a colour must be a CSS colour"),
        ('self.colour["ink"]', '"ink"', 'of that name, write self.colour["ink"]'),
        ('self.colour["ink"]', "(1.0, 0.5, 0.0, 1.0)", "mine.py:10: a colour is CSS text"),
        ("yield Circle(", "yield Glyphs('abc', ", "mine.py:10: Glyphs has 3 characters but 1"),
        ("yield Circle(", "yield Picture('a.png', ", "mine.py:10: a Picture needs a grid"),
        ("self.dot.points, 9", "(np.nan, 1), 9", "mine.py:10: a shape has a coordinate"),
        ("points += (0, self.gravity * self.dt * self.dt)", "points[:] *= 1e100",
         "stopped being finite at step 4"),
    ],
)  # fmt: skip
def test_a_fault_in_a_board_is_shown_by_file_and_line(cli, old, new, problem):
    Path("mine.py").write_text(SOURCE.replace(old, new))
    assert problem in cli("render mine.py", *SMALL, code=2).err
    assert [file.name for file in Path().iterdir()] == ["mine.py"]


def test_a_board_file_is_code_so_its_goldens_tell_physics_from_drawing(cli):
    Path("mine.py").write_text(SOURCE)
    cli("golden add mine mine.py --frames 3", *SMALL)
    for old, new, cause in ((", 9,", ", 12,", "drawing"), ("self.gravity", "5", "physics")):
        Path("mine.py").write_text(SOURCE.replace(old, new))
        assert cli("golden check --json", code=1).json[0]["cause"] == cause


def test_shapes_take_css_colours_and_file_names():
    Path("art").mkdir()
    Image.new("RGB", (9, 9), "lime").save("art/green.png")
    shapes = """yield Circle([(20, 20), (60, 20)], 9, ["red", "rgb(0 0 255 / 100%)"])
        yield Picture("green.png", grid((100, 100), (200, 200), 2, 2).points, 1, "black")
        yield Label("布", (300, 300), 20, "white", "center")"""
    Path("art/mine.py").write_text(SOURCE[: SOURCE.index("yield")] + shapes, "utf-8")
    with pytest.warns(verletcli.VerletWarning, match="has no 布"):
        pixels = frame("art/mine.py")
    assert pixels[[20, 20, 150], [20, 60, 150]].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


class Crates(kit.Board):
    def build(self):
        self.scene = self.add(kit.Scene(walls=(0, 0, self.width, 300), damping=1))
        self.scene.add(kit.Solid(99, 99, size=(40, 40), restitution=0.5))

    def shapes(self):
        yield from kit.ground(self, 300)
        yield from kit.solid_shapes(self.scene.solids, [self.colour["ink"]])


def test_a_class_is_a_source_and_gets_dragging_for_free():
    script = lines("move 99 99", "down", "move 400 200 over 0.2s", "wait 0.2s", "up")
    *_, last = verletcli.trace(Crates, script=script)
    assert last.points[0] == pytest.approx((400, 280), abs=0.1)
    assert frame(Crates, 4, script=script)[265, 400].min() > 200
    assert [
        row.value for row in verletcli.sweep(Crates, "gravity", [0, 9.5], frames=2, jobs=2)
    ] == [0, 9.5]


def test_a_clip_is_a_sized_iterable_of_arrays():
    clip = verletcli.Clip(
        "rope", duration=0.2, size=(64, 40), set={"passes": np.int64(8)}, dt=1 / 60
    )
    frames = list(clip)
    assert (len(clip), clip.fps, frames[0].shape, frames[0].dtype) == (6, 30, (40, 64, 3), np.uint8)
    assert np.array_equal(list(clip), frames)
    assert verletcli.measure(clip).window() == "0 to 0.1 s"


def test_clips_show_inline_in_a_notebook():
    options = {"duration": 0.2, "size": "64x40"}
    for shown in (verletcli.Clip("rope", **options), verletcli.render("rope", **options)):
        (data,) = re.fullmatch(
            r'<img src="data:image/gif;base64,(.*)">', shown._repr_html_()
        ).groups()
        assert base64.b64decode(data) == Path("rope.gif").read_bytes()


def test_a_misspelt_option_is_named():
    with pytest.raises(verletcli.VerletError, match="did you mean 'colour'"):
        verletcli.Clip("rope", color={"rope": "red"})


@pytest.mark.parametrize(
    ("board", "problem"),
    [
        ("golden-1/beads.py", "beads.py:25: TypeError: add a Mesh to a Scene"),
        ("golden-1-kit/bridge.py", "bridge.py:26: TypeError: add a Mesh to a Scene"),
        ("golden-1-kit/sheet.py", "sheet.py:23: TypeError: add a Mesh to a Scene"),
        ("golden-1-kit/crates.py", "crates.py:3: ImportError: cannot import name 'World'"),
    ],
)
def test_a_board_from_before_scenes_is_refused_at_the_line_to_change(cli, board, problem):
    assert problem in cli("trace", str(ROOT / "tests/released" / board), code=2).err


def test_the_changelogs_step_and_one_update_mend_a_golden_of_a_world():
    folder = Path(shutil.copytree(ROOT / "tests/released/golden-1-kit", "golden"))
    assert not verletcli.check_goldens("crates")[0].ok
    edit(folder / "crates.py", "World, ground", "Scene, ground")
    edit(
        folder / "crates.py",
        "World([ball, *crates], 0, 0, self.width, 340))",
        "Scene(walls=(0, 0, self.width, 340), damping=1))\n"
        "        for solid in (ball, *crates):\n"
        "            self.world.add(solid).restitution, solid.friction = 0.3, 0.5",
    )
    edit(folder / "crates.py", ", gravity=self.gravity, restitution=0.3, friction=0.5", "")
    assert verletcli.update_goldens("crates")[0].ok
    assert verletcli.check_goldens("crates")[0].status == "passed"
    steps = list(verletcli.trace(folder / "crates.py", duration=4))
    assert steps[20].points == pytest.approx(
        np.array([[100.0, 150.0], [200.0, 300.0], [270.0, 300.0], [340.0, 300.0]]), abs=1e-6
    )
    # Which way a tumbling box goes hangs on the least change, so at rest only heights match.
    assert steps[-1].points[:, 1] == pytest.approx([316, 320, 320, 320], abs=0.2)


def test_a_plain_board_loads_no_overlays():
    code = "import sys, verletcli; verletcli.Clip('rope', jobs=1)[0]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "verletcli.boards.rope" in loaded
    unused = {f"verletcli.board.{name}" for name in ("overlays", "cutouts", "lettering", "speaker")}
    assert unused & {*loaded} == set()
