"""The one substep loop, which moves solids, meshes and fluid together."""

from math import sqrt

from verletcli.physics.kernels.broadphase import pair_targets
from verletcli.physics.kernels.contact_solver import (
    confine_points,
    confine_solid,
    pair_belt,
    pair_friction,
    pair_restitution,
    queue_active_contacts,
    resolve_overlaps,
    schedule_contacts,
    solve_contacts,
    warm_start,
)
from verletcli.physics.kernels.convergence import (
    converge_heavy_islands,
    find_stacks,
    first_pass,
    rescale_warm_start,
)
from verletcli.physics.kernels.events import (
    clear_hits,
    note_contacts,
    note_touches,
    note_velocities,
    note_walls,
    sense,
)
from verletcli.physics.kernels.fluid import relax_fluid
from verletcli.physics.kernels.fluid_buoyancy import apply_lifts, find_lifts, set_firmness
from verletcli.physics.kernels.geometry import TOUCHING, place_piece, update_rotation
from verletcli.physics.kernels.integrate import (
    find_falls,
    leave_out,
    note_forces,
    note_point_velocities,
    note_solid_velocities,
)
from verletcli.physics.kernels.islands import find_islands
from verletcli.physics.kernels.joint_solver import finish_joints, prepare_joints, solve_joints
from verletcli.physics.kernels.mesh_constraints import (
    inflate,
    relax_links,
    resist_crushing,
    resist_folding,
    shake_links,
    tear_links,
)
from verletcli.physics.kernels.narrowphase import find_heaps, find_manifolds, track_heaps
from verletcli.physics.kernels.particle_contacts import JERK, find_touches, solve_touches
from verletcli.physics.kernels.restitution import apply_restitution
from verletcli.physics.kernels.substeps import JOINT_PASSES
from verletcli.physics.kernels.tables import Bodies, Contacts, Nodes, Restitution, SolverState

# Pixels a second. Nothing real on a board comes near it; it stops a violent drag from exploding.
FASTEST = 6000.0
# Radians a substep.
WIDEST_TURN = 0.5
# Pixels added to each body's own travel when that is all that is known of what may hit it.
LOCAL_TRAVEL = 0.5


def broad_phase(state: SolverState) -> bool:
    """Finds the pairs and islands for the next few substeps. False if a table must grow."""
    nodes, bodies = state.nodes, state.bodies
    for solid in range(1, bodies.first_mesh):
        update_rotation(nodes, solid)
    state.drift = 0.0
    if state.proxies.count:
        state.fastest = _top_speed(state, nodes, bodies) + state.gravity * state.dt
        state.aabb_margin = (
            min(1.25 * state.fastest * state.dt, 0.75 * state.smallest) + 2.0 * TOUCHING
        )
        state.aabb_margin = max(state.aabb_margin, min(1.5 * state.travel, 50.0))
        if state.isolate_islands:
            _measure_travel(state, nodes, bodies)
        for body in range(bodies.count):
            bodies.aabb_margin[body] = (
                2.0 * bodies.travel[body] + JERK if state.isolate_islands else state.aabb_margin
            )
        for piece in range(state.pieces.count):
            place_piece(nodes, state.pieces, state.vertices, piece)
        if not pair_targets(state):
            return False
        _mix_materials(state, state.contacts, bodies)
        schedule_contacts(state.contacts, nodes, bodies)
    find_islands(state, nodes, bodies, state.islands)
    find_heaps(state.manifold_cache, bodies, state.islands)
    find_stacks(state, state.stacks, bodies, state.islands)
    if state.particles.count:
        set_firmness(state, nodes, bodies)
    return True


def _mix_materials(state: SolverState, contacts: Contacts, bodies: Bodies) -> None:
    for row in range(contacts.count):
        contacts.friction[row] = pair_friction(bodies, contacts.a[row], contacts.b[row])
        contacts.restitution[row] = pair_restitution(bodies, contacts.a[row], contacts.b[row])
        contacts.belt[row] = pair_belt(state, contacts.a[row], contacts.b[row])


def advance(state: SolverState, substeps: int) -> int:
    """Runs substeps until the pairs are stale or the hits need room. Returns how many are left."""
    while substeps > 0:
        substeps -= 1
        _substep(state, state.nodes, state.bodies, substeps == 0)
        state.drift += state.travel
        state.needs_pairs = (
            1 if state.isolate_islands or state.drift + state.travel > state.aabb_margin else 0
        )
        if state.needs_pairs or state.events.count + state.events.reserve > state.events.capacity:
            break
    return substeps


