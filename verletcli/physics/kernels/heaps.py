"""Lets a manifold serve for several substeps in a heap, which is an island of many solids.

Most of a heap lies still even while its top tumbles. A manifold is never kept past a broad phase,
so none of this outlasts a step.
"""

from verletcli.physics.kernels.shapes import TOUCHING
from verletcli.physics.kernels.tables import Bodies, Contacts, Heaps, Islands, Nodes

# In solids. A smaller island is quick enough with a fresh manifold in every substep.
SMALLEST_HEAP = 200
# In pixels. A manifold is kept until the outline of one of its solids has moved this far.
STEADY = 0.1


def find_heaps(heaps: Heaps, bodies: Bodies, islands: Islands) -> None:
    """Call when the pairs and the islands have been found."""
    heaps.is_any = heaps.has_manifolds = 0
    for solid in range(heaps.count):
        is_large: bool = islands.solids[bodies.island[solid]] >= SMALLEST_HEAP
        heaps.is_member[solid] = 1 if is_large and not bodies.asleep[solid] else 0
        heaps.is_any |= heaps.is_member[solid]


def track_heaps(heaps: Heaps, nodes: Nodes, bodies: Bodies) -> None:
    """Call before each narrow phase."""
    for solid in range(heaps.count):
        x, y, angle = nodes.x[solid], nodes.y[solid], nodes.angle[solid]
        dx, dy, turn = x - heaps.x[solid], y - heaps.y[solid], angle - heaps.angle[solid]
        heaps.dx[solid], heaps.dy[solid], heaps.turn[solid] = dx, dy, turn
        heaps.x[solid], heaps.y[solid], heaps.angle[solid] = x, y, angle
        rim = 0.0 if bodies.is_round[solid] else abs(turn) * nodes.radius[solid]
        strayed = heaps.strayed[solid] + abs(dx) + abs(dy) + rim if heaps.has_manifolds else 0.0
        heaps.strayed[solid] = strayed
        may_keep: bool = heaps.is_member[solid] != 0 or bodies.fixed[solid] != 0
        heaps.is_steady[solid] = heaps.has_manifolds if may_keep and strayed < STEADY else 0
    heaps.has_manifolds = 1


def carry_manifold(contacts: Contacts, heaps: Heaps, row: int, rate: float) -> None:
    """Keeps its normal, its levers and its masses, and moves its gaps on by the last substep."""
    a, b = contacts.a[row], contacts.b[row]
    dx, dy = heaps.dx[b] - heaps.dx[a], heaps.dy[b] - heaps.dy[a]
    opened = dx * contacts.nx[row] + dy * contacts.ny[row]
    turn_a, turn_b = heaps.turn[a], heaps.turn[b]
    contacts.gap1[row] += opened + turn_b * contacts.lever1_b[row] - turn_a * contacts.lever1_a[row]
    contacts.speculative1[row] = max(contacts.gap1[row] - TOUCHING, 0.0) * rate
    if contacts.points[row] == 2:
        turned = turn_b * contacts.lever2_b[row] - turn_a * contacts.lever2_a[row]
        contacts.gap2[row] += opened + turned
        contacts.speculative2[row] = max(contacts.gap2[row] - TOUCHING, 0.0) * rate
