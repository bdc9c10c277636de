"""Liquid, by weakly compressible smoothed particle hydrodynamics (SPH).

Each particle has the area V = spacing². With the Wendland C2 kernel, and q = r / H,

    W = 7 (1 - q)⁴ (1 + 4 q) / πH²,  ∇W = -140 (1 - q)³ (x_a - x_b) / πH⁴

Its density is a number density, n = V Σ W / S, which is 1 at rest whatever it weighs. So two
liquids meet with no false tension between them. With the pressure P = c² (n - 1),

    acceleration of a = Σ V (-(P_a / S_a + P_b / S_b) ∇W + 2 viscosity (v_b - v_a) |∇W| / r)

times the lightest particle's mass over its own. The kernel is wide and smooth, since with a narrow
one the particles lock together under pressure, as sand does.

A boundary (fluid_boundary.py) hides the neighbours behind it, and S is the share of the kernel
that is still seen. So a wall leaves no gap or crowd beside it, and passes no pressure through,
however thin it is. A scene whose fluids are all springy uses double_density.py instead.
"""

from math import sqrt

from verletcli.physics.kernels.broadphase import cell_number
from verletcli.physics.kernels.double_density import SPRINGY_SPEED, find_springy_moves
from verletcli.physics.kernels.fluid_boundary import (
    COURANT,
    find_boundaries,
    hide_neighbours,
    press_boundaries,
    press_shadows,
    push_boundaries,
    visibility_from,
)
from verletcli.physics.kernels.fluid_neighbours import (
    find_neighbours,
    sort_particles,
    wendland,
    wendland_steepness,
)
from verletcli.physics.kernels.geometry import PI, rounded_down, to_gravity_frame
from verletcli.physics.kernels.tables import (
    Bodies,
    Neighbours,
    Nodes,
    Particles,
    SolverState,
)

# The square of the speed of sound, in pixels a second, for each unit of stiffness.
_SQUARED_SOUND = 1.5e5
# From this stiffness up, a liquid's own weight squeezes it by only this share on average.
_FIRM_STIFFNESS, _SQUEEZE = 4.0, 0.015
# In place of c² where a particle has too few neighbours, at a tension of 1.
_TENSION = 1e5
# Nearer than this many spacings two particles repel, with this c², or a surface would clump.
_CORE, _CORE_STIFFNESS = 0.9, 2e5
# The kinematic viscosity over the spacing, at a viscosity of 1. It follows the cube of that, so
# that the default is as thin as water looks, and 1 is like honey.
_THICKEST = 330.0
# The least share of its kernel that a particle counts as seeing, however narrow its gap.
_LEAST_SEEN = 0.25
# The factor in `_slip_past`'s speed.
_SLIP = 0.25


def move_fluid(state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles) -> None:
    """Moves each particle's predicted position by its pressure and viscosity.

    Measuring the density at those positions damps sound, and leaves slower motion alone.
    """
    grid, first = state.particle_grid, bodies.first_node[bodies.first_fluid]
    sort_particles(grid, particles, nodes, first)
    find_neighbours(state.neighbours, grid, particles, state.smoothing)
    if state.is_springy:
        find_springy_moves(state, nodes, bodies, particles)
    else:
        find_boundaries(state, nodes, state.boundaries, first)
        _find_densities(state, state.neighbours, particles)
        hide_neighbours(state, state.neighbours, particles, first)
        _find_pressures(state, nodes, bodies, particles, first)
        press_boundaries(state, nodes, particles, first)
        _add_pair_forces(state, state.neighbours, particles)
        press_shadows(state, state.neighbours, particles, first)
        push_boundaries(state, nodes, state.boundaries, first)
    # Forces are those on the lightest fluid, so a denser one gives way less and momentum is kept.
    scale = state.h * state.h / state.smoothing * bodies.lightest[bodies.first_fluid]
    for index in range(particles.count):
        node = grid.entries[index]
        nodes.next_x[node] += particles.move_x[index] * scale * nodes.inv_mass[node]
        nodes.next_y[node] += particles.move_y[index] * scale * nodes.inv_mass[node]
    if bodies.count - bodies.first_fluid > 1 and state.gravity != 0.0 and not state.is_springy:
        _slip_past(state, nodes, state.neighbours, first)


