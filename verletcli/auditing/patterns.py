"""WCAG's exception for flashing that is a fine, balanced pattern, such as white noise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from verletcli.auditing.light import LUMINANCE_UNIT
from verletcli.images.pixels import Mask

# Balance is judged in square blocks with this side.
_BLOCK = 16
# Means are kept in this many steps from black to white, so that one fits in 16 bits.
_MEAN_UNIT = 1 << 14
_MEAN_STEP = round(0.1 * _MEAN_UNIT)

Luminance = NDArray[np.uint32]


class FinePatterns:
    """Follows one kind of transition."""

    def __init__(self, first: Luminance) -> None:
        # For each pixel of the whole blocks, its block's mean luminance when it last turned.
        self._mean_at_turn = _spread(_means(first)).repeat(_BLOCK, axis=1)

    def discount(self, turned: Mask, up: Mask, down: Mask, luminance: Luminance) -> None:
        """Clears `turned` where its block is both balanced and fine.

        `up` and `down` say which way each pixel last turned. A block is balanced if neither way has
        twice the turns of the other, and its mean luminance has changed by less than 0.1 since the
        pixel's turn before. It is fine unless it has a solid patch of each way that is 4 pixels
        square, which is the least that spans 0.1 degree.
        """
        rises, falls = _in_blocks(turned & up), _in_blocks(turned & down)
        exempt = (rises < 2 * falls) & (falls < 2 * rises)
        if not exempt.any():
            return
        exempt &= (_in_blocks(_patches(up)) == 0) | (_in_blocks(_patches(down)) == 0)
        rows, columns = exempt.shape
        bands = turned[: rows * _BLOCK].reshape(rows, _BLOCK, -1)[..., : columns * _BLOCK]
        change = _spread(_means(luminance)) - self._mean_at_turn
        self._mean_at_turn += change * bands
        bands &= ~_spread(exempt) | (np.abs(change) >= _MEAN_STEP)


def _means(luminance: Luminance) -> NDArray[np.int16]:
    rows, columns = (side // _BLOCK for side in luminance.shape)
    bands = luminance[: rows * _BLOCK].reshape(rows, _BLOCK, luminance.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint32)[:, : columns * _BLOCK]
    sums = strips.reshape(rows, columns, _BLOCK).sum(axis=2, dtype=np.uint64)
    means: NDArray[np.int16] = (sums // (_BLOCK**2 * LUMINANCE_UNIT // _MEAN_UNIT)).astype(np.int16)
    return means


def _spread(blocks: NDArray[Any]) -> NDArray[Any]:
    """A value for each column of pixels, in a shape that broadcasts down a band of blocks."""
    return blocks.repeat(_BLOCK, axis=1)[:, None]


def _patches(mask: Mask) -> Mask:
    """The top left corner of each solid square."""
    corners = np.zeros_like(mask)
    for reach in (1, 2):
        mask = mask[:-reach] & mask[reach:]
        mask = mask[:, :-reach] & mask[:, reach:]
    corners[:-3, :-3] = mask
    return corners


def _in_blocks(mask: Mask) -> NDArray[np.int16]:
    rows, columns = (side // _BLOCK for side in mask.shape)
    bands = mask[: rows * _BLOCK].view(np.uint8).reshape(rows, _BLOCK, mask.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint8)[:, : columns * _BLOCK]
    counts: NDArray[np.int16] = strips.reshape(rows, columns, _BLOCK).sum(axis=2, dtype=np.int16)
    return counts
