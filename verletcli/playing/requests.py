"""Does what the page asks for. Each public method is a request of that name."""

from pathlib import Path
from typing import Any

from verletcli.boards.registry import BOARDS
from verletcli.checks import values
from verletcli.drawing.colours import THEMES, parse_colour
from verletcli.errors import VerletError, unknown
from verletcli.files.staging import write_file
from verletcli.framework.board import parameters_of
from verletcli.playing.hand import LEAVE, Gesture, moving
from verletcli.playing.pacing import Pacer
from verletcli.playing.saving import (
    CLIP_ENDINGS,
    SCRIPT_ENDING,
    Export,
    existing,
    inside_folder,
    output_named,
)
from verletcli.playing.session import Session
from verletcli.playing.take import as_command, render_arguments


class Requests:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.pacer = Pacer()
        self.is_paused = False
        # The pixels across that the page has room for.
        self.room = 0
        self.stem, self.ending = Path(session.board).stem, CLIP_ENDINGS[0]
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
        self._session.adjust(name, text, self.is_paused)

    def colour(self, name: str, value: str) -> None:
        parse_colour(value, name)
        self._session.given["colour"][name] = value
        if name == "background":
            self._session.given.pop("background", None)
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

    def board(self, value: str) -> None:
        if value not in (*BOARDS, self._session.own_board):
            raise unknown("board", str(value), BOARDS)
        self._session.choose(value)
        self.stem = Path(value).stem
        self.pacer.sharpen()

    def defaults(self) -> None:
        self._session.stop_recording()
        self._session.given |= {"set": {}, "colour": {}}
        self._session.restart(self._session.mode)

    def reset(self) -> None:
        if self._session.mode == "recording":
            self._session.record()
        else:
            self._session.restart("free")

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

    def save(self, replacing: list[str]) -> None:
        if not self._session.take:
            raise VerletError("there is no take to save; record one first")
        if self._session.mode == "recording":
            self.replay()
        script = output_named(self.stem, SCRIPT_ENDING)
        if self._may_write([script], replacing, "save"):
            self._write_script(script)
            self.reply = {"notice": f"wrote {script}"}

    def export(self, replacing: list[str]) -> None:
        if self.running_export:
            raise VerletError(f"{self.running_export.out} is still being written")
        if self._session.mode == "recording":
            self.replay()
        take, out = self._session.take, output_named(self.stem, self.ending)
        unsaved = [output_named(self.stem, SCRIPT_ENDING)] if take and not take.file else []
        if self._may_write([*unsaved, out], replacing, "export"):
            for script in unsaved:
                self._write_script(script)
            self.running_export = Export(self._arguments(), out)

    @property
    def command(self) -> str:
        try:
            return as_command(self._arguments())
        except VerletError:
            return ""

    def _arguments(self) -> list[str]:
        given, take = dict(sorted(self._session.given.items())), self._session.take
        if take:
            script = take.file or output_named(self.stem, SCRIPT_ENDING)
            given |= {"script": script, "duration": take.duration}
        # Guides only help one to aim, and a switch has no way to say that it is off.
        given |= {"guides": None, "reduced_motion": given.get("reduced_motion") or None}
        given["out"] = output_named(self.stem, self.ending)
        return render_arguments(self._session.board, given)

    def _may_write(self, paths: list[Path], agreed: list[str], request: str) -> bool:
        if (there := existing(paths)) and any(name not in agreed for name in there):
            self.reply = {"confirm": {"request": request, "replacing": there}}
            return False
        return True

    def _write_script(self, file: Path) -> None:
        if take := self._session.take:
            before, take.file = take.file, file
            command = "".join(c if c.isprintable() else " " for c in self.command)
            text = take.text if before else f"# {command[:1000]}\n{take.text}"
            try:
                write_file(file, text)
            except VerletError:
                take.file = before
                raise
            take.text = text
