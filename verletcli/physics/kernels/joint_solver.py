"""Hands each joint to the kernel of its kind, measures its force, and breaks it."""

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

# MERGED physics.kernels.joint_ends
# What the kernels of all joints share: where their ends are, and how a correction moves them.
#
# Joints are position-based, and use SHAKE as links do. They measure where the nodes are going, but
# correct along the directions and arms of the start of the substep, which keeps the energy.


# A joint that is far apart closes no faster than this, in pixels a second.
FASTEST_CLOSING = 6000.0


def turn_arms(joints: Joints, nodes: Nodes, row: int) -> None:
    """From each node's own frame into the field's."""
    a, b = joints.a[row], joints.b[row]
    x, y = joints.local_ax[row], joints.local_ay[row]
    joints.arm_ax[row] = x * nodes.cos[a] - y * nodes.sin[a]
    joints.arm_ay[row] = x * nodes.sin[a] + y * nodes.cos[a]
    x, y = joints.local_bx[row], joints.local_by[row]
    joints.arm_bx[row] = x * nodes.cos[b] - y * nodes.sin[b]
    joints.arm_by[row] = x * nodes.sin[b] + y * nodes.cos[b]


def span_of(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float, float]:
    """The direction and distance from end a to end b, at the start of the substep."""
    a, b = joints.a[row], joints.b[row]
    dx = nodes.x[b] + joints.arm_bx[row] - nodes.x[a] - joints.arm_ax[row]
    return direction(dx, nodes.y[b] + joints.arm_by[row] - nodes.y[a] - joints.arm_ay[row])


def next_direction(nodes: Nodes, node: int, x: float, y: float) -> tuple[float, float]:
    """How a vector that is fixed to the node will lie at the end of the substep."""
    turn = min(max(nodes.next_angle[node] - nodes.angle[node], -1.0), 1.0)
    squared = turn * turn
    cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared * (1.0 / 720.0)))
    sin = turn * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0)))
    return x * cos - y * sin, x * sin + y * cos


def next_end(nodes: Nodes, node: int, arm_x: float, arm_y: float) -> tuple[float, float]:
    x, y = next_direction(nodes, node, arm_x, arm_y)
    return nodes.next_x[node] + x, nodes.next_y[node] + y


