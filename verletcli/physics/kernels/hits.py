"""Notes the contacts between solids as they begin, and adds up their forces."""

from verletcli.physics.kernels.contacts import block_impulses, closing_pull, landing
from verletcli.physics.kernels.shapes import TOUCHING
from verletcli.physics.kernels.tables import NO_ROW, Bodies, Contacts, Hits, Impacts, Nodes, State

# In pixels. Bodies that touch go on doing so until they are this far apart, so jitter is no hit.
PARTED = 0.25
# Two pieces of a solid are one surface to what they meet, if the cosine between them is over this.
SAME_FACE = 0.85
# Pixels a second. What parts more slowly than this is lying still.
PARTING = 0.01


def clear_hits(state: State, nodes: Nodes) -> None:
    state.hits.count = 0
    for solid in range(state.impacts.count):
        nodes.contact_x[solid] = nodes.contact_y[solid] = 0.0
        state.impacts.last_hit[solid] = NO_ROW


def note_velocities(nodes: Nodes, impacts: Impacts) -> None:
    for solid in range(impacts.count):
        impacts.vx[solid], impacts.vy[solid] = nodes.vx[solid], nodes.vy[solid]
        impacts.spin[solid] = nodes.spin[solid]


def add_hit(state: State, a: int, b: int, x: float, y: float, speed: float, delay: float) -> int:
    """Returns its row, or NO_ROW if there is no room."""
    hits, hit = state.hits, state.hits.count
    if hit >= hits.capacity:
        return NO_ROW
    hits.count += 1
    hits.a[hit], hits.b[hit], hits.x[hit], hits.y[hit] = a, b, x, y
    hits.speed[hit], hits.impulse[hit] = max(speed, 0.0), 0.0
    hits.clock[hit], hits.delay[hit] = state.clock, delay
    return hit


def still_touch(bodies: Bodies, a: int, b: int, touched_at: float, grace: float) -> bool:
    """Whether they have touched within `grace` seconds of when either last moved."""
    return touched_at > 0.0 and touched_at + grace >= max(bodies.moved_at[a], bodies.moved_at[b])


def note_bounce(
    state: State,
    contacts: Contacts,
    row: int,
    speed: float,
    time: float,
    first: float,
    second: float,
    tangent: float,
) -> None:
    """Call before its impulses are applied."""
    _add_force(contacts, state.nodes, row, first + second, tangent)
    contacts.struck_at[row] = state.clock
    if _goes_on(contacts, state.bodies, row) or _neighbour_touches(state, contacts, row):
        return
    hit = _same_bounce(state, state.hits, contacts, row)
    if hit == NO_ROW:
        hit = _add_contact_hit(
            state, contacts, row, speed, time, second / (first + second + 1e-300)
        )
    if hit != NO_ROW:
        state.hits.impulse[hit] += first + second


def _same_bounce(state: State, hits: Hits, contacts: Contacts, row: int) -> int:
    """The corners of a face may strike in turn. If nothing has come between, they are one hit."""
    a, b, last_hit = contacts.a[row], contacts.b[row], state.impacts.last_hit
    hit = last_hit[b if state.bodies.fixed[a] else a]
    if hit == NO_ROW or hits.a[hit] != a or hits.b[hit] != b or hits.clock[hit] != state.clock:
        return NO_ROW
    if last_hit[b] != hit and not state.bodies.fixed[b]:
        return NO_ROW
    is_alike: bool = hits.nx[hit] * contacts.nx[row] + hits.ny[hit] * contacts.ny[row] > SAME_FACE
    return hit if is_alike else NO_ROW


def note_contacts(state: State, contacts: Contacts, nodes: Nodes, bodies: Bodies) -> None:
    """Call when the substep has been solved."""
    for index in range(contacts.active_count):
        row = contacts.active[index]
        impulse, gap = contacts.impulse1[row] + contacts.impulse2[row], contacts.gap1[row]
        if impulse > 0.0:
            _add_force(contacts, nodes, row, impulse, contacts.tangent_impulse[row])
        else:
            gap = min(gap, contacts.gap2[row]) if contacts.points[row] == 2 else gap
            if gap > PARTED:
                continue
        if _goes_on(contacts, bodies, row):
            contacts.touched_at[row] = state.clock
        elif impulse > 0.0 or gap < 1.2 * TOUCHING:
            _begin_contact(state, contacts, nodes, row, impulse)


