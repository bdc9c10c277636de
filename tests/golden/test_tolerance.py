"""What a failure says of its size, and what a tolerance may not hide."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import edit, save_animation, square_frames


def scene(*, blinks=12, slides=True, left=180):
    """A large square that slides, and far from it a lamp of 0.04% that blinks for some frames."""
    frames = np.zeros((12, 200, 200, 3), dtype=np.uint8)
    for number, frame in enumerate(frames):
        frame[:40, number * slides * 5 :][:, :40] = 255
        frame[180:184, left : left + 4] = 255 * (min(number, blinks) % 2)
        # Pillow would merge frames that are alike.
        frame[100, 100] = number % 2
    return save_animation("clip.apng", frames, duration=100)


def test_a_failure_says_where_and_how_much_and_its_tolerance_is_the_least(cli):
    frames = square_frames()
    save_animation("clip.apng", frames, duration=100)
    cli("golden add clip clip.apng --crop 10,0,90,50")
    frames[1, 40:42, 70:75] = 20
    frames[2, 45, 80:83] = 90
    save_animation("clip.apng", frames, duration=100)
    told = cli("golden check", code=1).out
    assert "box 70,40,13,6, by up to 90 of 255; the most at once is 0.223%, at 0.1 s" in told
    assert "the least tolerance that would pass is 0,0.223 or 90,0" in told
    cases = Path("golden/cases.toml").read_text()
    for difference, percent, code in ((0, 0.223, 0), (0, 0.222, 1), (90, 0, 0), (89, 0, 1)):
        tolerance = f"tolerance = {{ difference = {difference}, percent = {percent} }}"
        Path("golden/cases.toml").write_text(cases + tolerance)
        cli("golden check", code=code)


@pytest.mark.parametrize(("slides", "blinks"), [(False, 0), (True, 0), (True, 4)])
def test_no_tolerance_lets_a_small_motion_stop(cli, slides, blinks):
    told = cli(f"golden add clip {scene(slides=slides)} --tolerance 8,0.5").err
    assert ("all that moves in case 'clip' is 0.04%" in told) == (not slides)
    scene(slides=slides, blinks=blinks)
    told = cli("golden check", code=1).out
    assert re.search(r"no tolerance would pass, since what moved in the box 1(76|80),1", told)


@pytest.mark.parametrize("left", [183, 100])
def test_a_tolerance_lets_a_small_motion_shift(cli, left):
    cli(f"golden add clip {scene()} --tolerance 8,0.5")
    scene(left=left)
    cli("golden check")


@pytest.mark.parametrize(
    ("change", "said"),
    [(lambda frames: frames // 255 * 253, "2,0"), (lambda frames: 255 - frames, None)],
)
def test_a_tolerance_is_suggested_only_if_the_case_could_still_fail_with_it(cli, change, said):
    save_animation("clip.apng", square_frames(), duration=100)
    cli("golden add clip clip.apng")
    save_animation("clip.apng", change(square_frames(colour=(255, 255, 255))), duration=100)
    told = cli("golden check", code=1).out
    assert ("the least tolerance" in told) == bool(said)
    assert not said or f"{said}\n" in told


@pytest.mark.parametrize("recorded_with_it", [False, True])
def test_a_boards_tolerance_allows_noise_and_no_flash_between_its_pictures(cli, recorded_with_it):
    board = """from verletcli.kit import Board, Circle
class Lamp(Board, duration=0.5):
    def build(self): pass
    def step(self): pass
    def shapes(self): yield Circle((99 + 300 * self.time, 99), 60, "#808080")
"""
    Path("lamp.py").write_text(board)
    cli("golden add lamp lamp.py --size 64x40", *["--tolerance=4,0"] * recorded_with_it)
    if not recorded_with_it:
        edit("golden/cases.toml", '"64x40"', '"64x40"\ntolerance = { difference = 4 }')
    edit("lamp.py", "#808080", "#808082")
    told = cli("golden check", code=0 if recorded_with_it else 1).out
    assert recorded_with_it or "10 frames differ, from 0.033 s, that the tolerance cannot" in told
    assert "least tolerance" not in told
    cli("golden update")
    edit("lamp.py", "#808082", "#808084")
    cli("golden check")
    edit("lamp.py", '"#808084"', '"red" if 0.22 < self.time < 0.28 else "#808084"')
    assert "0.233 s" in cli("golden check", code=1).out
