"""Hides the internal edges at which pieces make one surface, so that nothing catches on them.

A box that slides over two flush tiles would otherwise hit the second one's corner: a ghost
collision. Box2D's chains prevent that with ghost vertices, and this does so for any pieces. Two are
joined if they belong to one solid, or if both are fixed and move as one. Each vertex then keeps
only the part of its cone of normals that the whole surface has there, and each edge only its
exposed part. The narrow phase asks about those through the queries below.
"""

from verletcli.physics.kernels.broadphase import cell_index, cells_of, overlaps
from verletcli.physics.kernels.geometry import (
    TOUCHING,
    direction,
    is_ball,
    nearest_on_arc,
    nearest_on_piece,
    next_vertex,
    outermost_edge,
    previous_vertex,
)
from verletcli.physics.kernels.tables import (
    HUGE,
    NO_EDGE,
    Bodies,
    Nodes,
    Pieces,
    SolverState,
    Vertices,
)

# Parts of an edge shorter than this, in pixels, are taken to be rounding errors.
_SLIVER = 0.1
# An edge is buried where a line this far outside it is inside another piece.
_PROBE = 1e-4
# Pixels a second. Fixed solids that slide past each other faster than this are not joined.
_MAX_JOINED_SLIP = 1.0


# Marking


def mark_internal_edges(state: SolverState, bodies: Bodies, pieces: Pieces) -> None:
    """Marks the internal edges, using the broad phase's grid.

    Those within a solid never change. Those between fixed solids do when any of them moves.
    """
    has_moved: bool = False
    for solid in range(1, bodies.first_mesh):
        if bodies.fixed[solid] and bodies.still_for[solid] == 0.0:
            has_moved = True
    if state.are_internal_edges_marked and not has_moved:
        return
    for piece in range(pieces.count):
        if pieces.has_fixed_neighbour[piece] or not state.are_internal_edges_marked:
            _mark_piece(state, bodies, pieces, state.vertices, piece)
    state.are_internal_edges_marked = 1


def _mark_piece(
    state: SolverState, bodies: Bodies, pieces: Pieces, vertices: Vertices, piece: int
) -> None:
    solid, grid, proxies = pieces.node[piece], state.grid, state.proxies
    pieces.has_internal_edges[piece] = pieces.has_fixed_neighbour[piece] = 0
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        vertices.cone_from[v], vertices.cone_to[v] = 0.0, 1.0
        vertices.exposed_from[v] = 0.0
        vertices.exposed_to[v] = vertices.length[v]
        vertices.edge_before[v] = vertices.edge_after[v] = NO_EDGE
    is_whole: bool = bodies.first_piece[solid + 1] - bodies.first_piece[solid] == 1
    if is_ball(pieces, piece):
        pieces.has_internal_edges[piece] = 0 if is_whole else 1
        return
    if is_whole and not bodies.fixed[solid]:
        return
    left, top = proxies.left[piece], proxies.top[piece]
    right, bottom = proxies.right[piece], proxies.bottom[piece]
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    # In the order of their numbers, so that the marks do not depend on the size of the cells.
    count = 0
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell], grid.first_entry[cell + 1]):
                other = grid.entries[entry]
                if other < pieces.count and overlaps(proxies, other, left, top, right, bottom):
                    count = _insert_neighbour(pieces, other, count)
    for index in range(count):
        other = pieces.neighbours[index]
        if other != piece and _is_joined(state.nodes, bodies, pieces, piece, other):
            if is_ball(pieces, other):
                _bury_in_ball(pieces, vertices, piece, other)
            else:
                _mark_pair(bodies, pieces, vertices, piece, other)


def _insert_neighbour(pieces: Pieces, piece: int, count: int) -> int:
    """Adds a piece to the sorted list of neighbours, unless it is there. Returns the new length."""
    place = count
    while place > 0 and pieces.neighbours[place - 1] > piece:
        place -= 1
    if place > 0 and pieces.neighbours[place - 1] == piece:
        return count
    for index in range(count, place, -1):
        pieces.neighbours[index] = pieces.neighbours[index - 1]
    pieces.neighbours[place] = piece
    return count + 1


