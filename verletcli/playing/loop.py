"""The live loop: takes the page's requests, steps the board in time, and sends its pictures."""

import json
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from inspect import isfunction
from numbers import Integral, Real
from pathlib import Path
from queue import Empty
from typing import Any

from verletcli import values
from verletcli.board.board import parameters_of, summary_of
from verletcli.board.loader import blaming
from verletcli.board.simulation import Simulation
from verletcli.boards.registry import BOARDS, built_in_name
from verletcli.drawing.colours import THEMES, paints, parse_colour, to_hex
from verletcli.errors import VerletError, notice, unknown
from verletcli.images.pixels import Pixels, bounds, packed
from verletcli.media.formats import BY_ENDING
from verletcli.options.source import overlay_names
from verletcli.playing.export import Export
from verletcli.playing.server import Closed, Event, Opened, Saved, Server
from verletcli.playing.session import Session
from verletcli.playing.takes import (
    CLIP_ENDINGS,
    LEAVE,
    SCRIPT_ENDING,
    Gesture,
    Take,
    existing,
    inside_folder,
    moving,
    output_named,
    read_header,
    render_arguments,
    saved_settings,
    with_header,
)
from verletcli.support.files import write_file
from verletcli.support.terminal import quote_command
from verletcli.values import Box, Size

# MERGED playing.pacing
# Keeps a live run in time with the wall clock, and its pictures as sharp as there is time for.


# In seconds. Time that is owed beyond this is forgiven: the run slows down, and skips no step.
_MOST_OWED = 0.1
_SHORTEST_FRAME = 1 / 62
_TALLY = 0.5
_SLOW = 0.9
SHARPEST = 2.0


class Pacer:
    def __init__(self) -> None:
        self.speed = 1.0
        # The share of that speed that it manages, if that is noticeably less.
        self.shortfall: float | None = None
        self.sharpen()
        self.resume()

    def sharpen(self) -> None:
        """Forgets how much there was time for."""
        # The most pixels to a unit of the field that there is time to draw.
        self.sharpness = SHARPEST
        self._smooth_tallies, self._patience = 0, 2

    def resume(self) -> None:
        """After a time in which it was not meant to run."""
        self._owed, self._steps, self._frames = 0.0, 0, 0
        self._last = self._tally_start = time.monotonic()

    def idle_time(self, dt: Fraction) -> float:
        """The seconds until a frame is due."""
        wait = max((float(dt) - self._owed) / self.speed, _SHORTEST_FRAME)
        return max(self._last + wait - time.monotonic(), 0)

    def steps_due(self, dt: Fraction) -> int:
        now = time.monotonic()
        owed = self._owed + (now - self._last) * self.speed
        self._owed, self._last = min(owed, max(_MOST_OWED * self.speed, 2 * float(dt))), now
        return int(self._owed / float(dt) + 1e-6)

    def ran(self, steps: int, dt: Fraction, sharpness: float) -> None:
        """Call once for each frame."""
        self._owed -= steps * float(dt)
        self._steps, self._frames = self._steps + steps, self._frames + 1
        if (span := time.monotonic() - self._tally_start) >= _TALLY:
            pace = self._steps * float(dt) / span / self.speed
            is_jerky = self._frames / span < 0.7 * min(60, self.speed / dt)
            self.shortfall = round(pace, 2) if pace < _SLOW and sharpness <= 1 else None
            self._adapt(sharpness, is_smooth=not is_jerky and pace >= _SLOW)
            self._steps, self._frames, self._tally_start = 0, 0, self._tally_start + span

    def _adapt(self, sharpness: float, is_smooth: bool) -> None:
        self._smooth_tallies = self._smooth_tallies + 1 if is_smooth else 0
        if not is_smooth:
            self.sharpness = max(sharpness / 1.25, 1)
        elif self._smooth_tallies >= self._patience and self.sharpness < SHARPEST:
            # The machine may only have been busy. Each try waits longer than the one before.
            self.sharpness, self._smooth_tallies = min(self.sharpness * 1.25, SHARPEST), 0
            self._patience = min(2 * self._patience, 120)


