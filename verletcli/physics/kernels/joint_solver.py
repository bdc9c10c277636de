"""The joints' constraints, with their motors, limits and breaking.

Joints are position-based. Each measures its error C at the predicted positions, but takes its
Jacobian from the start of the substep, as SHAKE does (see mesh_constraints.py), which keeps a
swing's energy. A Gauss-Seidel pass then corrects the two nodes:

    Δλ = -C / K,  q' += M⁻¹ Jᵀ Δλ

There is no warm start. A joint with bounds clamps the λ that it has accumulated over the substep.
Only the spring is different: it is a force, and acts on velocities.

Below, a joint's ends are p_a = x_a + r_a and p_b = x_b + r_b, and d = p_b - p_a. Most Jacobians are
made of two rows, that of d along a unit vector n and that of the angle φ = θ_a - θ_b:

    J(n) = [-n, -cross(r_a, n), n, cross(r_b, n)]
    K(n) = w_a + w_b + i_a cross(r_a, n)² + i_b cross(r_b, n)²

    J_φ = [0, 1, 0, -1]
    K_φ = i_a + i_b
"""

from math import sqrt

from verletcli.physics.kernels.contact_solver import move_node
from verletcli.physics.kernels.geometry import direction
from verletcli.physics.kernels.tables import (
    GEAR,
    HINGE,
    HUGE,
    MOUSE,
    PULLEY,
    ROD,
    ROPE,
    SLIDER,
    SPRING,
    UNUSED,
    WELD,
    WHEEL,
    Joints,
    Nodes,
    SolverState,
)

# A joint that is far apart closes no faster than this, in pixels a second.
_MAX_CLOSING_SPEED = 6000.0
# A motor that seeks a goal plans to brake with this share of its strength, as it may have a load.
_BRAKING = 0.25
# In radians or pixels. A motor that is farther than this from its target has been moved by the
# board.
_MAX_LAG = 0.05
# A joint that is far from its limits or its locked angle returns no faster, in radians a second.
_MAX_TURNING_SPEED = 100.0
# In radians. A gear that is jammed skips, and does not wind up without end.
_MAX_SLIP = 0.05
# A joint breaks by its force over this many seconds, so that the substep's length does not matter.
_BREAKING_SECONDS = 1.0 / 120.0


# The three stages of a substep


def prepare_joints(state: SolverState, joints: Joints, nodes: Nodes) -> bool:
    """Readies the joints and applies the springs. Returns whether any joint needs solving."""
    has_work: bool = False
    for row in range(joints.count):
        a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
        sleeps = state.bodies.asleep[nodes.body[a]] and state.bodies.asleep[nodes.body[b]]
        joints.awake[row] = 0
        # A sleeping joint keeps its last force.
        if state.clock == state.step_began and (joints.broken[row] or not sleeps):
            joints.force_x[row] = joints.force_y[row] = 0.0
        if kind == UNUSED or sleeps or nodes.inv_mass[a] + nodes.inv_mass[b] == 0.0:
            continue
        if not joints.broken[row]:
            _prepare_joint(state, joints, nodes, row)
            joints.awake[row], has_work = 1, has_work or kind != SPRING
    return has_work


def _prepare_joint(state: SolverState, joints: Joints, nodes: Nodes, row: int) -> None:
    kind = joints.kind[row]
    _rotate_arms(joints, nodes, row)
    joints.impulse_x[row] = joints.impulse_y[row] = 0.0
    _prepare_motor(joints, row, state.h)
    joints.total_impulse_x[row] = joints.total_impulse_y[row] = 0.0
    if kind == MOUSE:
        _prepare_mouse(state, joints, nodes, row)
    elif kind == SPRING:
        _apply_spring(joints, nodes, row, state.h)
    elif kind == WELD:
        _decouple_arms(joints, nodes, row)
    elif kind == SLIDER:
        _prepare_slider(joints, nodes, row)
        _decouple_arms(joints, nodes, row)
    elif kind == WHEEL:
        _prepare_slider(joints, nodes, row)


