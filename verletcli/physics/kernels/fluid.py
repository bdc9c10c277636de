"""Liquid as particles, after Clavet, Beaudoin and Poulin's double density relaxation.

Within the smoothing radius H, a neighbour at a distance r has the weight w = 1 - r / H. (In this
file w is never an inverse mass.) Each particle has a pressure P from its density, and a near
pressure Q from the sum of w³, which only repels and so keeps particles from clumping. Each pair
then moves apart along the line between them. The cost is linear in the number of particles.

A springy liquid is a soft gas that clumps, and its density is the sum of w. A firm one keeps its
volume. Its density is the sum of w², whose slope is the force between particles, so that however
stiff it is, it comes to rest. A fluid's `firmness` blends the two.

A particle's boundaries are the surfaces of the walls, solids and meshes within H. A boundary stands
in for the neighbours that it displaces. Otherwise a particle beside it would feel no pressure, and
liquid would crowd there. Collisions with those surfaces are in particle_contacts.py.
"""

from math import sqrt

from verletcli.physics.kernels.broadphase import cell_index, cell_number
from verletcli.physics.kernels.geometry import nearest_on_link, nearest_on_piece, to_gravity_frame
from verletcli.physics.kernels.tables import (
    GROUND,
    SPRINGY_RADIUS,
    Bodies,
    FluidBoundaries,
    Grid,
    Neighbours,
    Nodes,
    Particles,
    SolverState,
)

# The sum of w at which a springy liquid has no pressure.
_REST_DENSITY = 5.5
# Squared speeds, in pixels a second: divided by H, they are accelerations.
FLUID_PRESSURE = 9000.0
_NEAR_PRESSURE = 42000.0
_VISCOSITY = 420.0
# The sum of w² where particles lie at their spacing, and the sum of w that a unit of it is worth.
_FIRM_DENSITY = 2.45
_FIRM_SCALE = 2.3
# The near pressure puffs a liquid up and locks its particles together, so a firm one has less of
# it, and an even pull takes back some of the swelling.
_FIRM_NEAR_PRESSURE = 16800.0
_EVEN_PULL = 0.2
# But it has at least this times gravity times its spacing, or its top layer would be crowded.
_NEAR_PRESSURE_FOR_WEIGHT = 3.0
# A hardened liquid is stable while a substep is no longer than H over this many times the root of
# its pressure for each unit of density.
HARDENED_SPEED = 8.0
# The share of the virial that a particle lacks, for each unit of closeness to a boundary.
_BOUNDARY_VIRIAL = 0.2
# A liquid is wholly springy at a stiffness of 1 or with no gravity, and wholly firm from these up.
_FIRM_STIFFNESS = 4.0
_FIRM_GRAVITY = 100.0
# A firm liquid gains 1 of stiffness for this much gravity times depth, to keep its volume.
_HARDENING_HEAD = 4000.0
# Firm particles differ in radius, between these shares of the spacing. Otherwise none could be
# squeezed out of a straight row along a wall when it grew crowded.
_MIN_FIRM_RADIUS = 0.38
_MAX_FIRM_RADIUS = 0.68


# Double density relaxation


def relax_fluid(state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles) -> None:
    """Moves each particle's predicted position by its pressure and viscosity, in one Jacobi pass.

    x' += move (h² / H) (lightest particle's mass / its own)
    """
    grid, first = state.particle_grid, bodies.first_node[bodies.first_fluid]
    _sort_particles(grid, particles, nodes, bodies, first)
    _find_neighbours(state.neighbours, grid, particles, state.smoothing)
    _find_densities(state.neighbours, particles, state.smoothing)
    _find_boundaries(state, nodes, state.boundaries, first)
    _find_pressures(state, nodes, bodies, particles, first)
    _add_pair_forces(state.neighbours, particles, state.smoothing)
    # Forces are those on the lightest fluid, so a denser one gives way less and momentum is kept.
    scale = state.h * state.h / state.smoothing * bodies.lightest[bodies.first_fluid]
    for index in range(particles.count):
        node = grid.entries[index]
        nodes.next_x[node] += particles.move_x[index] * scale * nodes.inv_mass[node]
        nodes.next_y[node] += particles.move_y[index] * scale * nodes.inv_mass[node]


