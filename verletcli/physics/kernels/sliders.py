"""A prismatic joint: end a slides along an axis that is fixed to b."""

from verletcli.physics.kernels.joint_ends import (
    FASTEST_CLOSING,
    inv_mass_along,
    move_ends,
    next_direction,
    next_span,
    span_of,
)
from verletcli.physics.kernels.motors import has_limits, limit_impulse, motor_impulse
from verletcli.physics.kernels.tables import Joints, Nodes
from verletcli.physics.kernels.welds import lock_angle

SLIDER = 7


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
