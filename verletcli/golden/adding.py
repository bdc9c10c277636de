"""Writes a new case down, as TOML whose paths start from the golden folder."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import tomlkit
import webencodings  # type: ignore[import-untyped]

from verletcli.boards.registry import built_in_name
from verletcli.checks import values
from verletcli.framework.board import parameters_of
from verletcli.golden.cases import FORMAT
from verletcli.options.declaring import is_given
from verletcli.options.meter import Settings
from verletcli.options.source import Options, check_options
from verletcli.pointer.script import ScriptText
from verletcli.sources.naming import is_board, is_url, split_query
from verletcli.sources.opening import find_board, open_source

_DECLARED = {**Options.declared, **Settings.declared}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?")


def table_for(
    source: object,
    options: Mapping[str, object],
    checked: Options,
    tolerance: tuple[object, object] | None,
    folder: Path,
) -> dict[str, object]:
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


def _source(source: object, folder: Path) -> str:
    if isinstance(source, str) and (built_in_name(source) or is_url(source)):
        return source
    file, query = split_query(source, Path())
    if not os.path.exists(file):
        # Unless it is a glob, this fails, naming the path as it was typed or the nearest board.
        open_source(source, check_options({}))
    return _relative(file, folder) + query


def _script(script: ScriptText, folder: Path) -> str:
    """A script from a pipe cannot be read again, so its text goes in the case."""
    if script.file and script.file.is_file() and script.file.parts[:2] != (os.sep, "dev"):
        return _relative(script.file, folder)
    return script.text if "\n" in script.text else f"{script.text}\n"


def _parameters(board: object, given: object, folder: Path) -> dict[str, object]:
    known = parameters_of(find_board(board, Path()).board)
    written: dict[str, object] = {}
    for name, value in check_options({"set": given}).set.items():
        kind = known[name].kind if name in known else None
        if kind == "file" and value:
            written[name] = _relative(value, folder)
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
