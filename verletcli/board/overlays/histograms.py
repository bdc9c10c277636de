"""The live histogram of a stat that is a list."""

from collections.abc import Iterator

import numpy as np

from verletcli.board.overlay_base import BoardView, Box
from verletcli.board.overlays.panels import Panel, stat_of
from verletcli.board.solid_renderer import BodyColours
from verletcli.drawing import colours
from verletcli.drawing.chart import brief, round_step, ticks
from verletcli.drawing.shapes import Polygon, Shape
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError, quoted
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import exp
from verletcli.physics.validation import count

# By default there are at most this many bins, and each is a round number wide.
_MOST_BINS = 25
# The scale of counts forgets a peak over this many seconds, and shrinks when it is this empty.
_FORGETTING, _EMPTIEST = 0.5, 0.45


class Histogram(Panel):
    """A live histogram of one of a board's `stats` that is a list. Pass it to the board's `add`.

    The bars are the counts at that step, and the list may change its length. The scale of counts
    follows the tallest bar.

    Args:
        stat: The name of the stat.
        bins: How many bars it has. By default there are at most 25, each a round number wide.
        unit: What the values are measured in, such as "m/s".
        limits: The least and most values that it counts. By default they grow to fit, and hold 0.
            The legend says how many values lie outside them.
        box: Its x, y, width and height in the field. By default it is placed as a `Graph` is.
    """

    def __init__(
        self,
        stat: str,
        *,
        bins: int | None = None,
        unit: str = "",
        limits: tuple[float, float] | None = None,
        box: Box | None = None,
    ) -> None:
        if not isinstance(stat, str):
            raise TypeError('a Histogram takes the name of a stat, as in Histogram("speeds")')
        super().__init__(unit, limits, box)
        self._stat, self._bins = stat, None if bins is None else count(bins, "bins", 1, 500)

    def _watch(self, board: BoardView) -> None:
        """Records five numbers, and then the count in each bin.

        They are the least and most values so far, the recent peak, the top of the scale of counts,
        and how many values are beyond the limits.
        """
        values = stat_of(board.stats(), self._stat)
        if values.ndim != 1:
            raise VerletError(f"a Histogram needs the stat {quoted(self._stat)} to be a list")
        least, most, peak, top = self._memory[:4].tolist() or [0.0] * 4
        least, most = float(values.min(initial=least)), float(values.max(initial=most))
        low, high = self._range(least, most)
        bins = self._bins or round(
            (high - low) / float(round_step(_shaved(high - low), _MOST_BINS))
        )
        inside = values[(low <= values) & (values <= high)]
        # A value on an edge belongs to the bin above it, even if rounding puts it a little below.
        which = ((inside - low) / (high - low) * bins + 1e-9).astype(np.intp)
        counts = np.bincount(np.minimum(which, bins - 1), minlength=bins)
        peak = max(float(counts.max()), peak * exp(-board.dt / _FORGETTING))
        if not _EMPTIEST * top < peak <= top:
            top = ticks(0, max(peak, 4), 4)[-1]
        self._memory = np.array((least, most, peak, top, len(values) - len(inside), *counts))

    def _range(self, least: float, most: float) -> tuple[float, float]:
        if self._limits:
            return self._limits
        marks = ticks(least, most)
        return marks[0], marks[-1]

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        if not self._memory.size:
            return
        (least, most, _, top, beyond), counts = self._memory[:5].tolist(), self._memory[5:]
        paint = BodyColours(board.colour).of(None, colours.SKY)
        rows = [row for row in ticks(0, top, self._most_rows(board)) if row <= top]
        note = f"{beyond:.0f} outside" if beyond else ""
        frame, plot = self._frame(board, [(self._stat, paint)], rows, (0, top), note)
        yield from frame
        (low, high), width = self._range(least, most), plot.right - plot.left
        for mark in ticks(low, low + _shaved(high - low), max(int(width // 30), 2)):
            if -1e-9 <= (share := (mark - low) / (high - low)) <= 1 + 1e-9:
                yield from plot.tick(plot.left + share * width, brief(mark), board)
        pitch, filled = width / len(counts), np.flatnonzero(counts)
        gap = min(0.08 * pitch, 0.75)
        xs = plot.left + pitch * filled[:, None] + (gap, gap, pitch - gap, pitch - gap)
        ys = plot.up(counts[filled, None] * (0, 1, 1, 0))
        if filled.size:
            yield Polygon(pairs(xs, ys), paint)


def _shaved(span: float) -> float:
    """A little less than a span, so that a rounding error in it does not choose a coarser step."""
    return span * (1 - 1e-9)
