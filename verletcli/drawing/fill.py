"""Fills circles, lines and polygons with antialiased edges, and finds an outline's coverage.

It is a scanline fill, on rows that are a quarter of a pixel high (fine rows), in three stages:

  1. Shapes become figures, made of discs and polygons. A figure is an area that one colour is
     blended into once, however its parts overlap.
  2. Figures become edges, each of which crosses a run of fine rows once.
  3. Each fine row is cut wherever an edge crosses it, and each piece takes the colour of the
     figures on it. The pieces are averaged into pixels, which are laid over the frame.

A run of shapes is converted together, since NumPy's cost is mostly per call. fill.pyx is the
compiled twin of stages 2 and 3 and of `coverage`, and is several times quicker.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.drawing.blending import Texels, image_on, lay_over
from verletcli.drawing.shapes import (
    Arrow,
    Circle,
    Colours,
    Line,
    Polygon,
    Shape,
    Stroke,
    function_named,
    kind_of,
)
from verletcli.drawing.view import FINE, Extent, Integers, View, ink_array, runs
from verletcli.images.pixels import Pixels, packed
from verletcli.maths.geometry import lengths, normalised, normals, rolled
from verletcli.maths.portable import PI, Floats
from verletcli.support.compiled import compiled

# The coverage of a pixel that is wholly inside.
FULL = 256

# In fine pixels. A thinner line would flicker as it crossed fine rows, so it is drawn this wide,
# and fainter.
_THINNEST_LINE = 2.0
# An arrow's corners from the shaft round to the shaft, in widths back from its tip and aside.
_ARROW_HEAD = np.array([(3.1, 0.5), (3.7, 1.7), (0, 0), (3.7, -1.7), (3.1, -0.5)])

# A crossing is placed to one part in this many of a pixel.
_STEPS = FULL // FINE
_STEPS_A_FINE_PIXEL = _STEPS // FINE
# Up to this radius in fine pixels, a disc has too few rows to have its true area unaided.
_SMALL_DISC = 16

# A colour with 16 bits for each channel, so that all four are scaled and added at once.
_WideColours = NDArray[np.uint64]
_LOW_BYTES, _HALVES = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0080008000800080)
# About how many crossings, pixels or overlaps are held at once.
_AT_ONCE = 60_000


class _Figures(NamedTuple):
    """Some shapes' discs and outlines, in fine pixels. Figures are numbered in drawing order."""

    inks: Integers
    # 1 for a figure under the even-odd rule, as a polygon is, and 0 for the non-zero rule.
    even_odd: Integers
    # The x, y and radius of each disc, and its figure.
    discs: Floats
    disc_figures: Integers
    # The corners of every outline in turn; how many each outline has; and its figure.
    corners: Floats
    sides: Integers
    outline_figures: Integers


class _Edges(NamedTuple):
    """The edges of figures, as columns.

    At the middle of a fine row that is `down` below its `y`, an edge crosses at this step:

        x + slope * down                       if it is straight, and its `square` is 0;
        x + slope * sqrt(square - down ** 2)   if it is one side of a disc.
    """

    x: Floats
    y: Floats
    slope: Floats
    square: Floats
    # It crosses the rows from `top` up to, but not including, `bottom`.
    top: Integers
    bottom: Integers
    figure: Integers
    # 1 if crossing it to the right enters the figure, and -1 if that leaves it.
    winding: Integers


class _Parts:
    """A growing table of discs, bars or corners, which remembers the figure of each.

    A row has `width` numbers, and starts with so many (x, y) `points`.
    """

    def __init__(self, width: int, points: int) -> None:
        self._points = points
        self.rows = [np.empty((0, width))]
        self.counts: list[int] = []
        self._firsts: list[int] = []
        self._strides: list[int] = []

    def add(self, rows: Floats, count: int, first: int, stride: int) -> None:
        self.rows.append(rows)
        self.counts.append(count)
        self._firsts.append(first)
        self._strides.append(stride)

    def joined(self, view: View) -> tuple[Floats, Integers]:
        """The rows in fine pixels, and each part's figure."""
        counts, firsts, strides = np.array((self.counts, self._firsts, self._strides), np.int64)
        run, place = runs(counts)
        rows = view.enlarged_rows(np.concatenate(self.rows), self._points)
        return rows, firsts[run] + place * strides[run]


