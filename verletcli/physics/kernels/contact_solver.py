"""Contact and friction between solids, by Catto's sequential impulses with warm starting.

The normal n runs from solid a to solid b. Each point of a manifold has the constraint

    J = [-n, -cross(r_a, n), n, cross(r_b, n)]
    J v + s >= 0,  λ >= 0,  λ (J v + s) = 0

where s = max(gap - TOUCHING, 0) / h is the speed at which a speculative contact may still close. A
pass of projected Gauss-Seidel clamps the impulse accumulated over the substep:

    λ = max(λ - (J v + s) / K, 0),  v += M⁻¹ Jᵀ Δλ

Friction is Coulomb's, with one row for the manifold. Its J_t has the tangent perp(n) for n:

    λ_t = clamp(λ_t - (J_t v - belt) / K_t, ±friction (λ_1 + λ_2))

Each substep starts from the last one's impulses, so a few passes hold up a stack. There is no
Baumgarte term: `resolve_overlaps` corrects positions afterwards. Bounces are in restitution.py.
This file also mixes two bodies' materials, and keeps everything inside the scene's walls.
"""

from math import sqrt

from verletcli.physics.kernels.geometry import positive_part
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    UNSET,
    Bodies,
    Contacts,
    Nodes,
    SolverState,
)

# For a pair of which neither body sets its own.
_USUAL_FRICTION = 0.4
_USUAL_RESTITUTION = 0.2
# Solids may overlap this much, so that a resting contact is not lost and found again.
SLOP = 0.02
# The share of an overlap that a substep removes.
_OVERLAP_REMOVED = 0.3
# That share is at most this times h, since friction does not resist the correction, and short
# substeps would walk a stack apart.
_REMOVAL_RATE = 300.0
# The most pixels of overlap that are removed in a second.
MAX_REMOVAL_SPEED = 300.0
# The restitution threshold: an impact no faster than a fall of this many seconds does not bounce.
# That time is scaled by 1 - e, and a substep is added to it.
_SETTLING_TIME = 0.05
# Contacts are reordered only within runs of this many rows, which fit in a processor's cache.
_SCHEDULE_BLOCK = 1024


# Sequential impulses


def warm_start(contacts: Contacts, nodes: Nodes) -> None:
    """Applies the impulses that each contact ended the last substep with."""
    for index in range(contacts.queue_count):
        row = contacts.queue[index]
        first, second = contacts.impulse1[row], contacts.impulse2[row]
        if contacts.is_round[row]:
            _push_round(contacts, nodes, row, first, contacts.tangent_impulse[row])
        elif first + second > 0.0:
            apply_impulses(contacts, nodes, row, first, second, contacts.tangent_impulse[row])


def scale_impulses(contacts: Contacts, scale: float) -> None:
    """Keeps the forces of the warm start the same when the substep changes by that factor."""
    for row in range(contacts.count):
        contacts.impulse1[row] *= scale
        contacts.impulse2[row] *= scale
        contacts.tangent_impulse[row] *= scale


def solve_contacts(contacts: Contacts, nodes: Nodes) -> None:
    """One Gauss-Seidel pass over the active contacts."""
    for index in range(contacts.queue_count):
        solve_contact(contacts, nodes, contacts.queue[index])


def solve_contact(contacts: Contacts, nodes: Nodes, row: int) -> None:
    if contacts.is_round[row]:
        _solve_round(contacts, nodes, row)
    elif contacts.points[row] == 1:
        _solve_one_point(contacts, nodes, row)
    else:
        _solve_two_points(contacts, nodes, row)


def _solve_round(contacts: Contacts, nodes: Nodes, row: int) -> None:
    """Between two balls, the normal impulse turns neither, and so does not change the sliding."""
    a, b, old = contacts.a[row], contacts.b[row], contacts.impulse1[row]
    vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
    parting = vx * contacts.nx[row] + vy * contacts.ny[row] + contacts.speculative1[row]
    total = positive_part(old - parting * contacts.inv_determinant[row])
    contacts.impulse1[row], gripped = total, 0.0
    if contacts.friction[row] > 0.0:
        old_tangent, most = contacts.tangent_impulse[row], contacts.friction[row] * total
        tangent = old_tangent - sliding_speed(contacts, nodes, row) * contacts.tangent_mass[row]
        contacts.tangent_impulse[row] = tangent = min(max(tangent, -most), most)
        gripped = tangent - old_tangent
    _push_round(contacts, nodes, row, total - old, gripped)


