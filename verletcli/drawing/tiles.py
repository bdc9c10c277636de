"""Tiles pictures side by side, each under a label, as for a contact sheet."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from verletcli import limits
from verletcli.drawing.colours import resolve
from verletcli.drawing.fonts import ADVANCE
from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import Label
from verletcli.images.pixels import Pixels
from verletcli.values import Size

_GUTTER = 6


class TileLayout(NamedTuple):
    size: Size
    # The top left of each picture.
    corners: list[tuple[int, int]]
    font_size: int
    column_width: int


def tile(pictures: Sequence[Pixels], labels: Sequence[str], columns: int, theme: str) -> Pixels:
    height, width = pictures[0].shape[:2]
    background, corners = _labelled_background((width, height), tuple(labels), columns, theme)
    sheet = background.copy()
    for picture, (x, y) in zip(pictures, corners, strict=True):
        sheet[y : y + height, x : x + width] = picture
    return sheet


def lay_out(size: Size, count: int, columns: int) -> TileLayout:
    """Where `count` pictures of `size` go. It refuses a sheet that is too large."""
    columns = min(columns, count)
    font_size = min(max(size[0] // 32, 12), 48)
    bar = 2 * font_size
    across, down = max(size[0], 4 * font_size) + _GUTTER, size[1] + bar
    corners = [
        (_GUTTER + index % columns * across, bar + index // columns * down)
        for index in range(count)
    ]
    whole = (columns * across + _GUTTER, corners[-1][1] + size[1] + _GUTTER)
    limits.check_size(*whole, "the pictures side by side")
    return TileLayout(whole, corners, font_size, across)


@lru_cache(maxsize=1)
def _labelled_background(
    size: Size, labels: tuple[str, ...], columns: int, theme: str
) -> tuple[Pixels, list[tuple[int, int]]]:
    """The sheet with its labels but no pictures, and the corner of each picture."""
    whole, corners, font_size, across = lay_out(size, len(labels), columns)
    colours, fits = resolve({}, theme, {}), int(across / (ADVANCE * font_size))
    captions = [
        Label(label[:fits], (x + size[0] / 2, y - font_size), font_size, colours["ink"], "centre")
        for label, (x, y) in zip(labels, corners, strict=True)
    ]
    return Canvas(whole, whole, colours["ground"]).draw(captions), corners
