"""Contact and friction between a mesh or a fluid and anything else.

These contacts are position-based, and are solved together with the links. Warm starting, which
solids use, would fling a light point far away under a heavy load.

A point on node a meets the place a share t of the way from node b to node c, which is on a link or,
with t = 0, on a piece. The normal n runs from there to the point. Over (x_a, θ_a, x_b, θ_b, x_c),
and with Δq = q' - q,

    J = [n, cross(r_a, n), -(1 - t) n, -cross(r_b, n), -t n]
    C = gap + J Δq >= 0
    λ = max(λ - C / K, 0),  q' += M⁻¹ Jᵀ Δλ

Coulomb friction has the same row with the tangent perp(n) for n:

    λ_t = clamp(λ_t - (J_t Δq - belt) / K_t, ±friction λ)
"""

from verletcli.physics.kernels.contact_solver import (
    MAX_REMOVAL_SPEED,
    move_node,
    pair_belt,
    pair_friction,
    pair_restitution,
)
from verletcli.physics.kernels.geometry import direction, is_ball, nearest_along
from verletcli.physics.kernels.internal_edges import faces_outward, hides_rim, nearest_on_surface
from verletcli.physics.kernels.mesh_constraints import is_knotted
from verletcli.physics.kernels.tables import UNSET, Bodies, Nodes, ParticleContacts, SolverState

# The restitution threshold: a slower impact than this, in pixels a second, does not bounce.
_SLOWEST_BOUNCE = 40.0
# Added to the speculative distance, in pixels, since links can jerk a light point suddenly.
PARTICLE_MARGIN = 1.0
# The least share of a link by which a contact counts as being from either end.
_LEAST_LEVER = 0.1


def find_particle_contacts(state: SolverState, contacts: ParticleContacts, nodes: Nodes) -> None:
    """Prepares the pairs that are within the speculative distance, and lists them as active."""
    pieces, vertices, links, bodies = state.pieces, state.vertices, state.links, state.bodies
    contacts.active_count = 0
    for row in range(contacts.count):
        a, vertex, proxy = (contacts.a[row], contacts.vertex[row], contacts.proxy[row])
        x, y, radius = nodes.x[a], nodes.y[a], nodes.radius[a]
        contacts.is_active[row] = 0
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
        if distance - radius >= 2.0 * travel + PARTICLE_MARGIN * state.pixel:
            continue
        if vertex >= 0 and _is_ghost(state, vertex, -nx, -ny):
            continue
        if bodies.asleep[nodes.body[a]] and bodies.asleep[nodes.body[b]]:
            continue
        # A crossing cannot be pushed apart, and trying would make the rope writhe for ever.
        is_in_itself: bool = (
            nodes.body[a] == nodes.body[b] and distance < radius + PARTICLE_MARGIN * state.pixel
        )
        if is_in_itself and is_knotted(nodes, bodies, nodes.body[a], a, min(b, c)):
            continue
        contacts.b[row], contacts.c[row], contacts.along[row] = (b, c, along)
        contacts.nx[row], contacts.ny[row] = nx, ny
        dx, dy = x - nodes.x[a], y - nodes.y[a]
        contacts.lever_a[row] = dx * ny - dy * nx
        contacts.tangent_lever_a[row] = dx * nx + dy * ny - radius
        dx, dy = x - nodes.x[b], y - nodes.y[b]
        contacts.lever_b[row] = dx * ny - dy * nx
        contacts.tangent_lever_b[row] = dx * nx + dy * ny - distance
        if _set_particle_contact_masses(contacts, nodes, row):
            # The joint solver removes an overlap by itself, and gives no speed in doing so.
            deepest = (
                0.0 if contacts.is_coupled[row] else -MAX_REMOVAL_SPEED * state.pixel * state.h
            )
            contacts.distance[row], contacts.is_active[row] = distance - radius, 1
            contacts.gap[row] = max(distance - radius, deepest)
            _set_materials(contacts, nodes, bodies, row, state.h)
            contacts.belt[row] = pair_belt(state, nodes.body[a], nodes.body[b]) * state.h
            contacts.active[contacts.active_count] = row
            contacts.active_count += 1


def solve_particle_contacts(contacts: ParticleContacts, nodes: Nodes) -> None:
    """One Gauss-Seidel pass over the active particle contacts that are not coupled."""
    for index in range(contacts.active_count):
        row = contacts.active[index]
        gap = contacts.gap[row] + _relative_move(contacts, nodes, row, False)
        old = contacts.impulse[row]
        if (gap >= 0.0 and old == 0.0) or contacts.is_coupled[row]:
            continue
        contacts.impulse[row] = max(old - gap * contacts.normal_mass[row], 0.0)
        _push_apart(contacts, nodes, row, contacts.impulse[row] - old, 0.0)
        if contacts.friction[row] > 0.0:
            old = contacts.tangent_impulse[row]
            most = contacts.friction[row] * contacts.impulse[row]
            tangent = old - _relative_move(contacts, nodes, row, True) * contacts.tangent_mass[row]
            contacts.tangent_impulse[row] = min(max(tangent, -most), most)
            _push_apart(contacts, nodes, row, 0.0, contacts.tangent_impulse[row] - old)


