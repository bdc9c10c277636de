"""Islands and sleep: groups the bodies that can affect each other, and puts still groups to sleep.

Islands are found by union-find over the broad phase's pairs and the joints. One sleeps and wakes as
a whole. A body counts as still only if it is slow and nothing is driving it, so that what has just
begun to roll or to topple stays awake.
"""

from math import sqrt

from verletcli.physics.kernels.broadphase import body_of_proxy
from verletcli.physics.kernels.convergence import is_heavy
from verletcli.physics.kernels.tables import HUGE, UNUSED, Bodies, Islands, Nodes, SolverState

_SECONDS_TO_SLEEP = 0.5
# In pixels a second. What lies on something may creep, but a slow swing, drift or motor goes on.
_RESTING_SPEED = 2.0
_FREE_SPEED = 0.02
# A mesh that is wedged among solids can shake faster than that, but within this many pixels.
_CHATTER = 0.75
# A pile's jitter turns about within a few steps. What goes one way for this long is being driven.
_SECONDS_DRIVEN = 0.25
# As shares of gravity: the least gain of speed that counts, and the least steady acceleration.
_MIN_GAIN = 1e-7
_MIN_STEADY_GAIN = 1e-4


# Islands


def find_islands(state: SolverState, nodes: Nodes, bodies: Bodies, islands: Islands) -> None:
    """Groups the bodies, adds up each island's properties, and puts it to sleep or wakes it."""
    for body in range(bodies.count):
        bodies.island[body] = body
        islands.has_contact[body] = 1 if state.has_walls and body >= bodies.first_mesh else 0
        islands.mass[body] = islands.total_size[body] = islands.thinnest[body] = 0.0
        islands.polygons[body] = islands.has_soft_contact[body] = islands.is_powered[body] = 0
        islands.has_joint[body] = 0
        islands.solids[body], islands.heaviest[body], islands.lightest[body] = 0, 0.0, HUGE
        islands.still_for[body], islands.top[body], islands.bottom[body] = HUGE, HUGE, -HUGE
    contacts, particle_contacts, joints = state.contacts, state.particle_contacts, state.joints
    for row in range(contacts.count):
        _join(bodies, contacts.a[row], contacts.b[row])
        islands.has_contact[contacts.a[row]] = islands.has_contact[contacts.b[row]] = 1
        if contacts.belt[row] != 0.0:
            _mark_powered(bodies, islands, contacts.a[row], contacts.b[row])
    for row in range(particle_contacts.count):
        body = nodes.body[particle_contacts.a[row]]
        other = body_of_proxy(nodes, state.pieces, state.links, particle_contacts.proxy[row])
        _join(bodies, body, other)
        islands.has_contact[body] = islands.has_contact[other] = 1
        if not (bodies.fixed[body] or bodies.fixed[other]):
            islands.has_soft_contact[body] = 1
        if bodies.belt[body] + bodies.belt[other] != 0.0:
            _mark_powered(bodies, islands, body, other)
    for row in range(joints.count):
        if joints.kind[row] != UNUSED and not joints.broken[row]:
            a, b = nodes.body[joints.a[row]], nodes.body[joints.b[row]]
            _join(bodies, a, b)
            islands.has_joint[a] = islands.has_joint[b] = 1
            if joints.motor[row] != 0.0 and joints.strength[row] > 0.0:
                _mark_powered(bodies, islands, a, b)
    for body in range(bodies.first_fluid + 1, bodies.count):
        _join(bodies, body - 1, body)
    _sum_islands(state, nodes, bodies, islands)
    state.has_heavy_islands = 0
    for body in range(bodies.count):
        _sleep_or_wake(nodes, bodies, islands, body)
        if not bodies.asleep[body] and is_heavy(islands, body):
            state.has_heavy_islands = 1


def _find_root(bodies: Bodies, body: int) -> int:
    while bodies.island[body] != body:
        bodies.island[body] = bodies.island[bodies.island[body]]
        body = bodies.island[body]
    return body


