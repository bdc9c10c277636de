"""A page's captures as frames, with the pointer and the guides drawn on them."""

import math
from io import BytesIO

from PIL import Image

from verletcli.drawing.colours import BLACK, CLEAR, WHITE
from verletcli.drawing.overlays import guide_shapes, pointer_shapes
from verletcli.drawing.raster import Canvas
from verletcli.images.pixels import Pixels, from_image
from verletcli.options.source import Options
from verletcli.pointer.player import Pointer

_CURSOR_BOX = 64
_GREY = (128, 128, 128, 255)


def frame_of(png: bytes, pointer: Pointer, options: Options) -> Pixels:
    image, scale = Image.open(BytesIO(png)), float(options.scale)
    layers = []
    if options.guides:
        field = options.size or options.field
        guides = guide_shapes(field, {}, _GREY, _GREY)
        layers.append((Canvas(field, image.size, CLEAR), (0, 0), guides))
    if options.pointer and pointer.present:
        x, y = (math.floor(at) - _CURSOR_BOX // 2 for at in (pointer.x, pointer.y))
        cursor = pointer_shapes(pointer.x - x, pointer.y - y, pointer.pressed, BLACK, WHITE)
        side, corner = round(_CURSOR_BOX * scale), (round(x * scale), round(y * scale))
        layers.append((Canvas((_CURSOR_BOX, _CURSOR_BOX), (side, side), CLEAR), corner, cursor))
    composed: Image.Image = image
    for canvas, corner, shapes in layers:
        layer = Image.new("RGBA", image.size)
        layer.paste(Image.fromarray(canvas.draw(shapes)), corner)
        composed = Image.alpha_composite(composed.convert("RGBA"), layer)
    return from_image(composed)