def _push_round(contacts: Contacts, nodes: Nodes, row: int, normal: float, tangent: float) -> None:
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    x, y, inv_mass_a, inv_mass_b = nx * normal, ny * normal, nodes.inv_mass[a], nodes.inv_mass[b]
    vx_a, vy_a, vx_b, vy_b = nodes.vx[a], nodes.vy[a], nodes.vx[b], nodes.vy[b]
    if contacts.friction[row] > 0.0:
        x, y = x - ny * tangent, y + nx * tangent
        spin_a = nodes.spin[a] - contacts.tangent_lever_a[row] * nodes.inv_inertia[a] * tangent
        spin_b = nodes.spin[b] + contacts.tangent_lever_b[row] * nodes.inv_inertia[b] * tangent
        nodes.spin[a], nodes.spin[b] = spin_a, spin_b
    nodes.vx[a], nodes.vy[a] = vx_a - x * inv_mass_a, vy_a - y * inv_mass_a
    nodes.vx[b], nodes.vy[b] = vx_b + x * inv_mass_b, vy_b + y * inv_mass_b


def _solve_one_point(contacts: Contacts, nodes: Nodes, row: int) -> None:
    old, lever_a, lever_b = contacts.impulse1[row], contacts.lever1_a[row], contacts.lever1_b[row]
    # How fast it would close, beyond what it may, without this contact's impulse.
    parting = normal_speed(contacts, nodes, row, lever_a, lever_b)
    closing = contacts.k11[row] * old - parting - contacts.speculative1[row]
    if old == 0.0 and closing <= 0.0:
        return
    total = max(closing, 0.0) * contacts.inv_determinant[row]
    added = total - old
    _push_with_friction(contacts, nodes, row, total, added, lever_a * added, lever_b * added)
    contacts.impulse1[row] = total


def _solve_two_points(contacts: Contacts, nodes: Nodes, row: int) -> None:
    old1, old2 = contacts.impulse1[row], contacts.impulse2[row]
    parting = normal_speed(contacts, nodes, row, contacts.lever1_a[row], contacts.lever1_b[row])
    closing1 = contacts.k11[row] * old1 - parting - contacts.speculative1[row]
    closing1 += contacts.k12[row] * old2
    parting = normal_speed(contacts, nodes, row, contacts.lever2_a[row], contacts.lever2_b[row])
    closing2 = contacts.k12[row] * old1 + contacts.k22[row] * old2
    closing2 -= parting + contacts.speculative2[row]
    total1, total2 = block_impulses(contacts, row, closing1, closing2)
    first, second = total1 - old1, total2 - old2
    moment_a, moment_b = _moments(contacts, row, first, second)
    _push_with_friction(contacts, nodes, row, total1 + total2, first + second, moment_a, moment_b)
    contacts.impulse1[row], contacts.impulse2[row] = total1, total2


def block_impulses(
    contacts: Contacts, row: int, closing1: float, closing2: float
) -> tuple[float, float]:
    """The block solver: the least impulses, none pulling, that stop both points from closing.

    The two ends of a face are solved at once, since taken in turn they rock a stack over. As in
    Box2D, it tries each case of the 2 by 2 linear complementarity problem:

        K λ - closing >= 0,  λ >= 0,  λ · (K λ - closing) = 0
    """
    if contacts.points[row] == 1:
        return max(closing1, 0.0) * contacts.inv_determinant[row], 0.0
    k11, k12, k22 = contacts.k11[row], contacts.k12[row], contacts.k22[row]
    first = (k22 * closing1 - k12 * closing2) * contacts.inv_determinant[row]
    second = (k11 * closing2 - k12 * closing1) * contacts.inv_determinant[row]
    if first >= 0.0 and second >= 0.0:
        return first, second
    if closing1 > 0.0 and second < 0.0:
        return closing1 / k11, 0.0
    if closing2 > 0.0:
        return 0.0, closing2 / k22
    return 0.0, 0.0


