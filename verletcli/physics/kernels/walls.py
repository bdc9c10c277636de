"""Keeps everything inside a scene's walls, however hard it is pushed."""

from verletcli.physics.kernels.materials import pair_friction
from verletcli.physics.kernels.tables import GROUND, HUGE, Bodies, Nodes, State


def confine_points(state: State, nodes: Nodes, bodies: Bodies, body: int) -> None:
    friction = pair_friction(bodies, GROUND, body)
    left, top, right, bottom = state.left, state.top, state.right, state.bottom
    next_x, next_y, radii = nodes.next_x, nodes.next_y, nodes.radius
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        x, y, radius = next_x[node], next_y[node], radii[node]
        is_clear: bool = left + radius <= x <= right - radius
        is_clear = is_clear and top + radius <= y <= bottom - radius
        if (is_clear and nodes.floor_push[node] == 0.0) or nodes.inv_mass[node] == 0.0:
            continue
        # Coulomb: the floor takes back as much sliding as it has been pressed, in all the passes.
        nodes.floor_push[node] += max(y + radius - bottom, 0.0)
        old, most = nodes.floor_grip[node], nodes.floor_push[node] * friction
        nodes.floor_grip[node] = min(max(old + x - nodes.x[node], -most), most)
        x -= nodes.floor_grip[node] - old
        next_x[node] = min(max(x, left + radius), right - radius)
        next_y[node] = min(max(y, top + radius), bottom - radius)


def confine_solid(state: State, nodes: Nodes, solid: int) -> None:
    """Its contacts with the walls do the work. This removes the little that they let through."""
    x, y, radius = nodes.x[solid], nodes.y[solid], nodes.radius[solid]
    if state.left + radius <= x <= state.right - radius and (
        state.top + radius <= y <= state.bottom - radius
    ):
        return
    pieces, vertices, cos, sin = state.pieces, state.vertices, nodes.cos[solid], nodes.sin[solid]
    first, last = state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]
    left, top, right, bottom = HUGE, HUGE, -HUGE, -HUGE
    for v in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        dx = vertices.local_x[v] * cos - vertices.local_y[v] * sin
        dy = vertices.local_x[v] * sin + vertices.local_y[v] * cos
        radius = pieces.radius[vertices.piece[v]]
        left, top = min(left, dx - radius), min(top, dy - radius)
        right, bottom = max(right, dx + radius), max(bottom, dy + radius)
    nodes.x[solid] = min(max(x, state.left - left), state.right - right)
    nodes.y[solid] = min(max(y, state.top - top), state.bottom - bottom)