class _Batch:
    """Collects the parts and the colours of shapes. Each shape's outliner adds to it."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        # A bar is a thick line: both ends, a radius, and for each end 1 if it is round, or else 0.
        self.discs, self.bars, self.polygons = _Parts(3, 1), _Parts(7, 2), _Parts(2, 1)
        self.sides: list[int] = []
        self.inks = [np.empty(0, dtype=np.int64)]
        self._figures = 0
        for shape in shapes:
            function_named(kind_of(shape).outliner)(self, shape)

    def add_as_one(self, parts: _Parts, rows: Floats, colour: Colours) -> None:
        """Adds rows that make a single figure."""
        parts.add(rows, len(rows), self._figures, 0)
        self.inks.append(ink_array(colour, 1))
        self._figures += 1

    def add(self, parts: _Parts, rows: Floats, colour: Colours, count: int = 0) -> None:
        """Adds a figure for each row, or else `count` figures that share the rows equally."""
        if count := count or len(rows):
            parts.add(rows, count, self._figures, 1)
            self.inks.append(ink_array(colour, count))
            self._figures += count


def paint_outlines(pixels: Pixels, shapes: Sequence[Shape], view: View) -> None:
    """Fills shapes that have an outliner into `pixels`, in one pass."""
    figures = _figures_of(shapes, view)
    if kernels := compiled("drawing"):
        inks, even_odd, *parts = figures
        found = kernels.edges_of(len(pixels) * FINE, len(inks) - 1, *parts)
        if len(found):
            kernels.fill(packed(pixels), inks, even_odd, found)
        return
    edges = _edges_of(figures, view.size[1] * FINE)
    if not len(edges.x):
        return
    frame, width = image_on(pixels), view.size[0]
    for top, bottom in _bands(edges, width):
        starts, stops, figure_ids = _spans(
            edges, figures, top * FINE, bottom * FINE, width * _STEPS
        )
        if len(starts):
            cuts, colours = _pieces(starts, stops, figures.inks[figure_ids])
            lay_over(frame, _averaged(cuts, colours, width, bottom - top), (0, top))


def check_figures(shape: Shape, view: View) -> None:
    """Raises whatever error drawing the shape would, without drawing it."""
    batch = _Batch([shape])
    for rows in (*batch.discs.rows, *batch.bars.rows, *batch.polygons.rows):
        view.enlarged(rows)


def coverage(start: Floats, end: Floats, box: Extent) -> NDArray[np.int16]:
    """How much of each pixel in the `box` is inside an outline, from 0 to `FULL`.

    The outline's edges run from `start` to `end`, in pixels and in any order. Along each fine row,
    cover begins at an edge that rises and ends at one that falls.
    """
    left, top, right, bottom = box
    width = right - left
    if kernels := compiled("drawing"):
        cover = np.empty((bottom - top, width), dtype=np.int16)
        kernels.find_cover(cover, start, end, left, top)
        return cover
    first, last = (
        first_centre_past(at[:, 1] * FINE, top * FINE, bottom * FINE) for at in (start, end)
    )
    edge, row = runs(np.abs(last - first))
    row += np.minimum(first, last)[edge]
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    crossing = np.clip(x + ((row + 0.5) / FINE - y) * dx / dy, left, right)
    pixel, part = np.divmod((crossing * _STEPS + 0.5).astype(np.int64), _STEPS)
    place = (row // FINE - top) * (width + 2) + pixel - left
    sign = np.where(dy < 0, 1, -1)
    changes = np.zeros((bottom - top) * (width + 2), dtype=np.int32)
    np.add.at(changes, place, (sign * (_STEPS - part)).astype(np.int32))
    np.add.at(changes, place + 1, (sign * part).astype(np.int32))
    np.abs(changes.cumsum(out=changes), out=changes)
    return changes.clip(0, FULL, out=changes).reshape(-1, width + 2)[:, :width].astype(np.int16)


def first_centre_past(places: Floats, least: int, most: int) -> Integers:
    """The first row or column whose centre is not before each place, clamped to a range."""
    return np.ceil(np.clip(places, least, most) - 0.5).astype(np.int64)


def add_circle(batch: _Batch, shape: Circle) -> None:
    batch.add(batch.discs, _rows(3, shape.radius, 1, shape.centre), shape.colour)


def add_line(batch: _Batch, shape: Line) -> None:
    bars = _rows(7, shape.width, 0.5, shape.start, shape.end)
    bars[:, 5:] = bool(shape.round_ends)
    batch.add(batch.bars, bars, shape.colour)


def add_polygon(batch: _Batch, shape: Polygon) -> None:
    corners = np.asarray(shape.corners, dtype=np.float64)
    if not corners.size:
        return
    if corners.ndim < 2 or corners.shape[-1] != 2:
        raise ValueError("a polygon's corners must be (x, y) points")
    batch.sides.append(corners.shape[-2])
    points = corners.reshape(-1, 2)
    batch.add(batch.polygons, points, shape.colour, len(points) // batch.sides[-1])


def add_arrow(batch: _Batch, shape: Arrow) -> None:
    rows = _rows(5, shape.width, 1, shape.start, shape.end)
    start, end = rows[:, :2], rows[:, 2:4]
    width = np.minimum(np.maximum(rows[:, 4], 0), lengths(end - start) / 5)[:, None]
    back, aside = (
        (normalised(start - end) * width)[:, None],
        (normals(end - start) * width)[:, None],
    )
    head = end[:, None] + back * _ARROW_HEAD[:, :1] + aside * _ARROW_HEAD[:, 1:]
    corners = np.concatenate((start[:, None] + aside / 2, head, start[:, None] - aside / 2), axis=1)
    add_polygon(batch, Polygon(corners, shape.colour))


def add_stroke(batch: _Batch, shape: Stroke) -> None:
    points = _points(shape.points)
    is_ring = shape.closed or len(points) == 1
    ends = (points, rolled(points, 1)) if is_ring else (points[:-1], points[1:])
    bars = _rows(7, shape.width, 0.5, *ends)
    bars[:, 5:] = 1, 0
    bars[-1:, 6] = not is_ring
    add = batch.add_as_one if isinstance(shape.colour[0], Real) else batch.add
    add(batch.bars, bars, shape.colour)


def _figures_of(shapes: Sequence[Shape], view: View) -> _Figures:
    batch = _Batch(shapes)
    inks = np.concatenate(batch.inks)
    discs, disc_figures = batch.discs.joined(view)
    corners, outline_figures = batch.polygons.joined(view)
    sides = np.repeat(np.array(batch.sides, dtype=np.int64), batch.polygons.counts)
    even_odd = np.zeros(len(inks), dtype=np.int64)
    even_odd[outline_figures] = 1
    bars, bar_figures = batch.bars.joined(view)
    if len(bars):
        _widen_hairlines(bars[:, 4], bar_figures, inks)
        start, end, radius = bars[:, :2], bars[:, 2:4], np.maximum(bars[:, 4:5], 0)
        side = normals(end - start) * radius
        boxes = np.concatenate((start + side, end + side, end - side, start - side), axis=1)
        corners = np.concatenate((corners, boxes.reshape(-1, 2)))
        sides = np.concatenate((sides, np.full(len(bars), 4)))
        outline_figures = np.concatenate((outline_figures, bar_figures))
        round_start, round_end = bars[:, 5] > 0, bars[:, 6] > 0
        discs = np.concatenate((discs, bars[round_start][:, (0, 1, 4)], bars[round_end, 2:5]))
        disc_figures = np.concatenate(
            (disc_figures, bar_figures[round_start], bar_figures[round_end])
        )
    return _Figures(inks, even_odd, discs, disc_figures, corners, sides, outline_figures)


def _points(value: ArrayLike) -> Floats:
    return np.asarray(value, dtype=np.float64).reshape(-1, 2)


def _rows(width: int, size: ArrayLike, to_radius: float, *places: ArrayLike) -> Floats:
    """Rows of `width` numbers: a point from each of the `places`, a radius, and unset columns."""
    columns = [_points(place) for place in places]
    counts = [len(column) for column in columns]
    rows = np.empty((min(counts) and max(counts), width))
    for index, column in enumerate(columns):
        rows[:, 2 * index : 2 * index + 2] = column
    if not isinstance(size, float | int):
        size = np.asarray(size, dtype=np.float64).reshape(-1)
    rows[:, 2 * len(columns)] = size * to_radius
    return rows


def _widen_hairlines(radius: Floats, figures: Integers, inks: Integers) -> None:
    """Makes lines that are too thin wider, and fainter in proportion, in place."""
    if (is_thin := (radius > 0) & (2 * radius < _THINNEST_LINE)).any():
        thin = figures[is_thin]
        opacity = (inks[thin] >> 24) * (2 * radius[is_thin] / _THINNEST_LINE) + 0.5
        faintest = np.full(len(inks), 255)
        np.minimum.at(faintest, thin, opacity.astype(np.int64))
        inks[thin] = inks[thin] & 0xFFFFFF | faintest[thin] << 24
        radius[is_thin] = _THINNEST_LINE / 2


def _edges_of(figures: _Figures, height: int) -> _Edges:
    """The figures' edges that cross a fine row from 0 to `height`."""
    columns = zip(_polygon_edges(figures, height), *_disc_edges(figures, height), strict=True)
    edges = _Edges._make(map(np.concatenate, columns))
    seen = np.flatnonzero(edges.top < edges.bottom)
    return _Edges._make(column.take(seen) for column in edges)


