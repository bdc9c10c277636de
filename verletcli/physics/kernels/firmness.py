"""How firm each liquid is. A springy one is a soft gas that clumps. A firm one keeps its volume."""

from verletcli.physics.kernels.grid import cell_number
from verletcli.physics.kernels.outlines import upright
from verletcli.physics.kernels.tables import Bodies, Nodes, State

# A liquid is wholly springy at a stiffness of 1 or with no gravity, and wholly firm from these up.
FIRM_STIFFNESS = 4.0
FIRM_GRAVITY = 100.0
# A firm liquid gains 1 of stiffness for this much gravity times depth, to keep its volume.
HARDENING_HEAD = 4000.0
# A particle's radius, in spacings. Springy ones crowd against a wall, so theirs is over a half.
SPRINGY_RADIUS = 0.62
# Firm ones differ. In a straight row along a wall, none could be squeezed out if it grew crowded.
LEAST_FIRM_RADIUS = 0.38
MOST_FIRM_RADIUS = 0.68


def set_firmness(state: State, nodes: Nodes, bodies: Bodies) -> None:
    gravity = state.gravity
    hardening = gravity * _usual_depth(state, nodes, bodies) / HARDENING_HEAD
    for fluid in range(bodies.first_fluid, bodies.count):
        firmness = min(max((bodies.stiffness[fluid] - 1.0) / (FIRM_STIFFNESS - 1.0), 0.0), 1.0)
        firmness *= min(gravity / FIRM_GRAVITY, 1.0)
        bodies.hardened[fluid] = bodies.stiffness[fluid] + firmness * hardening
        if firmness != bodies.firmness[fluid]:
            bodies.firmness[fluid] = firmness
            _size_particles(nodes, bodies, fluid)


def _size_particles(nodes: Nodes, bodies: Bodies, fluid: int) -> None:
    first = bodies.first_node[fluid]
    for index in range(bodies.first_node[fluid + 1] - first):
        # Steps of the golden ratio, 633/1024, so that particles in a row all differ.
        share = (((nodes.serial[first + index] & 1023) * 633) & 1023) / 1023.0
        firm = LEAST_FIRM_RADIUS + (MOST_FIRM_RADIUS - LEAST_FIRM_RADIUS) * share
        radius = SPRINGY_RADIUS + (firm - SPRINGY_RADIUS) * bodies.firmness[fluid]
        nodes.radius[first + index] = radius * bodies.size[fluid]


def _usual_depth(state: State, nodes: Nodes, bodies: Bodies) -> float:
    """That of the average particle's column.

    Each particle is shared between two columns, since a sudden change would shake a pool.
    """
    counts, last, grid = state.columns.particles, state.columns.count - 1, state.particle_grid
    for column in range(last + 1):
        counts[column] = 0.0
    for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
        across, _ = upright(state, nodes.x[node], nodes.y[node])
        column = cell_number(grid, across)
        share = min(max(across * grid.cells_a_pixel - column, 0.0), 1.0)
        counts[column & last] += 1.0 - share
        counts[(column + 1) & last] += share
    squares = 0.0
    for column in range(last + 1):
        squares += counts[column] * counts[column]
    spacing = bodies.size[bodies.first_fluid]
    return squares / state.particles.count * spacing * spacing / state.smoothing
