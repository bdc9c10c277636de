"""Discs of the right area, from figures that Pillow can only size in whole fine pixels."""

from functools import cache, lru_cache

import numpy as np
from PIL import Image

from verletcli.drawing.pillow_core import Stencil, stencil
from verletcli.drawing.view import Integers
from verletcli.maths.portable import PI, Floats

# Up to this radius in fine pixels, a disc is stamped, with just as many pixels as its area.
LARGEST_STAMP = 14
# Pillow's ellipse has the area of one that is this much narrower than its box.
_SHORTFALL = 0.1


def ellipse_boxes(discs: Floats) -> Integers:
    """For each x, y and radius, the first and last fine pixels of an ellipse with that area.

    It is sized apart from its place, so that a moving circle does not change shape. It may be one
    fine pixel wider than it is tall, which halves the steps between areas.
    """
    size = np.floor(2 * discs[:, 2:] + (_SHORTFALL + 0.75, _SHORTFALL + 0.25))
    corner = np.floor(discs[:, :2] - size / 2 + 0.5)
    return np.concatenate((corner, corner + size - 1), axis=1).astype(np.int64)


def stamp_boxes(discs: Floats) -> tuple[Integers, Integers]:
    """As `ellipse_boxes`, for the stamps of small discs; and the area of each."""
    areas = (PI * discs[:, 2] * discs[:, 2] + 0.5).astype(np.int64)
    centres, reach = np.floor(discs[:, :2] + 0.5).astype(np.int64), _reaches()[areas, None]
    return np.concatenate((centres - reach, centres + reach - 1), axis=1), areas


@lru_cache(maxsize=4096)
def stamp(area: int, opacity: int) -> Stencil:
    """The `area` pixels that are nearest its middle."""
    margin = LARGEST_STAMP + 1 - int(_reaches()[area])
    ranks = _ranks()[margin : -margin or None, margin : -margin or None]
    return stencil(Image.fromarray((ranks < area) * np.uint8(opacity)).copy())


@cache
def _ranks() -> Integers:
    """Each pixel's place in the order of distance. Opposite pixels follow each other."""
    x = np.arange(-LARGEST_STAMP - 1, LARGEST_STAMP + 1) * 2 + 1
    y = x[:, None]
    order = np.lexsort([key.ravel() for key in (x * y, np.abs(x + 0 * y), x * x + y * y)])
    return order.argsort().reshape(len(x), len(x))


@cache
def _reaches() -> Integers:
    """For each area, half the side of the square that holds its pixels."""
    out = np.abs(np.arange(-LARGEST_STAMP - 1, LARGEST_STAMP + 1) * 2 + 1) // 2 + 1
    in_order = np.maximum(out, out[:, None]).ravel()[_ranks().ravel().argsort()]
    return np.maximum.accumulate(np.append(1, in_order))
