"""A revolute joint, with a motor and limits."""

from verletcli.physics.kernels.joint_ends import close_gap, point_impulse, turn_ends
from verletcli.physics.kernels.motors import has_limits, limit_impulse, motor_impulse
from verletcli.physics.kernels.tables import Joints, Nodes

HINGE = 4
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
