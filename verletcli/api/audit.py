"""`audit` and `audit_each`, which check sources for flashes and for unwanted motion."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from verletcli.api import SourceOrFrames
from verletcli.api.batch import BatchResults, Opened, expanded, output_paths, run_batch, run_one
from verletcli.auditing import findings
from verletcli.auditing.clips import audit_file, audit_frames
from verletcli.auditing.findings import Audit, CheckResult
from verletcli.auditing.report import Pictures, cases_for, pictures
from verletcli.auditing.report import report as report_page
from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError, noting
from verletcli.options.audit import REDUCED_MOTION, AuditScope, ScopeOptions
from verletcli.options.declarations import FRAMES, PAGE
from verletcli.options.source import Options, SourceOptions, check_options
from verletcli.sources.board import BoardSource
from verletcli.sources.file import FileSource
from verletcli.sources.frames import refuse_one_frame
from verletcli.sources.source import Source
from verletcli.values import PathLike


class AuditOptions(SourceOptions, ScopeOptions, total=False):
    """Every option of an audit: those of the source, and those that say what it covers."""


def audit(
    source: SourceOrFrames,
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
    each = partial(audit_each, report=report, junit=junit, jobs=jobs, **options)
    return run_one(each, source, "audit_each")


def audit_each(
    sources: Sequence[SourceOrFrames],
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
        each = expanded(sources, '["page.html", "a.gif"]')
    outputs = output_paths(junit=junit, report=report)
    work = partial(_audit, checked, scope.changed(is_pictured="report" in outputs))

    def write(files: Mapping[str, Path], found: BatchResults[Audit, Pictures]) -> None:
        if (found.results or each[1:]) and "report" in files:
            page = report_page(found.results, found.errors, found.warnings)
            files["report"].write_text(page, "utf-8", "replace")

    return run_batch(
        "auditing", work, each, checked,
        jobs=jobs, outputs=outputs, junit_cases=cases_for, write=write, warnings=noted,
    )  # fmt: skip


def _audit(
    options: Options, scope: AuditScope, source: Opened, jobs: int | None
) -> tuple[Audit, Pictures]:
    if isinstance(source, Source):
        name, judged = source.name, _judge(source, scope, jobs)
    else:
        options.refuse_unless_for(FRAMES, FRAMES)
        refuse_one_frame(source, "an audit takes a series")
        _refuse_selectors(scope, FRAMES)
        name, judged = "frames", audit_frames(source, options, scope.at_rate_of(source))
    judged = [one for one in judged if one.check.name in scope.only]
    checks = {one.check.name: one.check for one in judged}
    if REDUCED_MOTION in scope.only and REDUCED_MOTION not in checks:
        reason = "finished frames cannot respond to the preference"
        checks[REDUCED_MOTION] = findings.not_applicable(REDUCED_MOTION, reason)
    result = Audit(source=name, checks=checks, fail_on=scope.fail_on)
    return result, pictures(judged) if scope.is_pictured else {}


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