def _join(bodies: Bodies, a: int, b: int) -> None:
    """Merges two bodies' islands. A fixed solid joins none, but wakes the other if it moves."""
    if bodies.fixed[a] and bodies.still_for[a] == 0.0 and not bodies.fixed[b]:
        bodies.still_for[b] = 0.0
    elif bodies.fixed[b] and bodies.still_for[b] == 0.0 and not bodies.fixed[a]:
        bodies.still_for[a] = 0.0
    elif not (bodies.fixed[a] or bodies.fixed[b]):
        first, second = _find_root(bodies, a), _find_root(bodies, b)
        bodies.island[max(first, second)] = min(first, second)


def _mark_powered(bodies: Bodies, islands: Islands, a: int, b: int) -> None:
    islands.is_powered[b if bodies.fixed[a] else a] = 1


def _sum_islands(state: SolverState, nodes: Nodes, bodies: Bodies, islands: Islands) -> None:
    proxies = state.proxies
    for body in range(bodies.count):
        island = _find_root(bodies, body)
        bodies.island[body] = island
        islands.mass[island] += bodies.mass[body]
        islands.has_contact[island] |= islands.has_contact[body]
        islands.has_soft_contact[island] |= islands.has_soft_contact[body]
        islands.has_joint[island] |= islands.has_joint[body]
        islands.is_powered[island] |= islands.is_powered[body]
        islands.still_for[island] = min(islands.still_for[island], bodies.still_for[body])
        if body < bodies.first_mesh and not bodies.fixed[body]:
            islands.solids[island] += 1
            islands.heaviest[island] = max(islands.heaviest[island], bodies.mass[body])
            islands.lightest[island] = min(islands.lightest[island], bodies.mass[body])
            thinness = nodes.radius[body] / bodies.size[body]
            islands.thinnest[island] = max(islands.thinnest[island], thinness)
        # Only polygons can stand as a tower, and joints hold without its short substeps.
        is_solid: bool = 0 < body < bodies.first_mesh and proxies.count > 0
        if is_solid and not (bodies.is_round[body] or islands.has_joint[body]):
            islands.polygons[island] += 1
            piece = bodies.first_piece[body]
            tall = proxies.bottom[piece] - proxies.top[piece] - 2.0 * bodies.aabb_margin[body]
            islands.total_size[island] += max(0.5 * tall, bodies.size[body])
            islands.top[island] = min(islands.top[island], nodes.y[body])
            islands.bottom[island] = max(islands.bottom[island], nodes.y[body])


def _sleep_or_wake(nodes: Nodes, bodies: Bodies, islands: Islands, body: int) -> None:
    if bodies.fixed[body]:
        bodies.asleep[body] = 0 if bodies.still_for[body] == 0.0 else 1
    elif islands.still_for[bodies.island[body]] < _SECONDS_TO_SLEEP:
        bodies.asleep[body] = 0
    elif not bodies.asleep[body]:
        bodies.asleep[body] = 1
        bodies.driven_for[body] = bodies.last_speed[body] = 0.0
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            nodes.vx[node] = nodes.vy[node] = nodes.spin[node] = 0.0


# Sleep timers


def update_sleep_timers(state: SolverState) -> None:
    """Times how long each body has been at rest. Call after each step."""
    nodes, bodies = state.nodes, state.bodies
    for body in range(bodies.count):
        if bodies.asleep[body]:
            continue
        island = bodies.island[body]
        rests: bool = state.gravity != 0.0 and state.islands.has_contact[island] != 0
        rests = rests and not state.islands.is_powered[island]
        limit = 0.0 if bodies.fixed[body] else _RESTING_SPEED if rests else _FREE_SPEED
        _time_stillness(state, nodes, bodies, body, limit)
        is_driven: bool = _is_driven(state, nodes, bodies, body)
        bodies.driven_for[body] = bodies.driven_for[body] + state.dt if is_driven else 0.0
        if bodies.driven_for[body] > _SECONDS_DRIVEN:
            # Should a bounce interrupt it, there is time to see it being driven again.
            latest = _SECONDS_TO_SLEEP - 1.2 * _SECONDS_DRIVEN
            bodies.still_for[body] = min(bodies.still_for[body], latest)