def _sort_particles(
    grid: Grid, particles: Particles, nodes: Nodes, bodies: Bodies, first: int
) -> None:
    """Copies the particles into the order of their cells, and clears their sums."""
    cells = grid.side * grid.side
    for cell in range(cells + 1):
        grid.first_entry[cell] = 0
    for index in range(particles.count):
        column = cell_number(grid, nodes.next_x[first + index])
        cell = cell_index(grid, column, cell_number(grid, nodes.next_y[first + index]))
        particles.cell[index] = cell
        grid.first_entry[cell] += 1
    for cell in range(cells):
        grid.first_entry[cell + 1] += grid.first_entry[cell]
    for index in range(particles.count):
        node, cell = first + index, particles.cell[index]
        grid.first_entry[cell] -= 1
        place = grid.first_entry[cell]
        grid.entries[place] = node
        particles.x[place], particles.y[place] = nodes.next_x[node], nodes.next_y[node]
        particles.vx[place], particles.vy[place] = nodes.vx[node], nodes.vy[node]
        particles.viscosity[place] = bodies.viscosity[nodes.body[node]] * (_VISCOSITY / 2.0)
        particles.pressure[place] = particles.near_pressure[place] = 0.0
        particles.squared_weights[place] = 0.0
        particles.move_x[place] = particles.move_y[place] = 0.0


def _find_neighbours(
    neighbours: Neighbours, grid: Grid, particles: Particles, smoothing: float
) -> None:
    """Lists each pair within H once: a cell meets itself, the next one, and the three below."""
    x, y, ends_a = particles.x, particles.y, neighbours.a
    ends_b, starts = neighbours.b, grid.first_entry
    count: int = 0
    limit = smoothing * smoothing
    for row in range(grid.side):
        for column in range(grid.side):
            cell = row * grid.side + column
            first, last = starts[cell], starts[cell + 1]
            if first == last:
                continue
            # Cells side by side lie together, and make one run, unless the grid wraps there.
            wraps: bool = column == 0 or column == grid.side - 1
            for run in range(5 if wraps else 2):
                if wraps:
                    across = run if run < 2 else run - 3
                    other = cell_index(grid, column + across, row if run < 2 else row + 1)
                    start, end = starts[other], starts[other + 1]
                elif run == 0:
                    start, end = first, starts[cell + 2]
                else:
                    other = cell_index(grid, column, row + 1)
                    start, end = starts[other - 1], starts[other + 2]
                for a in range(first, last):
                    # Only a pile far denser than any liquid runs out of room.
                    if count + end - start > neighbours.capacity:
                        break
                    ax, ay = x[a], y[a]
                    for b in range(a + 1 if run == 0 else start, end):
                        dx, dy = x[b] - ax, y[b] - ay
                        # Written either way, since a branch here is mispredicted half the time.
                        ends_a[count], ends_b[count] = a, b
                        count += dx * dx + dy * dy < limit
    neighbours.count = count


def _find_densities(neighbours: Neighbours, particles: Particles, smoothing: float) -> None:
    """Adds up w, w² and w³. The sums of w and of w³ go where the two pressures will be."""
    x, y, density, near = particles.x, particles.y, particles.pressure, particles.near_pressure
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    squares, inverse = particles.squared_weights, 1.0 / smoothing
    for pair in range(neighbours.count):
        a, b = ends_a[pair], ends_b[pair]
        dx, dy = x[b] - x[a], y[b] - y[a]
        distance = sqrt(dx * dx + dy * dy)
        distances[pair] = distance
        weight = 1.0 - distance * inverse
        density[a] += weight
        density[b] += weight
        squares[a] += weight * weight
        squares[b] += weight * weight
        near[a] += weight * weight * weight
        near[b] += weight * weight * weight


