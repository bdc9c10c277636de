"""Names, links and lengths in the element tree of an SVG."""

import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

SVG = "{http://www.w3.org/2000/svg}"
SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
DPI = 96
PIXELS_IN = {
    "": 1,
    "px": 1,
    "in": DPI,
    "cm": DPI / 2.54,
    "mm": DPI / 25.4,
    "pt": DPI / 72,
    "pc": DPI / 6,
    "rem": 16,
    "em": 16,
    "ex": 8,
}


class UndrawableError(Exception):
    """Names something that a browser or an editor draws and resvg does not."""

    def __init__(self, what: str, remedy: str = "export the picture as a PNG") -> None:
        super().__init__(what)
        self.remedy = remedy


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def links_of(element: Element) -> Iterator[tuple[str, str]]:
    """An element's `href` and then its `xlink:href`, which is the order of their precedence."""
    return (item for item in sorted(element.items()) if item[0].rpartition("}")[2] == "href")


def by_id(root: Element) -> dict[str, Element]:
    """The elements by their links, such as "#a". The first of two with one id has it."""
    return {f"#{each.get('id')}": each for each in reversed([*root.iter()]) if each.get("id")}


def target_of(element: Element, named: dict[str, Element]) -> Element | None:
    link = next((link.strip() for _, link in links_of(element)), "")
    return named.get(link, named.get(unquote(link)))


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(NUMBER, text)]


def in_pixels(length: str, whole: float | None = None) -> float | None:
    """A CSS length in pixels, or None. A percentage needs the `whole` of which it is a part."""
    found = re.fullmatch(rf"({NUMBER})([a-z]*|%)", length.strip().lower())
    if found and found[2] == "%" and whole is not None:
        return float(found[1]) * whole / 100
    return float(found[1]) * PIXELS_IN[found[2]] if found and found[2] in PIXELS_IN else None


def stated_size(root: Element) -> tuple[float, float] | None:
    width, height = (in_pixels(root.get(side, "")) for side in ("width", "height"))
    if width is not None and height is not None:
        return width, height
    box = numbers_in(root.get("viewBox", ""))
    if len(box) != 4:
        return None
    across, down = box[2:]
    if width and across:
        return width, width * down / across
    return (height * across / down, height) if height and down else (across, down)
