"""Colours: parsing, mixing, and the two themes that all boards share.

Wherever verletcli takes a colour, it accepts these CSS forms, in upper or lower case:

| form | examples |
|---|---|
| a name | `navy`, `rebeccapurple`, `transparent`, `none` |
| 3, 4, 6 or 8 hex digits, with or without the `#` | `#fff`, `#fff8`, `10141f`, `#10141f80` |
| RGB | `rgb(16 20 31)`, `rgba(16, 20, 31, 0.5)`, `rgb(10% 20.5% 30% / 50%)` |
| HSL and HWB | `hsl(120 50 50)`, `hsla(0.5turn, 50%, 50%, 0.5)`, `hwb(120 10% 10%)` |
| Lab and Oklab | `lab(50 20 20)`, `lch(50 20 20)`, `oklab(0.5 0.1 0.1)`, `oklch(70% 0.1 200)` |
| a named colour space | `color(display-p3 1 0 0)` |

A colour that lies outside sRGB is clipped to it.

Forms that need a stylesheet or a calculation are refused. They are `currentcolor`, system colours
such as `canvas`, relative colours such as `rgb(from red r g b)`, and anything that uses `var()`,
`calc()`, `color-mix()` or `light-dark()`.

Reference: Colours
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor

from verletcli import values
from verletcli.errors import VerletError, quoted, unknown
from verletcli.images.css_colours import modern_colour
from verletcli.images.pixels import RGBA

Colour = RGBA
"""Red, green, blue and alpha, each from 0 to 255."""
ColourLike = str | Sequence[int]
# A colour for the dark theme and one for the light, or one for both.
Themed = str | tuple[str, str]

THEMES = ("dark", "light")
CLEAR: Colour = (0, 0, 0, 0)
BLACK: Colour = (0, 0, 0, 255)
WHITE: Colour = (255, 255, 255, 255)
SUNLIGHT = (255, 250, 235)
SHADOW = (18, 10, 40)

AMBER = ("#f7b955", "#e39a1f")
CORAL = ("#f7705f", "#e5533f")
ROSE = ("#f2649b", "#e0447f")
TEAL = ("#3fd0b8", "#14a08c")
SKY = ("#62b3f5", "#2f86d6")
VIOLET = ("#a48bf5", "#7a5de0")


class Paint(NamedTuple):
    """One of a board's named colours, with what `verletcli info` says of it.

    Args:
        colour: A CSS colour, or a pair of them for the dark and the light theme.
        meaning: What it paints, such as "the strands of the rope".
    """

    colour: Themed
    meaning: str


SHARED = {
    "background": Paint(("#10141f", "#f6f1e7"), "the backdrop"),
    "dots": Paint(("#20242f", "#e6e1d7"), "the grid of dots on the backdrop"),
    "ground": Paint(("#1a2030", "#e7dfcf"), "the floor, where there is one"),
    "fixture": Paint(("#56617d", "#7d8499"), "rods, poles and other fixed things"),
    "ink": Paint(("#f4ecdc", "#232838"), "the pointer and the guides"),
}


def parse_colour(value: object, what: str = "a colour") -> Colour:
    """Parses any CSS colour. Hex may leave out its "#", which shells take for a comment."""
    text = str(value).strip().lower()
    if text in ("transparent", "none"):
        return CLEAR
    if (colour := _classic(text, what) or modern_colour(text)) is None:
        raise VerletError(
            f"{what} must be a CSS colour, such as '#10141f' or navy, not {quoted(value)}"
        )
    return colour if colour[3] else CLEAR


def _classic(text: str, what: str) -> Colour | None:
    """Parses names, hex, and plain rgb() and hsl() with Pillow, which is quick to load."""
    opacity = None
    # Pillow knows only the comma form, and takes its alpha as 0 to 255.
    if match := re.fullmatch(r"(rgb|hsl)a?\(\s*([-+.\d].*)\)", text):
        parts = re.split(r"\s*[,/]\s*|\s+", match[2].strip().replace("deg", ""))
        text = f"{match[1]}({','.join(parts[:3])})"
        if rest := " ".join(parts[3:]):
            full = 100 if rest.endswith("%") else 1
            opacity = values.within(rest.removesuffix("%"), f"the alpha of {what}", 0, full) / full
    for spelling in (text, f"#{text}"):
        with suppress(ValueError):
            red, green, blue, alpha = (*ImageColor.getrgb(spelling), 255)[:4]
            if min(red, green, blue) >= 0 and max(red, green, blue, alpha) <= 255:
                return red, green, blue, alpha if opacity is None else round(opacity * 255)
    return None


def to_hex(colour: Colour) -> str:
    return "#" + bytes(colour if colour[3] < 255 else colour[:3]).hex()


_parse_once = lru_cache(maxsize=256)(parse_colour)


def rgba(colour: ColourLike) -> Colour:
    if isinstance(colour, str):
        return _parse_once(colour)
    if len(colour) != 4:
        raise VerletError(f"a colour is CSS text or (r, g, b, a), not {quoted(colour)}")
    red, green, blue, alpha = colour
    return red, green, blue, alpha


def mix(first: ColourLike, second: ColourLike, share: float) -> Colour:
    """The colour `first`, moved a `share` (from 0 to 1) of the way to the colour `second`."""
    red, green, blue, alpha = [
        int(a + (b - a) * share + 0.5) for a, b in zip(rgba(first), rgba(second), strict=True)
    ]
    return red, green, blue, alpha


def shade(colour: ColourLike, light: float) -> Colour:
    """A lighter or a darker colour.

    Args:
        colour: CSS text, or (r, g, b, a).
        light: From -1, a cool black, through 0, no change, to 1, a warm white.
    """
    colour = rgba(colour)
    return mix(colour, (*(SUNLIGHT if light > 0 else SHADOW), colour[3]), abs(light))


def shades(colour: ArrayLike, light: ArrayLike) -> NDArray[np.uint8]:
    """As `shade`, for arrays. It works in steps of 1/40, so that a GIF's palette can hold them all.

    Args:
        colour: One colour, or an array of (r, g, b, a).
        light: An array of amounts, each from -1 to 1.
    """
    amount = np.floor(np.asarray(light, dtype=np.float64)[..., None] * 40 + 0.5) / 40
    start = np.asarray(rgba(colour) if isinstance(colour, str) else colour, dtype=np.float64)
    extreme = np.where(amount > 0, (*SUNLIGHT, 0), (*SHADOW, 0)) + start * (0, 0, 0, 1)
    shaded: NDArray[np.uint8] = (start + (extreme - start) * np.abs(amount) + 0.5).astype(np.uint8)
    return shaded


def fade(colour: ColourLike, opacity: float) -> Colour:
    """The `colour`, with its alpha multiplied by an `opacity` from 0 to 1."""
    red, green, blue, alpha = rgba(colour)
    return red, green, blue, int(alpha * opacity + 0.5)


def paints(own: Mapping[str, Themed | Paint]) -> dict[str, Paint]:
    """The shared colours and a board's own. One with no `Paint` keeps the shared one's meaning."""
    return SHARED | {
        name: value
        if isinstance(value, Paint)
        else Paint(value, SHARED[name].meaning if name in SHARED else "")
        for name, value in own.items()
    }


def resolve(
    own: Mapping[str, Themed | Paint], theme: str, overrides: Mapping[str, Colour]
) -> dict[str, Colour]:
    """A board's named colours under a theme, with the user's laid over them."""
    colours = {
        name: parse_colour(value if isinstance(value, str) else value[THEMES.index(theme)], name)
        for name, (value, _) in paints(own).items()
    }
    for name in overrides:
        if name not in colours:
            raise unknown("colour name", name, colours)
    if "background" in overrides:
        # The theme's ground and dots would clash with another background.
        colours["dots"] = CLEAR
        colours["ground"] = mix(overrides["background"], colours["ink"], 0.07)
    return colours | dict(overrides)
