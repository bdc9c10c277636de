"""Reads users' text files, however they were saved."""

import codecs
import unicodedata
from pathlib import Path

from verletcli.checks import limits
from verletcli.errors import VerletError

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """A file's text, however it was saved, with Unix line ends and no byte order mark.

    Args:
        path: The file, such as a `File` parameter gives.
    """
    try:
        with path.open("rb") as file:
            data = file.read(limits.TEXT_BYTES + 1)
    except OSError as error:
        raise VerletError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limits.TEXT_BYTES:
        raise VerletError(f"{path} is over the limit of {limits.TEXT_BYTES:,} bytes for text")
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return unix_lines(text)
    raise VerletError(f"{path} is not a text file; save it as UTF-8")


def unix_lines(text: str) -> str:
    # DOS tools end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def composed(text: str) -> str:
    """Accents joined to their letters, which macOS often stores apart."""
    return unicodedata.normalize("NFC", text)


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return [encoding]
    # With no mark, UTF-16 shows by the zero in every ASCII character.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) * 8 > len(data):
        return ["utf-16-le" if odd > even else "utf-16-be"]
    return ["utf-8", "cp1252"]
