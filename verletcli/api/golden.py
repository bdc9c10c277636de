"""Checking, updating and adding golden cases."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from verletcli import values
from verletcli.api.batch import map_with_progress, share_jobs
from verletcli.api.measure import MeasureOptions
from verletcli.errors import VerletError, notice, noting, quoted
from verletcli.golden.baseline import clear_leftovers, is_foreign
from verletcli.golden.cases import (
    CASES_FILE,
    Case,
    cases_text,
    golden_command,
    parse_cases,
    select_cases,
)
from verletcli.golden.record import PictureStore
from verletcli.golden.report import PAGE, junit_case, update_report
from verletcli.golden.runner import (
    CaseResult,
    GoldenResult,
    check_case,
    gate_refusal,
    record_case,
    run_case,
    store_case,
    update_case,
)
from verletcli.options.meter import split_settings
from verletcli.options.source import check_jobs, check_options
from verletcli.support.files import (
    locked,
    provisional_folder,
    refuse_to_replace,
    staged_file,
    write_file,
)
from verletcli.support.reports import junit_xml
from verletcli.support.text import composed
from verletcli.support.workers import uninterrupted
from verletcli.values import Number, PathLike, pair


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
            outside `dir`. By default it is beside `dir`, with "-failures" added to the name. The
            page keeps the failures of cases that were not checked, and goes when none are left.
        junit: A file to write the results to as JUnit XML, with a test case for each golden case.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.

    Returns:
        A `GoldenResult` for each case. A case that fails or cannot run does not raise.

    Raises:
        VerletError: The cases file is invalid, there are no cases, or a name is unknown.
    """
    _check_case_names(*cases)
    folder = values.path(dir, "--dir")
    failures = (
        _failures_folder(folder) if artifacts is None else values.path(artifacts, "--artifacts")
    )
    selected = select_cases(folder, cases)
    if Path(os.path.realpath(failures)).is_relative_to(values.real_path(folder)):
        raise VerletError(f"--artifacts must be outside {folder}, which holds only baselines")
    xml = None if junit is None else values.path(junit, "--junit")
    if xml:
        stored = (file for case in selected for file in case.baseline.glob("*"))
        refuse_to_replace([xml], [folder / CASES_FILE, *stored])
    # The file is staged first, so that a path that cannot be written is refused before the work.
    with staged_file(xml) if xml else nullcontext() as staged, TemporaryDirectory() as scratch:
        outcomes = _run_cases(partial(check_case, scratch=Path(scratch)), selected, jobs)
        page = _write_failures(failures, outcomes, Path(scratch), folder)
        results = [replace(one.result, report=None if one.result.ok else page) for one in outcomes]
        if xml and staged:
            sources = (folder / case.source for case in selected)
            refuse_to_replace([xml], [*sources, *(file for one in outcomes for file in one.files)])
            timed = zip(results, (outcome.seconds for outcome in outcomes), strict=True)
            staged.write_bytes(junit_xml([junit_case(folder, *each) for each in timed]))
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
    _check_case_names(*cases)
    # A folder for each case, since tests may run at the same time.
    own = _failures_folder(values.path(dir, "--dir")) / values.file_name(cases[0] if cases else "")
    if bad := [result for result in check_goldens(*cases, dir=dir, artifacts=own) if not result.ok]:
        pages = {f"see {result.report}" for result in bad if result.report}
        raise AssertionError("\n".join([*map(str, bad), *pages]))


def update_goldens(
    *cases: str, dir: PathLike = "golden", jobs: int | str | None = None
) -> list[GoldenResult]:
    """Records new baselines for golden cases.

    A baseline that still matches is left alone, unless a new one would guard more, as when the
    clip has grown longer. A run that fails one of its case's gates is not recorded.

    Args:
        *cases: The names of the cases to update. With none, every case is updated.
        dir: The golden folder, which holds `cases.toml` and the baselines.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.

    Returns:
        A `GoldenResult` for each case, which says what changed.
    """
    _check_case_names(*cases)
    selected = select_cases(values.path(dir, "--dir"), cases)
    return [outcome.result for outcome in _run_cases(update_case, selected, jobs)]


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
    from verletcli.golden.cases import table_for

    _check_case_names(name)
    if tolerance is not None:
        tolerance = pair(tolerance, "tolerance", "(8, 0.1)")
    folder, name = values.path(dir, "--dir"), composed(name)
    checked = check_options(split_settings(options)[1])
    table = table_for(source, options, checked, tolerance, folder)
    case = _with_new_case(name, table, folder)[0]
    # The case's paths lead through the folder, so that must exist before it can run.
    with provisional_folder(folder), PictureStore() as pictures, noting() as noted:
        capture, run = record_case(case, check_jobs(jobs), pictures)
        if run.failed_gates:
            return replace(gate_refusal(case, capture, run), warnings=tuple(noted))
        with locked(folder), uninterrupted():
            # Another run may have added a case meanwhile.
            content = _with_new_case(name, table, folder)[1]
            result = store_case(case, capture, run)
            write_file(folder / CASES_FILE, content)
    clear_leftovers(folder)
    return replace(result, warnings=tuple(noted))


def _write_failures(
    folder: Path, outcomes: Sequence[CaseResult], pictures: Path, golden: Path
) -> Path | None:
    """Updates the page of failures, and returns its path unless it cannot be written."""
    cases = golden_cases(dir=golden)
    try:
        for outcome in (outcome for outcome in outcomes if outcome.result.ok):
            # This is where `assert_golden` shows a case.
            own = folder / values.file_name(outcome.result.case)
            update_report(own, [outcome], None, golden, cases)
        update_report(folder, outcomes, pictures, golden, cases)
    except VerletError as problem:
        notice(f"the failures cannot be shown: {problem}")
        return None
    return folder / PAGE


def _with_new_case(name: str, table: Mapping[str, object], folder: Path) -> tuple[Case, bytes]:
    """The new case, and the content of the cases file with it added."""
    from verletcli.golden.cases import with_case

    file, text = folder / CASES_FILE, cases_text(folder)
    if name in parse_cases(text, folder):
        raise VerletError(
            f"{file} already has '{name}'; edit it there, and run: "
            + golden_command(folder, "update", name)
        )
    # The text that a later run will read must hold the case too.
    case = parse_cases(with_case(text.encode(), name, table).decode(), folder)[name]
    if is_foreign(case.baseline):
        raise VerletError(f"{case.baseline} exists and is not a baseline; choose another name")
    return case, with_case(file.read_bytes() if file.exists() else b"", name, table)


def _run_cases(
    work: Callable[..., CaseResult], cases: Sequence[Case], jobs: object
) -> list[CaseResult]:
    outer, inner = share_jobs(check_jobs(jobs), [case.name for case in cases])
    clear_leftovers(cases[0].folder)
    return map_with_progress("goldens", partial(run_case, partial(work, jobs=inner)), cases, outer)


def _failures_folder(folder: Path) -> Path:
    named = folder if folder.name not in ("", "..") else values.real_path(folder)
    return named.with_name(f"{named.name}-failures")


def _check_case_names(*names: object) -> None:
    for name in names:
        if not isinstance(name, str):
            hint = "; unpack a list of names with *" if isinstance(name, list | tuple) else ""
            raise VerletError(f"a case's name must be text, not {quoted(name)}{hint}")
