"""Reads an SVG safely, and draws it at any size with resvg.

Before resvg sees the document, its size is checked against the limits and every link to another
file is removed. What resvg would draw unlike a browser is rewritten in plainer terms. What it
cannot draw is an error, and so is a link that would have been drawn.

- The file may be packed as `.svgz`.
- An embedded picture is drawn upright and with its colour profile applied.
- CSS works as in a browser, with selectors, variables, `@layer`, transforms, `oklch()`,
  `color-mix()` and a background colour. Scripts and animations are not run.
- It is drawn for a light screen of its own size, in English. That decides `@media`, `light-dark()`,
  `systemLanguage` and the width of a non-scaling stroke.
- Its size comes from its `width` and `height` at 96 pixels an inch, or else from its `viewBox`.
- Of two elements with one `id`, links find the first.

These are refused:

- HTML in a `<foreignObject>`, as in Figma's angular gradient, unless a `<switch>` has a fallback
  beside it. An empty box, such as Figma's background blur, is left out.
- A link to another file or to a URL, unless its element is hidden.
- Flowed text, a mesh gradient, a hatch, or the blend mode `plus-lighter`.
- `calc()`, a relative colour, a 3D rotation, a `clip-path` such as `circle()`, or a background that
  is a gradient or a picture.
- A non-scaling stroke on text, or one that is stretched and has a gradient.
- `transform-box` on anything but shapes and their groups.

Reference: SVG pictures
"""

import base64
import binascii
import gzip
import math
import re
import zlib
from copy import copy
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import resvg_py
from PIL import Image

from verletcli import limits
from verletcli.errors import VerletError, notice, quoted
from verletcli.images import svg_content
from verletcli.images.decoding import GZIP_SIGNATURE, open_image, upright
from verletcli.images.pixels import Pixels, bounds
from verletcli.images.svg_styles import Cascade
from verletcli.images.svg_text import SvgFonts, choose_fonts
from verletcli.images.svg_tree import (
    DPI,
    SVG,
    UndrawableError,
    by_id,
    links_of,
    name_of,
    stated_size,
    target_of,
)
from verletcli.images.typefaces import GivenFonts
from verletcli.support.text import refuse_lfs_pointer
from verletcli.values import Size

_DATA_URL = re.compile(r"\s*data:([^,#]*),(.*)", re.DOTALL | re.IGNORECASE | re.ASCII)
_OF_THE_BOX = ("opacity", "transform", "filter", "clip-path", "mask")
# What a bitmap may say of its colours or its orientation, all of which resvg ignores.
_TAGS = frozenset(("icc_profile", "code_points", "gamma", "exif", "xmp"))
# An embedded SVG counts as this many levels of nesting.
_EMBEDDED_DEPTH = 20
_SIMPLIFY = "simplify it, or export it as a PNG"

# Left, top, width and height, in the pixels of the SVG's own size.
_Window = tuple[float, float, float, float]

# An SVG that states no size is searched this far for its ink, in steps of this many pixels.
_FARTHEST_INK, _SEARCH_STEP = 4096, 4


class _Document(NamedTuple):
    root: Element
    fonts: SvgFonts
    notices: list[str]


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
        # The background is the canvas's, so the page's opacity and transform do not reach it.
        if background := page.attrib.pop("background-color", None):
            sides = {side: page.attrib[side] for side in ("width", "height")}
            SubElement(frame, SVG + "rect", sides, fill=background, color=page.get("color", "#000"))
        # These belong to the page's box, which is outside its viewBox.
        box = SubElement(frame, SVG + "g")
        box.attrib = {name: page.attrib.pop(name) for name in _OF_THE_BOX if name in page.attrib}
        box.append(page)
        return _rasterised(tostring(frame, encoding="unicode"), self.fonts, self.file)


def open_svg(file: Path, given: GivenFonts = ()) -> Svg:
    """Opens an SVG, with a warning of anything that will not look as its author saw it."""
    svg, notices = _opened(file, file.stat().st_mtime_ns, given)
    for message in notices:
        notice(message)
    return svg


@lru_cache(maxsize=32)
def _opened(file: Path, modified: int, given: GivenFonts) -> tuple[Svg, list[str]]:
    root, fonts, notices = _prepared(_content(file), file, [path for path, _ in given])
    width, height = stated_size(root) or _size_of_ink(file, root, fonts)
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise VerletError(f"{file} has a size of {width:g}x{height:g}, so it cannot be drawn")
    return Svg(file, root, width, height, fonts), notices


def _size_of_ink(file: Path, root: Element, fonts: SvgFonts) -> tuple[float, float]:
    side = _FARTHEST_INK // _SEARCH_STEP
    pixels = Svg(file, root, _FARTHEST_INK, _FARTHEST_INK, fonts).draw((side, side))
    if not (ink := bounds(pixels[..., 3] > 0)):
        raise VerletError(f"{file} is blank and states no size; give its <svg> a viewBox")
    return (ink.x + ink.width) * _SEARCH_STEP, (ink.y + ink.height) * _SEARCH_STEP


