"""The folder and the page that explain a failed check."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from verletcli.checks.values import real_path
from verletcli.errors import VerletError, notice
from verletcli.files.staging import make_folder, refuse_to_replace, staged_folder
from verletcli.golden.cases import golden_command
from verletcli.golden.exhibit import PICTURE_FILES
from verletcli.golden.running import Outcome
from verletcli.webpages.filling import filled

_PAGE = "index.html"
_TITLE = b"<title>Golden failures</title>"


def write_artifacts(
    folder: Path, outcomes: Sequence[Outcome], pictures: Path, golden: Path
) -> Path:
    """`pictures` is the folder that holds the exhibits' files. Returns the page."""
    page = folder / _PAGE
    make_folder(folder.parent)
    with staged_folder(folder, PICTURE_FILES) as scratch:
        if page.exists() and _TITLE not in page.read_bytes():
            raise VerletError(f"cannot write {page}: it is not a page of golden failures")
        inputs = (file for outcome in outcomes for file in outcome.files)
        refuse_to_replace([page, *folder.glob(PICTURE_FILES)], inputs)
        for file in pictures.iterdir():
            shutil.move(file, scratch)
        failures = [outcome for outcome in outcomes if outcome.result.status == "failed"]
        errors = [outcome.result for outcome in outcomes if outcome.result.status == "error"]
        warned = [one.result for one in outcomes if one.result.ok and one.result.warnings]
        html = filled(
            "failures.html",
            failures=failures,
            errors=errors,
            warned=warned,
            checked=len(outcomes),
            update_command=partial(golden_command, golden, "update"),
        )
        (scratch / _PAGE).write_text(html, "utf-8", "replace")
    return page


def remove_artifacts(folder: Path, outcomes: Sequence[Outcome]) -> None:
    """Removes an earlier check's page and pictures, and nothing else."""
    page = folder / _PAGE
    try:
        if not os.path.isfile(page) or _TITLE not in page.read_bytes():
            return
        files = [page, *folder.glob(PICTURE_FILES)]
        # A case may be using one of the pictures as its source.
        inputs = {real_path(file) for outcome in outcomes for file in outcome.files}
        for file in files:
            if real_path(file) not in inputs:
                file.unlink(missing_ok=True)
    except OSError as error:
        notice(f"{page} is out of date, and cannot be removed: {error.strerror}")
    with suppress(OSError):
        folder.rmdir()
