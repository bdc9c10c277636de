"""Every call to Pillow's private drawing objects.

They skip checks and conversions that cost as much as a small figure does. Pillow does not promise
to keep them, so tests/test_pillow_core.py compares each call with its public twin.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from PIL import Image, ImageDraw

from verletcli.images.pixels import ALPHA_BITS, Pixels, packed

# Left, top, right and bottom.
Extent = tuple[int, int, int, int]
# A mask that is ready to be stamped.
Stencil = object
_AFFINE, _BILINEAR = int(Image.Transform.AFFINE), int(Image.Resampling.BILINEAR)
Tool = Callable[[object, object, int], None]
# One of a pen's tools, and its arguments.
Call = tuple[Tool, object, object, int]


class Pen:
    """Fills figures on whole-number corners. An ink is a pixel's bytes as one signed integer."""

    def __init__(self, image: Image.Image, *, blends: bool = False) -> None:
        self._core = ImageDraw.ImageDraw(image, "RGBA" if blends else None).draw
        # These two take x, y, x, y and so on; an ink; and 1, which means "filled".
        self.polygon_filler: Tool = self._core.draw_polygon
        self.ellipse_filler: Tool = self._core.draw_ellipse
        # It takes what `stamp` does.
        self.stamper: Tool = self._core.draw_bitmap

    @staticmethod
    def run(calls: Iterable[Call]) -> None:
        for tool, place, first, second in calls:
            tool(place, first, second)

    def stamp(self, corner: tuple[int, int], mask: Stencil, ink: int) -> None:
        self._core.draw_bitmap(corner, mask, ink)


def opaque_pixels(image: Image.Image) -> Pixels:
    """Those of an RGB picture. It copies them once, where `from_image` does three times."""
    pixels = np.empty((image.height, image.width, 4), dtype=np.uint8)
    window = Image.frombuffer("RGBX", image.size, pixels, "raw", "RGBX", 0, 1)
    window.im.paste(image.im, (0, 0, *image.size))
    packed(pixels)[:] |= ALPHA_BITS
    return pixels


def stencil(mask: Image.Image) -> Stencil:
    return mask.im


def warped(texture: Image.Image, size: tuple[int, int], matrix: Sequence[float]) -> Stencil:
    """A mask sampled bilinearly from a grey `texture`, through an affine `matrix`."""
    mask = Image.core.new("L", size)  # type: ignore[attr-defined]
    mask.transform((0, 0, *size), texture.im, _AFFINE, matrix, _BILINEAR, 1)
    return mask


def paste(image: Image.Image, patch: Image.Image | tuple[int, ...], extent: Extent) -> None:
    """`patch` is a picture of the extent's size and the image's mode, or a colour."""
    image.im.paste(patch if isinstance(patch, tuple) else patch.im, extent)


def paste_part(image: Image.Image, source: Image.Image, extent: Extent) -> None:
    """Copies that `extent` of the `source` to the same place."""
    image.im.paste(source.im.crop(extent), extent)


def paste_enlarged(image: Image.Image, source: Image.Image, part: Extent, extent: Extent) -> None:
    """Fills the `extent` with a `part` of the `source`, by repeating its pixels."""
    size = extent[2] - extent[0], extent[3] - extent[1]
    image.im.paste(source.im.resize(size, Image.Resampling.NEAREST, part), extent)


def paste_reduced(image: Image.Image, source: Image.Image, part: Extent, extent: Extent) -> None:
    """Fills the `extent` with a `part` of the `source` that is a whole number of times as large."""
    times = (part[2] - part[0]) // (extent[2] - extent[0])
    image.im.paste(source.im.reduce((times, times), part), extent)
