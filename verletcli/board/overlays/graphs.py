"""The live graph of a board's stats."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.overlay_base import (
    BoardView,
    Overlay,
)
from verletcli.board.solid_renderer import BodyColours
from verletcli.drawing import colours
from verletcli.drawing.chart import brief, round_step, ticks
from verletcli.drawing.colours import Colour, fade, mix
from verletcli.drawing.shapes import Circle, Label, Line, Polygon, Shape, Stroke
from verletcli.drawing.text_layout import text_size
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.maths.geometry import (
    pairs,
    rounded_box,
)
from verletcli.maths.portable import Floats, total
from verletcli.physics.validation import number, numbers, place

_GRAPH_COLOURS = (
    colours.AMBER,
    colours.SKY,
    colours.ROSE,
    colours.TEAL,
    colours.VIOLET,
    colours.CORAL,
)
# In field units: the usual panel, the room round it, and the size of its text.
_GRAPH_SIZE, _GRAPH_MARGIN, _GRAPH_TEXT = (236.0, 128.0), 12.0, 10.0

Box = tuple[float, float, float, float]


class Graph(Overlay):
    """A live graph of some of a board's `stats` against time. Pass it to the board's `add`.

    Args:
        *stats: The names of the stats to plot. By default it has them all.
        unit: What they are measured in, such as "m/s". A scene in metres has its energy in "J".
        seconds: How much time it spans. After that, it scrolls.
        limits: The least and the most value that it shows. By default they grow to fit, and hold 0.
        box: Its x, y, width and height in the field. By default it is at the top right.
    """

    def __init__(
        self,
        *stats: str,
        unit: str = "",
        seconds: float = 4.0,
        limits: tuple[float, float] | None = None,
        box: Box | None = None,
    ) -> None:
        if not all(isinstance(name, str) for name in stats):
            raise TypeError('a Graph takes the names of stats, as in Graph("energy")')
        self._names, self._unit = list(stats), str(unit)
        self._seconds = number(seconds, "seconds", 0.1, 600)
        self._limits = None if limits is None else place(limits, "limits")
        if self._limits and self._limits[0] >= self._limits[1]:
            raise ValueError("a Graph's limits are its least value, and then a larger one")
        self._box = None if box is None else numbers(box, "box").tolist()
        if self._box and (np.shape(self._box) != (4,) or self._box[2] < 100 or self._box[3] < 70):
            raise ValueError("a Graph's box is its x, y, width and height, at least 100 by 70")
        # How many lines each stat has.
        self._widths: list[int] = []

    def _read(self, board: BoardView) -> Mapping[str, ArrayLike]:
        return board.stats()

    def _watch(self, board: BoardView) -> None:
        """Records a row of the time and each value. The first two rows are the least and most."""
        stats = self._read(board)
        self._names = self._names or list(stats)
        if not self._names:
            raise VerletError("a Graph needs the board to have stats")
        for name in self._names:
            if name not in stats:
                raise unknown("stat", name, stats)
        values = [numbers(stats[name], f"the stat {quoted(name)}").ravel() for name in self._names]
        row, known = np.concatenate(([board.time], *values)), self._memory
        # Zeros tell nothing of what is plotted, so this waits for the first other value.
        if not (known.size and known[:2, 1:].any()):
            self._correct_unit(row[1:], board)
        if not known.size:
            self._widths, self._memory = [len(each) for each in values], np.array([row] * 3)
        elif [len(each) for each in values] != self._widths:
            raise VerletError("a stat in a Graph must keep the same length")
        elif not _stands_still(board):
            recent = known[2:][known[2:, 0] > board.time - self._seconds - board.dt / 2]
            self._memory = np.vstack(
                (np.minimum(known[0], row), np.maximum(known[1], row), recent, row)
            )

    def _correct_unit(self, values: Floats, board: BoardView) -> None:
        """A scene's own energy is in joules if the scene is in metres, and otherwise it is not."""
        if self._unit not in ("", "J") or not board._added_scenes:
            return
        is_energy = np.isin(values, list(_energies(board).values()))
        if not is_energy[values != 0].any():
            return
        if all(scene.metre for scene in board._added_scenes):
            self._unit = "J" if is_energy.all() else self._unit
        elif self._unit:
            self._unit = ""
            notice(
                "a scene in pixels does not have its energy in joules, so the Graph shows no unit; "
                "give the scene a scale, as in Scene(metre=50)"
            )

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        if not self._memory.size:
            return
        (x, y, width, height), (least, most, *_) = self._place(board), self._memory[:2, 1:]
        ink, paper = board.colour["ink"], board.colour["background"]
        panel = rounded_box(width / 2, height / 2, 7.0) + np.array((x + width / 2, y + height / 2))
        yield Polygon(panel, fade(mix(paper, ink, 0.04), 0.7))
        yield Stroke(panel, 1, mix(paper, ink, 0.2), closed=True)
        paints = [
            BodyColours(board.colour).of(None, _GRAPH_COLOURS[n % 6])
            for n in range(len(self._names))
        ]
        legend, below = self._legend(x, y, width, paints, mix(ink, paper, 0.3))
        yield from legend
        low, high = self._limits or (least.min(initial=0.0), most.max(initial=0.0))
        # A rounding error beyond a tick is no reason for another.
        slack = (high - low) * 0.004
        rows = ticks(
            min(low + slack, 0) if not self._limits else low, high - slack, 4 if height > 110 else 2
        )
        low, high = self._limits or (rows[0], rows[-1])
        rows = [value for value in rows if low <= value <= high]
        indent = max((text_size(brief(value), _GRAPH_TEXT)[0] for value in rows), default=0.0) + 13
        plot = x + indent, below + 4, x + width - 16, y + height - 20
        yield from self._plot(plot, rows, (low, high), paints, ink, paper)

    def _place(self, board: BoardView) -> Box:
        if self._box:
            x, y, width, height = self._box
            return x, y, width, height
        earlier = board._overlays[: board._overlays.index(self)]
        above = len([each for each in earlier if isinstance(each, Graph) and not each._box])
        width = min(_GRAPH_SIZE[0], board.width - 2 * _GRAPH_MARGIN)
        return (
            board.width - width - _GRAPH_MARGIN,
            _GRAPH_MARGIN + above * (_GRAPH_SIZE[1] + 8),
            width,
            _GRAPH_SIZE[1],
        )

    def _legend(
        self, left: float, top: float, width: float, paints: list[Colour], quiet: Colour
    ) -> tuple[list[Shape], float]:
        """Returns the legend's labels, and the y of their foot."""
        x, y, labels = left + 9, top + 13, list[Shape]()
        unit = [(f"({self._unit})", quiet)] if self._unit else []
        for text, paint in [*zip(self._names, paints, strict=True), *unit]:
            room = text_size(text, _GRAPH_TEXT)[0]
            if x + room > left + width - 6 and x > left + 9:
                x, y = left + 9, y + _GRAPH_TEXT + 3
            labels.append(Label(text, (x, y), _GRAPH_TEXT, paint))
            x += room + 8
        return labels, y + _GRAPH_TEXT

    def _plot(
        self,
        box: Box,
        rows: list[float],
        limits: tuple[float, float],
        paints: list[Colour],
        ink: Colour,
        paper: Colour,
    ) -> Iterator[Shape]:
        (left, top, right, bottom), (low, high) = box, limits
        times, values = self._memory[2:, 0], self._memory[2:, 1:]
        first, quiet = max(float(times[-1]) - self._seconds, 0.0), mix(ink, paper, 0.35)

        def across(time: Floats | float) -> Floats:
            return left + np.maximum(np.subtract(time, first), 0) / self._seconds * (right - left)

        def up(value: Floats | float) -> Floats:
            return bottom + np.clip(np.subtract(value, low) / (high - low), 0, 1) * (top - bottom)

        for value in rows:
            level, tone = float(up(value)), mix(paper, ink, 0.16 if value else 0.45)
            yield Line((left, level), (right, level), 1, tone, round_ends=False)
            yield Label(brief(value), (left - 5, level), _GRAPH_TEXT, quiet, "right")
        step = round_step(self._seconds, 4 if right - left > 150 else 2)
        for tick in range(-int(-first // step), int((first + self._seconds + 1e-9) // step) + 1):
            at = float(across(float(tick * step)))
            yield Line((at, bottom), (at, bottom + 3), 1, quiet, round_ends=False)
            yield Label(
                f"{float(tick * step):g} s", (at, bottom + 11), _GRAPH_TEXT, quiet, "centre"
            )
        for column, paint in zip(
            values.T, np.repeat(paints, self._widths, axis=0).tolist(), strict=True
        ):
            line = pairs(across(times), up(column))
            yield Stroke(line, 1.8, tuple(paint))
            yield Circle(line[-1], 2.6, tuple(paint))


def _stands_still(board: BoardView) -> bool:
    """Whether reduced motion holds the scenes still, so that a graph must not scroll."""
    return board.reduced_motion and not any(scene.essential for scene in board._added_scenes)


class EnergyGraph(Graph):
    """The graph of `--show energy`."""

    def _read(self, board: BoardView) -> Mapping[str, ArrayLike]:
        return _energies(board)


def _energies(board: BoardView) -> dict[str, float]:
    kinetic = total([scene.energy(kinetic_only=True) for scene in board._added_scenes])
    whole = total([scene.energy() for scene in board._added_scenes])
    return {"kinetic": kinetic, "potential": whole - kinetic, "total": whole}
