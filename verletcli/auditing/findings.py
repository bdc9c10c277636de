"""An audit's results, and the rules that turn what was seen into findings and checks."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from verletcli.auditing.flashes import FlashEpisode
from verletcli.auditing.motion import Activity, ActivityLog
from verletcli.auditing.pictures import Still
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION
from verletcli.values import Box, show

Status = Literal["pass", "fail", "review", "not applicable"]

MOST_FINDINGS = 20
WHEN_REDUCED = "with reduced motion preferred"

_UNCHECKED = "some of it could not be checked"
_BEST_TO_WORST = ("not applicable", "pass", "review", "fail")
_VERBS = {
    "moves": "moves",
    "blurs": "blurs or sharpens",
    "fades": "fades or changes colour",
    "replaced": "has its content replaced",
    "redrawn": "is redrawn",
}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that fails a check, or that a person should look at.

    Attributes:
        status: Either "fail" or "review".
        message: What was seen, as a short phrase.
        start: The time at which it began, in seconds.
        end: The time at which it was last seen.
        box: Its x, y, width and height in pixels, if it has a place. On a page they are measured
            from the top of the whole page, and not of the viewport.
        element: On a page, a CSS selector for it. ">>>" leads into a shadow tree or a frame.
    """

    status: Status
    message: str
    start: float
    end: float
    box: tuple[int, int, int, int] | None = None
    element: str | None = None

    def __str__(self) -> str:
        what = f"{self.element} {self.message}" if self.element else self.message
        where = f", within {','.join(map(str, self.box))}" if self.box else ""
        return f"{what} ({show(self.start)} to {show(self.end)} s{where})"


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of one check.

    Attributes:
        name: One of "flashes", "endless" and "reduced-motion".
        status: One of "pass", "fail", "review" and "not applicable".
        message: The reason for that status.
        findings: The things that fail, and then those for review. At most 20 are listed.
    """

    name: str
    status: Status
    message: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Audit:
    """The checks of one source. `str` gives the lines that `verletcli audit` prints.

    Attributes:
        source: The name of the source.
        checks: Each check that was run, by its name.
        fail_on: The mildest status that makes `ok` false, which is "fail" or "review".
    """

    source: str
    checks: dict[str, Check]
    fail_on: Literal["fail", "review"] = "fail"

    @property
    def ok(self) -> bool:
        """Whether no check failed. One that is for review has not, unless `fail_on` says so."""
        return all(check.status not in ("fail", self.fail_on) for check in self.checks.values())

    def __str__(self) -> str:
        lines = [self.source]
        for check in self.checks.values():
            lines.append(f"  {check.name}: {check.status}; {check.message}")
            lines += [f"    {finding}" for finding in check.findings]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Returns `source`, `checks` and `ok` as plain dicts and lists, as `--json` prints them."""
        checks = {name: asdict(check) for name, check in self.checks.items()}
        parts = {"source": self.source, "checks": checks, "ok": self.ok}
        plain: dict[str, Any] = json.loads(json.dumps(parts))
        return plain


# Findings in order, each with its picture if one was taken.
PicturedFindings = Mapping[Finding, Still | None]


class CheckResult(NamedTuple):
    """A check, with the picture of each of its findings."""

    check: Check
    stills: PicturedFindings


def flashes(findings: PicturedFindings, watched: Fraction, is_cut_short: bool) -> CheckResult:
    """The check of WCAG 2.3.1. `is_cut_short` is true if under a second was watched."""
    if is_cut_short:
        findings = {**findings, coverage_gap("under a second was seen", watched): None}
    return _result(
        FLASHES,
        findings,
        passed=f"no flashing over the thresholds in {show(round(float(watched), 2))} s",
        failed="it flashes more than three times in a second, over a large area",
        review="it may flash over a large area, or some of it could not be checked",
    )


def endless(
    activities: Iterable[Activity],
    coverage_gaps: PicturedFindings,
    *,
    loops: bool = False,
    cut_short_at: Fraction | None = None,
) -> CheckResult:
    """The check of WCAG 2.2.2. `cut_short_at` is when watching stopped, if that was within 5 s."""
    by_element: dict[str | None, Activity] = {}
    for activity in sorted(activities, key=lambda activity: activity.first.kind != "moves"):
        by_element.setdefault(activity.first.element, activity)
    findings = {}
    for element, activity in by_element.items():
        verb = _VERBS[activity.first.kind] if element else "changes"
        span = activity.first.time, activity.last.time
        findings[_finding("review", verb, span, activity.box, element)] = activity.still
    what = "motion loops past 5 s" if loops else "motion goes on past 5 s"
    if cut_short_at is not None and not loops:
        what = "motion outlasts this short run"
    if all(activity.first.kind == "replaced" for activity in by_element.values()):
        what = "content updates by itself"
    if cut_short_at is not None and not findings:
        coverage_gaps = {
            **coverage_gaps,
            coverage_gap("no more than 5 s were seen", cut_short_at): None,
        }
    return _result(
        ENDLESS,
        {**findings, **coverage_gaps},
        passed="nothing goes on by itself past 5 s",
        review=f"{what}, so check that it can be paused" if findings else _UNCHECKED,
    )


