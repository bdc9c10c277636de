"""Contact events and sensors: records what begins to touch, and adds up the contact forces.

The board reads these as `scene.hits`, and nothing here changes how anything moves. Each pair keeps
the clock at which it last touched, so a sleeping pair costs nothing. Two solids keep that in their
contact. A sensor, a mesh or a fluid keeps it in `BodyPairs`, where all the points of one body count
as one contact.
"""

from verletcli.physics.kernels.contact_solver import block_impulses, closing_acceleration, landing
from verletcli.physics.kernels.geometry import TOUCHING, direction, is_ball, nearest_on_piece
from verletcli.physics.kernels.raycast import sweep_circle
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    NO_ROW,
    PARTICLE_CONTACT_GRACE,
    Bodies,
    BodyPairs,
    ContactEvents,
    Contacts,
    Neighbours,
    Nodes,
    ParticleContacts,
    Pieces,
    Restitution,
    SolverState,
    Vertices,
)

# In pixels. Bodies go on touching until they are this far apart, so that jitter makes no events.
_PARTED = 0.25
# Two pieces of a solid are one surface to what they meet, if the cosine between them is over this.
_SAME_FACE = 0.85
# In spacings. Particles of two fluids touch when they are this near.
_MINGLED = 1.3
# Pixels a second. What parts more slowly than this is lying still.
_PARTING = 0.01


def clear_events(state: SolverState, nodes: Nodes) -> None:
    state.events.count = 0
    for solid in range(state.restitution.count):
        nodes.contact_x[solid] = nodes.contact_y[solid] = 0.0
        state.restitution.last_event[solid] = NO_ROW


def _add_event(
    state: SolverState, a: int, b: int, x: float, y: float, speed: float, delay: float
) -> int:
    """Adds an event, and returns its row, or NO_ROW if there is no room."""
    events, event = state.events, state.events.count
    if event >= events.capacity:
        return NO_ROW
    events.count += 1
    events.a[event], events.b[event], events.x[event], events.y[event] = a, b, x, y
    fixed = state.bodies.fixed
    events.is_swapped[event] = 0 if fixed[b] and state.bodies.is_sensor[b] else fixed[a]
    events.speed[event], events.impulse[event] = max(speed, 0.0), 0.0
    events.clock[event], events.delay[event] = state.clock, delay
    return event


def _still_touch(bodies: Bodies, a: int, b: int, touched_at: float, grace: float) -> bool:
    """Whether two bodies have touched within `grace` seconds of when either last moved."""
    return touched_at > 0.0 and touched_at + grace >= max(bodies.moved_at[a], bodies.moved_at[b])


def uncounted_share(state: SolverState, a: int, b: int) -> float:
    """The share by which a steady impulse between two nodes must be raised, to give a true force.

    A step's last half kick stands for half a substep's impulse, and the next step's first takes it
    back. A node with no reaction had none to take back, so its forces would come out that short.
    """
    nodes = state.nodes
    is_short_a: bool = nodes.inv_mass[a] > 0.0 and not nodes.has_reaction[a]
    is_short_b: bool = nodes.inv_mass[b] > 0.0 and not nodes.has_reaction[b]
    return state.uncounted if is_short_a or is_short_b else 0.0


def _body_pair_row(pairs: BodyPairs, owner: int, other: int) -> int:
    """Finds a pair's row, or gives it one. Python leaves room for all that a substep may add."""
    bucket = _bucket_of(pairs, owner, other)
    row: int = pairs.first_in_bucket[bucket]
    while row != 0 and (pairs.owner[row] != owner or pairs.other[row] != other):
        row = pairs.next_in_bucket[row]
    if row == 0:
        row = pairs.count
        pairs.count += 1
        pairs.owner[row], pairs.other[row] = owner, other
        pairs.next_in_bucket[row], pairs.first_in_bucket[bucket] = (
            pairs.first_in_bucket[bucket],
            row,
        )
    return row


def _bucket_of(pairs: BodyPairs, owner: int, other: int) -> int:
    return (owner * 1021 + other) & (pairs.capacity - 1)


