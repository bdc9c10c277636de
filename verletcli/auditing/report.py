"""An audit's report: one HTML page. It has only still pictures, so nothing in it can flash."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verletcli.auditing.findings import Audit, CheckResult, Finding
from verletcli.auditing.pictures import Still
from verletcli.errors import VerletError
from verletcli.support.reports import JUnitCase, JUnitStatus, data_url, filled

# MERGED auditing.report
# An audit's report: one HTML page. It has only still pictures, so nothing in it can flash.


class FindingPicture(NamedTuple):
    url: str
    time: float
    # The finding's left, top, width and height as percentages of the picture, if it has a place.
    mark: tuple[float, ...] | None


# By the name of the check, and the finding.
Pictures = dict[tuple[str, Finding], FindingPicture]


def pictures(results: Iterable[CheckResult]) -> Pictures:
    return {
        (check.name, finding): _picture(finding, still)
        for check, stills in results
        for finding, still in stills.items()
        if still
    }


def _picture(finding: Finding, still: Still) -> FindingPicture:
    mark, view = None, still.view
    if finding.box:
        x, y, width, height = finding.box
        left, top = max(x - view.x, 0), max(y - view.y, 0)
        right, bottom = min(x + width - view.x, view.width), min(y + height - view.y, view.height)
        if left < right and top < bottom:
            place = left, top, right - left, bottom - top
            mark = tuple(100 * side / view[2 + axis % 2] for axis, side in enumerate(place))
    return FindingPicture(data_url("image/png", still.png), round(float(still.time), 3), mark)


def report(
    audits: Sequence[tuple[Audit, Pictures]], errors: Sequence[VerletError], warnings: Sequence[str]
) -> str:
    counts = Counter(check.status for audit, _ in audits for check in audit.checks.values())
    return filled("audit.html", audits=audits, errors=errors, warnings=warnings, counts=counts)


# MERGED auditing.junit
# An audit's checks as JUnit test cases.


def cases_for(name: str, audit: Audit | VerletError) -> Iterator[JUnitCase]:
    """A review is skipped, unless it is to fail, since no machine has passed it."""
    if isinstance(audit, VerletError):
        yield JUnitCase(name, "audit", "error", str(audit))
        return
    outcomes: dict[str, JUnitStatus] = {
        "pass": "passed",
        "fail": "failed",
        "review": "failed" if audit.fail_on == "review" else "skipped",
        "not applicable": "skipped",
    }
    for check in audit.checks.values():
        message = f"{check.status}; {check.message}"
        details = "\n".join(map(str, check.findings))
        yield JUnitCase(audit.source, check.name, outcomes[check.status], message, details)
