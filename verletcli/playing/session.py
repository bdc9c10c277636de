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
    Gesture,
    Scribe,
    Take,
    drop_unknown,
    duration_of,
    opened,
    restore,
    settings_from,
)
from verletcli.pointer.commands import Action, SourceLine, length, run_length
from verletcli.pointer.script import ScriptText, parse
from verletcli.sources.opening import find_board
from verletcli.support.text import read_text
from verletcli.values import real_path, seconds

# MERGED playing.notices
# Keeps warnings for the page, since whoever is playing is not looking at the terminal.


_MOST_KEPT = 6


class Notices:
    def __init__(self) -> None:
        self.kept: deque[str] = deque(maxlen=_MOST_KEPT)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Each new warning still goes where it would have gone."""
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
        """For after a change. A warning that still applies will be given again."""
        self.kept.clear()


# MERGED playing.session
# One board being played: its settings, its run, and the take that is being made or replayed.


Mode = Literal["free", "recording", "replaying"]


class Session:
    """While there is an `error`, there is no `run`. Any restart tries again."""

    def __init__(self, board: str, given: Mapping[str, Any]) -> None:
        self.notices = Notices()
        with self.notices.collecting():
            options = check_options(given)
        self.board, self.own_board = board, board
        # Those that it was started with, which win over a take's; and those that are in use.
        self._typed, self.given = settings_from(given), settings_from(given)
        self.take = opened(options.script) if options.script else None
        # Why a recording ended that the user did not stop. It waits here until a page is told.
        self.interruption: str | None = None
        self.found: LoadedBoard | None = None
        self.run: Simulation | None = None
        self.error: VerletError | None = None
        self.mode: Mode = "free"
        self.is_touched = False
        # All that the board and its take have been seen to read.
        self.files: set[Path] = set()
        self._lines: list[str] = []
        self._scribe, self._end = Scribe(options.dt, 0), 0
        with self.notices.collecting():
            self.restart("replaying" if self.take else "free", is_strict=True)

    def restart(self, mode: Mode, *, is_strict: bool = False) -> None:
        """Unless it `is_strict`, settings that an edited board no longer has are dropped."""
        self.mode, self.run, self.error, self.is_touched = mode, None, None, mode == "recording"
        take = self.take if mode != "free" else None
        with self.guarded():
            if self.board.lower().endswith(".py"):
                self.files.add(Path(self.board))
            self.found = found = find_board(self.board, Path())
            # Only now, since the board may have been broken when the take was opened.
            self._restore(found)
            if not is_strict:
                drop_unknown(self.given, found)
            options = check_options(self.given).for_pictures()
            if take and mode == "replaying":
                self._replay(found, options, take)
            else:
                self.run = Simulation(found, options, ())
            self._scribe = Scribe(options.dt, 0)

    def redraw(self) -> None:
        """After a change of colours, which a board may use as it is built."""
        if self.mode == "recording" and self.run:
            scribe, steps = self._scribe, self.run.steps
            self.restart("recording")
            with self.guarded():
                if self.run:
                    self.run.player.append(parse("\n".join(self._lines), "the take"))
                    self.run.run_to(steps)
                    self._scribe = scribe
        else:
            self.restart(self.mode)

    def choose(self, board: str) -> None:
        self.board, self.take, self.files = board, None, set()
        self.given |= {"set": {}, "colour": {}}
        self._typed |= {"set": {}, "colour": {}}
        self.restart("free")

    def reload(self) -> None:
        self.stop_recording("the board was loaded again")
        self.notices.clear()
        take = self.take
        try:
            if take and take.file and (text := read_text(take.file)) != take.text:
                self.take = edited = opened(ScriptText(text, take.file))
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
        # The first line sends the demo's pointer away, so that the board waits for the hand.
        self.take, self._lines = Take(""), [LEAVE.line]
        self.restart("recording")
        if self.run:
            self.run.player.append(parse(LEAVE.line, "the take"))

    def stop_recording(self, because: str | None = None) -> None:
        """`because` is for the page, if it was not the user who stopped it."""
        if self.mode == "recording" and self.take:
            last = self._scribe.last_lines(self.run.steps if self.run else self._scribe.clock)
            self.take.text = "\n".join([*self._lines, *last, ""])
            self.take.duration = duration_of(self._scribe.clock * self._scribe.dt)
            self.mode, self._lines = "free", []
            if because:
                self.interruption = f"The recording ended because {because}. The take is kept."

    def waiting_settings(self) -> dict[str, Any]:
        """Those that were changed in a recording, and that its next step will use."""
        run, waiting = self.run, self._scribe.settings.items()
        return {name: run.checked(name, value, Path()) for name, value in waiting} if run else {}

    def touch(self, gesture: Gesture, is_paused: bool) -> None:
        """The first touch takes over from the demo, or from the take that is playing."""
        if not self.run:
            return
        if not self.is_touched:
            self.run.player.drop_script()
            self.mode, self.is_touched = "free", True
            self._scribe = Scribe(self.run.options.dt, self.run.steps)
            self._scribe.make(LEAVE, is_paused)
        self._scribe.make(gesture, is_paused)

    def adjust(self, name: str, value: str) -> None:
        run = self.run
        checked = run.checked(name, value, Path()) if run else None
        if self.mode == "recording":
            # It belongs to the take, so the next one starts as this one did.
            self._scribe.set(name, value)
            return
        if name == "reduced_motion":
            self.given[name] = value == "on" or None
        elif run and checked == run.defaults[name]:
            self.given["set"].pop(name, None)
        else:
            self.given["set"][name] = value
        if run and name != "reduced_motion" and not isinstance(checked, Path):
            with self.guarded():
                run.act(Action(SourceLine("the page", 0, ""), "set", name, value))
        else:
            self.restart(self.mode)

    def step(self, steps_due: int) -> None:
        if self.mode == "replaying" and self.run and self.run.steps >= self._end:
            self.restart("replaying")
        elif run := self.run:
            with self.guarded():
                if lines := self._scribe.lines_for(run.steps + 1, steps_due):
                    run.player.append(parse("\n".join(lines), "the take"))
                    self._lines += lines if self.mode == "recording" else ()
                run.run_to(run.steps + 1)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except VerletError as error:
            self.stop_recording("the board failed")
            self.run, self.error = None, error
            # A neighbour that failed as it was imported is known only by this.
            if place := re.match(r"(.+?\.py):\d+: ", str(error)):
                self.files.add(Path(place[1]))
        finally:
            self.files |= self.found.files() if self.found else set()
            self.files |= self.run.files if self.run else set()

    def watched(self) -> frozenset[Path]:
        script = [self.take.file] if self.take and self.take.file else []
        return frozenset(map(real_path, (*self.files, *script)))

    def is_affected_by(self, saved: set[Path]) -> bool:
        """A board that is broken may be waiting for a neighbour that did not exist."""
        script = self.take and self.take.file
        # Saving a take is not a reason to start again.
        if self.take and script and not self.error:
            with suppress(VerletError):
                saved = (
                    saved - {real_path(script)} if read_text(script) == self.take.text else saved
                )
        return bool(saved & self.watched() or (self.error and ".py" in {f.suffix for f in saved}))

    def _replay(self, found: LoadedBoard, options: Options, take: Take) -> None:
        text = ScriptText(take.text, take.file)
        script = parse(text.text, text.name)
        self.run = Simulation(found, options.changed(script=text), script)
        default = run_length(found.board._declared_duration, length(script))
        duration = seconds(take.duration or default, "the take's length")
        self._end = max(duration // options.dt, 1)

    def _restore(self, found: LoadedBoard) -> None:
        take = self.take
        if not take or not take.header or take.settings is not None:
            return
        self.given, words = restore(take.header, take.file, found, self._typed)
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
