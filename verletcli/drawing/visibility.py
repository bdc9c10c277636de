"""Warns of a picture that is lost against the background, and finds one that would show it."""

from collections.abc import Sequence

from verletcli.drawing.colours import Colour, parse_colour
from verletcli.drawing.shapes import Scrap
from verletcli.errors import notice

# Out of 255: colours this near in brightness, and in every channel, are hard to tell apart.
_LIKE_BRIGHTNESS, _LIKE_CHANNEL = 30, 90
_BACKGROUNDS = ("white", "black", "gray", "silver", "dimgray", "steelblue", "tan", "teal")


def warn_if_hidden(scraps: Sequence[Scrap], background: Colour, themes: dict[str, Colour]) -> None:
    """`themes` has the background that each choice of theme would give."""
    if not (background[3] and (hidden := _hidden(scraps, background))):
        return
    options = {f"--theme {name}": colour for name, colour in themes.items()}
    options |= {f"--background {name}": parse_colour(name) for name in _BACKGROUNDS}
    helpful = (option for option, colour in options.items() if not _hidden(scraps, colour))
    remedy = next(helpful, "a --background that is unlike all of its colours")
    for name in hidden:
        notice(
            f"some of {name} is hard to see, since it is nearly the colour of the background; "
            f"use {remedy}"
        )


def _hidden(scraps: Sequence[Scrap], background: Colour) -> list[str]:
    """The names of the pictures that have a part which is all like the background."""
    parts = {(scrap.file.name, tones) for scrap in scraps for tones in scrap.stencil.tones}
    return sorted(
        {name for name, tones in parts if all(_is_like(tone, background[:3]) for tone in tones)}
    )


def _is_like(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    is_as_bright = abs(_brightness(first) - _brightness(second)) < _LIKE_BRIGHTNESS
    return (
        is_as_bright and max(abs(a - b) for a, b in zip(first, second, strict=True)) < _LIKE_CHANNEL
    )


def _brightness(colour: tuple[int, ...]) -> int:
    return (3 * colour[0] + 6 * colour[1] + colour[2]) // 10
