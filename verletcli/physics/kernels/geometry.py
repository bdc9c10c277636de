"""A spatial hash: square cells that wrap around, each listing the boxes that reach it."""

from math import sqrt

from verletcli.physics.kernels.tables import (
    HUGE,
    Contacts,
    Grid,
    LinkTable,
    Nodes,
    Pieces,
    Proxies,
    Vertices,
)

# MERGED physics.kernels.shapes
# Where pieces are, and the nearest point on a piece or a link.


PI = 3.141592653589793
# A gap this small counts as none. Chasing it shut would feed a rocking stack.
TOUCHING = 0.05


def rounded_down(value: float) -> int:
    """As `floor`, for which the oldest x86-64 processors have no instruction."""
    whole = int(value)
    return whole - (1 if float(whole) > value else 0)


def sine(angle: float) -> float:
    """From its Taylor series, since the platform's differs from one processor to the next."""
    if not -1e15 < angle < 1e15:
        return 0.0
    half_turns = rounded_down(angle / PI + 0.5)
    x = angle - float(half_turns) * PI
    s = x * x
    series = 1.0 - s * (1.0 / 210.0) * (1.0 - s * (1.0 / 272.0) * (1.0 - s * (1.0 / 342.0)))
    series = 1.0 - s * (1.0 / 72.0) * (1.0 - s * (1.0 / 110.0) * (1.0 - s * (1.0 / 156.0) * series))
    series = 1.0 - s * (1.0 / 6.0) * (1.0 - s * (1.0 / 20.0) * (1.0 - s * (1.0 / 42.0) * series))
    return float(1 - 2 * (half_turns & 1)) * x * series


def update_rotation(nodes: Nodes, node: int) -> None:
    angle = nodes.angle[node]
    if angle != nodes.rotated_to[node]:
        nodes.sin[node], nodes.cos[node] = sine(angle), sine(angle + PI / 2.0)
        nodes.rotated_to[node] = angle


def place_piece(nodes: Nodes, pieces: Pieces, vertices: Vertices, piece: int) -> None:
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


def direction(dx: float, dy: float) -> tuple[float, float, float]:
    """A unit vector and a length. Where there is no length, the direction is up."""
    length = sqrt(dx * dx + dy * dy)
    if length > 1e-12:
        inverse = 1.0 / length
        return dx * inverse, dy * inverse, length
    return 0.0, -1.0, 0.0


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
    if distance > 1e-9:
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
    """As `nearest_on_piece`."""
    a, b = links.a[link], links.b[link]
    ax, ay, bx, by = nodes.x[a], nodes.y[a], nodes.x[b], nodes.y[b]
    along = nearest_along(x, y, ax, ay, bx, by)
    nx, ny, distance = direction(x - ax - (bx - ax) * along, y - ay - (by - ay) * along)
    return nx, ny, distance - (nodes.radius[a] + (nodes.radius[b] - nodes.radius[a]) * along)


# MERGED physics.kernels.arcs
# A ring or an arc is made of slices, but balls and points meet its true circles.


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


# MERGED physics.kernels.grid
# A spatial hash: square cells that wrap around, each listing the boxes that reach it.


def cell_number(grid: Grid, coordinate: float) -> int:
    """Before it wraps around. Written so that no coordinate, not even NaN, can overflow it."""
    scaled = coordinate * grid.cells_a_pixel
    if -1e9 < scaled < 1e9:
        return rounded_down(scaled)
    return 1_000_000_000 if scaled > 0.0 else -1_000_000_000


def cell_index(grid: Grid, column: int, row: int) -> int:
    return (row & (grid.side - 1)) * grid.side + (column & (grid.side - 1))


def size_cells(grid: Grid, proxies: Proxies) -> None:
    """By the harmonic mean of the boxes, which a few large floors do not sway."""
    inverses = 0.0
    for row in range(proxies.count):
        width = proxies.right[row] - proxies.left[row]
        inverses += 1.0 / max(width, proxies.bottom[row] - proxies.top[row], 1.0)
    grid.cells_a_pixel = 0.7 * inverses / max(proxies.count, 1)


def cells_of(grid: Grid, low: float, high: float) -> tuple[int, int]:
    """The first cell, and the one after the last. None comes twice, however wide the span."""
    first = cell_number(grid, low)
    return first, min(cell_number(grid, high) + 1, first + grid.side)


def fill_grid(grid: Grid, proxies: Proxies) -> bool:
    """A counting sort, which leaves each cell's targets in rising order."""
    cells = grid.side * grid.side
    for cell in range(cells + 1):
        grid.first_entry[cell] = 0
    for proxy in range(proxies.count):
        _enter(grid, proxies, proxy, False)
    grid.count = 0
    for cell in range(cells + 1):
        grid.count += grid.first_entry[cell]
        if grid.count > grid.capacity:
            grid.count += grid.capacity
            return False
        grid.first_entry[cell] = grid.count
    for proxy in range(proxies.count - 1, -1, -1):
        _enter(grid, proxies, proxy, True)
    return True


def _enter(grid: Grid, proxies: Proxies, proxy: int, is_counted: bool) -> None:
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


def overlaps(
    proxies: Proxies, proxy: int, left: float, top: float, right: float, bottom: float
) -> bool:
    across = min(right, proxies.right[proxy]) - max(left, proxies.left[proxy])
    return min(across, min(bottom, proxies.bottom[proxy]) - max(top, proxies.top[proxy])) >= 0.0
