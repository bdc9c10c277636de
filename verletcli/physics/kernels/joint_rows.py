"""Each kind of joint, and a chain's link, as rows: a value C and its Jacobian J.

A row's kind says what is asked of it, and joint_solver.py sees to that. Rows can be written for the
nodes as they are, or as they will be after a time at given velocities. They come in the same order.

Below, a joint's ends are p_a = x_a + r_a and p_b = x_b + r_b, and d = p_b - p_a. Most Jacobians are
that of d along a unit vector n, or that of the angle φ = θ_a - θ_b:

    J(n) = [-n, -cross(r_a, n), n, cross(r_b, n)]
    J_φ = [0, 1, 0, -1]
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import triple
from verletcli.physics.kernels.geometry import cosine_and_sine, direction
from verletcli.physics.kernels.tables import (
    ACROSS_A_PULL,
    CONTACT_ROW,
    ELASTIC_ROW,
    GEAR,
    GROUND,
    HAND_ROW,
    HINGE,
    HUGE,
    IDLE_ROW,
    LOWER_ROW,
    MOTOR_ROW,
    MOUSE,
    NO_ROW,
    PULLEY,
    RIGID_ROW,
    ROD,
    ROPE,
    ROPE_ROW,
    SLIDER,
    SPRING,
    SPRING_ROW,
    SUSPENSION_ROW,
    SWAY_ROW,
    UPPER_ROW,
    WELD,
    WHEEL,
    Doubles,
    Joints,
    Nodes,
    Rows,
    SolverState,
)

# The most rows that a joint has, sway included, and the most of them that are bounded.
ROWS_A_JOINT, BOUNDED_ROWS_A_JOINT = 9, 3
# A sway is quick if its (ω h)² is over this. Verlet is stable up to 4, but a node has other joints.
QUICK_SWAY = 0.5


def write_joint_rows(
    state: SolverState, rows: Rows, mechanism: int, velocity: Doubles, time: float
) -> None:
    """Writes the rows of a mechanism's joints and links, as they will be after `time`."""
    mechanisms, joints, bodies, links = state.mechanisms, state.joints, state.bodies, state.links
    rows.count = mechanisms.first_row[mechanism]
    joint = mechanisms.first_joint[mechanism]
    while joint != NO_ROW:
        if not joints.broken[joint]:
            _place_ends(joints, state.nodes, joint, velocity, time)
            _write_joint(state, rows, joints, joint, time)
        joint = joints.next_in_mechanism[joint]
    chain = mechanisms.first_chain[mechanism]
    while chain != NO_ROW:
        for link in range(bodies.first_link[chain], bodies.first_link[chain + 1]):
            if links.intact[link] and links.a[link] != links.b[link]:
                _write_link(state, rows, link, velocity, time)
        chain = bodies.next_in_mechanism[chain]


def _write_joint(state: SolverState, rows: Rows, joints: Joints, joint: int, time: float) -> None:
    kind, nodes = joints.kind[joint], state.nodes
    if kind == ROD or kind == ROPE or kind == SPRING:
        _write_distance(state, rows, joints, joint, time)
    elif kind == HINGE or kind == WELD:
        _write_pin(rows, joints, nodes, joint)
    elif kind == SLIDER or kind == WHEEL:
        _write_track(rows, joints, nodes, joint)
    elif kind == PULLEY:
        _write_pulley(state, rows, joints, joint, time)
    elif kind == GEAR:
        _write_gear(rows, joints, nodes, joint)
    elif kind == MOUSE:
        _write_mouse(state, rows, joints, joint)
    else:
        joints.unsolved_kind = kind


# The kinds of joint


