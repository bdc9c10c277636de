"""The surfaces within the smoothing radius H of each particle, and the liquid's forces on them.

A particle's boundaries are the nearest two surfaces of the walls, solids and meshes, each taken as
a plane. They hide a share of its kernel, and the neighbours behind them. Every force here is the
slope of the liquid's energy, through that share or through a neighbour's visibility. If any part of
that slope were left out, corners would pump the liquid round for ever.

Collisions with the same surfaces are in particle_contacts.py.
"""

from verletcli.physics.kernels.contact_solver import move_node
from verletcli.physics.kernels.fluid_neighbours import wendland, wendland_steepness
from verletcli.physics.kernels.geometry import (
    PI,
    is_ball,
    nearest_along,
    nearest_on_link,
    nearest_on_piece,
    outermost_edge,
)
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    FluidBoundaries,
    Neighbours,
    Nodes,
    Particles,
    SolverState,
)

# In spacings. A body counts as this much thinner all round, as particles leave its corners empty.
_SKIN = 0.12
# The share of H that sound may cross in a substep.
COURANT = 0.25

# Finding them


def find_boundaries(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int
) -> None:
    """Finds each particle's two boundaries, which is enough for a corner.

    `first` is the node of the first particle.
    """
    for row in range(boundaries.count):
        boundaries.share[row] = 0.0
    # The second boundary is judged against the nearest, so that must be known first.
    for rank in range(2):
        if state.has_walls:
            _offer_walls(state, nodes, boundaries, first, rank)
        for row in range(state.particle_contacts.count):
            node = state.particle_contacts.a[row]
            boundary = 2 * (node - first)
            if node >= first and (rank == 0 or boundaries.share[boundary] > 0.0):
                _offer_proxy(
                    state, nodes, node, state.particle_contacts.proxy[row], boundary + rank
                )
    for row in range(1, boundaries.count, 2):
        if boundaries.share[row] > 0.0:
            _couple_slopes(boundaries, row - 1, row)


def _couple_slopes(boundaries: FluidBoundaries, nearest: int, second: int) -> None:
    """Adds the slopes that come from how much the second boundary counts.

    Its share is f(d₂) A (1 - s₁ C), with A and C as in `_offer_boundary`.
    """
    nx, ny = boundaries.nx[second], boundaries.ny[second]
    alignment = nx * boundaries.nx[nearest] + ny * boundaries.ny[nearest]
    across = ny * boundaries.nx[nearest] - nx * boundaries.ny[nearest]
    share, common = boundaries.share[nearest], _common_share(boundaries, second, nx, ny)
    whole = boundaries.share[second] / (1.0 - share * common)
    boundaries.slope[nearest] *= 1.0 - whole * common
    by_alignment = whole * share
    if alignment > 0.0:
        ratio = boundaries.distance[second] / boundaries.distance[nearest]
        by_alignment = boundaries.share[second] * ratio / (1.0 - alignment * ratio)
        boundaries.slope[nearest] -= by_alignment * alignment / boundaries.distance[nearest]
        boundaries.slope[second] += by_alignment * alignment / boundaries.distance[second]
    boundaries.side_slope[nearest] = by_alignment * across * boundaries.curvature[nearest]
    boundaries.side_slope[second] = -by_alignment * across * boundaries.curvature[second]


def _common_share(boundaries: FluidBoundaries, row: int, nx: float, ny: float) -> float:
    """1 for a second surface that makes a corner with the nearest, and 0 for one that faces it."""
    return min(1.0 + nx * boundaries.nx[row - 1] + ny * boundaries.ny[row - 1], 1.0)


def _offer_walls(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int, rank: int
) -> None:
    reach = state.smoothing
    for node in range(first, nodes.count):
        x, y, row = nodes.x[node], nodes.y[node], 2 * (node - first) + rank
        if rank == 1 and boundaries.share[row - 1] == 0.0:
            continue
        if x - state.left < reach:
            _offer_wall(boundaries, row, 1.0, 0.0, (x - state.left) / reach)
        if state.right - x < reach:
            _offer_wall(boundaries, row, -1.0, 0.0, (state.right - x) / reach)
        if y - state.top < reach:
            _offer_wall(boundaries, row, 0.0, 1.0, (y - state.top) / reach)
        if state.bottom - y < reach:
            _offer_wall(boundaries, row, 0.0, -1.0, (state.bottom - y) / reach)


