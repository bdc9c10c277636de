"""The load on each joint and link: its force, whether it breaks, and how stiffly it sways.

A load pulls a joint's arms straight, and with a heavy load on a light part that sway can be too
quick for any substep. So a quick sway gets a row of its own (joint_rows.py), whose weight is the
inertia that slows it to one that Verlet can follow:

    G = h² F stiffness - QUICK_SWAY / K

That is the geometric stiffness of Tournier, Nesme, Gilles and Faure (2015), taken as inertia and
not as damping, so that a slow swing keeps its energy. Most joints never need any.
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import row_speed
from verletcli.physics.kernels.events import uncounted_share
from verletcli.physics.kernels.joint_rows import QUICK_SWAY
from verletcli.physics.kernels.tables import (
    HUGE,
    LOWER_ROW,
    MOTOR_ROW,
    NO_ROW,
    ROPE_ROW,
    SPRING_ROW,
    UPPER_ROW,
    Doubles,
    Joints,
    Loads,
    Nodes,
    Rows,
    SolverState,
)

# A joint breaks by its force over this many seconds, so that the substep's length does not matter.
_BREAKING_SECONDS = 1.0 / 120.0
# A load may grow this many times over before the inertia that was chosen for it is too little.
_LOAD_MARGIN = 2.0


def sum_impulses(
    state: SolverState, rows: Rows, mechanism: int, last: int, before: Doubles, change: Doubles
) -> None:
    """Finds the direct rows' impulses, λ = W (target - J v), and adds up each joint's.

    The velocities v are those `before` a solve plus its `change`. They are kept apart, as the sum
    would round away the little by which a rigid row gives.
    """
    loads, owner = state.loads, NO_ROW
    for row in range(state.mechanisms.first_row[mechanism], last):
        if rows.weight[row] > 0.0:
            lacking = rows.target[row] - row_speed(rows, row, before)
            rows.impulse[row] = rows.weight[row] * (lacking - row_speed(rows, row, change))
        if rows.owner[row] != owner:
            owner = rows.owner[row]
            loads.impulse_x[owner] = loads.impulse_y[owner] = 0.0
        loads.impulse_x[owner] += rows.force_x[row] * rows.impulse[row]
        loads.impulse_y[owner] += rows.force_y[row] * rows.impulse[row]


def push_ends(
    rows: Rows, nodes: Nodes, row: int, on_a: float, on_b: float, velocity: Doubles
) -> None:
    """Applies a row's impulse to each of its two nodes alone: v += M⁻¹ Jᵀ λ."""
    a, b = rows.a[row], rows.b[row]
    velocity[3 * a] += rows.ax[row] * on_a * nodes.inv_mass[a]
    velocity[3 * a + 1] += rows.ay[row] * on_a * nodes.inv_mass[a]
    velocity[3 * a + 2] += rows.at[row] * on_a * nodes.inv_inertia[a]
    velocity[3 * b] += rows.bx[row] * on_b * nodes.inv_mass[b]
    velocity[3 * b + 1] += rows.by[row] * on_b * nodes.inv_mass[b]
    velocity[3 * b + 2] += rows.bt[row] * on_b * nodes.inv_inertia[b]


# Sway


def sway_inertia(rows: Rows, row: int, force: float, h: float) -> float:
    return max(h * h * force * rows.value[row] - QUICK_SWAY / rows.free_inv_mass[row], 0.0)


def has_outgrown(state: SolverState, rows: Rows, mechanism: int, tension: Doubles) -> bool:
    """Whether any load in the last solve was far more than the tension that it was ready for."""
    loads, h, mechanisms = state.loads, state.h, state.mechanisms
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        owner = rows.owner[row]
        allowed = _LOAD_MARGIN * max(h * h * tension[owner] * loads.sway[owner], QUICK_SWAY)
        x, y, sway = loads.impulse_x[owner], loads.impulse_y[owner], h * loads.sway[owner]
        if (x * x + y * y) * sway * sway > allowed * allowed:
            return True
    return False


