"""The broad phase, which finds the pairs that may collide soon with a spatial hash of fat AABBs.

Each piece and each link has a proxy: its axis-aligned bounding box, grown by `aabb_margin` so that
the pairs last for several substeps. In a crowd it also lies ahead of its solid, as sweeps.py says.
Two pieces whose proxies overlap become a row of `Contacts`. A point near a proxy, or a piece's
vertex near a link's, becomes a row of `ParticleContacts`. Both are sorted, so that no result
depends on the size of the cells.

The spatial hash is a grid of square cells that wraps around, and is rebuilt by a counting sort. The
fluid's neighbour search uses a second one. The collision filter is here too.
"""

from verletcli.physics.kernels.geometry import rounded_down
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    NO_ROW,
    Bodies,
    Contacts,
    Grid,
    Ints,
    LinkTable,
    Nodes,
    ParticleContacts,
    Pieces,
    Proxies,
    SolverState,
    Vertices,
)


def find_proxy_pairs(state: SolverState) -> bool:
    """Fills both tables of contacts.

    Returns False if a table is too small. Its `count` then says how many rows it needs.
    """
    _box_pieces(state, state.proxies, state.pieces, state.vertices)
    _box_links(state.proxies, state.nodes, state.bodies, state.links, state.pieces.count)
    _size_cells(state.grid, state.proxies)
    if not _fill_grid(state.grid, state.proxies):
        return False
    state.contacts.count = state.particle_contacts.count = state.sensor_pairs.count = 0
    pieces, contacts, particle_contacts = state.pieces, state.contacts, state.particle_contacts
    for piece in range(pieces.count):
        pieces.first_contact[piece], first_row = contacts.count, particle_contacts.count
        _query_piece(state, state.grid, state.proxies, piece)
        _sort_particle_contacts(particle_contacts, first_row)
    pieces.first_contact[pieces.count] = contacts.count
    for node in range(state.bodies.first_node[state.bodies.first_mesh], state.nodes.count):
        first_row = particle_contacts.count
        _query_point(state, state.nodes, state.grid, state.proxies, node)
        _sort_particle_contacts(particle_contacts, first_row)
    if contacts.count > contacts.capacity or particle_contacts.count > particle_contacts.capacity:
        return False
    if state.sensor_pairs.count > state.sensor_pairs.capacity:
        return False
    for piece in range(pieces.count):
        _complete_contacts(contacts, state.old_contacts, pieces, piece)
    return True


def body_of_proxy(nodes: Nodes, pieces: Pieces, links: LinkTable, proxy: int) -> int:
    if proxy < pieces.count:
        return pieces.node[proxy]
    return nodes.body[links.a[proxy - pieces.count]]


# The collision filter


def _may_collide(bodies: Bodies, excluded: Ints, a: int, b: int) -> bool:
    if bodies.is_sensor[a] or bodies.is_sensor[b] or (bodies.fixed[a] and bodies.fixed[b]):
        return False
    return _passes_filter(bodies, excluded, a, b)


def _passes_filter(bodies: Bodies, excluded: Ints, a: int, b: int) -> bool:
    """Whether two bodies are distinct, in no common group, and not excluded by a joint."""
    if a == b or (bodies.group[a] and bodies.group[a] == bodies.group[b]):
        return False
    for row in range(bodies.first_excluded[a], bodies.first_excluded[a + 1]):
        if excluded[row] == b:
            return False
    return True


# Proxies


def _box_pieces(state: SolverState, proxies: Proxies, pieces: Pieces, vertices: Vertices) -> None:
    nodes, bodies = state.nodes, state.bodies
    for piece in range(pieces.count):
        left, top, right, bottom = HUGE, HUGE, -HUGE, -HUGE
        if pieces.is_vacant[piece]:
            # A box that is inside out reaches no cell.
            _set_box(proxies, piece, left, top, right, bottom, 0.0)
            continue
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            left, right = min(left, vertices.x[v]), max(right, vertices.x[v])
            top, bottom = min(top, vertices.y[v]), max(bottom, vertices.y[v])
        solid = pieces.node[piece]
        if state.is_crowd:
            dx, dy = bodies.sweep_x[solid] - nodes.x[solid], bodies.sweep_y[solid] - nodes.y[solid]
            left, top, right, bottom = left + dx, top + dy, right + dx, bottom + dy
        margin = pieces.radius[piece] + bodies.aabb_margin[solid]
        _set_box(proxies, piece, left, top, right, bottom, margin)


