"""Paints a lit surface stretched over a grid of points, a pixel at a time."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.drawing.coverage import FULL, coverage
from verletcli.drawing.owners import Numbers, numbered, owners_of
from verletcli.drawing.shapes import Picture, Sheet
from verletcli.drawing.surfaces import BRIGHTEST, LIGHT, SHADE, SUN, Patched, Singles, Surface
from verletcli.drawing.texels import Texels, faded, lay_over
from verletcli.drawing.view import FINE, Integers, View
from verletcli.maths.geometry import cell_corners, pairs
from verletcli.maths.portable import Floats, spread
from verletcli.running.compiled import compiled

_HALVES = [[0, 1, 2], [0, 2, 3]]
# So many pixels' working arrays fit in the processor's cache.
_PIXELS_AT_ONCE = 16_000


def paint_surface(frame: Image.Image, shape: Sheet | Picture, surface: Surface, view: View) -> None:
    points = view.enlarged(shape.grid) / FINE
    rows, cols = points.shape[:2]
    points = points.reshape(-1, 2)
    cells = shape.cells
    if cells is None:
        cells = cell_corners(np.arange(rows * cols).reshape(rows, cols))
    triangles, areas = _clockwise_halves(np.asarray(cells, dtype=np.int64) % len(points), points)
    corners = points.T.take(triangles.T, axis=1)
    if not (box := view.box_around(np.floor(corners.T * FINE))):
        return
    light = np.broadcast_to(np.asarray(shape.light, dtype=np.float64), (rows, cols))
    # In a small frame, coarser steps do not show. They make a GIF much smaller.
    steps = BRIGHTEST // (3 if view.scale < 1.5 else 1)
    carried = np.dstack((pairs(spread(0, 1, cols), spread(0, 1, rows)[:, None]), light * steps))
    planes = _planes(corners, areas, carried.reshape(-1, 3).T.take(triangles.T, axis=1))
    start, end = (points[ends] for ends in _rim(triangles, len(points)))
    left, right = box[0], box[2]
    for top, bottom in view.bands(box[1], box[3]):
        band = left, top, right, bottom
        cover, numbers = coverage(start, end, band), numbered(corners, band)
        layer = _shaded(surface, planes, numbers, cover, (left, top), steps)
        lay_over(frame, layer, (left, top))


def _shaded(
    surface: Surface,
    planes: Singles,
    numbers: Numbers,
    cover: NDArray[np.int16],
    corner: tuple[int, int],
    steps: int,
) -> Texels:
    layer = np.zeros(cover.shape, dtype=np.uint32)
    if kernels := compiled("drawing"):
        shade = kernels.shade_patches if isinstance(surface, Patched) else kernels.shade_texture
        lamp = {"steps": steps, "a_step": BRIGHTEST / steps, "sun": SUN, "shade": SHADE}
        shade(layer, planes, numbers, cover, *corner, lamp, *surface)
        return layer
    owners, (height, width) = owners_of(numbers, cover), cover.shape
    x = np.arange(corner[0], corner[0] + width, dtype=np.float32)
    y = np.arange(corner[1], corner[1] + height, dtype=np.float32)[:, None]
    rows_at_once = _PIXELS_AT_ONCE // width + 1
    for first in range(0, height, rows_at_once):
        strip = slice(first, first + rows_at_once)
        if not (used := np.flatnonzero(cover[strip].any(axis=0))).size:
            continue
        across = slice(used[0], used[-1] + 1)
        value = partial(_value, planes, owners[strip, across], x[across], y[strip])
        levels = np.rint(value(LIGHT)).clip(-steps, steps) * np.float32(BRIGHTEST / steps)
        layer[strip, across] = surface.colours(value, levels.astype(np.int64))
    layer *= cover > 0
    edge = np.flatnonzero((cover > 0) & (cover < FULL))
    layer.put(edge, faded(layer.take(edge), cover.take(edge).astype(np.uint32)))
    return layer


def _clockwise_halves(cells: Integers, points: Floats) -> tuple[Integers, Floats]:
    """The triangles that are not edge-on, and twice the area of each."""
    triangles = cells.reshape(-1, 4)[:, _HALVES].reshape(-1, 3)
    (x0, x1, x2), (y0, y1, y2) = points.T.take(triangles.T, axis=1)
    areas = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
    seen = np.abs(areas) > 1e-6
    return np.where(areas[:, None] > 0, triangles, triangles[:, ::-1])[seen], np.abs(areas[seen])


def _rim(triangles: Integers, points: int) -> tuple[Integers, Integers]:
    """The ends of the edges that no neighbour cancels: borders, tears and the crests of folds."""
    start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    keys = np.sort((np.minimum(start, end) * points + np.maximum(start, end)) * 2 + (start < end))
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    balance = np.add.reduceat((keys & 1) * 2 - 1, firsts)
    low, high = np.divmod(np.repeat(keys[firsts] >> 1, np.abs(balance)), points)
    rises = np.repeat(balance > 0, np.abs(balance))
    return np.where(rises, low, high), np.where(rises, high, low)


def _planes(corners: Floats, areas: Floats, carried: Floats) -> Singles:
    """For each value: every triangle's a, b and c, which make it ax + by + c at a pixel."""
    (x0, x1, x2), (y0, y1, y2) = corners - 0.5
    first, second, third = carried.swapaxes(0, 1)
    a = ((second - first) * (y2 - y0) - (third - first) * (y1 - y0)) / areas
    b = ((third - first) * (x1 - x0) - (second - first) * (x2 - x0)) / areas
    planes = np.zeros((3, 3, len(areas) + 1), dtype=np.float32)
    planes[..., 1:] = np.stack((a, b, first - a * x0 - b * y0), axis=1)
    return planes


def _value(planes: Singles, owners: Numbers, x: Singles, y: Singles, which: int) -> Singles:
    a, b, c = (numbers.take(owners, mode="clip") for numbers in planes[which])
    a *= x
    b *= y
    a += b
    a += c
    value: Singles = a
    return value
