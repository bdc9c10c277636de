"""Chooses how many substeps a second a scene needs: the most that any body or joint asks for.

The rate depends on the scene alone, never on the machine.
"""

from math import sqrt

from verletcli.physics.kernels.convergence import slenderness
from verletcli.physics.kernels.fluid import fluid_rate
from verletcli.physics.kernels.geometry import PI
from verletcli.physics.kernels.integrate import orbit_rate
from verletcli.physics.kernels.joint_solver import spring_rate
from verletcli.physics.kernels.mesh_constraints import PRESSURE, carried_weight
from verletcli.physics.kernels.sweeps import crowd_rate
from verletcli.physics.kernels.tables import (
    MOUSE,
    SHAKE_RATE,
    SOLIDS_RATE,
    SPRING,
    UNUSED,
    Bodies,
    Islands,
    SolverState,
)

# Substeps to each radian of the quickest sway, the most that this asks for, and the most nodes and
# contacts a second that it may cost.
_SUBSTEPS_A_SWAY = 6.0
_MAX_SWAY_RATE = 5760.0
_MAX_UPDATES_A_SECOND = 4e5
# The factor in `_solid_rate`'s formula.
_TOWER_RATE = 0.55


def substep_rate(state: SolverState) -> float:
    """The substeps a second that the scene needs. It records which body or joint decided that."""
    bodies, islands = state.bodies, state.islands
    if state.is_crowd:
        rate = crowd_rate(state, state.contacts, bodies)
    else:
        # Nothing may move more than half its size in a substep, or contacts would be misjudged.
        rate = 2.0 * state.fastest / state.smallest if state.proxies.count else 0.0
    rate = max(rate, orbit_rate(state)) if state.attraction != 0.0 else rate
    rate = max(rate, _sway_rate(state)) if state.mechanisms.count else rate
    state.hardest_body = state.hardest_joint = 0
    for body in range(1, bodies.count):
        if bodies.asleep[body] or bodies.fixed[body]:
            continue
        if body < bodies.first_mesh:
            needed = _solid_rate(bodies, islands, body, state.gravity)
        elif body < bodies.first_fluid:
            needed = _mesh_rate(state, bodies, islands, body)
        else:
            needed = fluid_rate(state, body)
        if needed > rate:
            rate, state.hardest_body = needed, body
    for row in range(state.joints.count):
        needed = _joint_rate(state, row)
        if needed > rate:
            rate, state.hardest_body, state.hardest_joint = needed, 0, row
    return rate


def _sway_rate(state: SolverState) -> float:
    """The rate that follows the joints' quickest sway, so that a whip keeps its energy.

    Joints hold at any rate, so a large scene takes only what it can afford.
    """
    nodes = state.nodes.count - state.nodes.vacancies
    size = nodes + state.contacts.count + state.particle_contacts.count
    affordable = min(_MAX_UPDATES_A_SECOND / size, _MAX_SWAY_RATE)
    return min(_SUBSTEPS_A_SWAY * sqrt(state.quickest_sway), affordable)


def _solid_rate(bodies: Bodies, islands: Islands, solid: int, gravity: float) -> float:
    """The rate at which a tower stands: _TOWER_RATE slenderness² sqrt(gravity / size).

    The solver's leftover error makes a tower springy, so it buckles if substeps are long. Like a
    column's, the stiffness that it needs grows with the fourth power of its slenderness.
    """
    if bodies.island[solid] != solid or islands.polygons[solid] < 4:
        return SOLIDS_RATE
    size = 2.0 * islands.total_size[solid] / islands.polygons[solid]
    tall = min(slenderness(islands, solid), 40.0)
    return max(SOLIDS_RATE, _TOWER_RATE * tall * tall * sqrt(gravity / size))


def _mesh_rate(state: SolverState, bodies: Bodies, islands: Islands, mesh: int) -> float:
    """The rate at which a mesh's links stretch by at most `give` of their length.

    A tension T moves a link's two ends T h² / m each in a substep, which its passes take back. So
    it stretches by 2 T h² / (m passes).
    """
    if bodies.is_chain[mesh]:
        return SHAKE_RATE
    carried = carried_weight(state, bodies, islands, mesh)
    tension = bodies.own_load[mesh] * bodies.pull[mesh] + carried
    stretch = bodies.give[mesh] * bodies.size[mesh]
    rate = sqrt(2.0 * tension / (bodies.lightest[mesh] * bodies.passes[mesh] * stretch))
    if bodies.pressure[mesh] > 0.0:
        radius = sqrt(abs(bodies.full_area[mesh]) / PI)
        rate = max(rate, 2.0 * sqrt(2.0 * PRESSURE * state.pixel * bodies.pressure[mesh] / radius))
    return max(rate, SHAKE_RATE) if bodies.uses_shake[mesh] else rate


def _joint_rate(state: SolverState, row: int) -> float:
    joints, nodes, bodies = state.joints, state.nodes, state.bodies
    a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
    if kind == UNUSED or kind == MOUSE or joints.broken[row]:
        return 0.0
    if bodies.asleep[nodes.body[a]] and bodies.asleep[nodes.body[b]]:
        return 0.0
    if kind == SPRING:
        return max(SOLIDS_RATE, spring_rate(state, row))
    return SHAKE_RATE
