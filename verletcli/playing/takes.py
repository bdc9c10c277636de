"""Takes: how live input is recorded as a pointer script, and saved and restored with its settings.

The live board is driven by the very lines that are recorded, so a saved take plays back exactly.
Its settings are in the comments at its head:

    # verletcli render cloth --set cols=12 --no-pointer --script red.pointer --out red.gif
    #: render "cloth"
    #: --set "cols=12"
    #: --no-pointer
    #: --out "red.gif"

The command is for people, and is quoted for their shell. The other lines hold its words as JSON
strings, so that they read alike everywhere. Release 0.3.0 wrote only the command.

If the clip is shorter than the script, `#: cut-from "5.2"` gives the script's length. That tells a
clip that was cut on purpose from a script that has been added to since.

Only `play` reads the `#:` lines, which you may edit. Its options win over them, one parameter or
colour at a time. Paths start from the take's folder. A setting that the board lacks or refuses is
left out, with a warning. A script that has been added to gets the length that `render` gives any
script.

Reference: Saved takes
"""

import json
import math
import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

from verletcli import values
from verletcli.board.board import parameters_of
from verletcli.board.loader import LoadedBoard
from verletcli.board.parameters import paths_in
from verletcli.boards.registry import built_in_name
from verletcli.drawing.colours import paints
from verletcli.errors import VerletError, notice, quoted
from verletcli.media.formats import BY_ENDING
from verletcli.options.declarations import as_typed, flag, is_given
from verletcli.options.render import RenderRequest
from verletcli.options.source import Options, check_options, overlay_names
from verletcli.pointer.commands import Action, SourceLine, length
from verletcli.pointer.script import ScriptText, opening_comments, parse
from verletcli.values import real_path

CLIP_ENDINGS = (".gif", ".mp4", ".webm", ".webp", ".apng")
SCRIPT_ENDING = ".pointer"

# Options by name. "set" and "colour" are always there, and map names to values.
Settings = dict[str, Any]
_GROUPS = ("set", "colour")
_LONGEST_SHOWN = 60
# Only a paused board lets this many inputs queue up.
_LONGEST_QUEUE = 200

_COMMAND, _SETTING, _CONTINUED, _CUT_FROM = "# verletcli render ", "#: ", "+", "cut-from"
# Both keep a line within what a script allows.
_LONGEST_COMMAND, _LONGEST_PIECE = 1000, 1000

# The options that a take saves, each with the kind of its flag.
_SAVED = {
    name: option.flag.kind
    for name, option in {**Options.declared, **RenderRequest.declared}.items()
    if option.saved
} | {"out": "path"}
_PAIRS = {flag(name): name for name, kind in _SAVED.items() if kind == "pairs"}
_SWITCHES = {
    flag(name, is_on): (name, is_on)
    for name, kind in _SAVED.items()
    if kind in ("switch", "on/off")
    for is_on in (True, False)
}
_VALUES = {flag(name): name for name in _SAVED if flag(name) not in _PAIRS | _SWITCHES}

# The words of `shlex.join` and of `subprocess.list2cmdline`, which 0.3.0 used on Windows.
# The last quote may be missing, if the command was cut short.
_POSIX_WORD = re.compile(r"""(?:'[^']*'?|"[^"]*"?|[^\s'"])+""")
_POSIX_QUOTES = re.compile(r"""'([^']*)'?|"([^"]*)"?""")
_WINDOWS_WORD = re.compile(r'(?:"(?:\\.|[^"\\])*"?|\\[\\"]|[^\s"])+')
_WINDOWS_QUOTE = re.compile(r'(\\*)"')


class Header(NamedTuple):
    """What the comments at the head of a saved take say."""

    board: str
    # The source's options, as they are typed.
    options: dict[str, Any]
    duration: str | None
    # The ending of the clip that the take is exported to.
    ending: str
    # True if 0.3.0 had no room for all of the command.
    is_cut_short: bool = False
    has_sound: bool = False
    # The script's length when it was saved, if the clip is shorter.
    cut_from: str | None = None