def _box_links(
    proxies: Proxies, nodes: Nodes, bodies: Bodies, links: LinkTable, offset: int
) -> None:
    for link in range(proxies.count - offset):
        a, b = links.a[link], links.b[link]
        if a == GROUND or bodies.is_vacant[nodes.body[a]]:
            _set_box(proxies, offset + link, HUGE, HUGE, -HUGE, -HUGE, 0.0)
            continue
        left, right = min(nodes.x[a], nodes.x[b]), max(nodes.x[a], nodes.x[b])
        top, bottom = min(nodes.y[a], nodes.y[b]), max(nodes.y[a], nodes.y[b])
        if not links.intact[link]:
            right, bottom = left, top
        margin = max(nodes.radius[a], nodes.radius[b]) + bodies.aabb_margin[nodes.body[a]]
        _set_box(proxies, offset + link, left, top, right, bottom, margin)


def _set_box(
    proxies: Proxies, row: int, left: float, top: float, right: float, bottom: float, margin: float
) -> None:
    proxies.left[row], proxies.top[row] = left - margin, top - margin
    proxies.right[row], proxies.bottom[row] = right + margin, bottom + margin
    proxies.seen_by[row] = -1


def overlaps(
    proxies: Proxies, proxy: int, left: float, top: float, right: float, bottom: float
) -> bool:
    across = min(right, proxies.right[proxy]) - max(left, proxies.left[proxy])
    return min(across, min(bottom, proxies.bottom[proxy]) - max(top, proxies.top[proxy])) >= 0.0


# The spatial hash


def _size_cells(grid: Grid, proxies: Proxies) -> None:
    """Sizes the cells by the harmonic mean of the proxies, which a few large floors do not sway."""
    inverses = count = 0.0
    for row in range(proxies.count):
        width = proxies.right[row] - proxies.left[row]
        if width >= 0.0:
            inverses += 1.0 / max(width, proxies.bottom[row] - proxies.top[row], grid.pixel)
            count += 1.0
    grid.cells_a_unit = 0.7 * inverses / count if count else 1.0 / grid.pixel


def _fill_grid(grid: Grid, proxies: Proxies) -> bool:
    """Lists each cell's proxies in rising order. Returns False if there is too little room."""
    cells = grid.side * grid.side
    for cell in range(cells + 1):
        grid.first_entry[cell] = 0
    for proxy in range(proxies.count):
        _enter_proxy(grid, proxies, proxy, False)
    grid.count = 0
    for cell in range(cells + 1):
        grid.count += grid.first_entry[cell]
        if grid.count > grid.capacity:
            grid.count += grid.capacity
            return False
        grid.first_entry[cell] = grid.count
    for proxy in range(proxies.count - 1, -1, -1):
        _enter_proxy(grid, proxies, proxy, True)
    return True


def _enter_proxy(grid: Grid, proxies: Proxies, proxy: int, is_counted: bool) -> None:
    """Counts a proxy in each cell that it reaches or, once all are counted, writes it there."""
    first_column, last_column = cells_of(grid, proxies.left[proxy], proxies.right[proxy])
    first_row, last_row = cells_of(grid, proxies.top[proxy], proxies.bottom[proxy])
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            if is_counted:
                grid.first_entry[cell] -= 1
                grid.entries[grid.first_entry[cell]] = proxy
            else:
                grid.first_entry[cell] += 1


def cell_number(grid: Grid, coordinate: float) -> int:
    """A coordinate's column or row before it wraps. No coordinate, not even NaN, overflows it."""
    scaled = coordinate * grid.cells_a_unit
    if -1e9 < scaled < 1e9:
        return rounded_down(scaled)
    return 1_000_000_000 if scaled > 0.0 else -1_000_000_000


def cell_index(grid: Grid, column: int, row: int) -> int:
    return (row & (grid.side - 1)) * grid.side + (column & (grid.side - 1))


def cells_of(grid: Grid, low: float, high: float) -> tuple[int, int]:
    """The first cell of a span, and the one after its last. No cell comes twice."""
    first = cell_number(grid, low)
    return first, min(cell_number(grid, high) + 1, first + grid.side)


# Pairs


