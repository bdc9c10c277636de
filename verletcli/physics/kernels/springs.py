"""A damped spring, which acts on velocities at the start of each substep."""

from math import sqrt

from verletcli.physics.kernels.joint_ends import inv_mass_along, span_of
from verletcli.physics.kernels.tables import Joints, Nodes

SPRING = 3


def apply_spring(joints: Joints, nodes: Nodes, row: int, h: float) -> None:
    a, b = joints.a[row], joints.b[row]
    nx, ny, length = span_of(joints, nodes, row)
    lever_a = joints.arm_ax[row] * ny - joints.arm_ay[row] * nx
    lever_b = joints.arm_bx[row] * ny - joints.arm_by[row] * nx
    inv_mass = inv_mass_along(joints, nodes, row, nx, ny)
    opening = (nodes.vx[b] - nodes.vx[a]) * nx + (nodes.vy[b] - nodes.vy[a]) * ny
    opening += nodes.spin[b] * lever_b - nodes.spin[a] * lever_a
    # One too stiff for the shortest substep is softened, and damping is implicit, so neither
    # can overshoot.
    stiffness = min(joints.stiffness[row], 0.25 / (inv_mass * h * h))
    drag = joints.damping[row] * h
    impulse = stiffness * (length - joints.length[row]) * h + drag * opening
    impulse /= 1.0 + drag * inv_mass
    joints.given_x[row], joints.given_y[row] = nx * impulse * h, ny * impulse * h
    nodes.vx[a] += nx * impulse * nodes.inv_mass[a]
    nodes.vy[a] += ny * impulse * nodes.inv_mass[a]
    nodes.spin[a] += lever_a * impulse * nodes.inv_inertia[a]
    nodes.vx[b] -= nx * impulse * nodes.inv_mass[b]
    nodes.vy[b] -= ny * impulse * nodes.inv_mass[b]
    nodes.spin[b] -= lever_b * impulse * nodes.inv_inertia[b]


def spring_rate(joints: Joints, nodes: Nodes, row: int) -> float:
    """Verlet's period is short by (omega h)² / 24. This many substeps keep that under 0.1%."""
    a, b = joints.a[row], joints.b[row]
    ax, ay = joints.local_ax[row], joints.local_ay[row]
    bx, by = joints.local_bx[row], joints.local_by[row]
    arm_a, arm_b = ax * ax + ay * ay, bx * bx + by * by
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    inv_mass += arm_a * nodes.inv_inertia[a] + arm_b * nodes.inv_inertia[b]
    return 7.0 * sqrt(joints.stiffness[row] * inv_mass)
