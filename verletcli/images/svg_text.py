"""Chooses the fonts for the live text of an SVG.

Each piece of text gets one face. The choice is written into the tree, so that resvg has no matching
of its own to do.

The face is the first of these that applies:

- A given font whose family or PostScript name the text asks for.
- A font that an `@font-face` rule embeds as a `data:` URL. A link is not followed.
- A given font that no text in the SVG asks for by name.
- A bundled font that the text names, or else the one of its kind: Noto Sans for sans-serif and
  unknown names, Source Serif 4 for serif or no font at all, and Space Mono for monospace.

The kind comes from the first name in `font-family` that is a well-known family, or that has a word
such as Sans, Slab or Mono. The weight and slant come from `font-weight` and `font-style`, or from a
name such as `Helvetica-BoldOblique`. A given font is never thickened or slanted, so give the file
of each style.

If one `<text>` needs a fallback and mixes scripts, or has a character that no font has, letters may
come out as boxes or wrongly joined. Both get a warning.

Reference: Text in an SVG
"""

import base64
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element

from verletcli.errors import VerletError, named_characters, quoted
from verletcli.images.font_names import Kind, plain_name, read_name
from verletcli.images.typefaces import SVG_FAMILIES, file_of, read_font

_STAND_INS: dict[Kind, str] = {
    "sans-serif": "Noto Sans",
    "serif": "Source Serif 4",
    "monospace": "Space Mono",
}
_GENERIC = re.compile(r"(ui-)?(sans-serif|serif|monospace)|system-ui|sans", re.IGNORECASE)
_REMEDY = "convert the text to outlines (paths) in your editor"
_GIVE = f"give the font's file, as the logo's --set font=FILE or a Cutout's font, or {_REMEDY}"
_TEXT_TAGS = ("text", "tspan", "textPath", "a")


class _Style(NamedTuple):
    families: tuple[str, ...] = ()
    weight: int = 400
    is_italic: bool = False


class _OwnFace(NamedTuple):
    """A font that is given or embedded. It is renamed, so that no other can be taken for it."""

    family: str
    data: bytes
    # The plain names by which the SVG may ask for it.
    names: frozenset[str]
    # The lightest and the heaviest that it can be.
    weights: tuple[float, float]
    is_italic: bool
    characters: frozenset[str]


class _Span(NamedTuple):
    """The text that is directly in one element, and the <text> that this is part of."""

    element: Element
    text: str
    style: _Style
    whole: Element


class SvgFonts(NamedTuple):
    """The fonts of one SVG. A character that its face lacks is looked for in this order."""

    own: Sequence[bytes] = ()
    bundled: Sequence[str] = tuple(SVG_FAMILIES)

    @contextmanager
    def options(self) -> Iterator[dict[str, Any]]:
        """Gives resvg's keyword arguments for fonts. It reads them only from files."""
        with ExitStack() as stack:
            files = []
            if self.own:
                folder = Path(stack.enter_context(TemporaryDirectory()))
                for number, data in enumerate(self.own):
                    files.append(folder / f"{number}.ttf")
                    files[-1].write_bytes(data)
            files += [file for family in self.bundled for file in _files_of(family)]
            sans, serif, mono = _STAND_INS.values()
            yield {
                "font_files": list(map(str, files)), "font_family": serif, "serif_family": serif,
                "sans_serif_family": sans, "cursive_family": sans, "fantasy_family": sans,
                "monospace_family": mono,
            }  # fmt: skip


