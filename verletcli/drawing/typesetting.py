"""Measures text, and lays it out in lines."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from verletcli.drawing.shapes import Glyphs, Label

# From one line to the next, as a share of the size.
LEADING = 1.25


def text_size(text: str, size: float, font: Path | None = None) -> tuple[float, float]:
    """Returns the width and height of some text, as a `Label` draws it.

    Args:
        text: The text, which may have line breaks. Each line is 1.25 times the size high.
        size: The font size in field units.
        font: The `Path` of a TTF or OTF file, or None for the built-in font.
    """
    rows = [_edges(line, font) for line in text.split("\n")]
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
    printable = ("".join(c for c in line if c.isprintable() or c.isspace()) for line in lines)
    return "\n".join(" ".join(line.split()) for line in printable).strip().splitlines()


def wrapped(lines: Sequence[str], width: float, size: float, font: Path | None = None) -> list[str]:
    """Returns lines broken at their spaces to fit a width. A word that is wider is left whole.

    Args:
        lines: The lines to break.
        width: The most that a line may measure, in field units.
        size: The font size in field units.
        font: The `Path` of a TTF or OTF file, or None for the built-in font.
    """
    broken = []
    for line in lines:
        first, *rest = line.split(" ")
        broken.append(first)
        for word in rest:
            if text_size(f"{broken[-1]} {word}", size, font)[0] <= width:
                broken[-1] += f" {word}"
            else:
                broken.append(word)
    return broken


def label_glyphs(label: Label) -> Glyphs:
    x, y = np.asarray(label.at, dtype=np.float64)
    lines, before = label.text.split("\n"), {"left": 0, "centre": 0.5, "right": 1}[label.align]
    offsets = []
    for row, line in enumerate(lines):
        edges, down = _edges(line, label.font), (row - (len(lines) - 1) / 2) * LEADING
        middles = ((edges[n] + edges[n + 1]) / 2 for n in range(len(line)))
        offsets += [(round(middle - before * edges[-1], 6), down) for middle in middles]
    centres = np.array(offsets).reshape(-1, 2) * label.size + (x, y)
    return Glyphs("".join(lines), centres, label.size, label.colour, label.font)


def _edges(line: str, font: Path | None) -> list[float]:
    """Where each character starts and where the last one ends, at a size of 1."""
    # Imported here because the kit loads this module, and most boards have no text.
    from verletcli.drawing.fonts import EM, advances

    return [edge / EM for edge in accumulate(advances(line, font), initial=0)]