def _find_pressures(
    state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles, first: int
) -> None:
    """The equation of state. With the firmness f, and B_2 and B_3 from `_displaced_densities`,

        excess = (1 - f) (Σw - _REST_DENSITY) + f _FIRM_SCALE (Σw² + B_2 - _FIRM_DENSITY)
        Q = (Σw³ + f B_3) ((1 - f) _NEAR_PRESSURE + f firm_near)
        P = stiffness FLUID_PRESSURE excess - f _EVEN_PULL Q

    Where the excess is negative, the surface tension takes the place of the stiffness.
    """
    boundaries, spacing = state.boundaries, bodies.size[bodies.first_fluid]
    density = bodies.lightest[bodies.first_fluid] / (spacing * spacing)
    firm_near = max(_FIRM_NEAR_PRESSURE, _NEAR_PRESSURE_FOR_WEIGHT * state.gravity * spacing)
    # A scene with a fixed rate of substeps may not allow all the hardening.
    speed = state.smoothing / (HARDENED_SPEED * state.h)
    hardest = speed * speed / FLUID_PRESSURE
    for index in range(particles.count):
        node = state.particle_grid.entries[index]
        body, boundary = nodes.body[node], 2 * (node - first)
        firmness, closeness = bodies.firmness[body], boundaries.closeness[boundary]
        weights, cubes = particles.pressure[index], particles.near_pressure[index]
        squares = particles.squared_weights[index]
        more_squares = more_cubes = 0.0
        if closeness > 0.0:
            more_squares, more_cubes = _displaced_densities(boundaries, boundary)
        excess = (weights - _REST_DENSITY) * (1.0 - firmness)
        excess += (squares + more_squares - _FIRM_DENSITY) * _FIRM_SCALE * firmness
        near = cubes + more_cubes * firmness
        near *= _NEAR_PRESSURE + (firm_near - _NEAR_PRESSURE) * firmness
        stiffness = max(min(bodies.hardened[body], hardest), bodies.stiffness[body])
        # Too few neighbours makes a particle pull them in: that is the surface tension.
        strength = bodies.tension[body] if excess < 0.0 else stiffness
        pressure = excess * strength * FLUID_PRESSURE - near * _EVEN_PULL * firmness
        particles.pressure[index], particles.near_pressure[index] = pressure, near
        if closeness > 0.0:
            # The true pressure is the virial: each neighbour's force times its distance, 1 - w.
            virial = (pressure * (weights - squares) + near * (squares - cubes)) / 2.0
            true_pressure = virial * (1.0 + _BOUNDARY_VIRIAL * closeness) * density
            boundaries.pressure[boundary] = boundaries.pressure[boundary + 1] = true_pressure


def _add_pair_forces(neighbours: Neighbours, particles: Particles, smoothing: float) -> None:
    """Adds each pair's pressure and viscosity to b's move, and the opposite to a's.

        w ((P_a + P_b + (Q_a + Q_b) w) n + (viscosity_a + viscosity_b) (v_a - v_b))

    The unit vector n runs from a to b.
    """
    x, y, vx, vy = particles.x, particles.y, particles.vx, particles.vy
    pressure, near, viscosity = particles.pressure, particles.near_pressure, particles.viscosity
    move_x, move_y = particles.move_x, particles.move_y
    ends_a, ends_b, distances = neighbours.a, neighbours.b, neighbours.distance
    inverse = 1.0 / smoothing
    for pair in range(neighbours.count):
        a, b, distance = ends_a[pair], ends_b[pair], distances[pair]
        dx, dy = x[b] - x[a], y[b] - y[a]
        if distance < 1e-9:
            # Particles in one place have no direction between them, so they are lent one.
            dx, dy, distance = 0.6e-9, (0.8e-9 if (a + b) & 1 else -0.8e-9), 1e-9
        weight = 1.0 - distance * inverse
        repulsion = (pressure[a] + pressure[b] + (near[a] + near[b]) * weight) / distance
        drag = viscosity[a] + viscosity[b]
        push_x = (dx * repulsion + (vx[a] - vx[b]) * drag) * weight
        push_y = (dy * repulsion + (vy[a] - vy[b]) * drag) * weight
        move_x[a] -= push_x
        move_y[a] -= push_y
        move_x[b] += push_x
        move_y[b] += push_y


# Boundaries


def _find_boundaries(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int
) -> None:
    """Finds each particle's two boundaries, which is enough for a corner.

    `first` is the node of the first particle.
    """
    for row in range(boundaries.count):
        boundaries.closeness[row] = 0.0
    # The second boundary is judged against the nearest, so that must be known first.
    for rank in range(2):
        if state.has_walls:
            _offer_walls(state, nodes, boundaries, first, rank)
        for row in range(state.particle_contacts.count):
            node = state.particle_contacts.a[row]
            boundary = 2 * (node - first)
            if node >= first and (rank == 0 or boundaries.closeness[boundary] > 0.0):
                _offer_proxy(
                    state, nodes, node, state.particle_contacts.proxy[row], boundary + rank
                )


