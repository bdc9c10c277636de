"""The picture of each finding, taken while it happens."""

from fractions import Fraction
from typing import NamedTuple

from verletcli.checks.values import Box
from verletcli.images.pixels import Pixels, png_bytes, shrunk

_LONGEST_SIDE = 1280


class Still(NamedTuple):
    png: bytes
    # The part of the frame or page that it covers.
    view: Box
    time: Fraction


def still(pixels: Pixels, time: Fraction, offset: tuple[int, int] = (0, 0)) -> Still:
    """`offset` is how far a page is scrolled."""
    png = png_bytes(shrunk(pixels, _LONGEST_SIDE, _LONGEST_SIDE), effort=1)
    return Still(png, Box(*offset, *pixels.shape[1::-1]), time)


class Flicker:
    """Keeps the last two different frames, since in one half of a blink there is nothing to see."""

    def __init__(self) -> None:
        self._latest: list[tuple[Pixels, Fraction, tuple[int, int]]] = []

    def add(self, pixels: Pixels, time: Fraction, offset: tuple[int, int] = (0, 0)) -> None:
        if not self._latest or pixels is not self._latest[-1][0]:
            self._latest = [*self._latest[-1:], (pixels, time, offset)]

    def still(self) -> Still:
        """The one with more contrast."""
        return still(*max(self._latest, key=lambda frame: float(frame[0][::4, ::4].std())))
