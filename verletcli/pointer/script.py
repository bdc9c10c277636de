"""Parses pointer scripts, and recordings of DOM events.

| command | what it does |
|---|---|
| `move X Y` | Moves to a place in the field, whatever the `--size`. The y axis points down. |
| `move by DX DY` | Moves by that distance. |
| `move @NAME` | Moves to wherever a handle is now. On a page, it is a selector. |
| `move ... over TIME` | Spreads the move out. From outside, it enters at the nearest edge. |
| `move ... ease CURVE` | The curve is `linear` (the default), `in`, `out` or `in-out`. |
| `down`, `up`, `click` | Presses the button, releases it, or does both. |
| `wait TIME` | Does nothing for that time. |
| `leave` | Releases the button, and takes the pointer out of the field. |
| `repeat N` ... `end` | Plays the commands in between N times, or `forever`. |

| on boards | what it does |
|---|---|
| `set NAME VALUE` | Changes a parameter, which may build the scene again, or `reduced_motion`. |
| `reset` | Builds the scene again, with the parameters as they are now. |
| `reset over TIME` | Plays the run backwards to its start in that time, and then resets. |

| on pages | what it does |
|---|---|
| `scroll by DX DY` | Scrolls as a wheel does, under the pointer. The page can cancel it. |
| `scroll to X Y` | Scrolls the page there. Every `scroll` takes `over` and `ease`. |
| `scroll to @SELECTOR` | Brings that element to the top. |
| `press KEY` | Presses and releases a key or a combination, such as `Enter` or `Control+k`. |
| `type "TEXT"` | Types into whatever has the focus. Add `over TIME` to spread it out. |
| `wait for @SELECTOR` | Runs until a matching element is visible, and fails after 10 s. |

A time must have its unit, `s` or `ms`. A `#` at the start of a word begins a comment, unless it is
in quotes or follows a `>` in a selector. There are no escapes, so put text that has double quotes
in single ones.

The pointer starts outside the field, where a press does nothing, and has one position in each step.
A move that follows a press or a release takes effect in the next step, without delaying the rest.
While the button is up, a move without `over` is instant. While it is down, the pointer travels at
no more than 2400 pixels a second, and goes no further beyond the edge than the field's own size. A
release throws what was held at the pointer's mean velocity over the last 80 ms. On a page, input
waits for up to 0.1 s for start-up timers and the second frame, and then catches up.

A recording is a JSON array or JSON Lines, after any lines of `#` comments. Each event has `t`, in
milliseconds from the start of the run; if the first is a date, the run starts then. Its `type` is
`pointermove`, `pointerdown`, `pointerup`, `pointercancel` or `pointerleave`, or the matching
`mouse` event. Events of the kinds `enter`, `over`, `out` and `click` only move the pointer. A page
also takes `wheel` with `deltaX` or `deltaY`, and `keydown` and `keyup` with a `key`. The pointer
glides from one event to the next, but rests between two that are more than 50 ms apart.

Reference: Pointer scripts
"""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from verletcli import limits, values
from verletcli.errors import VerletError, unknown
from verletcli.pointer.commands import (
    COORDINATE_LIMIT,
    EASINGS,
    Action,
    Command,
    Move,
    Repeat,
    Script,
    Scroll,
    SourceLine,
    Wait,
    WaitFor,
    length,
)
from verletcli.support.text import composed

