"""Makes the substeps velocity Verlet, so that places and velocities are exact under a steady pull.

A substep kicks a velocity and then drifts with it, so its velocities belong half-way between its
places. A board's must belong with the places. They are therefore put back by half a substep's
acceleration as a step begins, and on by as much as it ends.
"""

from math import sqrt

from verletcli.physics.kernels.tables import Bodies, Nodes, SolverState

# MERGED physics.kernels.falls
# Each node's acceleration in free fall: gravity, a solid's own push, and mutual attraction.


# Substeps to each radian of the quickest orbit, and the most pairs a second that this may cost.
SUBSTEPS_A_RADIAN = 50.0
MOST_PAIRS_A_SECOND = 3e7
FASTEST_ORBIT_RATE = 5000.0


def find_falls(state: SolverState, nodes: Nodes, count: int) -> None:
    """Of the first `count` nodes."""
    share = 0.0 if state.follows_pointer else 1.0
    for node in range(count):
        nodes.free_fall_x[node] = state.gravity_x + nodes.thrust_x[node] * share
        nodes.free_fall_y[node] = state.gravity_y + nodes.thrust_y[node] * share
    if state.attraction != 0.0:
        for solid in range(1, state.bodies.first_mesh):
            _attract(state, nodes, state.bodies, solid)


def _attract(state: SolverState, nodes: Nodes, bodies: Bodies, a: int) -> None:
    """Between a solid and each later one. One that is inside the other is pulled less, not more."""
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
        if not (is_fixed and bodies.fixed[b]):
            quickest = max(quickest, abs(pull) * (mass + other))
    nodes.free_fall_x[a] += sum_x
    nodes.free_fall_y[a] += sum_y
    # It never falls again, since substeps that kept changing would let the energy drift.
    state.quickest_orbit = max(state.quickest_orbit, quickest)


def orbit_rate(state: SolverState) -> float:
    solids = state.bodies.first_mesh
    affordable = min(2.0 * MOST_PAIRS_A_SECOND / solids / solids, FASTEST_ORBIT_RATE)
    return min(SUBSTEPS_A_RADIAN * sqrt(state.quickest_orbit), affordable)


def attraction_energy(state: SolverState) -> float:
    """For an attraction of 1."""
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


# MERGED physics.kernels.half_kicks
# Makes the substeps velocity Verlet, so that places and velocities are exact under a steady pull.
#
# A substep kicks a velocity and then drifts with it, so its velocities belong half-way between its
# places. A board's must belong with the places. They are therefore put back by half a substep's
# acceleration as a step begins, and on by as much as it ends.


def begin_step(state: SolverState) -> None:
    find_falls(state, state.nodes, state.nodes.count)
    _half_kick(state, state.nodes, state.bodies, -0.5 * state.h)


def end_step(state: SolverState) -> None:
    nodes, bodies = state.nodes, state.bodies
    for body in range(1, bodies.count):
        if _takes_half_kicks(state, bodies, body):
            for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
                _measure_reaction(state, nodes, node, body < bodies.first_mesh)
    if state.attraction != 0.0:
        find_falls(state, nodes, bodies.first_mesh)
    _half_kick(state, nodes, bodies, 0.5 * state.h)


def note_point_velocities(state: SolverState, nodes: Nodes) -> None:
    """Call as the last substep begins. Each is noted as it would be if nothing held it."""
    for node in range(state.bodies.first_mesh, nodes.count):
        vx, vy = nodes.vx[node] * state.damping_factor, nodes.vy[node] * state.damping_factor
        nodes.free_vx[node] = vx + (nodes.push_x[node] + state.gravity_x) * state.h
        nodes.free_vy[node] = vy + (nodes.push_y[node] + state.gravity_y) * state.h


def note_solid_velocities(nodes: Nodes, solids: int) -> None:
    """Call when gravity, pushes and damping have acted in it."""
    for solid in range(solids):
        nodes.free_vx[solid], nodes.free_vy[solid] = nodes.vx[solid], nodes.vy[solid]
        nodes.free_spin[solid] = nodes.spin[solid]


def note_forces(state: SolverState, nodes: Nodes, solids: int) -> None:
    """Call when springs have acted too, but no contact has."""
    for solid in range(solids):
        ax, ay = _acceleration(state, nodes, solid)
        nodes.forced[solid] = sqrt(ax * ax + ay * ay)
        nodes.forced_spin[solid] = abs(_turning(state, nodes, solid))


def leave_out(nodes: Nodes, solids: int, sign: float) -> None:
    """Call with -1 before the bounces and with 1 after them, since they are no acceleration."""
    for solid in range(solids):
        nodes.free_vx[solid] += sign * nodes.vx[solid]
        nodes.free_vy[solid] += sign * nodes.vy[solid]
        nodes.free_spin[solid] += sign * nodes.spin[solid]


def _takes_half_kicks(state: SolverState, bodies: Bodies, body: int) -> bool:
    """A mesh in relaxation mode keeps the articles' plain scheme."""
    if state.follows_pointer or bodies.asleep[body] or bodies.fixed[body]:
        return False
    return not bodies.first_mesh <= body < bodies.first_fluid or bodies.uses_shake[body] != 0


def _half_kick(state: SolverState, nodes: Nodes, bodies: Bodies, time: float) -> None:
    for body in range(1, bodies.count):
        if not _takes_half_kicks(state, bodies, body):
            continue
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            if nodes.inv_mass[node] > 0.0:
                pull_x, pull_y = _pull_on(nodes, node)
                nodes.vx[node] += (pull_x + nodes.reaction_x[node]) * time
                nodes.vy[node] += (pull_y + nodes.reaction_y[node]) * time
                nodes.spin[node] += (nodes.push_spin[node] + nodes.reaction_spin[node]) * time


def _pull_on(nodes: Nodes, node: int) -> tuple[float, float]:
    return nodes.push_x[node] + nodes.free_fall_x[node], nodes.push_y[node] + nodes.free_fall_y[
        node
    ]


def _acceleration(state: SolverState, nodes: Nodes, node: int) -> tuple[float, float]:
    pull_x, pull_y = _pull_on(nodes, node)
    ax = pull_x + (nodes.vx[node] - nodes.free_vx[node]) / state.h
    ay = pull_y + (nodes.vy[node] - nodes.free_vy[node]) / state.h
    return ax, ay


def _turning(state: SolverState, nodes: Nodes, solid: int) -> float:
    return nodes.push_spin[solid] + (nodes.spin[solid] - nodes.free_spin[solid]) / state.h


def _measure_reaction(state: SolverState, nodes: Nodes, node: int, is_solid: bool) -> None:
    """A contact may cancel or turn a force. Any more than that was a blow, which is over."""
    pull_x, pull_y = _pull_on(nodes, node)
    ax, ay = _acceleration(state, nodes, node)
    most = nodes.forced[node] if is_solid else sqrt(pull_x * pull_x + pull_y * pull_y)
    size = sqrt(ax * ax + ay * ay)
    share = most / size if size > most else 1.0
    nodes.reaction_x[node], nodes.reaction_y[node] = ax * share - pull_x, ay * share - pull_y
    if is_solid:
        # What rolls or swings turns about as fast at its rim as its centre moves.
        most = nodes.forced_spin[node] + 2.0 * size * share / nodes.radius[node]
        turning = min(max(_turning(state, nodes, node), -most), most)
        nodes.reaction_spin[node] = turning - nodes.push_spin[node]
