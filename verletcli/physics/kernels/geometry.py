"""Geometry: rotations, placing pieces, and the nearest point on a piece, a link or an arc."""

from math import sqrt

from verletcli.physics.kernels.tables import HUGE, LinkTable, Nodes, Pieces, SolverState, Vertices

PI = 3.141592653589793
# A gap this small counts as none. Chasing it shut would feed a rocking stack.
TOUCHING = 0.05


# Numbers and vectors


def rounded_down(value: float) -> int:
    """As `floor`, for which the oldest x86-64 processors have no instruction."""
    whole = int(value)
    return whole - (1 if float(whole) > value else 0)


def positive_part(value: float) -> float:
    """As `max(value, 0.0)`, of which a compiler makes a branch that a processor cannot predict."""
    return 0.5 * (value + abs(value))


def _sine(angle: float) -> float:
    """The sine by its Taylor series, since the platform's differs between processors."""
    if not -1e15 < angle < 1e15:
        return 0.0
    half_turns = rounded_down(angle / PI + 0.5)
    x = angle - float(half_turns) * PI
    s = x * x
    series = 1.0 - s * (1.0 / 210.0) * (1.0 - s * (1.0 / 272.0) * (1.0 - s * (1.0 / 342.0)))
    series = 1.0 - s * (1.0 / 72.0) * (1.0 - s * (1.0 / 110.0) * (1.0 - s * (1.0 / 156.0) * series))
    series = 1.0 - s * (1.0 / 6.0) * (1.0 - s * (1.0 / 20.0) * (1.0 - s * (1.0 / 42.0) * series))
    return float(1 - 2 * (half_turns & 1)) * x * series


def cosine_and_sine(angle: float) -> tuple[float, float]:
    return _sine(angle + PI / 2.0), _sine(angle)


def direction(dx: float, dy: float) -> tuple[float, float, float]:
    """A unit vector and a length. Where there is no length, the direction is up."""
    length = sqrt(dx * dx + dy * dy)
    if length > 1e-12:
        inverse = 1.0 / length
        return dx * inverse, dy * inverse, length
    return 0.0, -1.0, 0.0


def to_gravity_frame(state: SolverState, x: float, y: float) -> tuple[float, float]:
    """Turns a vector into the frame whose y runs the way that gravity does."""
    return x * state.down_y - y * state.down_x, x * state.down_x + y * state.down_y


def from_gravity_frame(state: SolverState, across: float, down: float) -> tuple[float, float]:
    return across * state.down_y + down * state.down_x, down * state.down_y - across * state.down_x


# Pieces and links


def update_rotation(nodes: Nodes, node: int) -> None:
    """Brings a node's cached cosine and sine up to date with its angle."""
    angle = nodes.angle[node]
    if angle != nodes.rotated_to[node]:
        nodes.cos[node], nodes.sin[node] = cosine_and_sine(angle)
        nodes.rotated_to[node] = angle


def nudge_rotation(nodes: Nodes, node: int, turn: float) -> None:
    """Turns a node's cosine and sine a little. The next `update_rotation` makes them exact."""
    cos, sin, kept = nodes.cos[node], nodes.sin[node], 1.0 - 0.5 * turn * turn
    nodes.cos[node], nodes.sin[node] = cos * kept - sin * turn, sin * kept + cos * turn
    nodes.rotated_to[node] = HUGE


def place_piece(nodes: Nodes, pieces: Pieces, vertices: Vertices, piece: int) -> None:
    """Transforms a piece's vertices and normals from its solid's frame into the world's."""
    node = pieces.node[piece]
    x, y, cos, sin = nodes.x[node], nodes.y[node], nodes.cos[node], nodes.sin[node]
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        vertices.x[v] = x + vertices.local_x[v] * cos - vertices.local_y[v] * sin
        vertices.y[v] = y + vertices.local_x[v] * sin + vertices.local_y[v] * cos
        vertices.nx[v] = vertices.local_nx[v] * cos - vertices.local_ny[v] * sin
        vertices.ny[v] = vertices.local_nx[v] * sin + vertices.local_ny[v] * cos


