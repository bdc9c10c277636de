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
from verletcli.physics.kernels.tables import UNSET, Bodies, Nodes, ParticleContacts, SolverState

# A slower hit than this, in pixels a second, does not bounce.
SLOWEST_BOUNCE = 40.0
# Added to a touch's speculative distance, in pixels, since links can jerk a light point suddenly.
JERK = 1.0


def find_touches(state: SolverState, particle_contacts: ParticleContacts, nodes: Nodes) -> None:
    """Makes those that are within the speculative distance of touching the active ones."""
    pieces, vertices, links, bodies = state.pieces, state.vertices, state.links, state.bodies
    particle_contacts.active_count = 0
    for row in range(particle_contacts.count):
        a, vertex, proxy = (
            particle_contacts.a[row],
            particle_contacts.vertex[row],
            particle_contacts.proxy[row],
        )
        x, y, radius = nodes.x[a], nodes.y[a], nodes.radius[a]
        if vertex >= 0:
            x, y = vertices.x[vertex], vertices.y[vertex]
            radius = pieces.radius[vertices.piece[vertex]]
        if proxy < pieces.count:
            b, c, along = pieces.node[proxy], pieces.node[proxy], 0.0
            nx, ny, distance = nearest_on_surface(nodes, bodies, pieces, vertices, proxy, x, y)
        else:
            link = proxy - pieces.count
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
        particle_contacts.b[row], particle_contacts.c[row], particle_contacts.along[row] = (
            b,
            c,
            along,
        )
        particle_contacts.nx[row], particle_contacts.ny[row] = nx, ny
        dx, dy = x - nodes.x[a], y - nodes.y[a]
        particle_contacts.lever_a[row] = dx * ny - dy * nx
        particle_contacts.tangent_lever_a[row] = dx * nx + dy * ny - radius
        dx, dy = x - nodes.x[b], y - nodes.y[b]
        particle_contacts.lever_b[row] = dx * ny - dy * nx
        particle_contacts.tangent_lever_b[row] = dx * nx + dy * ny - distance
        if _set_touch_masses(particle_contacts, nodes, row):
            particle_contacts.gap[row] = max(distance - radius, -FASTEST_REMOVAL * state.h)
            _set_materials(particle_contacts, nodes, bodies, row, state.h)
            particle_contacts.belt[row] = pair_belt(state, nodes.body[a], nodes.body[b]) * state.h
            particle_contacts.active[particle_contacts.active_count] = row
            particle_contacts.active_count += 1


def _is_ghost(state: SolverState, vertex: int, nx: float, ny: float) -> bool:
    pieces, piece = state.pieces, state.vertices.piece[vertex]
    if is_ball(pieces, piece):
        return hides_rim(state.bodies, pieces, state.vertices, piece, nx, ny, 0.0)
    return pieces.has_internal_edges[piece] != 0 and not faces_outward(
        pieces, state.vertices, piece, vertex, nx, ny
    )


def _set_touch_masses(particle_contacts: ParticleContacts, nodes: Nodes, row: int) -> bool:
    """False if neither side can move."""
    a, b, c, along = (
        particle_contacts.a[row],
        particle_contacts.b[row],
        particle_contacts.c[row],
        particle_contacts.along[row],
    )
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[c] * along * along
    inv_mass += nodes.inv_mass[b] * (1.0 - along) * (1.0 - along)
    if inv_mass < 1e-30:
        return False
    lever_a, lever_b = particle_contacts.lever_a[row], particle_contacts.lever_b[row]
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    particle_contacts.normal_mass[row] = 1.0 / (inv_mass + turning)
    lever_a, lever_b = (
        particle_contacts.tangent_lever_a[row],
        particle_contacts.tangent_lever_b[row],
    )
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    particle_contacts.tangent_mass[row] = 1.0 / (inv_mass + turning)
    particle_contacts.impulse[row] = particle_contacts.tangent_impulse[row] = 0.0
    return True


