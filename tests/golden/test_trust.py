"""Changes that a check could miss, and must not."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, edit, save_animation, snapshot, square_frames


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


def test_a_boards_case_goes_on_after_its_script(cli):
    Path("a.pointer").write_text("wait 3.5s\nreset\n")
    cli("golden add a rope --script a.pointer --size 32x20")
    record = json.loads(Path("golden/a/record.json").read_text())
    assert (len(record["states"]), record["frames"][-1][0]) == (271, 4.5)
    assert record["measurement"]["end"] == 3.5


LATE = """from verletcli.kit import Board, Circle, Scene, Solid
class Late(Board{length}):
    def build(self):
        self.ball = self.add(Scene(gravity=0)).add(Solid(99, 99, radius=30))
    def step(self):
        super().step()
        if self.time > {time} - 0.02: {step}
    def shapes(self):
        yield from super().shapes()
        if abs(self.time - {time}) < 0.01: {shapes}
"""


def late(length="", time=0, step="pass", shapes="pass"):
    Path("late.py").write_text(LATE.format(length=length, time=time, step=step, shapes=shapes))


@pytest.mark.slow
@pytest.mark.parametrize(("length", "end"), [("", 4), (", duration=7", 7), (", duration=0.5", 0.5)])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"step": "1 / 0"}, None),
        ({"shapes": "1 / 0"}, None),
        ({"step": "self.ball.vx = 90"}, "physics"),
        ({"shapes": "yield Circle((300, 200), 50, 'red')"}, "drawing"),
    ],
)
def test_a_case_sees_the_last_frame_of_a_render(cli, length, end, fault, cause):
    late(length)
    assert cli("golden add a late.py --size 64x40").out == f"a: created (watched {end} s)\n"
    late(length, end - 1 / 30, **fault)
    (result,) = cli("golden check --json", code=1 if cause else 2).json
    assert (result["cause"], result["watched"]) == (cause, end if cause else None)


@pytest.mark.slow
def test_a_case_keeps_its_window_until_an_update_extends_it(cli):
    late()
    cli("golden add a late.py --size 64x40")
    late(", duration=6", 5, step="self.ball.vx = 90")
    told = cli("golden check").out
    assert "its baseline ends at 4 s and the clip at 6 s" in told
    assert told.endswith("watched 4 s\n")
    assert "ended at 4 s, and now ends at 6 s" in cli("golden update").out
    late(", duration=5", 5, step="self.ball.vx = 90")
    assert "its baseline ends at 6 s and the clip at 5 s" in cli("golden check").out
    assert "samples, which end at 2.3 s" in cli("golden add b late.py --max-area 9").out
    late(", duration=6")
    assert "`solid1` is" in cli("golden check", code=1).out
