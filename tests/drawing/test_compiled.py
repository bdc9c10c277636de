"""Compiled or in NumPy, the drawing gives the same pixels."""

import numpy as np
import pytest
from helpers import BOARDS, ROOT, frame, need
from pictures import jumble

from verletcli.drawing import fill
from verletcli.drawing.pixel_formats import without_alpha, write_yuv420
from verletcli.drawing.raster import Canvas
from verletcli.kit import Circle
from verletcli.support.compiled import compiled


@pytest.fixture
def both_ways(monkeypatch):
    need("compiled kernels; run scripts/compile_kernels.py", compiled("drawing") is not None)

    def run(draw):
        first = draw()
        with monkeypatch.context() as patch:
            patch.setenv("VERLETCLI_INTERPRET", "1")
            compiled.cache_clear()
            assert compiled("drawing") is None
            # That answer is remembered, and the physics is left as it is.
            patch.delenv("VERLETCLI_INTERPRET")
            second = draw()
        compiled.cache_clear()
        return first, second

    yield run
    compiled.cache_clear()


@pytest.mark.parametrize("seed", range(12))
def test_jumbles_of_every_shape(seed, both_ways, monkeypatch):
    if seed % 2:
        # NumPy then fills in many small bands.
        monkeypatch.setattr(fill, "_AT_ONCE", 300)
    canvas = Canvas((100, 100), (37 + 23 * seed, 150), (9, 99, 50, 255 * (seed % 3 > 0)))
    first, second = both_ways(lambda: canvas.draw(jumble(seed)))
    assert len(np.unique(first)) > 100
    assert np.array_equal(first, second)


@pytest.mark.parametrize("board", BOARDS)
def test_boards(board, both_ways):
    assert np.array_equal(*both_ways(lambda: frame(board, 1.2)))


@pytest.mark.parametrize("style", ["drop", "jelly", "shatter"])
def test_a_logo_on_a_clear_background(style, both_ways):
    options = {"set": {"style": style}, "background": "transparent", "size": "333x200"}
    assert np.array_equal(*both_ways(lambda: frame("logo", 0.7, **options)))


@pytest.mark.parametrize("board", ["cloth", "flag"])
def test_a_print_on_cloth(board, both_ways):
    options = {"set": {"image": ROOT / "examples/logo.png"}, "size": "1000x625"}
    assert np.array_equal(*both_ways(lambda: frame(board, 1.2, **options)))


def test_a_deep_pile_of_many_figures(both_ways):
    random = np.random.default_rng(1)
    colours = random.integers(0, 256, (9000, 4), dtype=np.uint8)
    colours[::5, 3] = 255
    discs = Circle(random.uniform(-5, 105, (9000, 2)), random.uniform(0, 3, 9000), colours)
    canvas = Canvas((100, 100), (190, 190), (9, 99, 50, 255))
    assert np.array_equal(*both_ways(lambda: canvas.draw([discs])))


@pytest.mark.parametrize("size", [(2, 2), (6, 130), (700, 404)])
def test_pixel_formats(size, both_ways):
    pixels = np.random.default_rng(2).integers(0, 256, (*size, 4), dtype=np.uint8)
    pixels[:, 4:90] = pixels[:, :1]
    for rgb in both_ways(lambda: without_alpha(pixels)):
        assert np.array_equal(rgb, pixels[..., :3])

    def planes():
        luma = np.empty(size, np.uint8)
        blue, red = np.empty((2, size[0] // 2, size[1] // 2), np.uint8)
        write_yuv420(pixels, luma, blue, red)
        return luma, blue, red

    # BT.709, in the limited range.
    r, g, b = np.moveaxis(pixels[..., :3] / 255, 2, 0)
    y = 0.2126 * r + 0.7152 * g + 0.0722 * b
    chroma = (128 + 224 * each for each in ((b - y) / 1.8556, (r - y) / 1.5748))
    means = (each.reshape(size[0] // 2, 2, -1, 2).mean(axis=(1, 3)) for each in chroma)
    for first, second, true in zip(*both_ways(planes), (16 + 219 * y, *means), strict=True):
        assert np.array_equal(first, second)
        assert np.abs(first - true).max() < 0.51