def is_ball(pieces: Pieces, piece: int) -> bool:
    return pieces.first_vertex[piece + 1] - pieces.first_vertex[piece] == 1


def next_vertex(pieces: Pieces, piece: int, vertex: int) -> int:
    return vertex + 1 if vertex + 1 < pieces.first_vertex[piece + 1] else pieces.first_vertex[piece]


def previous_vertex(pieces: Pieces, piece: int, vertex: int) -> int:
    return vertex - 1 if vertex > pieces.first_vertex[piece] else pieces.first_vertex[piece + 1] - 1


def nearest_along(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """The share of the way from a to b at which that segment is nearest (x, y)."""
    dx, dy = bx - ax, by - ay
    squared = dx * dx + dy * dy
    if squared < 1e-18:
        return 0.0
    return min(max(((x - ax) * dx + (y - ay) * dy) / squared, 0.0), 1.0)


def outermost_edge(
    pieces: Pieces, vertices: Vertices, piece: int, x: float, y: float
) -> tuple[int, float]:
    """The edge that (x, y) is farthest in front of, and how far."""
    edge, distance = pieces.first_vertex[piece], -HUGE
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        beyond = (x - vertices.x[v]) * vertices.nx[v] + (y - vertices.y[v]) * vertices.ny[v]
        if beyond > distance:
            edge, distance = v, beyond
    return edge, distance


def nearest_on_piece(
    pieces: Pieces, vertices: Vertices, piece: int, x: float, y: float
) -> tuple[float, float, float]:
    """The outward normal nearest (x, y), and the distance along it, which is negative inside."""
    first, last = pieces.first_vertex[piece], pieces.first_vertex[piece + 1]
    if last - first == 1:
        nx, ny, distance = direction(x - vertices.x[first], y - vertices.y[first])
        return nx, ny, distance - pieces.radius[piece]
    face, distance = outermost_edge(pieces, vertices, piece, x, y)
    if distance > 1e-9 * vertices.pixel:
        after = face + 1 if face + 1 < last else first
        ax, ay, bx, by = vertices.x[face], vertices.y[face], vertices.x[after], vertices.y[after]
        along = nearest_along(x, y, ax, ay, bx, by)
        if along == 0.0:
            return direction(x - ax, y - ay)
        if along == 1.0:
            return direction(x - bx, y - by)
    return vertices.nx[face], vertices.ny[face], distance


def nearest_on_link(
    nodes: Nodes, links: LinkTable, link: int, x: float, y: float
) -> tuple[float, float, float]:
    """The outward normal nearest (x, y) and the signed distance, taking the link as a capsule."""
    a, b = links.a[link], links.b[link]
    ax, ay, bx, by = nodes.x[a], nodes.y[a], nodes.x[b], nodes.y[b]
    along = nearest_along(x, y, ax, ay, bx, by)
    nx, ny, distance = direction(x - ax - (bx - ax) * along, y - ay - (by - ay) * along)
    return nx, ny, distance - (nodes.radius[a] + (nodes.radius[b] - nodes.radius[a]) * along)


# Arcs
#
# A ring or an arc is cut into convex slices, but balls and points meet its true circles.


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
    """The normal and the distance to an arc's nearer circle, or HUGE outside this slice's wedge."""
    centre_x, centre_y = arc_centre(nodes, pieces, piece)
    nx, ny, away = direction(x - centre_x, y - centre_y)
    if not is_in_wedge(pieces, vertices, piece, nx, ny):
        return nx, ny, HUGE
    if 2.0 * away > pieces.inner[piece] + pieces.outer[piece]:
        return nx, ny, away - pieces.outer[piece]
    return -nx, -ny, pieces.inner[piece] - away
