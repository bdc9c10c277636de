"""Restitution, taken a pair at a time and each at its own time of impact within the substep.

One pair at a time is how a hit runs down a row of balls. At its own moment, an elastic bounce
keeps the energy exactly.
"""

from math import sqrt

from verletcli.physics.kernels.contact_solver import (
    apply_impulses,
    block_impulses,
    closing_pull,
    friction_impulse,
    landing,
    parting_speed,
)
from verletcli.physics.kernels.events import note_bounce
from verletcli.physics.kernels.tables import HUGE, Contacts, Impacts, Nodes, State

MOST_SWEEPS = 64
# The restitution threshold: a hit no faster than a fall of this many seconds does not bounce.
SETTLING_TIME = 0.05
# This share of that threshold is below it whatever the rounding.
BELOW_THRESHOLD = 0.999
# Two points of a face that land within this many pixels of each other land together.
TOGETHER = 0.2


def apply_restitution(state: State, contacts: Contacts, nodes: Nodes, impacts: Impacts) -> None:
    strongest: float = 0.0
    for solid in range(impacts.count):
        strongest = max(strongest, abs(nodes.fall_x[solid]) + abs(nodes.fall_y[solid]))
        impacts.sweep[solid] = impacts.earliest_sweep[solid] = 0
        impacts.shift_x[solid] = impacts.shift_y[solid] = impacts.shift_angle[solid] = 0.0
        impacts.spin_before[solid], impacts.energy_lost[solid] = nodes.spin[solid], 0.0
    impacts.most_gain = strongest * state.h
    sweep = 0
    is_struck: bool = True
    while is_struck and sweep < MOST_SWEEPS:
        sweep += 1
        is_struck = _time_impacts(state, contacts, nodes, impacts, sweep) and _strike_earliest(
            state, contacts, nodes, impacts, sweep
        )
    if sweep > 1:
        _allow_for_shifts(contacts, impacts, state.h)
        if state.impact_spin != 1.0:
            _scale_spins(nodes, impacts, state.impact_spin)


def _time_impacts(
    state: State, contacts: Contacts, nodes: Nodes, impacts: Impacts, sweep: int
) -> bool:
    """Finds each solid's next impact. Returns whether there is any."""
    is_any: bool = False
    for index in range(contacts.active_count):
        row = contacts.active[index]
        a, b = contacts.a[row], contacts.b[row]
        is_stale: bool = max(impacts.sweep[a], impacts.sweep[b]) >= sweep - 1
        if is_stale:
            contacts.impact_time[row] = HUGE
            if _may_bounce(state, contacts, nodes, impacts, row):
                contacts.impact_time[row] = _first_impact(state, contacts, nodes, row)
        if contacts.impact_time[row] < HUGE:
            is_any = True
            _note_impact(nodes, impacts, a, contacts.impact_time[row], sweep)
            _note_impact(nodes, impacts, b, contacts.impact_time[row], sweep)
    return is_any


def _note_impact(nodes: Nodes, impacts: Impacts, solid: int, time: float, sweep: int) -> None:
    if nodes.inv_mass[solid] == 0.0:
        impacts.earliest[solid] = HUGE
    elif impacts.earliest_sweep[solid] != sweep or time < impacts.earliest[solid]:
        impacts.earliest[solid], impacts.earliest_sweep[solid] = time, sweep


def _strike_earliest(
    state: State, contacts: Contacts, nodes: Nodes, impacts: Impacts, sweep: int
) -> bool:
    """An impact waits while either of its solids has an earlier one, which may well prevent it."""
    is_struck: bool = False
    for index in range(contacts.active_count):
        # Each way in turn, so that a hit runs quickly down a row whichever way it is numbered.
        row = contacts.active[index if sweep & 1 else contacts.active_count - 1 - index]
        a, b, time = contacts.a[row], contacts.b[row], contacts.impact_time[row]
        is_next: bool = time < HUGE and time <= min(impacts.earliest[a], impacts.earliest[b])
        is_due: bool = is_next or max(impacts.sweep[a], impacts.sweep[b]) == sweep
        if is_due and _strike(state, contacts, nodes, impacts, row):
            impacts.sweep[a] = sweep if nodes.inv_mass[a] > 0.0 else 0
            impacts.sweep[b] = sweep if nodes.inv_mass[b] > 0.0 else 0
            is_struck = True
    return is_struck


def _may_bounce(state: State, contacts: Contacts, nodes: Nodes, impacts: Impacts, row: int) -> bool:
    """A quick test, which rules out what closes too slowly to reach the restitution threshold."""
    restitution = contacts.restitution[row]
    if restitution == 0.0:
        return False
    parting = parting_speed(contacts, nodes, row, contacts.lever1_a[row], contacts.lever1_b[row])
    if contacts.points[row] == 2:
        lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
        parting = min(parting, parting_speed(contacts, nodes, row, lever_a, lever_b))
    threshold = state.gravity * _settling_time(restitution, state.h)
    return -parting > max(BELOW_THRESHOLD * threshold - impacts.most_gain, 0.0)


def _settling_time(restitution: float, h: float) -> float:
    return h + (1.0 - restitution) * SETTLING_TIME


def _first_impact(state: State, contacts: Contacts, nodes: Nodes, row: int) -> float:
    speed1, time1, speed2, time2 = _impacts_of(state, contacts, nodes, row)
    return HUGE if speed1 == 0.0 and speed2 == 0.0 else min(time1, time2)


