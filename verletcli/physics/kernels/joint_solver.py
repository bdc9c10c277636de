"""Solves each mechanism's velocities: its joints directly, and all that they touch through them.

Every constraint is a row (joint_rows.py, contact_rows.py), with its Jacobian as the substep starts.
Rigid and elastic rows are direct, and go into one sparse factor (cholesky.py). Contacts, limits,
ropes, motors and dampers are bounded, and are reduced through that factor (complementarity.py). So
a contact with a light wheel has the effective mass of the cart on it.

A body that turns leaves its tangent, so a rigid row does not ask for J v = 0, which would lose
energy at each substep. It asks for the speed that closes the joint at the substep's end. That is
the SHAKE method, which keeps momentum and angular momentum exactly, and the energy level. What it
leaves open is closed by joint_correction.py, which changes no velocity.
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import (
    add_impulse,
    add_vectors,
    clear_vector,
    factorise,
    mass_product,
    members_of,
    reduce_row,
    reduced_speed,
    row_speed,
    set_triple,
    substitute_back,
    substitute_forward,
    triple,
)
from verletcli.physics.kernels.complementarity import solve_bounded, start_from_old_impulses
from verletcli.physics.kernels.contact_rows import (
    aim_contact_rows,
    keep_contact_impulses,
    write_contact_rows,
    write_particle_rows,
)
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.joint_loads import (
    break_overloaded,
    break_weakest,
    clear_joint_forces,
    has_outgrown,
    push_ends,
    raise_tensions,
    record_loads,
    sum_impulses,
    sway_inertia,
)
from verletcli.physics.kernels.joint_rows import write_joint_rows, write_sway_rows
from verletcli.physics.kernels.mesh_constraints import load_gravity
from verletcli.physics.kernels.tables import (
    CONTACT_ROW,
    ELASTIC_ROW,
    GROUND,
    HAND_ROW,
    HUGE,
    IDLE_ROW,
    LOWER_ROW,
    MOTOR_ROW,
    RIGID_ROW,
    ROPE_ROW,
    SHAKE_RATE,
    SPRING_ROW,
    SUSPENSION_ROW,
    SWAY_ROW,
    UPPER_ROW,
    Doubles,
    Joints,
    Mechanisms,
    Rows,
    SolverState,
)

# A rigid row's weight over its own effective mass. More would leave too few digits for the masses.
RIGIDITY = 1e9
# A bounded row's softness over its own K. It is far softer than a joint, so it is the one to give.
_SOFTNESS = 1e-7
# In pixels. A joint that is open by less is closed by its speed, as SHAKE has it.
CLOSED = 0.002
# SHAKE's correction may have this share of the motion's energy, which is a turn of 0.2 radians in a
# substep. Faster than that it could add energy, so there the motion loses some instead.
_MAX_CURVING = 0.01
# The most times that the correction is refined, and that a substep is solved again for a new load.
_MAX_SHAKES, _MAX_RETRIES = 4, 8
# The substeps stay short for about this many seconds after a quick sway, as another may follow.
_SWAY_MEMORY = 0.5
# A motor that seeks a goal plans to brake with this share of its strength, as it may have a load.
_BRAKING = 0.25
# A motor can lift this many times the weight of its whole island, at its farthest reach.
_STALL_WEIGHTS = 20.0
# A load that is let go suddenly pulls with twice its weight. Well past that it is a jerk, for which
# a chain has a damper that stops what it carries within this share of its `give`.
_JERK, _JERK_GIVE = 2.5, 0.01


# The stages of a substep


def record_starts(state: SolverState, mechanisms: Mechanisms) -> None:
    """Records the members' velocities with only the damping applied. Call before the kick."""
    nodes, kept = state.nodes, state.damping_factor
    if state.clock == state.step_began:
        clear_joint_forces(state, state.joints, nodes)
        _start_reels(state.joints, state.dt)
        state.quickest_sway *= _SWAY_MEMORY / (_SWAY_MEMORY + state.dt)
    for index in range(mechanisms.first_member[mechanisms.count] if mechanisms.count else 0):
        node = state.pivots.members[index]
        vx, vy, spin = nodes.vx[node] * kept, nodes.vy[node] * kept, nodes.spin[node] * kept
        set_triple(state.freedoms.start, node, vx, vy, spin)