def solve_joints(joints: Joints, nodes: Nodes, h: float) -> None:
    """One Gauss-Seidel pass over the joints."""
    for row in range(joints.count):
        if not joints.awake[row] or joints.broken[row]:
            continue
        a, b = joints.a[row], joints.b[row]
        ax, ay, angle_a = nodes.next_x[a], nodes.next_y[a], nodes.next_angle[a]
        bx, by, angle_b = nodes.next_x[b], nodes.next_y[b], nodes.next_angle[b]
        _solve_joint(joints, nodes, row, h)
        if joints.breaks[row] < HUGE:
            # An impact loses only the impulse that breaks the joint, and carries on with the rest.
            total = _impulse_magnitude(joints, row)
            most = joints.breaks[row] * max(_BREAKING_SECONDS, h) * h
            if total > most:
                _scale_correction(nodes, a, ax, ay, angle_a, most / total)
                _scale_correction(nodes, b, bx, by, angle_b, most / total)
                joints.total_impulse_x[row] *= most / total
                joints.total_impulse_y[row] *= most / total
                joints.broken[row], joints.has_broken = 1.0, 1


def _solve_joint(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    kind = joints.kind[row]
    if kind == ROD:
        _solve_rod(joints, nodes, row, h)
    elif kind == ROPE:
        _solve_rope(joints, nodes, row, h)
    elif kind == HINGE:
        _solve_hinge(joints, nodes, row, h)
    elif kind == MOUSE:
        _solve_mouse(joints, nodes, row, h)
    elif kind == WELD:
        _solve_weld(joints, nodes, row, h)
    elif kind == SLIDER:
        _solve_slider(joints, nodes, row, h)
    elif kind == WHEEL:
        _solve_wheel(joints, nodes, row, h)
    elif kind == PULLEY:
        _solve_pulley(joints, nodes, row, h)
    elif kind == GEAR:
        _solve_gear(joints, nodes, row)
    elif kind != SPRING:
        joints.unsolved_kind = kind


def finish_joints(state: SolverState, joints: Joints, nodes: Nodes) -> None:
    """Adds up each joint's force, F = λ / h², and breaks those that are overloaded.

    The load is F through a low-pass filter: load += (|F| - load) min(h / _BREAKING_SECONDS, 1).
    """
    h = state.h
    for row in range(joints.count):
        if not joints.awake[row]:
            continue
        if joints.kind[row] == GEAR:
            _carry_slip(joints, nodes, row)
        joints.force_x[row] += joints.total_impulse_x[row] / (h * state.dt)
        joints.force_y[row] += joints.total_impulse_y[row] / (h * state.dt)
        if joints.breaks[row] < HUGE:
            force = _impulse_magnitude(joints, row) / (h * h)
            joints.load[row] += (force - joints.load[row]) * min(h / _BREAKING_SECONDS, 1.0)
            if joints.load[row] > joints.breaks[row]:
                joints.broken[row], joints.has_broken = 1.0, 1


def _impulse_magnitude(joints: Joints, row: int) -> float:
    x, y = joints.total_impulse_x[row], joints.total_impulse_y[row]
    return sqrt(x * x + y * y)


def _scale_correction(
    nodes: Nodes, node: int, x: float, y: float, angle: float, kept: float
) -> None:
    """Keeps only a share of a node's correction since its predicted position was (x, y, angle)."""
    nodes.next_x[node] = x + (nodes.next_x[node] - x) * kept
    nodes.next_y[node] = y + (nodes.next_y[node] - y) * kept
    nodes.next_angle[node] = angle + (nodes.next_angle[node] - angle) * kept


# Rod and rope


def _solve_rod(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A distance joint: C = |d'| - length = 0, with J(n) and n = d / |d|."""
    _solve_distance(joints, nodes, row, h, HUGE)


def _solve_rope(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A distance joint that only pulls: C = |d'| - length <= 0, with a rod's J and λ <= 0."""
    _solve_distance(joints, nodes, row, h, 0.0)


def _solve_distance(joints: Joints, nodes: Nodes, row: int, h: float, most_push: float) -> None:
    """Takes a Newton step along the old direction n, where n' is the predicted one.

        λ = min(λ - C / ((n · n') K(n)), most_push)

    If the joint has turned far within the substep, it corrects along n' instead.
    """
    dx, dy = _next_span(joints, nodes, row)
    new_nx, new_ny, length = direction(dx, dy)
    nx, ny, old_length = _span_of(joints, nodes, row)
    aligned = nx * new_nx + ny * new_ny
    if aligned < 0.9:
        nx, ny, aligned = new_nx, new_ny, 1.0
    goal = min(joints.length[row], old_length + _MAX_CLOSING_SPEED * h)
    goal = max(goal, old_length - _MAX_CLOSING_SPEED * h)
    old = joints.impulse_x[row]
    total = old - (length - goal) / (aligned * _inv_mass_along(joints, nodes, row, nx, ny))
    total = min(total, most_push)
    joints.impulse_x[row] = total
    _move_ends(joints, nodes, row, nx * (total - old), ny * (total - old))


# Spring


def _apply_spring(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A damped spring, as an impulse at the start of the substep.

    C = |d| - length,  J = J(d / |d|)
    P = (stiffness C + damping J v) h / (1 + damping h K),  v -= M⁻¹ Jᵀ P
    """
    a, b = joints.a[row], joints.b[row]
    nx, ny, length = _span_of(joints, nodes, row)
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    inv_mass = _inv_mass_along(joints, nodes, row, nx, ny)
    opening = (nodes.vx[b] - nodes.vx[a]) * nx + (nodes.vy[b] - nodes.vy[a]) * ny
    opening += nodes.spin[b] * lever_b - nodes.spin[a] * lever_a
    # A spring too stiff for the substep is softened, and damping is implicit, so neither can
    # overshoot.
    stiffness = min(joints.stiffness[row], 0.25 / (inv_mass * h * h))
    drag = joints.damping[row] * h
    impulse = stiffness * (length - joints.length[row]) * h + drag * opening
    impulse /= 1.0 + drag * inv_mass
    joints.total_impulse_x[row], joints.total_impulse_y[row] = nx * impulse * h, ny * impulse * h
    nodes.vx[a] += nx * impulse * nodes.inv_mass[a]
    nodes.vy[a] += ny * impulse * nodes.inv_mass[a]
    nodes.spin[a] += lever_a * impulse * nodes.inv_inertia[a]
    nodes.vx[b] -= nx * impulse * nodes.inv_mass[b]
    nodes.vy[b] -= ny * impulse * nodes.inv_mass[b]
    nodes.spin[b] -= lever_b * impulse * nodes.inv_inertia[b]


def spring_rate(joints: Joints, nodes: Nodes, row: int) -> float:
    """The substeps a second that keep a spring's period true to 0.1%.

    Verlet's period is short by (ω h)² / 24, where ω² is at most the stiffness times the largest K.
    """
    a, b = joints.a[row], joints.b[row]
    ax, ay = joints.local_ax[row], joints.local_ay[row]
    bx, by = joints.local_bx[row], joints.local_by[row]
    arm_a, arm_b = ax * ax + ay * ay, bx * bx + by * by
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    inv_mass += arm_a * nodes.inv_inertia[a] + arm_b * nodes.inv_inertia[b]
    return 7.0 * sqrt(joints.stiffness[row] * inv_mass)


# Hinge


def _solve_hinge(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A revolute joint: the point constraint C = d' = 0, with a motor and limits on the angle φ.

    Turning the bodies parts their ends, so the point constraint is solved again after each.
    """
    _solve_point_constraint(joints, nodes, row, h)
    if not (joints.strength[row] > 0.0 or _has_limits(joints, row)):
        return
    a, b, inv_inertia = joints.a[row], joints.b[row], _inv_inertia_about_pin(joints, nodes, row)
    if inv_inertia > 0.0 and joints.strength[row] > 0.0:
        _solve_angular_motor(joints, nodes, row, inv_inertia, h)
        _solve_point_constraint(joints, nodes, row, h)
    if inv_inertia > 0.0 and _has_limits(joints, row):
        before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
        moment = _limit_impulse(joints, row, before, after, inv_inertia, _MAX_TURNING_SPEED * h)
        if moment != 0.0:
            _turn_ends(joints, nodes, row, moment)
            _solve_point_constraint(joints, nodes, row, h)


def _inv_inertia_about_pin(joints: Joints, nodes: Nodes, row: int) -> float:
    """How far a unit moment turns a hinge once the pin has pulled back: the Schur complement.

        K_φ - gᵀ K⁻¹ g,  where g = J M⁻¹ J_φᵀ = -i_a perp(r_a) - i_b perp(r_b)

    J and K are the point constraint's.
    """
    turns_a, turns_b = nodes.inv_inertia[joints.a[row]], nodes.inv_inertia[joints.b[row]]
    dx = joints.arm_ay[row] * turns_a + joints.arm_by[row] * turns_b
    dy = -joints.arm_ax[row] * turns_a - joints.arm_bx[row] * turns_b
    x, y = _point_impulse(joints, nodes, row, dx, dy)
    return max(turns_a + turns_b + dx * x + dy * y, 1e-9 * (turns_a + turns_b))


# Weld


def _solve_weld(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Holds two bodies as one, by the angle lock and the point constraint C = d' = 0."""
    _solve_angle_lock(joints, nodes, row, h)
    _solve_point_constraint(joints, nodes, row, h)


def _decouple_arms(joints: Joints, nodes: Nodes, row: int) -> None:
    """Moves both ends alike, so that i_a r_a + i_b r_b = 0.

    While the bodies' angles are locked any anchor will do, and a force at this one turns them
    alike. The lock and the force then do not undo each other, so one pass solves both, as a block
    solver would.
    """
    turns_a, turns_b = nodes.inv_inertia[joints.a[row]], nodes.inv_inertia[joints.b[row]]
    if joints.locks[row] and turns_a + turns_b > 0.0:
        x = (joints.arm_ax[row] * turns_a + joints.arm_bx[row] * turns_b) / (turns_a + turns_b)
        y = (joints.arm_ay[row] * turns_a + joints.arm_by[row] * turns_b) / (turns_a + turns_b)
        joints.arm_ax[row] -= x
        joints.arm_ay[row] -= y
        joints.arm_bx[row] -= x
        joints.arm_by[row] -= y


def _solve_angle_lock(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """If the joint locks its angle: C = φ' - locked_angle = 0, with J_φ."""
    a, b, most = joints.a[row], joints.b[row], _MAX_TURNING_SPEED * h
    inv_inertia = nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if joints.locks[row] and inv_inertia > 0.0:
        before = nodes.angle[a] - nodes.angle[b]
        goal = min(max(joints.locked_angle[row], before - most), before + most)
        _turn_ends(
            joints, nodes, row, (goal - nodes.next_angle[a] + nodes.next_angle[b]) / inv_inertia
        )


# Slider


def _prepare_slider(joints: Joints, nodes: Nodes, row: int) -> None:
    """Measures end a along and across the axis, and moves end b under it, where the two press."""
    b, x, y = joints.b[row], joints.local_axis_x[row], joints.local_axis_y[row]
    ux, uy = x * nodes.cos[b] - y * nodes.sin[b], x * nodes.sin[b] + y * nodes.cos[b]
    nx, ny, apart = _span_of(joints, nodes, row)
    joints.axis_x[row], joints.axis_y[row] = ux, uy
    joints.along[row] = -(nx * ux + ny * uy) * apart
    joints.across[row] = (nx * uy - ny * ux) * apart
    joints.arm_bx[row] -= nx * apart
    joints.arm_by[row] -= ny * apart


def _solve_slider(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A prismatic joint: end a slides along an axis u that is fixed to b.

    Its motor and limits act on the travel s = u · (p_a - p_b), whose Jacobian is -J(u). It also has
    the angle lock, and the constraint of `_solve_point_on_line`.
    """
    _solve_angle_lock(joints, nodes, row, h)
    if joints.strength[row] > 0.0:
        ux, uy, after = joints.axis_x[row], joints.axis_y[row], _next_travel(joints, nodes, row)[0]
        inv_mass = _inv_mass_along(joints, nodes, row, ux, uy)
        impulse = _motor_impulse(joints, row, joints.along[row], after, inv_mass, h)
        _move_ends(joints, nodes, row, -ux * impulse, -uy * impulse)
    _solve_point_on_line(joints, nodes, row, h)


def _solve_point_on_line(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Keeps end a within the limits of its travel, and on the axis u.

        C = perp(u') · (p_a' - p_b') = 0,  J = -J(perp(u))

    End b has been moved under end a, so the lever in that Jacobian allows for the axis turning.
    """
    ux, uy, most = joints.axis_x[row], joints.axis_y[row], _MAX_CLOSING_SPEED * h
    if _has_limits(joints, row):
        after = _next_travel(joints, nodes, row)[0]
        inv_mass = _inv_mass_along(joints, nodes, row, ux, uy)
        impulse = _limit_impulse(joints, row, joints.along[row], after, inv_mass, most)
        _move_ends(joints, nodes, row, -ux * impulse, -uy * impulse)
    goal = min(max(0.0, joints.across[row] - most), joints.across[row] + most)
    off = _next_travel(joints, nodes, row)[1] - goal
    impulse = off / _inv_mass_along(joints, nodes, row, -uy, ux)
    _move_ends(joints, nodes, row, -uy * impulse, ux * impulse)


def _next_travel(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    """How far along the axis end a will be at the end of the substep, and how far off it."""
    dx, dy = _next_span(joints, nodes, row)
    ux, uy = _next_direction(nodes, joints.b[row], joints.axis_x[row], joints.axis_y[row])
    return joints.along[row] - dx * ux - dy * uy, joints.across[row] + dx * uy - dy * ux


# Wheel


def _solve_wheel(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A wheel joint: a slider with no angle lock, a spring on its travel, and a motor on φ."""
    inv_inertia = nodes.inv_inertia[joints.a[row]] + nodes.inv_inertia[joints.b[row]]
    if inv_inertia > 0.0 and joints.strength[row] > 0.0:
        _solve_angular_motor(joints, nodes, row, inv_inertia, h)
    _solve_suspension(joints, nodes, row, h)
    _solve_point_on_line(joints, nodes, row, h)


def _solve_suspension(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A soft constraint on the travel, C = s' with J = -J(u), as in XPBD.

    It is implicit, so the sag is true however it is damped. With k = stiffness h² and c = damping
    h, the accumulated pull P = -λ grows by

        ΔP = (k s' + c (s' - s) - P) / (1 + (k + c) K(u))
    """
    ux, uy, after = joints.axis_x[row], joints.axis_y[row], _next_travel(joints, nodes, row)[0]
    spring, damper = joints.stiffness[row] * h * h, joints.damping[row] * h
    lacking = spring * after + damper * (after - joints.along[row]) - joints.impulse_x[row]
    impulse = lacking / (1.0 + (spring + damper) * _inv_mass_along(joints, nodes, row, ux, uy))
    joints.impulse_x[row] += impulse
    _move_ends(joints, nodes, row, ux * impulse, uy * impulse)


# Pulley


def _solve_pulley(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """One rope, from end a over the fixed points g_a and g_b to end b. It only pulls.

        C = |g_a - p_a'| + |g_b - p_b'| + |g_b - g_a| - length <= 0
        J = -[n_a, cross(r_a, n_a), n_b, cross(r_b, n_b)]

    Each n points from an end to its pulley. The accumulated pull P = -λ becomes max(P + C / K, 0).
    """
    ax, ay, was_a, next_a = _pulley_side(joints, nodes, row, True)
    bx, by, was_b, next_b = _pulley_side(joints, nodes, row, False)
    inv_mass = _inv_mass_of_end(joints, nodes, row, True, ax, ay)
    inv_mass += _inv_mass_of_end(joints, nodes, row, False, bx, by)
    dx, dy = joints.over_bx[row] - joints.over_ax[row], joints.over_by[row] - joints.over_ay[row]
    # A rope that is wound in too far stops at the clearances, and does not fight them.
    hanging = joints.length[row] - direction(dx, dy)[2]
    hanging = max(hanging, joints.clearance_a[row] + joints.clearance_b[row])
    goal, old = max(hanging, was_a + was_b - _MAX_CLOSING_SPEED * h), joints.impulse_x[row]
    joints.impulse_x[row] = max(old + (next_a + next_b - goal) / inv_mass, 0.0)
    pull = joints.impulse_x[row] - old
    _pull_end(joints, nodes, row, True, ax * pull, ay * pull)
    _pull_end(joints, nodes, row, False, bx * pull, by * pull)
    joints.total_impulse_x[row] += ax * pull
    joints.total_impulse_y[row] += ay * pull
    _solve_clearance(joints, nodes, row, True)
    _solve_clearance(joints, nodes, row, False)


def _solve_clearance(joints: Joints, nodes: Nodes, row: int, is_a: bool) -> None:
    """Keeps an end from being hauled through its pulley: C = |g - p'| - clearance >= 0."""
    x, y, was, length = _pulley_side(joints, nodes, row, is_a)
    short = min(joints.clearance_a[row] if is_a else joints.clearance_b[row], was) - length
    inv_mass = _inv_mass_of_end(joints, nodes, row, is_a, x, y)
    if short > 0.0 and inv_mass > 0.0:
        _pull_end(joints, nodes, row, is_a, -x * short / inv_mass, -y * short / inv_mass)


def _pulley_side(
    joints: Joints, nodes: Nodes, row: int, is_a: bool
) -> tuple[float, float, float, float]:
    """The direction and distance from an end to its pulley, and the distance after the substep."""
    node, arm_x, arm_y = _end_of(joints, row, is_a)
    over_x = joints.over_ax[row] if is_a else joints.over_bx[row]
    over_y = joints.over_ay[row] if is_a else joints.over_by[row]
    nx, ny, was = direction(over_x - nodes.x[node] - arm_x, over_y - nodes.y[node] - arm_y)
    x, y = _next_end(nodes, node, arm_x, arm_y)
    ux, uy, length = direction(over_x - x, over_y - y)
    return nx, ny, was, length if ux * nx + uy * ny > 0.0 else -length


def _end_of(joints: Joints, row: int, is_a: bool) -> tuple[int, float, float]:
    if is_a:
        return joints.a[row], joints.arm_ax[row], joints.arm_ay[row]
    return joints.b[row], joints.arm_bx[row], joints.arm_by[row]


def _inv_mass_of_end(
    joints: Joints, nodes: Nodes, row: int, is_a: bool, nx: float, ny: float
) -> float:
    node, arm_x, arm_y = _end_of(joints, row, is_a)
    lever = arm_x * ny - arm_y * nx
    return nodes.inv_mass[node] + lever * lever * nodes.inv_inertia[node]


def _pull_end(joints: Joints, nodes: Nodes, row: int, is_a: bool, x: float, y: float) -> None:
    node, arm_x, arm_y = _end_of(joints, row, is_a)
    move_node(nodes, node, x, y, arm_x * y - arm_y * x)


# Gear


def _solve_gear(joints: Joints, nodes: Nodes, row: int) -> None:
    """A gear: b turns `ratio` times as far as a, the other way.

    C = slip + ratio (θ_a' - θ_a) + (θ_b' - θ_b) = 0
    J = [0, ratio, 0, 1],  K = ratio² i_a + i_b
    """
    a, b, ratio = joints.a[row], joints.b[row], joints.ratio[row]
    inv_inertia = ratio * ratio * nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia > 0.0:
        moment = -_gear_error(joints, nodes, row) / inv_inertia
        move_node(nodes, a, 0.0, 0.0, moment * ratio)
        move_node(nodes, b, 0.0, 0.0, moment)
        # Its force is that on a's teeth, which lie this far from its centre.
        nx, ny, apart = _span_of(joints, nodes, row)
        pitch_radius = max(apart * abs(ratio) / (1.0 + abs(ratio)), 1.0)
        joints.total_impulse_x[row] -= ny * moment * ratio / pitch_radius
        joints.total_impulse_y[row] += nx * moment * ratio / pitch_radius


def _carry_slip(joints: Joints, nodes: Nodes, row: int) -> None:
    """Carries the error that the passes left into the next substep, so that it never adds up."""
    joints.slip[row] = min(max(_gear_error(joints, nodes, row), -_MAX_SLIP), _MAX_SLIP)


def _gear_error(joints: Joints, nodes: Nodes, row: int) -> float:
    a, b = joints.a[row], joints.b[row]
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    return joints.slip[row] + joints.ratio[row] * turn_a + turn_b


# Mouse


def _prepare_mouse(state: SolverState, joints: Joints, nodes: Nodes, row: int) -> None:
    """Puts end a on the ground, a substep of the pointer's travel ahead of end b."""
    held = joints.b[row]
    joints.arm_ax[row] = nodes.x[held] + joints.arm_bx[row] + state.pointer_vx * state.h
    joints.arm_ay[row] = nodes.y[held] + joints.arm_by[row] + state.pointer_vy * state.h


def _solve_mouse(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """The mouse joint, by which the pointer pulls a body with a limited force.

    It is the point constraint C = d' = 0, with the accumulated |λ| at most strength h².
    """
    dx, dy = _next_span(joints, nodes, row)
    x, y = _point_impulse(joints, nodes, row, dx, dy)
    old_x, old_y = joints.impulse_x[row], joints.impulse_y[row]
    nx, ny, total = direction(old_x + x, old_y + y)
    total = min(total, joints.strength[row] * h * h)
    joints.impulse_x[row], joints.impulse_y[row] = nx * total, ny * total
    _move_ends(joints, nodes, row, nx * total - old_x, ny * total - old_y)


# Motors and limits
#
# These act on one coordinate of a joint, an angle or a travel, and return the Δλ to apply along it.
# `before` is its value as the substep starts, `after` is its predicted value, and `inv_mass` is its
# K.


def _prepare_motor(joints: Joints, row: int, h: float) -> None:
    """Clears the motor's and the limit's impulses.

    A motor that was too weak, or was held by a limit, drops its target and gives up the ground that
    it lost.
    """
    most = 0.999 * joints.strength[row] * h * h
    if abs(joints.motor_impulse[row]) >= most or joints.limit_impulse[row] != 0.0:
        joints.aim[row] = HUGE
    joints.is_aimed[row] = 0
    joints.motor_impulse[row] = joints.limit_impulse[row] = 0.0


def _solve_angular_motor(
    joints: Joints, nodes: Nodes, row: int, inv_inertia: float, h: float
) -> None:
    a, b = joints.a[row], joints.b[row]
    before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
    _turn_ends(joints, nodes, row, _motor_impulse(joints, row, before, after, inv_inertia, h))


def _motor_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, h: float
) -> float:
    """A motor: C = after - target, and λ = clamp(λ - C / K, ±strength h²)."""
    if not joints.is_aimed[row]:
        joints.aim[row] = _next_motor_target(joints, row, before, inv_mass, h)
        joints.is_aimed[row] = 1
    old, most = joints.motor_impulse[row], joints.strength[row] * h * h
    joints.motor_impulse[row] = min(max(old + (joints.aim[row] - after) / inv_mass, -most), most)
    return joints.motor_impulse[row] - old


def _next_motor_target(joints: Joints, row: int, before: float, inv_mass: float, h: float) -> float:
    """Where a motor should be after this substep: speed h further on, or that much nearer its goal.

    Near a goal the speed is at most sqrt(2 a distance), from which it can brake with the
    acceleration a = _BRAKING strength K.
    """
    speed, goal = joints.motor[row], joints.goal[row]
    if goal == HUGE:
        # It counts from its last target, so that what the passes leave undone never adds up.
        is_on_course: bool = -_MAX_LAG < joints.aim[row] - before < _MAX_LAG
        return (joints.aim[row] if is_on_course else before) + speed * h
    speed = joints.usual_speed[row] if speed == 0.0 else max(speed, -speed)
    way = max(goal - before, before - goal)
    most = min(speed, sqrt(2.0 * _BRAKING * joints.strength[row] * inv_mass * way)) * h
    return min(max(goal, before - most), before + most)


def _has_limits(joints: Joints, row: int) -> bool:
    return joints.lower[row] > -HUGE or joints.upper[row] < HUGE


def _limit_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, longest_move: float
) -> float:
    """A limit: lower <= after <= upper.

        free = after - λ K,  λ = (clamp(free, lower, upper) - free) / K

    A joint that is far outside its limits returns by no more than `longest_move`.
    """
    lower = min(joints.lower[row], before + longest_move)
    upper = max(joints.upper[row], before - longest_move)
    old = joints.limit_impulse[row]
    free = after - old * inv_mass
    joints.limit_impulse[row] = (min(max(free, lower), upper) - free) / inv_mass
    return joints.limit_impulse[row] - old


# What all the joints share


def _solve_point_constraint(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Brings the two ends together, C = d' = 0, no faster than _MAX_CLOSING_SPEED."""
    dx, dy = _next_span(joints, nodes, row)
    x, y = _point_impulse(joints, nodes, row, dx, dy)
    share = min(_MAX_CLOSING_SPEED * h / (abs(dx) + abs(dy) + 1e-12), 1.0)
    _move_ends(joints, nodes, row, x * share, y * share)


def _point_impulse(
    joints: Joints, nodes: Nodes, row: int, dx: float, dy: float
) -> tuple[float, float]:
    """The impulse λ = -K⁻¹ C that closes the gap C = (dx, dy) between the two ends.

    J has the two rows J((1, 0)) and J((0, 1)), so K is the 2 by 2 matrix

        K = (w_a + w_b) identity + i_a perp(r_a) perp(r_a)ᵀ + i_b perp(r_b) perp(r_b)ᵀ
    """
    a, b = joints.a[row], joints.b[row]
    kxx = _inv_mass_along(joints, nodes, row, 1.0, 0.0)
    kyy = _inv_mass_along(joints, nodes, row, 0.0, 1.0)
    kxy = -joints.arm_ax[row] * joints.arm_ay[row] * nodes.inv_inertia[a]
    kxy -= joints.arm_bx[row] * joints.arm_by[row] * nodes.inv_inertia[b]
    determinant = kxx * kyy - kxy * kxy
    if not determinant > 0.0:
        return 0.0, 0.0
    return (kxy * dy - kyy * dx) / determinant, (kxy * dx - kxx * dy) / determinant


def _inv_mass_along(joints: Joints, nodes: Nodes, row: int, nx: float, ny: float) -> float:
    """K(n): how far a unit impulse along n moves the two ends apart."""
    a, b = joints.a[row], joints.b[row]
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    return nodes.inv_mass[a] + nodes.inv_mass[b] + turning


def _move_ends(joints: Joints, nodes: Nodes, row: int, x: float, y: float) -> None:
    """Applies the impulse (x, y) at end b and its opposite at end a, and adds it to the total."""
    joints.total_impulse_x[row] -= x
    joints.total_impulse_y[row] -= y
    move_node(nodes, joints.a[row], -x, -y, joints.arm_ay[row] * x - joints.arm_ax[row] * y)
    move_node(nodes, joints.b[row], x, y, joints.arm_bx[row] * y - joints.arm_by[row] * x)


def _turn_ends(joints: Joints, nodes: Nodes, row: int, moment: float) -> None:
    """Applies a moment to a, and its opposite to b."""
    move_node(nodes, joints.a[row], 0.0, 0.0, moment)
    move_node(nodes, joints.b[row], 0.0, 0.0, -moment)


def _rotate_arms(joints: Joints, nodes: Nodes, row: int) -> None:
    """Turns r_a and r_b from each node's own frame into the world's."""
    a, b = joints.a[row], joints.b[row]
    x, y = joints.local_ax[row], joints.local_ay[row]
    joints.arm_ax[row] = x * nodes.cos[a] - y * nodes.sin[a]
    joints.arm_ay[row] = x * nodes.sin[a] + y * nodes.cos[a]
    x, y = joints.local_bx[row], joints.local_by[row]
    joints.arm_bx[row] = x * nodes.cos[b] - y * nodes.sin[b]
    joints.arm_by[row] = x * nodes.sin[b] + y * nodes.cos[b]


def _span_of(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float, float]:
    """The direction and distance from end a to end b, at the start of the substep."""
    a, b = joints.a[row], joints.b[row]
    dx = nodes.x[b] + joints.arm_bx[row] - nodes.x[a] - joints.arm_ax[row]
    return direction(dx, nodes.y[b] + joints.arm_by[row] - nodes.y[a] - joints.arm_ay[row])


def _next_span(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    """The predicted vector d' from end a to end b."""
    ax, ay = _next_end(nodes, joints.a[row], joints.arm_ax[row], joints.arm_ay[row])
    bx, by = _next_end(nodes, joints.b[row], joints.arm_bx[row], joints.arm_by[row])
    return bx - ax, by - ay


def _next_end(nodes: Nodes, node: int, arm_x: float, arm_y: float) -> tuple[float, float]:
    x, y = _next_direction(nodes, node, arm_x, arm_y)
    return nodes.next_x[node] + x, nodes.next_y[node] + y


def _next_direction(nodes: Nodes, node: int, x: float, y: float) -> tuple[float, float]:
    """How a vector that is fixed to the node will lie at the end of the substep.

    The turn is small, so short Taylor series give its cosine and sine.
    """
    turn = min(max(nodes.next_angle[node] - nodes.angle[node], -1.0), 1.0)
    squared = turn * turn
    cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared * (1.0 / 720.0)))
    sin = turn * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0)))
    return x * cos - y * sin, x * sin + y * cos
