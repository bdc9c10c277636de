"""Checking, updating and adding golden cases."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar, Unpack

from verletcli import values
from verletcli.api.measuring import MeasureOptions, share_jobs
from verletcli.errors import VerletError
from verletcli.golden.adding import table_for, with_case
from verletcli.golden.artifacts import write_artifacts
from verletcli.golden.cases import CASES_FILE, Case, parse_cases, select_cases
from verletcli.golden.record import store_record, take_record
from verletcli.golden.running import GoldenResult, check_case, renew_case
from verletcli.meter.settings import split_settings
from verletcli.progress import progress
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
    table = table_for(source, options, tolerance, folder)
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
