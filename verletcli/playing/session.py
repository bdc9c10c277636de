"""One board being played: its settings, its run, and the take that is being made or replayed."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from verletcli import values
from verletcli.board.board import parameters_of
from verletcli.board.loader import LoadedBoard
from verletcli.board.parameters import Parameter, paths_in
from verletcli.board.scene_settings import SceneSetting
from verletcli.board.theme_choice import in_best_theme
from verletcli.drawing.colours import resolve
from verletcli.errors import VerletError, unknown
from verletcli.options.source import Options, check_options
from verletcli.playing.live import LiveRun
from verletcli.playing.notes import RecentWarnings
from verletcli.playing.takes import (
    CLIP_ENDINGS,
    LEAVE,
    Output,
    PointerInput,
    Recorder,
    Settings,
    Take,
    board_of,
    drop_unknown,
    open_take,
    restore,
    rounded_duration,
    saved_settings,
    settings_from,
)
from verletcli.pointer.commands import Script, length, run_length
from verletcli.pointer.script import ScriptText, parse
from verletcli.sources.opening import find_board
from verletcli.support.text import read_text
from verletcli.values import real_path

Mode = Literal["free", "recording", "replaying"]
# A file's name in an error: in quotes, before a colon, or as a word. The first two may hold spaces.
_FILE_NAMES = (
    re.compile(r"""['"]([^'"\n]+\.\w+)['"]"""),
    re.compile(r"(?:^|: )(?:cannot \w+ )?(.+?\.\w+)(?=[: ]|$)", re.MULTILINE),
    re.compile(r"""([^\s'"(]+\.\w+)"""),
)


class Session:
    """A board with its settings, its running simulation and its take.

    While there is an `error`, there is no `run`. Any restart tries again. With no `board`, it plays
    the one that the take was saved for.
    """

    def __init__(self, board: str | None, given: Mapping[str, Any]) -> None:
        self.warnings = RecentWarnings()
        with self.warnings.collecting(), self.warnings.about("options"):
            # The settings in use, checked. They outlast a run that fails.
            self.options = options = check_options(given)
        self.take = open_take(options.script) if options.script else None
        self.board = self.own_board = board_of(self.take) if board is None else board
        # The settings that it was started with, which win over a take's, and those in use.
        self._typed, self.given = settings_from(given), settings_from(given)
        self.output = Output(Path(self.board).stem)
        self._restore_output()
        # Why a recording ended that the user did not stop. It waits here until a page is told.
        self.interruption: str | None = None
        self.loaded: LoadedBoard | None = None
        self.run: LiveRun | None = None
        self.error: VerletError | None = None
        self.mode: Mode = "free"
        # True once the user's pointer has replaced the demo's or the take's.
        self.has_taken_over = False
        # All that the board and its take have been seen to read.
        self.files: set[Path] = set()
        # The files that are watched only until the error has gone.
        self._suspects: set[Path] = set()
        # The same as `run`, but kept when that fails.
        self._last_run: LiveRun | None = None
        self._lines: list[str] = []
        # The theme that the board chose when it last started.
        self._chosen_theme = "dark"
        self._recorder, self._script_end = Recorder(options.dt, 0), Fraction(0)
        with self.warnings.collecting():
            self.restart("replaying" if self.take else "free", is_strict=True)

    @property
    def parameters(self) -> dict[str, Parameter[Any]]:
        """The parameters that can be set, which are known even while there is an error."""
        declared = parameters_of(self.loaded.board) if self.loaded else {}
        # Only a build tells whether gravity and damping have an effect, and in what range.
        built = self._last_run.parameters if self._last_run else {}
        return {
            name: built[name] if isinstance(one, SceneSetting) else one
            for name, one in declared.items()
            if name in built or not isinstance(one, SceneSetting)
        }

    @property
    def defaults(self) -> dict[str, Any]:
        built = self._last_run.defaults if self._last_run else {}
        return {name: built.get(name, one.default) for name, one in self.parameters.items()}

    @property
    def duration(self) -> str | None:
        """The clip's length as it is typed, or None if it is left to the board and the script."""
        return self.output.length or (self.take.duration if self.take else None)

    @property
    def clip_length(self) -> Fraction | None:
        if self.duration or not self.loaded:
            return values.seconds(self.duration, "the length") if self.duration else None
        script_end = self._script_end if self.take else Fraction(0)
        return run_length(self.loaded.board._declared_duration, script_end)

    def settings_to_save(self) -> Settings:
        """All that a take saves, except for the names of its files."""
        output = self.output
        clip = {"duration": self.duration, "sound": output.has_sound or None, "out": output.ending}
        given = self.given
        # A take that names no theme is dark.
        if self._chosen_theme != "dark" and not given.keys() & {"theme", "background"}:
            given = given | {"theme": self._chosen_theme}
        return deepcopy(saved_settings(given)) | clip

    def restart(self, mode: Mode, *, is_strict: bool = False) -> None:
        """Loads and builds the board again. Unless `is_strict`, drops settings that it lacks."""
        self.mode, self.run, self.error, self.has_taken_over = mode, None, None, mode == "recording"
        self.warnings.forget("build", "show", "run")
        with self.catching_errors():
            if self.board.lower().endswith(".py"):
                self.files.add(Path(self.board))
            self.loaded = loaded = find_board(self.board, Path())
            # Only now, since the board may have been broken when the take was opened.
            self._chosen_theme = "dark"
            restored = self._restore(loaded)
            if not is_strict:
                with self.warnings.adding("edit"):
                    drop_unknown(self.given, loaded)
            options = self._check_options().for_pictures()
            script: Script = ()
            if self.take and mode == "replaying":
                text = ScriptText(self.take.text, self.take.file)
                options, script = options.changed(script=text), parse(text.text, text.name)
                self._script_end = length(script)
            first = LiveRun(loaded, options, script, self.warnings)
            run = in_best_theme(
                first, lambda other: LiveRun(loaded.afresh(), other, script, self.warnings)
            )
            if restored and run is not first:
                # The take was made in the dark theme, so its export must ask for that.
                run, self.given["theme"] = first, "dark"
                restored.settings = self.settings_to_save()
            elif options.is_theme_open:
                self._chosen_theme = run.options.theme
            self.options = self.options.settled_on(self._chosen_theme)
            self.run = self._last_run = run
            self._recorder = Recorder(options.dt, 0)

    def recolour(self, changes: Settings) -> None:
        """Changes the theme, the background or the colours, and leaves the scene as it is."""
        given = {name: value for name, value in (self.given | changes).items() if value is not None}
        with self.warnings.about("options"):
            options = check_options(given).settled_on(self._chosen_theme)
        if self.loaded:
            resolve(self.loaded.board.colours, options.theme, options.colour)
        self.given, self.options = given, options
        self.warnings.forget("run")
        if not (run := self.run):
            self.restart(self.mode)
            return
        run.recolour(options)
        # If the twin fails, the run goes on without it.
        with suppress(VerletError):
            run.start_twin()

    def catch_up(self, seconds: float) -> None:
        """Gives the run's twin that long. It takes over once it has reached the same state."""
        if not ((run := self.run) and (twin := run.twin)):
            return
        with suppress(VerletError):
            if not twin.catch_up(seconds):
                return
            # They differ if the board uses random numbers of its own, or the time of day.
            if twin.run.state_hash() == run.state_hash():
                self.run = self._last_run = twin.run
        run.twin = None

    def show(self, names: tuple[str, ...]) -> None:
        if run := self.run:
            with self.warnings.about("show"):
                run.give("show", *names)
        self.given.pop("show", None)
        if names:
            self.given["show"] = ",".join(names)
        if not run:
            self.restart(self.mode)

    def choose_board(self, board: str) -> None:
        self.board, self.loaded, self._last_run, self.files = board, None, None, set()
        self._replace_take(None)
        self.output = self.output._replace(stem=Path(board).stem)
        self.warnings.forget("edit")
        # The next board may have no scene to show overlays on.
        self.given.pop("show", None)
        self.given |= {"set": {}, "colour": {}}
        self._typed |= {"set": {}, "colour": {}}
        self.restart("free")

    def discard(self) -> None:
        self._replace_take(None)
        self.restart("free")

    def reload(self) -> None:
        """Starts again after a file has changed, and follows any edit of the take."""
        self.stop_recording("the board was loaded again")
        self.warnings.forget("edit", "export")
        take = self.take
        if take and "take" in self.warnings and take.settings == self.settings_to_save():
            # The edit may have made room for a saved setting that was left out.
            take.settings = None
        try:
            if take and take.file and (text := read_text(take.file)) != take.text:
                self.take = edited = open_take(ScriptText(text, take.file))
                # What was tuned on the page stays, unless the saved settings were edited.
                if edited.header == take.header:
                    edited.settings, edited.restored = take.settings, take.restored
                else:
                    self.warnings.forget("take")
                    self._restore_output()
        except VerletError as error:
            self.run, self.error = None, error
        else:
            self.restart("replaying" if take else "free")

    def record(self) -> None:
        if not self.run:
            raise VerletError("mend the board before you record")
        # The first line sends the demo's pointer away, so that the board waits for the user.
        self._replace_take(Take(""))
        self._lines = [LEAVE.line]
        self.restart("recording")
        if self.run:
            self.run.give("play", LEAVE.line)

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
            self.run.give("takeover")
            self.mode, self.has_taken_over = "free", True
            self._recorder = Recorder(self.run.options.dt, self.run.steps)
            self._recorder.add(LEAVE, is_paused)
        self._recorder.add(action, is_paused)

    def set_parameter(self, name: str, value: str) -> None:
        run = self.run
        checked = run.checked(name, value, Path()) if run else self._checked(name, value)
        self.warnings.forget("edit", "run")
        if self.mode == "recording":
            # It belongs to the take, so the next one starts as this one did.
            self._recorder.set(name, value)
            return
        if name == "reduced_motion":
            self.given[name] = value == "on" or None
        elif checked == self.defaults[name]:
            self.given["set"].pop(name, None)
        else:
            self.given["set"][name] = value
        if run and name != "reduced_motion" and not paths_in(checked):
            with self.catching_errors():
                run.give("set", name, value)
        else:
            self.restart(self.mode)

    def step(self, steps_due: int) -> None:
        if self.mode == "replaying" and self.run and self.run.steps >= self._last_step():
            self.restart("replaying")
        elif run := self.run:
            with self.catching_errors():
                if lines := self._recorder.lines_for(run.steps + 1, steps_due):
                    run.give("play", *lines)
                    self._lines += lines if self.mode == "recording" else ()
                run.run_to(run.steps + 1)

    @contextmanager
    def catching_errors(self) -> Iterator[None]:
        """Turns a failure of the board into `error`, and notes the files that it has read."""
        try:
            yield
        except VerletError as error:
            self.stop_recording("the board failed")
            self.files |= self.run.files if self.run else set()
            self.run, self.error = None, error
            self._suspects = self._files_named_in(error)
        finally:
            self.files |= self.loaded.files() if self.loaded else set()
            self.files |= self.run.files if self.run else set()

    def watched(self) -> frozenset[Path]:
        script = [self.take.file] if self.take and self.take.file else []
        suspects = self._suspects if self.error else ()
        return frozenset(map(real_path, (*self.files, *script, *suspects)))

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

    def _files_named_in(self, error: VerletError) -> set[Path]:
        """The files that may be at fault. One that could not be read is known only by its name."""
        given = self.given["set"]
        names = {name for pattern in _FILE_NAMES for name in pattern.findall(str(error))}
        for name, parameter in self.parameters.items():
            names.update(parameter._files_named(given.get(name)))
        folders = Path(), Path(self.board).parent
        files = (folder / name for folder in folders for name in names if name)
        return {file for file in files if "\0" not in str(file) and os.access(file.parent, os.R_OK)}

    def _checked(self, name: str, value: str) -> Any:
        """Checks a parameter's value while there is no run to do it."""
        if name == "reduced_motion":
            return values.truth(value, name)
        if not self.loaded:
            raise VerletError("mend the board before you set a parameter")
        if name not in self.parameters:
            raise unknown(f"{self.loaded.name} parameter", name, self.parameters)
        return self.parameters[name].check(value, name, Path())

    def _check_options(self) -> Options:
        with self.warnings.about("options"):
            self.options = check_options(self.given)
        return self.options

    def _last_step(self) -> int:
        return max((self.clip_length or 0) // self.options.dt, 1)

    def _replace_take(self, take: Take | None) -> None:
        self.take, self.output = take, self.output._replace(length=None)
        self.warnings.forget("take")

    def _restore_output(self) -> None:
        if (take := self.take) and (header := take.header):
            # The file's own name, as it may have been renamed since.
            stem = take.file.stem if take.file else self.output.stem
            ending = header.ending if header.ending in CLIP_ENDINGS else self.output.ending
            cut_length = header.duration if header.cut_from else None
            self.output = Output(stem, ending, header.has_sound, cut_length)

    def _restore(self, loaded: LoadedBoard) -> Take | None:
        """Takes up the settings of a take that has just been opened, and returns that take."""
        take = self.take
        if not take or not take.header or take.settings is not None:
            return None
        with self.warnings.about("take"):
            self.given, words = restore(take.header, take.file, loaded, self._typed)
        take.settings = self.settings_to_save()
        if self.duration:
            words.append(f"length {values.show(values.seconds(self.duration, 'the length'))} s")
        if take.file:
            words.append(f"name “{take.file.stem}”")
        if take.header.ending in CLIP_ENDINGS:
            words.append(f"format {take.header.ending}")
        if take.header.has_sound:
            words.append("sound")
        take.restored = f"Restored from {take.file or 'the script'}: {', '.join(words) or 'moves'}."
        return take
