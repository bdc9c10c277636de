"""Paints liquids: particles as metaballs (`Liquid` and `Pool`), and water (`GradientPolygon`).

Each particle adds a Gaussian to a density field, on a grid whose cells are a share of its width.
The surface is a contour of that field, and the lighting is found on the same grid. So the cost
hardly depends on how many particles there are, or how large.

liquid.pyx is the compiled twin of the loops over pixels.
"""

import math
from functools import lru_cache, reduce

import numpy as np
from PIL import Image

from verletcli.drawing.blending import Texels, faded, lay_over, lerp, texels_of
from verletcli.drawing.colours import Colour, fade, shade
from verletcli.drawing.fill import FULL, coverage
from verletcli.drawing.shapes import GradientPolygon, Liquid, Pool
from verletcli.drawing.view import FINE, View
from verletcli.maths.geometry import rolled
from verletcli.maths.portable import Floats, Singles, exp, hypot, spread
from verletcli.support.compiled import compiled
from verletcli.values import Size

# A particle's Gaussian is 1 high, and its standard deviation is this share of the shape's radius.
_DEVIATION = 0.42
# The surface is where the density has this value.
_SURFACE = 0.72
# The least deviation, in cells, at which a Gaussian keeps its shape as it moves across the grid.
_FEWEST_CELLS = 1.35
# The light follows a dome over the liquid, whose shoulder is this many deviations wide.
_SHOULDER = 1.7
# In field units. With a narrower shoulder, a deep body of fine particles would look flat.
_LEAST_SHOULDER = 9.0
_RIM_WIDTH = 1.5
# A pool's Gaussians have this deviation, in spacings, and its surface is where they fill this share
# of the room. A lone particle then covers about a square spacing.
_POOL_DEVIATION, _POOL_SURFACE = 0.7, 0.24
# A pool is paler near the air, in this many tones, which are few enough for a GIF's palette.
_TONES = 24


