"""Tells what kind of source the user has named, and opens it.

Each kind's code is imported only when it is opened, so that a command starts quickly.
"""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from verletcli import values
from verletcli.boards.registry import BOARDS, built_in, built_in_name
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.options.source import Options
from verletcli.sources.names import (
    HTML_ENDINGS,
    SitePage,
    as_pattern,
    files_at,
    is_board,
    is_page,
    is_scene,
    is_url,
    matches,
    split_query,
)
from verletcli.sources.source import Source

if TYPE_CHECKING:
    from verletcli.board.loader import LoadedBoard
    from verletcli.sources.board import BoardSource


def open_source(source: object, options: Options) -> Source:
    if is_board(source):
        return open_board(source, options)
    text = str(source)
    if is_url(text):
        return _open_page(text, None, "", options)
    file, query = split_query(source, options.folder)
    path = values.joined(options.folder, file)
    # A golden case's path starts from its folder, and one in a message from the working folder.
    name = text if path == file else f"{path}{query}"
    if is_page(source, options.folder):
        if isinstance(source, SitePage):
            options = _served_from(source.site, path, options)
        return _open_page(name, path, query, options)
    if os.path.exists(path) or glob.has_magic(str(file)):
        return _open_files(name, path, query, options)
    if path.suffix or os.sep in text or "/" in text:
        raise VerletError(f"cannot read {path}: there is no such file or folder")
    raise unknown("board", text, BOARDS)


def open_board(board: object, options: Options) -> "BoardSource":
    from verletcli.sources.board import BoardSource

    if is_scene(board):
        from verletcli.sources.scene import SceneSource

        return SceneSource(board, options)
    found = find_board(board, options.folder)
    is_file = found.file and not isinstance(board, type)
    return BoardSource(str(board) if is_file else found.name, found, options)


def find_board(board: object, folder: Path) -> "LoadedBoard":
    from verletcli.board.board import Board
    from verletcli.board.loader import LoadedBoard, from_class, from_file

    if isinstance(board, type) and issubclass(board, Board):
        return from_class(board)
    text = str(board) if isinstance(board, str | os.PathLike) else quoted(board)
    if name := built_in_name(text):
        return LoadedBoard(name, built_in(name))
    if text.lower().endswith(".py"):
        return from_file(values.joined(folder, values.path(text, "a board")))
    raise unknown("board", text, BOARDS)


def sources_in(source: object) -> list[object]:
    """Expands a folder or a glob into the sources that it names.

    Stills are one source. Pages are one each, as are the animations or boards in a glob. Windows'
    shells leave every glob to the program, so quotes cannot tell the two apart.
    """
    if not isinstance(source, str | os.PathLike):
        return [source]
    text = str(source)
    if is_url(text) or built_in_name(text) or not (glob.has_magic(text) or os.path.isdir(text)):
        return [source]
    path, query = split_query(source, Path())
    if os.path.isfile(path):
        return [source]

    files = [] if os.path.isdir(path) else matches(path)
    if "**" in path.parts:
        files = [file for file in files if not os.path.isdir(file)]
    if (pages := _pages_at(path)) and not _is_stills_despite(pages, path):
        if os.path.isdir(path):
            return [_site_page(page, path) for page in pages]
        sites = {folder for page in pages for folder in page.parents}
        others = (file for file in files if file not in sites and _is_source_beside_pages(file))
        return [f"{file}{query}" for file in sorted({*pages, *others})]
    whole = sum(map(_is_whole_source, files))
    return [f"{file}{query}" for file in files] if files and 2 * whole >= len(files) else [source]


def short_name(source: Source) -> str:
    """The stem of the file name for an output that the user has not named."""
    path = Path(source.name.partition("?")[0])
    if glob.has_magic(path.name):
        path = path.parent
    while path.name == "**":
        path = path.parent
    stem = Path(os.path.abspath(path)).stem
    return "".join(c if c.isalnum() or c in " ._-" else "-" for c in stem) or "clip"


def _site_page(page: Path, site: Path) -> SitePage:
    name = SitePage(page)
    name.site = site
    return name


def _served_from(site: Path, page: Path, options: Options) -> Options:
    """Serves a page from its site's root, for /site.css, unless a link leads out of the site."""
    is_inside = values.real_path(page).is_relative_to(values.real_path(site))
    return options.changed(root=site) if is_inside and not options.root else options


def _is_whole_source(file: Path) -> bool:
    return is_board(file) or is_page(file, Path()) or _frames_in(file) > 1


def _is_source_beside_pages(file: Path) -> bool:
    """Whether a file among pages is a source, as a broken animation is and a picture is not."""
    from verletcli.media.formats import BY_ENDING

    if file.suffix.lower() in BY_ENDING:
        return _frames_in(file) != 1
    return file.suffix.lower() not in HTML_ENDINGS and _is_whole_source(file)


def _frames_in(file: Path) -> int:
    """The number of frames in a file, or 0 if it cannot be read."""
    from verletcli.media.formats import read_stored

    try:
        return len(read_stored(file).starts)
    except VerletError:
        return 0


def _open_files(name: str, path: Path, query: str, options: Options) -> Source:
    from verletcli.sources.file import FileSource

    pages = [] if os.path.isfile(path) else _pages_at(path)
    if not pages:
        return FileSource(name, path, options)
    if _is_stills_despite(pages, path):
        notice(f"{name} is read as stills; to use its pages, such as {pages[0]}, name them")
        return FileSource(name, path, options)
    if len(pages) > 1:
        raise VerletError(f"{name} names {len(pages)} pages; name one of them, such as {pages[0]}")
    if os.path.isdir(path):
        options = _served_from(path, pages[0], options)
    return _open_page(name, pages[0], query, options)


def _open_page(name: str, path: Path | None, query: str, options: Options) -> Source:
    from verletcli.sources.page import PageSource

    return PageSource(name, path, query, options)


def _pages_at(path: Path) -> list[Path]:
    """The HTML files at any depth in a folder, or in what a glob matches."""
    if os.path.isdir(path):
        return _pages_among(matches(path / "**" / "*"))
    files = set(matches(path))
    folders = {file for file in files if os.path.isdir(file)}
    for folder in (folder for folder in folders if folders.isdisjoint(folder.parents)):
        if (inside := _pages_at(folder)) and not _is_stills_despite(inside, folder):
            files.update(inside)
    return _pages_among(files)


def _is_stills_despite(pages: list[Path], path: Path) -> bool:
    """Whether a folder or a glob with some pages in it is really a series of stills.

    Frames may have a report or a viewer saved among them, and a site has its own pictures.
    """
    from verletcli.media.folder import pictures_among
    from verletcli.media.formats import FRAME_FILES, read_stored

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
