"""Paints images with transparency: a whole `Sprite`, or an `ImageFragment` of a cut-out picture."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from verletcli.drawing.affine import (
    box_filtered,
    exactly_sampled,
    rotated_extent,
    rounded_up,
    texel_map,
    texels_a_pixel,
    texels_for,
)
from verletcli.drawing.artwork import Stencil, drawn
from verletcli.drawing.blending import Texels, layer_on
from verletcli.drawing.colours import CLEAR
from verletcli.drawing.shapes import ImageFragment, Sheet, Sprite
from verletcli.drawing.textures import TextureSurface, paint_surface
from verletcli.drawing.view import FINE, View
from verletcli.images.image_files import read_still, svg_at
from verletcli.maths.portable import Floats, cos, sin
from verletcli.values import Size

# In pixels. Anything smaller could not be seen.
_SMALLEST = 0.01

# In pixels to a cell of the stencil. Anything smaller could not be seen.
_SMALLEST_SCALE = 1e-4


class _FragmentTexture(NamedTuple):
    texels: Texels
    # Where the stencil's box lies in it.
    left: float
    top: float
    width: float
    height: float


def paint_sprite(frame: Image.Image, shape: Sprite, view: View) -> None:
    file = Path(shape.file)
    modified, is_scalable = file.stat().st_mtime_ns, bool(svg_at(file))
    rows = placements(shape)
    boxes, angles = view.to_pixels.rows(rows[:, :4], 1).tolist(), rows[:, 4].tolist()
    for (x, y, width, height), angle in zip(boxes, angles, strict=True):
        if min(width, height) < _SMALLEST:
            continue
        drawn_at = texels_for(width, height) if is_scalable else None
        image, axis = _premultiplied(file, modified, drawn_at), (cos(angle), sin(angle))
        # Its edge fades over a pixel, or over a texel where those are larger.
        halves = (width + width / image.width + 1) / 2, (height + height / image.height + 1) / 2
        left, top, right, bottom = rotated_extent((x, y), halves, axis)
        left, top = max(left, 0), max(top, 0)
        right, bottom = min(right, frame.width), min(bottom, frame.height)
        if left >= right or top >= bottom:
            continue
        shrink = (_shrink(image.width, width), _shrink(image.height, height))
        wide, high = image.width / shrink[0], image.height / shrink[1]
        density = wide / width, high / height
        across, down = (min(max(int(texels + 0.5), 1), 2 * FINE) for texels in density)
        texture = _sprite_texture(file, modified, drawn_at, shrink, across, down)
        pivot = (wide + across + 1) / 2, (high + down + 1) / 2
        patch = texture.transform(
            (right - left, bottom - top),
            Image.Transform.AFFINE,
            texel_map(pivot, (x - left, y - top), axis, density),
            Image.Resampling.BILINEAR,
        )
        *colour, alpha = patch.split()
        behind = frame.crop((left, top, right, bottom))
        behind.paste((0, 0, 0), mask=alpha)
        frame.paste(ImageChops.add(behind, Image.merge("RGB", colour)), (left, top))


def paint_image_fragment(frame: Image.Image, shape: ImageFragment, view: View) -> None:
    """Maps a 2x2 grid affinely, and bends any larger one as a sheet."""
    if (pixels_a_cell := shape.size * view.scale / shape.stencil.width) < _SMALLEST_SCALE:
        return
    texture, grid = (
        _fragment_texture(shape.stencil, rounded_up(pixels_a_cell)),
        np.asarray(shape.grid),
    )
    if grid.shape[:2] == (2, 2):
        _paint_parallelogram(frame, texture, view.enlarged(grid), view)
    else:
        texels, left, top, width, height = texture
        surface = TextureSurface(
            texels, 256 * left - 128, 256 * top - 128, 256 * width, 256 * height
        )
        paint_surface(frame, Sheet(grid, CLEAR), surface, view)


def placements(shape: Sprite) -> Floats:
    """A row for each copy: x, y, width, height and angle."""
    centres = np.asarray(shape.centre, dtype=np.float64).reshape(-1, 2)
    rows = np.empty((len(centres), 5))
    rows[:, :2], rows[:, 2:4], rows[:, 4] = centres, shape.size, shape.angle
    return rows


def _shrink(texels: int, pixels: float) -> int:
    """The whole factor that leaves at least FINE texels to a pixel, where there are that many."""
    return min(max(int(texels / (pixels * FINE)), 1), texels)


@lru_cache(maxsize=32)
def _premultiplied(file: Path, modified: int, drawn_at: Size | None) -> Image.Image:
    """The image, premultiplied so that a clear texel's colour does not bleed into others."""
    pixels = svg.draw(drawn_at) if drawn_at and (svg := svg_at(file)) else read_still(file)
    return Image.fromarray(pixels).convert("RGBa")


@lru_cache(maxsize=64)
def _sprite_texture(
    file: Path,
    modified: int,
    drawn_at: Size | None,
    shrink: tuple[int, int],
    across: int,
    down: int,
) -> Image.Image:
    """The image, shrunk by whole factors and box-filtered for bilinear sampling."""
    image = _premultiplied(file, modified, drawn_at)
    # Padded to whole boxes, since Pillow would give a part of one the weight of a whole.
    width, height = (side + -side % n for side, n in zip(image.size, shrink, strict=True))
    padded = image.crop((0, 0, width, height))
    texels = box_filtered(np.asarray(padded.reduce(shrink)), across, down)
    return Image.frombytes("RGBa", texels.shape[1::-1], texels.tobytes())


def _paint_parallelogram(
    frame: Image.Image, texture: _FragmentTexture, fine: Floats, view: View
) -> None:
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
def _fragment_texture(stencil: Stencil, pixels_a_cell: float) -> _FragmentTexture:
    """The artwork inside a stencil, box-filtered for the scale at which it is shown."""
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
    texels = box_filtered((pixels * share[..., None] >> 8).astype(np.uint8), blur, blur)
    return _FragmentTexture(
        texels.view("<u4")[..., 0],
        stencil.left * density - left + (blur + 1) / 2,
        stencil.top * density - top + (blur + 1) / 2,
        stencil.width * density,
        stencil.height * density,
    )
