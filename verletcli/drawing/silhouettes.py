"""Traces the outline of a character, as a polygon that a solid can take."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from verletcli.drawing.view import FINE
from verletcli.errors import VerletError, quoted
from verletcli.images.pixels import Mask
from verletcli.maths.geometry import lengths, signed_area
from verletcli.maths.polygons import simple_polygon, simplified
from verletcli.maths.portable import Floats, spread

if TYPE_CHECKING:
    from verletcli.drawing.glyphs import Atlas

# The font size at which outlines are traced, and how far they may stray, in the same cells.
_CELLS, _TOLERANCE = 80, 1.7
# Low, so that the hairlines of a fine face stay joined.
_LEAST_INK = 64
_MARGIN = 3


def glyph_outline(character: str, size: float, font: Path | None = None) -> Floats:
    """Returns the outline of a character, as the `corners` of a `Solid`.

    It is one simple polygon with few corners, measured from the centre that `Glyphs` takes. Holes
    are filled, and separate parts, such as an i and its dot, are joined by a thin neck. A character
    with no ink, such as a space, has no corners.

    Args:
        character: The character.
        size: The font size in field units.
        font: The `Path` of a TTF or OTF file, or None for the built-in font.
    """
    # Imported here because the kit loads this module, and most boards have no text.
    from verletcli.drawing.glyphs import atlas

    if not isinstance(character, str) or len(character) != 1:
        raise VerletError(f"glyph_outline takes one character, not {quoted(character)}")
    return _traced(atlas(font, _CELLS / FINE), character) * (size / _CELLS)


@lru_cache(maxsize=512)
def _traced(glyphs: "Atlas", character: str) -> Floats:
    master, left, top = glyphs.master(character)
    ink = np.pad(np.asarray(master) >= _LEAST_INK, _MARGIN)
    while len(shores := _shores(ink)) > 1:
        _join(ink, shores[0], np.concatenate(shores[1:]))
    if not shores:
        return np.empty((0, 2))
    ring = shores[0] + (left - _MARGIN, top - _MARGIN)
    # A short cut can cross another edge, or flatten a speck. The full outline does neither.
    for tolerance in (_TOLERANCE, 1.0, 0.6, 0.3):
        with suppress(ValueError):
            return simple_polygon(simplified(ring, tolerance))
    return ring


def _shores(ink: Mask) -> list[Floats]:
    """The outer edge of each patch of ink, through the middles of its cells' sides."""
    # Each side that has ink on its right and none on its left, as its start and its direction.
    sides = set()
    for dx, dy, from_x, from_y in ((1, 0, 0, 0), (0, 1, 1, 0), (-1, 0, 1, 1), (0, -1, 0, 1)):
        bare = ink & ~np.roll(ink, (dx, -dy), axis=(0, 1))
        sides |= {(x + from_x, y + from_y, dx, dy) for y, x in np.argwhere(bare).tolist()}
    rings = []
    while sides:
        ring, ways = [], [min(sides)]
        while side := next((way for way in ways if way in sides), None):
            sides.remove(side)
            x, y, dx, dy = side
            ring.append((x + dx / 2, y + dy / 2))
            # Left first, which joins cells that meet only at a corner.
            ways = [(x + dx, y + dy, *way) for way in ((dy, -dx), (dx, dy), (-dy, dx))]
        rings.append(np.array(ring))
    return [ring for ring in rings if signed_area(ring) > 0]


def _join(ink: Mask, shore: Floats, others: Floats) -> None:
    """Inks a neck across the narrowest gap between them."""
    near, far = divmod(int(lengths(shore[:, None] - others).argmin()), len(others))
    along = spread(0, 1, 2 * max(ink.shape))[:, None]
    for x, y in (shore[near] + (others[far] - shore[near]) * along).astype(np.intp).tolist():
        ink[y - 1 : y + 2, x - 1 : x + 2] = True