class Output(NamedTuple):
    """What the page says of the clip to export."""

    stem: str
    ending: str = CLIP_ENDINGS[0]
    # It is kept while the format is one that has no sound, and counts again for a video.
    wants_sound: bool = False
    # The seconds, as they are typed, in place of the take's or the board's own.
    length: str | None = None

    @property
    def can_have_sound(self) -> bool:
        return BY_ENDING[self.ending].is_video

    @property
    def has_sound(self) -> bool:
        return self.wants_sound and self.can_have_sound


@dataclass
class Take:
    """A pointer script that is being recorded or replayed, and what is saved with it."""

    text: str
    # The seconds to render, as they are typed. None leaves it to the script's length.
    duration: str | None = None
    # None until it is saved.
    file: Path | None = None
    # None unless `play` saved it.
    header: Header | None = None
    # What `Session.settings_to_save` gave when it was last saved or restored.
    settings: Settings | None = None
    # What came back with it, in words for the page.
    restored: str = ""


def open_take(script: ScriptText) -> Take:
    """A script as a take, with its header and its length if `play` saved it."""
    header = read_header(script.text, script.name)
    take = Take(script.text, file=script.file, header=header)
    if header and (header.duration or header.is_cut_short):
        end = length(parse(script.text, script.name))
        if not header.duration:
            take.duration = rounded_duration(end)
        else:
            values.seconds(header.duration, f"{script.name}: the saved --duration")
            whole = header.cut_from or header.duration
            # If lines were added by hand, the saved length would cut them off.
            if values.seconds(whole, f"{script.name}: the saved {_CUT_FROM}") >= end:
                take.duration = whole
    return take


def board_of(take: Take | None) -> str:
    """The board that a take was saved for, whose file is found from the take's folder."""
    if not (take and take.header):
        return "rope"
    if built_in_name(board := take.header.board):
        return board
    file = (take.file.parent if take.file else Path()) / board.replace("\\", "/")
    if not os.path.isfile(file):
        raise VerletError(
            f"{take.file or 'the script'} was saved for {quoted(board)}, which cannot be found; "
            "name the board to play it on"
        )
    return str(file)


def rounded_duration(seconds: Fraction) -> str:
    """A length as it is typed, rounded up to a tenth of a second."""
    return f"{max(math.ceil(seconds * 10), 1) / 10:g}"


def render_arguments(board: str, options: Mapping[str, object]) -> list[str]:
    """The arguments of the command that renders a board with these options."""
    board = os.path.join(os.curdir, board) if board.startswith("-") else board
    typed = (as_typed(name, value) for name, value in options.items())
    return ["render", board, *(word for each in typed for words in each for word in words)]


class PointerInput(NamedTuple):
    """One thing that the user did with the pointer, as a line of a script."""

    line: str
    kind: Literal["move", "leave", "other"] = "other"


LEAVE = PointerInput("leave", "leave")


def move_to(x: object, y: object) -> PointerInput:
    """The input that moves the pointer to the nearest whole coordinates."""
    across, down = (round(values.within(at, "a coordinate", -99_999, 99_999)) for at in (x, y))
    return PointerInput(f"move {across} {down}", "move")


def _set_line(name: str, value: str) -> str:
    """The script line that sets a parameter, quoted so that it reads back as `value`."""
    for spelling in (value, f'"{value}"', f"'{value}'") if value else ('""',):
        line = f"set {name} {spelling}"
        if line.isprintable() and not value.isspace():
            commands = parse(line, "the take") if spelling[0] not in " #=" else ()
            if commands and isinstance(commands[0], Action) and commands[0].value == value:
                return line
    raise VerletError(f"a script cannot hold that {name}; set it before you record")


