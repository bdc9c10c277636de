"""Every call to Pillow's private drawing objects.

They skip checks and conversions that cost as much as a small figure does. Pillow does not promise
to keep them, so tests/test_pillow_core.py compares each call with its public twin.
"""

from collections.abc import Iterable, Sequence

from PIL import Image, ImageDraw

# Left, top, right and bottom.
Extent = tuple[int, int, int, int]
# A mask that is ready to be stamped.
Stencil = object
_AFFINE, _BILINEAR = int(Image.Transform.AFFINE), int(Image.Resampling.BILINEAR)


class Pen:
    """Fills figures on whole-number corners. An ink is a pixel's bytes as one signed integer."""

    def __init__(self, image: Image.Image, *, blends: bool = False) -> None:
        self._core = ImageDraw.ImageDraw(image, "RGBA" if blends else None).draw

    def fill_polygons(self, polygons: Iterable[Sequence[int]], inks: Iterable[int]) -> None:
        """Each polygon is x, y, x, y and so on."""
        fill = self._core.draw_polygon
        for corners, ink in zip(polygons, inks, strict=True):
            fill(corners, ink, 1)

    def fill_ellipses(self, extents: Iterable[Sequence[int]], inks: Iterable[int]) -> None:
        fill = self._core.draw_ellipse
        for extent, ink in zip(extents, inks, strict=True):
            fill(extent, ink, 1)

    def stamp(self, corner: tuple[int, int], mask: Stencil, ink: int) -> None:
        self._core.draw_bitmap(corner, mask, ink)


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
