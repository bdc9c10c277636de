"""The piece of a cutout's picture that a body carries, and how it is drawn.

A solid carries its piece rigidly. A jelly is a lattice of points and springs, to which the picture
is skinned.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from verletcli.drawing.artwork import Stencil
from verletcli.drawing.shapes import ImageFragment, Shape
from verletcli.errors import notice
from verletcli.maths import polygons
from verletcli.maths.geometry import lengths, pairs, rolled, signed_area
from verletcli.maths.portable import Floats, Indices, spread, total
from verletcli.maths.regions import Bitmap, Labels
from verletcli.physics.mesh import Fabric, Mesh
from verletcli.physics.solid import Solid

# The gaps between points along a jelly's longer side, and how many gaps a spring may span.
_GAPS, _REACH = 7, 4.2
# The grid that the picture is drawn over: its cells to a gap, and the most along a side.
_CELLS_A_GAP, _MOST_CELLS = 3, 48

# The stiffness of a jelly's springs at a firmness of 1, times the number that meet at a point.
_SPRINGINESS = 0.008
# In pixels: the side of a jelly that has that stiffness, the least gap between its points, and the
# thickness of its springs.
_USUAL_SIDE, _LEAST_GAP, _THICKNESS = 200.0, 18.0, 2.0

# In pixels: a crack or a bend that is smaller than this could not be seen.
_SNUG = 0.02
# In cells: how far the outline of a jelly's shard may stray from its bent edge.
_STRAY = 0.5
# A picture that is enlarged by more than this looks blurred.
_MOST_ENLARGEMENT = 2.0


class Lattice(NamedTuple):
    """The points and springs that fill one part of a picture."""

    points: Floats
    # The two ends of each spring.
    a: Indices
    b: Indices
    # How far apart its points are, roughly.
    gap: float


def lattice(rings: Sequence[Floats], others: Bitmap, least_gap: float) -> Lattice:
    """Points on the `rings` and inside them. Springs collide, so they avoid the `others`."""
    corners = np.concatenate(rings)
    low, high = corners.min(axis=0), corners.max(axis=0)
    short, long = sorted((high - low).tolist())
    # A long, narrow jelly has more points along it, so that it can ripple.
    gap = max(min(long / _GAPS, max(short / 1.5, long / (2 * _GAPS))), min(least_gap, long / 1.5))
    across, down = (
        np.arange(start + gap / 2, end, gap) for start, end in zip(low, high, strict=True)
    )
    inside = [
        place
        for place in pairs(across, down[:, None]).reshape(-1, 2)
        if polygons.signed_distance(rings, place) < -0.4 * gap
    ]
    rims = [_rim(ring, gap) for ring in rings]
    points = np.concatenate([*rims, np.reshape(inside, (-1, 2))])
    a, b = np.triu_indices(len(points), 1)
    spans = lengths(points[b] - points[a])
    a, b = (ends[(spans > 1e-3) & (spans < _REACH * gap)] for ends in (a, b))
    along = points[a, None] + (points[b] - points[a])[:, None] * spread(0.1, 0.9, 24)[:, None]
    x, y = along.astype(np.intp).clip(0, np.array(others.shape[::-1]) - 1).T
    # Without its shortest springs, a rim that hugs another part would come apart.
    is_clear = ~others[y, x].any(axis=0) | (lengths(points[b] - points[a]) <= 1.001 * gap)
    return Lattice(points, a[is_clear], b[is_clear], gap)


def _rim(ring: Floats, gap: float) -> Floats:
    """Returns a ring's sharper corners, with points between those that are over a `gap` apart."""
    kept = polygons.simplified(ring, gap / 10)
    return _divided(kept if len(kept) >= 3 else ring, gap)


def _divided(ring: Floats, gap: float) -> Floats:
    return np.concatenate([
        start + edge * spread(0, 1, math.ceil(lengths(edge) / gap) + 1)[:-1, None]
        for start, edge in zip(ring, rolled(ring, 1) - ring, strict=True)
    ])  # fmt: skip


def _grid_over(stencil: Stencil, gap: float) -> Floats:
    """The places that a jelly's picture is drawn over, as an array of (row, column, axis)."""
    cell = max(gap / _CELLS_A_GAP, max(stencil.width, stencil.height) / _MOST_CELLS)
    (left, top), (right, bottom) = stencil.corners[0, 0], stencil.corners[1, 1]
    cols, rows = (max(math.ceil(side / cell), 2) + 1 for side in (stencil.width, stencil.height))
    return pairs(spread(left, right, cols), spread(top, bottom, rows)[:, None])


