"""Decides which of an SVG's elements are drawn, and refuses those that would leave a hole."""

import re
from xml.etree.ElementTree import Element

from verletcli.images.svg_tree import SHAPES, SVG, UndrawableError, by_id, name_of, target_of

_GRAPHICS = (*SHAPES, "svg", "g", "a", "switch", "use", "image", "text", "foreignObject")
# These are drawn only where something refers to them.
_DEFINITIONS = (
    "defs", "symbol", "clipPath", "mask", "marker", "pattern", "filter", "linearGradient",
    "radialGradient", "meshgradient", "meshGradient", "hatch", "metadata",
)  # fmt: skip
_EFFECTS = {"clip-path": "clipPath", "mask": "mask", "filter": "filter"}
_REFERENCE = re.compile(r"url\((?:'(#[^']*)'|(#[^)]*))\)")
_XHTML = "http://www.w3.org/1999/xhtml"
_PAINTERS = {
    "meshgradient": "a mesh gradient",
    "meshGradient": "a mesh gradient",
    "hatch": "a hatch",
}


def resolve_references(root: Element) -> None:
    """Leaves each id on its first element, and drops the effects that refer to nothing."""
    named = by_id(root)
    for element in root.iter():
        if named.get(f"#{element.get('id')}", element) is not element:
            del element.attrib["id"]
        if (target := target_of(element, named)) is not None:
            element.attrib.pop("{http://www.w3.org/1999/xlink}href", None)
            element.set("href", f"#{target.get('id')}")
        for effect, tag in _EFFECTS.items():
            if found := _REFERENCE.fullmatch(element.get(effect, "")):
                target = named.get(found[1] or found[2])
                if target is None or name_of(target) != tag:
                    del element.attrib[effect]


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
        values = (value for value in element.attrib.values() if value.startswith("url("))
        links = [a or b for value in values for a, b in _REFERENCE.findall(value)]
        reached += [named[link] for link in (*links, element.get("href")) if link in named]
        for each in reached:
            if each not in seen and each.tag.startswith(SVG) and each.get("display") != "none":
                seen.add(each)
                drawn.append(each)
    return drawn


def refuse_holes(drawn: list[Element], declared: dict[Element, list[tuple[str, str]]]) -> None:
    for element in drawn:
        if name_of(element) in _PAINTERS:
            raise UndrawableError(_PAINTERS[name_of(element)])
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
