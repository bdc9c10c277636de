"""The mouse joint, by which the hand pulls a body with a limited force."""

from verletcli.physics.kernels.joint_ends import move_ends, next_span, point_impulse
from verletcli.physics.kernels.shapes import direction
from verletcli.physics.kernels.tables import Joints, Nodes, State

MOUSE = 5


def aim_mouse(state: State, joints: Joints, nodes: Nodes, row: int) -> None:
    """Its first end is a spot on the ground, a substep of the hand's travel ahead of the second."""
    held = joints.b[row]
    joints.arm_ax[row] = nodes.x[held] + joints.arm_bx[row] + state.hand_vx * state.h
    joints.arm_ay[row] = nodes.y[held] + joints.arm_by[row] + state.hand_vy * state.h


def solve_mouse(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    dx, dy = next_span(joints, nodes, row)
    x, y = point_impulse(joints, nodes, row, dx, dy)
    old_x, old_y = joints.impulse_x[row], joints.impulse_y[row]
    nx, ny, total = direction(old_x + x, old_y + y)
    total = min(total, joints.strength[row] * h * h)
    joints.impulse_x[row], joints.impulse_y[row] = nx * total, ny * total
    move_ends(joints, nodes, row, nx * total - old_x, ny * total - old_y)
