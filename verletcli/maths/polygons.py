"""Polygons with holes: checks, simplification, moments, convex decomposition and cutting.

An outline is a ring of corners that runs clockwise on the screen, and a hole runs the other way.

The cutting is written here, and not left to Shapely, because every bit of a corner reaches a
scene's state. This code uses only arithmetic that IEEE 754 fixes. Shapely's cuts differ from it in
their last bits and in the corner that each ring starts at, and it is slow to import.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli import limits
from verletcli.maths.geometry import lengths, normalised, normals, rolled, signed_area
from verletcli.maths.portable import Floats, total

_Point = list[float]


class HalfPlane(NamedTuple):
    """The points that lie more than `offset` along the unit vector (`x`, `y`)."""

    x: float
    y: float
    offset: float

    def depth(self, x: Floats, y: Floats) -> Floats:
        """How far inside the half-plane each point is. It is negative outside."""
        return x * self.x + y * self.y - self.offset

    def opposite(self) -> "HalfPlane":
        return HalfPlane(-self.x, -self.y, -self.offset)


def simple_polygon(ring: Floats) -> Floats:
    """Checks that a ring is a simple polygon, and returns it clockwise with no corner repeated."""
    if ring.ndim != 2 or ring.shape[1] != 2:
        raise ValueError("corners must be a list of (x, y) points")
    limits.refuse_over(len(ring), limits.CORNERS, "corners", "use fewer")
    ring = ring[lengths(rolled(ring, 1) - ring) > 1e-9]
    if len(ring) >= 3 and _crosses_itself(ring):
        raise ValueError("a solid's outline must not cross or touch itself")
    if len(ring) < 3 or abs(signed_area(_enlarged(ring))) < 1e-6:
        raise ValueError("a solid needs three or more corners that enclose some area")
    return ring if signed_area(ring) > 0 else ring[::-1]


def check_holes(ring: Floats, holes: Sequence[Floats]) -> None:
    """Raises unless each hole lies inside the outline and clear of the others."""
    rings = [ring, *holes]
    limits.refuse_over(len(np.concatenate(rings)), limits.CORNERS, "corners", "use fewer")
    for index, hole in enumerate(holes, start=1):
        others = rings[:index] + rings[index + 1 :]
        is_placed = signed_distance([ring], hole[0]) < 0 and all(
            signed_distance([other], hole[0]) > 0 for other in others[1:]
        )
        if not is_placed or any(_edges_meet(hole, other).any() for other in others):
            raise ValueError("each hole must lie inside the outline, and clear of the other holes")


def simplified(ring: Floats, tolerance: float) -> Floats:
    """A ring with fewer corners, which strays at most by `tolerance`. It may cross itself."""
    return _douglas_peucker(np.vstack((ring, ring[:1])), tolerance)


def centroid(ring: Floats) -> Floats:
    """A polygon's centroid: the mean of a fan of triangles' centres, weighted by their areas."""
    first, ring = ring[0], ring - ring[0]
    moments = (ring + rolled(ring, 1)) * _cross(ring, rolled(ring, 1))[:, None]
    centre: Floats = first + np.array([total(axis) for axis in moments.T]) / (6 * signed_area(ring))
    return centre


def second_moment(ring: Floats) -> float:
    """A polygon's polar second moment of area, about the origin.

    Each triangle (0, p, q) adds (p x q)(p.p + p.q + q.q) / 12.
    """
    after = rolled(ring, 1)
    squares = ring * ring + ring * after + after * after
    return total(_cross(ring, after) * (squares[:, 0] + squares[:, 1])) / 12


def signed_distance(rings: Sequence[Floats], place: Floats) -> float:
    """The distance from a point to the nearest edge of a polygon. It is negative inside."""
    start = np.concatenate(rings) - place
    edge = np.concatenate([rolled(ring, 1) for ring in rings]) - place - start
    along = -(start[:, 0] * edge[:, 0] + start[:, 1] * edge[:, 1]) / np.square(lengths(edge))
    distance = float(lengths(start + edge * np.clip(along, 0, 1)[:, None]).min())
    # A ray to the right crosses the outline an odd number of times from inside it.
    straddles = (start[:, 1] > 0) != (start[:, 1] + edge[:, 1] > 0)
    is_right = _cross(start, edge) * edge[:, 1] > 0
    return -distance if np.count_nonzero(straddles & is_right) % 2 else distance


def convex_pieces(ring: Floats, holes: Sequence[Floats] = ()) -> list[Floats]:
    """Decomposes a polygon into convex pieces, by Hertel and Mehlhorn's method.

    It is triangulated, and then each diagonal is removed if the merged piece is still convex.
    """
    rings = [_without_straight_corners(each) for each in (ring, *holes)]
    ring = np.concatenate(rings)
    points: list[_Point] = _enlarged(ring).tolist()
    if not holes and _is_convex(points):
        return [ring]
    # Each piece is a list of corner numbers, and is found by any of its directed edges.
    triangles = _triangles(points, bridged(rings))
    owner = {edge: piece for piece in triangles for edge in _edges(piece)}
    for a, b in [edge for edge in owner if edge[0] < edge[1] and edge[::-1] in owner]:
        merged = _starting_at(owner[a, b], b)[:-1] + _starting_at(owner[b, a], a)[:-1]
        if len(set(merged)) == len(merged) and _is_convex([points[corner] for corner in merged]):
            del owner[a, b], owner[b, a]
            owner.update(dict.fromkeys(_edges(merged), merged))
    pieces = dict.fromkeys(map(tuple, owner.values()))
    return [_without_straight_corners(ring[list(piece)]) for piece in pieces]


def bridged(rings: Sequence[Floats]) -> list[int]:
    """Joins an outline and its holes into one loop of corner numbers, by a slit to each hole."""
    points, ends = np.concatenate(rings), np.cumsum([0, *map(len, rings)]).tolist()
    loop, *holes = (list(range(first, last)) for first, last in pairwise(ends))
    edges = [edge for each in (loop, *holes) for edge in _edges(each)]
    while holes:
        place, corner = _shortest_slit(points, loop, [n for hole in holes for n in hole], edges)
        holes.remove(hole := next(hole for hole in holes if corner in hole))
        edges.append((loop[place], corner))
        loop[place + 1 : place + 1] = [*_starting_at(hole, corner), corner, loop[place]]
    return loop


def cut(rings: Sequence[Floats], side: HalfPlane) -> list[list[Floats]]:
    """Clips a polygon to a half-plane, and returns the polygons that are left.

    Each polygon is its outline and then its holes. No corner may lie on the line itself.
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


