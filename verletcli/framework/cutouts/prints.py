"""The piece of a picture that a body carries, and how a scene draws it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from verletcli.drawing.shapes import Scrap, Shape
from verletcli.drawing.stencil import Stencil
from verletcli.framework.cutouts.jellies import summed
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import Floats, spread
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.bodies.solids import Solid, in_field

# In the field: a crack or a bend that is smaller than this could not be seen.
_SNUG = 0.02


class RigidPrint(NamedTuple):
    stencil: Stencil
    # The field's units to a cell, and where the cells start in the solid's own frame.
    unit: float
    origin: Floats
    # For a shard, the part that it came from, and how many shards that made.
    whole: Stencil | None = None
    shards: int = 1


class SoftPrint(NamedTuple):
    stencil: Stencil
    unit: float
    weights: Floats


def printed_shapes(bodies: Sequence[Any]) -> Iterator[Shape]:
    """Two soft edges that meet let some light through, so shards that fit are drawn as one."""
    families: dict[int, list[Any]] = {}
    for body in bodies:
        family = body._cutout_print.whole if isinstance(body, Solid) else None  # type: ignore[attr-defined]
        families.setdefault(id(family or body), []).append(body)
    for members in families.values():
        first = members[0]
        if isinstance(first, Mesh):
            yield _bent(first, members[0]._cutout_print)
        elif _are_unbroken(members):
            yield _flat(first, first._cutout_print, first._cutout_print.whole)
        else:
            yield from (
                _flat(solid, solid._cutout_print, solid._cutout_print.stencil) for solid in members
            )


def _are_unbroken(shards: list[Any]) -> bool:
    _, _, _, whole, count = shards[0]._cutout_print
    if not whole or len(shards) != count:
        return False
    places = (_corners(shard, shard._cutout_print, whole) for shard in shards)
    first = next(places)
    return all(np.abs(other - first).max() < _SNUG for other in places)


def _corners(solid: Solid, carried: RigidPrint, stencil: Stencil) -> Floats:
    return in_field(solid, carried.origin + stencil.corners * carried.unit)


def _flat(solid: Solid, carried: RigidPrint, stencil: Stencil) -> Shape:
    return _scrap(stencil, _corners(solid, carried, stencil), carried.unit)


def _bent(mesh: Mesh, carried: SoftPrint) -> Shape:
    x, y = (summed(carried.weights * axis)[..., 0] for axis in mesh.positions().T)
    grid = pairs(x, y)
    across, down = (spread(0, 1, count)[:, None] for count in x.shape[::-1])
    even = (
        grid[0, 0]
        + (grid[0, -1] - grid[0, 0]) * across
        + (grid[-1, :1] - grid[0, 0]) * down[:, None]
    )
    # One that is not bent is much quicker to draw from its corners.
    is_even = np.abs(grid - even).max() < _SNUG
    return _scrap(carried.stencil, grid[[0, -1]][:, [0, -1]] if is_even else grid, carried.unit)


def _scrap(stencil: Stencil, grid: Floats, unit: float) -> Shape:
    return Scrap(stencil.artwork.file, stencil, grid, stencil.width * unit)
