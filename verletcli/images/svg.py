"""Draws an SVG at any size, with resvg."""

import math
import re
from copy import copy
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

import numpy as np
import resvg_py
from PIL import Image

from verletcli.checks import limits
from verletcli.checks.values import Size
from verletcli.errors import VerletError, notice
from verletcli.images.pixels import Pixels, bounds
from verletcli.images.svg_document import read_document
from verletcli.images.svg_text import FAMILY
from verletcli.images.typefaces import BUILT_IN, FALLBACKS, file_of

# Left, top, width and height, in the pixels of the SVG's own size.
Window = tuple[float, float, float, float]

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
_FONTS = [
    *sorted(map(str, file_of(*BUILT_IN).parent.glob("*.ttf"))),
    *(str(file_of(*fallback)) for fallback in FALLBACKS),
]
# An SVG that states no size is searched this far for its ink, in steps of this many pixels.
_FARTHEST_INK, _SEARCH_STEP = 4096, 4


class Svg(NamedTuple):
    file: Path
    root: Element
    width: float
    height: float

    @property
    def size(self) -> Size:
        return max(1, round(self.width)), max(1, round(self.height))

    def draw(self, size: Size, window: Window | None = None) -> Pixels:
        """The `window`, or else all of it, stretched to `size`."""
        limits.check_size(*size, str(self.file))
        page = copy(self.root)
        page.attrib = page.attrib | {"width": repr(self.width), "height": repr(self.height)}
        page.attrib |= {"x": "0", "y": "0", "overflow": "hidden"}
        # Changing the page's own viewBox would change what its percentages mean.
        frame = Element(page.tag, width=str(size[0]), height=str(size[1]))
        frame.set("viewBox", " ".join(map(repr, window or (0, 0, self.width, self.height))))
        frame.set("preserveAspectRatio", "none")
        frame.append(page)
        return _rasterised(tostring(frame, encoding="unicode"), self.file)


def open_svg(file: Path) -> Svg:
    """With a notice of anything in it that will not look as its maker saw it."""
    svg, notices = _opened(file, file.stat().st_mtime_ns)
    for message in notices:
        notice(message)
    return svg


@lru_cache(maxsize=32)
def _opened(file: Path, modified: int) -> tuple[Svg, list[str]]:
    root, notices = read_document(file)
    width, height = _stated_size(root) or _size_of_ink(file, root)
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise VerletError(f"{file} has a size of {width:g}x{height:g}, so it cannot be drawn")
    return Svg(file, root, width, height), notices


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
    """A percentage says nothing, since there is no page around the picture."""
    found = re.fullmatch(rf"({_NUMBER})([a-z]*)", length.strip().lower())
    return float(found[1]) * _PIXELS_IN[found[2]] if found and found[2] in _PIXELS_IN else None


def _size_of_ink(file: Path, root: Element) -> tuple[float, float]:
    side = _FARTHEST_INK // _SEARCH_STEP
    pixels = Svg(file, root, _FARTHEST_INK, _FARTHEST_INK).draw((side, side))
    if not (ink := bounds(pixels[..., 3] > 0)):
        raise VerletError(f"{file} is blank and states no size; give its <svg> a viewBox")
    return (ink.x + ink.width) * _SEARCH_STEP, (ink.y + ink.height) * _SEARCH_STEP


def _rasterised(text: str, file: Path) -> Pixels:
    try:
        png = resvg_py.svg_to_bytes(
            svg_string=text, dpi=_DPI, skip_system_fonts=True, font_files=_FONTS,
            font_family=FAMILY, serif_family=FAMILY, sans_serif_family=FAMILY,
            monospace_family=FAMILY, cursive_family=FAMILY, fantasy_family=FAMILY,
        )  # fmt: skip
    except BaseException as error:
        # A panic in Rust arrives as a BaseException, whose class cannot be imported.
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise VerletError(f"{file} is an SVG that cannot be drawn: {error}") from None
    with Image.open(BytesIO(png)) as image:
        return np.asarray(image.convert("RGBA"))
