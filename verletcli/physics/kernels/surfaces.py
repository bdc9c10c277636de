"""What is left of a piece's outline once its seams are hidden."""

from verletcli.physics.kernels.arcs import nearest_on_arc
from verletcli.physics.kernels.seams import SLIVER
from verletcli.physics.kernels.shapes import (
    direction,
    is_ball,
    nearest_on_piece,
    next_vertex,
    outermost_edge,
    previous_vertex,
)
from verletcli.physics.kernels.tables import HUGE, NO_EDGE, Bodies, Nodes, Pieces, Vertices


def is_exposed(vertices: Vertices, edge: int) -> bool:
    length = vertices.exposed_to[edge] - vertices.exposed_from[edge]
    return length > SLIVER or (length > 0.0 and length == vertices.length[edge])


def faces_outward(
    pieces: Pieces, vertices: Vertices, piece: int, v: int, nx: float, ny: float
) -> bool:
    """Whether the whole surface has that normal at the vertex. If not, it is a ghost's."""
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
    if not pieces.has_seams[piece]:
        return nx, ny, distance
    if is_ball(pieces, piece):
        is_hidden: bool = hides_rim(bodies, pieces, vertices, piece, nx, ny, distance)
        return nx, ny, HUGE if is_hidden else distance
    if distance <= 1e-9:
        out_x, out_y, depth = way_out(bodies, pieces, vertices, pieces.node[piece], x, y)
        if depth < HUGE:
            return out_x, out_y, -depth
        return nx, ny, distance
    edge, _ = outermost_edge(pieces, vertices, piece, x, y)
    along = along_edge(vertices, edge, x, y)
    is_shown: bool = False
    if along <= 0.0:
        is_shown = faces_outward(pieces, vertices, piece, edge, nx, ny)
    elif along >= vertices.length[edge]:
        is_shown = faces_outward(pieces, vertices, piece, next_vertex(pieces, piece, edge), nx, ny)
    elif is_exposed(vertices, edge):
        is_shown = vertices.exposed_from[edge] <= along <= vertices.exposed_to[edge]
    return nx, ny, distance if is_shown else HUGE


def hides_rim(
    bodies: Bodies, pieces: Pieces, vertices: Vertices, ball: int, nx: float, ny: float, gap: float
) -> bool:
    """Whether another piece of its solid covers a ball in that direction.

    What has sunk in is pushed out by all the pieces, so for that none is hidden.
    """
    if not pieces.has_seams[ball] or gap < -0.5 * pieces.radius[ball]:
        return False
    solid, centre, radius = pieces.node[ball], pieces.first_vertex[ball], pieces.radius[ball]
    x, y = vertices.x[centre] + nx * radius, vertices.y[centre] + ny * radius
    for piece in range(bodies.first_piece[solid], bodies.first_piece[solid + 1]):
        _, _, away = nearest_on_piece(pieces, vertices, piece, x, y)
        if away < (-1e-9 if is_ball(pieces, piece) else 1e-10) and piece != ball:
            return True
    return False


def along_edge(vertices: Vertices, edge: int, x: float, y: float) -> float:
    return (y - vertices.y[edge]) * vertices.nx[edge] - (x - vertices.x[edge]) * vertices.ny[edge]


def way_out(
    bodies: Bodies, pieces: Pieces, vertices: Vertices, solid: int, x: float, y: float
) -> tuple[float, float, float]:
    """From a place inside a solid to its nearest exposed edge. HUGE if it has none."""
    out_x, out_y, depth = 0.0, -1.0, HUGE
    first, last = bodies.first_piece[solid], bodies.first_piece[solid + 1]
    for edge in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        if not is_exposed(vertices, edge):
            continue
        along = max(along_edge(vertices, edge, x, y), vertices.exposed_from[edge])
        along = min(along, vertices.exposed_to[edge])
        # A hair outside, so that a place on the edge itself still has a direction.
        dx = vertices.x[edge] - vertices.ny[edge] * along + vertices.nx[edge] * 1e-6 - x
        dy = vertices.y[edge] + vertices.nx[edge] * along + vertices.ny[edge] * 1e-6 - y
        dx, dy, distance = direction(dx, dy)
        if distance < depth:
            out_x, out_y, depth = dx, dy, distance
    return out_x, out_y, depth


def is_inside(
    bodies: Bodies, pieces: Pieces, vertices: Vertices, solid: int, x: float, y: float
) -> bool:
    for piece in range(bodies.first_piece[solid], bodies.first_piece[solid + 1]):
        _, beyond = outermost_edge(pieces, vertices, piece, x, y)
        if beyond <= 1e-9 and not is_ball(pieces, piece):
            return True
    return False


def flush_span(vertices: Vertices, edge: int, low: float, high: float) -> tuple[float, float]:
    """How much of `low` to `high`, along the edge, it and the edges flush with it cover."""
    start, other = 0.0, vertices.edge_before[edge]
    while start > low and other != NO_EDGE:
        reach = along_edge(vertices, edge, vertices.x[other], vertices.y[other])
        if not reach < start:
            break
        start, other = reach, vertices.edge_before[other]
    end, other = vertices.length[edge], vertices.edge_after[edge]
    while end < high and other != NO_EDGE:
        reach = along_edge(vertices, edge, vertices.x[other], vertices.y[other])
        if not reach + vertices.length[other] > end:
            break
        end, other = reach + vertices.length[other], vertices.edge_after[other]
    return max(start, low), min(end, high)
