"""A glyph's outline, as rings of points. They may overlap, and are filled by their winding."""

import math
from functools import lru_cache

import numpy as np

from verletcli.drawing.clusters import Ink
from verletcli.drawing.faces import face_of
from verletcli.drawing.fonts import FontKey
from verletcli.maths.portable import Floats

Point = tuple[float, float]
# In pixels: how far a straight piece may stray from its curve.
_FLATNESS = 0.02
_FEWEST_PIECES, _MOST_PIECES = 2, 256


def rings_of(ink: Ink, size: float) -> list[Floats]:
    """From the cluster's centre, for type that is `size` pixels high."""
    # Rounded up to a power of two, so that a zoom flattens each glyph only a few times.
    detail = math.frexp(size)[1]
    return [
        (ring + np.array((glyph.x, glyph.y))) * size
        for glyph in ink
        for ring in _flattened(glyph.font, glyph.number, detail)
    ]


@lru_cache(maxsize=4096)
def has_outline(font: FontKey, number: int) -> bool:
    return bool(_contours(font, number))


@lru_cache(maxsize=1024)
def _flattened(font: FontKey, number: int, detail: int) -> list[Floats]:
    em = face_of(font).units_an_em
    flatness = math.ldexp(_FLATNESS * em, -detail)
    return [
        np.array([point for segment in contour for point in _along(segment, flatness)]) / (em, -em)
        for contour in _contours(font, number)
    ]


def _along(segment: list[Point], flatness: float) -> list[Point]:
    """Points on a line or a Bézier curve, up to its end but without it."""
    if len(segment) == 2:
        return segment[:1]
    if len(segment) == 3:
        start, (x, y), end = segment
        thirds = [((2 * x + near_x) / 3, (2 * y + near_y) / 3) for near_x, near_y in (start, end)]
        segment = [start, *thirds, end]
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = segment
    # Wang's bound on the pieces that are needed, from the second differences.
    bend = max(
        abs(x0 - 2 * x1 + x2) + abs(y0 - 2 * y1 + y2), abs(x1 - 2 * x2 + x3) + abs(y1 - 2 * y2 + y3)
    )
    count = min(max(math.ceil(math.sqrt(0.75 * bend / flatness)), _FEWEST_PIECES), _MOST_PIECES)
    points = []
    for step in range(count):
        t, s = step / count, 1 - step / count
        a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
        points.append((a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3))
    return points


@lru_cache(maxsize=1024)
def _contours(font: FontKey, number: int) -> list[list[list[Point]]]:
    pen = _Pen()
    face_of(font).shaper.draw_glyph_with_pen(number, pen)
    return [contour for contour in pen.contours if len(contour) > 1]


class _Pen:
    """Keeps each contour's segments, each as its start, its control points and its end."""

    def __init__(self) -> None:
        self.contours: list[list[list[Point]]] = []
        self._at = 0.0, 0.0

    def moveTo(self, point: Point) -> None:
        self.contours.append([])
        self._at = _snapped(point)

    def curveTo(self, *points: Point) -> None:
        segment = [self._at, *map(_snapped, points)]
        self.contours[-1].append(segment)
        self._at = segment[-1]

    lineTo = qCurveTo = curveTo

    def closePath(self) -> None:
        """HarfBuzz has already drawn the line back to the start."""


def _snapped(point: Point) -> Point:
    """To half a font unit. A variable font's last bits depend on how HarfBuzz was compiled.

    The steps are off the quarters, where many points lie exactly.
    """
    return math.floor(2 * point[0] + 0.53) / 2, math.floor(2 * point[1] + 0.53) / 2
