"""Frames in memory, and what is done to whole frames: converting, scaling and comparing.

A frame is a contiguous (height, width, 4) array of 8-bit RGBA, with straight alpha. Four bytes a
pixel let a whole pixel be compared as one integer. Frames are shared between stages, so nothing
writes to one that it was given.
"""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.values import Box, Size

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
RGBA = tuple[int, int, int, int]

ALPHA_BITS = np.uint32(0xFF000000)
_SLAB = 64_000


def keep_freed_frames() -> None:
    """Makes the allocator keep freed frames for reuse. Call it before a run of frames.

    glibc hands large blocks back to the system, so every frame would fault its pages in afresh,
    which costs more than drawing it. Freeing one larger block, untouched, makes it keep them.
    """
    np.empty(30 << 20, dtype=np.uint8)


def packed(pixels: Pixels) -> NDArray[np.uint32]:
    """A (height, width) view with a pixel in each integer, red in the low byte."""
    return pixels.view("<u4")[..., 0]


def from_image(image: Image.Image) -> Pixels:
    if image.mode == "RGB" and "transparency" not in image.info:
        # Pillow already keeps RGB in four bytes, so this is much quicker than converting.
        padded: NDArray[np.uint32] = np.frombuffer(image.tobytes("raw", "RGBX"), dtype="<u4")
        pixels: Pixels = (padded | ALPHA_BITS).view(np.uint8)
        return pixels.reshape(image.height, image.width, 4)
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


def fitting(shape: tuple[float, float], size: Size) -> Size:
    """The largest size of that shape that fits in `size`."""
    scale = min(size[0] / shape[0], size[1] / shape[1])
    inner = max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))
    # A side within a pixel of filling the frame fills it, rather than leave a sliver.
    return size if max(size[0] - inner[0], size[1] - inner[1]) <= 1 else inner


def fitted(pixels: Pixels, size: Size) -> Pixels:
    """The frame, scaled to fit `size` and centred in it, with transparency around it."""
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    inner, is_shrunk = fitting((width, height), size), width > size[0] or height > size[1]
    kind = Image.Resampling.HAMMING if is_shrunk else Image.Resampling.BICUBIC
    frame = Image.new("RGBA", size)
    corner = (size[0] - inner[0]) // 2, (size[1] - inner[1]) // 2
    frame.paste(to_image(pixels).resize(inner, kind), corner)
    return from_image(frame)


def shrunk(pixels: Pixels, widest: int, tallest: int) -> Pixels:
    """The frame, scaled down in proportion if it is wider or taller than those limits."""
    height, width = pixels.shape[:2]
    scale = min(widest / width, tallest / height, 1)
    return fitted(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))


def premultiplied(pixels: Pixels) -> Pixels:
    """The frame with each colour scaled by its alpha, so that invisible colours compare equal."""
    return pixels if is_opaque(pixels) else np.asarray(Image.fromarray(pixels).convert("RGBa"))


def slabs(pixels: Pixels) -> Iterator[slice]:
    """Runs of rows that cover the frame, each small enough to stay in the processor's cache."""
    rows = max(1, _SLAB // pixels.shape[1])
    return (slice(top, top + rows) for top in range(0, len(pixels), rows))


def difference(first: Pixels, second: Pixels, *, alpha: bool = False) -> NDArray[np.uint8]:
    """For each pixel, the largest change of its red, green or blue, or with `alpha` of that too."""
    change = np.maximum(first, second)
    change -= np.minimum(first, second)
    # Shifting whole pixels lines the channels up, which is quicker than striding over them.
    whole = change.view("<u4")
    most = np.maximum(change, (whole >> 8).view(np.uint8))
    np.maximum(most, (whole >> 16).view(np.uint8), out=most)
    if alpha:
        np.maximum(most, (whole >> 24).view(np.uint8), out=most)
    return packed(most).astype(np.uint8)


def png_bytes(pixels: Pixels, *, effort: int = 6) -> bytes:
    file = BytesIO()
    to_image(pixels).save(file, "PNG", compress_level=effort)
    return file.getvalue()


def bounds(mask: Mask) -> Box | None:
    """The smallest box that holds every true pixel, if there is one."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        return None
    top, bottom = int(rows[0]), int(rows[-1]) + 1
    columns = np.flatnonzero(mask[top:bottom].any(axis=0))
    return Box(int(columns[0]), top, int(columns[-1] - columns[0]) + 1, bottom - top)
