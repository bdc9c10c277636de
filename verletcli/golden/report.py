"""A failed check writes the expected, actual and difference pictures, and a page that shows them.

The page lists the cases that failed or could not run. Each failure opens at its first difference,
which may be where the clip ended early. Every stored picture that differs is marked, with its
differences outlined, and a link leads to the worst. Of a long clip's other frames, it shows up to
60.

The page carries the data that it was made from, so a check of some cases can keep the others'. It
goes when no case is failing. If its folder cannot be written, the results are still printed.

JUnit XML has a test case for each golden case, and one that could not run is an error. `--json`
prints the attributes of a `GoldenResult`, and `ok`. A case's warnings are in all three.

Reference: Reports of golden checks
"""

import json
import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from verletcli.errors import VerletError
from verletcli.golden.cases import golden_command
from verletcli.golden.runner import CaseResult, GoldenResult
from verletcli.golden.slides import PICTURE_FILES
from verletcli.support import reports
from verletcli.support.files import locked, make_folder, refuse_to_replace
from verletcli.support.reports import filled
from verletcli.values import file_name, real_path

PAGE = "index.html"
_NEXT_PAGE = ".index.next.html"
_TITLE = b"<title>Golden failures</title>"
_DATA = b'<script type="application/json" id="results">'
_JUNIT: dict[str, reports.JUnitStatus] = {"passed": "passed", "failed": "failed", "error": "error"}

# One case's part of the page, as JSON values.
_Entry = dict[str, Any]


def update_report(
    folder: Path,
    outcomes: Sequence[CaseResult],
    pictures: Path | None,
    golden: Path,
    cases: Collection[str],
) -> None:
    """Replaces what the page says of these outcomes' cases, and removes it if nothing is failing.

    `pictures` is the folder with their pictures. `cases` names all that the `golden` folder has.
    """
    page = folder / PAGE
    if all(outcome.result.ok for outcome in outcomes) and not _is_failures_page(page):
        return
    make_folder(folder)
    with locked(folder):
        if page.exists() and not _is_failures_page(page):
            raise VerletError(f"cannot write {page}: it is not a page of golden failures")
        origin = _origin(golden, folder)
        known = {one["case"]: one for one in _entries_in(page) if one["origin"] == origin}
        known |= {one.result.case: _entry(one, golden) | {"origin": origin} for one in outcomes}
        entries = [known[name] for name in cases if name in known]
        # A case may be using one of the pictures as its source.
        inputs = {file for outcome in outcomes for file in outcome.files}
        new = list(pictures.iterdir()) if pictures else []
        refuse_to_replace([page, *(folder / file.name for file in new)], inputs)
        for file in new:
            shutil.move(file, folder / file.name)
        if any(entry["status"] != "passed" for entry in entries):
            html = filled("failures.html", entries=entries)
            (folder / _NEXT_PAGE).write_text(html, "utf-8", "replace")
            (folder / _NEXT_PAGE).replace(page)
        else:
            page.unlink(missing_ok=True)
        slides = (slide for one in entries if one["shown"] for slide in one["shown"]["slides"])
        shown = {file_name(name) for slide in slides for name in slide["files"].values()}
        kept = set(map(real_path, inputs))
        for file in (*folder.glob(PICTURE_FILES), *folder.glob(_NEXT_PAGE)):
            if file.name not in shown and real_path(file) not in kept:
                file.unlink()
    with suppress(OSError):
        folder.rmdir()


def junit_case(golden: Path, result: GoldenResult, seconds: float) -> reports.JUnitCase:
    summary, *details = result.message.splitlines() or [""]
    details += (f"warning: {warning}" for warning in result.warnings)
    if result.report:
        details.append(f"see {result.report}")
    outcome, text = _JUNIT[result.status], "\n".join(details)
    return reports.JUnitCase(golden.as_posix(), result.case, outcome, summary, text, seconds)


def _entry(outcome: CaseResult, golden: Path) -> _Entry:
    result = outcome.result
    update = golden_command(golden, "update", result.case)
    return {**vars(result), "command": update, "shown": outcome.slideshow}


def _entries_in(page: Path) -> list[_Entry]:
    """The data in a page of failures. It is empty if there is no page, or it holds no data."""
    with suppress(OSError, ValueError):
        return list(json.loads(page.read_bytes().partition(_DATA)[2].partition(b"</script>")[0]))
    return []


def _origin(golden: Path, folder: Path) -> str:
    """The golden folder as seen from the report's, to tell apart folders that share a report."""
    try:
        return os.path.relpath(real_path(golden), real_path(folder))
    except ValueError:
        # On Windows, no relative path leads to another drive.
        return golden.name


def _is_failures_page(page: Path) -> bool:
    with suppress(OSError):
        return _TITLE in page.read_bytes()
    return False
