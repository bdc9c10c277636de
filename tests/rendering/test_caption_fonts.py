"""A caption takes the board's font for a script that the built-in fonts lack."""

from pathlib import Path

import numpy as np
import pytest
from fonts import box_font
from PIL import Image

from verletcli.drawing.plates import INK

BOARD = """
from verletcli.kit import Board, Caption, Files, Scene

class Words(Board):
    font = Files("its font")

    def build(self):
        self.add(Scene())
        {}
"""


@pytest.mark.parametrize(
    ("build", "options"),
    [
        ("pass", "--set font=a.ttf --caption 漢漢"),
        ("self.add(Caption('漢漢'))", "--set font=a.ttf"),
        ("self.add(Caption('漢漢', font='a.ttf'))", ""),
    ],
)
def test_a_caption_is_drawn_in_the_font_that_has_its_script(cli, build, options):
    box_font("a.ttf", {"漢": [(0, 0, 1000, 1000)]})
    Path("words.py").write_text(BOARD.format(build), "utf-8")
    assert cli(f"render words.py --at 0 --out a.png {options}").err == ""
    ink = np.abs(np.asarray(Image.open("a.png").convert("RGB"), int) - INK[:3]).max(axis=2) < 120
    # Two solid squares of the type's size.
    assert ink.sum() == pytest.approx(2 * 17 * 17, rel=0.1)


def test_the_warning_says_how_to_give_a_font(cli):
    Path("words.py").write_text(BOARD.format("pass"))
    assert "--set font=" in cli("render words.py --at 0 --out a.png --caption 漢").err