def _query_piece(state: SolverState, grid: Grid, proxies: Proxies, piece: int) -> None:
    """Pairs a piece with each later proxy that overlaps its own."""
    left, top = proxies.left[piece], proxies.top[piece]
    right, bottom = proxies.right[piece], proxies.bottom[piece]
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    found, count = proxies.found, 0
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            # The piece is in each of these cells itself, and the later proxies follow it.
            entry = grid.first_entry[cell_index(grid, column, row) + 1] - 1
            while grid.entries[entry] > piece:
                # This has no branches, since a processor could not predict them.
                proxy = grid.entries[entry]
                entry -= 1
                is_new = int(proxies.seen_by[proxy] != piece)
                proxies.seen_by[proxy], found[count] = piece, proxy
                count += is_new & int(overlaps(proxies, proxy, left, top, right, bottom))
    _sort(found, count)
    for index in range(count):
        _pair_piece(state, state.pieces, piece, found[index])


def _sort(values: Ints, count: int) -> None:
    """Shell's sort, which for a few values is an insertion sort."""
    gap = count
    while gap > 1:
        gap = max(gap >> 2, 1)
        for unsorted in range(gap, count):
            index, value = unsorted, values[unsorted]
            while index >= gap and values[index - gap] > value:
                values[index] = values[index - gap]
                index -= gap
            values[index] = value


def _are_discs_apart(proxies: Proxies, first: int, second: int) -> bool:
    """Whether the circles that fill two square proxies are apart."""
    dx = proxies.left[first] + proxies.right[first] - proxies.left[second] - proxies.right[second]
    dy = proxies.top[first] + proxies.bottom[first] - proxies.top[second] - proxies.bottom[second]
    span = proxies.right[first] - proxies.left[first] + proxies.right[second] - proxies.left[second]
    return dx * dx + dy * dy > span * span


def _pair_piece(state: SolverState, pieces: Pieces, piece: int, proxy: int) -> None:
    solid = pieces.node[piece]
    if proxy < pieces.count:
        other = pieces.node[proxy]
        is_round = state.is_crowd & state.bodies.is_round[solid] & state.bodies.is_round[other]
        if is_round and _are_discs_apart(state.proxies, piece, proxy):
            return
        if _may_collide(state.bodies, state.excluded, solid, other):
            _add_contact(state.contacts, proxy)
            return
        if solid != other and state.bodies.fixed[solid] and state.bodies.fixed[other]:
            pieces.has_fixed_neighbour[piece] = pieces.has_fixed_neighbour[proxy] = 1
        if state.bodies.is_sensor[solid]:
            _add_sensor_pair(state, piece, other, NO_ROW)
        elif state.bodies.is_sensor[other] and solid != GROUND:
            _add_sensor_pair(state, proxy, solid, NO_ROW)
        return
    link = proxy - pieces.count
    mesh = state.nodes.body[state.links.a[link]]
    # The walls hold points in directly, so links need not meet them.
    if solid != GROUND and _may_collide(state.bodies, state.excluded, solid, mesh):
        for vertex in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            _add_particle_contact(state.particle_contacts, solid, vertex, proxy)
    elif state.bodies.is_sensor[solid]:
        _add_sensor_pair(state, piece, state.links.a[link], link)


def _query_point(state: SolverState, nodes: Nodes, grid: Grid, proxies: Proxies, node: int) -> None:
    """Pairs a mesh's point or a fluid's particle with each proxy in its reach."""
    body = nodes.body[node]
    if state.bodies.is_vacant[body]:
        return
    # A particle feels its boundaries from afar.
    reach = state.smoothing if body >= state.bodies.first_fluid else nodes.radius[node]
    margin = reach + state.bodies.aabb_margin[body]
    left, top = nodes.x[node] - margin, nodes.y[node] - margin
    right, bottom = nodes.x[node] + margin, nodes.y[node] + margin
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    # Most meshes do not collide with themselves, so the only one in a scene looks at no links.
    is_alone: bool = state.bodies.count - state.bodies.first_mesh == 1
    last_proxy = (
        state.pieces.count if is_alone and not state.bodies.self_reach[body] else proxies.count
    )
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell], grid.first_entry[cell + 1]):
                proxy = grid.entries[entry]
                if proxy >= last_proxy:
                    break
                if proxies.seen_by[proxy] != -2 - node:
                    proxies.seen_by[proxy] = -2 - node
                    if overlaps(proxies, proxy, left, top, right, bottom):
                        _pair_point(state, state.pieces, node, body, proxy)


