"""Liquid as free particles, after Clavet, Beaudoin and Poulin's double density relaxation.

Within the smoothing radius H, a neighbour at a distance r has the weight w = 1 - r/H. A springy
liquid's density is the sum of w. A firm one's is the sum of w², whose slope is the force between
particles, so that however stiff it is, it comes to rest.
"""

from math import sqrt

from verletcli.physics.kernels.geometry import (
    cell_index,
    cell_number,
    nearest_on_link,
    nearest_on_piece,
)
from verletcli.physics.kernels.tables import (
    GROUND,
    Bodies,
    FluidBoundaries,
    Grid,
    Neighbours,
    Nodes,
    Particles,
    SolverState,
)

# MERGED physics.kernels.shores
# A particle's shores are the surfaces of the walls, solids and meshes within its smoothing radius.
#
# A shore stands in for the neighbours that it displaces. Otherwise a particle beside it would feel
# no pressure, and liquid would crowd there. Each particle has two rows, which is enough for a corner.


def find_shores(state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int) -> None:
    """`first` is the node of the first particle."""
    for row in range(boundaries.count):
        boundaries.closeness[row] = 0.0
    # The second shore is judged against the nearest, so that must be known first.
    for rank in range(2):
        if state.has_walls:
            _offer_walls(state, nodes, boundaries, first, rank)
        for row in range(state.particle_contacts.count):
            node = state.particle_contacts.a[row]
            shore = 2 * (node - first)
            if node >= first and (rank == 0 or boundaries.closeness[shore] > 0.0):
                _offer_target(state, nodes, node, state.particle_contacts.proxy[row], shore + rank)


def _offer_walls(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int, rank: int
) -> None:
    reach = state.smoothing
    for node in range(first, nodes.count):
        x, y, row = nodes.x[node], nodes.y[node], 2 * (node - first) + rank
        if x - state.left < reach:
            _offer(boundaries, row, GROUND, 1.0, 0.0, (x - state.left) / reach)
        if state.right - x < reach:
            _offer(boundaries, row, GROUND, -1.0, 0.0, (state.right - x) / reach)
        if y - state.top < reach:
            _offer(boundaries, row, GROUND, 0.0, 1.0, (y - state.top) / reach)
        if state.bottom - y < reach:
            _offer(boundaries, row, GROUND, 0.0, -1.0, (state.bottom - y) / reach)


def _offer_target(state: SolverState, nodes: Nodes, node: int, proxy: int, row: int) -> None:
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
        _offer(state.boundaries, row, nodes.body[owner], nx, ny, distance / state.smoothing)


def _offer(
    boundaries: FluidBoundaries, row: int, body: int, nx: float, ny: float, distance: float
) -> None:
    """The row takes this surface if it is the closest so far. `distance` is in smoothing radii."""
    distance = max(distance, 0.1)
    closeness = 1.0 - distance
    if row & 1:
        # It counts as far as it rises above the nearest shore's plane, so a seam adds nothing.
        alignment = nx * boundaries.nx[row - 1] + ny * boundaries.ny[row - 1]
        closeness *= min(1.0 - alignment * distance / boundaries.distance[row - 1], 1.0)
    if closeness > boundaries.closeness[row] + 1e-9:
        boundaries.closeness[row], boundaries.distance[row], boundaries.body[row] = (
            closeness,
            distance,
            body,
        )
        boundaries.nx[row], boundaries.ny[row] = nx, ny


def displaced_densities(boundaries: FluidBoundaries, first_row: int) -> tuple[float, float]:
    """The sums of w² and w³ over the liquid that would lie beyond a particle's two shores.

    They are fitted to the rows of a hexagonal lattice, less 15%, which leaves a pool calmer.
    """
    squares = cubes = 0.0
    for row in range(first_row, first_row + 2):
        closeness = boundaries.closeness[row]
        cubed = closeness * closeness * closeness
        squares += 0.85 * cubed * (1.0 + closeness)
        cubes += 1.06 * cubed * closeness * closeness
    return squares, cubes


# MERGED physics.kernels.fluids
# Liquid as free particles, after Clavet, Beaudoin and Poulin's double density relaxation.
#
# Within the smoothing radius H, a neighbour at a distance r has the weight w = 1 - r/H. A springy
# liquid's density is the sum of w. A firm one's is the sum of w², whose slope is the force between
# particles, so that however stiff it is, it comes to rest.


