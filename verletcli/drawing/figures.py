"""Breaks shapes down into discs and polygons on whole fine pixels.

All of a scene's shapes are converted together, since NumPy's cost is mostly per call.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.discs import LARGEST_STAMP, ellipse_boxes, stamp_boxes
from verletcli.drawing.edges import outlines_of
from verletcli.drawing.shapes import Circle, Colours, Line, Outlined, Polygon
from verletcli.drawing.view import FINE, Integers, View, ink_array
from verletcli.maths.geometry import normals, rolled, unit_circle
from verletcli.maths.portable import Floats

POLYGON, ELLIPSE, STAMP = range(3)
# In fine pixels. Pillow cannot fill less evenly, so a thinner line is drawn this wide, and fainter.
THINNEST = 2.0
# A line is a bar and then two ends, so each figure has this many turns in the drawing order.
_TURNS = 3


class Figures(NamedTuple):
    """Figures of one kind."""

    kind: int
    # Every figure's points in turn: an outline, or two corners of a box.
    points: Integers
    counts: Integers
    inks: Integers
    # Each figure's place in the drawing order.
    turns: Integers
    # Of stamps, in fine pixels.
    areas: Integers | None = None


class _Rows(NamedTuple):
    """A row of numbers for each figure: x, y and radius; both ends and a radius; or corners."""

    numbers: Floats
    inks: Integers
    turns: Integers

    def only(self, kept: NDArray[np.bool_]) -> "_Rows":
        return self if kept.all() else _Rows(self.numbers[kept], self.inks[kept], self.turns[kept])


def figures_of(shapes: Sequence[Outlined], view: View) -> list[Figures]:
    gathered = _Gathered(shapes)
    discs: list[_Rows] = []
    polygons: list[_Rows] = []
    if gathered.discs:
        discs.append(_joined(gathered.discs, view))
    if gathered.bars:
        bars = _joined(gathered.bars, view)
        _convert_bars(bars.only(bars.numbers[:, 4] > 0), discs, polygons)
    sides = [np.full(len(rows.inks), rows.numbers.shape[1] // 2) for rows in polygons]
    if gathered.polygons:
        polygons.append(_joined(gathered.polygons, view, axis=None))
        sizes = np.array([rows.numbers.shape for rows in gathered.polygons])
        sides.append(np.repeat(sizes[:, 1] // 2, sizes[:, 0]))
    figures = _disc_figures(_joined(discs)) if discs else []
    if polygons:
        corners, inks, turns = _joined(polygons, axis=None)
        height = view.size[1] * FINE
        points, counts = outlines_of(corners.reshape(-1, 2), np.concatenate(sides), height)
        seen = counts > 0
        figures.append(Figures(POLYGON, points, counts[seen], inks[seen], turns[seen]))
    return [each for each in figures if len(each.inks)]


def check_figures(shape: Outlined, view: View) -> None:
    """Raises whatever drawing it would."""
    gathered = _Gathered([shape])
    for rows in (*gathered.discs, *gathered.bars, *gathered.polygons):
        view.enlarged(rows.numbers)


class _Gathered:
    """The shapes' figures by kind, in field units."""

    def __init__(self, shapes: Sequence[Outlined]) -> None:
        self.discs: list[_Rows] = []
        # After its radius, a bar has a number that is 0 unless its ends are round.
        self.bars: list[_Rows] = []
        self.polygons: list[_Rows] = []
        self._turn = 0
        for shape in shapes:
            self._add_shape(shape)

    def _add_shape(self, shape: Outlined) -> None:
        if isinstance(shape, Circle):
            self._add(self.discs, _rows(shape.radius, 1, _points(shape.centre)), shape.colour)
        elif isinstance(shape, Polygon):
            corners = np.asarray(shape.corners, dtype=np.float64)
            if corners.size and (corners.ndim < 2 or corners.shape[-1] != 2):
                raise ValueError("a polygon's corners must be (x, y) points")
            if corners.size:
                self._add(self.polygons, corners.reshape(-1, 2 * corners.shape[-2]), shape.colour)
        elif isinstance(shape, Line):
            ends = _points(shape.start), _points(shape.end)
            self._add(
                self.bars, _rows(shape.width, 0.5, *ends, flag=shape.round_ends), shape.colour
            )
        else:
            points = _points(shape.points)
            ends = (points, rolled(points, 1)) if shape.closed else (points[:-1], points[1:])
            self._add(self.bars, _rows(shape.width, 0.5, *ends, flag=False), shape.colour)
            self._add(self.discs, _rows(shape.width, 0.5, points), shape.colour)

    def _add(self, kind: list[_Rows], numbers: Floats, colour: Colours) -> None:
        if count := len(numbers):
            first, self._turn = self._turn, self._turn + _TURNS * count
            turns = np.arange(first, self._turn, _TURNS)
            kind.append(_Rows(numbers, ink_array(colour, count), turns))