def _set_materials(
    particle_contacts: ParticleContacts, nodes: Nodes, bodies: Bodies, row: int, h: float
) -> None:
    first, second = nodes.body[particle_contacts.a[row]], nodes.body[particle_contacts.b[row]]
    particle_contacts.friction[row] = pair_friction(bodies, first, second)
    soft = max(first, second)
    if soft >= bodies.first_fluid:
        return
    # A slack mesh gives way rather than bounce, unless it asks to or is pinned fast.
    is_pinned: bool = (
        nodes.inv_mass[particle_contacts.b[row]] + nodes.inv_mass[particle_contacts.c[row]] == 0.0
    )
    if bodies.restitution[soft] != UNSET or (is_pinned and second == soft):
        opened = _relative_move(particle_contacts, nodes, row, False)
        if particle_contacts.gap[row] + opened < 0.0 and -opened > SLOWEST_BOUNCE * h:
            particle_contacts.gap[row] = opened * pair_restitution(bodies, first, second)


def _relative_move(
    particle_contacts: ParticleContacts, nodes: Nodes, row: int, is_tangent: bool
) -> float:
    """How far the point is going in this substep, compared with what it touches."""
    a, b, c, along = (
        particle_contacts.a[row],
        particle_contacts.b[row],
        particle_contacts.c[row],
        particle_contacts.along[row],
    )
    dx, dy = nodes.next_x[a] - nodes.x[a], nodes.next_y[a] - nodes.y[a]
    dx -= (nodes.next_x[b] - nodes.x[b]) * (1.0 - along) + (nodes.next_x[c] - nodes.x[c]) * along
    dy -= (nodes.next_y[b] - nodes.y[b]) * (1.0 - along) + (nodes.next_y[c] - nodes.y[c]) * along
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    if is_tangent:
        turned = (
            turn_a * particle_contacts.tangent_lever_a[row]
            - turn_b * particle_contacts.tangent_lever_b[row]
        )
        return (
            dy * particle_contacts.nx[row]
            - dx * particle_contacts.ny[row]
            + turned
            - particle_contacts.belt[row]
        )
    turned = turn_a * particle_contacts.lever_a[row] - turn_b * particle_contacts.lever_b[row]
    return dx * particle_contacts.nx[row] + dy * particle_contacts.ny[row] + turned


def _push_apart(
    particle_contacts: ParticleContacts, nodes: Nodes, row: int, normal: float, tangent: float
) -> None:
    nx, ny, along = (
        particle_contacts.nx[row],
        particle_contacts.ny[row],
        particle_contacts.along[row],
    )
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    moment_a = (
        particle_contacts.lever_a[row] * normal + particle_contacts.tangent_lever_a[row] * tangent
    )
    moment_b = (
        particle_contacts.lever_b[row] * normal + particle_contacts.tangent_lever_b[row] * tangent
    )
    move_node(nodes, particle_contacts.a[row], x, y, moment_a)
    move_node(nodes, particle_contacts.b[row], -x * (1.0 - along), -y * (1.0 - along), -moment_b)
    if along > 0.0:
        move_node(nodes, particle_contacts.c[row], -x * along, -y * along, 0.0)


def solve_touches(particle_contacts: ParticleContacts, nodes: Nodes) -> None:
    for index in range(particle_contacts.active_count):
        row = particle_contacts.active[index]
        gap, old = (
            particle_contacts.gap[row] + _relative_move(particle_contacts, nodes, row, False),
            particle_contacts.impulse[row],
        )
        if gap >= 0.0 and old == 0.0:
            continue
        particle_contacts.impulse[row] = max(old - gap * particle_contacts.normal_mass[row], 0.0)
        _push_apart(particle_contacts, nodes, row, particle_contacts.impulse[row] - old, 0.0)
        if particle_contacts.friction[row] > 0.0:
            old, most = (
                particle_contacts.tangent_impulse[row],
                particle_contacts.friction[row] * particle_contacts.impulse[row],
            )
            tangent = (
                old
                - _relative_move(particle_contacts, nodes, row, True)
                * particle_contacts.tangent_mass[row]
            )
            particle_contacts.tangent_impulse[row] = min(max(tangent, -most), most)
            _push_apart(
                particle_contacts, nodes, row, 0.0, particle_contacts.tangent_impulse[row] - old
            )