REST_DENSITY = 5.5
# Squared speeds, in pixels a second: divided by H, they are accelerations.
FLUID_PRESSURE = 9000.0
NEAR_PRESSURE = 42000.0
VISCOSITY = 420.0
# The sum of w² where particles lie at their spacing, and the sum of w that a unit of it is worth.
FIRM_DENSITY = 2.45
FIRM_SCALE = 2.3
# The near pressure puffs a liquid up and locks its particles together, so a firm one has less of
# it, and an even pull takes back some of the swelling.
FIRM_NEAR_PRESSURE = 16800.0
EVEN_PULL = 0.2
# But it has at least this times gravity times its spacing, or its top layer would be crowded.
NEAR_PRESSURE_FOR_WEIGHT = 3.0
# A hardened liquid is stable while a substep is no longer than H over this many times the root of
# its pressure for each unit of density.
HARDENED_SPEED = 8.0
# The share of the virial that a particle lacks, for each unit of closeness to a shore.
SHORE_VIRIAL = 0.2


def relax_fluid(state: SolverState, nodes: Nodes, bodies: Bodies, particles: Particles) -> None:
    grid, first = state.particle_grid, bodies.first_node[bodies.first_fluid]
    _sort_particles(grid, particles, nodes, bodies, first)
    _find_neighbours(state.neighbours, grid, particles, state.smoothing)
    _find_densities(state.neighbours, particles, state.smoothing)
    find_shores(state, nodes, state.boundaries, first)
    _find_pressures(state, nodes, bodies, particles, first)
    _repel(state.neighbours, particles, state.smoothing)
    # Forces are those on the lightest fluid, so a denser one gives way less and momentum is kept.
    scale = state.h * state.h / state.smoothing * bodies.lightest[bodies.first_fluid]
    for index in range(particles.count):
        node = grid.entries[index]
        nodes.next_x[node] += particles.move_x[index] * scale * nodes.inv_mass[node]
        nodes.next_y[node] += particles.move_y[index] * scale * nodes.inv_mass[node]


def _sort_particles(
    grid: Grid, particles: Particles, nodes: Nodes, bodies: Bodies, first: int
) -> None:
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
        particles.viscosity[place] = bodies.viscosity[nodes.body[node]] * (VISCOSITY / 2.0)
        particles.pressure[place] = particles.near_pressure[place] = 0.0
        particles.squared_weights[place] = 0.0
        particles.move_x[place] = particles.move_y[place] = 0.0


def _find_neighbours(
    neighbours: Neighbours, grid: Grid, particles: Particles, smoothing: float
) -> None:
    """Each pair once: a cell meets itself, the one to its right, and the three below."""
    x, y, ends_a, ends_b, starts = (
        particles.x,
        particles.y,
        neighbours.a,
        neighbours.b,
        grid.first_entry,
    )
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
    """The sums of w and of w³ go where the two pressures will be."""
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
    boundaries, spacing = state.boundaries, bodies.size[bodies.first_fluid]
    density = bodies.lightest[bodies.first_fluid] / (spacing * spacing)
    firm_near = max(FIRM_NEAR_PRESSURE, NEAR_PRESSURE_FOR_WEIGHT * state.gravity * spacing)
    # A scene with a fixed rate of substeps may not allow all the hardening.
    speed = state.smoothing / (HARDENED_SPEED * state.h)
    hardest = speed * speed / FLUID_PRESSURE
    for index in range(particles.count):
        node = state.particle_grid.entries[index]
        body, shore = nodes.body[node], 2 * (node - first)
        firmness, closeness = bodies.firmness[body], boundaries.closeness[shore]
        weights, cubes = particles.pressure[index], particles.near_pressure[index]
        squares = particles.squared_weights[index]
        more_squares = more_cubes = 0.0
        if closeness > 0.0:
            more_squares, more_cubes = displaced_densities(boundaries, shore)
        excess = (weights - REST_DENSITY) * (1.0 - firmness)
        excess += (squares + more_squares - FIRM_DENSITY) * FIRM_SCALE * firmness
        near = cubes + more_cubes * firmness
        near *= NEAR_PRESSURE + (firm_near - NEAR_PRESSURE) * firmness
        stiffness = max(min(bodies.hardened[body], hardest), bodies.stiffness[body])
        # Too few neighbours makes a particle pull them in: that is the surface tension.
        strength = bodies.tension[body] if excess < 0.0 else stiffness
        pressure = excess * strength * FLUID_PRESSURE - near * EVEN_PULL * firmness
        particles.pressure[index], particles.near_pressure[index] = pressure, near
        if closeness > 0.0:
            # The true pressure is the virial: each neighbour's force times its distance, 1 - w.
            virial = (pressure * (weights - squares) + near * (squares - cubes)) / 2.0
            true_pressure = virial * (1.0 + SHORE_VIRIAL * closeness) * density
            boundaries.pressure[shore] = boundaries.pressure[shore + 1] = true_pressure


def _repel(neighbours: Neighbours, particles: Particles, smoothing: float) -> None:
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