def prepare_mechanisms(state: SolverState, mechanisms: Mechanisms) -> None:
    """Factors each mechanism and applies its springs. Call when the manifolds are found."""
    freedoms = state.freedoms
    for mechanism in range(mechanisms.count):
        clear_vector(state, mechanism, freedoms.free)
        clear_vector(state, mechanism, freedoms.seen)
        take_velocities(state, mechanism)
        _measure_speeds(state, mechanisms, mechanism)
        assemble(state, state.rows, mechanism)
        _apply_springs(state, state.rows, mechanism)
        add_vectors(state, mechanism, freedoms.free, freedoms.start, -1.0, freedoms.kick)
        give_velocities(state, mechanism, freedoms.free)


def solve_mechanisms(state: SolverState, mechanisms: Mechanisms) -> None:
    """Solves each mechanism. Call after the bounces, when the particle contacts are found."""
    rows = state.rows
    for mechanism in range(mechanisms.count):
        take_velocities(state, mechanism)
        retries = _MAX_RETRIES
        while True:
            _aim(state, rows, mechanism)
            _solve_velocities(state, rows, mechanism)
            if not break_overloaded(state, rows, mechanism):
                if retries == 0 or not _has_misjudged(state, rows, mechanism):
                    break
                raise_tensions(state, rows, mechanism)
                retries -= 1
            assemble(state, rows, mechanism)
        give_velocities(state, mechanism, state.freedoms.velocity)


def _has_misjudged(state: SolverState, rows: Rows, mechanism: int) -> bool:
    """Whether a load has grown so suddenly that the last solve must be done again for it.

    That is so if it has jerked a chain, or has set a joint swaying too fast for its tangent.
    """
    loads, h, velocity = state.loads, state.h, state.freedoms.velocity
    first, last = state.mechanisms.first_row[mechanism], state.mechanisms.joints_end[mechanism]
    for row in range(first, last):
        if rows.kind[row] == ELASTIC_ROW:
            jerk = _jerk_tension(state, rows.owner[row] - state.joints.count)
            if loads.tension[rows.owner[row]] <= jerk < -rows.impulse[row] / h:
                return True
    if not has_outgrown(state, rows, mechanism, loads.tension):
        return False
    write_joint_rows(state, state.later_rows, mechanism, velocity, h)
    for row in range(first, last):
        error = _curvature(state, rows, mechanism, row, velocity) - rows.curvature[row]
        if abs(error) * rows.size[row] * h > TOUCHING * state.pixel:
            return True
    return False


def solve_open_mechanisms(state: SolverState, mechanisms: Mechanisms) -> None:
    """Solves again those whose members a heap, a cloth or a liquid has since moved."""
    for mechanism in range(mechanisms.count):
        if mechanisms.is_open[mechanism]:
            take_velocities(state, mechanism)
            _solve_velocities(state, state.rows, mechanism)
            give_velocities(state, mechanism, state.freedoms.velocity)


def record_mechanisms(state: SolverState, mechanisms: Mechanisms) -> None:
    for mechanism in range(mechanisms.count):
        record_loads(state, state.rows, mechanism)
        break_weakest(state, state.joints, mechanism)
        for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
            if state.rows.kind[row] == MOTOR_ROW:
                speed = row_speed(state.rows, row, state.freedoms.velocity) + state.rows.drive[row]
                spend_work(state, state.rows, mechanism, row, speed, state.h)
        keep_contact_impulses(state, state.rows, mechanism)


# The members' velocities


def take_velocities(state: SolverState, mechanism: int) -> None:
    """Adds to the free velocities whatever has changed the nodes' own since they were last seen."""
    nodes, free, seen = state.nodes, state.freedoms.free, state.freedoms.seen
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = nodes.vx[node], nodes.vy[node], nodes.spin[node]
        if node >= state.bodies.first_mesh:
            vx = (nodes.next_x[node] - nodes.x[node]) / state.h
            vy = (nodes.next_y[node] - nodes.y[node]) / state.h
        free[3 * node] += vx - seen[3 * node]
        free[3 * node + 1] += vy - seen[3 * node + 1]
        free[3 * node + 2] += spin - seen[3 * node + 2]
        set_triple(seen, node, vx, vy, spin)


