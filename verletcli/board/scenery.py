"""Props that several boards share, so that they look like one family."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.board import Board
from verletcli.board.camera import seen_box
from verletcli.drawing.colours import mix, shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape
from verletcli.maths.geometry import pairs, unit_circle


def ground(board: Board, level: float) -> Iterator[Shape]:
    """Yields a floor across the `board`, from the y of `level` down.

    It is only a picture, and holds nothing up. Like all shapes, it is measured in pixels.
    """
    colour = board.colour["ground"]
    edge = mix(colour, board.colour["fixture"], 0.4)
    left, _, right, foot = seen_box(board)
    for top, bottom, fill in ((level, max(foot, level), colour), (level, level + 1.25, edge)):
        yield Polygon([(left, top), (right, top), (right, bottom), (left, bottom)], fill)


def shadows(board: Board, level: float, x: ArrayLike, width: ArrayLike, lift: ArrayLike) -> Shape:
    """Pools of shade on the ground, which shrink as what casts them is lifted.

    Args:
        board: The board that they are on.
        level: The y of the ground.
        x: The middle of each pool.
        width: The width of each, when what casts it is on the ground.
        lift: How far above the ground each thing is.
    """
    size = np.asarray(width) / (1 + np.maximum(np.asarray(lift), 0) / 130)
    centres = pairs(x, level + 9 * board.unit).reshape(-1, 1, 2)
    radii = pairs(size / 2, np.minimum(size / 9, 4.5 * board.unit)).reshape(-1, 1, 2)
    dark = board.colour["ground"][1] < 128
    return Polygon(
        centres + unit_circle(16) * radii, shade(board.colour["ground"], -0.1 - dark / 3)
    )


def rail(board: Board, start: ArrayLike, end: ArrayLike) -> Iterator[Shape]:
    """Yields a metal rail or pole on the `board`, from `start` to `end`, with a knob at each."""
    metal, unit = board.colour["fixture"], board.unit
    ends = np.array((start, end), dtype=np.float64)
    glint = ends - 1.4 * unit
    yield Line(
        (ends[0], glint[0]), (ends[1], glint[1]), (7 * unit, 1.6 * unit), (metal, shade(metal, 0.3))
    )
    yield Circle(ends, 7.5 * unit, metal)
    yield Circle(ends - 2 * unit, 2.4 * unit, shade(metal, 0.4))
