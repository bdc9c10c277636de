"""Checking, updating and adding golden cases."""

import os
import shutil
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from verletcli.api.arguments import check_case_names, pair
from verletcli.api.batches import share_jobs
from verletcli.api.measuring import MeasureOptions
from verletcli.checks import values
from verletcli.checks.values import Number, PathLike
from verletcli.errors import VerletError, notice, noting
from verletcli.files.junit import junit_xml
from verletcli.files.staging import (
    locked,
    refuse_to_replace,
    scratch_in,
    staged_file,
    staged_folder,
    write_file,
)
from verletcli.files.text import composed
from verletcli.golden.adding import table_for, with_case
from verletcli.golden.artifacts import remove_artifacts, write_artifacts
from verletcli.golden.cases import (
    CASES_FILE,
    Case,
    cases_text,
    golden_command,
    parse_cases,
    select_cases,
)
from verletcli.golden.junit import junit_case
from verletcli.golden.record import BASELINE_FILES, RECORD_FILE
from verletcli.golden.running import (
    GoldenResult,
    Outcome,
    check_case,
    renew_case,
    warn_if_unsteady,
    with_warnings,
)
from verletcli.options.meter import split_settings
from verletcli.options.source import check_jobs, check_options
from verletcli.running.interrupts import uninterrupted
from verletcli.running.progress import progress
from verletcli.running.workers import ordered_map


def golden_cases(*, dir: PathLike = "golden") -> list[str]:
    """Lists the names of the golden cases, for example for pytest's `parametrize`.

    Args:
        dir: The golden folder, which holds `cases.toml` and the baselines.

    Raises:
        VerletError: The cases file is invalid, or there are no cases.
    """
    return [case.name for case in select_cases(values.path(dir, "--dir"), ())]


def check_goldens(
    *cases: str,
    dir: PathLike = "golden",
    artifacts: PathLike | None = None,
    junit: PathLike | None = None,
    jobs: int | str | None = None,
) -> list[GoldenResult]:
    """Runs golden cases and compares each with its baseline.

    Args:
        *cases: The names of the cases to check. With none, every case is checked.
        dir: The golden folder, which holds `cases.toml` and the baselines.
        artifacts: The folder for the pictures and the page that show any failures. It must be
            outside `dir`. By default it is beside `dir`, with "-failures" added to the name. A
            check that passes removes the page and pictures that an earlier one left there.
        junit: A file to write the results to as JUnit XML, with a test case for each golden case.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.

    Returns:
        A `GoldenResult` for each case. A case that fails or cannot run does not raise.

    Raises:
        VerletError: The cases file is invalid, there are no cases, or a name is unknown.
    """
    check_case_names(*cases)
    folder = values.path(dir, "--dir")
    shown_in = _beside(folder) if artifacts is None else values.path(artifacts, "--artifacts")
    selected = select_cases(folder, cases)
    if Path(os.path.realpath(shown_in)).is_relative_to(values.real_path(folder)):
        raise VerletError(f"--artifacts must be outside {folder}, which holds only baselines")
    xml = None if junit is None else values.path(junit, "--junit")
    if xml:
        stored = (file for case in selected for file in case.baseline.glob("*"))
        refuse_to_replace([xml], [folder / CASES_FILE, *stored])
    # The file is staged first, so that a path that cannot be written is refused before the work.
    with staged_file(xml) if xml else nullcontext() as staged, TemporaryDirectory() as scratch:
        outcomes = list(_each(check_case, selected, jobs, Path(scratch)))
        page = _show(shown_in, outcomes, Path(scratch), folder)
        results = [replace(one.result, report=None if one.result.ok else page) for one in outcomes]
        if xml and staged:
            sources = (folder / case.source for case in selected)
            refuse_to_replace([xml], [*sources, *(file for one in outcomes for file in one.files)])
            staged.write_bytes(junit_xml([junit_case(folder, result) for result in results]))
    return results