def _find_densities(state: SolverState, neighbours: Neighbours, particles: Particles) -> None:
    """Adds up the neighbours' kernels, where the pressures will be."""
    x, y, sums = particles.x, particles.y, particles.pressure
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    inverse = 1.0 / state.smoothing
    for pair in range(neighbours.count):
        dx, dy = x[ends_b[pair]] - x[ends_a[pair]], y[ends_b[pair]] - y[ends_a[pair]]
        distances[pair] = sqrt(dx * dx + dy * dy) * inverse
    for pair in range(neighbours.count):
        weight = wendland(distances[pair])
        sums[ends_a[pair]] += weight
        sums[ends_b[pair]] += weight


def _find_pressures(
    state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles, first: int
) -> None:
    """The equation of state. Where there are too few neighbours, the surface tension pulls."""
    boundaries, spacing = state.boundaries, bodies.size[bodies.first_fluid]
    to_density = 7.0 * spacing * spacing / (PI * state.smoothing * state.smoothing)
    # A scene with a fixed rate of substeps may not allow all the stiffness.
    fastest = COURANT * state.smoothing / state.h
    density = bodies.lightest[bodies.first_fluid] / (spacing * spacing)
    for index in range(particles.count):
        node = state.particle_grid.entries[index]
        body, row = nodes.body[node], 2 * (node - first)
        seen = max(1.0 - boundaries.share[row] - boundaries.share[row + 1], _LEAST_SEEN)
        excess = (particles.pressure[index] + 1.0) * to_density / seen - 1.0
        strength = (
            bodies.tension[body] * _TENSION * state.pixel * state.pixel
            if excess < 0.0
            else bodies.squared_sound[body]
        )
        pressure = excess * min(strength, fastest * fastest)
        particles.pressure[index], particles.density[index] = pressure / seen, 1.0 + excess
        boundaries.pressure[row] = boundaries.pressure[row + 1] = pressure * density
        thickness, particles.inv_mass[index] = bodies.viscosity[body], nodes.inv_mass[node]
        particles.viscosity[index] = (
            _THICKEST * state.pixel * spacing * thickness * thickness * thickness
        )


def _slip_past(state: SolverState, nodes: Nodes, neighbours: Neighbours, first: int) -> None:
    """Now and then, a particle changes places with a lighter one just below it.

    Real drops that are too small for particles still rise, as do the films along a wall, which
    particles would keep for ever. They drift at _SLIP sqrt(g spacing (1 - lighter / heavier)).
    A number density does not tell two liquids apart, so this changes no pressure.
    """
    bodies, particles, entries = state.bodies, state.particles, state.particle_grid.entries
    spacing = bodies.size[bodies.first_fluid]
    for pair in range(neighbours.count):
        upper, lower = neighbours.a[pair], neighbours.b[pair]
        if particles.inv_mass[upper] == particles.inv_mass[lower]:
            continue
        if particles.inv_mass[upper] > particles.inv_mass[lower]:
            upper, lower = lower, upper
        dx, dy = particles.x[lower] - particles.x[upper], particles.y[lower] - particles.y[upper]
        drop = dx * state.down_x + dy * state.down_y
        if 2.0 * drop < spacing or dx * dx + dy * dy > 2.0 * spacing * spacing:
            continue
        if visibility_from(state, first, upper, dx, dy) < 0.5:
            continue
        heavy, light = entries[upper], entries[lower]
        body, contrast = nodes.body[heavy], 1.0 - nodes.inv_mass[heavy] / nodes.inv_mass[light]
        bodies.still_for[body] = 0.0
        rate = _SLIP * sqrt(state.gravity * contrast / spacing)
        # Steps of the golden ratio spread the particles' turns evenly.
        turns = state.clock * rate + 0.618034 * (heavy - bodies.first_node[body])
        if rounded_down(turns + rate * state.h) > rounded_down(turns):
            _change_places(nodes, heavy, light)
            # They are now out of date, and take no more part.
            particles.x[upper], particles.x[lower] = 1e100, -1e100