def _offer_wall(
    boundaries: FluidBoundaries, row: int, nx: float, ny: float, distance: float
) -> None:
    if _offer_boundary(boundaries, row, GROUND, nx, ny, distance):
        boundaries.b[row] = boundaries.c[row] = GROUND
        boundaries.along[row] = boundaries.lever[row] = boundaries.curvature[row] = 0.0


def _offer_proxy(state: SolverState, nodes: Nodes, node: int, proxy: int, row: int) -> None:
    pieces, links, boundaries = state.pieces, state.links, state.boundaries
    x, y, along, link = nodes.x[node], nodes.y[node], 0.0, proxy - pieces.count
    if link < 0:
        b = c = pieces.node[proxy]
        nx, ny, distance = nearest_on_piece(pieces, state.vertices, proxy, x, y)
        radius = distance + pieces.radius[proxy]
        if not is_ball(pieces, proxy):
            _, to_face = outermost_edge(pieces, state.vertices, proxy, x, y)
            radius = distance if distance > to_face else HUGE
    elif links.intact[link]:
        b, c = links.a[link], links.b[link]
        along = nearest_along(x, y, nodes.x[b], nodes.y[b], nodes.x[c], nodes.y[c])
        nx, ny, distance = nearest_on_link(nodes, links, link, x, y)
        radius = HUGE if 0.0 < along < 1.0 else distance + nodes.radius[c if along else b]
    else:
        return
    distance = (distance + _SKIN * state.bodies.size[state.bodies.first_fluid]) / state.smoothing
    if distance < 1.0 and _offer_boundary(boundaries, row, nodes.body[b], nx, ny, distance):
        boundaries.b[row], boundaries.c[row], boundaries.along[row] = b, c, along
        boundaries.curvature[row] = state.smoothing / max(radius, nodes.radius[node])
        boundaries.lever[row] = (x - nodes.x[b]) * ny - (y - nodes.y[b]) * nx if link < 0 else 0.0


def _offer_boundary(
    boundaries: FluidBoundaries, row: int, body: int, nx: float, ny: float, distance: float
) -> bool:
    """The row takes this surface if it hides the most so far, and says whether it did.

    `distance` is in smoothing radii. The share of the Wendland kernel beyond a plane is fitted to
    within 0.001.
    """
    distance = max(distance, 0.01)
    near = (1.0 - distance) * (1.0 - distance)
    fit = 1.0 + distance * (2.12 - 0.76 * distance)
    counted = 0.5 * near * near
    if row & 1:
        # A: it counts as far as it rises above the nearest one's plane. A flush edge adds nothing.
        alignment = nx * boundaries.nx[row - 1] + ny * boundaries.ny[row - 1]
        counted *= min(1.0 - alignment * distance / boundaries.distance[row - 1], 1.0)
        # C: in a corner, the two hide some of the same.
        counted *= 1.0 - boundaries.share[row - 1] * _common_share(boundaries, row, nx, ny)
    share = counted * (1.0 - distance) * fit
    is_taken: bool = share > boundaries.share[row] + 1e-9
    if is_taken:
        boundaries.share[row], boundaries.distance[row] = share, distance
        boundaries.slope[row] = counted * (5.0 * fit - (1.0 - distance) * (2.12 - 1.52 * distance))
        boundaries.body[row], boundaries.side_slope[row] = body, 0.0
        boundaries.nx[row], boundaries.ny[row] = nx, ny
    return is_taken


# What they hide