def _skin_weights(jelly: Lattice, places: Floats) -> Floats:
    """For each of some places, how much of each of a lattice's points it is made of.

    These are Schaefer's affine moving least squares. Each place goes where the best straight map
    of the points near it would send it, so the picture bends smoothly, even beyond the outline.
    """
    dx, dy = np.moveaxis(jelly.points - places[..., None, :], -1, 0)
    nearness = 1 / (dx * dx + dy * dy + jelly.gap * jelly.gap)
    weights = nearness * nearness * nearness
    weights /= _summed(weights)
    centre_x, centre_y = _summed(weights * dx), _summed(weights * dy)
    dx, dy = dx - centre_x, dy - centre_y
    xx, xy, yy = _summed(weights * dx * dx), _summed(weights * dx * dy), _summed(weights * dy * dy)
    lean = (centre_x * yy - centre_y * xy) * dx + (centre_y * xx - centre_x * xy) * dy
    shares: Floats = weights * (1 - lean / (xx * yy - xy * xy))
    return shares


def _skinned(weights: Floats, vectors: Floats) -> Floats:
    """Carries a vector at each of a lattice's points to the places that the weights are for."""
    return pairs(*(_summed(weights * axis)[..., 0] for axis in vectors.T))


def _summed(values: Floats) -> Floats:
    """Sums along the last axis and keeps it. Unlike NumPy's sum, it adds in order."""
    return values.cumsum(axis=-1)[..., -1:]


class RigidPrint(NamedTuple):
    """The piece of a picture that a solid carries."""

    stencil: Stencil
    # The scene's units to a cell.
    unit: float
    # Whether it is a user's bitmap.
    may_blur: bool
    # Where the cells start, in the solid's own frame.
    origin: Floats
    # For a shard, the part that it came from, and how many shards that made.
    whole: Stencil | None = None
    shards: int = 1
    # The mark of the cutout that may shatter it.
    maker: object = None
    # For a jelly's shard, the grids that its piece and its whole part are bent over, from `origin`.
    bends: tuple[Floats, Floats] | None = None


class SoftPrint(NamedTuple):
    """The piece of a picture that a mesh carries, with the weights that skin it."""

    stencil: Stencil
    unit: float
    may_blur: bool
    weights: Floats
    maker: object


class Mould(NamedTuple):
    """All that a jelly is made from. Its rings are in cells."""

    rings: list[Floats]
    stencil: Stencil
    # Its own number, and that of the part that each cell is in.
    label: int
    labels: Labels
    # Where the cells start in the scene, and the scene's units to a cell.
    origin: Floats
    unit: float
    may_blur: bool
    firmness: float
    density: float
    # The mark of the cutout that may shatter it.
    maker: object


class Jelly(Mesh):
    """A cutout's soft body.

    The number of its points and their stiffness follow its size in pixels, which only its scene
    can tell. So it is cast again when it joins a scene of another scale.
    """

    def __init__(self, mould: Mould, fabric: Fabric) -> None:
        self._mould, self._is_thickness_given = mould, "thickness" in fabric
        self._cast(1.0, {"thickness": _THICKNESS, **fabric})

    def _cast(self, scale: float, fabric: Fabric) -> None:
        rings, stencil, label, labels, origin, unit, may_blur, firmness, density, maker = (
            self._mould
        )
        others = (labels > 0) & (labels != label)
        cells, a, b, gap = self._lattice = lattice(rings, others, _LEAST_GAP / (unit * scale))
        points = origin + cells * unit
        area = total([signed_area(origin + ring * unit) for ring in rings])
        self._mass = density * area
        super().__init__(points, mass=self._mass / len(points), **fabric)
        # A small body has less room in which to stop, so it needs stiffer springs.
        smallness = max(_USUAL_SIDE / (float(np.ptp(points, axis=0).max()) * scale), 1)
        stiffness = firmness * _SPRINGINESS * smallness * smallness * len(points) / (2 * len(a))
        self._stiffness = min(stiffness, 0.5)
        self.link(a, b, stiffness=self._stiffness)
        weights = _skin_weights(self._lattice, _grid_over(stencil, gap))
        self._cutout_print = SoftPrint(stencil, unit, may_blur, weights, maker)

    def _carried(self, cells: Floats, vectors: Floats) -> Floats:
        """Carries a vector at each of its points, such as its place, to cells of its picture."""
        return _skinned(_skin_weights(self._lattice, cells), np.asarray(vectors))

    def _bent_ring(self, ring: Floats) -> Floats:
        """Where a ring of cells is now, with more corners where its edges have bent."""
        bent = self._carried(_divided(ring, self._lattice.gap / 2), self.points)
        return polygons.simplified(bent, _STRAY * self._mould.unit)

    def _bent_grid(self, stencil: Stencil) -> Floats:
        """The grid that a piece of its picture is now stretched over."""
        return self._carried(_grid_over(stencil, self._lattice.gap), self.points)

    def _take_scale(self, scale: float) -> None:
        if scale != self._scale:
            self._cast_again(scale)
        super()._take_scale(scale)

    def _cast_again(self, scale: float) -> None:
        """Keeps its settings, and whatever moves and speeds its points have been given."""
        if self._are_points_singled_out():
            raise ValueError(
                "a jelly's points depend on its scene's `metre`, so add it to the scene before "
                "you pin them, link them, or give them values of their own"
            )
        old, mould, push = self._lattice, self._mould, self.push
        moves, velocities = self.points - (mould.origin + old.points * mould.unit), self.velocities
        is_usual = not self._is_thickness_given and self.thickness == _THICKNESS / self._scale
        self._cast(scale, {"thickness": _THICKNESS / scale} if is_usual else {})
        weights = _skin_weights(old, self._lattice.points)
        self.points = self.points + _skinned(weights, moves)
        self.velocities, self.push = _skinned(weights, velocities), push

    def _are_points_singled_out(self) -> bool:
        return bool(
            len(self.links) > 1
            or self.torn
            or not np.array_equal(self.links[0].stiffness, self._stiffness)
            or not self._masses.inverse.all()
            or np.size(self.thickness) > 1
            or (self.push is not None and np.size(self.push) > 2)
        )


