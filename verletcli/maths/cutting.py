"""Cuts a polygon with holes along a straight line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from verletcli.maths.geometry import rolled, signed_area
from verletcli.maths.polygons import signed_distance
from verletcli.maths.portable import Floats


class HalfPlane(NamedTuple):
    """The places that lie more than `offset` along the unit vector (`x`, `y`)."""

    x: float
    y: float
    offset: float

    def depth(self, x: Floats, y: Floats) -> Floats:
        """How far inside it those places are."""
        return x * self.x + y * self.y - self.offset

    def opposite(self) -> "HalfPlane":
        return HalfPlane(-self.x, -self.y, -self.offset)


def cut(rings: Sequence[Floats], side: HalfPlane) -> list[list[Floats]]:
    """The polygons that are left on that side. No corner may lie on the line itself.

    Each polygon is its outline, clockwise on the screen, and then its holes, anticlockwise.
    """
    closed, chains = [], []
    for ring in rings:
        depths = side.depth(*ring.T)
        if (depths > 0).all():
            closed.append(ring)
        else:
            chains += _chains_inside(ring, depths)
    closed += _joined(chains, side)
    holes = [ring for ring in closed if signed_area(ring) < 0]
    return [
        [outline, *(hole for hole in holes if signed_distance([outline], hole[0]) < 0)]
        for outline in closed
        if signed_area(outline) > 0
    ]


def _chains_inside(ring: Floats, depths: Floats) -> list[Floats]:
    """Each stretch of the ring from where it crosses in to where it crosses out."""
    start = int(depths.argmin())
    ring, depths = (np.concatenate((each[start:], each[: start + 1])) for each in (ring, depths))
    edges = np.flatnonzero(np.diff(depths > 0))
    shares = depths[edges] / (depths[edges] - depths[edges + 1])
    crossings = ring[edges] + (rolled(ring, 1) - ring)[edges] * shares[:, None]
    return [
        np.vstack((crossings[n], ring[edges[n] + 1 : edges[n + 1] + 1], crossings[n + 1]))
        for n in range(0, len(edges), 2)
    ]


def _joined(chains: list[Floats], side: HalfPlane) -> list[Floats]:
    """Along the line, ends and starts take turns, and each pair has the polygon between them."""

    def in_order(end: int) -> list[int]:
        along = [chain[end, 0] * side.y - chain[end, 1] * side.x for chain in chains]
        return sorted(range(len(chains)), key=along.__getitem__)

    following, rings = dict(zip(in_order(-1), in_order(0), strict=True)), []
    for number in range(len(chains)):
        loop = []
        while number in following:
            loop.append(chains[number])
            number = following.pop(number)
        if loop:
            rings.append(np.concatenate(loop))
    return rings