class Recorder:
    """Turns live input into the lines of a pointer script, one step at a time."""

    def __init__(self, dt: Fraction, step: int) -> None:
        # The clock is the step that the lines written so far have reached.
        self.dt, self.clock = dt, step
        self._queue: deque[PointerInput] = deque(maxlen=_LONGEST_QUEUE)
        # The values that the next step will set. They are kept apart so that none is ever dropped.
        self.settings: dict[str, str] = {}
        # The last move, or None while the pointer is outside.
        self._last_move: PointerInput | None = None

    def add(self, action: PointerInput, is_paused: bool) -> None:
        if is_paused and self._queue and action.kind == self._queue[-1].kind == "move":
            self._queue.pop()
        self._queue.append(action)

    def set(self, name: str, value: str) -> None:
        # A value that no script can hold is refused now, and not at the step.
        _set_line(name, value)
        self.settings[name] = value

    def lines_for(self, step: int, steps_due: int) -> list[str]:
        """The lines for one step. The queue is shared among the due steps, to keep drags smooth."""
        count = math.ceil(len(self._queue) / steps_due)
        inputs = [self._queue.popleft() for _ in range(count)]
        lines, self.settings = self._setting_lines(step), {}
        for action, following in zip(inputs, [*inputs[1:], LEAVE], strict=False):
            if action.kind == following.kind == "move" or action == self._last_move:
                continue
            if action.kind == "move" and self._last_move and self.clock < step:
                lines += [*self._wait_until(step - 1), f"{action.line} over {self._time(1)}"]
                self.clock = step
            else:
                lines += [*self._wait_until(step), action.line]
            if action.kind != "other":
                self._last_move = None if action == LEAVE else action
        return lines

    def last_lines(self, step: int) -> list[str]:
        """The lines that end a take after `step`. A value that is still to be set adds a step."""
        return self._setting_lines(step + 1) or self._wait_until(max(step, self.clock, 1))

    def _setting_lines(self, step: int) -> list[str]:
        lines = [_set_line(name, value) for name, value in self.settings.items()]
        return [*self._wait_until(step), *lines] if lines else []

    def _wait_until(self, step: int) -> list[str]:
        steps, self.clock = step - self.clock, step
        return [f"wait {self._time(steps)}"] if steps else []

    def _time(self, steps: int) -> str:
        """Steps as a time: a decimal if a short one is exact, and otherwise such as 7/60."""
        if ((time := steps * self.dt) * 1000).denominator == 1:
            return f"{float(time):.3f}".rstrip("0").rstrip(".") + "s"
        return f"{steps * self.dt.numerator}/{self.dt.denominator}s"


def settings_from(given: Mapping[str, Any]) -> Settings:
    """The given options with one spelling for each, so that one set can be laid over another."""
    settings = {name: value for name, value in given.items() if is_given(value)}
    settings.pop("script", None)
    for group in _GROUPS:
        pairs = settings.get(group, {}).items()
        settings[group] = {values.identifier(name): value for name, value in pairs}
    if "background" in settings["colour"]:
        settings["background"] = settings["colour"].pop("background")
    if "reduced_motion" in settings["set"]:
        switch = settings["set"].pop("reduced_motion")
        settings["reduced_motion"] = values.truth(switch, "reduced_motion")
    if "show" in settings:
        settings["show"] = ",".join(overlay_names(settings["show"], "--show"))
    if isinstance(settings.get("dt"), float):
        # Written out in decimals, 1/60 would come back as a slightly different step.
        dt = values.exact(settings["dt"], "--dt")
        settings["dt"] = values.show(dt) if Fraction(values.show(dt)) == dt else str(dt)
    return settings


def saved_settings(settings: Settings) -> Settings:
    """The settings that a take saves and that `render` is given, sorted by name."""
    return {
        name: value
        for name, value in sorted(settings.items())
        # A plain switch has no flag to say that it is off.
        if name in _SAVED and (value or _SAVED[name] != "switch")
    }


def drop_unknown(settings: Settings, loaded: LoadedBoard) -> None:
    """Removes the parameters and colours that the board lacks, with a warning for each."""
    known = {"set": {*parameters_of(loaded.board)}, "colour": {*paints(loaded.board.colours)}}
    for group, kind in zip(_GROUPS, ("parameter", "colour"), strict=True):
        for name in [name for name in settings[group] if name not in known[group]]:
            del settings[group][name]
            notice(f"{loaded.name} has no {kind} '{name}', so its setting was left out")