def _push_with_friction(
    contacts: Contacts,
    nodes: Nodes,
    row: int,
    total: float,
    added: float,
    moment_a: float,
    moment_b: float,
) -> None:
    """Applies the `added` normal impulse and its moments, and the friction that `total` allows."""
    old, most = contacts.tangent_impulse[row], contacts.friction[row] * total
    tangent = _sticking_impulse(contacts, nodes, row, moment_a, moment_b) + old
    tangent = min(max(tangent, -most), most)
    _apply_to_velocities(contacts, nodes, row, added, tangent - old, moment_a, moment_b)
    contacts.tangent_impulse[row] = tangent


def friction_impulse(
    contacts: Contacts, nodes: Nodes, row: int, first: float, second: float
) -> float:
    """The impulse that would stop all sliding, once the given normal impulses have acted."""
    moment_a, moment_b = _moments(contacts, row, first, second)
    return _sticking_impulse(contacts, nodes, row, moment_a, moment_b)


def _sticking_impulse(
    contacts: Contacts, nodes: Nodes, row: int, moment_a: float, moment_b: float
) -> float:
    sliding = sliding_speed(contacts, nodes, row)
    sliding += moment_a * nodes.inv_inertia[contacts.a[row]] * contacts.tangent_lever_a[row]
    sliding += moment_b * nodes.inv_inertia[contacts.b[row]] * contacts.tangent_lever_b[row]
    return -sliding * contacts.tangent_mass[row]


def apply_impulses(
    contacts: Contacts, nodes: Nodes, row: int, first: float, second: float, tangent: float
) -> None:
    """Applies impulses at the two points and along the tangent: as given on b, opposite on a."""
    moment_a, moment_b = _moments(contacts, row, first, second)
    _apply_to_velocities(contacts, nodes, row, first + second, tangent, moment_a, moment_b)


def _moments(contacts: Contacts, row: int, first: float, second: float) -> tuple[float, float]:
    """The moments about a and about b of normal impulses at the two points."""
    moment_a = contacts.lever1_a[row] * first + contacts.lever2_a[row] * second
    return moment_a, contacts.lever1_b[row] * first + contacts.lever2_b[row] * second


def _apply_to_velocities(
    contacts: Contacts,
    nodes: Nodes,
    row: int,
    normal: float,
    tangent: float,
    moment_a: float,
    moment_b: float,
) -> None:
    """v += M⁻¹ Jᵀ λ. Everything is read before anything is written, so nothing is read twice."""
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    turn_a = (moment_a + contacts.tangent_lever_a[row] * tangent) * nodes.inv_inertia[a]
    turn_b = (moment_b + contacts.tangent_lever_b[row] * tangent) * nodes.inv_inertia[b]
    vx_a, vy_a = nodes.vx[a] - x * nodes.inv_mass[a], nodes.vy[a] - y * nodes.inv_mass[a]
    vx_b, vy_b = nodes.vx[b] + x * nodes.inv_mass[b], nodes.vy[b] + y * nodes.inv_mass[b]
    spin_a, spin_b = nodes.spin[a] - turn_a, nodes.spin[b] + turn_b
    nodes.vx[a], nodes.vy[a], nodes.spin[a] = vx_a, vy_a, spin_a
    nodes.vx[b], nodes.vy[b], nodes.spin[b] = vx_b, vy_b, spin_b


# Speeds at a contact


def normal_speed(
    contacts: Contacts, nodes: Nodes, row: int, lever_a: float, lever_b: float
) -> float:
    """J v at the point with those levers, which is positive while the solids part."""
    a, b = contacts.a[row], contacts.b[row]
    vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
    turning = nodes.spin[b] * lever_b - nodes.spin[a] * lever_a
    return vx * contacts.nx[row] + vy * contacts.ny[row] + turning


def sliding_speed(contacts: Contacts, nodes: Nodes, row: int) -> float:
    """J_t v - belt: how fast b's surface slides over a's."""
    a, b = contacts.a[row], contacts.b[row]
    vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
    turning = nodes.spin[b] * contacts.tangent_lever_b[row]
    turning -= nodes.spin[a] * contacts.tangent_lever_a[row]
    return vy * contacts.nx[row] - vx * contacts.ny[row] + turning - contacts.belt[row]


def closing_acceleration(contacts: Contacts, nodes: Nodes, row: int) -> float:
    """The acceleration with which free fall would close a contact's gap."""
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    on_a = nodes.free_fall_x[a] * nx + nodes.free_fall_y[a] * ny if nodes.inv_mass[a] > 0.0 else 0.0
    on_b = nodes.free_fall_x[b] * nx + nodes.free_fall_y[b] * ny if nodes.inv_mass[b] > 0.0 else 0.0
    return on_a - on_b


