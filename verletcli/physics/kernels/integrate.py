"""The integrator: velocity Verlet, and the accelerations of gravity and mutual attraction.

Each substep is a kick and then a drift, as in leapfrog or symplectic Euler:

    v' = damping_factor v + a h
    x' = x + v' h

The constraints then correct x'. A point takes its velocity from the result, v' = (x' - x) / h.

Those velocities belong half-way between the positions, but a board must see the two at one time. So
a step begins with v -= a h / 2 and ends with v += a h / 2. That makes it velocity Verlet, which is
exact under a steady acceleration. Here a includes the reaction of whatever holds a node, as
measured in the last substep, or a resting body would seem to be falling.
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import (
    add_vectors,
    mass_product,
    members_of,
    set_triple,
    triple,
)
from verletcli.physics.kernels.contact_solver import confine_solid, scale_impulses
from verletcli.physics.kernels.geometry import nudge_rotation, update_rotation
from verletcli.physics.kernels.mesh_constraints import apply_pressure, tear_links
from verletcli.physics.kernels.tables import (
    HUGE,
    MAX_SPEED,
    NO_ROW,
    Bodies,
    Nodes,
    Restitution,
    SolverState,
)

# Substeps to each radian of the quickest orbit, and the most pairs a second that this may cost.
_SUBSTEPS_A_RADIAN = 50.0
_MAX_PAIRS_A_SECOND = 3e7
_MAX_ORBIT_RATE = 5000.0
# In pixels a second, relative to the rest of its mesh. Links that are iterated turn their errors
# into speed, and this stops a violent drag from exploding.
_MAX_INNER_SPEED = 6000.0
# In pixels, below the lowest fixed solid or pin.
_FALLEN_AWAY = 5000.0
# In radians a substep. A jointed solid has no such limit, since its joints would feel it.
_MAX_TURN = 0.5
# In radians. Below this, `nudge_rotation` is right to nine places.
_SMALL_TURN = 0.001


# The half kicks at the two ends of a step


def begin_step(state: SolverState) -> None:
    """Takes the velocities back by half a substep, and fits a crowd's impulses to its length."""
    if state.is_crowd and state.last_h > 0.0 and state.last_h != state.h:
        scale_impulses(state.contacts, state.h / state.last_h)
    state.last_h = state.h
    find_free_fall(state, state.nodes, state.nodes.count)
    _half_kick(state, state.nodes, state.bodies, -0.5 * state.h)
    for body in range(state.bodies.first_mesh, state.bodies.count):
        if not state.bodies.is_vacant[body]:
            _find_mean_velocity(state.nodes, state.bodies, body)


def _find_mean_velocity(nodes: Nodes, bodies: Bodies, body: int) -> None:
    first, last = bodies.first_node[body], bodies.first_node[body + 1]
    vx = vy = 0.0
    for node in range(first, last):
        vx += nodes.vx[node]
        vy += nodes.vy[node]
    bodies.mean_vx[body], bodies.mean_vy[body] = vx / (last - first), vy / (last - first)


def end_step(state: SolverState) -> None:
    """Measures the reactions, and brings the velocities forward by half a substep."""
    nodes, bodies = state.nodes, state.bodies
    for body in range(1, bodies.count):
        if _takes_half_kicks(state, bodies, body):
            for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
                _measure_reaction(state, nodes, node, body < bodies.first_mesh)
    for mechanism in range(state.mechanisms.count):
        _measure_joint_reactions(state, nodes, mechanism)
    if state.attraction != 0.0:
        find_free_fall(state, nodes, bodies.first_mesh)
    _half_kick(state, nodes, bodies, 0.5 * state.h)


def too_fast_body(state: SolverState) -> int:
    """The first body that is over the top speed and has not fallen away, or NO_ROW."""
    nodes, fastest = state.nodes, MAX_SPEED * state.pixel
    find_abyss(state, nodes)
    for node in range(nodes.count):
        vx, vy = nodes.vx[node], nodes.vy[node]
        if not (vx * vx + vy * vy <= fastest * fastest or has_fallen_away(state, nodes, node)):
            return nodes.body[node]
    return NO_ROW


