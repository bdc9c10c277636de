"""Turns glyphs into pixels, for drawn text, and into polygons, for letters that are solids.

Small text goes through an atlas: each cluster is rasterised once, and then stamped at quarter-pixel
places and at a fixed set of angles. Large text is filled from its outlines.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pathops  # type: ignore[import-untyped]
from numpy.typing import ArrayLike
from PIL import Image

from verletcli.drawing.affine import box_filtered, rotated_extent, texel_map
from verletcli.drawing.blending import CoreMask, core_mask, faded_mask, stamper, warped
from verletcli.drawing.fill import coverage
from verletcli.drawing.fonts import ClusterGlyphs, FontStack, key_of
from verletcli.drawing.shapes import Glyphs, Label
from verletcli.drawing.text_layout import label_glyphs
from verletcli.drawing.text_shaping import glyphs_alone, rings_of
from verletcli.drawing.view import FINE, Extent, Integers, View, inks
from verletcli.errors import VerletError
from verletcli.maths.geometry import lengths, normalised, rolled, signed_area, turned
from verletcli.maths.polygons import check_holes, signed_distance, simple_polygon, simplified
from verletcli.maths.portable import PI, Floats, cos, sin

# In pixels. Larger type is filled from its outlines, so that the frame bounds its memory.
_LARGEST_STAMPED = 80
# What an atlas may keep in pictures, and what each costs besides its pixels.
_STAMP_BYTES, _BYTES_A_STAMP = 24_000_000, 600

# A character by itself, or a cluster's glyphs.
_Symbol = str | ClusterGlyphs
# A mask in fine pixels, with the place of its corner from the cluster's centre.
_Master = tuple[Image.Image, int, int]
_Stamp = tuple[CoreMask, int, int]
# A stamp's key: the symbol, its offset within a pixel in fine pixels, and its angle in steps.
_Pose = tuple[_Symbol, int, int, int]

# Contours are merged at whole coordinates, with this many to an em, so that all machines agree.
_GRID = 8192
# The type size in pixels for which a merged outline is smooth.
_SMOOTH = 100


def paint_label(frame: Image.Image, shape: Label, view: View) -> None:
    paint_glyphs(frame, label_glyphs(shape), view)


def paint_glyphs(frame: Image.Image, shape: Glyphs, view: View) -> None:
    symbols = shape.text if isinstance(shape.text, str) else [each.glyphs for each in shape.text]
    paint = _stamp_each if shape.size * view.scale <= _LARGEST_STAMPED else _fill_each
    paint(frame, symbols, shape, view)


def _stamp_each(frame: Image.Image, symbols: Sequence[_Symbol], shape: Glyphs, view: View) -> None:
    atlas, count = _atlas(key_of(shape.font), shape.size * view.scale), len(symbols)
    pixel, phase = np.divmod(view.fine(shape.centres).reshape(-1, 2), FINE)
    angle_steps = np.broadcast_to(atlas.angle_steps(shape.angles).reshape(-1), count)
    poses = zip(symbols, *phase.T.tolist(), angle_steps.tolist(), strict=True)
    known, stamp = atlas.stamps.get, stamper(frame)
    for pose, (x, y), ink in zip(poses, pixel.tolist(), inks(shape.colour, count), strict=True):
        if pose[0] and pose[0] != " ":
            mask, left, top = known(pose) or atlas.new_stamp(pose)
            opacity = ink >> 24 & 255
            stamp((x + left, y + top), mask if opacity == 255 else faded_mask(mask, opacity), ink)


def _fill_each(frame: Image.Image, symbols: Sequence[_Symbol], shape: Glyphs, view: View) -> None:
    font, size, count = key_of(shape.font), shape.size * view.scale, len(symbols)
    centres = view.enlarged(shape.centres).reshape(-1, 2) / FINE
    angles = np.broadcast_to(np.ravel(shape.angles), count).tolist()
    stamp = stamper(frame)
    for symbol, centre, angle, ink in zip(
        symbols, centres, angles, inks(shape.colour, count), strict=True
    ):
        if not (rings := rings_of(_glyphs_of(symbol, font), size)):
            continue
        start, end = (turned(each, cos(angle), sin(angle)) + centre for each in _edges(rings))
        if not (box := view.box_around(np.floor(start * FINE))):
            continue
        left, top, right, bottom = box
        for first, last in view.bands(top, bottom):
            mask = core_mask(_mask(start, end, (left, first, right, last)))
            opacity = ink >> 24 & 255
            stamp((left, first), mask if opacity == 255 else faded_mask(mask, opacity), ink)


class _Filtered(NamedTuple):
    """A cluster's mask, box-filtered so that it can be sampled at any angle."""

    texture: Image.Image
    # The middle of its ink: in the texture, and in pixels from the cluster's centre.
    pivot: tuple[float, float]
    middle: tuple[float, float]
    # Half the width and height of its ink, in pixels.
    halves: tuple[float, float]


