"""Breaks shapes down into discs and polygons on whole fine pixels.

All of a scene's shapes are converted together, since NumPy's cost is mostly per call.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from verletcli.drawing.edges import may_differ
from verletcli.drawing.shapes import Circle, Colours, Line, Outlined, Polygon
from verletcli.drawing.view import FINE, Integers, View, inks
from verletcli.maths.geometry import normals, rolled
from verletcli.maths.portable import Floats

# A row for each figure: x, y and radius; both ends and a radius; or all the corners.
_Part = tuple[Literal["disc", "bar", "polygon"], Floats, Colours]


class Figures(NamedTuple):
    round: bool
    # A row of x, y, x, y... for each figure; a disc has two corners of its box.
    corners: Integers
    inks: list[int]
    # Whether any of them needs `steadied`.
    unsteady: bool


def figures_of(shapes: Sequence[Outlined], view: View) -> tuple[list[Figures], Integers]:
    """The figures in drawing order, and the box of pixels around each, in no order."""
    parts = [part for shape in shapes for part in _parts(shape) if part[1].size]
    converted, unsteady = {}, {}
    boxes = [np.empty((0, 4), dtype=np.int64)]
    for kind, convert in (("disc", _discs), ("bar", _bars), ("polygon", _polygons)):
        if own := [rows for other, rows, _ in parts if other == kind]:
            corners = converted[kind] = convert(own, view).reshape(-1, 2)
            each = np.repeat([_corners(kind, rows) for rows in own], [len(rows) for rows in own])
            starts = each.cumsum() - each
            extremes = np.minimum.reduceat(corners, starts), np.maximum.reduceat(corners, starts)
            unsteady[kind] = may_differ(*extremes).tolist()
            boxes.append(np.concatenate(extremes, axis=1) // FINE)
    groups = []
    for kind, rows, colour in parts:
        count = _corners(kind, rows) * len(rows)
        corners, converted[kind] = converted[kind][:count], converted[kind][count:]
        flags, unsteady[kind] = unsteady[kind][: len(rows)], unsteady[kind][len(rows) :]
        is_round, corners = kind == "disc", corners.reshape(len(rows), -1)
        groups.append(
            Figures(is_round, corners, inks(colour, len(rows)), any(flags) and not is_round)
        )
    return groups, np.concatenate(boxes)


def _corners(kind: str, rows: Floats) -> int:
    return 2 if kind == "disc" else 4 if kind == "bar" else int(rows.shape[1]) // 2


def _parts(shape: Outlined) -> Iterator[_Part]:
    if isinstance(shape, Circle):
        yield "disc", _rows(shape.radius, 1, _points(shape.centre)), shape.colour
    elif isinstance(shape, Polygon):
        corners = np.asarray(shape.corners, dtype=np.float64)
        if corners.size and (corners.ndim < 2 or corners.shape[-1] != 2):
            raise ValueError("a polygon's corners must be (x, y) points")
        if corners.size:
            yield "polygon", corners.reshape(-1, 2 * corners.shape[-2]), shape.colour
    elif isinstance(shape, Line):
        bars = _rows(shape.width, 0.5, _points(shape.start), _points(shape.end))
        yield "bar", bars, shape.colour
        if shape.round_ends:
            yield "disc", bars.take((0, 1, 4), axis=1), shape.colour
            yield "disc", bars[:, 2:], shape.colour
    else:
        points = _points(shape.points)
        ends = (points, rolled(points, 1)) if shape.closed else (points[:-1], points[1:])
        yield "bar", _rows(shape.width, 0.5, *ends), shape.colour
        yield "disc", _rows(shape.width, 0.5, points), shape.colour


def _points(value: object) -> Floats:
    return np.asarray(value, dtype=np.float64).reshape(-1, 2)


def _rows(size: object, to_radius: float, *points: Floats) -> Floats:
    counts = [len(column) for column in points]
    rows = np.empty((min(counts) and max(counts), 2 * len(points) + 1))
    for index, column in enumerate(points):
        rows[:, 2 * index : 2 * index + 2] = column
    rows[:, -1] = np.asarray(size, dtype=np.float64).reshape(-1) * to_radius
    return rows


def _inset(radius: Floats, view: View) -> Floats:
    """Pillow fills the pixels on both edges, which would add half a fine pixel each side."""
    return np.maximum(radius - 0.5 / (view.scale * FINE), 0.0)


def _discs(parts: list[Floats], view: View) -> Integers:
    rows = np.concatenate(parts)
    radius = _inset(rows[:, 2:], view)
    corner = view.fine(rows[:, :2] - radius)
    # Sized apart from its place, so that a moving circle does not change shape.
    across = view.fine(2 * radius + 0.5 / (view.scale * FINE))
    return np.concatenate((corner, corner + across), axis=1)


def _bars(parts: list[Floats], view: View) -> Integers:
    rows = np.concatenate(parts)
    start, end = rows[:, :2], rows[:, 2:4]
    side = normals(end - start) * _inset(rows[:, 4:], view)
    return view.fine(np.concatenate((start + side, end + side, end - side, start - side), axis=1))


def _polygons(parts: list[Floats], view: View) -> Integers:
    return view.fine(np.concatenate(parts, axis=None))