def _douglas_peucker(path: Floats, tolerance: float) -> Floats:
    """Simplifies a path, by splitting it where it is farthest from its chord. It omits the end."""
    offsets = path - path[0]
    if offsets[-1].any():
        across = offsets * normals(offsets[-1])
        distances = np.abs(across[:, 0] + across[:, 1])
    else:
        distances = lengths(offsets)
    if distances[split := int(distances.argmax())] <= tolerance:
        return path[:1]
    halves = path[: split + 1], path[split:]
    return np.vstack([_douglas_peucker(half, tolerance) for half in halves])


def _shortest_slit(
    points: Floats, loop: list[int], corners: list[int], edges: list[tuple[int, int]]
) -> tuple[int, int]:
    """The nearest pair of a place in the loop and a hole's corner that can see each other."""
    numbers, spans = np.array(edges), lengths(points[loop][:, None] - points[corners])
    for index in spans.ravel().argsort(kind="stable").tolist():
        place, corner = index // len(corners), corners[index % len(corners)]
        before, at, after = (points[loop[(place + n) % len(loop)]].tolist() for n in (-1, 0, 1))
        target = points[corner].tolist()
        sides = _turn(before, at, target) > 0, _turn(at, after, target) > 0
        # A corner that already has a slit comes twice, and only one of the two faces the target.
        if all(sides) if _turn(before, at, after) > 0 else any(sides):
            start, end = points[numbers[~np.isin(numbers, (loop[place], corner)).any(axis=1)].T]
            if not _segments_meet(np.array([at]), np.array([target]), start, end).any():
                return place, corner
    raise ValueError("a hole is too near the outline or another hole")