def _write_distance(
    state: SolverState, rows: Rows, joints: Joints, joint: int, time: float
) -> None:
    """A rod has C = |d| - length = 0, with J(d / |d|), and a spring pulls by that C.

    A rope has C = length - |d| >= 0.
    """
    nodes = state.nodes
    nx, ny, apart = direction(joints.span_x[joint], joints.span_y[joint])
    stretch = apart - _length_after(state, joints, joint, time)
    if joints.kind[joint] == SPRING:
        _add_span_row(rows, joints, nodes, joint, SPRING_ROW, nx, ny, apart - joints.length[joint])
    elif joints.kind[joint] == ROD:
        _add_span_row(rows, joints, nodes, joint, RIGID_ROW, nx, ny, stretch)
        rows.drive[rows.count - 1] -= joints.reel[joint]
    else:
        _add_span_row(rows, joints, nodes, joint, ROPE_ROW, -nx, -ny, -stretch)
        rows.drive[rows.count - 1] += joints.reel[joint]


def _length_after(state: SolverState, joints: Joints, joint: int, time: float) -> float:
    """Its length after `time`, on its way to the one that it is to have as the step ends."""
    left = state.dt - (state.clock - state.step_began) - time
    return joints.length[joint] - joints.reel[joint] * left


def _write_pin(rows: Rows, joints: Joints, nodes: Nodes, joint: int) -> None:
    """C = d = 0. A weld also locks φ, and a hinge may have a motor and limits on it."""
    _add_span_row(rows, joints, nodes, joint, RIGID_ROW, 1.0, 0.0, joints.span_x[joint])
    _add_span_row(rows, joints, nodes, joint, RIGID_ROW, 0.0, 1.0, joints.span_y[joint])
    _write_angle_lock(rows, joints, nodes, joint)
    if joints.kind[joint] == HINGE:
        angle, lower, upper = joints.angle[joint], joints.lower[joint], joints.upper[joint]
        if joints.strength[joint] > 0.0:
            _add_angle_row(rows, joints, nodes, joint, MOTOR_ROW, 1.0, -1.0, angle)
        if lower > -HUGE:
            _add_angle_row(rows, joints, nodes, joint, LOWER_ROW, 1.0, -1.0, angle - lower)
        if upper < HUGE:
            _add_angle_row(rows, joints, nodes, joint, UPPER_ROW, -1.0, 1.0, upper - angle)


def _write_angle_lock(rows: Rows, joints: Joints, nodes: Nodes, joint: int) -> None:
    if joints.locks[joint]:
        error = joints.angle[joint] - joints.locked_angle[joint]
        _add_angle_row(rows, joints, nodes, joint, RIGID_ROW, 1.0, -1.0, error)


def _write_track(rows: Rows, joints: Joints, nodes: Nodes, joint: int) -> None:
    """End a stays on an axis u that is fixed to b: C = perp(u) · d = 0, with J(perp(u)).

    Its limits act on the travel -u · d, with J(-u). So does a slider's motor, and a wheel's spring.
    A slider locks φ, where a wheel has its motor. The arm r_b is taken to end a, where the two
    press, which allows for the axis turning.
    """
    ux, uy = joints.axis_x[joint], joints.axis_y[joint]
    dx, dy = joints.span_x[joint], joints.span_y[joint]
    travel, lower, upper = -(ux * dx + uy * dy), joints.lower[joint], joints.upper[joint]
    joints.arm_bx[joint] -= dx
    joints.arm_by[joint] -= dy
    _add_span_row(rows, joints, nodes, joint, RIGID_ROW, -uy, ux, ux * dy - uy * dx)
    _write_angle_lock(rows, joints, nodes, joint)
    if joints.kind[joint] == WHEEL:
        _add_span_row(rows, joints, nodes, joint, SUSPENSION_ROW, -ux, -uy, travel)
        if joints.strength[joint] > 0.0:
            _add_angle_row(rows, joints, nodes, joint, MOTOR_ROW, 1.0, -1.0, joints.angle[joint])
    elif joints.strength[joint] > 0.0:
        _add_span_row(rows, joints, nodes, joint, MOTOR_ROW, -ux, -uy, travel)
    if lower > -HUGE:
        _add_span_row(rows, joints, nodes, joint, LOWER_ROW, -ux, -uy, travel - lower)
    if upper < HUGE:
        _add_span_row(rows, joints, nodes, joint, UPPER_ROW, ux, uy, upper - travel)


