"""Contact between a mesh or a fluid and anything else.

It is position-based, and is solved together with the links. Warm starting, which solids use,
would fling a light point far away under a heavy load.
"""

from verletcli.physics.kernels.contact_solver import (
    FASTEST_REMOVAL,
    move_node,
    pair_belt,
    pair_friction,
    pair_restitution,
)
from verletcli.physics.kernels.geometry import direction, is_ball, nearest_along
from verletcli.physics.kernels.internal_edges import faces_outward, hides_rim, nearest_on_surface
from verletcli.physics.kernels.mesh_constraints import is_knotted
from verletcli.physics.kernels.tables import UNSET, Bodies, Nodes, State, Touches

# A slower hit than this, in pixels a second, does not bounce.
SLOWEST_BOUNCE = 40.0
# Added to a touch's speculative distance, in pixels, since links can jerk a light point suddenly.
JERK = 1.0


def find_touches(state: State, touches: Touches, nodes: Nodes) -> None:
    """Makes those that are within the speculative distance of touching the active ones."""
    pieces, vertices, links, bodies = state.pieces, state.vertices, state.links, state.bodies
    touches.active_count = 0
    for row in range(touches.count):
        a, vertex, target = touches.a[row], touches.vertex[row], touches.target[row]
        x, y, radius = nodes.x[a], nodes.y[a], nodes.radius[a]
        if vertex >= 0:
            x, y = vertices.x[vertex], vertices.y[vertex]
            radius = pieces.radius[vertices.piece[vertex]]
        if target < pieces.count:
            b, c, along = pieces.node[target], pieces.node[target], 0.0
            nx, ny, distance = nearest_on_surface(nodes, bodies, pieces, vertices, target, x, y)
        else:
            link = target - pieces.count
            if not links.intact[link]:
                continue
            b, c = links.a[link], links.b[link]
            bx, by, cx, cy = nodes.x[b], nodes.y[b], nodes.x[c], nodes.y[c]
            along = nearest_along(x, y, bx, by, cx, cy)
            nx, ny, distance = direction(x - bx - (cx - bx) * along, y - by - (cy - by) * along)
            distance -= nodes.radius[b] + (nodes.radius[c] - nodes.radius[b]) * along
        travel = max(bodies.travel[nodes.body[a]], bodies.travel[nodes.body[b]])
        if distance - radius >= 2.0 * travel + JERK:
            continue
        if vertex >= 0 and _is_ghost(state, vertex, -nx, -ny):
            continue
        if bodies.asleep[nodes.body[a]] and bodies.asleep[nodes.body[b]]:
            continue
        # A crossing cannot be pushed apart, and trying would make the rope writhe for ever.
        is_in_itself: bool = nodes.body[a] == nodes.body[b] and distance < radius + JERK
        if is_in_itself and is_knotted(nodes, bodies, nodes.body[a], a, min(b, c)):
            continue
        touches.b[row], touches.c[row], touches.along[row] = b, c, along
        touches.nx[row], touches.ny[row] = nx, ny
        dx, dy = x - nodes.x[a], y - nodes.y[a]
        touches.lever_a[row] = dx * ny - dy * nx
        touches.tangent_lever_a[row] = dx * nx + dy * ny - radius
        dx, dy = x - nodes.x[b], y - nodes.y[b]
        touches.lever_b[row] = dx * ny - dy * nx
        touches.tangent_lever_b[row] = dx * nx + dy * ny - distance
        if _set_touch_masses(touches, nodes, row):
            touches.gap[row] = max(distance - radius, -FASTEST_REMOVAL * state.h)
            _set_materials(touches, nodes, bodies, row, state.h)
            touches.belt[row] = pair_belt(state, nodes.body[a], nodes.body[b]) * state.h
            touches.active[touches.active_count] = row
            touches.active_count += 1


def _is_ghost(state: State, vertex: int, nx: float, ny: float) -> bool:
    pieces, piece = state.pieces, state.vertices.piece[vertex]
    if is_ball(pieces, piece):
        return hides_rim(state.bodies, pieces, state.vertices, piece, nx, ny, 0.0)
    return pieces.has_seams[piece] != 0 and not faces_outward(
        pieces, state.vertices, piece, vertex, nx, ny
    )


