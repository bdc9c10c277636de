"""Rewrites the values of CSS properties in the plain forms that resvg reads."""

import math
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, unquote

import tinycss2

from verletcli.images.css_colours import arguments_of, colour_of
from verletcli.images.svg_tree import PIXELS_IN, UndrawableError

Tokens = Sequence[Any]

_COLOURS = ("color", "stop-color", "flood-color", "lighting-color", "background-color")
_PAINTS = ("fill", "stroke")
MARKERS = ("marker-start", "marker-mid", "marker-end")
_FONT = ("font-style", "font-variant", "font-weight", "font-stretch", "font-size", "font-family")
# The inherited properties whose initial values are not the words `none` or `normal`.
INITIAL = {
    "fill": "#000000", "color": "#000000", "fill-opacity": "1", "stroke-opacity": "1",
    "fill-rule": "nonzero", "clip-rule": "nonzero", "stroke-width": "1", "stroke-linecap": "butt",
    "stroke-linejoin": "miter", "stroke-miterlimit": "4", "stroke-dashoffset": "0",
    "visibility": "visible", "text-anchor": "start", "font-size": "16",
    **dict.fromkeys(("stroke", "stroke-dasharray", *MARKERS), "none"),
    **dict.fromkeys(("paint-order", "letter-spacing", "word-spacing", *_FONT[:4]), "normal"),
}  # fmt: skip
# resvg reads the keywords of these as SVG 1.1 spells them, and all others in lower case.
_MIXED_CASE = (
    "font-family", "shape-rendering", "text-rendering", "image-rendering",
    "color-interpolation", "color-interpolation-filters",
)  # fmt: skip
# The properties that an attribute of the same name also sets.
PRESENTATION = frozenset((
    *INITIAL, *_COLOURS[:-1], *_MIXED_CASE, "opacity", "stop-opacity", "flood-opacity", "display",
    "overflow", "clip-path", "mask", "mask-type", "filter", "vector-effect", "transform-origin",
    "alignment-baseline", "baseline-shift", "dominant-baseline", "direction", "unicode-bidi",
    "writing-mode", "text-decoration", "font-size-adjust",
))  # fmt: skip
SHORTHANDS = {"marker": MARKERS, "font": _FONT, "background": ("background-color",)}
_FILTERS = (
    "blur", "brightness", "contrast", "drop-shadow", "grayscale", "hue-rotate", "invert",
    "opacity", "saturate", "sepia",
)  # fmt: skip
_DEGREES_IN = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}


def words_of(tokens: Tokens) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def plain(name: str, tokens: Tokens) -> dict[str, str]:
    """The properties that a declaration sets. There are none if a browser would ignore it."""
    words = words_of(tokens)
    if not words or any(word.type == "error" for word in words):
        return {}
    if (keyword := _keyword(words[0])) in ("inherit", "initial", "unset", "revert"):
        return dict.fromkeys(SHORTHANDS.get(name, (name,)), keyword)
    if name == "font":
        return _font(words)
    if name.startswith("background"):
        return _background(name, words)
    if name in _COLOURS or name in _PAINTS:
        value = _paint(words, is_paint=name in _PAINTS)
    elif name in ("transform", "translate", "rotate", "scale"):
        value = _transform(name, words)
    elif name == "d" and words[0].type == "function":
        value = "".join(each.value for each in words[0].arguments if each.type == "string")
    elif name.endswith(("opacity", "stroke-width")) and words[0].type == "ident":
        value = ""
    elif name == "mix-blend-mode" and keyword == "plus-lighter":
        raise UndrawableError("the blend mode plus-lighter")
    elif name in _MIXED_CASE or name.endswith("-settings"):
        value = tinycss2.serialize(tokens).strip()
    else:
        value = " ".join(_simple(name, word) for word in words)
    return dict.fromkeys(SHORTHANDS.get(name, (name,)), value) if value else {}


def _keyword(token: Any) -> str:
    return token.lower_value if token.type == "ident" else ""


def _link(token: Any) -> str:
    if token.type == "function" and token.lower_name == "url":
        token = next(iter(words_of(token.arguments)), token)
    elif token.type != "url":
        return ""
    link = unquote(str(getattr(token, "value", "")).strip())
    if link.lower().startswith("data:"):
        raise UndrawableError("a data URL in its CSS")
    return f"url({quote(link, safe='#')})"


def _hex(token: Any) -> str:
    colour = colour_of(token)
    return "#" + bytes(colour).hex().removesuffix("ff") if colour else ""