def index_body_pairs(state: SolverState) -> None:
    """Puts the rows of a new table into their buckets."""
    pairs = state.body_pairs
    for row in range(1, pairs.count):
        bucket = _bucket_of(pairs, pairs.owner[row], pairs.other[row])
        pairs.next_in_bucket[row], pairs.first_in_bucket[bucket] = (
            pairs.first_in_bucket[bucket],
            row,
        )


# Between solids


def record_velocities(nodes: Nodes, restitution: Restitution) -> None:
    """Records the solids' velocities after their bounces. Call before the warm start."""
    for solid in range(restitution.count):
        restitution.vx[solid], restitution.vy[solid] = nodes.vx[solid], nodes.vy[solid]
        restitution.spin[solid] = nodes.spin[solid]


def record_bounce(
    state: SolverState,
    contacts: Contacts,
    row: int,
    speed: float,
    time: float,
    first: float,
    second: float,
    tangent: float,
) -> None:
    """Records a bounce's force, and its event if the contact is new. Call before it is applied."""
    _add_force(contacts, state.nodes, row, first + second, tangent)
    contacts.bounced_at[row] = state.clock
    if _contact_persists(contacts, state.bodies, row) or _neighbour_touches(state, contacts, row):
        return
    event = _same_bounce(state, state.events, contacts, row)
    if event == NO_ROW:
        event = _add_contact_event(
            state, contacts, row, speed, time, second / (first + second + 1e-300)
        )
    if event != NO_ROW:
        state.events.impulse[event] += first + second


def _same_bounce(state: SolverState, events: ContactEvents, contacts: Contacts, row: int) -> int:
    """The event that a bounce belongs to, or NO_ROW.

    The corners of a face may strike in turn. If nothing has come between, they are one event.
    """
    a, b, last_event = contacts.a[row], contacts.b[row], state.restitution.last_event
    event = last_event[b if state.bodies.fixed[a] else a]
    if (
        event == NO_ROW
        or events.a[event] != a
        or events.b[event] != b
        or events.clock[event] != state.clock
    ):
        return NO_ROW
    if last_event[b] != event and not state.bodies.fixed[b]:
        return NO_ROW
    is_alike: bool = (
        events.nx[event] * contacts.nx[row] + events.ny[event] * contacts.ny[row] > _SAME_FACE
    )
    return event if is_alike else NO_ROW


def record_contacts(state: SolverState, contacts: Contacts, nodes: Nodes, bodies: Bodies) -> None:
    """Records the forces and the new contacts between solids. Call when the substep is solved."""
    for index in range(contacts.active_count):
        row = contacts.active[index]
        impulse, gap = contacts.impulse1[row] + contacts.impulse2[row], contacts.gap1[row]
        if impulse > 0.0:
            share = 1.0 + (_steady_share(state, contacts, row) if state.uncounted > 0.0 else 0.0)
            _add_force(contacts, nodes, row, impulse * share, contacts.tangent_impulse[row] * share)
        else:
            gap = min(gap, contacts.gap2[row]) if contacts.points[row] == 2 else gap
            if gap > _PARTED * contacts.grain[row]:
                continue
        if _contact_persists(contacts, bodies, row):
            contacts.touched_at[row] = state.clock
        elif impulse > 0.0 or gap < 1.2 * TOUCHING * contacts.grain[row]:
            _begin_contact(state, contacts, nodes, row, impulse)


def _steady_share(state: SolverState, contacts: Contacts, row: int) -> float:
    """As `uncounted_share`, but 0 for a contact whose impulse stops an impact."""
    share = uncounted_share(state, contacts.a[row], contacts.b[row])
    if share == 0.0:
        return 0.0
    restitution, lever_a, lever_b = (
        state.restitution,
        contacts.lever1_a[row],
        contacts.lever1_b[row],
    )
    closing = _closing_speed(restitution, contacts, row, lever_a, lever_b)
    return share if closing <= 2.0 * restitution.most_gain else 0.0


