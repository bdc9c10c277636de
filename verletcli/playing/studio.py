"""The live loop: takes the page's requests, steps the board in time, and sends its pictures."""

import time
from collections.abc import Callable
from contextlib import suppress
from inspect import isfunction
from queue import Empty
from typing import Any

from verletcli.checks.values import Box, Size
from verletcli.errors import VerletError, notice
from verletcli.framework.loading import blaming
from verletcli.images.pixels import Pixels, bounds, packed
from verletcli.playing.describing import as_json, described
from verletcli.playing.pacing import SHARPEST
from verletcli.playing.requests import Requests
from verletcli.playing.scribe import LEAVE
from verletcli.playing.server import Closed, Event, Opened, Saved, Server
from verletcli.playing.session import Session
from verletcli.sources.simulation import Simulation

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
                    pixels = run.canvas(size := self._size(run)).draw_shot(run.shot())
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