def _offer_walls(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int, rank: int
) -> None:
    reach = state.smoothing
    for node in range(first, nodes.count):
        x, y, row = nodes.x[node], nodes.y[node], 2 * (node - first) + rank
        if x - state.left < reach:
            _offer_boundary(boundaries, row, GROUND, 1.0, 0.0, (x - state.left) / reach)
        if state.right - x < reach:
            _offer_boundary(boundaries, row, GROUND, -1.0, 0.0, (state.right - x) / reach)
        if y - state.top < reach:
            _offer_boundary(boundaries, row, GROUND, 0.0, 1.0, (y - state.top) / reach)
        if state.bottom - y < reach:
            _offer_boundary(boundaries, row, GROUND, 0.0, -1.0, (state.bottom - y) / reach)


def _offer_proxy(state: SolverState, nodes: Nodes, node: int, proxy: int, row: int) -> None:
    pieces, links, x, y = state.pieces, state.links, nodes.x[node], nodes.y[node]
    if proxy < pieces.count:
        owner = pieces.node[proxy]
        nx, ny, distance = nearest_on_piece(pieces, state.vertices, proxy, x, y)
    else:
        link = proxy - pieces.count
        if not links.intact[link]:
            return
        owner = links.a[link]
        nx, ny, distance = nearest_on_link(nodes, links, link, x, y)
    if distance < state.smoothing:
        _offer_boundary(
            state.boundaries, row, nodes.body[owner], nx, ny, distance / state.smoothing
        )


def _offer_boundary(
    boundaries: FluidBoundaries, row: int, body: int, nx: float, ny: float, distance: float
) -> None:
    """The row takes this surface if it is the closest so far. `distance` is in smoothing radii."""
    distance = max(distance, 0.1)
    closeness = 1.0 - distance
    if row & 1:
        # It counts as far as it rises above the nearest one's plane, so a flush edge adds nothing.
        alignment = nx * boundaries.nx[row - 1] + ny * boundaries.ny[row - 1]
        closeness *= min(1.0 - alignment * distance / boundaries.distance[row - 1], 1.0)
    if closeness > boundaries.closeness[row] + 1e-9:
        boundaries.closeness[row], boundaries.distance[row] = closeness, distance
        boundaries.body[row] = body
        boundaries.nx[row], boundaries.ny[row] = nx, ny


def _displaced_densities(boundaries: FluidBoundaries, first_row: int) -> tuple[float, float]:
    """The sums of w² and w³ over the liquid that would lie beyond a particle's two boundaries.

    They are fitted to the rows of a hexagonal lattice, less 15%, which leaves a pool calmer.
    """
    squares = cubes = 0.0
    for row in range(first_row, first_row + 2):
        closeness = boundaries.closeness[row]
        cubed = closeness * closeness * closeness
        squares += 0.85 * cubed * (1.0 + closeness)
        cubes += 1.06 * cubed * closeness * closeness
    return squares, cubes


# Firmness


def set_firmness(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Sets each fluid's firmness, and hardens a firm one by the weight of its depth."""
    gravity = state.gravity
    hardening = gravity * _mean_depth(state, nodes, bodies) / _HARDENING_HEAD
    for fluid in range(bodies.first_fluid, bodies.count):
        firmness = min(max((bodies.stiffness[fluid] - 1.0) / (_FIRM_STIFFNESS - 1.0), 0.0), 1.0)
        firmness *= min(gravity / _FIRM_GRAVITY, 1.0)
        bodies.hardened[fluid] = bodies.stiffness[fluid] + firmness * hardening
        if firmness != bodies.firmness[fluid]:
            bodies.firmness[fluid] = firmness
            _size_particles(nodes, bodies, fluid)


def _size_particles(nodes: Nodes, bodies: Bodies, fluid: int) -> None:
    first = bodies.first_node[fluid]
    for index in range(bodies.first_node[fluid + 1] - first):
        # Steps of the golden ratio, 633/1024, so that particles in a row all differ.
        share = (((nodes.serial[first + index] & 1023) * 633) & 1023) / 1023.0
        firm = _MIN_FIRM_RADIUS + (_MAX_FIRM_RADIUS - _MIN_FIRM_RADIUS) * share
        radius = SPRINGY_RADIUS + (firm - SPRINGY_RADIUS) * bodies.firmness[fluid]
        nodes.radius[first + index] = radius * bodies.size[fluid]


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
        share = min(max(across * grid.cells_a_pixel - column, 0.0), 1.0)
        counts[column & last] += 1.0 - share
        counts[(column + 1) & last] += share
    squares = 0.0
    for column in range(last + 1):
        squares += counts[column] * counts[column]
    spacing = bodies.size[bodies.first_fluid]
    return squares / state.particles.count * spacing * spacing / state.smoothing
