"""The name of a source stands for a board, a URL, a file, a folder or a glob.

In a glob, `**` goes down every folder, and wildcards pass over names that begin with a dot.

- A folder or glob of stills is one source. A folder's own sub-folders are not read.
- In a folder with HTML pages, each page at any depth is a source, and its other files are not.
- In a glob that matches HTML pages, each page is a source, including those in a matched folder. So
  is each animation, SVG or board that it matches.
- In any other glob, each match is a source if at least half of them are animations, SVGs or boards.

Frames may have a report saved among them. A folder or glob is therefore read as stills, with a
warning, if its pictures are all one size and outnumber its pages. A page called `index` makes it a
site all the same, unless the pictures are frames that `render` wrote.

Reference: Folders and globs
"""

import glob
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from verletcli import values
from verletcli.boards.registry import built_in_name

if TYPE_CHECKING:
    from verletcli.physics.scene import Scene

HTML_ENDINGS = (".html", ".htm", ".xhtml")
_PAGE_ENDINGS = (*HTML_ENDINGS, ".svg")


class SitePage(str):
    """The name of a page that was found in a folder, which is the root of its site."""

    site: Path


def is_board(source: object) -> bool:
    """Whether a source is a board or a scene. The built-in `rope` wins over the file ./rope."""
    if isinstance(source, type) or (isinstance(source, str) and built_in_name(source)):
        return True
    return is_scene(source) or (str(source).lower().endswith(".py") and not is_url(str(source)))


def is_scene(source: object) -> "TypeGuard[Scene]":
    # A file or a page has no need of the physics, which is slow to import.
    if isinstance(source, str | os.PathLike):
        return False
    from verletcli.physics.scene import Scene

    return isinstance(source, Scene)


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_page(source: object, folder: Path) -> bool:
    if is_url(str(source)):
        return True
    path = values.joined(folder, split_query(source, folder)[0])
    return path.suffix.lower() in _PAGE_ENDINGS and os.path.isfile(path)


def split_query(source: object, folder: Path) -> tuple[Path, str]:
    """A source's path, and what follows a page's name, as in demo.html?speed=2#intro."""
    path = values.path(source, "a source")
    if str(source).lower().startswith("file://"):
        from urllib.request import url2pathname

        address, query = re.split(r"(?=[?#]|$)", str(source)[len("file://") :], maxsplit=1)
        return Path(url2pathname(address)), query
    match = re.fullmatch(r"(.*?\.(?:x?html?|svg))([?#].*)", str(source), re.IGNORECASE)
    if match and not os.path.exists(values.joined(folder, path)):
        return values.path(match[1], "a source"), match[2]
    return path, ""


def as_pattern(path: Path) -> Path:
    """A glob in which the folders that exist, such as "proj [v2]", stand for themselves."""
    if os.path.exists(path):
        return path
    folder = next((parent for parent in path.parents if os.path.isdir(parent)), Path())
    rest = path.relative_to(folder) if folder in path.parents else path
    return Path(glob.escape(str(folder)), rest)


def matches(path: Path) -> list[Path]:
    """The files that a glob names, in order. A ** goes down every folder."""
    return sorted(set(map(Path, glob.glob(str(as_pattern(path)), recursive=True))))


def files_at(path: Path) -> set[Path]:
    """A file, a folder with what is in it, or what a glob matches."""
    if os.path.isdir(path):
        return {path, *path.glob("*")}
    return {path} if os.path.exists(path) else set(matches(path))


def files_named(source: object) -> set[Path]:
    """The files behind a name, whether or not they can be opened as a source."""
    if not isinstance(source, str | os.PathLike) or built_in_name(str(source)):
        return set()
    return files_at(split_query(source, Path())[0])