def choose_fonts(
    root: Element, font_faces: list[dict[str, str]], file: Path, given: Sequence[Path] = ()
) -> tuple[SvgFonts, list[str]]:
    """Sets the font of all the text in a tree. Returns the fonts, and any warnings.

    The cascade is resolved, so an element's own `font-family`, `font-weight` and `font-style` are
    attributes, and those that it lacks are inherited. Each of `font_faces` maps the descriptors of
    one @font-face rule, such as `src`, to their CSS text.
    """
    if not (spans := _spans(root)):
        return SvgFonts(), []
    own = [_given_face(path, f"Given{number}") for number, path in enumerate(given)]
    asked = {plain_name(name) for span in spans for name in span.style.families}
    # A given font that the SVG never names is meant for whatever text has no font of its own.
    spare = [face for face in own if not face.names & asked]
    for number, rule in enumerate(font_faces):
        if plain_name(rule.get("font-family", "")) in asked:
            own += _embedded_face(rule, f"Embedded{number}")
    families, replaced = [], {}
    for span in spans:
        style, face = _as_named(span.style), _own_face_for(span, own, spare)
        family = face.family if face else _bundled_family(style.families)
        wanted = next(iter(style.families), family)
        is_faithful = face or _GENERIC.fullmatch(wanted) or _is_of(wanted, family)
        if span.text.strip() and not is_faithful:
            replaced[wanted] = family
        families.append(family)
        span.element.set("font-family", f"'{family}'")
        # resvg knows only the hundreds.
        span.element.set("font-weight", str(min(max(round(style.weight, -2), 100), 900)))
        span.element.set("font-style", "italic" if style.is_italic else "normal")
        if read_name(wanted).is_condensed:
            span.element.set("font-stretch", "condensed")
    swaps = [f"{quoted(name)} was replaced with {family}" for name, family in replaced.items()]
    notices = [f"in {file}, the font {', and '.join(swaps)}; {_GIVE}"] if swaps else []
    notices += _fallback_notices(list(zip(spans, families, strict=True)), own, file)
    # Monospaced text falls back on monospaced faces first, and other text on them last.
    order = list(SVG_FAMILIES)[:: 1 if _STAND_INS["monospace"] in families else -1]
    return SvgFonts([face.data for face in own], order), notices


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _spans(root: Element) -> list[_Span]:
    """Finds the text. That which a <use> copies inherits from the first <use> to do so."""
    if not any(_name(each) == "text" for each in root.iter()):
        return []
    named = {f"#{each.get('id')}": each for each in reversed(list(root.iter()))}
    spans, seen = [], set()
    waiting: list[tuple[Element, _Style, Element | None]] = [(root, _Style(), None)]
    while waiting:
        element, inherited, whole = waiting.pop()
        if element in seen:
            continue
        seen.add(element)
        style, tag = _style_of(element, inherited), _name(element)
        whole = element if tag == "text" else whole
        if whole is not None and tag in _TEXT_TAGS:
            text = (element.text or "") + "".join(child.tail or "" for child in element)
            spans.append(_Span(element, text, style, whole))
        links = [link for key, link in element.items() if tag == "use" and key.endswith("href")]
        inner = [*element, *(named[link.strip()] for link in links if link.strip() in named)]
        for child in reversed(inner):
            # What is only defined waits until everything that may copy it has been seen.
            is_defined = tag != "use" and _name(child) in ("defs", "symbol")
            waiting.insert(0 if is_defined else len(waiting), (child, style, whole))
    return spans


def _style_of(element: Element, inherited: _Style) -> _Style:
    families, weight, is_italic = inherited
    if (listed := element.get("font-family", "inherit")) != "inherit":
        families = tuple(filter(None, (name.strip(" \t\n'\"") for name in listed.split(","))))
    stated = element.get("font-weight", "").strip().lower()
    # The steps up and down are those of CSS.
    bolder = 400 if weight < 350 else 700 if weight < 550 else 900
    lighter = 100 if weight < 550 else 400 if weight < 750 else 700
    words = {"normal": 400, "bold": 700, "bolder": bolder, "lighter": lighter}
    weight = int(stated) if re.fullmatch("[0-9]{1,4}", stated) else words.get(stated, weight)
    if (slant := element.get("font-style", "inherit").strip().lower()) != "inherit":
        is_italic = slant.startswith(("italic", "oblique"))
    return _Style(families, weight, is_italic)


def _as_named(style: _Style) -> _Style:
    """The style with the weight and slant in its font's name, where Illustrator puts them."""
    name = read_name(next(iter(style.families), ""))
    return _Style(style.families, name.weight or style.weight, name.is_italic or style.is_italic)


def _own_face_for(span: _Span, own: list[_OwnFace], spare: list[_OwnFace]) -> _OwnFace | None:
    """Of the first family that is to hand, the face with most of the text and the nearest style."""
    style, inked = _as_named(span.style), _inked(span.text)

    def distance(face: _OwnFace) -> tuple[int, bool, float]:
        lightest, heaviest = face.weights
        off = max(lightest - style.weight, style.weight - heaviest, 0)
        return len(inked - face.characters), face.is_italic != style.is_italic, off

    for name in map(plain_name, style.families):
        if faces := [face for face in own if name in face.names]:
            return min(faces, key=distance)
    # Different families are tried in the order given, and only those of one family by style.
    if not (first := min(spare, key=lambda face: distance(face)[0], default=None)):
        return None
    return min([first, *(face for face in spare if face.names & first.names)], key=distance)


def _is_of(name: str, family: str) -> bool:
    """Whether a name is a family's own, or the PostScript name of one of its faces."""
    return plain_name(name.partition("-")[0]) == plain_name(family)


def _bundled_family(names: tuple[str, ...]) -> str:
    for name in names:
        if family := next((each for each in SVG_FAMILIES if _is_of(name, each)), None):
            return family
        if kind := read_name(name).kind:
            return _STAND_INS[kind]
    # A browser sets text that names no font in a serif. Most other lettering in logos has none.
    return _STAND_INS["sans-serif" if names else "serif"]


def _given_face(path: Path, family: str) -> _OwnFace:
    data = read_font(path)
    try:
        return _renamed(data, family)
    except Exception:
        # fontTools raises errors of many kinds for a damaged file.
        raise VerletError(f"cannot use {path} as a font; give a TTF, OTF or WOFF") from None


