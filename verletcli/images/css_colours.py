"""Reads the colours of CSS, of which Pillow and resvg know only the older ones."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from verletcli.images.pixels import RGBA

# The system colours of a light page, which Microsoft Office writes.
_SYSTEM = {
    **dict.fromkeys(("canvastext", "windowtext"), (0, 0, 0, 255)),
    **dict.fromkeys(("canvas", "window"), (255, 255, 255, 255)),
}


@lru_cache(maxsize=1024)
def modern_colour(text: str) -> RGBA | None:
    """Parses a colour, or gives None. As in browsers, one outside sRGB is clipped to it."""
    from coloraide import Color

    try:
        colour = Color(text).convert("srgb").clip()
        return _in_bytes((*colour.coords(nans=False), colour.alpha(nans=False)))
    except (ValueError, OverflowError):
        return None


def colour_of(token: Any) -> RGBA | None:
    """The colour that one of tinycss2's tokens has on a light page, or None."""
    from tinycss2.color4 import parse_color

    if token.type == "ident" and token.lower_value in _SYSTEM:
        return _SYSTEM[token.lower_value]
    function = token.lower_name if token.type == "function" else ""
    if function == "light-dark":
        light = arguments_of(token.arguments)[0]
        return colour_of(light[0]) if light else None
    if function == "color-mix":
        return _mixed(arguments_of(token.arguments))
    # coloraide is slow to import, so the common colours do without it.
    if function not in ("", "rgb", "rgba", "hsl", "hsla"):
        return modern_colour(token.serialize().lower())
    try:
        colour = parse_color(token)
        if colour is None or isinstance(colour, str):
            return None
        return _in_bytes((*colour.to("srgb").coordinates, colour.alpha))
    except (ValueError, OverflowError):
        return None


def arguments_of(tokens: Iterable[Any]) -> list[list[Any]]:
    """Splits tokens at their commas, and drops the spaces."""
    arguments: list[list[Any]] = [[]]
    for token in tokens:
        if token == ",":
            arguments.append([])
        elif token.type not in ("whitespace", "comment"):
            arguments[-1].append(token)
    return arguments


def _mixed(arguments: list[list[Any]]) -> RGBA | None:
    from coloraide import Color

    try:
        method, *parts = arguments
        _, space, *hue = (word.lower_value for word in method)
        colours, shares = [], []
        for part in parts:
            (token,) = (each for each in part if each.type != "percentage")
            colours.append(Color("#" + bytes(colour_of(token) or ()).hex()))
            shares.append(next((each.value for each in part if each is not token), None))
        first, second = shares
        first = (50 if second is None else 100 - second) if first is None else first
        total = 100 if second is None else first + second
        way = hue[0] if hue else "shorter"
        mix = colours[0].mix(colours[1], 1 - first / total, space=space, hue=way).convert("srgb")
        return _in_bytes((*mix.coords(nans=False), mix.alpha(nans=False) * min(total / 100, 1)))
    except (ValueError, AttributeError, ZeroDivisionError):
        return None


def _in_bytes(channels: Iterable[float | None]) -> RGBA:
    red, green, blue, alpha = (int(min(max(each or 0, 0), 1) * 255 + 0.5) for each in channels)
    return red, green, blue, alpha
