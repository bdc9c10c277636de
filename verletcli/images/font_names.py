"""What a font's name tells of it: its kind of face, its weight, its slant and its width."""

import re
from typing import Literal, NamedTuple

Kind = Literal["sans-serif", "serif", "monospace"]

# Words that give the kind anywhere in a name. The order matters, as in "DejaVu Sans Mono".
_KIND_WORDS: dict[Kind, str] = {
    "monospace": "mono monospace code console courier typewriter",
    "sans-serif": "sans gothic grotesk grotesque system",
    "serif": "serif slab roman antiqua mincho garamond baskerville bodoni caslon",
}
# How the names of well-known families start, when they have none of those words.
_FAMILIES: dict[Kind, str] = {
    "monospace": "consolas cousine inconsolata iosevka menlo monaco",
    "sans-serif": "aptos arial arimo avenir barlow bebas calibri futura gotham helvetica impact "
    "inter lato lucida montserrat myriad nunito oswald poppins proxima raleway roboto segoe tahoma "
    "trebuchet ubuntu univers verdana",
    "serif": "abril alegreya arvo bitter bookman cambria cardo century charter cinzel clarendon "
    "constantia cooper copperplate cormorant crimson didot domine fraunces georgia goudy hoefler "
    "lora marcellus merriweather minion newsreader palatino perpetua playfair prata rockwell sabon "
    "simsun songti spectral times tinos trajan vollkorn",
}
# The longer names come before those that they end with.
_WEIGHTS = {
    "thin|hairline": 100,
    "(extra|ultra) ?light": 200,
    "light": 300,
    "medium|md": 500,
    "(semi|demi) ?bold|demi": 600,
    "(extra|ultra) ?bold": 800,
    "bold|bd": 700,
    "black|heavy|blk": 900,
}


class FontName(NamedTuple):
    """Each trait is None, or False, if the name does not tell it."""

    kind: Kind | None
    weight: int | None
    is_italic: bool
    is_condensed: bool


def read_name(name: str) -> FontName:
    """Reads a family's name, or a PostScript name such as TimesNewRomanPS-BoldItalicMT."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    # In Helvetica-Roman, that word is a style.
    telling = set(words) - ({"roman"} if name.lower().endswith("-roman") else set())
    kinds = [kind for kind, known in _KIND_WORDS.items() if telling & set(known.split())]
    kinds += [
        kind for kind, known in _FAMILIES.items() if "".join(words).startswith(tuple(known.split()))
    ]
    style = " ".join(words[1:])
    weights = (weight for said, weight in _WEIGHTS.items() if re.search(rf"\b({said})\b", style))
    return FontName(
        next(iter(kinds), None),
        next(weights, None),
        bool(re.search(r"(italic|oblique|\bit)\b", style)),
        bool(re.search(r"\b(condensed|cond|cn|narrow|compressed)\b", style)),
    )


def plain_name(name: str) -> str:
    """A name without its case, spaces and hyphens, so that its spellings compare equal."""
    return re.sub(r"[\W_]", "", name.casefold())
