"""A wheel on a suspension: it slides on a spring, and a motor may turn it."""

from verletcli.physics.kernels.hinges import drive_turn
from verletcli.physics.kernels.joint_ends import inv_mass_along, move_ends
from verletcli.physics.kernels.sliders import keep_on_track, next_travel
from verletcli.physics.kernels.tables import Joints, Nodes

WHEEL = 8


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