def find_abyss(state: SolverState, nodes: Nodes) -> None:
    """Finds the depth past which a body has fallen away: far below all that could stop it."""
    lowest: float = 0.0
    for node in range(nodes.count):
        if nodes.inv_mass[node] == 0.0:
            depth = nodes.x[node] * state.down_x + nodes.y[node] * state.down_y
            lowest = max(lowest, depth + nodes.radius[node])
    state.abyss = (
        HUGE if state.has_walls or state.gravity == 0.0 else lowest + _FALLEN_AWAY * state.pixel
    )


def has_fallen_away(state: SolverState, nodes: Nodes, node: int) -> bool:
    is_deep: bool = nodes.x[node] * state.down_x + nodes.y[node] * state.down_y > state.abyss
    return is_deep and nodes.vx[node] * state.down_x + nodes.vy[node] * state.down_y > 0.0


def _takes_half_kicks(state: SolverState, bodies: Bodies, body: int) -> bool:
    """A mesh in relaxation mode takes none: it keeps to plain position Verlet."""
    if state.follows_pointer or bodies.asleep[body] or bodies.fixed[body]:
        return False
    return not bodies.first_mesh <= body < bodies.first_fluid or bodies.uses_shake[body] != 0


def _half_kick(state: SolverState, nodes: Nodes, bodies: Bodies, time: float) -> None:
    for body in range(1, bodies.count):
        if not _takes_half_kicks(state, bodies, body):
            continue
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            if nodes.inv_mass[node] > 0.0:
                pull_x, pull_y = _external_acceleration(nodes, node)
                nodes.vx[node] += (pull_x + nodes.reaction_x[node]) * time
                nodes.vy[node] += (pull_y + nodes.reaction_y[node]) * time
                nodes.spin[node] += (nodes.push_spin[node] + nodes.reaction_spin[node]) * time


# The kick and the drift of a substep


def accelerate_solid(state: SolverState, nodes: Nodes, solid: int) -> None:
    h, damping_factor = state.h, state.damping_factor
    vx = nodes.vx[solid] * damping_factor + (nodes.push_x[solid] + nodes.free_fall_x[solid]) * h
    vy = nodes.vy[solid] * damping_factor + (nodes.push_y[solid] + nodes.free_fall_y[solid]) * h
    spin = nodes.spin[solid] * damping_factor + nodes.push_spin[solid] * h
    most = HUGE if state.pivots.is_jointed[solid] else _MAX_TURN / h
    nodes.vx[solid], nodes.vy[solid], nodes.spin[solid] = vx, vy, min(max(spin, -most), most)


