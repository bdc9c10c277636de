"""Checks the shapes of a user's board, and warns of a picture that its background hides.

A shape is checked as it is yielded, while the line that made it is still known.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from verletcli.drawing.colours import Colour, parse_colour
from verletcli.drawing.fill import check_figures
from verletcli.drawing.fonts import Cluster, found_from
from verletcli.drawing.shapes import (
    Glyphs,
    ImageFragment,
    Label,
    Picture,
    Shape,
    Sheet,
    Sprite,
    function_named,
    kind_of,
)
from verletcli.drawing.sprites import placements
from verletcli.drawing.view import View, inks
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.images.image_files import still_size

_ANY_VIEW = View((1, 1), 1.0)
_ALIGNMENTS = ("left", "centre", "right")

# Out of 255: colours this near in brightness, and in every channel, are hard to tell apart.
_LIKE_BRIGHTNESS, _LIKE_CHANNEL = 30, 90
_BACKGROUNDS = ("white", "black", "gray", "silver", "dimgray", "steelblue", "tan", "teal")


def checked(shape: object, folder: Path, colour_names: Collection[str] = ()) -> Shape:
    """The shape with CSS colours parsed, and file names made into paths from `folder`."""
    kind, given = kind_of(shape), cast("Shape", shape)
    fields = given._asdict()
    for name in kind.colours:
        fields[name] = _parsed_colours(fields[name], colour_names)
    for name in kind.files:
        if name == "font":
            fields[name] = found_from(folder, fields[name])
        elif isinstance(fields[name], str):
            fields[name] = folder / fields[name]
    tidy: Shape = type(given)(**fields)
    return cast("Shape", function_named(kind.check)(tidy)) if kind.check else tidy


def warn_if_hidden(
    fragments: Sequence[ImageFragment], background: Colour, themes: dict[str, Colour]
) -> None:
    """Warns of a picture that blends into the background, and suggests another background.

    `themes` has the background that each choice of theme would give.
    """
    if not (background[3] and (hidden := _hidden(fragments, background))):
        return
    options = {f"--theme {name}": colour for name, colour in themes.items()}
    options |= {f"--background {name}": parse_colour(name) for name in _BACKGROUNDS}
    helpful = (option for option, colour in options.items() if not _hidden(fragments, colour))
    remedy = next(helpful, "a --background that is unlike all of its colours")
    for name in hidden:
        notice(
            f"some of {name} is hard to see, since it is nearly the colour of the background; "
            f"use {remedy}"
        )


def check_outlined(shape: Shape) -> Shape:
    check_figures(shape, _ANY_VIEW)
    return shape


def check_label(shape: Label) -> Label:
    if not isinstance(shape.text, str):
        raise VerletError(f"a Label's text must be a string, not {quoted(shape.text)}")
    _check_type_size(shape)
    inks(shape.colour, len(shape.text) - shape.text.count("\n"))
    if str(shape.align) == "center":
        shape = shape._replace(align="centre")
    if shape.align not in _ALIGNMENTS:
        raise unknown("alignment", str(shape.align), _ALIGNMENTS)
    _ANY_VIEW.fine(shape.at).reshape(2)
    return shape


def check_glyphs(shape: Glyphs) -> Glyphs:
    is_list = isinstance(shape.text, list | tuple)
    is_letters = is_list and all(isinstance(each, Cluster) for each in shape.text)
    if not is_letters and not isinstance(shape.text, str):
        raise VerletError(f"Glyphs needs a string or a list from letters, not {quoted(shape.text)}")
    _check_type_size(shape)
    inks(shape.colour, len(shape.text))
    if (places := _ANY_VIEW.fine(shape.centres).size // 2) != len(shape.text):
        raise VerletError(f"Glyphs has {len(shape.text)} characters but {places} centres")
    if (angles := np.size(shape.angles)) not in (1, places):
        raise VerletError(f"Glyphs has {places} characters but {angles} angles")
    if np.asarray(shape.angles).dtype.kind not in "iuf" or not np.isfinite(shape.angles).all():
        raise VerletError("the angles of Glyphs must be finite numbers")
    return shape


def check_sprite(shape: Sprite) -> Sprite:
    _check_file(shape.file, "Sprite")
    try:
        rows = placements(shape)
    except (TypeError, ValueError):
        raise VerletError(
            "a Sprite needs (x, y) centres, with one (width, height) and angle for all or for each"
        ) from None
    if not (np.abs(rows) < 1e12).all() or (rows[:, 2:4] < 0).any():
        raise VerletError(
            "a Sprite's centre, size and angle must be finite, and its size 0 or more"
        )
    return shape


def check_sheet(shape: Sheet) -> Sheet:
    _check_grid(shape)
    if not 1 <= np.ndim(shape.pattern) <= 3 or not np.size(shape.pattern):
        raise VerletError("a Sheet's pattern must be one colour, or rows of them")
    return shape


def check_picture(shape: Picture) -> Picture:
    _check_grid(shape)
    _check_file(shape.file, "Picture")
    return shape


def _check_file(file: object, kind: str) -> None:
    if not isinstance(file, Path):
        raise VerletError(f"a {kind} needs a file, not {quoted(file)}")
    still_size(file)


def _check_grid(shape: Sheet | Picture) -> None:
    kind, size = type(shape).__name__, _ANY_VIEW.fine(shape.grid).shape
    if len(size) != 3 or size[2] != 2 or min(size) < 2:
        raise VerletError(f"a {kind} needs a grid's (rows, cols, 2) points, not {size}")
    if not np.isfinite(np.broadcast_to(np.asarray(shape.light, dtype=np.float64), size[:2])).all():
        raise VerletError(f"a {kind} has a light that is not finite")
    cells, points = np.asarray(() if shape.cells is None else shape.cells), size[0] * size[1]
    if cells.size % 4 or (cells.size and not -points <= cells.min() <= cells.max() < points):
        raise VerletError(f"each of a {kind}'s cells must be the numbers of four of its points")


def _has_text(value: object) -> bool:
    """Whether it is CSS text, or a row of colours that has some."""
    items = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(item, str) for item in items)


def _parsed_colours(value: object, names: Collection[str]) -> object:
    if isinstance(value, str):
        try:
            return parse_colour(value)
        except VerletError as fault:
            if value not in names:
                raise
            raise VerletError(
                f'{fault}; for the board\'s colour of that name, write self.colour["{value}"]'
            ) from None
    if isinstance(value, list | tuple) and any(_has_text(item) for item in value):
        return [_parsed_colours(item, names) for item in value]
    channels = np.asarray(value)
    if channels.size and (
        channels.dtype.kind not in "iu"
        or channels.shape[-1:] != (4,)
        or not 0 <= channels.min() <= channels.max() <= 255
    ):
        raise VerletError("a colour is CSS text, or (r, g, b, a) in whole numbers from 0 to 255")
    return value


def _check_type_size(shape: Label | Glyphs) -> None:
    if not 0 < shape.size <= 4000:
        raise VerletError("text must have a size above 0 and at most 4000")


def _hidden(fragments: Sequence[ImageFragment], background: Colour) -> list[str]:
    """The names of the pictures that have a part which is all like the background."""
    parts = {
        (fragment.file.name, tones) for fragment in fragments for tones in fragment.stencil.tones
    }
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
