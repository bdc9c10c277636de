"""Sprites: their rotation, transparency and files."""

from pathlib import Path

import numpy as np
import pytest
from canvas import WHITE, centre, drawn, ink, turned
from helpers import frame, picture
from PIL import Image

import verletcli
from verletcli import VerletError
from verletcli.kit import (
    Board,
    Scene,
    Solid,
    Sprite,
)


@pytest.fixture
def logo():
    """White on the right, and on the left a red that is wholly clear."""
    pixels = np.full((60, 90, 4), (255, 0, 0, 0), dtype=np.uint8)
    pixels[:, 45:] = 255
    Image.fromarray(pixels).save("logo.png")
    return Path("logo.png").resolve()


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
