"""Finds the seams at which pieces make one surface, so that nothing catches on a hidden corner.

Two pieces are joined if they belong to one solid, or if both are fixed and move as one. Each vertex
then keeps only the normals that the whole surface has there, and each edge only its exposed part.
Box2D's chains do the same with ghost vertices.
"""

from verletcli.physics.kernels.grid import cell_index, cells_of, overlaps
from verletcli.physics.kernels.shapes import (
    TOUCHING,
    direction,
    is_ball,
    nearest_on_piece,
    next_vertex,
    previous_vertex,
)
from verletcli.physics.kernels.tables import NO_EDGE, Bodies, Nodes, Pieces, State, Vertices

# Parts of an edge shorter than this, in pixels, are taken to be rounding errors.
SLIVER = 0.1
# An edge is buried where a line this far outside it is inside another piece.
PROBE = 1e-4
# Pixels a second. Fixed solids that slide past each other faster than this are not joined.
SLIDING = 1.0


def mark_seams(state: State, bodies: Bodies, pieces: Pieces) -> None:
    """Seams within a solid never change. Those between fixed solids do when any of them moves."""
    has_moved: bool = False
    for solid in range(1, bodies.first_mesh):
        if bodies.fixed[solid] and bodies.still_for[solid] == 0.0:
            has_moved = True
    if state.are_seams_marked and not has_moved:
        return
    for piece in range(pieces.count):
        if pieces.has_fixed_neighbour[piece] or not state.are_seams_marked:
            _mark_piece(state, bodies, pieces, state.vertices, piece)
    state.are_seams_marked = 1


def _mark_piece(
    state: State, bodies: Bodies, pieces: Pieces, vertices: Vertices, piece: int
) -> None:
    solid, grid, targets = pieces.node[piece], state.grid, state.targets
    pieces.has_seams[piece] = pieces.has_fixed_neighbour[piece] = 0
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        vertices.cone_from[v], vertices.cone_to[v] = 0.0, 1.0
        vertices.exposed_from[v] = 0.0
        vertices.exposed_to[v] = vertices.length[v]
        vertices.edge_before[v] = vertices.edge_after[v] = NO_EDGE
    is_whole: bool = bodies.first_piece[solid + 1] - bodies.first_piece[solid] == 1
    if is_ball(pieces, piece):
        pieces.has_seams[piece] = 0 if is_whole else 1
        return
    if is_whole and not bodies.fixed[solid]:
        return
    left, top = targets.left[piece], targets.top[piece]
    right, bottom = targets.right[piece], targets.bottom[piece]
    first_column, last_column = cells_of(grid, left, right)
    first_row, last_row = cells_of(grid, top, bottom)
    # In the order of their numbers, so that the marks do not depend on the size of the cells.
    count = 0
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            for entry in range(grid.first_entry[cell], grid.first_entry[cell + 1]):
                other = grid.entries[entry]
                if other < pieces.count and overlaps(targets, other, left, top, right, bottom):
                    count = _note_neighbour(pieces, other, count)
    for index in range(count):
        other = pieces.neighbours[index]
        if other != piece and _is_joined(state.nodes, bodies, pieces, piece, other):
            if is_ball(pieces, other):
                _bury_in_ball(pieces, vertices, piece, other)
            else:
                _mark_pair(bodies, pieces, vertices, piece, other)


def _note_neighbour(pieces: Pieces, piece: int, count: int) -> int:
    """Keeps the list sorted and free of repeats. Returns its new length."""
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
    return abs(nodes.spin[b] - spin) < 1e-6 and slip < SLIDING + 0.1 * turning


def _mark_pair(bodies: Bodies, pieces: Pieces, vertices: Vertices, piece: int, other: int) -> None:
    a, b = pieces.node[piece], pieces.node[other]
    is_alike: bool = bodies.friction[a] == bodies.friction[b]
    is_alike = is_alike and bodies.restitution[a] == bodies.restitution[b]
    is_alike = is_alike and bodies.belt[a] == bodies.belt[b]
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        _bury_edge(pieces, vertices, piece, v, other)
        _, _, away = nearest_on_piece(pieces, vertices, other, vertices.x[v], vertices.y[v])
        if away < TOUCHING:
            pieces.has_seams[piece] = 1
            _narrow_cone(pieces, vertices, piece, v, other)
            if is_alike:
                _link_edges(pieces, vertices, piece, v, other)


def _bury_in_ball(pieces: Pieces, vertices: Vertices, piece: int, ball: int) -> None:
    """Hides each edge whose ends are both in the ball, as those of a capsule's middle are."""
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        w = next_vertex(pieces, piece, v)
        _, _, start = nearest_on_piece(pieces, vertices, ball, vertices.x[v], vertices.y[v])
        _, _, end = nearest_on_piece(pieces, vertices, ball, vertices.x[w], vertices.y[w])
        if max(start, end) < TOUCHING:
            pieces.has_seams[piece], vertices.exposed_to[v] = 1, 0.0
            vertices.cone_to[v], vertices.cone_from[w] = 0.0, 1.0


def _narrow_cone(pieces: Pieces, vertices: Vertices, piece: int, v: int, other: int) -> None:
    """A normal of the whole surface has all of the other piece behind it."""
    before = previous_vertex(pieces, piece, v)
    for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        dx, dy, away = direction(vertices.x[w] - vertices.x[v], vertices.y[w] - vertices.y[v])
        if away < SLIVER:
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
    x, y = vertices.x[edge] + nx * PROBE, vertices.y[edge] + ny * PROBE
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
    pieces.has_seams[piece] = 1
    if enters < vertices.exposed_from[edge] + SLIVER:
        vertices.exposed_from[edge] = max(vertices.exposed_from[edge], leaves)
    elif leaves > vertices.exposed_to[edge] - SLIVER:
        vertices.exposed_to[edge] = min(vertices.exposed_to[edge], enters)


def _link_edges(pieces: Pieces, vertices: Vertices, piece: int, v: int, other: int) -> None:
    """Notes an edge of the other piece that carries on from either edge at this vertex."""
    before, x, y = previous_vertex(pieces, piece, v), vertices.x[v], vertices.y[v]
    for edge in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        nx, ny, end = vertices.nx[edge], vertices.ny[edge], next_vertex(pieces, other, edge)
        if abs((vertices.x[edge] - x) * nx + (vertices.y[edge] - y) * ny) > PROBE:
            continue
        starts = (vertices.y[edge] - y) * nx - (vertices.x[edge] - x) * ny
        ends = (vertices.y[end] - y) * nx - (vertices.x[end] - x) * ny
        if ends > SLIVER and nx * vertices.nx[before] + ny * vertices.ny[before] > 1.0 - 1e-12:
            vertices.edge_after[before] = edge
        if starts < -SLIVER and nx * vertices.nx[v] + ny * vertices.ny[v] > 1.0 - 1e-12:
            vertices.edge_before[v] = edge
