"""An audit's reports are an HTML page, JUnit XML and JSON.

The page has only still pictures, so nothing in it can flash. It starts with a tally of the checks,
any source that could not run, and the command's warnings. It outlines each finding on the frame
that shows it best, so something that blinks is pictured while it is there. What happened only out
of view is pictured when the scroll pass reaches its place, and if it is hidden then, the page is
loaded again to wait for it.

A finding's box covers every place that the thing reached. For a flash, that is all the pixels that
flashed at the time. A fixed element is placed where it was first seen. In a file, a finding's times
are those of the first play, so one that runs over the seam of a loop ends at the file's end. An
element is named by a class in preference to an id that looks generated, such as `:r4:` or
`menu-12`, since that would change with the next build.

JUnit XML has a test case for each check of each source, and those share the source's `time`
equally. A review is marked as skipped, or as failed with `--fail-on review`.

`--json` prints `source`, `ok` and `checks` for each source, with the attributes of each `Check` and
`Finding`. If it could not run, `ok` is false, `checks` is empty, and `error` says why.

Reference: Reports of audits
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verletcli.auditing.findings import Audit, CheckResult, Finding
from verletcli.auditing.pictures import Still
from verletcli.errors import VerletError
from verletcli.support.reports import JUnitCase, JUnitStatus, data_url, filled


class FindingPicture(NamedTuple):
    """A finding's picture as the page shows it."""

    url: str
    time: float
    # The finding's left, top, width and height as percentages of the picture, if it has a place.
    mark: tuple[float, ...] | None


# Each finding's picture, by the name of its check and the finding.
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
    """The HTML of the whole page."""
    counts = Counter(check.status for audit, _ in audits for check in audit.checks.values())
    return filled("audit.html", audits=audits, errors=errors, warnings=warnings, counts=counts)


def cases_for(name: str, audit: Audit | VerletError) -> Iterator[JUnitCase]:
    """An audit's checks as JUnit cases. A review is skipped, unless `fail_on` makes it fail."""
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
