"""Paints a `Sheet` or a `Picture`: a lit, textured surface stretched over a grid of points.

Each cell is split into two triangles. Every pixel gets the id of the last triangle on its centre,
so later cells cover earlier ones where the cloth folds. The texture coordinates and the light are
interpolated linearly across that triangle. Only the silhouette is antialiased, by its coverage, so
no seam shows between triangles.

textures.pyx is the compiled twin of the loops over pixels.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.drawing.affine import rounded_up
from verletcli.drawing.blending import Texels, faded, lay_over, lerp, sampled, texels_of
from verletcli.drawing.colours import SHADOW, SUNLIGHT, Colour, rgba
from verletcli.drawing.fill import FULL, coverage, first_centre_past
from verletcli.drawing.shapes import Picture, Sheet
from verletcli.drawing.view import FINE, Extent, Integers, View, runs
from verletcli.images.image_files import read_still, svg_at
from verletcli.images.pixels import fitting
from verletcli.maths.geometry import cell_corners, lengths, pairs
from verletcli.maths.portable import Floats, Singles, spread
from verletcli.support.compiled import compiled

# The attributes of a grid point: its texture coordinates, from 0 to 1, and its light.
_ACROSS, _DOWN, _LIGHT = range(3)
# Interpolates one attribute at each pixel of a strip.
_Interpolator = Callable[[int], Singles]
# A pixel's light runs from minus this to this.
_BRIGHTEST = 256

_SUN, _SHADE = (np.uint32(int.from_bytes((*rgb, 255), "little")) for rgb in (SUNLIGHT, SHADOW))

_TriangleIds = NDArray[np.int32] | Integers

# The two triangles of a cell.
_CELL_TRIANGLES = [[0, 1, 2], [0, 2, 3]]
# So many pixels' working arrays fit in the processor's cache.
_PIXELS_AT_ONCE = 16_000

# With no more colours than this, it is quicker to light them all beforehand.
_MOST_COLOURS = 256

# A picture nearly the sheet's shape is stretched to fill it, rather than leave slivers.
_MOST_STRETCH = 1.15
# A picture with transparent corners gets a sheet this many times its size.
_LOGO_MARGIN = 1.18
# The most texels across at which an SVG is drawn.
_WIDEST_SVG = 5000


class _PatchSurface(NamedTuple):
    """A pattern of flat patches, with blended colours along the lines where they meet."""

    table: Texels
    # For each fine pixel down and across the sheet, its row's start and its column in the table.
    down: Integers
    across: Integers
    # `prelit` has each distinct colour at every level of light, or is empty if they are too many.
    # `prelit_rows` has, for each colour of the table, the index there of its unlit level.
    prelit_rows: Integers
    prelit: Texels

    def colours(self, value: _Interpolator, light: Integers) -> Texels:
        patch = _entry(self.down, value(_DOWN))
        if self.table.shape[1] > 1:
            patch += _entry(self.across, value(_ACROSS))
        if not self.prelit.size:
            return _lit(self.table.take(patch), light)
        return self.prelit.take(self.prelit_rows.take(patch, mode="clip") + light, mode="clip")


class TextureSurface(NamedTuple):
    """A picture, and the box of it that covers the sheet, measured in 256ths of a texel."""

    texels: Texels
    left: float
    top: float
    width: float
    height: float

    def colours(self, value: _Interpolator, light: Integers) -> Texels:
        rows, cols = self.texels.shape
        x, y = (
            (value(way) * np.float32(span) + np.float32(start))
            .clip(0, 256 * (count - 1) - 1)
            .astype(np.int32)
            .view(np.uint32)
            for way, start, span, count in (
                (_ACROSS, self.left, self.width, cols),
                (_DOWN, self.top, self.height, rows),
            )
        )
        return _lit(sampled(self.texels, x, y), light)


_Surface = _PatchSurface | TextureSurface


def paint_sheet(frame: Image.Image, shape: Sheet, view: View) -> None:
    pattern = np.asarray(shape.pattern, dtype=np.uint8)
    rows, cols = (1, 1, *pattern.shape)[-3:-1]
    grid = view.enlarged(shape.grid) / FINE
    width, height = (_span(np.diff(grid, axis=axis), axis) for axis in (1, 0))
    paint_surface(frame, shape, _patch_surface(pattern.tobytes(), rows, cols, width, height), view)


def paint_picture(frame: Image.Image, shape: Picture, view: View) -> None:
    file = Path(shape.file)
    modified = file.stat().st_mtime_ns
    field_width = int(view.size[0] * view.zoom) or 1
    if svg_at(file):
        field_width = int(rounded_up(min(field_width, _WIDEST_SVG)))
    sheet = _picture_texture(file, modified, shape.aspect, rgba(shape.backing), field_width)
    rows, cols = sheet.shape
    paint_surface(
        frame, shape, TextureSurface(sheet, 0, 0, 256 * (cols - 1), 256 * (rows - 1)), view
    )


def paint_surface(
    frame: Image.Image, shape: Sheet | Picture, surface: _Surface, view: View
) -> None:
    """Stretches a `surface` over the shape's grid, under the shape's light."""
    points = view.enlarged(shape.grid) / FINE
    rows, cols = points.shape[:2]
    points = points.reshape(-1, 2)
    cells = shape.cells
    if cells is None:
        cells = cell_corners(np.arange(rows * cols).reshape(rows, cols))
    triangles, areas = _clockwise_triangles(np.asarray(cells, dtype=np.int64) % len(points), points)
    corners = points.T.take(triangles.T, axis=1)
    if not (box := view.box_around(np.floor(corners.T * FINE))):
        return
    light = np.broadcast_to(np.asarray(shape.light, dtype=np.float64), (rows, cols))
    # In a small frame, coarser steps do not show. They make a GIF much smaller.
    steps = _BRIGHTEST // (3 if view.scale < 1.5 else 1)
    attributes = np.dstack((pairs(spread(0, 1, cols), spread(0, 1, rows)[:, None]), light * steps))
    planes = _planes(corners, areas, attributes.reshape(-1, 3).T.take(triangles.T, axis=1))
    start, end = (points[ends] for ends in _silhouette(triangles, len(points)))
    left, right = box[0], box[2]
    for top, bottom in view.bands(box[1], box[3]):
        band = left, top, right, bottom
        cover, padded_ids = coverage(start, end, band), _triangle_ids(corners, band)
        layer = _shaded(surface, planes, padded_ids, cover, (left, top), steps)
        lay_over(frame, layer, (left, top))


def _lit(colours: Texels, light: Integers) -> Texels:
    """Moves each colour towards sunlight or shadow, and keeps its alpha."""
    extreme = (light > 0) * (_SUN - _SHADE) + _SHADE
    if colours.min() < 0xFF000000:
        extreme = faded(extreme, (colours >> 24) + (colours >> 31))
    return lerp(colours, extreme, np.abs(light).astype(np.uint32))


def _entry(entries: Integers, place: Singles) -> Integers:
    return entries.take((place * np.float32(len(entries))).astype(np.intp), mode="clip")


def _triangle_ids(corners: Floats, box: Extent) -> _TriangleIds:
    """The id, from 1, of the last triangle on each pixel's centre, with a border of one pixel."""
    left, top, right, bottom = box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1
    x, y = np.take_along_axis(corners, corners[1].argsort(axis=0, kind="stable")[None], axis=1)
    if kernels := compiled("drawing"):
        padded = np.zeros((bottom - top, right - left), dtype=np.int32)
        kernels.draw_triangle_ids(padded, x, y, left, top)
        return padded
    return _scan_triangles(x, y, (left, top, right, bottom))