def _enlarged(ring: Floats) -> Floats:
    """Doubles a small ring until it is a unit across, which is what the tolerances here suit."""
    _, exponent = math.frexp(float(np.ptp(ring, axis=0).max()))
    return np.ldexp(ring, max(1 - exponent, 0))


def _without_straight_corners(ring: Floats) -> Floats:
    """Drops collinear corners. A face cut in two would hold up only what lies on one half."""
    onward = normalised(rolled(ring, 1) - ring)
    bends = np.abs(_cross(rolled(onward, -1), onward)) > 1e-9
    return ring[bends] if np.count_nonzero(bends) >= 3 else ring


def _triangles(points: list[_Point], outline: list[int]) -> list[list[int]]:
    """Triangulates by ear clipping, taking first the ear with the shortest diagonal."""
    left, triangles = list(outline), []

    def ear_at(place: int) -> list[int]:
        return [left[place - 1], left[place], left[(place + 1) % len(left)]]

    def cut_length(place: int) -> float:
        (x0, y0), _, (x1, y1) = (points[corner] for corner in ear_at(place))
        return (x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)

    def is_ear(ear: list[int]) -> bool:
        a, b, c = (points[corner] for corner in ear)
        others = (points[corner] for corner in left if corner not in ear)
        return _turn(a, b, c) > 1e-9 and not any(
            min(_turn(a, b, p), _turn(b, c, p), _turn(c, a, p)) >= -1e-9 for p in others
        )

    while len(left) >= 3:
        places = sorted(range(len(left)), key=cut_length)
        place = next((place for place in places if is_ear(ear_at(place))), None)
        if place is None:
            # Only corners in a straight line are left.
            break
        triangles.append(ear_at(place))
        del left[place]
    return triangles


def _edges(piece: list[int]) -> list[tuple[int, int]]:
    return list(zip(piece, piece[1:] + piece[:1], strict=True))


def _starting_at(piece: list[int], corner: int) -> list[int]:
    return piece[piece.index(corner) :] + piece[: piece.index(corner)]


def _turn(a: _Point, b: _Point, c: _Point) -> float:
    """A cross product that is positive where the path a, b, c bends clockwise on the screen."""
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])


def _is_convex(points: list[_Point]) -> bool:
    return all(_turn(points[n - 2], points[n - 1], points[n]) >= -1e-9 for n in range(len(points)))


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _crosses_itself(ring: Floats) -> bool:
    count = len(ring)
    apart = (np.arange(count) - np.arange(count)[:, None] + 1) % count > 2
    return bool((_edges_meet(ring, ring) & apart).any())


def _edges_meet(ring: Floats, other: Floats) -> NDArray[np.bool_]:
    return _segments_meet(ring, rolled(ring, 1), other, rolled(other, 1))


def _segments_meet(start: Floats, end: Floats, start2: Floats, end2: Floats) -> NDArray[np.bool_]:
    """Whether each segment of one list meets each of another, as a matrix.

    Two meet if each has the other's ends on both sides of it, and their boxes overlap.
    """

    def reach(a: Floats, b: Floats, c: Floats, d: Floats) -> NDArray[np.bool_]:
        along = (b - a)[:, None]
        straddles = _cross(along, c - a[:, None]) * _cross(along, d - a[:, None]) <= 0
        overlaps = (np.minimum(a, b)[:, None] <= np.maximum(c, d)).all(axis=2)
        both: NDArray[np.bool_] = straddles & overlaps
        return both

    return reach(start, end, start2, end2) & reach(start2, end2, start, end).T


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
    """Closes chains into rings along the cut, where their ends and their starts alternate."""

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


def convex_hull(points: Floats) -> Floats:
    """Returns the hull of points, clockwise on the screen, by Andrew's monotone chain."""
    ordered, hull = sorted(points.tolist()), []
    for run in (ordered, ordered[::-1]):
        half: list[list[float]] = []
        for x, y in run:
            while len(half) > 1:
                (x0, y0), (x1, y1) = half[-2:]
                if (x1 - x0) * (y - y1) > (y1 - y0) * (x - x1):
                    break
                half.pop()
            half.append([x, y])
        hull += half[:-1]
    return np.array(hull)