def hide_neighbours(
    state: SolverState, neighbours: Neighbours, particles: Particles, first: int
) -> None:
    """Takes what is hidden out of the sums of the kernel, and lists the pairs that may be hidden.

    Few are, so the loops over all the pairs leave boundaries out, and run far faster for it.
    """
    boundaries, may_hide = state.boundaries, particles.may_hide
    neighbours.shaded_count = 0
    if state.particle_contacts.count == 0:
        return
    for index in range(particles.count):
        row = 2 * (state.particle_grid.entries[index] - first)
        # Nothing lies behind the scene's walls.
        may_hide[index] = 1 if _is_a_body(boundaries, row) or _is_a_body(boundaries, row + 1) else 0
    for pair in range(neighbours.count):
        a, b = neighbours.a[pair], neighbours.b[pair]
        if may_hide[a] | may_hide[b]:
            dx, dy = particles.x[b] - particles.x[a], particles.y[b] - particles.y[a]
            hidden_from_a = 1.0 - visibility_from(state, first, a, dx, dy)
            hidden_from_b = 1.0 - visibility_from(state, first, b, -dx, -dy)
            particles.pressure[a] -= wendland(neighbours.distance[pair]) * hidden_from_a
            particles.pressure[b] -= wendland(neighbours.distance[pair]) * hidden_from_b
            if hidden_from_a + hidden_from_b > 0.0:
                neighbours.shaded[neighbours.shaded_count] = pair
                neighbours.shaded_count += 1


def _is_a_body(boundaries: FluidBoundaries, row: int) -> bool:
    return boundaries.share[row] > 0.0 and boundaries.body[row] != GROUND


def visibility_from(state: SolverState, first: int, index: int, dx: float, dy: float) -> float:
    """The share of the neighbour at (dx, dy) that lies in front of a particle's boundaries."""
    boundaries, row = state.boundaries, 2 * (state.particle_grid.entries[index] - first)
    height = state.smoothing
    if boundaries.share[row] > 0.0:
        height = _height_above(state, boundaries, row, dx, dy)
    if boundaries.share[row + 1] > 0.0:
        height = min(height, _height_above(state, boundaries, row + 1, dx, dy))
    return min(max(0.5 + height / state.bodies.size[state.bodies.first_fluid], 0.0), 1.0)


def _height_above(
    state: SolverState, boundaries: FluidBoundaries, row: int, dx: float, dy: float
) -> float:
    return (
        boundaries.distance[row] * state.smoothing
        + dx * boundaries.nx[row]
        + dy * boundaries.ny[row]
    )


# Their forces


def press_boundaries(state: SolverState, nodes: Nodes, particles: Particles, first: int) -> None:
    """Each boundary pushes its particle with P n ∇S / S, and is pushed back.

    A body too light to follow in one substep takes only part, and its contacts bear the rest.
    """
    boundaries, bodies = state.boundaries, state.bodies
    mass = bodies.lightest[bodies.first_fluid]
    for row in range(boundaries.count):
        if boundaries.share[row] > 0.0:
            nodes.wetting[boundaries.b[row]] = nodes.wetting[boundaries.c[row]] = 0.0
    for row in range(boundaries.count):
        if boundaries.share[row] > 0.0:
            b, c, lever = boundaries.b[row], boundaries.c[row], boundaries.lever[row]
            # Its (ω h)² on this particle alone, at the fastest sound that the substep allows.
            stiffness = mass * COURANT * COURANT * boundaries.slope[row] * boundaries.slope[row]
            nodes.wetting[b] += stiffness * (
                nodes.inv_mass[b] + lever * lever * nodes.inv_inertia[b]
            )
            nodes.wetting[c] += stiffness * nodes.inv_mass[c] * boundaries.along[row]
    for index in range(particles.count):
        start = 2 * (state.particle_grid.entries[index] - first)
        for row in range(start, start + 2):
            boundaries.push_x[row] = boundaries.push_y[row] = boundaries.moment[row] = 0.0
            if boundaries.share[row] > 0.0:
                quickness = max(nodes.wetting[boundaries.b[row]], nodes.wetting[boundaries.c[row]])
                boundaries.borne[row] = particles.pressure[index] / max(quickness, 1.0)
                if boundaries.borne[row] < 0.0:
                    # Tension would hang drops from a ceiling for ever.
                    overhang = boundaries.nx[row] * state.down_x + boundaries.ny[row] * state.down_y
                    boundaries.borne[row] *= 1.0 - max(overhang, 0.0)
                push = boundaries.borne[row] * particles.density[index]
                normal, side = push * boundaries.slope[row], push * boundaries.side_slope[row]
                _press(particles, boundaries, index, row, normal, side)