def _extended_to_edges(padded: _TriangleIds, cover: NDArray[np.int16]) -> _TriangleIds:
    """Drops the border, and gives a covered pixel with no id the highest among its neighbours.

    A pixel that still has none loses its `cover`.
    """
    ids, width = padded[1:-1, 1:-1], padded.shape[1]
    row, column = np.divmod(np.flatnonzero((ids == 0) & (cover > 0)), width - 2)
    around = (np.arange(3)[:, None] * width + np.arange(3)).reshape(-1, 1)
    ids[row, column] = beside = padded.take(row * width + column + around).max(axis=0)
    cover[row[beside == 0], column[beside == 0]] = 0
    return ids


def _scan_triangles(across: Floats, down: Floats, box: Extent) -> Integers:
    """Scan-converts triangles into their ids. Each one's corners must be sorted by y."""
    left, top, right, bottom = box
    width, (x0, x1, x2), (y0, y1, y2) = right - left, across, down
    first, middle, last = (first_centre_past(y, top, bottom) for y in (y0, y1, y2))
    long, upper, lower = (
        dx / np.maximum(dy, 1e-9)
        for dx, dy in ((x2 - x0, y2 - y0), (x1 - x0, y1 - y0), (x2 - x1, y2 - y1))
    )
    triangle, row = runs(last - first)
    row += first[triangle]
    bent = np.where(row < middle[triangle], upper[triangle], lower[triangle])
    one, other = (
        first_centre_past(x[triangle] + (row + 0.5 - y[triangle]) * slope, left, right)
        for x, y, slope in ((x0, y0, long[triangle]), (x1, y1, bent))
    )
    widths = np.abs(one - other)
    starts = (row - top) * width + np.minimum(one, other) - left
    ids = _highest_ids(starts, starts + widths, triangle + 1, (bottom - top) * width)
    return ids.reshape(-1, width)


