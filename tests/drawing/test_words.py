"""Turned glyphs, labels, sprites and captions."""

import hashlib
import math
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, decoded, frame, picture, process, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError
from verletcli.drawing import glyphs
from verletcli.drawing.raster import Canvas
from verletcli.kit import (
    Board,
    Glyphs,
    Label,
    Scene,
    Solid,
    Sprite,
    glyph_outline,
    headings,
    letters,
    text_size,
    typed_lines,
    wrapped,
)

BLACK, WHITE = (0, 0, 0, 255), (255, 255, 255, 255)


def drawn(*shapes, background=BLACK):
    return Canvas((100, 100), (100, 100), background).draw(shapes)


def ink(*shapes):
    return drawn(*shapes)[..., 0] / 255


def centre(cover):
    rows, columns = np.indices(cover.shape) + 0.5
    return np.array([np.average(columns, weights=cover), np.average(rows, weights=cover)])


def turned(offset, angle):
    c, s = math.cos(angle), math.sin(angle)
    return np.array([offset[0] * c - offset[1] * s, offset[0] * s + offset[1] * c])


@pytest.fixture
def logo():
    """White on the right, and on the left a red that is wholly clear."""
    pixels = np.full((60, 90, 4), (255, 0, 0, 0), dtype=np.uint8)
    pixels[:, 45:] = 255
    Image.fromarray(pixels).save("logo.png")
    return Path("logo.png").resolve()


