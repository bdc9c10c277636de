"""Letters as solids."""

import numpy as np
import pytest
from fonts import NOTO, RUBIK, box_font
from helpers import simulation

from verletcli.drawing.raster import Canvas
from verletcli.kit import Font, Glyphs, Label, Scene, Solid, letters

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)


def ink(shape):
    return Canvas((300, 200), (300, 200), BLACK).draw([shape])[..., 0] / 255


@pytest.mark.slow
@pytest.mark.parametrize("font", [None, Font(NOTO, wght=100), Font(RUBIK, wght=900)])
def test_a_solid_has_the_area_and_the_place_of_its_ink(font):
    for text in [*map(chr, range(33, 127)), *"éÅ©®…θЖ", "ffi", "שָׁ", "لا", "क्षि"]:
        found = letters(text, (150, 100), 100, "centre", font)
        solids = [one.solid() for one in found]
        cover = ink(Label(text, (150, 100), 100, WHITE, "centre", font))
        if len(solids) == 1:
            assert solids[0].area == pytest.approx(cover.sum(), rel=0.1), text
        for y, x in np.argwhere(cover > 0.9)[::97] + 0.5:
            assert min(solid.distance_to(x, y) for solid in solids) < 0.5, text


def test_a_ball_lives_in_the_hole_of_an_o():
    scene = Scene()
    (letter,) = letters("O", (200, 200), 300, "centre")
    scene.add(letter.solid(fixed=True))
    ball = scene.add(Solid(200, 200, radius=10))
    for _ in range(120):
        scene.step(1 / 60)
    hole = min(letter.outlines(), key=lambda ring: ring[:, 1].max())
    assert ball.y + 10 == pytest.approx(200 + hole[:, 1].max(), abs=1)


@pytest.mark.parametrize("file", ["boxes.ttf", "boxes.otf"])
@pytest.mark.parametrize(
    ("boxes", "area"),
    [
        ([(0, 400, 1000, 600), (400, 0, 600, 1000)], 3600),
        ([(0, 0, 500, 500), (500, 500, 1000, 1000)], 5000),
        ([(0, 0, 600, 300), (0, 0, 300, 900), (0, 600, 900, 900), (600, 300, 900, 900)], 6300),
        ([(0, 0, 100, 100), (800, 800, 1000, 1000)], 500),
    ],
)
def test_contours_that_overlap_touch_or_stand_apart_make_one_solid(file, boxes, area):
    font = box_font(file, {"x": boxes})
    assert letters("x", (0, 0), 100, font=font)[0].solid().area == pytest.approx(area, rel=0.01)


def test_glyphs_draws_letters_where_a_label_would():
    text = "AV سلام\nकिताब"
    found = letters(text, (20, 100), 40)
    apart = Glyphs(found, [(letter.x, letter.y) for letter in found], 40, WHITE)
    assert np.array_equal(ink(apart), ink(Label(text, (20, 100), 40, WHITE)))


def test_the_titles_solids_are_clusters_in_reading_order():
    board = simulation("title", set={"text": "office אב", "font": NOTO}, field=(1600, 300)).board
    assert [letter.text for letter in board.typeset()] == ["o", "ffi", "c", "e", "ב", "א"]
    ring = board.blocks[0].solid
    assert ring.distance_to(ring.x, ring.y) > 10


def test_the_curtain_keeps_a_character_to_a_knot_and_reads_from_the_right():
    woven = simulation("curtain", set={"text": "אבג fi", "cols": 7, "rows": 2}).board.woven
    assert woven[:7] == " fi גבא"
