"""Does what the page asks for. Each public method is a request of that name."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from verletcli.boards.registry import BOARDS
from verletcli.checks import values
from verletcli.drawing.colours import THEMES, parse_colour
from verletcli.errors import VerletError, unknown
from verletcli.files.staging import write_file
from verletcli.formats.registry import BY_ENDING
from verletcli.framework.board import parameters_of
from verletcli.options.source import overlay_names
from verletcli.playing.exporting import Export
from verletcli.playing.header import read_header, with_header
from verletcli.playing.pacing import Pacer
from verletcli.playing.saving import (
    CLIP_ENDINGS,
    SCRIPT_ENDING,
    existing,
    inside_folder,
    output_named,
)
from verletcli.playing.scribe import LEAVE, Gesture, moving
from verletcli.playing.session import Session
from verletcli.playing.settings import Settings
from verletcli.playing.take import Take, render_arguments
from verletcli.running.shell import quote_command


class Requests:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.pacer = Pacer()
        self.is_paused = False
        # The pixels across that the page has room for.
        self.room = 0
        self.stem, self.ending = Path(session.board).stem, CLIP_ENDINGS[0]
        # It is kept while the format is one that has no sound, and counts again for a video.
        self.wants_sound = False
        if (take := session.take) and take.header:
            # The file's own name, as it may have been renamed since.
            self.stem = take.file.stem if take.file else self.stem
            self.ending = take.header.ending if take.header.ending in CLIP_ENDINGS else self.ending
            self.wants_sound = take.header.has_sound
        self.running_export: Export | None = None
        # What to tell the page once, with the next frame.
        self.reply: dict[str, Any] = {}

    def pointer(self, event: str, x: object = 0, y: object = 0) -> None:
        session, run = self._session, self._session.run
        is_hover_enough = event == "move" and session.mode == "free" and run and not run.board.reach
        if session.is_touched or event in ("down", "aim") or is_hover_enough:
            button = [Gesture(event)] if event in ("down", "up") else []
            for gesture in [LEAVE] if event == "leave" else [moving(x, y), *button]:
                session.touch(gesture, self.is_paused)

    def set(self, name: str, value: object) -> None:
        found, text = self._session.found, str(value)
        parameter = parameters_of(found.board).get(name) if found else None
        if parameter and parameter.kind == "file":
            inside_folder(text)
        self._session.notices.clear()
        self._session.adjust(name, text)

    def colour(self, name: str, value: str) -> None:
        parse_colour(value, name)
        given = self._session.given
        (given if name == "background" else given["colour"])[name] = value
        self._session.redraw()

    def theme(self, value: str) -> None:
        if value not in THEMES:
            raise unknown("theme", str(value), THEMES)
        self._session.given["theme"] = value
        self._session.redraw()

    def guides(self, value: bool) -> None:
        self._session.given["guides"] = bool(value) or None
        if run := self._session.run:
            run.options = run.options.changed(guides=bool(value))

    def show(self, value: str) -> None:
        names = overlay_names(value, "--show")
        if run := self._session.run:
            run.show(names)
        self._session.given.pop("show", None)
        if names:
            self._session.given["show"] = ",".join(names)

    def board(self, value: str) -> None:
        if value not in (*BOARDS, self._session.own_board):
            raise unknown("board", str(value), BOARDS)
        self._session.notices.clear()
        # The next board may have no scene to show them on.
        self._session.given.pop("show", None)
        self._session.choose(value)
        self.stem = Path(value).stem
        self.pacer.sharpen()

    def defaults(self) -> None:
        self._session.stop_recording()
        self._session.notices.clear()
        self._session.given |= {"set": {}, "colour": {}}
        # A transparent background is a kind of output, which no control could bring back.
        if self._session.given.get("background") != "transparent":
            self._session.given.pop("background", None)
        self._session.restart(self._session.mode)

    def reset(self) -> None:
        if self._session.mode == "recording":
            self._session.record()
        else:
            self._session.restart(self._session.mode)

    def pause(self, value: bool) -> None:
        self.is_paused = bool(value)
        self.pacer.resume()

    def step(self) -> None:
        self.is_paused = True
        self._session.step(1)

    def speed(self, value: object) -> None:
        self.pacer.speed = float(values.within(value, "the speed", 0.01, 1))
        self.pacer.resume()

    def fit(self, value: object) -> None:
        self.room = values.whole(value, "a width", 0, 99_999)

    def record(self) -> None:
        self._session.record()
        self.pause(False)

    def replay(self) -> None:
        self._session.stop_recording()
        self._session.restart("replaying" if self._session.take else "free")
        self.pause(False)

    def discard(self) -> None:
        self._session.take = None
        self._session.restart("free")

    def name(self, stem: str, ending: str) -> None:
        if ending not in CLIP_ENDINGS:
            raise unknown("format", str(ending), CLIP_ENDINGS)
        self.stem, self.ending = str(stem), ending

    def sound(self, value: bool) -> None:
        self.wants_sound = bool(value)

    def save(self, replacing: list[str]) -> None:
        if not (take := self._session.take):
            raise VerletError("there is no take to save; record one first")
        if self._session.mode == "recording":
            self.replay()
        script = output_named(self.stem, SCRIPT_ENDING)
        if self._may_write([script], replacing, "save"):
            self._write_script(take, script)
            self.reply = {"notice": f"wrote {script}"}

    def export(self, replacing: list[str]) -> None:
        if self.running_export:
            raise VerletError(f"{self.running_export.out} is still being written")
        if self._session.mode == "recording":
            self.replay()
        take, out = self._session.take, output_named(self.stem, self.ending)
        unsaved = [output_named(self.stem, SCRIPT_ENDING)] if take and self._is_behind(take) else []
        if self._may_write([*unsaved, out], replacing, "export"):
            if take and unsaved:
                self._write_script(take, unsaved[0])
            self.running_export = Export(self._arguments(), out)

    @property
    def command(self) -> str:
        try:
            return quote_command(["verletcli", *self._arguments()])
        except VerletError:
            return ""

    @property
    def can_have_sound(self) -> bool:
        return BY_ENDING[self.ending].is_video

    def _is_behind(self, take: Take) -> bool:
        """Whether its file would bring back another clip. A script of the user's own never is."""
        if take.settings is None:
            return not take.file
        return not take.file or _rendered(take.settings) != _rendered(self._session.given)

    def _arguments(self) -> list[str]:
        take = self._session.take
        script = (take.file or output_named(self.stem, SCRIPT_ENDING)) if take else None
        return render_arguments(self._session.board, self._options(script))

    def _options(self, script: Path | None) -> dict[str, Any]:
        take = self._session.take
        return _rendered(self._session.given) | {
            "script": script,
            "duration": take and take.duration,
            "sound": (self.wants_sound and self.can_have_sound) or None,
            "out": output_named(self.stem, self.ending),
        }

    def _may_write(self, paths: list[Path], agreed: list[str], request: str) -> bool:
        if (there := existing(paths)) and any(name not in agreed for name in there):
            self.reply = {"confirm": {"request": request, "replacing": there}}
            return False
        return True

    def _write_script(self, take: Take, file: Path) -> None:
        if take.header and take.settings is None:
            raise VerletError("mend the board before you save, or the take's settings will be lost")
        board, options = self._session.board, self._options(file)
        command = quote_command(["verletcli", *render_arguments(board, options)])
        text = with_header(take.text, command, board, options | {"script": None})
        write_file(file, text)
        take.text, take.file, take.header = text, file, read_header(text, str(file))
        take.settings, take.restored = deepcopy(self._session.given), ""


def _rendered(settings: Settings) -> Settings:
    """Those that `render` is given."""
    # Guides only help one to aim, and a switch has no way to say that it is off.
    left_out = ("guides",) if settings.get("reduced_motion") else ("guides", "reduced_motion")
    return {name: settings[name] for name in sorted(settings) if name not in left_out}
