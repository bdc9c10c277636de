"""Converts RGBA frames to RGB for programs, and to YUV 4:2:0 for video encoders.

pixel_formats.pyx is the compiled twin.
"""

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Pixels, packed, slabs
from verletcli.support.compiled import compiled

Plane = NDArray[np.uint8]

# BT.709's shares of red, green and blue in video's limited range, out of 65,536.
_LUMA = 11966, 40254, 4064
_CB = -6596, -22188, 28784
_CR = 28784, -26145, -2639


def without_alpha(pixels: Pixels) -> Pixels:
    """A frame's red, green and blue, as a new (height, width, 3) array."""
    rgb = np.empty((*pixels.shape[:2], 3), dtype=np.uint8)
    if kernels := compiled("drawing"):
        kernels.drop_alpha(packed(pixels).reshape(-1), rgb.reshape(-1))
    else:
        # NumPy is six times slower at copying three bytes at a time.
        for channel in range(3):
            rgb[..., channel] = pixels[..., channel]
    return rgb


def write_yuv420(pixels: Pixels, luma: Plane, cb: Plane, cr: Plane) -> None:
    """Fills three planes, whose rows may be padded. Chroma is the mean of each 2x2 block."""
    if kernels := compiled("drawing"):
        matrix = np.array((_LUMA, _CB, _CR), dtype=np.int32)
        kernels.write_yuv420(packed(pixels).view(np.uint64), luma, cb, cr, matrix)
        return
    width = pixels.shape[1]
    for blocks in slabs(cb):
        rows = slice(2 * blocks.start, 2 * blocks.stop)
        rgb = [pixels[rows, :, channel].astype(np.int32) for channel in range(3)]
        luma[rows, :width] = (_weighted(rgb, _LUMA) + (1 << 15) >> 16) + 16
        sums = [tall[:, ::2] + tall[:, 1::2] for tall in (one[::2] + one[1::2] for one in rgb)]
        for plane, weights in ((cb, _CB), (cr, _CR)):
            plane[blocks, : width // 2] = (_weighted(sums, weights) + (1 << 17) >> 18) + 128


def _weighted(rgb: list[NDArray[np.int32]], weights: tuple[int, int, int]) -> NDArray[np.int32]:
    return rgb[0] * weights[0] + rgb[1] * weights[1] + rgb[2] * weights[2]