def reduced_motion(
    reduced: ActivityLog, usual: ActivityLog, coverage_gaps: PicturedFindings
) -> CheckResult:
    """The check that motion stops, given runs with and without the reduced-motion preference."""
    findings = {}
    for activity in reduced:
        if (onset := activity.onset) and onset.kind != "fades":
            verb = _VERBS[onset.kind] + (" with the scroll" if onset.with_scroll else "")
            status: Status = "fail" if onset.kind in ("moves", "blurs") else "review"
            span = onset.time, activity.last.time
            findings[_finding(status, verb, span, activity.box, onset.element)] = activity.still
    return _result(
        REDUCED_MOTION,
        {**findings, **coverage_gaps},
        passed="it moves without the preference, and not with it"
        if usual.motions()
        else "nothing moves, with the preference or without it",
        failed="it still moves with the preference on",
        review="with the preference on, there are changes that may be motion"
        if findings
        else _UNCHECKED,
    )


def allowing_essential(whole: CheckResult, rest: CheckResult) -> CheckResult:
    """Makes a board's essential motion a matter for review, and not a failure.

    `whole` is its reduced-motion check, and `rest` is the same with its essential scenes frozen.
    """
    if rest.check.status in ("fail", whole.check.status):
        return rest
    declared = {replace(found, status="review"): still for found, still in whole.stills.items()}
    return _result(
        REDUCED_MOTION,
        {**declared, **rest.stills},
        passed="",
        review="it still moves with the preference on, because the board declares that motion "
        "essential, so check that it is",
    )


def worse(usual: CheckResult, other: CheckResult, condition: str) -> CheckResult:
    """The worse result of one check that was made twice. `condition` says how `other` differed."""
    if _BEST_TO_WORST.index(other.check.status) <= _BEST_TO_WORST.index(usual.check.status):
        return usual
    return other._replace(check=replace(other.check, message=f"{condition}, {other.check.message}"))


def with_stills(result: CheckResult, still: Still | None) -> CheckResult:
    """Gives `still` to each finding that has no picture of its own."""
    return result._replace(stills={found: own or still for found, own in result.stills.items()})


def not_applicable(name: str, reason: str) -> Check:
    return Check(name=name, status="not applicable", message=reason)


def flash_finding(
    episode: FlashEpisode, element: str | None = None, is_sure: bool = True
) -> Finding:
    """The finding for an episode. It fails only if it is sure, and flashes at its own size."""
    red = "red " if episode.kind == "red" else ""
    message = (
        f"flashes {red}{show(episode.rate)} times in a second, "
        f"over {100 * episode.share:.1f}% of a 341x256 window"
    )
    if episode.is_scaled:
        message += " if it fills a 1024x768 screen"
    status: Status = "fail" if is_sure and not episode.is_scaled else "review"
    span = episode.start, episode.end
    return _finding(status, message, span, episode.box, element)


def coverage_gap(message: str, watched: Fraction) -> Finding:
    """A finding for review, which says what the audit could not see."""
    return _finding("review", message, (Fraction(0), watched))


def _finding(
    status: Status,
    message: str,
    span: tuple[Fraction, Fraction],
    box: Box | None = None,
    element: str | None = None,
) -> Finding:
    start, end = (round(float(time), 3) for time in span)
    place = (box.x, box.y, box.width, box.height) if box else None
    return Finding(status=status, message=message, start=start, end=end, box=place, element=element)


def _result(
    name: str, findings: PicturedFindings, *, passed: str, review: str, failed: str = ""
) -> CheckResult:
    ranked = sorted(findings, key=lambda found: found.status != "fail")
    status = ranked[0].status if ranked else "pass"
    message = {"pass": passed, "review": review, "fail": failed}[status]
    if len(ranked) > MOST_FINDINGS:
        message += f" (the first {MOST_FINDINGS} of {len(ranked)} findings)"
    listed = tuple(ranked[:MOST_FINDINGS])
    check = Check(name=name, status=status, message=message, findings=listed)
    return CheckResult(check, {found: findings[found] for found in listed})
