"""What the kernels of all joints share: where their ends are, and how a correction moves them.

Joints are position-based, and use SHAKE as links do. They measure where the nodes are going, but
correct along the directions and arms of the start of the substep, which keeps the energy.
"""

from verletcli.physics.kernels.contacts import move_node
from verletcli.physics.kernels.shapes import direction
from verletcli.physics.kernels.tables import Joints, Nodes

# A joint that is far apart closes no faster than this, in pixels a second.
FASTEST_CLOSING = 6000.0


def turn_arms(joints: Joints, nodes: Nodes, row: int) -> None:
    """From each node's own frame into the field's."""
    a, b = joints.a[row], joints.b[row]
    x, y = joints.local_ax[row], joints.local_ay[row]
    joints.arm_ax[row] = x * nodes.cos[a] - y * nodes.sin[a]
    joints.arm_ay[row] = x * nodes.sin[a] + y * nodes.cos[a]
    x, y = joints.local_bx[row], joints.local_by[row]
    joints.arm_bx[row] = x * nodes.cos[b] - y * nodes.sin[b]
    joints.arm_by[row] = x * nodes.sin[b] + y * nodes.cos[b]


def span_of(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float, float]:
    """The direction and distance from end a to end b, at the start of the substep."""
    a, b = joints.a[row], joints.b[row]
    dx = nodes.x[b] + joints.arm_bx[row] - nodes.x[a] - joints.arm_ax[row]
    return direction(dx, nodes.y[b] + joints.arm_by[row] - nodes.y[a] - joints.arm_ay[row])


def next_direction(nodes: Nodes, node: int, x: float, y: float) -> tuple[float, float]:
    """How a vector that is fixed to the node will lie at the end of the substep."""
    turn = min(max(nodes.next_angle[node] - nodes.angle[node], -1.0), 1.0)
    squared = turn * turn
    cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared * (1.0 / 720.0)))
    sin = turn * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0)))
    return x * cos - y * sin, x * sin + y * cos


def next_end(nodes: Nodes, node: int, arm_x: float, arm_y: float) -> tuple[float, float]:
    x, y = next_direction(nodes, node, arm_x, arm_y)
    return nodes.next_x[node] + x, nodes.next_y[node] + y


def next_span(joints: Joints, nodes: Nodes, row: int) -> tuple[float, float]:
    ax, ay = next_end(nodes, joints.a[row], joints.arm_ax[row], joints.arm_ay[row])
    bx, by = next_end(nodes, joints.b[row], joints.arm_bx[row], joints.arm_by[row])
    return bx - ax, by - ay


def inv_mass_along(joints: Joints, nodes: Nodes, row: int, nx: float, ny: float) -> float:
    a, b = joints.a[row], joints.b[row]
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    return nodes.inv_mass[a] + nodes.inv_mass[b] + turning


def move_ends(joints: Joints, nodes: Nodes, row: int, x: float, y: float) -> None:
    """As given on b, and opposite on a."""
    joints.given_x[row] -= x
    joints.given_y[row] -= y
    move_node(nodes, joints.a[row], -x, -y, joints.arm_ay[row] * x - joints.arm_ax[row] * y)
    move_node(nodes, joints.b[row], x, y, joints.arm_bx[row] * y - joints.arm_by[row] * x)


def point_impulse(
    joints: Joints, nodes: Nodes, row: int, dx: float, dy: float
) -> tuple[float, float]:
    """The impulse p that closes the gap (dx, dy), from K p = -gap. K is the inverse mass matrix."""
    a, b = joints.a[row], joints.b[row]
    kxx = inv_mass_along(joints, nodes, row, 1.0, 0.0)
    kyy = inv_mass_along(joints, nodes, row, 0.0, 1.0)
    kxy = -joints.arm_ax[row] * joints.arm_ay[row] * nodes.inv_inertia[a]
    kxy -= joints.arm_bx[row] * joints.arm_by[row] * nodes.inv_inertia[b]
    determinant = kxx * kyy - kxy * kxy
    if not determinant > 0.0:
        return 0.0, 0.0
    return (kxy * dy - kyy * dx) / determinant, (kxy * dx - kxx * dy) / determinant


def close_gap(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    """Brings the two ends together."""
    dx, dy = next_span(joints, nodes, row)
    x, y = point_impulse(joints, nodes, row, dx, dy)
    share = min(FASTEST_CLOSING * h / (abs(dx) + abs(dy) + 1e-12), 1.0)
    move_ends(joints, nodes, row, x * share, y * share)


def turn_ends(joints: Joints, nodes: Nodes, row: int, moment: float) -> None:
    """As given on a, and opposite on b."""
    move_node(nodes, joints.a[row], 0.0, 0.0, moment)
    move_node(nodes, joints.b[row], 0.0, 0.0, -moment)
