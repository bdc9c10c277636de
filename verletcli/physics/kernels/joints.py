"""Rods, ropes, springs, hinges, and the hand.

Like links, they measure where the nodes are going but correct along the directions and arms that
they had at the start of the substep, which keeps the energy.
"""

from verletcli.physics.kernels.contacts import move_node
from verletcli.physics.kernels.shapes import direction
from verletcli.physics.kernels.tables import (
    HAND,
    HINGE,
    HUGE,
    ROD,
    ROPE,
    SPRING,
    UNUSED,
    Joints,
    Nodes,
    State,
)

# A joint that is far apart closes no faster than this, in pixels or radians a second.
FASTEST_CLOSING = 6000.0
FASTEST_TURNING = 100.0


def prepare_joints(state: State, joints: Joints, nodes: Nodes) -> bool:
    """Applies the springs. Returns whether there are other joints to solve."""
    has_work = False
    for row in range(joints.count):
        a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
        sleeps = state.bodies.asleep[nodes.body[a]] and state.bodies.asleep[nodes.body[b]]
        joints.awake[row] = 0
        if kind == UNUSED or sleeps or nodes.inv_mass[a] + nodes.inv_mass[b] == 0.0:
            continue
        x, y = joints.local_ax[row], joints.local_ay[row]
        joints.arm_ax[row] = x * nodes.cos[a] - y * nodes.sin[a]
        joints.arm_ay[row] = x * nodes.sin[a] + y * nodes.cos[a]
        x, y = joints.local_bx[row], joints.local_by[row]
        joints.arm_bx[row] = x * nodes.cos[b] - y * nodes.sin[b]
        joints.arm_by[row] = x * nodes.sin[b] + y * nodes.cos[b]
        joints.impulse_x[row] = joints.impulse_y[row] = 0.0
        joints.motor_impulse[row] = joints.limit_impulse[row] = 0.0
        if kind == HAND:
            # The hand is a hinge to a spot on the ground, just ahead of what it holds.
            joints.arm_ax[row] = nodes.x[b] + joints.arm_bx[row] + state.hand_vx * state.h
            joints.arm_ay[row] = nodes.y[b] + joints.arm_by[row] + state.hand_vy * state.h
        if kind == SPRING:
            _pull_spring(joints, nodes, row, state.h)
        else:
            joints.awake[row], has_work = 1, True
    return has_work


def solve_joints(joints: Joints, nodes: Nodes, h: float) -> None:
    for row in range(joints.count):
        if not joints.awake[row]:
            continue
        kind = joints.kind[row]
        if kind == ROD or kind == ROPE:
            _hold_length(joints, nodes, row, h)
        else:
            if kind == HINGE:
                _turn_hinge(joints, nodes, row, h)
            _hold_together(joints, nodes, row, h)


def _span(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float, float]:
    """The direction and distance from end a to end b, at the start of the substep."""
    a, b = joints.a[row], joints.b[row]
    dx = nodes.x[b] + joints.arm_bx[row] - nodes.x[a] - joints.arm_ax[row]
    return direction(dx, nodes.y[b] + joints.arm_by[row] - nodes.y[a] - joints.arm_ay[row])


def _next_end(nodes: Nodes, node: int, arm_x: float, arm_y: float) -> tuple[float, float]:
    turn = min(max(nodes.next_angle[node] - nodes.angle[node], -1.0), 1.0)
    squared = turn * turn
    cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared * (1.0 / 720.0)))
    sin = turn * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0)))
    x, y = arm_x * cos - arm_y * sin, arm_x * sin + arm_y * cos
    return nodes.next_x[node] + x, nodes.next_y[node] + y


