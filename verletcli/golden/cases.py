"""The cases file: which sources a golden folder guards, and with what options."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from verletcli.checks import values
from verletcli.errors import VerletError, unknown
from verletcli.files.text import composed, read_text
from verletcli.options.meter import Settings
from verletcli.options.source import Options
from verletcli.running.shell import quote_command

CASES_FILE = "cases.toml"
FORMAT = 2
_KEYS = ("source", "tolerance", *Options.declared, *Settings.declared)
_NAME = re.compile(r"\w(?:[\w .+-]{0,98}[\w+-])?")
# In bytes, on most file systems.
_LONGEST_NAME = 255


class Tolerance(NamedTuple):
    """Up to `percent` of a picture's pixels may differ by more than `difference`."""

    difference: int
    percent: Fraction


class Case(NamedTuple):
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
    """A command to suggest. It must end its line, since it may have quotes of its own."""
    elsewhere = [] if folder == Path("golden") else ["--dir", str(folder)]
    return quote_command(["verletcli", "golden", *words, *elsewhere])


def select_cases(folder: Path, names: Sequence[str]) -> list[Case]:
    """Those named, or all."""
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
    """Empty if there is no cases file yet."""
    file = folder / CASES_FILE
    return read_text(file) if values.real_path(file).exists() else ""


def parse_cases(text: str, folder: Path) -> dict[str, Case]:
    file = folder / CASES_FILE
    try:
        document = tomllib.loads(text)
        if strays := document.keys() - {"format", "cases"}:
            raise VerletError(f"'{min(strays)}' is out of place; each case is a [cases.NAME] table")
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
        if strays := options.keys() - _KEYS:
            raise unknown("key", min(strays), _KEYS)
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
