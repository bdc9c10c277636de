"""Paints an image with transparency, at any size and angle."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from verletcli.checks.values import Size
from verletcli.drawing.detail import texels_for
from verletcli.drawing.shapes import Sprite
from verletcli.drawing.turning import softened, texel_map, turned_extent
from verletcli.drawing.view import FINE, View
from verletcli.images.stills import read_still, svg_at
from verletcli.maths.portable import Floats, cos, sin

# In pixels. Anything smaller could not be seen.
_SMALLEST = 0.01


def placements(shape: Sprite) -> Floats:
    """A row for each copy: x, y, width, height and angle."""
    centres = np.asarray(shape.centre, dtype=np.float64).reshape(-1, 2)
    rows = np.empty((len(centres), 5))
    rows[:, :2], rows[:, 2:4], rows[:, 4] = centres, shape.size, shape.angle
    return rows


def paint_sprite(frame: Image.Image, shape: Sprite, view: View) -> None:
    modified, is_scalable = shape.file.stat().st_mtime_ns, bool(svg_at(shape.file))
    rows = placements(shape)
    boxes, angles = view.to_pixels.rows(rows[:, :4], 1).tolist(), rows[:, 4].tolist()
    for (x, y, width, height), angle in zip(boxes, angles, strict=True):
        if min(width, height) < _SMALLEST:
            continue
        drawn_at = texels_for(width, height) if is_scalable else None
        image, axis = _premultiplied(shape.file, modified, drawn_at), (cos(angle), sin(angle))
        # Its edge fades over a pixel, or over a texel where those are larger.
        halves = (width + width / image.width + 1) / 2, (height + height / image.height + 1) / 2
        left, top, right, bottom = turned_extent((x, y), halves, axis)
        left, top = max(left, 0), max(top, 0)
        right, bottom = min(right, frame.width), min(bottom, frame.height)
        if left >= right or top >= bottom:
            continue
        shrink = (_shrink(image.width, width), _shrink(image.height, height))
        wide, high = image.width / shrink[0], image.height / shrink[1]
        density = wide / width, high / height
        across, down = (min(max(int(texels + 0.5), 1), 2 * FINE) for texels in density)
        texture = _texture(shape.file, modified, drawn_at, shrink, across, down)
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


def _shrink(texels: int, pixels: float) -> int:
    """The whole factor that leaves at least FINE texels to a pixel, where there are that many."""
    return min(max(int(texels / (pixels * FINE)), 1), texels)


@lru_cache(maxsize=32)
def _premultiplied(file: Path, modified: int, drawn_at: Size | None) -> Image.Image:
    """So that the colour of a clear texel does not bleed into its neighbours."""
    pixels = svg.draw(drawn_at) if drawn_at and (svg := svg_at(file)) else read_still(file)
    return Image.fromarray(pixels).convert("RGBa")


@lru_cache(maxsize=64)
def _texture(
    file: Path,
    modified: int,
    drawn_at: Size | None,
    shrink: tuple[int, int],
    across: int,
    down: int,
) -> Image.Image:
    image = _premultiplied(file, modified, drawn_at)
    # Padded to whole boxes, since Pillow would give a part of one the weight of a whole.
    width, height = (side + -side % n for side, n in zip(image.size, shrink, strict=True))
    padded = image.crop((0, 0, width, height))
    texels = softened(np.asarray(padded.reduce(shrink)), across, down)
    return Image.frombytes("RGBa", texels.shape[1::-1], texels.tobytes())
