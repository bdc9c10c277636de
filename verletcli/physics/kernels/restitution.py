"""Bounces between solids, by Newton's law of restitution, each at its own time of impact.

A point that lands at the speed u within the substep, with the coefficient e, gets the impulse

    λ = (1 + e) u / K,  v += M⁻¹ Jᵀ λ

with the J and K of contact_solver.py. Pairs are taken one at a time, earliest first, which is how
an impact runs down a row of balls. Taken at its own moment, an elastic bounce keeps the energy
exactly. Each round of bounces is a sweep over the contacts. After the first, a sweep skips the
blocks of rows in which nothing has bounced and nothing is due to. A jointed solid's bounces are in
joint_impacts.py.
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import members_of
from verletcli.physics.kernels.contact_solver import (
    apply_impulses,
    block_impulses,
    closing_acceleration,
    friction_impulse,
    landing,
    normal_speed,
    settling_time,
)
from verletcli.physics.kernels.events import record_bounce
from verletcli.physics.kernels.joint_impacts import bounce_mechanism, is_jointed_contact
from verletcli.physics.kernels.tables import (
    HUGE,
    MAX_RESTITUTION_SWEEPS,
    NO_ROW,
    Contacts,
    Nodes,
    Restitution,
    SolverState,
)

# This share of the restitution threshold is below it whatever the rounding.
_BELOW_THRESHOLD = 0.999
# Two points of a face that land within this many pixels of each other land together.
_SIMULTANEOUS = 0.2
# A block of contacts has two to this power of rows.
_BLOCK_BITS = 3


def apply_restitution(
    state: SolverState, contacts: Contacts, nodes: Nodes, restitution: Restitution
) -> None:
    """Sweeps over the contacts until none bounces. Call before the warm start."""
    strongest: float = 0.0
    fastest: float = 0.0
    for solid in range(restitution.count):
        strongest = max(strongest, abs(nodes.free_fall_x[solid]) + abs(nodes.free_fall_y[solid]))
        rim = abs(nodes.spin[solid]) * nodes.radius[solid]
        fastest = max(fastest, abs(nodes.vx[solid]) + abs(nodes.vy[solid]) + rim)
        restitution.sweep[solid] = restitution.earliest_sweep[solid] = 0
        restitution.shift_x[solid] = restitution.shift_y[solid] = restitution.shift_angle[solid] = (
            0.0
        )
        restitution.spin_before[solid], restitution.energy_lost[solid] = nodes.spin[solid], 0.0
    restitution.most_gain = strongest * state.h
    # In most heaps nothing is bouncy, or nothing is fast enough to bounce.
    most = contacts.most_restitution
    if most == 0.0 or 2.0 * fastest < _least_bouncing_speed(state, most):
        return
    for block in range(_block_count(contacts)):
        contacts.block_sweep[block] = 0
    sweep = 0
    has_bounced: bool = True
    while has_bounced and sweep < MAX_RESTITUTION_SWEEPS:
        sweep += 1
        has_bounced = _time_impacts(
            state, contacts, nodes, restitution, sweep
        ) and _bounce_earliest(state, contacts, nodes, restitution, sweep)
        for mechanism in range(state.mechanisms.count):
            has_bounced = _bounce_jointed(state, contacts, mechanism, sweep) or has_bounced
    if sweep > 1:
        _allow_for_shifts(contacts, restitution, state.h)
        if state.impact_spin != 1.0:
            _scale_spins(state, nodes, restitution)


# Blocks of contacts


def link_contacts(contacts: Contacts, restitution: Restitution) -> None:
    """Lists the contacts in which each solid is b. Those in which it is a have a run of rows."""
    for solid in range(restitution.count):
        restitution.last_as_b[solid] = NO_ROW
    for row in range(contacts.count):
        contacts.previous_of_b[row] = restitution.last_as_b[contacts.b[row]]
        restitution.last_as_b[contacts.b[row]] = row


def _mark_bounced(state: SolverState, contacts: Contacts, solid: int, sweep: int) -> None:
    """Records that a solid bounced in this sweep, which gives work to its contacts' blocks."""
    state.restitution.sweep[solid] = sweep
    first, last = state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]
    for own in range(state.pieces.first_contact[first], state.pieces.first_contact[last]):
        contacts.block_sweep[own >> _BLOCK_BITS] = sweep
    row = state.restitution.last_as_b[solid]
    while row != NO_ROW:
        contacts.block_sweep[row >> _BLOCK_BITS] = sweep
        row = contacts.previous_of_b[row]


