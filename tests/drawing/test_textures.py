"""Sheets and pictures: their area, pattern, light and transparency."""

import math
from pathlib import Path

import numpy as np
import pytest
from canvas import BLACK, BLUE, CLEAR, FAINT, RED, WHITE, area, drawn
from helpers import frame, hashes
from PIL import Image

from verletcli.drawing.validation import checked
from verletcli.kit import (
    Picture,
    Sheet,
    VerletError,
    pairs,
    spread,
)

SQUARE = pairs(spread(10, 90, 2), spread(10, 90, 2)[:, None])


def test_a_sheet_has_its_true_area_its_pattern_and_its_holes():
    assert area(Sheet(SQUARE * 0.77, WHITE)) == pytest.approx(6400 * 0.77**2, rel=0.003)
    pixels = drawn(Sheet(SQUARE, [[RED, BLUE], [WHITE, CLEAR]]))
    corners = pixels[[30, 30, 70, 70], [30, 70, 30, 70]]
    assert list(map(tuple, corners)) == [RED, BLUE, WHITE, BLACK]
    assert area(Sheet(SQUARE, WHITE, cells=[[0, 1, 3, 3]])) == pytest.approx(3200, rel=0.003)
    assert area(Sheet(SQUARE, WHITE, cells=[])) == 0


@pytest.mark.parametrize(("scale", "step"), [(1, 4), (3, 1)])
def test_light_is_blended_across_a_sheet(scale, step):
    pixels = drawn(Sheet(SQUARE, WHITE, [[0, -0.5]] * 2), scale=scale)
    row = pixels[50, 10 * scale : 90 * scale, 0].astype(int)
    along = (np.arange(len(row)) + 0.5) / len(row)
    assert row == pytest.approx(255 - (255 - 18) / 2 * along, abs=step)
    assert np.abs(np.diff(row)).max() <= step


@pytest.mark.parametrize(
    "shape",
    [Sheet(SQUARE[0], RED), Sheet(SQUARE, []), Sheet(SQUARE, RED, math.nan),
     Sheet(SQUARE, RED, cells=[[0, 1, 2, 4]])],
)  # fmt: skip
def test_a_faulty_sheet_is_named(shape):
    with pytest.raises(VerletError, match="Sheet"):
        checked(shape, Path())


def test_a_sheets_pattern_may_be_css():
    sheet = checked(Sheet(SQUARE, [["red"], ["blue"]]), Path())
    assert np.array_equal(drawn(sheet), drawn(Sheet(SQUARE, [[RED], [BLUE]])))


@pytest.mark.parametrize(("backing", "alpha"), [(CLEAR, 0), (FAINT, 102), (BLUE, 255)])
def test_a_pictures_backing_keeps_its_transparency(backing, alpha):
    logo = np.zeros((20, 20, 4), dtype=np.uint8)
    logo[5:15, 5:15] = RED
    Image.fromarray(logo).save("logo.png")
    picture = Picture(Path("logo.png").resolve(), SQUARE, 1, backing, -0.2)
    pixels = drawn(picture, background=CLEAR)
    assert pixels[[20, 50], [20, 50], 3] == pytest.approx((alpha, 255), abs=1)


def test_a_transparent_cloth_is_transparent():
    clear = {"colour": {"cloth": "transparent"}, "background": "transparent", "pointer": False}
    assert not frame("cloth", **clear)[60:290, :, 3].any()
    assert frame("flag", **clear)[172, 150, 3] == 0


@pytest.mark.parametrize(
    ("board", "left", "right"),
    [("flag", (120, 200), (220, 420)), ("cloth", (100, 150), (100, 450))],
)
def test_a_users_picture_covers_the_sheet(board, left, right):
    halves = np.zeros((100, 172, 3), dtype=np.uint8)
    halves[:, :86, 0] = halves[:, 86:, 2] = 255
    Image.fromarray(halves).save("logo é.png")
    given = {"set": {"image": "logo é.png"}}
    pixels = frame(board, 0.5, pointer=False, **given)
    assert (pixels[left].argmax(), pixels[right].argmax()) == (0, 2)
    # It is shaded.
    assert len(np.unique(pixels[left[0], left[1] : left[1] + 100, 0])) > 8
    assert hashes(board, duration=0.2, **given) == hashes(board, duration=0.2)


def test_a_users_picture_tears_with_the_cloth():
    Image.new("RGB", (50, 30), "white").save("white.png")
    options = {"pointer": False, "background": "black"}
    plain, printed = (
        frame("cloth", 3, set=given, **options)[150:300, 400:540].max(axis=2) == 0
        for given in ({}, {"image": "white.png"})
    )
    assert plain.sum() > 2000
    assert (plain != printed).sum() < 0.03 * plain.sum()
