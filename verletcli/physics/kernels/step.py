"""The substep loop, which moves solids, meshes and fluid together. Start reading at `_substep`.

A step is many short substeps of a few solver passes each, since a constraint's error falls with the
square of the substep. Joints and chains are solved directly, with all that touches them
(joint_solver.py). Other contacts between solids are iterated on velocities (contact_solver.py), and
other links, the fluid and particle contacts on predicted positions. `_solve` alternates those two
kinds, and converts between them.
"""

from math import sqrt

from verletcli.physics.kernels.broadphase import find_proxy_pairs
from verletcli.physics.kernels.contact_solver import (
    confine_members,
    confine_points,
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
    clear_events,
    record_contacts,
    record_fluid_contacts,
    record_particle_contacts,
    record_velocities,
    record_wall_contacts,
    update_sensors,
)
from verletcli.physics.kernels.fluid import move_fluid, set_sound_speeds
from verletcli.physics.kernels.geometry import TOUCHING, place_piece, update_rotation
from verletcli.physics.kernels.integrate import (
    accelerate_points,
    accelerate_solid,
    commit_points,
    commit_solid,
    corrections_to_velocities,
    exclude_bounces,
    find_free_fall,
    has_fallen_away,
    predict_points,
    predict_solids,
    record_applied_accelerations,
    record_free_point_velocities,
    record_free_solid_velocities,
)
from verletcli.physics.kernels.internal_edges import mark_internal_edges
from verletcli.physics.kernels.islands import find_islands
from verletcli.physics.kernels.joint_correction import correct_mechanisms
from verletcli.physics.kernels.joint_solver import (
    prepare_mechanisms,
    record_mechanisms,
    record_starts,
    solve_mechanisms,
    solve_open_mechanisms,
)
from verletcli.physics.kernels.mechanisms import find_mechanisms
from verletcli.physics.kernels.mesh_constraints import solve_mesh
from verletcli.physics.kernels.narrowphase import (
    find_manifolds,
    prepare_round_contact,
    reset_manifold_cache,
    update_manifold_cache,
)
from verletcli.physics.kernels.particle_contacts import (
    PARTICLE_MARGIN,
    find_particle_contacts,
    solve_particle_contacts,
)
from verletcli.physics.kernels.restitution import apply_restitution, link_contacts
from verletcli.physics.kernels.seepage import apply_lifts, find_lifts
from verletcli.physics.kernels.sweeps import (
    has_strayed,
    is_crowd,
    measure_crowd_travel,
    sweep_solids,
)
from verletcli.physics.kernels.tables import MAX_RATE, Bodies, Contacts, Nodes, SolverState

# Pixels added to each body's own travel under `isolate_islands`, where that cannot depend on the
# speed of anything else.
_ISOLATED_TRAVEL = 0.5
# There too, every body has this many passes over its particle contacts and its mechanism.
_ISOLATED_PASSES = 8
# With no air, what has fallen away speeds up for ever. It can only meet others that fall with it,
# so it counts as no faster than this many pixels a second.
_FALLEN_SPEED = 1500.0


def broad_phase(state: SolverState) -> bool:
    """Finds the pairs and islands for the next few substeps. Returns False if a table must grow."""
    nodes, bodies = state.nodes, state.bodies
    for solid in range(1, bodies.first_mesh):
        update_rotation(nodes, solid)
    state.drift, state.is_crowd = 0.0, 1 if is_crowd(state, bodies) else 0
    if state.proxies.count:
        if state.is_crowd:
            sweep_solids(state, nodes, bodies)
        else:
            _set_margins(state, nodes, bodies)
        for piece in range(state.pieces.count):
            place_piece(nodes, state.pieces, state.vertices, piece)
        state.are_pieces_placed = 1
        if not find_proxy_pairs(state):
            return False
        mark_internal_edges(state, bodies, state.pieces)
        _prepare_contacts(state, state.contacts, bodies)
        link_contacts(state.contacts, state.restitution)
        schedule_contacts(state.contacts, nodes, bodies)
    find_islands(state, nodes, bodies, state.islands)
    find_mechanisms(state, state.mechanisms, nodes)
    reset_manifold_cache(state.manifold_cache, bodies, state.islands)
    find_stacks(state, state.stacks, bodies, state.islands)
    if state.particles.count:
        set_sound_speeds(state, nodes, bodies)
    return True


