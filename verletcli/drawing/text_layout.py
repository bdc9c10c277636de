"""Measures text, and lays it out in lines."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from verletcli.drawing.fonts import FontLike, ShapedCluster, key_of
from verletcli.drawing.shapes import Colours, Glyphs, Label
from verletcli.maths.portable import Floats

# From one line to the next, as a share of the size.
LEADING = 1.25
# They cannot be printed, but they join or part letters, or set the direction.
_SHAPING_MARKS = "\u200c\u200d\u200e\u200f\u061c\u2066\u2067\u2068\u2069"
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = "\u200e", "\u200f"
# Latin letters, with their punctuation.
_LATIN = re.compile("[\0-\u024f\u1e00-\u1eff\u2018-\u201f\u2026]*")
# Among them, a line breaks only after spaces or a word's hyphen, so that m/s stays whole.
_LATIN_BREAK = re.compile(r"(?<= )(?![ !?:;])|(?<=[^\W\d]{2}-)(?=[^\W\d]{2})")


def text_size(text: str, size: float, font: FontLike = None) -> tuple[float, float]:
    """Returns the width and height of some text, as a `Label` draws it.

    Args:
        text: The text, which may have line breaks. Each line is 1.25 times the size high.
        size: The font size in field units.
        font: The `Path` of a font file, a `Font`, a list of those to try in order, or None for the
            built-in font.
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
    lines: str | Sequence[str], width: float, size: float, font: FontLike = None
) -> list[str]:
    """Returns lines broken to fit a width. A word that is wider is left whole.

    They break by Unicode's rules: at spaces, after hyphens, and between the characters of Chinese
    and Japanese. A piece that would read the other way by itself starts with an unseen mark of
    direction.

    Among Latin characters only a space or a word's hyphen breaks a line, so `m/s` stays whole.
    Thai, Lao and Khmer need a dictionary to find their words, and break only at spaces.

    Args:
        lines: The lines to break, or one string.
        width: The most that a line may measure, in field units.
        size: The font size in field units.
        font: The `Path` of a font file, a `Font`, a list of those to try in order, or None for the
            built-in font.
    """
    rows = []
    for line in lines.split("\n") if isinstance(lines, str) else lines:
        first, *rest = unbreakable_pieces(line)
        broken = [first]
        for piece in rest:
            if text_size((broken[-1] + piece).rstrip(" "), size, font)[0] <= width:
                broken[-1] += piece
            else:
                broken[-1:] = broken[-1].rstrip(" "), piece
        mark = _direction_mark(line)
        rows += [row if _direction_mark(row) == mark else mark + row for row in broken]
    return rows


def unbreakable_pieces(line: str) -> list[str]:
    """Returns a line in pieces, split wherever `wrapped` may break it.

    Args:
        line: One line of text. Its spaces stay at the ends of the pieces.
    """
    return [line[start:stop] for start, stop in pairwise((0, *_breaks(line), len(line)))]


@lru_cache(maxsize=64)
def _breaks(line: str) -> list[int]:
    """Where a line may break inside, by Unicode's annex 14."""
    breaks = {found.start() for found in _LATIN_BREAK.finditer(line)}
    if not _LATIN.fullmatch(line):
        # It is slow to import, and has no say between two Latin characters.
        from uniseg.linebreak import line_break_boundaries  # type: ignore[import-untyped]

        breaks = {at for at in breaks if _LATIN.fullmatch(line, at - 1, at + 1)} | {
            at for at in line_break_boundaries(line) if not _LATIN.fullmatch(line, at - 1, at + 1)
        }
    return sorted(breaks - {0, len(line)})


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


def _shaped(line: str, font: FontLike) -> Sequence[ShapedCluster]:
    # Imported here because every render loads this module, and most have no text.
    from verletcli.drawing.text_shaping import shaped

    return shaped(line, key_of(font))


def _edges(line: Sequence[ShapedCluster]) -> list[float]:
    """Where each cluster starts and where the last one ends, at a size of 1."""
    return list(accumulate((each.advance for each in line), initial=0.0))
