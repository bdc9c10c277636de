"""Hands impulses and sleep timers from one layout to the next.

So a new layout does not make a pile slump, wakes nothing, and changes no bit of how anything moves.
"""

import numpy as np

from verletcli.maths.portable import Indices
from verletcli.physics.backend import Table
from verletcli.physics.kernels.tables import (
    GROUND,
    NO_ROW,
)
from verletcli.physics.layout import Layout
from verletcli.physics.loading import TableSync
from verletcli.physics.pairs import near_bodies, renew_body_pairs, wake_neighbours

# The columns that `inherit` copies, for each table.
_OF_BODIES = (
    "still_for", "asleep", "driven_for", "is_disturbed",
    "chain_load", "is_springy", "chain_strength",
    "last_vx", "last_vy", "last_speed", "last_gain_x", "last_gain_y",
)  # fmt: skip
_OF_NODES = (
    "vx", "vy", "reaction_x", "reaction_y", "reaction_spin", "rest_x", "rest_y", "rest_angle",
    "thrust_x", "thrust_y", "has_reaction", "bend_impulse",
)  # fmt: skip
_OF_JOINTS = (
    "last_length",
    "last_change",
    "spent",
    "main_impulse",
    "lower_impulse",
    "upper_impulse",
)
_OF_LOADS = ("last_force", "tension", "last_tension")
_OF_IMMERSIONS = ("lift_x", "lift_y", "lift_moment", "load_x", "load_y", "recoil_x", "recoil_y")
_IMPULSES = ("impulse1", "impulse2", "tangent_impulse")
_OF_CONTACTS = (*_IMPULSES, "nx", "ny", "touched_at", "bounced_at")
_OF_STATE = (
    "gravity_x",
    "gravity_y",
    "attraction",
    "quickest_orbit",
    "quickest_sway",
    "clock",
    "step_began",
)


def inherit(old_sync: TableSync, sync: TableSync) -> None:
    """Copies what the solver has learnt from an old layout to a new one."""
    old, new = old_sync.layout, sync.layout
    relinked = set(map(id, old.relinked_meshes()))
    for body in old.soft:
        if id(body) in relinked or not old_sync.has_latest(body):
            old.outdate(body)
    wake_neighbours(old)
    remaining = _remaining_rows(old, new)
    rows = np.where(old.bodies.is_outdated[:-1], NO_ROW, remaining)
    for body in old.soft:
        if rows[old.row_of(body)] != NO_ROW:
            sync.load_soft(body)
    nodes = _surviving_runs(rows, old.bodies.first_node, new.bodies.first_node)
    _copy(_OF_BODIES, old.bodies, new.bodies, rows)
    _copy(_OF_NODES, old.nodes, new.nodes, nodes)
    _inherit_loads(old, new, rows)
    _copy(_OF_IMMERSIONS, old.immersions, new.immersions, rows[: old.bodies.raw.first_fluid])
    for name in _OF_STATE:
        setattr(new.raw, name, getattr(old.raw, name))
    # One that has only grown or been poured into goes on touching what it did.
    _copy(("moved_at", "last_h"), old.bodies, new.bodies, remaining)
    _inherit_contacts(old, new, remaining[: old.bodies.raw.first_mesh])
    renew_body_pairs(old, new, remaining, 0)
    pairs = rows[near_bodies(old)]
    new.inherited_pairs = pairs[:, (pairs != NO_ROW).all(axis=0)]
    if old.walls != new.walls:
        new.wake_all()


def _remaining_rows(old: Layout, new: Layout) -> Indices:
    """For each old body, its new row, or NO_ROW if it has gone."""
    rows = np.full(old.bodies.raw.count, NO_ROW, np.intp)
    rows[GROUND] = GROUND if old.raw.has_walls == new.raw.has_walls else NO_ROW
    rows[old.solid_rows()] = [new.row_of(solid) for solid in old.solids.values()]
    for body in old.soft:
        if body in new and not old.bodies.is_vacant[row := old.row_of(body)]:
            rows[row] = new.row_of(body)
    return rows


def _surviving_runs(rows: Indices, old_first: Indices, new_first: Indices) -> Indices:
    """Maps old rows to new ones, in a table where each body has a run of rows."""
    owners = np.arange(len(rows)).repeat(np.diff(np.maximum.accumulate(old_first[: len(rows) + 1])))
    moved = np.arange(len(owners)) - old_first[owners] + new_first[rows[owners]]
    return np.where(rows[owners] == NO_ROW, NO_ROW, moved)


def _copy(columns: tuple[str, ...], old: Table, new: Table, rows: Indices) -> None:
    kept = np.flatnonzero(rows != NO_ROW)
    for name in columns:
        getattr(new, name)[rows[kept]] = getattr(old, name)[kept]


def _inherit_loads(old: Layout, new: Layout, bodies: Indices) -> None:
    joints = np.full(old.joints.raw.count, NO_ROW, np.intp)
    joints[list(old.joints_by_row)] = [joint._row for joint in old.joints_by_row.values()]
    _copy(_OF_JOINTS, old.joints, new.joints, joints)
    _copy(_OF_LOADS, old.loads, new.loads, joints)
    for row in np.flatnonzero(old.bodies.is_chain[:-1] & (bodies != NO_ROW)):
        first, last = old.bodies.first_link[row : row + 2] + old.joints.raw.count
        start = new.bodies.first_link[bodies[row]] + new.joints.raw.count
        # A point with no link has one of its own only when there are other bodies.
        count = min(last - first, np.diff(new.bodies.first_link)[bodies[row]])
        for name in _OF_LOADS:
            getattr(new.loads, name)[start : start + count] = getattr(old.loads, name)[
                first : first + count
            ]


def _inherit_contacts(old: Layout, new: Layout, solids: Indices) -> None:
    """Copies the contacts' impulses. Solids keep their order, so these stay sorted."""
    pieces = _surviving_runs(solids, old.bodies.first_piece, new.bodies.first_piece)
    old_first = np.repeat(np.arange(len(pieces)), np.diff(old.pieces.first_contact)[: len(pieces)])
    old_second = old.contacts.piece_b[: len(old_first)]
    first, second = pieces[old_first], pieces[old_second]
    is_kept = (first != NO_ROW) & (second != NO_ROW)
    new.contacts = new.install("contacts", Table("Contacts", rows=old.contacts.raw.capacity))
    _copy(_OF_CONTACTS, old.contacts, new.contacts, np.where(is_kept, is_kept.cumsum() - 1, NO_ROW))
    new.contacts.piece_b[: np.count_nonzero(is_kept)] = second[is_kept]
    new.pieces.first_contact[:] = first[is_kept].searchsorted(np.arange(new.pieces.raw.count + 1))
    is_outdated = old.bodies.is_outdated[old.pieces.node]
    afresh = np.flatnonzero((is_outdated[old_first] | is_outdated[old_second])[is_kept])
    for name in _IMPULSES:
        getattr(new.contacts, name)[afresh] = 0.0
