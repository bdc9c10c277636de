"""The live loop: takes the page's requests, steps the board in time, and sends its pictures."""

import json
import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from inspect import isfunction
from numbers import Integral, Real
from pathlib import Path
from queue import Empty
from typing import Any

from verletcli import values
from verletcli.board.board import summary_of
from verletcli.board.loader import LoadedBoard, blaming
from verletcli.board.simulation import Simulation
from verletcli.boards.registry import BOARDS, built_in_name
from verletcli.drawing.colours import Colour, paints, parse_colour, resolve, to_hex
from verletcli.errors import VerletError, notice, unknown
from verletcli.images.pixels import Pixels, bounds, packed
from verletcli.media.formats import BY_ENDING
from verletcli.options.source import overlay_names
from verletcli.playing.export import Export
from verletcli.playing.server import FilesChanged, PageClosed, PageOpened, PlayEvent, Server
from verletcli.playing.session import Session
from verletcli.playing.takes import (
    CLIP_ENDINGS,
    LEAVE,
    SCRIPT_ENDING,
    PointerInput,
    Take,
    inside_folder,
    move_to,
    output_named,
    read_header,
    render_arguments,
    with_header,
)
from verletcli.support.files import write_file
from verletcli.support.terminal import quote_command
from verletcli.values import Box, Size

# In seconds. Any lag beyond this is dropped: the run slows down, and skips no step.
_MOST_LAG = 0.1
_SHORTEST_FRAME = 1 / 62
# The seconds over which the speed and the frame rate are measured.
_RATE_WINDOW = 0.5
# Below this share of the speed that was asked for, the run counts as slow.
_SLOW = 0.9
# In pixels to a unit of the field.
_LARGEST_SCALE = 2.0
# One frame can be drawn while the page shows another. Any more would only add delay.
_MOST_IN_FLIGHT = 2
# The seconds of stepping after which a heavy scene is shown anyway.
_LONGEST_STEPPING = 0.04
_IDLE = 0.1


