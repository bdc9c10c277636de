"""Distance joints: a rod, and a rope, which only pulls."""

from verletcli.physics.kernels.joint_ends import (
    FASTEST_CLOSING,
    inv_mass_along,
    move_ends,
    next_span,
    span_of,
)
from verletcli.physics.kernels.shapes import direction
from verletcli.physics.kernels.tables import HUGE, Joints, Nodes

ROD = 1
ROPE = 2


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
