"""WCAG's exception for flashing that is a fine, balanced pattern, such as white noise."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verletcli.auditing.light import LUMINANCE_UNIT
from verletcli.images.pixels import Mask

# Balance is judged in square blocks with this side.
_BLOCK = 16
# The side of the least square that spans 0.1 degree.
_PATCH = 4
# Means are kept in this many steps from black to white, so that one fits in 16 bits.
_MEAN_UNIT = 1 << 14
_MEAN_STEP = round(0.1 * _MEAN_UNIT)

Luminance = NDArray[np.uint32]


class FinePatterns:
    """Follows one kind of transition, in frames that are shown `zoom` times as large."""

    def __init__(self, first: Luminance, zoom: float) -> None:
        self._block, self._patch = math.ceil(_BLOCK / zoom), math.ceil(_PATCH / zoom)
        # For each pixel of the whole blocks, its block's mean luminance when it last turned.
        self._mean_at_turn = self._spread(_means(first, self._block)).repeat(self._block, axis=1)

    def discount(self, turned: Mask, up: Mask, down: Mask, luminance: Luminance) -> None:
        """Clears `turned` where its block is both balanced and fine.

        `up` and `down` say which way each pixel last turned. A block is balanced if neither way has
        twice the turns of the other, and its mean luminance has changed by less than 0.1 since the
        pixel's turn before. It is fine unless it has a solid patch of each way.
        """
        block = self._block
        rises, falls = _in_blocks(turned & up, block), _in_blocks(turned & down, block)
        exempt = (rises < 2 * falls) & (falls < 2 * rises)
        if not exempt.any():
            return
        light, dark = (_in_blocks(_patches(way, self._patch), block) for way in (up, down))
        exempt &= (light == 0) | (dark == 0)
        rows, columns = exempt.shape
        bands = turned[: rows * block].reshape(rows, block, -1)[..., : columns * block]
        change = self._spread(_means(luminance, block)) - self._mean_at_turn
        self._mean_at_turn += change * bands
        bands &= ~self._spread(exempt) | (np.abs(change) >= _MEAN_STEP)

    def _spread(self, blocks: NDArray[Any]) -> NDArray[Any]:
        """A value for each column of pixels, in a shape that broadcasts down a band of blocks."""
        return blocks.repeat(self._block, axis=1)[:, None]


def _means(luminance: Luminance, block: int) -> NDArray[np.int16]:
    rows, columns = (side // block for side in luminance.shape)
    bands = luminance[: rows * block].reshape(rows, block, luminance.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint32)[:, : columns * block]
    sums = strips.reshape(rows, columns, block).sum(axis=2, dtype=np.uint64)
    means: NDArray[np.int16] = (sums // (block**2 * LUMINANCE_UNIT // _MEAN_UNIT)).astype(np.int16)
    return means


def _patches(mask: Mask, side: int) -> Mask:
    """The top left corner of each solid square."""
    corners = np.zeros_like(mask)
    for _ in range(side - 1):
        mask = mask[:-1] & mask[1:]
        mask = mask[:, :-1] & mask[:, 1:]
    corners[: mask.shape[0], : mask.shape[1]] = mask
    return corners


def _in_blocks(mask: Mask, block: int) -> NDArray[np.int16]:
    rows, columns = (side // block for side in mask.shape)
    bands = mask[: rows * block].view(np.uint8).reshape(rows, block, mask.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint8)[:, : columns * block]
    counts: NDArray[np.int16] = strips.reshape(rows, columns, block).sum(axis=2, dtype=np.int16)
    return counts
