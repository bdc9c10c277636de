"""Draws a line chart with the boards' own shapes, and chooses and formats the ticks of an axis."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from verletcli.drawing import colours
from verletcli.drawing.fonts import ADVANCE
from verletcli.drawing.raster import Canvas
from verletcli.drawing.shapes import Label, Line, Shape, Stroke
from verletcli.images.pixels import Pixels
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import Floats

_SIZE = (900, 460)
_LEFT, _RIGHT, _BOTTOM = 84, 872, 404
_FONT_SIZE = 13
_SERIES = (colours.AMBER, colours.SKY, colours.ROSE, colours.TEAL, colours.VIOLET, colours.CORAL)


def line_chart(title: str, lines: Mapping[str, tuple[Floats, Floats]], theme: str) -> Pixels:
    """Draws named lines against time.

    Each line is its times, and one or several columns of values. NaN leaves a gap in it.
    """
    own = {str(index): pair for index, pair in enumerate(_SERIES)}
    palette = colours.resolve(own, theme, {})
    return Canvas(_SIZE, _SIZE, palette["background"]).draw(list(_shapes(title, lines, palette)))


def round_step(span: float, most: int) -> Fraction:
    """The least of 1, 2 or 5 times a power of ten that cuts `span` into at most `most` parts."""
    whole, step = Fraction(span) or Fraction(1), Fraction(1, 10**12)
    for factor in (2, Fraction(5, 2), 2) * 330:
        if whole <= most * step:
            break
        step *= factor
    return step


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round values that span a range, and cut it into at most `most` parts."""
    step = round_step(high - low, most)
    first = math.floor(Fraction(low) / step)
    last = max(math.ceil(Fraction(high) / step), first + 1)
    return [float(tick * step) for tick in range(first, last + 1)]


def brief(value: float) -> str:
    """Formats a number to three significant figures, with k, M, G or T for large ones."""
    for letter, size in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if 999.5e-3 * size <= abs(value) < 999.5 * size:
            return f"{value / size:.3g}{letter}"
    return f"{value + 0.0:.3g}"


def quantity(value: float, unit: str) -> str:
    """As `brief`, with a unit that takes the prefix, as in "1.2 kN"."""
    text = brief(value)
    return f"{text} {unit}" if text[-1].isdigit() else f"{text[:-1]} {text[-1]}{unit}"


def _shapes(
    title: str, lines: Mapping[str, tuple[Floats, Floats]], palette: dict[str, colours.Colour]
) -> Iterator[Shape]:
    ink = palette["ink"]
    quiet, faint = (colours.mix(ink, palette["background"], share) for share in (0.35, 0.88))
    paints = [
        colours.shade(palette[str(index % len(_SERIES))], -0.3 * (index // len(_SERIES) % 3))
        for index in range(len(lines))
    ]
    labels = [Label(title, (_LEFT, 26), 18, ink)]
    x, y = float(_LEFT), 56.0
    for name, paint in zip(lines, paints, strict=True):
        width = 52 + len(name) * ADVANCE * _FONT_SIZE
        if x + width > _RIGHT + 26 and x > _LEFT:
            x, y = _LEFT, y + 20
        yield Line((x, y), (x + 18, y), 4, paint)
        labels.append(Label(name, (x + 26, y), _FONT_SIZE, ink))
        x += width
    top = min(y + 28, _BOTTOM - 100)

    times = np.concatenate([t for t, _ in lines.values()])
    heights = np.concatenate([values[~np.isnan(values)] for _, values in lines.values()]).tolist()
    first, last = float(times.min()), float(times.max())
    rows = ticks(min([*heights, 0]), max(heights, default=0))

    def placed(t: Floats | float, value: Floats | float) -> Floats:
        across, up = (t - first) / (last - first or 1), (value - rows[0]) / (rows[-1] - rows[0])
        return pairs(_LEFT + across * (_RIGHT - _LEFT), _BOTTOM + up * (top - _BOTTOM))

    for value in rows:
        level = placed(first, value)[1]
        yield Line((_LEFT, level), (_RIGHT, level), 1, faint, round_ends=False)
        labels.append(Label(f"{value:g}", (_LEFT - 10, level), _FONT_SIZE, quiet, "right"))
    for time in (tick for tick in ticks(first, last) if first <= tick <= last):
        labels.append(
            Label(f"{time:g} s", (placed(time, 0)[0], _BOTTOM + 22), _FONT_SIZE, quiet, "centre")
        )
    for (t, values), paint in zip(lines.values(), paints, strict=True):
        for item, column in enumerate(np.atleast_2d(values.T)):
            line, given = placed(t, column), np.flatnonzero(~np.isnan(column))
            if not given.size:
                continue
            for unbroken in np.split(given, np.flatnonzero(np.diff(given) > 1) + 1):
                yield Stroke(line[unbroken], 2.2, paint)
            if values.ndim > 1:
                x, y = line[given[-1]]
                labels.append(Label(str(item), (x + 6, y), _FONT_SIZE, paint))
    yield from labels
