"""Tells what kind of source the user has named, and opens it."""

import glob
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from verletcli import values
from verletcli.boards.registry import BOARDS, built_in_name
from verletcli.errors import VerletError, unknown
from verletcli.sources.base import Source
from verletcli.sources.options import Options

if TYPE_CHECKING:
    from verletcli.sources.board import BoardSource

_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".svg")


def open_source(source: object, options: Options) -> Source:
    if is_board(source):
        return open_board(source, options)
    text = str(source)
    if is_url(text):
        return _open_page(text, None, "", options)
    file, query = split_query(source, options.folder)
    path = options.folder / file
    if path.suffix.lower() in _PAGE_ENDINGS and os.path.isfile(path):
        return _open_page(text, path, query, options)
    if os.path.exists(path) or glob.has_magic(str(file)):
        from verletcli.sources.file import FileSource

        return FileSource(text, path, options)
    if path.suffix or os.sep in text or "/" in text:
        raise VerletError(f"cannot read {path}: there is no such file or folder")
    raise unknown("board", text, BOARDS)


def split_query(source: object, folder: Path) -> tuple[Path, str]:
    """A source's path, and what follows a page's name, as in demo.html?speed=2#intro."""
    path = values.path(source, "a source")
    if str(source).lower().startswith("file://"):
        from urllib.request import url2pathname

        address, query = re.split(r"(?=[?#]|$)", str(source)[len("file://") :], maxsplit=1)
        return Path(url2pathname(address)), query
    match = re.fullmatch(r"(.*?\.(?:x?html?|svg))([?#].*)", str(source), re.IGNORECASE)
    if match and not os.path.exists(folder / path):
        return values.path(match[1], "a source"), match[2]
    return path, ""


def _open_page(name: str, path: Path | None, query: str, options: Options) -> Source:
    from verletcli.sources.page.source import PageSource

    return PageSource(name, path, query, options)


def open_board(board: object, options: Options) -> "BoardSource":
    from verletcli.boards.loading import find_board
    from verletcli.sources.board import BoardSource

    found = find_board(board, options.folder)
    is_file = found.file and not isinstance(board, type)
    return BoardSource(str(board) if is_file else found.name, found, options)


def is_board(source: object) -> bool:
    """A built-in name wins over a file or folder called the same; write ./rope for that."""
    if isinstance(source, type) or (isinstance(source, str) and built_in_name(source)):
        return True
    return str(source).lower().endswith(".py") and not is_url(str(source))


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def short_name(source: Source) -> str:
    """What to call an output that the user has not named."""
    path = Path(source.name.partition("?")[0])
    stem = Path(os.path.abspath(path.parent if glob.has_magic(path.name) else path)).stem
    return "".join(c if c.isalnum() or c in " ._-" else "-" for c in stem) or "clip"