def _rasterised(text: str, fonts: SvgFonts, file: Path) -> Pixels:
    try:
        with fonts.options() as options:
            png = resvg_py.svg_to_bytes(svg_string=text, dpi=DPI, skip_system_fonts=True, **options)
    except BaseException as error:
        # A panic in Rust arrives as a BaseException, whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise VerletError(f"{file} is an SVG that cannot be drawn: {error}") from None
    with Image.open(BytesIO(png)) as image:
        return np.asarray(image.convert("RGBA"))


def _prepared(data: bytes, file: Path, given: list[Path], depth: int = 0) -> _Document:
    """Parses an SVG into a tree that is safe to draw, and that resvg draws as a browser would."""
    root = _parsed(data, file)
    if name_of(root) != "svg":
        raise VerletError(f"{file} is not an SVG, since it starts with <{name_of(root)}>")
    # An SVG that was copied out of a web page has no namespace.
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = SVG + element.tag
    _refuse_if_huge(root, file, depth)
    links = _remove_links(root)
    try:
        cascade = Cascade(root, file)
        svg_content.resolve_conditions(root)
        svg_content.resolve_references(root)
        svg_content.transform_text(root)
        drawn = svg_content.drawn_elements(root)
        cascade.refuse_undrawable(drawn)
        svg_content.refuse_holes(drawn, cascade.declared)
        for link in (links[element] for element in drawn if element in links):
            raise VerletError(
                f"{file} links to {quoted(link)}, but an SVG may load nothing else; embed it in "
                "the SVG, or export the picture as a PNG"
            )
        if "transform" in root.attrib:
            root.attrib.setdefault("transform-origin", "center")
        if any(map(svg_content.needs_geometry, drawn)):
            from verletcli.images.svg_geometry import resolve_geometry

            resolve_geometry(root, stated_size(root) or (_FARTHEST_INK, _FARTHEST_INK))
    except UndrawableError as fault:
        raise VerletError(f"{file} has {fault}, which cannot be drawn; {fault.remedy}") from None
    except RecursionError:
        raise VerletError(f"{file} nests its CSS too deeply; {_SIMPLIFY}") from None
    fonts, notices = choose_fonts(root, cascade.font_faces, file, given)
    notices += cascade.notices(drawn)
    for inner in _relabel_embedded(root, file, given, depth):
        fonts = fonts._replace(own=[*fonts.own, *inner.fonts.own])
        notices += inner.notices
    return _Document(root, fonts, notices)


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


def _refuse_if_huge(root: Element, file: Path, depth: int) -> None:
    """Checks the limits. Each <use> counts as all that it copies, since a few can make millions."""
    named = by_id(root)
    waiting, count = [(root, depth + 1)], 0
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
        target = target_of(element, named) if name_of(element) == "use" else None
        copied = [] if target is None else [target]
        waiting += [(inner, depth + 1) for inner in (*element, *copied)]


def _remove_links(root: Element) -> dict[Element, str]:
    """Removes and returns the links that lead outside the file, which resvg would follow."""
    named, removed = by_id(root), {}
    for element in (each for each in root.iter() if name_of(each) in ("image", "feImage", "use")):
        links, target = list(links_of(element)), target_of(element, named)
        for attribute, _ in links:
            del element.attrib[attribute]
        for _, link in links[:1]:
            is_inside = target is not None and name_of(element) != "image"
            if _DATA_URL.match(link) or is_inside:
                element.set("href", link)
            elif link.strip() and not link.strip().startswith("#"):
                removed[element] = link
    return removed


def _relabel_embedded(root: Element, file: Path, given: list[Path], depth: int) -> list[_Document]:
    """Goes by what each embedded picture holds, as browsers do. resvg goes by its label.

    Returns the SVGs among them.
    """
    documents: list[_Document] = []
    name = f"a picture embedded in {file}"

    @cache
    def relabelled(label: str, payload: str) -> str:
        data = unquote_to_bytes(payload)
        try:
            if label.strip().lower().endswith("base64"):
                data = base64.b64decode(data + b"==")
        except binascii.Error:
            raise VerletError(f"{name} is truncated or damaged") from None
        if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
            documents.append(_prepared(data, file, given, depth + _EMBEDDED_DEPTH))
            kind, data = "svg+xml", tostring(documents[-1].root)
        else:
            kind, data = _plain_bitmap(data, name)
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    for element in root.iter():
        is_picture = name_of(element) in ("image", "feImage")
        if is_picture and (embedded := _DATA_URL.match(element.get("href", ""))):
            element.set("href", relabelled(*embedded.groups()))
    return documents


def _plain_bitmap(data: bytes, name: str) -> tuple[str, bytes]:
    """A bitmap as an upright PNG or JPEG in sRGB, with the name of that format."""
    with open_image(BytesIO(data), name) as image:
        image.load()
        is_plain = image.mode in ("RGB", "RGBA") and _TAGS.isdisjoint(image.info)
        if is_plain and image.format in ("PNG", "JPEG"):
            return image.format.lower(), data
        Image.fromarray(upright(image)).save(png := BytesIO(), "PNG", compress_level=0)
    return "png", png.getvalue()
