"""Turns recorded DOM events into the commands of a script."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Literal

from verletcli.checks import values
from verletcli.errors import VerletError, unknown
from verletcli.pointer.commands import (
    COORDINATE_LIMIT,
    Action,
    Command,
    Line,
    Move,
    Script,
    Scroll,
    Wait,
)
from verletcli.pointer.keys import known_key
from verletcli.pointer.script import opening_comments

_EFFECTS: dict[str, Literal["down", "up", "leave"] | None] = {
    f"{device}{event}": None
    for device in ("pointer", "mouse")
    # Over and out also fire between the children of an element, so they only move the pointer.
    for event in ("move", "enter", "over", "out")
}
_EFFECTS |= {"pointerdown": "down", "pointerup": "up", "pointerleave": "leave"}
_EFFECTS |= {"mousedown": "down", "mouseup": "up", "mouseleave": "leave"}
_EFFECTS |= {"pointercancel": "up", "click": None}
_EFFECTS |= {"wheel": None, "keydown": None, "keyup": None}
# The pixels in a wheel event's unit, by its deltaMode: a pixel, a line or a page.
_WHEEL_UNITS = (1, 40, 400)

# Browsers send nothing while the pointer rests, so a longer gap is a pause and then a move.
_LONGEST_GLIDE = Fraction(1, 20)
# Times this large are dates, not offsets from the start of the recording.
_EPOCH_MS = 10**11
_BETWEEN_EVENTS = re.compile(r"[\s,]*")


def parse_recording(text: str, file: str) -> Script:
    commands: list[Command] = []
    clock: Fraction | None = None
    inside = False
    for line, event in _events(text, file):
        try:
            time, effect, position = _read(event)
            for_pages = _page_commands(line, event)
        except VerletError as problem:
            raise line.error(problem) from None
        if clock is None:
            clock = time if time * 1000 > _EPOCH_MS else Fraction(0)
        if time < clock:
            raise line.error("'t' goes backwards; sort the events by time")
        glide = min(time - clock, _LONGEST_GLIDE) if inside and position else Fraction(0)
        if pause := time - clock - glide:
            commands.append(Wait(line, pause))
        if position:
            commands.append(Move(line, position, glide))
        if effect:
            commands.append(Action(line, effect))
        commands += for_pages
        inside = effect != "leave" and (inside or position is not None)
        clock = time
    return tuple(commands)


def _events(text: str, file: str) -> Iterator[tuple[Line, object]]:
    """The items of a JSON array or of JSON Lines, each with the line that it starts on."""
    text = text.rstrip()
    # A recording that was saved as a take has its settings in comments.
    at = len(opening_comments(text))
    end = len(text)
    if text[at] == "[":
        if not text.endswith("]"):
            last = Line(file, text.count("\n") + 1, text.rpartition("\n")[2])
            raise last.error("the array has no closing ']'; the recording is cut short")
        at, end = at + 1, end - 1
    decoder = json.JSONDecoder()
    number, counted = 1, 0
    while (gap := _BETWEEN_EVENTS.match(text, at)) and (start := gap.end()) < end:
        number += text.count("\n", counted, start)
        counted = start
        try:
            event, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", "it is too large")
            line = Line(file, number, text[start : start + 120].partition("\n")[0])
            raise line.error(f"this event is not valid JSON: {problem}") from None
        yield Line(file, number, " ".join(text[start:at].split())), event


def _read(
    event: object,
) -> tuple[Fraction, Literal["down", "up", "leave"] | None, tuple[float, float] | None]:
    if not isinstance(event, dict) or "t" not in event or "type" not in event:
        raise VerletError('an event looks like {"t": 0, "type": "pointerdown", "x": 1, "y": 2}')
    kind = str(event["type"]).strip().lower()
    if kind not in _EFFECTS:
        raise unknown("event type", kind, _EFFECTS)
    time = values.seconds(values.exact(event["t"], "'t'"), "'t'", zero=True) / 1000
    if event.get("x") is None and event.get("y") is None and not kind.endswith("move"):
        return time, _EFFECTS[kind], None
    x, y = (
        values.within(event.get(a), f"'{a}'", -COORDINATE_LIMIT, COORDINATE_LIMIT) for a in "xy"
    )
    return time, _EFFECTS[kind], (float(x), float(y))


def _page_commands(line: Line, event: Any) -> list[Command]:
    kind = str(event["type"]).strip().lower()
    if kind == "wheel":
        unit = _WHEEL_UNITS[values.whole(event.get("deltaMode", 0), "'deltaMode'", 0, 2)]
        if not event.keys() & {"deltaX", "deltaY"}:
            raise VerletError("a wheel event needs 'deltaY' or 'deltaX'")
        x, y = (
            values.within(event.get(name, 0), f"'{name}'", -COORDINATE_LIMIT, COORDINATE_LIMIT)
            for name in ("deltaX", "deltaY")
        )
        return [Scroll(line, Fraction(0), "linear", (float(x * unit), float(y * unit)), True)]
    if kind not in ("keydown", "keyup"):
        return []
    if not isinstance(event.get("key"), str):
        raise VerletError('a key event looks like {"t": 0, "type": "keydown", "key": "Enter"}')
    # Browsers also record keys that do nothing by themselves, such as "Dead" before an accent.
    key = known_key(event["key"])
    return [Action(line, "keydown" if kind == "keydown" else "keyup", value=key)] if key else []