# MERGED playing.requests
# Does what the page asks for. Each public method is a request of that name.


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
        return not take.file or saved_settings(take.settings) != saved_settings(self._session.given)

    def _arguments(self) -> list[str]:
        take = self._session.take
        script = (take.file or output_named(self.stem, SCRIPT_ENDING)) if take else None
        return render_arguments(self._session.board, self._options(script))

    def _options(self, script: Path | None) -> dict[str, Any]:
        take = self._session.take
        return saved_settings(self._session.given) | {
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


# MERGED playing.describing
# What the page shows of a session, as JSON.


def described(session: Session) -> dict[str, Any]:
    found, run, take = session.found, session.run, session.take
    own = [] if built_in_name(session.own_board) else [session.own_board]
    about: dict[str, Any] = {
        "boards": [*own, *BOARDS],
        "board": built_in_name(session.board) or session.board,
        "mode": session.mode,
        "take": take and {"isSaved": bool(take.file), "restored": take.restored},
        "warnings": list(session.notices.kept),
    }
    if found and run:
        board, options, waiting = run.board, run.options, session.waiting_settings()
        about["controls"] = {
            "summary": summary_of(found.board),
            "field": options.field,
            "parameters": [
                {"name": name, "kind": one.kind, "range": one.range, "meaning": one.meaning}
                | {"default": run.defaults[name], "choices": one.choices}
                for name, one in parameters_of(found.board).items()
            ],
            "colours": {name: paint.meaning for name, paint in paints(board.colours).items()},
        }
        about["live"] = {
            "settings": run.settings() | waiting,
            "colours": {name: to_hex(colour) for name, colour in board.colour.items()},
            "theme": options.theme,
            "guides": options.guides,
            "show": options.show,
            "hasScene": bool(board._added_scenes),
            "reducedMotion": waiting.get("reduced_motion", board.reduced_motion),
            "isTouched": session.is_touched,
            "isPressed": board.pointer.pressed,
            "followsHover": not board.reach,
            "step": run.steps,
            "time": float(run.steps * options.dt),
            "stats": run.stats(),
        }
    return about | {"error": session.error and str(session.error)}


def as_json(about: Mapping[str, Any]) -> str:
    return json.dumps(_plain(about), allow_nan=False)


def _plain(value: object) -> object:
    """A board may put anything in its parameters, and browsers refuse JSON with a NaN in it."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) and math.isfinite(value) else str(value)


# MERGED playing.studio
# The live loop: takes the page's requests, steps the board in time, and sends its pictures.


# One frame can be drawn while the page shows another. Any more would only add delay.
_MOST_UNSHOWN = 2
# The seconds of stepping after which a heavy scene is shown anyway.
_LONGEST_STEPPING = 0.04
_IDLE = 0.1


class Studio:
    def __init__(self, session: Session, server: Server) -> None:
        self._session, self._server, self._requests = session, server, Requests(session)
        # None while no page is open. The board then waits.
        self._unshown: int | None = None
        self._is_stale = False
        self._sent: Pixels | None = None

    def run(self, goes_on: Callable[[], bool] = lambda: True) -> None:
        try:
            while goes_on():
                with self._session.notices.collecting():
                    self._turn()
        finally:
            if self._requests.running_export:
                self._requests.running_export.stop()

    def _turn(self) -> None:
        self._server.watch(self._session.watched())
        self._take_events(_IDLE if (due := self._until_due()) is None else min(due, _IDLE))
        self._check_export()
        if self._until_due() == 0:
            self._step()
        if self._is_stale and self._can_send():
            self._send()

    def _can_send(self) -> bool:
        return self._unshown is not None and self._unshown < _MOST_UNSHOWN

    def _until_due(self) -> float | None:
        run = self._session.run
        if run and self._can_send() and not self._requests.is_paused:
            return self._requests.pacer.idle_time(run.options.dt)
        return None

    def _take_events(self, patience: float) -> None:
        events: list[Event] = []
        with suppress(Empty):
            events.append(self._server.events.get(timeout=patience))
            while True:
                events.append(self._server.events.get_nowait())
        for event, following in zip(events, [*events[1:], None], strict=False):
            # A slider sends many values, and each may rebuild the scene.
            if not _is_superseded(event, following):
                self._handle(event)

    def _handle(self, event: Event) -> None:
        session, requests = self._session, self._requests
        if isinstance(event, Opened | Closed):
            if session.is_touched:
                session.touch(LEAVE, requests.is_paused)
            session.stop_recording("the page was reloaded, closed or opened elsewhere")
            self._unshown, self._sent = 0 if isinstance(event, Opened) else None, None
            requests.pacer.resume()
        elif isinstance(event, Saved):
            if session.is_affected_by(event.files):
                session.reload()
                requests.pacer.resume()
        elif event.get("do") == "shown":
            self._unshown = self._unshown and self._unshown - 1
            return
        else:
            self._obey(event)
            # Otherwise a frame is on its way anyway, and will show it.
            if event.get("do") == "pointer":
                return
        self._is_stale = True

    def _obey(self, request: dict[str, Any]) -> None:
        name, arguments = str(request.get("do")), {k: v for k, v in request.items() if k != "do"}
        try:
            if name.startswith("_") or not isfunction(method := vars(Requests).get(name)):
                raise VerletError("the page asked for something unknown; reload it")
            method(self._requests, **arguments)
        except (VerletError, TypeError, OSError) as error:
            self._requests.reply = {"problem": str(error)}

    def _check_export(self) -> None:
        requests = self._requests
        if requests.running_export and (outcome := requests.running_export.outcome()):
            requests.reply = {"notice" if outcome.has_worked else "problem": outcome.message}
            for warning in outcome.warnings:
                notice(warning)
            requests.running_export, self._is_stale = None, True
            requests.pacer.sharpen()

    def _step(self) -> None:
        if not (run := self._session.run):
            return
        pacer, dt, done = self._requests.pacer, run.options.dt, 0
        due, deadline = pacer.steps_due(dt), time.monotonic() + _LONGEST_STEPPING
        while done < due and (not done or time.monotonic() < deadline):
            self._session.step(due - done)
            done += 1
        if done:
            pacer.ran(done, dt, self._sharpness(run))
            self._is_stale = True

    def _sharpness(self, run: Simulation) -> float:
        requests = self._requests
        most = SHARPEST if requests.is_paused else requests.pacer.sharpness
        return 1 if run.options.size else max(min(requests.room / run.options.field[0], most), 1)

    def _size(self, run: Simulation) -> Size:
        width, height = (round(side * self._sharpness(run)) for side in run.options.field)
        return run.options.size or (width, height)

    def _news(self, pixels: Pixels) -> Box:
        """The part of a picture that the page does not have yet."""
        if self._sent is None or self._sent.shape != pixels.shape:
            return Box(0, 0, *pixels.shape[1::-1])
        return bounds(packed(pixels) != packed(self._sent)) or Box(0, 0, 1, 1)

    def _send(self) -> None:
        session, requests, patch, about = self._session, self._requests, b"", None
        with session.guarded():
            if (run := session.run) and session.found:
                with blaming(session.found.file):
                    pixels = run.canvas(size := self._size(run)).draw_list(run.display_list())
                about = described(session) | {"size": size, "patch": (box := self._news(pixels))}
                patch, self._sent = pixels[box.region].tobytes(), pixels
        about = (about or described(session)) | requests.reply
        if session.interruption:
            about["problem"], session.interruption = session.interruption, None
        about |= {
            "isPaused": requests.is_paused,
            "speed": requests.pacer.speed,
            "shortfall": None if requests.is_paused else requests.pacer.shortfall,
            "stem": requests.stem,
            "ending": requests.ending,
            "sound": requests.wants_sound if requests.can_have_sound else None,
            "command": requests.command,
            "exporting": requests.running_export and str(requests.running_export.out),
        }
        self._server.send(as_json(about), patch)
        requests.reply, self._is_stale, self._unshown = {}, False, (self._unshown or 0) + 1


def _is_superseded(event: Event, following: Event | None) -> bool:
    if not (isinstance(event, dict) and isinstance(following, dict)):
        return False
    is_same = all(event.get(key) == following.get(key) for key in ("do", "name"))
    return is_same and event.get("do") in ("set", "colour")
