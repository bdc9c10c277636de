"""Checking, updating and adding golden cases."""

import os
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar, Unpack

from verletcli import values
from verletcli.api.measuring import MeasureOptions, share_jobs
from verletcli.boards.board import parameters_of
from verletcli.boards.loading import find_board
from verletcli.boards.registry import built_in_name
from verletcli.errors import VerletError
from verletcli.golden.artifacts import write_artifacts
from verletcli.golden.cases import CASES_FILE, Case, parse_cases, select_cases, with_case
from verletcli.golden.record import store_record, take_record
from verletcli.golden.running import GoldenResult, check_case, renew_case
from verletcli.meter.settings import split_settings
from verletcli.progress import progress
from verletcli.sources.opening import is_board, is_url, open_source, split_query
from verletcli.sources.options import check_jobs, check_options
from verletcli.staging import write_file
from verletcli.textfiles import composed, read_text
from verletcli.values import Number, PathLike
from verletcli.workers import ordered_map

T = TypeVar("T")


def golden_cases(*, dir: PathLike = "golden") -> list[str]:
    """The names of the cases, such as pytest's `parametrize` takes."""
    return [case.name for case in select_cases(values.path(dir, "--dir"), ())]


def check_goldens(
    *cases: str,
    dir: PathLike = "golden",
    artifacts: PathLike | None = None,
    jobs: int | str | None = None,
) -> list[GoldenResult]:
    """Checks the cases named, or all. Failures go in `artifacts`, by default DIR-failures."""
    folder = values.path(dir, "--dir")
    shown_in = _beside(folder) if artifacts is None else values.path(artifacts, "--artifacts")
    if shown_in.resolve().is_relative_to(folder.resolve()):
        raise VerletError(f"--artifacts must be outside {folder}, which holds only baselines")
    outcomes = list(_each(check_case, select_cases(folder, cases), jobs))
    failures = [(r.case, r.message, shown) for r, shown in outcomes if r.status == "failed"]
    page = write_artifacts(shown_in, failures) if failures else None
    return [replace(r, report=page) if r.status == "failed" else r for r, _ in outcomes]


def assert_golden(*cases: str, dir: PathLike = "golden") -> None:
    """For a test: raises AssertionError unless the cases named, or all, pass."""
    __tracebackhide__ = True
    # A folder for each case, since tests may run at the same time.
    own = _beside(values.path(dir, "--dir")) / (cases[0] if cases else "")
    if bad := [result for result in check_goldens(*cases, dir=dir, artifacts=own) if not result.ok]:
        pages = {f"see {result.report}" for result in bad if result.report}
        raise AssertionError("\n".join([*map(str, bad), *pages]))


def update_goldens(
    *cases: str, dir: PathLike = "golden", jobs: int | str | None = None
) -> list[GoldenResult]:
    """Records the cases named, or all, afresh. A baseline that still holds is left alone."""
    folder = values.path(dir, "--dir")
    results = []
    with closing(_each(renew_case, select_cases(folder, cases), jobs)) as outcomes:
        for result, record in outcomes:
            if record:
                store_record(record, folder / result.case)
            results.append(result)
    return results


def add_golden(
    name: str,
    source: PathLike,
    *,
    dir: PathLike = "golden",
    tolerance: tuple[int | str, Number] | None = None,
    jobs: int | str | None = None,
    **options: Unpack[MeasureOptions],
) -> GoldenResult:
    """Lists a new case and records it. `tolerance` is a pixel difference and a percentage."""
    folder, name = values.path(dir, "--dir"), composed(name)
    file = folder / CASES_FILE
    text = read_text(file) if file.exists() else ""
    if name in parse_cases(text, folder):
        raise VerletError(f"{file} already has '{name}'; edit it there and run 'golden update'")
    check_options(split_settings(options)[1])
    table = _table(source, options, folder)
    if tolerance:
        table["tolerance"] = {"difference": _plain(tolerance[0]), "percent": _plain(tolerance[1])}
    text = with_case(text, name, table)
    case = parse_cases(text, folder)[name]
    if case.baseline.exists() and not (case.baseline / "record.json").exists():
        raise VerletError(f"{case.baseline} exists and is not a baseline; choose another name")
    # Its paths lead through the folder, so that must exist first.
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VerletError(f"cannot write {folder}: {error.strerror}") from None
    try:
        record, _ = take_record(case, check_jobs(jobs), None)
    except BaseException:
        for path in made:
            path.rmdir()
        raise
    store_record(record, case.baseline)
    write_file(file, text)
    return GoldenResult(case=name, status="created")


def _each(work: Callable[..., T], cases: Sequence[Case], jobs: object) -> Generator[T, None, None]:
    outer, inner = share_jobs(check_jobs(jobs), [case.name for case in cases])
    results = ordered_map(partial(work, jobs=inner), cases, len(cases), outer, most=4)
    with closing(results), progress("goldens", len(cases)) as tell:
        for done, result in enumerate(results, start=1):
            tell(done)
            yield result


def _beside(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else folder.resolve()
    return named.with_name(f"{named.name}-failures")


def _table(source: PathLike, options: Mapping[str, object], folder: Path) -> dict[str, object]:
    """The case as it is written down, with its paths starting from `folder`."""

    def relative(path: object) -> str:
        whole = Path(os.path.abspath(values.path(path, "a source")))
        return Path(
            os.path.relpath(whole.parent.resolve() / whole.name, folder.resolve())
        ).as_posix()

    is_name = isinstance(source, str) and (built_in_name(source) or is_url(source))
    file, query = split_query(source, Path())
    if not is_name and not os.path.exists(file):
        # For its error, which suggests a board and speaks of the path as it was typed.
        open_source(source, check_options({}))
    table: dict[str, object] = {"source": source if is_name else relative(file) + query}
    for key, value in options.items():
        if key == "set" and isinstance(value, Mapping) and is_board(source):
            known = parameters_of(find_board(source, Path()).board)
            kinds = {name: parameter.kind for name, parameter in known.items()}
            value = {
                name: item
                if kind == "text"
                else relative(item)
                if kind == "file" and item
                else _plain(item)
                for name, item in check_options({"set": value}).set.items()
                for kind in [kinds.get(name)]
            }
        elif value is not None and key in ("script", "root") and "\n" not in str(value):
            value = relative(value)
        elif key not in ("background", "colour", "selector"):
            value = _plain(value)
        if value is not None and value != {}:
            table[key] = value
    return table


def _plain(value: object) -> object:
    """A number typed as text is written down as a number."""
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,9})?", value):
        return float(value) if "." in value else int(value)
    return value