def _begin_contact(
    state: SolverState, contacts: Contacts, nodes: Nodes, row: int, impulse: float
) -> None:
    """Adds the event of a contact that begins without a bounce."""
    pull, h = closing_acceleration(contacts, nodes, row), state.h
    closing = _closing_speed(
        state.restitution, contacts, row, contacts.lever1_a[row], contacts.lever1_b[row]
    )
    gap1, gap2, closing2 = contacts.gap1[row], contacts.gap1[row], closing
    if contacts.points[row] == 2:
        lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
        gap2 = contacts.gap2[row]
        closing2 = _closing_speed(state.restitution, contacts, row, lever_a, lever_b)
    # Of two points, that which would be deeper by the substep's end lands first.
    lead = (gap1 - closing * h) - (gap2 - closing2 * h)
    gap = gap1
    if lead > 0.0:
        gap, closing = gap2, closing2
    has_bounced: bool = state.clock - contacts.bounced_at[row] < 1.5 * h
    if impulse == 0.0 and (has_bounced or closing < -_PARTING * contacts.grain[row]):
        return
    if not (has_bounced or _neighbour_touches(state, contacts, row)):
        speed, time = landing(closing, max(gap - TOUCHING * contacts.grain[row], 0.0), pull, h)
        share = 0.5 if abs(lead) < _PARTED * contacts.grain[row] else 1.0 if lead > 0.0 else 0.0
        event = _add_contact_event(state, contacts, row, speed, time, share)
        if event != NO_ROW:
            # It takes two substeps to stop, so this one's impulse is only a part.
            first, second = block_impulses(
                contacts, row, speed if share < 1.0 else 0.0, speed if share > 0.0 else 0.0
            )
            if contacts.points[row] == 1:
                first = speed / contacts.k11[row]
            state.events.impulse[event] = max(first + second, impulse)
    contacts.touched_at[row] = state.clock


def _closing_speed(
    restitution: Restitution, contacts: Contacts, row: int, lever_a: float, lever_b: float
) -> float:
    """A point's closing speed, -J v, as it was before the warm start."""
    a, b = contacts.a[row], contacts.b[row]
    vx, vy = restitution.vx[a] - restitution.vx[b], restitution.vy[a] - restitution.vy[b]
    turning = restitution.spin[a] * lever_a - restitution.spin[b] * lever_b
    return vx * contacts.nx[row] + vy * contacts.ny[row] + turning


def _contact_persists(contacts: Contacts, bodies: Bodies, row: int) -> bool:
    return _still_touch(bodies, contacts.a[row], contacts.b[row], contacts.touched_at[row], 0.0)


def _neighbour_touches(state: SolverState, contacts: Contacts, row: int) -> bool:
    """Whether the two solids already touch on that side, by other pieces."""
    a, b, bodies = contacts.a[row], contacts.b[row], state.bodies
    first, last = bodies.first_piece[a], bodies.first_piece[a + 1]
    if last - first == 1 and bodies.first_piece[b + 1] - bodies.first_piece[b] == 1:
        return False
    for other in range(state.pieces.first_contact[first], state.pieces.first_contact[last]):
        if other != row and contacts.b[other] == b and _contact_persists(contacts, bodies, other):
            facing = contacts.nx[other] * contacts.nx[row] + contacts.ny[other] * contacts.ny[row]
            if facing > _SAME_FACE:
                return True
    return False


def _add_contact_event(
    state: SolverState, contacts: Contacts, row: int, speed: float, time: float, share: float
) -> int:
    """Adds an event that `share` of the way from the contact's first point to its second."""
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    nodes, lever, out = state.nodes, contacts.lever1_b[row], contacts.tangent_lever_b[row]
    if contacts.points[row] == 2:
        lever += (contacts.lever2_b[row] - lever) * share
    x = nodes.x[b] + nx * out + ny * lever + (nodes.vx[b] * time + state.restitution.shift_x[b])
    y = nodes.y[b] + ny * out - nx * lever + (nodes.vy[b] * time + state.restitution.shift_y[b])
    event = _add_event(state, a, b, x, y, speed, time)
    if event != NO_ROW:
        state.events.nx[event], state.events.ny[event] = nx, ny
    state.restitution.last_event[a] = state.restitution.last_event[b] = event
    return event


