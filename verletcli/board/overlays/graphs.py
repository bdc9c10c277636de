"""The live graph of a board's stats."""

import re
from collections.abc import Iterator, Mapping
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.overlay_base import BoardView, Box
from verletcli.board.overlays.panels import Panel, stat_of
from verletcli.board.overlays.subjects import lightness, paints_of
from verletcli.board.solid_renderer import BodyColours
from verletcli.drawing import colours
from verletcli.drawing.chart import round_step, ticks
from verletcli.drawing.colours import Colour, mix
from verletcli.drawing.shapes import Circle, Shape, Stroke
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError, notice
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import Floats, total
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.validation import number

_COLOURS = (colours.AMBER, colours.SKY, colours.ROSE, colours.TEAL, colours.VIOLET, colours.CORAL)
# Colours that differ by less than this in each channel, out of 255, are taken for the same.
_ALIKE = 48
# Values that all lie this near 0 are rounding errors, and no axis is fitted to them.
_NOISE = 1e-9


class Graph(Panel):
    """A live graph of some of a board's `stats` against time. Pass it to the board's `add`.

    A line takes the colour of the solid whose `name` is in its stat's name, as in "ada_speed". Only
    a solid's first line does, so that lines can be told apart. On a board with one loose solid, a
    graph of one stat takes that solid's colour.

    Args:
        *stats: The names of the stats to plot. By default it has them all.
        unit: What they are measured in, such as "m/s". A scene in metres has its energy in "J". For
            the energy of a scene in pixels, "J" is dropped with a warning.
        seconds: How much time it spans, by default the board's duration. After that, it scrolls.
        limits: The least and the most value that it shows. By default they grow to fit, and hold 0.
        box: Its x, y, width and height in the field. By default, graphs and histograms stack down
            the right side and then down the left.
    """

    def __init__(
        self,
        *stats: str,
        unit: str = "",
        seconds: float | None = None,
        limits: tuple[float, float] | None = None,
        box: Box | None = None,
    ) -> None:
        if not all(isinstance(name, str) for name in stats):
            raise TypeError('a Graph takes the names of stats, as in Graph("energy")')
        super().__init__(unit, limits, box)
        self._names = list(stats)
        self._seconds = None if seconds is None else number(seconds, "seconds", 0.1, 600)
        # How many lines each stat has.
        self._widths: list[int] = []
        # By its number, the solid that a stat is about.
        self._solids: dict[int, Solid] = {}
        self._first_paints: list[Colour] = []

    def _read(self, board: BoardView) -> Mapping[str, ArrayLike]:
        return board.stats()

    def _span(self, board: BoardView) -> float:
        return self._seconds or min(float(board._declared_duration), 600.0)

    def _shows_energy(self, board: BoardView) -> bool:
        names = " ".join(self._names or self._read(board)).lower()
        return self._unit == "J" or bool(re.search("energy|kinetic|potential", names))

    def _watch(self, board: BoardView) -> None:
        """Records a row of the time and each value. The first two rows are the least and most."""
        stats = self._read(board)
        self._names = self._names or list(stats)
        if not self._names:
            raise VerletError("a Graph needs the board to have stats")
        values = [stat_of(stats, name).ravel() for name in self._names]
        row, known = np.concatenate(([board.time], *values)), self._memory
        # Zeros tell nothing of what is plotted, so this waits for the first other value.
        if not (known.size and known[:2, 1:].any()):
            self._correct_unit(row[1:], board)
        if not known.size:
            self._widths, self._memory = [len(each) for each in values], np.array([row] * 3)
            self._solids = _solids_named_in(self._names, board)
            self._first_paints = paints_of(list(self._solids.values()), board)
        elif [len(each) for each in values] != self._widths:
            raise VerletError("a stat in a Graph must keep the same length")
        elif not _stands_still(board):
            recent = known[2:][known[2:, 0] > board.time - self._span(board) - board.dt / 2]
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
        (least, most), paints = self._memory[:2, 1:], self._paints(board)
        low, high = self._limits or (least.min(initial=0.0), most.max(initial=0.0))
        if not self._limits and high - low < _NOISE:
            low = high = 0.0
        # A rounding error beyond a tick is no reason for another.
        slack = (high - low) * 0.004
        first = low if self._limits else min(low + slack, 0)
        rows = ticks(first, high - slack, self._most_rows(board))
        low, high = self._limits or (rows[0], rows[-1])
        legend = list(zip(self._names, paints, strict=True))
        frame, plot = self._frame(board, legend, [v for v in rows if low <= v <= high], (low, high))
        yield from frame

        times, values, span = self._memory[2:, 0], self._memory[2:, 1:], self._span(board)
        start, width = max(float(times[-1]) - span, 0.0), plot.right - plot.left

        def across(time: Floats | float) -> Floats:
            return plot.left + np.maximum(np.subtract(time, start), 0) / span * width

        step = round_step(span, 4 if width > 150 else 2)
        for tick in range(-int(-start // step), int((start + span + 1e-9) // step) + 1):
            time = float(tick * step)
            yield from plot.tick(float(across(time)), f"{time:g} s", board)
        for column, paint in zip(
            values.T, np.repeat(paints, self._widths, axis=0).tolist(), strict=True
        ):
            line = pairs(across(times), plot.up(column))
            yield Stroke(line, 1.8, tuple(paint))
            yield Circle(line[-1], 2.6, tuple(paint))

    def _paints(self, board: BoardView) -> list[Colour]:
        """Each stat's colour: its solid's, or else the next usual one that no other is like."""
        ink, paper = board.colour["ink"], board.colour["background"]
        own: dict[int, Colour] = {}
        for (index, solid), first in zip(self._solids.items(), self._first_paints, strict=True):
            # A solid that has left its scene no longer has a place in the cycle of colours.
            paint = paints_of([solid], board)[0] if solid._host else first
            if paint[3]:
                is_faint = abs(lightness(paint) - lightness(paper)) < 0.15
                own[index] = mix((*paint[:3], 255), ink, 0.4 * is_faint)
        usual = [BodyColours(board.colour).of(None, themed) for themed in _COLOURS]
        unused = [
            paint
            for paint in usual
            if all(np.abs(np.subtract(paint, each)).max() >= _ALIKE for each in own.values())
        ]
        spare = cycle(unused or usual)
        return [own.get(index) or next(spare) for index in range(len(self._names))]


def _solids_named_in(names: list[str], board: BoardView) -> dict[int, Solid]:
    """Finds the solid whose name is in each stat's, as "Ada" is in "Ada's speed".

    A solid goes to its first stat only, so that two lines can be told apart. If there is one stat
    and one loose solid, they belong together whatever their names.
    """
    solids = [solid for scene in board._added_scenes for solid in scene.solids]
    loose = [solid for solid in solids if not is_immovable(solid)]
    if len(names) == len(loose) == 1:
        return {0: loose[0]}
    # The longest names come first, so that "red ball" is not taken for "ball".
    named = sorted((s for s in solids if s.name), key=lambda solid: -len(solid.name or ""))
    found: dict[int, Solid] = {}
    for index, name in enumerate(names):
        solid = next((each for each in named if _words(each.name or "") in _words(name)), None)
        if solid and solid not in found.values():
            found[index] = solid
    return found


def _words(name: str) -> str:
    """A name's words in lower case, with a space on either side of each."""
    return " ".join(["", *(re.findall(r"[^\W_]+", name.lower()) or [name]), ""])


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