def restore(
    header: Header, file: Path | None, loaded: LoadedBoard, typed: Settings
) -> tuple[Settings, list[str]]:
    """The take's settings under the `typed` ones, and a few words for each that came back."""
    if _short_name(header.board) != _short_name(loaded.file.name if loaded.file else loaded.name):
        notice(f"this take was saved for {header.board}")
    if header.is_cut_short:
        notice("this take's first line was cut short, so its last settings are lost")
    saved = settings_from(header.options)
    restored: Settings = {
        group: {name: value for name, value in saved[group].items() if name not in typed[group]}
        for group in _GROUPS
    }
    restored |= {name: value for name, value in saved.items() if name not in typed}
    drop_unknown(restored, loaded)
    _check_parameters(restored["set"], loaded, file.parent if file else Path())
    try:
        check_options(restored)
    except VerletError as problem:
        raise VerletError(f"{file or 'script'}: in its saved settings, {problem}") from None
    groups = {group: restored[group] | typed[group] for group in _GROUPS}
    return restored | typed | groups, _described(restored)


def _check_parameters(saved: dict[str, Any], loaded: LoadedBoard, folder: Path) -> None:
    """Removes the saved values that no longer suit the board, with a warning for each."""
    for name, value in list(saved.items()):
        try:
            checked = parameters_of(loaded.board)[name].check(value, name, folder)
        except VerletError as problem:
            del saved[name]
            notice(f"a saved setting was left out: {problem}")
        else:
            # A take is saved in the working folder, so its paths start from beside it.
            saved[name] = ",".join(map(str, paths_in(checked))) or value


def _short_name(board: str) -> str:
    return built_in_name(board) or board.replace("\\", "/").rpartition("/")[2]


def _described(settings: Settings) -> list[str]:
    words = []
    for name, value in settings.items():
        if name == "set":
            words += [f"{key} {_shortened(item)}" for key, item in value.items()]
        elif name == "colour":
            words += [f"{key} colour {item}" for key, item in value.items()]
        elif isinstance(value, bool):
            words.append(flag(name, value).removeprefix("--").replace("-", " "))
        else:
            words.append(f"{name} {value}")
    return words


def _shortened(value: str) -> str:
    if re.fullmatch(values.DECIMAL, value):
        return value
    return f"“{value[:_LONGEST_SHOWN]}…”" if len(value) > _LONGEST_SHOWN else f"“{value}”"


def with_header(text: str, command: str, board: str, options: Mapping[str, object]) -> str:
    """The script with this header, in place of any that it had."""
    shown = "".join(c if c.isprintable() else " " for c in command)
    if len(shown) > _LONGEST_COMMAND:
        shown = f"{shown[:_LONGEST_COMMAND]}..."
    lines = [f"# {shown}", *_setting_lines("render", board)]
    for name, value in options.items():
        for words in as_typed(name, value):
            lines += _setting_lines(*words)
    end = length(parse(text, "the take"))
    if (duration := options.get("duration")) and values.seconds(duration, "the length") < end:
        lines += _setting_lines(_CUT_FROM, rounded_duration(end))
    old = {line.number for line in _header_lines(text, "")} if read_header(text, "") else set()
    lines += (line for number, line in enumerate(text.split("\n"), 1) if number not in old)
    return "\n".join(lines)


def read_header(text: str, file: str) -> Header | None:
    """A script's header, or None if `play` did not save it."""
    lines = _header_lines(text, file)
    if settings := [line for line in lines if line.text.startswith(_SETTING)]:
        return _from_settings(settings)
    return _from_command(lines[0].text.removeprefix(_COMMAND)) if lines else None


def _setting_lines(key: str, value: str | None = None) -> Iterator[str]:
    if value is None:
        yield _SETTING + key
        return
    for start in range(0, len(value) or 1, _LONGEST_PIECE):
        piece = json.dumps(value[start : start + _LONGEST_PIECE], ensure_ascii=False)
        yield f"{_SETTING}{_CONTINUED if start else key} {piece}"


def _header_lines(text: str, file: str) -> list[SourceLine]:
    comments = opening_comments(text).split("\n")
    lines = [SourceLine(file, number, comment) for number, comment in enumerate(comments, 1)]
    command = [line for line in lines if line.text.startswith(_COMMAND)][:1]
    settings = [line for line in lines if line.text.startswith(_SETTING)]
    are_ours = settings and settings[0].text.startswith(f"{_SETTING}render ")
    return command + settings if are_ours else command