def _substep(state: SolverState, nodes: Nodes, bodies: Bodies, is_last: bool) -> None:
    if state.clock == state.step_began:
        clear_hits(state, nodes)
    elif state.attraction != 0.0:
        find_falls(state, nodes, bodies.first_mesh)
    if is_last:
        note_point_velocities(state, nodes)
    for solid in range(1, bodies.first_mesh):
        if not bodies.asleep[solid] and nodes.inv_mass[solid] > 0.0:
            _accelerate_solid(state, nodes, solid)
    for body in range(bodies.first_mesh, bodies.count):
        if not bodies.asleep[body]:
            _accelerate_points(state, nodes, bodies, body)
    if is_last:
        note_solid_velocities(nodes, bodies.first_mesh)
    has_joints = prepare_joints(state, state.joints, nodes)
    if is_last:
        note_forces(state, nodes, bodies.first_mesh)
    has_liquid: bool = state.particles.count > 0 and not bodies.asleep[bodies.first_fluid]
    if has_liquid:
        apply_lifts(state, nodes, bodies, state.immersions)
    if state.proxies.count:
        _measure_travel(state, nodes, bodies)
        _narrow_phase(state, nodes, bodies, is_last)
    _predict_solids(nodes, state.restitution, state.h)
    for body in range(bodies.first_mesh, bodies.count):
        _predict_points(state, nodes, bodies, body, is_last)
    if has_liquid:
        relax_fluid(state, nodes, bodies, state.particles)
    find_touches(state, state.particle_contacts, nodes)
    _solve(state, nodes, bodies, has_joints)
    finish_joints(state, state.joints, nodes)
    resolve_overlaps(state.contacts, nodes, state.h)
    _report(state, nodes, bodies)
    for solid in range(1, bodies.first_mesh):
        if not bodies.asleep[solid]:
            _commit_solid(state, nodes, bodies, solid)
    for body in range(bodies.first_mesh, bodies.count):
        if not bodies.asleep[body]:
            _commit_points(state, nodes, bodies, body)
    if has_liquid:
        find_lifts(state, nodes, bodies, state.immersions)
    state.clock += state.h