def _is_joined(nodes: Nodes, bodies: Bodies, pieces: Pieces, piece: int, other: int) -> bool:
    a, b = pieces.node[piece], pieces.node[other]
    if a == b:
        return True
    if is_ball(pieces, other) or not (bodies.fixed[a] and bodies.fixed[b]):
        return False
    pieces.has_fixed_neighbour[piece] = 1
    if bodies.group[a] != bodies.group[b] or bodies.is_sensor[a] or bodies.is_sensor[b]:
        return False
    # Two that turn as one have velocities that differ by the spin times their offset.
    spin, dx, dy = nodes.spin[a], nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
    slip = abs(nodes.vx[b] - nodes.vx[a] + spin * dy) + abs(nodes.vy[b] - nodes.vy[a] - spin * dx)
    turning = abs(spin) * (abs(dx) + abs(dy))
    return (
        abs(nodes.spin[b] - spin) < 1e-6 and slip < _MAX_JOINED_SLIP * nodes.pixel + 0.1 * turning
    )


def _mark_pair(bodies: Bodies, pieces: Pieces, vertices: Vertices, piece: int, other: int) -> None:
    a, b = pieces.node[piece], pieces.node[other]
    is_alike: bool = bodies.friction[a] == bodies.friction[b]
    is_alike = is_alike and bodies.restitution[a] == bodies.restitution[b]
    is_alike = is_alike and bodies.belt[a] == bodies.belt[b]
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        _bury_edge(pieces, vertices, piece, v, other)
        _, _, away = nearest_on_piece(pieces, vertices, other, vertices.x[v], vertices.y[v])
        if away < TOUCHING * vertices.pixel:
            pieces.has_internal_edges[piece] = 1
            _narrow_cone(pieces, vertices, piece, v, other)
            if is_alike:
                _link_edges(pieces, vertices, piece, v, other)


def _bury_in_ball(pieces: Pieces, vertices: Vertices, piece: int, ball: int) -> None:
    """Hides each edge whose ends are both in the ball, as those of a capsule's middle are."""
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        w = next_vertex(pieces, piece, v)
        _, _, start = nearest_on_piece(pieces, vertices, ball, vertices.x[v], vertices.y[v])
        _, _, end = nearest_on_piece(pieces, vertices, ball, vertices.x[w], vertices.y[w])
        if max(start, end) < TOUCHING * vertices.pixel:
            pieces.has_internal_edges[piece], vertices.exposed_to[v] = 1, 0.0
            vertices.cone_to[v], vertices.cone_from[w] = 0.0, 1.0


def _narrow_cone(pieces: Pieces, vertices: Vertices, piece: int, v: int, other: int) -> None:
    """Narrows a vertex's cone to the normals n that have all of the other piece behind them.

    n · (p - vertex) <= 0 for each of the other's vertices p
    """
    before = previous_vertex(pieces, piece, v)
    for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        dx, dy, away = direction(vertices.x[w] - vertices.x[v], vertices.y[w] - vertices.y[v])
        if away < _SLIVER * vertices.pixel:
            continue
        # How far w is in front of the cone's two ends. Between them, that changes linearly.
        at_start = dx * vertices.nx[before] + dy * vertices.ny[before] - 1e-9
        at_end = dx * vertices.nx[v] + dy * vertices.ny[v] - 1e-9
        if at_start > 0.0 and at_end > 0.0:
            vertices.cone_from[v], vertices.cone_to[v] = 1.0, 0.0
        elif at_start > 0.0:
            vertices.cone_from[v] = max(vertices.cone_from[v], at_start / (at_start - at_end))
        elif at_end > 0.0:
            vertices.cone_to[v] = min(vertices.cone_to[v], at_start / (at_start - at_end))


