"""Swept proxies, which keep a few fast solids from making a whole crowd of them costly.

In a small scene, the top speed sets the substeps, and the margin and the speculative distance of
everything. A crowd is a scene of many solids and nothing else, and there each solid has its own.
Its proxy holds it wherever its centre is within a disc round its path:

    centre = x + v (T - h) / 2,  radius = |v| (T + h) / 2 + slack

Here T is the time that the pairs should last, and the h allows for a bounce in any direction. The
broad phase runs again when a solid might stray too far from its disc, which it does only after a
hit. Speed asks for substeps only where a solid has something to hit.
"""

from math import sqrt

from verletcli.physics.kernels.broadphase import overlaps
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.integrate import has_fallen_away
from verletcli.physics.kernels.tables import (
    MAX_RATE,
    SOLIDS_RATE,
    Bodies,
    Contacts,
    Nodes,
    SolverState,
)

# In loose solids. A smaller scene is quick enough with its top speed for all.
MIN_CROWD = 256
# A solid is a bullet if it would cross this many times its size before the step ends.
_BULLET_SIZES = 4.0
# So many bullets are swept to the step's end. With more, the pairs last for less than the step.
_MAX_BULLETS = 16
# As shares of the smallest size: the most slack, and how far a solid may stray beyond it. Two
# loose solids can overlap by twice the second before they are paired, and no others can at all.
_MAX_SLACK = 0.25
_STRAY = 0.5


def is_crowd(state: SolverState, bodies: Bodies) -> bool:
    loose = 0
    for solid in range(1, bodies.first_mesh):
        loose += 1 - bodies.fixed[solid]
    return loose >= MIN_CROWD and bodies.first_mesh == bodies.count and not state.isolate_islands


