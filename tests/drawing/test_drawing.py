import math
from pathlib import Path

import numpy as np
import pytest
from helpers import BOARDS, frame, hashes
from PIL import Image

import verletcli
from verletcli.drawing import view
from verletcli.drawing.colours import parse_colour
from verletcli.drawing.raster import Canvas
from verletcli.drawing.text_shaping import face_of
from verletcli.kit import Circle, Glyphs, Line, Polygon, Stroke

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)


def ink(*shapes, size=(100, 100)):
    return Canvas((100, 100), size, BLACK).draw(shapes)[..., 0] / 255


def centre(cover):
    rows, columns = np.indices(cover.shape) + 0.5
    return np.average(columns, weights=cover), np.average(rows, weights=cover)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Circle((50.3, 50), 20, WHITE), math.pi * 400),
        (Line((20, 30), (80.6, 70), 6, WHITE, round_ends=False), math.hypot(60.6, 40) * 6),
        (Stroke([(20, 50), (50, 50), (80.6, 50)], 8, WHITE), 60.6 * 8 + math.pi * 16),
        (Polygon([(20.3, 20), (80.3, 20), (80.3, 80), (20.3, 80)], (255, 255, 255, 102)), 1440),
    ],
)
def test_a_shape_covers_its_true_area_in_its_true_place(shape, area):
    cover = ink(shape)
    assert cover.sum() == pytest.approx(area, rel=0.005, abs=0)
    assert centre(cover) == pytest.approx((50.3, 50), abs=0.1)
    assert len(np.unique(cover)) > 2


def test_a_larger_size_is_drawn_sharp():
    small, large = (ink(Circle((50, 50), 30, WHITE), size=(n, n)) for n in (100, 800))
    assert large.mean() == pytest.approx(small.mean(), rel=0.01)
    assert np.count_nonzero((large[400] > 0) & (large[400] < 1)) <= 4


def test_another_aspect_ratio_is_centred():
    wide, plain = (
        frame("jelly", size=size, background="black") for size in ("1000x400", "640x400")
    )
    assert np.array_equal(wide[:, 180:820], plain)
    assert not wide[:, :180].any()


def test_glyphs_move_by_fractions_of_a_pixel():
    shifts = np.arange(0, 2, 0.25)
    covers = [ink(Glyphs("g", [(50 + shift, 50 + shift)], 14, WHITE)) for shift in shifts]
    places = np.array([centre(cover) for cover in covers])
    assert places - places[0] == pytest.approx(np.column_stack((shifts, shifts)), abs=0.03)
    assert [cover.sum() for cover in covers] == pytest.approx([covers[0].sum()] * 8, rel=0.01)


@pytest.mark.parametrize("board", BOARDS)
def test_bands_change_no_pixel(board, monkeypatch):
    usual = frame(board, 1)
    monkeypatch.setattr(view, "_BAND_AREA", 640 * 57)
    assert np.array_equal(frame(board, 1), usual)


def test_a_pale_background_brings_the_light_theme():
    given = {"background": "white"}
    assert np.array_equal(frame("curtain", **given), frame("curtain", theme="light", **given))
    assert not np.array_equal(frame("curtain", **given), frame("curtain", theme="dark", **given))


def test_a_transparent_frame_over_a_colour_is_the_frame_on_that_colour():
    clear = frame("droplet", 1, background="transparent")
    assert clear[0, 0, 3] == 0
    over = Image.alpha_composite(Image.new("RGBA", (640, 400), "#10141f"), Image.fromarray(clear))
    assert (
        np.abs(
            np.asarray(over)[..., :3] - frame("droplet", 1, background="#10141f").astype(int)
        ).max()
        <= 4
    )


def test_colours_and_themes_change_only_the_picture():
    assert frame("jelly", theme="light")[0, 0].tolist() == [0xF6, 0xF1, 0xE7]
    pixels = frame("jelly", colour={"jelly": "rgb(1, 200, 3)", "background": "123456"})
    assert (pixels[250, 320].tolist(), pixels[0, 0].tolist()) == ([1, 200, 3], [0x12, 0x34, 0x56])


def test_the_pointer_shows_whether_it_is_pressed():
    hidden, up, down = (
        frame("rope", 0.1, script=script, pointer=shown, demo=False)[80:120, 80:120]
        for script, shown in (
            ("move 100 100\n", False),
            ("move 100 100\n", None),
            ("move 100 100\ndown", None),
        )
    )
    assert 50 < (up != hidden).any(axis=2).sum() < (down != hidden).any(axis=2).sum() / 2


def test_guides_mark_handles_and_coordinates():
    marked = (frame("rope", guides=True) != frame("rope")).any(axis=2)
    assert marked[308, 320]
    assert marked[:, 100].all()
    assert not marked[120:140, 110:140].any()


@pytest.mark.parametrize(
    ("board", "left", "right"),
    [("flag", (120, 200), (220, 420)), ("cloth", (100, 150), (250, 500))],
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


def test_the_curtains_text_is_the_same_however_it_was_saved():
    typed = frame("curtain", set={"text": "déjà vu\nà la carte"})
    for encoding, text in (
        ("utf-16", "déjà vu\r\n\r\nà la carte\r\n"),
        ("utf-8-sig", "de\u0301ja\u0300\tvu a\u0300 la carte"),
        ("utf-8", "déjà vu\rà la carte"),
    ):
        Path("words.txt").write_bytes(text.encode(encoding))
        assert np.array_equal(frame("curtain", set={"text_file": "words.txt"}), typed)


def test_the_curtain_takes_another_font():
    light = frame("curtain", set={"font": face_of(None).file.with_name("SpaceMono-Regular.ttf")})
    assert light.mean() < frame("curtain").mean() - 1


def test_a_character_that_the_font_lacks_is_named():
    with pytest.warns(verletcli.VerletWarning, match=r"has no 布 \(U\+5E03\);"):
        frame("curtain", set={"text": "é 布"})


def test_css_colours_read_as_a_browser_reads_them(tab):
    colours = [
        "rebeccapurple", "#abc", "rgb(10.4 20.6 30)", "rgb(50% 12.5% 0%)", "rgb(300, -4, 0)",
        "hsl(120 50 50)", "hsl(0.4turn 60.5% 40%)", "hsl(-40, 50%, 50%)", "hwb(200 10% 20%)",
        "lab(60 -30 20)", "lch(50% 40 300)", "oklab(0.6 0.1 -0.1)", "oklch(70% 0.15 180deg)",
        "oklch(0.7 0.35 30)", "color(display-p3 0.3 0.6 0.2)",
    ]  # fmt: skip
    seen = tab.evaluate(
        """colours => colours.map(colour => {
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.fillStyle = colour;
            pen.fillRect(0, 0, 1, 1);
            return [...pen.getImageData(0, 0, 1, 1).data];
        })""",
        colours,
    )
    assert np.abs(np.subtract([parse_colour(colour) for colour in colours], seen)).max() <= 1
    assert parse_colour("oklch(0 0 0 / 40%)") == (0, 0, 0, 102)