def give_velocities(state: SolverState, mechanism: int, velocity: Doubles) -> None:
    """Sets a solid's velocity, and a point's predicted position."""
    nodes = state.nodes
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = triple(velocity, node)
        set_triple(state.freedoms.seen, node, vx, vy, spin)
        if node < state.bodies.first_mesh:
            nodes.vx[node], nodes.vy[node], nodes.spin[node] = vx, vy, spin
        elif nodes.inv_mass[node] > 0.0:
            nodes.next_x[node] = nodes.x[node] + vx * state.h
            nodes.next_y[node] = nodes.y[node] + vy * state.h


def _measure_speeds(state: SolverState, mechanisms: Mechanisms, mechanism: int) -> None:
    nodes = state.nodes
    fastest: float = 0.0
    momentum: float = 0.0
    mass: float = 1e-300
    first, last = members_of(mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = triple(state.freedoms.free, node)
        speed = sqrt(vx * vx + vy * vy) + abs(spin) * nodes.radius[node]
        fastest = max(fastest, speed)
        if nodes.inv_mass[node] > 0.0:
            momentum += speed / nodes.inv_mass[node]
            mass += 1.0 / nodes.inv_mass[node]
    mechanisms.top_speed[mechanism], mechanisms.mean_speed[mechanism] = fastest, momentum / mass


# Assembling


def assemble(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Writes the rows of the joints and of the solids' contacts, factors and reduces them."""
    mechanisms, loads, first = state.mechanisms, state.loads, state.mechanisms.first_row[mechanism]
    write_joint_rows(state, rows, mechanism, state.freedoms.free, 0.0)
    last = mechanisms.joints_end[mechanism] = rows.count
    write_sway_rows(state, rows, mechanism, last, loads.tension)
    mechanisms.sway_end[mechanism] = rows.count
    for row in range(first, rows.count):
        kind = rows.kind[row]
        if kind == RIGID_ROW:
            rows.weight[row] = RIGIDITY / rows.free_inv_mass[row]
        elif kind == ELASTIC_ROW or kind == SUSPENSION_ROW:
            _weigh_elastic_row(state, rows, mechanism, row)
        elif kind == SWAY_ROW:
            rows.weight[row] = sway_inertia(rows, row, loads.tension[rows.owner[row]], state.h)
    factorise(state, rows, mechanism, rows.count)
    write_contact_rows(state, rows, state.contacts, mechanism)
    mechanisms.contacts_end[mechanism] = rows.count
    mechanisms.bounded_end[mechanism] = first
    mechanisms.entries_end[mechanism] = mechanisms.first_entry[mechanism]
    _reduce_bounded_rows(state, rows, mechanism, first)


def _weigh_elastic_row(state: SolverState, rows: Rows, mechanism: int, row: int) -> None:
    """A spring of stiffness k with a damper c gives λ = -h (k C + c J v), so its weight is h c.

    One that is too stiff for the substep gets more damping, up to the k h of implicit Euler. A
    chain's link has the stiffness at which its load stretches it by its `give`.
    """
    h, owner, joints, bodies = state.h, rows.owner[row], state.joints, state.bodies
    if rows.kind[row] == SUSPENSION_ROW:
        stiffness, damping = joints.stiffness[owner], joints.damping[owner]
    else:
        link = owner - joints.count
        chain = state.nodes.body[state.links.a[link]]
        give = bodies.give[chain] * max(state.links.rest[link], TOUCHING * state.pixel)
        stiffness, damping = bodies.chain_strength[chain] / give, 0.0
        if state.loads.tension[owner] > _jerk_tension(state, link):
            carried = state.islands.mass[bodies.island[chain]] - bodies.mass[chain]
            damping = carried * state.mechanisms.mean_speed[mechanism] / (_JERK_GIVE * give)
    quickness = stiffness * h * h * rows.free_inv_mass[row]
    weight = h * damping + stiffness * h * h * quickness / (1.0 + quickness)
    rows.weight[row] = min(weight, RIGIDITY / rows.free_inv_mass[row])
    # The share of its stretch that its spring would take back in a second.
    rows.recovery[row] = h * stiffness / weight if weight > 0.0 else 0.0


def _jerk_tension(state: SolverState, link: int) -> float:
    """The tension past which a link stops stretching. One that can tear stretches until it does."""
    bodies, chain = state.bodies, state.nodes.body[state.links.a[link]]
    return HUGE if bodies.tear[chain] > 0.0 else _JERK * bodies.chain_strength[chain]


def _reduce_bounded_rows(state: SolverState, rows: Rows, mechanism: int, first: int) -> None:
    """Lists and reduces the bounded rows from `first` on, but no limit that is out of reach."""
    mechanisms, entries, end = (
        state.mechanisms,
        state.entries,
        state.mechanisms.bounded_end[mechanism],
    )
    entries.count = mechanisms.entries_end[mechanism]
    reach = 2.0 * (mechanisms.top_speed[mechanism] * state.h + TOUCHING * state.pixel)
    for row in range(first, rows.count):
        kind, softness = rows.kind[row], rows.softness[row] + _SOFTNESS * rows.free_inv_mass[row]
        if kind < SPRING_ROW:
            continue
        if ROPE_ROW <= kind <= UPPER_ROW:
            if (rows.value[row] + min(rows.drive[row], 0.0) * state.h) * rows.size[row] > reach:
                continue
        elif kind == SPRING_ROW:
            drag = state.joints.damping[rows.owner[row]] * state.h
            if drag * rows.free_inv_mass[row] < 1e-15:
                continue
            softness += 1.0 / drag
        elif kind == MOTOR_ROW:
            rows.running[row] = row_speed(rows, row, state.freedoms.start) + rows.drive[row]
        rows.softness[row], rows.bounded[end] = softness, row
        end += 1
        reduce_row(state, rows, entries, row)
    mechanisms.bounded_end[mechanism], mechanisms.entries_end[mechanism] = end, entries.count


def _apply_springs(state: SolverState, rows: Rows, mechanism: int) -> None:
    """A spring is a force, λ = -h stiffness C. Its damper is a bounded row."""
    joints, loads, mechanisms, h = state.joints, state.loads, state.mechanisms, state.h
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        owner, impulse = rows.owner[row], 0.0
        if rows.kind[row] == SPRING_ROW:
            # A spring too stiff for the substep is softened, so that it cannot overshoot.
            stiffness = min(joints.stiffness[owner], 0.25 / (rows.free_inv_mass[row] * h * h))
            impulse = -stiffness * rows.value[row] * h
            share_a, share_b = _kick_share(state, rows.a[row]), _kick_share(state, rows.b[row])
            push_ends(
                rows, state.nodes, row, impulse * share_a, impulse * share_b, state.freedoms.free
            )
            impulse *= min(share_a, share_b)
        loads.earlier_x[owner] = rows.force_x[row] * impulse
        loads.earlier_y[owner] = rows.force_y[row] * impulse


def _kick_share(state: SolverState, node: int) -> float:
    """The share of a joint's force that a node takes in this substep.

    A step begins by taking back half a kick. Where the reaction was not known, that is still owed.
    """
    is_owed: bool = state.clock == state.step_began and not state.nodes.has_reaction[node]
    return 0.5 if is_owed and node != GROUND else 1.0


def _start_reels(joints: Joints, dt: float) -> None:
    """Spreads the board's change to a length over the step, so that a winch lifts smoothly.

    It winds only as fast as it also did in the last step, so a single change gives no speed.
    """
    for joint in range(joints.count):
        change, was = joints.length[joint] - joints.last_length[joint], joints.last_change[joint]
        joints.reel[joint] = min(max(change, min(was, 0.0)), max(was, 0.0)) / dt
        joints.last_change[joint] = change
        joints.last_length[joint] = joints.length[joint]


# The speeds that the rows ask for


def _aim(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Sets every row's target for J v, and each bounded row's bounds and first impulse."""
    mechanisms, freedoms = state.mechanisms, state.freedoms
    first, last = mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]
    for row in range(first, mechanisms.sway_end[mechanism]):
        if rows.weight[row] > 0.0:
            rows.target[row] = _straight_target(state, rows, row)
    # The motion along the joints' tangents, and the correction that bends it back onto them.
    tangent, curving = freedoms.velocity, freedoms.curving
    pull_to_targets(state, rows, mechanism, mechanisms.sway_end[mechanism], freedoms.free)
    substitute_back(state, mechanism, freedoms.change)
    add_vectors(state, mechanism, freedoms.free, freedoms.change, 1.0, tangent)
    share = _find_curving(state, rows, mechanism)
    for row in range(first, last):
        rows.curvature[row] *= share
        if rows.kind[row] == RIGID_ROW:
            # Taken from a motion, the targets of redundant rows agree, and strain nothing.
            rows.target[row] = row_speed(rows, row, tangent) + row_speed(rows, row, curving)
        elif rows.weight[row] > 0.0:
            rows.target[row] -= rows.curvature[row]
    aim_contact_rows(
        rows, state.contacts, mechanisms.sway_end[mechanism], mechanisms.contacts_end[mechanism]
    )
    rows.count = mechanisms.contacts_end[mechanism]
    write_particle_rows(state, rows, mechanism)
    mechanisms.rows_end[mechanism] = rows.count
    _reduce_bounded_rows(state, rows, mechanism, mechanisms.contacts_end[mechanism])
    for row in range(first, last):
        rows.impulse[row] = 0.0
    for index in range(first, mechanisms.bounded_end[mechanism]):
        _aim_bounded_row(state, rows, mechanism, rows.bounded[index])


def _straight_target(state: SolverState, rows: Rows, row: int) -> float:
    """A direct row's target, if nothing turned."""
    if rows.kind[row] == RIGID_ROW:
        return -rows.drive[row]
    if rows.kind[row] != SWAY_ROW:
        return -rows.drive[row] - rows.value[row] * rows.recovery[row]
    # Inertia that is new starts at rest, so that it brings no energy.
    old = sway_inertia(rows, row, state.loads.last_tension[rows.owner[row]], state.h)
    return row_speed(rows, row, state.freedoms.start) * min(old / rows.weight[row], 1.0)


def _find_curving(state: SolverState, rows: Rows, mechanism: int) -> float:
    """Finds how fast each row's value leaves its tangent, and the velocities that undo that.

    Those change the curve in turn, so it repeats. It returns the share of them that the mechanism
    may have, and scales them by that.
    """
    freedoms, share = state.freedoms, 1.0
    tangent, curving = freedoms.velocity, freedoms.curving
    allowed = _MAX_CURVING * mass_product(state, mechanism, tangent, tangent)
    allowed += mass_product(state, mechanism, freedoms.kick, freedoms.kick)
    clear_vector(state, mechanism, curving)
    for row in range(state.mechanisms.first_row[mechanism], state.mechanisms.joints_end[mechanism]):
        rows.curvature[row] = 0.0
    for _ in range(_MAX_SHAKES):
        add_vectors(state, mechanism, tangent, curving, 1.0, freedoms.change)
        most = _measure_curvatures(state, rows, mechanism, freedoms.change)
        clear_vector(state, mechanism, curving)
        for row in range(
            state.mechanisms.first_row[mechanism], state.mechanisms.joints_end[mechanism]
        ):
            if rows.weight[row] > 0.0:
                add_impulse(rows, row, -rows.weight[row] * rows.curvature[row], curving)
        substitute_forward(state, mechanism, curving)
        substitute_back(state, mechanism, curving)
        energy = mass_product(state, mechanism, curving, curving)
        if energy > allowed:
            share = sqrt(allowed / energy)
            add_vectors(state, mechanism, curving, curving, share - 1.0, curving)
        if energy > allowed or 2.0 * most * state.h < CLOSED * state.pixel:
            break
    return share


def _measure_curvatures(state: SolverState, rows: Rows, mechanism: int, velocity: Doubles) -> float:
    """Sets each row's curvature, and returns the most that this changes any, in pixels a second."""
    most: float = 0.0
    write_joint_rows(state, state.later_rows, mechanism, velocity, state.h)
    for row in range(state.mechanisms.first_row[mechanism], state.later_rows.count):
        curvature = _curvature(state, rows, mechanism, row, velocity)
        most = max(most, abs(curvature - rows.curvature[row]) * rows.size[row])
        rows.curvature[row] = curvature
    return most


def _curvature(
    state: SolverState, rows: Rows, mechanism: int, row: int, velocity: Doubles
) -> float:
    """(C' - C) / h less the row's speed, where C' is in the later rows for those velocities."""
    if rows.kind[row] == HAND_ROW or rows.kind[row] == IDLE_ROW:
        return 0.0
    change = state.later_rows.value[row] - rows.value[row]
    if rows.kind[row] == RIGID_ROW:
        # A loop is closed exactly, except at a dead point, where it needs its play.
        closed = (
            0.0 if state.mechanisms.has_loop[mechanism] else CLOSED * state.pixel / rows.size[row]
        )
        change += min(max(rows.value[row], -closed), closed)
    return change / state.h - row_speed(rows, row, velocity) - rows.drive[row]


def _aim_bounded_row(state: SolverState, rows: Rows, mechanism: int, row: int) -> None:
    joints, joint, kind, h = state.joints, rows.owner[row], rows.kind[row], state.h
    lower, upper = 0.0, HUGE
    if kind == CONTACT_ROW:
        # A point that only curves towards a surface, as one at a pin does, is not closing on it.
        rows.target[row] += min(row_speed(rows, row, state.freedoms.curving), 0.0)
    elif ROPE_ROW <= kind <= UPPER_ROW:
        room = max(rows.value[row], 0.0) / h
        # It may send back no more speed than came in, so that it never adds energy.
        coming = max(-row_speed(rows, row, state.freedoms.start) - rows.drive[row], 0.0)
        rows.target[row] = min(-room - rows.curvature[row], coming)
        rows.impulse[row] = _last_impulse(joints, joint, kind)
    elif kind == SPRING_ROW:
        rows.target[row], rows.impulse[row] = -rows.curvature[row], joints.main_impulse[joint]
        lower = -HUGE
    elif kind == MOTOR_ROW:
        strength = motor_strength(state, rows, mechanism, row)
        rows.target[row] = _motor_speed(joints, rows, row, strength, h) - rows.curvature[row]
        rows.impulse[row], lower, upper = joints.main_impulse[joint], -strength * h, strength * h
    elif kind == HAND_ROW:
        rows.target[row], lower, upper = (
            0.0,
            -joints.strength[joint] * h,
            joints.strength[joint] * h,
        )
    rows.target[row] -= rows.drive[row]
    rows.lower[row], rows.upper[row] = lower, upper


def _last_impulse(joints: Joints, joint: int, kind: int) -> float:
    if kind == LOWER_ROW:
        return joints.lower_impulse[joint]
    return joints.upper_impulse[joint] if kind == UPPER_ROW else joints.main_impulse[joint]


def motor_strength(state: SolverState, rows: Rows, mechanism: int, row: int) -> float:
    """Its `strength`, but no more than it needs unless it is blocked, so that it then stalls.

    That is enough to lift its island's weight many times over. It has more, to bring all of that to
    its speed in the longest substep, until it has done as much work as that takes. So a linkage at
    its dead point slows the motor, and is not flung. A brake does no work, and has no such limit.
    """
    joints, joint, reach = state.joints, rows.owner[row], rows.size[row]
    share = min(_kick_share(state, rows.a[row]), _kick_share(state, rows.b[row]))
    speed = _top_motor_speed(joints, joint) * reach
    if speed == 0.0:
        return joints.strength[joint] * share
    burst = max(speed - joints.spent[joint] / speed, 0.0) * SHAKE_RATE
    mass = state.islands.mass[state.mechanisms.island[mechanism]]
    stall = mass * (burst + _STALL_WEIGHTS * load_gravity(state)) * reach
    return min(joints.strength[joint] * share, stall)


def spend_work(
    state: SolverState, rows: Rows, mechanism: int, row: int, speed: float, time: float
) -> None:
    """Adds a motor's work at that speed to what it has spent, less its steady work in `time`."""
    joints, joint = state.joints, rows.owner[row]
    mass = max(state.islands.mass[state.mechanisms.island[mechanism]], 1e-300)
    steady = _STALL_WEIGHTS * load_gravity(state) * _top_motor_speed(joints, joint) * rows.size[row]
    work = rows.impulse[row] * speed / mass - steady * time
    joints.spent[joint] = max(joints.spent[joint] + work, 0.0)


def _top_motor_speed(joints: Joints, joint: int) -> float:
    seeks: bool = joints.goal[joint] < HUGE and joints.motor[joint] == 0.0
    return joints.usual_speed[joint] if seeks else abs(joints.motor[joint])


def _motor_speed(joints: Joints, rows: Rows, row: int, strength: float, h: float) -> float:
    """A motor's speed, which near a goal is at most sqrt(2 a distance).

    From that it can brake with the acceleration a = _BRAKING strength K.
    """
    joint = rows.owner[row]
    if joints.goal[joint] == HUGE:
        return joints.motor[joint]
    way = joints.goal[joint] - rows.value[row]
    braking = _BRAKING * strength * (rows.inv_mass[row] + rows.softness[row])
    most = min(_top_motor_speed(joints, joint), sqrt(2.0 * braking * abs(way)))
    return min(max(way / h, -most), most)


# Solving


def pull_to_targets(
    state: SolverState, rows: Rows, mechanism: int, last: int, velocity: Doubles
) -> None:
    """Sets the change to L⁻¹ Σ Jᵀ W (target - J velocity), over the direct rows before `last`."""
    change = state.freedoms.change
    clear_vector(state, mechanism, change)
    for row in range(state.mechanisms.first_row[mechanism], last):
        if rows.weight[row] > 0.0:
            lacking = rows.target[row] - row_speed(rows, row, velocity)
            add_impulse(rows, row, rows.weight[row] * lacking, change)
    substitute_forward(state, mechanism, change)


def speed_through_joints(state: SolverState, rows: Rows, row: int, velocity: Doubles) -> float:
    """A bounded row's J v once the direct rows are solved. Call after `pull_to_targets`."""
    return row_speed(rows, row, velocity) + reduced_speed(
        rows, state.entries, row, state.freedoms.change
    )


def _solve_velocities(state: SolverState, rows: Rows, mechanism: int) -> None:
    mechanisms, freedoms = state.mechanisms, state.freedoms
    first, last = mechanisms.first_row[mechanism], mechanisms.bounded_end[mechanism]
    pull_to_targets(state, rows, mechanism, mechanisms.sway_end[mechanism], freedoms.free)
    if last > first:
        for index in range(first, last):
            row = rows.bounded[index]
            rows.offset[row] = (
                speed_through_joints(state, rows, row, freedoms.free) - rows.target[row]
            )
        start_from_old_impulses(state, rows, mechanism, first, last)
        solve_bounded(state, rows, mechanism, first, last)
        add_vectors(state, mechanism, freedoms.change, freedoms.response, 1.0, freedoms.change)
    substitute_back(state, mechanism, freedoms.change)
    last = mechanisms.joints_end[mechanism]
    sum_impulses(state, rows, mechanism, last, freedoms.free, freedoms.change)
    add_vectors(state, mechanism, freedoms.free, freedoms.change, 1.0, freedoms.velocity)


def spring_rate(state: SolverState, joint: int) -> float:
    """The substeps a second that keep a spring's period true to 0.1%.

    Verlet's period is short by (ω h)² / 24, where ω² is at most the stiffness times the largest K.
    """
    joints, nodes = state.joints, state.nodes
    a, b = joints.a[joint], joints.b[joint]
    ax, ay = joints.local_ax[joint], joints.local_ay[joint]
    bx, by = joints.local_bx[joint], joints.local_by[joint]
    arm_a, arm_b = ax * ax + ay * ay, bx * bx + by * by
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    inv_mass += arm_a * nodes.inv_inertia[a] + arm_b * nodes.inv_inertia[b]
    return 7.0 * sqrt(joints.stiffness[joint] * inv_mass)
