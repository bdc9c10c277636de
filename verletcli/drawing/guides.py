"""Draws the pointer, and the grid and named handles of `--guides`, over any board."""

from collections.abc import Mapping

import numpy as np

from verletcli.drawing.colours import Colour, fade, mix
from verletcli.drawing.shapes import Circle, Label, Line, Polygon, Shape, Stroke
from verletcli.maths.geometry import pairs, unit_circle
from verletcli.values import Size

_ARROW = np.array([(0, 0), (0, 17), (4.2, 13.2), (7, 19.4), (9.8, 18.2), (7.1, 12.1), (12.4, 12.1)])
_PRESS_RADIUS = 14
_GUIDE_TEXT = 10


def pointer_shapes(x: float, y: float, pressed: bool, ink: Colour, edge: Colour) -> list[Shape]:
    tip = np.array((x, y))
    arrow = _ARROW * (0.88 if pressed else 1) + tip
    cursor: list[Shape] = [Stroke(arrow, 3, edge, closed=True), Polygon(arrow, ink)]
    if not pressed:
        return cursor
    ring = Stroke(unit_circle(28) * _PRESS_RADIUS + tip, 1.5, ink, closed=True)
    return [Circle(tip, _PRESS_RADIUS, fade(ink, 0.22)), ring, *cursor]


def guide_shapes(
    field: Size, handles: Mapping[str, tuple[float, float]], ink: Colour, paper: Colour
) -> list[Shape]:
    width, height = field
    pitch = 50 if max(field) <= 1000 else 100
    xs, ys = np.arange(pitch, width, pitch), np.arange(pitch, height, pitch)
    faint, quiet = fade(ink, 0.16), mix(ink, paper, 0.3)
    marks: list[Shape] = [
        Line(pairs(xs, 0), pairs(xs, height), 1, faint, round_ends=False),
        Line(pairs(0, ys), pairs(width, ys), 1, faint, round_ends=False),
    ]
    labels = [Label(str(x), (x, 8), _GUIDE_TEXT, quiet, "centre") for x in xs.tolist()]
    labels += [Label(str(y), (3, y), _GUIDE_TEXT, quiet) for y in ys.tolist()]
    taken: list[tuple[float, float, float]] = []
    for name, (x, y) in handles.items():
        half = (len(name) + 1) * _GUIDE_TEXT * 0.31
        middle, level = min(max(x, half + 8), width - half - 8), max(y - 15, 8)
        # A tag that would cover another moves up, out of its way.
        while any(abs(middle - m) < half + h + 14 and abs(level - v) < 15 for m, v, h in taken):
            level -= 15
        taken.append((middle, level, half))
        marks += [
            Line((x, y), (middle, level), 1, ink),
            Circle([(x, y)] * 2, (4.5, 3), (paper, ink)),
            Line((middle - half, level), (middle + half, level), 14, ink),
        ]
        labels.append(Label(f"@{name}", (middle, level), _GUIDE_TEXT, paper, "centre"))
    return [*marks, *labels]
