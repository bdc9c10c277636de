"""Measures how far pictures differ: where, by how much, and what tolerance would allow it."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verletcli.checks.values import Box
from verletcli.golden.cases import Tolerance
from verletcli.golden.comparison import Pair
from verletcli.golden.pictures import Album
from verletcli.images.pixels import Mask, Pixels, bounds, difference, premultiplied


def change_between(first: Pixels, second: Pixels) -> NDArray[np.uint8]:
    return difference(premultiplied(first), premultiplied(second), alpha=True)


class Differences:
    """Of pairs of pictures that are all one size. A pixel counts if it differs by over `level`."""

    def __init__(self, pairs: Iterable[Pair], album: Album, level: int) -> None:
        self.level = level
        # The largest difference of any pixel.
        self.largest = 0
        # For each pair that is not alike, the percentage of its pixels that count.
        self.percents: dict[Pair, Fraction] = {}
        known: dict[tuple[str, str], Fraction] = {}
        anywhere: Mask | None = None
        for pair in pairs:
            if pair.expected == pair.actual:
                continue
            if (hashes := (pair.expected, pair.actual)) not in known:
                change = change_between(album[pair.expected], album[pair.actual])
                counted = change > level
                known[hashes] = Fraction(100 * int(np.count_nonzero(counted)), change.size)
                self.largest = max(self.largest, int(change.max()))
                anywhere = counted if anywhere is None else anywhere | counted
            self.percents[pair] = known[hashes]
        # It holds every pixel that counts.
        self.box: Box | None = None if anywhere is None else bounds(anywhere)

    @property
    def worst(self) -> Fraction:
        return max(self.percents.values(), default=Fraction(0))

    def beyond(self, tolerance: Tolerance) -> list[Pair]:
        return [pair for pair, percent in self.percents.items() if percent > tolerance.percent]


def rounded_up(percent: Fraction) -> str:
    """To three figures, so that a tolerance of this much allows it."""
    context = Context(prec=3, rounding=ROUND_CEILING)
    quotient = context.divide(Decimal(percent.numerator), Decimal(percent.denominator))
    return f"{quotient.normalize():f}"