def next_span(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    ax, ay = next_end(nodes, joints.a[row], joints.arm_ax[row], joints.arm_ay[row])
    bx, by = next_end(nodes, joints.b[row], joints.arm_bx[row], joints.arm_by[row])
    return bx - ax, by - ay


def inv_mass_along(joints: Joints, nodes: Nodes, row: int, nx: float, ny: float) -> float:
    a, b = joints.a[row], joints.b[row]
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    return nodes.inv_mass[a] + nodes.inv_mass[b] + turning


def move_ends(joints: Joints, nodes: Nodes, row: int, x: float, y: float) -> None:
    """As given on b, and opposite on a."""
    joints.given_x[row] -= x
    joints.given_y[row] -= y
    move_node(nodes, joints.a[row], -x, -y, joints.arm_ay[row] * x - joints.arm_ax[row] * y)
    move_node(nodes, joints.b[row], x, y, joints.arm_bx[row] * y - joints.arm_by[row] * x)


def point_impulse(
    joints: Joints, nodes: Nodes, row: int, dx: float, dy: float
) -> tuple[float, float]:
    """The impulse p that closes the gap (dx, dy), from K p = -gap. K is the inverse mass matrix."""
    a, b = joints.a[row], joints.b[row]
    kxx = inv_mass_along(joints, nodes, row, 1.0, 0.0)
    kyy = inv_mass_along(joints, nodes, row, 0.0, 1.0)
    kxy = -joints.arm_ax[row] * joints.arm_ay[row] * nodes.inv_inertia[a]
    kxy -= joints.arm_bx[row] * joints.arm_by[row] * nodes.inv_inertia[b]
    determinant = kxx * kyy - kxy * kxy
    if not determinant > 0.0:
        return 0.0, 0.0
    return (kxy * dy - kyy * dx) / determinant, (kxy * dx - kxx * dy) / determinant


def close_gap(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Brings the two ends together."""
    dx, dy = next_span(joints, nodes, row)
    x, y = point_impulse(joints, nodes, row, dx, dy)
    share = min(FASTEST_CLOSING * h / (abs(dx) + abs(dy) + 1e-12), 1.0)
    move_ends(joints, nodes, row, x * share, y * share)


def turn_ends(joints: Joints, nodes: Nodes, row: int, moment: float) -> None:
    """As given on a, and opposite on b."""
    move_node(nodes, joints.a[row], 0.0, 0.0, moment)
    move_node(nodes, joints.b[row], 0.0, 0.0, -moment)


# MERGED physics.kernels.motors
# Motors and limits, on any one coordinate of a joint: an angle, or a travel along an axis.
#
# An impulse is what to add along that coordinate. `before` is its value as the substep
# starts, `after` is where it is heading, and `inv_mass` is how far a unit impulse moves it.


# A motor that seeks a goal plans to brake with this share of its strength, as it may have a load.
BRAKING = 0.25
# In radians or pixels. A motor that is farther than this from its aim has been moved by the board.
MOST_LAG = 0.05


def prepare_motor(joints: Joints, row: int, h: float) -> None:
    """One that was too weak, or was held by a limit, gives up the ground that it lost."""
    most = 0.999 * joints.strength[row] * h * h
    if abs(joints.motor_impulse[row]) >= most or joints.limit_impulse[row] != 0.0:
        joints.aim[row] = HUGE
    joints.is_aimed[row] = 0
    joints.motor_impulse[row] = joints.limit_impulse[row] = 0.0


def motor_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, h: float
) -> float:
    if not joints.is_aimed[row]:
        joints.aim[row], joints.is_aimed[row] = _next_aim(joints, row, before, inv_mass, h), 1
    old, most = joints.motor_impulse[row], joints.strength[row] * h * h
    joints.motor_impulse[row] = min(max(old + (joints.aim[row] - after) / inv_mass, -most), most)
    return joints.motor_impulse[row] - old


def _next_aim(joints: Joints, row: int, before: float, inv_mass: float, h: float) -> float:
    speed, goal = joints.motor[row], joints.goal[row]
    if goal == HUGE:
        # It counts from its last aim, so that what the passes leave undone never adds up.
        is_on_course: bool = -MOST_LAG < joints.aim[row] - before < MOST_LAG
        return (joints.aim[row] if is_on_course else before) + speed * h
    speed = joints.usual_speed[row] if speed == 0.0 else max(speed, -speed)
    way = max(goal - before, before - goal)
    most = min(speed, sqrt(2.0 * BRAKING * joints.strength[row] * inv_mass * way)) * h
    return min(max(goal, before - most), before + most)


def has_limits(joints: Joints, row: int) -> bool:
    return joints.lower[row] > -HUGE or joints.upper[row] < HUGE


def limit_impulse(
    joints: Joints, row: int, before: float, after: float, inv_mass: float, longest_move: float
) -> float:
    """One that is far outside its limits returns by no more than `longest_move`."""
    lower = min(joints.lower[row], before + longest_move)
    upper = max(joints.upper[row], before - longest_move)
    old = joints.limit_impulse[row]
    free = after - old * inv_mass
    joints.limit_impulse[row] = (min(max(free, lower), upper) - free) / inv_mass
    return joints.limit_impulse[row] - old


# MERGED physics.kernels.rods
# Distance joints: a rod, and a rope, which only pulls.


def solve_rod(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    _hold_length(joints, nodes, row, h, HUGE)


def solve_rope(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    _hold_length(joints, nodes, row, h, 0.0)


def _hold_length(joints: Joints, nodes: Nodes, row: int, h: float, most_push: float) -> None:
    dx, dy = next_span(joints, nodes, row)
    new_nx, new_ny, length = direction(dx, dy)
    nx, ny, old_length = span_of(joints, nodes, row)
    aligned = nx * new_nx + ny * new_ny
    if aligned < 0.9:
        nx, ny, aligned = new_nx, new_ny, 1.0
    goal = min(joints.length[row], old_length + FASTEST_CLOSING * h)
    goal = max(goal, old_length - FASTEST_CLOSING * h)
    old = joints.impulse_x[row]
    total = old - (length - goal) / (aligned * inv_mass_along(joints, nodes, row, nx, ny))
    total = min(total, most_push)
    joints.impulse_x[row] = total
    move_ends(joints, nodes, row, nx * (total - old), ny * (total - old))


# MERGED physics.kernels.springs
# A damped spring, which acts on velocities at the start of each substep.


def apply_spring(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    nx, ny, length = span_of(joints, nodes, row)
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    inv_mass = inv_mass_along(joints, nodes, row, nx, ny)
    opening = (nodes.vx[b] - nodes.vx[a]) * nx + (nodes.vy[b] - nodes.vy[a]) * ny
    opening += nodes.spin[b] * lever_b - nodes.spin[a] * lever_a
    # One too stiff for the shortest substep is softened, and damping is implicit, so neither
    # can overshoot.
    stiffness = min(joints.stiffness[row], 0.25 / (inv_mass * h * h))
    drag = joints.damping[row] * h
    impulse = stiffness * (length - joints.length[row]) * h + drag * opening
    impulse /= 1.0 + drag * inv_mass
    joints.given_x[row], joints.given_y[row] = nx * impulse * h, ny * impulse * h
    nodes.vx[a] += nx * impulse * nodes.inv_mass[a]
    nodes.vy[a] += ny * impulse * nodes.inv_mass[a]
    nodes.spin[a] += lever_a * impulse * nodes.inv_inertia[a]
    nodes.vx[b] -= nx * impulse * nodes.inv_mass[b]
    nodes.vy[b] -= ny * impulse * nodes.inv_mass[b]
    nodes.spin[b] -= lever_b * impulse * nodes.inv_inertia[b]


def spring_rate(joints: Joints, nodes: Nodes, row: int) -> float:
    """Verlet's period is short by (omega h)² / 24. This many substeps keep that under 0.1%."""
    a, b = joints.a[row], joints.b[row]
    ax, ay = joints.local_ax[row], joints.local_ay[row]
    bx, by = joints.local_bx[row], joints.local_by[row]
    arm_a, arm_b = ax * ax + ay * ay, bx * bx + by * by
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    inv_mass += arm_a * nodes.inv_inertia[a] + arm_b * nodes.inv_inertia[b]
    return 7.0 * sqrt(joints.stiffness[row] * inv_mass)


# MERGED physics.kernels.hinges
# A revolute joint, with a motor and limits.


# One that is far outside its limits returns no faster than this, in radians a second.
FASTEST_TURNING = 100.0


def solve_hinge(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    close_gap(joints, nodes, row, h)
    if not (joints.strength[row] > 0.0 or has_limits(joints, row)):
        return
    a, b, inv_inertia = joints.a[row], joints.b[row], _inv_inertia_about_pin(joints, nodes, row)
    if inv_inertia > 0.0 and joints.strength[row] > 0.0:
        drive_turn(joints, nodes, row, inv_inertia, h)
        close_gap(joints, nodes, row, h)
    if inv_inertia > 0.0 and has_limits(joints, row):
        before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
        moment = limit_impulse(joints, row, before, after, inv_inertia, FASTEST_TURNING * h)
        if moment != 0.0:
            turn_ends(joints, nodes, row, moment)
            close_gap(joints, nodes, row, h)


def _inv_inertia_about_pin(joints: Joints, nodes: Nodes, row: int) -> float:
    """How far a unit moment turns it once the pin has pulled back: the Schur complement."""
    turns_a, turns_b = nodes.inv_inertia[joints.a[row]], nodes.inv_inertia[joints.b[row]]
    dx = joints.arm_ay[row] * turns_a + joints.arm_by[row] * turns_b
    dy = -joints.arm_ax[row] * turns_a - joints.arm_bx[row] * turns_b
    x, y = point_impulse(joints, nodes, row, dx, dy)
    return max(turns_a + turns_b + dx * x + dy * y, 1e-9 * (turns_a + turns_b))


def drive_turn(joints: Joints, nodes: Nodes, row: int, inv_inertia: float, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
    turn_ends(joints, nodes, row, motor_impulse(joints, row, before, after, inv_inertia, h))


# MERGED physics.kernels.welds
# A weld, which holds two bodies as one.


def balance_arms(joints: Joints, nodes: Nodes, row: int) -> None:
    """Moves both ends to where a force between them turns the two bodies alike.

    While their angles are locked any place will do, and at this one the lock and the force do not
    undo each other. So one pass solves both, as a block solver would.
    """
    turns_a, turns_b = nodes.inv_inertia[joints.a[row]], nodes.inv_inertia[joints.b[row]]
    if joints.locks[row] and turns_a + turns_b > 0.0:
        x = (joints.arm_ax[row] * turns_a + joints.arm_bx[row] * turns_b) / (turns_a + turns_b)
        y = (joints.arm_ay[row] * turns_a + joints.arm_by[row] * turns_b) / (turns_a + turns_b)
        joints.arm_ax[row] -= x
        joints.arm_ay[row] -= y
        joints.arm_bx[row] -= x
        joints.arm_by[row] -= y


def lock_angle(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b, most = joints.a[row], joints.b[row], FASTEST_TURNING * h
    inv_inertia = nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if joints.locks[row] and inv_inertia > 0.0:
        before = nodes.angle[a] - nodes.angle[b]
        goal = min(max(joints.locked_angle[row], before - most), before + most)
        turn_ends(
            joints, nodes, row, (goal - nodes.next_angle[a] + nodes.next_angle[b]) / inv_inertia
        )


def solve_weld(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    lock_angle(joints, nodes, row, h)
    close_gap(joints, nodes, row, h)


# MERGED physics.kernels.sliders
# A prismatic joint: end a slides along an axis that is fixed to b.


def aim_slider(joints: Joints, nodes: Nodes, row: int) -> None:
    """Measures where a is, and moves end b under it, since that is where the two press."""
    b, x, y = joints.b[row], joints.local_axis_x[row], joints.local_axis_y[row]
    ux, uy = x * nodes.cos[b] - y * nodes.sin[b], x * nodes.sin[b] + y * nodes.cos[b]
    nx, ny, apart = span_of(joints, nodes, row)
    joints.axis_x[row], joints.axis_y[row] = ux, uy
    joints.along[row], joints.across[row] = (
        -(nx * ux + ny * uy) * apart,
        (nx * uy - ny * ux) * apart,
    )
    joints.arm_bx[row] -= nx * apart
    joints.arm_by[row] -= ny * apart


def solve_slider(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    lock_angle(joints, nodes, row, h)
    if joints.strength[row] > 0.0:
        ux, uy, after = joints.axis_x[row], joints.axis_y[row], next_travel(joints, nodes, row)[0]
        inv_mass = inv_mass_along(joints, nodes, row, ux, uy)
        impulse = motor_impulse(joints, row, joints.along[row], after, inv_mass, h)
        move_ends(joints, nodes, row, -ux * impulse, -uy * impulse)
    keep_on_track(joints, nodes, row, h)


def keep_on_track(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """On the axis, and within the limits."""
    ux, uy, most = joints.axis_x[row], joints.axis_y[row], FASTEST_CLOSING * h
    if has_limits(joints, row):
        after = next_travel(joints, nodes, row)[0]
        inv_mass = inv_mass_along(joints, nodes, row, ux, uy)
        impulse = limit_impulse(joints, row, joints.along[row], after, inv_mass, most)
        move_ends(joints, nodes, row, -ux * impulse, -uy * impulse)
    goal = min(max(0.0, joints.across[row] - most), joints.across[row] + most)
    off = next_travel(joints, nodes, row)[1] - goal
    impulse = off / inv_mass_along(joints, nodes, row, -uy, ux)
    move_ends(joints, nodes, row, -uy * impulse, ux * impulse)


def next_travel(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    """How far along the axis a will be at the end of the substep, and how far off it."""
    dx, dy = next_span(joints, nodes, row)
    ux, uy = next_direction(nodes, joints.b[row], joints.axis_x[row], joints.axis_y[row])
    return joints.along[row] - dx * ux - dy * uy, joints.across[row] + dx * uy - dy * ux


# MERGED physics.kernels.wheels
# A wheel on a suspension: it slides on a spring, and a motor may turn it.


def solve_wheel(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    inv_inertia = nodes.inv_inertia[joints.a[row]] + nodes.inv_inertia[joints.b[row]]
    if inv_inertia > 0.0 and joints.strength[row] > 0.0:
        drive_turn(joints, nodes, row, inv_inertia, h)
    _suspend(joints, nodes, row, h)
    keep_on_track(joints, nodes, row, h)


def _suspend(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """A soft constraint, as in XPBD. It is implicit, so the sag is true however it is damped."""
    ux, uy, after = joints.axis_x[row], joints.axis_y[row], next_travel(joints, nodes, row)[0]
    spring, damper = joints.stiffness[row] * h * h, joints.damping[row] * h
    lacking = spring * after + damper * (after - joints.along[row]) - joints.impulse_x[row]
    impulse = lacking / (1.0 + (spring + damper) * inv_mass_along(joints, nodes, row, ux, uy))
    joints.impulse_x[row] += impulse
    move_ends(joints, nodes, row, ux * impulse, uy * impulse)


# MERGED physics.kernels.pulleys
# One rope, from end a over two fixed places to end b. It only pulls.


def solve_pulley(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    ax, ay, was_a, next_a = _side(joints, nodes, row, True)
    bx, by, was_b, next_b = _side(joints, nodes, row, False)
    inv_mass = _inv_mass_of(joints, nodes, row, True, ax, ay)
    inv_mass += _inv_mass_of(joints, nodes, row, False, bx, by)
    dx, dy = joints.over_bx[row] - joints.over_ax[row], joints.over_by[row] - joints.over_ay[row]
    # A rope that is wound in too far stops at the clearances, and does not fight them.
    hanging = joints.length[row] - direction(dx, dy)[2]
    hanging = max(hanging, joints.clearance_a[row] + joints.clearance_b[row])
    goal, old = max(hanging, was_a + was_b - FASTEST_CLOSING * h), joints.impulse_x[row]
    joints.impulse_x[row] = max(old + (next_a + next_b - goal) / inv_mass, 0.0)
    pull = joints.impulse_x[row] - old
    _pull_end(joints, nodes, row, True, ax * pull, ay * pull)
    _pull_end(joints, nodes, row, False, bx * pull, by * pull)
    joints.given_x[row] += ax * pull
    joints.given_y[row] += ay * pull
    _stop_short(joints, nodes, row, True)
    _stop_short(joints, nodes, row, False)


def _stop_short(joints: Joints, nodes: Nodes, row: int, is_a: bool) -> None:
    """An end cannot be hauled through its pulley."""
    x, y, was, length = _side(joints, nodes, row, is_a)
    short = min(joints.clearance_a[row] if is_a else joints.clearance_b[row], was) - length
    inv_mass = _inv_mass_of(joints, nodes, row, is_a, x, y)
    if short > 0.0 and inv_mass > 0.0:
        _pull_end(joints, nodes, row, is_a, -x * short / inv_mass, -y * short / inv_mass)


def _end(joints: Joints, row: int, is_a: bool) -> tuple[int, float, float]:
    if is_a:
        return joints.a[row], joints.arm_ax[row], joints.arm_ay[row]
    return joints.b[row], joints.arm_bx[row], joints.arm_by[row]


def _side(joints: Joints, nodes: Nodes, row: int, is_a: bool) -> tuple[float, float, float, float]:
    """The direction and distance from an end to its pulley, and the distance after the substep."""
    node, arm_x, arm_y = _end(joints, row, is_a)
    over_x = joints.over_ax[row] if is_a else joints.over_bx[row]
    over_y = joints.over_ay[row] if is_a else joints.over_by[row]
    nx, ny, was = direction(over_x - nodes.x[node] - arm_x, over_y - nodes.y[node] - arm_y)
    x, y = next_end(nodes, node, arm_x, arm_y)
    ux, uy, length = direction(over_x - x, over_y - y)
    return nx, ny, was, length if ux * nx + uy * ny > 0.0 else -length


def _inv_mass_of(joints: Joints, nodes: Nodes, row: int, is_a: bool, nx: float, ny: float) -> float:
    node, arm_x, arm_y = _end(joints, row, is_a)
    lever = arm_x * ny - arm_y * nx
    return nodes.inv_mass[node] + lever * lever * nodes.inv_inertia[node]


def _pull_end(joints: Joints, nodes: Nodes, row: int, is_a: bool, x: float, y: float) -> None:
    node, arm_x, arm_y = _end(joints, row, is_a)
    move_node(nodes, node, x, y, arm_x * y - arm_y * x)


# MERGED physics.kernels.gears
# A gear: b turns `ratio` times as far as a, the other way.


# In radians. A gear that is jammed skips, and does not wind up without end.
MOST_SLIP = 0.05


def solve_gear(joints: Joints, nodes: Nodes, row: int) -> None:
    a, b, ratio = joints.a[row], joints.b[row], joints.ratio[row]
    inv_inertia = ratio * ratio * nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia > 0.0:
        moment = -_slip(joints, nodes, row) / inv_inertia
        move_node(nodes, a, 0.0, 0.0, moment * ratio)
        move_node(nodes, b, 0.0, 0.0, moment)
        # Its force is that on a's teeth, which lie this far from its centre.
        nx, ny, apart = span_of(joints, nodes, row)
        pitch_radius = max(apart * abs(ratio) / (1.0 + abs(ratio)), 1.0)
        joints.given_x[row] -= ny * moment * ratio / pitch_radius
        joints.given_y[row] += nx * moment * ratio / pitch_radius


def carry_slip(joints: Joints, nodes: Nodes, row: int) -> None:
    """What the passes left undone goes on to the next substep, so that it never adds up."""
    joints.slip[row] = min(max(_slip(joints, nodes, row), -MOST_SLIP), MOST_SLIP)


def _slip(joints: Joints, nodes: Nodes, row: int) -> float:
    a, b = joints.a[row], joints.b[row]
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    return joints.slip[row] + joints.ratio[row] * turn_a + turn_b


# MERGED physics.kernels.mouse
# The mouse joint, by which the hand pulls a body with a limited force.


def aim_mouse(state: SolverState, joints: Joints, nodes: Nodes, row: int) -> None:
    """Its first end is a spot on the ground, a substep of the hand's travel ahead of the second."""
    held = joints.b[row]
    joints.arm_ax[row] = nodes.x[held] + joints.arm_bx[row] + state.pointer_vx * state.h
    joints.arm_ay[row] = nodes.y[held] + joints.arm_by[row] + state.pointer_vy * state.h


def solve_mouse(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    dx, dy = next_span(joints, nodes, row)
    x, y = point_impulse(joints, nodes, row, dx, dy)
    old_x, old_y = joints.impulse_x[row], joints.impulse_y[row]
    nx, ny, total = direction(old_x + x, old_y + y)
    total = min(total, joints.strength[row] * h * h)
    joints.impulse_x[row], joints.impulse_y[row] = nx * total, ny * total
    move_ends(joints, nodes, row, nx * total - old_x, ny * total - old_y)


# MERGED physics.kernels.joints
# Hands each joint to the kernel of its kind, measures its force, and breaks it.


# A joint breaks by its force over this many seconds, so that the substep's length does not matter.
BREAKING_SECONDS = 1.0 / 120.0


def prepare_joints(state: SolverState, joints: Joints, nodes: Nodes) -> bool:
    """Applies the springs. Returns whether there are other joints to solve."""
    has_work: bool = False
    for row in range(joints.count):
        a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
        sleeps = state.bodies.asleep[nodes.body[a]] and state.bodies.asleep[nodes.body[b]]
        joints.awake[row] = 0
        # One that sleeps goes on bearing what it bore.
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
    turn_arms(joints, nodes, row)
    joints.impulse_x[row] = joints.impulse_y[row] = 0.0
    prepare_motor(joints, row, state.h)
    joints.given_x[row] = joints.given_y[row] = 0.0
    if kind == MOUSE:
        aim_mouse(state, joints, nodes, row)
    elif kind == SPRING:
        apply_spring(joints, nodes, row, state.h)
    elif kind == WELD:
        balance_arms(joints, nodes, row)
    elif kind == SLIDER:
        aim_slider(joints, nodes, row)
        balance_arms(joints, nodes, row)
    elif kind == WHEEL:
        aim_slider(joints, nodes, row)


def solve_joints(joints: Joints, nodes: Nodes, h: float) -> None:
    """One Gauss-Seidel pass."""
    for row in range(joints.count):
        if not joints.awake[row] or joints.broken[row]:
            continue
        a, b = joints.a[row], joints.b[row]
        ax, ay, angle_a = nodes.next_x[a], nodes.next_y[a], nodes.next_angle[a]
        bx, by, angle_b = nodes.next_x[b], nodes.next_y[b], nodes.next_angle[b]
        _solve_joint(joints, nodes, row, h)
        if joints.breaks[row] < HUGE:
            # A blow gets no more from it than it takes to break it, and carries on with the rest.
            given, most = _given(joints, row), joints.breaks[row] * max(BREAKING_SECONDS, h) * h
            if given > most:
                _take_back(nodes, a, ax, ay, angle_a, most / given)
                _take_back(nodes, b, bx, by, angle_b, most / given)
                joints.given_x[row] *= most / given
                joints.given_y[row] *= most / given
                joints.broken[row], joints.has_broken = 1.0, 1


def _solve_joint(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    kind = joints.kind[row]
    if kind == ROD:
        solve_rod(joints, nodes, row, h)
    elif kind == ROPE:
        solve_rope(joints, nodes, row, h)
    elif kind == HINGE:
        solve_hinge(joints, nodes, row, h)
    elif kind == MOUSE:
        solve_mouse(joints, nodes, row, h)
    elif kind == WELD:
        solve_weld(joints, nodes, row, h)
    elif kind == SLIDER:
        solve_slider(joints, nodes, row, h)
    elif kind == WHEEL:
        solve_wheel(joints, nodes, row, h)
    elif kind == PULLEY:
        solve_pulley(joints, nodes, row, h)
    elif kind == GEAR:
        solve_gear(joints, nodes, row)
    elif kind != SPRING:
        joints.unsolved_kind = kind


def finish_joints(state: SolverState, joints: Joints, nodes: Nodes) -> None:
    """Call when the substep has been solved."""
    h = state.h
    for row in range(joints.count):
        if not joints.awake[row]:
            continue
        if joints.kind[row] == GEAR:
            carry_slip(joints, nodes, row)
        joints.force_x[row] += joints.given_x[row] / (h * state.dt)
        joints.force_y[row] += joints.given_y[row] / (h * state.dt)
        if joints.breaks[row] < HUGE:
            force = _given(joints, row) / (h * h)
            joints.load[row] += (force - joints.load[row]) * min(h / BREAKING_SECONDS, 1.0)
            if joints.load[row] > joints.breaks[row]:
                joints.broken[row], joints.has_broken = 1.0, 1


def _given(joints: Joints, row: int) -> float:
    x, y = joints.given_x[row], joints.given_y[row]
    return sqrt(x * x + y * y)


def _take_back(nodes: Nodes, node: int, x: float, y: float, angle: float, kept: float) -> None:
    """Keeps only a share of its correction since it was heading for that place."""
    nodes.next_x[node] = x + (nodes.next_x[node] - x) * kept
    nodes.next_y[node] = y + (nodes.next_y[node] - y) * kept
    nodes.next_angle[node] = angle + (nodes.next_angle[node] - angle) * kept
