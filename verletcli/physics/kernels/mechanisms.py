"""Finds the mechanisms: the islands that have a joint or a chain, which joint_solver.py solves.

A mechanism's members are its jointed nodes and whatever they may touch, and those contacts are
coupled: they are solved through the joints. In a small island every contact between solids is
coupled, so that a motor feels the wall behind the crate that it pushes. A large heap is left to
contact_solver.py, and takes turns with its mechanism, as cloth and liquid do.
"""

from verletcli.physics.kernels.broadphase import body_of_proxy
from verletcli.physics.kernels.geometry import direction
from verletcli.physics.kernels.joint_rows import BOUNDED_ROWS_A_JOINT, ROWS_A_JOINT
from verletcli.physics.kernels.mesh_constraints import carried_weight, load_gravity
from verletcli.physics.kernels.tables import (
    NO_ROW,
    UNUSED,
    Bodies,
    Contacts,
    Joints,
    Mechanisms,
    Nodes,
    ParticleContacts,
    Pivots,
    SolverState,
)

# An island of up to this many solids has all their contacts coupled.
_MAX_WHOLE_ISLAND = 64
# How many times as stiff as its `give` asks a chain is, until it has a load.
_UNLOADED_STIFFNESS = 1000.0


def find_mechanisms(state: SolverState, mechanisms: Mechanisms, nodes: Nodes) -> None:
    """Lists each awake mechanism's parts, and counts the room that it needs."""
    bodies, pivots = state.bodies, state.pivots
    mechanisms.count = 0
    for body in range(bodies.count):
        state.islands.mechanism[body] = NO_ROW
    for node in range(nodes.count if mechanisms.were_any else 0):
        pivots.is_jointed[node] = pivots.is_member[node] = 0
    # Each list is built from its end, so that it runs in the order of the rows.
    for joint in range(state.joints.count - 1, -1, -1):
        _list_joint(state, mechanisms, state.joints, joint)
    for mesh in range(bodies.first_fluid - 1, bodies.first_mesh - 1, -1):
        if bodies.is_chain[mesh] and not bodies.asleep[mesh]:
            _list_chain(state, mechanisms, bodies, mesh)
    mechanisms.were_any = 1 if mechanisms.count else 0
    for row in range(state.contacts.count - 1, -1, -1):
        _list_contact(state, mechanisms, state.contacts, row)
    for row in range(state.particle_contacts.count - 1, -1, -1):
        _list_particle_contact(state, mechanisms, state.particle_contacts, row)
    if mechanisms.count:
        _list_members(state, mechanisms, pivots)
        _recall_impulses(state.particle_contacts, state.old_particle_contacts)
        for body in range(bodies.first_mesh, bodies.count):
            if not bodies.is_chain[body] and _mechanism_of(state, body) != NO_ROW:
                mechanisms.is_open[_mechanism_of(state, body)] = 1
    _allot_room(mechanisms)


def _mechanism_of(state: SolverState, body: int) -> int:
    return state.islands.mechanism[state.bodies.island[body]]


def _claim_mechanism(state: SolverState, mechanisms: Mechanisms, body: int) -> int:
    """Returns the mechanism of a body's island, which is begun if it has none."""
    island = state.bodies.island[body]
    if state.islands.mechanism[island] == NO_ROW:
        new = mechanisms.count
        mechanisms.count += 1
        state.islands.mechanism[island], mechanisms.island[new] = new, island
        mechanisms.first_joint[new] = mechanisms.first_chain[new] = NO_ROW
        mechanisms.first_contact[new] = mechanisms.first_particle_contact[new] = NO_ROW
        mechanisms.is_open[new] = mechanisms.has_loop[new] = mechanisms.first_member[new] = 0
        mechanisms.rows[new] = mechanisms.entries[new] = 0.0
    return state.islands.mechanism[island]


