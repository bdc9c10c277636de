"""What a board draws, as plain data in field units. Later shapes cover earlier ones.

Most shapes stand for one figure or for many: give a position or an array of them, and one
colour or one for each. One shape with many figures is much quicker than many shapes.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.drawing.colours import Colour, ColourLike
from verletcli.drawing.fonts import Cluster, FontLike
from verletcli.errors import VerletError

if TYPE_CHECKING:
    from verletcli.drawing.artwork import Stencil


_Declared = TypeVar("_Declared", bound=type)
_Names = tuple[str, ...]

# One colour, or one for each figure. `validation.checked` parses CSS text and makes file names into
# paths, so a painter sees neither.
Colours = ColourLike | Sequence[ColourLike] | NDArray[np.uint8]


class Kind(NamedTuple):
    """How one kind of shape is drawn and checked, and the role of each of its fields.

    Functions are named as "module.function", so that a board imports only those that it uses.
    """

    # One of these draws it. An outliner adds its discs, bars and polygons to those of the shapes
    # beside it, which are filled together. A painter paints its pixels.
    outliner: str = ""
    painter: str = ""
    # Takes a user's shape, and returns the shape to draw or raises.
    check: str = ""
    # The rest are roles, and each field has exactly one. To the audit, a change of geometry is
    # motion, a change of colours or light is a fade, and any other makes it a different thing.
    geometry: _Names = ()
    colours: _Names = ()
    light: _Names = ()
    text: _Names = ()
    files: _Names = ()
    content: _Names = ()


KINDS: dict[type, Kind] = {}


def shape(
    *, outliner: str = "", painter: str = "", check: str = "", **roles: str
) -> Callable[[_Declared], _Declared]:
    """Declares a NamedTuple as a shape. Each of the `roles` lists fields, with spaces between."""

    def declare(declared: _Declared) -> _Declared:
        fields = {role: tuple(names.split()) for role, names in roles.items()}
        listed = [name for names in fields.values() for name in names]
        if sorted(listed) != sorted(declared.__annotations__):
            raise TypeError(f"each field of {declared.__name__} must have exactly one role")
        if bool(outliner) == bool(painter):
            raise TypeError(f"{declared.__name__} needs either an outliner or a painter")
        KINDS[declared] = Kind(outliner, painter, check, **fields)
        return declared

    return declare


def kind_of(value: object) -> Kind:
    # A user's subclass of a shape is drawn as that shape.
    for base in type(value).__mro__:
        if base in KINDS:
            return KINDS[base]
    raise VerletError(f"shapes() must give shapes, not {type(value).__name__}")


@cache
def function_named(name: str) -> Callable[..., Any]:
    """Imports a function of this package, given as "module.function"."""
    module, function = name.split(".")
    found: Callable[..., Any] = getattr(import_module(f"verletcli.drawing.{module}"), function)
    return found


@shape(
    outliner="fill.add_circle",
    check="validation.check_outlined",
    colours="colour",
    geometry="centre radius",
)
class Circle(NamedTuple):
    """A filled circle, or many of them.

    Args:
        centre: The (x, y) of the centre, or an array of them.
        radius: The radius in field units. Give one for all the circles, or one for each.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255. Give one for all the
            circles, or one for each.
    """

    centre: ArrayLike
    radius: ArrayLike
    colour: Colours


@shape(
    outliner="fill.add_line",
    check="validation.check_outlined",
    colours="colour",
    geometry="start end width round_ends",
)
class Line(NamedTuple):
    """A straight line, or many separate ones.

    Args:
        start: The (x, y) at which the line starts, or an array of them.
        end: The (x, y) at which the line ends, or an array of them.
        width: The thickness in field units. Give one for all the lines, or one for each.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255. Give one for all the
            lines, or one for each.
        round_ends: Whether the ends are rounded. Otherwise they are cut square.
    """

    start: ArrayLike
    end: ArrayLike
    width: ArrayLike
    colour: Colours
    round_ends: bool = True


@shape(
    outliner="fill.add_arrow",
    check="validation.check_outlined",
    colours="colour",
    geometry="start end width",
)
class Arrow(NamedTuple):
    """An arrow, or many separate ones. One that is too short for its head shrinks as a whole.

    Args:
        start: The (x, y) of its tail, or an array of them.
        end: The (x, y) of its tip, or an array of them.
        width: The thickness of its shaft in field units. Give one for all, or one for each.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255. Give one for all the
            arrows, or one for each.
    """

    start: ArrayLike
    end: ArrayLike
    width: ArrayLike
    colour: Colours


@shape(
    outliner="fill.add_stroke",
    check="validation.check_outlined",
    colours="colour",
    geometry="points width closed",
)
class Stroke(NamedTuple):
    """One continuous line through many points.

    Args:
        points: The points in order, as an array of shape (points, 2). They are joined by straight
            pieces, so pass them through `curve` for a smooth line.
        width: The thickness in field units.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255.
        closed: Whether the last point is joined back to the first.
    """

    points: ArrayLike
    width: float
    colour: ColourLike
    closed: bool = False


@shape(
    outliner="fill.add_polygon",
    check="validation.check_outlined",
    colours="colour",
    geometry="corners",
)
class Polygon(NamedTuple):
    """A filled polygon, or many with the same number of corners.

    Args:
        corners: The corners in order around the edge, as an array of shape (corners, 2). For many
            polygons, the shape is (polygons, corners, 2).
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255. Give one for all the
            polygons, or one for each.
    """

    corners: ArrayLike
    colour: Colours


@shape(
    painter="glyphs.paint_label",
    check="validation.check_label",
    colours="colour",
    geometry="at size align",
    text="text",
    files="font",
)
class Label(NamedTuple):
    """Text, on one line or several. `text_size` measures it.

    Args:
        text: The text to draw. Each line break starts a new line, 1.25 times the size lower.
        at: The (x, y) that the text is aligned to. The y is half-way up the text.
        size: The font size in field units.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255.
        align: Which part of the text lies at `at`: its "left" end, "centre" or "right" end.
            Every line is aligned in this way.
        font: The path of a font file, a `Font`, a list of those to try in order, or None for the
            built-in monospaced font. A path given as text starts from the board's folder.
    """

    text: str
    at: ArrayLike
    size: float
    colour: ColourLike
    align: Literal["left", "centre", "right"] = "left"
    font: FontLike = None


@shape(
    painter="glyphs.paint_glyphs",
    check="validation.check_glyphs",
    colours="colour",
    geometry="centres size angles",
    text="text",
    files="font",
)
class Glyphs(NamedTuple):
    """Characters that each have a position of their own.

    Args:
        text: The characters to draw, each in the form that it has alone. Or a list from `letters`,
            which keep their own forms and fonts.
        centres: The (x, y) on which each character is centred. There must be one for each.
        size: The font size in field units.
        colour: The colour, as CSS text or as (r, g, b, a) from 0 to 255. Give one for all the
            characters, or one for each.
        font: The path of a font file, a `Font`, a list of those to try in order, or None for the
            built-in font. A path given as text starts from the board's folder.
        angles: How far each character is turned clockwise about its centre, in radians. Give one
            for all the characters, or one for each.
    """

    text: str | Sequence[Cluster]
    centres: ArrayLike
    size: float
    colour: Colours
    font: FontLike = None
    angles: ArrayLike = 0.0


@shape(
    painter="sprites.paint_sprite",
    check="validation.check_sprite",
    geometry="centre size angle",
    files="file",
)
class Sprite(NamedTuple):
    """An image file with its transparency, or many copies of it, at any size and angle.

    To make it ride on a solid, give it the solid's `x`, `y` and `angle`.

    Args:
        file: The path of the image. A path given as text starts from the board's folder.
        centre: The (x, y) of the image's middle, or an array of them.
        size: The (width, height) to stretch it to, in field units. Give one for all the copies, or
            one for each.
        angle: How far it is turned clockwise about its middle, in radians. Give one for all the
            copies, or one for each.
    """

    file: Path | str
    centre: ArrayLike
    size: ArrayLike
    angle: ArrayLike = 0.0


@shape(painter="liquid.paint_gradient_polygon", colours="top bottom", geometry="corners")
class GradientPolygon(NamedTuple):
    """A large see-through polygon with a vertical gradient, such as a body of water.

    The gradient spans the whole frame and not the polygon, so it holds still when the polygon's
    edge moves.

    Args:
        corners: The corners in order around the edge, as an array of shape (corners, 2).
        top: The colour and opacity at the top of the frame, as (r, g, b, a) from 0 to 255.
        bottom: The colour and opacity at the bottom of the frame, in the same form.
    """

    corners: ArrayLike
    top: Colour
    bottom: Colour


@shape(painter="liquid.paint_liquid", colours="colour rim gloss", geometry="centres radius")
class Liquid(NamedTuple):
    """Particles drawn as a glossy liquid, which merges where they are close together.

    Args:
        centres: The positions of the particles, as an array of shape (particles, 2).
        radius: How far each particle's influence extends, in field units. A lone particle is drawn
            smaller than this, and particles about this close to each other merge.
        colour: The colour of the body of the liquid, as (r, g, b, a) from 0 to 255.
        rim: The colour of its outline, in the same form.
        gloss: The colour of its highlights, in the same form.
    """

    centres: ArrayLike
    radius: float
    colour: Colour
    rim: Colour
    gloss: Colour


@shape(
    painter="liquid.paint_pool",
    colours="colours rims",
    geometry="centres spacing opaque clear",
    content="counts",
)
class Pool(NamedTuple):
    """The liquids of a scene, drawn as one body that lies flush against walls and solids.

    Args:
        centres: The particles of each liquid in turn, as an array of shape (particles, 2).
        spacing: How far apart they lie at rest.
        counts: How many particles each liquid has.
        colours: The colour of each liquid.
        rims: The colour of the line along each one's surface.
        opaque: The edges of the solids that will be drawn over it, as an array of shape
            (edges, 2, 2). They run clockwise, and anticlockwise round a hole.
        clear: The edges of the walls and solids that will not hide it, in the same form.
    """

    centres: ArrayLike
    spacing: float
    counts: tuple[int, ...]
    colours: Sequence[Colour]
    rims: Sequence[Colour]
    opaque: ArrayLike
    clear: ArrayLike


@shape(
    painter="textures.paint_sheet",
    check="validation.check_sheet",
    colours="pattern",
    geometry="grid",
    light="light",
    content="cells",
)
class Sheet(NamedTuple):
    """Cloth of flat colours, stretched over a grid of points and smoothly lit.

    Args:
        grid: The points to stretch it over, as an array of shape (rows, cols, 2).
        pattern: One colour, or rows of them, which divide the sheet into equal patches. Rows of one
            colour each make stripes. They need not match the grid's rows and columns.
        light: The lighting, from -1 for full shadow to 1 for full light. Give one number, or an
            array of shape (rows, cols) with one for each point. It is blended between them.
        cells: The cells to draw, for a sheet with holes, as for `Picture`.
    """

    grid: ArrayLike
    pattern: Colours | Sequence[Sequence[ColourLike]]
    light: ArrayLike = 0.0
    cells: ArrayLike | None = None


@shape(
    painter="textures.paint_picture",
    check="validation.check_picture",
    colours="backing",
    geometry="grid aspect",
    light="light",
    files="file",
    content="cells",
)
class Picture(NamedTuple):
    """An image file stretched over a grid of points, like a print on cloth.

    Args:
        file: The path of the image. A path given as text starts from the board's folder.
        grid: The points to stretch it over, as an array of shape (rows, cols, 2).
        aspect: The width of the undistorted sheet divided by its height. An image within 15% of
            that shape fills the sheet. Any other, or one with transparent corners, is fitted whole
            into the middle of it.
        backing: The colour of the sheet, which shows around the image and through it.
        light: The lighting, from -1 for full shadow to 1 for full light. Give one number, or an
            array of shape (rows, cols) with one for each point.
        cells: The cells to draw, for a sheet with holes. It is an array of shape (cells, 4), which
            holds the numbers of each cell's corner points in order around it. By default every cell
            is drawn.
    """

    file: Path | str
    grid: ArrayLike
    aspect: float
    backing: ColourLike
    light: ArrayLike = 0.0
    cells: ArrayLike | None = None


@shape(
    painter="sprites.paint_image_fragment", geometry="grid size", files="file", content="stencil"
)
class ImageFragment(NamedTuple):
    """A piece of a picture, which a scene draws for each body that a `Cutout` made.

    Args:
        file: The path of the picture.
        stencil: Which piece of it this is.
        grid: The points to stretch the piece over, as an array of shape (rows, cols, 2). With two
            rows and two columns, they must be the corners of a parallelogram.
        size: The piece's width when it is not stretched, in field units.
    """

    file: Path
    stencil: "Stencil"
    grid: ArrayLike
    size: float


Shape = (
    Circle
    | Line
    | Arrow
    | Stroke
    | Polygon
    | Label
    | Glyphs
    | GradientPolygon
    | Liquid
    | Pool
    | Sheet
    | Picture
    | Sprite
    | ImageFragment
)
"""Anything that a board's `shapes` method may yield. Use it in type annotations."""
