"""Rewrites the CSS that resvg would draw as black: variables, and modern colours."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from verletcli.checks import limits
from verletcli.errors import VerletError, quoted
from verletcli.images.modern_colours import modern_colour

_PAINTS = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "style")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DEFINITION = re.compile(r"(?<![\w-])(--[\w-]+)\s*:([^;{}]*+)(?!\{)")
# Brackets may be two deep inside each of these.
_INSIDE = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_VARIABLE = re.compile(rf"\bvar\(\s*(--[\w-]+)\s*(?:,({_INSIDE}))?\)")
_COLOUR = re.compile(
    rf"(?<![\w-])(?:(?:ok)?l(?:ab|ch)|hwb|color|color-mix|light-dark|(?:rgb|hsl)a?(?!\([^()]*,))"
    rf"\({_INSIDE}\)",
    re.IGNORECASE,
)
# Variables that are still there after this many replacements refer to themselves.
_MOST_DEPTH = 16

Variables = dict[str, str]


def make_styles_plain(root: Element, file: Path) -> list[str]:
    """Returns what the user should be told about those that it could not rewrite."""
    sheets = [each for each in root.iter() if each.tag.endswith("}style") and each.text]
    for sheet in sheets:
        sheet.text = _without_at_rules(_COMMENT.sub("", sheet.text or ""))
    defined = [pair for sheet in sheets for pair in _definitions(sheet.text or "")]
    shared, rewriter = dict(defined), _Rewriter(file)
    # Which of a sheet's rules reach an element is known only to resvg.
    rewriter.varying = {name for name, value in defined if value != shared[name]}
    rewriter.rewrite_attributes(root, shared)
    inline = [pair for each in root.iter() for pair in _definitions(each.get("style", ""))]
    shared = dict(inline) | shared | dict(_definitions(root.get("style", "")))
    rewriter.varying |= {name for name, value in inline if value != shared[name]}
    for sheet in sheets:
        sheet.text = rewriter.plain(_DEFINITION.sub("", sheet.text or ""), shared)
    return rewriter.notices[:1]


def _definitions(css: str) -> Iterator[tuple[str, str]]:
    return ((name, value.strip()) for name, value in _DEFINITION.findall(css))


def _without_at_rules(css: str) -> str:
    """resvg skips such blocks as @media, so their variables must not count either."""
    kept, depth = [], 0
    for piece in re.split(r"(@[\w-]+[^@;{}]*\{|[{}])", css):
        if depth or (piece.startswith("@") and piece.endswith("{")):
            depth += piece.endswith("{") - (piece == "}")
        else:
            kept.append(piece)
    return "".join(kept)


class _Rewriter:
    def __init__(self, file: Path) -> None:
        self._file, self._added = file, 0
        self.notices: list[str] = []
        # The variables that have different values in different places.
        self.varying: set[str] = set()

    def rewrite_attributes(self, element: Element, inherited: Variables) -> None:
        own = dict(_definitions(element.get("style", "")))
        variables = inherited | own if own else inherited
        for name, value in element.items():
            if name in _PAINTS or (value.startswith("var(") and not name.endswith("href")):
                element.set(name, self.plain(value, variables))
        for child in element:
            self.rewrite_attributes(child, variables)

    def plain(self, css: str, variables: Variables) -> str:
        for _ in range(_MOST_DEPTH):
            before, css = css, _VARIABLE.sub(lambda use: self._value_of(use, variables), css)
            if css == before:
                break
        if left := _VARIABLE.search(css):
            self._warn(f"uses {quoted(left[0])}, which it gives no value")
        return _COLOUR.sub(self._as_hex, css)

    def _value_of(self, use: re.Match[str], variables: Variables) -> str:
        name, fallback = use.groups()
        if name in self.varying:
            self._warn(f"gives {name} several values, of which a <style> can use only one")
        value = variables.get(name, (fallback or use[0]).strip())
        self._added += len(value)
        if self._added > limits.TEXT_BYTES:
            raise VerletError(
                f"the CSS variables in {self._file} come to over the limit of "
                f"{limits.TEXT_BYTES:,} bytes; write its colours out"
            )
        return value

    def _as_hex(self, written: re.Match[str]) -> str:
        if colour := modern_colour(written[0].lower()):
            return "#" + bytes(colour).hex()
        self._warn(f"has the colour {quoted(written[0])}, which cannot be read")
        return written[0]

    def _warn(self, fault: str) -> None:
        self.notices.append(
            f"{self._file} {fault}, so some of it may be black or the wrong colour; "
            "write a plain colour there, such as #ff8800"
        )
