"""A run that is driven by hand, and that can change its colours without starting again.

New colours are put into the running board at once. But a board may have mixed the old ones into
things of its own, as `cloth` weaves its pattern. So a twin is built in the new colours, is given
the same input at the same steps, and takes the run's place once it has caught up.
"""

import json
import time
import zlib
from collections import deque
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from verletcli.board.loader import LoadedBoard
from verletcli.board.simulation import Simulation
from verletcli.options.source import Options
from verletcli.playing.notes import RecentWarnings
from verletcli.pointer.commands import Action, Script, SourceLine
from verletcli.pointer.script import parse


class _Journal:
    """Lists of plain values, in order. They are compressed, since a run may last for hours."""

    def __init__(self) -> None:
        self._packer, self._packed = zlib.compressobj(), bytearray()

    def add(self, *entry: object) -> None:
        self._packed += self._packer.compress(f"{json.dumps(entry)}\n".encode())

    def __iter__(self) -> Iterator[list[Any]]:
        text = zlib.decompress(self._packed + self._packer.copy().flush())
        return map(json.loads, BytesIO(text))


class LiveRun(Simulation):
    """A simulation that takes input between its steps, and keeps a journal of it."""

    def __init__(
        self, found: LoadedBoard, options: Options, script: Script, warnings: RecentWarnings
    ) -> None:
        self._start, self._warnings = (options, script), warnings
        self.journal = _Journal()
        self.twin: Twin | None = None
        super().__init__(found, options, script)

    def give(self, kind: str, *words: str) -> None:
        """Gives it lines to `play`, a parameter to `set`, overlays to `show`, or a `takeover`."""
        if kind == "play":
            self.player.append(parse("\n".join(words), "the take"))
        elif kind == "set":
            self.act(Action(SourceLine("the page", 0, ""), "set", *words))
        elif kind == "show":
            self.show(words)
        else:
            self.player.drop_script()
        self.journal.add(self.steps, kind, *words)
        if self.twin:
            self.twin.inputs.append([self.steps, kind, *words])

    def start_twin(self) -> None:
        """Builds the board again in the present colours, as a twin that has yet to catch up."""
        self.twin, (options, script) = None, self._start
        options = options.in_colours_of(self.options)
        self.twin = Twin(self, LiveRun(self._found.afresh(), options, script, self._warnings))

    def _build(self) -> None:
        self._warnings.forget("show", "run")
        with self._warnings.about("build"):
            super()._build()


class Twin:
    """A second `run` of a board, which goes through all that the first has done."""

    def __init__(self, first: LiveRun, run: LiveRun) -> None:
        self._first, self.run = first, run
        self.inputs = deque(first.journal)
        self._lag = first.steps

    def catch_up(self, seconds: float) -> bool:
        """Works for about that long, but always gains a step. Returns whether it has caught up."""
        run, goal, deadline = self.run, self._first.steps, time.monotonic() + seconds
        while True:
            while self.inputs and self.inputs[0][0] == run.steps:
                run.give(*self.inputs.popleft()[1:])
            if run.steps == goal:
                run.options = self._first.options
                return True
            if goal - run.steps < self._lag and time.monotonic() >= deadline:
                self._lag = goal - run.steps
                return False
            run.run_to(run.steps + 1)
