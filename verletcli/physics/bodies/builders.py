"""Meshes of common shapes."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from verletcli.checks import limits
from verletcli.maths.geometry import pairs, unit_circle
from verletcli.maths.portable import spread
from verletcli.physics.bodies.mesh import Fabric, Mesh


def chain(
    start: ArrayLike,
    end: ArrayLike,
    count: int,
    *,
    slack: float = 1.0,
    mass: float = 1.0,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A line of points, each linked to the next.

    Args:
        start: The (x, y) of the first point.
        end: The (x, y) of the last.
        count: How many points it has.
        slack: How many times longer its links are than the gaps that they start across.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 2, count)
    (x0, y0), (x1, y1) = np.asarray(start, dtype=np.float64), np.asarray(end, dtype=np.float64)
    mesh = Mesh(pairs(spread(x0, x1, count), spread(y0, y1, count)), mass=mass, **fabric)
    gap = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)) / (count - 1)
    mesh.link(np.arange(count - 1), np.arange(1, count), length=gap * slack)
    return mesh


def ring(
    centre: ArrayLike, radius: float, count: int, *, mass: float = 1.0, **fabric: Unpack[Fabric]
) -> Mesh:
    """A closed loop of points. With a `pressure`, it is a soft body.

    Args:
        centre: The (x, y) of its middle.
        radius: Its radius.
        count: How many points it has. They run clockwise on the screen, from the right.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 3, count)
    points = unit_circle(count) * radius + np.asarray(centre, dtype=np.float64)
    mesh, numbers = Mesh(points, mass=mass, **fabric), np.arange(count)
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
    mass: float = 1.0,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A sheet whose `points` are (rows, cols, 2), numbered row by row.

    Args:
        top_left: The (x, y) of its first point.
        bottom_right: The (x, y) of its last.
        cols: How many points it has across.
        rows: How many points it has down.
        across: The band of the links across, as for `Mesh.link`. They are its `links[0]`.
        down: The band of the links down, which are its `links[1]`.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(min(cols, rows), 2, cols * rows)
    if fabric.get("self_collision"):
        raise ValueError("only a chain or a ring can collide with itself, and not a grid")
    (left, top), (right, bottom) = np.asarray(top_left), np.asarray(bottom_right)
    points = pairs(spread(left, right, cols), spread(top, bottom, rows)[:, None])
    mesh, numbers = Mesh(points, mass=mass, **fabric), np.arange(cols * rows).reshape(rows, cols)
    mesh.link(numbers[:, :-1], numbers[:, 1:], band=across)
    mesh.link(numbers[:-1], numbers[1:], band=down)
    return mesh


def _check_count(along_a_side: int, fewest: int, in_all: int) -> None:
    if along_a_side < fewest:
        raise ValueError(f"this shape needs at least {fewest} points along it")
    limits.refuse_over(in_all, limits.ELEMENTS, "points", "use fewer")
