"""A wheel on a suspension: it slides on a spring, and a motor may turn it."""

from verletcli.physics.kernels.hinges import drive_turn
from verletcli.physics.kernels.sliders import keep_on_track
from verletcli.physics.kernels.springs import pull_along
from verletcli.physics.kernels.tables import Joints, Nodes

WHEEL = 8


def apply_suspension(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    pull_along(joints, nodes, row, h, -joints.axis_x[row], -joints.axis_y[row], joints.along[row])


def solve_wheel(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    inv_inertia = nodes.inv_inertia[joints.a[row]] + nodes.inv_inertia[joints.b[row]]
    if inv_inertia > 0.0 and joints.strength[row] > 0.0:
        drive_turn(joints, nodes, row, inv_inertia, h)
    keep_on_track(joints, nodes, row, h)
