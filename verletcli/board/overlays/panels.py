"""What a graph and a histogram share: a place in the field, a panel, a legend and a scale."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.overlay_base import BoardView, Box, Overlay
from verletcli.drawing.chart import brief
from verletcli.drawing.colours import Colour, fade, mix
from verletcli.drawing.shapes import Label, Line, Polygon, Shape, Stroke
from verletcli.drawing.text_layout import text_size
from verletcli.errors import quoted, unknown
from verletcli.maths.geometry import rounded_box
from verletcli.maths.portable import Floats
from verletcli.physics.validation import numbers, place

# In field units: the usual panel, the room round it and between two, and the size of its text.
_SIZE, _MARGIN, _GAP, _TEXT = (236.0, 128.0), 12.0, 8.0, 10.0


class Plot(NamedTuple):
    """The part of a panel that lies within its axes, and the values at its bottom and its top."""

    left: float
    top: float
    right: float
    bottom: float
    low: float
    high: float

    def up(self, value: Floats | float) -> Floats:
        share = np.clip(np.subtract(value, self.low) / (self.high - self.low), 0, 1)
        height: Floats = self.bottom + share * (self.top - self.bottom)
        return height

    def tick(self, x: float, text: str, board: BoardView) -> Iterator[Shape]:
        """Yields a mark on the bottom axis."""
        yield Line((x, self.bottom), (x, self.bottom + 3), 1, _quiet(board), round_ends=False)
        yield Label(text, (x, self.bottom + 11), _TEXT, _quiet(board), "centre")


class Panel(Overlay):
    """An overlay that plots a board's stats in a box."""

    def __init__(self, unit: str, limits: tuple[float, float] | None, box: Box | None) -> None:
        kind, self._unit = type(self).__name__, str(unit)
        self._limits = None if limits is None else place(limits, "limits")
        if self._limits and self._limits[0] >= self._limits[1]:
            raise ValueError(f"a {kind}'s limits are its least value, and then a larger one")
        self._box = None if box is None else numbers(box, "box").tolist()
        if box is not None and (np.shape(box) != (4,) or box[2] < 100 or box[3] < 70):
            raise ValueError(
                f"a {kind}'s box is its x, y, width and height in pixels, at least 100 by 70"
            )

    def _boxes(self, board: BoardView) -> list[Box]:
        """With no box of its own, it takes the usual place that other panels cover least."""
        if self._box:
            return [tuple(self._box)]
        panels = [each for each in board._overlays if isinstance(each, Panel)]
        taken = [tuple(each._box) for each in panels if each._box]
        for each in panels[: panels.index(self) + 1]:
            if not each._box:
                taken.append(min(_usual_boxes(board), key=lambda box: _overlap(box, taken)))
        return taken[-1:]

    def _frame(
        self,
        board: BoardView,
        legend: Sequence[tuple[str, Colour]],
        rows: Sequence[float],
        limits: tuple[float, float],
        note: str = "",
    ) -> tuple[list[Shape], Plot]:
        """Returns the panel with its legend and a rule at each of `rows`, and the room to plot."""
        left, top, width, height = self._boxes(board)[0]
        ink, paper, quiet = board.colour["ink"], board.colour["background"], _quiet(board)
        centre = np.array((left + width / 2, top + height / 2))
        outline = rounded_box(width / 2, height / 2, 7.0) + centre
        shapes: list[Shape] = [
            Polygon(outline, fade(mix(paper, ink, 0.04), 0.88)),
            Stroke(outline, 1, mix(paper, ink, 0.2), closed=True),
        ]
        x, y = left + 9, top + 13
        asides = [(text, quiet) for text in (self._unit and f"({self._unit})", note) if text]
        for text, paint in [*legend, *asides]:
            room = text_size(text, _TEXT)[0]
            if x + room > left + width - 6 and x > left + 9:
                x, y = left + 9, y + _TEXT + 3
            shapes.append(Label(text, (x, y), _TEXT, paint))
            x += room + 8
        indent = max((text_size(brief(value), _TEXT)[0] for value in rows), default=0.0) + 13
        plot = Plot(left + indent, y + _TEXT + 4, left + width - 16, top + height - 20, *limits)
        for value in rows:
            level, tone = float(plot.up(value)), mix(paper, ink, 0.16 if value else 0.45)
            shapes.append(Line((plot.left, level), (plot.right, level), 1, tone, round_ends=False))
            shapes.append(Label(brief(value), (plot.left - 5, level), _TEXT, quiet, "right"))
        return shapes, plot

    def _most_rows(self, board: BoardView) -> int:
        return 4 if self._boxes(board)[0][3] > 110 else 2


def stat_of(stats: Mapping[str, ArrayLike], name: str) -> Floats:
    if name not in stats:
        raise unknown("stat", name, stats)
    return numbers(stats[name], f"the stat {quoted(name)}")


def _quiet(board: BoardView) -> Colour:
    return mix(board.colour["ink"], board.colour["background"], 0.35)


def _usual_boxes(board: BoardView) -> list[Box]:
    """The places down the right of the field, and then those down its left."""
    width = max(min(_SIZE[0], board.width - 2 * _MARGIN), 100)
    height = max(min(_SIZE[1], board.height - 2 * _MARGIN), 70)
    rows = max(int((board.height - _MARGIN) // (height + _GAP)), 1)
    return [
        (x, _MARGIN + row * (height + _GAP), width, height)
        for x in (board.width - width - _MARGIN, _MARGIN)
        for row in range(rows)
    ]


def _overlap(box: Box, others: Sequence[Box]) -> float:
    """The largest area that a box shares with any one of the others."""
    x, y, width, height = box
    areas = (
        max(min(x + width, left + across) - max(x, left), 0)
        * max(min(y + height, top + down) - max(y, top), 0)
        for left, top, across, down in others
    )
    return max(areas, default=0.0)
