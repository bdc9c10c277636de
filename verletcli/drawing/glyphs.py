"""The glyph atlas: each cluster is rasterised once, then stamped at quarter-pixel places."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pathops  # type: ignore[import-untyped]
from numpy.typing import ArrayLike
from PIL import Image

from verletcli.drawing.affine import softened, texel_map, turned_extent
from verletcli.drawing.blending import Stencil, faded_mask, stamper, stencil, warped
from verletcli.drawing.fill import coverage
from verletcli.drawing.fonts import FontKey, Ink, key_of
from verletcli.drawing.shapes import Glyphs, Label
from verletcli.drawing.text_layout import label_glyphs
from verletcli.drawing.text_shaping import ink_alone, rings_of
from verletcli.drawing.view import FINE, Extent, Integers, View, inks
from verletcli.errors import VerletError
from verletcli.maths.geometry import lengths, normalised, normals, rolled, signed_area, turned
from verletcli.maths.polygons import check_holes, signed_distance, simple_polygon, simplified
from verletcli.maths.portable import PI, Floats, cos, sin

# MERGED drawing.glyphs
# The glyph atlas: each cluster is rasterised once, then stamped at quarter-pixel places.


# In pixels. Larger type is filled from its outlines, so that the frame bounds its memory.
_LARGEST_STAMPED = 80
# What an atlas may keep in pictures, and what each costs besides its pixels.
_STAMP_BYTES, _BYTES_A_STAMP = 24_000_000, 600

# A character by itself, or a cluster's glyphs.
Sign = str | Ink
# A fine-pixel picture, with the place of its corner from the cluster's centre.
Master = tuple[Image.Image, int, int]
Stamp = tuple[Stencil, int, int]
# A sign, its place within a pixel in fine pixels, and how many notches it is turned.
Pose = tuple[Sign, int, int, int]


class Softened(NamedTuple):
    """A cluster ready to be turned."""

    texture: Image.Image
    # The middle of its ink: in the texture, and in pixels from the cluster's centre.
    pivot: tuple[float, float]
    middle: tuple[float, float]
    # Half the width and height of its ink, in pixels.
    halves: tuple[float, float]


class Atlas:
    def __init__(self, font: FontKey | None, size: float) -> None:
        self._font, self._size = font, size
        # A notch moves a glyph's tip by about a fine pixel. Right angles fall on notches.
        self._notches = 4 * max(int(size * 2.5), 16)
        self._masters: dict[Sign, Master] = {}
        self._softened: dict[Sign, Softened] = {}
        self.stamps: dict[Pose, Stamp] = {}
        self._bytes = 0

    def _master(self, sign: Sign) -> Master:
        if sign not in self._masters:
            self._masters[sign] = self._rasterise(sign)
        return self._masters[sign]

    def notches(self, angles: ArrayLike) -> Integers:
        turns = np.asarray(angles, dtype=np.float64) / (2 * PI)
        nearest = np.floor((turns - np.floor(turns)) * self._notches + 0.5)
        return nearest.astype(np.int64) % self._notches

    def new_stamp(self, pose: Pose) -> Stamp:
        if self._bytes > _STAMP_BYTES:
            self.stamps.clear()
            self._masters.clear()
            self._softened.clear()
            self._bytes = 0
        stamp = self.stamps[pose] = self._turned(*pose) if pose[3] else self._upright(*pose[:3])
        return stamp

    def _upright(self, sign: Sign, phase_x: int, phase_y: int) -> Stamp:
        master, left, top = self._master(sign)
        box = (-phase_x, -phase_y, master.width + FINE - phase_x, master.height + FINE - phase_y)
        mask = master.crop(box).reduce(FINE)
        self._bytes += mask.width * mask.height + _BYTES_A_STAMP
        return stencil(mask), left // FINE, top // FINE

    def _turned(self, sign: Sign, phase_x: int, phase_y: int, notch: int) -> Stamp:
        texture, pivot, (dx, dy), halves = self._softened.get(sign) or self._soften(sign)
        c, s = axis = _axis(notch, self._notches)
        x, y = phase_x / FINE + dx * c - dy * s, phase_y / FINE + dx * s + dy * c
        left, top, right, bottom = turned_extent((x, y), halves, axis)
        self._bytes += (right - left) * (bottom - top) + _BYTES_A_STAMP
        matrix = texel_map(pivot, (x - left, y - top), axis, (FINE, FINE))
        return warped(texture, (right - left, bottom - top), matrix), left, top

    def _soften(self, sign: Sign) -> Softened:
        master, left, top = self._master(sign)
        # Cut to its ink, since every clear pixel of a stamp costs time too.
        box = master.getbbox() or (0, 0, 1, 1)
        texture = Image.fromarray(softened(np.asarray(master.crop(box)), FINE, FINE))
        self._softened[sign] = Softened(
            texture,
            (texture.width / 2, texture.height / 2),
            ((left + (box[0] + box[2]) / 2) / FINE, (top + (box[1] + box[3]) / 2) / FINE),
            ((box[2] - box[0]) / (2 * FINE), (box[3] - box[1]) / (2 * FINE)),
        )
        return self._softened[sign]

    def _rasterise(self, sign: Sign) -> Master:
        if not (rings := rings_of(_ink(sign, self._font), self._size * FINE)):
            return Image.new("L", (FINE, FINE)), 0, 0
        start, end = _edges(rings)
        left, top = (int(edge // FINE) * FINE for edge in start.min(axis=0))
        right, bottom = (int(edge // FINE + 1) * FINE for edge in start.max(axis=0))
        self._bytes += 2 * (right - left) * (bottom - top)
        corner = np.array((left, top))
        return _mask(start - corner, end - corner, (0, 0, right - left, bottom - top)), left, top


@lru_cache(maxsize=1024)
def _axis(notch: int, notches: int) -> tuple[float, float]:
    angle = notch * 2 * PI / notches
    return cos(angle), sin(angle)


@lru_cache(maxsize=16)
def _atlas(font: FontKey | None, size: float) -> Atlas:
    return Atlas(font, size)


def _ink(sign: Sign, font: FontKey | None) -> Ink:
    return ink_alone(sign, font) if isinstance(sign, str) else sign


def _edges(rings: list[Floats]) -> tuple[Floats, Floats]:
    return np.concatenate(rings), np.concatenate([rolled(ring, 1) for ring in rings])


def _mask(start: Floats, end: Floats, box: Extent) -> Image.Image:
    return Image.fromarray(np.minimum(coverage(start, end, box), 255).astype(np.uint8))


def paint_label(frame: Image.Image, shape: Label, view: View) -> None:
    paint_glyphs(frame, label_glyphs(shape), view)


def paint_glyphs(frame: Image.Image, shape: Glyphs, view: View) -> None:
    signs = shape.text if isinstance(shape.text, str) else [each.glyphs for each in shape.text]
    paint = _stamp_each if shape.size * view.scale <= _LARGEST_STAMPED else _fill_each
    paint(frame, signs, shape, view)


def _stamp_each(frame: Image.Image, signs: Sequence[Sign], shape: Glyphs, view: View) -> None:
    glyphs, count = _atlas(key_of(shape.font), shape.size * view.scale), len(signs)
    pixel, phase = np.divmod(view.fine(shape.centres).reshape(-1, 2), FINE)
    notches = np.broadcast_to(glyphs.notches(shape.angles).reshape(-1), count)
    poses = zip(signs, *phase.T.tolist(), notches.tolist(), strict=True)
    known, stamp = glyphs.stamps.get, stamper(frame)
    for pose, (x, y), ink in zip(poses, pixel.tolist(), inks(shape.colour, count), strict=True):
        if pose[0] and pose[0] != " ":
            mask, left, top = known(pose) or glyphs.new_stamp(pose)
            opacity = ink >> 24 & 255
            stamp((x + left, y + top), mask if opacity == 255 else faded_mask(mask, opacity), ink)


def _fill_each(frame: Image.Image, signs: Sequence[Sign], shape: Glyphs, view: View) -> None:
    font, size, count = key_of(shape.font), shape.size * view.scale, len(signs)
    centres = view.enlarged(shape.centres).reshape(-1, 2) / FINE
    angles = np.broadcast_to(np.ravel(shape.angles), count).tolist()
    stamp = stamper(frame)
    for sign, centre, angle, ink in zip(
        signs, centres, angles, inks(shape.colour, count), strict=True
    ):
        if not (rings := rings_of(_ink(sign, font), size)):
            continue
        start, end = (turned(each, cos(angle), sin(angle)) + centre for each in _edges(rings))
        if not (box := view.box_around(np.floor(start * FINE))):
            continue
        left, top, right, bottom = box
        for first, last in view.bands(top, bottom):
            mask = stencil(_mask(start, end, (left, first, right, last)))
            opacity = ink >> 24 & 255
            stamp((left, first), mask if opacity == 255 else faded_mask(mask, opacity), ink)


# MERGED drawing.silhouettes
# Turns a cluster's contours into outlines and holes that a solid can take.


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
