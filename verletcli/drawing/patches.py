"""Paints a `Sheet`, whose surface is a pattern of flat patches."""

from functools import lru_cache

import numpy as np
from PIL import Image

from verletcli.drawing.shapes import Sheet
from verletcli.drawing.sheets import paint_surface
from verletcli.drawing.surfaces import BRIGHTEST, Patched, lit
from verletcli.drawing.texels import Texels, between, texels_of
from verletcli.drawing.view import FINE, Integers, View
from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats

# With no more colours than this, it is quicker to light them all beforehand.
_MOST_COLOURS = 256


def paint_sheet(frame: Image.Image, shape: Sheet, view: View) -> None:
    pattern = np.asarray(shape.pattern, dtype=np.uint8)
    rows, cols = (1, 1, *pattern.shape)[-3:-1]
    grid = view.enlarged(shape.grid) / FINE
    width, height = (_span(np.diff(grid, axis=axis), axis) for axis in (1, 0))
    paint_surface(frame, shape, _surface(pattern.tobytes(), rows, cols, width, height), view)


def _span(links: Floats, axis: int) -> int:
    """About how many pixels long the sheet is. A torn link, however long, does not count."""
    spans = np.sort(lengths(links), axis=None)
    return int(min(spans[len(spans) // 2] * links.shape[axis], 8000)) // 8 * 8 + 8


@lru_cache(maxsize=16)
def _surface(pattern: bytes, rows: int, cols: int, width: int, height: int) -> Patched:
    table, rungs, ladders = _tables(pattern, rows, cols)
    down, across = _entries(rows, height) * table.shape[1], _entries(cols, width)
    return Patched(table, down, across, rungs, ladders)


@lru_cache(maxsize=4)
def _tables(pattern: bytes, rows: int, cols: int) -> tuple[Texels, Integers, Texels]:
    """The patches and their blends; where each is in the third; and each colour in every light."""
    patches = texels_of(Image.frombytes("RGBA", (cols, rows), pattern))
    table = _with_blends(_with_blends(patches).T).T.copy()
    colours, numbers = np.unique(table.ravel(), return_inverse=True)
    lights = np.arange(-BRIGHTEST, BRIGHTEST + 1)
    ladders = lit(colours[:, None], lights) if len(colours) <= _MOST_COLOURS else colours[:0]
    return table, numbers * len(lights) + BRIGHTEST, ladders


def _with_blends(patches: Texels) -> Texels:
    """Between each row and the next come the blends that smooth the line where they meet."""
    row, step = np.divmod(np.arange((len(patches) - 1) * FINE + 1), FINE)
    share = (step * (256 // FINE)).astype(np.uint32)[:, None]
    return between(patches[row], patches.take(row + 1, axis=0, mode="clip"), share)


def _entries(patches: int, pixels: int) -> Integers:
    """For each fine pixel along a side, its patch or blend."""
    size = pixels / patches
    along = (np.arange(pixels * FINE) + 0.5) / FINE
    border = np.floor(along / size + 0.5)
    past = np.clip((along - border * size) / min(size, 1) + 0.5, 0, 1)
    entries: Floats = np.clip((border - 1 + past) * FINE + 0.5, 0, (patches - 1) * FINE)
    return entries.astype(np.int64)
