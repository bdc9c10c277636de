"""The faint grid of dots behind every board."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.colours import Colour
from verletcli.images.pixels import Pixels, packed
from verletcli.maths.portable import Floats, Indices, hypot

_PITCH = 32.0
_RADIUS = 1.5


def add_dots(pixels: Pixels, scale: float, background: Colour, colour: Colour) -> None:
    """Puts them wherever the background still shows.

    That is far cheaper than drawing the scene over them, and they are too faint for a
    smoothed edge to show the difference.
    """
    where, dots = _dots(pixels.shape[:2], scale, background, colour)
    flat = packed(pixels).reshape(-1)
    bare = flat.take(where) == int.from_bytes(bytes(background), "little")
    flat[where[bare]] = dots[bare]


@lru_cache(maxsize=2)
def _dots(
    shape: tuple[int, int], scale: float, background: Colour, colour: Colour
) -> tuple[Indices, NDArray[np.uint32]]:
    pitch, radius = _PITCH * scale, _RADIUS * scale

    def near_a_dot(length: int) -> tuple[Indices, Floats]:
        along = (np.arange(length) + 0.5 - length / 2) / pitch
        offset = (along - np.floor(along) - 0.5) * pitch
        near = np.flatnonzero(np.abs(offset) < radius + 0.5)
        return near, offset[near]

    (rows, dy), (columns, dx) = map(near_a_dot, shape)
    cover = np.clip(radius + 0.5 - hypot(dx, dy[:, None]), 0, 1).reshape(-1, 1) * (colour[3] / 255)
    dots = background + np.subtract((*colour[:3], 255), background) * cover + 0.5
    return (rows[:, None] * shape[1] + columns).ravel(), dots.astype(np.uint8).view("<u4").ravel()
