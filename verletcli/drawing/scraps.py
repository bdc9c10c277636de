"""Paints a `Scrap`, which is a piece of a picture that is turned or bent."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from verletcli.drawing.artwork import drawn
from verletcli.drawing.colours import CLEAR
from verletcli.drawing.detail import rounded_up, texels_a_pixel
from verletcli.drawing.pillow_core import layer_on
from verletcli.drawing.shapes import Scrap, Sheet
from verletcli.drawing.sheets import paint_surface
from verletcli.drawing.stencil import Stencil
from verletcli.drawing.surfaces import Textured
from verletcli.drawing.texels import Texels
from verletcli.drawing.turning import exactly_sampled, softened
from verletcli.drawing.view import FINE, View
from verletcli.maths.portable import Floats

# In pixels to a cell of the stencil. Anything smaller could not be seen.
_SMALLEST = 1e-4


class Texture(NamedTuple):
    texels: Texels
    # Where the stencil's box lies in it.
    left: float
    top: float
    width: float
    height: float


def paint_scrap(frame: Image.Image, shape: Scrap, view: View) -> None:
    if (pixels_a_cell := shape.size * view.scale / shape.stencil.width) < _SMALLEST:
        return
    texture, grid = _texture(shape.stencil, rounded_up(pixels_a_cell)), np.asarray(shape.grid)
    if grid.shape[:2] == (2, 2):
        _paint_flat(frame, texture, view.enlarged(grid), view)
    else:
        texels, left, top, width, height = texture
        surface = Textured(texels, 256 * left - 128, 256 * top - 128, 256 * width, 256 * height)
        paint_surface(frame, Sheet(grid, CLEAR), surface, view)


def _paint_flat(frame: Image.Image, texture: Texture, fine: Floats, view: View) -> None:
    (x, y), corner = (fine[0, 0] / FINE).tolist(), fine[0, 0]
    (ax, ay), (bx, by) = (((end - corner) / FINE).tolist() for end in (fine[0, 1], fine[1, 0]))
    box = view.box_around(np.floor(fine), margin=1)
    if not box or abs(area := ax * by - ay * bx) < 1e-6:
        return
    x, y, across, down = x - box[0], y - box[1], texture.width / area, texture.height / area
    xx, xy, yx, yy = by * across, -bx * across, -ay * down, ax * down
    matrix = xx, xy, texture.left - xx * x - xy * y, yx, yy, texture.top - yx * x - yy * y
    patch = layer_on(texture.texels).transform(
        (box[2] - box[0], box[3] - box[1]),
        Image.Transform.AFFINE,
        exactly_sampled(matrix),
        Image.Resampling.BILINEAR,
    )
    frame.paste(patch, box[:2], patch)


@lru_cache(maxsize=1024)
def _texture(stencil: Stencil, pixels_a_cell: float) -> Texture:
    artwork, shown = stencil.artwork, pixels_a_cell * stencil.scale
    wanted = shown * texels_a_pixel(artwork.width * shown, artwork.height * shown)
    pixels, scale = drawn(artwork, wanted)
    density = scale / stencil.scale
    left, top = math.floor(stencil.left * density), math.floor(stencil.top * density)
    right = math.ceil((stencil.left + stencil.width) * density)
    pixels = pixels[top : math.ceil((stencil.top + stencil.height) * density), left:right]
    # The middle of each texel, in cells.
    x = (np.arange(pixels.shape[1]) + left + 0.5) / density
    y = (np.arange(pixels.shape[0]) + top + 0.5) / density
    columns = (x - stencil.left).astype(np.intp).clip(0, stencil.width - 1)
    rows = (y - stencil.top).astype(np.intp).clip(0, stencil.height - 1)
    share = stencil.mask[rows][:, columns] * np.uint16(256)
    for side in stencil.cuts:
        inside = np.clip(side.depth(x, y[:, None]) * density + 0.5, 0, 1)
        share = np.minimum(share, (inside * 256).astype(np.uint16))
    blur = min(max(int(scale / shown + 0.5), 1), 2 * FINE)
    texels = softened((pixels * share[..., None] >> 8).astype(np.uint8), blur, blur)
    return Texture(
        texels.view("<u4")[..., 0],
        stencil.left * density - left + (blur + 1) / 2,
        stencil.top * density - top + (blur + 1) / 2,
        stencil.width * density,
        stencil.height * density,
    )
