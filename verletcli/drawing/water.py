"""Paints the two watery shapes, which are worked out per pixel."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from verletcli.drawing.colours import Colour, shade
from verletcli.drawing.edges import steadied
from verletcli.drawing.pillow_core import Pen
from verletcli.drawing.shapes import Liquid, Wash
from verletcli.drawing.view import FINE, View
from verletcli.images.pixels import packed
from verletcli.maths.portable import Floats, spread

# The liquid's surface is where the particles' bumps, each 1 high, add up to this.
_SURFACE = 0.55
# Its colour is looked up by depth under the surface, and by how squarely that faces the light.
_DEEPEST = 24.0
_DEPTH_STEPS = 6
_FACINGS = 192
_RIM_WIDTH = 1.15
_GLOW_BLUR, _GLOW_SHIFT = 19, 8
_GLOW_CURVE = [max(level - 110, 0) * max(level - 110, 0) // 300 for level in range(256)]


def paint_wash(frame: Image.Image, shape: Wash, view: View) -> None:
    corners = view.fine(shape.corners)
    if not (box := view.box_around(corners)):
        return
    left, top, right, bottom = box
    # The ramp spans the frame rather than the polygon, so that it holds still under waves.
    ramp = _blend(shape.top, shape.bottom, spread(0, 1, view.size[1]))
    for start, end in view.bands(top, bottom):
        size = (right - left, end - start)
        mask = Image.new("L", (size[0] * FINE, size[1] * FINE))
        outline = steadied((corners - (left * FINE, start * FINE)).ravel().tolist())
        Pen(mask).fill_polygons([outline], [255])
        rows = (ramp[start:end] + 0.5).astype(np.uint8)
        opacity = np.asarray(mask.reduce(FINE)) * rows[:, 3:].astype(np.uint16) // 255
        colour = Image.fromarray(rows[:, None]).resize(size, Image.Resampling.NEAREST)
        frame.paste(colour, (left, start), Image.fromarray(opacity.astype(np.uint8)))


def paint_liquid(frame: Image.Image, shape: Liquid, view: View) -> None:
    radius = max(shape.radius * view.scale, 1.0)
    margin = math.ceil(radius) + 1
    centres = view.fine(shape.centres).reshape(-1, 2)
    if not (box := view.box_around(centres, margin)):
        return
    left, top, right, bottom = box
    table = _colour_table(shape.colour, shape.rim, shape.gloss, view.scale)
    layer = np.empty((bottom - top, right - left, 4), dtype=np.uint8)
    for start, end in view.bands(top, bottom):
        # One more pixel all round gives the edge pixels a slope too.
        corner = np.array((left - 1, start - 1))
        height = _sum_of_bumps(centres - corner * FINE, radius, right - left + 2, end - start + 2)
        packed(layer)[start - top : end - top] = table.take(_table_index(height, view.scale))
    image = Image.fromarray(layer)
    frame.paste(image, (left, top), image)
    frame.paste(shape.rim[:3], (left, top), _inner_glow(image.getchannel("A"), view.scale))


def _inner_glow(cover: Image.Image, scale: float) -> Image.Image:
    """A drop is a lens: it is brightest where it is thick, on the side away from the light."""
    radius, shift = max(1, int(_GLOW_BLUR * scale)), int(_GLOW_SHIFT * scale)
    moved = cover.crop((-shift, -shift, cover.width - shift, cover.height - shift))
    blur = ImageFilter.BoxBlur(radius)
    return ImageChops.multiply(moved.filter(blur).filter(blur).point(_GLOW_CURVE), cover)


def _sum_of_bumps(
    centres: NDArray[np.int64], radius: float, width: int, height: int
) -> NDArray[np.float32]:
    bumps = _bumps(radius)
    side = len(bumps[0])
    pixel, phase = np.divmod(centres, FINE)
    corner = pixel + (side - side // 2)
    seen = ((corner >= 0) & (corner < (width + side, height + side))).all(axis=1)
    field = np.zeros((height + 2 * side, width + 2 * side), dtype=np.float32)
    for x, y, phase_x, phase_y in np.hstack((corner, phase))[seen].tolist():
        field[y : y + side, x : x + side] += bumps[phase_y * FINE + phase_x]
    return field[side:-side, side:-side]


@lru_cache(maxsize=4)
def _bumps(radius: float) -> list[NDArray[np.float32]]:
    """One particle's bump, for each place that it can have within a pixel."""
    half = math.ceil(radius)
    offsets = [(np.arange(-half, half + 1) + 0.5 - (p + 0.5) / FINE) / radius for p in range(FINE)]
    rests = (np.maximum(1 - (x * x + (y * y)[:, None]), 0) for y in offsets for x in offsets)
    return [(rest * rest * rest).astype(np.float32) for rest in rests]


def _table_index(field: NDArray[np.float32], scale: float) -> NDArray[np.int32]:
    # The root makes the field rise more evenly, so height over slope is close to a distance.
    field = np.sqrt(field)
    slope_x, slope_y = field[1:-1, 2:] - field[1:-1, :-2], field[2:, 1:-1] - field[:-2, 1:-1]
    slope = np.sqrt(slope_x * slope_x + slope_y * slope_y) + np.float32(1e-6)
    depth = (field[1:-1, 1:-1] - np.float32(math.sqrt(_SURFACE))) / slope
    rows = np.clip(depth * np.float32(2 * _DEPTH_STEPS) + _DEPTH_STEPS, 0, _table_rows(scale) - 1)
    facing = (slope_x * np.float32(0.6) + slope_y * np.float32(0.8)) / slope
    columns = (facing + np.float32(1)) * np.float32(_FACINGS / 2 - 0.01)
    index: NDArray[np.int32] = rows.astype(np.int32) * _FACINGS + columns.astype(np.int32)
    return index


def _table_rows(scale: float) -> int:
    return int((_DEEPEST * scale + 2) * _DEPTH_STEPS)


@lru_cache(maxsize=4)
def _colour_table(colour: Colour, rim: Colour, gloss: Colour, scale: float) -> NDArray[np.uint32]:
    pixels = ((np.arange(_table_rows(scale)) + 0.5) / _DEPTH_STEPS - 1)[:, None]
    facing = spread(-1, 1, _FACINGS)
    nearness = np.maximum(1 - pixels / (_DEEPEST * scale), 0)
    # Light enters at the top left and gathers along the far edge.
    glow = nearness * nearness * (0.04 + 0.24 * np.maximum(-facing, 0))
    table = _blend(colour, shade(rim, 0.05), glow)
    thickness = np.maximum(facing - 0.62, 0) * (5.0 * scale)
    streak = np.clip(thickness - np.abs(pixels - 7.0 * scale), 0, 1)
    table = _blend(table, gloss, streak)
    # The edge catches the light where it faces it or faces away, and less in between.
    edge = np.clip(_RIM_WIDTH * scale - pixels + 0.5, 0, 1) * (0.3 + 0.4 * facing * facing)
    table = _blend(table, rim, edge)
    table[..., 3] *= np.clip(pixels + 0.5, 0, 1)
    return (table + 0.5).astype(np.uint8).view("<u4").ravel()


def _blend(first: Colour | Floats, second: Colour, share: Floats) -> Floats:
    start = np.asarray(first, dtype=np.float64)
    return start + (np.asarray(second, dtype=np.float64) - start) * share[..., None]
