"""Drawn glyphs: their rotation, place and opacity, and the atlas."""

import hashlib
import math

import numpy as np
import pytest
from canvas import WHITE, centre, drawn, ink, turned
from helpers import ROOT, frame

from verletcli.drawing import glyphs
from verletcli.kit import (
    Glyphs,
    Sprite,
)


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


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("opacity", [0, 51, 128])
def test_translucent_letters_are_translucent(opacity, angle):
    solid, faint = (
        ink(Glyphs("H", [(50, 50)], 60, (255, 255, 255, alpha), angles=angle))
        for alpha in (255, opacity)
    )
    assert faint == pytest.approx(solid * opacity / 255, abs=1 / 255)


def test_glyphs_move_by_fractions_of_a_pixel():
    shifts = np.arange(0, 2, 0.25)
    covers = [ink(Glyphs("g", [(50 + shift, 50 + shift)], 14, WHITE)) for shift in shifts]
    places = np.array([centre(cover) for cover in covers])
    assert places - places[0] == pytest.approx(np.column_stack((shifts, shifts)), abs=0.03)
    assert [cover.sum() for cover in covers] == pytest.approx([covers[0].sum()] * 8, rel=0.01)
