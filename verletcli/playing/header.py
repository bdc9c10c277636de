"""The comments at the head of a saved take, which hold its settings.

    # verletcli render cloth --set cols=12 --no-pointer --script red.pointer --out red.gif
    #: render "cloth"
    #: --set "cols=12"
    #: --no-pointer
    #: --out "red.gif"

The command is for people, and is quoted for their shell. The other lines hold its words as JSON
strings, so that they read alike everywhere. Release 0.3.0 wrote only the command.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from verletcli.errors import VerletError
from verletcli.options.declaring import as_typed, flag
from verletcli.pointer.commands import Line
from verletcli.pointer.script import opening_comments

_COMMAND, _SETTING, _CONTINUED = "# verletcli render ", "#: ", "+"
# Both keep a line within what a script allows.
_LONGEST_COMMAND, _LONGEST_PIECE = 1000, 1000

_PAIRS = {flag(name): name for name in ("set", "colour")}
_VALUES = {
    flag(name): name
    for name in (
        "seed",
        "dt",
        "field",
        "size",
        "theme",
        "background",
        "show",
        "script",
        "duration",
        "out",
    )
}
_SWITCHES = {
    flag(name, is_on): (name, is_on)
    for name in ("demo", "pointer", "reduced_motion", "sound")
    for is_on in (True, False)
}

# The words of `shlex.join` and of `subprocess.list2cmdline`, which 0.3.0 used on Windows.
# The last quote may be missing, if the command was cut short.
_POSIX_WORD = re.compile(r"""(?:'[^']*'?|"[^"]*"?|[^\s'"])+""")
_POSIX_QUOTES = re.compile(r"""'([^']*)'?|"([^"]*)"?""")
_WINDOWS_WORD = re.compile(r'(?:"(?:\\.|[^"\\])*"?|\\[\\"]|[^\s"])+')
_WINDOWS_QUOTE = re.compile(r'(\\*)"')


class Header(NamedTuple):
    board: str
    # As they are typed.
    options: dict[str, Any]
    duration: str | None
    # Of the clip that the take is exported to.
    ending: str
    # True if 0.3.0 had no room for all of the command.
    is_cut_short: bool = False
    has_sound: bool = False


def with_header(text: str, command: str, board: str, options: Mapping[str, object]) -> str:
    """The script with this header, in place of any that it had."""
    shown = "".join(c if c.isprintable() else " " for c in command)
    if len(shown) > _LONGEST_COMMAND:
        shown = f"{shown[:_LONGEST_COMMAND]}..."
    lines = [f"# {shown}", *_setting_lines("render", board)]
    for name, value in options.items():
        for words in as_typed(name, value):
            lines += _setting_lines(*words)
    old = {line.number for line in _header_lines(text, "")} if read_header(text, "") else set()
    lines += (line for number, line in enumerate(text.split("\n"), 1) if number not in old)
    return "\n".join(lines)


def read_header(text: str, file: str) -> Header | None:
    """None for a script that `play` did not save."""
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


def _header_lines(text: str, file: str) -> list[Line]:
    comments = opening_comments(text).split("\n")
    lines = [Line(file, number, comment) for number, comment in enumerate(comments, 1)]
    command = [line for line in lines if line.text.startswith(_COMMAND)][:1]
    settings = [line for line in lines if line.text.startswith(_SETTING)]
    are_ours = settings and settings[0].text.startswith(f"{_SETTING}render ")
    return command + settings if are_ours else command


def _from_settings(lines: list[Line]) -> Header:
    entries: list[tuple[Line, list[str]]] = []
    for line in lines:
        key, _, value = line.text.removeprefix(_SETTING).strip().partition(" ")
        if key == _CONTINUED:
            entries[-1][1][-1] += _string(line, value)
        else:
            entries.append((line, [key, _string(line, value)] if value else [key]))
    options: dict[str, Any] = {}
    for line, words in entries[1:]:
        try:
            _read_options(words, options)
        except VerletError as problem:
            raise line.error(problem) from None
    return _header(entries[0][1][-1], options)


def _string(line: Line, text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), str):
            return value
    raise line.error('a saved setting is written in double quotes, as in #: --set "cols=12"')


def _from_command(command: str) -> Header | None:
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
    has_sound = options.pop("sound", False)
    return Header(board, options, duration, Path(out).suffix, has_sound=has_sound)
