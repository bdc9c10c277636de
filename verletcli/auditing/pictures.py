"""The picture of each finding: of the frames in which it happens, the one that shows it best."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from verletcli.images.pixels import Mask, Pixels, difference, png_bytes, shrunk
from verletcli.values import Box

_LONGEST_SIDE = 1280
# A thing is pictured again when it shows this many times as well.
CLEARER_BY = 1.5


class Still(NamedTuple):
    """A finding's picture, as a PNG."""

    png: bytes
    # The part of the frame or page that it covers.
    view: Box
    time: Fraction

    def scrolled_to(self, offset: tuple[int, int]) -> "Still":
        """The same picture placed at `offset`, for something that is fixed in the viewport."""
        return self._replace(view=Box(*offset, self.view.width, self.view.height))


class Frame:
    """A frame's pixels and time. `offset` is how far a page was scrolled."""

    def __init__(self, pixels: Pixels, time: Fraction, offset: tuple[int, int] = (0, 0)) -> None:
        self.pixels, self.time = pixels, time
        self.view = Box(*offset, pixels.shape[1], pixels.shape[0])

    @cached_property
    def still(self) -> Still:
        png = png_bytes(shrunk(self.pixels, _LONGEST_SIDE, _LONGEST_SIDE), effort=1)
        return Still(png, self.view, self.time)


class Candidate(NamedTuple):
    """A frame that might be a finding's picture."""

    frame: Frame
    # How well the thing shows in it.
    contrast: float


class BestStill:
    """Keeps the clearest of the frames that it is offered, as a PNG, which is much smaller."""

    def __init__(self) -> None:
        self.still: Still | None = None
        self.contrast = 0.0

    def offer(self, candidate: Candidate | None) -> None:
        if candidate and (not self.still or candidate.contrast > CLEARER_BY * self.contrast):
            self.still, self.contrast = candidate.frame.still, candidate.contrast


def clearest(frames: Iterable[Frame], changed: Mask) -> Candidate:
    """Chooses, of the frames on each side of a change, the one with the changed thing in it.

    Where it is present there is an edge round the changed pixels. Where it is absent the background
    runs on unbroken, whatever its colours.
    """
    outline = None if changed.all() else changed
    candidates = (Candidate(frame, _edges(frame.pixels, outline)) for frame in frames)
    return max(candidates, key=lambda candidate: candidate.contrast)


def showing(frame: Frame, box: Box, opacity: float) -> Candidate | None:
    """Rates a frame as the picture of an element in `box`. It is None if that is out of view."""
    x, y, width, height = box.moved(-frame.view.x, -frame.view.y)
    if min(x + width, y + height, frame.view.width - x, frame.view.height - y) <= 0:
        return None
    around = frame.pixels[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    return Candidate(frame, opacity * _edges(around, None))


def _edges(pixels: Pixels, outline: Mask | None) -> float:
    """The differences between neighbouring pixels added up: all, or those across a mask's edge."""
    # Of two flat pictures, the lighter looks less like an empty one.
    total = float(pixels[0, 0, :3].mean()) / 255
    for first, second in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        pairs = ... if outline is None else np.nonzero(outline[first] != outline[second])
        if (these := pixels[first][pairs]).size:
            total += int(difference(these, pixels[second][pairs]).sum())
    return total