class PlayLoop:
    """Handles the server's events, steps the session when that is due, and sends frames."""

    def __init__(self, session: Session, server: Server) -> None:
        self._session, self._server, self._requests = session, server, Requests(session)
        # The frames sent but not yet shown. It is None while no page is open, and the board waits.
        self._in_flight: int | None = None
        self._is_stale = False
        self._sent: Pixels | None = None
        # The number of the last request that was handled. The page numbers them in order.
        self._answered: object = 0

    def run(self, keep_running: Callable[[], bool] = lambda: True) -> None:
        try:
            while keep_running():
                with self._session.warnings.collecting():
                    self._iterate()
        finally:
            if self._requests.running_export:
                self._requests.running_export.stop()

    def _iterate(self) -> None:
        self._server.watch(self._session.watched())
        due = 0 if self._is_recolouring() else self._until_due()
        self._handle_events(_IDLE if due is None else min(due, _IDLE))
        self._check_export()
        if self._is_recolouring():
            self._session.catch_up(_SHORTEST_FRAME)
            self._is_stale |= not self._is_recolouring()
        if self._until_due() == 0:
            self._step()
        if self._is_stale and self._can_send():
            self._send()

    def _is_recolouring(self) -> bool:
        return bool(self._session.run and self._session.run.twin)

    def _can_send(self) -> bool:
        return self._in_flight is not None and self._in_flight < _MOST_IN_FLIGHT

    def _until_due(self) -> float | None:
        run = self._session.run
        if run and self._can_send() and not self._requests.is_paused:
            return self._requests.pacer.idle_time(run.options.dt)
        return None

    def _handle_events(self, timeout: float) -> None:
        events: list[PlayEvent] = []
        with suppress(Empty):
            events.append(self._server.events.get(timeout=timeout))
            while True:
                events.append(self._server.events.get_nowait())
        for event, following in zip(events, [*events[1:], None], strict=False):
            # A slider sends many values, and each may rebuild the scene.
            if not _is_superseded(event, following):
                self._handle(event)

    def _handle(self, event: PlayEvent) -> None:
        session, requests = self._session, self._requests
        if isinstance(event, PageOpened | PageClosed):
            if session.has_taken_over:
                session.point(LEAVE, requests.is_paused)
            session.stop_recording("the page was reloaded, closed or opened elsewhere")
            self._in_flight, self._sent = 0 if isinstance(event, PageOpened) else None, None
            self._answered = 0
            requests.pacer.resume()
        elif isinstance(event, FilesChanged):
            if session.is_affected_by(event.files):
                session.reload()
                requests.pacer.resume()
        elif event.get("do") == "shown":
            self._in_flight = self._in_flight and self._in_flight - 1
            return
        else:
            self._dispatch(event)
            # Otherwise a frame is on its way anyway, and will show it.
            if event.get("do") == "pointer":
                return
        self._is_stale = True

    def _dispatch(self, request: dict[str, Any]) -> None:
        arguments = dict(request)
        name, self._answered = str(arguments.pop("do", None)), arguments.pop("id", self._answered)
        try:
            if name.startswith("_") or not isfunction(method := vars(Requests).get(name)):
                raise VerletError("the page asked for something unknown; reload it")
            method(self._requests, **arguments)
        except (VerletError, TypeError, OSError) as error:
            self._requests.reply = {"problem": str(error), "refused": request.get("id")}

    def _check_export(self) -> None:
        requests = self._requests
        if requests.running_export and (result := requests.running_export.result()):
            requests.reply = {"notice" if result.ok else "problem": result.message}
            with self._session.warnings.about("export"):
                for warning in result.warnings:
                    notice(warning)
            requests.running_export, self._is_stale = None, True
            requests.pacer.reset_scale()

    def _step(self) -> None:
        if not (run := self._session.run):
            return
        pacer, dt, done = self._requests.pacer, run.options.dt, 0
        due, deadline = pacer.steps_due(dt), time.monotonic() + _LONGEST_STEPPING
        while done < due and (not done or time.monotonic() < deadline):
            self._session.step(due - done)
            done += 1
        if done:
            pacer.record_frame(done, dt, self._scale(run))
            self._is_stale = True

    def _scale(self, run: Simulation) -> float:
        requests = self._requests
        most = _LARGEST_SCALE if requests.is_paused else requests.pacer.scale
        return (
            1
            if run.options.size
            else max(min(requests.display_width / run.options.field[0], most), 1)
        )

    def _size(self, run: Simulation) -> Size:
        width, height = (round(side * self._scale(run)) for side in run.options.field)
        return run.options.size or (width, height)

    def _dirty_box(self, pixels: Pixels) -> Box:
        """The part of a picture that the page does not have yet."""
        if self._sent is None or self._sent.shape != pixels.shape:
            return Box(0, 0, *pixels.shape[1::-1])
        return bounds(packed(pixels) != packed(self._sent)) or Box(0, 0, 1, 1)

    def _send(self) -> None:
        session, requests, patch, state = self._session, self._requests, b"", None
        if requests.command != requests.exported:
            session.warnings.forget("export")
        with session.catching_errors():
            if (run := session.run) and session.loaded:
                with blaming(session.loaded.file):
                    pixels = run.canvas(size := self._size(run)).draw_list(run.display_list())
                state = _describe(session) | {
                    "size": size,
                    "patch": (box := self._dirty_box(pixels)),
                }
                patch, self._sent = pixels[box.region].tobytes(), pixels
        state = (state or _describe(session)) | requests.reply
        if session.interruption:
            state |= {"problem": session.interruption, "refused": None}
            session.interruption = None
        state |= {
            "answered": self._answered,
            "isPaused": requests.is_paused,
            "speed": requests.pacer.speed,
            "achievedSpeed": None if requests.is_paused else requests.pacer.achieved_speed,
            "command": requests.command,
            "exporting": requests.running_export and str(requests.running_export.out),
        }
        self._server.send(_as_json(state), patch)
        requests.reply, self._is_stale, self._in_flight = {}, False, (self._in_flight or 0) + 1


