"""Kerning, joining, direction, fallbacks and variable fonts."""

import hashlib
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
import uharfbuzz as hb
from fonts import NOTO, RUBIK, box_font
from fontTools.ttLib import TTFont
from helpers import frame, simulation
from PIL import Image, ImageDraw, ImageFont

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.drawing.raster import Canvas
from verletcli.drawing.text_shaping import face_of
from verletcli.kit import Board, Font, Glyphs, Label, Liquid, Scene, letters, placed, text_size

BLACK, WHITE, RED = (0, 0, 0, 255), (255, 255, 255, 255), (255, 0, 0, 255)
FULL = [(0, 0, 1000, 1000)]


def drawn(*shapes):
    return Canvas((400, 200), (400, 200), BLACK).draw(shapes)


def ink(*shapes):
    return drawn(*shapes)[..., 0] / 255


def seen(text, font=None):
    return [letter.text for letter in letters(text, (0, 0), 20, font=font)]


def showing(*shapes):
    class Words(Board):
        def build(self):
            self.add(Scene())

        def shapes(self):
            yield from shapes

    return frame(Words)


@pytest.mark.parametrize("axes", [{}, {"wght": 777}])
@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("AVATAR", NOTO),
        ("To the office, Wayfarer", NOTO),
        ("مرحبا بالعالم", RUBIK),
        ("שָׁלוֹם עולם", RUBIK),
        ("क्षत्रिय हिन्दी किताब", NOTO),
    ],
)
def test_a_line_is_as_wide_as_harfbuzz_makes_it_and_its_ink_fills_that(text, file, axes):
    font, buffer = hb.Font(hb.Face(hb.Blob.from_file_path(file))), hb.Buffer()
    font.set_variations(axes)
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    width = sum(each.x_advance for each in buffer.glyph_positions) * 30 / font.face.upem
    assert text_size(text, 30, Font(file, **axes))[0] == pytest.approx(width, rel=1e-9)
    cover = ink(Label(text, (10, 100), 30, WHITE, font=Font(file, **axes)))
    assert np.flatnonzero(cover.any(axis=0))[[0, -1]] == pytest.approx((10, 10 + width), abs=3.5)


def test_pairs_are_kerned_and_ligatures_are_one_letter():
    apart = sum(text_size(letter, 100, NOTO)[0] for letter in "AVATAR")
    assert text_size("AVATAR", 100, NOTO)[0] < 0.97 * apart
    assert seen("office", NOTO) == ["o", "ffi", "c", "e"]


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("אבג", "גבא"),
        ("ab אבג cd", "abגבאcd"),
        ("אב 12 cd גד", "דגcd12בא"),
        ("אב 2024!", "!2024בא"),
        ("ab \u2067cd אב\u2069 e", "abבאcde"),
        ("سم ١٢٣", "١٢٣مس"),
    ],
)
def test_each_part_of_a_line_runs_its_own_way(text, order):
    assert "".join(seen(text)) == order


def test_brackets_are_mirrored_in_right_to_left_text():
    closing, *_ = letters("א (ב)", (0, 0), 20, font=RUBIK)
    assert (closing.text, closing) == (")", letters("(", (0, 0), 20, font=RUBIK)[0])


def test_arabic_letters_join_unless_they_are_told_not_to():
    forms = letters("ععع ع", (0, 0), 20)
    assert all(a != b for n, a in enumerate(forms) for b in forms[:n])
    assert ink(Label("ععع", (10, 100), 60, WHITE)).any(axis=0)[15:100].all()
    parted = simulation("title", set={"text": "ع\u200cع"}).board.typeset()
    assert parted == [forms[0], forms[0]]


def test_marks_stay_with_their_letters_however_they_are_typed():
    assert seen("q\u0307x किताब") == ["q\u0307", "x", "कि", "ता", "ब"]
    composed, apart = (ink(Label(text, (9, 99), 40, WHITE)) for text in ("é", "e\u0301"))
    assert np.array_equal(composed, apart)


@pytest.mark.parametrize("size", [40, 150])
def test_a_glyph_looks_as_freetype_draws_it(size):
    large = Image.new("L", (3200, 1600))
    face = ImageFont.truetype(NOTO, 8 * size, layout_engine=ImageFont.Layout.BASIC)
    ImageDraw.Draw(large).text((1600, 800), "&", 255, face, anchor="mm")
    theirs = np.asarray(large.reduce(8)) / 255
    ours = ink(Glyphs("&", [(200, 100)], size, WHITE, NOTO))
    assert np.abs(ours - theirs).sum() < 0.06 * theirs.sum()


def test_large_and_small_type_turn_and_fade_alike():
    small, large = (
        ink(Glyphs("R", [(200, 100)], size, (255, 255, 255, 128), angles=2)) for size in (80, 80.01)
    )
    assert np.abs(small - large).sum() < 0.06 * small.sum()


def test_shaped_text_has_the_same_pixels_everywhere():
    text = "Δθ Жя שָׁ سلام कि"
    pixels = drawn(Label(text, (5, 30), 23.7, WHITE), Label(text, (-200, 130), 91, WHITE))
    assert hashlib.sha256(pixels.tobytes()).hexdigest()[:16] == "35ee9106516c45a1"


def test_a_turned_label_keeps_its_shaping():
    label = Label("سلام AV", (0, 0), 40, WHITE, "centre")
    upright, over = (ink(*placed(label, (200, 100), angle=angle)) for angle in (0, np.pi))
    assert np.abs(over - upright[::-1, ::-1]).sum() < 0.15 * upright.sum()


