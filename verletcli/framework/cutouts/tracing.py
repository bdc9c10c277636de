"""Finds the separate parts of a picture, and outlines that a solid can have."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verletcli.checks.values import Box
from verletcli.drawing.artwork import RGB, Artwork, drawn
from verletcli.drawing.stencil import Stencil
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, bounds
from verletcli.maths import polygons
from verletcli.maths.geometry import signed_area
from verletcli.maths.portable import Floats
from verletcli.maths.regions import Bitmap, Labels, labelled, outlines, shared_out, widened

# Cells along the longer side of the copy that is traced.
_CELLS = 560
# With more parts than this, those that are nearest each other are joined.
_MOST_PARTS = 120
# A part or a hole is a speck if it is smaller than a square of this share of the longer side.
_SPECK = 1 / 140
# Dividing an outline into convex pieces takes time with the square of its corners, or worse.
_MOST_CORNERS = 260
# In cells: how far an outline may stray, at the first try and at the second.
_TOLERANCES = (0.8, 1.4)


class Part(NamedTuple):
    """In cells: its outline, clockwise on the screen, and then its holes, anticlockwise."""

    rings: list[Floats]
    stencil: Stencil
    # Its number in the tracing's labels.
    label: int = 0


class Tracing(NamedTuple):
    parts: list[Part]
    whole: Stencil
    # The box around all the parts, and which of them each cell is in.
    ink: Box
    labels: Labels


@lru_cache(maxsize=16)
def traced(artwork: Artwork) -> Tracing:
    pixels, scale = drawn(artwork, _CELLS / max(artwork.width, artwork.height))
    alpha, side = pixels[..., 3], max(pixels.shape[:2]) * _SPECK
    # Beside the strongest nearby, so that hairlines and pale parts count, and soft shadows do not.
    nearby = widened(alpha, 2)
    is_edged = (nearby >= 24) & (255 - widened(255 - alpha, 2) <= nearby // 8)
    is_ink = (alpha > int(alpha.max()) * 0.45) | (is_edged & (alpha > nearby // 2))
    labels = _parts_of(is_ink | _is_flat_tint(alpha), side * side)
    if not (ink := bounds(labels > 0)):
        raise VerletError(f"{artwork.file} is blank, so there is nothing to cut out of it")
    # Shadows, specks and soft edges go with the nearest part.
    is_shown = widened(alpha > 0, 2)
    owners = shared_out(labels, is_shown)
    parts = []
    for number in range(1, int(labels.max()) + 1):
        own = labels == number
        tones = () if _is_wisp(alpha, own, labels) else (_tones(pixels[own]),)
        stencil = Stencil(artwork, scale, tones).narrowed(owners == number)
        parts.append(Part(_rings_of(own, side * side), stencil, number))
    parts.sort(key=lambda part: part.rings[0].min(axis=0).tolist())
    page = Stencil(artwork, scale, tuple(tones for part in parts for tones in part.stencil.tones))
    return Tracing(parts, page.narrowed(is_shown), ink, labels)


def _is_flat_tint(alpha: Pixels) -> Bitmap:
    """A translucent part is as opaque all over, where a shadow or a glow fades."""
    is_flat = (widened(alpha, 3) == 255 - widened(255 - alpha, 3)) & (alpha >= 24)
    tint: Bitmap = widened(is_flat, 3)
    return tint


def _is_wisp(alpha: Pixels, own: Bitmap, labels: Labels) -> bool:
    """A small, faint part, such as the cut edge of a shadow, is not missed if it cannot be seen."""
    is_small = np.count_nonzero(own) < 0.01 * np.count_nonzero(labels)
    return bool(is_small and alpha[own].max() < int(alpha.max()) * 0.45)


def _parts_of(ink: Bitmap, speck: float) -> Labels:
    while True:
        labels = labelled(ink)
        areas = np.bincount(labels.ravel(), minlength=2)
        areas[0] = 0
        is_kept = areas >= max(min(speck, areas.max()), 1)
        # A picture made of fine dots is one thing, and not its largest dot.
        is_dust = np.count_nonzero(is_kept[labels]) < 0.8 * np.count_nonzero(ink)
        if np.count_nonzero(is_kept) <= _MOST_PARTS and not is_dust:
            numbers: Labels = (is_kept.cumsum() * is_kept).astype(np.int32)[labels]
            return numbers
        ink = widened(ink)


def _rings_of(region: Bitmap, speck: float) -> list[Floats]:
    """One that is too thin or too intricate for a solid is thickened until it is not."""
    x, y, width, height = bounds(region) or (0, 0, 0, 0)
    region = region[y : y + height, x : x + width]
    added = 0
    while True:
        exact = sorted(outlines(region), key=signed_area, reverse=True)
        exact = [exact[0], *(hole for hole in exact[1:] if -signed_area(hole) >= speck)]
        for tolerance in _TOLERANCES:
            rings = [polygons.simplified(ring, tolerance) for ring in exact]
            if len(np.concatenate(rings)) <= _MOST_CORNERS and is_solid(rings):
                return [ring + np.array((x - added, y - added)) for ring in rings]
        region, added = widened(np.pad(region, 1)), added + 1


def is_solid(rings: Sequence[Floats]) -> bool:
    """Whether a solid can have that outline and those holes."""
    try:
        for ring in rings:
            polygons.simple_polygon(ring)
        polygons.check_holes(rings[0], rings[1:])
    except ValueError:
        return False
    return signed_area(rings[0]) > 0 and all(signed_area(hole) < 0 for hole in rings[1:])


def _tones(pixels: Pixels) -> tuple[RGB, RGB]:
    """Leaves out the darkest and the lightest few, which are edges and highlights."""
    opaque = pixels[pixels[:, 3] > pixels[:, 3].max() // 2].astype(np.int32)
    colours = opaque[:, :3] * 255 // opaque[:, 3:]
    order = (3 * colours[:, 0] + 6 * colours[:, 1] + colours[:, 2]).argsort(kind="stable")
    dark, light = colours[order[[len(order) // 12, -1 - len(order) // 12]]].tolist()
    return tuple(dark), tuple(light)