class FramePacer:
    """Keeps a run in time with the wall clock, at the highest resolution there is time for."""

    def __init__(self) -> None:
        self.speed = 1.0
        # The share of that speed that it manages, if that is noticeably less.
        self.achieved_speed: float | None = None
        self.reset_scale()
        self.resume()

    def reset_scale(self) -> None:
        """Tries the highest resolution again."""
        # The most pixels to a unit of the field that there is time to draw.
        self.scale = _LARGEST_SCALE
        self._smooth_windows, self._backoff = 0, 2

    def resume(self) -> None:
        """Starts timing afresh, after a pause or any other gap."""
        self._lag, self._steps, self._frames = 0.0, 0, 0
        self._last = self._window_start = time.monotonic()

    def idle_time(self, dt: Fraction) -> float:
        """The seconds until a frame is due."""
        wait = max((float(dt) - self._lag) / self.speed, _SHORTEST_FRAME)
        return max(self._last + wait - time.monotonic(), 0)

    def steps_due(self, dt: Fraction) -> int:
        now = time.monotonic()
        lag = self._lag + (now - self._last) * self.speed
        self._lag, self._last = min(lag, max(_MOST_LAG * self.speed, 2 * float(dt))), now
        return int(self._lag / float(dt) + 1e-6)

    def record_frame(self, steps: int, dt: Fraction, scale: float) -> None:
        """Counts a frame of `steps` steps, and adapts the scale to the rate achieved."""
        self._lag -= steps * float(dt)
        self._steps, self._frames = self._steps + steps, self._frames + 1
        if (span := time.monotonic() - self._window_start) >= _RATE_WINDOW:
            pace = self._steps * float(dt) / span / self.speed
            is_jerky = self._frames / span < 0.7 * min(60, self.speed / dt)
            self.achieved_speed = round(pace, 2) if pace < _SLOW and scale <= 1 else None
            self._adapt(scale, is_smooth=not is_jerky and pace >= _SLOW)
            self._steps, self._frames, self._window_start = 0, 0, self._window_start + span

    def _adapt(self, scale: float, is_smooth: bool) -> None:
        self._smooth_windows = self._smooth_windows + 1 if is_smooth else 0
        if not is_smooth:
            self.scale = max(scale / 1.25, 1)
        elif self._smooth_windows >= self._backoff and self.scale < _LARGEST_SCALE:
            # The machine may only have been busy. Each try waits longer than the one before.
            self.scale, self._smooth_windows = min(self.scale * 1.25, _LARGEST_SCALE), 0
            self._backoff = min(2 * self._backoff, 120)


