"""Measuring and wrapping text, in labels and in captions."""

from pathlib import Path

import numpy as np
import pytest
from canvas import WHITE, ink
from helpers import decoded, frame, picture, process, square_frames

import verletcli
from verletcli import VerletError
from verletcli.kit import (
    Label,
    letters,
    text_size,
    typed_lines,
    wrapped,
)


@pytest.fixture
def proportional():
    """The face that Pillow carries, so that no test depends on the system's fonts."""
    from PIL import ImageFont

    Path("face.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    return Path("face.ttf").resolve()


def test_a_label_breaks_lines_about_its_middle():
    apart = [Label(t, (90, y), 16, WHITE, "right") for t, y in (("one", 40), ("three", 60))]
    assert np.array_equal(ink(Label("one\nthree", (90, 50), 16, WHITE, "right")), ink(*apart))
    assert text_size("one\nthree", 16) == pytest.approx((5 * 0.612 * 16, 40))
    assert not ink(Label("", (50, 50), 16, WHITE)).any()


def test_a_proportional_label_is_as_wide_as_it_measures(proportional):
    assert text_size("iii", 20, proportional)[0] < text_size("WWW", 20, proportional)[0] / 2
    columns = np.flatnonzero(ink(Label("WiliW", (5, 50), 24, WHITE, font=proportional)).any(axis=0))
    width = text_size("WiliW", 24, proportional)[0]
    assert (columns[0], columns[-1] + 1) == pytest.approx((5, 5 + width), abs=1.5)
    with pytest.raises(VerletError, match=r"cannot read the font gone\.ttf"):
        text_size("a", 10, Path("gone.ttf"))


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_caption_is_legible_on_any_picture_and_changes_only_the_bottom(grey):
    plain = np.full((3, 200, 320, 3), grey, dtype=np.uint8)
    verletcli.render(plain, ["a.png", "a.apng"], caption="Hello there")
    pixels = picture("a.png")
    assert np.array_equal(decoded("a.apng")[0][0], pixels)
    assert (pixels[:160] == grey).all()
    words = pixels[178:188, 130:190]
    assert words.min() < 30
    assert words.max() > 220


def test_a_long_caption_wraps_inside_the_frame():
    heights = []
    for caption in ("Short", "several words " * 9, "x" * 150, "one\\ntwo"):
        verletcli.render([np.full((300, 300), 255, np.uint8)], "a.png", caption=caption)
        covered = picture("a.png").min(axis=2) < 255
        assert not covered[:, [0, -1]].any()
        heights.append(covered.any(axis=1).sum())
    assert min(heights[1:]) > 1.5 * heights[0]


@pytest.mark.slow
def test_the_command_line_captions_a_board():
    assert process("render", "title", "--at", 0, "--caption", "Déjà vu").returncode == 0
    changed = (picture("title.png") != frame("title")).any(axis=(1, 2))
    assert np.flatnonzero(changed)[0] > 340


@pytest.mark.parametrize(
    ("caption", "message"),
    [
        (" \n", "is blank"),
        ("x" * 301, "limit of 300"),
        (7, "must be text"),
        ("ab " * 99, "not fit"),
    ],
)
def test_a_bad_caption_is_refused(caption, message):
    with pytest.raises(VerletError, match=message):
        verletcli.render(square_frames(), "a.gif", caption=caption)
    assert not Path("a.gif").exists()


def test_a_doubled_backslash_shows_the_break_as_typed():
    assert typed_lines(r"C:\\new\nline \t") == [r"C:\new", r"line \t"]


def test_a_bare_string_is_wrapped_as_a_line():
    assert wrapped("Hello there", 100, 20) == ["Hello", "there"]
    assert wrapped("Hi\nyou", 100, 20) == ["Hi", "you"]


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("نور Zoe!", "!Zoe"),
        ("نور 2026!", "!2026"),
        ("Zoe نور!", "رون!"),
        ("\u2067نور\u2069 Zoe!", "Zoe!"),
    ],
)
def test_a_wrapped_line_keeps_its_direction(line, seen):
    _, last = wrapped([line], 1, 20)
    assert "".join(letter.text for letter in letters(last, (0, 0), 20)) == seen
    assert text_size(last, 20) == pytest.approx(text_size(line.split()[1], 20))
