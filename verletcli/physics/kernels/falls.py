"""Each node's acceleration in free fall: gravity, a solid's own push, and mutual attraction."""

from math import sqrt

from verletcli.physics.kernels.tables import Bodies, Nodes, State

# Substeps to each radian of the quickest orbit, and the most pairs a second that this may cost.
SUBSTEPS_A_RADIAN = 50.0
MOST_PAIRS_A_SECOND = 3e7
FASTEST_ORBIT_RATE = 5000.0


def find_falls(state: State, nodes: Nodes, count: int) -> None:
    """Of the first `count` nodes."""
    share = 0.0 if state.follows_hand else 1.0
    for node in range(count):
        nodes.fall_x[node] = state.gravity_x + nodes.thrust_x[node] * share
        nodes.fall_y[node] = state.gravity_y + nodes.thrust_y[node] * share
    if state.attraction != 0.0:
        for solid in range(1, state.bodies.first_mesh):
            _attract(state, nodes, state.bodies, solid)


def _attract(state: State, nodes: Nodes, bodies: Bodies, a: int) -> None:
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
        nodes.fall_x[b] -= dx * pull * mass
        nodes.fall_y[b] -= dy * pull * mass
        if not (is_fixed and bodies.fixed[b]):
            quickest = max(quickest, abs(pull) * (mass + other))
    nodes.fall_x[a] += sum_x
    nodes.fall_y[a] += sum_y
    # It never falls again, since substeps that kept changing would let the energy drift.
    state.quickest_orbit = max(state.quickest_orbit, quickest)


def orbit_rate(state: State) -> float:
    solids = state.bodies.first_mesh
    affordable = min(2.0 * MOST_PAIRS_A_SECOND / solids / solids, FASTEST_ORBIT_RATE)
    return min(SUBSTEPS_A_RADIAN * sqrt(state.quickest_orbit), affordable)


def attraction_energy(state: State) -> float:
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
