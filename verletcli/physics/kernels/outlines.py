"""Measures the outline of a solid or of a ring."""

from math import sqrt

from verletcli.physics.kernels.shapes import PI, is_ball, next_vertex, rounding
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
    radius = rounding(nodes, pieces, first)
    for v in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        along = vertices.x[v] * nx + vertices.y[v] * ny
        least, most = min(least, along - radius), max(most, along + radius)
    return least, most


def sunken_part(state: State, body: int, level: float, down: float) -> tuple[float, float]:
    """Its area and the length of its outline where y times `down` is more than `level`."""
    nodes, bodies = state.nodes, state.bodies
    if body >= bodies.first_mesh:
        return _sunken_ring(nodes, bodies, body, level, down)
    if is_ball(state.pieces, bodies.first_piece[body]):
        return _sunken_ball(nodes.radius[body], nodes.y[body] * down - level)
    return _sunken_polygon(state, body, level, down)


def _sunken_ball(radius: float, depth: float) -> tuple[float, float]:
    share = min(max(0.5 + depth / (2.0 * radius), 0.0), 1.0)
    # Close to a circular segment's share of the disc and of the rim, with no arcsine.
    bend = share * (1.0 - share) * (2.0 * share - 1.0)
    return PI * radius * radius * (share + 0.6 * bend), 2.0 * PI * radius * (share - bend)


def _sunken_polygon(state: State, solid: int, level: float, down: float) -> tuple[float, float]:
    pieces, vertices = state.pieces, state.vertices
    area = length = 0.0
    for piece in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            after = next_vertex(pieces, piece, v)
            share, depth = _sunken_edge(vertices.y[v], vertices.y[after], level, down)
            area += (vertices.x[v] - vertices.x[after]) * share * depth
            if not pieces.has_seams[piece]:
                length += vertices.length[v] * share
            elif is_exposed(vertices, v):
                length += (vertices.exposed_to[v] - vertices.exposed_from[v]) * share
    return abs(area), length


def _sunken_ring(
    nodes: Nodes, bodies: Bodies, ring: int, level: float, down: float
) -> tuple[float, float]:
    """It counts as having its full area, or a ring that the depths squeeze would stay there."""
    x, y, first, last = nodes.x, nodes.y, bodies.first_node[ring], bodies.first_node[ring + 1]
    area = whole = length = 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        dx, dy = x[node] - x[after], y[node] - y[after]
        share, depth = _sunken_edge(y[node], y[after], level, down)
        area += dx * share * depth
        whole += dx * ((y[node] + y[after]) / 2.0 - y[first])
        length += sqrt(dx * dx + dy * dy) * share
    return abs(bodies.full_area[ring]) * min(abs(area) / max(abs(whole), 1e-9), 1.0), length


def _sunken_edge(start_y: float, end_y: float, level: float, down: float) -> tuple[float, float]:
    """The share of it that is under the level, and that part's mean depth."""
    start, end = start_y * down - level, end_y * down - level
    deeper, shallower = max(start, end), min(start, end)
    if deeper <= 0.0:
        return 0.0, 0.0
    if shallower >= 0.0:
        return 1.0, (deeper + shallower) / 2.0
    return deeper / (deeper - shallower), deeper / 2.0
