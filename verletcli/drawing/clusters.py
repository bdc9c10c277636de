"""Shaped text, as data."""

from typing import NamedTuple

from verletcli.drawing.fonts import FontKey


class Glyph(NamedTuple):
    """A font's glyph, with its origin in ems from the centre of its cluster."""

    font: FontKey
    number: int
    x: float
    y: float


Ink = tuple[Glyph, ...]


class Cluster:
    """What cannot be parted: a letter with its marks, a ligature or a conjunct.

    Its centre is half-way along its advance, and half-way up its line.
    """

    def __init__(self, text: str, ink: Ink) -> None:
        self.text, self._ink = text, ink

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cluster) and self._ink == other._ink


class Slot(NamedTuple):
    """A cluster in its line."""

    cluster: Cluster
    # The number of its first character.
    start: int
    # In ems.
    advance: float


def ink_of(cluster: Cluster) -> Ink:
    """The glyphs that draw anything."""
    return cluster._ink