def _list_joint(state: SolverState, mechanisms: Mechanisms, joints: Joints, joint: int) -> None:
    bodies, a, b = state.bodies, joints.a[joint], joints.b[joint]
    body = state.nodes.body[b if bodies.fixed[state.nodes.body[a]] else a]
    if joints.kind[joint] == UNUSED or joints.broken[joint]:
        return
    if bodies.fixed[body] or bodies.asleep[body]:
        return
    mechanism = _claim_mechanism(state, mechanisms, body)
    joints.next_in_mechanism[joint] = mechanisms.first_joint[mechanism]
    mechanisms.first_joint[mechanism] = joint
    mechanisms.has_loop[mechanism] |= joints.is_in_loop[joint]
    depth = _enrol(state, a) + _enrol(state, b)
    state.pivots.is_jointed[a] = state.pivots.is_member[a]
    state.pivots.is_jointed[b] = state.pivots.is_member[b]
    mechanisms.rows[mechanism] += ROWS_A_JOINT
    mechanisms.entries[mechanism] += BOUNDED_ROWS_A_JOINT * depth


def _list_chain(state: SolverState, mechanisms: Mechanisms, bodies: Bodies, chain: int) -> None:
    mechanism = _claim_mechanism(state, mechanisms, chain)
    bodies.next_in_mechanism[chain] = mechanisms.first_chain[mechanism]
    mechanisms.first_chain[mechanism] = chain
    for node in range(bodies.first_node[chain], bodies.first_node[chain + 1]):
        depth = _enrol(state, node)
        state.pivots.is_jointed[node] = 1
        if bodies.chord[chain] > 0.0:
            mechanisms.rows[mechanism] += 1
            mechanisms.entries[mechanism] += 2 * depth
    mechanisms.rows[mechanism] += 2 * (bodies.first_link[chain + 1] - bodies.first_link[chain])
    _weigh_chain(state, bodies, chain)


def _weigh_chain(state: SolverState, bodies: Bodies, chain: int) -> None:
    """Sets the tension at which a chain stretches by its `give`.

    That is its load, if it carries more than its own weight, is stretched between its ends, or must
    pile up on itself. Otherwise it is far stiffer, since links that stretched would drain a whip's
    energy. This is never undone: a chain that softened and stiffened by turns would make energy.
    """
    nodes, links = state.nodes, state.links
    own = bodies.own_load[chain] * max(bodies.pull[chain], load_gravity(state))
    carried = carried_weight(state, bodies, state.islands, chain)
    load = bodies.chain_load[chain] = max(bodies.chain_load[chain], own + carried)
    is_springy: bool = (
        bodies.is_springy[chain] != 0 or carried > own or bodies.self_reach[chain] > 0
    )
    for link in range(bodies.first_link[chain], bodies.first_link[chain + 1]):
        a, b, rest = links.a[link], links.b[link], links.rest[link]
        apart = direction(nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a])[2]
        is_strained: bool = abs(apart - rest) > bodies.give[chain] * rest
        is_springy = is_springy or (is_strained and links.intact[link] != 0)
    bodies.is_springy[chain] = 1 if is_springy else 0
    bodies.chain_strength[chain] = load if is_springy else _UNLOADED_STIFFNESS * load


def _list_contact(state: SolverState, mechanisms: Mechanisms, contacts: Contacts, row: int) -> None:
    contacts.is_coupled[row] = 0
    if mechanisms.count == 0:
        return
    a, b, pivots = contacts.a[row], contacts.b[row], state.pivots
    mechanism = _mechanism_of(state, b if state.bodies.fixed[a] else a)
    if mechanism == NO_ROW:
        return
    is_small: bool = state.islands.solids[mechanisms.island[mechanism]] <= _MAX_WHOLE_ISLAND
    if not (is_small or pivots.is_jointed[a] or pivots.is_jointed[b]):
        mechanisms.is_open[mechanism] = 1
        return
    contacts.is_coupled[row] = 1
    contacts.next_in_mechanism[row] = mechanisms.first_contact[mechanism]
    mechanisms.first_contact[mechanism] = row
    mechanisms.rows[mechanism] += 3
    mechanisms.entries[mechanism] += 3 * (_enrol(state, a) + _enrol(state, b))


