"""One board being played: its settings, its run, and the take that is being made or replayed."""

import re
import warnings
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal

from verletcli.board.loader import LoadedBoard
from verletcli.board.simulation import Simulation
from verletcli.errors import VerletError
from verletcli.options.source import Options, check_options
from verletcli.playing.takes import (
    CLIP_ENDINGS,
    LEAVE,
    PointerInput,
    Recorder,
    Take,
    drop_unknown,
    open_take,
    restore,
    rounded_duration,
    settings_from,
)
from verletcli.pointer.commands import Action, SourceLine, length, run_length
from verletcli.pointer.script import ScriptText, parse
from verletcli.sources.opening import find_board
from verletcli.support.text import read_text
from verletcli.values import real_path, seconds

Mode = Literal["free", "recording", "replaying"]
_MOST_WARNINGS = 6


class RecentWarnings:
    """The last few warnings, kept for the page, since the player is not watching the terminal."""

    def __init__(self) -> None:
        self.kept: deque[str] = deque(maxlen=_MOST_WARNINGS)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keeps each new warning that is given inside it, and still shows it as usual."""
        show = warnings.showwarning

        def keep(message: Warning | str, *details: Any, **more: Any) -> None:
            if str(message) not in self.kept:
                self.kept.append(str(message))
                show(message, *details, **more)

        # Entering this also makes Python forget which warnings it has already given.
        with warnings.catch_warnings():
            warnings.showwarning = keep
            yield

    def clear(self) -> None:
        """Forgets the warnings after a change. One that still applies will be given again."""
        self.kept.clear()


class Session:
    """A board with its settings, its running simulation and its take.

    While there is an `error`, there is no `run`. Any restart tries again.
    """

    def __init__(self, board: str, given: Mapping[str, Any]) -> None:
        self.warnings = RecentWarnings()
        with self.warnings.collecting():
            options = check_options(given)
        self.board, self.own_board = board, board
        # The settings that it was started with, which win over a take's, and those in use.
        self._typed, self.given = settings_from(given), settings_from(given)
        self.take = open_take(options.script) if options.script else None
        # Why a recording ended that the user did not stop. It waits here until a page is told.
        self.interruption: str | None = None
        self.loaded: LoadedBoard | None = None
        self.run: Simulation | None = None
        self.error: VerletError | None = None
        self.mode: Mode = "free"
        # True once the user's pointer has replaced the demo's or the take's.
        self.has_taken_over = False
        # All that the board and its take have been seen to read.
        self.files: set[Path] = set()
        self._lines: list[str] = []
        self._recorder, self._end = Recorder(options.dt, 0), 0
        with self.warnings.collecting():
            self.restart("replaying" if self.take else "free", is_strict=True)

    def restart(self, mode: Mode, *, is_strict: bool = False) -> None:
        """Loads and builds the board again. Unless `is_strict`, drops settings that it lacks."""
        self.mode, self.run, self.error, self.has_taken_over = mode, None, None, mode == "recording"
        take = self.take if mode != "free" else None
        with self.catching_errors():
            if self.board.lower().endswith(".py"):
                self.files.add(Path(self.board))
            self.loaded = loaded = find_board(self.board, Path())
            # Only now, since the board may have been broken when the take was opened.
            self._restore(loaded)
            if not is_strict:
                drop_unknown(self.given, loaded)
            options = check_options(self.given).for_pictures()
            if take and mode == "replaying":
                self._replay(loaded, options, take)
            else:
                self.run = Simulation(loaded, options, ())
            self._recorder = Recorder(options.dt, 0)

    def redraw(self) -> None:
        """Rebuilds the board in new colours. A recording goes on from where it was."""
        if self.mode == "recording" and self.run:
            recorder, steps = self._recorder, self.run.steps
            self.restart("recording")
            with self.catching_errors():
                if self.run:
                    self.run.player.append(parse("\n".join(self._lines), "the take"))
                    self.run.run_to(steps)
                    self._recorder = recorder
        else:
            self.restart(self.mode)

    def choose_board(self, board: str) -> None:
        self.board, self.take, self.files = board, None, set()
        self.given |= {"set": {}, "colour": {}}
        self._typed |= {"set": {}, "colour": {}}
        self.restart("free")

    def reload(self) -> None:
        """Starts again after a file has changed, and follows any edit of the take."""
        self.stop_recording("the board was loaded again")
        self.warnings.clear()
        take = self.take
        try:
            if take and take.file and (text := read_text(take.file)) != take.text:
                self.take = edited = open_take(ScriptText(text, take.file))
                # What was tuned on the page stays, unless the saved settings were edited.
                if edited.header == take.header:
                    edited.settings, edited.restored = take.settings, take.restored
        except VerletError as error:
            self.run, self.error = None, error
        else:
            self.restart("replaying" if take else "free")

    def record(self) -> None:
        if not self.run:
            raise VerletError("mend the board before you record")
        # The first line sends the demo's pointer away, so that the board waits for the user.
        self.take, self._lines = Take(""), [LEAVE.line]
        self.restart("recording")
        if self.run:
            self.run.player.append(parse(LEAVE.line, "the take"))

    def stop_recording(self, because: str | None = None) -> None:
        """Ends any recording. `because` tells the page why, if the user did not stop it."""
        if self.mode == "recording" and self.take:
            last = self._recorder.last_lines(self.run.steps if self.run else self._recorder.clock)
            self.take.text = "\n".join([*self._lines, *last, ""])
            self.take.duration = rounded_duration(self._recorder.clock * self._recorder.dt)
            self.mode, self._lines = "free", []
            if because:
                self.interruption = f"The recording ended because {because}. The take is kept."

    def pending_settings(self) -> dict[str, Any]:
        """The parameters that were changed in a recording, and that its next step will set."""
        run, pending = self.run, self._recorder.settings.items()
        return {name: run.checked(name, value, Path()) for name, value in pending} if run else {}

    def point(self, action: PointerInput, is_paused: bool) -> None:
        """Queues pointer input. The first takes over from the demo, or from a replay."""
        if not self.run:
            return
        if not self.has_taken_over:
            self.run.player.drop_script()
            self.mode, self.has_taken_over = "free", True
            self._recorder = Recorder(self.run.options.dt, self.run.steps)
            self._recorder.add(LEAVE, is_paused)
        self._recorder.add(action, is_paused)

    def set_parameter(self, name: str, value: str) -> None:
        run = self.run
        checked = run.checked(name, value, Path()) if run else None
        if self.mode == "recording":
            # It belongs to the take, so the next one starts as this one did.
            self._recorder.set(name, value)
            return
        if name == "reduced_motion":
            self.given[name] = value == "on" or None
        elif run and checked == run.defaults[name]:
            self.given["set"].pop(name, None)
        else:
            self.given["set"][name] = value
        if run and name != "reduced_motion" and not isinstance(checked, Path):
            with self.catching_errors():
                run.act(Action(SourceLine("the page", 0, ""), "set", name, value))
        else:
            self.restart(self.mode)

    def step(self, steps_due: int) -> None:
        if self.mode == "replaying" and self.run and self.run.steps >= self._end:
            self.restart("replaying")
        elif run := self.run:
            with self.catching_errors():
                if lines := self._recorder.lines_for(run.steps + 1, steps_due):
                    run.player.append(parse("\n".join(lines), "the take"))
                    self._lines += lines if self.mode == "recording" else ()
                run.run_to(run.steps + 1)

    @contextmanager
    def catching_errors(self) -> Iterator[None]:
        """Turns a failure of the board into `error`, and notes the files that it has read."""
        try:
            yield
        except VerletError as error:
            self.stop_recording("the board failed")
            self.run, self.error = None, error
            # A neighbour that failed as it was imported is known only by this.
            if place := re.match(r"(.+?\.py):\d+: ", str(error)):
                self.files.add(Path(place[1]))
        finally:
            self.files |= self.loaded.files() if self.loaded else set()
            self.files |= self.run.files if self.run else set()

    def watched(self) -> frozenset[Path]:
        script = [self.take.file] if self.take and self.take.file else []
        return frozenset(map(real_path, (*self.files, *script)))

    def is_affected_by(self, saved: set[Path]) -> bool:
        """Whether these files call for a reload. Any .py file may mend a broken board."""
        script = self.take and self.take.file
        # Saving a take is not a reason to start again.
        if self.take and script and not self.error:
            with suppress(VerletError):
                saved = (
                    saved - {real_path(script)} if read_text(script) == self.take.text else saved
                )
        return bool(saved & self.watched() or (self.error and ".py" in {f.suffix for f in saved}))

    def _replay(self, loaded: LoadedBoard, options: Options, take: Take) -> None:
        text = ScriptText(take.text, take.file)
        script = parse(text.text, text.name)
        self.run = Simulation(loaded, options.changed(script=text), script)
        default = run_length(loaded.board._declared_duration, length(script))
        duration = seconds(take.duration or default, "the take's length")
        self._end = max(duration // options.dt, 1)

    def _restore(self, loaded: LoadedBoard) -> None:
        take = self.take
        if not take or not take.header or take.settings is not None:
            return
        self.given, words = restore(take.header, take.file, loaded, self._typed)
        take.settings = deepcopy(self.given)
        if take.duration:
            words.append(f"length {take.duration} s")
        if take.file:
            words.append(f"name “{take.file.stem}”")
        if take.header.ending in CLIP_ENDINGS:
            words.append(f"format {take.header.ending}")
        if take.header.has_sound:
            words.append("sound")
        take.restored = f"Restored from {take.file or 'the script'}: {', '.join(words) or 'moves'}."
