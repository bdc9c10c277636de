"""The losses within meshes, which calm a rope, a cloth or a jelly where there is no air.

Once a step, each connected piece's velocities move towards those that it would have as a rigid
body, as in Position Based Dynamics (Müller et al., 2007). That keeps its momentum and its angular
momentum. A piece with pinned or held points moves towards their mean velocity instead.

Every sum is a `bincount`, which adds in order.
"""

from collections.abc import Sequence

import numpy as np

from verletcli.maths.graphs import connected_components
from verletcli.maths.portable import Floats, Indices
from verletcli.physics.body import kept
from verletcli.physics.kernels.tables import GROUND, MOUSE
from verletcli.physics.layout import Layout

# A piece with fewer free points is a pendulum, and loses nothing.
_FEWEST_POINTS = 3


class MeshDamper:
    """Damps the meshes of one layout. It finds their pieces again only when those may differ."""

    def __init__(self) -> None:
        self._found_for: object = None
        self._groups: list[_FreePieces | _AnchoredPieces] = []

    def apply(self, layout: Layout, scene_damping: float, dt: float) -> None:
        """Takes from each mesh what its damping asks for beyond the scene's."""
        bodies = layout.bodies.raw
        losses = {
            row: 1 - kept(float(mesh.damping) / scene_damping, dt)
            for row, mesh in layout.meshes.items()
            if mesh.damping < scene_damping and not bodies.asleep[row]
        }
        if not losses:
            return
        intact, inverse_mass = layout.links.intact, layout.nodes.inv_mass
        make_up = [
            (
                row,
                intact[bodies.first_link[row] : bodies.first_link[row + 1]].tobytes(),
                inverse_mass[bodies.first_node[row] : bodies.first_node[row + 1]].tobytes(),
            )
            for row in losses
        ]
        # A point that the pointer pulls keeps its mass, unlike one that it carries.
        pulled = int(layout.joints.b[0]) if layout.joints.kind[0] == MOUSE else GROUND
        if (make_up, pulled) != self._found_for:
            self._found_for = make_up, pulled
            self._groups = _find_pieces(layout, list(losses), pulled)
        each_loss = np.array(list(losses.values()))
        for group in self._groups:
            group.damp(layout, each_loss[group.mesh])


class _Pieces:
    """The free points of some pieces, which are damped in one go.

    Args:
        points: The points' nodes.
        roots: For every node, the lowest node of its piece.
        meshes: For every node, its mesh's place among those that are damped.
    """

    def __init__(self, points: Indices, roots: Indices, meshes: Indices) -> None:
        self.points, self.mesh = points, meshes[points]
        self.roots, self.piece = np.unique(roots[points], return_inverse=True)


class _FreePieces(_Pieces):
    def damp(self, layout: Layout, loss: Floats) -> None:
        nodes, points, piece = layout.nodes, self.points, self.piece
        mass = 1 / nodes.inv_mass[points]
        whole_mass = np.bincount(piece, mass)
        # Places and velocities are taken from those of the piece's centre of mass.
        x, y, vx, vy = (
            values - (np.bincount(piece, mass * values) / whole_mass)[piece]
            for values in (nodes.x[points], nodes.y[points], nodes.vx[points], nodes.vy[points])
        )
        inertia = np.bincount(piece, mass * (x * x + y * y))
        angular_momentum = np.bincount(piece, mass * (x * vy - y * vx))
        spin = (angular_momentum / np.where(inertia > 0, inertia, 1.0))[piece]
        nodes.vx[points] -= loss * (vx + spin * y)
        nodes.vy[points] -= loss * (vy - spin * x)


class _AnchoredPieces(_Pieces):
    def __init__(self, points: Indices, roots: Indices, meshes: Indices, anchors: Indices) -> None:
        super().__init__(points, roots, meshes)
        self._anchors = anchors[np.isin(roots[anchors], self.roots)]
        self._anchored = self.roots.searchsorted(roots[self._anchors])
        self._anchor_counts = np.bincount(self._anchored)

    def damp(self, layout: Layout, loss: Floats) -> None:
        for column in (layout.nodes.vx, layout.nodes.vy):
            goal = np.bincount(self._anchored, column[self._anchors]) / self._anchor_counts
            velocity = column[self.points]
            column[self.points] = velocity - loss * (velocity - goal[self.piece])


def _find_pieces(
    layout: Layout, rows: Sequence[int], pulled: int
) -> list[_FreePieces | _AnchoredPieces]:
    """Returns the pieces of the meshes in these rows that have anything to lose."""
    nodes, links, count = layout.nodes, layout.links, layout.nodes.raw.count
    owners = nodes.body[:count]
    is_damped, meshes = np.isin(owners, rows), np.searchsorted(rows, owners)
    a, b, intact = (column[: links.raw.count] for column in (links.a, links.b, links.intact))
    joins = is_damped[a] & (intact != 0)
    roots = connected_components(a[joins], b[joins], count)
    is_free = nodes.inv_mass[:count] > 0
    is_free[pulled] = False
    free, anchors = np.flatnonzero(is_damped & is_free), np.flatnonzero(is_damped & ~is_free)
    free = free[np.bincount(roots[free])[roots[free]] >= _FEWEST_POINTS]
    hangs = np.isin(roots[free], roots[anchors])
    groups: list[_FreePieces | _AnchoredPieces] = [
        _FreePieces(free[~hangs], roots, meshes),
        _AnchoredPieces(free[hangs], roots, meshes, anchors),
    ]
    return [group for group in groups if group.points.size]
