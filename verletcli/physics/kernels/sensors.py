"""Finds what is inside each sensor. Each move is swept, so nothing can jump over a thin one."""

from verletcli.physics.kernels.hits import add_hit, still_touch
from verletcli.physics.kernels.materials import may_meet
from verletcli.physics.kernels.meetings import meeting_of
from verletcli.physics.kernels.rays import sweep_circle
from verletcli.physics.kernels.shapes import is_ball, nearest_on_piece
from verletcli.physics.kernels.tables import HUGE, Bodies, Nodes, Pieces, State, Vertices


def sense(state: State, nodes: Nodes, bodies: Bodies) -> None:
    """Call when the substep has been solved."""
    for sensor in range(1, bodies.first_mesh):
        if not bodies.is_sensor[sensor]:
            continue
        for body in range(1, bodies.count):
            if (bodies.asleep[sensor] and bodies.asleep[body]) or (
                body < sensor and bodies.is_sensor[body]
            ):
                continue
            if may_meet(bodies, state.excluded, sensor, body) and not _is_scenery(
                state, sensor, body
            ):
                _sense_body(state, nodes, bodies, sensor, body)


def _is_scenery(state: State, sensor: int, body: int) -> bool:
    """A fixed sensor ignores the floor that it stands on, but not a lift that runs into it."""
    nodes, bodies = state.nodes, state.bodies
    if not (bodies.fixed[sensor] and bodies.fixed[body]):
        return False
    speed = abs(nodes.vx[body] - nodes.vx[sensor]) + abs(nodes.vy[body] - nodes.vy[sensor])
    if speed > 0.0 or nodes.spin[body] != 0.0 or nodes.spin[sensor] != 0.0:
        return False
    touched_at = state.meetings.touched_at[meeting_of(bodies, sensor, body)]
    return not still_touch(bodies, sensor, body, touched_at, 0.0)


def _sense_body(state: State, nodes: Nodes, bodies: Bodies, sensor: int, body: int) -> None:
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        dx = nodes.next_x[node] - nodes.x[node] - (nodes.next_x[sensor] - nodes.x[sensor])
        dy = nodes.next_y[node] - nodes.y[node] - (nodes.next_y[sensor] - nodes.y[sensor])
        reach = nodes.radius[node] + nodes.radius[sensor] + abs(dx) + abs(dy)
        if max(abs(nodes.x[node] - nodes.x[sensor]), abs(nodes.y[node] - nodes.y[sensor])) > reach:
            continue
        for piece in range(bodies.first_piece[sensor], bodies.first_piece[sensor + 1]):
            if body < bodies.first_mesh:
                share = _sweep_solid(state, piece, body, dx, dy)
            else:
                x, y = nodes.x[node], nodes.y[node]
                share = sweep_circle(state, piece, x, y, nodes.radius[node], dx, dy)
            if share < HUGE:
                _note_inside(state, piece, node, dx, dy, share)
                return
    if bodies.first_mesh <= body < bodies.first_fluid:
        _sense_links(state, nodes, bodies, sensor, body)


def _sense_links(state: State, nodes: Nodes, bodies: Bodies, sensor: int, mesh: int) -> None:
    links = state.links
    for link in range(bodies.first_link[mesh], bodies.first_link[mesh + 1]):
        a, b = links.a[link], links.b[link]
        x, y, dx, dy = nodes.x[a], nodes.y[a], nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
        for piece in range(bodies.first_piece[sensor], bodies.first_piece[sensor + 1]):
            if (
                links.intact[link]
                and sweep_circle(state, piece, x, y, nodes.radius[a], dx, dy) < HUGE
            ):
                _note_inside(state, piece, a, nodes.next_x[a] - x, nodes.next_y[a] - y, 0.0)
                return


def _sweep_solid(state: State, piece: int, solid: int, dx: float, dy: float) -> float:
    pieces, vertices, least = state.pieces, state.vertices, HUGE
    for other in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        if is_ball(pieces, other):
            v = pieces.first_vertex[other]
            x, y, radius = vertices.x[v], vertices.y[v], pieces.radius[other]
            least = min(least, sweep_circle(state, piece, x, y, radius, dx, dy))
        elif is_ball(pieces, piece):
            v = pieces.first_vertex[piece]
            x, y, radius = vertices.x[v], vertices.y[v], pieces.radius[piece]
            least = min(least, sweep_circle(state, other, x, y, radius, -dx, -dy))
        else:
            start, end = _times_behind_edges(pieces, vertices, piece, other, dx, dy)
            other_start, other_end = _times_behind_edges(pieces, vertices, other, piece, -dx, -dy)
            if max(start, other_start) <= min(end, other_end):
                least = min(least, max(start, other_start))
    return least


def _times_behind_edges(
    pieces: Pieces, vertices: Vertices, piece: int, other: int, dx: float, dy: float
) -> tuple[float, float]:
    """The shares of the other's move between which no edge of `piece` separates them."""
    start, end = 0.0, 1.0
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        nx, ny, gap = vertices.nx[v], vertices.ny[v], HUGE
        for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
            gap = min(
                gap, (vertices.x[w] - vertices.x[v]) * nx + (vertices.y[w] - vertices.y[v]) * ny
            )
        opening = dx * nx + dy * ny
        if opening < -1e-12:
            start = max(start, -gap / opening)
        elif opening > 1e-12:
            end = min(end, -gap / opening)
        elif gap > 0.0:
            return 1.0, 0.0
    return start, end


def _note_inside(state: State, piece: int, node: int, dx: float, dy: float, share: float) -> None:
    nodes, bodies, sensor = state.nodes, state.bodies, state.pieces.node[piece]
    body, h = nodes.body[node], state.h
    meeting = meeting_of(bodies, sensor, body)
    if not still_touch(bodies, sensor, body, state.meetings.touched_at[meeting], 0.0):
        x, y = nodes.x[node] + dx * share, nodes.y[node] + dy * share
        nx, ny, away = nearest_on_piece(state.pieces, state.vertices, piece, x, y)
        x, y = x - nx * max(away, 0.0), y - ny * max(away, 0.0)
        speed = -(dx * nx + dy * ny) / h
        add_hit(state, min(sensor, body), max(sensor, body), x, y, speed, share * h)
    state.meetings.touched_at[meeting] = state.clock