# As browsers spell them.
_KEY_NAMES = [
    *("Shift", "Control", "Alt", "Meta", "CapsLock", "ContextMenu"),
    *("Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Space"),
    *("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "PageUp", "PageDown"),
    *(f"F{number}" for number in range(1, 13)),
]
_KEYS = {name.lower(): name for name in _KEY_NAMES}
_KEYS |= {name.lower().removeprefix("arrow"): name for name in _KEY_NAMES}
_KEYS |= {"ctrl": "Control", "option": "Alt", "cmd": "Meta", "command": "Meta"}
_KEYS |= {"esc": "Escape", "return": "Enter", "del": "Delete"}

_VERBS_WITHOUT_ARGUMENTS = ("down", "up", "click", "leave", "end")
_VERBS = (
    *_VERBS_WITHOUT_ARGUMENTS,
    "move",
    "wait",
    "set",
    "reset",
    "repeat",
    "scroll",
    "press",
    "type",
)
_LONGEST_LINE = 10_000
# A quoted string, or a comment. "#" inside a word is no comment, so that "@#id" is a handle.
_QUOTED_OR_COMMENT = re.compile(r"""(?<![^\s@=])("[^"]*"|'[^']*')|(?<!\S)#.*""")
# In a selector, nor is one that follows ">" or ">>>".
_QUOTED_OR_COMMENT_AFTER_SELECTOR = re.compile(
    r"""(?<![^\s@=])("[^"]*"|'[^']*')|(?<!\S)(?:(?<!>\s)#|#(?!\S)).*"""
)
_OPENING_COMMENTS = re.compile(r"(?:\s+|#.*)++")
_MOVE = re.compile(
    r"""(?: (?:to\s+)? @ (?P<handle> "[^"]+" | '[^']+'
                                    | \S+ (?: \s+ (?! over\b | ease\b | [-+.]?\d ) \S+ )* )
          | (?: to\s+ | (?P<by>by)\s+ )? (?P<x>[^\s,]+) (?:\s*,\s*|\s+) (?P<y>[^\s,]+) )
        (?: \s+ over \s+ (?P<time> \S+ (?:\s+m?s)? ) )?
        (?: \s+ ease [\s-]+ (?P<ease>\S+) )?""",
    re.IGNORECASE | re.VERBOSE,
)

# For each type of recorded event, what it does besides moving the pointer.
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


class ScriptText(NamedTuple):
    """A script or a recording as it was read. It is read only once, since it may be a pipe."""

    text: str
    # None if it was given as text.
    file: Path | None = None

    @property
    def name(self) -> str:
        return str(self.file or "script")


def parse(text: str, file: str) -> Script:
    """Parses a script, or a recording if the text is JSON. `file` names it in errors."""
    if text.removeprefix(opening_comments(text)).startswith(("[", "{")):
        return _parse_recording(text, file)
    lines = text.split("\n")
    limits.refuse_over(len(lines), limits.SCRIPT_COMMANDS, f"lines in {file}", "shorten it")
    blocks = [_Block(SourceLine(file, 0, ""), 1)]
    for number, written in enumerate(lines, start=1):
        line = SourceLine(file, number, written)
        try:
            _parse_line(line, blocks)
        except VerletError as problem:
            raise line.error(problem) from None
    if len(blocks) > 1:
        raise blocks[-1].line.error("this repeat has no 'end'")
    return tuple(blocks[0].body)


def opening_comments(text: str) -> str:
    """The comments and blank space that come before the first command or event."""
    match = _OPENING_COMMENTS.match(text)
    return match[0] if match else ""


class _Block:
    """The script, or a repeat that is still open."""

    def __init__(self, line: SourceLine, times: int | None) -> None:
        self.line = line
        self.times = times
        self.body: list[Command | Repeat] = []
        self.unrolled = 0

    def add(self, command: Command | Repeat, unrolled: int = 1) -> None:
        self.body.append(command)
        self.unrolled += unrolled
        remedy = "lower the repeats or use 'repeat forever'"
        limits.refuse_over(self.unrolled, limits.SCRIPT_COMMANDS, "commands", remedy)


def _parse_line(line: SourceLine, blocks: list[_Block]) -> None:
    limits.refuse_over(len(line.text), _LONGEST_LINE, "characters in a line", "shorten it")
    has_selector = re.match(r"\s*(move|scroll|wait)\b", line.text, re.IGNORECASE)
    pattern = _QUOTED_OR_COMMENT_AFTER_SELECTOR if has_selector else _QUOTED_OR_COMMENT
    code = pattern.sub(lambda match: match[1] or "", line.text)
    if not (words := code.split(maxsplit=1)):
        return
    verb, rest = words[0].lower(), "".join(words[1:]).strip()
    if verb not in _VERBS:
        raise unknown("command", words[0], _VERBS)
    if rest and verb in _VERBS_WITHOUT_ARGUMENTS:
        hint = "; 'move' the pointer first" if verb in ("down", "click") else ""
        raise VerletError(f"'{verb}' takes nothing after it{hint}")
    block = blocks[-1]
    match verb:
        case "move":
            block.add(_move(line, rest))
        case "scroll":
            block.add(_scroll(line, rest))
        case "press" | "type":
            for command in _press(line, rest) if verb == "press" else _type(line, rest):
                block.add(command)
        case "wait" if rest.lower().startswith("for"):
            block.add(_wait_for(line, rest))
        case "wait":
            block.add(Wait(line, _time(rest)))
        case "set":
            block.add(_set(line, rest))
        case "click":
            block.add(Action(line, "down"))
            block.add(Action(line, "up"))
        case "reset" if rest:
            duration = _rewinding_time(rest)
            block.add(Action(line, "reset", value=str(duration)))
            block.add(Wait(line, duration))
        case "down" | "up" | "leave" | "reset":
            block.add(Action(line, verb))
        case "repeat":
            limits.refuse_over(len(blocks), limits.NESTED_REPEATS, "nested repeats", "use fewer")
            blocks.append(_Block(line, _times(rest)))
        case "end":
            _close(blocks)


def _close(blocks: list[_Block]) -> None:
    if len(blocks) == 1:
        raise VerletError("'end' has no 'repeat' before it")
    block = blocks.pop()
    body = tuple(block.body)
    if block.times is None and not length(body):
        raise VerletError("a 'repeat forever' must take time; add a wait or a timed move")
    if body and block.times != 0:
        blocks[-1].add(Repeat(block.line, block.times, body), block.unrolled * (block.times or 1))


def _times(text: str) -> int | None:
    if text.lower() == "forever":
        return None
    return values.whole(text, "the count after 'repeat'", 0, limits.SCRIPT_COMMANDS)


def _time(text: str) -> Fraction:
    if not text.lower().endswith("s"):
        raise VerletError("a time needs its unit, as in 0.5s or 800ms")
    return values.seconds(text, "a time", zero=True)


def _rewinding_time(text: str) -> Fraction:
    if not (match := re.fullmatch(r"over\s+(.+)", text, re.IGNORECASE)):
        raise VerletError("write 'reset', or 'reset over 0.8s' to rewind")
    return _time(match[1])


def _move(line: SourceLine, text: str) -> Move:
    if not (match := _MOVE.fullmatch(text)):
        raise VerletError(
            "write 'move X Y', 'move by DX DY' or 'move @handle', "
            "then optionally 'over 0.5s' and 'ease in-out'"
        )
    return _as_move(line, match)


def _scroll(line: SourceLine, text: str) -> Scroll:
    match = _MOVE.fullmatch(text)
    if not match or not text.lower().startswith(("to", "by", "@")):
        raise VerletError(
            "write 'scroll by DX DY', 'scroll to X Y' or 'scroll to @selector', "
            "then optionally 'over 0.5s' and 'ease in-out'"
        )
    _, target, duration, ease, relative = _as_move(line, match)
    return Scroll(line, duration, ease, target, relative)


def _wait_for(line: SourceLine, text: str) -> WaitFor:
    if not (match := re.fullmatch(r"for\s+@(.+)", text, re.IGNORECASE)):
        raise VerletError("write 'wait for @selector', or a time, as in 'wait 0.5s'")
    return WaitFor(line, _unquoted(match[1]))


def _press(line: SourceLine, text: str) -> list[Command]:
    if not (keys := _chord(_unquoted(text))):
        raise VerletError("write 'press KEY', as in 'press Enter' or 'press Control+k'")
    downs = [Action(line, "keydown", value=key) for key in keys]
    return [*downs, *(down._replace(kind="keyup") for down in reversed(downs))]


def _chord(text: str) -> list[str]:
    """The keys of a combination such as Control+k, in the order in which they go down."""
    keys = []
    for name in re.findall(r"\s*(.[^+\s]*)\s*\+?", text):
        if not (key := _known_key(name)):
            raise unknown("key", name, _KEYS)
        keys.append(key.upper() if "Shift" in keys and len(key) == 1 else key)
    return keys


def _known_key(name: str) -> str | None:
    """A key's name as browsers spell it, or None. A printable character stands for itself."""
    return name if len(name) == 1 and name.isprintable() else _KEYS.get(name.lower())


def _type(line: SourceLine, text: str) -> Iterator[Command]:
    if not (match := re.fullmatch(r"""(".*"|'.*')(?:\s+over\s+(.+))?""", text, re.IGNORECASE)):
        raise VerletError("""write 'type "some text"', then optionally 'over 1s'""")
    characters, duration = composed(match[1][1:-1]), _time(match[2] or "0s")
    for character in characters:
        key = "Tab" if character == "\t" else character
        yield from (Action(line, "keydown", value=key), Action(line, "keyup", value=key))
        if duration:
            yield Wait(line, duration / len(characters))


def _as_move(line: SourceLine, match: re.Match[str]) -> Move:
    duration = _time(match["time"]) if match["time"] else Fraction(0)
    ease = (match["ease"] or "linear").lower()
    if ease not in EASINGS:
        raise unknown("easing", ease, EASINGS)
    if match["handle"]:
        return Move(line, _unquoted(match["handle"]), duration, ease)
    if match["x"].startswith("@"):
        raise VerletError("a time goes after 'over', as in 'move @tip over 0.5s'")
    x, y = (values.within(match[a], a.upper(), -COORDINATE_LIMIT, COORDINATE_LIMIT) for a in "xy")
    return Move(line, (float(x), float(y)), duration, ease, relative=bool(match["by"]))


def _set(line: SourceLine, text: str) -> Action:
    if not (match := re.fullmatch(r"([\w-]+)(?:\s*=\s*|\s+)([^\s=].*)", text)):
        raise VerletError("write 'set NAME VALUE'")
    return Action(line, "set", match[1].lower().replace("-", "_"), _unquoted(match[2]))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _parse_recording(text: str, file: str) -> Script:
    """Turns recorded DOM events into the commands of a script."""
    commands: list[Command] = []
    clock: Fraction | None = None
    inside = False
    for line, event in _events(text, file):
        if not isinstance(event, dict) or "t" not in event or "type" not in event:
            raise line.error('an event looks like {"t": 0, "type": "pointerdown", "x": 1, "y": 2}')
        try:
            time, effect, position = _read_event(event)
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


def _events(text: str, file: str) -> Iterator[tuple[SourceLine, object]]:
    """The items of a JSON array or of JSON Lines, each with the line that it starts on."""
    text = text.rstrip()
    # A recording that was saved as a take has its settings in comments.
    at = len(opening_comments(text))
    end = len(text)
    if text[at] == "[":
        if not text.endswith("]"):
            last = SourceLine(file, text.count("\n") + 1, text.rpartition("\n")[2])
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
            line = SourceLine(file, number, text[start : start + 120].partition("\n")[0])
            raise line.error(f"this event is not valid JSON: {problem}") from None
        yield SourceLine(file, number, " ".join(text[start:at].split())), event


def _read_event(
    event: dict[str, Any],
) -> tuple[Fraction, Literal["down", "up", "leave"] | None, tuple[float, float] | None]:
    """An event's time in seconds, its effect on the button, and its position if it has one."""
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


def _page_commands(line: SourceLine, event: dict[str, Any]) -> list[Command]:
    """The scrolling or typing that an event stands for, which only a page can follow."""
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
    key = _known_key(event["key"])
    return [Action(line, "keydown" if kind == "keydown" else "keyup", value=key)] if key else []
