"""Props that several boards share, so that they look like one family."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from verletcli.drawing.colours import Colour, mix, shade, shades
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape
from verletcli.framework.board import Board
from verletcli.maths.geometry import pairs, rounded_box, turned, unit_circle
from verletcli.maths.portable import Floats
from verletcli.physics.solids import Solid

_QUADRANT = np.concatenate((unit_circle(32)[:9], np.zeros((1, 2))))


def ground(board: Board, level: float) -> Iterator[Shape]:
    colour = board.colour["ground"]
    edge = mix(colour, board.colour["fixture"], 0.4)
    for top, bottom, fill in ((level, board.height, colour), (level, level + 1.25, edge)):
        yield Polygon([(0, top), (board.width, top), (board.width, bottom), (0, bottom)], fill)


def shadows(board: Board, level: float, x: ArrayLike, width: ArrayLike, lift: ArrayLike) -> Shape:
    """Pools of shade on the ground, which shrink as what casts them is lifted."""
    size = np.asarray(width) / (1 + np.maximum(np.asarray(lift), 0) / 130)
    centres = pairs(x, level + 9 * board.unit).reshape(-1, 1, 2)
    radii = pairs(size / 2, np.minimum(size / 9, 4.5 * board.unit)).reshape(-1, 1, 2)
    dark = board.colour["ground"][1] < 128
    return Polygon(
        centres + unit_circle(16) * radii, shade(board.colour["ground"], -0.1 - dark / 3)
    )


def rod(board: Board, start: ArrayLike, end: ArrayLike, knobs: ArrayLike) -> Iterator[Shape]:
    metal, unit = board.colour["fixture"], board.unit
    ends = np.array((start, end), dtype=np.float64)
    glint = ends - 1.4 * unit
    yield Line(
        (ends[0], glint[0]), (ends[1], glint[1]), (7 * unit, 1.6 * unit), (metal, shade(metal, 0.3))
    )
    yield Circle(knobs, 7.5 * unit, metal)
    yield Circle(np.asarray(knobs) - 2 * unit, 2.4 * unit, shade(metal, 0.4))


def solid_shapes(
    bodies: Sequence[Solid],
    colours: Colour | Sequence[Colour],
    marks: Sequence[Colour] | None = None,
) -> Iterator[Shape]:
    """Quartered balls and boxes cut corner to corner: both show their spin."""
    paints = np.broadcast_to(np.array(colours, dtype=np.uint8).reshape(-1, 4), (len(bodies), 4))
    marks = marks or [shade(paint, 0.88) for paint in paints.tolist()]
    for is_round in (True, False):
        chosen = [index for index, solid in enumerate(bodies) if solid.round == is_round]
        if not chosen:
            continue
        group = [bodies[index] for index in chosen]
        fills = paints[chosen]
        poses = np.array([(s.x, s.y, s.half_width, s.half_height, *s.axis()) for s in group])
        centre, half = poses[:, :2], poses[:, 2:4]

        def placed(outline: Floats, poses: Floats = poses) -> Floats:
            return turned(outline, poses[:, 4:5], poses[:, 5:]) + poses[:, None, :2]

        if is_round:
            radius = half[:, 0]
            quadrant = _QUADRANT * (radius * 0.86)[:, None, None]
            yield Circle(centre, radius, fills)
            yield Polygon(
                np.concatenate((placed(quadrant), placed(-quadrant))),
                [marks[i] for i in chosen] * 2,
            )
            yield Circle(centre, radius * 0.24, fills)
        else:
            rim = half.min(axis=1)[:, None] * 0.3
            corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (half - rim)[:, None]
            outlines = [rounded_box(w, h, min(w, h) * 0.22) for w, h in half.tolist()]
            yield Polygon(placed(np.array(outlines)), fills)
            yield Polygon(placed(corners), shades(fills, -0.14))
            yield Polygon(placed(corners[:, [0, 1, 3]]), shades(fills, 0.42))