def _set_touch_masses(touches: Touches, nodes: Nodes, row: int) -> bool:
    """False if neither side can move."""
    a, b, c, along = touches.a[row], touches.b[row], touches.c[row], touches.along[row]
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[c] * along * along
    inv_mass += nodes.inv_mass[b] * (1.0 - along) * (1.0 - along)
    if inv_mass < 1e-30:
        return False
    lever_a, lever_b = touches.lever_a[row], touches.lever_b[row]
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    touches.normal_mass[row] = 1.0 / (inv_mass + turning)
    lever_a, lever_b = touches.tangent_lever_a[row], touches.tangent_lever_b[row]
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    touches.tangent_mass[row] = 1.0 / (inv_mass + turning)
    touches.impulse[row] = touches.tangent_impulse[row] = 0.0
    return True


def _set_materials(touches: Touches, nodes: Nodes, bodies: Bodies, row: int, h: float) -> None:
    first, second = nodes.body[touches.a[row]], nodes.body[touches.b[row]]
    touches.friction[row] = pair_friction(bodies, first, second)
    soft = max(first, second)
    if soft >= bodies.first_fluid:
        return
    # A slack mesh gives way rather than bounce, unless it asks to or is pinned fast.
    is_pinned: bool = nodes.inv_mass[touches.b[row]] + nodes.inv_mass[touches.c[row]] == 0.0
    if bodies.restitution[soft] != UNSET or (is_pinned and second == soft):
        opened = _relative_move(touches, nodes, row, False)
        if touches.gap[row] + opened < 0.0 and -opened > SLOWEST_BOUNCE * h:
            touches.gap[row] = opened * pair_restitution(bodies, first, second)


def _relative_move(touches: Touches, nodes: Nodes, row: int, is_tangent: bool) -> float:
    """How far the point is going in this substep, compared with what it touches."""
    a, b, c, along = touches.a[row], touches.b[row], touches.c[row], touches.along[row]
    dx, dy = nodes.next_x[a] - nodes.x[a], nodes.next_y[a] - nodes.y[a]
    dx -= (nodes.next_x[b] - nodes.x[b]) * (1.0 - along) + (nodes.next_x[c] - nodes.x[c]) * along
    dy -= (nodes.next_y[b] - nodes.y[b]) * (1.0 - along) + (nodes.next_y[c] - nodes.y[c]) * along
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    if is_tangent:
        turned = turn_a * touches.tangent_lever_a[row] - turn_b * touches.tangent_lever_b[row]
        return dy * touches.nx[row] - dx * touches.ny[row] + turned - touches.belt[row]
    turned = turn_a * touches.lever_a[row] - turn_b * touches.lever_b[row]
    return dx * touches.nx[row] + dy * touches.ny[row] + turned


def _push_apart(touches: Touches, nodes: Nodes, row: int, normal: float, tangent: float) -> None:
    nx, ny, along = touches.nx[row], touches.ny[row], touches.along[row]
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    moment_a = touches.lever_a[row] * normal + touches.tangent_lever_a[row] * tangent
    moment_b = touches.lever_b[row] * normal + touches.tangent_lever_b[row] * tangent
    move_node(nodes, touches.a[row], x, y, moment_a)
    move_node(nodes, touches.b[row], -x * (1.0 - along), -y * (1.0 - along), -moment_b)
    if along > 0.0:
        move_node(nodes, touches.c[row], -x * along, -y * along, 0.0)


def solve_touches(touches: Touches, nodes: Nodes) -> None:
    for index in range(touches.active_count):
        row = touches.active[index]
        gap, old = (
            touches.gap[row] + _relative_move(touches, nodes, row, False),
            touches.impulse[row],
        )
        if gap >= 0.0 and old == 0.0:
            continue
        touches.impulse[row] = max(old - gap * touches.normal_mass[row], 0.0)
        _push_apart(touches, nodes, row, touches.impulse[row] - old, 0.0)
        if touches.friction[row] > 0.0:
            old, most = touches.tangent_impulse[row], touches.friction[row] * touches.impulse[row]
            tangent = old - _relative_move(touches, nodes, row, True) * touches.tangent_mass[row]
            touches.tangent_impulse[row] = min(max(tangent, -most), most)
            _push_apart(touches, nodes, row, 0.0, touches.tangent_impulse[row] - old)
