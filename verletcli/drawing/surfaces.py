"""What a sheet's pixels show, given where on the sheet each lies and how it is lit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.colours import SHADOW, SUNLIGHT
from verletcli.drawing.texels import Texels, between, faded, sampled
from verletcli.drawing.view import Integers

Singles = NDArray[np.float32]
# What each point carries: its place across and down the sheet, from 0 to 1, and its light.
ACROSS, DOWN, LIGHT = range(3)
# Gives one of those for each of some pixels.
Values = Callable[[int], Singles]
# A pixel's light runs from minus this to this.
BRIGHTEST = 256

SUN, SHADE = (np.uint32(int.from_bytes((*rgb, 255), "little")) for rgb in (SUNLIGHT, SHADOW))


class Patched(NamedTuple):
    """Flat patches, and the blends where they meet."""

    table: Texels
    # For each fine pixel down and across the sheet, its row's start and its column in the table.
    down: Integers
    across: Integers
    # Where each of the table's colours is in `ladders`, which has it in every light, or is empty.
    rungs: Integers
    ladders: Texels

    def colours(self, value: Values, light: Integers) -> Texels:
        patch = _entry(self.down, value(DOWN))
        if self.table.shape[1] > 1:
            patch += _entry(self.across, value(ACROSS))
        if not self.ladders.size:
            return lit(self.table.take(patch), light)
        return self.ladders.take(self.rungs.take(patch, mode="clip") + light, mode="clip")


class Textured(NamedTuple):
    """A picture. The sheet starts at `left` and `top` in it. All four are in 256ths of a texel."""

    texels: Texels
    left: float
    top: float
    width: float
    height: float

    def colours(self, value: Values, light: Integers) -> Texels:
        rows, cols = self.texels.shape
        x, y = (
            (value(way) * np.float32(span) + np.float32(start))
            .clip(0, 256 * (count - 1) - 1)
            .astype(np.int32)
            .view(np.uint32)
            for way, start, span, count in (
                (ACROSS, self.left, self.width, cols),
                (DOWN, self.top, self.height, rows),
            )
        )
        return lit(sampled(self.texels, x, y), light)


Surface = Patched | Textured


def lit(colours: Texels, light: Integers) -> Texels:
    extreme = (light > 0) * (SUN - SHADE) + SHADE
    if colours.min() < 0xFF000000:
        extreme = faded(extreme, (colours >> 24) + (colours >> 31))
    return between(colours, extreme, np.abs(light).astype(np.uint32))


def _entry(entries: Integers, place: Singles) -> Integers:
    return entries.take((place * np.float32(len(entries))).astype(np.intp), mode="clip")
