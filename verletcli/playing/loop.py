"""The live loop: takes the page's requests, steps the board in time, and sends its pictures."""

import json
import math
import os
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
    saved_settings,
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
        self._handle_events(_IDLE if (due := self._until_due()) is None else min(due, _IDLE))
        self._check_export()
        if self._until_due() == 0:
            self._step()
        if self._is_stale and self._can_send():
            self._send()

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
        name, arguments = str(request.get("do")), {k: v for k, v in request.items() if k != "do"}
        try:
            if name.startswith("_") or not isfunction(method := vars(Requests).get(name)):
                raise VerletError("the page asked for something unknown; reload it")
            method(self._requests, **arguments)
        except (VerletError, TypeError, OSError) as error:
            self._requests.reply = {"problem": str(error)}

    def _check_export(self) -> None:
        requests = self._requests
        if requests.running_export and (result := requests.running_export.result()):
            requests.reply = {"notice" if result.ok else "problem": result.message}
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
            state["problem"], session.interruption = session.interruption, None
        state |= {
            "isPaused": requests.is_paused,
            "speed": requests.pacer.speed,
            "achievedSpeed": None if requests.is_paused else requests.pacer.achieved_speed,
            "stem": requests.stem,
            "ending": requests.ending,
            "sound": requests.wants_sound if requests.can_have_sound else None,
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
        if session.has_taken_over or event in ("down", "aim") or is_hover_enough:
            button = [PointerInput(event)] if event in ("down", "up") else []
            for action in [LEAVE] if event == "leave" else [move_to(x, y), *button]:
                session.point(action, self.is_paused)

    def set(self, name: str, value: object) -> None:
        loaded, text = self._session.loaded, str(value)
        parameter = parameters_of(loaded.board).get(name) if loaded else None
        if parameter and parameter.kind == "file":
            inside_folder(text)
        self._session.warnings.clear()
        self._session.set_parameter(name, text)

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
        self._session.warnings.clear()
        # The next board may have no scene to show them on.
        self._session.given.pop("show", None)
        self._session.choose_board(value)
        self.stem = Path(value).stem
        self.pacer.reset_scale()

    def defaults(self) -> None:
        self._session.stop_recording()
        self._session.warnings.clear()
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
        self.display_width = values.whole(value, "a width", 0, 99_999)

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
        unsaved = (
            [output_named(self.stem, SCRIPT_ENDING)] if take and self._needs_saving(take) else []
        )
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

    def _needs_saving(self, take: Take) -> bool:
        """Whether the take's file is missing or outdated. A user's own script is left alone."""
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
        take.settings, take.restored = deepcopy(self._session.given), ""


def _describe(session: Session) -> dict[str, Any]:
    """What the page shows of a session."""
    loaded, run, take = session.loaded, session.run, session.take
    own = [] if built_in_name(session.own_board) else [session.own_board]
    state: dict[str, Any] = {
        "boards": [*own, *BOARDS],
        "board": built_in_name(session.board) or session.board,
        "mode": session.mode,
        "take": take and {"isSaved": bool(take.file), "restored": take.restored},
        "warnings": list(session.warnings.kept),
    }
    if loaded and run:
        board, options, pending = run.board, run.options, session.pending_settings()
        state["controls"] = {
            "summary": summary_of(loaded.board),
            "field": options.field,
            "parameters": [
                {"name": name, "kind": one.kind, "range": one.range, "meaning": one.meaning}
                | {"default": run.defaults[name], "choices": one.choices}
                for name, one in run.parameters.items()
            ],
            "colours": {name: paint.meaning for name, paint in paints(board.colours).items()},
        }
        state["live"] = {
            "settings": run.settings() | pending,
            "colours": {name: to_hex(colour) for name, colour in board.colour.items()},
            "theme": options.theme,
            "guides": options.guides,
            "show": options.show,
            "hasScene": bool(board._added_scenes),
            "reducedMotion": pending.get("reduced_motion", board.reduced_motion),
            "hasTakenOver": session.has_taken_over,
            "isPressed": board.pointer.pressed,
            "followsHover": not board.reach,
            "step": run.steps,
            "time": float(run.steps * options.dt),
            "stats": run.stats(),
        }
    return state | {"error": session.error and str(session.error)}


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
