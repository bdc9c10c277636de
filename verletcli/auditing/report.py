"""An audit's report: one HTML page. It has only still pictures, so nothing in it can flash."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verletcli.auditing.findings import Audit, Finding
from verletcli.auditing.stills import Still
from verletcli.auditing.verdicts import Judged
from verletcli.errors import VerletError
from verletcli.webpages.filling import data_url, filled


class Picture(NamedTuple):
    url: str
    time: float
    # The finding's left, top, width and height as percentages of the picture, if it has a place.
    mark: tuple[float, ...] | None


# By the name of the check, and the finding.
Pictures = dict[tuple[str, Finding], Picture]


def pictures(judged: Iterable[Judged]) -> Pictures:
    return {
        (check.name, finding): _picture(finding, still)
        for check, stills in judged
        for finding, still in stills.items()
        if still
    }


def _picture(finding: Finding, still: Still) -> Picture:
    mark, view = None, still.view
    if finding.box:
        x, y, width, height = finding.box
        left, top = max(x - view.x, 0), max(y - view.y, 0)
        right, bottom = min(x + width - view.x, view.width), min(y + height - view.y, view.height)
        if left < right and top < bottom:
            place = left, top, right - left, bottom - top
            mark = tuple(100 * side / view[2 + axis % 2] for axis, side in enumerate(place))
    return Picture(data_url("image/png", still.png), round(float(still.time), 3), mark)


def report(
    audits: Sequence[tuple[Audit, Pictures]], errors: Sequence[VerletError], warnings: Sequence[str]
) -> str:
    counts = Counter(check.status for audit, _ in audits for check in audit.checks.values())
    return filled("audit.html", audits=audits, errors=errors, warnings=warnings, counts=counts)