def _is_ghost(state: SolverState, vertex: int, nx: float, ny: float) -> bool:
    """Whether another piece hides a collision with that normal at a solid's vertex."""
    pieces, piece = state.pieces, state.vertices.piece[vertex]
    if is_ball(pieces, piece):
        return hides_rim(state.bodies, pieces, state.vertices, piece, nx, ny, 0.0, False)
    return pieces.has_internal_edges[piece] != 0 and not faces_outward(
        pieces, state.vertices, piece, vertex, nx, ny
    )


def _set_particle_contact_masses(contacts: ParticleContacts, nodes: Nodes, row: int) -> bool:
    """Sets 1 / K and 1 / K_t, and clears the impulses. Returns False if neither side can move."""
    a, b, c, along = (contacts.a[row], contacts.b[row], contacts.c[row], contacts.along[row])
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[c] * along * along
    inv_mass += nodes.inv_mass[b] * (1.0 - along) * (1.0 - along)
    if inv_mass < 1e-30:
        return False
    # Pressed close to its pinned end, a link is a lever that would fling the other end away.
    inv_mass = max(inv_mass, _LEAST_LEVER * _LEAST_LEVER * (nodes.inv_mass[b] + nodes.inv_mass[c]))
    lever_a, lever_b = contacts.lever_a[row], contacts.lever_b[row]
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    contacts.normal_mass[row] = 1.0 / (inv_mass + turning)
    lever_a, lever_b = (contacts.tangent_lever_a[row], contacts.tangent_lever_b[row])
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    contacts.tangent_mass[row] = 1.0 / (inv_mass + turning)
    contacts.impulse[row] = contacts.tangent_impulse[row] = 0.0
    return True


def _set_materials(
    contacts: ParticleContacts, nodes: Nodes, bodies: Bodies, row: int, h: float
) -> None:
    """Sets the friction, and restitution e if the contact bounces.

    A bounce replaces the gap by e J Δq, which is negative. The constraint then makes the two sides
    part by e times as far as they were going to close.
    """
    first, second = nodes.body[contacts.a[row]], nodes.body[contacts.b[row]]
    contacts.friction[row] = pair_friction(bodies, first, second)
    soft = max(first, second)
    if soft >= bodies.first_fluid:
        return
    # A slack mesh gives way rather than bounce, unless it asks to or is pinned fast.
    is_pinned: bool = nodes.inv_mass[contacts.b[row]] + nodes.inv_mass[contacts.c[row]] == 0.0
    if bodies.restitution[soft] != UNSET or (is_pinned and second == soft):
        opened = _relative_move(contacts, nodes, row, False)
        if contacts.gap[row] + opened < 0.0 and -opened > _SLOWEST_BOUNCE * nodes.pixel * h:
            contacts.gap[row] = opened * pair_restitution(bodies, first, second)


def _relative_move(contacts: ParticleContacts, nodes: Nodes, row: int, is_tangent: bool) -> float:
    """J Δq or J_t Δq - belt: the point's move in this substep, relative to what it touches."""
    a, b, c, along = (contacts.a[row], contacts.b[row], contacts.c[row], contacts.along[row])
    dx, dy = nodes.next_x[a] - nodes.x[a], nodes.next_y[a] - nodes.y[a]
    dx -= (nodes.next_x[b] - nodes.x[b]) * (1.0 - along) + (nodes.next_x[c] - nodes.x[c]) * along
    dy -= (nodes.next_y[b] - nodes.y[b]) * (1.0 - along) + (nodes.next_y[c] - nodes.y[c]) * along
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    if is_tangent:
        turned = turn_a * contacts.tangent_lever_a[row] - turn_b * contacts.tangent_lever_b[row]
        return dy * contacts.nx[row] - dx * contacts.ny[row] + turned - contacts.belt[row]
    turned = turn_a * contacts.lever_a[row] - turn_b * contacts.lever_b[row]
    return dx * contacts.nx[row] + dy * contacts.ny[row] + turned


def _push_apart(
    contacts: ParticleContacts, nodes: Nodes, row: int, normal: float, tangent: float
) -> None:
    nx, ny, along = (contacts.nx[row], contacts.ny[row], contacts.along[row])
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    moment_a = contacts.lever_a[row] * normal + contacts.tangent_lever_a[row] * tangent
    moment_b = contacts.lever_b[row] * normal + contacts.tangent_lever_b[row] * tangent
    move_node(nodes, contacts.a[row], x, y, moment_a)
    move_node(nodes, contacts.b[row], -x * (1.0 - along), -y * (1.0 - along), -moment_b)
    if along > 0.0:
        move_node(nodes, contacts.c[row], -x * along, -y * along, 0.0)
