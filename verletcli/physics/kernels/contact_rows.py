"""A mechanism's coupled contacts as rows, with the Jacobians that the other solvers give them.

Each point of a contact is a row whose value is its gap, and the contact's friction follows it.
"""

from verletcli.physics.kernels.geometry import direction
from verletcli.physics.kernels.joint_rows import add_row, set_ends
from verletcli.physics.kernels.tables import (
    CONTACT_ROW,
    FRICTION_ROW,
    HUGE,
    NO_ROW,
    Bodies,
    Contacts,
    Nodes,
    ParticleContacts,
    Rows,
    SolverState,
)

# In radians a second: the stiffness of a rope at its tightest bend.
_BEND_FREQUENCY = 1000.0


def write_contact_rows(state: SolverState, rows: Rows, contacts: Contacts, mechanism: int) -> None:
    """Appends the rows of the active contacts between solids."""
    nodes, contact = state.nodes, state.mechanisms.first_contact[mechanism]
    while contact != NO_ROW:
        if contacts.is_active[contact]:
            _write_contact(rows, contacts, nodes, contact)
        contact = contacts.next_in_mechanism[contact]


def _write_contact(rows: Rows, contacts: Contacts, nodes: Nodes, contact: int) -> None:
    a, b = contacts.a[contact], contacts.b[contact]
    nx, ny = contacts.nx[contact], contacts.ny[contact]
    row = add_row(rows, CONTACT_ROW, contact, contacts.gap1[contact])
    lever_a, lever_b = contacts.lever1_a[contact], contacts.lever1_b[contact]
    set_ends(rows, nodes, row, a, -nx, -ny, -lever_a, b, nx, ny, lever_b)
    if contacts.points[contact] == 2:
        row = add_row(rows, CONTACT_ROW, contact, contacts.gap2[contact])
        lever_a, lever_b = contacts.lever2_a[contact], contacts.lever2_b[contact]
        set_ends(rows, nodes, row, a, -nx, -ny, -lever_a, b, nx, ny, lever_b)
    row = add_row(rows, FRICTION_ROW, contact, 0.0)
    lever_a, lever_b = contacts.tangent_lever_a[contact], contacts.tangent_lever_b[contact]
    set_ends(rows, nodes, row, a, ny, -nx, -lever_a, b, -ny, nx, lever_b)
    rows.drive[row] -= contacts.belt[contact]
    rows.normals[row], rows.friction[row] = contacts.points[contact], contacts.friction[contact]


def aim_contact_rows(rows: Rows, contacts: Contacts, first: int, last: int) -> None:
    """Sets the speeds at which those contacts may close, and their impulses to start from."""
    for row in range(first, last):
        contact = rows.owner[row]
        if rows.kind[row] == FRICTION_ROW:
            rows.target[row], rows.impulse[row] = 0.0, contacts.tangent_impulse[contact]
        elif is_second_point(rows, row):
            rows.target[row] = -contacts.speculative2[contact]
            rows.impulse[row] = contacts.impulse2[contact]
        else:
            rows.target[row] = -contacts.speculative1[contact]
            rows.impulse[row] = contacts.impulse1[contact]


def is_second_point(rows: Rows, row: int) -> bool:
    """Whether a row of a contact between solids is the second of its two points."""
    return rows.kind[row] == CONTACT_ROW and rows.normals[row + 1] == 2


def contact_impulses(rows: Rows, friction_row: int) -> tuple[float, float, float]:
    """The impulses at a contact's two points and along its tangent."""
    nearest, tangent = rows.impulse[friction_row - 1], rows.impulse[friction_row]
    if rows.normals[friction_row] == 2:
        return rows.impulse[friction_row - 2], nearest, tangent
    return nearest, 0.0, tangent


