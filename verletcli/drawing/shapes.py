"""What a board draws, as plain data in field units. Later shapes cover earlier ones.

Most shapes stand for one figure or for many: give a position or an array of them, and one
colour or one for each. One shape with many figures is much quicker than many shapes.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.drawing.colours import Colour

Colours = Colour | Sequence[Colour] | NDArray[np.uint8]


class Circle(NamedTuple):
    centre: ArrayLike
    radius: ArrayLike
    colour: Colours


class Line(NamedTuple):
    start: ArrayLike
    end: ArrayLike
    width: ArrayLike
    colour: Colours
    round_ends: bool = True


class Stroke(NamedTuple):
    """One line through many points."""

    points: ArrayLike
    width: float
    colour: Colour
    closed: bool = False


class Polygon(NamedTuple):
    """Corners are (corner, 2), or (polygon, corner, 2)."""

    corners: ArrayLike
    colour: Colours


class Label(NamedTuple):
    """A line of text; `at` is half-way up it."""

    text: str
    at: ArrayLike
    size: float
    colour: Colour
    align: Literal["left", "centre", "right"] = "left"


class Glyphs(NamedTuple):
    """Each character of `text`, centred on a position of its own."""

    text: str
    centres: ArrayLike
    size: float
    colour: Colours
    font: Path | None = None


class Wash(NamedTuple):
    """A large see-through polygon whose colour and opacity change from top to bottom."""

    corners: ArrayLike
    top: Colour
    bottom: Colour


class Liquid(NamedTuple):
    """Particles drawn as one glossy body wherever they come within `radius` of each other."""

    centres: ArrayLike
    radius: float
    colour: Colour
    rim: Colour
    gloss: Colour


class Picture(NamedTuple):
    """An image file stretched over a (rows, cols, 2) grid of points.

    It is fitted whole into a sheet of `aspect` (width over height), on a `backing` colour.
    `light` is from -1 to 1 at each point. `cells` is (cell, 4) point numbers: those to draw.
    """

    file: Path
    grid: ArrayLike
    aspect: float
    backing: Colour
    light: ArrayLike = 0.0
    cells: ArrayLike | None = None


Outlined = Circle | Line | Stroke | Polygon
Shape = Outlined | Label | Glyphs | Wash | Liquid | Picture
