"""Text as bodies: the letters of a line, each of which can make a solid."""

from pathlib import Path
from typing import Literal, Unpack

from numpy.typing import ArrayLike

from verletcli.drawing.colours import BLACK
from verletcli.drawing.fonts import Cluster, Font, ShapedCluster
from verletcli.drawing.glyphs import islands, merged
from verletcli.drawing.shapes import Label
from verletcli.drawing.text_layout import typeset
from verletcli.drawing.text_shaping import warn_of_missing
from verletcli.drawing.validation import check_label
from verletcli.maths.portable import Floats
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

        Args:
            options: Any of `Solid`'s that do not give a shape, such as `colour` or `restitution`.
        """
        found = islands(self.glyphs, self._size, min(_TOLERANCE, _MOST_IN_EMS * self._size))
        if len(found) == 1:
            return Solid(self.x, self.y, corners=found[0].corners, holes=found[0].holes, **options)
        parts = [Solid(0, 0, corners=corners, holes=holes) for corners, holes in found]
        return Solid(self.x, self.y, parts=parts, **options)


def letters(
    text: str,
    at: ArrayLike,
    size: float,
    align: Literal["left", "centre", "right"] = "left",
    font: Path | Font | None = None,
) -> list[Letter]:
    """Returns the letters of some text, where a `Label` would draw them, and without the spaces.

    They come line by line, from left to right, whichever way the text reads.

    Args:
        text: The text, which may have line breaks.
        at: The (x, y) that the text is aligned to. The y is half-way up the text.
        size: The font size in field units.
        align: Which part of each line lies at `at`: its "left" end, "centre" or "right" end.
        font: The `Path` of a font file, a `Font`, or None for the built-in font.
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