def _block_count(contacts: Contacts) -> int:
    return (contacts.count + (1 << _BLOCK_BITS) - 1) >> _BLOCK_BITS


def _rows_of_block(contacts: Contacts, block: int) -> tuple[int, int]:
    return block << _BLOCK_BITS, min((block + 1) << _BLOCK_BITS, contacts.count)


# Times of impact


def _time_impacts(
    state: SolverState, contacts: Contacts, nodes: Nodes, restitution: Restitution, sweep: int
) -> bool:
    """Finds each solid's next impact. Returns whether there is any."""
    is_any: bool = False
    for block in range(_block_count(contacts)):
        if contacts.block_sweep[block] < sweep - 1:
            continue
        first, last = _rows_of_block(contacts, block)
        for row in range(first, last):
            a, b = contacts.a[row], contacts.b[row]
            if max(restitution.sweep[a], restitution.sweep[b]) >= sweep - 1:
                contacts.impact_time[row] = _first_impact(state, contacts, nodes, row)
            if contacts.impact_time[row] < HUGE:
                is_any, contacts.block_sweep[block] = True, sweep
                _record_earliest(nodes, restitution, a, contacts.impact_time[row], sweep)
                _record_earliest(nodes, restitution, b, contacts.impact_time[row], sweep)
    return is_any


def _record_earliest(
    nodes: Nodes, restitution: Restitution, solid: int, time: float, sweep: int
) -> None:
    if nodes.inv_mass[solid] == 0.0:
        restitution.earliest[solid] = HUGE
    elif restitution.earliest_sweep[solid] != sweep or time < restitution.earliest[solid]:
        restitution.earliest[solid], restitution.earliest_sweep[solid] = time, sweep


def _may_bounce(state: SolverState, contacts: Contacts, nodes: Nodes, row: int) -> bool:
    """A quick test, which rules out what closes too slowly to reach the restitution threshold."""
    coefficient = contacts.restitution[row]
    if coefficient == 0.0:
        return False
    parting = normal_speed(contacts, nodes, row, contacts.lever1_a[row], contacts.lever1_b[row])
    if contacts.points[row] == 2:
        lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
        parting = min(parting, normal_speed(contacts, nodes, row, lever_a, lever_b))
    return -parting > _least_bouncing_speed(state, coefficient)


def _least_bouncing_speed(state: SolverState, coefficient: float) -> float:
    threshold = state.gravity * settling_time(coefficient, state.h)
    return max(_BELOW_THRESHOLD * threshold - state.restitution.most_gain, 0.0)


def _first_impact(state: SolverState, contacts: Contacts, nodes: Nodes, row: int) -> float:
    if not (contacts.is_active[row] and _may_bounce(state, contacts, nodes, row)):
        return HUGE
    if is_jointed_contact(state, contacts, row):
        return HUGE
    speed1, time1, speed2, time2 = _impacts_of(state, contacts, nodes, row)
    return HUGE if speed1 == 0.0 and speed2 == 0.0 else min(time1, time2)


def _impacts_of(
    state: SolverState, contacts: Contacts, nodes: Nodes, row: int
) -> tuple[float, float, float, float]:
    """The speed and the time of impact of each of a contact's two points."""
    room = contacts.speculative1[row]
    lever_a, lever_b = contacts.lever1_a[row], contacts.lever1_b[row]
    speed1, time1 = _time_of_impact(state, contacts, nodes, row, room, lever_a, lever_b)
    if contacts.points[row] == 1:
        return speed1, time1, 0.0, state.h
    room = contacts.speculative2[row]
    lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
    speed2, time2 = _time_of_impact(state, contacts, nodes, row, room, lever_a, lever_b)
    return speed1, time1, speed2, time2


