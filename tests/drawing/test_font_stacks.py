"""Several fonts that are tried in order, and where lines break."""

from pathlib import Path

import numpy as np
import pytest
from fonts import NOTO, RUBIK, box_font
from helpers import frame, simulation

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.kit import Files, Font, letters, text_size, wrapped

FULL, HALF = [(0, 0, 1000, 1000)], [(0, 0, 1000, 500)]


def heights(text, font):
    return [
        round(np.ptp(each.outlines()[0][:, 1])) for each in letters(text, (0, 0), 10, font=font)
    ]


def test_each_character_comes_from_the_first_font_that_has_it():
    first = box_font("a.ttf", {"A": FULL, "日": FULL})
    second = box_font("b.ttf", {"A": HALF, "😀": HALF})
    assert heights("A日😀", [first, second]) == [10, 10, 5]
    assert heights("A日😀", (second, Font(first))) == [5, 10, 5]
    with pytest.warns(VerletWarning, match="has no 本.*several files"):
        letters("日本", (0, 0), 10, font=[first, second])


def test_each_file_takes_the_axes_that_it_has():
    plain = box_font("a.ttf", {"日": FULL})
    bold = text_size("Hello", 10, Font(NOTO, wght=800))
    assert (
        text_size("Hello", 10, Font([plain, NOTO], wght=800))
        == bold
        != text_size("Hello", 10, NOTO)
    )
    assert text_size("שלום", 10, [Font(NOTO, wght=800), RUBIK]) == text_size(
        "שלום", 10, Font(RUBIK, wght=800)
    )
    with pytest.raises(VerletError, match="no axis wdth"):
        text_size("Hello", 10, Font([plain, RUBIK], wdth=80))


def test_a_shape_finds_and_guards_each_file_beside_its_board():
    Path("in").mkdir()
    box_font("in/a.ttf", {"A": FULL})
    box_font("in/b.png", {"日": FULL})
    Path("in/mine.py").write_text(
        "from verletcli.kit import *\nclass Mine(Board):\n    def build(self): self.add(Scene())\n"
        "    def shapes(self):\n"
        "        yield Label('A\\u65e5', (10, 100), 40, 'red', font=['a.ttf', 'b.png'])"
    )
    assert (frame("in/mine.py") == (255, 0, 0)).all(axis=2).sum() == 2 * 40 * 40
    with pytest.raises(VerletError, match=r"b\.png"):
        verletcli.render("in/mine.py", "in/b.png")


def test_a_comma_parts_names_only_after_an_ending():
    given = f"{NOTO}, {RUBIK},{NOTO}"
    assert Files("fonts").check(given, "font", Path()) == (NOTO, RUBIK, NOTO)
    assert Files("fonts").check("", "font", Path()) is None


def test_a_golden_notices_the_second_font(cli):
    box_font("a.ttf", {"A": FULL})
    box_font("b.ttf", {"日": FULL})
    cli("golden add mixed title --set text=A日 --set font=a.ttf,b.ttf --duration 0.2")
    cli("golden check")
    box_font("b.ttf", {"日": HALF})
    assert "set font" in "".join(cli("golden check", code=1)[1:])


@pytest.mark.parametrize(
    ("line", "pieces"),
    [
        ("物理、动画。「引擎」", ["物", "理、", "动", "画。", "「引", "擎」"]),
        ("用Verlet做 9 m/s", ["用", "Verlet", "做", "9", "m/s"]),
        ("well-known  -3 m/s e-mail oui !", ["well-", "known", "-3", "m/s", "e-mail", "oui !"]),
        ("a\xa0b 👩\u200d👧😀", ["a\xa0b", "👩\u200d👧", "😀"]),
        ("", [""]),
    ],
)
def test_lines_break_by_unicodes_rules(line, pieces):
    assert wrapped(line, 0, 10) == pieces
    assert wrapped(line, 1000, 10) == [line]


def test_the_curtain_says_how_much_of_a_long_text_it_shows():
    simulation("curtain", set={"text": "abcd efgh", "cols": 4, "rows": 2})
    with pytest.warns(VerletWarning, match="first 8 of its 9 characters"):
        simulation("curtain", set={"text": "abcd efgh i", "cols": 4, "rows": 2})


def test_the_curtain_fills_its_rows_with_japanese_and_keeps_words_whole():
    given = {"text": "日本 日本語。abc", "cols": 5, "rows": 3}
    assert simulation("curtain", set=given).board.woven == "日本 日本語。abc日本 日本"