def _write_pulley(state: SolverState, rows: Rows, joints: Joints, joint: int, time: float) -> None:
    """One rope, from end a over the fixed points g_a and g_b to end b.

        C = length - |g_a - p_a| - |g_b - g_a| - |g_b - p_b| >= 0
        J = [n_a, cross(r_a, n_a), n_b, cross(r_b, n_b)]

    Each n points from an end to its pulley. Neither end may be hauled through its pulley:
    C = |g - p| - clearance >= 0.
    """
    nodes = state.nodes
    ax, ay, side_a = _pulley_side(joints, joint, True)
    bx, by, side_b = _pulley_side(joints, joint, False)
    dx = joints.over_bx[joint] - joints.over_ax[joint]
    between = direction(dx, joints.over_by[joint] - joints.over_ay[joint])[2]
    hanging = _length_after(state, joints, joint, time) - between
    # A rope that is wound in too far stops at the clearances, and does not fight them.
    clear_a, clear_b = joints.clearance_a[joint], joints.clearance_b[joint]
    slack = max(hanging, clear_a + clear_b) - side_a - side_b
    _add_ends_row(rows, joints, nodes, joint, ROPE_ROW, ax, ay, bx, by, slack)
    rows.drive[rows.count - 1] += joints.reel[joint] if hanging > clear_a + clear_b else 0.0
    _add_ends_row(rows, joints, nodes, joint, LOWER_ROW, -ax, -ay, 0.0, 0.0, side_a - clear_a)
    _add_ends_row(rows, joints, nodes, joint, UPPER_ROW, 0.0, 0.0, -bx, -by, side_b - clear_b)


def _pulley_side(joints: Joints, joint: int, is_a: bool) -> tuple[float, float, float]:
    """The direction and the distance from an end to its pulley."""
    x, y = joints.end_x[joint], joints.end_y[joint]
    if is_a:
        return direction(joints.over_ax[joint] - x, joints.over_ay[joint] - y)
    x, y = x + joints.span_x[joint], y + joints.span_y[joint]
    return direction(joints.over_bx[joint] - x, joints.over_by[joint] - y)


def _write_gear(rows: Rows, joints: Joints, nodes: Nodes, joint: int) -> None:
    """Solid b turns `ratio` times as fast as a, the other way: J = [0, ratio, 0, 1].

    Its C counts from the start of the substep, so that a new ratio makes nothing jump.
    """
    row, ratio = rows.count, joints.ratio[joint]
    error = ratio * joints.turn_a[joint] + joints.turn_b[joint]
    _add_angle_row(rows, joints, nodes, joint, RIGID_ROW, ratio, 1.0, error)
    # Its force is that on a's teeth, which lie this far from its centre.
    nx, ny, apart = direction(joints.span_x[joint], joints.span_y[joint])
    pitch_radius = max(apart * abs(ratio) / (1.0 + abs(ratio)), nodes.pixel)
    rows.force_x[row], rows.force_y[row] = -ny * ratio / pitch_radius, nx * ratio / pitch_radius


def _write_mouse(state: SolverState, rows: Rows, joints: Joints, joint: int) -> None:
    """End b moves with the pointer. Its rows lie along and across the way that it is pulled."""
    nodes, held, vx, vy = state.nodes, joints.b[joint], state.pointer_vx, state.pointer_vy
    nx, ny, _ = direction(vx - nodes.vx[held], vy - nodes.vy[held])
    _add_span_row(rows, joints, nodes, joint, HAND_ROW, nx, ny, 0.0)
    rows.drive[rows.count - 1] -= vx * nx + vy * ny
    _add_span_row(rows, joints, nodes, joint, HAND_ROW, -ny, nx, 0.0)
    rows.drive[rows.count - 1] -= vy * nx - vx * ny
    rows.normals[rows.count - 1] = ACROSS_A_PULL


