"""Paints an image stretched over a mesh, a triangle at a time."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.drawing.colours import SHADOW, SUNLIGHT, Colour
from verletcli.drawing.edges import steadied_rows
from verletcli.drawing.pillow_core import Pen
from verletcli.drawing.shapes import Picture
from verletcli.drawing.view import FINE, Integers, View
from verletcli.images.pixels import flatten
from verletcli.images.stills import read_still
from verletcli.maths.geometry import cell_corners, pairs
from verletcli.maths.portable import Floats, spread

_HALVES = [[0, 1, 2], [0, 2, 3]]
# A picture nearly the sheet's shape is stretched to fill it, rather than leave slivers.
_MOST_STRETCH = 1.15
_LOGO_MARGIN = 1.18

Singles = NDArray[np.float32]


def paint_picture(frame: Image.Image, shape: Picture, view: View) -> None:
    grid = np.asarray(shape.grid, dtype=np.float64)
    rows, cols = grid.shape[:2]
    every_cell = cell_corners(np.arange(rows * cols).reshape(rows, cols))
    cells = np.asarray(every_cell if shape.cells is None else shape.cells)
    numbers = cells.reshape(-1, 4)[:, _HALVES].reshape(-1, 3)
    triangles = grid.reshape(-1, 2)[numbers]
    corners = view.fine(triangles)
    if not (box := view.box_around(corners)):
        return
    left, top, right, bottom = box
    modified = shape.file.stat().st_mtime_ns
    sheet = _sheet(shape.file, modified, shape.aspect, shape.backing, view.size[0])
    # What each point carries: its place on the sheet, and its light.
    place = pairs(spread(0, sheet.shape[1] - 1, cols), spread(0, sheet.shape[0] - 1, rows)[:, None])
    light = np.broadcast_to(np.asarray(shape.light, dtype=np.float64), (rows, cols))
    carried = np.dstack((place, light)).reshape(-1, 3)[numbers]
    planes = _planes(triangles * view.scale, carried)
    for start, end in view.bands(top, bottom):
        size = (right - left, end - start)
        owner, cover = _owners(corners - (left * FINE, start * FINE), size)
        y, x = np.nonzero(owner)
        plane = planes.take(owner[y, x] - 1, axis=2)
        centre_x, centre_y = (x + (left + 0.5)).astype("f4"), (y + (start + 0.5)).astype("f4")
        u, v, lit = plane[0] * centre_x + plane[1] * centre_y + plane[2]
        layer = np.zeros((size[1], size[0], 3), dtype=np.uint8)
        layer[y, x] = _lit(_sample(sheet, u, v), np.clip(lit, -1, 1)).T
        frame.paste(Image.fromarray(layer), (left, start), cover)


def _owners(corners: Integers, size: tuple[int, int]) -> tuple[NDArray[np.int32], Image.Image]:
    """For each pixel, a triangle on it (from 1, or 0 for none) and how much of it is covered."""
    canvas = Image.new("I", (size[0] * FINE, size[1] * FINE))
    heights = corners[..., 1]
    near = np.flatnonzero((heights.max(axis=1) >= 0) & (heights.min(axis=1) < canvas.height))
    Pen(canvas).fill_polygons(steadied_rows(corners[near].reshape(-1, 6)), (near + 1).tolist())
    fine = np.asarray(canvas)
    down = np.maximum.reduce([fine[row::FINE] for row in range(FINE)])
    owner = np.maximum.reduce([down[:, column::FINE] for column in range(FINE)])
    return owner, Image.fromarray((fine > 0).view(np.uint8) * np.uint8(255)).reduce(FINE)


def _planes(triangles: Floats, carried: Floats) -> Singles:
    """(3, value, triangle): a, b and c such that each carried value is ax + by + c."""
    (x0, y0), (x1, y1), (x2, y2) = triangles.transpose(1, 2, 0)
    first, second, third = carried.transpose(1, 2, 0)
    area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
    # A triangle seen edge-on takes the values of its first corner.
    area = np.where(np.abs(area) < 1e-3, np.inf, area)
    a = ((second - first) * (y2 - y0) - (third - first) * (y1 - y0)) / area
    b = ((third - first) * (x1 - x0) - (second - first) * (x2 - x0)) / area
    return np.stack((a, b, first - a * x0 - b * y0)).astype(np.float32)


def _sample(sheet: NDArray[np.uint32], u: Singles, v: Singles) -> Singles:
    """(channel, pixel), blended from the four nearest texels."""
    height, width = sheet.shape
    u, v = np.clip(u, 0, width - 1), np.clip(v, 0, height - 1)
    column, row = np.minimum(np.floor(u), width - 2), np.minimum(np.floor(v), height - 2)
    index = row.astype(np.intp) * width + column.astype(np.intp)

    def blended(start: NDArray[np.intp]) -> Singles:
        left, right = (
            sheet.take(start + step)[:, None].view(np.uint8).T[:3].astype(np.float32, order="C")
            for step in (0, 1)
        )
        return _between(left, right, u - column)

    return _between(blended(index), blended(index + width), v - row)


def _between(first: Singles, second: Singles, share: Singles) -> Singles:
    return first + (second - first) * share


def _lit(colour: Singles, light: Singles) -> NDArray[np.uint8]:
    sun, shadow = (np.array(rgb, dtype=np.float32)[:, None] for rgb in (SUNLIGHT, SHADOW))
    lit = _between(colour, np.where(light > 0, sun, shadow), np.abs(light))
    return (lit + np.float32(0.5)).astype(np.uint8)


@lru_cache(maxsize=2)
def _sheet(
    file: Path, modified: int, aspect: float, backing: Colour, frame_width: int
) -> NDArray[np.uint32]:
    """The picture centred on its backing, with about as many texels as it will cover pixels."""
    pixels = read_still(file)
    height, width = pixels.shape[:2]
    is_cut_out = bool(pixels[[0, -1]][:, [0, -1], 3].max() < 255)
    if is_cut_out or not 1 / _MOST_STRETCH < width / height / aspect < _MOST_STRETCH:
        margin = _LOGO_MARGIN if is_cut_out else 1
        width, height = max(width, height * aspect) * margin, max(height, width / aspect) * margin
    shrink = max(1, int(width / (0.55 * frame_width)))
    image = Image.fromarray(flatten(pixels, backing)).reduce(shrink)
    size = (max(2, image.width, int(width / shrink)), max(2, image.height, int(height / shrink)))
    sheet = Image.new("RGBA", size, backing)
    sheet.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return np.ascontiguousarray(np.asarray(sheet).view("<u4")[..., 0])
