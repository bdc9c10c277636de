"""Checking, updating and adding golden cases."""

import os
import shutil
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from verletcli.api.arguments import check_case_names, pair
from verletcli.api.measuring import MeasureOptions, share_jobs
from verletcli.checks import values
from verletcli.checks.values import Number, PathLike
from verletcli.errors import VerletError, notice
from verletcli.files.staging import locked, refuse_to_replace, scratch_in, staged_folder, write_file
from verletcli.files.text import composed
from verletcli.golden.adding import table_for, with_case
from verletcli.golden.artifacts import write_artifacts
from verletcli.golden.cases import CASES_FILE, Case, cases_text, parse_cases, select_cases
from verletcli.golden.record import BASELINE_FILES, RECORD_FILE
from verletcli.golden.running import GoldenResult, Outcome, check_case, renew_case, warn_if_unsteady
from verletcli.options.meter import split_settings
from verletcli.options.source import check_jobs, check_options
from verletcli.running.interrupts import uninterrupted
from verletcli.running.progress import progress
from verletcli.running.workers import ordered_map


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
    check_case_names(*cases)
    folder = values.path(dir, "--dir")
    shown_in = _beside(folder) if artifacts is None else values.path(artifacts, "--artifacts")
    selected = select_cases(folder, cases)
    if Path(os.path.realpath(shown_in)).is_relative_to(values.real_path(folder)):
        raise VerletError(f"--artifacts must be outside {folder}, which holds only baselines")
    page = None
    with TemporaryDirectory() as scratch:
        outcomes = list(_each(check_case, selected, jobs, Path(scratch)))
        if any(outcome.exhibit for outcome in outcomes):
            try:
                page = write_artifacts(shown_in, outcomes, Path(scratch))
            except VerletError as problem:
                notice(f"the failures cannot be shown: {problem}")
    return [replace(one.result, report=page if one.exhibit else None) for one in outcomes]


def assert_golden(*cases: str, dir: PathLike = "golden") -> None:
    """For a test: raises AssertionError unless the cases named, or all, pass."""
    __tracebackhide__ = True
    check_case_names(*cases)
    # A folder for each case, since tests may run at the same time.
    own = _beside(values.path(dir, "--dir")) / values.file_name(cases[0] if cases else "")
    if bad := [result for result in check_goldens(*cases, dir=dir, artifacts=own) if not result.ok]:
        pages = {f"see {result.report}" for result in bad if result.report}
        raise AssertionError("\n".join([*map(str, bad), *pages]))


def update_goldens(
    *cases: str, dir: PathLike = "golden", jobs: int | str | None = None
) -> list[GoldenResult]:
    """Records the cases named, or all, afresh. A baseline that still holds is left alone."""
    check_case_names(*cases)
    selected = select_cases(values.path(dir, "--dir"), cases)
    results = []
    with (
        TemporaryDirectory() as scratch,
        closing(_each(renew_case, selected, jobs, Path(scratch))) as outcomes,
    ):
        for case, outcome in zip(selected, outcomes, strict=True):
            _store(case, outcome)
            results.append(outcome.result)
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
    check_case_names(name)
    if tolerance is not None:
        tolerance = pair(tolerance, "tolerance", "(8, 0.5)")
    folder, name = values.path(dir, "--dir"), composed(name)
    checked = check_options(split_settings(options)[1])
    table = table_for(source, options, checked, tolerance, folder)
    case = _listed(name, table, folder)[0]
    # The case's paths lead through the folder, so that must exist before it can run.
    with scratch_in(folder) as scratch:
        outcome = renew_case(case, check_jobs(jobs), scratch)
        if outcome.result.status == "error":
            raise VerletError(outcome.result.message)
        if not outcome.result.ok:
            return outcome.result
        if outcome.baseline:
            warn_if_unsteady(case, outcome.baseline)
        with locked(folder / CASES_FILE), uninterrupted():
            # Another run may have added a case meanwhile.
            text = _listed(name, table, folder)[1]
            _store(case, outcome)
            write_file(folder / CASES_FILE, text)
    return GoldenResult(case=name, status="created")


def _listed(name: str, table: Mapping[str, object], folder: Path) -> tuple[Case, str]:
    """The new case, and the text of the cases file with it added."""
    text = cases_text(folder)
    if name in parse_cases(text, folder):
        raise VerletError(
            f"{folder / CASES_FILE} already has '{name}'; edit it there and run 'golden update'"
        )
    text = with_case(text, name, table)
    case = parse_cases(text, folder)[name]
    if case.baseline.exists() and not (case.baseline / RECORD_FILE).exists():
        raise VerletError(f"{case.baseline} exists and is not a baseline; choose another name")
    return case, text


def _store(case: Case, outcome: Outcome) -> None:
    if outcome.baseline:
        old = (file for pattern in BASELINE_FILES for file in case.baseline.glob(pattern))
        refuse_to_replace([case.baseline, *old], outcome.files)
        with staged_folder(case.baseline, *BASELINE_FILES) as staged:
            for file in outcome.baseline.iterdir():
                shutil.move(file, staged)


def _each(
    work: Callable[..., Outcome], cases: Sequence[Case], jobs: object, scratch: Path
) -> Generator[Outcome, None, None]:
    outer, inner = share_jobs(check_jobs(jobs), [case.name for case in cases])
    run = partial(work, jobs=inner, scratch=scratch)
    outcomes = ordered_map(run, cases, len(cases), outer, most=4)
    with closing(outcomes), progress("goldens", len(cases)) as tell:
        for done, outcome in enumerate(outcomes, start=1):
            tell(done)
            yield outcome


def _beside(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else values.real_path(folder)
    return named.with_name(f"{named.name}-failures")
