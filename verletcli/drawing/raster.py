"""Turns shapes into a frame. Its pixels depend on those shapes alone."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np
from PIL import Image

from verletcli.checks.values import Size
from verletcli.drawing.colours import BLACK, CLEAR, WHITE, Colour
from verletcli.drawing.dots import backdrop
from verletcli.drawing.filling import paint_outlines
from verletcli.drawing.pillow_core import image_on
from verletcli.drawing.shapes import (
    Glyphs,
    Label,
    Liquid,
    Outlined,
    Picture,
    Shape,
    Sheet,
    Sprite,
    Wash,
)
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
        if self.background[3]:
            return self._draw_on(self.background, self.dots, shapes)
        pixels = self._draw_on(BLACK, CLEAR, shapes)
        # A pixel is as transparent as it differs between the two. On black, its colour is
        # multiplied by its alpha, which is the mode "RGBa".
        on_white = self._draw_on(WHITE, CLEAR, shapes)[..., 1]
        pixels[..., 3] -= np.maximum(on_white, pixels[..., 1]) - pixels[..., 1]
        del on_white
        return from_image(Image.frombuffer("RGBa", self.size, pixels, "raw", "RGBa", 0, 1))

    def _draw_on(self, background: Colour, dots: Colour, shapes: Sequence[Shape]) -> Pixels:
        width, height = (max(1, int(side * self.scale + 0.5)) for side in self.field)
        view = View((width, height), self.scale)
        whole = backdrop(self.size, self.scale, background, dots)
        left, top = (self.size[0] - width) // 2, (self.size[1] - height) // 2
        in_view = whole[top : top + height, left : left + width]
        pixels = np.ascontiguousarray(in_view)
        for is_outlined, run in groupby(shapes, lambda shape: isinstance(shape, Outlined)):
            if is_outlined:
                paint_outlines(pixels, cast("list[Outlined]", list(run)), view)
                continue
            for shape in run:
                _paint_per_pixel(image_on(pixels), shape, view)
            # To Pillow, the fourth byte is padding.
            packed(pixels)[:] |= ALPHA_BITS
        if pixels is not in_view:
            in_view[:] = pixels
        return whole


def _paint_per_pixel(frame: Image.Image, shape: Shape, view: View) -> None:
    # Imported here because most boards need none of them, and start-up time counts.
    if isinstance(shape, Glyphs | Label):
        from verletcli.drawing.glyphs import paint_glyphs
        from verletcli.drawing.typesetting import label_glyphs

        paint_glyphs(frame, label_glyphs(shape) if isinstance(shape, Label) else shape, view)
    elif isinstance(shape, Sprite):
        from verletcli.drawing.sprites import paint_sprite

        paint_sprite(frame, shape, view)
    elif isinstance(shape, Sheet):
        from verletcli.drawing.patches import paint_sheet

        paint_sheet(frame, shape, view)
    elif isinstance(shape, Wash):
        from verletcli.drawing.water import paint_wash

        paint_wash(frame, shape, view)
    elif isinstance(shape, Liquid):
        from verletcli.drawing.liquid import paint_liquid

        paint_liquid(frame, shape, view)
    elif isinstance(shape, Picture):
        from verletcli.drawing.picture import paint_picture

        paint_picture(frame, shape, view)