def paint_liquid(frame: Image.Image, shape: Liquid, view: View) -> None:
    deviation = max(shape.radius * view.scale * _DEVIATION, 0.7)
    margin = math.ceil(3 * deviation) + 1
    centres = view.enlarged(shape.centres).reshape(-1, 2) / FINE
    centres = centres[((centres > -margin) & (centres < np.add(view.size, margin))).all(axis=1)]
    if shape.radius <= 0 or not (box := view.box_around(np.floor(centres * FINE), margin)):
        return
    cell = 1 << max(int(deviation / _FEWEST_CELLS).bit_length() - 1, 0)
    shoulder = max(_SHOULDER * deviation, min(_LEAST_SHOULDER * view.scale, 8 * deviation))
    # The dome is smoother than the surface, so it is found on blocks of cells.
    block = 1 << max(int(shoulder / cell / 2.4).bit_length() - 1, 0)
    # The grid holds still in the frame, and reaches past it as far as the liquid there matters.
    pad = (math.ceil(margin / cell / block) + 3) * block
    left, top = (side // (cell * block) * block for side in box[:2])
    right, bottom = (-(-side // (cell * block)) * block for side in box[2:])
    size = right - left + 2 * pad, bottom - top + 2 * pad
    density = _density(centres / cell - (left - pad, top - pad), deviation / cell, size)
    depth = _depth(density)
    tables = _tables(shape.colour, shape.rim, shape.gloss, round(shoulder))
    tilts = _upsampled(
        _tilts(_wetness(depth, block), shoulder / cell / block, len(tables[0])), block
    )
    # Upsampling uses up a border, so one cell of the padding is kept.
    outer, inner = (slice(extra, -extra) for extra in (pad - 1, pad - 1 - block))
    fields = np.concatenate((depth[None, outer, outer] * np.float32(cell), tilts[:, inner, inner]))
    rim_width = min(_RIM_WIDTH * view.scale, shoulder / 7)
    step = max(64 // cell, 1)
    for row in range(0, min(fields.shape[1] - 2, -(-view.size[1] // cell) - top), step):
        strip = fields[:, row : row + step + 2]
        if (wet := np.flatnonzero((strip[0] > -0.5).any(axis=0))).size:
            first = max(int(wet[0]) - 2, 0)
            x, y = (left + first) * cell, (top + row) * cell
            room = view.size[0] - x, view.size[1] - y
            if room[0] > 0:
                depth, towards, aside = _upsampled(strip[..., first : wet[-1] + 3], cell, room)
                lay_over(frame, _coloured(depth, towards, aside, tables, rim_width), (x, y))


def paint_pool(frame: Image.Image, shape: Pool, view: View) -> None:
    """Paints the share of the room that liquid fills, where a solid counts as no room.

    That share does not fall off towards a wall, so the surface runs straight into it.
    """
    deviation = max(shape.spacing * view.scale * _POOL_DEVIATION, 0.7)
    centres, opaque, clear = (
        view.enlarged(points).reshape(-1, 2) / FINE
        for points in (shape.centres, shape.opaque, shape.clear)
    )
    # Particles out of the frame shade what is in it.
    margin = math.ceil(10 * deviation)
    is_near = ((centres > -margin) & (centres < np.add(view.size, margin))).all(axis=1)
    if not (box := view.box_around(np.floor(centres[is_near] * FINE), math.ceil(3 * deviation))):
        return
    cell = 1 << max(int(deviation / _FEWEST_CELLS).bit_length() - 1, 0)
    # The grid holds still in the frame, and is made of blocks of two cells by two.
    pad = (margin // cell // 2 + 2) * 2
    left, top = (side // (2 * cell) * 2 for side in box[:2])
    right, bottom = (-(-side // (2 * cell)) * 2 for side in box[2:])
    size, origin = (right - left + 2 * pad, bottom - top + 2 * pad), (left - pad, top - pad)
    edges = np.concatenate((opaque, clear)) / cell - origin
    solid: Singles = coverage(edges[::2], edges[1::2], (0, 0, *size)).astype(np.float32)
    solid /= FULL
    ends = np.cumsum(shape.counts)[:-1]
    liquids = [
        _density(points[near] / cell - origin, deviation / cell, size)
        for points, near in zip(np.split(centres, ends), np.split(is_near, ends), strict=True)
    ]
    fields = _pool_fields(liquids, solid, deviation / cell)
    fields = fields[:, pad - 1 : 1 - pad, pad - 1 : 1 - pad]
    fields[1:] *= np.float32(cell)
    tables = [
        _pool_tables(tuple(c), tuple(r)) for c, r in zip(shape.colours, shape.rims, strict=True)
    ]
    rim_width = min(_RIM_WIDTH * view.scale, deviation / 3)
    step = max(64 // cell, 1)
    for row in range(0, min(fields.shape[1] - 2, -(-view.size[1] // cell) - top), step):
        strip = fields[:, row : row + step + 2]
        if (wet := np.flatnonzero((strip[1] > -0.5).any(axis=0))).size:
            first = max(int(wet[0]) - 2, 0)
            x, y = (left + first) * cell, (top + row) * cell
            if (room := (view.size[0] - x, view.size[1] - y))[0] > 0:
                layer = _pool_layer(strip[..., first : wet[-1] + 3], cell, room, tables, rim_width)
                _cut_out(layer, clear, x, y)
                lay_over(frame, layer, (x, y))


def _cut_out(layer: Texels, edges: Floats, x: int, y: int) -> None:
    """Clears what is inside the edges, from a layer whose top left is at (`x`, `y`)."""
    starts, ends, far = edges[::2], edges[1::2], (x + layer.shape[1], y + layer.shape[0])
    crosses = (np.maximum(starts, ends) > (x, y)) & (np.minimum(starts, ends) < far)
    # If no edge crosses the layer, one pixel speaks for all.
    if crosses.all(axis=1).any() or coverage(starts, ends, (x, y, x + 1, y + 1)).any():
        cover = coverage(starts, ends, (x, y, *far))
        at = np.flatnonzero(cover != 0)
        left_over = (FULL - cover.take(at).astype(np.uint32)) * 256 // FULL
        layer.put(at, faded(layer.take(at), left_over))


def _pool_fields(liquids: list[Singles], solid: Singles, deviation: float) -> Singles:
    """Each cell's tone and depth, and how far it is inside each liquid after the first."""
    # Deep in a solid there is no room at all, and the liquid must end there.
    room = np.maximum(1 - _blurred(solid, deviation), np.float32(0.1))
    whole = reduce(np.add, liquids)
    filled = whole / room * np.float32(1 / (2 * math.pi * _POOL_DEVIATION * _POOL_DEVIATION))
    # The tone spreads from the surface and not from the air, which may be behind a thin wall.
    skin = np.maximum((filled - np.float32(0.2)) * (np.float32(0.65) - filled), 0) * (1 - solid)
    # It is smooth, so blocks will do.
    near_skin, near_room = (_blurred(_halved(part), deviation * 1.5) for part in (skin, 1 - solid))
    glow = np.minimum(near_skin / (near_room + np.float32(0.02)) * np.float32(170), 1)
    tone = np.pad(_upsampled(glow[None], 2)[0], 2) * np.float32(_TONES - 1)
    fields = [tone, _distance(np.sqrt(filled) - np.float32(math.sqrt(_POOL_SURFACE)))]
    rival = liquids[0]
    for liquid in liquids[1:]:
        fields.append(_distance((liquid - rival) / (whole + np.float32(1e-3)) - np.float32(1e-3)))
        rival = np.maximum(rival, liquid)
    return np.stack(fields)


def _distance(field: Singles) -> Singles:
    """The signed distance of each cell from where a field is 0. It is true only near there."""
    across, down = _slopes(field)
    return np.clip(field * 2 / np.sqrt(across * across + down * down + np.float32(1e-8)), -3, 3)


def _pool_layer(
    fields: Singles, cell: int, room: Size, tables: list[tuple[Texels, Texels]], rim_width: float
) -> Texels:
    """Colours a strip with the first liquid, and then puts each other one in its place."""
    tone, depth = _upsampled(fields[:2], cell, room)
    # A liquid that fills the strip hides those before it.
    first = max(
        (n for n, field in enumerate(fields[2:], 1) if field.min() > 0.5 + rim_width), default=0
    )
    layer = _coloured(depth, tone, tone, tables[first], rim_width)
    for field, table in zip(fields[2 + first :], tables[1 + first :], strict=True):
        if field.max() > -0.5:
            (inside,) = _upsampled(field[None], cell, room)
            # Its rim runs on along the border, and is thinner there.
            under = np.maximum(inside, 0)
            under += np.float32(0.5 + rim_width / 4)
            np.minimum(under, depth, out=under)
            own = _coloured(under, tone, tone, table, rim_width)
            np.copyto(layer, own, where=inside >= 0.5)
            at = np.flatnonzero(np.abs(inside) < 0.5)
            share = ((inside.flat[at] + np.float32(0.5)) * 256).astype(np.uint32)
            layer.put(at, lerp(layer.take(at), own.take(at), share))
    return layer


@lru_cache(maxsize=32)
def _pool_tables(colour: Colour, rim: Colour) -> tuple[Texels, Texels]:
    """The colours of the body and of the rim for each tone, in the form that `_tables` gives."""
    tones = np.broadcast_to(spread(0, 1, _TONES), (_TONES, _TONES))
    body = _blend(fade(colour, 0.94), fade(shade(colour, 0.24), 0.94), tones)
    return _texels(body), _texels(np.broadcast_to(rim, body.shape))


def paint_gradient_polygon(frame: Image.Image, shape: GradientPolygon, view: View) -> None:
    if not (box := view.box_around(view.fine(shape.corners))):
        return
    left, top, right, bottom = box
    corners = view.enlarged(shape.corners) / FINE
    # The ramp spans the frame rather than the polygon, so that it holds still under waves.
    ramp = shape.top + np.subtract(shape.bottom, shape.top) * spread(0, 1, view.size[1])[:, None]
    for start, end in view.bands(top, bottom):
        cover = coverage(corners, rolled(corners, 1), (left, start, right, end)).view(np.uint16)
        rows = (ramp[start:end] + 0.5).astype(np.uint8)
        opacity = cover * rows[:, 3:].astype(np.uint16) // FULL
        colour = Image.fromarray(rows[:, None]).resize(cover.shape[::-1], Image.Resampling.NEAREST)
        frame.paste(colour, (left, start), Image.fromarray(opacity.astype(np.uint8)))


def _density(centres: Floats, deviation: float, size: tuple[int, int]) -> Singles:
    """The sum of the particles' Gaussians, on a grid of `size` cells.

    Each is first shared among nine cells, which blurs it equally wherever it is.
    """
    nearest = np.floor(centres.T)
    off = centres.T - nearest - 0.5
    shares = np.stack(((0.5 - off) * (0.5 - off), 1.5 - 2 * off * off, (0.5 + off) * (0.5 + off)))
    x, y = nearest.astype(np.intp)[:, None] + np.arange(-1, 2)[:, None]
    weights = shares[:, None, 1] * shares[:, 0] * (math.pi * deviation * deviation / 2)
    sums = np.bincount((y[:, None] * size[0] + x).ravel(), weights.ravel(), size[0] * size[1])
    rest = math.sqrt(deviation * deviation - 0.25)
    return _blurred(sums.astype(np.float32).reshape(size[::-1]), rest)


def _blurred(field: Singles, deviation: float) -> Singles:
    """A separable Gaussian blur. The margins are empty or unseen, so rows may run together."""
    weights, width = _gaussian(deviation), field.shape[1]
    flat = field.ravel()
    for stride in (1, width):
        reach = (len(weights) - 1) * stride
        padded = np.zeros(len(flat) + 2 * reach, dtype=np.float32)
        padded[reach:-reach] = flat
        flat = flat * weights[0]
        for step, weight in enumerate(weights[1:], 1):
            before, after = (padded[reach + at * stride :][: len(flat)] for at in (-step, step))
            flat += (before + after) * weight
    return flat.reshape(field.shape)


@lru_cache(maxsize=8)
def _gaussian(deviation: float) -> list[np.float32]:
    """The weights of one side of a Gaussian kernel, from its centre outwards."""
    out = np.arange(math.ceil(2.8 * deviation) + 1) / deviation
    heights = exp(out * out / -2)
    return list((heights / (2 * math.fsum(heights) - 1)).astype(np.float32))


def _slopes(field: Singles) -> tuple[Singles, Singles]:
    """Central differences across and down, which are twice the rise in a cell."""
    across, down = np.zeros_like(field), np.zeros_like(field)
    across[:, 1:-1], down[1:-1] = field[:, 2:] - field[:, :-2], field[2:] - field[:-2]
    return across, down


def _depth(density: Singles) -> Singles:
    """The signed distance of each cell under the surface, in cells. It is true only near there."""
    # The root rises more evenly, so that value over slope is close to a distance.
    root = np.sqrt(density)
    across, down = _slopes(root)
    slope = np.sqrt(across * across + down * down + np.float32(0.01))
    return np.clip((root - np.float32(math.sqrt(_SURFACE))) * 2 / slope, -3, 3)


def _wetness(depth: Singles, block: int) -> Singles:
    """How much of each block of cells is under the surface."""
    wet = np.clip(depth * np.float32(0.5) + np.float32(0.5), 0, 1)
    for _ in range(block.bit_length() - 1):
        wet = _halved(wet)
    return wet


def _halved(field: Singles) -> Singles:
    sums: Singles = field[::2, ::2] + field[::2, 1::2] + field[1::2, ::2] + field[1::2, 1::2]
    sums /= 4
    return sums


def _tilts(wetness: Singles, shoulder: float, steps: int) -> Singles:
    """The surface's slope towards the light and aside from it, as indexes from 0 to `steps`.

    Slope is divided by height, so that a small drop is as round as a large one.
    """
    dome = _blurred(wetness, shoulder)
    across, down = _slopes(dome)
    scale = np.float32(shoulder * steps / 4) / (dome + np.float32(1e-3))
    tilts = np.stack((across * 0.6 + down * 0.8, across * 0.8 - down * 0.6)) * scale
    in_steps: Singles = np.clip(tilts + steps // 2, 0, steps - 1)
    return in_steps


def _upsampled(fields: Singles, times: int, room: Size | None = None) -> Singles:
    """Enlarges fields by repeated doubling, which smooths as a spline would. It drops the border.

    What would lie past the `room` is cut off on the way, since one cell can exceed the frame.
    """
    double = kernels.double_fields if (kernels := compiled("drawing")) else _double_fields
    for doublings in range(times.bit_length() - 1, 0, -1):
        if room:
            fields = fields[:, : (room[1] >> doublings) + 3, : (room[0] >> doublings) + 3]
        count, rows, cols = fields.shape
        doubled = np.empty((count, 2 * rows - 2, 2 * cols - 2), dtype=np.float32)
        double(fields, doubled)
        fields = doubled
    return fields[:, 1:-1, 1:-1]


def _double_fields(fields: Singles, doubled: Singles) -> None:
    quarter = (fields[..., 1:] - fields[..., :-1]) * np.float32(0.25)
    wide = np.empty((*fields.shape[:2], doubled.shape[2]), dtype=np.float32)
    np.add(fields[..., :-1], quarter, out=wide[..., ::2])
    np.subtract(fields[..., 1:], quarter, out=wide[..., 1::2])
    quarter = (wide[:, 1:] - wide[:, :-1]) * np.float32(0.25)
    np.add(wide[:, :-1], quarter, out=doubled[:, ::2])
    np.subtract(wide[:, 1:], quarter, out=doubled[:, 1::2])


def _coloured(
    depth: Singles, towards: Singles, aside: Singles, tables: tuple[Texels, Texels], width: float
) -> Texels:
    """Looks up each pixel's colour by its tilt, blends in the rim, and antialiases the edge."""
    body, rim = tables
    if kernels := compiled("drawing"):
        texels = np.zeros(depth.shape, dtype=np.uint32)
        kernels.colour_liquid(texels, depth, towards, aside, body, rim, width + 0.5)
        return texels
    tilt = towards.astype(np.int32) * len(body) + aside.astype(np.int32)
    is_wet = depth > -0.5
    layer: Texels = body.take(tilt, mode="clip") * is_wet
    edge = np.flatnonzero(is_wet & (depth < np.float32(width + 0.5)))
    under = depth.flat[edge].astype(np.float64)
    on_rim, cover = (
        (np.clip(share, 0, 1) * 256).astype(np.uint32)
        for share in (width + 0.5 - under, under + 0.5)
    )
    layer.put(edge, faded(lerp(layer.take(edge), rim.take(tilt.take(edge)), on_rim), cover))
    return layer


@lru_cache(maxsize=8)
def _tables(colour: Colour, rim: Colour, gloss: Colour, shoulder: int) -> tuple[Texels, Texels]:
    """The colours of the body and of the rim, for each tilt."""
    aside = spread(-1, 1, min(64 + 8 * shoulder, 768))
    towards = aside[:, None]
    steepness = hypot(towards, aside)
    # A drop is a lens: it is deep in colour on the lit side, and gathers light on the far side.
    deep = (*shade(colour, -0.22)[:3], colour[3] and (colour[3] + 255) // 2)
    body = _blend(colour, deep, _stepped(steepness * 0.75 + towards * 0.5, 14))
    body = _blend(body, rim, _stepped(-towards * 1.5 - np.abs(aside) * 0.3, 36))
    # Its edge is about a pixel wide, however large the drop is.
    sharpness = 1 + min(shoulder, 88) / 8
    for out, long, wide, strength in ((0.3, 0.15, 0.095, 1.0), (-0.42, 0.16, 0.05, 0.45)):
        from_middle = hypot((steepness - abs(out)) / wide, aside / long)
        glint = np.clip((1 - from_middle) * sharpness + 0.5, 0, 1) * (towards * out > 0)
        body = _blend(body, gloss, glint * strength)
    edge = _blend(body, rim, np.full(steepness.shape, 0.85))
    return _texels(body), _texels(edge)


def _texels(colours: Floats) -> Texels:
    return texels_of(Image.fromarray((colours + 0.5).astype(np.uint8)))


def _stepped(share: Floats, steps: int) -> Floats:
    """Rounds a share to steps that are too small to see, and few enough for a GIF's palette."""
    return np.floor(np.clip(share, 0, 1) * steps + 0.5) / steps


def _blend(first: Colour | Floats, second: Colour, share: Floats) -> Floats:
    start = np.asarray(first, dtype=np.float64)
    return start + (np.asarray(second, dtype=np.float64) - start) * share[..., None]
