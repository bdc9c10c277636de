"""Meshes of common shapes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from verletcli.checks import limits
from verletcli.maths.geometry import pairs, unit_circle
from verletcli.maths.portable import spread
from verletcli.physics.mesh import Mesh

# How far the top links of a hanging mesh may stretch under its weight.
_TOP_STRETCH = 0.15


def chain(
    start: ArrayLike, end: ArrayLike, count: int, *, slack: float = 1.0, mass: float = 1.0
) -> Mesh:
    """`count` points in a line. Its links are `slack` times as long as the gaps."""
    _check_count(count, 2, count)
    (x0, y0), (x1, y1) = np.asarray(start, dtype=np.float64), np.asarray(end, dtype=np.float64)
    mesh = Mesh(pairs(spread(x0, x1, count), spread(y0, y1, count)), mass=mass)
    gap = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)) / (count - 1)
    mesh.link(np.arange(count - 1), np.arange(1, count), length=gap * slack)
    return mesh


def ring(centre: ArrayLike, radius: float, count: int) -> Mesh:
    """`count` points, clockwise on the screen from the right."""
    _check_count(count, 3, count)
    mesh = Mesh(unit_circle(count) * radius + np.asarray(centre, dtype=np.float64))
    numbers = np.arange(count)
    mesh.link(numbers, (numbers + 1) % count)
    return mesh


def grid(
    top_left: ArrayLike,
    bottom_right: ArrayLike,
    cols: int,
    rows: int,
    *,
    across: tuple[float, float] = (1.0, 1.0),
    down: tuple[float, float] = (1.0, 1.0),
) -> Mesh:
    """A sheet whose `points` are (rows, cols, 2), numbered row by row.

    Its `links` are those across and those down, each with the band given.
    """
    _check_count(min(cols, rows), 2, cols * rows)
    (left, top), (right, bottom) = np.asarray(top_left), np.asarray(bottom_right)
    mesh = Mesh(pairs(spread(left, right, cols), spread(top, bottom, rows)[:, None]))
    numbers = np.arange(cols * rows).reshape(rows, cols)
    mesh.link(numbers[:, :-1], numbers[:, 1:], band=across)
    mesh.link(numbers[:-1], numbers[1:], band=down)
    return mesh


def substeps_to_hold(count: int, length: float, pull: float, passes: int, dt: float) -> int:
    """Substeps for a line of `count` points, `length` long in all, to hang without stretching.

    Each pass takes back half of a link's stretch, and the top link must take back what
    `pull` moves all the points in a substep.
    """
    stretch = 2 * count * abs(pull) * dt * dt / passes / (length / (count - 1))
    return max(1, math.ceil(math.sqrt(stretch / _TOP_STRETCH)))


def _check_count(along_a_side: int, fewest: int, in_all: int) -> None:
    if along_a_side < fewest:
        raise ValueError(f"this shape needs at least {fewest} points along it")
    limits.refuse_over(in_all, limits.ELEMENTS, "points", "use fewer")
