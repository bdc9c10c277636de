"""Reads and extends `cases.toml`, which lists a golden folder's sources and their options.

Every path in the file starts from the golden folder, so that the folder works on any machine.
"""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import tomlkit
import webencodings  # type: ignore[import-untyped]

from verletcli import values
from verletcli.board.board import parameters_of
from verletcli.boards.registry import built_in_name
from verletcli.errors import VerletError, unknown
from verletcli.options.declarations import is_given
from verletcli.options.meter import MeterSettings
from verletcli.options.source import Options, check_options
from verletcli.pointer.script import ScriptText
from verletcli.sources.names import is_board, is_url, split_query
from verletcli.sources.opening import find_board, open_source
from verletcli.support.terminal import quote_command
from verletcli.support.text import composed, read_text

CASES_FILE = "cases.toml"
FORMAT = 2
_DECLARED = {**Options.declared, **MeterSettings.declared}
_KEYS = ("source", "tolerance", *_DECLARED)
_NAME = re.compile(r"\w(?:[\w .+-]{0,98}[\w+-])?")
# In bytes, on most file systems.
_LONGEST_NAME = 255

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?")


class Tolerance(NamedTuple):
    """Up to `percent` of a picture's pixels may differ by more than `difference`."""

    difference: int
    percent: Fraction


class Case(NamedTuple):
    """One table of the cases file: a source, and the options that it is run with."""

    name: str
    # The golden folder, which the case's paths start from.
    folder: Path
    source: str
    options: Mapping[str, object]
    tolerance: Tolerance | None

    @property
    def baseline(self) -> Path:
        return self.folder / values.file_name(self.name)


def golden_command(folder: Path, *words: str) -> str:
    """A `verletcli golden` command to suggest. It may hold quotes, so it must end its line."""
    elsewhere = [] if folder == Path("golden") else ["--dir", str(folder)]
    return quote_command(["verletcli", "golden", *words, *elsewhere])


def select_cases(folder: Path, names: Sequence[str]) -> list[Case]:
    """The cases with these names, or every case if there are no names."""
    file = folder / CASES_FILE
    cases = parse_cases(cases_text(folder), folder)
    if not cases:
        adding = golden_command(folder, "add", "NAME", "SOURCE")
        raise VerletError(f"there are no golden cases in {file}; to add one, run: {adding}")
    for name in names:
        if composed(name) not in cases:
            raise unknown("golden case", name, cases)
    return [cases[name] for name in dict.fromkeys(map(composed, names)) or cases]


def cases_text(folder: Path) -> str:
    """The text of the cases file, which is empty if there is no file yet."""
    file = folder / CASES_FILE
    return read_text(file) if values.real_path(file).exists() else ""


def parse_cases(text: str, folder: Path) -> dict[str, Case]:
    file = folder / CASES_FILE
    try:
        document = tomllib.loads(text)
        if extra := document.keys() - {"format", "cases"}:
            raise VerletError(f"'{min(extra)}' is out of place; each case is a [cases.NAME] table")
        written_in = values.whole(document.get("format", FORMAT), "format", 1, 10**6)
        if written_in > FORMAT:
            raise VerletError(f"format {written_in} needs a newer verletcli")
        tables = document.get("cases", {})
        if not isinstance(tables, dict):
            raise VerletError("each case is a [cases.NAME] table")
        cases = [_case(composed(name), table, folder) for name, table in tables.items()]
        if len({case.name.casefold() for case in cases}) < len(cases):
            raise VerletError("two cases differ only in letter case, and would share a folder")
    except tomllib.TOMLDecodeError as error:
        hint = "; write paths with / or in 'single quotes'" if "\\" in text else ""
        raise VerletError(f"{file} is not valid TOML: {error}{hint}") from None
    except VerletError as problem:
        raise VerletError(f"{file}: {problem}") from None
    return {case.name: case for case in cases}


def table_for(
    source: object,
    options: Mapping[str, object],
    checked: Options,
    tolerance: tuple[object, object] | None,
    folder: Path,
) -> dict[str, object]:
    """The TOML table of a new case, with its paths made relative to the golden folder."""
    table: dict[str, object] = {"source": _source(source, folder)}
    for key, value in options.items():
        if not is_given(value):
            continue
        if key == "set" and is_board(source):
            table[key] = _parameters(source, value, folder)
        elif key == "script" and checked.script:
            table[key] = _script(checked.script, folder)
        elif _DECLARED[key].form == "path":
            table[key] = _relative(value, folder)
        else:
            table[key] = _plain(value, is_text=_DECLARED[key].form == "text")
    if tolerance:
        table["tolerance"] = {"difference": _plain(tolerance[0]), "percent": _plain(tolerance[1])}
    return table