def _set_margins(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    state.fastest = _top_speed(state, nodes, bodies) + state.gravity * state.dt
    state.aabb_margin = (
        min(1.25 * state.fastest * state.dt, 0.75 * state.smallest) + 2.0 * TOUCHING * state.pixel
    )
    travel = max(state.travel, state.fastest / MAX_RATE)
    state.aabb_margin = max(state.aabb_margin, min(1.5 * travel, 50.0 * state.pixel))
    if state.isolate_islands:
        _measure_travel(state, nodes, bodies)
    for body in range(bodies.count):
        bodies.aabb_margin[body] = (
            2.0 * bodies.travel[body] + PARTICLE_MARGIN * state.pixel
            if state.isolate_islands
            else state.aabb_margin
        )


def advance(state: SolverState, substeps: int) -> int:
    """Runs substeps until the pairs are stale or the events need room. Returns the number left."""
    while substeps > 0:
        substeps -= 1
        _substep(state, state.nodes, state.bodies, substeps == 0)
        state.time_left = substeps * state.h
        state.drift += state.travel
        is_stale: bool = (
            state.isolate_islands != 0 or state.drift + state.travel > state.aabb_margin
        )
        if state.is_crowd:
            is_stale = substeps > 0 and has_strayed(state, state.nodes, state.bodies)
        state.needs_pairs = 1 if is_stale else 0
        if state.needs_pairs or state.events.count + state.events.reserve > state.events.capacity:
            break
        if state.body_pairs.count + state.body_pairs.reserve > state.body_pairs.capacity:
            break
    return substeps


def _substep(state: SolverState, nodes: Nodes, bodies: Bodies, is_last: bool) -> None:
    """One substep. The step's last also records what `end_step` needs for its half kick."""
    # Forces change the velocities.
    if state.clock == state.step_began:
        clear_events(state, nodes)
    elif state.attraction != 0.0:
        find_free_fall(state, nodes, bodies.first_mesh)
    state.uncounted = 0.0
    if is_last:
        state.uncounted = 1.0 if state.clock == state.step_began else 0.5
        record_free_point_velocities(state, nodes)
    record_starts(state, state.mechanisms)
    for solid in range(1, bodies.first_mesh):
        if not bodies.asleep[solid] and nodes.inv_mass[solid] > 0.0:
            accelerate_solid(state, nodes, solid)
    for body in range(bodies.first_mesh, bodies.count):
        if not bodies.asleep[body]:
            accelerate_points(state, nodes, bodies, body)
    if is_last:
        record_free_solid_velocities(nodes, bodies.first_mesh)
        record_applied_accelerations(state, nodes, bodies.first_mesh)
    has_liquid: bool = state.particles.count > 0 and not bodies.asleep[bodies.first_fluid]
    if has_liquid:
        apply_lifts(state, nodes, bodies, state.immersions)

    # Contacts are found, and positions are predicted.
    for body in range(bodies.first_mesh, bodies.count):
        predict_points(state, nodes, bodies, body, is_last)
    if state.proxies.count:
        _measure_travel(state, nodes, bodies)
        _narrow_phase(state, nodes, bodies)
    prepare_mechanisms(state, state.mechanisms)
    if state.proxies.count:
        _bounce_and_warm_start(state, nodes, bodies, is_last)
    predict_solids(nodes, state.restitution, state.h)
    if has_liquid:
        move_fluid(state, nodes, bodies, state.particles)
    find_particle_contacts(state, state.particle_contacts, nodes)

    # The constraints correct those positions.
    if state.mechanisms.count:
        solve_mechanisms(state, state.mechanisms)
        predict_solids(nodes, state.restitution, state.h)
    _solve(state, nodes, bodies)
    record_mechanisms(state, state.mechanisms)
    resolve_overlaps(state.contacts, nodes, state.h)
    correct_mechanisms(state, state.mechanisms)
    if state.has_walls:
        confine_members(state, nodes)

    # The result is recorded, and then committed.
    _record_events(state, nodes, bodies)
    for solid in range(1, bodies.first_mesh):
        if not bodies.asleep[solid]:
            commit_solid(state, nodes, bodies, solid)
    for body in range(bodies.first_mesh, bodies.count):
        if not bodies.asleep[body]:
            commit_points(state, nodes, bodies, body)
    if has_liquid:
        find_lifts(state, nodes, bodies, state.immersions)
    state.clock += state.h


def _narrow_phase(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    pieces, vertices, contacts = state.pieces, state.vertices, state.contacts
    for piece in range(0 if state.are_pieces_placed else pieces.count):
        if not bodies.asleep[pieces.node[piece]]:
            place_piece(nodes, pieces, vertices, piece)
    state.are_pieces_placed = 0
    if state.manifold_cache.is_any:
        update_manifold_cache(state.manifold_cache, nodes, bodies)
    find_manifolds(state, contacts, nodes, bodies, pieces, vertices)
    queue_active_contacts(contacts)


def _bounce_and_warm_start(state: SolverState, nodes: Nodes, bodies: Bodies, is_last: bool) -> None:
    contacts = state.contacts
    if is_last:
        exclude_bounces(nodes, bodies.first_mesh, -1.0)
    apply_restitution(state, contacts, nodes, state.restitution)
    if is_last:
        exclude_bounces(nodes, bodies.first_mesh, 1.0)
    record_velocities(nodes, state.restitution)
    warm_start(contacts, nodes)
    if state.stacks.is_any:
        rescale_warm_start(state, state.stacks, nodes, bodies)


def _solve(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Runs the Gauss-Seidel passes over all that is in no mechanism, and the open mechanisms."""
    contacts, particle_contacts = state.contacts, state.particle_contacts
    restitution, h = state.restitution, state.h
    has_open: bool = False
    for mechanism in range(state.mechanisms.count):
        has_open = has_open or state.mechanisms.is_open[mechanism] != 0
    # With isolated islands, nothing far away may change a body's passes, so all get the same.
    is_mixed: bool = has_open or particle_contacts.active_count > 0 or state.isolate_islands != 0
    has_contacts: bool = contacts.queue_count > 0 or state.isolate_islands != 0
    passes = state.contact_passes if has_contacts or particle_contacts.active_count else 1
    passes = max(passes, _ISOLATED_PASSES) if state.isolate_islands else passes
    for mesh in range(bodies.first_mesh, bodies.first_fluid):
        passes = max(passes, 0 if bodies.is_chain[mesh] else bodies.passes[mesh])
    for left in range(passes, 0, -1):
        if has_contacts and left <= state.contact_passes:
            if is_mixed:
                corrections_to_velocities(nodes, restitution, h)
            if state.stacks.is_any and left == state.contact_passes:
                first_pass(contacts, state.stacks, nodes, bodies)
            else:
                solve_contacts(contacts, nodes)
            # By now the other constraints have pressed, so contacts converge under their load too.
            if state.has_heavy_islands and left == state.contact_passes - 1:
                converge_heavy_islands(state, contacts, bodies, state.islands)
            if is_mixed or left == 1:
                predict_solids(nodes, restitution, h)
        for mesh in range(bodies.first_mesh, bodies.first_fluid):
            if left <= bodies.passes[mesh] and not (bodies.asleep[mesh] or bodies.is_chain[mesh]):
                solve_mesh(state, nodes, bodies, mesh)
        if state.isolate_islands and left > _ISOLATED_PASSES:
            continue
        if (has_open or state.isolate_islands) and left > 1:
            _solve_open(state, nodes)
        solve_particle_contacts(particle_contacts, nodes)
        if state.has_walls:
            for body in range(bodies.first_mesh, bodies.count):
                if not bodies.is_chain[body]:
                    confine_points(state, nodes, bodies, body)
    if is_mixed:
        corrections_to_velocities(nodes, restitution, h)
    if is_mixed and has_contacts:
        # Contacts follow the links. A later substep corrects the error left in a link, but nothing
        # undoes a slip that friction should have stopped.
        solve_contacts(contacts, nodes)
    if has_open or (is_mixed and has_contacts):
        solve_open_mechanisms(state, state.mechanisms)
        predict_solids(nodes, restitution, h)


def _solve_open(state: SolverState, nodes: Nodes) -> None:
    corrections_to_velocities(nodes, state.restitution, state.h)
    solve_open_mechanisms(state, state.mechanisms)
    predict_solids(nodes, state.restitution, state.h)


def _record_events(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Records what touches what, for the board. Nothing here changes how anything moves."""
    record_contacts(state, state.contacts, nodes, bodies)
    record_particle_contacts(state, state.particle_contacts, nodes)
    if state.has_walls:
        for body in range(bodies.first_mesh, bodies.count):
            if not (bodies.asleep[body] or bodies.is_chain[body]):
                record_wall_contacts(state, nodes, bodies, body)
    if bodies.count - bodies.first_fluid > 1 and not bodies.asleep[bodies.first_fluid]:
        record_fluid_contacts(state, nodes, state.neighbours)
    update_sensors(state, nodes, bodies)
    for body in range(bodies.count):
        if not bodies.asleep[body]:
            bodies.moved_at[body], bodies.last_h[body] = state.clock, state.h


def _prepare_contacts(state: SolverState, contacts: Contacts, bodies: Bodies) -> None:
    """Sets what stays the same in each contact until the next broad phase."""
    most: float = 0.0
    grain = state.nodes.grain
    for row in range(contacts.count):
        contacts.friction[row] = pair_friction(bodies, contacts.a[row], contacts.b[row])
        contacts.restitution[row] = pair_restitution(bodies, contacts.a[row], contacts.b[row])
        contacts.belt[row] = pair_belt(state, contacts.a[row], contacts.b[row])
        contacts.grain[row] = min(grain[contacts.a[row]], grain[contacts.b[row]])
        most = max(most, contacts.restitution[row])
        prepare_round_contact(state, contacts, state.nodes, row)
    contacts.most_restitution = most


def _top_speed(state: SolverState, nodes: Nodes, bodies: Bodies) -> float:
    """A bound on the speed of any part of any body. A ball's spin moves none of its outline."""
    squared, fallen = 0.0, _FALLEN_SPEED * state.pixel
    for node in range(nodes.count):
        own = nodes.vx[node] * nodes.vx[node] + nodes.vy[node] * nodes.vy[node]
        if own > squared:
            is_lost: bool = has_fallen_away(state, nodes, node)
            squared = max(squared, min(own, fallen * fallen)) if is_lost else own
    rim: float = 0.0
    for solid in range(1, bodies.first_mesh):
        if not bodies.is_round[solid]:
            rim = max(rim, abs(nodes.spin[solid]) * nodes.radius[solid])
    return sqrt(squared) + rim


def _measure_travel(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Sets how far each body may move in this substep.

    Anything may be hit by the fastest body and so move as far, but for crowds and isolated islands.
    """
    if state.is_crowd:
        measure_crowd_travel(state, nodes, bodies)
        return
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
        bodies.travel[body] = (sqrt(squared) + rim) * state.h + _ISOLATED_TRAVEL * state.pixel
