"""Text as bodies: the letters of a line, each of which can make a solid."""

from functools import partial
from typing import Literal, Unpack

from numpy.typing import ArrayLike

from verletcli.drawing.colours import BLACK
from verletcli.drawing.fonts import Cluster, ClusterGlyphs, FontLike, ShapedCluster
from verletcli.drawing.glyphs import Island, islands, merged
from verletcli.drawing.shapes import Label
from verletcli.drawing.text_layout import typeset
from verletcli.drawing.text_shaping import warn_of_missing
from verletcli.drawing.validation import check_label
from verletcli.maths.portable import Floats
from verletcli.physics.shapes import Geometry, polygon
from verletcli.physics.solid import Solid, SolidOptions

# How far a solid's straight edges may stray from the letter's curves: in pixels, and in ems.
_TOLERANCE, _MOST_IN_EMS = 0.3, 0.01


class Letter(Cluster):
    """A letter with its marks, or a ligature, in the form that it has in its word.

    `letters` makes them, and `Glyphs` draws them.
    """

    text: str
    """The characters that it stands for."""
    x: float
    """How far right its centre is. That is half-way along its width, and half-way up its line."""
    y: float
    """How far down its centre is."""
    width: float
    """The room that it takes in its line."""

    def __init__(self) -> None:
        super().__init__("", ())
        self.x = self.y = self.width = self._size = 0.0

    def __repr__(self) -> str:
        return f"<Letter {self.text!r} at ({self.x:g}, {self.y:g})>"

    def outlines(self) -> list[Floats]:
        """Returns its smooth outlines, from its centre. Only those of holes run anticlockwise."""
        return [ring * self._size for ring in merged(self.glyphs)]

    def solid(self, **options: Unpack[SolidOptions]) -> Solid:
        """Returns a solid in its place, with its outline and holes. An i and its dot are one solid.

        Joined and kerned letters may overlap, and push apart unless they share a `group`. In a
        scene with a `metre` they are weighed by a rougher outline, so a mass may be off by a few
        percent.

        Args:
            options: Any of `Solid`'s that do not give a shape, such as `colour` or `restitution`.
        """
        count = len(found := _islands(self.glyphs, self._size, 1.0))
        x, y, own = (self.x, self.y, options) if count == 1 else (0.0, 0.0, SolidOptions())
        parts = [Solid(x, y, corners=corners, holes=holes, **own) for corners, holes in found]
        for number, part in enumerate(parts):
            middle = part.at(x, y)
            recut = partial(_recut, self.glyphs, self._size, number, (middle.x, middle.y))
            part._geometry = part._geometry._replace(recut=recut)
        return parts[0] if count == 1 else Solid(self.x, self.y, parts=parts, **options)


def _islands(glyphs: ClusterGlyphs, size: float, scale: float) -> list[Island]:
    """A letter's pieces, as smooth as they must be at that many pixels to a unit of `size`."""
    found = islands(glyphs, size * scale, min(_TOLERANCE, _MOST_IN_EMS * size * scale))
    return [Island(corners / scale, [hole / scale for hole in holes]) for corners, holes in found]


def _recut(
    glyphs: ClusterGlyphs, size: float, number: int, middle: tuple[float, float], scale: float
) -> Geometry:
    """The shape of one piece for a scene's scale. The letter's centre is at `middle` in it."""
    corners, holes = _islands(glyphs, size, scale)[number]
    shape = polygon(corners + middle, [hole[::-1] + middle for hole in holes])
    return shape._replace(recut=partial(_recut, glyphs, size, number, middle))


def letters(
    text: str,
    at: ArrayLike,
    size: float,
    align: Literal["left", "centre", "right"] = "left",
    font: FontLike = None,
) -> list[Letter]:
    """Returns the letters of some text, where a `Label` would draw them, and without the spaces.

    They come line by line, from left to right, whichever way the text reads.

    Args:
        text: The text, which may have line breaks.
        at: The (x, y) that the text is aligned to. The y is half-way up the text.
        size: The font size. It and `at` are in the units of the scene that the solids go into.
        align: Which part of each line lies at `at`: its "left" end, "centre" or "right" end.
        font: The `Path` of a font file, a `Font`, a list of those to try in order, or None for the
            built-in font.
    """
    slots, centres = typeset(check_label(Label(text, at, size, BLACK, align, font)))
    warn_of_missing(text, font)
    placed = zip(slots, centres, strict=True)
    return [_letter(slot, centre, size) for slot, centre in placed if slot.cluster.glyphs]


def _letter(slot: ShapedCluster, centre: Floats, size: float) -> Letter:
    letter = Letter()
    letter.text, letter.glyphs = slot.cluster.text, slot.cluster.glyphs
    letter.x, letter.y = centre.tolist()
    letter.width, letter._size = slot.advance * size, size
    return letter
