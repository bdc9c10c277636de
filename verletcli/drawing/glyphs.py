"""The glyph atlas: each character is rasterised once, then stamped at quarter-pixel places."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from verletcli.drawing.fonts import open_font, versioned
from verletcli.drawing.pillow_core import Stencil, faded, stamper, stencil, warped
from verletcli.drawing.shapes import Glyphs, Label
from verletcli.drawing.turning import softened, texel_map, turned_extent
from verletcli.drawing.typesetting import label_glyphs
from verletcli.drawing.view import FINE, Integers, View, inks
from verletcli.maths.portable import PI, cos, sin

# At their final size, glyphs differ between Pillow versions; at 16 times it they do not.
_ENLARGED = 16
# Past this, larger glyphs gain nothing by it and cost too much memory.
_LARGEST_MASTER = 2400
# What an atlas may keep in stamps, and what each costs besides its pixels.
_STAMP_BYTES, _BYTES_A_STAMP = 24_000_000, 600

# A fine-pixel picture, with the place of its corner from the character's centre.
Master = tuple[Image.Image, int, int]
Stamp = tuple[Stencil, int, int]
# A character, its place within a pixel in fine pixels, and how many notches it is turned.
Pose = tuple[str, int, int, int]


class Softened(NamedTuple):
    """A character ready to be turned."""

    texture: Image.Image
    # The middle of its ink: in the texture, and in pixels from the character's centre.
    pivot: tuple[float, float]
    middle: tuple[float, float]
    # Half the width and height of its ink, in pixels.
    halves: tuple[float, float]


class Atlas:
    def __init__(self, font: Path, size: float) -> None:
        self._enlarged = _ENLARGED if size * _ENLARGED <= _LARGEST_MASTER else FINE
        self._font = open_font(font, max(1, int(size * self._enlarged + 0.5)))
        # A notch moves a glyph's tip by about a fine pixel. Right angles fall on notches.
        self._notches = 4 * max(int(size * 2.5), 16)
        self._masters: dict[str, Master] = {}
        self._softened: dict[str, Softened] = {}
        self.stamps: dict[Pose, Stamp] = {}
        self._bytes = 0

    def master(self, character: str) -> Master:
        if character not in self._masters:
            self._masters[character] = self._rasterise(character)
        return self._masters[character]

    def notches(self, angles: ArrayLike) -> Integers:
        turns = np.asarray(angles, dtype=np.float64) / (2 * PI)
        nearest = np.floor((turns - np.floor(turns)) * self._notches + 0.5)
        return nearest.astype(np.int64) % self._notches

    def new_stamp(self, pose: Pose) -> Stamp:
        if self._bytes > _STAMP_BYTES:
            self.stamps.clear()
            self._bytes = 0
        stamp = self.stamps[pose] = self._turned(*pose) if pose[3] else self._upright(*pose[:3])
        return stamp

    def _upright(self, character: str, phase_x: int, phase_y: int) -> Stamp:
        master, left, top = self.master(character)
        box = (-phase_x, -phase_y, master.width + FINE - phase_x, master.height + FINE - phase_y)
        mask = master.crop(box).reduce(FINE)
        self._bytes += mask.width * mask.height + _BYTES_A_STAMP
        return stencil(mask), left // FINE, top // FINE

    def _turned(self, character: str, phase_x: int, phase_y: int, notch: int) -> Stamp:
        texture, pivot, (dx, dy), halves = self._softened.get(character) or self._soften(character)
        c, s = axis = _axis(notch, self._notches)
        x, y = phase_x / FINE + dx * c - dy * s, phase_y / FINE + dx * s + dy * c
        left, top, right, bottom = turned_extent((x, y), halves, axis)
        self._bytes += (right - left) * (bottom - top) + _BYTES_A_STAMP
        matrix = texel_map(pivot, (x - left, y - top), axis, (FINE, FINE))
        return warped(texture, (right - left, bottom - top), matrix), left, top

    def _soften(self, character: str) -> Softened:
        master, left, top = self.master(character)
        # Cut to its ink, since every clear pixel of a stamp costs time too.
        box = master.getbbox() or (0, 0, 1, 1)
        texture = Image.fromarray(softened(np.asarray(master.crop(box)), FINE, FINE))
        self._softened[character] = Softened(
            texture,
            (texture.width / 2, texture.height / 2),
            ((left + (box[0] + box[2]) / 2) / FINE, (top + (box[1] + box[3]) / 2) / FINE),
            ((box[2] - box[0]) / (2 * FINE), (box[3] - box[1]) / (2 * FINE)),
        )
        return self._softened[character]

    def _rasterise(self, character: str) -> Master:
        step = self._enlarged
        box = self._font.getbbox(character, anchor="mm")
        left, top = (int(edge) // step * step for edge in box[:2])
        right, bottom = ((int(edge) // step + 1) * step for edge in box[2:])
        large = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(large).text((-left, -top), character, 255, self._font, anchor="mm")
        shrink = step // FINE
        return large.reduce(shrink), left // shrink, top // shrink


@lru_cache(maxsize=1024)
def _axis(notch: int, notches: int) -> tuple[float, float]:
    angle = notch * 2 * PI / notches
    return cos(angle), sin(angle)


def atlas(font: Path | None, size: float) -> Atlas:
    return _atlas(*versioned(font), size)


@lru_cache(maxsize=16)
def _atlas(font: Path, modified: int, size: float) -> Atlas:
    return Atlas(font, size)


def paint_label(frame: Image.Image, shape: Label, view: View) -> None:
    paint_glyphs(frame, label_glyphs(shape), view)


def paint_glyphs(frame: Image.Image, shape: Glyphs, view: View) -> None:
    glyphs, count = atlas(shape.font, shape.size * view.scale), len(shape.text)
    pixel, phase = np.divmod(view.fine(shape.centres).reshape(-1, 2), FINE)
    notches = np.broadcast_to(glyphs.notches(shape.angles).reshape(-1), count)
    poses = zip(shape.text, *phase.T.tolist(), notches.tolist(), strict=True)
    known, stamp = glyphs.stamps.get, stamper(frame)
    for pose, (x, y), ink in zip(poses, pixel.tolist(), inks(shape.colour, count), strict=True):
        if pose[0] != " ":
            mask, left, top = known(pose) or glyphs.new_stamp(pose)
            opacity = ink >> 24 & 255
            stamp((x + left, y + top), mask if opacity == 255 else faded(mask, opacity), ink)