def _next_span(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    ax, ay = _next_end(nodes, joints.a[row], joints.arm_ax[row], joints.arm_ay[row])
    bx, by = _next_end(nodes, joints.b[row], joints.arm_bx[row], joints.arm_by[row])
    return bx - ax, by - ay


def _inv_mass_along(joints: Joints, nodes: Nodes, row: int, nx: float, ny: float) -> float:
    a, b = joints.a[row], joints.b[row]
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    return nodes.inv_mass[a] + nodes.inv_mass[b] + turning


def _move_ends(joints: Joints, nodes: Nodes, row: int, x: float, y: float) -> None:
    move_node(nodes, joints.a[row], -x, -y, joints.arm_ay[row] * x - joints.arm_ax[row] * y)
    move_node(nodes, joints.b[row], x, y, joints.arm_bx[row] * y - joints.arm_by[row] * x)


def _pull_spring(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    nx, ny, length = _span(joints, nodes, row)
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    inv_mass = _inv_mass_along(joints, nodes, row, nx, ny)
    opening = (nodes.vx[b] - nodes.vx[a]) * nx + (nodes.vy[b] - nodes.vy[a]) * ny
    opening += nodes.spin[b] * lever_b - nodes.spin[a] * lever_a
    # One too stiff for the shortest substep is softened, and damping is implicit, so neither
    # can overshoot.
    stiffness = min(joints.stiffness[row], 0.25 / (inv_mass * h * h))
    drag = joints.damping[row] * h
    impulse = stiffness * (length - joints.length[row]) * h + drag * opening
    impulse /= 1.0 + drag * inv_mass
    nodes.vx[a] += nx * impulse * nodes.inv_mass[a]
    nodes.vy[a] += ny * impulse * nodes.inv_mass[a]
    nodes.spin[a] += lever_a * impulse * nodes.inv_inertia[a]
    nodes.vx[b] -= nx * impulse * nodes.inv_mass[b]
    nodes.vy[b] -= ny * impulse * nodes.inv_mass[b]
    nodes.spin[b] -= lever_b * impulse * nodes.inv_inertia[b]


def _hold_length(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    dx, dy = _next_span(joints, nodes, row)
    new_nx, new_ny, length = direction(dx, dy)
    nx, ny, old_length = _span(joints, nodes, row)
    aligned = nx * new_nx + ny * new_ny
    if aligned < 0.9:
        nx, ny, aligned = new_nx, new_ny, 1.0
    goal = min(joints.length[row], old_length + FASTEST_CLOSING * h)
    goal = max(goal, old_length - FASTEST_CLOSING * h)
    old = joints.impulse_x[row]
    total = old - (length - goal) / (aligned * _inv_mass_along(joints, nodes, row, nx, ny))
    if joints.kind[row] == ROPE:
        total = min(total, 0.0)
    joints.impulse_x[row] = total
    _move_ends(joints, nodes, row, nx * (total - old), ny * (total - old))


def _hold_together(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Solves K p = -span, where K says how a unit impulse p along x or y moves the ends apart."""
    a, b = joints.a[row], joints.b[row]
    dx, dy = _next_span(joints, nodes, row)
    kxx = _inv_mass_along(joints, nodes, row, 1.0, 0.0)
    kyy = _inv_mass_along(joints, nodes, row, 0.0, 1.0)
    kxy = -joints.arm_ax[row] * joints.arm_ay[row] * nodes.inv_inertia[a]
    kxy -= joints.arm_bx[row] * joints.arm_by[row] * nodes.inv_inertia[b]
    determinant = kxx * kyy - kxy * kxy
    if not determinant > 0.0:
        return
    x, y = (kxy * dy - kyy * dx) / determinant, (kxy * dx - kxx * dy) / determinant
    if joints.kind[row] == HAND:
        old_x, old_y = joints.impulse_x[row], joints.impulse_y[row]
        nx, ny, total = direction(old_x + x, old_y + y)
        total = min(total, joints.strength[row] * h * h)
        joints.impulse_x[row], joints.impulse_y[row] = nx * total, ny * total
        x, y = nx * total - old_x, ny * total - old_y
    else:
        share = min(FASTEST_CLOSING * h / (abs(dx) + abs(dy) + 1e-12), 1.0)
        x, y = x * share, y * share
    _move_ends(joints, nodes, row, x, y)


def _turn_hinge(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    inv_inertia = nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia == 0.0:
        return
    before = nodes.angle[a] - nodes.angle[b]
    if joints.strength[row] > 0.0:
        behind = before + joints.motor[row] * h - (nodes.next_angle[a] - nodes.next_angle[b])
        old, most = joints.motor_impulse[row], joints.strength[row] * h * h
        joints.motor_impulse[row] = min(max(old + behind / inv_inertia, -most), most)
        move_node(nodes, a, 0.0, 0.0, joints.motor_impulse[row] - old)
        move_node(nodes, b, 0.0, 0.0, old - joints.motor_impulse[row])
    if joints.lower[row] > -HUGE or joints.upper[row] < HUGE:
        lower = min(joints.lower[row], before + FASTEST_TURNING * h)
        upper = max(joints.upper[row], before - FASTEST_TURNING * h)
        old = joints.limit_impulse[row]
        free = nodes.next_angle[a] - nodes.next_angle[b] - old * inv_inertia
        joints.limit_impulse[row] = (min(max(free, lower), upper) - free) / inv_inertia
        move_node(nodes, a, 0.0, 0.0, joints.limit_impulse[row] - old)
        move_node(nodes, b, 0.0, 0.0, old - joints.limit_impulse[row])
