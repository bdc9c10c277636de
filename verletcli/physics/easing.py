"""Lets a mesh that was built slack or stretched take its shape before it starts to move."""

import numpy as np

from verletcli.maths.portable import hypot
from verletcli.physics.engine import Table, kernel

_ROUNDS, _PASSES = 500, 4
_NOTICEABLE, _SETTLED = 0.03, 0.003


def ease(nodes: Table, links: Table, points: slice, rows: slice, link_length: float) -> bool:
    """Returns whether it moved anything.

    A slack chain is built straight, with its links squeezed. Left to the substeps, it would spring
    out into a zigzag. Here it sags instead, and gains no speed.
    """
    a, b, acts = links.a[rows], links.b[rows], links.share_a[rows] + links.share_b[rows] > 0.9

    def strain() -> float:
        length = hypot(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])
        error = np.maximum(links.shortest[rows] - length, length - links.longest[rows])
        return float(error[acts].max(initial=0.0)) / link_length

    if (last := strain()) < _NOTICEABLE:
        return False
    is_free = nodes.inv_mass[points] > 0
    for _ in range(_ROUNDS):
        squeeze = links.shortest[rows] - hypot(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])
        if not is_free.all():
            nodes.y[points] += is_free * 2 * float(np.median(squeeze[acts]).clip(0))
        for _ in range(_PASSES):
            kernel("relax_links")(nodes.raw.x, nodes.raw.y, links.raw, rows.start, rows.stop)
        # One that is pinned too far apart will never settle.
        if (now := strain()) < _SETTLED or abs(now - last) < 1e-7:
            break
        last = now
    return True
