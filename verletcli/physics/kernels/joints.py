"""Hands each joint to the kernel of its kind."""

from verletcli.physics.kernels.hinges import HINGE, solve_hinge
from verletcli.physics.kernels.joint_ends import turn_arms
from verletcli.physics.kernels.mouse import MOUSE, aim_mouse, solve_mouse
from verletcli.physics.kernels.rods import ROD, ROPE, solve_rod, solve_rope
from verletcli.physics.kernels.springs import SPRING, apply_spring
from verletcli.physics.kernels.tables import UNUSED, Joints, Nodes, State


def prepare_joints(state: State, joints: Joints, nodes: Nodes) -> bool:
    """Applies the springs. Returns whether there are other joints to solve."""
    has_work = False
    for row in range(joints.count):
        a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
        sleeps = state.bodies.asleep[nodes.body[a]] and state.bodies.asleep[nodes.body[b]]
        joints.awake[row] = 0
        if kind == UNUSED or sleeps or nodes.inv_mass[a] + nodes.inv_mass[b] == 0.0:
            continue
        turn_arms(joints, nodes, row)
        joints.impulse_x[row] = joints.impulse_y[row] = 0.0
        joints.motor_impulse[row] = joints.limit_impulse[row] = 0.0
        if kind == MOUSE:
            aim_mouse(state, joints, nodes, row)
        if kind == SPRING:
            apply_spring(joints, nodes, row, state.h)
        else:
            joints.awake[row], has_work = 1, True
    return has_work


def solve_joints(joints: Joints, nodes: Nodes, h: float) -> None:
    """One Gauss-Seidel pass."""
    for row in range(joints.count):
        if not joints.awake[row]:
            continue
        kind = joints.kind[row]
        if kind == ROD:
            solve_rod(joints, nodes, row, h)
        elif kind == ROPE:
            solve_rope(joints, nodes, row, h)
        elif kind == HINGE:
            solve_hinge(joints, nodes, row, h)
        elif kind == MOUSE:
            solve_mouse(joints, nodes, row, h)
        else:
            joints.unsolved_kind = kind
