"""Breaks the parts of a picture along straight cracks, so that the shards fit together exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from verletcli.drawing.coverage import coverage
from verletcli.drawing.stencil import Stencil
from verletcli.framework.cutouts.tracing import Part, is_solid
from verletcli.maths.cutting import HalfPlane, cut
from verletcli.maths.generator import Generator
from verletcli.maths.geometry import lengths, rolled, signed_area
from verletcli.maths.portable import PI, Floats, cos, sin, total
from verletcli.maths.regions import shared_out

# The cracks that are tried on a piece: the best of the first few is taken, or else any that works.
_FEW, _MOST_TRIES = 3, 24
# In cells. A smaller shard would be dust.
_LEAST_AREA = 6.0
_MOST_OVER_MEAN = 4

Polygon = list[Floats]


def shattered(parts: Sequence[Part], count: int, random: Generator) -> list[list[Part]]:
    """The shards of each part. The largest is cracked until there are `count`, if any can be.

    Many small parts can use up that number, so one that is still very large is cracked anyway.
    """
    shards = [[part] for part in parts]
    waiting = [(_area(part.rings), number, part) for number, part in enumerate(parts)]
    too_large = _MOST_OVER_MEAN * total([area for area, _, _ in waiting]) / count
    while waiting:
        area, number, largest = waiting.pop(int(np.argmax([area for area, _, _ in waiting])))
        room = count - len([shard for each in shards for shard in each])
        if room <= 0 and area <= too_large:
            break
        if pieces := _cracked(largest, room + 1 if area <= too_large else count, random):
            shards[number] = [each for each in shards[number] if each is not largest] + pieces
            waiting += [(_area(piece.rings), number, piece) for piece in pieces]
    return shards


def _cracked(part: Part, most_pieces: int, random: Generator) -> list[Part]:
    cracks = []
    for tries in range(1, _MOST_TRIES + 1):
        line = _line_across(part.rings[0], random)
        sides = [(side, cut(part.rings, side)) for side in (line, line.opposite())]
        pieces = [polygon for _, polygons in sides for polygon in polygons]
        if 2 <= len(pieces) <= most_pieces and all(map(_is_shard, pieces)):
            cracks.append((min(map(_thickness, pieces)), sides))
        if cracks and tries >= _FEW:
            _, sides = max(cracks, key=lambda crack: crack[0])
            return [piece for side, found in sides for piece in _pieces(part.stencil, side, found)]
    return []


def _line_across(outline: Floats, random: Generator) -> HalfPlane:
    angle = random.uniform(0, PI)
    x, y = cos(angle), sin(angle)
    along = HalfPlane(x, y, 0).depth(*outline.T)
    return HalfPlane(x, y, float(along.min() + np.ptp(along) * random.uniform(0.3, 0.7)))


def _pieces(stencil: Stencil, side: HalfPlane, polygons: list[Polygon]) -> Iterator[Part]:
    """Where one side falls into several polygons, each shows the cells that are nearest to it."""
    left, top = stencil.left, stencil.top
    x = np.arange(left, left + stencil.width, dtype=np.float64) + 0.5
    y = np.arange(top, top + stencil.height, dtype=np.float64) + 0.5
    mask = stencil.mask & (side.depth(x, y[:, None]) > -2)
    owners = mask.astype(np.int32)
    if len(polygons) > 1:
        seeds, box = np.zeros_like(owners), (left, top, left + stencil.width, top + stencil.height)
        for number, rings in enumerate(polygons, start=1):
            ends = np.concatenate([rolled(ring, 1) for ring in rings])
            seeds[coverage(np.concatenate(rings), ends, box) > 0] = number
        owners = shared_out(seeds, mask & seeds.any())
    for number, rings in enumerate(polygons, start=1):
        yield Part(rings, replace(stencil.narrowed(owners == number), cuts=(*stencil.cuts, side)))


def _is_shard(rings: Polygon) -> bool:
    return _area(rings) >= _LEAST_AREA and is_solid(rings)


def _area(rings: Polygon) -> float:
    return total([signed_area(ring) for ring in rings])


def _thickness(rings: Polygon) -> float:
    return _area(rings) / total([total(lengths(rolled(ring, 1) - ring)) for ring in rings])