def _write_link(state: SolverState, rows: Rows, link: int, velocity: Doubles, time: float) -> None:
    """A chain's link is a stiff spring between two points: C = |d| - rest, with J(d / |d|)."""
    nodes, a, b = state.nodes, state.links.a[link], state.links.b[link]
    ax, ay, _ = _pose(nodes, a, velocity, time)
    bx, by, _ = _pose(nodes, b, velocity, time)
    nx, ny, apart = direction(bx - ax, by - ay)
    row = add_row(rows, ELASTIC_ROW, state.joints.count + link, apart - state.links.rest[link])
    set_ends(rows, nodes, row, a, -nx, -ny, 0.0, b, nx, ny, 0.0)


# Sway


def write_sway_rows(
    state: SolverState, rows: Rows, mechanism: int, last: int, tension: Doubles
) -> None:
    """Appends a row for each way in which a load would make its joint sway quickly.

    A force F at the end of an arm r pulls that arm straight, as a spring of stiffness F |r| would.
    So does the tension of a rod of length l, with the stiffness F / l across it. The row's value is
    that stiffness for a unit force. It also records each joint's greatest ω² for a unit force.

    Call just after `write_joint_rows`, whose rows end at `last`.
    """
    joints, nodes, sway = state.joints, state.nodes, state.loads.sway
    owner = NO_ROW
    for row in range(state.mechanisms.first_row[mechanism], last):
        if rows.owner[row] == owner:
            continue
        owner = rows.owner[row]
        sway[owner] = 0.0
        quick = state.h * state.h * tension[owner]
        if owner >= joints.count:
            link = owner - joints.count
            a, b = state.links.a[link], state.links.b[link]
            nx, ny = rows.force_y[row], -rows.force_x[row]
            added = add_row(rows, SWAY_ROW, owner, 1.0 / max(state.links.rest[link], nodes.pixel))
            set_ends(rows, nodes, added, a, -nx, -ny, 0.0, b, nx, ny, 0.0)
            _keep_if_quick(rows, sway, quick)
        elif joints.kind[owner] != GEAR and joints.kind[owner] != SPRING:
            _write_joint_sway(rows, joints, nodes, owner, sway, quick)


def _write_joint_sway(
    rows: Rows, joints: Joints, nodes: Nodes, joint: int, sway: Doubles, quick: float
) -> None:
    kind, a, b = joints.kind[joint], joints.a[joint], joints.b[joint]
    arm_a, arm_b = _arm_lengths(joints, joint)
    turning_a, turning_b = arm_a * nodes.inv_inertia[a], arm_b * nodes.inv_inertia[b]
    sway[joint] = max(turning_a, turning_b)
    if quick * turning_a > QUICK_SWAY:
        _add_angle_row(rows, joints, nodes, joint, SWAY_ROW, 1.0, 0.0, arm_a)
    if quick * turning_b > QUICK_SWAY:
        _add_angle_row(rows, joints, nodes, joint, SWAY_ROW, 0.0, 1.0, arm_b)
    if kind == ROD or kind == ROPE:
        nx, ny, apart = direction(joints.span_x[joint], joints.span_y[joint])
        _add_span_row(rows, joints, nodes, joint, SWAY_ROW, -ny, nx, 1.0 / max(apart, nodes.pixel))
        _keep_if_quick(rows, sway, quick)
    elif kind == PULLEY:
        nx, ny, apart = _pulley_side(joints, joint, True)
        _add_ends_row(
            rows, joints, nodes, joint, SWAY_ROW, -ny, nx, 0.0, 0.0, 1.0 / max(apart, nodes.pixel)
        )
        _keep_if_quick(rows, sway, quick)
        nx, ny, apart = _pulley_side(joints, joint, False)
        _add_ends_row(
            rows, joints, nodes, joint, SWAY_ROW, 0.0, 0.0, -ny, nx, 1.0 / max(apart, nodes.pixel)
        )
        _keep_if_quick(rows, sway, quick)
    elif (kind == SLIDER or kind == WHEEL) and nodes.inv_inertia[b] > 0.0:
        # A track that tilts drives its end along it, and an end that moves along tilts the track.
        ux, uy, length = joints.axis_x[joint], joints.axis_y[joint], nodes.radius[b]
        _add_span_row(rows, joints, nodes, joint, SWAY_ROW, ux, uy, 1.0 / length)
        _keep_if_quick(rows, sway, quick)
        _add_angle_row(rows, joints, nodes, joint, SWAY_ROW, 0.0, 1.0, length)
        _keep_if_quick(rows, sway, quick)


