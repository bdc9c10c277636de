"""Baselines of every format open, and no crash, race or checkout loses one."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from helpers import ROOT, edit, process, save_animation, snapshot, square_frames

import verletcli
from verletcli.golden.baseline import load_baseline

RELEASED = ROOT / "tests/released"
# Format 3 catches changes that these baselines never recorded.
OUTDATED = {
    "golden-1-kit/slide": "between its samples, or in its transparency",
    "golden-1-kit/slide-tolerant": "between its samples, or in the samples that have no picture",
    "golden-2-page/steps": "between its samples, or after its script",
    "golden-2-page/steps-tolerant": "between its samples",
}
# Boards of these versions have since come to be drawn, or to move, more truly.
CHANGED_SINCE = {"0.1.0", "0.2.0"}
# Their boards call `World` or `Mesh.step`, which CHANGELOG.md says how to replace.
NEED_UPGRADING = {"beads", "bridge", "crates", "sheet", "sheet-reduced"}
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n"
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a fork of itself")


def upgrade_beads(board):
    edit(board, "Shape, Stroke", "Scene, Shape, Stroke")
    edit(board, "self.add(chain", "self.add(Scene()).add(chain")
    edit(board, "def step(", "def unused(")


@pytest.mark.parametrize(
    "name",
    [f"{file.parts[-3]}/{file.parts[-2]}" for file in sorted(RELEASED.glob("*/*/record.json"))],
)
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:all that moves")
def test_a_released_baseline_opens_whole_and_one_update_makes_it_pass(name, request):
    folder, case = Path(shutil.copytree((RELEASED / name).parent, "golden")), Path(name).name
    stored = json.loads((folder / case / "record.json").read_text())
    if stored["tools"]:
        request.getfixturevalue("chromium")
    baseline = load_baseline(folder / case)
    for key in stored.keys() & baseline.record._fields:
        assert json.loads(json.dumps(getattr(baseline.record, key))) == stored[key]
    assert {hashed for hashed, _ in baseline.pictures()} == baseline.record.stored_hashes
    if case == "beads":
        upgrade_beads(folder / "beads.py")
    elif case in NEED_UPGRADING:
        return
    before = snapshot(folder)
    (result,) = verletcli.check_goldens(case)
    assert snapshot(folder) == before
    if name in OUTDATED:
        assert (result.status, result.cause) == ("failed", "baseline")
        assert f"would miss a change {OUTDATED[name]}\n" in result.message
        assert result.message.endswith(f"run: verletcli golden update {case}")
        for role in ("expected", "actual"):
            assert list(Path("golden-failures").glob(f"{case}--*-{role}.png"))
    elif stored["states"] and stored["version"] in CHANGED_SINCE:
        assert result.ok or result.cause in ("drawing", "physics"), result
    else:
        assert (result.status, result.warnings) == ("passed", ())
    # Recording five seconds of a page twice takes most of a minute, and its twin is migrated.
    if name == "golden-2-page/steps":
        return
    assert verletcli.update_goldens(case)[0].ok
    (result,) = verletcli.check_goldens(case)
    assert (result.status, result.message, result.warnings) == ("passed", "", ())
    assert sorted(os.listdir(folder / case)) == ["frames.png", "record.json"]


def test_a_format_3_board_keeps_its_window_and_still_fails_on_a_change(cli):
    shutil.copytree(RELEASED / "golden-3-board", "golden")
    assert "ends at 2.3 s and the clip at 4 s" in cli("golden check fall").out
    edit("golden/fall.py", "vx = 60", "vx = 61")
    assert "the physics changed, from step 0" in cli("golden check fall", code=1).out
    assert "migrated from format 3 to 4" in cli("golden update fall").out


def test_an_update_gives_an_older_baseline_the_files_length_and_then_leaves_it_alone(cli):
    shutil.copytree(RELEASED / "golden-2", "golden")
    assert "now guards the file's exact length" in cli("golden update slide").out
    assert cli("golden update slide").out.startswith("slide: unchanged")


def killed_at(moment, work):
    """Runs `work` in a fork that gets SIGKILL before one of its changes to the golden folder.

    Returns False if it made fewer changes than `moment`, and so finished.
    """
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    changes = count()

    def hook(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        is_change = is_write or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
        if is_change and "golden" in Path(str(arguments[0])).parts and next(changes) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(hook)
        work()
    finally:
        os._exit(0)


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*"))


@pytest.mark.slow
@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("sample", ["golden-1-kit", "golden-3"])
def test_an_update_that_is_killed_leaves_the_old_baseline_or_the_new(sample):
    shutil.copytree(RELEASED / sample, "old")
    save_animation("old/slide.apng", square_frames(), duration=100)
    verletcli.update_goldens("slide", dir=shutil.copytree("old", "new"))
    whole = {load_baseline(Path(name, "slide")).record.size: name for name in ("old", "new")}
    seen = []
    for moment in count():
        shutil.rmtree("golden", ignore_errors=True)
        shutil.copytree("old", "golden")
        if not killed_at(moment, lambda: verletcli.update_goldens("slide", jobs=1)):
            break
        seen.append(whole[load_baseline(Path("golden/slide")).record.size])
        assert verletcli.check_goldens("slide")[0].ok == (seen[-1] == "new")
        assert files_in("golden") == files_in(seen[-1])
    assert min(seen.count("old"), seen.count("new")) >= 3


@pytest.mark.slow
@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_add_that_is_killed_can_be_done_again():
    save_animation("clip.apng", square_frames(), duration=100)
    for moment in count():
        shutil.rmtree("golden", ignore_errors=True)
        if not killed_at(moment, lambda: verletcli.add_golden("a", "clip.apng")):
            break
        if not Path("golden/cases.toml").exists():
            verletcli.add_golden("a", "clip.apng")
        assert verletcli.check_goldens()[0].ok
        assert files_in("golden") == ["a", "a/frames.png", "a/record.json", "cases.toml"]
    assert moment > 8


@pytest.mark.slow
def test_updates_at_once_all_succeed():
    save_animation("clip.apng", square_frames(9), duration=100)
    for name in "abcdef":
        verletcli.add_golden(name, "clip.apng")
    before = files_in("golden")
    save_animation("clip.apng", square_frames(9, step=9), duration=100)
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: process("golden", "update"), range(4)))
    assert [run.returncode for run in runs] == [0] * 4
    assert sum(run.stdout.count(": updated") for run in runs) == 6
    assert files_in("golden") == before
    assert all(result.ok for result in verletcli.check_goldens())


@pytest.mark.parametrize("file", ["golden/a/frames.png", "golden/a/record.json", "clip.apng"])
def test_a_git_lfs_pointer_is_named_and_no_update_is_advised(cli, file):
    save_animation("clip.apng", square_frames(), duration=100)
    cli("golden add a clip.apng")
    Path(file).write_text(LFS_POINTER)
    told = "".join(cli("golden check", code=1 + (file == "clip.apng"))[1:])
    assert f"{file} is a Git LFS pointer" in told
    assert "update" not in told


@pytest.mark.parametrize(
    ("board", "parameter", "file"),
    [("flag", "image", "a.png"), ("logo", "image", "a.svg"), ("title", "font", "a.ttf")],
)
def test_so_is_one_that_a_board_is_given(cli, board, parameter, file):
    Path(file).write_text(LFS_POINTER)
    assert "Git LFS pointer" in cli(f"render {board} --set {parameter}={file}", code=2).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# Größe\r\nformat = 2\r\n",
        "[cases.old]\nsource   =  'rope' # kept  \n\n\n\n",
        '[cases]\r\nold = { source = "rope" }\n# no line end',
    ],
)
def test_an_add_leaves_the_rest_of_the_cases_file_byte_for_byte(text, encoding):
    Path("golden").mkdir()
    Path("golden/cases.toml").write_bytes(text.encode(encoding))
    verletcli.add_golden("né", "title", frames=2, size=(32, 20), set={"text": "a\nb"})
    written = Path("golden/cases.toml").read_bytes()
    assert written.startswith(text.encode(encoding))
    added = written.decode(encoding).removeprefix(text)
    assert added.count("\r\n") == added.count("\n") * ("\r" in text)
    assert verletcli.check_goldens("né")[0].ok
