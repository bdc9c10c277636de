import json
import ntpath
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    decoded,
    edit,
    picture,
    process,
    save_animation,
    save_folder,
    snapshot,
    square_frames,
)
from PIL import Image

import verletcli
from verletcli.boards import jelly
from verletcli.golden.cases import select_cases

QUICK = "--size 160x100 --frames 5"


@pytest.fixture
def guarded(cli):
    cli(f"golden add blob jelly {QUICK}")
    assert cli("golden check").out == "blob: passed (watched 0.4 s)\n"
    assert not Path("golden-failures").exists()


def test_a_changed_constant_fails_as_physics(cli, guarded, monkeypatch):
    before = snapshot("golden")
    monkeypatch.setattr(jelly, "FIRMNESS", 151.0)
    (result,) = cli("golden check --json", code=1).json
    # The jelly starts round, so its firmness has nothing to act on in the first step.
    assert (result["status"], result["cause"], result["first_step"]) == ("failed", "physics", 2)
    assert snapshot("golden") == before
    assert "updated: the physics changed, from step 2" in cli("golden update").out
    cli("golden check")
    assert cli("golden update").out == "blob: unchanged (watched 0.4 s)\n"


def test_a_changed_colour_fails_as_drawing_and_is_shown(cli, guarded, monkeypatch):
    monkeypatch.setitem(jelly.Jelly.colours, "jelly", "#ff5c94")
    assert "only the drawing changed" in cli("golden check --artifacts out/here", code=1).out
    expected, actual, change = (
        picture(f"out/here/blob--sample-000-{role}.png")
        for role in ("expected", "actual", "difference")
    )
    assert (expected[62, 80, 2], actual[62, 80, 2]) == (0x93, 0x94)
    assert change[62, 80].max() > 200 > 40 > change[5, 5].max()
    with pytest.raises(AssertionError, match="only the drawing"):
        verletcli.assert_golden("blob")


def test_a_changed_option_fails_as_inputs(cli, guarded):
    edit("golden/cases.toml", "frames = 5", "frames = 5\nset = { pressure = 2 }")
    assert "the inputs changed (set pressure: not given -> 2.0)" in cli("golden check", code=1).out


def test_another_version_is_mentioned_but_is_no_failure(cli, guarded, monkeypatch):
    with monkeypatch.context() as changed:
        changed.setattr(jelly, "FIRMNESS", 151.0)
        assert verletcli.__version__ not in cli("golden check", code=1).out
    edit("golden/blob/record.json", verletcli.__version__, "0.0.1")
    cli("golden check")
    monkeypatch.setattr(jelly, "FIRMNESS", 151.0)
    assert "made by verletcli 0.0.1" in cli("golden check", code=1).out


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree("golden/blob"),
        lambda: Path("golden/blob/frames.png").unlink(),
        lambda: Path("golden/blob/frames.png").write_text("version https://git-lfs"),
        lambda: Image.new("RGB", (160, 100)).save("golden/blob/frames.png"),
        lambda: Path("golden/blob/record.json").write_text("[]"),
        lambda: Path("golden/blob/record.json").write_text("{"),
        lambda: edit("golden/blob/record.json", "[0.4, ", "[0.5, "),
        lambda: edit("golden/blob/record.json", '"format": 4', '"format": 5'),
        lambda: edit("golden/blob/record.json", '"format": 4', '"format": 3'),
        lambda: edit("golden/blob/record.json", '"bodies": "', '"bodies": "A'),
        lambda: edit("golden/blob/record.json", '"format": 4', '"format": 1'),
        lambda: edit("golden/blob/record.json", '"format": 4', '"format": 2'),
        lambda: save_animation("golden/blob/frames.png", decoded("golden/blob/frames.png")[0][1:]),
    ],
)
@pytest.mark.parametrize("tolerance", ["", "--tolerance 255,100"])
def test_a_missing_or_damaged_baseline_never_passes(cli, damage, tolerance):
    cli(f"golden add blob jelly --size 160x100 --frames 5 {tolerance}")
    damage()
    assert cli("golden check --json", code=1).json[0]["cause"] == "baseline"
    cli("golden update")
    cli("golden check")


