"""Says which of an SVG's text will not look as its maker saw it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

from verletcli.errors import named_characters, quoted
from verletcli.images.typefaces import BUILT_IN, FALLBACKS, file_of

FAMILY = "Space Mono"

_REMEDY = "convert the text to outlines (paths) in your editor"


def text_notices(root: Element, file: Path) -> Iterator[str]:
    if texts := _texts(root, "text"):
        if not (families := _families(root)):
            yield f"the text in {file} names no font, so it is drawn in {FAMILY}; {_REMEDY}"
        elif any(FAMILY not in family.split(",")[0] for family in families):
            yield f"the text in {file} is drawn in {FAMILY} and not in its own font; {_REMEDY}"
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
    """resvg shapes a text as one script, and cannot be trusted to share it between fonts."""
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
    """A letter's name starts with its script."""
    letters = (each for each in text if unicodedata.category(each) in ("Lu", "Ll", "Lo"))
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}


@cache
def _characters_of(font: tuple[str, str]) -> frozenset[str]:
    import uharfbuzz as hb  # type: ignore[import-untyped]

    return frozenset(map(chr, hb.Face(hb.Blob(file_of(*font).read_bytes())).unicodes))
