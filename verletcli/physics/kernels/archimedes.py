"""Makes up for the ways in which particles fail to lift a body as a liquid would.

Pressed together they lock, as sand does, and hold a body that should drift up or down. And none
seeps under a body that lies on the bottom. So a body is given what their pushes lack of Archimedes'
force, but only as much as those two faults can explain. A hard blow or a strong current is left to
the particles.
"""

from verletcli.physics.kernels.outlines import span_along, sunken_part, tilted, upright
from verletcli.physics.kernels.seepage import note_gap, seep
from verletcli.physics.kernels.tables import Bodies, Immersions, Nodes, Shores, State

# With less gravity than this, a liquid has no level.
LEAST_GRAVITY = 1.0
# The most that locked particles can bear, as a share of their pressure on a body's outline.
LOCKED_SHARE = 0.25
# In smoothing radii. A particle that is nearer than this to a shore wets it.
WETTING = 0.4
# A body with less of its sunken outline wet than the first of these is holding liquid in or out,
# like a bucket or a boat. Its area then says nothing of its lift, which is left to the particles.
HALF_WET = 0.7
ALL_WET = 0.9
# Making up their pushes cancels their drag too. In its place, the liquid that a body displaces
# takes up the body's speed at this rate, a second.
DRIFT_DRAG = 3.0
# How long the lift takes to follow the pushes, and the time over which a mesh's load is averaged.
LIFT_SECONDS = 1.0 / 200.0
LOAD_SECONDS = 1.0 / 30.0
# How long the liquid takes to feel the recoil. If it were sudden, it would set a pool ringing.
RECOIL_SECONDS = 0.5


