"""Coordinate transforms from the world to the field and to pixels, and a frame's `DisplayList`.

The helpers that all painters share are here too, for bands of rows and for packed colours.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.drawing.shapes import Colours, Shape
from verletcli.errors import VerletError, quoted
from verletcli.maths.portable import Floats
from verletcli.values import Size

# To smooth edges, a pixel is divided into this many fine ones each way.
FINE = 4
# The most pixels worked on at once; a larger frame is drawn in bands.
_BAND_AREA = 750_000
# In fine pixels. Coordinates are clamped to this, so that integers made from them cannot overflow.
_FARTHEST = 4_000_000.0

Integers = NDArray[np.int64]
# Left, top, right and bottom.
Extent = tuple[int, int, int, int]


class Transform(NamedTuple):
    """A uniform scale about the origin, followed by a shift."""

    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.scale + self.shift[0], y * self.scale + self.shift[1]

    def points(self, points: ArrayLike) -> Floats:
        scaled = np.asarray(points, dtype=np.float64) * self.scale
        if not any(self.shift):
            return scaled
        return (scaled.reshape(-1, 2) + self.shift).reshape(scaled.shape)

    def rows(self, rows: Floats, points: int) -> Floats:
        """Transforms rows of so many (x, y) `points` and then lengths, which are only scaled."""
        scaled = rows * self.scale
        if any(self.shift):
            scaled[:, : 2 * points] += self.shift * points
        return scaled

    def scaled(self, factor: float) -> "Transform":
        """This transform, followed by an enlargement."""
        return Transform(self.scale * factor, (self.shift[0] * factor, self.shift[1] * factor))

    def inverse(self) -> "Transform":
        x, y = self.shift
        return Transform(1 / self.scale, (-x / self.scale, -y / self.scale))


IDENTITY = Transform()


class DisplayList(NamedTuple):
    """Everything that is drawn in one frame, as data that can be sent to a worker process."""

    shapes: Sequence[Shape]
    # From the world, in which the shapes lie, to the field.
    transform: Transform = IDENTITY
    # These lie in the field, over the rest, and stay put whatever the transform is.
    overlays: Sequence[Shape] = ()


class View:
    """The map from the world to a frame of `size` pixels, which is what a painter draws through.

    `transform` maps the world to the field, and `density` is the pixels in a field unit.
    """

    def __init__(self, size: Size, density: float, transform: Transform = IDENTITY) -> None:
        self.size, self.zoom = size, transform.scale
        self.to_pixels = transform.scaled(density)
        self._to_fine = self.to_pixels.scaled(FINE)
        # Pixels to a unit of the world.
        self.scale = self.to_pixels.scale

    def bands(self, top: int, bottom: int) -> Iterator[tuple[int, int]]:
        """Splits a range of rows into ranges that are small enough to work on at once."""
        return pairwise((*range(top, bottom, _BAND_AREA // self.size[0]), bottom))

    def enlarged(self, coordinates: ArrayLike) -> Floats:
        """Points of the world, measured in fine pixels."""
        return _within_reach(self._to_fine.points(coordinates))

    def enlarged_rows(self, rows: Floats, points: int) -> Floats:
        """As `enlarged`, for rows that hold so many (x, y) `points` and then lengths."""
        return _within_reach(self._to_fine.rows(rows, points))

    def fine(self, coordinates: ArrayLike) -> Integers:
        """The fine pixels that points of the world fall in."""
        return np.floor(self.enlarged(coordinates)).astype(np.int64)

    def box_around(self, fine: Integers | Floats, margin: int = 0) -> Extent | None:
        """The box of pixels around points in fine pixels, clipped to the frame, or None."""
        if not fine.size:
            return None
        x, y = fine[..., 0], fine[..., 1]
        left, top = (max(int(axis.min()) // FINE - margin, 0) for axis in (x, y))
        right = min(int(x.max()) // FINE + margin + 1, self.size[0])
        bottom = min(int(y.max()) // FINE + margin + 1, self.size[1])
        return (left, top, right, bottom) if left < right and top < bottom else None


def _within_reach(fine: Floats) -> Floats:
    if fine.size and not np.abs(fine).max() < _FARTHEST:
        if not np.isfinite(fine).all():
            raise VerletError("a shape has a coordinate that is not finite")
        return np.clip(fine, -_FARTHEST, _FARTHEST)
    return fine


def runs(lengths: Integers) -> tuple[Integers, Integers]:
    """For runs of these lengths laid end to end: each item's run, and its place within it."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


def inks(colour: Colours, count: int) -> list[int]:
    """A colour for each of `count` figures, packed into the signed integer that Pillow takes."""
    signed: list[int] = ink_array(colour, count).astype(np.int32).tolist()
    return signed


def ink_array(colour: Colours, count: int) -> Integers:
    """A colour for each of `count` figures, packed unsigned, with the opacity in the top byte."""
    if isinstance(colour, tuple) and len(colour) == 4 and isinstance(colour[0], int):
        return np.array([int.from_bytes(bytes(colour), "little")]).repeat(count)
    channels = np.ascontiguousarray(colour, dtype=np.uint8)
    if channels.shape[-1:] != (4,) and count:
        raise VerletError(f"a shape's colour must be (r, g, b, a), not {quoted(colour)}")
    packed = channels.reshape(-1).view("<u4").astype(np.int64)
    if len(packed) not in (1, count):
        raise VerletError(f"a shape has {count} figures but {len(packed)} colours")
    return packed.repeat(count) if len(packed) == 1 else packed
