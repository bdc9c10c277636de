"""Decides which of an SVG's elements are drawn, and refuses those that would leave a hole."""

import re
from collections.abc import Callable
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from verletcli.images.css_values import MARKERS
from verletcli.images.svg_tree import (
    SHAPES,
    SVG,
    UndrawableError,
    by_id,
    links_of,
    name_of,
    target_of,
)

_GRAPHICS = (*SHAPES, "svg", "g", "a", "switch", "use", "image", "text", "foreignObject")
# These are drawn only where something refers to them.
_DEFINITIONS = (
    "defs", "symbol", "clipPath", "mask", "marker", "pattern", "filter", "linearGradient",
    "radialGradient", "meshgradient", "meshGradient", "hatch", "metadata",
)  # fmt: skip
_EFFECTS = {"clip-path": "clipPath", "mask": "mask", "filter": "filter"}
_REFERENCE = re.compile(r"url\(([^)]*)\)")
_REFERRING = frozenset((*_EFFECTS, *MARKERS, "fill", "stroke"))
_CASES: dict[str, Callable[[str], str]] = {
    "uppercase": str.upper,
    "lowercase": str.lower,
    "capitalize": lambda text: re.sub(r"(?<![\w'])\w", lambda first: first[0].title(), text),
}
_XHTML = "http://www.w3.org/1999/xhtml"
_PAINTERS = {
    "meshgradient": "a mesh gradient",
    "meshGradient": "a mesh gradient",
    "hatch": "a hatch",
}


def resolve_references(root: Element) -> None:
    """Renames the ids, since resvg takes the last of two equal ones and cannot read some.

    An effect that refers to nothing is dropped, as it is in a browser.
    """
    named = by_id(root)
    names = {element: f"id{number}" for number, element in enumerate(named.values())}

    def renamed(found: re.Match[str]) -> str:
        target = named.get(unquote(found[1]))
        return f"url(#{'nothing' if target is None else names[target]})"

    for element in root.iter():
        element.attrib.pop("id", None)
        if element in names:
            element.set("id", names[element])
        target = target_of(element, named)
        for attribute, link in list(links_of(element)):
            if target is not None or link.strip().startswith("#"):
                del element.attrib[attribute]
        if target is not None:
            element.set("href", f"#{names[target]}")
        for effect, tag in _EFFECTS.items():
            if found := _REFERENCE.fullmatch(element.get(effect, "")):
                target = named.get(unquote(found[1]))
                if target is None or name_of(target) != tag:
                    del element.attrib[effect]
        for name in _REFERRING.intersection(element.attrib):
            element.set(name, _REFERENCE.sub(renamed, element.attrib[name]))


def references_of(element: Element, named: dict[str, Element]) -> list[Element]:
    """The gradients, masks and so on to which an element's properties refer."""
    values = (value for name, value in element.items() if name in _REFERRING)
    return [named[link] for each in values for link in _REFERENCE.findall(each) if link in named]


def transform_text(element: Element, inherited: str = "") -> None:
    """Changes the case of text as its `text-transform` says."""
    kind = element.attrib.pop("text-transform", "inherit")
    kind = inherited if kind == "inherit" else kind
    change = _CASES.get(kind, str)
    element.text = element.text and change(element.text)
    for child in element:
        transform_text(child, kind)
        child.tail = child.tail and change(child.tail)


def resolve_conditions(root: Element) -> None:
    """Chooses as a browser in English does, but takes the fallback of a <foreignObject>."""
    for parent in list(root.iter()):
        unwanted = {child for child in parent if not _passes(child)}
        if parent.tag == SVG + "switch":
            parent.tag = SVG + "g"
            choices = [c for c in parent if name_of(c) in _GRAPHICS and c not in unwanted]
            unwanted.update(sorted(choices, key=lambda c: name_of(c) == "foreignObject")[1:])
        for child in unwanted:
            child.set("display", "none")
        if unwanted:
            # Others may refer to what is hidden, such as a gradient in it.
            parent[:] = [child for child in parent if child not in unwanted or by_id(child)]


def _passes(element: Element) -> bool:
    element.attrib.pop("requiredFeatures", None)
    languages = element.attrib.pop("systemLanguage", "en").lower().split(",")
    is_english = any(each.strip().partition("-")[0] == "en" for each in languages)
    return element.attrib.pop("requiredExtensions", _XHTML).strip() == _XHTML and is_english


def drawn_elements(root: Element) -> list[Element]:
    """The elements that bear on the picture, with those to which they refer."""
    named, drawn, seen = by_id(root), [root], {root}
    for element in drawn:
        children = () if name_of(element) == "foreignObject" else element
        reached = [each for each in children if name_of(each) not in _DEFINITIONS]
        reached += references_of(element, named)
        if (target := target_of(element, named)) is not None:
            reached.append(target)
        for each in reached:
            if each not in seen and each.tag.startswith(SVG) and each.get("display") != "none":
                seen.add(each)
                drawn.append(each)
    return drawn


def needs_geometry(element: Element) -> bool:
    if element.get("vector-effect") == "non-scaling-stroke" or "pathLength" in element.attrib:
        return True
    transform = element.get("transform", "")
    return "%" in transform or bool(
        transform and {"transform-box", "transform-origin"} & {*element.keys()}
    )


def refuse_holes(drawn: list[Element], declared: dict[Element, list[tuple[str, str]]]) -> None:
    for element in drawn:
        if name_of(element) in _PAINTERS:
            raise UndrawableError(_PAINTERS[name_of(element)])
        if name_of(element) == "flowRoot" and "".join(element.itertext()).strip():
            raise UndrawableError("flowed text", "convert it to ordinary text or to paths")
        if name_of(element) != "foreignObject":
            continue
        inside = [*element.iter()][1:]
        styles = [pair for each in inside for pair in declared.get(each, ())]
        if any("conic-gradient" in value for _, value in styles):
            raise UndrawableError("an angular gradient, which is HTML in a <foreignObject>")
        # An empty box shows nothing of its own. Figma writes one for a background blur.
        if (
            "".join(element.itertext()).strip()
            or any(name_of(each) not in ("div", "span", "body") for each in inside)
            or any(name.startswith(("background", "border", "box-shadow")) for name, _ in styles)
        ):
            raise UndrawableError("HTML in a <foreignObject>")