def _time_of_impact(
    state: SolverState,
    contacts: Contacts,
    nodes: Nodes,
    row: int,
    speculative: float,
    lever_a: float,
    lever_b: float,
) -> tuple[float, float]:
    """A point's speed when it lands in this substep, and when that is. The speed is 0 for none."""
    h, closing = state.h, -normal_speed(contacts, nodes, row, lever_a, lever_b)
    if closing <= 0.0:
        return 0.0, h
    gap = speculative * h + _gap_shift(contacts, state.restitution, row, lever_a, lever_b)
    if closing * h <= gap:
        return 0.0, h
    pull = closing_acceleration(contacts, nodes, row)
    speed, time = landing(closing, max(gap, 0.0), pull, h)
    slowest = max(state.gravity, pull) * settling_time(contacts.restitution[row], h)
    if speed <= slowest + 1e-9 * state.pixel:
        return 0.0, h
    return speed, time


# Bounces


def _bounce_earliest(
    state: SolverState, contacts: Contacts, nodes: Nodes, restitution: Restitution, sweep: int
) -> bool:
    """Applies the bounces that are due, and returns whether there were any.

    An impact waits while either of its solids has an earlier one, which may well prevent it.
    """
    has_bounced: bool = False
    blocks = _block_count(contacts)
    for turn in range(blocks):
        # Each way in turn, so that an impact runs quickly down a row however it is numbered.
        block = turn if sweep & 1 else blocks - 1 - turn
        if contacts.block_sweep[block] < sweep:
            continue
        first, last = _rows_of_block(contacts, block)
        for index in range(last - first):
            row = first + index if sweep & 1 else last - 1 - index
            a, b, time = contacts.a[row], contacts.b[row], contacts.impact_time[row]
            is_next: bool = time < HUGE and time <= min(
                restitution.earliest[a], restitution.earliest[b]
            )
            is_due: bool = is_next or max(restitution.sweep[a], restitution.sweep[b]) == sweep
            if (
                is_due
                and contacts.is_active[row]
                and _bounce(state, contacts, nodes, restitution, row)
            ):
                if nodes.inv_mass[a] > 0.0:
                    _mark_bounced(state, contacts, a, sweep)
                if nodes.inv_mass[b] > 0.0:
                    _mark_bounced(state, contacts, b, sweep)
                has_bounced = True
    return has_bounced


def _bounce_jointed(state: SolverState, contacts: Contacts, mechanism: int, sweep: int) -> bool:
    """Applies the bounces of a mechanism's jointed solids, and returns whether there were any."""
    nodes, restitution, row = (
        state.nodes,
        state.restitution,
        state.mechanisms.first_contact[mechanism],
    )
    while row != NO_ROW:
        a, b = contacts.a[row], contacts.b[row]
        is_stale: bool = max(restitution.sweep[a], restitution.sweep[b]) >= sweep - 1
        is_stale = is_stale and contacts.is_active[row] != 0
        if is_stale and _may_bounce(state, contacts, nodes, row):
            break
        row = contacts.next_in_mechanism[row]
    if row == NO_ROW or not bounce_mechanism(state, state.rows, mechanism):
        return False
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        if state.pivots.members[index] < restitution.count:
            _mark_bounced(state, contacts, state.pivots.members[index], sweep)
    return True


