"""The background, with the faint grid of dots that is behind every board."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

from verletcli.checks.values import Size
from verletcli.drawing.colours import Colour
from verletcli.drawing.pillow_core import Extent, paste
from verletcli.drawing.view import FINE, View
from verletcli.maths.portable import Floats, Indices, hypot

_PITCH = 32.0
_RADIUS = 1.5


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
        """Puts those that touch the `spans` on a fine canvas, whose first row is the view's `top`."""
        for first, last, row in self._fine_dots:
            if near := [span for span in spans if span[1] < last and span[3] > first]:
                start, end = min(span[0] for span in near), max(span[2] for span in near)
                upper, lower = (first - top) * FINE, (last - top) * FINE
                for left, right, dot in row:
                    if left < end and right > start:
                        paste(canvas, dot, (left * FINE, upper, right * FINE, lower))

    @cached_property
    def _dotted(self) -> Image.Image:
        pixels = np.array(Image.new("RGB", self._size, self.colour[:3]))
        pixels[self._rows[:, None], self._columns] = self._dots
        return Image.fromarray(pixels)

    @cached_property
    def _fine_dots(self) -> list[tuple[int, int, list[tuple[int, int, Image.Image]]]]:
        """Each row of dots, with its top and bottom in the view; and each dot, with its sides."""
        alike: dict[tuple[tuple[int, ...], bytes], Image.Image] = {}

        def enlarged(rows: slice, columns: slice) -> Image.Image:
            dot = self._dots[rows, columns]
            if (key := (dot.shape, dot.tobytes())) not in alike:
                alike[key] = Image.fromarray(dot.repeat(FINE, axis=0).repeat(FINE, axis=1))
            return alike[key]

        across = _stretches(self._columns - self.corner[0])
        return [
            (top, bottom, [(left, right, enlarged(rows, within)) for left, right, within in across])
            for top, bottom, rows in _stretches(self._rows - self.corner[1])
        ]


def _near_a_dot(length: int, scale: float) -> tuple[Indices, Floats]:
    along = (np.arange(length) + 0.5 - length / 2) / (_PITCH * scale)
    offset = (along - np.floor(along) - 0.5) * (_PITCH * scale)
    near = np.flatnonzero(np.abs(offset) < _RADIUS * scale + 0.5)
    return near, offset[near]


def _stretches(places: Indices) -> list[tuple[int, int, slice]]:
    """Where each unbroken run of them starts and stops, and which of them it is."""
    cuts = [0, *(np.flatnonzero(np.diff(places) > 1) + 1).tolist(), len(places)]
    return [
        (int(places[start]), int(places[end - 1]) + 1, slice(start, end))
        for start, end in zip(cuts, cuts[1:], strict=False)
        if end > start
    ]
