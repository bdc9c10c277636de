"""WCAG's exception for flashing that is a fine, balanced pattern, such as white noise."""

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask

# Balance is judged in square blocks with this side.
_BLOCK = 16


def discount_fine_patterns(turned: Mask, up: Mask, down: Mask) -> None:
    """Clears `turned` in each block that is both balanced and fine.

    `up` and `down` say which way each pixel last turned. A block is balanced if neither way has
    twice the turns of the other. It is fine unless it has a solid patch of each that is 4 pixels
    square, which is the least that spans 0.1 degree.
    """
    rises, falls = _in_blocks(turned & up), _in_blocks(turned & down)
    exempt = (rises < 2 * falls) & (falls < 2 * rises)
    if exempt.any():
        exempt &= (_in_blocks(_patches(up)) == 0) | (_in_blocks(_patches(down)) == 0)
        rows, columns = exempt.shape
        bands = turned[: rows * _BLOCK].reshape(rows, _BLOCK, -1)
        bands[..., : columns * _BLOCK] &= ~exempt.repeat(_BLOCK, axis=1)[:, None]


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