def _report(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Notes what touches what, for the board. Nothing here changes how anything moves."""
    note_contacts(state, state.contacts, nodes, bodies)
    note_touches(state, state.particle_contacts, nodes)
    if state.has_walls:
        for body in range(bodies.first_mesh, bodies.count):
            if not bodies.asleep[body]:
                note_walls(state, nodes, bodies, body)
    if state.has_sensors:
        sense(state, nodes, bodies)
    for body in range(bodies.count):
        if not bodies.asleep[body]:
            bodies.moved_at[body], bodies.last_h[body] = state.clock, state.h


def _top_speed(state: SolverState, nodes: Nodes, bodies: Bodies) -> float:
    """Of any part of anything. A ball's spin moves none of its outline."""
    squared = 0.0
    for node in range(nodes.count):
        squared = max(squared, nodes.vx[node] * nodes.vx[node] + nodes.vy[node] * nodes.vy[node])
    rim: float = 0.0
    for solid in range(1, bodies.first_mesh):
        if not bodies.is_round[solid]:
            rim = max(rim, abs(nodes.spin[solid]) * nodes.radius[solid])
    return sqrt(squared) + rim


def _measure_travel(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Anything may be hit by the fastest body, unless each must ignore what is far from it."""
    if not state.isolate_islands:
        state.travel = _top_speed(state, nodes, bodies) * state.h
        for body in range(bodies.count):
            bodies.travel[body] = state.travel
        return
    for body in range(bodies.count):
        squared = rim = 0.0
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            vx, vy = nodes.vx[node], nodes.vy[node]
            squared = max(squared, vx * vx + vy * vy)
        if 0 < body < bodies.first_mesh and not bodies.is_round[body]:
            rim = abs(nodes.spin[body]) * nodes.radius[body]
        bodies.travel[body] = (sqrt(squared) + rim) * state.h + LOCAL_TRAVEL


def _accelerate_solid(state: SolverState, nodes: Nodes, solid: int) -> None:
    h, damping_factor = state.h, state.damping_factor
    vx = nodes.vx[solid] * damping_factor + (nodes.push_x[solid] + nodes.free_fall_x[solid]) * h
    vy = nodes.vy[solid] * damping_factor + (nodes.push_y[solid] + nodes.free_fall_y[solid]) * h
    spin = nodes.spin[solid] * damping_factor + nodes.push_spin[solid] * h
    nodes.vx[solid] = min(max(vx, -FASTEST), FASTEST)
    nodes.vy[solid] = min(max(vy, -FASTEST), FASTEST)
    nodes.spin[solid] = min(max(spin, -WIDEST_TURN / h), WIDEST_TURN / h)


def _accelerate_points(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    h, damping_factor, gravity_x, gravity_y = (
        state.h,
        state.damping_factor,
        state.gravity_x,
        state.gravity_y,
    )
    # A particle that crosses much of its smoothing radius in a substep lands inside a neighbour.
    fastest = FASTEST if body < bodies.first_fluid else min(0.45 * state.smoothing / h, FASTEST)
    all_vx, all_vy, push_x, push_y = nodes.vx, nodes.vy, nodes.push_x, nodes.push_y
    inv_mass = nodes.inv_mass
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        if inv_mass[node] > 0.0:
            vx = all_vx[node] * damping_factor + (push_x[node] + gravity_x) * h
            vy = all_vy[node] * damping_factor + (push_y[node] + gravity_y) * h
            all_vx[node] = fastest if vx > fastest else -fastest if vx < -fastest else vx
            all_vy[node] = fastest if vy > fastest else -fastest if vy < -fastest else vy
    if bodies.pressure[body] > 0.0:
        inflate(nodes, bodies, body, h)


def _narrow_phase(state: SolverState, nodes: Nodes, bodies: Bodies, is_last: bool) -> None:
    pieces, vertices, contacts = state.pieces, state.vertices, state.contacts
    for piece in range(pieces.count):
        if not bodies.asleep[pieces.node[piece]]:
            place_piece(nodes, pieces, vertices, piece)
    if state.manifold_cache.is_any:
        track_heaps(state.manifold_cache, nodes, bodies)
    find_manifolds(state, contacts, nodes, bodies, pieces, vertices)
    queue_active_contacts(contacts)
    if is_last:
        leave_out(nodes, bodies.first_mesh, -1.0)
    apply_restitution(state, contacts, nodes, state.restitution)
    if is_last:
        leave_out(nodes, bodies.first_mesh, 1.0)
    note_velocities(nodes, state.restitution)
    warm_start(contacts, nodes)
    if state.stacks.is_any:
        rescale_warm_start(state, state.stacks, nodes, bodies)


def _predict_solids(nodes: Nodes, restitution: Restitution, h: float) -> None:
    for solid in range(restitution.count):
        nodes.next_x[solid] = nodes.x[solid] + nodes.vx[solid] * h + restitution.shift_x[solid]
        nodes.next_y[solid] = nodes.y[solid] + nodes.vy[solid] * h + restitution.shift_y[solid]
        turn = nodes.spin[solid] * h + restitution.shift_angle[solid]
        nodes.next_angle[solid] = nodes.angle[solid] + turn


def _corrections_to_velocities(nodes: Nodes, restitution: Restitution, h: float) -> None:
    """Turns the position-based corrections to solids into velocity, which their contacts need."""
    for solid in range(restitution.count):
        x = nodes.x[solid] + nodes.vx[solid] * h + restitution.shift_x[solid]
        y = nodes.y[solid] + nodes.vy[solid] * h + restitution.shift_y[solid]
        angle = nodes.angle[solid] + (nodes.spin[solid] * h + restitution.shift_angle[solid])
        nodes.vx[solid] += (nodes.next_x[solid] - x) / h
        nodes.vy[solid] += (nodes.next_y[solid] - y) / h
        nodes.spin[solid] += (nodes.next_angle[solid] - angle) / h


def _predict_points(
    state: SolverState, nodes: Nodes, bodies: Bodies, body: int, is_last: bool
) -> None:
    x, y, vx, vy, next_x, next_y = nodes.x, nodes.y, nodes.vx, nodes.vy, nodes.next_x, nodes.next_y
    h = state.h
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        next_x[node] = x[node] + vx[node] * h
        next_y[node] = y[node] + vy[node] * h
    if state.has_walls:
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            nodes.floor_push[node] = nodes.floor_grip[node] = 0.0
    if bodies.has_soft_links[body]:
        for link in range(bodies.first_link[body], bodies.first_link[body + 1]):
            state.links.taken_back[link] = 0.0
    # Before relaxing, which would spread a yank evenly along the whole thread.
    if bodies.tear[body] > 0.0 and (is_last or not state.follows_pointer):
        first, last = bodies.first_link[body], bodies.first_link[body + 1]
        bodies.torn[body] += tear_links(next_x, next_y, state.links, first, last, bodies.tear[body])


def _solve(state: SolverState, nodes: Nodes, bodies: Bodies, has_joints: bool) -> None:
    """Solids' contacts use sequential impulses, and all else is position-based. They alternate."""
    contacts, particle_contacts, restitution, h = (
        state.contacts,
        state.particle_contacts,
        state.restitution,
        state.h,
    )
    # What is far away must not change the passes that a body gets, so all then get the same.
    is_coupled: bool = (
        has_joints or particle_contacts.active_count > 0 or state.isolate_islands != 0
    )
    has_contacts: bool = contacts.active_count > 0 or state.isolate_islands != 0
    passes = state.contact_passes if has_contacts or particle_contacts.active_count else 1
    passes = max(passes, JOINT_PASSES) if has_joints or state.isolate_islands else passes
    for mesh in range(bodies.first_mesh, bodies.first_fluid):
        passes = max(passes, bodies.passes[mesh])
    for left in range(passes, 0, -1):
        if has_contacts and left <= state.contact_passes:
            if is_coupled:
                _corrections_to_velocities(nodes, restitution, h)
            if state.stacks.is_any and left == state.contact_passes:
                first_pass(contacts, state.stacks, nodes, bodies)
            else:
                solve_contacts(contacts, nodes)
            # By now joints and touches have pressed, so the contacts converge under their load too.
            if state.has_heavy_islands and left == state.contact_passes - 1:
                converge_heavy_islands(state, contacts, bodies, state.islands)
            if is_coupled or left == 1:
                _predict_solids(nodes, restitution, h)
        for mesh in range(bodies.first_mesh, bodies.first_fluid):
            if left <= bodies.passes[mesh] and not bodies.asleep[mesh]:
                _relax_mesh(state, nodes, bodies, mesh)
        if state.isolate_islands and left > JOINT_PASSES:
            continue
        if has_joints:
            solve_joints(state.joints, nodes, h)
        solve_touches(particle_contacts, nodes)
        if state.has_walls:
            for body in range(bodies.first_mesh, bodies.count):
                confine_points(state, nodes, bodies, body)
    if is_coupled:
        _corrections_to_velocities(nodes, restitution, h)
    if is_coupled and has_contacts:
        # Contacts go last. What the others leave over they take back later, but a slip is for good.
        solve_contacts(contacts, nodes)
        _predict_solids(nodes, restitution, h)


def _relax_mesh(state: SolverState, nodes: Nodes, bodies: Bodies, mesh: int) -> None:
    first, last = bodies.first_link[mesh], bodies.first_link[mesh + 1]
    if bodies.chord[mesh] > 0.0:
        resist_folding(nodes, bodies, mesh)
    if bodies.uses_shake[mesh]:
        shake_links(nodes, state.links, first, last, state.h)
        if bodies.pressure[mesh] > 0.0:
            resist_crushing(nodes, bodies, mesh)
    else:
        relax_links(nodes.next_x, nodes.next_y, state.links, first, last)


def _commit_solid(state: SolverState, nodes: Nodes, bodies: Bodies, solid: int) -> None:
    nodes.x[solid], nodes.y[solid] = nodes.next_x[solid], nodes.next_y[solid]
    if nodes.angle[solid] != nodes.next_angle[solid]:
        nodes.angle[solid] = nodes.next_angle[solid]
        update_rotation(nodes, solid)
    if state.has_walls and not bodies.fixed[solid]:
        confine_solid(state, nodes, solid)


def _commit_points(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    x, y, vx, vy, next_x, next_y = nodes.x, nodes.y, nodes.vx, nodes.vy, nodes.next_x, nodes.next_y
    rate = 1.0 / state.h
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        vx[node], vy[node] = (next_x[node] - x[node]) * rate, (next_y[node] - y[node]) * rate
        x[node], y[node] = next_x[node], next_y[node]
