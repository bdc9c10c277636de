"""Lets a mesh that was built slack or stretched take its shape before it starts to move."""

import numpy as np

from verletcli.maths.portable import hypot, sin
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.engine import kernel
from verletcli.physics.tables.layout import Layout

_ROUNDS, _PASSES, _DAMPING = 500, 6, 0.96
# As shares of a link's length: the error worth easing, and the fall that each round adds.
_NOTICEABLE, _FALL = 0.03, 0.004


def ease(layout: Layout, mesh: Mesh) -> bool:
    """Returns whether it moved anything.

    A slack chain is built straight, with its links squeezed. Left to the short substeps, it would
    spring out into a zigzag. Here it sags between its anchors instead, and gains no speed.
    """
    if mesh.self_collision:
        _unbalance(layout, mesh)
    nodes, links, joints, row = layout.nodes, layout.links, layout.joints, layout.row_of(mesh)
    points, rows = layout.nodes_of(mesh), slice(*layout.bodies.first_link[row : row + 2].tolist())
    # The usual length of its links.
    size = layout.bodies.raw.size[row]
    a, b, is_stiff = links.a[rows], links.b[rows], links.share_a[rows] + links.share_b[rows] > 0.9
    length = hypot(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])
    squeeze, stretch = (
        error[is_stiff].max(initial=0.0) / size
        for error in (links.shortest[rows] - length, length - links.longest[rows])
    )
    if max(squeeze, stretch) < _NOTICEABLE:
        return bool(mesh.self_collision)
    numbers, x, y = np.arange(points.start, points.stop), nodes.x[points], nodes.y[points]
    is_anchor = (nodes.inv_mass[points] == 0) | np.isin(numbers, (joints.a, joints.b))
    anchors = np.flatnonzero(is_anchor)
    sags = len(anchors) > 1 and squeeze > _NOTICEABLE
    anchor_x, anchor_y, last_x, last_y = x[anchors], y[anchors], x.copy(), y.copy()
    for left in range(_ROUNDS if sags else _ROUNDS // 10, 0, -1):
        # The last rounds have no weight, so that no stretch is left in it.
        if sags and left > _ROUNDS // 10:
            dx, dy, last_x, last_y = x - last_x, y - last_y, x.copy(), y.copy()
            x += dx * _DAMPING * ~is_anchor
            y += (dy * _DAMPING + _FALL * size) * ~is_anchor
        for _ in range(_PASSES):
            kernel("relax_links")(nodes.raw.x, nodes.raw.y, links.raw, rows.start, rows.stop)
            x[anchors], y[anchors] = anchor_x, anchor_y
    return True


def _unbalance(layout: Layout, mesh: Mesh) -> None:
    """Bends it by a hair, since a rope that falls dead straight would stand on its end."""
    points = layout.nodes_of(mesh)
    wave = sin(np.arange(points.stop - points.start) * 0.45 + 0.5)
    layout.nodes.x[points] += 0.02 * wave * (layout.nodes.inv_mass[points] > 0)