def test_a_label_may_have_a_colour_for_each_character():
    pixels = drawn(Label("אב\nfi", (200, 100), 40, [RED, WHITE, RED, WHITE], "centre", NOTO))
    is_white = pixels[..., 1] > 0
    assert is_white[:100, :200].any()
    assert not is_white[:100, 202:].any()
    assert not is_white[100:].any()


def test_the_fallbacks_cover_greek_cyrillic_and_physics():
    greek, cyrillic = ("".join(map(chr, range(*ends))) for ends in ((945, 970), (1024, 1120)))
    text = f"{greek}{greek.upper()}{cyrillic}→←↑↓↔√≈≠≤≥±×÷·∑∫∂∞∆∇⊥°′″ℏΩµ½²³⁻¹₀₁₂ₓ℃"  # noqa: RUF001
    for font in (None, box_font("few.ttf", {"a": FULL})):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            found = letters(text, (0, 0), 20, font=font)
        assert len(found) == len(text)


def test_a_fallback_matches_the_weight_of_its_font():
    light, heavy = (
        ink(Label("א", (9, 99), 60, WHITE, font=Font(NOTO, wght=w))) for w in (300, 900)
    )
    assert heavy.sum() > 2 * light.sum()


@pytest.mark.parametrize("file", ["few.otf", "few.ttf"])
def test_a_missing_character_is_named_and_shown(file):
    font = box_font(file, {"a": FULL, "b": []})
    with pytest.warns(VerletWarning, match=r"no b \(U\+0062\), 漢 \(U\+6F22\);"):
        showing(Label("ab 漢", (9, 99), 20, WHITE, font=font))
    assert ink(Label("漢", (9, 99), 20, WHITE, font=font)).any()


def test_a_font_that_is_replaced_is_read_again():
    font = box_font("few.ttf", {"a": FULL})
    assert ink(Label("a", (10, 100), 20, WHITE, font=font)).sum() == pytest.approx(400)
    box_font("few.ttf", {"a": [(0, 0, 500, 1000)]})
    assert ink(Label("a", (10, 100), 20, WHITE, font=font)).sum() == pytest.approx(200)


def test_a_colour_font_with_no_outlines_is_refused_for_that():
    font = box_font("emoji.ttf", {"😀": [], "a": FULL}, {"😀": "a"})
    with pytest.raises(VerletError, match=r"emoji\.ttf is a colour font, which keeps 😀"):
        frame("title", set={"text": "😀", "font": font})


@pytest.mark.parametrize("flavour", ["woff", "woff2"])
def test_a_web_font_draws_as_its_ttf(flavour):
    plain = box_font("few.ttf", {"a": [(100, 0, 600, 700)]})
    font = TTFont(plain)
    font.flavor = flavour
    font.save(packed := Path(f"few.{flavour}").resolve())
    assert np.array_equal(*(ink(Label("a", (9, 99), 30, WHITE, font=f)) for f in (plain, packed)))
    packed.write_bytes(packed.read_bytes()[:60])
    with pytest.raises(VerletError, match="damaged"):
        text_size("a", 9, packed)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"font": NOTO, "axes": "slnt=3"}, "no axis slnt; it has wght, wdth"),
        ({"font": NOTO, "axes": "wght=2000"}, "runs from 100 to 900, not 2000"),
        ({"font": NOTO, "axes": "bold"}, "must look like wght=800"),
        ({"font": NOTO, "axes": "wght=nan"}, "the axis wght"),
        ({"axes": "wght=300"}, "set font too"),
        ({"font": __file__}, "as a font"),
    ],
)
def test_a_bad_font_or_setting_is_named(settings, message):
    with pytest.raises(VerletError, match=message):
        frame("title", set=settings)


def test_a_variable_font_beside_a_board_is_found_and_guarded():
    Path("face.png").write_bytes(RUBIK.read_bytes())
    Path("mine.py").write_text(
        "from verletcli.kit import *\nclass Mine(Board):\n    def build(self): self.add(Scene())\n"
        "    def shapes(self): yield Label('H', (9, 99), 60, 'red', font=Font('face.png',"
        " wght=900))"
    )
    with pytest.raises(VerletError, match=r"face\.png"):
        verletcli.render("mine.py", "face.png")
    assert (frame("mine.py") == RED[:3]).all(axis=2).sum() > 900


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape",
    [
        Label("Wide words", (-900, 100), 4000, WHITE),
        Glyphs("H@", [(900, 100), (-900, 0)], 4000, WHITE, angles=[0.4, 1]),
        *(Liquid([(200, 100), (9e3, 0)], size, WHITE, WHITE, WHITE) for size in (3e3, 1e5, 1e9)),
    ],
)
def test_the_frame_bounds_the_memory_of_a_huge_shape(shape):
    drawn(Label("a", (0, 0), 9, WHITE), Liquid([(9, 9)], 9, WHITE, WHITE, WHITE))
    tracemalloc.start()
    cover = ink(shape)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cover.mean() > 0.05
    assert peak < 120e6


def test_a_title_names_its_missing_characters_once(cli):
    said = cli("render title --at 0 --size 160x100 --out a.png --set", "text=Zoe 李 ❤ ส").err
    assert said.count("warning") == 1
    assert all(character in said for character in "李❤ส")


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
