"""One rope, from end a over two fixed places to end b. It only pulls."""

from verletcli.physics.kernels.contacts import move_node
from verletcli.physics.kernels.joint_ends import FASTEST_CLOSING, next_end
from verletcli.physics.kernels.shapes import direction
from verletcli.physics.kernels.tables import Joints, Nodes

PULLEY = 9


def solve_pulley(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    ax, ay, was_a, next_a = _side(joints, nodes, row, True)
    bx, by, was_b, next_b = _side(joints, nodes, row, False)
    inv_mass = _inv_mass_of(joints, nodes, row, True, ax, ay)
    inv_mass += _inv_mass_of(joints, nodes, row, False, bx, by)
    dx, dy = joints.over_bx[row] - joints.over_ax[row], joints.over_by[row] - joints.over_ay[row]
    # A rope that is wound in too far stops at the clearances, and does not fight them.
    hanging = joints.length[row] - direction(dx, dy)[2]
    hanging = max(hanging, joints.clearance_a[row] + joints.clearance_b[row])
    goal, old = max(hanging, was_a + was_b - FASTEST_CLOSING * h), joints.impulse_x[row]
    joints.impulse_x[row] = max(old + (next_a + next_b - goal) / inv_mass, 0.0)
    pull = joints.impulse_x[row] - old
    _pull_end(joints, nodes, row, True, ax * pull, ay * pull)
    _pull_end(joints, nodes, row, False, bx * pull, by * pull)
    joints.given_x[row] += ax * pull
    joints.given_y[row] += ay * pull
    _stop_short(joints, nodes, row, True)
    _stop_short(joints, nodes, row, False)


def _stop_short(joints: Joints, nodes: Nodes, row: int, is_a: bool) -> None:
    """An end cannot be hauled through its pulley."""
    x, y, was, length = _side(joints, nodes, row, is_a)
    short = min(joints.clearance_a[row] if is_a else joints.clearance_b[row], was) - length
    inv_mass = _inv_mass_of(joints, nodes, row, is_a, x, y)
    if short > 0.0 and inv_mass > 0.0:
        _pull_end(joints, nodes, row, is_a, -x * short / inv_mass, -y * short / inv_mass)


def _end(joints: Joints, row: int, is_a: bool) -> tuple[int, float, float]:
    if is_a:
        return joints.a[row], joints.arm_ax[row], joints.arm_ay[row]
    return joints.b[row], joints.arm_bx[row], joints.arm_by[row]


def _side(joints: Joints, nodes: Nodes, row: int, is_a: bool) -> tuple[float, float, float, float]:
    """The direction and distance from an end to its pulley, and the distance after the substep."""
    node, arm_x, arm_y = _end(joints, row, is_a)
    over_x = joints.over_ax[row] if is_a else joints.over_bx[row]
    over_y = joints.over_ay[row] if is_a else joints.over_by[row]
    nx, ny, was = direction(over_x - nodes.x[node] - arm_x, over_y - nodes.y[node] - arm_y)
    x, y = next_end(nodes, node, arm_x, arm_y)
    ux, uy, length = direction(over_x - x, over_y - y)
    return nx, ny, was, length if ux * nx + uy * ny > 0.0 else -length


def _inv_mass_of(joints: Joints, nodes: Nodes, row: int, is_a: bool, nx: float, ny: float) -> float:
    node, arm_x, arm_y = _end(joints, row, is_a)
    lever = arm_x * ny - arm_y * nx
    return nodes.inv_mass[node] + lever * lever * nodes.inv_inertia[node]


def _pull_end(joints: Joints, nodes: Nodes, row: int, is_a: bool, x: float, y: float) -> None:
    node, arm_x, arm_y = _end(joints, row, is_a)
    move_node(nodes, node, x, y, arm_x * y - arm_y * x)
