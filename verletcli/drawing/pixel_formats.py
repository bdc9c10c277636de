"""Restates a frame as programs and encoders take it. repacking.pyx does the same, to the bit."""

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Pixels, packed, slabs
from verletcli.support.compiled import compiled

Plane = NDArray[np.uint8]

# BT.709's shares of red, green and blue in video's limited range, out of 65,536.
_LUMA = 11966, 40254, 4064
_BLUENESS = -6596, -22188, 28784
_REDNESS = 28784, -26145, -2639


def without_alpha(pixels: Pixels) -> Pixels:
    """A new (height, width, 3) array."""
    rgb = np.empty((*pixels.shape[:2], 3), dtype=np.uint8)
    if kernels := compiled("drawing"):
        kernels.drop_alpha(packed(pixels).reshape(-1), rgb.reshape(-1))
    else:
        # NumPy is six times slower at copying three bytes at a time.
        for channel in range(3):
            rgb[..., channel] = pixels[..., channel]
    return rgb


def write_yuv420(pixels: Pixels, luma: Plane, blueness: Plane, redness: Plane) -> None:
    """The last two planes get the mean of each 2x2 block. Their rows may have room to spare."""
    if kernels := compiled("drawing"):
        matrix = np.array((_LUMA, _BLUENESS, _REDNESS), dtype=np.int32)
        kernels.write_yuv420(packed(pixels).view(np.uint64), luma, blueness, redness, matrix)
        return
    width = pixels.shape[1]
    for blocks in slabs(blueness):
        rows = slice(2 * blocks.start, 2 * blocks.stop)
        rgb = [pixels[rows, :, channel].astype(np.int32) for channel in range(3)]
        luma[rows, :width] = (_weighted(rgb, _LUMA) + (1 << 15) >> 16) + 16
        sums = [tall[:, ::2] + tall[:, 1::2] for tall in (one[::2] + one[1::2] for one in rgb)]
        for plane, weights in ((blueness, _BLUENESS), (redness, _REDNESS)):
            plane[blocks, : width // 2] = (_weighted(sums, weights) + (1 << 17) >> 18) + 128


def _weighted(rgb: list[NDArray[np.int32]], weights: tuple[int, int, int]) -> NDArray[np.int32]:
    return rgb[0] * weights[0] + rgb[1] * weights[1] + rgb[2] * weights[2]
