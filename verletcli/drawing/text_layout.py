"""Measures text, and lays it out in lines."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from verletcli.drawing.fonts import Font, ShapedCluster, key_of
from verletcli.drawing.shapes import Colours, Glyphs, Label
from verletcli.maths.portable import Floats

# From one line to the next, as a share of the size.
LEADING = 1.25
# They cannot be printed, but they join or part letters, or set the direction.
_SHAPING_MARKS = "\u200c\u200d\u200e\u200f\u061c\u2066\u2067\u2068\u2069"
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\u200e", "\u200f"


def text_size(text: str, size: float, font: Path | Font | None = None) -> tuple[float, float]:
    """Returns the width and height of some text, as a `Label` draws it.

    Args:
        text: The text, which may have line breaks. Each line is 1.25 times the size high.
        size: The font size in field units.
        font: The `Path` of a font file, a `Font`, or None for the built-in font.
    """
    rows = [_edges(_shaped(line, font)) for line in text.split("\n")]
    return max(edges[-1] for edges in rows) * size, len(rows) * LEADING * size


def typed_lines(text: str) -> list[str]:
    """Returns the lines of text that a user typed, with its accents composed and its spaces single.

    Args:
        text: The text. A backslash and an n break a line too, since shells make a real break hard
            to type; with the backslash doubled, they are shown. Blank lines at either end, and
            characters that cannot be printed, are dropped.
    """
    parts = unicodedata.normalize("NFC", text).split(r"\\n")
    lines = r"\n".join(part.replace(r"\n", "\n") for part in parts).splitlines()
    printable = ("".join(c for c in line if _is_typeset(c)) for line in lines)
    return "\n".join(" ".join(line.split()) for line in printable).strip().splitlines()


def wrapped(
    lines: str | Sequence[str], width: float, size: float, font: Path | Font | None = None
) -> list[str]:
    """Returns lines broken at their spaces to fit a width. A word that is wider is left whole.

    A piece that would read the other way by itself starts with an unseen mark of direction.

    Args:
        lines: The lines to break, or one string.
        width: The most that a line may measure, in field units.
        size: The font size in field units.
        font: The `Path` of a font file, a `Font`, or None for the built-in font.
    """
    rows = []
    for line in lines.split("\n") if isinstance(lines, str) else lines:
        first, *rest = line.split(" ")
        broken = [first]
        for word in rest:
            if text_size(f"{broken[-1]} {word}", size, font)[0] <= width:
                broken[-1] += f" {word}"
            else:
                broken.append(word)
        mark = _direction_mark(line)
        rows += [row if _direction_mark(row) == mark else mark + row for row in broken]
    return rows


def label_glyphs(label: Label) -> Glyphs:
    """A label, laid out as the `Glyphs` that draw it."""
    clusters, centres = typeset(label)
    colour: Colours = label.colour
    if np.ndim(colour) == 2 and len(colour) > 1:
        # There is one for each character, and a cluster takes that of its first.
        colour = np.asarray(colour)[[each.start for each in clusters]]
    return Glyphs([each.cluster for each in clusters], centres, label.size, colour, label.font)


def typeset(label: Label) -> tuple[list[ShapedCluster], Floats]:
    """The clusters of a label's lines, and their centres. Line breaks count as no character."""
    lines, before = label.text.split("\n"), {"left": 0, "centre": 0.5, "right": 1}[label.align]
    clusters: list[ShapedCluster] = []
    offsets, earlier = [], 0
    for row, line in enumerate(lines):
        own = _shaped(line, label.font)
        edges, down = _edges(own), (row - (len(lines) - 1) / 2) * LEADING
        middles = ((left + right) / 2 for left, right in pairwise(edges))
        offsets += [(round(middle - before * edges[-1], 6), down) for middle in middles]
        clusters += [each._replace(start=earlier + each.start) for each in own] if earlier else own
        earlier += len(line)
    x, y = np.asarray(label.at, dtype=np.float64)
    return clusters, np.array(offsets).reshape(-1, 2) * label.size + (x, y)


def _is_typeset(character: str) -> bool:
    return character.isprintable() or character.isspace() or character in _SHAPING_MARKS


def _direction_mark(line: str) -> str:
    """The mark for a line's direction: that of its first letter outside an isolate, or else LTR."""
    depth = 0
    for kind in map(unicodedata.bidirectional, line):
        depth = max(depth + (kind in ("LRI", "RLI", "FSI")) - (kind == "PDI"), 0)
        if not depth and kind in ("L", "R", "AL"):
            return _LEFT_TO_RIGHT if kind == "L" else _RIGHT_TO_LEFT
    return _LEFT_TO_RIGHT


def _shaped(line: str, font: Path | str | Font | None) -> Sequence[ShapedCluster]:
    # Imported here because every render loads this module, and most have no text.
    from verletcli.drawing.text_shaping import shaped

    return shaped(line, key_of(font))


def _edges(line: Sequence[ShapedCluster]) -> list[float]:
    """Where each cluster starts and where the last one ends, at a size of 1."""
    return list(accumulate((each.advance for each in line), initial=0.0))
