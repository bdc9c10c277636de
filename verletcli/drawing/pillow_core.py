"""Every call to Pillow's private drawing objects.

They skip checks and conversions that cost as much as a small figure does. Pillow does not promise
to keep them, so tests/test_pillow_core.py compares each call with its public twin.
"""

from collections.abc import Callable, Iterable

from PIL import Image, ImageDraw

# Left, top, right and bottom.
Extent = tuple[int, int, int, int]
# A mask that is ready to be stamped.
Stencil = object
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


def stencil(mask: Image.Image) -> Stencil:
    return mask.im


def paste(image: Image.Image, patch: Image.Image | tuple[int, ...], extent: Extent) -> None:
    """`patch` is a picture of the extent's size and the image's mode, or a colour."""
    image.im.paste(patch if isinstance(patch, tuple) else patch.im, extent)