def _highest_ids(starts: Integers, stops: Integers, ids: Integers, count: int) -> Integers:
    """For each of `count` pixels, the highest id among the spans that lie on it, or 0."""
    # Between one span's end and the next, all places are alike.
    is_cut = np.zeros(count + 1, dtype=bool)
    is_cut[starts] = is_cut[stops] = is_cut[[0, -1]] = True
    cuts = np.flatnonzero(is_cut)
    piece_at = np.empty(count + 1, dtype=np.int32)
    piece_at[cuts] = np.arange(len(cuts), dtype=np.int32)
    first = piece_at[starts].astype(np.int64)
    span, along = runs(piece_at[stops] - first)
    highest = np.zeros(len(cuts) - 1, dtype=np.int64)
    np.maximum.at(highest, first[span] + along, ids[span])
    return highest.repeat(np.diff(cuts))


def _shaded(
    surface: _Surface,
    planes: Singles,
    padded_ids: _TriangleIds,
    cover: NDArray[np.int16],
    corner: tuple[int, int],
    steps: int,
) -> Texels:
    """The lit colour of each pixel in a band, faded by its coverage."""
    layer = np.zeros(cover.shape, dtype=np.uint32)
    if kernels := compiled("drawing"):
        sampler = (
            kernels.PatchSampler if isinstance(surface, _PatchSurface) else kernels.TextureSampler
        )
        lamp = {"steps": steps, "step_size": _BRIGHTEST / steps, "sun": _SUN, "shade": _SHADE}
        kernels.shade(sampler(*surface), layer, planes, padded_ids, cover, *corner, lamp)
        return layer
    ids, (height, width) = _extended_to_edges(padded_ids, cover), cover.shape
    x = np.arange(corner[0], corner[0] + width, dtype=np.float32)
    y = np.arange(corner[1], corner[1] + height, dtype=np.float32)[:, None]
    rows_at_once = _PIXELS_AT_ONCE // width + 1
    for first in range(0, height, rows_at_once):
        strip = slice(first, first + rows_at_once)
        if not (used := np.flatnonzero(cover[strip].any(axis=0))).size:
            continue
        across = slice(used[0], used[-1] + 1)
        value = partial(_interpolated, planes, ids[strip, across], x[across], y[strip])
        levels = np.rint(value(_LIGHT)).clip(-steps, steps) * np.float32(_BRIGHTEST / steps)
        layer[strip, across] = surface.colours(value, levels.astype(np.int64))
    layer *= cover > 0
    edge = np.flatnonzero((cover > 0) & (cover < FULL))
    layer.put(edge, faded(layer.take(edge), cover.take(edge).astype(np.uint32)))
    return layer


def _clockwise_triangles(cells: Integers, points: Floats) -> tuple[Integers, Floats]:
    """The cells' triangles, less any that are edge-on, and twice the area of each."""
    triangles = cells.reshape(-1, 4)[:, _CELL_TRIANGLES].reshape(-1, 3)
    (x0, x1, x2), (y0, y1, y2) = points.T.take(triangles.T, axis=1)
    areas = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
    seen = np.abs(areas) > 1e-6
    return np.where(areas[:, None] > 0, triangles, triangles[:, ::-1])[seen], np.abs(areas[seen])


