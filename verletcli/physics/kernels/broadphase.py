"""The broad phase: a spatial hash of fat boxes finds the pairs that may collide soon."""

from math import floor

from verletcli.physics.kernels.materials import may_collide
from verletcli.physics.kernels.shapes import rounding
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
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


def cell_number(grid: Grid, coordinate: float) -> int:
    """Before it wraps around. Written so that no coordinate, not even NaN, can overflow it."""
    scaled = coordinate * grid.cells_a_pixel
    if -1e9 < scaled < 1e9:
        return int(floor(scaled))
    return 1_000_000_000 if scaled > 0.0 else -1_000_000_000


def cell_index(grid: Grid, column: int, row: int) -> int:
    return (row & (grid.side - 1)) * grid.side + (column & (grid.side - 1))


def pair_targets(state: State) -> bool:
    """False if a table is too small. Its `count` then says how many rows it needs."""
    _box_pieces(state.targets, state.nodes, state.pieces, state.vertices, state.skin)
    _box_links(state.targets, state.nodes, state.links, state.pieces.count, state.skin)
    _size_cells(state.grid, state.targets)
    if not _fill_grid(state.grid, state.targets):
        return False
    state.contacts.count = state.touches.count = 0
    for piece in range(state.pieces.count):
        state.pieces.first_contact[piece] = state.contacts.count
        _search_round_piece(state, state.grid, state.targets, piece)
    state.pieces.first_contact[state.pieces.count] = state.contacts.count
    for node in range(state.bodies.first_node[state.bodies.first_mesh], state.nodes.count):
        _search_round_point(state, state.nodes, state.grid, state.targets, node)
    contacts, touches = state.contacts, state.touches
    return contacts.count <= contacts.capacity and touches.count <= touches.capacity


def _box_pieces(
    targets: Targets, nodes: Nodes, pieces: Pieces, vertices: Vertices, skin: float
) -> None:
    for piece in range(pieces.count):
        left, top, right, bottom = HUGE, HUGE, -HUGE, -HUGE
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            left, right = min(left, vertices.x[v]), max(right, vertices.x[v])
            top, bottom = min(top, vertices.y[v]), max(bottom, vertices.y[v])
        _set_box(targets, piece, left, top, right, bottom, rounding(nodes, pieces, piece) + skin)


def _box_links(targets: Targets, nodes: Nodes, links: Links, offset: int, skin: float) -> None:
    for link in range(targets.count - offset):
        a, b = links.a[link], links.b[link]
        left, right = min(nodes.x[a], nodes.x[b]), max(nodes.x[a], nodes.x[b])
        top, bottom = min(nodes.y[a], nodes.y[b]), max(nodes.y[a], nodes.y[b])
        if not links.intact[link]:
            right, bottom = left, top
        margin = max(nodes.radius[a], nodes.radius[b]) + skin
        _set_box(targets, offset + link, left, top, right, bottom, margin)


def _set_box(
    targets: Targets, row: int, left: float, top: float, right: float, bottom: float, margin: float
) -> None:
    targets.left[row], targets.top[row] = left - margin, top - margin
    targets.right[row], targets.bottom[row] = right + margin, bottom + margin
    targets.seen_by[row] = -1


def _size_cells(grid: Grid, targets: Targets) -> None:
    """By the harmonic mean of the boxes, which a few large floors do not sway."""
    inverses = 0.0
    for row in range(targets.count):
        width = targets.right[row] - targets.left[row]
        inverses += 1.0 / max(width, targets.bottom[row] - targets.top[row], 1.0)
    grid.cells_a_pixel = 0.7 * inverses / max(targets.count, 1)


def _cells_of(grid: Grid, low: float, high: float) -> tuple[int, int]:
    """The first cell, and the one after the last. None comes twice, however wide the span."""
    first = cell_number(grid, low)
    return first, min(cell_number(grid, high) + 1, first + grid.side)


def _fill_grid(grid: Grid, targets: Targets) -> bool:
    """A counting sort, which leaves each cell's targets in rising order."""
    cells = grid.side * grid.side
    for cell in range(cells + 1):
        grid.first_entry[cell] = 0
    for target in range(targets.count):
        _enter(grid, targets, target, False)
    grid.count = 0
    for cell in range(cells + 1):
        grid.count += grid.first_entry[cell]
        if grid.count > grid.capacity:
            grid.count += grid.capacity
            return False
        grid.first_entry[cell] = grid.count
    for target in range(targets.count - 1, -1, -1):
        _enter(grid, targets, target, True)
    return True


