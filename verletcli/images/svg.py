"""Reads an SVG safely, and draws it at any size with resvg.

Before resvg sees the document, its size is checked against the limits and every link to another
file is removed. The CSS that resvg would draw as black, which is variables and modern colours, is
rewritten as plain colours. Text that will not look as its author saw it gets a warning.
"""

import base64
import binascii
import gzip
import math
import re
import zlib
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, tostring

import numpy as np
import resvg_py
from PIL import Image

from verletcli import limits
from verletcli.errors import VerletError, notice, quoted
from verletcli.images.css_colours import modern_colour
from verletcli.images.decoding import GZIP_SIGNATURE, open_image
from verletcli.images.pixels import Pixels, bounds
from verletcli.images.svg_text import SvgFonts, choose_fonts
from verletcli.images.typefaces import GivenFonts
from verletcli.support.text import refuse_lfs_pointer
from verletcli.values import Size

_PAINTS = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "style")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DEFINITION = re.compile(r"(?<![\w-])(--[\w-]+)\s*:([^;{}]*+)(?!\{)")
# The arguments of a CSS function, in which brackets may nest two deep.
_INSIDE = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_VARIABLE = re.compile(rf"\bvar\(\s*(--[\w-]+)\s*(?:,({_INSIDE}))?\)")
_COLOUR = re.compile(
    rf"(?<![\w-])(?:(?:ok)?l(?:ab|ch)|hwb|color|color-mix|light-dark|(?:rgb|hsl)a?(?!\([^()]*,))"
    rf"\({_INSIDE}\)",
    re.IGNORECASE,
)
# Variables that are still there after this many replacements refer to themselves.
_MOST_DEPTH = 16

_Variables = dict[str, str]

_SVG = "{http://www.w3.org/2000/svg}"
_DATA_URL = re.compile(r"\s*data:([^,#]*),(.*)", re.DOTALL | re.IGNORECASE | re.ASCII)
_SIMPLIFY = "simplify it, or export it as a PNG"

# Left, top, width and height, in the pixels of the SVG's own size.
_Window = tuple[float, float, float, float]

_DPI = 96
_PIXELS_IN = {
    "": 1,
    "px": 1,
    "in": _DPI,
    "cm": _DPI / 2.54,
    "mm": _DPI / 25.4,
    "pt": _DPI / 72,
    "pc": _DPI / 6,
    "em": 16,
    "ex": 8,
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# An SVG that states no size is searched this far for its ink, in steps of this many pixels.
_FARTHEST_INK, _SEARCH_STEP = 4096, 4


class Svg(NamedTuple):
    """A checked SVG document, with its natural size in pixels."""

    file: Path
    root: Element
    width: float
    height: float
    fonts: SvgFonts

    @property
    def size(self) -> Size:
        return max(1, round(self.width)), max(1, round(self.height))

    def draw(self, size: Size, window: _Window | None = None) -> Pixels:
        """Draws the `window`, or else the whole picture, stretched to `size`."""
        limits.check_size(*size, str(self.file))
        page = copy(self.root)
        page.attrib = page.attrib | {"width": repr(self.width), "height": repr(self.height)}
        page.attrib |= {"x": "0", "y": "0", "overflow": "hidden"}
        # Changing the page's own viewBox would change what its percentages mean.
        frame = Element(page.tag, width=str(size[0]), height=str(size[1]))
        frame.set("viewBox", " ".join(map(repr, window or (0, 0, self.width, self.height))))
        frame.set("preserveAspectRatio", "none")
        frame.append(page)
        return _rasterised(tostring(frame, encoding="unicode"), self.fonts, self.file)


def open_svg(file: Path, given: GivenFonts = ()) -> Svg:
    """Opens an SVG, with a warning of anything that will not look as its author saw it."""
    svg, notices = _opened(file, file.stat().st_mtime_ns, given)
    for message in notices:
        notice(message)
    return svg


@lru_cache(maxsize=32)
def _opened(file: Path, modified: int, given: GivenFonts) -> tuple[Svg, list[str]]:
    root, notices = _read_document(file)
    fonts, text_notices = choose_fonts(root, [], file, [path for path, _ in given])
    width, height = _stated_size(root) or _size_of_ink(file, root, fonts)
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise VerletError(f"{file} has a size of {width:g}x{height:g}, so it cannot be drawn")
    return Svg(file, root, width, height, fonts), notices + text_notices


def _stated_size(root: Element) -> tuple[float, float] | None:
    width, height = (_in_pixels(root.get(side, "")) for side in ("width", "height"))
    if width is not None and height is not None:
        return width, height
    box = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))]
    if len(box) != 4:
        return None
    across, down = box[2:]
    if width and across:
        return width, width * down / across
    return (height * across / down, height) if height and down else (across, down)


def _in_pixels(length: str) -> float | None:
    """A CSS length in pixels. None for a percentage, since there is no page around the picture."""
    found = re.fullmatch(rf"({_NUMBER})([a-z]*)", length.strip().lower())
    return float(found[1]) * _PIXELS_IN[found[2]] if found and found[2] in _PIXELS_IN else None


