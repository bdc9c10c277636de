"""Breaks circles, lines and polygons down into figures, measured in fine pixels.

A figure is an area that one colour is blended into once, however its parts overlap. All of a
scene's shapes are converted together, since NumPy's cost is mostly per call.
"""

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from verletcli.drawing.kinds import function_named, kind_of
from verletcli.drawing.shapes import Arrow, Circle, Colours, Line, Polygon, Shape, Stroke
from verletcli.drawing.view import Integers, View, ink_array, runs
from verletcli.maths.geometry import lengths, normalised, normals, rolled
from verletcli.maths.portable import Floats

# In fine pixels. A thinner line would flicker as it crossed fine rows, so it is drawn this wide,
# and fainter.
_THINNEST = 2.0
# An arrow's corners from the shaft round to the shaft, in widths back from its tip and aside.
_HEAD = np.array([(3.1, 0.5), (3.7, 1.7), (0, 0), (3.7, -1.7), (3.1, -0.5)])


class Figures(NamedTuple):
    """Figures are numbered in the order in which they are drawn."""

    inks: Integers
    # True for a polygon that may cross itself, where a place that is enclosed twice is outside.
    alternates: Integers
    # The x, y and radius of each disc, and its figure.
    discs: Floats
    disc_figures: Integers
    # The corners of every outline in turn; how many each outline has; and its figure.
    corners: Floats
    sides: Integers
    outline_figures: Integers


def figures_of(shapes: Sequence[Shape], view: View) -> Figures:
    gathered = Gathered(shapes)
    inks = np.concatenate(gathered.inks)
    discs, disc_figures = gathered.discs.joined(view)
    corners, outline_figures = gathered.polygons.joined(view)
    sides = np.repeat(np.array(gathered.sides, dtype=np.int64), gathered.polygons.counts)
    alternates = np.zeros(len(inks), dtype=np.int64)
    alternates[outline_figures] = 1
    bars, bar_figures = gathered.bars.joined(view)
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
    return Figures(inks, alternates, discs, disc_figures, corners, sides, outline_figures)


def check_figures(shape: Shape, view: View) -> None:
    """Raises whatever drawing it would."""
    gathered = Gathered([shape])
    for rows in (*gathered.discs.rows, *gathered.bars.rows, *gathered.polygons.rows):
        view.enlarged(rows)


class _Parts:
    """Rows of `width` numbers that start with (x, y) `points`, in runs of one figure or several."""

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


class Gathered:
    def __init__(self, shapes: Sequence[Shape]) -> None:
        # A bar has both ends, a radius, and for each end a number that is 0 unless it is round.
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
        if count := count or len(rows):
            parts.add(rows, count, self._figures, 1)
            self.inks.append(ink_array(colour, count))
            self._figures += count


def add_circle(gathered: Gathered, shape: Circle) -> None:
    gathered.add(gathered.discs, _rows(3, shape.radius, 1, shape.centre), shape.colour)


def add_line(gathered: Gathered, shape: Line) -> None:
    bars = _rows(7, shape.width, 0.5, shape.start, shape.end)
    bars[:, 5:] = bool(shape.round_ends)
    gathered.add(gathered.bars, bars, shape.colour)


def add_polygon(gathered: Gathered, shape: Polygon) -> None:
    corners = np.asarray(shape.corners, dtype=np.float64)
    if not corners.size:
        return
    if corners.ndim < 2 or corners.shape[-1] != 2:
        raise ValueError("a polygon's corners must be (x, y) points")
    gathered.sides.append(corners.shape[-2])
    points = corners.reshape(-1, 2)
    gathered.add(gathered.polygons, points, shape.colour, len(points) // gathered.sides[-1])


def add_arrow(gathered: Gathered, shape: Arrow) -> None:
    rows = _rows(5, shape.width, 1, shape.start, shape.end)
    start, end = rows[:, :2], rows[:, 2:4]
    width = np.minimum(np.maximum(rows[:, 4], 0), lengths(end - start) / 5)[:, None]
    back, aside = (
        (normalised(start - end) * width)[:, None],
        (normals(end - start) * width)[:, None],
    )
    head = end[:, None] + back * _HEAD[:, :1] + aside * _HEAD[:, 1:]
    corners = np.concatenate((start[:, None] + aside / 2, head, start[:, None] - aside / 2), axis=1)
    add_polygon(gathered, Polygon(corners, shape.colour))


def add_stroke(gathered: Gathered, shape: Stroke) -> None:
    points = _points(shape.points)
    is_ring = shape.closed or len(points) == 1
    ends = (points, rolled(points, 1)) if is_ring else (points[:-1], points[1:])
    bars = _rows(7, shape.width, 0.5, *ends)
    bars[:, 5:] = 1, 0
    bars[-1:, 6] = not is_ring
    add = gathered.add_as_one if isinstance(shape.colour[0], Real) else gathered.add
    add(gathered.bars, bars, shape.colour)


def _points(value: object) -> Floats:
    return np.asarray(value, dtype=np.float64).reshape(-1, 2)


def _rows(width: int, size: object, to_radius: float, *places: object) -> Floats:
    """The points at these `places` side by side, then a radius, then room for more."""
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
    if (is_thin := (radius > 0) & (2 * radius < _THINNEST)).any():
        thin = figures[is_thin]
        opacity = (inks[thin] >> 24) * (2 * radius[is_thin] / _THINNEST) + 0.5
        faintest = np.full(len(inks), 255)
        np.minimum.at(faintest, thin, opacity.astype(np.int64))
        inks[thin] = inks[thin] & 0xFFFFFF | faintest[thin] << 24
        radius[is_thin] = _THINNEST / 2