def accelerate_points(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    """Kicks the points of a mesh or a fluid, and applies a ring's pressure."""
    h, damping_factor = state.h, state.damping_factor
    gravity_x, gravity_y = state.gravity_x, state.gravity_y
    # A particle that crosses much of its smoothing radius in a substep lands inside a neighbour.
    fastest = (
        _MAX_INNER_SPEED * state.pixel if body < bodies.first_fluid else 0.45 * state.smoothing / h
    )
    fastest = HUGE if bodies.is_chain[body] else fastest
    left, right = bodies.mean_vx[body] - fastest, bodies.mean_vx[body] + fastest
    up, down = bodies.mean_vy[body] - fastest, bodies.mean_vy[body] + fastest
    all_vx, all_vy, push_x, push_y = nodes.vx, nodes.vy, nodes.push_x, nodes.push_y
    inv_mass = nodes.inv_mass
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        if inv_mass[node] > 0.0:
            vx = all_vx[node] * damping_factor + (push_x[node] + gravity_x) * h
            vy = all_vy[node] * damping_factor + (push_y[node] + gravity_y) * h
            all_vx[node] = right if vx > right else left if vx < left else vx
            all_vy[node] = down if vy > down else up if vy < up else vy
    if bodies.pressure[body] > 0.0:
        apply_pressure(nodes, bodies, body, h)


def predict_solids(nodes: Nodes, restitution: Restitution, h: float) -> None:
    """x' = x + v h + shift, where the shift allows for bounces part-way through the substep."""
    for solid in range(restitution.count):
        nodes.next_x[solid] = nodes.x[solid] + nodes.vx[solid] * h + restitution.shift_x[solid]
        nodes.next_y[solid] = nodes.y[solid] + nodes.vy[solid] * h + restitution.shift_y[solid]
        turn = nodes.spin[solid] * h + restitution.shift_angle[solid]
        nodes.next_angle[solid] = nodes.angle[solid] + turn


def predict_points(
    state: SolverState, nodes: Nodes, bodies: Bodies, body: int, is_last: bool
) -> None:
    """Sets x' = x + v h for a mesh or a fluid, clears its last corrections, and tears links."""
    x, y, vx, vy, next_x, next_y = nodes.x, nodes.y, nodes.vx, nodes.vy, nodes.next_x, nodes.next_y
    h = state.h
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        next_x[node] = x[node] + vx[node] * h
        next_y[node] = y[node] + vy[node] * h
    if state.has_walls:
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            nodes.floor_push[node] = nodes.floor_grip[node] = 0.0
    if bodies.has_soft_links[body]:
        for link in range(bodies.first_link[body], bodies.first_link[body + 1]):
            state.links.correction[link] = 0.0
    # Before relaxing, which would spread a yank evenly along the whole thread.
    if bodies.tear[body] > 0.0 and (is_last or not state.follows_pointer):
        first, last = bodies.first_link[body], bodies.first_link[body + 1]
        bodies.torn[body] += tear_links(next_x, next_y, state.links, first, last, bodies.tear[body])


def corrections_to_velocities(nodes: Nodes, restitution: Restitution, h: float) -> None:
    """Turns the position-based corrections to solids into velocity, which their contacts need.

    v += (x' - (x + v h + shift)) / h
    """
    for solid in range(restitution.count):
        x = nodes.x[solid] + nodes.vx[solid] * h + restitution.shift_x[solid]
        y = nodes.y[solid] + nodes.vy[solid] * h + restitution.shift_y[solid]
        angle = nodes.angle[solid] + (nodes.spin[solid] * h + restitution.shift_angle[solid])
        nodes.vx[solid] += (nodes.next_x[solid] - x) / h
        nodes.vy[solid] += (nodes.next_y[solid] - y) / h
        nodes.spin[solid] += (nodes.next_angle[solid] - angle) / h


def commit_solid(state: SolverState, nodes: Nodes, bodies: Bodies, solid: int) -> None:
    nodes.x[solid], nodes.y[solid] = nodes.next_x[solid], nodes.next_y[solid]
    turn, nodes.angle[solid] = nodes.next_angle[solid] - nodes.angle[solid], nodes.next_angle[solid]
    # Only a joint can tell which way a ball has turned.
    if bodies.fixed[solid] or state.pivots.is_jointed[solid]:
        update_rotation(nodes, solid)
    elif not bodies.is_round[solid]:
        if state.is_crowd and abs(turn) < _SMALL_TURN:
            nudge_rotation(nodes, solid, turn)
        else:
            update_rotation(nodes, solid)
    if state.has_walls and not bodies.fixed[solid]:
        confine_solid(state, nodes, solid)


def commit_points(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    x, y, vx, vy, next_x, next_y = nodes.x, nodes.y, nodes.vx, nodes.vy, nodes.next_x, nodes.next_y
    rate = 1.0 / state.h
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        vx[node], vy[node] = (next_x[node] - x[node]) * rate, (next_y[node] - y[node]) * rate
        x[node], y[node] = next_x[node], next_y[node]


# Measuring the reactions, in a step's last substep


def record_free_point_velocities(state: SolverState, nodes: Nodes) -> None:
    """Records the velocity that each point would reach if nothing held it. Call before the kick."""
    for node in range(state.bodies.first_mesh, nodes.count):
        vx, vy = nodes.vx[node] * state.damping_factor, nodes.vy[node] * state.damping_factor
        nodes.free_vx[node] = vx + (nodes.push_x[node] + state.gravity_x) * state.h
        nodes.free_vy[node] = vy + (nodes.push_y[node] + state.gravity_y) * state.h


def record_free_solid_velocities(nodes: Nodes, solids: int) -> None:
    """Call when gravity, pushes and damping have acted, and nothing else has."""
    for solid in range(solids):
        nodes.free_vx[solid], nodes.free_vy[solid] = nodes.vx[solid], nodes.vy[solid]
        nodes.free_spin[solid] = nodes.spin[solid]


def record_applied_accelerations(state: SolverState, nodes: Nodes, solids: int) -> None:
    """Call before any contact has acted."""
    for solid in range(solids):
        ax, ay = _measured_acceleration(state, nodes, solid)
        nodes.applied_acceleration[solid] = sqrt(ax * ax + ay * ay)
        nodes.applied_angular_acceleration[solid] = abs(
            _measured_angular_acceleration(state, nodes, solid)
        )


def exclude_bounces(nodes: Nodes, solids: int, sign: float) -> None:
    """Adds what the bounces change to the free velocities, so that it is not taken for a force.

    Call with a `sign` of -1 before the bounces, and of 1 after them.
    """
    for solid in range(solids):
        nodes.free_vx[solid] += sign * nodes.vx[solid]
        nodes.free_vy[solid] += sign * nodes.vy[solid]
        nodes.free_spin[solid] += sign * nodes.spin[solid]


def _measure_reaction(state: SolverState, nodes: Nodes, node: int, is_solid: bool) -> None:
    """Sets reaction = measured acceleration - external acceleration.

    A contact may cancel or turn a force, so the measured acceleration is clamped to the size of the
    applied one. Any more than that was an impact, which is over.
    """
    nodes.has_reaction[node] = 1
    pull_x, pull_y = _external_acceleration(nodes, node)
    ax, ay = _measured_acceleration(state, nodes, node)
    most = nodes.applied_acceleration[node] if is_solid else sqrt(pull_x * pull_x + pull_y * pull_y)
    size = sqrt(ax * ax + ay * ay)
    share = most / size if size > most else 1.0
    nodes.reaction_x[node], nodes.reaction_y[node] = ax * share - pull_x, ay * share - pull_y
    if is_solid:
        # What rolls or swings turns about as fast at its rim as its centre moves.
        most = nodes.applied_angular_acceleration[node] + 2.0 * size * share / nodes.radius[node]
        turning = min(max(_measured_angular_acceleration(state, nodes, node), -most), most)
        nodes.reaction_spin[node] = turning - nodes.push_spin[node]


def _measure_joint_reactions(state: SolverState, nodes: Nodes, mechanism: int) -> None:
    """As `_measure_reaction`, with one clamp for all the jointed nodes, which keeps momentum.

    They keep the largest share s <= 1 of what held them for which |kick + s held| <= |kick|.
    """
    freedoms, pivots, h = state.freedoms, state.pivots, state.h
    first, last = members_of(state.mechanisms, mechanism)
    held = freedoms.change
    for index in range(first, last):
        node = pivots.members[index]
        set_triple(held, node, nodes.vx[node], nodes.vy[node], nodes.spin[node])
    add_vectors(state, mechanism, held, freedoms.start, -1.0, held)
    add_vectors(state, mechanism, held, freedoms.kick, -1.0, held)
    against = -2.0 * mass_product(state, mechanism, freedoms.kick, held)
    size = mass_product(state, mechanism, held, held)
    share = min(max(against / size, 0.0), 1.0) if size > 0.0 else 0.0
    add_vectors(state, mechanism, freedoms.kick, held, share, held)
    for index in range(first, last):
        node = pivots.members[index]
        if pivots.is_jointed[node]:
            pull_x, pull_y = _external_acceleration(nodes, node)
            x, y, turning = triple(held, node)
            nodes.reaction_x[node], nodes.reaction_y[node] = x / h - pull_x, y / h - pull_y
            nodes.reaction_spin[node] = turning / h - nodes.push_spin[node]


def _external_acceleration(nodes: Nodes, node: int) -> tuple[float, float]:
    return nodes.push_x[node] + nodes.free_fall_x[node], nodes.push_y[node] + nodes.free_fall_y[
        node
    ]


def _measured_acceleration(state: SolverState, nodes: Nodes, node: int) -> tuple[float, float]:
    pull_x, pull_y = _external_acceleration(nodes, node)
    ax = pull_x + (nodes.vx[node] - nodes.free_vx[node]) / state.h
    ay = pull_y + (nodes.vy[node] - nodes.free_vy[node]) / state.h
    return ax, ay


def _measured_angular_acceleration(state: SolverState, nodes: Nodes, solid: int) -> float:
    return nodes.push_spin[solid] + (nodes.spin[solid] - nodes.free_spin[solid]) / state.h


# Gravity and attraction


def find_free_fall(state: SolverState, nodes: Nodes, count: int) -> None:
    """Adds up gravity, thrust and attraction for each of the first `count` nodes."""
    share = 0.0 if state.follows_pointer else 1.0
    for node in range(count):
        nodes.free_fall_x[node] = state.gravity_x + nodes.thrust_x[node] * share
        nodes.free_fall_y[node] = state.gravity_y + nodes.thrust_y[node] * share
    if state.attraction != 0.0:
        for solid in range(1, state.bodies.first_mesh):
            if not state.bodies.is_vacant[solid]:
                _attract(state, nodes, state.bodies, solid)


def _attract(state: SolverState, nodes: Nodes, bodies: Bodies, a: int) -> None:
    """Adds Newtonian attraction between solid a and each later one, by direct summation.

        acceleration of a = attraction m_b d / max(|d|, s)³,  where d = x_b - x_a

    The softening length s is the smaller of their sizes, so one that is inside the other is pulled
    less, not more.
    """
    x, y, size, mass = nodes.x[a], nodes.y[a], bodies.size[a], bodies.attracting_mass[a]
    attraction, is_fixed = state.attraction, bodies.fixed[a]
    sum_x = sum_y = 0.0
    quickest: float = 0.0
    for b in range(a + 1, bodies.first_mesh):
        dx, dy, nearest = nodes.x[b] - x, nodes.y[b] - y, min(size, bodies.size[b])
        squared = max(dx * dx + dy * dy, nearest * nearest)
        pull: float = attraction / (squared * sqrt(squared))
        other = bodies.attracting_mass[b]
        sum_x += dx * pull * other
        sum_y += dy * pull * other
        nodes.free_fall_x[b] -= dx * pull * mass
        nodes.free_fall_y[b] -= dy * pull * mass
        if not ((is_fixed and bodies.fixed[b]) or bodies.is_vacant[b]):
            quickest = max(quickest, abs(pull) * (mass + other))
    nodes.free_fall_x[a] += sum_x
    nodes.free_fall_y[a] += sum_y
    # It never falls again, since substeps that kept changing would let the energy drift.
    state.quickest_orbit = max(state.quickest_orbit, quickest)


def attraction_energy(state: SolverState) -> float:
    """The potential energy of `_attract`'s force, for an attraction of 1.

    Each pair adds -m_a m_b / r, or within the softening length -m_a m_b (3 - r² / s²) / 2s.
    """
    nodes, bodies, energy = state.nodes, state.bodies, 0.0
    for a in range(1, bodies.first_mesh):
        for b in range(a + 1, bodies.first_mesh):
            dx, dy = nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
            apart, nearest = sqrt(dx * dx + dy * dy), min(bodies.size[a], bodies.size[b])
            masses = bodies.attracting_mass[a] * bodies.attracting_mass[b]
            if apart >= nearest:
                energy -= masses / apart
            else:
                energy -= masses * (3.0 - apart * apart / (nearest * nearest)) / (2.0 * nearest)
    return energy


def orbit_rate(state: SolverState) -> float:
    """The substeps a second that the quickest orbit needs, as far as the pairs' cost allows."""
    solids = state.bodies.first_mesh - state.bodies.vacancies
    affordable = min(2.0 * _MAX_PAIRS_A_SECOND / solids / solids, _MAX_ORBIT_RATE)
    return min(_SUBSTEPS_A_RADIAN * sqrt(state.quickest_orbit), affordable)
