"""A revolute joint, with a motor and limits."""

from verletcli.physics.kernels.joint_ends import close_gap, turn_ends
from verletcli.physics.kernels.motors import has_limits, limit_impulse, motor_impulse
from verletcli.physics.kernels.tables import Joints, Nodes

HINGE = 4
# One that is far outside its limits returns no faster than this, in radians a second.
FASTEST_TURNING = 100.0


def solve_hinge(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    drive_turn(joints, nodes, row, h)
    a, b = joints.a[row], joints.b[row]
    inv_inertia = nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia != 0.0 and has_limits(joints, row):
        before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
        moment = limit_impulse(joints, row, before, after, inv_inertia, FASTEST_TURNING * h)
        turn_ends(joints, nodes, row, moment)
    close_gap(joints, nodes, row, h)


def drive_turn(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    inv_inertia = nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia != 0.0 and joints.strength[row] > 0.0:
        before, after = nodes.angle[a] - nodes.angle[b], nodes.next_angle[a] - nodes.next_angle[b]
        turn_ends(joints, nodes, row, motor_impulse(joints, row, before, after, inv_inertia, h))