def _press(
    particles: Particles,
    boundaries: FluidBoundaries,
    index: int,
    row: int,
    normal: float,
    side: float,
) -> None:
    nx, ny = boundaries.nx[row], boundaries.ny[row]
    x, y = normal * nx - side * ny, normal * ny + side * nx
    particles.move_x[index] += x
    particles.move_y[index] += y
    boundaries.push_x[row] -= x
    boundaries.push_y[row] -= y


def press_shadows(
    state: SolverState, neighbours: Neighbours, particles: Particles, first: int
) -> None:
    """Takes back the pressure and the viscosity between neighbours, as far as they are hidden."""
    smoothing, spacing = state.smoothing, state.bodies.size[state.bodies.first_fluid]
    to_slope, to_weight = wendland_steepness(spacing, smoothing), 7.0 * spacing / (PI * smoothing)
    for index in range(neighbours.shaded_count):
        pair = neighbours.shaded[index]
        a, b, q = neighbours.a[pair], neighbours.b[pair], neighbours.distance[pair]
        dx, dy = particles.x[b] - particles.x[a], particles.y[b] - particles.y[a]
        slope, weight = to_slope * (1.0 - q) * (1.0 - q) * (1.0 - q), to_weight * wendland(q)
        from_a = 1.0 - _press_shadow(state, first, a, b, dx, dy, weight)
        from_b = 1.0 - _press_shadow(state, first, b, a, -dx, -dy, weight)
        repulsion = particles.pressure[a] * from_a + particles.pressure[b] * from_b
        drag = (particles.viscosity[a] + particles.viscosity[b]) * max(from_a, from_b)
        x = (dx * repulsion + (particles.vx[a] - particles.vx[b]) * drag) * slope
        y = (dy * repulsion + (particles.vy[a] - particles.vy[b]) * drag) * slope
        particles.move_x[a] += x
        particles.move_y[a] += y
        particles.move_x[b] -= x
        particles.move_y[b] -= y


def _press_shadow(
    state: SolverState, first: int, index: int, other: int, dx: float, dy: float, weight: float
) -> float:
    """Adds the forces from the slope of a neighbour's visibility, and returns that visibility."""
    visibility = visibility_from(state, first, index, dx, dy)
    if 0.0 < visibility < 1.0:
        boundaries, row = state.boundaries, 2 * (state.particle_grid.entries[index] - first)
        if boundaries.share[row + 1] > 0.0:
            height = _height_above(state, boundaries, row + 1, dx, dy)
            if height < _height_above(state, boundaries, row, dx, dy):
                row += 1
        push = -boundaries.borne[row] * weight
        aside = dy * boundaries.nx[row] - dx * boundaries.ny[row]
        _press(state.particles, boundaries, other, row, push, 0.0)
        boundaries.moment[row] += push * aside
        side = push * aside * boundaries.curvature[row] / state.smoothing
        _press(state.particles, boundaries, index, row, 0.0, side)
    return visibility


def push_boundaries(
    state: SolverState, nodes: Nodes, boundaries: FluidBoundaries, first: int
) -> None:
    """Turns what each boundary has gathered into a force and a moment, and applies those."""
    h, to_force = state.h, state.bodies.lightest[state.bodies.first_fluid] / state.smoothing
    for row in range(boundaries.count):
        if boundaries.share[row] == 0.0:
            continue
        b, c, along, node = boundaries.b[row], boundaries.c[row], boundaries.along[row], row >> 1
        x, y, moment = boundaries.push_x[row] * to_force, boundaries.push_y[row] * to_force, 0.0
        if b < state.bodies.first_mesh:
            dx, dy = nodes.x[first + node] - nodes.x[b], nodes.y[first + node] - nodes.y[b]
            moment = boundaries.moment[row] * to_force + dx * y - dy * x
            nodes.vx[b] += x * h * nodes.inv_mass[b]
            nodes.vy[b] += y * h * nodes.inv_mass[b]
            nodes.spin[b] += moment * h * nodes.inv_inertia[b]
            nodes.contact_x[b] += x * h
            nodes.contact_y[b] += y * h
        boundaries.push_x[row], boundaries.push_y[row], boundaries.moment[row] = x, y, moment
        x, y = x * h * h, y * h * h
        move_node(nodes, b, x * (1.0 - along), y * (1.0 - along), moment * h * h)
        move_node(nodes, c, x * along, y * along, 0.0)
