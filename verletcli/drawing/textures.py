"""Paints a `Picture`, whose surface is an image file."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.drawing.affine import rounded_up
from verletcli.drawing.blending import Texels, between, faded, lay_over, sampled, texels_of
from verletcli.drawing.colours import SHADOW, SUNLIGHT, Colour
from verletcli.drawing.fill import FULL, coverage, first_row_under
from verletcli.drawing.shapes import Picture, Sheet
from verletcli.drawing.view import FINE, Extent, Integers, View, runs
from verletcli.images.image_files import read_still, svg_at
from verletcli.images.pixels import fitting
from verletcli.maths.geometry import cell_corners, lengths, pairs
from verletcli.maths.portable import Floats, spread
from verletcli.support.compiled import compiled

# MERGED drawing.surfaces
# What a sheet's pixels show, given where on the sheet each lies and how it is lit.


Singles = NDArray[np.float32]
# What each point carries: its place across and down the sheet, from 0 to 1, and its light.
ACROSS, DOWN, LIGHT = range(3)
# Gives one of those for each of some pixels.
Values = Callable[[int], Singles]
# A pixel's light runs from minus this to this.
BRIGHTEST = 256

SUN, SHADE = (np.uint32(int.from_bytes((*rgb, 255), "little")) for rgb in (SUNLIGHT, SHADOW))


class Patched(NamedTuple):
    """Flat patches, and the blends where they meet."""

    table: Texels
    # For each fine pixel down and across the sheet, its row's start and its column in the table.
    down: Integers
    across: Integers
    # Where each of the table's colours is in `ladders`, which has it in every light, or is empty.
    rungs: Integers
    ladders: Texels

    def colours(self, value: Values, light: Integers) -> Texels:
        patch = _entry(self.down, value(DOWN))
        if self.table.shape[1] > 1:
            patch += _entry(self.across, value(ACROSS))
        if not self.ladders.size:
            return lit(self.table.take(patch), light)
        return self.ladders.take(self.rungs.take(patch, mode="clip") + light, mode="clip")


class Textured(NamedTuple):
    """A picture. The sheet starts at `left` and `top` in it. All four are in 256ths of a texel."""

    texels: Texels
    left: float
    top: float
    width: float
    height: float

    def colours(self, value: Values, light: Integers) -> Texels:
        rows, cols = self.texels.shape
        x, y = (
            (value(way) * np.float32(span) + np.float32(start))
            .clip(0, 256 * (count - 1) - 1)
            .astype(np.int32)
            .view(np.uint32)
            for way, start, span, count in (
                (ACROSS, self.left, self.width, cols),
                (DOWN, self.top, self.height, rows),
            )
        )
        return lit(sampled(self.texels, x, y), light)


Surface = Patched | Textured


def lit(colours: Texels, light: Integers) -> Texels:
    extreme = (light > 0) * (SUN - SHADE) + SHADE
    if colours.min() < 0xFF000000:
        extreme = faded(extreme, (colours >> 24) + (colours >> 31))
    return between(colours, extreme, np.abs(light).astype(np.uint32))


def _entry(entries: Integers, place: Singles) -> Integers:
    return entries.take((place * np.float32(len(entries))).astype(np.intp), mode="clip")


# MERGED drawing.owners
# Which triangle of a folded sheet shows at each pixel.


Numbers = NDArray[np.int32] | Integers


def numbered(corners: Floats, box: Extent) -> Numbers:
    """For each pixel, and one more all round, the last triangle on its centre, counted from 1."""
    left, top, right, bottom = box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1
    x, y = np.take_along_axis(corners, corners[1].argsort(axis=0, kind="stable")[None], axis=1)
    if kernels := compiled("drawing"):
        padded = np.zeros((bottom - top, right - left), dtype=np.int32)
        kernels.number_triangles(padded, x, y, left, top)
        return padded
    return _numbered(x, y, (left, top, right, bottom))


def owners_of(padded: Numbers, cover: NDArray[np.int16]) -> Numbers:
    """A covered pixel with no number takes a neighbour's. If none has one, its `cover` goes."""
    owners, width = padded[1:-1, 1:-1], padded.shape[1]
    row, column = np.divmod(np.flatnonzero((owners == 0) & (cover > 0)), width - 2)
    around = (np.arange(3)[:, None] * width + np.arange(3)).reshape(-1, 1)
    owners[row, column] = beside = padded.take(row * width + column + around).max(axis=0)
    cover[row[beside == 0], column[beside == 0]] = 0
    return owners


