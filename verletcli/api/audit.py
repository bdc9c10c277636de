"""Auditing one source, or several."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Unpack

from verletcli import values
from verletcli.api.batch import (
    SourceResult,
    junit_of,
    output_paths,
    run_each,
    staged_outputs,
    warnings_of,
)
from verletcli.auditing import findings
from verletcli.auditing.clips import audit_file, audit_frames
from verletcli.auditing.findings import Audit, CheckResult
from verletcli.auditing.report import Pictures, cases_for, pictures
from verletcli.auditing.report import report as report_page
from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError, noting
from verletcli.options.audit import REDUCED_MOTION, AuditScope, ScopeOptions
from verletcli.options.declarations import FRAMES, PAGE
from verletcli.options.source import Options, SourceOptions, check_jobs, check_options
from verletcli.sources.board import BoardSource
from verletcli.sources.file import FileSource
from verletcli.sources.frames import refuse_one_frame
from verletcli.sources.opening import open_source, sources_in
from verletcli.sources.source import Source
from verletcli.values import PathLike, several

if TYPE_CHECKING:
    from verletcli.board.board import Board
    from verletcli.physics.scene import Scene


class AuditOptions(SourceOptions, ScopeOptions, total=False):
    """Every option of an audit: those of the source, and those that say what it covers."""


class _Audited(NamedTuple):
    result: Audit
    pictures: Pictures


def audit(
    source: "PathLike | type[Board] | Scene | Iterable[object]",
    *,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    jobs: int | str | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Checks a source for flashes, for endless motion, and for motion that is not reduced.

    Args:
        source: Anything that `measure` takes.
        report: The path of an HTML page to write, with a still picture of each finding.
        junit: The path of a JUnit XML file to write, with a test case for each check.
        jobs: The number of processes to use. By default it is chosen automatically.
        **options: The options of the audit, such as `only` and `duration`, and of the source.
            `verletcli.options.audit.ScopeOptions` and `verletcli.options.source.SourceOptions`
            describe each one.

    Returns:
        An `Audit`. A failed check does not raise, so look at its `ok`.

    Raises:
        VerletError: An option is wrong, or the source cannot be read or run.
    """
    if len(named := sources_in(source)) > 1:
        raise VerletError(f"{source} names {len(named)} sources; audit_each takes several")
    (result,) = audit_each([source], report=report, junit=junit, jobs=jobs, **options)
    if isinstance(result, VerletError):
        raise result
    return result


def audit_each(
    sources: "Sequence[PathLike | type[Board] | Scene | Iterable[object]]",
    *,
    report: PathLike | None = None,
    junit: PathLike | None = None,
    jobs: int | str | None = None,
    **options: Unpack[AuditOptions],
) -> list[Audit | VerletError]:
    """Audits several sources with the same options.

    Args:
        sources: A list of anything that `audit` takes. A glob that matches animations, pages or
            boards counts as one source for each match, and a folder of pages as one for each page.
        report: The path of an HTML page to write, which covers all the sources.
        junit: The path of a JUnit XML file to write, with a test case for each check of each
            source, and an error for each source that could not be audited.
        jobs: The number of processes to use. By default it is chosen automatically.
        **options: As for `audit`.

    Returns:
        A result for each source, in order. A source that cannot be audited gives its `VerletError`
        in place of an `Audit`, and the others are still audited. If a selector in `ignore`
        matches in none of several sources, one more `VerletError` follows their results.
    """
    with noting() as noted:
        scope, rest = AuditScope.split(options)
        checked = check_options(rest)
        # An audit sets the preference itself, and looks at the whole frame as a visitor sees it.
        if refused := checked.first_given(lambda option: "audit" in option.refused_by):
            raise VerletError(f"{refused} does not apply to an audit")
        if checked.background == CLEAR:
            raise VerletError("an audit needs to know what is behind; give an opaque --background")
        sources = several(sources, "sources", '["page.html", "a.gif"]')
        each = [one for source in sources for one in sources_in(source)]
    outputs = output_paths(
        junit, report=None if report is None else values.html_path(report, "--report")
    )
    work = partial(_audit, checked, scope.changed(is_pictured="report" in outputs))
    with staged_outputs(outputs, each) as scratch:
        outcomes = run_each(work, each, check_jobs(jobs), outputs, "auditing")
        found = [outcome.found for outcome in outcomes]
        if "junit" in scratch:
            cases = junit_of(outcomes, lambda name, one: cases_for(name, _result(one)))
            scratch["junit"].write_bytes(cases)
        audits = [one for one in found if isinstance(one, _Audited)]
        if (audits or each[1:]) and "report" in scratch:
            errors = [one for one in found if isinstance(one, VerletError)]
            page = report_page(audits, errors, warnings_of(noted, outcomes))
            scratch["report"].write_text(page, "utf-8", "replace")
    return list(map(_result, found))


def _result(found: _Audited | VerletError) -> Audit | VerletError:
    return found if isinstance(found, VerletError) else found.result


def _audit(
    options: Options, scope: AuditScope, jobs: int | None, source: object
) -> SourceResult[_Audited]:
    opened = None
    try:
        if isinstance(source, Iterable) and not isinstance(source, str | type):
            options.refuse_unless_for(FRAMES, FRAMES)
            refuse_one_frame(source, "an audit takes a series")
            _refuse_selectors(scope, FRAMES)
            # A Clip knows its own rate.
            if not scope.fps and hasattr(source, "fps"):
                scope = scope.changed(fps=values.frame_rate(source.fps, "--fps"))
            judged = audit_frames(source, options, scope)
        else:
            judged = _judge(opened := open_source(source, options), scope, jobs)
    except VerletError as error:
        return SourceResult(error, opened.files() if opened else set())
    judged = [one for one in judged if one.check.name in scope.only]
    checks = {one.check.name: one.check for one in judged}
    if REDUCED_MOTION in scope.only and REDUCED_MOTION not in checks:
        reason = "finished frames cannot respond to the preference"
        checks[REDUCED_MOTION] = findings.not_applicable(REDUCED_MOTION, reason)
    result = Audit(source=opened.name if opened else "frames", checks=checks, fail_on=scope.fail_on)
    audited = _Audited(result, pictures(judged) if scope.is_pictured else {})
    return (
        SourceResult(audited, opened.files(), opened.unmatched) if opened else SourceResult(audited)
    )


def _judge(source: Source, scope: AuditScope, jobs: int | None) -> list[CheckResult]:
    if source.kind != PAGE:
        _refuse_selectors(scope, source.name)
    if isinstance(source, FileSource):
        return audit_file(source, scope, jobs)
    if scope.fps:
        source.play_at(scope.fps)
    if isinstance(source, BoardSource):
        from verletcli.auditing.boards import audit_board

        return audit_board(source, scope, jobs)
    from verletcli.auditing.pages import audit_page
    from verletcli.sources.page import PageSource

    assert isinstance(source, PageSource)
    return audit_page(source, scope)


def _refuse_selectors(scope: AuditScope, name: str) -> None:
    if selectors := scope.ignored_selectors:
        raise VerletError(f"--ignore @{selectors[0]} needs a page, and not {name}")
