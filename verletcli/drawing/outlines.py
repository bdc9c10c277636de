"""Fills circles, lines and polygons on a finer canvas, and averages it down.

Only filled polygons on whole-number corners and ellipses are used: Pillow's wide lines differ
between processors.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from verletcli.drawing.colours import Colour
from verletcli.drawing.shapes import Circle, Colours, Line, Outlined, Polygon, Stroke
from verletcli.drawing.view import FINE, View, Whole, inks
from verletcli.maths.geometry import normals, rolled
from verletcli.maths.portable import Floats

# Averaging costs more than drawing, so only the used span of each strip of rows is averaged.
_STRIP = 16
_MOST_FIGURES_TO_TRACK = 3000


class _Figures(NamedTuple):
    round: bool
    # (figure, corner, 2) in fine pixels; a circle has the two corners of its box.
    corners: Whole
    inks: list[int]


def paint_outlines(
    frame: Image.Image, shapes: Sequence[Outlined], view: View, blank: Colour | None
) -> None:
    """`blank` is the frame's colour if nothing is on it yet, which saves enlarging it."""
    groups = [group for shape in shapes for group in _figures(shape, view) if group.inks]
    if not groups:
        return
    boxes = [np.hstack((g.corners.min(axis=1), g.corners.max(axis=1))) // FINE for g in groups]
    all_boxes = np.concatenate(boxes)
    canvas = _canvas(view.size[0] * FINE, view.band_height * FINE, get_ident())
    banded = view.band_height < view.size[1]
    for top, bottom in view.bands(0, view.size[1]):
        spans = [
            (span, (span[0] * FINE, (span[1] - top) * FINE, span[2] * FINE, (span[3] - top) * FINE))
            for span in _used_spans(all_boxes, top, bottom, view.size[0])
        ]
        for span, fine in spans:
            if blank:
                canvas.paste(blank[:3], fine)
            else:
                size = (fine[2] - fine[0], fine[3] - fine[1])
                canvas.paste(frame.crop(span).resize(size, Image.Resampling.NEAREST), fine)
        for group, box in zip(groups, boxes, strict=True):
            _fill(canvas, _within(group, box, top, bottom) if banded else group)
        for span, fine in spans:
            frame.paste(canvas.reduce(FINE, fine), span)


@lru_cache(maxsize=1)
def _canvas(width: int, height: int, thread: int) -> Image.Image:
    """Kept between one thread's frames. Whatever is read from it was first painted over."""
    return Image.new("RGB", (width, height), None)


def _used_spans(boxes: Whole, top: int, bottom: int, width: int) -> list[tuple[int, int, int, int]]:
    if len(boxes) > _MOST_FIGURES_TO_TRACK:
        boxes = np.hstack((boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)))[None]
    starts = np.arange(top, bottom, _STRIP)[:, None]
    touches = (boxes[:, 1] < starts + _STRIP) & (boxes[:, 3] >= starts)
    lefts = np.where(touches, boxes[:, 0], width).min(axis=1) - 1
    rights = np.where(touches, boxes[:, 2], -2).max(axis=1) + 2
    spans = (
        (max(left, 0), start, min(right, width), min(start + _STRIP, bottom))
        for left, start, right in zip(
            lefts.tolist(), starts.ravel().tolist(), rights.tolist(), strict=True
        )
    )
    return [span for span in spans if span[0] < span[2]]


def _within(group: _Figures, boxes: Whole, top: int, bottom: int) -> _Figures:
    kept = np.flatnonzero((boxes[:, 1] < bottom) & (boxes[:, 3] >= top))
    corners = group.corners[kept] - (0, top * FINE)
    return _Figures(group.round, corners, [group.inks[index] for index in kept.tolist()])


def _fill(canvas: Image.Image, group: _Figures) -> None:
    if not group.inks:
        return
    # Blending is five times slower than filling, so opaque colours avoid it.
    opaque = all(ink >> 24 == -1 for ink in set(group.inks))
    # The core drawing object skips checks that cost as much as a small figure does.
    pen = ImageDraw.ImageDraw(canvas, None if opaque else "RGBA").draw
    fill = pen.draw_ellipse if group.round else pen.draw_polygon
    rows = group.corners.reshape(len(group.inks), -1).tolist()
    for corners, ink in zip(rows, group.inks, strict=True):
        fill(corners, ink, 1)


def _figures(shape: Outlined, view: View) -> Iterator[_Figures]:
    if isinstance(shape, Circle):
        yield _discs(_points(shape.centre), shape.radius, shape.colour, view)
    elif isinstance(shape, Polygon):
        corners = view.fine(shape.corners)
        if corners.size:
            corners = corners.reshape(-1, *corners.shape[-2:])
            yield _Figures(False, corners, inks(shape.colour, len(corners)))
    elif isinstance(shape, Line):
        start, end = np.broadcast_arrays(_points(shape.start), _points(shape.end))
        radius = np.asarray(shape.width, dtype=np.float64) / 2
        yield _bars(start, end, radius, shape.colour, view)
        if shape.round_ends:
            yield _discs(start, radius, shape.colour, view)
            yield _discs(end, radius, shape.colour, view)
    elif isinstance(shape, Stroke):
        points = _points(shape.points)
        start, end = (points, rolled(points, 1)) if shape.closed else (points[:-1], points[1:])
        yield _bars(start, end, shape.width / 2, shape.colour, view)
        yield _discs(points, shape.width / 2, shape.colour, view)


def _points(value: object) -> Floats:
    return np.asarray(value, dtype=np.float64).reshape(-1, 2)


def _inset(radius: object, view: View) -> Floats:
    """Pillow fills the pixels on both edges, which would add half a fine pixel each side."""
    column = np.asarray(radius, dtype=np.float64).reshape(-1, 1)
    return np.maximum(column - 0.5 / (view.scale * FINE), 0.0)


def _discs(centres: Floats, radius: object, colour: Colours, view: View) -> _Figures:
    reach = _inset(radius, view)
    corners = np.empty((len(centres), 2, 2), dtype=np.int64)
    corners[:, 0] = view.fine(centres - reach)
    # Sized apart from its place, so that a moving circle does not change shape.
    corners[:, 1] = corners[:, 0] + view.fine(2 * reach + 0.5 / (view.scale * FINE))
    return _Figures(True, corners, inks(colour, len(centres)))


def _bars(start: Floats, end: Floats, radius: object, colour: Colours, view: View) -> _Figures:
    side = normals(end - start) * _inset(radius, view)
    corners = np.hstack((start + side, end + side, end - side, start - side))
    return _Figures(False, view.fine(corners).reshape(-1, 4, 2), inks(colour, len(start)))