def _change_places(nodes: Nodes, a: int, b: int) -> None:
    dx, dy = nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
    nodes.x[a], nodes.x[b], nodes.y[a], nodes.y[b] = nodes.x[b], nodes.x[a], nodes.y[b], nodes.y[a]
    nodes.next_x[a] += dx
    nodes.next_y[a] += dy
    nodes.next_x[b] -= dx
    nodes.next_y[b] -= dy


def _add_pair_forces(state: SolverState, neighbours: Neighbours, particles: Particles) -> None:
    """Adds H times each pair's acceleration to b's move, and the opposite to a's."""
    x, y, vx, vy = particles.x, particles.y, particles.vx, particles.vy
    pressure, viscosity = particles.pressure, particles.viscosity
    move_x, move_y = particles.move_x, particles.move_y
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    smoothing, spacing = state.smoothing, state.bodies.size[state.bodies.first_fluid]
    to_slope, core = wendland_steepness(spacing, smoothing), _CORE * spacing / smoothing
    for pair in range(neighbours.count):
        a, b, q = ends_a[pair], ends_b[pair], distances[pair]
        dx, dy = x[b] - x[a], y[b] - y[a]
        slope = to_slope * (1.0 - q) * (1.0 - q) * (1.0 - q)
        repulsion, drag = pressure[a] + pressure[b], viscosity[a] + viscosity[b]
        push_x = (dx * repulsion + (vx[a] - vx[b]) * drag) * slope
        push_y = (dy * repulsion + (vy[a] - vy[b]) * drag) * slope
        if q < core:
            if q < 1e-9:
                # Particles in one place have no direction between them, so they are lent one.
                dx, dy, q = (
                    0.6e-9 * smoothing,
                    (0.8e-9 if (a + b) & 1 else -0.8e-9) * smoothing,
                    1e-9,
                )
            apart = _CORE_STIFFNESS * state.pixel * state.pixel * (core - q) / (core * q * spacing)
            push_x, push_y = push_x + dx * apart, push_y + dy * apart
        move_x[a] -= push_x
        move_y[a] -= push_y
        move_x[b] += push_x
        move_y[b] += push_y


# Stiffness


def fluid_rate(state: SolverState, fluid: int) -> float:
    """The substeps a second in which sound crosses only a share of H: a Courant condition."""
    if state.is_springy:
        return SPRINGY_SPEED * state.pixel / state.smoothing
    return sqrt(state.bodies.squared_sound[fluid]) / (COURANT * state.smoothing)


def set_sound_speeds(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Sets each fluid's c² from its stiffness, and raises it to bear the weight of its depth."""
    densest: float = 0.0
    for fluid in range(bodies.first_fluid, bodies.count):
        densest = max(densest, 1.0 / nodes.inv_mass[bodies.first_node[fluid]])
    state.fluid_head = state.gravity * _mean_depth(state, nodes, bodies)
    weight = state.fluid_head * densest / bodies.lightest[bodies.first_fluid]
    for fluid in range(bodies.first_fluid, bodies.count):
        stiffness = bodies.stiffness[fluid]
        firmness = min(max((stiffness - 1.0) / (_FIRM_STIFFNESS - 1.0), 0.0), 1.0)
        bearing = firmness * weight / (2.0 * _SQUEEZE)
        bodies.squared_sound[fluid] = (
            stiffness * _SQUARED_SOUND * state.pixel * state.pixel + bearing
        )


def _mean_depth(state: SolverState, nodes: Nodes, bodies: Bodies) -> float:
    """The depth of the column of liquid that the average particle is in.

    Each particle is shared between two columns, since a sudden change would shake a pool.
    """
    counts, last, grid = state.depth_bins.particles, state.depth_bins.count - 1, state.particle_grid
    for column in range(last + 1):
        counts[column] = 0.0
    for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
        across, _ = to_gravity_frame(state, nodes.x[node], nodes.y[node])
        column = cell_number(grid, across)
        share = min(max(across * grid.cells_a_unit - column, 0.0), 1.0)
        counts[column & last] += 1.0 - share
        counts[(column + 1) & last] += share
    squares = 0.0
    for column in range(last + 1):
        squares += counts[column] * counts[column]
    spacing = bodies.size[bodies.first_fluid]
    return squares / state.particles.count * spacing * spacing / state.smoothing
