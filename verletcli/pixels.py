"""A frame in memory: a contiguous (height, width, 4) array of 8-bit RGBA, alpha not multiplied in.

Four bytes a pixel let a whole pixel be compared as one integer. Frames are shared between
stages, so nothing writes to one that it was given.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.values import Box

Pixels = NDArray[np.uint8]
RGBA = tuple[int, int, int, int]

ALPHA_BITS = np.uint32(0xFF000000)

# glibc hands large blocks back to the system, so every frame would fault its pages in afresh,
# which costs more than drawing it. Freeing one larger block, untouched, makes it keep them.
np.empty(30 << 20, dtype=np.uint8)


def packed(pixels: Pixels) -> NDArray[np.uint32]:
    """A (height, width) view with a pixel in each integer, red in the low byte."""
    return pixels.view("<u4")[..., 0]


def from_image(image: Image.Image) -> Pixels:
    if image.mode == "RGB" and "transparency" not in image.info:
        # Pillow already keeps RGB in four bytes, so this is much quicker than converting.
        padded = np.frombuffer(image.tobytes("raw", "RGBX"), dtype="<u4")
        return (padded | ALPHA_BITS).view(np.uint8).reshape(image.height, image.width, 4)
    return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))


def to_image(pixels: Pixels) -> Image.Image:
    """An RGB picture, or an RGBA one if some pixel needs it."""
    image = Image.fromarray(pixels)
    return image.convert("RGB") if is_opaque(pixels) else image


def is_opaque(pixels: Pixels) -> bool:
    return bool(packed(pixels).min() >= ALPHA_BITS)


def flatten(pixels: Pixels, background: RGBA) -> Pixels:
    """The frame as it looks over an opaque background."""
    if is_opaque(pixels):
        return pixels
    image = Image.fromarray(pixels)
    return from_image(Image.alpha_composite(Image.new("RGBA", image.size, background), image))


def bounds(mask: NDArray[np.bool_]) -> Box | None:
    """The smallest box that holds every true pixel, if there is one."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return None
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.flatnonzero(mask[top:bottom].any(axis=0))
    return Box(int(columns[0]), top, int(columns[-1] - columns[0]) + 1, bottom - top)
