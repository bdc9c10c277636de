"""Fills circles, lines and polygons on a finer canvas, and averages it down.

Only stamps, ellipses and filled polygons on whole-number corners are used: Pillow's wide lines
differ between processors.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from numbers import Real
from threading import get_ident

import numpy as np
from PIL import Image

from verletcli.drawing.colours import WHITE
from verletcli.drawing.discs import stamp
from verletcli.drawing.dots import Backdrop
from verletcli.drawing.figures import POLYGON, THINNEST, Figures, figures_of
from verletcli.drawing.pillow_core import (
    Call,
    Extent,
    Pen,
    paste,
    paste_enlarged,
    paste_part,
    paste_reduced,
)
from verletcli.drawing.shapes import Outlined, Shape, Stroke
from verletcli.drawing.view import FINE, Integers, View, inks

# Averaging costs more than drawing, so only the tiles that figures touch are averaged.
_TILE_WIDTH, _TILE_HEIGHT = 8, 16


def is_plain(shape: Shape, view: View) -> bool:
    """Whether `paint_outlines` can draw it. A faint stroke's pieces would show where they meet."""
    if not isinstance(shape, Stroke):
        return isinstance(shape, Outlined)
    if not (isinstance(shape.colour[0], Real) and isinstance(shape.width, Real)):
        # Its pieces differ, so there is no one colour to blend in.
        return True
    return bool(shape.colour[3] == 255 and shape.width * view.scale * FINE >= THINNEST)


def paint_outlines(
    frame: Image.Image, shapes: Sequence[Outlined], view: View, under: Backdrop | Image.Image | None
) -> None:
    """`under` is what the frame shows so far, as a backdrop or a fine picture, if that is known."""
    for top, spans, canvas, calls in _bands(figures_of(shapes, view), view, "RGB"):
        for span, fine in spans:
            if isinstance(under, Backdrop):
                paste(canvas, under.colour[:3], fine)
            elif under is None:
                paste_enlarged(canvas, frame, span, fine)
            else:
                paste_part(canvas, under, fine)
        if isinstance(under, Backdrop):
            under.add_fine_dots(canvas, top, [span for span, _ in spans])
        Pen.run(calls)
        for span, fine in spans:
            paste_reduced(frame, canvas, fine, span)


def fine_picture(shapes: Sequence[Outlined], view: View, backdrop: Backdrop) -> Image.Image:
    """The whole of a view that fits in one band, before it is averaged."""
    picture = Image.new("RGB", (view.size[0] * FINE, view.size[1] * FINE), backdrop.colour[:3])
    backdrop.add_fine_dots(picture, 0, [(0, 0, *view.size)])
    for *_, calls in _bands(figures_of(shapes, view), view, "RGB", picture):
        Pen.run(calls)
    return picture


def paint_faint_stroke(frame: Image.Image, shape: Stroke, view: View) -> None:
    """Blends its colour in once, wherever any of its pieces lies."""
    width = float(view.enlarged(shape.width))
    if width <= 0:
        return
    colour = tuple(inks(shape.colour, 1)[0].to_bytes(4, "little", signed=True))
    opacity = int(colour[3] * min(width / THINNEST, 1) + 0.5)
    solid = shape._replace(colour=WHITE, width=shape.width * max(THINNEST / width, 1))
    for _, spans, canvas, calls in _bands(figures_of([solid], view), view, "L"):
        for _, fine in spans:
            canvas.paste(0, fine)
        Pen.run(calls)
        for span, fine in spans:
            frame.paste(colour[:3], span, canvas.reduce(FINE, fine).point(_dimmed(opacity)))