def _begin_contact(
    state: State, contacts: Contacts, nodes: Nodes, row: int, impulse: float
) -> None:
    pull, h = closing_pull(contacts, nodes, row), state.h
    closing = _closing(state.impacts, contacts, row, contacts.lever1_a[row], contacts.lever1_b[row])
    gap1, gap2, closing2 = contacts.gap1[row], contacts.gap1[row], closing
    if contacts.points[row] == 2:
        lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
        gap2, closing2 = (
            contacts.gap2[row],
            _closing(state.impacts, contacts, row, lever_a, lever_b),
        )
    # Of two points, that which would be deeper by the substep's end lands first.
    lead = (gap1 - closing * h) - (gap2 - closing2 * h)
    gap = gap1
    if lead > 0.0:
        gap, closing = gap2, closing2
    has_bounced: bool = state.clock - contacts.struck_at[row] < 1.5 * h
    if impulse == 0.0 and (has_bounced or closing < -PARTING):
        return
    if not (has_bounced or _neighbour_touches(state, contacts, row)):
        speed, time = landing(closing, max(gap - TOUCHING, 0.0), pull, h)
        share = 0.5 if abs(lead) < PARTED else 1.0 if lead > 0.0 else 0.0
        hit = _add_contact_hit(state, contacts, row, speed, time, share)
        if hit != NO_ROW:
            # It takes two substeps to stop, so this one's impulse is only a part.
            first, second = block_impulses(
                contacts, row, speed if share < 1.0 else 0.0, speed if share > 0.0 else 0.0
            )
            if contacts.points[row] == 1:
                first = speed / contacts.k11[row]
            state.hits.impulse[hit] = max(first + second, impulse)
    contacts.touched_at[row] = state.clock


def _closing(
    impacts: Impacts, contacts: Contacts, row: int, lever_a: float, lever_b: float
) -> float:
    a, b = contacts.a[row], contacts.b[row]
    vx, vy = impacts.vx[a] - impacts.vx[b], impacts.vy[a] - impacts.vy[b]
    turning = impacts.spin[a] * lever_a - impacts.spin[b] * lever_b
    return vx * contacts.nx[row] + vy * contacts.ny[row] + turning


def _goes_on(contacts: Contacts, bodies: Bodies, row: int) -> bool:
    return still_touch(bodies, contacts.a[row], contacts.b[row], contacts.touched_at[row], 0.0)


def _neighbour_touches(state: State, contacts: Contacts, row: int) -> bool:
    """Whether the two solids already touch on that side, by other pieces."""
    a, b, bodies = contacts.a[row], contacts.b[row], state.bodies
    first, last = bodies.first_piece[a], bodies.first_piece[a + 1]
    if last - first == 1 and bodies.first_piece[b + 1] - bodies.first_piece[b] == 1:
        return False
    for other in range(state.pieces.first_contact[first], state.pieces.first_contact[last]):
        if other != row and contacts.b[other] == b and _goes_on(contacts, bodies, other):
            facing = contacts.nx[other] * contacts.nx[row] + contacts.ny[other] * contacts.ny[row]
            if facing > SAME_FACE:
                return True
    return False


def _add_contact_hit(
    state: State, contacts: Contacts, row: int, speed: float, time: float, share: float
) -> int:
    """Its place is that `share` of the way from the contact's first point to its second."""
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    nodes, lever, out = state.nodes, contacts.lever1_b[row], contacts.tangent_lever_b[row]
    if contacts.points[row] == 2:
        lever += (contacts.lever2_b[row] - lever) * share
    x = nodes.x[b] + nx * out + ny * lever + (nodes.vx[b] * time + state.impacts.shift_x[b])
    y = nodes.y[b] + ny * out - nx * lever + (nodes.vy[b] * time + state.impacts.shift_y[b])
    hit = add_hit(state, a, b, x, y, speed, time)
    if hit != NO_ROW:
        state.hits.nx[hit], state.hits.ny[hit] = nx, ny
    state.impacts.last_hit[a] = state.impacts.last_hit[b] = hit
    return hit


def _add_force(contacts: Contacts, nodes: Nodes, row: int, normal: float, tangent: float) -> None:
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    nodes.contact_x[a] -= x
    nodes.contact_y[a] -= y
    nodes.contact_x[b] += x
    nodes.contact_y[b] += y
