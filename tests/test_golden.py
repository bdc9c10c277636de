import json
import shutil
from pathlib import Path

import pytest
from helpers import BOARDS, ROOT, picture, save_animation, square_frames
from PIL import Image

import verletcli
from verletcli.boards import jelly
from verletcli.golden.cases import select_cases

QUICK = "--size 160x100 --frames 5"


@pytest.mark.parametrize("case", verletcli.golden_cases(dir=ROOT / "golden"))
def test_our_own_goldens(case):
    verletcli.assert_golden(case, dir=ROOT / "golden")


def test_every_board_has_a_plain_and_a_scripted_case():
    assert {*BOARDS, *(f"{board}-scripted" for board in BOARDS)} <= set(
        verletcli.golden_cases(dir=ROOT / "golden")
    )


@pytest.fixture
def guarded(cli):
    cli(f"golden add blob jelly {QUICK}")
    assert cli("golden check").out == "blob: passed\n"
    assert not Path("golden-failures").exists()


def edit(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def snapshot(folder="golden"):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_a_changed_constant_fails_as_physics(cli, guarded, monkeypatch):
    before = snapshot()
    monkeypatch.setattr(jelly, "FIRMNESS", 151.0)
    (result,) = cli("golden check --json", code=1).json
    assert (result["status"], result["cause"], result["first_step"]) == ("failed", "physics", 1)
    assert snapshot() == before
    assert "updated: the physics changed, from step 1" in cli("golden update").out
    cli("golden check")
    assert cli("golden update").out == "blob: unchanged\n"


def test_a_changed_colour_fails_as_drawing_and_is_shown(cli, guarded, monkeypatch, tab):
    monkeypatch.setitem(jelly.Jelly.colours, "jelly", "#ff5c94")
    assert "only the drawing changed" in cli("golden check --artifacts out/here", code=1).out
    expected, actual, change = (
        picture(f"out/here/blob--sample-000-{role}.png")
        for role in ("expected", "actual", "difference")
    )
    assert (expected[62, 80, 2], actual[62, 80, 2]) == (0x93, 0x94)
    assert change[62, 80].max() > 200 > 40 > change[5, 5].max()
    tab.goto(Path("out/here/index.html").resolve().as_uri())
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [160] * 12
    with pytest.raises(AssertionError, match="only the drawing"):
        verletcli.assert_golden("blob")


def test_a_changed_option_fails_as_inputs(cli, guarded):
    edit("golden/cases.toml", "frames = 5", "frames = 5\nset = { pressure = 2 }")
    assert "the inputs changed (set pressure: not given -> 2.0)" in cli("golden check", code=1).out


def test_another_version_is_mentioned_but_is_no_failure(cli, guarded, monkeypatch):
    edit("golden/blob/record.json", verletcli.__version__, "0.0.1")
    cli("golden check")
    monkeypatch.setattr(jelly, "FIRMNESS", 151.0)
    assert "made by verletcli 0.0.1" in cli("golden check", code=1).out


@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree("golden/blob"),
        lambda: Path("golden/blob/sample-002.png").unlink(),
        lambda: Path("golden/blob/sample-002.png").write_text("version https://git-lfs"),
        lambda: Image.new("RGB", (160, 100)).save("golden/blob/sample-002.png"),
        lambda: Path("golden/blob/record.json").write_text("[]"),
        lambda: Path("golden/blob/record.json").write_text("{"),
        lambda: edit("golden/blob/record.json", "[0, 1, 2, 4]", "[]"),
        lambda: edit("golden/blob/record.json", '"format": 1', '"format": 2'),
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
            file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n\r\n").encode("utf-16"))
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
    before = snapshot()
    for command in (
        "a rope",
        "A rope",
        "../b rope",
        "b roep",
        "b rope --tolerance x",
        "b rope --size 0x0",
    ):
        cli(f"golden add {command}", code=2)
    assert snapshot() == before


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
        ("format = 2", "newer verletcli"),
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
    assert [time for time, _ in record["frames"]] == [0, 0.1, 0.2, 0.3, 0.4]
    assert (
        record["measurement"]["area_pct"]
        == verletcli.measure("jelly", size="160x100", frames=5).area_pct
    )