def _polygon_edges(figures: _Figures, height: int) -> _Edges:
    ends = figures.sides.cumsum()
    following = np.arange(1, len(figures.corners) + 1)
    following[ends - 1] = ends - figures.sides
    start, end = figures.corners, figures.corners.take(following, axis=0)
    rises = end[:, 1] < start[:, 1]
    # Each is reckoned from its top, so two polygons that share it neither part nor overlap.
    (x, y), (low_x, low_y) = (np.where(rises, a.T, b.T) for a, b in ((end, start), (start, end)))
    return _Edges(
        x * _STEPS_A_FINE_PIXEL,
        y,
        (low_x - x) * _STEPS_A_FINE_PIXEL / np.maximum(low_y - y, 1e-9),
        np.zeros(len(x)),
        first_centre_past(y, 0, height),
        first_centre_past(low_y, 0, height),
        figures.outline_figures.repeat(figures.sides),
        rises * 2 - 1,
    )


def _disc_edges(figures: _Figures, height: int) -> tuple[_Edges, _Edges]:
    """The left sides of the discs, and their right sides."""
    x, y, radius = figures.discs.T
    # Centred between two rows, a disc keeps its shape as it moves.
    y, reach = np.floor(y + 0.5), np.maximum(radius, 1)
    square, stretch = reach * reach, np.full(len(x), float(_STEPS_A_FINE_PIXEL))
    small = np.flatnonzero(radius < _SMALL_DISC)
    down = np.arange(_SMALL_DISC)[:, None] + 0.5
    quarters = np.sqrt(np.maximum(square[small] - down * down, 0)).cumsum(axis=0)[-1]
    stretch[small] *= PI / 4 * np.square(np.maximum(radius[small], 0)) / quarters
    top, bottom = (first_centre_past(y + way * reach, 0, height) for way in (-1, 1))
    enters = np.ones(len(x), dtype=np.int64)
    left = _Edges(
        x * _STEPS_A_FINE_PIXEL, y, -stretch, square, top, bottom, figures.disc_figures, enters
    )
    return left, left._replace(slope=stretch, winding=-enters)


