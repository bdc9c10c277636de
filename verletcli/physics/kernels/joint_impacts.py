"""Bounces that involve a jointed solid, by Poisson's law of restitution, through the joints.

One solve stops every point that lands in this substep. Each then pushes on with e times the impulse
that stopped it, and a second solve finds what follows. For a single point with no friction that is
Newton's law, which could add energy once friction acts through a joint.

Limits, taut ropes, motors and whatever rests on a fixed solid take part, so a ball bounces off a
flipper at its stop as it would off a fixed one. Other contacts wait for the next sweep, which is
how an impact runs down a Newton's cradle.
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import (
    add_reduced_impulse,
    add_vectors,
    clear_vector,
    reduced_speed,
    row_speed,
    substitute_back,
)
from verletcli.physics.kernels.complementarity import solve_bounded
from verletcli.physics.kernels.contact_rows import contact_impulses, is_second_point
from verletcli.physics.kernels.contact_solver import settling_time
from verletcli.physics.kernels.events import record_bounce
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.joint_loads import break_overloaded, sum_impulses
from verletcli.physics.kernels.joint_solver import (
    assemble,
    give_velocities,
    motor_strength,
    pull_to_targets,
    speed_through_joints,
    spend_work,
    take_velocities,
)
from verletcli.physics.kernels.tables import (
    CONTACT_ROW,
    FRICTION_ROW,
    GROUND,
    HUGE,
    MOTOR_ROW,
    NO_ROW,
    RIGID_ROW,
    ROPE_ROW,
    UPPER_ROW,
    Contacts,
    Doubles,
    Entries,
    Rows,
    SolverState,
)


def bounce_mechanism(state: SolverState, rows: Rows, mechanism: int) -> bool:
    """Applies the bounces of a mechanism's jointed solids, and returns whether it had any."""
    mechanisms, freedoms = state.mechanisms, state.freedoms
    first, last = mechanisms.first_row[mechanism], mechanisms.bounded_end[mechanism]
    take_velocities(state, mechanism)
    # A Verlet velocity is the one half-way through the substep, and these are needed at its start.
    add_vectors(state, mechanism, freedoms.free, freedoms.kick, -0.5, freedoms.velocity)
    for row in range(first, mechanisms.sway_end[mechanism]):
        is_rigid: bool = rows.kind[row] == RIGID_ROW
        rows.target[row] = -rows.drive[row] if is_rigid else row_speed(rows, row, freedoms.velocity)
        rows.impulse[row] = 0.0
    pull_to_targets(state, rows, mechanism, mechanisms.sway_end[mechanism], freedoms.velocity)
    is_struck: bool = False
    for index in range(first, last):
        is_struck = _enlist_row(state, rows, mechanism, rows.bounded[index]) or is_struck
    if not is_struck:
        return False
    _compress_and_expand(state, rows, mechanism, first, last)
    if break_overloaded(state, rows, mechanism):
        assemble(state, rows, mechanism)
    else:
        _record_bounces(state, rows, state.contacts, mechanism)
        add_vectors(state, mechanism, freedoms.free, freedoms.change, 1.0, freedoms.free)
        add_vectors(state, mechanism, freedoms.start, freedoms.change, 1.0, freedoms.start)
    give_velocities(state, mechanism, freedoms.free)
    return True


def _enlist_row(state: SolverState, rows: Rows, mechanism: int, row: int) -> bool:
    """Sets a bounded row's part in the impact. Returns whether it is a point that lands."""
    kind, owner = rows.kind[row], rows.owner[row]
    speed = speed_through_joints(state, rows, row, state.freedoms.velocity) + rows.drive[row]
    rows.offset[row], rows.impulse[row], rows.landing[row] = speed, 0.0, 0.0
    rows.lower[row] = rows.upper[row] = 0.0
    is_touching: bool = rows.value[row] * rows.size[row] < 2.0 * TOUCHING * state.pixel
    if kind == MOTOR_ROW:
        rows.offset[row] -= rows.running[row]
        rows.upper[row] = motor_strength(state, rows, mechanism, row) * state.h
        rows.lower[row] = -rows.upper[row]
    elif ROPE_ROW <= kind <= UPPER_ROW and is_touching:
        rows.upper[row] = HUGE
    elif kind == CONTACT_ROW and _lands(state, state.contacts, rows, row, -speed):
        rows.upper[row], rows.landing[row] = HUGE, -speed
    elif kind == CONTACT_ROW and is_touching and min(rows.a[row], rows.b[row]) == GROUND:
        is_pressed: bool = state.contacts.impulse1[owner] + state.contacts.impulse2[owner] > 0.0
        rows.upper[row] = HUGE if is_pressed else 0.0
    return rows.landing[row] > 0.0


