"""Reads users' text files, and recognises a Git LFS pointer in place of any file.

Scripts, recordings, cases files, what is added to a page and the curtain's `text_file` must be in
UTF-8, or in UTF-16 with a byte order mark. They may have any line endings. Three kinds of file
follow the rules of their own language:

- A board, and the modules beside it, are UTF-8 unless they have a line such as `# coding: cp1251`.
  Python does not accept UTF-16.
- An SVG is UTF-8 or UTF-16, unless its XML declaration names another encoding.
- A page's file that is valid UTF-8 is served as that. Chromium decodes any other as it would on the
  web, so such a page needs its `<meta charset>`.

Reference: Text encodings
"""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

import webencodings  # type: ignore[import-untyped]

from verletcli import limits
from verletcli.errors import VerletError

_LFS_SIGNATURE = b"version https://git-lfs"


class LfsPointerError(VerletError):
    """The error for a file that Git LFS has not fetched, which is not a damaged one."""


def refuse_lfs_pointer(path: Path) -> None:
    """Raises for the placeholder that a checkout without Git LFS has in place of a large file."""
    # Whatever reads the file next will say why it cannot be opened.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_LFS_SIGNATURE)) == _LFS_SIGNATURE:
                    raise LfsPointerError(
                        f"{path} is a Git LFS pointer, and not the file itself; run 'git lfs pull'"
                    )


def read_text(path: Path) -> str:
    """A file's text, with Unix line ends and no byte order mark.

    Args:
        path: The file, such as a `File` parameter gives.

    Raises:
        VerletError: The file is neither UTF-8, nor UTF-16 with a byte order mark.
    """
    return _read(path, lambda data: webencodings.decode(data, "utf-8", errors="strict")[0])


def read_python(path: Path) -> str:
    """A source file's text as Python decodes it: as UTF-8, unless a coding line says otherwise."""
    return _read(path, decode_source)


def _read(path: Path, decode: Callable[[bytes], str]) -> str:
    refuse_lfs_pointer(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.TEXT_BYTES + 1)
    except OSError as error:
        raise VerletError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.TEXT_BYTES:
        raise VerletError(f"{path} is over the limit of {limits.TEXT_BYTES:,} bytes for text")
    # The last two are what Python raises for a coding line that is missing or wrong.
    with suppress(UnicodeError, SyntaxError, LookupError):
        # UTF-32, and UTF-16 with no mark, can decode without an error, but are then full of zeros.
        if "\0" not in (text := decode(data)):
            return unix_lines(text)
    raise VerletError(f"{path} is not UTF-8 text; save it as UTF-8")


def unix_lines(text: str) -> str:
    # DOS tools end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def composed(text: str) -> str:
    """Text with its accents joined to their letters, which macOS often stores apart."""
    return unicodedata.normalize("NFC", text)