def assert_golden(*cases: str, dir: PathLike = "golden") -> None:
    """Checks golden cases from a test, and fails the test unless they all pass.

    Args:
        *cases: The names of the cases to check. With none, every case is checked.
        dir: The golden folder, which holds `cases.toml` and the baselines.

    Raises:
        AssertionError: A case failed or could not run. The message says why, and names the page
            that shows a failure.
    """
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
    """Records new baselines for golden cases.

    A baseline that still matches is left alone, unless its format is an older one that checks less.
    A run that fails one of its case's gates is not recorded.

    Args:
        *cases: The names of the cases to update. With none, every case is updated.
        dir: The golden folder, which holds `cases.toml` and the baselines.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.

    Returns:
        A `GoldenResult` for each case, which says what changed.
    """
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
    """Adds a case to the cases file, and records its baseline.

    Args:
        name: The name of the new case, which is also the name of its baseline's folder.
        source: A built-in board's name, a URL, or the path of a board file, a page, an animation, a
            video, or a folder or glob of stills.
        dir: The golden folder, which holds `cases.toml` and the baselines. It is created if it does
            not exist.
        tolerance: A pair of a pixel difference and a percentage. `(8, 0.1)` lets up to 0.1% of each
            frame's pixels differ by more than 8, but lets no motion stop. By default the
            comparison is exact.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the source, of the meter and of its gates, such as `size`,
            `duration` and `max_area`. `verletcli.options.source.SourceOptions` and
            `verletcli.options.meter.MeterOptions` describe each one. They are saved with the case.

    Returns:
        A `GoldenResult` whose status is "created". If the run fails a gate, the status is "failed"
        and nothing is saved.

    Raises:
        VerletError: The name is taken, or the source cannot be run.
    """
    check_case_names(name)
    if tolerance is not None:
        tolerance = pair(tolerance, "tolerance", "(8, 0.1)")
    folder, name = values.path(dir, "--dir"), composed(name)
    checked = check_options(split_settings(options)[1])
    table = table_for(source, options, checked, tolerance, folder)
    case = _listed(name, table, folder)[0]
    # The case's paths lead through the folder, so that must exist before it can run.
    with scratch_in(folder) as scratch, noting() as noted:
        outcome = renew_case(case, check_jobs(jobs), scratch)
        if outcome.result.status == "error":
            raise VerletError(outcome.result.message)
        if not outcome.result.ok:
            return replace(outcome.result, warnings=tuple(noted))
        if outcome.baseline:
            warn_if_unsteady(case, outcome.baseline)
        with locked(folder / CASES_FILE), uninterrupted():
            # Another run may have added a case meanwhile.
            text = _listed(name, table, folder)[1]
            _store(case, outcome)
            write_file(folder / CASES_FILE, text)
    return GoldenResult(case=name, status="created", warnings=tuple(noted))


def _show(folder: Path, outcomes: Sequence[Outcome], pictures: Path, golden: Path) -> Path | None:
    """Returns the page of failures, if there is one."""
    for outcome in outcomes:
        if outcome.result.ok:
            # This is where `assert_golden` shows a case.
            remove_artifacts(folder / values.file_name(outcome.result.case), outcomes)
    if all(outcome.result.ok for outcome in outcomes):
        remove_artifacts(folder, outcomes)
        return None
    try:
        return write_artifacts(folder, outcomes, pictures, golden)
    except VerletError as problem:
        notice(f"the failures cannot be shown: {problem}")
        return None


def _listed(name: str, table: Mapping[str, object], folder: Path) -> tuple[Case, str]:
    """The new case, and the text of the cases file with it added."""
    text = cases_text(folder)
    if name in parse_cases(text, folder):
        raise VerletError(
            f"{folder / CASES_FILE} already has '{name}'; edit it there, and run: "
            + golden_command(folder, "update", name)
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
    run = partial(with_warnings, work, jobs=inner, scratch=scratch)
    outcomes = ordered_map(run, cases, len(cases), outer, most=4)
    with closing(outcomes), progress("goldens", len(cases)) as tell:
        for done, outcome in enumerate(outcomes, start=1):
            tell(done)
            yield outcome


def _beside(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else values.real_path(folder)
    return named.with_name(f"{named.name}-failures")