def landing(closing: float, gap: float, pull: float, h: float) -> tuple[float, float]:
    """The speed at which a gap shuts, and when in the substep. The speed is 0 if it does not.

        speed² = u² + 2 pull gap,  time = 2 gap / (u + speed)

    Here u is the closing speed as the substep starts.
    """
    # A Verlet velocity is the one half-way through the substep.
    start = closing - 0.5 * pull * h
    speed = sqrt(max(start * start + 2.0 * pull * gap, 0.0))
    if start + speed <= 0.0:
        return 0.0, 0.0
    return speed, min(2.0 * gap / (start + speed), h)


def settling_time(coefficient: float, h: float) -> float:
    """The restitution threshold, as the time of a fall that reaches that speed."""
    return h + (1.0 - coefficient) * _SETTLING_TIME


# Position correction


def resolve_overlaps(contacts: Contacts, nodes: Nodes, h: float) -> None:
    """Moves solids out of each other without giving them speed, in one Gauss-Seidel pass.

        C = gap + J Δq + SLOP >= 0

    It solves K λ = -share C with the block solver, and adds M⁻¹ Jᵀ λ to the predicted positions.
    """
    for index in range(contacts.queue_count):
        row = contacts.queue[index]
        a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
        dx = nodes.next_x[b] - nodes.x[b] - nodes.next_x[a] + nodes.x[a]
        dy = nodes.next_y[b] - nodes.y[b] - nodes.next_y[a] + nodes.y[a]
        opened = dx * nx + dy * ny + SLOP * contacts.grain[row]
        if contacts.is_round[row]:
            _part_round(contacts, nodes, row, -(contacts.gap1[row] + opened), h)
            continue
        turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
        turned = turn_b * contacts.lever1_b[row] - turn_a * contacts.lever1_a[row]
        overlap1 = overlap2 = -(contacts.gap1[row] + opened + turned)
        if contacts.points[row] == 2:
            turned = turn_b * contacts.lever2_b[row] - turn_a * contacts.lever2_a[row]
            overlap2 = -(contacts.gap2[row] + opened + turned)
        deepest = max(overlap1, overlap2)
        if deepest <= 0.0:
            continue
        share = removed_share(deepest, h, nodes.pixel)
        first, second = block_impulses(contacts, row, overlap1 * share, overlap2 * share)
        x, y = nx * (first + second), ny * (first + second)
        moment_a, moment_b = _moments(contacts, row, first, second)
        move_node(nodes, a, -x, -y, -moment_a)
        move_node(nodes, b, x, y, moment_b)


def _part_round(contacts: Contacts, nodes: Nodes, row: int, overlap: float, h: float) -> None:
    removed = positive_part(overlap) * min(_OVERLAP_REMOVED, _REMOVAL_RATE * h)
    push = min(removed, MAX_REMOVAL_SPEED * nodes.pixel * h) * contacts.inv_determinant[row]
    a, b, x, y = contacts.a[row], contacts.b[row], contacts.nx[row] * push, contacts.ny[row] * push
    inv_mass_a, inv_mass_b = nodes.inv_mass[a], nodes.inv_mass[b]
    nodes.next_x[a] -= x * inv_mass_a
    nodes.next_y[a] -= y * inv_mass_a
    nodes.next_x[b] += x * inv_mass_b
    nodes.next_y[b] += y * inv_mass_b


def removed_share(overlap: float, h: float, pixel: float) -> float:
    share = min(_OVERLAP_REMOVED, _REMOVAL_RATE * h)
    # Nearly every overlap is shallow, and need not wait for a division.
    if overlap < MAX_REMOVAL_SPEED * pixel * h:
        return share
    return min(share, MAX_REMOVAL_SPEED * pixel * h / overlap)


def move_node(nodes: Nodes, node: int, x: float, y: float, moment: float) -> None:
    """Applies a position-based impulse to a node's predicted position: q' += M⁻¹ (x, y, moment)."""
    nodes.next_x[node] += x * nodes.inv_mass[node]
    nodes.next_y[node] += y * nodes.inv_mass[node]
    nodes.next_angle[node] += moment * nodes.inv_inertia[node]


# The order of solving


