"""Tells a folder or a glob of HTML pages from one of stills."""

import os
from collections.abc import Iterable
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.media.folder import pictures_among
from verletcli.media.formats import FRAME_FILES, read_stored
from verletcli.sources.names import HTML_ENDINGS, as_pattern, files_at, matches


def pages_at(path: Path) -> list[Path]:
    """The HTML files at any depth in a folder, or in what a glob matches."""
    if os.path.isdir(path):
        return _pages_among(matches(path / "**" / "*"))
    files = set(matches(path))
    folders = {file for file in files if os.path.isdir(file)}
    for folder in (folder for folder in folders if folders.isdisjoint(folder.parents)):
        if (inside := pages_at(folder)) and not is_stills_despite(inside, folder):
            files.update(inside)
    return _pages_among(files)


def is_stills_despite(pages: list[Path], path: Path) -> bool:
    """Frames may have a report or a viewer saved among them, and a site has its own pictures."""
    pictures = pictures_among(files_at(path))
    if len(pictures) <= len(pages):
        return False
    has_index = any(page.stem.lower() == "index" for page in pages)
    if has_index and not all(picture.match(FRAME_FILES) for picture in pictures):
        return False
    try:
        read_stored(as_pattern(path))
    except VerletError:
        return False
    return True


def _pages_among(files: Iterable[Path]) -> list[Path]:
    pages: dict[tuple[str, str], Path] = {}
    # A link to a folder can show a page again, under a longer name.
    for file in sorted(files, key=lambda file: (len(file.parts), file)):
        if file.suffix.lower() in HTML_ENDINGS and not os.path.isdir(file):
            pages.setdefault((os.path.realpath(file.parent), file.name), file)
    return sorted(pages.values())
