"""How field units map to pixels."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.checks.values import Size
from verletcli.drawing.shapes import Colours
from verletcli.errors import VerletError, quoted
from verletcli.maths.portable import Floats

# To smooth edges, a pixel is divided into this many fine ones each way.
FINE = 4
# The most pixels worked on at once; a larger frame is drawn in bands.
_BAND_AREA = 750_000
_FARTHEST = 4_000_000.0

Integers = NDArray[np.int64]
# Left, top, right and bottom.
Extent = tuple[int, int, int, int]


class View(NamedTuple):
    size: Size
    # Pixels to a field unit.
    scale: float

    def bands(self, top: int, bottom: int) -> Iterator[tuple[int, int]]:
        return pairwise((*range(top, bottom, _BAND_AREA // self.size[0]), bottom))

    def enlarged(self, coordinates: ArrayLike) -> Floats:
        """Field coordinates, measured in fine pixels."""
        scaled = np.asarray(coordinates, dtype=np.float64) * (self.scale * FINE)
        if scaled.size and not np.abs(scaled).max() < _FARTHEST:
            if not np.isfinite(scaled).all():
                raise VerletError("a shape has a coordinate that is not finite")
            scaled = np.clip(scaled, -_FARTHEST, _FARTHEST)
        return scaled

    def fine(self, coordinates: ArrayLike) -> Integers:
        """The fine pixels that field coordinates fall in."""
        return np.floor(self.enlarged(coordinates)).astype(np.int64)

    def box_around(self, fine: Integers | Floats, margin: int = 0) -> Extent | None:
        """In pixels, cut to the frame; None if nothing is left."""
        if not fine.size:
            return None
        x, y = fine[..., 0], fine[..., 1]
        left, top = (max(int(axis.min()) // FINE - margin, 0) for axis in (x, y))
        right = min(int(x.max()) // FINE + margin + 1, self.size[0])
        bottom = min(int(y.max()) // FINE + margin + 1, self.size[1])
        return (left, top, right, bottom) if left < right and top < bottom else None


def runs(lengths: Integers) -> tuple[Integers, Integers]:
    """For runs of these lengths laid end to end: each item's run, and its place within it."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


def inks(colour: Colours, count: int) -> list[int]:
    """A colour for each of `count` figures, packed as Pillow takes them."""
    signed: list[int] = ink_array(colour, count).astype(np.int32).tolist()
    return signed


def ink_array(colour: Colours, count: int) -> Integers:
    """As `inks`, but with no sign, so that the top byte is the opacity."""
    if isinstance(colour, tuple) and len(colour) == 4 and isinstance(colour[0], int):
        return np.array([int.from_bytes(bytes(colour), "little")]).repeat(count)
    channels = np.ascontiguousarray(colour, dtype=np.uint8)
    if channels.shape[-1:] != (4,) and count:
        raise VerletError(f"a shape's colour must be (r, g, b, a), not {quoted(colour)}")
    packed = channels.reshape(-1).view("<u4").astype(np.int64)
    if len(packed) not in (1, count):
        raise VerletError(f"a shape has {count} figures but {len(packed)} colours")
    return packed.repeat(count) if len(packed) == 1 else packed