def _pair_point(state: SolverState, pieces: Pieces, node: int, body: int, proxy: int) -> None:
    other = body_of_proxy(state.nodes, pieces, state.links, proxy)
    if other == body:
        link, reach = proxy - pieces.count, state.bodies.self_reach[body]
        to_a = _points_between(state.bodies, body, node, state.links.a[link])
        if 0 < reach <= min(to_a, _points_between(state.bodies, body, node, state.links.b[link])):
            _add_particle_contact(state.particle_contacts, node, -1, proxy)
    elif other == GROUND and not state.bodies.is_chain[body]:
        # The walls hold points in directly, but a chain's links must feel them.
        return
    elif _may_collide(state.bodies, state.excluded, body, other):
        _add_particle_contact(state.particle_contacts, node, -1, proxy)
    elif state.bodies.is_sensor[other]:
        _add_sensor_pair(state, proxy, node, NO_ROW)


def _points_between(bodies: Bodies, mesh: int, node: int, other: int) -> int:
    apart = max(node - other, other - node)
    if bodies.is_loop[mesh]:
        return min(apart, bodies.first_node[mesh + 1] - bodies.first_node[mesh] - apart)
    return apart


def _add_contact(contacts: Contacts, other: int) -> None:
    """Adds a contact with a later piece. Past the capacity, it only counts it."""
    if contacts.count < contacts.capacity:
        contacts.piece_b[contacts.count] = other
    contacts.count += 1


def _complete_contacts(contacts: Contacts, old: Contacts, pieces: Pieces, piece: int) -> None:
    """Fills in a piece's contacts. One that was there before keeps its impulses to warm start."""
    was, old_end = pieces.old_first_contact[piece], pieces.old_first_contact[piece + 1]
    for row in range(pieces.first_contact[piece], pieces.first_contact[piece + 1]):
        other = contacts.piece_b[row]
        contacts.piece_a[row] = piece
        contacts.a[row], contacts.b[row] = pieces.node[piece], pieces.node[other]
        while was < old_end and old.piece_b[was] < other:
            was += 1
        if was < old_end and old.piece_b[was] == other:
            contacts.impulse1[row], contacts.impulse2[row] = old.impulse1[was], old.impulse2[was]
            contacts.tangent_impulse[row] = old.tangent_impulse[was]
            contacts.nx[row], contacts.ny[row] = old.nx[was], old.ny[was]
            contacts.touched_at[row] = old.touched_at[was]
            contacts.bounced_at[row] = old.bounced_at[was]
        else:
            contacts.impulse1[row] = contacts.impulse2[row] = contacts.tangent_impulse[row] = 0.0
            contacts.touched_at[row] = contacts.bounced_at[row] = 0.0


def _add_sensor_pair(state: SolverState, piece: int, node: int, link: int) -> None:
    pairs, row = state.sensor_pairs, state.sensor_pairs.count
    sensor, body = state.pieces.node[piece], state.nodes.body[node]
    if _passes_filter(state.bodies, state.excluded, sensor, body):
        pairs.count += 1
        if row < pairs.capacity:
            pairs.piece[row], pairs.node[row], pairs.link[row] = piece, node, link


def _add_particle_contact(
    particle_contacts: ParticleContacts, node: int, vertex: int, proxy: int
) -> None:
    row = particle_contacts.count
    particle_contacts.count += 1
    if row < particle_contacts.capacity:
        particle_contacts.a[row], particle_contacts.vertex[row] = node, vertex
        particle_contacts.proxy[row] = proxy


def _sort_particle_contacts(particle_contacts: ParticleContacts, first_row: int) -> None:
    """Sorts the last node's contacts by their proxies, with an insertion sort."""
    for unsorted in range(first_row + 1, min(particle_contacts.count, particle_contacts.capacity)):
        row, vertex = unsorted, particle_contacts.vertex[unsorted]
        proxy = particle_contacts.proxy[unsorted]
        while row > first_row and particle_contacts.proxy[row - 1] > proxy:
            particle_contacts.vertex[row] = particle_contacts.vertex[row - 1]
            particle_contacts.proxy[row] = particle_contacts.proxy[row - 1]
            row -= 1
        particle_contacts.vertex[row], particle_contacts.proxy[row] = vertex, proxy
