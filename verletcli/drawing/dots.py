"""The background, with the faint grid of dots that is behind every board."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from verletcli.checks.values import Size
from verletcli.drawing.colours import Colour
from verletcli.drawing.pillow_core import Extent, paste
from verletcli.drawing.view import FINE, View
from verletcli.maths.portable import Floats, Indices, hypot

_PITCH = 32.0
_RADIUS = 1.5


class _Stretches(NamedTuple):
    """Along one side: where each dot starts and stops in the view, and which pixels are its own."""

    starts: list[int]
    stops: list[int]
    parts: list[slice]


class Backdrop:
    """A picture of `size` pixels, which has the `view` in its middle."""

    def __init__(self, size: Size, view: View, colour: Colour, dots: Colour) -> None:
        self.colour, self._size, self._view = colour, size, view
        self.corner = (size[0] - view.size[0]) // 2, (size[1] - view.size[1]) // 2
        (self._columns, dx), (self._rows, dy) = (
            _near_a_dot(length if dots[3] else 0, view.scale) for length in size
        )
        cover = np.clip(_RADIUS * view.scale + 0.5 - hypot(dx, dy[:, None]), 0, 1) * (dots[3] / 255)
        blended = colour[:3] + np.subtract(dots[:3], colour[:3]) * cover[..., None] + 0.5
        self._dots = blended.astype(np.uint8)

    def whole(self) -> Image.Image:
        if self._dots.size:
            return self._dotted.copy()
        return Image.new("RGB", self._size, self.colour[:3])

    def in_view(self) -> Image.Image:
        if self._dots.size:
            (left, top), (width, height) = self.corner, self._view.size
            return self._dotted.crop((left, top, left + width, top + height))
        return Image.new("RGB", self._view.size, self.colour[:3])

    def add_fine_dots(self, canvas: Image.Image, top: int, spans: Sequence[Extent]) -> None:
        """Puts those that touch the `spans` on a fine canvas that starts at the row `top`."""
        across, down = self._stretches
        lefts, rights, tops, bottoms = across.starts, across.stops, down.starts, down.stops
        for left, upper, right, lower in spans:
            for row in range(bisect_right(bottoms, upper), bisect_left(tops, lower)):
                first, last = (tops[row] - top) * FINE, (bottoms[row] - top) * FINE
                dots = self._fine_dots[row]
                for col in range(bisect_right(rights, left), bisect_left(lefts, right)):
                    paste(canvas, dots[col], (lefts[col] * FINE, first, rights[col] * FINE, last))

    @cached_property
    def _dotted(self) -> Image.Image:
        pixels = np.array(Image.new("RGB", self._size, self.colour[:3]))
        pixels[self._rows[:, None], self._columns] = self._dots
        return Image.fromarray(pixels)

    @cached_property
    def _stretches(self) -> tuple[_Stretches, _Stretches]:
        return _unbroken(self._columns - self.corner[0]), _unbroken(self._rows - self.corner[1])

    @cached_property
    def _fine_dots(self) -> list[list[Image.Image]]:
        alike: dict[tuple[tuple[int, ...], bytes], Image.Image] = {}

        def enlarged(rows: slice, columns: slice) -> Image.Image:
            dot = self._dots[rows, columns]
            if (key := (dot.shape, dot.tobytes())) not in alike:
                alike[key] = Image.fromarray(dot.repeat(FINE, axis=0).repeat(FINE, axis=1))
            return alike[key]

        across, down = self._stretches
        return [[enlarged(rows, columns) for columns in across.parts] for rows in down.parts]


def _near_a_dot(length: int, scale: float) -> tuple[Indices, Floats]:
    along = (np.arange(length) + 0.5 - length / 2) / (_PITCH * scale)
    offset = (along - np.floor(along) - 0.5) * (_PITCH * scale)
    near = np.flatnonzero(np.abs(offset) < _RADIUS * scale + 0.5)
    return near, offset[near]


def _unbroken(places: Indices) -> _Stretches:
    cuts = [0, *(np.flatnonzero(np.diff(places) > 1) + 1).tolist(), len(places)]
    parts = [slice(start, end) for start, end in pairwise(cuts) if end > start]
    starts, stops = ([int(places[part][end]) + abs(end) for part in parts] for end in (0, -1))
    return _Stretches(starts, stops, parts)