def _size_of_ink(file: Path, root: Element, fonts: SvgFonts) -> tuple[float, float]:
    side = _FARTHEST_INK // _SEARCH_STEP
    pixels = Svg(file, root, _FARTHEST_INK, _FARTHEST_INK, fonts).draw((side, side))
    if not (ink := bounds(pixels[..., 3] > 0)):
        raise VerletError(f"{file} is blank and states no size; give its <svg> a viewBox")
    return (ink.x + ink.width) * _SEARCH_STEP, (ink.y + ink.height) * _SEARCH_STEP


def _rasterised(text: str, fonts: SvgFonts, file: Path) -> Pixels:
    try:
        with fonts.options() as options:
            png = resvg_py.svg_to_bytes(
                svg_string=text, dpi=_DPI, skip_system_fonts=True, **options
            )
    except BaseException as error:
        # A panic in Rust arrives as a BaseException, whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise VerletError(f"{file} is an SVG that cannot be drawn: {error}") from None
    with Image.open(BytesIO(png)) as image:
        return np.asarray(image.convert("RGBA"))


def _read_document(file: Path) -> tuple[Element, list[str]]:
    """Parses a file into a tree that is safe to draw. Returns its root, and any warnings."""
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
    notices += _make_styles_plain(root, file)
    return root, notices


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
    """Parses XML. Expat finds the encoding, and expands no external or explosive entity."""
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
    """Checks the limits. Each <use> counts as all that it copies, since a few can make millions."""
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
    """Removes and returns the links that lead outside the file, which resvg would follow."""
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
    """Holds an embedded picture to the same limits. resvg follows no link from an embedded SVG."""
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


def _make_styles_plain(root: Element, file: Path) -> list[str]:
    """Rewrites CSS variables and modern colours in place. Returns a warning if some are left."""
    sheets = [each for each in root.iter() if each.tag.endswith("}style") and each.text]
    for sheet in sheets:
        sheet.text = _without_at_rules(_COMMENT.sub("", sheet.text or ""))
    defined = [pair for sheet in sheets for pair in _definitions(sheet.text or "")]
    shared, rewriter = dict(defined), _StyleRewriter(file)
    # Which of a sheet's rules reach an element is known only to resvg.
    rewriter.varying = {name for name, value in defined if value != shared[name]}
    rewriter.rewrite_attributes(root, shared)
    inline = [pair for each in root.iter() for pair in _definitions(each.get("style", ""))]
    shared = dict(inline) | shared | dict(_definitions(root.get("style", "")))
    rewriter.varying |= {name for name, value in inline if value != shared[name]}
    for sheet in sheets:
        sheet.text = rewriter.plain(_DEFINITION.sub("", sheet.text or ""), shared)
    return rewriter.notices[:1]


def _definitions(css: str) -> Iterator[tuple[str, str]]:
    return ((name, value.strip()) for name, value in _DEFINITION.findall(css))


def _without_at_rules(css: str) -> str:
    """Drops such blocks as @media. resvg skips them, so their variables must not count."""
    kept, depth = [], 0
    for piece in re.split(r"(@[\w-]+[^@;{}]*\{|[{}])", css):
        if depth or (piece.startswith("@") and piece.endswith("{")):
            depth += piece.endswith("{") - (piece == "}")
        else:
            kept.append(piece)
    return "".join(kept)


class _StyleRewriter:
    """Substitutes variables and converts colours, within a limit on how much the text grows."""

    def __init__(self, file: Path) -> None:
        self._file, self._added = file, 0
        self.notices: list[str] = []
        # The variables that have different values in different places.
        self.varying: set[str] = set()

    def rewrite_attributes(self, element: Element, inherited: _Variables) -> None:
        own = dict(_definitions(element.get("style", "")))
        variables = inherited | own if own else inherited
        for name, value in element.items():
            if name in _PAINTS or (value.startswith("var(") and not name.endswith("href")):
                element.set(name, self.plain(value, variables))
        for child in element:
            self.rewrite_attributes(child, variables)

    def plain(self, css: str, variables: _Variables) -> str:
        for _ in range(_MOST_DEPTH):
            before, css = css, _VARIABLE.sub(lambda use: self._value_of(use, variables), css)
            if css == before:
                break
        if left := _VARIABLE.search(css):
            self._warn(f"uses {quoted(left[0])}, which it gives no value")
        return _COLOUR.sub(self._as_hex, css)

    def _value_of(self, use: re.Match[str], variables: _Variables) -> str:
        name, fallback = use.groups()
        if name in self.varying:
            self._warn(f"gives {name} several values, of which a <style> can use only one")
        value = variables.get(name, (fallback or use[0]).strip())
        self._added += len(value)
        if self._added > limits.TEXT_BYTES:
            raise VerletError(
                f"the CSS variables in {self._file} come to over the limit of "
                f"{limits.TEXT_BYTES:,} bytes; write its colours out"
            )
        return value

    def _as_hex(self, written: re.Match[str]) -> str:
        if colour := modern_colour(written[0].lower()):
            return "#" + bytes(colour).hex()
        self._warn(f"has the colour {quoted(written[0])}, which cannot be read")
        return written[0]

    def _warn(self, fault: str) -> None:
        self.notices.append(
            f"{self._file} {fault}, so some of it may be black or the wrong colour; "
            "write a plain colour there, such as #ff8800"
        )
