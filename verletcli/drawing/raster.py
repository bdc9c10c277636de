"""Turns shapes into a frame. Its pixels depend on those shapes alone."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, cast

from PIL import Image, ImageChops

from verletcli.checks.values import Size
from verletcli.drawing.colours import BLACK, CLEAR, WHITE, Colour
from verletcli.drawing.dots import Backdrop
from verletcli.drawing.outlines import is_plain, paint_faint_stroke, paint_outlines
from verletcli.drawing.pillow_core import opaque_pixels
from verletcli.drawing.scenery import paint_first_outlines
from verletcli.drawing.shapes import (
    Glyphs,
    Label,
    Liquid,
    Outlined,
    Picture,
    Shape,
    Sheet,
    Sprite,
    Stroke,
    Wash,
)
from verletcli.drawing.view import View
from verletcli.images.pixels import Pixels, from_image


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
            return opaque_pixels(self._draw_on(self.background, self.dots, shapes))
        on_black, on_white = (self._draw_on(backing, CLEAR, shapes) for backing in (BLACK, WHITE))
        # A pixel is as transparent as it differs between the two. On black, its colour is
        # multiplied by its alpha, which is the mode "RGBa".
        let_through = ImageChops.subtract(on_white.getchannel("G"), on_black.getchannel("G"))
        del on_white
        channels = (*on_black.split(), ImageChops.invert(let_through))
        return from_image(Image.merge("RGBa", channels))

    def _draw_on(self, background: Colour, dots: Colour, shapes: Sequence[Shape]) -> Image.Image:
        width, height = (max(1, int(side * self.scale + 0.5)) for side in self.field)
        view = View((width, height), self.scale)
        backdrop = _backdrop(self.size, view, background, dots)
        frame = backdrop.in_view()
        for index, (plain, run) in enumerate(groupby(shapes, lambda shape: is_plain(shape, view))):
            if plain and index == 0:
                paint_first_outlines(frame, cast("list[Outlined]", list(run)), view, backdrop)
            elif plain:
                paint_outlines(frame, cast("list[Outlined]", list(run)), view, None)
            else:
                for shape in run:
                    _paint_per_pixel(frame, shape, view)
        if view.size == self.size:
            return frame
        whole = backdrop.whole()
        whole.paste(frame, backdrop.corner)
        return whole


_backdrop = lru_cache(maxsize=2)(Backdrop)


def _paint_per_pixel(frame: Image.Image, shape: Shape, view: View) -> None:
    # Imported here because most boards need none of them, and start-up time counts.
    if isinstance(shape, Glyphs | Label):
        from verletcli.drawing.glyphs import paint_glyphs
        from verletcli.drawing.typesetting import label_glyphs

        paint_glyphs(frame, label_glyphs(shape) if isinstance(shape, Label) else shape, view)
    elif isinstance(shape, Sprite):
        from verletcli.drawing.sprites import paint_sprite

        paint_sprite(frame, shape, view)
    elif isinstance(shape, Stroke):
        paint_faint_stroke(frame, shape, view)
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