def printed_shapes(bodies: Sequence[Any]) -> Iterator[Shape]:
    """Yields the pictures of bodies that a cutout made, in pixels.

    Two soft edges that meet let some light through, so shards that still fit are drawn as one.
    """
    families: dict[int, list[Any]] = {}
    for body in bodies:
        family = body._cutout_print.whole if isinstance(body, Solid) else None
        families.setdefault(id(family or body), []).append(body)
    for members in families.values():
        first = members[0]
        _warn_if_blurred(first._cutout_print, first._scale)
        if isinstance(first, Mesh):
            yield _bent(first, members[0]._cutout_print)
        elif _are_unbroken(members):
            yield _rigid(first, is_whole=True)
        else:
            yield from (_rigid(solid, is_whole=False) for solid in members)


def _warn_if_blurred(carried: RigidPrint | SoftPrint, scale: float) -> None:
    enlargement = carried.unit * scale * carried.stencil.scale
    if carried.may_blur and enlargement > _MOST_ENLARGEMENT:
        notice(
            f"{carried.stencil.artwork.file.name} is drawn {enlargement:.1f} times as large as it "
            "is, so it will be blurred; use an SVG or a larger picture"
        )


def _are_unbroken(shards: list[Any]) -> bool:
    whole, count = shards[0]._cutout_print.whole, shards[0]._cutout_print.shards
    if not whole or len(shards) != count:
        return False
    places = (_grid_of(shard, is_whole=True) for shard in shards)
    first = next(places)
    return all(np.abs(other - first).max() < _SNUG for other in places)


def _grid_of(solid: Solid, *, is_whole: bool) -> Floats:
    """In pixels: what a solid's piece is stretched over, or the whole part that it came from."""
    carried = solid._cutout_print
    stencil = carried.whole if is_whole else carried.stencil
    own = carried.bends[is_whole] if carried.bends else stencil.corners * carried.unit
    return solid._in_field(carried.origin + own) * solid._scale


def _rigid(solid: Solid, *, is_whole: bool) -> Shape:
    carried, grid = solid._cutout_print, _grid_of(solid, is_whole=is_whole)
    stencil = carried.whole if is_whole else carried.stencil
    return _scrap(stencil, _pared(grid) if carried.bends else grid, carried.unit * solid._scale)


def _bent(mesh: Mesh, carried: SoftPrint) -> Shape:
    grid = _skinned(carried.weights, mesh.positions() * mesh._scale)
    return _scrap(carried.stencil, _pared(grid), carried.unit * mesh._scale)


def _pared(grid: Floats) -> Floats:
    """A grid, or only its corners if it is not bent, since those are much quicker to draw from."""
    across, down = (spread(0, 1, count)[:, None] for count in grid.shape[1::-1])
    even = (
        grid[0, 0]
        + (grid[0, -1] - grid[0, 0]) * across
        + (grid[-1, :1] - grid[0, 0]) * down[:, None]
    )
    return grid[[0, -1]][:, [0, -1]] if np.abs(grid - even).max() < _SNUG else grid


def _scrap(stencil: Stencil, grid: Floats, unit: float) -> Shape:
    return ImageFragment(stencil.artwork.file, stencil, grid, stencil.width * unit)