def _bounce(
    state: SolverState, contacts: Contacts, nodes: Nodes, restitution: Restitution, row: int
) -> bool:
    """Applies a contact's bounce with Coulomb friction, and returns whether it had one.

    Its normal impulse λ takes λ u (1 - e) / 2 of the energy, which `_scale_spins` may spend.
    """
    coefficient = contacts.restitution[row]
    if coefficient == 0.0 or is_jointed_contact(state, contacts, row):
        return False
    speed1, time1, speed2, time2 = _impacts_of(state, contacts, nodes, row)
    if speed1 == 0.0 and speed2 == 0.0:
        return False
    rebound = 1.0 + coefficient
    if (
        min(speed1, speed2) > 0.0
        and abs(time1 - time2) * max(speed1, speed2) < _SIMULTANEOUS * contacts.grain[row]
    ):
        first, second = block_impulses(contacts, row, rebound * speed1, rebound * speed2)
    elif speed2 == 0.0 or (speed1 > 0.0 and time1 <= time2):
        first, second = rebound * speed1 / contacts.k11[row], 0.0
    else:
        first, second = 0.0, rebound * speed2 / contacts.k22[row]
    most = contacts.friction[row] * (first + second)
    tangent = min(max(friction_impulse(contacts, nodes, row, first, second), -most), most)

    a, b, time = contacts.a[row], contacts.b[row], min(time1, time2)
    speed = speed1 if first >= second else speed2
    record_bounce(state, contacts, row, speed, time, first, second, tangent)
    _shift(nodes, restitution, a, time)
    _shift(nodes, restitution, b, time)
    apply_impulses(contacts, nodes, row, first, second, tangent)
    _shift(nodes, restitution, a, -time)
    _shift(nodes, restitution, b, -time)
    lost = (first * speed1 + second * speed2) * (1.0 - coefficient) / 2.0
    restitution.energy_lost[a] += lost / 2.0
    restitution.energy_lost[b] += lost / 2.0
    return True


def _shift(nodes: Nodes, restitution: Restitution, solid: int, time: float) -> None:
    """Adds the solid's travel in that time to its shift.

    It is called with the time of impact t before an impulse, and with -t after it. That leaves
    (v_before - v_after) t, so that x + v_after h + shift is where the solid really ends up.
    """
    restitution.shift_x[solid] += nodes.vx[solid] * time
    restitution.shift_y[solid] += nodes.vy[solid] * time
    restitution.shift_angle[solid] += nodes.spin[solid] * time


def _gap_shift(
    contacts: Contacts, restitution: Restitution, row: int, lever_a: float, lever_b: float
) -> float:
    """How much wider earlier bounces have made a gap: J shift."""
    a, b = contacts.a[row], contacts.b[row]
    dx = restitution.shift_x[b] - restitution.shift_x[a]
    dy = restitution.shift_y[b] - restitution.shift_y[a]
    turned = restitution.shift_angle[b] * lever_b - restitution.shift_angle[a] * lever_a
    return dx * contacts.nx[row] + dy * contacts.ny[row] + turned


def _allow_for_shifts(contacts: Contacts, restitution: Restitution, h: float) -> None:
    """Corrects the speeds at which contacts may still close, for the solids that have bounced."""
    for index in range(contacts.active_count):
        row = contacts.active[index]
        if restitution.sweep[contacts.a[row]] or restitution.sweep[contacts.b[row]]:
            # Never made negative, which would turn an overlap into speed.
            shift = _gap_shift(
                contacts, restitution, row, contacts.lever1_a[row], contacts.lever1_b[row]
            )
            least = min(contacts.speculative1[row], 0.0)
            contacts.speculative1[row] = max(contacts.speculative1[row] + shift / h, least)
            shift = _gap_shift(
                contacts, restitution, row, contacts.lever2_a[row], contacts.lever2_b[row]
            )
            contacts.speculative2[row] = max(contacts.speculative2[row] + shift / h, 0.0)


def _scale_spins(state: SolverState, nodes: Nodes, restitution: Restitution) -> None:
    """Scales the spin that impacts added. Extra spin may use only the energy that they lost."""
    for solid in range(restitution.count):
        spin, before = nodes.spin[solid], restitution.spin_before[solid]
        if abs(spin) > abs(before) and not state.pivots.is_jointed[solid]:
            most = sqrt(
                spin * spin + 2.0 * restitution.energy_lost[solid] * nodes.inv_inertia[solid]
            )
            nodes.spin[solid] = min(max(before + (spin - before) * state.impact_spin, -most), most)