def find_lifts(state: State, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    """Call as a substep ends. The lifts act in the next."""
    _add_up_pushes(state, nodes, bodies, wet)
    if state.gravity < LEAST_GRAVITY:
        return
    _survey_shores(state, nodes, bodies, state.shores, wet)
    for body in range(1, bodies.first_fluid):
        if wet.weight[body] > 0.0:
            _find_lift(state, nodes, bodies, wet, body)
        else:
            wet.lift_x[body] = wet.lift_y[body] = 0.0
    if wet.borrowed != 0.0:
        repaid = wet.borrowed * min(state.h / RECOIL_SECONDS, 1.0)
        wet.borrowed -= repaid
        x, y = tilted(state, 0.0, repaid / state.particles.count)
        for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
            nodes.vx[node] -= x * nodes.inv_mass[node]
            nodes.vy[node] -= y * nodes.inv_mass[node]


def _add_up_pushes(state: State, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    touches, first = state.touches, bodies.first_node[bodies.first_fluid]
    for body in range(bodies.first_fluid):
        wet.push_x[body], wet.push_y[body] = wet.recoil_x[body], wet.recoil_y[body]
        wet.recoil_x[body] = wet.recoil_y[body] = 0.0
    to_force = 1.0 / (state.h * state.h)
    for index in range(touches.active_count):
        row = touches.active[index]
        if touches.a[row] >= first:
            body, force = nodes.body[touches.b[row]], touches.impulse[row] * to_force
            nx, ny = upright(state, touches.nx[row], touches.ny[row])
            wet.push_x[body] -= nx * force
            wet.push_y[body] -= ny * force
    share = min(state.h / LOAD_SECONDS, 1.0)
    for mesh in range(bodies.first_mesh, bodies.first_fluid):
        wet.load_x[mesh] += (wet.push_x[mesh] - wet.load_x[mesh]) * share
        wet.load_y[mesh] += (wet.push_y[mesh] - wet.load_y[mesh]) * share


def _survey_shores(
    state: State, nodes: Nodes, bodies: Bodies, shores: Shores, wet: Immersions
) -> None:
    for body in range(bodies.first_fluid):
        wet.weight[body] = wet.density[body] = wet.pressure[body] = 0.0
        wet.depth[body] = wet.sinking[body] = wet.length[body] = 0.0
    for row in range(state.gaps.count):
        state.gaps.most[row] = 0.0
    first, spacing = bodies.first_node[bodies.first_fluid], bodies.size[bodies.first_fluid]
    for row in range(shores.count):
        if shores.closeness[row] == 0.0 or not _can_float(bodies, shores.body[row]):
            continue
        body, node, other = shores.body[row], first + (row >> 1), row ^ 1
        # A particle fades in, so that the level does not jump as it arrives.
        weight = min(4.0 * shores.closeness[row], 1.0)
        wet.weight[body] += weight
        wet.density[body] += weight / (nodes.inv_mass[node] * spacing * spacing)
        wet.pressure[body] += weight * shores.pressure[row]
        wet.depth[body] += weight * upright(state, nodes.x[node], nodes.y[node])[1]
        wet.sinking[body] += weight * upright(state, nodes.vx[node], nodes.vy[node])[1]
        wall = shores.body[other]
        is_counted: bool = other < row and wall == body
        if shores.distance[row] < WETTING and not is_counted:
            wet.length[body] += spacing
        if shores.closeness[other] > 0.0 and wall != body and wall < bodies.first_mesh:
            note_gap(state, shores, body, node, other)


def _can_float(bodies: Bodies, body: int) -> bool:
    if bodies.fixed[body] or bodies.asleep[body]:
        return False
    return body < bodies.first_mesh or (bodies.pressure[body] > 0.0 and bodies.mass[body] > 0.0)


def _find_lift(state: State, nodes: Nodes, bodies: Bodies, wet: Immersions, body: int) -> None:
    gravity, weight, spacing = state.gravity, wet.weight[body], bodies.size[bodies.first_fluid]
    density, pressure = wet.density[body] / weight, max(wet.pressure[body] / weight, 0.0)
    # Unlike the highest particle, the pressure is not misled by a splash or a wet top.
    level = wet.depth[body] / weight - pressure / (density * gravity)
    area, sunken_length = sunken_part(state, body, level)
    drift = _mean_sinking(state, nodes, bodies, body) - wet.sinking[body] / weight
    wanted = -density * area * (gravity + DRIFT_DRAG * drift)
    share = min(state.h / LIFT_SECONDS, 1.0)
    lacking_x = wet.lift_x[body] + (-wet.push_x[body] - wet.lift_x[body]) * share
    lacking_y = wet.lift_y[body] + (wanted - wet.push_y[body] - wet.lift_y[body]) * share
    seeped_x, seeped_y = seep(state, body, lacking_x, lacking_y)
    wet_length = wet.length[body]
    if seeped_y != 0.0:
        left, right = span_along(state, body, state.down_y, -state.down_x)
        wet_length += right - left
    surrounded = (wet_length / max(sunken_length, spacing) - HALF_WET) / (ALL_WET - HALF_WET)
    most = LOCKED_SHARE * pressure * wet.length[body] * min(max(surrounded, 0.0), 1.0)
    unlocked = min(max(lacking_y - seeped_y, -most), most)
    wet.lift_x[body], wet.lift_y[body] = seeped_x, seeped_y + unlocked
    wet.borrowed += unlocked * state.h


def _mean_sinking(state: State, nodes: Nodes, bodies: Bodies, body: int) -> float:
    first, last, sinking = bodies.first_node[body], bodies.first_node[body + 1], 0.0
    for node in range(first, last):
        sinking += upright(state, nodes.vx[node], nodes.vy[node])[1]
    return sinking / (last - first)


def apply_lifts(state: State, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    """Call before contacts act, so that a body that they hold is left with no speed."""
    for body in range(1, bodies.first_fluid):
        is_lifted: bool = wet.lift_x[body] != 0.0 or wet.lift_y[body] != 0.0
        if is_lifted and state.gravity >= LEAST_GRAVITY and _can_float(bodies, body):
            _apply_lift(state, nodes, bodies, wet, body)


def _apply_lift(state: State, nodes: Nodes, bodies: Bodies, wet: Immersions, body: int) -> None:
    x, y = tilted(state, wet.lift_x[body] * state.h, wet.lift_y[body] * state.h)
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        if nodes.inv_mass[node] > 0.0:
            nodes.vx[node] += x / bodies.mass[body]
            nodes.vy[node] += y / bodies.mass[body]
    if body < bodies.first_mesh:
        nodes.contact_x[body] += x
        nodes.contact_y[body] += y