def schedule_contacts(contacts: Contacts, nodes: Nodes, bodies: Bodies) -> None:
    """Orders the contacts for speed, in a way that gives the same bits as the order of their rows.

    Neighbouring rows share a solid, so each would have to wait for the one before. Contacts that
    share none can swap places without changing anything, and a processor works on several of those
    at once. So each gets the earliest level that comes after all the earlier contacts of its two
    solids, and a counting sort puts them in order of level.
    """
    levels = _find_levels(contacts, nodes, bodies)
    for level in range(levels):
        contacts.level_start[level + 1] += contacts.level_start[level]
    for row in range(contacts.count):
        level = contacts.level[row]
        contacts.schedule[contacts.level_start[level]] = row
        contacts.level_start[level] += 1


def _find_levels(contacts: Contacts, nodes: Nodes, bodies: Bodies) -> int:
    """Counts each level's contacts in the next level's `level_start`. Returns how many levels."""
    for solid in range(bodies.first_mesh):
        bodies.free_level[solid] = 0
    for level in range(contacts.count + 1):
        contacts.level_start[level] = 0
    lowest = levels = 0
    for row in range(contacts.count):
        if row & (_SCHEDULE_BLOCK - 1) == 0:
            lowest = levels
        a, b = contacts.a[row], contacts.b[row]
        level = max(lowest, bodies.free_level[a], bodies.free_level[b])
        contacts.level[row] = level
        contacts.level_start[level + 1] += 1
        levels = max(levels, level + 1)
        # No contact changes an immovable solid, so none need wait for another of its contacts.
        bodies.free_level[a] = level + 1 if nodes.inv_mass[a] + nodes.inv_inertia[a] > 0.0 else 0
        bodies.free_level[b] = level + 1 if nodes.inv_mass[b] + nodes.inv_inertia[b] > 0.0 else 0
    return levels


def queue_active_contacts(contacts: Contacts) -> None:
    queued = 0
    for index in range(contacts.count):
        row = contacts.schedule[index]
        contacts.queue[queued] = row
        queued += contacts.is_active[row] & ~contacts.is_coupled[row]
    contacts.queue_count = queued


# Materials


def pair_friction(bodies: Bodies, a: int, b: int) -> float:
    """The geometric mean of two bodies' frictions, or the only one that is set."""
    first, second = bodies.friction[a], bodies.friction[b]
    if first != UNSET and second != UNSET:
        return sqrt(first * second)
    return _USUAL_FRICTION if first == second else max(first, second)


def pair_restitution(bodies: Bodies, a: int, b: int) -> float:
    restitution = max(bodies.restitution[a], bodies.restitution[b])
    return _USUAL_RESTITUTION if restitution == UNSET else restitution


def pair_belt(state: SolverState, a: int, b: int) -> float:
    """The sliding speed that belts ask for. They face each other, so clockwise ones add up."""
    return 0.0 if state.follows_pointer else state.bodies.belt[a] + state.bodies.belt[b]


# The scene's walls, which nothing passes however hard it is pushed


def confine_points(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    """Clamps a mesh's or a fluid's predicted positions to the walls, with friction on the floor."""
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


def confine_members(state: SolverState, nodes: Nodes) -> None:
    """Moves back inside the walls any point that a mechanism has left outside, giving no speed."""
    mechanisms = state.mechanisms
    for index in range(mechanisms.first_member[mechanisms.count] if mechanisms.count else 0):
        node = state.pivots.members[index]
        if node >= state.bodies.first_mesh and nodes.inv_mass[node] > 0.0:
            x, y, radius = nodes.next_x[node], nodes.next_y[node], nodes.radius[node]
            nodes.next_x[node] = min(max(x, state.left + radius), state.right - radius)
            nodes.next_y[node] = min(max(y, state.top + radius), state.bottom - radius)
            nodes.x[node] += nodes.next_x[node] - x
            nodes.y[node] += nodes.next_y[node] - y


def confine_solid(state: SolverState, nodes: Nodes, solid: int) -> None:
    """Clamps a solid to the walls, to remove the little that its contacts let through.

    That would open a jointed solid's joints, so there it is a last resort, for the centre alone.
    """
    x, y, radius = nodes.x[solid], nodes.y[solid], nodes.radius[solid]
    if state.pivots.is_jointed[solid]:
        nodes.x[solid] = min(max(x, state.left), state.right)
        nodes.y[solid] = min(max(y, state.top), state.bottom)
        return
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