def _bury_edge(pieces: Pieces, vertices: Vertices, piece: int, edge: int, other: int) -> None:
    """Clips the edge to the other piece, and takes what is inside off either end of it."""
    nx, ny = vertices.nx[edge], vertices.ny[edge]
    x, y = (
        vertices.x[edge] + nx * _PROBE * vertices.pixel,
        vertices.y[edge] + ny * _PROBE * vertices.pixel,
    )
    enters, leaves = 0.0, vertices.length[edge]
    for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        outside = (x - vertices.x[w]) * vertices.nx[w] + (y - vertices.y[w]) * vertices.ny[w]
        slope = nx * vertices.ny[w] - ny * vertices.nx[w]
        if slope > 1e-12:
            leaves = min(leaves, -outside / slope)
        elif slope < -1e-12:
            enters = max(enters, -outside / slope)
        elif outside > 0.0:
            return
    if leaves <= enters:
        return
    pieces.has_internal_edges[piece] = 1
    if enters < vertices.exposed_from[edge] + _SLIVER * vertices.pixel:
        vertices.exposed_from[edge] = max(vertices.exposed_from[edge], leaves)
    elif leaves > vertices.exposed_to[edge] - _SLIVER * vertices.pixel:
        vertices.exposed_to[edge] = min(vertices.exposed_to[edge], enters)


def _link_edges(pieces: Pieces, vertices: Vertices, piece: int, v: int, other: int) -> None:
    """Notes an edge of the other piece that carries on from either edge at this vertex."""
    before, x, y = previous_vertex(pieces, piece, v), vertices.x[v], vertices.y[v]
    for edge in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        nx, ny, end = vertices.nx[edge], vertices.ny[edge], next_vertex(pieces, other, edge)
        if abs((vertices.x[edge] - x) * nx + (vertices.y[edge] - y) * ny) > _PROBE * vertices.pixel:
            continue
        starts = (vertices.y[edge] - y) * nx - (vertices.x[edge] - x) * ny
        ends = (vertices.y[end] - y) * nx - (vertices.x[end] - x) * ny
        if (
            ends > _SLIVER * vertices.pixel
            and nx * vertices.nx[before] + ny * vertices.ny[before] > 1.0 - 1e-12
        ):
            vertices.edge_after[before] = edge
        if (
            starts < -_SLIVER * vertices.pixel
            and nx * vertices.nx[v] + ny * vertices.ny[v] > 1.0 - 1e-12
        ):
            vertices.edge_before[v] = edge


# Queries


def is_exposed(vertices: Vertices, edge: int) -> bool:
    length = vertices.exposed_to[edge] - vertices.exposed_from[edge]
    return length > _SLIVER * vertices.pixel or (length > 0.0 and length == vertices.length[edge])


def faces_outward(
    pieces: Pieces, vertices: Vertices, piece: int, v: int, nx: float, ny: float
) -> bool:
    """Whether the whole surface has that normal at the vertex. If not, it is a ghost collision."""
    if vertices.cone_from[v] == 0.0 and vertices.cone_to[v] == 1.0:
        return True
    before = previous_vertex(pieces, piece, v)
    past_start = vertices.nx[before] * ny - vertices.ny[before] * nx
    span = past_start + nx * vertices.ny[v] - ny * vertices.nx[v]
    return span > 0.0 and (
        vertices.cone_from[v] * span - 1e-9 <= past_start <= vertices.cone_to[v] * span + 1e-9
    )


def nearest_on_surface(
    nodes: Nodes, bodies: Bodies, pieces: Pieces, vertices: Vertices, piece: int, x: float, y: float
) -> tuple[float, float, float]:
    """As `nearest_on_piece`, but the distance is HUGE if another piece hides that place."""
    if pieces.outer[piece] > 0.0:
        return nearest_on_arc(nodes, pieces, vertices, piece, x, y)
    nx, ny, distance = nearest_on_piece(pieces, vertices, piece, x, y)
    if not pieces.has_internal_edges[piece]:
        return nx, ny, distance
    if is_ball(pieces, piece):
        is_hidden: bool = hides_rim(bodies, pieces, vertices, piece, nx, ny, distance, False)
        return nx, ny, HUGE if is_hidden else distance
    if distance <= 1e-9 * vertices.pixel:
        out_x, out_y, depth = way_out(bodies, pieces, vertices, pieces.node[piece], x, y)
        if depth < HUGE:
            return out_x, out_y, -depth
        return nx, ny, distance
    edge, _ = outermost_edge(pieces, vertices, piece, x, y)
    along = _along_edge(vertices, edge, x, y)
    is_shown: bool = False
    if along <= 0.0:
        is_shown = faces_outward(pieces, vertices, piece, edge, nx, ny)
    elif along >= vertices.length[edge]:
        is_shown = faces_outward(pieces, vertices, piece, next_vertex(pieces, piece, edge), nx, ny)
    elif is_exposed(vertices, edge):
        is_shown = vertices.exposed_from[edge] <= along <= vertices.exposed_to[edge]
    return nx, ny, distance if is_shown else HUGE


