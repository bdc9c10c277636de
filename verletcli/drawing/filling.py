"""Fills circles, lines and polygons.

Each fine row is cut wherever an edge crosses it, and each piece takes the colour of the figures
that lie on it. The pieces are averaged into pixels, which are laid over the frame.

filling.pyx does the same to the bit, several times more quickly, where it could be compiled.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.edges import STEPS, Edges, edges_of
from verletcli.drawing.figures import Figures, figures_of
from verletcli.drawing.pillow_core import image_on
from verletcli.drawing.shapes import Shape
from verletcli.drawing.texels import Texels, lay_over
from verletcli.drawing.view import FINE, Integers, View, runs
from verletcli.images.pixels import Pixels, packed
from verletcli.running.compiled import compiled

# A colour with 16 bits for each channel, so that all four are scaled and added at once.
Wide = NDArray[np.uint64]
_LOW_BYTES, _HALVES = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0080008000800080)
# About how many crossings, pixels or overlaps are held at once.
_AT_ONCE = 60_000


def paint_outlines(pixels: Pixels, shapes: Sequence[Shape], view: View) -> None:
    figures = figures_of(shapes, view)
    if kernels := compiled("drawing"):
        inks, alternates, *parts = figures
        found = kernels.edges_of(len(pixels) * FINE, len(inks) - 1, *parts)
        kernels.fill(packed(pixels), inks, alternates, found)
        return
    edges = edges_of(figures, view.size[1] * FINE)
    if not len(edges.x):
        return
    frame, width = image_on(pixels), view.size[0]
    for top, bottom in _bands(edges, width):
        starts, stops, owners = _spans(edges, figures, top * FINE, bottom * FINE, width * STEPS)
        if len(starts):
            cuts, colours = _pieces(starts, stops, figures.inks[owners])
            lay_over(frame, _averaged(cuts, colours, width, bottom - top), (0, top))


def _bands(edges: Edges, width: int) -> Iterator[tuple[int, int]]:
    top, bottom = int(edges.top.min()) // FINE, -(-int(edges.bottom.max()) // FINE)
    crossings = int((edges.bottom - edges.top).cumsum()[-1])
    height = max(_AT_ONCE // max(width, crossings // (bottom - top)), 1)
    return pairwise((*range(top, bottom, height), bottom))


def _spans(
    edges: Edges, figures: Figures, top: int, bottom: int, length: int
) -> tuple[Integers, Integers, Integers]:
    """Where each stretch of a figure starts and stops, with the rows end to end; and its figure."""
    first = np.maximum(edges.top, top)
    edge, row = runs(np.maximum(np.minimum(edges.bottom, bottom) - first, 0))
    row += first[edge]
    down, square = row + 0.5 - edges.y[edge], edges.square[edge]
    along = np.where(square > 0, np.sqrt(np.maximum(square - down * down, 0)), down)
    step = np.clip(edges.x[edge] + edges.slope[edge] * along, 0, length) + 0.5
    place = (row - top) * (length + 1) + step.astype(np.int64)
    keys = np.sort((edges.figure << 37 | (edges.winding > 0))[edge] | place << 1)
    owners, place = keys >> 37, keys >> 1 & (1 << 36) - 1
    # A figure's crossings of a row cancel, so its count starts from 0 on each.
    count = ((keys & 1) * 2 - 1).cumsum() & (figures.alternates * 2 - 1)[owners]
    inside = np.flatnonzero(count[:-1] * np.diff(place))
    return place[inside], place[inside + 1], owners[inside]


def _pieces(starts: Integers, stops: Integers, inks: Integers) -> tuple[Integers, Wide]:
    """Where each piece starts, and its colour. The spans are in the order of drawing."""
    cuts, numbers = np.unique((starts, stops), return_inverse=True)
    first, last = numbers.reshape(2, -1)
    opacity = (inks >> 24).astype(np.uint64)
    solid = (inks | 0xFF000000).astype("<u4").view(np.uint8).astype("<u2").view("<u8")
    highest = np.full(len(cuts), -1)
    for span, piece in _overlaps(np.flatnonzero(opacity == 255), first, last):
        np.maximum.at(highest, piece, span)
    colours: Wide = solid[highest] * (highest >= 0)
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
    """Each of the `spans` with each piece that it lies on, some at a time."""
    counts = last[spans] - first[spans]
    batches = np.flatnonzero(np.diff(counts.cumsum() // (8 * _AT_ONCE), prepend=-1))
    for start, end in pairwise((*batches.tolist(), len(spans))):
        run, along = runs(counts[start:end])
        span = spans[start:end][run]
        yield span, first[span] + along


def _averaged(cuts: Integers, colours: Wide, width: int, height: int) -> Texels:
    row, step = np.divmod(cuts, width * STEPS + 1)
    pixel, part = np.divmod(step, STEPS)
    place = row // FINE * (width + 2) + pixel
    change = colours - np.roll(colours, 1)
    later = change * part.astype(np.uint64)
    changes = np.zeros(height * (width + 2), dtype=np.uint64)
    np.add.at(changes, place, change * np.uint64(STEPS) - later)
    np.add.at(changes, place + 1, later)
    changes[0] += _HALVES
    sums = changes.cumsum().astype("<u8", copy=False).view("<u2").reshape(height, -1)
    texels: Texels = (sums[:, : 4 * width] >> 8).astype(np.uint8).view("<u4")
    return texels
