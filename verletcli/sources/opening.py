"""Tells what kind of source the user has named, and opens it."""

import glob
import os
from pathlib import Path
from typing import TYPE_CHECKING

from verletcli.boards.registry import BOARDS, built_in, built_in_name
from verletcli.checks import values
from verletcli.errors import VerletError, quoted, unknown
from verletcli.options.source import Options
from verletcli.sources.base import Source
from verletcli.sources.naming import is_board, is_page, is_url, matches, split_query

if TYPE_CHECKING:
    from verletcli.framework.loading import Found
    from verletcli.sources.board import BoardSource


def open_source(source: object, options: Options) -> Source:
    if is_board(source):
        return open_board(source, options)
    text = str(source)
    if is_url(text):
        return _open_page(text, None, "", options)
    file, query = split_query(source, options.folder)
    path = options.folder / file
    if is_page(source, options.folder):
        return _open_page(text, path, query, options)
    if os.path.exists(path) or glob.has_magic(str(file)):
        from verletcli.sources.file import FileSource

        return FileSource(text, path, options)
    if path.suffix or os.sep in text or "/" in text:
        raise VerletError(f"cannot read {path}: there is no such file or folder")
    raise unknown("board", text, BOARDS)


def sources_in(source: object) -> list[object]:
    """A glob of stills is one source, and a glob of animations, pages or boards is several.

    Windows' shells leave every glob to the program, so quotes cannot tell the two apart.
    """
    if not isinstance(source, str) or is_url(source) or not glob.has_magic(source):
        return [source]
    path = split_query(source, Path())[0]
    files = [] if os.path.exists(path) else matches(path)
    whole = sum(map(_is_whole_source, files))
    return [*map(str, files)] if files and 2 * whole >= len(files) else [source]


def _is_whole_source(file: Path) -> bool:
    from verletcli.formats.registry import read_stored

    if is_board(file) or is_page(file, Path()):
        return True
    try:
        return len(read_stored(file).starts) > 1
    except VerletError:
        return False


def _open_page(name: str, path: Path | None, query: str, options: Options) -> Source:
    from verletcli.sources.page.source import PageSource

    return PageSource(name, path, query, options)


def find_board(board: object, folder: Path) -> "Found":
    from verletcli.framework.board import Board
    from verletcli.framework.loading import Found, from_class, from_file

    if isinstance(board, type) and issubclass(board, Board):
        return from_class(board)
    text = str(board) if isinstance(board, str | os.PathLike) else quoted(board)
    if name := built_in_name(text):
        return Found(name, built_in(name))
    if text.lower().endswith(".py"):
        return from_file(folder / values.path(text, "a board"))
    raise unknown("board", text, BOARDS)


def open_board(board: object, options: Options) -> "BoardSource":
    from verletcli.sources.board import BoardSource

    found = find_board(board, options.folder)
    is_file = found.file and not isinstance(board, type)
    return BoardSource(str(board) if is_file else found.name, found, options)


def short_name(source: Source) -> str:
    """What to call an output that the user has not named."""
    path = Path(source.name.partition("?")[0])
    stem = Path(os.path.abspath(path.parent if glob.has_magic(path.name) else path)).stem
    return "".join(c if c.isalnum() or c in " ._-" else "-" for c in stem) or "clip"
