"""A board as a source. It is simulated in this process, and its frames are drawn in parallel."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from verletcli.board.loader import LoadedBoard, blaming
from verletcli.board.parameters import paths_in
from verletcli.board.simulation import Simulation
from verletcli.board.theme_choice import in_best_theme
from verletcli.drawing.view import DisplayList
from verletcli.errors import VerletError
from verletcli.options.declarations import BOARD
from verletcli.options.source import Options
from verletcli.pointer.commands import Action, written
from verletcli.sources.source import Frames, Source
from verletcli.support.hashing import digest
from verletcli.support.terminal import progress
from verletcli.support.text import composed, read_text
from verletcli.support.workers import ordered_map

# The input under which a baseline records a theme that the board chose, unless that is dark.
CHOSEN_THEME = "chosen theme"

# What all the workers together may use, and roughly what one needs.
_WORKER_MEMORY = 530_000_000
_BYTES_A_WORKER, _BYTES_A_PIXEL, _BYTES_A_POINT = 60_000_000, 24, 1000


class BoardSource(Source):
    kind = BOARD
    paints_background = True

    def __init__(self, name: str, found: LoadedBoard, options: Options) -> None:
        super().__init__(name, options)
        self.found, self.duration = found, found.board._declared_duration
        # Called with the simulation at the start, and after every step.
        self.watch: Callable[[Simulation], None] | None = None
        self._latest = in_best_theme(Simulation(found, options, self.script), self._start_again)
        self._is_unused = True
        self.options = options.settled_on(self._latest.options.theme)

    def _start_again(self, options: Options) -> Simulation:
        self.found = self.found.afresh()
        return Simulation(self.found, options, self.script)

    def simulation(self) -> Simulation:
        """Returns a simulation of the board that has taken no steps."""
        if not self._is_unused:
            self._latest = self._start_again(self.options)
        self._is_unused = False
        return self._latest

    @property
    def board(self) -> object:
        return self._latest.board

    def files(self) -> set[Path]:
        return super().files() | self.found.files() | self._latest.files

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        run = self.simulation()
        canvas = run.canvas()
        width, height = canvas.size
        needs = _BYTES_A_WORKER + _BYTES_A_PIXEL * width * height * (1 + self.transparent)
        most = _WORKER_MEMORY // (needs + _BYTES_A_POINT * len(run.points()))
        with blaming(self.found.file):
            yield from ordered_map(
                canvas.draw_list, self._shots(run, times), len(times), jobs, most=most
            )

    def inputs(self) -> dict[str, object]:
        run = self._latest if self._is_unused else self.simulation()
        found = super().inputs()
        if self.options.theme == "light" and not self.options.given & {"theme", "background"}:
            found[CHOSEN_THEME] = self.options.theme
        settings = run.settings()
        found |= {f"set {name}": _stand_in(settings.get(name)) for name in self.options.set}
        for command in written(self.script):
            if isinstance(command, Action) and command.kind == "set":
                value = run.checked_in_script(command)
                if paths_in(value):
                    found[f"script file {command.value}"] = _stand_in(value)
        return found

    def _shots(self, run: Simulation, times: Sequence[Fraction]) -> Iterator[DisplayList]:
        if self.watch:
            self.watch(run)
        with progress(self.name, run.steps_by(times[-1])) as report:
            for time in times:
                for step in range(run.steps + 1, run.steps_by(time) + 1):
                    run.run_to(step)
                    report(step)
                    if self.watch:
                        self.watch(run)
                yield run.display_list()


def _stand_in(value: object) -> object:
    """A parameter as a baseline records it: a file by its hash, and text by its words' hash."""
    return " ".join(map(_hash_of, paths_in(value))) or value


def _hash_of(file: Path) -> str:
    try:
        return digest(" ".join(composed(read_text(file)).split()).encode())
    except VerletError:
        return digest(file.read_bytes())
