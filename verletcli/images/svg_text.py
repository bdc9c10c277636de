"""Chooses the fonts for the live text of an SVG."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from verletcli.errors import named_characters, quoted
from verletcli.images.typefaces import BUILT_IN, FALLBACKS, file_of

# All text is drawn in this font, or its fallbacks.
_FAMILY = "Space Mono"

_REMEDY = "convert the text to outlines (paths) in your editor"

_FONTS = [
    *sorted(map(str, file_of(*BUILT_IN).parent.glob("*.ttf"))),
    *(str(file_of(*fallback)) for fallback in FALLBACKS),
]


def choose_fonts(
    root: Element, font_faces: list[dict[str, str]], file: Path
) -> tuple[dict[str, Any], list[str]]:
    """Returns resvg's keyword arguments for fonts, and any warnings. It may change the tree.

    The cascade is resolved, so an element's own `font-family`, `font-weight`, `font-style` and
    `font-size` are attributes, and those that it lacks are inherited. Each of `font_faces` maps
    the descriptors of one @font-face rule, such as `src`, to their CSS text.
    """
    generics = ("font", "serif", "sans_serif", "monospace", "cursive", "fantasy")
    options = {"font_files": _FONTS} | {f"{generic}_family": _FAMILY for generic in generics}
    return options, list(_text_notices(root, file))


def _text_notices(root: Element, file: Path) -> Iterator[str]:
    """Warnings of text that will be in another font, wrongly shaped or left out."""
    if texts := _texts(root, "text"):
        if not (families := _families(root)):
            yield f"the text in {file} names no font, so it is drawn in {_FAMILY}; {_REMEDY}"
        elif any(_FAMILY not in family.split(",")[0] for family in families):
            yield f"the text in {file} is drawn in {_FAMILY} and not in its own font; {_REMEDY}"
        yield from _fallback_notices([text for text in texts if not text.isascii()], file)
    if _texts(root, "flowRoot"):
        yield f"the flowed text in {file} is left out; {_REMEDY}"


def _texts(root: Element, tag: str) -> list[str]:
    elements = (each for each in root.iter() if each.tag.endswith("}" + tag))
    return [text for each in elements if (text := " ".join(_words(each).split()))]


def _words(element: Element) -> str:
    if element.tag.endswith(("}title", "}desc")):
        return ""
    return (element.text or "") + "".join(_words(each) + (each.tail or "") for each in element)


def _families(root: Element) -> list[str]:
    families = [each.attrib["font-family"] for each in root.iter() if "font-family" in each.attrib]
    for each in root.iter():
        styles = each.get("style", "") + ";" + (each.text or "") * each.tag.endswith("}style")
        families += re.findall(r"font(?:-family)?\s*:([^;}]*)", styles)
    return families


def _fallback_notices(texts: list[str], file: Path) -> Iterator[str]:
    """Warns of missing or mixed scripts. resvg shapes each text as one script in one font."""
    missing: set[str] = set()
    mixed = []
    for text in texts:
        inked = {each for each in text if not _is_unseen(each)}
        fonts = [_characters_of(font) for font in (BUILT_IN, *FALLBACKS)]
        missing |= inked.difference(*fonts)
        is_in_one_font = any(inked <= font for font in fonts)
        if not inked <= fonts[0] and (len(_scripts(text)) > 1 or not is_in_one_font):
            mixed.append(text)
    if missing:
        yield (
            f"no font of verletcli's has {named_characters(''.join(sorted(missing)))}, so the text "
            f"in {file} shows boxes, perhaps for its other letters too; {_REMEDY}"
        )
    if mixed := [text for text in mixed if missing.isdisjoint(text)]:
        yield (
            f"the text {quoted(mixed[0])} in {file} mixes scripts or fonts, so its letters may be "
            f"boxes or wrongly joined; give each script a <text> of its own, or {_REMEDY}"
        )


def _is_unseen(character: str) -> bool:
    name = unicodedata.name(character, "")
    return unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in name


def _scripts(text: str) -> set[str]:
    """The scripts of a text's letters, which are the first words of their Unicode names."""
    letters = (each for each in text if unicodedata.category(each) in ("Lu", "Ll", "Lo"))
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}


@cache
def _characters_of(font: tuple[str, str]) -> frozenset[str]:
    import uharfbuzz as hb  # type: ignore[import-untyped]

    return frozenset(map(chr, hb.Face(hb.Blob(file_of(*font).read_bytes())).unicodes))
