"""The rasteriser's entry point: a `Canvas` turns shapes into a frame.

It lays down the background and its grid of dots, and then hands each shape to its painter or
outliner. A frame's pixels depend on its shapes alone, so frames can be drawn in any order.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image

from verletcli.drawing.blending import Texels, image_on
from verletcli.drawing.colours import BLACK, CLEAR, WHITE, Colour
from verletcli.drawing.fill import paint_outlines
from verletcli.drawing.shapes import Shape, function_named, kind_of
from verletcli.drawing.view import IDENTITY, DisplayList, Transform, View
from verletcli.images.pixels import ALPHA_BITS, Pixels, from_image, packed
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.values import Size

# In field units.
_DOT_PITCH = 32.0
_DOT_RADIUS = 1.5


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
        return self.draw_list(DisplayList(shapes))

    def draw_list(self, display_list: DisplayList) -> Pixels:
        if self.background[3]:
            return self._draw_on(self.background, self.dots, display_list)
        pixels = self._draw_on(BLACK, CLEAR, display_list)
        # A pixel is as transparent as it differs between the two. On black, its colour is
        # multiplied by its alpha, which is the mode "RGBa".
        on_white = self._draw_on(WHITE, CLEAR, display_list)[..., 1]
        pixels[..., 3] -= np.maximum(on_white, pixels[..., 1]) - pixels[..., 1]
        del on_white
        return from_image(Image.frombuffer("RGBa", self.size, pixels, "raw", "RGBa", 0, 1))

    def _draw_on(self, background: Colour, dots: Colour, display_list: DisplayList) -> Pixels:
        width, height = (max(1, int(side * self.scale + 0.5)) for side in self.field)
        view = View((width, height), self.scale, display_list.transform)
        whole = _backdrop(self.size, self._dot_grid(display_list.transform), background, dots)
        left, top = (self.size[0] - width) // 2, (self.size[1] - height) // 2
        in_view = whole[top : top + height, left : left + width]
        pixels = np.ascontiguousarray(in_view)
        if display_list.transform == IDENTITY:
            # Outlines that are filled together are quicker, and show no seams.
            _paint(pixels, [*display_list.shapes, *display_list.overlays], view)
        else:
            _paint(pixels, display_list.shapes, view)
            _paint(pixels, display_list.overlays, View(view.size, self.scale))
        if pixels is not in_view:
            in_view[:] = pixels
        return whole

    def _dot_grid(self, transform: Transform) -> Transform:
        """The dots' transform. They move with the world, and start from the field's middle."""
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


def _backdrop(size: Size, grid: Transform, colour: Colour, dots: Colour) -> Pixels:
    """An opaque frame to draw on. `grid` maps the dots to pixels from the frame's middle."""
    pixels = np.empty((size[1], size[0], 4), dtype=np.uint8)
    packed(pixels).fill(int.from_bytes((*colour[:3], 255), "little"))
    if dots[3]:
        places, colours = _dots(size, grid, colour, dots)
        packed(pixels).reshape(-1)[places] = colours
    return pixels


@lru_cache(maxsize=2)
def _dots(size: Size, grid: Transform, colour: Colour, dots: Colour) -> tuple[Indices, Texels]:
    """The flat indexes of the pixels that the dots touch, and their colours."""
    scale = grid.scale
    columns, dx = _near_a_dot(size[0], scale, grid.shift[0])
    rows, dy = _near_a_dot(size[1], scale, grid.shift[1])
    cover = np.clip(_DOT_RADIUS * scale + 0.5 - hypot(dx, dy[:, None]), 0, 1) * (dots[3] / 255)
    change = (*np.subtract(dots[:3], colour[:3]), 0)
    blended = ((*colour[:3], 255) + cover[..., None] * change + 0.5).astype(np.uint8)
    return (rows[:, None] * size[0] + columns).ravel(), packed(blended).ravel()


def _near_a_dot(length: int, scale: float, shift: float) -> tuple[Indices, Floats]:
    """Along one side, the pixels that a dot can touch, and their offsets from its centre."""
    along = (np.arange(length) + 0.5 - length / 2 - shift) / (_DOT_PITCH * scale)
    offset = (along - np.floor(along) - 0.5) * (_DOT_PITCH * scale)
    near = np.flatnonzero(np.abs(offset) < _DOT_RADIUS * scale + 0.5)
    return near, offset[near]
