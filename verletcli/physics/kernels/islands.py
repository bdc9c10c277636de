"""Groups bodies that can affect each other. An island sleeps and wakes as a whole."""

from verletcli.physics.kernels.broadphase import body_of_target
from verletcli.physics.kernels.heavy import is_heavy
from verletcli.physics.kernels.sleep import SECONDS_TO_SLEEP
from verletcli.physics.kernels.tables import HUGE, UNUSED, Bodies, Islands, Nodes, State


def find_islands(state: State, nodes: Nodes, bodies: Bodies, islands: Islands) -> None:
    for body in range(bodies.count):
        bodies.island[body] = body
        islands.touches[body] = 1 if state.has_walls and body >= bodies.first_mesh else 0
        islands.mass[body] = islands.total_size[body] = islands.thinnest[body] = 0.0
        islands.polygons[body] = islands.has_soft_contact[body] = islands.is_powered[body] = 0
        islands.has_joint[body] = 0
        islands.solids[body], islands.heaviest[body], islands.lightest[body] = 0, 0.0, HUGE
        islands.still_for[body], islands.top[body], islands.bottom[body] = HUGE, HUGE, -HUGE
    contacts, touches, joints = state.contacts, state.touches, state.joints
    for row in range(contacts.count):
        _join(bodies, contacts.a[row], contacts.b[row])
        islands.touches[contacts.a[row]] = islands.touches[contacts.b[row]] = 1
        if contacts.belt[row] != 0.0:
            _power(bodies, islands, contacts.a[row], contacts.b[row])
    for row in range(touches.count):
        body = nodes.body[touches.a[row]]
        other = body_of_target(nodes, state.pieces, state.links, touches.target[row])
        _join(bodies, body, other)
        islands.touches[body] = islands.touches[other] = 1
        if not (bodies.fixed[body] or bodies.fixed[other]):
            islands.has_soft_contact[body] = 1
        if bodies.belt[body] + bodies.belt[other] != 0.0:
            _power(bodies, islands, body, other)
    for row in range(joints.count):
        if joints.kind[row] != UNUSED and not joints.broken[row]:
            a, b = nodes.body[joints.a[row]], nodes.body[joints.b[row]]
            _join(bodies, a, b)
            islands.has_joint[a] = islands.has_joint[b] = 1
            if joints.motor[row] != 0.0 and joints.strength[row] > 0.0:
                _power(bodies, islands, a, b)
    for body in range(bodies.first_fluid + 1, bodies.count):
        _join(bodies, body - 1, body)
    _add_up(state, nodes, bodies, islands)
    state.has_heavy_islands = 0
    for body in range(bodies.count):
        _sleep_or_wake(nodes, bodies, islands, body)
        if not bodies.asleep[body] and is_heavy(islands, body):
            state.has_heavy_islands = 1


def _power(bodies: Bodies, islands: Islands, a: int, b: int) -> None:
    islands.is_powered[b if bodies.fixed[a] else a] = 1


def _root(bodies: Bodies, body: int) -> int:
    while bodies.island[body] != body:
        bodies.island[body] = bodies.island[bodies.island[body]]
        body = bodies.island[body]
    return body


def _join(bodies: Bodies, a: int, b: int) -> None:
    """A fixed solid joins nothing, but one that has just moved wakes what is near it."""
    if bodies.fixed[a] and bodies.still_for[a] == 0.0 and not bodies.fixed[b]:
        bodies.still_for[b] = 0.0
    elif bodies.fixed[b] and bodies.still_for[b] == 0.0 and not bodies.fixed[a]:
        bodies.still_for[a] = 0.0
    elif not (bodies.fixed[a] or bodies.fixed[b]):
        first, second = _root(bodies, a), _root(bodies, b)
        bodies.island[max(first, second)] = min(first, second)


def _add_up(state: State, nodes: Nodes, bodies: Bodies, islands: Islands) -> None:
    targets = state.targets
    for body in range(bodies.count):
        island = _root(bodies, body)
        bodies.island[body] = island
        islands.mass[island] += bodies.mass[body]
        islands.touches[island] |= islands.touches[body]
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
        # Only polygons can stand as a tower.
        is_solid: bool = 0 < body < bodies.first_mesh and targets.count > 0
        if is_solid and not bodies.is_round[body]:
            islands.polygons[island] += 1
            piece = bodies.first_piece[body]
            tall = targets.bottom[piece] - targets.top[piece] - 2.0 * bodies.skin[body]
            islands.total_size[island] += max(0.5 * tall, bodies.size[body])
            islands.top[island] = min(islands.top[island], nodes.y[body])
            islands.bottom[island] = max(islands.bottom[island], nodes.y[body])


def _sleep_or_wake(nodes: Nodes, bodies: Bodies, islands: Islands, body: int) -> None:
    if bodies.fixed[body]:
        bodies.asleep[body] = 0 if bodies.still_for[body] == 0.0 else 1
    elif islands.still_for[bodies.island[body]] < SECONDS_TO_SLEEP:
        bodies.asleep[body] = 0
    elif not bodies.asleep[body]:
        bodies.asleep[body] = 1
        bodies.driven_for[body] = bodies.last_speed[body] = 0.0
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            nodes.vx[node] = nodes.vy[node] = nodes.spin[node] = 0.0
