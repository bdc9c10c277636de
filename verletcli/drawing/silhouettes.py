"""Turns a cluster's contours into outlines and holes that a solid can take."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pathops  # type: ignore[import-untyped]

from verletcli.drawing.clusters import Ink
from verletcli.drawing.contours import rings_of
from verletcli.errors import VerletError
from verletcli.maths.geometry import lengths, normalised, normals, rolled, signed_area
from verletcli.maths.polygons import check_holes, signed_distance, simple_polygon, simplified
from verletcli.maths.portable import Floats

# Contours are merged at whole coordinates, with this many to an em, so that all machines agree.
_GRID = 8192
# The type size in pixels for which a merged outline is smooth.
_SMOOTH = 100
# In ems: for a single polygon, how far it may stray, and half the width of a neck.
_COARSE, _NECK = 0.02, 0.02


class Island(NamedTuple):
    """One connected piece of ink."""

    corners: Floats
    holes: list[Floats]


@lru_cache(maxsize=512)
def merged(ink: Ink) -> list[Floats]:
    """In ems, with no overlaps. Outlines run clockwise on the screen, and holes the other way."""
    return _union([ring / _SMOOTH for ring in rings_of(ink, _SMOOTH)])


def islands(ink: Ink, size: float, tolerance: float) -> list[Island]:
    rings = [ring * size for ring in merged(ink)]
    outlines = sorted((ring for ring in rings if signed_area(ring) > 0), key=signed_area)
    found = [Island(outline, []) for outline in outlines]
    for hole in (ring for ring in rings if signed_area(ring) < 0):
        # The smallest around it, as the dot in a ring may have a hole too.
        around = (each for each in found if signed_distance([each.corners], hole[0]) < 0)
        next(around, found[-1]).holes.append(hole)
    return [_with_few_corners(island, tolerance) for island in found]


@lru_cache(maxsize=512)
def one_polygon(ink: Ink) -> Floats:
    """In ems, with its holes filled and its parts joined by necks."""
    outlines = _outlines(_union(_outlines(merged(ink))))
    if not outlines:
        return np.empty((0, 2))
    joined, necks = outlines[0], []
    for outline in outlines[1:]:
        necks.append(_neck(joined, outline))
        joined = np.vstack((joined, outline))
    whole = max(_union([*outlines, *necks]), key=signed_area)
    return _with_few_corners(Island(whole, []), _COARSE).corners


def _outlines(rings: list[Floats]) -> list[Floats]:
    return [ring for ring in rings if signed_area(ring) > 0]


def _neck(first: Floats, second: Floats) -> Floats:
    """A clockwise bar between their nearest corners, which reaches a little into each."""
    here, there = divmod(int(lengths(first[:, None] - second).argmin()), len(second))
    start, end = first[here], second[there]
    along, across = normalised(end - start) * _NECK, normals(end - start) * _NECK
    start, end = start - along, end + along
    return np.array([start + across, end + across, end - across, start - across])


def _union(rings: list[Floats]) -> list[Floats]:
    path = pathops.Path()
    for ring in rings:
        first, *rest = np.floor(ring * _GRID + 0.5).tolist()
        path.moveTo(*first)
        for point in rest:
            path.lineTo(*point)
        path.close()
    try:
        path.simplify(fix_winding=True, keep_starting_points=False)
    except pathops.PathOpsError:
        raise VerletError(
            "a letter's outline is too tangled for a solid; try another font"
        ) from None
    whole = [np.floor(np.array(contour.points) + 0.5) for contour in path.contours]
    distinct = (ring[lengths(rolled(ring, 1) - ring) > 0] for ring in whole)
    return [ring / _GRID for ring in _unpinched([ring for ring in distinct if len(ring) >= 3])]


def _unpinched(rings: list[Floats]) -> list[Floats]:
    """Corners that meet, as in a pixel font, each draw back a little between their own edges."""
    uses = Counter(tuple(point) for ring in rings for point in ring.tolist())
    parted = []
    for ring in rings:
        is_shared = np.array([uses[tuple(point)] > 1 for point in ring.tolist()])
        inward = normalised(rolled(ring, 1) - ring) + normalised(rolled(ring, -1) - ring)
        parted.append(ring + inward * is_shared[:, None])
    return parted


def _with_few_corners(island: Island, tolerance: float) -> Island:
    """A short cut may cross another edge, and a finer outline may have too many corners."""
    for holes in (island.holes, []):
        for factor in (1, 0.5, 0.1, 0, 2, 4, 8):
            with suppress(ValueError):
                corners = simple_polygon(simplified(island.corners, tolerance * factor))
                coarse = (simplified(hole, tolerance * factor) for hole in holes)
                inner = [simple_polygon(hole) for hole in coarse if len(hole) >= 3]
                check_holes(corners, inner)
                return Island(corners, inner)
    (left, top), (right, bottom) = island.corners.min(axis=0), island.corners.max(axis=0)
    return Island(np.array([(left, top), (right, top), (right, bottom), (left, bottom)]), [])
