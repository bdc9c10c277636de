"""Measures how well pictures stand out from what is behind them, by WCAG's contrast ratio.

Only the ink along a picture's outline meets the ground, so only that is measured. Black lettering
on a yellow plate needs no light ground, and a thin word counts for as much as a broad disc.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.drawing.artwork import Artwork, traced_pixels, whole_of
from verletcli.drawing.colours import Colour, ColourLike, rgba
from verletcli.drawing.shapes import ImageFragment, Picture, Shape, Sprite
from verletcli.images.pixels import Pixels
from verletcli.maths.portable import Floats, exp, log, mean
from verletcli.maths.regions import widened
from verletcli.values import Size

# WCAG 1.4.11 asks for this ratio between a graphic and its ground.
_ENOUGH = 3.0
# Ink with less contrast than this is no more lost than it already was.
_LOST = 1.1
# In cells: the depth of the band of ink that is measured.
_RIM = 2
# A backing hides a picture if this share of the outline is this near it in every channel. The
# contrast ratio would not do, as it ignores hue.
_HIDDEN_SHARE, _ALIKE = 0.1, 48


def backing_for(file: Path, usual: ColourLike, *others: ColourLike) -> Colour:
    """Returns a backing on which a `Picture` with transparent parts can be seen.

    Args:
        file: The `Path` of the picture.
        usual: The colour that it returns, unless some of the picture would be lost on it.
        others: The colours to choose from otherwise. The one with the best contrast wins.
    """
    return _best_backing(whole_of(file), tuple(map(rgba, (usual, *others))))


@lru_cache(maxsize=16)
def _best_backing(whole: Artwork, backings: tuple[Colour, ...]) -> Colour:
    pixels, usual = traced_pixels(whole)[0], backings[0]
    if _is_opaque(pixels) or usual[3] <= 127:
        return usual
    is_hidden = np.abs(_outline_on(pixels, usual) - usual[:3]).max(axis=1) < _ALIKE
    if np.count_nonzero(is_hidden) <= _HIDDEN_SHARE * len(is_hidden):
        return usual
    return min(backings, key=lambda backing: shortfall(pixels, backing))


def _is_opaque(pixels: Pixels) -> bool:
    # The last row and column may be only partly covered.
    return bool((pixels[:-1, :-1, 3] == 255).all())


def shortfall_of(
    cutouts: Iterable[Artwork], shapes: Sequence[Shape], background: Colour, field: Size
) -> float:
    """The mean shortfall of some cutouts, and of the pictures among some checked shapes."""
    grounds = dict.fromkeys((artwork, background) for artwork in cutouts)
    for shape in shapes:
        if isinstance(shape, ImageFragment):
            grounds[shape.stencil.artwork, background] = None
        elif isinstance(shape, Picture | Sprite):
            whole = whole_of(Path(shape.file))
            is_opaque = _is_opaque(traced_pixels(whole)[0])
            if is_opaque and (_span(shape) >= field).all():
                # It is a backdrop, which hides the theme's own.
                return 0.0
            is_backed = isinstance(shape, Picture) and not is_opaque
            backing = rgba(shape.backing) if isinstance(shape, Picture) else background
            grounds[whole, backing if is_backed and backing[3] > 127 else background] = None
    return mean([shortfall(traced_pixels(artwork)[0], ground) for artwork, ground in grounds])


def shortfall(pixels: Pixels, ground: Colour) -> float:
    """How far the outline of premultiplied pixels is from enough contrast with a ground.

    It is 0 at 3 to 1, 1 at 2 to 1, and rises steeply towards 1 to 1. So a small part that would be
    lost outweighs a large one that would only be pale.
    """
    if not len(seen := _outline_on(pixels, ground)):
        return 0.0
    ratios = contrast(seen, ground[:3]).clip(_LOST, _ENOUGH)
    return mean((_ENOUGH - ratios) / (ratios - 1))


def _outline_on(pixels: Pixels, ground: Colour) -> NDArray[np.int64]:
    """The colours of the ink along the outline of premultiplied pixels, as seen on a ground."""
    pixels = np.pad(pixels, ((1, 1), (1, 1), (0, 0)))
    alpha = pixels[..., 3]
    # Soft shadows and glows are not ink.
    is_ink = alpha > int(alpha.max()) * 0.45
    is_rim = is_ink & widened(~is_ink, _RIM)
    rim = pixels[is_rim].astype(np.int64)
    # An antialiased edge stands for the ink just inside it.
    opacity = widened(alpha, _RIM)[is_rim].astype(np.int64)[:, None]
    seen = rim[:, :3] * opacity // rim[:, 3:] + np.array(ground[:3]) * (255 - opacity) // 255
    colours: NDArray[np.int64] = seen.clip(0, 255)
    return colours


def contrast(first: ArrayLike, second: ArrayLike) -> Floats:
    """WCAG's contrast ratio, from 1 to 21, between sRGB colours or rows of them."""
    one, other = _luminance(first) + 0.05, _luminance(second) + 0.05
    ratio: Floats = np.maximum(one, other) / np.minimum(one, other)
    return ratio


def _luminance(colours: ArrayLike) -> Floats:
    red, green, blue = _linear_levels()[np.asarray(colours)].T
    luminance: Floats = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return luminance


@cache
def _linear_levels() -> Floats:
    levels = (level / 255 for level in range(256))
    return np.array(
        [v / 12.92 if v <= 0.04045 else exp(2.4 * log((v + 0.055) / 1.055)) for v in levels]
    )


def _span(shape: Picture | Sprite) -> Floats:
    """The width and height that it takes in the field."""
    span: Floats = (
        np.ptp(np.reshape(shape.grid, (-1, 2)), axis=0)
        if isinstance(shape, Picture)
        else np.atleast_2d(np.asarray(shape.size)).max(axis=0, initial=0)
    )
    return span
