"""Turns shapes into a frame. Its pixels depend on those shapes alone."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image

from verletcli.checks.values import Size
from verletcli.drawing.colours import BLACK, CLEAR, WHITE, Colour
from verletcli.drawing.dots import backdrop
from verletcli.drawing.filling import paint_outlines
from verletcli.drawing.kinds import function_named, kind_of
from verletcli.drawing.pillow_core import image_on
from verletcli.drawing.shapes import Shape
from verletcli.drawing.shot import Shot
from verletcli.drawing.transform import IDENTITY, Transform
from verletcli.drawing.view import View
from verletcli.images.pixels import ALPHA_BITS, Pixels, from_image, packed


class Canvas(NamedTuple):
    """A field, drawn as large as fits in the middle of `size` pixels."""

    field: Size
    size: Size
    background: Colour
    dots: Colour = CLEAR

    @property
    def scale(self) -> float:
        return min(self.size[0] / self.field[0], self.size[1] / self.field[1])

    def draw(self, shapes: Sequence[Shape]) -> Pixels:
        return self.draw_shot(Shot(shapes))

    def draw_shot(self, shot: Shot) -> Pixels:
        if self.background[3]:
            return self._draw_on(self.background, self.dots, shot)
        pixels = self._draw_on(BLACK, CLEAR, shot)
        # A pixel is as transparent as it differs between the two. On black, its colour is
        # multiplied by its alpha, which is the mode "RGBa".
        on_white = self._draw_on(WHITE, CLEAR, shot)[..., 1]
        pixels[..., 3] -= np.maximum(on_white, pixels[..., 1]) - pixels[..., 1]
        del on_white
        return from_image(Image.frombuffer("RGBa", self.size, pixels, "raw", "RGBa", 0, 1))

    def _draw_on(self, background: Colour, dots: Colour, shot: Shot) -> Pixels:
        width, height = (max(1, int(side * self.scale + 0.5)) for side in self.field)
        view = View((width, height), self.scale, shot.transform)
        whole = backdrop(self.size, self._dot_grid(shot.transform), background, dots)
        left, top = (self.size[0] - width) // 2, (self.size[1] - height) // 2
        in_view = whole[top : top + height, left : left + width]
        pixels = np.ascontiguousarray(in_view)
        if shot.transform == IDENTITY:
            # Outlines that are filled together are quicker, and show no seams.
            _paint(pixels, [*shot.shapes, *shot.overlays], view)
        else:
            _paint(pixels, shot.shapes, view)
            _paint(pixels, shot.overlays, View(view.size, self.scale))
        if pixels is not in_view:
            in_view[:] = pixels
        return whole

    def _dot_grid(self, transform: Transform) -> Transform:
        """The dots belong to the world, and are laid out from where the field's middle starts."""
        middle = self.field[0] / 2, self.field[1] / 2
        x, y = transform.point(*middle)
        return Transform(transform.scale, (x - middle[0], y - middle[1])).scaled(self.scale)


def _paint(pixels: Pixels, shapes: Sequence[Shape], view: View) -> None:
    for painter, run in groupby(shapes, lambda shape: kind_of(shape).painter):
        if not painter:
            paint_outlines(pixels, list(run), view)
            continue
        for shape in run:
            function_named(painter)(image_on(pixels), shape, view)
        # To Pillow, the fourth byte is padding.
        packed(pixels)[:] |= ALPHA_BITS