def _add_force(contacts: Contacts, nodes: Nodes, row: int, normal: float, tangent: float) -> None:
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    x, y = nx * normal - ny * tangent, ny * normal + nx * tangent
    nodes.contact_x[a] -= x
    nodes.contact_y[a] -= y
    nodes.contact_x[b] += x
    nodes.contact_y[b] += y


# With meshes and fluids


def record_particle_contacts(
    state: SolverState, particle_contacts: ParticleContacts, nodes: Nodes
) -> None:
    """Records the forces and the new contacts of meshes and fluids.

    Call when the substep has been solved, while points still have their old velocities.
    """
    body_pairs, h = state.body_pairs, state.h
    for index in range(particle_contacts.active_count):
        row = particle_contacts.active[index]
        if (
            particle_contacts.impulse[row] == 0.0
            and particle_contacts.gap[row] > _PARTED * state.pixel
        ):
            continue
        first, second = nodes.body[particle_contacts.a[row]], nodes.body[particle_contacts.b[row]]
        soft, other = max(first, second), min(first, second)
        pair = _body_pair_row(state.body_pairs, soft, other)
        is_new: bool = _is_new_pair(state, soft, other, pair)
        if first == second or (is_new and particle_contacts.impulse[row] == 0.0):
            continue
        _refresh_pair(state, pair)
        if is_new:
            body_pairs.event[pair] = _add_particle_contact_event(
                state, particle_contacts, nodes, row
            )
        normal = particle_contacts.impulse[row] / h
        tangent = particle_contacts.tangent_impulse[row] / h
        if body_pairs.event[pair] != NO_ROW:
            state.events.impulse[body_pairs.event[pair]] += normal
        nx, ny = particle_contacts.nx[row], particle_contacts.ny[row]
        scale = 1.0 + uncounted_share(state, particle_contacts.a[row], particle_contacts.b[row])
        scale = scale if other == first else -scale
        body_pairs.force_x[pair] += (nx * normal - ny * tangent) * scale / state.dt
        body_pairs.force_y[pair] += (ny * normal + nx * tangent) * scale / state.dt


