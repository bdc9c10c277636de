"""A weld, which holds two bodies as one."""

from verletcli.physics.kernels.hinges import FASTEST_TURNING
from verletcli.physics.kernels.joint_ends import close_gap, turn_ends
from verletcli.physics.kernels.tables import Joints, Nodes

WELD = 6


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