@pytest.fixture
def proportional():
    """The face that Pillow carries, so that no test depends on the system's fonts."""
    from PIL import ImageFont

    Path("face.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    return Path("face.ttf").resolve()


def test_a_glyph_turns_clockwise_about_its_centre_and_keeps_its_ink():
    upright = ink(Glyphs("L", [(50, 50)], 40, WHITE))
    for angle in np.linspace(-7, 7, 57):
        cover = ink(Glyphs("L", [(50, 50)], 40, WHITE, angles=angle))
        assert cover.sum() == pytest.approx(upright.sum(), rel=0.02)
        assert centre(cover) - 50 == pytest.approx(turned(centre(upright) - 50, angle), abs=0.1)
    quarter = ink(Glyphs("L", [(50, 50)], 40, WHITE, angles=[math.pi / 2]))
    assert np.abs(quarter - np.rot90(upright, -1)).max() < 0.01


def test_turned_glyphs_and_sprites_have_the_same_pixels_everywhere():
    places = [(12.3 + 15 * n, 20 + 11.1 * n) for n in range(6)]
    angles = [0.3 + 1.1 * n for n in range(6)]
    pixels = drawn(
        Sprite(ROOT / "examples/logo.png", places[::2], (41.5, 33), angles[::2]),
        Glyphs("Verlé@", places, 23.7, WHITE, angles=angles),
    )
    assert hashlib.sha256(pixels.tobytes()).hexdigest()[:16] == "308c8628065e2ced"


def test_a_full_atlas_starts_again_and_changes_no_pixel(monkeypatch):
    usual = frame("curtain", 0.5)
    monkeypatch.setattr(glyphs, "_STAMP_BYTES", 5000)
    glyphs._atlas.cache_clear()
    assert np.array_equal(frame("curtain", 0.5), usual)


def test_headings_agree_with_atan2():
    angles = np.linspace(-3.14, 3.14, 999)
    assert headings(7 * np.column_stack((np.cos(angles), np.sin(angles)))) == pytest.approx(
        angles, abs=1e-6
    )
    assert headings(np.zeros((1, 2))) == [0]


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


@pytest.mark.parametrize("is_built_in", [True, False])
def test_every_outline_makes_a_solid_with_few_corners(is_built_in, proportional):
    font = None if is_built_in else proportional
    for character in [*map(chr, range(33, 127)), *"éÅñç©…"]:
        corners = glyph_outline(character, 60, font)
        assert len(corners) <= 50
        solid = Solid(50, 50, corners=corners)
        inked = np.argwhere(ink(Glyphs(character, [(50, 50)], 60, WHITE, font)) > 0.9)[::5] + 0.5
        assert all(solid.distance_to(x, y) < 1.5 for y, x in inked), character
    assert not len(glyph_outline(" ", 60, font))


def test_an_outline_follows_a_hollow():
    corners = glyph_outline("U", 60)
    assert Solid(0, 0, corners=corners).distance_to(0, -10) > 4


@pytest.mark.parametrize("size", [(9, 6), (45, 30), (60, 12), (66, 66)])
def test_a_sprite_turns_smoothly_and_its_clear_parts_leave_no_trace(logo, size):
    for angle in np.linspace(0, 6, 13):
        pixels = drawn(Sprite(logo, (50.2, 50), size, angle))
        assert np.array_equal(pixels[..., 0], pixels[..., 1])
        cover = pixels[..., 0] / 255
        assert cover.sum() == pytest.approx(size[0] * size[1] / 2, rel=0.03)
        assert centre(cover) - (50.2, 50) == pytest.approx(turned((size[0] / 4, 0), angle), abs=0.2)
        assert len(np.unique(cover)) > 2


def test_a_sprite_is_clear_over_a_clear_background_and_may_leave_the_frame(logo):
    places = [(50, 50), (-500, 9), (100, 100)]
    pixels = drawn(Sprite(logo, places, (40, 20)), background=(0, 0, 0, 0))
    assert (pixels[50, 40, 3], *pixels[50, 60]) == (0, *WHITE)
    assert not ink(Sprite(logo, (50, 50), (0, 20))).any()


def test_a_sprite_rides_on_a_solid_and_no_output_replaces_it(logo):
    class Crate(Board):
        def build(self):
            self.crate = self.add(Scene()).add(Solid(320, 50, size=(90, 60)))

        def shapes(self):
            yield Sprite(logo, (self.crate.x, self.crate.y), (90, 60), self.crate.angle)

    heights = [centre(frame(Crate, at, background="black")[..., 1])[1] for at in (0, 0.5)]
    assert heights[1] > heights[0] + 80
    with pytest.raises(VerletError, match=r"logo\.png"):
        verletcli.render(Crate, logo)
    assert picture(logo).shape == (60, 90, 3)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ('Glyphs("ab", [(1, 1), (2, 2)], 9, "red", angles=[1, 2, 3])', "2 characters but 3 angles"),
        ('Glyphs("a", [(1, 1)], 9, "red", angles=float("nan"))', "must be finite"),
        ('Label("a", (1, 1), 9, "red", font="gone.ttf")', "gone.ttf"),
        ('Sprite("gone.png", (1, 1), (5, 5))', "gone.png"),
        ('Sprite("logo.png", (1, 1), (5, 5), [1, 2])', "for all or for each"),
        ('Sprite("logo.png", (1, 1), (5, -5))', "size 0 or more"),
    ],
)
def test_a_bad_shape_is_named(logo, shape, message):
    Path("bad.py").write_text(
        "from verletcli.kit import *\nclass Bad(Board):\n    def build(self): self.add(Scene())\n"
        f"    def shapes(self): yield {shape}\n"
    )
    with pytest.raises(VerletError, match=message):
        frame("bad.py")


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


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("opacity", [0, 51, 128])
def test_translucent_letters_are_translucent(opacity, angle):
    solid, faint = (
        ink(Glyphs("H", [(50, 50)], 60, (255, 255, 255, alpha), angles=angle))
        for alpha in (255, opacity)
    )
    assert faint == pytest.approx(solid * opacity / 255, abs=1 / 255)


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


def test_a_title_names_its_missing_characters_once(cli):
    said = cli("render title --at 0 --size 160x100 --out a.png --set", "text=Zoe 李 ❤ ส").err
    assert said.count("warning") == 1
    assert all(character in said for character in "李❤ส")
