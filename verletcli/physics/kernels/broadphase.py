"""The broad phase: a spatial hash of fat boxes finds the pairs that may collide soon."""

from verletcli.physics.kernels.contact_solver import may_collide
from verletcli.physics.kernels.geometry import cell_index, cells_of, fill_grid, overlaps, size_cells
from verletcli.physics.kernels.internal_edges import mark_seams
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    Bodies,
    Contacts,
    Grid,
    Links,
    Nodes,
    Pieces,
    State,
    Targets,
    Touches,
    Vertices,
)


def pair_targets(state: State) -> bool:
    """False if a table is too small. Its `count` then says how many rows it needs."""
    _box_pieces(state.targets, state.bodies, state.pieces, state.vertices)
    _box_links(state.targets, state.nodes, state.bodies, state.links, state.pieces.count)
    size_cells(state.grid, state.targets)
    if not fill_grid(state.grid, state.targets):
        return False
    state.contacts.count = state.touches.count = 0
    pieces, contacts, touches = state.pieces, state.contacts, state.touches
    for piece in range(pieces.count):
        pieces.first_contact[piece], first_touch = contacts.count, touches.count
        _search_round_piece(state, state.grid, state.targets, piece)
        _sort_touches(touches, first_touch)
    pieces.first_contact[pieces.count] = contacts.count
    for node in range(state.bodies.first_node[state.bodies.first_mesh], state.nodes.count):
        first_touch = touches.count
        _search_round_point(state, state.nodes, state.grid, state.targets, node)
        _sort_touches(touches, first_touch)
    if contacts.count > contacts.capacity or touches.count > touches.capacity:
        return False
    for piece in range(pieces.count):
        _complete_contacts(contacts, state.old_contacts, pieces, piece)
    mark_seams(state, state.bodies, pieces)
    return True


def _box_pieces(targets: Targets, bodies: Bodies, pieces: Pieces, vertices: Vertices) -> None:
    for piece in range(pieces.count):
        left, top, right, bottom = HUGE, HUGE, -HUGE, -HUGE
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            left, right = min(left, vertices.x[v]), max(right, vertices.x[v])
            top, bottom = min(top, vertices.y[v]), max(bottom, vertices.y[v])
        margin = pieces.radius[piece] + bodies.skin[pieces.node[piece]]
        _set_box(targets, piece, left, top, right, bottom, margin)


def _box_links(targets: Targets, nodes: Nodes, bodies: Bodies, links: Links, offset: int) -> None:
    for link in range(targets.count - offset):
        a, b = links.a[link], links.b[link]
        left, right = min(nodes.x[a], nodes.x[b]), max(nodes.x[a], nodes.x[b])
        top, bottom = min(nodes.y[a], nodes.y[b]), max(nodes.y[a], nodes.y[b])
        if not links.intact[link]:
            right, bottom = left, top
        margin = max(nodes.radius[a], nodes.radius[b]) + bodies.skin[nodes.body[a]]
        _set_box(targets, offset + link, left, top, right, bottom, margin)


def _set_box(
    targets: Targets, row: int, left: float, top: float, right: float, bottom: float, margin: float
) -> None:
    targets.left[row], targets.top[row] = left - margin, top - margin
    targets.right[row], targets.bottom[row] = right + margin, bottom + margin
    targets.seen_by[row] = -1


def _search_round_piece(state: State, grid: Grid, targets: Targets, piece: int) -> None:
    left, top = targets.left[piece], targets.top[piece]
    right, bottom = targets.right[piece], targets.bottom[piece]
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell + 1] - 1, grid.first_entry[cell] - 1, -1):
                target = grid.entries[entry]
                if target <= piece:
                    break
                is_near: bool = overlaps(targets, target, left, top, right, bottom)
                if is_near and targets.seen_by[target] != piece:
                    targets.seen_by[target] = piece
                    _pair_piece(state, state.pieces, piece, target)


