"""An audit's report: one HTML page. It has only still pictures, so nothing in it can flash."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verletcli.auditing.findings import Audit, Finding
from verletcli.auditing.verdicts import MOST_PICTURES_A_CHECK, Judged
from verletcli.webpages.filling import data_url, filled


class Picture(NamedTuple):
    url: str
    # The finding's left, top, width and height, as percentages of the picture.
    mark: tuple[float, ...]


def pictures(judged: Iterable[Judged]) -> dict[Finding, Picture]:
    found = {}
    for check, still_of in judged:
        for finding in check.findings[:MOST_PICTURES_A_CHECK]:
            if finding.box and (still := still_of(finding)):
                (x, y, width, height), view = finding.box, still.view
                place = x - view.x, y - view.y, width, height
                mark = (100 * side / view[2 + axis % 2] for axis, side in enumerate(place))
                found[finding] = Picture(data_url("image/png", still.png), tuple(mark))
    return found


def report(audits: Sequence[tuple[Audit, dict[Finding, Picture]]], errors: Sequence[str]) -> str:
    return filled("audit.html", audits=audits, errors=errors)