def _paint(words: Tokens, *, is_paint: bool) -> str:
    parts = []
    for word in words:
        keyword = _keyword(word)
        if keyword == "currentcolor":
            parts.append("currentColor")
        elif is_paint and keyword in ("none", "context-fill", "context-stroke"):
            parts.append(keyword)
        elif part := (is_paint and _link(word)) or _hex(word):
            parts.append(part)
        elif word.type == "function" and _is_derived(word):
            raise UndrawableError(f"the colour {word.serialize()}")
        else:
            return ""
    return " ".join(parts)


def _is_derived(colour: Any) -> bool:
    """Whether a colour is worked out from others, and so is unreadable without being invalid."""
    return colour.lower_name in ("color-mix", "light-dark") or any(
        each.type == "function" or _keyword(each) == "from" for each in colour.arguments
    )


def _background(name: str, words: Tokens) -> dict[str, str]:
    for word in words:
        if _link(word) or (word.type == "function" and word.lower_name.endswith("gradient")):
            raise UndrawableError("a CSS background that is a gradient or a picture")
    colour = next(filter(None, (_paint([word], is_paint=False) for word in words)), "")
    return {"background-color": colour or "unset"} if colour or name == "background" else {}


def _simple(name: str, word: Any) -> str:
    if link := _link(word):
        return link
    if name == "filter" and (colour := _hex(word)):
        return colour
    if word.type == "function":
        if word.lower_name not in _FILTERS:
            raise UndrawableError(f"{word.lower_name}() in the CSS property {name}")
        inside = " ".join(_simple(name, each) for each in words_of(word.arguments))
        return f"{word.lower_name}({inside})"
    if word.type == "dimension":
        is_rem = word.lower_unit == "rem"
        return f"{word.value * PIXELS_IN['rem']}" if is_rem else f"{word.value}{word.lower_unit}"
    return str(word.serialize()).lower()


def _font(words: Tokens) -> dict[str, str]:
    font = dict.fromkeys(_FONT[:4], "normal")
    for index, word in enumerate(words):
        keyword = _keyword(word)
        if word.type in ("dimension", "percentage") or keyword.endswith(
            ("small", "medium", "large")
        ):
            family = words[index + 1 :]
            family = family[2:] if family and family[0] == "/" else family
            names = (" ".join(each.serialize() for each in name) for name in arguments_of(family))
            font |= {"font-size": _simple("font", word), "font-family": ", ".join(names)}
            return font if family else {}
        if keyword in ("italic", "oblique"):
            font["font-style"] = keyword
        elif keyword == "small-caps":
            font["font-variant"] = keyword
        elif keyword.endswith(("condensed", "expanded")):
            font["font-stretch"] = keyword
        elif keyword != "normal":
            font["font-weight"] = _simple("font", word)
    return {}


def _transform(name: str, words: Tokens) -> str:
    """A CSS transform as the attribute spells it, with no units. Percentages are kept."""
    if _keyword(words[0]) == "none":
        return "scale(1)"
    if name == "transform" and any(word.type != "function" for word in words):
        return ""
    steps = [(name, words)]
    if name == "transform":
        steps = [
            (word.lower_name, [each for each in words_of(word.arguments) if each != ","])
            for word in words
        ]
    written = []
    for function, arguments in steps:
        values = list(_amounts(function, arguments))
        if not values or len(values) < len(arguments):
            return ""
        forms = {
            "translatex": "translate({} 0)", "translatey": "translate(0 {})", "translatez": "",
            "scalex": "scale({} 1)", "scaley": "scale(1 {})", "rotatez": "rotate({})",
            "skewx": "skewX({})", "skewy": "skewY({})",
        }  # fmt: skip
        if function == "skew" and len(values) == 1:
            function = "skewx"
        elif function in ("translate3d", "scale3d"):
            function, values = function[:-2], values[:2]
        if function == "rotate" and len(values) > 1:
            return ""
        if function not in (*forms, "matrix", "translate", "scale", "rotate"):
            raise UndrawableError(f"the CSS transform {function}()")
        written.append(forms.get(function, function + "({})").format(" ".join(values)))
    return " ".join(written).strip()


def _amounts(function: str, arguments: Tokens) -> Iterator[str]:
    is_ratio = function.startswith(("scale", "matrix"))
    units = PIXELS_IN if function.startswith("translate") else _DEGREES_IN
    for each in arguments:
        if each.type == "function":
            raise UndrawableError(f"{each.lower_name}() in a CSS transform")
        if each.type == "percentage":
            yield repr(each.value / 100) if is_ratio else f"{each.value}%"
        elif each.type == "number" and (is_ratio or not each.value):
            yield repr(each.value)
        elif each.type == "dimension" and each.lower_unit in units:
            yield repr(each.value * units[each.lower_unit])
