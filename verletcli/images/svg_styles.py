"""Resolves the CSS of an SVG into attributes, since resvg knows only a little of it.

tinycss2 parses the sheets and cssselect2 matches their selectors. The cascade, variables and
media queries are resolved here, for a light screen of the picture's own size.
"""

import math
import re
from collections.abc import Iterator
from copy import copy
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from verletcli import limits
from verletcli.errors import VerletError, quoted
from verletcli.images.css_colours import arguments_of
from verletcli.images.css_values import INITIAL, PRESENTATION, SHORTHANDS, plain, words_of
from verletcli.images.svg_tree import (
    SVG,
    UndrawableError,
    by_id,
    in_pixels,
    links_of,
    name_of,
    stated_size,
    target_of,
)

# A property's name, its value, and whether that is !important.
_Declaration = tuple[str, str, bool]
_Variables = dict[str, str | None]

# resvg reads these only from a `style` attribute.
_IN_STYLE = ("mix-blend-mode", "isolation", "font-kerning", "image-rendering")
_MOVES = ("translate", "rotate", "scale", "transform")
_PROPERTIES = PRESENTATION.union(
    _IN_STYLE, _MOVES, ("font", "marker", "transform-box", "text-transform", "white-space"),
    ("font-variation-settings", "font-optical-sizing"),
)  # fmt: skip
_GEOMETRY = {
    "rect": ("x", "y", "width", "height", "rx", "ry"),
    "image": ("x", "y", "width", "height"),
    "circle": ("cx", "cy", "r"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "path": ("d",),
}
_ALIASES = {
    "-webkit-clip-path": "clip-path",
    "-webkit-transform": "transform",
    "-webkit-filter": "filter",
    "-webkit-mask": "mask",
    "-webkit-mask-image": "mask",
    "mask-image": "mask",
}
_BACKGROUNDS = ("background", "background-color", "background-image")
# These say only that a property is inherited, which it is anyway.
_INHERITING = {
    ("color", "currentColor"),
    *((name, "inherit") for name in (*INITIAL, "font-family")),
}
_TRANSFORMS = {
    "linearGradient": "gradientTransform",
    "radialGradient": "gradientTransform",
    "pattern": "patternTransform",
}
_SCREEN = {
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "forced-colors": "none",
}


class Cascade:
    """Writes each element's own styles into its attributes, and removes the style sheets."""

    def __init__(self, root: Element, file: Path) -> None:
        self._root, self._file = root, file
        # The descriptors of each @font-face rule, as CSS text.
        self.font_faces: list[dict[str, str]] = []
        # What each element has that cannot be drawn, and a variable that it lacks.
        self._undrawable: dict[Element, str] = {}
        self._undefined: dict[Element, str] = {}
        self._matcher = cssselect2.Matcher()
        self._layers: dict[str, int] = {}
        self._namespaces: dict[str | None, str] = {}
        self._named, self._added = by_id(root), 0
        self._plain = cache(lambda name, value: plain(name, _tokens(value)))
        self._inline = cache(lambda style: _declarations(tinycss2.parse_blocks_contents(style)))
        for sheet in [each for each in root.iter() if name_of(each) == "style"]:
            is_css = sheet.get("type", "").strip().lower() in ("", "text/css")
            if is_css and self._is_our_medium(_tokens(sheet.get("media", ""))):
                self._read(tinycss2.parse_stylesheet("".join(sheet.itertext())))
            sheet.text, sheet[:] = None, []
        wrappers = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
        self.declared = {each.etree_element: self._cascaded(each) for each in wrappers}
        self._copies = Element(SVG + "defs")
        self._ids = (f"copy{n}" for n in count() if f"#copy{n}" not in self._named)
        # The copy that each <use> has been given, if it needs one.
        self._shown: dict[Element, Element] = {}
        # What looks the same in every <use>, and so needs no copy.
        self._shared: set[Element] = set()
        self._copy_for_uses()
        self._apply(root, {})
        root.extend([self._copies] if self._shown else [])

    def _read(self, rules: list[Any], layer: float = math.inf) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                self._add_rule(tinycss2.serialize(rule.prelude), rule.content, layer)
            elif rule.type == "at-rule":
                self._read_at_rule(rule, layer)

    def _read_at_rule(self, rule: Any, layer: float) -> None:
        kind, words = rule.lower_at_keyword, words_of(rule.prelude)
        if kind == "namespace" and words:
            prefix = words[0].serialize() if len(words) > 1 else None
            address = next(iter(getattr(words[-1], "arguments", ())), words[-1])
            self._namespaces[prefix] = getattr(address, "value", "")
        elif kind == "font-face":
            descriptors = _declarations(tinycss2.parse_blocks_contents(rule.content or []))
            self.font_faces.append({name: value for name, value, _ in descriptors})
        elif kind == "layer":
            for name in arguments_of(words):
                key = tinycss2.serialize(name) or str(len(self._layers))
                layer = self._layers.setdefault(key, len(self._layers))
        if kind == "layer" or self._holds(rule):
            self._read(tinycss2.parse_rule_list(rule.content or []), layer)

    def _add_rule(self, selectors: str, content: list[Any], layer: float) -> None:
        try:
            compiled = cssselect2.compile_selector_list(selectors, self._namespaces)
        except (cssselect2.SelectorError, NotImplementedError, SyntaxError):
            return  # A browser too drops the whole rule.
        contents = tinycss2.parse_blocks_contents(content)
        for selector in compiled:
            if selector.pseudo_element is None:
                self._matcher.add_selector(selector, (layer, _declarations(contents)))
        for nested in contents:
            if nested.type == "at-rule" and self._holds(nested):
                self._add_rule(selectors, nested.content or [], layer)
            elif nested.type == "qualified-rule":
                inner = [each.strip() for each in tinycss2.serialize(nested.prelude).split(",")]
                whole = ",".join(each if "&" in each else f"& {each}" for each in inner)
                self._spend(len(selectors) * whole.count("&"))
                self._add_rule(whole.replace("&", f":is({selectors})"), nested.content, layer)

    def _holds(self, rule: Any) -> bool:
        if rule.lower_at_keyword == "supports":
            return not tinycss2.serialize(rule.prelude).strip().lower().startswith("not")
        return rule.lower_at_keyword == "media" and self._is_our_medium(rule.prelude)

    def _is_our_medium(self, queries: list[Any]) -> bool:
        for query in arguments_of(queries):
            words = {each.lower_value for each in query if each.type == "ident"}
            tests = [self._has(each.content) for each in query if each.type == "() block"]
            is_screen = words <= {"not", "only", "and", "or", "all", "screen"}
            if (is_screen and (any if "or" in words else all)(tests)) != ("not" in words):
                return True
        return False

    def _has(self, feature: list[Any]) -> bool:
        text = "".join(each.serialize() for each in words_of(feature)).lower()
        text = re.sub(r"^(\w+)<=?", r"max-\1:", re.sub(r"^(\w+)>=?", r"min-\1:", text))
        name, _, value = text.partition(":")
        bound, _, side = name.partition("-")
        sides = dict(zip(("width", "height"), stated_size(self._root) or (), strict=False))
        if side in sides and (length := in_pixels(value)) is not None:
            return sides[side] >= length if bound == "min" else sides[side] <= length
        return bool(_SCREEN.get(name) == value)

    def _cascaded(self, wrapper: Any) -> list[tuple[str, str]]:
        """An element's declarations, from the weakest to the strongest."""
        element = wrapper.etree_element
        rules = sorted((match[3] for match in self._matcher.match(wrapper)), key=lambda r: r[0])
        styles = [each for _, declarations in rules for each in declarations]
        styles += self._inline(element.get("style", ""))
        geometry = _GEOMETRY.get(name_of(element), ())
        declared = [
            (name, value)
            for name, value in element.items()
            if name in PRESENTATION or (name in geometry and "var(" in value)
        ]
        return declared + [(name, value) for name, value, _ in sorted(styles, key=lambda s: s[2])]

    def _copy_for_uses(self) -> None:
        """Gives a <use> a copy of its own, if what it shows is styled for where it is used."""
        uses = {use: self._copy_for(use) for use in self._root.iter(SVG + "use")}
        self._shown |= {use: copied for use, copied in uses.items() if copied is not None}
        for use, copied in self._shown.items():
            for attribute, _ in list(links_of(use)):
                del use.attrib[attribute]
            copied.set("id", name := next(self._ids))
            use.set("href", f"#{name}")
            self._copies.append(copied)

    def _copy_for(self, use: Element) -> Element | None:
        if (target := target_of(use, self._named)) is None:
            return None
        if target in self._shared:
            return None
        # Selectors see neither the ancestors nor the siblings of what a <use> shows.
        (holder := Element("")).append(target)
        (wrapper,) = cssselect2.ElementWrapper.from_xml_root(holder).iter_children()
        copied = self._copied(wrapper)
        pairs = list(zip(target.iter(), copied.iter(), strict=True))
        if not any(self._differs(*pair) for pair in pairs):
            self._shared.add(target)
            return None
        self._spend(sum(len(value) for each in target.iter() for value in each.attrib.values()))
        return copied

    def _copied(self, wrapper: Any) -> Element:
        original = wrapper.etree_element
        copied: Element = copy(original)
        copied.attrib = {name: value for name, value in original.items() if name != "id"}
        copied[:] = [self._copied(child) for child in wrapper.iter_children()]
        self.declared[copied] = self._cascaded(wrapper)
        if name_of(original) == "use" and (inner := self._copy_for(original)) is not None:
            self._shown[copied] = inner
        return copied

    def _differs(self, original: Element, copied: Element) -> bool:
        is_restyled = self.declared[copied] != self.declared[original]
        return is_restyled or copied in self._shown or self._varies(copied)

    def _varies(self, element: Element) -> bool:
        """Whether what is written for an element depends on its ancestors."""
        values = (value for _, value in self.declared[element])
        return "pathLength" in element.attrib or any(
            "var(" in value or value == "non-scaling-stroke" for value in values
        )

    def _apply(self, element: Element, inherited: _Variables) -> None:
        declared = self.declared[element]
        own = {name: value for name, value in declared if name.startswith("--")}
        variables = self._with(own, inherited) if own else inherited
        if element.tag.startswith(SVG):
            self._write(element, self._computed(element, variables))
        for child in [self._shown[element]] if element in self._shown else element:
            self._apply(child, variables)

    def _computed(self, element: Element, variables: _Variables) -> dict[str, str]:
        others = _BACKGROUNDS if element is self._root else _GEOMETRY.get(name_of(element), ())
        computed: dict[str, str] = {}
        faults: dict[str, str] = {}
        for name, written in self.declared[element]:
            if name not in _PROPERTIES and name not in others:
                continue
            has_variable = "var(" in written.lower()
            value = self._substituted(_tokens(written), variables) if has_variable else written
            if value is None:
                self._undefined[element] = written
            try:
                properties = self._plain(name, value or "")
            except UndrawableError as fault:
                faults[name] = str(fault)
                continue
            if has_variable and not properties:
                properties = dict.fromkeys(SHORTHANDS.get(name, (name,)), "unset")
            if properties:
                faults.pop(name, None)
            computed |= properties
        if faults:
            self._undrawable[element] = next(iter(faults.values()))
        return computed

    def _write(self, element: Element, computed: dict[str, str]) -> None:
        dropped = {"style", "background-color", "transform-box", *PRESENTATION, *computed}
        attributes = {name: value for name, value in element.items() if name not in dropped}
        for name, value in computed.items():
            if value == "initial" and name in INITIAL:
                attributes[name] = INITIAL[name]
            elif value not in ("initial", "unset", "revert") and (name, value) not in _INHERITING:
                attributes[name] = value
        moves = [
            attributes.pop(name) for name in _MOVES[:-1] if name in computed.keys() & attributes
        ]
        if moves:
            attributes["transform"] = " ".join([*moves, attributes.get("transform", "")]).strip()
        if style := [f"{name}:{attributes.pop(name)}" for name in _IN_STYLE if name in attributes]:
            attributes["style"] = ";".join(style)
        if (
            "transform" in computed
            and "transform" in attributes
            and name_of(element) in _TRANSFORMS
        ):
            attributes[_TRANSFORMS[name_of(element)]] = attributes.pop("transform")
        element.attrib = attributes

    def _with(self, own: dict[str, str], inherited: _Variables) -> _Variables:
        """Adds an element's variables, each after those that it uses. A cycle has no value."""
        variables = inherited | dict.fromkeys(own)
        waiting = {name: _tokens(value) for name, value in own.items()}
        needs = {name: set(_names_in(tokens)) for name, tokens in waiting.items()}
        while ready := [name for name in waiting if waiting.keys().isdisjoint(needs[name])]:
            for name in ready:
                variables[name] = self._substituted(waiting.pop(name), variables)
        return variables

    def _substituted(self, tokens: list[Any], variables: _Variables) -> str | None:
        """The text of tokens with each var() replaced, or None if one has no value."""
        parts = []
        for token in tokens:
            if token.type != "function":
                part = token.serialize()
            elif token.lower_name != "var":
                inside = self._substituted(token.arguments, variables)
                part = None if inside is None else f"{token.name}({inside})"
            else:
                part = variables.get(tinycss2.serialize(arguments_of(token.arguments)[0]))
                if part is None and "," in token.arguments:
                    fallback = token.arguments[token.arguments.index(",") + 1 :]
                    part = self._substituted(fallback, variables)
                self._spend(len(part or ""))
            if part is None:
                return None
            parts.append(part)
        return "".join(parts)

    def _spend(self, characters: int) -> None:
        self._added += characters
        if self._added > limits.TEXT_BYTES:
            raise VerletError(
                f"the CSS variables, nested rules and styled copies in {self._file} come to over "
                f"the limit of {limits.TEXT_BYTES:,} bytes; write its styles out"
            )

    def refuse_undrawable(self, drawn: list[Element]) -> None:
        for element in drawn:
            if element in self._undrawable:
                raise UndrawableError(self._undrawable[element])

    def notices(self, drawn: list[Element]) -> list[str]:
        return [
            f"{self._file} uses {quoted(self._undefined[element])}, which it gives no value, so "
            "some of it may be black; write a plain colour there, such as #ff8800"
            for element in drawn
            if element in self._undefined
        ][:1]


def _tokens(css: str) -> list[Any]:
    return list(tinycss2.parse_component_value_list(css, skip_comments=True))


def _declarations(contents: list[Any]) -> list[_Declaration]:
    return [
        (
            each.name
            if each.name.startswith("--")
            else _ALIASES.get(each.lower_name, each.lower_name),
            tinycss2.serialize(each.value).strip(),
            each.important,
        )
        for each in contents
        if each.type == "declaration"
    ]


def _names_in(tokens: list[Any]) -> Iterator[str]:
    for token in tokens:
        if token.type == "ident":
            yield token.value
        elif token.type == "function":
            yield from _names_in(token.arguments)
