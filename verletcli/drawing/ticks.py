"""Round numbers for an axis."""

import math
from fractions import Fraction


def round_step(span: float, most: int) -> Fraction:
    """The least of 1, 2 or 5 times a power of ten that cuts the span into at most that many."""
    whole, step = Fraction(span) or Fraction(1), Fraction(1, 10**12)
    for factor in (2, Fraction(5, 2), 2) * 330:
        if whole <= most * step:
            break
        step *= factor
    return step


def ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round values that span the range, and cut it into at most that many parts."""
    step = round_step(high - low, most)
    first = math.floor(Fraction(low) / step)
    last = max(math.ceil(Fraction(high) / step), first + 1)
    return [float(tick * step) for tick in range(first, last + 1)]


def brief(value: float) -> str:
    """To three figures, with a letter in place of a run of zeros."""
    for letter, size in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if 999.5e-3 * size <= abs(value) < 999.5 * size:
            return f"{value / size:.3g}{letter}"
    return f"{value + 0.0:.3g}"