def write_particle_rows(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Appends the rows of the active particle contacts and of ropes' bends, already aimed."""
    contacts, mechanisms = state.particle_contacts, state.mechanisms
    contact = mechanisms.first_particle_contact[mechanism]
    while contact != NO_ROW:
        if contacts.is_active[contact]:
            _write_particle_contact(state, rows, contacts, contact)
        else:
            contacts.last_impulse[contact] = contacts.last_tangent[contact] = 0.0
        contact = contacts.next_in_mechanism[contact]
    chain = mechanisms.first_chain[mechanism]
    while chain != NO_ROW:
        if state.bodies.chord[chain] > 0.0:
            _write_bends(state, rows, state.bodies, chain)
        chain = state.bodies.next_in_mechanism[chain]


def _write_particle_contact(
    state: SolverState, rows: Rows, contacts: ParticleContacts, contact: int
) -> None:
    nodes, nx, ny = state.nodes, contacts.nx[contact], contacts.ny[contact]
    # A new layout forgets these, so isolated islands may not rely on them as a step begins.
    is_warm: bool = not (state.isolate_islands and state.clock == state.step_began)
    row = add_row(rows, CONTACT_ROW, contact, contacts.distance[contact])
    lever_a, lever_b = contacts.lever_a[contact], contacts.lever_b[contact]
    _set_three_ends(rows, contacts, nodes, row, nx, ny, lever_a, lever_b)
    rows.target[row] = -contacts.gap[contact] / state.h
    rows.impulse[row] = contacts.last_impulse[contact] if is_warm else 0.0
    if contacts.friction[contact] > 0.0:
        row = add_row(rows, FRICTION_ROW, contact, 0.0)
        lever_a, lever_b = contacts.tangent_lever_a[contact], contacts.tangent_lever_b[contact]
        _set_three_ends(rows, contacts, nodes, row, -ny, nx, lever_a, lever_b)
        rows.target[row] = contacts.belt[contact] / state.h
        rows.impulse[row] = contacts.last_tangent[contact] if is_warm else 0.0
        rows.normals[row], rows.friction[row] = 1, contacts.friction[contact]


def _set_three_ends(
    rows: Rows, contacts: ParticleContacts, nodes: Nodes, row: int,
    nx: float, ny: float, lever_a: float, lever_b: float,
) -> None:  # fmt: skip
    contact = rows.owner[row]
    a, b, c = contacts.a[contact], contacts.b[contact], contacts.c[contact]
    along = contacts.along[contact]
    set_ends(
        rows, nodes, row, a, nx, ny, lever_a, b, nx * (along - 1.0), ny * (along - 1.0), -lever_b
    )
    if nodes.inv_mass[c] == 0.0:
        rows.drive[row] -= (nx * nodes.vx[c] + ny * nodes.vy[c]) * along
    elif along > 0.0:
        rows.c[row], rows.cx[row], rows.cy[row] = c, -nx * along, -ny * along
        rows.free_inv_mass[row] += nodes.inv_mass[c] * along * along


def _write_bends(state: SolverState, rows: Rows, bodies: Bodies, chain: int) -> None:
    """Keeps each point a chord from the next but one: C = |x_(k+2) - x_k| - chord >= 0.

    Neighbours in a thick rope overlap and cannot collide, so this stops it from folding instead.
    It is a spring, so that a pile of rope settles, and has no overlap to remove.
    """
    nodes, first, last = state.nodes, bodies.first_node[chain], bodies.first_node[chain + 1]
    quickness = _BEND_FREQUENCY * state.h
    for a in range(first, last if bodies.is_loop[chain] else last - 2):
        b = a + 2 if a + 2 < last else a + 2 - (last - first)
        nx, ny, apart = direction(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])
        if nodes.inv_mass[a] + nodes.inv_mass[b] > 0.0:
            row = add_row(rows, CONTACT_ROW, -1 - a, HUGE)
            set_ends(rows, nodes, row, a, -nx, -ny, 0.0, b, nx, ny, 0.0)
            rows.target[row] = (bodies.chord[chain] - apart) / state.h
            rows.softness[row] = rows.free_inv_mass[row] / (quickness * quickness)
            rows.impulse[row] = nodes.bend_impulse[a]


def keep_contact_impulses(state: SolverState, rows: Rows, mechanism: int) -> None:
    """Hands the rows' impulses back to their contacts, for the events and the next substep."""
    mechanisms, contacts, particle_contacts = (
        state.mechanisms,
        state.contacts,
        state.particle_contacts,
    )
    for row in range(mechanisms.sway_end[mechanism], mechanisms.contacts_end[mechanism]):
        if rows.kind[row] == FRICTION_ROW:
            contact = rows.owner[row]
            first, second, tangent = contact_impulses(rows, row)
            contacts.impulse1[contact], contacts.impulse2[contact] = first, second
            contacts.tangent_impulse[contact] = tangent
    for row in range(mechanisms.contacts_end[mechanism], mechanisms.rows_end[mechanism]):
        contact, impulse = rows.owner[row], rows.impulse[row]
        if rows.kind[row] == FRICTION_ROW:
            particle_contacts.last_tangent[contact] = impulse
            particle_contacts.tangent_impulse[contact] = impulse * state.h
        elif contact < 0:
            state.nodes.bend_impulse[-1 - contact] = impulse
        else:
            particle_contacts.last_impulse[contact] = impulse
            particle_contacts.impulse[contact] = impulse * state.h