def _impacts_of(
    state: State, contacts: Contacts, nodes: Nodes, row: int
) -> tuple[float, float, float, float]:
    """The speed and the time of impact of each of its points."""
    room = contacts.speculative1[row]
    lever_a, lever_b = contacts.lever1_a[row], contacts.lever1_b[row]
    speed1, time1 = _time_of_impact(state, contacts, nodes, row, room, lever_a, lever_b)
    if contacts.points[row] == 1:
        return speed1, time1, 0.0, state.h
    room = contacts.speculative2[row]
    lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
    speed2, time2 = _time_of_impact(state, contacts, nodes, row, room, lever_a, lever_b)
    return speed1, time1, speed2, time2


def _shifted(
    contacts: Contacts, impacts: Impacts, row: int, lever_a: float, lever_b: float
) -> float:
    """How much wider earlier impacts have made a gap."""
    a, b = contacts.a[row], contacts.b[row]
    dx, dy = impacts.shift_x[b] - impacts.shift_x[a], impacts.shift_y[b] - impacts.shift_y[a]
    turned = impacts.shift_angle[b] * lever_b - impacts.shift_angle[a] * lever_a
    return dx * contacts.nx[row] + dy * contacts.ny[row] + turned


def _time_of_impact(
    state: State,
    contacts: Contacts,
    nodes: Nodes,
    row: int,
    speculative: float,
    lever_a: float,
    lever_b: float,
) -> tuple[float, float]:
    """A point's speed when it lands in this substep, and when that is. The speed is 0 for none."""
    h, closing = state.h, -parting_speed(contacts, nodes, row, lever_a, lever_b)
    if closing <= 0.0:
        return 0.0, h
    gap = speculative * h + _shifted(contacts, state.impacts, row, lever_a, lever_b)
    if closing * h <= gap:
        return 0.0, h
    pull = closing_pull(contacts, nodes, row)
    speed, time = landing(closing, max(gap, 0.0), pull, h)
    slowest = max(state.gravity, pull) * _settling_time(contacts.restitution[row], h)
    if speed <= slowest + 1e-9:
        return 0.0, h
    return speed, time


def _strike(state: State, contacts: Contacts, nodes: Nodes, impacts: Impacts, row: int) -> bool:
    restitution = contacts.restitution[row]
    if restitution == 0.0:
        return False
    speed1, time1, speed2, time2 = _impacts_of(state, contacts, nodes, row)
    if speed1 == 0.0 and speed2 == 0.0:
        return False
    rebound = 1.0 + restitution
    if min(speed1, speed2) > 0.0 and abs(time1 - time2) * max(speed1, speed2) < TOGETHER:
        first, second = block_impulses(contacts, row, rebound * speed1, rebound * speed2)
    elif speed2 == 0.0 or (speed1 > 0.0 and time1 <= time2):
        first, second = rebound * speed1 / contacts.k11[row], 0.0
    else:
        first, second = 0.0, rebound * speed2 / contacts.k22[row]
    # Friction fades out of a nearly elastic hit, so that a restitution of 1 loses nothing.
    most = contacts.friction[row] * min(10.0 * (1.0 - restitution), 1.0) * (first + second)
    tangent = min(max(friction_impulse(contacts, nodes, row, first, second), -most), most)

    a, b, time = contacts.a[row], contacts.b[row], min(time1, time2)
    speed = speed1 if first >= second else speed2
    note_bounce(state, contacts, row, speed, time, first, second, tangent)
    _shift(nodes, impacts, a, time)
    _shift(nodes, impacts, b, time)
    apply_impulses(contacts, nodes, row, first, second, tangent)
    _shift(nodes, impacts, a, -time)
    _shift(nodes, impacts, b, -time)
    lost = (first * speed1 + second * speed2) * (1.0 - restitution) / 2.0
    impacts.energy_lost[a] += lost / 2.0
    impacts.energy_lost[b] += lost / 2.0
    return True


def _shift(nodes: Nodes, impacts: Impacts, solid: int, time: float) -> None:
    """Adds the solid's travel in that time to its shift.

    Called with the time of impact before an impulse, and with minus that after it. What is left is
    how far the old velocity took it beyond where the new one would have.
    """
    impacts.shift_x[solid] += nodes.vx[solid] * time
    impacts.shift_y[solid] += nodes.vy[solid] * time
    impacts.shift_angle[solid] += nodes.spin[solid] * time


def _allow_for_shifts(contacts: Contacts, impacts: Impacts, h: float) -> None:
    for index in range(contacts.active_count):
        row = contacts.active[index]
        if impacts.sweep[contacts.a[row]] or impacts.sweep[contacts.b[row]]:
            # Never made negative, which would turn an overlap into speed.
            shift = _shifted(contacts, impacts, row, contacts.lever1_a[row], contacts.lever1_b[row])
            least = min(contacts.speculative1[row], 0.0)
            contacts.speculative1[row] = max(contacts.speculative1[row] + shift / h, least)
            shift = _shifted(contacts, impacts, row, contacts.lever2_a[row], contacts.lever2_b[row])
            contacts.speculative2[row] = max(contacts.speculative2[row] + shift / h, 0.0)


def _scale_spins(nodes: Nodes, impacts: Impacts, scale: float) -> None:
    """Scales the spin that impacts added. Extra spin may use only the energy that they lost."""
    for solid in range(impacts.count):
        spin, before = nodes.spin[solid], impacts.spin_before[solid]
        if abs(spin) > abs(before):
            most = sqrt(spin * spin + 2.0 * impacts.energy_lost[solid] * nodes.inv_inertia[solid])
            nodes.spin[solid] = min(max(before + (spin - before) * scale, -most), most)
