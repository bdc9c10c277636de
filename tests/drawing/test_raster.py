"""Whole frames: their size, bands, background, pointer and guides."""

import numpy as np
import pytest
from canvas import WHITE, ink
from helpers import frame
from PIL import Image

from verletcli.drawing import view
from verletcli.kit import Circle


def test_a_larger_size_is_drawn_sharp():
    small, large = (ink(Circle((50, 50), 30, WHITE), scale=n) for n in (1, 8))
    assert large.mean() == pytest.approx(small.mean(), rel=0.01)
    assert np.count_nonzero((large[400] > 0) & (large[400] < 1)) <= 4


def test_another_aspect_ratio_is_centred():
    wide, plain = (
        frame("jelly", size=size, background="black") for size in ("1000x400", "640x400")
    )
    assert np.array_equal(wide[:, 180:820], plain)
    assert not wide[:, :180].any()


@pytest.mark.parametrize("board", ["flag", "cloth", "buoyancy", "title"])
def test_bands_change_no_pixel(board, monkeypatch):
    """Only sheets, gradient polygons and large text are painted in bands."""
    usual = frame(board, 1)
    monkeypatch.setattr(view, "_BAND_AREA", 640 * 57)
    assert np.array_equal(frame(board, 1), usual)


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
