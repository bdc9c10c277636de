"""Eases a new mesh into shape, unless the board has shaped it.

A slack chain is built straight, with its links squeezed. Left to the short substeps, it would
spring out into a zigzag. Here it sags between its anchors instead. Only its points move, so it
keeps any velocities that the board gave it, and gains none.
"""

import numpy as np

from verletcli.maths.portable import Floats, hypot, sin, total
from verletcli.physics.backend import kernel
from verletcli.physics.layout import Layout
from verletcli.physics.mesh import Mesh

_ROUNDS, _PASSES, _DAMPING = 500, 6, 0.96
# As shares of a link's length: the error worth easing, and the fall that each round adds.
_THRESHOLD, _FALL = 0.03, 0.004
# As a share of its `give`, the strain that a chain may keep, and the most rounds to get there.
_LAST_ERROR, _MAX_LAST_ROUNDS = 0.01, 200
# In pixels. Moving a mesh as a whole changes its shape by less, through rounding.
_ROUNDING = 1e-6


def prepare_mesh(layout: Layout, mesh: Mesh) -> bool:
    """Readies a mesh for its first step, and does nothing later. Returns whether it moved."""
    if not mesh._claim_easing():
        return False
    if mesh.self_collision:
        _unbalance(layout, mesh)
    is_as_made = mesh._as_made is not None and _is_same_shape(mesh._as_made, mesh._motion.now)
    return (is_as_made and _ease(layout, mesh)) or bool(mesh.self_collision)


def _is_same_shape(before: Floats, now: Floats) -> bool:
    """Whether a shift and a turn take one set of points to another. Each is a row of x and of y."""
    (x0, y0), (x1, y1) = before - before[:, :1], now - now[:, :1]
    along, across = total(x0 * x1 + y0 * y1), total(x0 * y1 - y0 * x1)
    size = hypot(along, across)
    cosine, sine = (along / size, across / size) if size else (1.0, 0.0)
    misses = hypot(x0 * cosine - y0 * sine - x1, x0 * sine + y0 * cosine - y1)
    return bool(misses.max() < _ROUNDING)


def _ease(layout: Layout, mesh: Mesh) -> bool:
    """Lets a mesh that was built slack or stretched take its shape. Returns whether it moved."""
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
    if max(squeeze, stretch) < _THRESHOLD:
        return False
    numbers, x, y = np.arange(points.start, points.stop), nodes.x[points], nodes.y[points]
    is_anchor = (nodes.inv_mass[points] == 0) | np.isin(numbers, (joints.a, joints.b))
    anchors = np.flatnonzero(is_anchor)
    sags = len(anchors) > 1 and squeeze > _THRESHOLD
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
    # A chain is stiff, and would snap back from any stretch that was left in it.
    for _ in range(_MAX_LAST_ROUNDS if sags and layout.bodies.is_chain[row] else 0):
        length = hypot(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])
        if np.abs(length - links.rest[rows]).max() < _LAST_ERROR * mesh.give * size:
            break
        for _ in range(len(a)):
            kernel("relax_links")(nodes.raw.x, nodes.raw.y, links.raw, rows.start, rows.stop)
            x[anchors], y[anchors] = anchor_x, anchor_y
    return True


def _unbalance(layout: Layout, mesh: Mesh) -> None:
    """Bends a mesh by a hair, since a rope that falls dead straight would stand on its end.

    The bends grow ever shorter, as even ones would fold it into a narrow tower.
    """
    points = layout.nodes_of(mesh)
    numbers = np.arange(points.stop - points.start)
    wave = sin(numbers * numbers * 0.002 + 0.5)
    layout.nodes.x[points] += 0.02 * layout.pixel * wave * (layout.nodes.inv_mass[points] > 0)