def sweep_solids(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Sets each solid's disc. Call before the proxies are made."""
    time = state.time_left if state.time_left > 0.0 else state.dt
    top, mean = _measure_solids(state, nodes, bodies)
    bullets, state.largest = 0, 0.0
    quickest: float = 0.0
    for solid in range(1, bodies.first_mesh):
        crossings = bodies.speed[solid] / _size_of(state, solid)
        bullets += 1 if crossings * time > _BULLET_SIZES else 0
        quickest = max(quickest, crossings)
        state.largest = max(state.largest, 0.0 if bodies.fixed[solid] else _size_of(state, solid))
    state.sweep_rate = quickest if bullets > _MAX_BULLETS else 0.0
    # As a step starts, its substeps are not yet counted, but they can be no longer than this.
    h = state.h
    if state.time_left == 0.0:
        h = min(1.0 / min(max(SOLIDS_RATE, state.sweep_rate), MAX_RATE), time)
    if bullets > _MAX_BULLETS:
        time = max(_BULLET_SIZES / quickest, h)
    # What lies still is jostled about as fast as the whole crowd moves.
    slack = 1.25 * (mean + state.gravity * state.dt) * state.dt
    slack = min(slack, _MAX_SLACK * state.smallest) + 2.0 * TOUCHING * state.pixel
    fixed_slack = (
        2.0 * (min(top * h, state.largest) + TOUCHING * state.pixel) + _STRAY * state.smallest
    )
    for solid in range(bodies.first_mesh):
        speed = bodies.speed[solid]
        # A bullet's disc has room for any bounce, so that it costs the crowd no broad phases.
        is_bullet: bool = speed * time > _BULLET_SIZES * _size_of(state, solid)
        lead = 0.0 if is_bullet and bullets <= _MAX_BULLETS else 0.5 * (time - h)
        lead = lead if speed > 0.0 else 0.0
        bodies.sweep_x[solid] = nodes.x[solid] + nodes.vx[solid] * lead
        bodies.sweep_y[solid] = nodes.y[solid] + nodes.vy[solid] * lead
        bodies.sweep_angle[solid] = nodes.angle[solid]
        own_slack = fixed_slack if bodies.fixed[solid] else slack
        bodies.aabb_margin[solid] = speed * (time - lead) + own_slack
        # A proxy moves ahead with its disc but does not turn, so it needs room for the whole turn.
        if not bodies.is_round[solid]:
            bodies.aabb_margin[solid] += abs(nodes.spin[solid] * lead) * nodes.radius[solid]


def has_strayed(state: SolverState, nodes: Nodes, bodies: Bodies) -> bool:
    """Whether any solid might go too far outside its disc in the next substep."""
    for solid in range(1, bodies.first_mesh):
        if bodies.asleep[solid]:
            continue
        room = bodies.aabb_margin[solid] - _speed_of(state, nodes, bodies, solid) * state.h
        room += 0.0 if bodies.fixed[solid] else _STRAY * state.smallest
        if not bodies.is_round[solid]:
            room -= abs(nodes.angle[solid] - bodies.sweep_angle[solid]) * nodes.radius[solid]
        dx, dy = nodes.x[solid] - bodies.sweep_x[solid], nodes.y[solid] - bodies.sweep_y[solid]
        if (room < 0.0 or dx * dx + dy * dy > room * room) and not has_fallen_away(
            state, nodes, solid
        ):
            return True
    return False


def measure_crowd_travel(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Sets how far each solid may move in this substep.

    One that is hit may go farther, and overlap its neighbour for a moment. Nothing may pass into
    what is fixed, so that is ready for anything.
    """
    top, mean = _measure_solids(state, nodes, bodies)
    struck = min(top * state.h, state.largest)
    for solid in range(bodies.first_mesh):
        travel = (bodies.speed[solid] + mean) * state.h
        bodies.travel[solid] = max(travel, struck) if bodies.fixed[solid] else travel


def crowd_rate(state: SolverState, contacts: Contacts, bodies: Bodies) -> float:
    """The substeps a second at which no pair moves more than half the smaller's size in each.

    Two balls may move the whole of it, since their contact is aimed at where they will meet.
    """
    rate: float = state.sweep_rate
    for row in range(contacts.count):
        a, b = contacts.a[row], contacts.b[row]
        speed = max(bodies.speed[a], bodies.speed[b]) * (1.0 if contacts.is_round[row] else 2.0)
        if speed > max(rate, SOLIDS_RATE) * state.smallest:
            size = _size_of(state, b if bodies.fixed[a] else a)
            size = size if bodies.fixed[b] else min(size, _size_of(state, b))
            first, second = contacts.piece_a[row], contacts.piece_b[row]
            if not (_meets_a_plane(state, first, second) or _meets_a_plane(state, second, first)):
                rate = max(rate, speed / size)
    for solid in range(1, bodies.first_mesh):
        if state.pivots.is_jointed[solid]:
            rate = max(rate, 2.0 * bodies.speed[solid] / _size_of(state, solid))
    return rate


def _meets_a_plane(state: SolverState, ball: int, wall: int) -> bool:
    """Whether a ball can reach no corner of a still wall. Its bounce is then exact at any rate."""
    bodies, pieces, vertices = state.bodies, state.pieces, state.vertices
    first, last, solid = pieces.first_vertex[wall], pieces.first_vertex[wall + 1], pieces.node[wall]
    if not (bodies.is_round[pieces.node[ball]] and bodies.fixed[solid]):
        return False
    if last - first == 1 or pieces.outer[wall] > 0.0 or bodies.speed[solid] > 0.0:
        return False
    for v in range(first, last):
        x, y = vertices.x[v], vertices.y[v]
        if overlaps(state.proxies, ball, x, y, x, y):
            return False
    return True


def _measure_solids(state: SolverState, nodes: Nodes, bodies: Bodies) -> tuple[float, float]:
    """Sets each solid's speed. Returns the greatest, and the mean of those that are loose."""
    top: float = 0.0
    total: float = 0.0
    loose = 0
    for solid in range(1, bodies.first_mesh):
        speed = bodies.speed[solid] = _speed_of(state, nodes, bodies, solid)
        top, total, loose = max(top, speed), total + speed, loose + 1 - bodies.fixed[solid]
    return top, total / loose


def _speed_of(state: SolverState, nodes: Nodes, bodies: Bodies, solid: int) -> float:
    """A bound on the speed of a solid's outline. What has fallen away can hit nothing, so has 0."""
    if has_fallen_away(state, nodes, solid):
        return 0.0
    vx, vy = nodes.vx[solid], nodes.vy[solid]
    rim = 0.0 if bodies.is_round[solid] else abs(nodes.spin[solid]) * nodes.radius[solid]
    return sqrt(vx * vx + vy * vy) + rim


def _size_of(state: SolverState, solid: int) -> float:
    return max(state.bodies.size[solid], state.smallest)