def _from_settings(lines: list[SourceLine]) -> Header:
    entries: list[tuple[SourceLine, list[str]]] = []
    for line in lines:
        key, _, value = line.text.removeprefix(_SETTING).strip().partition(" ")
        if key == _CONTINUED:
            entries[-1][1][-1] += _string(line, value)
        else:
            entries.append((line, [key, _string(line, value)] if value else [key]))
    options: dict[str, Any] = {}
    for line, words in entries[1:]:
        try:
            if words[0] == _CUT_FROM:
                options[_CUT_FROM] = words[-1]
            else:
                _read_options(words, options)
        except VerletError as problem:
            raise line.error(problem) from None
    return _header(entries[0][1][-1], options)


def _string(line: SourceLine, text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), str):
            return value
    raise line.error('a saved setting is written in double quotes, as in #: --set "cols=12"')


def _from_command(command: str) -> Header | None:
    """The header of a take that 0.3.0 saved, which has only the command."""
    words = _words(command)
    # An editor may have trimmed a space from the end.
    is_at_limit = len(_COMMAND + command) - len("# ") in (_LONGEST_COMMAND - 1, _LONGEST_COMMAND)
    if is_at_limit:
        # The last word may be only the start of one, and its flag goes with it.
        words = words[:-1]
        if words and words[-1] in _PAIRS | _VALUES:
            words.pop()
    options: dict[str, Any] = {}
    try:
        _read_options(words[1:], options)
    except VerletError:
        # It is someone's own comment, with options that `play` never writes.
        return None
    if not words or not (is_at_limit or "script" in options):
        return None
    return _header(words[0], options)._replace(is_cut_short=is_at_limit)


def _words(command: str) -> list[str]:
    first_quote = re.search(r"""(?:^|\s)(['"])""", command)
    if first_quote and first_quote[1] == "'":
        return [_POSIX_QUOTES.sub(r"\1\2", word) for word in _POSIX_WORD.findall(command)]

    def unescaped(match: re.Match[str]) -> str:
        backslashes, quotes = divmod(len(match[1]), 2)
        return "\\" * backslashes + '"' * quotes

    return [_WINDOWS_QUOTE.sub(unescaped, word) for word in _WINDOWS_WORD.findall(command)]


def _read_options(words: list[str], options: dict[str, Any]) -> None:
    remaining = iter(words)
    for word in remaining:
        if word in _SWITCHES:
            name, is_on = _SWITCHES[word]
            options[name] = is_on
        elif word not in _PAIRS | _VALUES:
            raise VerletError(f"a take cannot hold the option {word[:60]!r}")
        elif (value := next(remaining, None)) is None:
            raise VerletError(f"{word} needs a value")
        elif word in _VALUES:
            options[_VALUES[word]] = value
        elif "=" in value:
            name, _, value = value.partition("=")
            options.setdefault(_PAIRS[word], {})[name] = value
        else:
            raise VerletError(f"{word} takes NAME=VALUE")


def _header(board: str, options: dict[str, Any]) -> Header:
    options.pop("script", None)
    duration, out = options.pop("duration", None), options.pop("out", "")
    has_sound, cut_from = options.pop("sound", False), options.pop(_CUT_FROM, None)
    ending = Path(out).suffix
    return Header(board, options, duration, ending, has_sound=has_sound, cut_from=cut_from)


def inside_folder(name: str) -> Path:
    """A path that the page named, which is refused if it leads out of the working folder."""
    path = Path(name)
    if "\0" in name or not real_path(path).is_relative_to(real_path(Path())):
        raise VerletError(f"{quoted(name)} is outside the working folder")
    return path


def output_named(stem: str, ending: str) -> Path:
    """The file in the working folder for a take or a clip that the user has named."""
    stem = stem.strip()
    # A script's own paths start from its folder, so it must not be in another.
    if not stem or not stem.isprintable() or stem[0] in ".-" or set(stem) & set('/\\:*?"<>|'):
        raise VerletError(
            f"{quoted(stem)} cannot name a file here; use a plain name, with no folder"
        )
    for known in (SCRIPT_ENDING, *CLIP_ENDINGS):
        stem = stem.removesuffix(known)
    return inside_folder(stem + ending)
