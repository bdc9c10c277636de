"""Compiled or in NumPy, the drawing gives the same pixels."""

import numpy as np
import pytest
from helpers import BOARDS, frame, need
from pictures import jumble

from verletcli.drawing import filling
from verletcli.drawing.raster import Canvas
from verletcli.running.compiled import compiled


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


@pytest.mark.parametrize("at_once", [60_000, 300])
@pytest.mark.parametrize("seed", range(12))
def test_jumbles_of_every_shape(seed, at_once, both_ways, monkeypatch):
    monkeypatch.setattr(filling, "_AT_ONCE", at_once)
    canvas = Canvas((100, 100), (37 + 23 * seed, 150), (9, 99, 50, 255 * (seed % 3 > 0)))
    first, second = both_ways(lambda: canvas.draw(jumble(seed)))
    assert len(np.unique(first)) > 100
    assert np.array_equal(first, second)


@pytest.mark.parametrize("board", BOARDS)
def test_boards(board, both_ways):
    assert np.array_equal(*both_ways(lambda: frame(board, 1.2)))