class Requests:
    """Does what the page asks for. Each public method is the request of that name."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.pacer = FramePacer()
        self.is_paused = False
        # The pixels across that the page has room for.
        self.display_width = 0
        self.running_export: Export | None = None
        # The command that was last exported.
        self.exported = ""
        # The background that the user had chosen before a transparent one.
        self._opaque: str | None = None
        # What to tell the page once, with the next frame.
        self.reply: dict[str, Any] = {}

    def pointer(self, event: str, x: object = 0, y: object = 0) -> None:
        session, run = self._session, self._session.run
        is_hover_enough = event == "move" and session.mode == "free" and run and not run.board.reach
        if session.has_taken_over or event in ("down", "aim") or is_hover_enough:
            button = [PointerInput(event)] if event in ("down", "up") else []
            for action in [LEAVE] if event == "leave" else [move_to(x, y), *button]:
                session.point(action, self.is_paused)

    def set(self, name: str, value: object) -> None:
        parameter, text = self._session.parameters.get(name), str(value)
        for file in parameter._files_named(text) if parameter else ():
            inside_folder(file)
        self._session.set_parameter(name, text)

    def colour(self, name: str, value: str) -> None:
        parse_colour(value, name)
        colours = {"colour": self._session.given["colour"] | {name: value}}
        self._session.recolour({name: value} if name == "background" else colours)

    def theme(self, value: str) -> None:
        self._session.recolour({"theme": str(value).lower()})

    def transparent(self, value: bool) -> None:
        if not _is_transparent(self._session):
            self._opaque = self._session.given.get("background")
        self._session.recolour({"background": "transparent" if value else self._opaque})

    def guides(self, value: bool) -> None:
        self._session.given["guides"] = bool(value) or None
        if run := self._session.run:
            run.options = run.options.changed(guides=bool(value))

    def show(self, value: str) -> None:
        self._session.show(overlay_names(value, "--show"))

    def board(self, value: str) -> None:
        if value not in (*BOARDS, self._session.own_board):
            raise unknown("board", str(value), BOARDS)
        self._session.choose_board(value)
        self.pacer.reset_scale()

    def defaults(self) -> None:
        session, self._opaque = self._session, None
        # A transparent background is a kind of output, and has its own switch.
        background = "transparent" if _is_transparent(session) else None
        session.stop_recording()
        session.warnings.forget("edit")
        # A take's own lines can set parameters too.
        if session.given["set"] or (session.run and session.run.settings() != session.defaults):
            session.given["set"], session.run = {}, None
        session.recolour({"colour": {}, "background": background})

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
        self.display_width = values.whole(value, "a width", 0, 99_999)

    def record(self) -> None:
        self._session.record()
        self.pause(False)

    def replay(self) -> None:
        self._session.stop_recording()
        self._session.restart("replaying" if self._session.take else "free")
        self.pause(False)

    def discard(self) -> None:
        self._session.discard()

    def name(self, stem: str | None = None, ending: str | None = None) -> None:
        output = self._session.output
        if (ending := ending or output.ending) not in CLIP_ENDINGS:
            raise unknown("format", str(ending), CLIP_ENDINGS)
        stem = output.stem if stem is None else str(stem)
        self._session.output = output._replace(stem=stem, ending=ending)

    def sound(self, value: bool) -> None:
        self._session.output = self._session.output._replace(wants_sound=bool(value))

    def length(self, value: object) -> None:
        if text := str(value).strip():
            values.seconds(text, "the length")
        self._session.output = self._session.output._replace(length=text or None)

    def save(self, replacing: list[str]) -> None:
        if not (take := self._session.take):
            raise VerletError("there is no take to save; record one first")
        if self._session.mode == "recording":
            self.replay()
        script = self._named(SCRIPT_ENDING)
        if self._may_write([script], replacing, "save"):
            self._write_script(take, script)
            self.reply = {"notice": f"wrote {script}"}

    def export(self, replacing: list[str]) -> None:
        if self.running_export:
            raise VerletError(f"{self.running_export.out} is still being written")
        if self._session.mode == "recording":
            self.replay()
        if problem := _format_problem(self._session):
            raise VerletError(problem)
        take, out = self._session.take, self._named(self.ending)
        unsaved = [self._named(SCRIPT_ENDING)] if take and self._needs_saving(take) else []
        if self._may_write([*unsaved, out], replacing, "export"):
            if take and unsaved:
                self._write_script(take, unsaved[0])
            self.running_export, self.exported = Export(self._arguments(), out), self.command
            self._session.warnings.forget("export")

    @property
    def command(self) -> str:
        try:
            return quote_command(["verletcli", *self._arguments()])
        except VerletError:
            return ""

    @property
    def stem(self) -> str:
        return self._session.output.stem

    @property
    def ending(self) -> str:
        return self._session.output.ending

    def _named(self, ending: str) -> Path:
        return output_named(self.stem, ending)

    def _needs_saving(self, take: Take) -> bool:
        """Whether the take's file is missing or outdated. A user's own script is left alone."""
        if take.settings is None:
            return not take.file
        return not take.file or take.settings != self._session.settings_to_save()

    def _arguments(self) -> list[str]:
        take = self._session.take
        script = (take.file or self._named(SCRIPT_ENDING)) if take else None
        return render_arguments(self._session.board, self._options(script))

    def _options(self, script: Path | None) -> dict[str, Any]:
        settings = self._session.settings_to_save()
        clip = {name: settings.pop(name) for name in ("duration", "sound", "out")}
        return settings | {"script": script} | clip | {"out": self._named(clip["out"])}

    def _may_write(self, paths: list[Path], agreed: list[str], request: str) -> bool:
        """Whether the user has agreed to replace those that exist. If not, the page asks."""
        there = [str(path) for path in paths if os.path.lexists(path)]
        if any(name not in agreed for name in there):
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
        take.settings, take.restored = self._session.settings_to_save(), ""
        self._session.warnings.forget("take")


def _is_transparent(session: Session) -> bool:
    background = session.options.background
    return background is not None and not background[3]


def _format_problem(session: Session) -> str | None:
    kind = BY_ENDING[session.output.ending]
    if _is_transparent(session) and not kind.alpha:
        return f"{kind.name} cannot be transparent; use .webm, .webp or .apng"
    return None


def _restored(session: Session, take: Take) -> str:
    """What came back with a take, for as long as all of that is still in use."""
    has_its_name = not take.file or take.file.stem == session.output.stem
    return take.restored if has_its_name and take.settings == session.settings_to_save() else ""


def _describe(session: Session) -> dict[str, Any]:
    """What the page shows of a session. Only `live` is missing while the board has an error."""
    loaded, run, take, output = session.loaded, session.run, session.take, session.output
    options, given, length = session.options, session.given, session.clip_length
    own = [] if built_in_name(session.own_board) else [session.own_board]
    state: dict[str, Any] = {
        "boards": [*own, *BOARDS],
        "board": built_in_name(session.board) or session.board,
        "mode": session.mode,
        "take": take and {"isSaved": bool(take.file), "restored": _restored(session, take)},
        "warnings": [*session.warnings.kept, *filter(None, [_format_problem(session)])],
        "error": session.error and str(session.error),
        "stem": output.stem,
        "ending": output.ending,
        "sound": output.wants_sound if output.can_have_sound else None,
        "length": values.show(length) if length and session.mode != "recording" else None,
        "transparent": _is_transparent(session),
        "theme": options.theme,
        "guides": bool(given.get("guides")),
        "show": overlay_names(given.get("show", ""), "--show"),
        "reducedMotion": bool(given.get("reduced_motion")),
        "controls": {"summary": "", "field": options.field, "parameters": [], "colours": {}},
        "settings": (defaults := session.defaults) | given["set"],
        "colours": {},
    }
    if loaded:
        state["controls"] |= {
            "summary": summary_of(loaded.board),
            "parameters": [
                {"name": name, "kind": one.kind, "range": one.range, "meaning": one.meaning}
                | {"default": defaults[name], "choices": one.choices}
                for name, one in session.parameters.items()
            ],
            "colours": {name: one.meaning for name, one in paints(loaded.board.colours).items()},
        }
        state["colours"] = {name: to_hex(one) for name, one in _colours(session, loaded).items()}
    if run:
        board, pending = run.board, session.pending_settings()
        state["settings"] = run.settings() | pending
        state["reducedMotion"] = pending.get("reduced_motion", board.reduced_motion)
        state["live"] = {
            "hasScene": bool(board._added_scenes),
            "hasTakenOver": session.has_taken_over,
            "isPressed": board.pointer.pressed,
            "isRecolouring": bool(run.twin),
            "followsHover": not board.reach,
            "step": run.steps,
            "time": float(run.steps * options.dt),
            "stats": run.stats(),
        }
    return state


def _colours(session: Session, loaded: LoadedBoard) -> dict[str, Colour]:
    if session.run:
        return session.run.board.colour
    options = session.options
    # The error may be in one of the board's colours.
    with suppress(VerletError), blaming(loaded.file):
        own = options.colour | ({"background": options.background} if options.background else {})
        return resolve(loaded.board.colours, options.theme, own)
    return {}


def _as_json(state: Mapping[str, Any]) -> str:
    return json.dumps(_plain(state), allow_nan=False)


def _plain(value: object) -> object:
    """A value as strict JSON can hold it. A board may set a parameter to anything, even NaN."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) and math.isfinite(value) else str(value)


def _is_superseded(event: PlayEvent, following: PlayEvent | None) -> bool:
    if not (isinstance(event, dict) and isinstance(following, dict)):
        return False
    is_same = all(event.get(key) == following.get(key) for key in ("do", "name"))
    return is_same and event.get("do") in ("set", "colour")