def record_wall_contacts(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> None:
    """Records a mesh or a fluid touching the walls, which hold points in with no contacts."""
    pair = _body_pair_row(state.body_pairs, body, GROUND)
    is_new: bool = _is_new_pair(state, body, GROUND, pair)
    near, event = (1e-9 if is_new else _PARTED) * state.pixel, NO_ROW
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        x, y, reach = nodes.next_x[node], nodes.next_y[node], nodes.radius[node] + near
        nx = 1.0 if x + reach > state.right else -1.0 if x - reach < state.left else 0.0
        ny = 1.0 if y + reach > state.bottom else -1.0 if y - reach < state.top else 0.0
        if (nx == 0.0 and ny == 0.0) or nodes.inv_mass[node] == 0.0:
            continue
        _refresh_pair(state, pair)
        if not is_new:
            return
        speed = max(nodes.vx[node] * nx, nodes.vy[node] * ny, 0.0)
        if event == NO_ROW:
            event = _add_event(
                state, GROUND, body, x + nx * reach, y + ny * reach, speed, 0.5 * state.h
            )
        if event != NO_ROW:
            state.events.impulse[event] += speed / nodes.inv_mass[node]


def record_fluid_contacts(state: SolverState, nodes: Nodes, neighbours: Neighbours) -> None:
    """Records two fluids touching, which they do where their particles lie as near as their own."""
    entries, bodies = state.particle_grid.entries, state.bodies
    for row in range(neighbours.count):
        a, b = entries[neighbours.a[row]], entries[neighbours.b[row]]
        if nodes.body[a] == nodes.body[b]:
            continue
        later, earlier = max(nodes.body[a], nodes.body[b]), min(nodes.body[a], nodes.body[b])
        pair = _body_pair_row(state.body_pairs, later, earlier)
        if state.body_pairs.touched_at[pair] == state.clock:
            continue
        nx, ny, apart = direction(
            nodes.next_x[b] - nodes.next_x[a], nodes.next_y[b] - nodes.next_y[a]
        )
        if apart > _MINGLED * bodies.size[later]:
            continue
        is_new: bool = _is_new_pair(state, later, earlier, pair)
        _refresh_pair(state, pair)
        if is_new:
            speed = (nodes.vx[a] - nodes.vx[b]) * nx + (nodes.vy[a] - nodes.vy[b]) * ny
            x, y = nodes.next_x[a] + nx * apart / 2.0, nodes.next_y[a] + ny * apart / 2.0
            event = _add_event(state, earlier, later, x, y, speed, 0.5 * state.h)
            if event != NO_ROW:
                state.events.impulse[event] = max(speed, 0.0) / (
                    nodes.inv_mass[a] + nodes.inv_mass[b]
                )


def _is_new_pair(state: SolverState, soft: int, other: int, pair: int) -> bool:
    return not _still_touch(
        state.bodies, soft, other, state.body_pairs.touched_at[pair], PARTICLE_CONTACT_GRACE
    )


def _refresh_pair(state: SolverState, pair: int) -> None:
    """Marks a pair as touching now. The first time in a step, it clears its force and its event."""
    body_pairs = state.body_pairs
    if body_pairs.touched_at[pair] < state.step_began:
        body_pairs.force_x[pair] = body_pairs.force_y[pair] = 0.0
        body_pairs.event[pair] = NO_ROW
    body_pairs.touched_at[pair] = state.clock


def _add_particle_contact_event(
    state: SolverState, particle_contacts: ParticleContacts, nodes: Nodes, row: int
) -> int:
    a, b = particle_contacts.a[row], particle_contacts.b[row]
    c, along = particle_contacts.c[row], particle_contacts.along[row]
    nx, ny = particle_contacts.nx[row], particle_contacts.ny[row]
    speed = _speed_along(state, b, nx, ny, particle_contacts.lever_b[row]) * (1.0 - along)
    speed += _speed_along(state, c, nx, ny, 0.0) * along
    speed -= _speed_along(state, a, nx, ny, particle_contacts.lever_a[row])
    out, lever = particle_contacts.tangent_lever_a[row], particle_contacts.lever_a[row]
    x, y = nodes.next_x[a] + nx * out + ny * lever, nodes.next_y[a] + ny * out - nx * lever
    delay = min(max(particle_contacts.gap[row], 0.0) / max(speed, 1e-9 * state.pixel), state.h)
    first, second = nodes.body[a], nodes.body[b]
    return _add_event(state, min(first, second), max(first, second), x, y, speed, delay)


def _speed_along(state: SolverState, node: int, nx: float, ny: float, lever: float) -> float:
    """A node's speed along a normal, as it was before the substep was solved."""
    if node >= state.restitution.count:
        return state.nodes.vx[node] * nx + state.nodes.vy[node] * ny
    restitution = state.restitution
    return restitution.vx[node] * nx + restitution.vy[node] * ny + restitution.spin[node] * lever


# Sensors


def update_sensors(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    """Finds what is inside each sensor. Call when the substep has been solved.

    Each move is swept, so nothing can jump over a thin sensor.
    """
    pairs = state.sensor_pairs
    for row in range(pairs.count):
        piece, node = pairs.piece[row], pairs.node[row]
        sensor, body = state.pieces.node[piece], nodes.body[node]
        if bodies.asleep[sensor] and bodies.asleep[body]:
            continue
        touched_at = state.body_pairs.touched_at[_body_pair_row(state.body_pairs, sensor, body)]
        if touched_at == state.clock or _is_scenery(state, sensor, body, touched_at):
            continue
        if pairs.link[row] == NO_ROW:
            _sense_node(state, nodes, piece, node)
        elif state.links.intact[pairs.link[row]]:
            _sense_link(state, nodes, piece, node, state.links.b[pairs.link[row]])


def _is_scenery(state: SolverState, sensor: int, body: int, touched_at: float) -> bool:
    """A fixed sensor ignores the floor that it stands on, but not a lift that runs into it."""
    nodes, bodies = state.nodes, state.bodies
    if not (bodies.fixed[sensor] and bodies.fixed[body]):
        return False
    speed = abs(nodes.vx[body] - nodes.vx[sensor]) + abs(nodes.vy[body] - nodes.vy[sensor])
    if speed > 0.0 or nodes.spin[body] != 0.0 or nodes.spin[sensor] != 0.0:
        return False
    return not _still_touch(bodies, sensor, body, touched_at, 0.0)


def _sense_node(state: SolverState, nodes: Nodes, piece: int, node: int) -> None:
    sensor = state.pieces.node[piece]
    dx = nodes.next_x[node] - nodes.x[node] - (nodes.next_x[sensor] - nodes.x[sensor])
    dy = nodes.next_y[node] - nodes.y[node] - (nodes.next_y[sensor] - nodes.y[sensor])
    if node < state.bodies.first_mesh:
        share = _sweep_solid(state, piece, node, dx, dy)
    else:
        share = sweep_circle(state, piece, nodes.x[node], nodes.y[node], nodes.radius[node], dx, dy)
    if share < HUGE:
        _record_inside(state, piece, node, dx, dy, share)


def _sense_link(state: SolverState, nodes: Nodes, piece: int, a: int, b: int) -> None:
    x, y, dx, dy = nodes.x[a], nodes.y[a], nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
    if sweep_circle(state, piece, x, y, nodes.radius[a], dx, dy) < HUGE:
        _record_inside(state, piece, a, nodes.next_x[a] - x, nodes.next_y[a] - y, 0.0)


def _sweep_solid(state: SolverState, piece: int, solid: int, dx: float, dy: float) -> float:
    """The share of a solid's move after which it meets a sensor's piece, or else HUGE.

    Balls use conservative advancement, and two polygons the swept separating axis test.
    """
    pieces, vertices, least = state.pieces, state.vertices, HUGE
    for other in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        if is_ball(pieces, other):
            v = pieces.first_vertex[other]
            x, y, radius = vertices.x[v], vertices.y[v], pieces.radius[other]
            least = min(least, sweep_circle(state, piece, x, y, radius, dx, dy))
        elif is_ball(pieces, piece):
            v = pieces.first_vertex[piece]
            x, y, radius = vertices.x[v], vertices.y[v], pieces.radius[piece]
            least = min(least, sweep_circle(state, other, x, y, radius, -dx, -dy))
        else:
            start, end = _times_behind_edges(pieces, vertices, piece, other, dx, dy)
            other_start, other_end = _times_behind_edges(pieces, vertices, other, piece, -dx, -dy)
            if max(start, other_start) <= min(end, other_end):
                least = min(least, max(start, other_start))
    return least


def _times_behind_edges(
    pieces: Pieces, vertices: Vertices, piece: int, other: int, dx: float, dy: float
) -> tuple[float, float]:
    """The shares of the other's move between which no edge of `piece` separates them."""
    start, end = 0.0, 1.0
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        nx, ny, gap = vertices.nx[v], vertices.ny[v], HUGE
        for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
            gap = min(
                gap, (vertices.x[w] - vertices.x[v]) * nx + (vertices.y[w] - vertices.y[v]) * ny
            )
        opening = dx * nx + dy * ny
        if opening < -1e-12:
            start = max(start, -gap / opening)
        elif opening > 1e-12:
            end = min(end, -gap / opening)
        elif gap > 0.0:
            return 1.0, 0.0
    return start, end


def _record_inside(
    state: SolverState, piece: int, node: int, dx: float, dy: float, share: float
) -> None:
    nodes, bodies, sensor = state.nodes, state.bodies, state.pieces.node[piece]
    body, h = nodes.body[node], state.h
    pair = _body_pair_row(state.body_pairs, sensor, body)
    if not _still_touch(bodies, sensor, body, state.body_pairs.touched_at[pair], 0.0):
        x, y = nodes.x[node] + dx * share, nodes.y[node] + dy * share
        nx, ny, away = nearest_on_piece(state.pieces, state.vertices, piece, x, y)
        x, y = x - nx * max(away, 0.0), y - ny * max(away, 0.0)
        speed = -(dx * nx + dy * ny) / h
        _add_event(state, min(sensor, body), max(sensor, body), x, y, speed, share * h)
    state.body_pairs.touched_at[pair] = state.clock
