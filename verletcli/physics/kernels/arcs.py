"""A ring or an arc is made of slices, but balls and points meet its true circles."""

from math import sqrt

from verletcli.physics.kernels.shapes import TOUCHING, direction, is_ball
from verletcli.physics.kernels.tables import HUGE, Contacts, Nodes, Pieces, Vertices


def arc_centre(nodes: Nodes, pieces: Pieces, piece: int) -> tuple[float, float]:
    node, x, y = pieces.node[piece], pieces.centre_x[piece], pieces.centre_y[piece]
    cos, sin = nodes.cos[node], nodes.sin[node]
    return nodes.x[node] + x * cos - y * sin, nodes.y[node] + x * sin + y * cos


def is_in_wedge(pieces: Pieces, vertices: Vertices, piece: int, nx: float, ny: float) -> bool:
    """Whether a direction from the centre lies between a slice's two straight sides."""
    ends, starts = pieces.first_vertex[piece] + 1, pieces.first_vertex[piece] + 3
    past_end = nx * vertices.nx[ends] + ny * vertices.ny[ends]
    return max(past_end, nx * vertices.nx[starts] + ny * vertices.ny[starts]) <= 1e-12


def nearest_on_arc(
    nodes: Nodes, pieces: Pieces, vertices: Vertices, piece: int, x: float, y: float
) -> tuple[float, float, float]:
    """On the true circles. A slice answers only for its own wedge."""
    centre_x, centre_y = arc_centre(nodes, pieces, piece)
    nx, ny, away = direction(x - centre_x, y - centre_y)
    if not is_in_wedge(pieces, vertices, piece, nx, ny):
        return nx, ny, HUGE
    if 2.0 * away > pieces.inner[piece] + pieces.outer[piece]:
        return nx, ny, away - pieces.outer[piece]
    return -nx, -ny, pieces.inner[piece] - away


def landing_on_arc(
    nodes: Nodes,
    pieces: Pieces,
    vertices: Vertices,
    arc: int,
    ball: int,
    nx: float,
    ny: float,
    gap: float,
) -> tuple[float, float, float]:
    """Turns the normal and the distance of the nearest place into those of where a ball will land.

    The nearest place's normal always leans the same way, which would steer a bouncing ball.
    """
    centre_x, centre_y = arc_centre(nodes, pieces, arc)
    a, b, v, radius = (
        pieces.node[arc],
        pieces.node[ball],
        pieces.first_vertex[ball],
        pieces.radius[ball],
    )
    x, y = vertices.x[v] - centre_x, vertices.y[v] - centre_y
    ux, uy, speed = direction(nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a])
    side = 1.0 if x * nx + y * ny > 0.0 else -1.0
    path = pieces.outer[arc] + radius if side > 0.0 else pieces.inner[arc] - radius
    path += side * TOUCHING
    along = x * ux + y * uy
    squared = along * along + path * path - x * x - y * y
    if speed == 0.0 or squared <= 0.0 or path <= radius or ux * nx + uy * ny >= 0.0:
        return nx, ny, gap
    way = -along - side * sqrt(squared)
    if way > 0.2 * path:
        return nx, ny, gap
    nx, ny = side * (x + ux * way) / path, side * (y + uy * way) / path
    return nx, ny, radius + TOUCHING - (ux * nx + uy * ny) * way


def follow_bend(
    contacts: Contacts, nodes: Nodes, pieces: Pieces, vertices: Vertices, row: int, h: float
) -> None:
    """Inside an arc, a ball must turn to stay on the circle. Bumping along it would lose energy."""
    arc, ball = contacts.piece_a[row], contacts.piece_b[row]
    if pieces.outer[arc] == 0.0:
        arc, ball = ball, arc
    x, y = arc_centre(nodes, pieces, arc)
    centre, a, b = pieces.first_vertex[ball], contacts.a[row], contacts.b[row]
    _, _, away = direction(vertices.x[centre] - x, vertices.y[centre] - y)
    path = pieces.inner[arc] - pieces.radius[ball]
    is_on_it: bool = path - 2.0 * TOUCHING <= away < pieces.inner[arc]
    if is_ball(pieces, ball) and is_on_it and path > pieces.radius[ball]:
        vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
        sliding = vy * contacts.nx[row] - vx * contacts.ny[row]
        contacts.speculative1[row] -= min(sliding * sliding * h / (2.0 * path), 0.25 * abs(sliding))