def _keep_if_quick(rows: Rows, sway: Doubles, quick: float) -> None:
    """Takes the last row back unless it sways quickly. `quick` is h² times the force."""
    row = rows.count - 1
    squared = rows.value[row] * rows.free_inv_mass[row]
    sway[rows.owner[row]] = max(sway[rows.owner[row]], squared)
    if quick * squared <= QUICK_SWAY:
        rows.count = row


# What all the joints share


def _place_ends(joints: Joints, nodes: Nodes, joint: int, velocity: Doubles, time: float) -> None:
    """Sets a joint's arms, axis, span and angle, as they will be after `time`."""
    a, b = joints.a[joint], joints.b[joint]
    ax, ay, turn_a = _pose(nodes, a, velocity, time)
    bx, by, turn_b = _pose(nodes, b, velocity, time)
    cos, sin = _rotation(nodes, a, turn_a)
    x, y = joints.local_ax[joint], joints.local_ay[joint]
    joints.arm_ax[joint], joints.arm_ay[joint] = x * cos - y * sin, x * sin + y * cos
    cos, sin = _rotation(nodes, b, turn_b)
    x, y = joints.local_bx[joint], joints.local_by[joint]
    joints.arm_bx[joint], joints.arm_by[joint] = x * cos - y * sin, x * sin + y * cos
    x, y = joints.local_axis_x[joint], joints.local_axis_y[joint]
    joints.axis_x[joint], joints.axis_y[joint] = x * cos - y * sin, x * sin + y * cos
    joints.end_x[joint], joints.end_y[joint] = ax + joints.arm_ax[joint], ay + joints.arm_ay[joint]
    joints.span_x[joint] = bx + joints.arm_bx[joint] - joints.end_x[joint]
    joints.span_y[joint] = by + joints.arm_by[joint] - joints.end_y[joint]
    joints.turn_a[joint], joints.turn_b[joint] = turn_a, turn_b
    joints.angle[joint] = nodes.angle[a] - nodes.angle[b] + (turn_a - turn_b)


def _pose(nodes: Nodes, node: int, velocity: Doubles, time: float) -> tuple[float, float, float]:
    """Where a node will be after `time`, and how far it will have turned."""
    vx, vy, spin = triple(velocity, node)
    if nodes.inv_mass[node] == 0.0:
        vx, vy, spin = nodes.vx[node], nodes.vy[node], nodes.spin[node]
    return nodes.x[node] + vx * time, nodes.y[node] + vy * time, spin * time


def _rotation(nodes: Nodes, node: int, turn: float) -> tuple[float, float]:
    """The cosine and the sine of a node's angle after a turn, which is nearly always small."""
    if turn == 0.0:
        return nodes.cos[node], nodes.sin[node]
    if abs(turn) > 0.05:
        return cosine_and_sine(nodes.angle[node] + turn)
    s = turn * turn
    cos = 1.0 - s * (0.5 - s * (1.0 / 24.0 - s * (1.0 / 720.0)))
    sin = turn * (1.0 - s * (1.0 / 6.0 - s * (1.0 / 120.0 - s * (1.0 / 5040.0))))
    return nodes.cos[node] * cos - nodes.sin[node] * sin, nodes.sin[node] * cos + nodes.cos[
        node
    ] * sin


def _arm_lengths(joints: Joints, joint: int) -> tuple[float, float]:
    ax, ay = joints.arm_ax[joint], joints.arm_ay[joint]
    bx, by = joints.arm_bx[joint], joints.arm_by[joint]
    return sqrt(ax * ax + ay * ay), sqrt(bx * bx + by * by)