def _lands(state: SolverState, contacts: Contacts, rows: Rows, row: int, closing: float) -> bool:
    """Whether a jointed solid's point closes its gap in this substep, fast enough to bounce."""
    contact = rows.owner[row]
    coefficient = contacts.restitution[contact]
    if coefficient == 0.0 or not is_jointed_contact(state, contacts, contact):
        return False
    is_second: bool = is_second_point(rows, row)
    room = contacts.speculative2[contact] if is_second else contacts.speculative1[contact]
    slowest = state.gravity * settling_time(coefficient, state.h) + 0.001 * state.pixel
    return closing > max(slowest, room - state.restitution.most_gain)


def is_jointed_contact(state: SolverState, contacts: Contacts, contact: int) -> bool:
    a, b, pivots = contacts.a[contact], contacts.b[contact], state.pivots
    return contacts.is_coupled[contact] != 0 and pivots.is_jointed[a] + pivots.is_jointed[b] != 0


def _compress_and_expand(
    state: SolverState, rows: Rows, mechanism: int, first: int, last: int
) -> None:
    """Leaves the impact's whole impulses in the rows, and its effect in the change."""
    mechanisms, freedoms, entries = state.mechanisms, state.freedoms, state.entries
    response, change = freedoms.response, freedoms.change
    clear_vector(state, mechanism, response)
    solve_bounded(state, rows, mechanism, first, last)
    slope, curvature = _energy_change(rows, entries, first, last, response)
    lost = max(-slope - 0.5 * curvature, 0.0)
    for index in range(first, last):
        row = rows.bounded[index]
        rows.offset[row] += reduced_speed(rows, entries, row, response)
        rows.compression[row], rows.impulse[row] = rows.impulse[row], 0.0
    add_vectors(state, mechanism, response, response, 0.0, change)
    clear_vector(state, mechanism, response)
    bounciest: float = 0.0
    for index in range(first, last):
        row = rows.bounded[index]
        if rows.landing[row] > 0.0:
            coefficient = state.contacts.restitution[rows.owner[row]]
            rows.lower[row] = rows.impulse[row] = coefficient * rows.compression[row]
            add_reduced_impulse(rows, entries, row, rows.impulse[row], response)
            bounciest = max(bounciest, coefficient)
    solve_bounded(state, rows, mechanism, first, last)
    # In a wedge, impulses that cancelled as they stopped it need not cancel as they push on. So, as
    # in Stronge's law, no more than e² of the lost energy may come back.
    slope, curvature = _energy_change(rows, entries, first, last, response)
    most, share = bounciest * bounciest * lost, 1.0
    if slope + 0.5 * curvature > most and curvature > 0.0:
        share = (sqrt(slope * slope + 2.0 * curvature * most) - slope) / curvature
    for index in range(first, last):
        row = rows.bounded[index]
        rows.impulse[row] = rows.compression[row] + share * rows.impulse[row]
    add_vectors(state, mechanism, change, response, share, change)
    substitute_back(state, mechanism, change)
    # The direct rows' impulses are those that keep their speeds from changing.
    for row in range(first, mechanisms.joints_end[mechanism]):
        rows.target[row] = 0.0
    clear_vector(state, mechanism, response)
    sum_impulses(state, rows, mechanism, mechanisms.joints_end[mechanism], response, change)


def _energy_change(
    rows: Rows, entries: Entries, first: int, last: int, response: Doubles
) -> tuple[float, float]:
    """The a and b for which a share s of the rows' impulses adds the energy a s + b s² / 2."""
    slope: float = 0.0
    curvature: float = 0.0
    for index in range(first, last):
        row = rows.bounded[index]
        if rows.impulse[row] != 0.0:
            slope += rows.impulse[row] * rows.offset[row]
            curvature += rows.impulse[row] * reduced_speed(rows, entries, row, response)
    return slope, curvature


def _record_bounces(state: SolverState, rows: Rows, contacts: Contacts, mechanism: int) -> None:
    """Adds the impact to the joints' and the contacts' forces, and records its hits."""
    mechanisms, joints, loads = state.mechanisms, state.joints, state.loads
    joint = mechanisms.first_joint[mechanism]
    while joint != NO_ROW:
        loads.earlier_x[joint] += loads.impulse_x[joint]
        loads.earlier_y[joint] += loads.impulse_y[joint]
        joint = joints.next_in_mechanism[joint]
    for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
        if rows.kind[row] == MOTOR_ROW:
            spend_work(state, rows, mechanism, row, rows.running[row], 0.0)
    for row in range(mechanisms.sway_end[mechanism], mechanisms.contacts_end[mechanism]):
        if rows.kind[row] != FRICTION_ROW:
            continue
        first, second, tangent = contact_impulses(rows, row)
        if first + second > 0.0:
            point = row - 1 if second > first else row - rows.normals[row]
            speed, gap = rows.landing[point], max(rows.value[point] - TOUCHING * state.pixel, 0.0)
            time = min(gap / speed, state.h) if speed > 0.0 else 0.0
            record_bounce(state, contacts, rows.owner[row], speed, time, first, second, tangent)