def _points(value: object) -> Floats:
    return np.asarray(value, dtype=np.float64).reshape(-1, 2)


def _rows(size: object, to_radius: float, *points: Floats, flag: bool | None = None) -> Floats:
    counts, radius = [len(column) for column in points], 2 * len(points)
    rows = np.empty((min(counts) and max(counts), radius + 1 + (flag is not None)))
    for index, column in enumerate(points):
        rows[:, 2 * index : 2 * index + 2] = column
    rows[:, radius] = np.asarray(size, dtype=np.float64).reshape(-1) * to_radius
    if flag is not None:
        rows[:, -1] = bool(flag)
    return rows


def _joined(parts: list[_Rows], view: View | None = None, axis: int | None = 0) -> _Rows:
    """With a `view`, field units become fine pixels."""
    numbers, inks, turns = (np.concatenate(each, axis=axis) for each in zip(*parts, strict=True))
    return _Rows(view.enlarged(numbers) if view else numbers, inks, turns)


def _convert_bars(bars: _Rows, discs: list[_Rows], polygons: list[_Rows]) -> None:
    radius = bars.numbers[:, 4]
    if (2 * radius < THINNEST).any():
        opacity = (bars.inks >> 24) * np.minimum(2 * radius / THINNEST, 1) + 0.5
        bars.inks[:] = bars.inks & 0xFFFFFF | opacity.astype(np.int64) << 24
        np.maximum(radius, THINNEST / 2, out=radius)
    is_round = bars.numbers[:, 5] > 0
    # Through a translucent line, the overlap of a bar with its ends would show.
    is_whole = is_round & (bars.inks >> 24 < 255)
    if is_whole.any():
        polygons.append(_capsules(bars.only(is_whole)))
    if (has_discs := is_round & ~is_whole).any():
        numbers, inks, turns = bars.only(has_discs)
        discs.append(_Rows(numbers.take((0, 1, 4), axis=1), inks, turns + 1))
        discs.append(_Rows(numbers[:, 2:5], inks, turns + 2))
    if not is_whole.all():
        numbers, inks, turns = bars.only(~is_whole)
        start, end = numbers[:, :2], numbers[:, 2:4]
        side = normals(end - start) * numbers[:, 4:5]
        corners = np.concatenate((start + side, end + side, end - side, start - side), axis=1)
        polygons.append(_Rows(corners, inks, turns))


def _capsules(bars: _Rows) -> _Rows:
    start, end, radius = (bars.numbers[:, None, at] for at in (slice(2), slice(2, 4), slice(4, 5)))
    # Enough sides to keep within a tenth of a fine pixel of a half circle.
    sides = min(math.ceil(3.5 * math.sqrt(radius.max())), 200)
    side = normals(np.where((start == end).all(axis=2, keepdims=True), (1, 0), end - start))
    cosine, sine = unit_circle(2 * sides)[: sides + 1].T[..., None]
    arc = (side * cosine + side[..., ::-1] * (-1, 1) * sine) * radius
    corners = np.concatenate((end + arc, start - arc), axis=1)
    return bars._replace(numbers=corners.reshape(len(corners), -1))


def _disc_figures(discs: _Rows) -> list[Figures]:
    figures, radius = [], discs.numbers[:, 2]
    if (is_large := radius > LARGEST_STAMP).any():
        numbers, inks, turns = discs.only(is_large)
        boxes = ellipse_boxes(numbers).reshape(-1, 2)
        figures.append(Figures(ELLIPSE, boxes, np.full(len(inks), 2), inks, turns))
    if (is_small := (radius > 0) & ~is_large).any():
        numbers, inks, turns = discs.only(is_small)
        boxes, areas = stamp_boxes(numbers)
        figures.append(
            Figures(STAMP, boxes.reshape(-1, 2), np.full(len(inks), 2), inks, turns, areas)
        )
    return figures
