"""The overlays that measure a scene: a ruler and graph paper."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.camera import seen_box
from verletcli.board.overlay_base import BoardView, Overlay
from verletcli.board.overlays.subjects import metre_of
from verletcli.drawing.chart import round_step
from verletcli.drawing.colours import mix
from verletcli.drawing.shapes import Label, Line, Shape
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError
from verletcli.maths.geometry import lengths, normals, pairs
from verletcli.maths.portable import Floats
from verletcli.physics.validation import number, place

# In field units: the least room from one number to the next, and the size of their text.
_RULER_SPACING, _RULER_TEXT = 46.0, 10.0


class Ruler(Overlay):
    """A ruler in metres. Pass it to the board's `add`.

    Args:
        start: The (x, y) of its zero, in the scene's units.
        end: The (x, y) of its other end.
        metre: The pixels in a metre, for a scene that has no `metre` itself.
    """

    def __init__(self, start: ArrayLike, end: ArrayLike, *, metre: float = 100.0) -> None:
        self._ends = np.array((place(start, "start"), place(end, "end")))
        self._metre = number(metre, "metre", 1e-6)
        if not lengths(self._ends[1] - self._ends[0]):
            raise ValueError("a ruler's ends must be apart")

    def _watch(self, board: BoardView) -> None:
        if lengths(self._ends[1] - self._ends[0]) * (metre_of(board) or 1) > 100_000:
            raise VerletError("a ruler's ends must be apart by at most 100,000 pixels")

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        start, end = view.points(self._ends * (metre_of(board) or 1))
        metre = (metre_of(board) or self._metre) * view.scale
        length, step = float(lengths(end - start)), _step(metre)
        # Its numbers lie below it, or to its left.
        aside, pitch = normals(end - start), step * metre / 5
        aside = aside if aside[1] - aside[0] > 0 else -aside
        counts = np.arange(int(length / pitch + 1e-6) + 1)
        marks = start + (end - start) * (counts * pitch / length)[:, None]
        seen = (
            (marks > -_RULER_SPACING)
            & (marks < np.add((board.width, board.height), _RULER_SPACING))
        ).all(axis=1)
        counts, marks = counts[seen], marks[seen]
        paint = mix(board.colour["ink"], board.colour["background"], 0.3)
        yield Line(start, end, 1.25, paint)
        yield Line(marks, marks + aside * np.where(counts % 5, 3.5, 7)[:, None], 1, paint)
        for nth, mark in zip(counts[counts % 5 == 0].tolist(), marks[counts % 5 == 0], strict=True):
            text = f"{nth // 5 * step:g} m"
            yield Label(
                text, mark + aside * (10 + 3.1 * len(text), 16), _RULER_TEXT, paint, "centre"
            )


class GraphPaper(Overlay):
    """A grid in metres, with heights counted upward. Pass it to the board's `add`.

    Args:
        metre: The pixels in a metre, for a scene that has no `metre` itself.
        origin: The (x, y) of its zero, in the scene's units. By default it is the field's bottom
            left corner.
    """

    def __init__(self, *, metre: float = 100.0, origin: ArrayLike | None = None) -> None:
        self._metre = number(metre, "metre", 1e-6)
        self._origin = None if origin is None else place(origin, "origin")

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        left, top, right, bottom = seen_box(board)
        paint = mix(board.colour["background"], board.colour["ink"], 0.13)
        (xs, _), (ys, _) = self._lines(board, view)
        yield Line(pairs(xs, top), pairs(xs, bottom), 1 / view.scale, paint, round_ends=False)
        yield Line(pairs(left, ys), pairs(right, ys), 1 / view.scale, paint, round_ends=False)

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        """The numbers run along the axes, or along the picture's edges if those are out of it."""
        paint = mix(board.colour["ink"], board.colour["background"], 0.4)
        (xs, across), (ys, down) = self._lines(board, view)
        zero_x, zero_y = view.point(*self._zero(board))
        level, side = (
            min(max(zero_y + 12, 10), board.height - 10),
            min(max(zero_x - 6, 36), board.width - 6),
        )
        for x, metres in zip(
            view.points(pairs(xs, 0))[:, 0].tolist(), across.tolist(), strict=True
        ):
            if 14 < x < board.width - 14:
                yield Label(f"{metres:g} m", (x, level), _RULER_TEXT, paint, "centre")
        for y, metres in zip(view.points(pairs(0, ys))[:, 1].tolist(), down.tolist(), strict=True):
            if 6 < y < board.height - 6 and abs(y - level) > 14:
                yield Label(f"{0.0 - metres:g} m", (side, y), _RULER_TEXT, paint, "right")

    def _zero(self, board: BoardView) -> tuple[float, float]:
        if self._origin is None:
            return 0.0, board.height
        scale = metre_of(board) or 1
        return self._origin[0] * scale, self._origin[1] * scale

    def _lines(self, board: BoardView, view: Transform) -> list[tuple[Floats, Floats]]:
        """Returns the places and the metres of the lines in view, for each axis."""
        metre = metre_of(board) or self._metre
        step, box, found = _step(metre * view.scale), seen_box(board), []
        for zero, low, high in zip(self._zero(board), box[:2], box[2:], strict=True):
            first, last = ((side - zero) / (step * metre) for side in (low, high))
            metres = np.arange(math.ceil(first), math.floor(last) + 1, dtype=np.float64) * step
            found.append((zero + metres * metre, metres))
        return found


def _step(metre: float) -> float:
    """The metres from one number to the next, when a metre is that long in the field."""
    return float(round_step(_RULER_SPACING / metre, 1))