def with_case(old: bytes, name: str, table: Mapping[str, object]) -> bytes:
    """The cases file with one more case at its end, in the file's own encoding and line ends."""
    text, encoding = webencodings.decode(old, "utf-8", errors="strict")
    case = tomlkit.table()
    for key, value in table.items():
        if isinstance(value, Mapping):
            (inline := tomlkit.inline_table()).update(value)
            value = inline
        case[key] = value
    head = "" if text.strip() else f"format = {FORMAT}"
    gap = "\n" if text.endswith(("\n", "\r")) and not head else "\n\n"
    added = f"{head}{gap}{tomlkit.dumps({'cases': {name: case}})}"
    if "\r\n" in text:
        added = added.replace("\n", "\r\n")
    return old + bytes(encoding.codec_info.encode(added)[0])


def _case(name: str, table: object, folder: Path) -> Case:
    if not _NAME.fullmatch(name) or name.lower() == CASES_FILE:
        raise VerletError(f"{name!r} cannot name a case; use letters, digits, spaces, - _ + and .")
    if len(name.encode()) > _LONGEST_NAME:
        raise VerletError(f"{name!r} is too long to name a folder; use a shorter name")
    try:
        if not isinstance(table, dict) or not isinstance(table.get("source"), str):
            raise VerletError('it needs a source, as in source = "rope"')
        options = {key.replace("-", "_"): value for key, value in table.items()}
        if len(options) < len(table):
            twice = Counter(key.replace("-", "_") for key in table).most_common(1)[0][0]
            raise VerletError(f"'{twice}' is given twice, with - and with _; keep one")
        if extra := options.keys() - _KEYS:
            raise unknown("key", min(extra), _KEYS)
        source, tolerance = options.pop("source"), options.pop("tolerance", None)
        return Case(
            name, folder, source, options, None if tolerance is None else _tolerance(tolerance)
        )
    except VerletError as problem:
        raise VerletError(f"case '{name}': {problem}") from None


def _tolerance(table: object) -> Tolerance:
    if not isinstance(table, dict) or not table or table.keys() - set(Tolerance._fields):
        raise VerletError("write tolerance = { difference = 8, percent = 0.1 }")
    return Tolerance(
        values.whole(table.get("difference", 0), "the tolerance's difference", 0, 255),
        values.within(table.get("percent", 0), "the tolerance's percent", 0, 100),
    )


def _source(source: object, folder: Path) -> str:
    if isinstance(source, str) and (built_in_name(source) or is_url(source)):
        return source
    file, query = split_query(source, Path())
    if not os.path.exists(file):
        # Unless it is a glob, this fails, naming the path as it was typed or the nearest board.
        open_source(source, check_options({}))
    return _relative(file, folder) + query


def _script(script: ScriptText, folder: Path) -> str:
    """A script's path, or its text if it came from a pipe and so cannot be read again."""
    if script.file and script.file.is_file() and script.file.parts[:2] != (os.sep, "dev"):
        return _relative(script.file, folder)
    return script.text if "\n" in script.text else f"{script.text}\n"


def _parameters(board: object, given: object, folder: Path) -> dict[str, object]:
    """A board's `--set` values as TOML can hold them."""
    known = parameters_of(find_board(board, Path()).board)
    written: dict[str, object] = {}
    for name, value in check_options({"set": given}).set.items():
        kind = known[name].kind if name in known else None
        if kind == "file" and value:
            files = [_relative(file, folder) for file in known[name]._files_named(value)]
            written[name] = files if len(files) > 1 else files[0]
        else:
            written[name] = _plain(value, is_text=kind in ("text", "choice"))
    return written


def _relative(path: object, folder: Path) -> str:
    whole = Path(os.path.abspath(values.path(path, "a source")))
    whole = values.real_path(whole.parent) / whole.name
    try:
        return Path(os.path.relpath(whole, values.real_path(folder))).as_posix()
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return whole.as_posix()


def _plain(value: object, *, is_text: bool = False) -> object:
    """A value that TOML can hold. A number that was typed is a number, unless it `is_text`."""
    if isinstance(value, str) and not is_text and _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    if isinstance(value, Mapping):
        return {key: _plain(item, is_text=True) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, is_text=True) for item in value]
    return value if isinstance(value, bool | int | float) else str(value)
