"""A gear: b turns `ratio` times as far as a, the other way."""

from verletcli.physics.kernels.contacts import move_node
from verletcli.physics.kernels.joint_ends import span_of
from verletcli.physics.kernels.tables import Joints, Nodes

GEAR = 10
# In radians. A gear that is jammed skips, and does not wind up without end.
MOST_SLIP = 0.05


def solve_gear(joints: Joints, nodes: Nodes, row: int) -> None:
    a, b, ratio = joints.a[row], joints.b[row], joints.ratio[row]
    inv_inertia = ratio * ratio * nodes.inv_inertia[a] + nodes.inv_inertia[b]
    if inv_inertia > 0.0:
        moment = -_slip(joints, nodes, row) / inv_inertia
        move_node(nodes, a, 0.0, 0.0, moment * ratio)
        move_node(nodes, b, 0.0, 0.0, moment)
        # Its force is that on a's teeth, which lie this far from its centre.
        nx, ny, apart = span_of(joints, nodes, row)
        pitch_radius = max(apart * abs(ratio) / (1.0 + abs(ratio)), 1.0)
        joints.given_x[row] -= ny * moment * ratio / pitch_radius
        joints.given_y[row] += nx * moment * ratio / pitch_radius


def carry_slip(joints: Joints, nodes: Nodes, row: int) -> None:
    """What the passes left undone goes on to the next substep, so that it never adds up."""
    joints.slip[row] = min(max(_slip(joints, nodes, row), -MOST_SLIP), MOST_SLIP)


def _slip(joints: Joints, nodes: Nodes, row: int) -> float:
    a, b = joints.a[row], joints.b[row]
    turn_a, turn_b = nodes.next_angle[a] - nodes.angle[a], nodes.next_angle[b] - nodes.angle[b]
    return joints.slip[row] + joints.ratio[row] * turn_a + turn_b
