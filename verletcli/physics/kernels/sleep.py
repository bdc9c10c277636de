"""Times how long each body has been at rest. Being slow is not enough: it must not be driven."""

from math import sqrt

from verletcli.physics.kernels.tables import Bodies, Nodes, State

SECONDS_TO_SLEEP = 0.5
# In pixels a second. What lies on something may creep, but a slow swing, drift or motor goes on.
RESTING_SPEED = 2.0
FREE_SPEED = 0.02
# A mesh that is wedged among solids can shake faster than that, but within this many pixels.
CHATTER = 0.75
# A heap's jitter turns about within a few steps. What goes one way for this long is being driven.
SECONDS_DRIVEN = 0.25
# As shares of gravity: the least gain of speed that counts, and the least steady acceleration.
LEAST_GAIN = 1e-7
LEAST_STEADY = 1e-4


def update_sleep_timers(state: State) -> None:
    """Call after each step."""
    nodes, bodies = state.nodes, state.bodies
    for body in range(bodies.count):
        if bodies.asleep[body]:
            continue
        island = bodies.island[body]
        rests: bool = state.gravity != 0.0 and state.islands.touches[island] != 0
        rests = rests and not state.islands.is_powered[island]
        limit = 0.0 if bodies.fixed[body] else RESTING_SPEED if rests else FREE_SPEED
        _time_stillness(state, nodes, bodies, body, limit)
        is_driven: bool = _is_driven(state, nodes, bodies, body)
        bodies.driven_for[body] = bodies.driven_for[body] + state.dt if is_driven else 0.0
        if bodies.driven_for[body] > SECONDS_DRIVEN:
            # Should a bounce interrupt it, there is time to see it being driven again.
            latest = SECONDS_TO_SLEEP - 1.2 * SECONDS_DRIVEN
            bodies.still_for[body] = min(bodies.still_for[body], latest)


def _time_stillness(state: State, nodes: Nodes, bodies: Bodies, body: int, limit: float) -> None:
    first, last = bodies.first_node[body], bodies.first_node[body + 1]
    may_chatter: bool = limit == RESTING_SPEED and bodies.still_for[body] > 0.0
    may_chatter = may_chatter and state.islands.has_soft_contact[bodies.island[body]] != 0
    if bodies.still_for[body] == 0.0:
        for node in range(first, last):
            nodes.rest_x[node], nodes.rest_y[node] = nodes.x[node], nodes.y[node]
            nodes.rest_angle[node] = nodes.angle[node]
    bodies.still_for[body] += state.dt
    for node in range(first, last):
        is_moving: bool = _squared_speed(nodes, node) > limit * limit
        if is_moving and not (may_chatter and _strayed(nodes, node) < CHATTER):
            bodies.still_for[body] = 0.0
            return


def _strayed(nodes: Nodes, node: int) -> float:
    turned = abs(nodes.angle[node] - nodes.rest_angle[node]) * nodes.radius[node]
    return (
        abs(nodes.x[node] - nodes.rest_x[node]) + abs(nodes.y[node] - nodes.rest_y[node]) + turned
    )


def _squared_speed(nodes: Nodes, node: int) -> float:
    """Of its centre and its rim together."""
    vx, vy, rim = nodes.vx[node], nodes.vy[node], nodes.spin[node] * nodes.radius[node]
    return vx * vx + vy * vy + rim * rim


def _is_driven(state: State, nodes: Nodes, bodies: Bodies, body: int) -> bool:
    """Whether it is gaining speed, or has a steady acceleration, as when it rolls up a slope."""
    first, last = bodies.first_node[body], bodies.first_node[body + 1]
    vx = vy = rim = 0.0
    for node in range(first, last):
        vx += nodes.vx[node]
        vy += nodes.vy[node]
        rim += nodes.spin[node] * nodes.radius[node]
    vx, vy = vx / max(last - first, 1), vy / max(last - first, 1)
    speed = sqrt(vx * vx + vy * vy + rim * rim)
    # Damping is left out, so that what has reached its top speed is still seen to be driven.
    gain_x = vx - bodies.last_vx[body] * state.step_keep
    gain_y = vy - bodies.last_vy[body] * state.step_keep
    gain = abs(gain_x) + abs(gain_y)
    jerk = abs(gain_x - bodies.last_gain_x[body]) + abs(gain_y - bodies.last_gain_y[body])
    fall = state.gravity * state.dt
    is_faster: bool = speed - bodies.last_speed[body] > LEAST_GAIN * fall + 1e-12
    bodies.last_vx[body], bodies.last_vy[body], bodies.last_speed[body] = vx, vy, speed
    bodies.last_gain_x[body], bodies.last_gain_y[body] = gain_x, gain_y
    if state.islands.has_soft_contact[bodies.island[body]]:
        # Touches have no warm start, so what they press on can creep steadily with nothing driving.
        return is_faster
    if state.step_keep == 1.0 and abs(vx) + abs(vy) > FREE_SPEED and gain < 1e-6 * speed:
        # It coasts, with nothing to slow it.
        return True
    return is_faster or (gain > LEAST_STEADY * fall + 1e-12 and jerk < 1e-3 * gain)
