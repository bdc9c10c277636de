"""Fills circles, lines and polygons on a finer canvas, and averages it down.

Only filled polygons on whole-number corners and ellipses are used: Pillow's wide lines differ
between processors.
"""

from collections.abc import Sequence
from functools import lru_cache
from threading import get_ident

import numpy as np
from PIL import Image

from verletcli.drawing.colours import Colour
from verletcli.drawing.edges import steadied_rows
from verletcli.drawing.figures import Figures, figures_of
from verletcli.drawing.pillow_core import Pen, paste
from verletcli.drawing.shapes import Outlined
from verletcli.drawing.view import FINE, Integers, View

# Averaging costs more than drawing, so only the used span of each strip of rows is averaged.
_STRIP = 24
_MOST_FIGURES_TO_TRACK = 3000


def paint_outlines(
    frame: Image.Image, shapes: Sequence[Outlined], view: View, blank: Colour | None
) -> None:
    """`blank` is the frame's colour if nothing is on it yet, which saves enlarging it."""
    groups, boxes = figures_of(shapes, view)
    if not groups:
        return
    canvas = _canvas(view.size[0] * FINE, view.band_height * FINE, get_ident())
    # Blending is five times slower than filling, so opaque colours get a pen that does not blend.
    filler, blender = Pen(canvas), Pen(canvas, blends=True)
    banded = view.band_height < view.size[1]
    for top, bottom in view.bands(0, view.size[1]):
        spans = [
            (span, (span[0] * FINE, (span[1] - top) * FINE, span[2] * FINE, (span[3] - top) * FINE))
            for span in _used_spans(boxes, top, bottom, view.size[0])
        ]
        for span, fine in spans:
            if blank:
                paste(canvas, blank[:3], fine)
            else:
                size = (fine[2] - fine[0], fine[3] - fine[1])
                canvas.paste(frame.crop(span).resize(size, Image.Resampling.NEAREST), fine)
        for group in groups:
            is_round, corners, inks, unsteady = _within(group, top, bottom) if banded else group
            pen = filler if all(ink >> 24 == -1 for ink in set(inks)) else blender
            fill = pen.fill_ellipses if is_round else pen.fill_polygons
            fill(steadied_rows(corners) if unsteady else corners.tolist(), inks)
        for span, fine in spans:
            paste(frame, canvas.reduce(FINE, fine), span)


@lru_cache(maxsize=1)
def _canvas(width: int, height: int, thread: int) -> Image.Image:
    """Kept between one thread's frames. Whatever is read from it was first painted over."""
    return Image.new("RGB", (width, height), None)


def _used_spans(
    boxes: Integers, top: int, bottom: int, width: int
) -> list[tuple[int, int, int, int]]:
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


def _within(group: Figures, top: int, bottom: int) -> Figures:
    heights = group.corners[:, 1::2]
    kept = np.flatnonzero(
        (heights.min(axis=1) < bottom * FINE) & (heights.max(axis=1) >= top * FINE)
    )
    corners = group.corners[kept]
    corners[:, 1::2] -= top * FINE
    return group._replace(corners=corners, inks=[group.inks[index] for index in kept.tolist()])
