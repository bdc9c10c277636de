"""Makes the substeps velocity Verlet, so that places and velocities are exact under a steady pull.

A substep kicks a velocity and then drifts with it, so its velocities belong half-way between its
places. A board's must belong with the places. They are therefore put back by half a substep's
acceleration as a step begins, and on by as much as it ends.
"""

from math import sqrt

from verletcli.physics.kernels.falls import find_falls
from verletcli.physics.kernels.tables import Bodies, Nodes, State


def begin_step(state: State) -> None:
    find_falls(state, state.nodes, state.nodes.count)
    _half_kick(state, state.nodes, state.bodies, -0.5 * state.h)


def end_step(state: State) -> None:
    nodes, bodies = state.nodes, state.bodies
    for body in range(1, bodies.count):
        if _takes_half_kicks(state, bodies, body):
            for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
                _measure_reaction(state, nodes, node, body < bodies.first_mesh)
    if state.attraction != 0.0:
        find_falls(state, nodes, bodies.first_mesh)
    _half_kick(state, nodes, bodies, 0.5 * state.h)


def note_point_velocities(state: State, nodes: Nodes) -> None:
    """Call as the last substep begins. Each is noted as it would be if nothing held it."""
    for node in range(state.bodies.first_mesh, nodes.count):
        vx, vy = nodes.vx[node] * state.keep, nodes.vy[node] * state.keep
        nodes.free_vx[node] = vx + (nodes.push_x[node] + state.gravity_x) * state.h
        nodes.free_vy[node] = vy + (nodes.push_y[node] + state.gravity_y) * state.h


def note_solid_velocities(nodes: Nodes, solids: int) -> None:
    """Call when gravity, pushes and damping have acted in it."""
    for solid in range(solids):
        nodes.free_vx[solid], nodes.free_vy[solid] = nodes.vx[solid], nodes.vy[solid]
        nodes.free_spin[solid] = nodes.spin[solid]


def note_forces(state: State, nodes: Nodes, solids: int) -> None:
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


def _takes_half_kicks(state: State, bodies: Bodies, body: int) -> bool:
    """A mesh in relaxation mode keeps the articles' plain scheme."""
    if state.follows_hand or bodies.asleep[body] or bodies.fixed[body]:
        return False
    return not bodies.first_mesh <= body < bodies.first_fluid or bodies.uses_shake[body] != 0


def _half_kick(state: State, nodes: Nodes, bodies: Bodies, time: float) -> None:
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
    return nodes.push_x[node] + nodes.fall_x[node], nodes.push_y[node] + nodes.fall_y[node]


def _acceleration(state: State, nodes: Nodes, node: int) -> tuple[float, float]:
    pull_x, pull_y = _pull_on(nodes, node)
    ax = pull_x + (nodes.vx[node] - nodes.free_vx[node]) / state.h
    ay = pull_y + (nodes.vy[node] - nodes.free_vy[node]) / state.h
    return ax, ay


def _turning(state: State, nodes: Nodes, solid: int) -> float:
    return nodes.push_spin[solid] + (nodes.spin[solid] - nodes.free_spin[solid]) / state.h


def _measure_reaction(state: State, nodes: Nodes, node: int, is_solid: bool) -> None:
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