def _embedded_face(rule: dict[str, str], family: str) -> list[_OwnFace]:
    """The first of a rule's embedded sources that can be read, as a browser takes it, if any."""
    for kind, payload in re.findall(r"data:([^,]*),([^)'\"]*)", rule.get("src", "")):
        with suppress(Exception):
            data = unquote_to_bytes(payload)
            face = _renamed(base64.b64decode(data + b"==") if "base64" in kind else data, family)
            stated = rule.get("font-weight", "").replace("normal", "400").replace("bold", "700")
            weights = [int(each) for each in re.findall("[0-9]+", stated)] or face.weights
            slant = rule.get("font-style", "normal").strip()
            names = frozenset([plain_name(rule["font-family"])])
            span = min(weights), max(weights)
            return [face._replace(names=names, weights=span, is_italic=slant != "normal")]
    return []


def _renamed(data: bytes, family: str) -> _OwnFace:
    from fontTools.ttLib import TTFont, newTable  # type: ignore[import-untyped]

    font = TTFont(BytesIO(data), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
    # Its family, its full name, its PostScript name and its typographic family.
    records = font["name"].names if "name" in font else ()
    names = frozenset(plain_name(str(each)) for each in records if each.nameID in (1, 4, 6, 16))
    weight = font["OS/2"].usWeightClass if "OS/2" in font else 400
    axes = font["fvar"].axes if "fvar" in font else ()
    ranges = ((axis.minValue, axis.maxValue) for axis in axes if axis.axisTag == "wght")
    weights, is_italic = next(ranges, (weight, weight)), bool(font["head"].macStyle & 2)
    characters = frozenset(map(chr, font.getBestCmap()))
    font["name"], font.flavor, saved = newTable("name"), None, BytesIO()
    font["name"].names = []
    for name_id in (1, 6):
        font["name"].setName(family, name_id, platformID=3, platEncID=1, langID=0x409)
    font.save(saved)
    return _OwnFace(family, saved.getvalue(), names, weights, is_italic, characters)


def _fallback_notices(
    chosen: list[tuple[_Span, str]], own: list[_OwnFace], file: Path
) -> Iterator[str]:
    """Warns of missing or mixed scripts. resvg shapes each text as one script in one font."""
    fonts = {face.family: face.characters for face in own}
    if not own and all(span.text.isascii() for span, _ in chosen):
        return
    fonts |= {family: _characters_of(family) for family in SVG_FAMILIES}
    texts: dict[Element, list[tuple[str, str]]] = {}
    for span, family in chosen:
        texts.setdefault(span.whole, []).append((span.text, family))
    missing: set[str] = set()
    lacking: set[str] = set()
    mixed = []
    for pieces in texts.values():
        text = " ".join(" ".join(piece for piece, _ in pieces).split())
        inked = _inked(text)
        if absent := inked.difference(*fonts.values()):
            missing |= absent
        elif any(not _inked(piece) <= fonts[family] for piece, family in pieces):
            if len(_scripts(text)) > 1 or not any(inked <= font for font in fonts.values()):
                mixed.append(text)
            else:
                for piece, family in pieces:
                    lacking |= set() if family in SVG_FAMILIES else _inked(piece) - fonts[family]
    if missing:
        yield (
            f"no font of verletcli's has {named_characters(''.join(sorted(missing)))}, so the text "
            f"in {file} shows boxes, perhaps for its other letters too; {_GIVE}"
        )
    if lacking:
        yield (
            f"the font of the text in {file} has no {named_characters(''.join(sorted(lacking)))}, "
            f"so that text is drawn in another; {_REMEDY}"
        )
    if mixed:
        yield (
            f"the text {quoted(mixed[0])} in {file} mixes scripts or fonts, so its letters may be "
            f"boxes or wrongly joined; give each script a <text> of its own, or {_REMEDY}"
        )


def _inked(text: str) -> set[str]:
    return {each for each in set(text) if not each.isspace() and not _is_unseen(each)}


def _is_unseen(character: str) -> bool:
    name = unicodedata.name(character, "")
    return unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in name


def _scripts(text: str) -> set[str]:
    """The scripts of a text's letters, which are the first words of their Unicode names."""
    letters = (each for each in text if unicodedata.category(each) in ("Lu", "Ll", "Lo"))
    return {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}


@cache
def _files_of(family: str) -> list[Path]:
    """A bundled family's files, with the upright ones first."""
    files = file_of(SVG_FAMILIES[family], "").glob("*.ttf")
    return sorted(files, key=lambda file: ("Italic" in file.name, file.name))


@cache
def _characters_of(family: str) -> frozenset[str]:
    import uharfbuzz as hb  # type: ignore[import-untyped]

    return frozenset(map(chr, hb.Face(hb.Blob(_files_of(family)[0].read_bytes())).unicodes))