def _time_stillness(
    state: SolverState, nodes: Nodes, bodies: Bodies, body: int, limit: float
) -> None:
    first, last = bodies.first_node[body], bodies.first_node[body + 1]
    may_chatter: bool = limit == _RESTING_SPEED and bodies.still_for[body] > 0.0
    limit, chatter = limit * nodes.grain[first], _CHATTER * nodes.grain[first]
    may_chatter = may_chatter and state.islands.has_soft_contact[bodies.island[body]] != 0
    if bodies.still_for[body] == 0.0:
        for node in range(first, last):
            nodes.rest_x[node], nodes.rest_y[node] = nodes.x[node], nodes.y[node]
            nodes.rest_angle[node] = nodes.angle[node]
    bodies.still_for[body] += state.dt
    for node in range(first, last):
        is_moving: bool = _squared_speed(nodes, node) > limit * limit
        if is_moving and not (may_chatter and _distance_from_rest(nodes, node) < chatter):
            bodies.still_for[body] = 0.0
            return


def _distance_from_rest(nodes: Nodes, node: int) -> float:
    turned = abs(nodes.angle[node] - nodes.rest_angle[node]) * nodes.radius[node]
    return (
        abs(nodes.x[node] - nodes.rest_x[node]) + abs(nodes.y[node] - nodes.rest_y[node]) + turned
    )


def _squared_speed(nodes: Nodes, node: int) -> float:
    """The squared speeds of a node's centre and of its rim about that, added together."""
    vx, vy, rim = nodes.vx[node], nodes.vy[node], nodes.spin[node] * nodes.radius[node]
    return vx * vx + vy * vy + rim * rim


def _is_driven(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> bool:
    """Whether a body gains speed, or accelerates steadily, as when it rolls up a slope."""
    first, last = bodies.first_node[body], bodies.first_node[body + 1]
    vx = vy = rim = 0.0
    for node in range(first, last):
        vx += nodes.vx[node]
        vy += nodes.vy[node]
        rim += nodes.spin[node] * nodes.radius[node]
    vx, vy = vx / max(last - first, 1), vy / max(last - first, 1)
    speed = sqrt(vx * vx + vy * vy + rim * rim)
    # Damping is left out, so that what has reached its top speed is still seen to be driven.
    gain_x = vx - bodies.last_vx[body] * state.step_damping_factor
    gain_y = vy - bodies.last_vy[body] * state.step_damping_factor
    gain = abs(gain_x) + abs(gain_y)
    jerk = abs(gain_x - bodies.last_gain_x[body]) + abs(gain_y - bodies.last_gain_y[body])
    fall = state.gravity * state.dt
    is_faster: bool = speed - bodies.last_speed[body] > _MIN_GAIN * fall + 1e-12 * state.pixel
    bodies.last_vx[body], bodies.last_vy[body], bodies.last_speed[body] = vx, vy, speed
    bodies.last_gain_x[body], bodies.last_gain_y[body] = gain_x, gain_y
    if state.islands.has_soft_contact[bodies.island[body]]:
        # Particle contacts have no warm start, so what they press on can creep undriven.
        return is_faster
    if (
        state.step_damping_factor == 1.0
        and abs(vx) + abs(vy) > _FREE_SPEED * nodes.grain[first]
        and gain < 1e-6 * speed
    ):
        # It coasts, with nothing to slow it.
        return True
    return is_faster or (
        gain > _MIN_STEADY_GAIN * fall + 1e-12 * state.pixel and jerk < 1e-3 * gain
    )