def _numbered(across: Floats, down: Floats, box: Extent) -> Integers:
    """The last triangle on each pixel's centre. Their corners are in order from the top."""
    left, top, right, bottom = box
    width, (x0, x1, x2), (y0, y1, y2) = right - left, across, down
    first, middle, last = (first_row_under(y, top, bottom) for y in (y0, y1, y2))
    long, upper, lower = (
        dx / np.maximum(dy, 1e-9)
        for dx, dy in ((x2 - x0, y2 - y0), (x1 - x0, y1 - y0), (x2 - x1, y2 - y1))
    )
    triangle, row = runs(last - first)
    row += first[triangle]
    bent = np.where(row < middle[triangle], upper[triangle], lower[triangle])
    one, other = (
        first_row_under(x[triangle] + (row + 0.5 - y[triangle]) * slope, left, right)
        for x, y, slope in ((x0, y0, long[triangle]), (x1, y1, bent))
    )
    lengths = np.abs(one - other)
    starts = (row - top) * width + np.minimum(one, other) - left
    numbers = _last_on_each(starts, starts + lengths, triangle + 1, (bottom - top) * width)
    return numbers.reshape(-1, width)


def _last_on_each(starts: Integers, stops: Integers, numbers: Integers, count: int) -> Integers:
    """For each of `count` places, the highest number among the spans that lie on it, or 0."""
    # Between one span's end and the next, all places are alike.
    is_cut = np.zeros(count + 1, dtype=bool)
    is_cut[starts] = is_cut[stops] = is_cut[[0, -1]] = True
    cuts = np.flatnonzero(is_cut)
    piece_at = np.empty(count + 1, dtype=np.int32)
    piece_at[cuts] = np.arange(len(cuts), dtype=np.int32)
    first = piece_at[starts].astype(np.int64)
    span, along = runs(piece_at[stops] - first)
    highest = np.zeros(len(cuts) - 1, dtype=np.int64)
    np.maximum.at(highest, first[span] + along, numbers[span])
    return highest.repeat(np.diff(cuts))


# MERGED drawing.sheets
# Paints a lit surface stretched over a grid of points, a pixel at a time.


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


# MERGED drawing.patches
# Paints a `Sheet`, whose surface is a pattern of flat patches.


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


# MERGED drawing.picture
# Paints a `Picture`, whose surface is an image file.


# A picture nearly the sheet's shape is stretched to fill it, rather than leave slivers.
_MOST_STRETCH = 1.15
_LOGO_MARGIN = 1.18
# In texels.
_WIDEST_SVG = 5000


def paint_picture(frame: Image.Image, shape: Picture, view: View) -> None:
    modified = shape.file.stat().st_mtime_ns
    field_width = int(view.size[0] * view.zoom) or 1
    if svg_at(shape.file):
        field_width = int(rounded_up(min(field_width, _WIDEST_SVG)))
    sheet = _sheet(shape.file, modified, shape.aspect, tuple(shape.backing), field_width)
    rows, cols = sheet.shape
    paint_surface(frame, shape, Textured(sheet, 0, 0, 256 * (cols - 1), 256 * (rows - 1)), view)


@lru_cache(maxsize=2)
def _sheet(file: Path, modified: int, aspect: float, backing: Colour, field_width: int) -> Texels:
    """The picture centred on its backing, with about as many texels as it will cover pixels."""
    if svg := svg_at(file):
        # Just under the width at which it would be halved below, with a logo's margin around it.
        across = 0.9 * field_width
        room = int(across) + 1, int(min(across / aspect, _WIDEST_SVG)) + 1
        pixels = svg.draw(fitting((svg.width, svg.height), room))
    else:
        pixels = read_still(file)
    height, width = pixels.shape[:2]
    is_cut_out = bool(pixels[[0, -1]][:, [0, -1], 3].max() < 255)
    image = Image.alpha_composite(
        Image.new("RGBA", (width, height), backing), Image.fromarray(pixels)
    )
    if is_cut_out or not 1 / _MOST_STRETCH < width / height / aspect < _MOST_STRETCH:
        margin = _LOGO_MARGIN if is_cut_out else 1
        width, height = max(width, height * aspect) * margin, max(height, width / aspect) * margin
    shrink = max(1, int(width / (0.55 * field_width)))
    image = image.reduce(shrink)
    size = (max(2, image.width, int(width / shrink)), max(2, image.height, int(height / shrink)))
    sheet = Image.new("RGBA", size, backing)
    sheet.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return texels_of(sheet)