class _Atlas:
    """A cache of the stamps of one font at one size. It starts again when it is full."""

    def __init__(self, font: FontStack, size: float) -> None:
        self._font, self._size = font, size
        # Angles are rounded to steps that move a glyph's tip by about a fine pixel. Right
        # angles fall on steps.
        self._angle_steps = 4 * max(int(size * 2.5), 16)
        self._masters: dict[_Symbol, _Master] = {}
        self._filtered: dict[_Symbol, _Filtered] = {}
        self.stamps: dict[_Pose, _Stamp] = {}
        self._bytes = 0

    def _master(self, symbol: _Symbol) -> _Master:
        if symbol not in self._masters:
            self._masters[symbol] = self._rasterise(symbol)
        return self._masters[symbol]

    def angle_steps(self, angles: ArrayLike) -> Integers:
        turns = np.asarray(angles, dtype=np.float64) / (2 * PI)
        nearest = np.floor((turns - np.floor(turns)) * self._angle_steps + 0.5)
        return nearest.astype(np.int64) % self._angle_steps

    def new_stamp(self, pose: _Pose) -> _Stamp:
        if self._bytes > _STAMP_BYTES:
            self.stamps.clear()
            self._masters.clear()
            self._filtered.clear()
            self._bytes = 0
        stamp = self.stamps[pose] = self._rotated(*pose) if pose[3] else self._upright(*pose[:3])
        return stamp

    def _upright(self, symbol: _Symbol, phase_x: int, phase_y: int) -> _Stamp:
        master, left, top = self._master(symbol)
        box = (-phase_x, -phase_y, master.width + FINE - phase_x, master.height + FINE - phase_y)
        mask = master.crop(box).reduce(FINE)
        self._bytes += mask.width * mask.height + _BYTES_A_STAMP
        return core_mask(mask), left // FINE, top // FINE

    def _rotated(self, symbol: _Symbol, phase_x: int, phase_y: int, angle_step: int) -> _Stamp:
        texture, pivot, (dx, dy), halves = self._filtered.get(symbol) or self._filter(symbol)
        c, s = axis = _axis(angle_step, self._angle_steps)
        x, y = phase_x / FINE + dx * c - dy * s, phase_y / FINE + dx * s + dy * c
        left, top, right, bottom = rotated_extent((x, y), halves, axis)
        self._bytes += (right - left) * (bottom - top) + _BYTES_A_STAMP
        matrix = texel_map(pivot, (x - left, y - top), axis, (FINE, FINE))
        return warped(texture, (right - left, bottom - top), matrix), left, top

    def _filter(self, symbol: _Symbol) -> _Filtered:
        master, left, top = self._master(symbol)
        # Cut to its ink, since every clear pixel of a stamp costs time too.
        box = master.getbbox() or (0, 0, 1, 1)
        texture = Image.fromarray(box_filtered(np.asarray(master.crop(box)), FINE, FINE))
        self._filtered[symbol] = _Filtered(
            texture,
            (texture.width / 2, texture.height / 2),
            ((left + (box[0] + box[2]) / 2) / FINE, (top + (box[1] + box[3]) / 2) / FINE),
            ((box[2] - box[0]) / (2 * FINE), (box[3] - box[1]) / (2 * FINE)),
        )
        return self._filtered[symbol]

    def _rasterise(self, symbol: _Symbol) -> _Master:
        if not (rings := rings_of(_glyphs_of(symbol, self._font), self._size * FINE)):
            return Image.new("L", (FINE, FINE)), 0, 0
        start, end = _edges(rings)
        left, top = (int(edge // FINE) * FINE for edge in start.min(axis=0))
        right, bottom = (int(edge // FINE + 1) * FINE for edge in start.max(axis=0))
        self._bytes += 2 * (right - left) * (bottom - top)
        corner = np.array((left, top))
        return _mask(start - corner, end - corner, (0, 0, right - left, bottom - top)), left, top


@lru_cache(maxsize=1024)
def _axis(angle_step: int, angle_steps: int) -> tuple[float, float]:
    angle = angle_step * 2 * PI / angle_steps
    return cos(angle), sin(angle)


@lru_cache(maxsize=16)
def _atlas(font: FontStack, size: float) -> _Atlas:
    return _Atlas(font, size)


def _glyphs_of(symbol: _Symbol, font: FontStack) -> ClusterGlyphs:
    return glyphs_alone(symbol, font) if isinstance(symbol, str) else symbol


def _edges(rings: list[Floats]) -> tuple[Floats, Floats]:
    return np.concatenate(rings), np.concatenate([rolled(ring, 1) for ring in rings])


def _mask(start: Floats, end: Floats, box: Extent) -> Image.Image:
    return Image.fromarray(np.minimum(coverage(start, end, box), 255).astype(np.uint8))


class Island(NamedTuple):
    """One connected piece of ink."""

    corners: Floats
    holes: list[Floats]


@lru_cache(maxsize=512)
def merged(glyphs: ClusterGlyphs) -> list[Floats]:
    """The union of the glyphs' contours, in ems. Outlines run clockwise, and holes do not."""
    return _union([ring / _SMOOTH for ring in rings_of(glyphs, _SMOOTH)])


def islands(glyphs: ClusterGlyphs, size: float, tolerance: float) -> list[Island]:
    """The connected pieces of a cluster at a size, simplified to within about `tolerance`."""
    rings = [ring * size for ring in merged(glyphs)]
    outlines = sorted((ring for ring in rings if signed_area(ring) > 0), key=signed_area)
    found = [Island(outline, []) for outline in outlines]
    for hole in (ring for ring in rings if signed_area(ring) < 0):
        # The smallest around it, as the dot in a ring may have a hole too.
        around = (each for each in found if signed_distance([each.corners], hole[0]) < 0)
        next(around, found[-1]).holes.append(hole)
    return [_with_few_corners(island, tolerance) for island in found]


def _union(rings: list[Floats]) -> list[Floats]:
    """Removes the overlaps of rings that are filled by their winding, with Skia's path operations.

    Shapely finds the same corners but starts each ring at another one. The simplified outlines
    depend on that start, and so every letter's state would change.
    """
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
    """Parts corners that touch, as in a pixel font, by drawing each back between its own edges."""
    uses = Counter(tuple(point) for ring in rings for point in ring.tolist())
    parted = []
    for ring in rings:
        is_shared = np.array([uses[tuple(point)] > 1 for point in ring.tolist()])
        inward = normalised(rolled(ring, 1) - ring) + normalised(rolled(ring, -1) - ring)
        parted.append(ring + inward * is_shared[:, None])
    return parted


def _with_few_corners(island: Island, tolerance: float) -> Island:
    """Simplifies an island into one that a solid accepts, or else into its bounding box.

    It tries several tolerances, since a coarse outline may cross itself and a fine one may have too
    many corners.
    """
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