def raise_tensions(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Readies every joint for its load in the last solve, and for more."""
    loads, mechanisms = state.loads, state.mechanisms
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        force = _LOAD_MARGIN * solved_impulse(loads, rows.owner[row]) / state.h
        loads.tension[rows.owner[row]] = max(loads.tension[rows.owner[row]], force)


def solved_impulse(loads: Loads, owner: int) -> float:
    x, y = loads.impulse_x[owner], loads.impulse_y[owner]
    return sqrt(x * x + y * y)


def _whole_impulse(loads: Loads, owner: int) -> tuple[float, float, float]:
    """All that it has applied to end a in this substep, and the size of that."""
    x = loads.earlier_x[owner] + loads.impulse_x[owner]
    y = loads.earlier_y[owner] + loads.impulse_y[owner]
    return x, y, sqrt(x * x + y * y)


# Breaking


def break_overloaded(state: SolverState, rows: Rows, mechanism: int) -> bool:
    """Breaks the joint that the last solve overloaded most, if any, and returns whether it did.

    That solve must then be done again. The joint first passes on the impulse that breaks it, so
    that an impact loses only as much and carries on with the rest.
    """
    joints, loads, freedoms, mechanisms = (
        state.joints,
        state.loads,
        state.freedoms,
        state.mechanisms,
    )
    joint, weakest, share = mechanisms.first_joint[mechanism], NO_ROW, 1.0
    while joint != NO_ROW:
        if joints.breaks[joint] < HUGE and not joints.broken[joint]:
            most = joints.breaks[joint] * max(_BREAKING_SECONDS, state.h)
            impulse = _whole_impulse(loads, joint)[2]
            if most < share * impulse:
                weakest, share = joint, most / impulse
        joint = joints.next_in_mechanism[joint]
    if weakest == NO_ROW:
        return False
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        if rows.owner[row] == weakest:
            passed = share * rows.impulse[row]
            push_ends(rows, state.nodes, row, passed, passed, freedoms.free)
    x, y, _ = _whole_impulse(loads, weakest)
    joints.force_x[weakest] += share * x / state.dt
    joints.force_y[weakest] += share * y / state.dt
    joints.broken[weakest], joints.has_broken = 1.0, 1
    return True


# Forces


def clear_joint_forces(state: SolverState, joints: Joints, nodes: Nodes) -> None:
    """Call as a step begins. A sleeping joint keeps its last force."""
    asleep = state.bodies.asleep
    for joint in range(joints.count):
        sleeps = asleep[nodes.body[joints.a[joint]]] and asleep[nodes.body[joints.b[joint]]]
        if joints.broken[joint] or not sleeps:
            joints.force_x[joint] = joints.force_y[joint] = 0.0


def record_loads(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Keeps what the next substep starts from, and adds up the joints' forces. Call once solved."""
    joints, loads, mechanisms, owner = state.joints, state.loads, state.mechanisms, NO_ROW
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        kind = rows.kind[row]
        if rows.owner[row] != owner:
            owner = rows.owner[row]
            _record_tension(state, loads, owner)
            if owner < joints.count:
                _record_force(state, joints, loads, owner)
        if kind == LOWER_ROW:
            joints.lower_impulse[owner] = rows.impulse[row]
        elif kind == UPPER_ROW:
            joints.upper_impulse[owner] = rows.impulse[row]
        elif kind == MOTOR_ROW or kind == ROPE_ROW or kind == SPRING_ROW:
            joints.main_impulse[owner] = rows.impulse[row]
        # A motor at the end of its strength is a force like any other, for the step's half kick.
        if kind == MOTOR_ROW and abs(rows.impulse[row]) >= joints.strength[owner] * state.h:
            push_ends(
                rows, state.nodes, row, rows.impulse[row], rows.impulse[row], state.freedoms.kick
            )


def break_weakest(state: SolverState, joints: Joints, mechanism: int) -> None:
    """Breaks the joint whose load is farthest past its strength. That may well relieve the rest."""
    joint, weakest, share = state.mechanisms.first_joint[mechanism], NO_ROW, 1.0
    while joint != NO_ROW:
        if not joints.broken[joint] and joints.breaks[joint] < share * joints.load[joint]:
            weakest, share = joint, joints.breaks[joint] / joints.load[joint]
        joint = joints.next_in_mechanism[joint]
    if weakest != NO_ROW:
        joints.broken[weakest], joints.has_broken = 1.0, 1


def _record_tension(state: SolverState, loads: Loads, owner: int) -> None:
    """An impact is over in a substep, so only a load that has lasted two is expected to stay."""
    force, was = solved_impulse(loads, owner) / state.h, loads.tension[owner]
    lasting = min(force, loads.last_force[owner])
    state.quickest_sway = max(state.quickest_sway, lasting * loads.sway[owner])
    loads.tension[owner] = max(lasting, min(force, was))
    loads.last_tension[owner], loads.last_force[owner] = was, force


def _record_force(state: SolverState, joints: Joints, loads: Loads, joint: int) -> None:
    """Adds to a joint's force. Its load is that through a low-pass filter of _BREAKING_SECONDS."""
    x, y, impulse = _whole_impulse(loads, joint)
    share = 1.0 + uncounted_share(state, joints.a[joint], joints.b[joint])
    joints.force_x[joint] += x * share / state.dt
    joints.force_y[joint] += y * share / state.dt
    if joints.breaks[joint] < HUGE:
        rise = impulse / state.h - joints.load[joint]
        joints.load[joint] += rise * min(state.h / _BREAKING_SECONDS, 1.0)
