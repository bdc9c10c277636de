"""The background, with the faint grid of dots that is behind every board."""

from functools import lru_cache

import numpy as np

from verletcli.checks.values import Size
from verletcli.drawing.colours import Colour
from verletcli.drawing.texels import Texels
from verletcli.drawing.transform import Transform
from verletcli.images.pixels import Pixels, packed
from verletcli.maths.portable import Floats, Indices, hypot

_PITCH = 32.0
_RADIUS = 1.5


def backdrop(size: Size, grid: Transform, colour: Colour, dots: Colour) -> Pixels:
    """An opaque frame to draw on. `grid` maps the dots to pixels from the frame's middle."""
    pixels = np.empty((size[1], size[0], 4), dtype=np.uint8)
    packed(pixels).fill(int.from_bytes((*colour[:3], 255), "little"))
    if dots[3]:
        places, colours = _dots(size, grid, colour, dots)
        packed(pixels).reshape(-1)[places] = colours
    return pixels


@lru_cache(maxsize=2)
def _dots(size: Size, grid: Transform, colour: Colour, dots: Colour) -> tuple[Indices, Texels]:
    scale = grid.scale
    columns, dx = _near_a_dot(size[0], scale, grid.shift[0])
    rows, dy = _near_a_dot(size[1], scale, grid.shift[1])
    cover = np.clip(_RADIUS * scale + 0.5 - hypot(dx, dy[:, None]), 0, 1) * (dots[3] / 255)
    change = (*np.subtract(dots[:3], colour[:3]), 0)
    blended = ((*colour[:3], 255) + cover[..., None] * change + 0.5).astype(np.uint8)
    return (rows[:, None] * size[0] + columns).ravel(), packed(blended).ravel()


def _near_a_dot(length: int, scale: float, shift: float) -> tuple[Indices, Floats]:
    along = (np.arange(length) + 0.5 - length / 2 - shift) / (_PITCH * scale)
    offset = (along - np.floor(along) - 0.5) * (_PITCH * scale)
    near = np.flatnonzero(np.abs(offset) < _RADIUS * scale + 0.5)
    return near, offset[near]