def _enter(grid: Grid, targets: Targets, target: int, is_counted: bool) -> None:
    first_column, last_column = _cells_of(grid, targets.left[target], targets.right[target])
    first_row, last_row = _cells_of(grid, targets.top[target], targets.bottom[target])
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            if is_counted:
                grid.first_entry[cell] -= 1
                grid.entries[grid.first_entry[cell]] = target
            else:
                grid.first_entry[cell] += 1


def _overlaps(
    targets: Targets, target: int, left: float, top: float, right: float, bottom: float
) -> bool:
    across = min(right, targets.right[target]) - max(left, targets.left[target])
    return min(across, min(bottom, targets.bottom[target]) - max(top, targets.top[target])) >= 0.0


def _search_round_piece(state: State, grid: Grid, targets: Targets, piece: int) -> None:
    left, top = targets.left[piece], targets.top[piece]
    right, bottom = targets.right[piece], targets.bottom[piece]
    first_column, last_column = _cells_of(grid, left, right)
    first_row, last_row = _cells_of(grid, top, bottom)
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell + 1] - 1, grid.first_entry[cell] - 1, -1):
                target = grid.entries[entry]
                if target <= piece:
                    break
                if targets.seen_by[target] != piece:
                    targets.seen_by[target] = piece
                    if _overlaps(targets, target, left, top, right, bottom):
                        _pair_piece(state, state.pieces, piece, target)


def _pair_piece(state: State, pieces: Pieces, piece: int, target: int) -> None:
    solid = pieces.node[piece]
    if target < pieces.count:
        if may_collide(state.bodies, state.excluded, solid, pieces.node[target]):
            _add_contact(state.contacts, state.old_contacts, pieces, piece, target)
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
    body, margin = nodes.body[node], nodes.radius[node] + state.skin
    left, top = nodes.x[node] - margin, nodes.y[node] - margin
    right, bottom = nodes.x[node] + margin, nodes.y[node] + margin
    first_column, last_column = _cells_of(grid, left, right)
    first_row, last_row = _cells_of(grid, top, bottom)
    # A mesh does not collide with itself, so the only one in a scene looks at no links.
    is_alone: bool = state.bodies.count - state.bodies.first_mesh == 1
    last_target = state.pieces.count if is_alone else targets.count
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell], grid.first_entry[cell + 1]):
                target = grid.entries[entry]
                if target >= last_target:
                    break
                if targets.seen_by[target] != -2 - node:
                    targets.seen_by[target] = -2 - node
                    if _overlaps(targets, target, left, top, right, bottom):
                        _pair_point(state, state.pieces, node, body, target)


def _pair_point(state: State, pieces: Pieces, node: int, body: int, target: int) -> None:
    other = body_of_target(state.nodes, pieces, state.links, target)
    if other != GROUND and may_collide(state.bodies, state.excluded, body, other):
        _add_touch(state.touches, node, -1, target)


def body_of_target(nodes: Nodes, pieces: Pieces, links: Links, target: int) -> int:
    if target < pieces.count:
        return pieces.node[target]
    return nodes.body[links.a[target - pieces.count]]


def _add_contact(
    contacts: Contacts, old: Contacts, pieces: Pieces, first: int, second: int
) -> None:
    row = contacts.count
    contacts.count += 1
    if row >= contacts.capacity:
        return
    contacts.piece_a[row], contacts.piece_b[row] = first, second
    contacts.a[row], contacts.b[row] = pieces.node[first], pieces.node[second]
    contacts.impulse1[row] = contacts.impulse2[row] = contacts.tangent_impulse[row] = 0.0
    # A pair that was there before starts from its last impulses, so a stack needs few passes.
    for was in range(pieces.old_first_contact[first], pieces.old_first_contact[first + 1]):
        if old.piece_b[was] == second:
            contacts.impulse1[row], contacts.impulse2[row] = old.impulse1[was], old.impulse2[was]
            contacts.tangent_impulse[row] = old.tangent_impulse[was]
            break


def _add_touch(touches: Touches, node: int, vertex: int, target: int) -> None:
    row = touches.count
    touches.count += 1
    if row < touches.capacity:
        touches.a[row], touches.vertex[row], touches.target[row] = node, vertex, target
