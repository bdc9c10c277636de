"""Changes that a check could miss, and must not."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SMALL, edit, save_animation, snapshot, square_frames


def sliding():
    """30 frames of 40 ms, of which the usual samples see 12."""
    return square_frames(30, step=3)


def logo(x, hidden=0):
    """A white square on nothing, beside a pixel that blinks."""
    frames = np.zeros((2, 20, 40, 4), dtype=np.uint8)
    frames[..., 0] = hidden
    frames[:, 5:15, x : x + 10] = frames[1, 0, 0] = 255
    return save_animation("logo.apng", frames, duration=100)


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", ["", "--tolerance 8,0.5"])
def test_every_stored_frame_of_a_file_is_checked(cli, tolerance):
    save_animation("clip.apng", sliding(), duration=40)
    cli(f"golden add clip clip.apng {tolerance}")
    for index in range(30):
        frames = sliding()
        frames[index, :5] = (255, 0, 0)
        save_animation("clip.apng", frames, duration=40)
        assert f" {index * 0.04:g} s" in cli("golden check", code=1).out


def test_only_the_window_of_a_file_is_checked(cli):
    save_animation("clip.apng", sliding(), duration=40)
    cli("golden add clip clip.apng --start 0.2 --duration 0.25")
    for index, code in ((4, 0), (5, 1), (11, 1), (12, 0)):
        frames = sliding()
        frames[index, 0, 0] = 9
        save_animation("clip.apng", frames, duration=40)
        cli("golden check", code=code)


def test_a_file_may_store_its_frames_in_another_way(cli):
    save_animation("clip", square_frames(), format="GIF", duration=[40, 120, 40, 80])
    cli("golden add clip clip")
    frames = square_frames()[[0, 1, 1, 1, 2, 3, 3]]
    # Pillow would merge the repeats, were it not for a corner that is then cropped away.
    padded = np.pad(frames, ((0, 0), (0, 1), (0, 0), (0, 0)))
    padded[:, 50, 0, 0] = range(7)
    save_animation("clip", padded, format="PNG", duration=40)
    edit("golden/cases.toml", 'clip"', 'clip"\ncrop = "0,0,100,50"\ntolerance = { percent = 0 }')
    cli("golden check")


@pytest.mark.parametrize("tolerance", ["", "--tolerance 8,0.5"])
def test_transparency_counts_and_what_it_hides_does_not(cli, tolerance):
    cli(f"golden add logo {logo(5)} --background transparent {tolerance}")
    logo(5, hidden=200)
    cli("golden check")
    logo(20)
    cli("golden check", code=1)


def test_a_tolerance_checks_every_step_of_a_page(cli, chromium):
    style = "div{width:40px;height:40px;background:blue;animation:a .5s ease-out both}"
    Path("a.html").write_text(f"<style>{style}@keyframes a{{to{{translate:90px}}}}</style><div>")
    assert cli("golden add a a.html --tolerance 0,0", *SMALL).err == ""
    edit("a.html", ".5s ease-out", ".1s linear")
    assert "at 0.017 s" in cli("golden check", code=1).out


def test_a_page_that_differs_from_run_to_run_gets_a_warning(cli, chromium):
    Path("a.html").write_text("<body><script>document.body.append(crypto.randomUUID())</script>")
    assert "two runs of case 'a' differ" in cli("golden add a a.html --frames 2", *SMALL).err


@pytest.mark.parametrize(
    ("options", "warns"),
    [("--tolerance 255,0", True), ("--tolerance 0,100", True), ("--tolerance 254,99", False),
     ("--ignore 0,0,80,100 --ignore 80,0,99,100", True), ("--ignore 0,0,159,100", False),
     ("--ignore 0,0,80,100 --tolerance 0,50", True)],
)  # fmt: skip
def test_a_case_that_can_never_fail_gets_a_warning(cli, options, warns):
    told = cli(f"golden add a rope --frames 2 {options}", *SMALL).err
    assert ("can never fail" in told) == warns


def test_a_case_may_carry_gates_which_an_update_cannot_accept_away(cli):
    save_animation("clip.apng", square_frames(), duration=100)
    assert "is below --min-area 9" in cli("golden add clip clip.apng --min-area 9", code=1).out
    assert not Path("golden").exists()
    cli("golden add clip clip.apng --min-moving 3")
    cli("golden check")
    edit("golden/cases.toml", "min_moving = 3", "min_moving = 4")
    (result,) = cli("golden check --json", code=1).json
    assert (result["cause"], result["message"]) == ("gate", "moving gaps 3 is below --min-moving 4")
    before = snapshot("golden")
    save_animation("clip.apng", square_frames(step=9), duration=100)
    assert "not recorded" in cli("golden update", code=1).out
    assert snapshot("golden") == before


@pytest.fixture
def format_1():
    shutil.copytree(ROOT / "tests/released/golden-1-kit", "golden")


def test_format_1_checks_as_it_did_and_says_what_it_cannot_see(cli, format_1):
    before = snapshot("golden")
    outcome = cli("golden check slide slide-tolerant")
    assert outcome.out == "slide: passed\nslide-tolerant: passed\n2 passed\n"
    transparent, tolerant = outcome.err.splitlines()
    assert "transparency is not checked" in transparent
    assert "only four pictures are checked" in tolerant
    assert snapshot("golden") == before
    save_animation("golden/slide.apng", sliding()[:, 22:30, :32], duration=40)
    assert "2 failed" in cli("golden check slide slide-tolerant", code=1).out
    assert Path("golden-failures/slide--sample-000-difference.png").exists()


def test_an_update_migrates_format_1(cli, format_1):
    told = cli("golden update slide slide-tolerant").out.splitlines()
    assert told[0] == "slide: updated: migrated from format 1 to 3"
    assert {file.name for file in Path("golden/slide").iterdir()} == {"frames.png", "record.json"}
    assert json.loads(Path("golden/slide/record.json").read_text())["format"] == 3
    assert cli("golden check slide slide-tolerant").err == ""


def test_a_boards_case_goes_on_after_its_script(cli):
    Path("a.pointer").write_text("wait 2.5s\nreset\n")
    cli("golden add a rope --script a.pointer --size 32x20")
    record = json.loads(Path("golden/a/record.json").read_text())
    assert (len(record["states"]), record["frames"][-1][0]) == (211, 3.5)
    assert record["measurement"]["end"] == 2.5


def test_an_update_leaves_format_2_alone_where_it_checks_as_much(cli):
    shutil.copytree(ROOT / "tests/released/golden-2", "golden")
    assert cli("golden update slide").out == "slide: unchanged\n"
