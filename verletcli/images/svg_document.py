"""Reads an SVG file into a tree that is safe to draw: of a limited size, and naming no file."""

import base64
import binascii
import gzip
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from verletcli.checks import limits
from verletcli.errors import VerletError, quoted
from verletcli.files.lfs import refuse_lfs_pointer
from verletcli.images.stills import GZIP_SIGNATURE, open_image
from verletcli.images.svg_styles import make_styles_plain
from verletcli.images.svg_text import text_notices

_SVG = "{http://www.w3.org/2000/svg}"
_DATA_URL = re.compile(r"\s*data:([^,#]*),(.*)", re.DOTALL | re.IGNORECASE | re.ASCII)
_SIMPLIFY = "simplify it, or export it as a PNG"


def read_document(file: Path) -> tuple[Element, list[str]]:
    """Its root, and what the user should be told about it."""
    root = _parsed(_content(file), file)
    if _name(root) != "svg":
        raise VerletError(f"{file} is not an SVG, since it starts with <{_name(root)}>")
    # An SVG that was copied out of a web page has no namespace.
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _SVG + element.tag
    _refuse_if_huge(root, file)
    notices = []
    if links := _remove_links(root, file):
        notices.append(
            f"{file} links to {quoted(links[0])}, which is left out because an SVG may load "
            "nothing else; embed it in the SVG"
        )
    notices += make_styles_plain(root, file)
    return root, [*notices, *text_notices(root, file)]


def _content(file: Path) -> bytes:
    refuse_lfs_pointer(file)
    try:
        with file.open("rb") as stored:
            is_packed = stored.peek(2).startswith(GZIP_SIGNATURE)
            data = (gzip.GzipFile(fileobj=stored) if is_packed else stored).read(
                limits.TEXT_BYTES + 1
            )
    except (OSError, EOFError, zlib.error) as error:
        raise VerletError(f"{file} is truncated or damaged: {error}") from None
    if len(data) > limits.TEXT_BYTES:
        raise VerletError(
            f"{file} is over the limit of {limits.TEXT_BYTES:,} bytes for an SVG; {_SIMPLIFY}"
        )
    return data


def _parsed(data: bytes, file: Path) -> Element:
    """Expat works out the encoding and expands entities, but never an external or explosive one."""
    try:
        return ElementTree.fromstring(data.lstrip(b" \t\r\n"))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise VerletError(
            f"{file} is not a well-formed SVG: {error}; if it is in another encoding, "
            "save it as UTF-8"
        ) from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _links(element: Element) -> Iterator[tuple[str, str]]:
    return (item for item in element.items() if item[0].rpartition("}")[2] == "href")


def _refuse_if_huge(root: Element, file: Path) -> None:
    """A few nested <use> elements can stand for millions, so each counts as what it copies."""
    named = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
    waiting, count = [(root, 1)], 0
    while waiting:
        element, depth = waiting.pop()
        count += 1
        if depth > limits.SVG_DEPTH:
            raise VerletError(
                f"{file} nests its elements over {limits.SVG_DEPTH} deep, or has a <use> that "
                f"copies itself; {_SIMPLIFY}"
            )
        if count > limits.SVG_ELEMENTS:
            raise VerletError(
                f"{file} is over the limit of {limits.SVG_ELEMENTS:,} elements; {_SIMPLIFY}"
            )
        targets = [link.strip() for _, link in _links(element)] if _name(element) == "use" else []
        copied = [named[target] for target in targets if target in named]
        waiting += [(inner, depth + 1) for inner in (*element, *copied)]


def _remove_links(root: Element, file: Path) -> list[str]:
    """Returns those that led outside the file. Given one, resvg would read any file it named."""
    inside = {f"#{element.get('id')}" for element in root.iter() if element.get("id")}
    removed = []
    for element in (each for each in root.iter() if _name(each) in ("image", "feImage", "use")):
        for attribute, link in list(_links(element)):
            if embedded := _DATA_URL.match(link):
                _check_embedded(embedded[1], embedded[2], file)
            elif _name(element) == "image" or link.strip() not in inside or _is_like_a_path(link):
                del element.attrib[attribute]
                removed += [] if link.strip().startswith("#") else [link]
    return removed


def _is_like_a_path(link: str) -> bool:
    return "/" in link or "\\" in link


def _check_embedded(kind: str, payload: str, file: Path) -> None:
    """The same limits hold inside. resvg follows no link from an embedded SVG."""
    name, data = f"a picture embedded in {file}", unquote_to_bytes(payload)
    try:
        data = base64.b64decode(data + b"==") if kind.strip().lower().endswith("base64") else data
    except binascii.Error:
        raise VerletError(f"{name} is truncated or damaged") from None
    if "svg" in kind.lower():
        _refuse_if_huge(_parsed(data, file), file)
    else:
        with open_image(BytesIO(data), name):
            pass