@lru_cache(maxsize=256)
def _dimmed(opacity: int) -> list[int]:
    return [(level * opacity + 127) // 255 for level in range(256)]


def _bands(
    figures: list[Figures], view: View, mode: str, canvas: Image.Image | None = None
) -> Iterator[tuple[int, list[tuple[Extent, Extent]], Image.Image, list[Call]]]:
    """For each band: its top, its used spans in the frame and on the canvas, and what draws it."""
    if not figures:
        return
    canvas = canvas or _canvas(mode, view.size[0] * FINE, view.band_height * FINE, get_ident())
    boxes = np.concatenate([_boxes(each) for each in figures])
    order = np.concatenate([each.turns for each in figures]).argsort()
    in_order = boxes[order]
    is_across = (in_order[:, 0] < view.size[0]) & (in_order[:, 2] >= 0)
    for top, bottom in view.bands(0, view.size[1]):
        seen = order[is_across & (in_order[:, 1] < bottom) & (in_order[:, 3] >= top)]
        if not seen.size:
            continue
        spans = [
            (span, (span[0] * FINE, (span[1] - top) * FINE, span[2] * FINE, (span[3] - top) * FINE))
            for span in _used_spans(boxes[seen], top, bottom, view.size[0])
        ]
        calls = [call for each in figures for call in _calls(each, canvas, top)]
        yield top, spans, canvas, [calls[index] for index in seen.tolist()]


def _boxes(figures: Figures) -> Integers:
    """The first and last pixels of each."""
    if figures.kind != POLYGON:
        return figures.points.reshape(-1, 4) // FINE
    starts = figures.counts.cumsum() - figures.counts
    extremes = [extreme.reduceat(figures.points, starts) for extreme in (np.minimum, np.maximum)]
    boxes: Integers = np.concatenate(extremes, axis=1) // FINE
    return boxes


def _calls(figures: Figures, canvas: Image.Image, top: int) -> Iterator[Call]:
    points = figures.points - (0, top * FINE) if top else figures.points
    signed, opacities = figures.inks.astype(np.int32).tolist(), (figures.inks >> 24).tolist()
    filler = Pen(canvas)
    if figures.areas is not None:
        stamps = map(stamp, figures.areas.tolist(), opacities)
        return zip(repeat(filler.stamper), points[::2].tolist(), stamps, signed, strict=False)
    # Blending is five times slower than filling, so opaque colours get a pen that does not blend.
    pens = (filler, Pen(canvas, blends=canvas.mode == "RGB"))
    if figures.kind == POLYGON:
        fill, blend = (pen.polygon_filler for pen in pens)
        flat, ends = points.ravel().tolist(), (2 * figures.counts.cumsum()).tolist()
        outlines = [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    else:
        fill, blend = (pen.ellipse_filler for pen in pens)
        outlines = points.reshape(-1, 4).tolist()
    tools = [fill if opacity == 255 else blend for opacity in opacities]
    return zip(tools, outlines, signed, repeat(1), strict=False)


@lru_cache(maxsize=2)
def _canvas(mode: str, width: int, height: int, thread: int) -> Image.Image:
    """Kept between one thread's frames. Whatever is read from it was first painted over."""
    return Image.new(mode, (width, height), None)


def _used_spans(boxes: Integers, top: int, bottom: int, width: int) -> list[Extent]:
    """Each run of touched tiles in a row."""
    tile = (_TILE_WIDTH, _TILE_HEIGHT)
    cols, rows = -(-width // _TILE_WIDTH), -(-(bottom - top) // _TILE_HEIGHT)
    tiles = (boxes.reshape(-1, 2, 2) - (0, top)) // tile
    x, y = (np.minimum(np.maximum(tiles, 0), (cols - 1, rows - 1)) + np.array([[0], [1]])).T
    # Marks at each box's corners add up to how many boxes are on each tile.
    marks = [
        np.bincount((y * (cols + 1) + sides).ravel(), minlength=(rows + 1) * (cols + 1))
        for sides in (x, x[::-1])
    ]
    is_used = (marks[0] - marks[1]).reshape(rows + 1, -1).cumsum(axis=0).cumsum() > 0
    changes = np.flatnonzero(np.diff(is_used, prepend=False))
    row, sides = np.divmod(changes.reshape(-1, 2), cols + 1)
    return [
        (left, start, min(right, width), min(start + _TILE_HEIGHT, bottom))
        for start, (left, right) in zip(
            (top + row[:, 0] * _TILE_HEIGHT).tolist(), (sides * _TILE_WIDTH).tolist(), strict=True
        )
    ]
