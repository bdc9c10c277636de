"""A springy liquid, by Clavet, Beaudoin and Poulin's double density relaxation.

Within the smoothing radius H, a neighbour at a distance r has the weight w = 1 - r / H. (In this
file w is never an inverse mass.) Each particle has a pressure P from the sum of w, and a near
pressure Q from the sum of w³, which only repels. It is a soft gas that clumps into drops.
"""

from math import sqrt

from verletcli.physics.kernels.tables import Bodies, Neighbours, Nodes, Particles, SolverState

# The sum of w at which it has no pressure.
_REST_DENSITY = 5.5
# Squared speeds, in pixels a second: divided by H, they are accelerations.
_PRESSURE_A_WEIGHT = 9000.0
_NEAR_PRESSURE = 42000.0
_SPRINGY_VISCOSITY = 420.0
# It is stable while a substep is no longer than H over this.
SPRINGY_SPEED = 2300.0


def find_springy_moves(
    state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles
) -> None:
    """Sets each particle's move to H times the acceleration that it would give the lightest."""
    _sum_weights(state.neighbours, particles, state.smoothing)
    squared_pixel = state.pixel * state.pixel
    for index in range(particles.count):
        body = nodes.body[state.particle_grid.entries[index]]
        excess = particles.pressure[index] - _REST_DENSITY
        # Too few neighbours makes a particle pull them in: that is the surface tension.
        strength = bodies.tension[body] if excess < 0.0 else bodies.stiffness[body]
        particles.pressure[index] = excess * strength * _PRESSURE_A_WEIGHT * squared_pixel
        particles.near_pressure[index] *= _NEAR_PRESSURE * squared_pixel
        particles.viscosity[index] = bodies.viscosity[body] * (
            _SPRINGY_VISCOSITY * state.pixel / 2.0
        )
    _push_pairs_apart(state, state.neighbours, particles)


def _sum_weights(neighbours: Neighbours, particles: Particles, smoothing: float) -> None:
    """Adds up w and w³, where the two pressures will be."""
    x, y, density, near = particles.x, particles.y, particles.pressure, particles.near_pressure
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    inverse = 1.0 / smoothing
    for pair in range(neighbours.count):
        a, b = ends_a[pair], ends_b[pair]
        dx, dy = x[b] - x[a], y[b] - y[a]
        distance = sqrt(dx * dx + dy * dy)
        distances[pair] = distance
        weight = 1.0 - distance * inverse
        density[a] += weight
        density[b] += weight
        near[a] += weight * weight * weight
        near[b] += weight * weight * weight


def _push_pairs_apart(state: SolverState, neighbours: Neighbours, particles: Particles) -> None:
    """Adds each pair's pressure and viscosity to b's move, and the opposite to a's.

        w ((P_a + P_b + (Q_a + Q_b) w) n + (viscosity_a + viscosity_b) (v_a - v_b))

    The unit vector n runs from a to b.
    """
    x, y, vx, vy = particles.x, particles.y, particles.vx, particles.vy
    pressure, near, viscosity = particles.pressure, particles.near_pressure, particles.viscosity
    move_x, move_y = particles.move_x, particles.move_y
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    inverse, pixel = 1.0 / state.smoothing, state.pixel
    for pair in range(neighbours.count):
        a, b, distance = ends_a[pair], ends_b[pair], distances[pair]
        dx, dy = x[b] - x[a], y[b] - y[a]
        if distance < 1e-9 * pixel:
            # Particles in one place have no direction between them, so they are lent one.
            dx, dy, distance = (
                0.6e-9 * pixel,
                (0.8e-9 if (a + b) & 1 else -0.8e-9) * pixel,
                1e-9 * pixel,
            )
        weight = 1.0 - distance * inverse
        repulsion = (pressure[a] + pressure[b] + (near[a] + near[b]) * weight) / distance
        drag = viscosity[a] + viscosity[b]
        push_x = (dx * repulsion + (vx[a] - vx[b]) * drag) * weight
        push_y = (dy * repulsion + (vy[a] - vy[b]) * drag) * weight
        move_x[a] -= push_x
        move_y[a] -= push_y
        move_x[b] += push_x
        move_y[b] += push_y