def _bands(edges: _Edges, width: int) -> Iterator[tuple[int, int]]:
    """Ranges of pixel rows that are small enough to fill at once."""
    top, bottom = int(edges.top.min()) // FINE, -(-int(edges.bottom.max()) // FINE)
    crossings = int((edges.bottom - edges.top).cumsum()[-1])
    height = max(_AT_ONCE // max(width, crossings // (bottom - top)), 1)
    return pairwise((*range(top, bottom, height), bottom))


def _spans(
    edges: _Edges, figures: _Figures, top: int, bottom: int, length: int
) -> tuple[Integers, Integers, Integers]:
    """The start, stop and figure of each span inside a figure, with fine rows laid end to end."""
    first = np.maximum(edges.top, top)
    edge, row = runs(np.maximum(np.minimum(edges.bottom, bottom) - first, 0))
    row += first[edge]
    down, square = row + 0.5 - edges.y[edge], edges.square[edge]
    along = np.where(square > 0, np.sqrt(np.maximum(square - down * down, 0)), down)
    step = np.clip(edges.x[edge] + edges.slope[edge] * along, 0, length) + 0.5
    place = (row - top) * (length + 1) + step.astype(np.int64)
    keys = np.sort((edges.figure << 37 | (edges.winding > 0))[edge] | place << 1)
    figure_ids, place = keys >> 37, keys >> 1 & (1 << 36) - 1
    # A figure's crossings of a row cancel, so its count starts from 0 on each.
    count = ((keys & 1) * 2 - 1).cumsum() & (figures.even_odd * 2 - 1)[figure_ids]
    inside = np.flatnonzero(count[:-1] * np.diff(place))
    return place[inside], place[inside + 1], figure_ids[inside]


def _pieces(starts: Integers, stops: Integers, inks: Integers) -> tuple[Integers, _WideColours]:
    """Cuts overlapping spans, given in drawing order, into pieces: each one's start and colour."""
    cuts, numbers = np.unique((starts, stops), return_inverse=True)
    first, last = numbers.reshape(2, -1)
    opacity = (inks >> 24).astype(np.uint64)
    solid = (inks | 0xFF000000).astype("<u4").view(np.uint8).astype("<u2").view("<u8")
    highest = np.full(len(cuts), -1)
    for span, piece in _overlaps(np.flatnonzero(opacity == 255), first, last):
        np.maximum.at(highest, piece, span)
    colours: _WideColours = solid[highest] * (highest >= 0)
    for span, piece in _overlaps(np.flatnonzero(opacity < 255), first, last):
        shows = span > highest[piece]
        piece, span = np.divmod(np.sort((piece * len(inks) + span)[shows]), len(inks))
        while len(piece):
            is_lowest = np.diff(piece, prepend=-1) > 0
            at, own = piece[is_lowest], span[is_lowest]
            blend = colours[at] * (255 - opacity[own]) + solid[own] * opacity[own] + _HALVES
            colours[at] = blend + (blend >> 8 & _LOW_BYTES) >> 8 & _LOW_BYTES
            piece, span = piece[~is_lowest], span[~is_lowest]
    return cuts, colours


def _overlaps(
    spans: Integers, first: Integers, last: Integers
) -> Iterator[tuple[Integers, Integers]]:
    """Pairs each of the `spans` with each piece that it lies on, in batches."""
    counts = last[spans] - first[spans]
    batches = np.flatnonzero(np.diff(counts.cumsum() // (8 * _AT_ONCE), prepend=-1))
    for start, end in pairwise((*batches.tolist(), len(spans))):
        run, along = runs(counts[start:end])
        span = spans[start:end][run]
        yield span, first[span] + along


def _averaged(cuts: Integers, colours: _WideColours, width: int, height: int) -> Texels:
    """Averages the pieces of fine rows into pixels, as a running sum of their changes."""
    row, step = np.divmod(cuts, width * _STEPS + 1)
    pixel, part = np.divmod(step, _STEPS)
    place = row // FINE * (width + 2) + pixel
    change = colours - np.roll(colours, 1)
    later = change * part.astype(np.uint64)
    changes = np.zeros(height * (width + 2), dtype=np.uint64)
    np.add.at(changes, place, change * np.uint64(_STEPS) - later)
    np.add.at(changes, place + 1, later)
    changes[0] += _HALVES
    sums = changes.cumsum().astype("<u8", copy=False).view("<u2").reshape(height, -1)
    texels: Texels = (sums[:, : 4 * width] >> 8).astype(np.uint8).view("<u4")
    return texels
