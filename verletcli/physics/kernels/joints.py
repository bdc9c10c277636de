"""Hands each joint to the kernel of its kind, measures its force, and breaks it."""

from math import sqrt

from verletcli.physics.kernels.gears import GEAR, carry_slip, solve_gear
from verletcli.physics.kernels.hinges import HINGE, solve_hinge
from verletcli.physics.kernels.joint_ends import turn_arms
from verletcli.physics.kernels.motors import prepare_motor
from verletcli.physics.kernels.mouse import MOUSE, aim_mouse, solve_mouse
from verletcli.physics.kernels.pulleys import PULLEY, solve_pulley
from verletcli.physics.kernels.rods import ROD, ROPE, solve_rod, solve_rope
from verletcli.physics.kernels.sliders import SLIDER, aim_slider, solve_slider
from verletcli.physics.kernels.springs import SPRING, apply_spring
from verletcli.physics.kernels.tables import HUGE, UNUSED, Joints, Nodes, State
from verletcli.physics.kernels.welds import WELD, balance_arms, solve_weld
from verletcli.physics.kernels.wheels import WHEEL, solve_wheel

# A joint breaks by its force over this many seconds, so that the substep's length does not matter.
BREAKING_SECONDS = 1.0 / 120.0


def prepare_joints(state: State, joints: Joints, nodes: Nodes) -> bool:
    """Applies the springs. Returns whether there are other joints to solve."""
    has_work: bool = False
    for row in range(joints.count):
        a, b, kind = joints.a[row], joints.b[row], joints.kind[row]
        sleeps = state.bodies.asleep[nodes.body[a]] and state.bodies.asleep[nodes.body[b]]
        joints.awake[row] = 0
        # One that sleeps goes on bearing what it bore.
        if state.clock == state.step_began and (joints.broken[row] or not sleeps):
            joints.force_x[row] = joints.force_y[row] = 0.0
        if kind == UNUSED or sleeps or nodes.inv_mass[a] + nodes.inv_mass[b] == 0.0:
            continue
        if not joints.broken[row]:
            _prepare_joint(state, joints, nodes, row)
            joints.awake[row], has_work = 1, has_work or kind != SPRING
    return has_work


def _prepare_joint(state: State, joints: Joints, nodes: Nodes, row: int) -> None:
    kind = joints.kind[row]
    turn_arms(joints, nodes, row)
    joints.impulse_x[row] = joints.impulse_y[row] = 0.0
    prepare_motor(joints, row, state.h)
    joints.given_x[row] = joints.given_y[row] = 0.0
    if kind == MOUSE:
        aim_mouse(state, joints, nodes, row)
    elif kind == SPRING:
        apply_spring(joints, nodes, row, state.h)
    elif kind == WELD:
        balance_arms(joints, nodes, row)
    elif kind == SLIDER:
        aim_slider(joints, nodes, row)
        balance_arms(joints, nodes, row)
    elif kind == WHEEL:
        aim_slider(joints, nodes, row)


def solve_joints(joints: Joints, nodes: Nodes, h: float) -> None:
    """One Gauss-Seidel pass."""
    for row in range(joints.count):
        if not joints.awake[row] or joints.broken[row]:
            continue
        a, b = joints.a[row], joints.b[row]
        ax, ay, angle_a = nodes.next_x[a], nodes.next_y[a], nodes.next_angle[a]
        bx, by, angle_b = nodes.next_x[b], nodes.next_y[b], nodes.next_angle[b]
        _solve_joint(joints, nodes, row, h)
        if joints.breaks[row] < HUGE:
            # A blow gets no more from it than it takes to break it, and carries on with the rest.
            given, most = _given(joints, row), joints.breaks[row] * max(BREAKING_SECONDS, h) * h
            if given > most:
                _take_back(nodes, a, ax, ay, angle_a, most / given)
                _take_back(nodes, b, bx, by, angle_b, most / given)
                joints.given_x[row] *= most / given
                joints.given_y[row] *= most / given
                joints.broken[row], joints.has_broken = 1.0, 1


def _solve_joint(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    kind = joints.kind[row]
    if kind == ROD:
        solve_rod(joints, nodes, row, h)
    elif kind == ROPE:
        solve_rope(joints, nodes, row, h)
    elif kind == HINGE:
        solve_hinge(joints, nodes, row, h)
    elif kind == MOUSE:
        solve_mouse(joints, nodes, row, h)
    elif kind == WELD:
        solve_weld(joints, nodes, row, h)
    elif kind == SLIDER:
        solve_slider(joints, nodes, row, h)
    elif kind == WHEEL:
        solve_wheel(joints, nodes, row, h)
    elif kind == PULLEY:
        solve_pulley(joints, nodes, row, h)
    elif kind == GEAR:
        solve_gear(joints, nodes, row)
    elif kind != SPRING:
        joints.unsolved_kind = kind


def finish_joints(state: State, joints: Joints, nodes: Nodes) -> None:
    """Call when the substep has been solved."""
    h = state.h
    for row in range(joints.count):
        if not joints.awake[row]:
            continue
        if joints.kind[row] == GEAR:
            carry_slip(joints, nodes, row)
        joints.force_x[row] += joints.given_x[row] / (h * state.dt)
        joints.force_y[row] += joints.given_y[row] / (h * state.dt)
        if joints.breaks[row] < HUGE:
            force = _given(joints, row) / (h * h)
            joints.load[row] += (force - joints.load[row]) * min(h / BREAKING_SECONDS, 1.0)
            if joints.load[row] > joints.breaks[row]:
                joints.broken[row], joints.has_broken = 1.0, 1


def _given(joints: Joints, row: int) -> float:
    x, y = joints.given_x[row], joints.given_y[row]
    return sqrt(x * x + y * y)


def _take_back(nodes: Nodes, node: int, x: float, y: float, angle: float, kept: float) -> None:
    """Keeps only a share of its correction since it was heading for that place."""
    nodes.next_x[node] = x + (nodes.next_x[node] - x) * kept
    nodes.next_y[node] = y + (nodes.next_y[node] - y) * kept
    nodes.next_angle[node] = angle + (nodes.next_angle[node] - angle) * kept