def _pair_piece(state: State, pieces: Pieces, piece: int, target: int) -> None:
    solid = pieces.node[piece]
    if target < pieces.count:
        other = pieces.node[target]
        if may_collide(state.bodies, state.excluded, solid, other):
            _add_contact(state.contacts, pieces.first_contact[piece], target)
        elif solid != other and state.bodies.fixed[solid] and state.bodies.fixed[other]:
            pieces.has_fixed_neighbour[piece] = pieces.has_fixed_neighbour[target] = 1
        return
    link = target - pieces.count
    mesh = state.nodes.body[state.links.a[link]]
    # The walls hold points in directly, so links need not meet them.
    if solid != GROUND and may_collide(state.bodies, state.excluded, solid, mesh):
        for vertex in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            _add_touch(state.touches, solid, vertex, target)


def _search_round_point(
    state: State, nodes: Nodes, grid: Grid, targets: Targets, node: int
) -> None:
    body = nodes.body[node]
    # A particle feels its shores from afar.
    reach = state.smoothing if body >= state.bodies.first_fluid else nodes.radius[node]
    margin = reach + state.bodies.skin[body]
    left, top = nodes.x[node] - margin, nodes.y[node] - margin
    right, bottom = nodes.x[node] + margin, nodes.y[node] + margin
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    # Most meshes do not collide with themselves, so the only one in a scene looks at no links.
    is_alone: bool = state.bodies.count - state.bodies.first_mesh == 1
    last_target = (
        state.pieces.count if is_alone and not state.bodies.self_reach[body] else targets.count
    )
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell], grid.first_entry[cell + 1]):
                target = grid.entries[entry]
                if target >= last_target:
                    break
                if targets.seen_by[target] != -2 - node:
                    targets.seen_by[target] = -2 - node
                    if overlaps(targets, target, left, top, right, bottom):
                        _pair_point(state, state.pieces, node, body, target)


def _pair_point(state: State, pieces: Pieces, node: int, body: int, target: int) -> None:
    other = body_of_target(state.nodes, pieces, state.links, target)
    if other == body:
        link, reach = target - pieces.count, state.bodies.self_reach[body]
        to_a = _points_between(state.bodies, body, node, state.links.a[link])
        if 0 < reach <= min(to_a, _points_between(state.bodies, body, node, state.links.b[link])):
            _add_touch(state.touches, node, -1, target)
    elif other != GROUND and may_collide(state.bodies, state.excluded, body, other):
        _add_touch(state.touches, node, -1, target)


def _points_between(bodies: Bodies, mesh: int, node: int, other: int) -> int:
    apart = max(node - other, other - node)
    if bodies.is_loop[mesh]:
        return min(apart, bodies.first_node[mesh + 1] - bodies.first_node[mesh] - apart)
    return apart


def body_of_target(nodes: Nodes, pieces: Pieces, links: Links, target: int) -> int:
    if target < pieces.count:
        return pieces.node[target]
    return nodes.body[links.a[target - pieces.count]]


def _add_contact(contacts: Contacts, first_row: int, other: int) -> None:
    """In order of the other piece, so that the solver's order does not depend on the grid."""
    row = contacts.count
    contacts.count += 1
    if row >= contacts.capacity:
        return
    while row > first_row and contacts.piece_b[row - 1] > other:
        contacts.piece_b[row] = contacts.piece_b[row - 1]
        row -= 1
    contacts.piece_b[row] = other


def _complete_contacts(contacts: Contacts, old: Contacts, pieces: Pieces, piece: int) -> None:
    """A pair that was there before starts from its last impulses, so a stack needs few passes."""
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
            contacts.struck_at[row] = old.struck_at[was]
        else:
            contacts.impulse1[row] = contacts.impulse2[row] = contacts.tangent_impulse[row] = 0.0
            contacts.touched_at[row] = contacts.struck_at[row] = 0.0


def _sort_touches(touches: Touches, first_row: int) -> None:
    """Those of one node, by their targets, for the same reason as contacts."""
    for unsorted in range(first_row + 1, min(touches.count, touches.capacity)):
        row, vertex, target = unsorted, touches.vertex[unsorted], touches.target[unsorted]
        while row > first_row and touches.target[row - 1] > target:
            touches.vertex[row] = touches.vertex[row - 1]
            touches.target[row] = touches.target[row - 1]
            row -= 1
        touches.vertex[row], touches.target[row] = vertex, target


def _add_touch(touches: Touches, node: int, vertex: int, target: int) -> None:
    row = touches.count
    touches.count += 1
    if row < touches.capacity:
        touches.a[row], touches.vertex[row], touches.target[row] = node, vertex, target