def _silhouette(triangles: Integers, points: int) -> tuple[Integers, Integers]:
    """The ends of the edges that no neighbour cancels: borders, tears and the crests of folds."""
    start, end = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    keys = np.sort((np.minimum(start, end) * points + np.maximum(start, end)) * 2 + (start < end))
    firsts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    balance = np.add.reduceat((keys & 1) * 2 - 1, firsts)
    low, high = np.divmod(np.repeat(keys[firsts] >> 1, np.abs(balance)), points)
    rises = np.repeat(balance > 0, np.abs(balance))
    return np.where(rises, low, high), np.where(rises, high, low)


def _planes(corners: Floats, areas: Floats, attributes: Floats) -> Singles:
    """The a, b and c that give each attribute of each triangle as ax + by + c at a pixel."""
    (x0, x1, x2), (y0, y1, y2) = corners - 0.5
    first, second, third = attributes.swapaxes(0, 1)
    a = ((second - first) * (y2 - y0) - (third - first) * (y1 - y0)) / areas
    b = ((third - first) * (x1 - x0) - (second - first) * (x2 - x0)) / areas
    planes = np.zeros((3, 3, len(areas) + 1), dtype=np.float32)
    planes[..., 1:] = np.stack((a, b, first - a * x0 - b * y0), axis=1)
    return planes


def _interpolated(
    planes: Singles, ids: _TriangleIds, x: Singles, y: Singles, which: int
) -> Singles:
    a, b, c = (row.take(ids, mode="clip") for row in planes[which])
    a *= x
    b *= y
    a += b
    a += c
    value: Singles = a
    return value


def _span(links: Floats, axis: int) -> int:
    """About how many pixels long the sheet is. A torn link, however long, does not count."""
    spans = np.sort(lengths(links), axis=None)
    return int(min(spans[len(spans) // 2] * links.shape[axis], 8000)) // 8 * 8 + 8


@lru_cache(maxsize=16)
def _patch_surface(pattern: bytes, rows: int, cols: int, width: int, height: int) -> _PatchSurface:
    table, prelit_rows, prelit = _patch_tables(pattern, rows, cols)
    down, across = _entries(rows, height) * table.shape[1], _entries(cols, width)
    return _PatchSurface(table, down, across, prelit_rows, prelit)


@lru_cache(maxsize=4)
def _patch_tables(pattern: bytes, rows: int, cols: int) -> tuple[Texels, Integers, Texels]:
    """The `table`, `prelit_rows` and `prelit` of a pattern's `_PatchSurface`."""
    patches = texels_of(Image.frombytes("RGBA", (cols, rows), pattern))
    table = _with_blends(_with_blends(patches).T).T.copy()
    colours, rows_used = np.unique(table.ravel(), return_inverse=True)
    lights = np.arange(-_BRIGHTEST, _BRIGHTEST + 1)
    prelit = _lit(colours[:, None], lights) if len(colours) <= _MOST_COLOURS else colours[:0]
    return table, rows_used * len(lights) + _BRIGHTEST, prelit


def _with_blends(patches: Texels) -> Texels:
    """Inserts, between each row of patches and the next, the blends that antialias their border."""
    row, step = np.divmod(np.arange((len(patches) - 1) * FINE + 1), FINE)
    share = (step * (256 // FINE)).astype(np.uint32)[:, None]
    return lerp(patches[row], patches.take(row + 1, axis=0, mode="clip"), share)


def _entries(patches: int, pixels: int) -> Integers:
    """For each fine pixel along a side of the sheet, the index of its patch or blend."""
    size = pixels / patches
    along = (np.arange(pixels * FINE) + 0.5) / FINE
    border = np.floor(along / size + 0.5)
    past = np.clip((along - border * size) / min(size, 1) + 0.5, 0, 1)
    entries: Floats = np.clip((border - 1 + past) * FINE + 0.5, 0, (patches - 1) * FINE)
    return entries.astype(np.int64)


@lru_cache(maxsize=2)
def _picture_texture(
    file: Path, modified: int, aspect: float, backing: Colour, field_width: int
) -> Texels:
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
