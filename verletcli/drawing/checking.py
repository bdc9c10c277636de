"""Checks a shape from a user's board as it is made, when the line that made it is still known."""

from pathlib import Path

import numpy as np

from verletcli.drawing.colours import parse_colour
from verletcli.drawing.figures import check_figures
from verletcli.drawing.shapes import Glyphs, Label, Outlined, Picture, Shape, Sheet, Sprite
from verletcli.drawing.sprites import placements
from verletcli.drawing.view import View, inks
from verletcli.errors import VerletError, quoted, unknown
from verletcli.images.stills import still_size

_ANY_VIEW = View((1, 1), 1.0)
_ALIGNMENTS = ("left", "centre", "right")


def checked(shape: object, folder: Path) -> Shape:
    """The shape with CSS colours parsed, and file names made into paths from `folder`."""
    if not isinstance(shape, Shape):
        raise VerletError(f"shapes() must give shapes, not {type(shape).__name__}")
    fields = shape._asdict()
    for name in fields.keys() & {"colour", "backing", "rim", "gloss", "pattern"}:
        fields[name] = _colours(fields[name])
    for name in fields.keys() & {"file", "font"}:
        if isinstance(fields[name], str):
            fields[name] = folder / fields[name]
    if fields.get("align") == "center":
        fields["align"] = "centre"
    tidy = type(shape)(**fields)
    if isinstance(tidy, Outlined):
        check_figures(tidy, _ANY_VIEW)
    elif isinstance(tidy, Label | Glyphs):
        _check_text(tidy)
    elif isinstance(tidy, Sprite):
        _check_sprite(tidy)
    elif isinstance(tidy, Sheet):
        _check_grid(tidy)
        if not 1 <= np.ndim(tidy.pattern) <= 3 or not np.size(tidy.pattern):
            raise VerletError("a Sheet's pattern must be one colour, or rows of them")
    elif isinstance(tidy, Picture):
        _check_grid(tidy)
        if not isinstance(tidy.file, Path):
            raise VerletError(f"a Picture needs a file, not {quoted(tidy.file)}")
        still_size(tidy.file)
    return tidy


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


def _colours(value: object) -> object:
    if isinstance(value, str):
        return parse_colour(value)
    if isinstance(value, list | tuple) and any(_has_text(item) for item in value):
        return [_colours(item) for item in value]
    channels = np.asarray(value)
    if channels.size and (
        channels.dtype.kind not in "iu"
        or channels.shape[-1:] != (4,)
        or not 0 <= channels.min() <= channels.max() <= 255
    ):
        raise VerletError("a colour is CSS text, or (r, g, b, a) in whole numbers from 0 to 255")
    return value


def _check_text(shape: Label | Glyphs) -> None:
    if not isinstance(shape.text, str) or not 0 < shape.size <= 4000:
        raise VerletError("text must be a string, with a size above 0 and at most 4000")
    inks(shape.colour, len(shape.text) - isinstance(shape, Label) * shape.text.count("\n"))
    if isinstance(shape, Label):
        if shape.align not in _ALIGNMENTS:
            raise unknown("alignment", str(shape.align), _ALIGNMENTS)
        _ANY_VIEW.fine(shape.at).reshape(2)
    elif (places := _ANY_VIEW.fine(shape.centres).size // 2) != len(shape.text):
        raise VerletError(f"Glyphs has {len(shape.text)} characters but {places} centres")
    elif (angles := np.size(shape.angles)) not in (1, places):
        raise VerletError(f"Glyphs has {places} characters but {angles} angles")
    elif np.asarray(shape.angles).dtype.kind not in "iuf" or not np.isfinite(shape.angles).all():
        raise VerletError("the angles of Glyphs must be finite numbers")


def _check_sprite(shape: Sprite) -> None:
    if not isinstance(shape.file, Path):
        raise VerletError(f"a Sprite needs a file, not {quoted(shape.file)}")
    still_size(shape.file)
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
