"""Draws shapes on a small field, and measures the result."""

import math

import numpy as np

from verletcli.drawing.raster import Canvas

BLACK, WHITE, FAINT = (0, 0, 0, 255), (255, 255, 255, 255), (255, 255, 255, 102)
RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def drawn(*shapes, scale=1, background=BLACK, dots=CLEAR):
    return Canvas((100, 100), (int(100 * scale),) * 2, background, dots).draw(shapes)


def area(shape, scale=1):
    return drawn(shape, scale=scale)[..., 0].sum() / 255 / scale**2


def placings():
    """Centres and directions."""
    for x, y, turn in np.random.default_rng(0).random((16, 3)):
        yield np.array((50 + x, 50 + y)), np.array((math.cos(7 * turn), math.sin(7 * turn)))


def ink(*shapes, scale=1):
    return drawn(*shapes, scale=scale)[..., 0] / 255


def centre(cover):
    rows, columns = np.indices(cover.shape) + 0.5
    return np.array([np.average(columns, weights=cover), np.average(rows, weights=cover)])


def turned(offset, angle):
    c, s = math.cos(angle), math.sin(angle)
    return np.array([offset[0] * c - offset[1] * s, offset[0] * s + offset[1] * c])
