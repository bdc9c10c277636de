"""A revolute joint, with a motor and limits."""

from verletcli.physics.kernels.contacts import move_node
from verletcli.physics.kernels.joint_ends import (
    FASTEST_CLOSING,
    move_ends,
    next_span,
    point_impulse,
)
from verletcli.physics.kernels.tables import HUGE, Joints, Nodes

HINGE = 4
# One that is far outside its limits returns no faster than this, in radians a second.
FASTEST_TURNING = 100.0


def solve_hinge(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    inv_inertia = nodes.inv_inertia[joints.a[row]] + nodes.inv_inertia[joints.b[row]]
    if inv_inertia != 0.0 and joints.strength[row] > 0.0:
        _drive_motor(joints, nodes, row, h, inv_inertia)
    if inv_inertia != 0.0 and (joints.lower[row] > -HUGE or joints.upper[row] < HUGE):
        _hold_limits(joints, nodes, row, h, inv_inertia)
    dx, dy = next_span(joints, nodes, row)
    x, y = point_impulse(joints, nodes, row, dx, dy)
    share = min(FASTEST_CLOSING * h / (abs(dx) + abs(dy) + 1e-12), 1.0)
    move_ends(joints, nodes, row, x * share, y * share)


def _drive_motor(joints: Joints, nodes: Nodes, row: int, h: float, inv_inertia: float) -> None:
    a, b = joints.a[row], joints.b[row]
    before = nodes.angle[a] - nodes.angle[b]
    behind = before + joints.motor[row] * h - (nodes.next_angle[a] - nodes.next_angle[b])
    old, most = joints.motor_impulse[row], joints.strength[row] * h * h
    joints.motor_impulse[row] = min(max(old + behind / inv_inertia, -most), most)
    move_node(nodes, a, 0.0, 0.0, joints.motor_impulse[row] - old)
    move_node(nodes, b, 0.0, 0.0, old - joints.motor_impulse[row])


def _hold_limits(joints: Joints, nodes: Nodes, row: int, h: float, inv_inertia: float) -> None:
    a, b = joints.a[row], joints.b[row]
    before = nodes.angle[a] - nodes.angle[b]
    lower = min(joints.lower[row], before + FASTEST_TURNING * h)
    upper = max(joints.upper[row], before - FASTEST_TURNING * h)
    old = joints.limit_impulse[row]
    free = nodes.next_angle[a] - nodes.next_angle[b] - old * inv_inertia
    joints.limit_impulse[row] = (min(max(free, lower), upper) - free) / inv_inertia
    move_node(nodes, a, 0.0, 0.0, joints.limit_impulse[row] - old)
    move_node(nodes, b, 0.0, 0.0, old - joints.limit_impulse[row])
