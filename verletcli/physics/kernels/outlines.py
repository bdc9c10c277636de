"""Measures the outline of a solid or of a ring."""

from math import sqrt

from verletcli.physics.kernels.shapes import PI, is_ball, next_vertex
from verletcli.physics.kernels.surfaces import is_exposed
from verletcli.physics.kernels.tables import HUGE, Bodies, Nodes, State


def span_along(state: State, body: int, nx: float, ny: float) -> tuple[float, float]:
    """The least and the most that it reaches in a direction."""
    nodes, bodies, pieces, vertices = state.nodes, state.bodies, state.pieces, state.vertices
    least, most = HUGE, -HUGE
    if body >= bodies.first_mesh:
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            along, radius = nodes.x[node] * nx + nodes.y[node] * ny, nodes.radius[node]
            least, most = min(least, along - radius), max(most, along + radius)
        return least, most
    first, last = bodies.first_piece[body], bodies.first_piece[body + 1]
    for v in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        along, radius = vertices.x[v] * nx + vertices.y[v] * ny, pieces.radius[vertices.piece[v]]
        least, most = min(least, along - radius), max(most, along + radius)
    return least, most


def upright(state: State, x: float, y: float) -> tuple[float, float]:
    """In the frame whose y runs the way that gravity does."""
    return x * state.down_y - y * state.down_x, x * state.down_x + y * state.down_y


def tilted(state: State, across: float, down: float) -> tuple[float, float]:
    """Back from that frame."""
    return across * state.down_y + down * state.down_x, down * state.down_y - across * state.down_x


def sunken_part(state: State, body: int, level: float) -> tuple[float, float]:
    """Its area and the length of its outline that are deeper than `level`."""
    if body >= state.bodies.first_mesh:
        return _sunken_ring(state, state.nodes, state.bodies, body, level)
    if state.bodies.is_round[body]:
        _, depth = upright(state, state.nodes.x[body], state.nodes.y[body])
        return _sunken_ball(state.nodes.radius[body], depth - level)
    return _sunken_solid(state, body, level)


def _sunken_ball(radius: float, depth: float) -> tuple[float, float]:
    share = min(max(0.5 + depth / (2.0 * radius), 0.0), 1.0)
    # Close to a circular segment's share of the disc and of the rim, with no arcsine.
    bend = share * (1.0 - share) * (2.0 * share - 1.0)
    return PI * radius * radius * (share + 0.6 * bend), 2.0 * PI * radius * (share - bend)


def _sunken_solid(state: State, solid: int, level: float) -> tuple[float, float]:
    pieces, vertices = state.pieces, state.vertices
    area = length = 0.0
    for piece in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            x, y = upright(state, vertices.x[v], vertices.y[v])
            if is_ball(pieces, piece):
                disc, rim = _sunken_ball(pieces.radius[piece], y - level)
                area, length = area + disc, length + rim / 2.0
                continue
            after = next_vertex(pieces, piece, v)
            next_x, next_y = upright(state, vertices.x[after], vertices.y[after])
            share, depth = _sunken_edge(y - level, next_y - level)
            area += (x - next_x) * share * depth
            if not pieces.has_seams[piece]:
                length += vertices.length[v] * share
            elif is_exposed(vertices, v):
                length += (vertices.exposed_to[v] - vertices.exposed_from[v]) * share
    return abs(area) * state.bodies.area_share[solid], length


def _sunken_ring(
    state: State, nodes: Nodes, bodies: Bodies, ring: int, level: float
) -> tuple[float, float]:
    """It counts as having its full area, or a ring that the depths squeeze would stay there."""
    first, last = bodies.first_node[ring], bodies.first_node[ring + 1]
    _, first_y = upright(state, nodes.x[first], nodes.y[first])
    area = whole = length = 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        x, y = upright(state, nodes.x[node], nodes.y[node])
        next_x, next_y = upright(state, nodes.x[after], nodes.y[after])
        dx, dy = x - next_x, y - next_y
        share, depth = _sunken_edge(y - level, next_y - level)
        area += dx * share * depth
        whole += dx * ((y + next_y) / 2.0 - first_y)
        length += sqrt(dx * dx + dy * dy) * share
    return abs(bodies.full_area[ring]) * min(abs(area) / max(abs(whole), 1e-9), 1.0), length


def _sunken_edge(start: float, end: float) -> tuple[float, float]:
    """From the depths of its ends: the share of it that is sunken, and that part's mean depth."""
    deeper, shallower = max(start, end), min(start, end)
    if deeper <= 0.0:
        return 0.0, 0.0
    if shallower >= 0.0:
        return 1.0, (deeper + shallower) / 2.0
    return deeper / (deeper - shallower), deeper / 2.0
