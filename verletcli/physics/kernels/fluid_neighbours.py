"""The smoothing kernel, and the pairs of particles within its radius H, which a grid finds."""

from verletcli.physics.kernels.broadphase import cell_index, cell_number
from verletcli.physics.kernels.geometry import PI
from verletcli.physics.kernels.tables import Grid, Neighbours, Nodes, Particles


def wendland(q: float) -> float:
    """The Wendland C2 kernel at r = q H, scaled to be 1 at its centre."""
    near = (1.0 - q) * (1.0 - q)
    return near * near * (1.0 + 4.0 * q)


def wendland_steepness(spacing: float, smoothing: float) -> float:
    """H V |∇W| / r at the centre. Elsewhere it is (1 - q)³ times this."""
    return 140.0 * spacing * spacing / (PI * smoothing * smoothing * smoothing)


def sort_particles(grid: Grid, particles: Particles, nodes: Nodes, first: int) -> None:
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
        particles.pressure[place] = particles.near_pressure[place] = 0.0
        particles.move_x[place] = particles.move_y[place] = 0.0


def find_neighbours(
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
