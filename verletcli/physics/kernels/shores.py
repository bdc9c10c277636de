"""A particle's shores are the surfaces of the walls, solids and meshes within its smoothing radius.

A shore stands in for the neighbours that it displaces. Otherwise a particle beside it would feel
no pressure, and liquid would crowd there. Each particle has two rows, which is enough for a corner.
"""

from verletcli.physics.kernels.shapes import nearest_on_link, nearest_on_piece
from verletcli.physics.kernels.tables import GROUND, Nodes, Shores, State


def find_shores(state: State, nodes: Nodes, shores: Shores, first: int) -> None:
    """`first` is the node of the first particle."""
    for row in range(shores.count):
        shores.closeness[row] = 0.0
    # The second shore is judged against the nearest, so that must be known first.
    for rank in range(2):
        if state.has_walls:
            _offer_walls(state, nodes, shores, first, rank)
        for row in range(state.touches.count):
            node = state.touches.a[row]
            shore = 2 * (node - first)
            if node >= first and (rank == 0 or shores.closeness[shore] > 0.0):
                _offer_target(state, nodes, node, state.touches.target[row], shore + rank)


def _offer_walls(state: State, nodes: Nodes, shores: Shores, first: int, rank: int) -> None:
    reach = state.smoothing
    for node in range(first, nodes.count):
        x, y, row = nodes.x[node], nodes.y[node], 2 * (node - first) + rank
        if x - state.left < reach:
            _offer(shores, row, GROUND, 1.0, 0.0, (x - state.left) / reach)
        if state.right - x < reach:
            _offer(shores, row, GROUND, -1.0, 0.0, (state.right - x) / reach)
        if y - state.top < reach:
            _offer(shores, row, GROUND, 0.0, 1.0, (y - state.top) / reach)
        if state.bottom - y < reach:
            _offer(shores, row, GROUND, 0.0, -1.0, (state.bottom - y) / reach)


def _offer_target(state: State, nodes: Nodes, node: int, target: int, row: int) -> None:
    pieces, links, x, y = state.pieces, state.links, nodes.x[node], nodes.y[node]
    if target < pieces.count:
        owner = pieces.node[target]
        nx, ny, distance = nearest_on_piece(pieces, state.vertices, target, x, y)
    else:
        link = target - pieces.count
        if not links.intact[link]:
            return
        owner = links.a[link]
        nx, ny, distance = nearest_on_link(nodes, links, link, x, y)
    if distance < state.smoothing:
        _offer(state.shores, row, nodes.body[owner], nx, ny, distance / state.smoothing)


def _offer(shores: Shores, row: int, body: int, nx: float, ny: float, distance: float) -> None:
    """The row takes this surface if it is the closest so far. `distance` is in smoothing radii."""
    distance = max(distance, 0.1)
    closeness = 1.0 - distance
    if row & 1:
        # It counts as far as it rises above the nearest shore's plane, so a seam adds nothing.
        alignment = nx * shores.nx[row - 1] + ny * shores.ny[row - 1]
        closeness *= min(1.0 - alignment * distance / shores.distance[row - 1], 1.0)
    if closeness > shores.closeness[row] + 1e-9:
        shores.closeness[row], shores.distance[row], shores.body[row] = closeness, distance, body
        shores.nx[row], shores.ny[row] = nx, ny


def displaced_densities(shores: Shores, first_row: int) -> tuple[float, float]:
    """The sums of w² and w³ over the liquid that would lie beyond a particle's two shores.

    They are fitted to the rows of a hexagonal lattice, less 15%, which leaves a pool calmer.
    """
    squares = cubes = 0.0
    for row in range(first_row, first_row + 2):
        closeness = shores.closeness[row]
        cubed = closeness * closeness * closeness
        squares += 0.85 * cubed * (1.0 + closeness)
        cubes += 1.06 * cubed * closeness * closeness
    return squares, cubes
