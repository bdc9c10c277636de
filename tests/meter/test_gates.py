"""An upper gate, and any word that nothing moves, is true of every frame."""

from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, save_animation

import verletcli

BLINKER = """from verletcli.kit import Board, Polygon

class Blinker(Board):
    def build(self): pass
    def step(self): pass
    def shapes(self):
        if round(self.time * 60) == 45:
            yield Polygon([(64, 40), (127, 40), (127, 79), (64, 79)], "white")
"""


def flicker(index=6, level=255):
    """At 25 a second, one of 12 frames has 2% of its pixels lit."""
    frames = np.zeros((12, 10, 20, 3), dtype=np.uint8)
    frames[index, 2:4, 6:8] = level
    return frames


@pytest.mark.parametrize("gate", ["--max-area 0", "--max-moving 0"])
def test_a_board_that_moves_for_one_step_between_samples(cli, gate):
    Path("blinker.py").write_text(BLINKER)
    outcome = cli(f"measure blinker.py {gate}", *SMALL, code=1)
    assert outcome.out == cli("measure blinker.py", *SMALL).out
    assert "area 0.000%" in outcome.out
    assert outcome.err == (
        f"verletcli: blinker.py: {gate} means that nothing moves, but at 0.75 s, 1% of pixels "
        "differ from the first frame, within 16,10,16,10\n"
    )
    cli(f"measure blinker.py {gate} --duration 0.76", *SMALL, code=1)
    cli(f"measure blinker.py {gate} --duration 0.74", *SMALL)
    cli(f"measure blinker.py {gate} --start 0.8", *SMALL)


def test_a_page_that_flashes_in_time_with_the_samples(cli, chromium):
    frames = "@keyframes f{0%{background:#fff}50%{background:#000}}"
    Path("a.html").write_text(
        f"<style>html{{animation:f .1s steps(1) -.01s infinite}}{frames}</style>"
    )
    outcome = cli("measure a.html --max-area 0 --frames 3", *SMALL, code=1)
    assert "moving gaps 0/2" in outcome.out
    assert "at 0.05 s, 100% of pixels" in outcome.err


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize(
    ("frames", "options", "still"),
    [
        (flicker(), {}, False),
        (flicker(11), {}, False),
        (flicker(6), {"duration": 0.25}, False),
        (flicker(7), {"duration": 0.25}, True),
        (flicker(6), {"frames": 3}, True),
        (flicker(level=17), {}, False),
        (flicker(level=17), {"threshold": 17}, True),
        (flicker(), {"noise": 2}, True),
        (flicker(), {"noise": 1.9}, False),
        (flicker(), {"ignore": ["6,2,2,2"]}, True),
        (flicker(), {"crop": "8,0,9,9"}, True),
        # A fade too slow for any gap to show.
        (np.arange(0, 24, 2, np.uint8)[:, None, None, None] + flicker(level=0), {}, False),
    ],
)
def test_files_and_frames(frames, options, still, as_file):
    source = save_animation("a.apng", frames, duration=40) if as_file else frames
    found = verletcli.measure(source, max_area=0, fps=None if as_file else 25, **options)
    assert (found.ok, found.moving_gaps) == (still, 0)


@pytest.mark.parametrize("as_file", [True, False])
def test_every_upper_gate_counts_a_flash_between_samples(as_file):
    source = save_animation("a.apng", flicker(), duration=40) if as_file else flicker()
    rate = {"fps": None if as_file else 25}
    assert verletcli.measure(source, max_area=2, max_moving=1, **rate).ok
    found = verletcli.measure(source, max_area=1.9, **rate)
    assert (found.ok, found.area_pct, found.moving_gaps) == (False, 0, 0)
    assert found.gates[0].message == (
        "area 2 is above --max-area 1.9, counting every frame; the samples alone show 0"
    )


def test_a_strobe_moves_in_every_gap_but_meets_no_lower_gate():
    frames = np.zeros((9, 5, 5), dtype=np.uint8)
    frames[1::2] = 255
    least, most = verletcli.measure(frames, fps=20, min_moving=1, max_moving=3).gates
    assert (least.passed, most.passed) == (False, False)
    assert most.message.startswith("moving gaps 4 is above")


def test_a_slow_fade_counts_beside_other_motion():
    frames = np.zeros((12, 2, 2), dtype=np.uint8)
    frames[:, 0, 0] = range(0, 72, 6)
    # It passes the threshold at 18, 36 and 54.
    assert [verletcli.measure(frames, max_moving=most).ok for most in (2, 3)] == [False, True]
    frames[::2, 1, 1] = 255
    assert [verletcli.measure(frames, max_area=most).ok for most in (49, 50)] == [False, True]


def test_a_flicker_to_either_side_of_the_first_frame_is_motion():
    frames = np.array([100, 110, 90, 100], dtype=np.uint8).reshape(4, 1, 1)
    (gate,) = verletcli.measure(frames, fps=30, max_area=0).gates
    assert gate.message.endswith("but there is motion within 0,0,1,1; moving to the end")


def test_still_after_and_the_box_hold_for_every_frame():
    frames = flicker()
    frames[1:, 0, 0] = 255
    found = verletcli.measure(save_animation("a.apng", frames, duration=40))
    assert (found.moving_gaps, found.motion_box, found.still_after) == (1, (0, 0, 8, 4), 0.3)


def test_a_board_that_blinks_is_never_called_still(cli):
    Path("blinker.py").write_text(BLINKER)
    command = "measure blinker.py --start 0.7 --frames 3"
    assert "only between the samples" in cli(command, *SMALL).err
    assert "motion within 16,10,16,10; still after 0.8 s" in cli(command, "--where", *SMALL).out
    assert cli(command, "--json", *SMALL).json[0]["motion_box"] == [16, 10, 16, 10]
    assert "nothing moves" in cli("measure blinker.py --frames 3 --where", *SMALL).out


def test_the_place_is_in_the_uncropped_frame():
    (gate,) = verletcli.measure(flicker(), fps=25, max_moving=0, crop="5,1,9,9").gates
    assert gate.message.endswith("within 6,2,2,2")


def test_a_golden_shows_the_frame_that_moved(cli):
    Path("blinker.py").write_text(BLINKER.replace("== 45", "< 0"))
    cli("golden add calm blinker.py --max-area 0 --frames 9", *SMALL)
    Path("blinker.py").write_text(BLINKER)
    assert "at 0.75 s" in cli("golden check", code=1).out
    assert Path("golden-failures/calm--sample-023-difference.png").exists()


def test_json_and_the_report_show_gates_and_options(cli, tab):
    save_animation("a.apng", flicker(), duration=40)
    options = "--max-area 0 --max-moving 5 --ignore 0,0,1,1"
    (found,) = cli(f"measure a.apng {options} --json --report r.html", code=1).json
    assert [(gate["name"], gate["passed"]) for gate in found["gates"]] == [
        ("max_area", False),
        ("max_moving", True),
    ]
    tab.goto(Path("r.html").resolve().as_uri())
    assert " ".join(tab.locator(".options code").all_inner_texts()) == options
    assert tab.locator(".gates .tag").all_inner_texts() == ["failed", "passed"]