def _list_particle_contact(
    state: SolverState, mechanisms: Mechanisms, contacts: ParticleContacts, row: int
) -> None:
    contacts.is_coupled[row] = 0
    if mechanisms.count == 0:
        return
    nodes, pieces, pivots = state.nodes, state.pieces, state.pivots
    a, proxy, vertex = contacts.a[row], contacts.proxy[row], contacts.vertex[row]
    b = c = body_of_proxy(nodes, pieces, state.links, proxy)
    if proxy >= pieces.count:
        b, c = state.links.a[proxy - pieces.count], state.links.b[proxy - pieces.count]
    if not (pivots.is_jointed[a] or pivots.is_jointed[b] or pivots.is_jointed[c]):
        return
    mechanism = _mechanism_of(state, nodes.body[b if state.bodies.fixed[nodes.body[a]] else a])
    contacts.is_coupled[row] = 1
    contacts.next_in_mechanism[row] = mechanisms.first_particle_contact[mechanism]
    mechanisms.first_particle_contact[mechanism] = row
    mechanisms.rows[mechanism] += 2
    mechanisms.entries[mechanism] += 2 * (_enrol(state, a) + _enrol(state, b) + _enrol(state, c))
    # The broad phase lists each piece's contacts and then each point's, by proxy and by vertex.
    seeker = state.vertices.piece[vertex] if vertex >= 0 else pieces.count + a
    key = float(seeker) * state.proxies.count + proxy
    contacts.key[row] = key * (state.vertices.count + 1) + vertex


def _enrol(state: SolverState, node: int) -> int:
    """Makes a node a member unless it is a fixed solid. Returns the most entries that it needs."""
    if state.bodies.fixed[state.nodes.body[node]]:
        return 0
    state.pivots.is_member[node] = 1
    return state.pivots.depth[node]


def _list_members(state: SolverState, mechanisms: Mechanisms, pivots: Pivots) -> None:
    """Sorts the members by their mechanisms, and within each in the order of elimination."""
    nodes, total = state.nodes, 0
    for node in range(nodes.count):
        if pivots.is_member[node]:
            mechanisms.first_member[_mechanism_of(state, nodes.body[node])] += 1
    for mechanism in range(mechanisms.count):
        total += mechanisms.first_member[mechanism]
        mechanisms.first_member[mechanism] = total
    mechanisms.first_member[mechanisms.count] = total
    for rank in range(nodes.count - 1, -1, -1):
        node = pivots.order[rank]
        if pivots.is_member[node]:
            mechanism = _mechanism_of(state, nodes.body[node])
            mechanisms.first_member[mechanism] -= 1
            pivots.members[mechanisms.first_member[mechanism]] = node


def _recall_impulses(contacts: ParticleContacts, old: ParticleContacts) -> None:
    """Gives each coupled particle contact the impulses that it had, to warm start from."""
    was = 0
    for row in range(contacts.count):
        if not contacts.is_coupled[row]:
            continue
        while was < old.count and (not old.is_coupled[was] or old.key[was] < contacts.key[row]):
            was += 1
        is_old: bool = was < old.count and old.key[was] == contacts.key[row]
        contacts.last_impulse[row] = old.last_impulse[was] if is_old else 0.0
        contacts.last_tangent[row] = old.last_tangent[was] if is_old else 0.0


def _allot_room(mechanisms: Mechanisms) -> None:
    """Gives each its runs of rows and entries. Totals too large for an index are refused later."""
    mechanisms.rows_needed = mechanisms.entries_needed = 0.0
    for mechanism in range(mechanisms.count):
        mechanisms.first_row[mechanism] = int(min(mechanisms.rows_needed, 2e9))
        mechanisms.first_entry[mechanism] = int(min(mechanisms.entries_needed, 2e9))
        mechanisms.rows_needed += mechanisms.rows[mechanism]
        mechanisms.entries_needed += mechanisms.entries[mechanism]