def _add_span_row(
    rows: Rows,
    joints: Joints,
    nodes: Nodes,
    joint: int,
    kind: int,
    nx: float,
    ny: float,
    value: float,
) -> None:
    """Appends a row with the Jacobian J(n)."""
    _add_ends_row(rows, joints, nodes, joint, kind, -nx, -ny, nx, ny, value)


def _add_ends_row(
    rows: Rows, joints: Joints, nodes: Nodes, joint: int, kind: int,
    ax: float, ay: float, bx: float, by: float, value: float,
) -> None:  # fmt: skip
    """Appends a row whose impulse pushes each end of a joint its own way."""
    lever_a = joints.arm_ax[joint] * ay - joints.arm_ay[joint] * ax
    lever_b = joints.arm_bx[joint] * by - joints.arm_by[joint] * bx
    row = add_row(rows, kind, joint, value)
    set_ends(rows, nodes, row, joints.a[joint], ax, ay, lever_a, joints.b[joint], bx, by, lever_b)


def _add_angle_row(
    rows: Rows, joints: Joints, nodes: Nodes, joint: int, kind: int,
    turn_a: float, turn_b: float, value: float,
) -> None:  # fmt: skip
    """Appends a row with the Jacobian [0, turn_a, 0, turn_b]. Its size is its farthest reach."""
    a, b, row = joints.a[joint], joints.b[joint], add_row(rows, kind, joint, value)
    set_ends(rows, nodes, row, a, 0.0, 0.0, turn_a, b, 0.0, 0.0, turn_b)
    arm_a, arm_b = _arm_lengths(joints, joint)
    reach_a = arm_a + nodes.radius[a] if nodes.inv_mass[a] > 0.0 else 0.0
    reach_b = arm_b + nodes.radius[b] if nodes.inv_mass[b] > 0.0 else 0.0
    rows.size[row] = max(reach_a, reach_b, nodes.pixel)


def add_row(rows: Rows, kind: int, owner: int, value: float) -> int:
    row = rows.count
    rows.count += 1
    rows.kind[row], rows.owner[row], rows.value[row], rows.size[row] = kind, owner, value, 1.0
    rows.c[row], rows.cx[row], rows.cy[row] = GROUND, 0.0, 0.0
    rows.weight[row] = rows.impulse[row] = rows.softness[row] = 0.0
    rows.normals[row] = 0
    return row


def set_ends(
    rows: Rows, nodes: Nodes, row: int,
    a: int, ax: float, ay: float, at: float, b: int, bx: float, by: float, bt: float,
) -> None:  # fmt: skip
    """Sets a row's Jacobian. What cannot move adds its speed to the row's `drive` instead."""
    rows.force_x[row], rows.force_y[row] = ax, ay
    drive: float = 0.0
    at = at if nodes.inv_inertia[a] > 0.0 or nodes.inv_mass[a] == 0.0 else 0.0
    bt = bt if nodes.inv_inertia[b] > 0.0 or nodes.inv_mass[b] == 0.0 else 0.0
    inv_mass = (ax * ax + ay * ay) * nodes.inv_mass[a] + at * at * nodes.inv_inertia[a]
    inv_mass += (bx * bx + by * by) * nodes.inv_mass[b] + bt * bt * nodes.inv_inertia[b]
    if nodes.inv_mass[a] == 0.0:
        drive += ax * nodes.vx[a] + ay * nodes.vy[a] + at * nodes.spin[a]
        a, ax, ay, at = GROUND, 0.0, 0.0, 0.0
    if nodes.inv_mass[b] == 0.0:
        drive += bx * nodes.vx[b] + by * nodes.vy[b] + bt * nodes.spin[b]
        b, bx, by, bt = GROUND, 0.0, 0.0, 0.0
    rows.a[row], rows.ax[row], rows.ay[row], rows.at[row] = a, ax, ay, at
    rows.b[row], rows.bx[row], rows.by[row], rows.bt[row] = b, bx, by, bt
    rows.drive[row], rows.free_inv_mass[row] = drive, inv_mass
    if inv_mass == 0.0 and rows.kind[row] < CONTACT_ROW:
        rows.kind[row] = IDLE_ROW