@pytest.mark.parametrize(
    ("tolerance", "code"), [("9,0", 1), ("10,0", 0), ("9,2", 0), ("9,1.99", 1)]
)
def test_with_a_tolerance_the_pictures_decide(cli, tolerance, code):
    save_animation("clip.apng", square_frames(), duration=100)
    cli(f"golden add clip clip.apng --tolerance {tolerance}")
    save_animation("clip.apng", square_frames(colour=(255, 245, 255)), duration=100)
    cli("golden check", code=code)


def test_an_ignored_box_may_change(cli):
    frames = square_frames()
    save_animation("clip.apng", frames, duration=100)
    cli("golden add clip clip.apng --ignore 90,0,10,10 --crop 10,0,90,50")
    frames[2, :10, 90:] = frames[2, :, :10] = 99
    save_animation("clip.apng", frames, duration=100)
    cli("golden check")
    frames[2, 10, 90] = 1
    save_animation("clip.apng", frames, duration=100)
    cli("golden check", code=1)


def test_a_repository_works_from_anywhere_however_its_files_were_saved(cli, monkeypatch):
    Path("my répo/art").mkdir(parents=True)
    monkeypatch.chdir("my répo")
    Path("art/mots é.txt").write_text("é b\nc\n", "utf-8")
    Path("art/wave.pointer").write_text("move 100 100\nmove 500 200 over 0.3s\n")
    cli("new art/beads")
    options = f"--dir tests/golden --script art/wave.pointer {QUICK}"
    cli(f"golden add 'rideau é' curtain --set 'text_file=art/mots é.txt' {options}")
    cli(f"golden add beads art/beads.py --set beads=4 --colour bead=123456 --no-demo {options}")
    assert 'text_file = "../../art/mots é.txt"' in Path("tests/golden/cases.toml").read_text(
        "utf-8"
    )
    for pattern in ("*.toml", "*.json", "*.txt", "*.pointer", "*.py"):
        for file in Path().rglob(pattern):
            # Python itself reads no UTF-16.
            encoding = "utf-8-sig" if pattern == "*.py" else "utf-16"
            file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n\r\n").encode(encoding))
    monkeypatch.chdir("..")
    Path("my répo").rename("moved")
    assert "2 passed" in cli("golden check --dir moved/tests/golden --jobs 2").out
    Path("moved/art/wave.pointer").write_text("move 100 101\n")
    assert (
        "inputs changed (script" in cli("golden check beads --dir moved/tests/golden", code=1).out
    )


def test_a_failed_add_changes_nothing(cli):
    cli("golden add a rope --set pases=1", code=2)
    assert not Path("golden").exists()
    cli(f"golden add a rope {QUICK}")
    before = snapshot("golden")
    for command in (
        "a rope",
        "A rope",
        "../b rope",
        "b roep",
        "b rope --tolerance x",
        "b rope --size 0x0",
    ):
        cli(f"golden add {command}", code=2)
    assert snapshot("golden") == before


def test_text_stays_text_in_the_cases_file(cli):
    text = 'a "b" \\ [cases.c] 007'
    cli(f"golden add words curtain {QUICK} --set", f"text={text}")
    assert select_cases(Path("golden"), ())[0].options["set"] == {"text": text}


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ("", "no golden cases"),
        ("[cases.a", "not valid TOML"),
        ('[a]\nsource = "rope"', "out of place"),
        ("[cases.a]", "needs a source"),
        ('[cases.a]\nsource = "rope"\nsiez = 1', "did you mean 'size'"),
        ('[cases.a]\nsource = "rope"\nset = 3', "must map names"),
        ('[cases.a]\nsource = "rope"\ntolerance = 3', "write tolerance"),
        ("format = 3", "newer verletcli"),
    ],
)
def test_a_broken_cases_file(cli, cases, problem):
    Path("golden").mkdir()
    Path("golden/cases.toml").write_text(cases)
    assert problem in cli("golden check", code=2).err


def test_a_case_that_cannot_run_does_not_hide_the_others(cli, guarded):
    edit("golden/cases.toml", "[cases.blob]", '[cases.gone]\nsource = "gone.gif"\n[cases.blob]')
    assert [result["status"] for result in cli("golden check --json", code=2).json] == [
        "error",
        "passed",
    ]
    assert "did you mean 'blob'" in cli("golden check blb", code=2).err
    assert "must be outside" in cli("golden check --artifacts golden/out", code=2).err