def hides_rim(
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
    ball: int,
    nx: float,
    ny: float,
    gap: float,
    is_on_face: bool,
) -> bool:
    """Whether another piece of its solid covers a ball in that direction.

    What has sunk in is pushed out by all the pieces, so for that none is hidden. A flat face has
    nothing to catch on, so there only a piece that is flush with the ball takes its place. Without
    its higher end, a capsule that lay nearly flat would rock for ever.
    """
    if not pieces.has_internal_edges[ball] or gap < -0.5 * pieces.radius[ball]:
        return False
    solid, centre, radius = pieces.node[ball], pieces.first_vertex[ball], pieces.radius[ball]
    x, y = vertices.x[centre] + nx * radius, vertices.y[centre] + ny * radius
    for piece in range(bodies.first_piece[solid], bodies.first_piece[solid + 1]):
        _, _, away = nearest_on_piece(pieces, vertices, piece, x, y)
        if is_on_face and away < -1e-9 * vertices.pixel:
            continue
        if away < (-1e-9 if is_ball(pieces, piece) else 1e-10) * vertices.pixel and piece != ball:
            return True
    return False


def _along_edge(vertices: Vertices, edge: int, x: float, y: float) -> float:
    return (y - vertices.y[edge]) * vertices.nx[edge] - (x - vertices.x[edge]) * vertices.ny[edge]


def way_out(
    bodies: Bodies, pieces: Pieces, vertices: Vertices, solid: int, x: float, y: float
) -> tuple[float, float, float]:
    """The direction and distance from inside a solid to its nearest exposed edge, or else HUGE."""
    out_x, out_y, depth, nudge = 0.0, -1.0, HUGE, 1e-6 * vertices.pixel
    first, last = bodies.first_piece[solid], bodies.first_piece[solid + 1]
    for edge in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        if not is_exposed(vertices, edge):
            continue
        along = max(_along_edge(vertices, edge, x, y), vertices.exposed_from[edge])
        along = min(along, vertices.exposed_to[edge])
        # A hair outside, so that a place on the edge itself still has a direction.
        dx = vertices.x[edge] - vertices.ny[edge] * along + vertices.nx[edge] * nudge - x
        dy = vertices.y[edge] + vertices.nx[edge] * along + vertices.ny[edge] * nudge - y
        dx, dy, distance = direction(dx, dy)
        if distance < depth:
            out_x, out_y, depth = dx, dy, distance
    return out_x, out_y, depth


def is_inside(
    bodies: Bodies, pieces: Pieces, vertices: Vertices, solid: int, x: float, y: float
) -> bool:
    for piece in range(bodies.first_piece[solid], bodies.first_piece[solid + 1]):
        _, beyond = outermost_edge(pieces, vertices, piece, x, y)
        if beyond <= 1e-9 * vertices.pixel and not is_ball(pieces, piece):
            return True
    return False


def flush_span(vertices: Vertices, edge: int, low: float, high: float) -> tuple[float, float]:
    """How much of `low` to `high`, along the edge, it and the edges flush with it cover."""
    start, other = 0.0, vertices.edge_before[edge]
    while start > low and other != NO_EDGE:
        reach = _along_edge(vertices, edge, vertices.x[other], vertices.y[other])
        if not reach < start:
            break
        start, other = reach, vertices.edge_before[other]
    end, other = vertices.length[edge], vertices.edge_after[edge]
    while end < high and other != NO_EDGE:
        reach = _along_edge(vertices, edge, vertices.x[other], vertices.y[other])
        if not reach + vertices.length[other] > end:
            break
        end, other = reach + vertices.length[other], vertices.edge_after[other]
    return max(start, low), min(end, high)