def test_the_record_holds_every_step_and_every_sample(cli, guarded):
    record = json.loads(Path("golden/blob/record.json").read_text())
    assert record["states"] == [step.hash for step in verletcli.trace("jelly", duration=0.4)]
    assert [time for time, _ in record["frames"]] == [frame / 30 for frame in range(13)]
    assert [record["frames"][index][0] for index in record["pictures"]] == [0, 0.1, 0.2, 0.3, 0.4]
    assert (
        record["measurement"]["area_pct"]
        == verletcli.measure("jelly", size="160x100", frames=5).area_pct
    )
    stored = decoded("golden/blob/frames.png")[0]
    drawn = verletcli.Clip("jelly", size="160x100", duration=0.5, fps=10, pointer=False)
    assert np.array_equal(stored, list(drawn))


@pytest.mark.slow
def test_several_adds_at_once_all_land():
    names = ["a", "b", "c", "d", "e", "e", "bad"]
    with ThreadPoolExecutor(len(names)) as pool:
        runs = pool.map(
            lambda name: process("golden", "add", name, "rope", "--frames", 2 * (name != "bad")),
            names,
        )
    assert sorted(run.returncode for run in runs) == [0] * 5 + [2] * 2
    assert sorted(verletcli.golden_cases()) == names[:5]
    assert sorted(file.name for file in Path("golden").iterdir()) == [*"abc", "cases.toml", *"de"]
    assert all(result.ok for result in verletcli.check_goldens())


def test_a_case_added_while_another_is_running_is_kept(monkeypatch):
    build = jelly.Jelly.build

    def build_and_add(board):
        build(board)
        verletcli.add_golden("second", "rope", frames=2)

    monkeypatch.setattr(jelly.Jelly, "build", build_and_add)
    verletcli.add_golden("first", "jelly", frames=2)
    assert verletcli.golden_cases() == ["second", "first"]


@pytest.mark.parametrize("dir", ["proj [v2]/golden", "elsewhere"])
def test_brackets_in_a_folder_are_no_glob(cli, dir):
    Path("proj [v2]").mkdir()
    save_folder("proj [v2]/shots", square_frames())
    cli("golden add shots 'proj [v2]/shots/*.png' --dir", dir)
    cli("golden check --dir", dir)
    Image.new("RGB", (100, 50)).save("proj [v2]/shots/2.png")
    assert "from frame 2" in cli("golden check --dir", dir, code=1).out


@pytest.mark.parametrize("command", ["check", "update", "add a rope"])
def test_a_link_loop_as_the_folder(cli, command):
    Path("loop").symlink_to("loop")
    assert "links form a loop" in cli(f"golden {command} --dir loop", code=2).err


@pytest.mark.slow
def test_names_with_accents_in_the_c_locale():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    save_animation("thé.apng", square_frames(), duration=100)
    assert process("golden", "add", "café", "thé.apng", **ascii_only).returncode == 0
    assert Path("golden/café/record.json").exists()
    assert process("golden", "check", "café", **ascii_only).stdout.startswith("café: passed")
    save_animation("thé.apng", square_frames(step=9), duration=100)
    code = "import verletcli; (r,) = verletcli.check_goldens(); print(r.cause, r.report.exists())"
    told = subprocess.check_output([sys.executable, "-c", code], env=os.environ | ascii_only)
    assert told.split() == [b"drawing", b"True"]


def test_a_source_on_another_drive_is_written_in_full(cli, monkeypatch):
    save_animation("clip.apng", square_frames(), duration=100)
    monkeypatch.setattr(os.path, "relpath", lambda *paths: ntpath.relpath("C:/a", "D:/b"))
    cli("golden add clip clip.apng")
    assert select_cases(Path("golden"), ())[0].source == Path("clip.apng").resolve().as_posix()


def test_a_change_in_how_long_the_last_frame_is_held_fails(cli):
    save_animation("clip.apng", square_frames(4), duration=[100, 100, 100, 120])
    cli("golden add clip clip.apng")
    cli("golden check")
    save_animation("clip.apng", square_frames(4), duration=[100, 100, 100, 180])
    assert "the clip lasts 0.48 s, not 0.42 s" in cli("golden check", code=1).out
