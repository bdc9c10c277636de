"""Hands what the solver has learnt from one layout to the next.

So adding or removing a body does not make a pile slump, wakes only what is near it, and changes no
bit of anything else.
"""

import numpy as np

from verletcli.maths.portable import Indices
from verletcli.physics.engine import Table
from verletcli.physics.kernels.tables import GROUND, NO_ROW
from verletcli.physics.tables.layout import Layout
from verletcli.physics.tables.mirror import Mirror
from verletcli.physics.tables.pairs import near_bodies, wake_neighbours

_OF_BODIES = (
    "still_for", "asleep", "driven_for", "is_disturbed",
    "last_vx", "last_vy", "last_speed", "last_gain_x", "last_gain_y",
)  # fmt: skip
_OF_NODES = (
    "vx", "vy", "reaction_x", "reaction_y", "reaction_spin", "rest_x", "rest_y", "rest_angle",
    "thrust_x", "thrust_y",
)  # fmt: skip
_OF_IMMERSIONS = ("lift_x", "lift_y", "load_x", "load_y", "recoil_x", "recoil_y")
_IMPULSES = ("impulse1", "impulse2", "tangent_impulse")
_OF_CONTACTS = (*_IMPULSES, "nx", "ny", "touched_at", "struck_at")
_OF_STATE = ("gravity_x", "gravity_y", "attraction", "quickest_orbit", "clock", "step_began")


def inherit(old_mirror: Mirror, mirror: Mirror) -> None:
    old, new = old_mirror.layout, mirror.layout
    for body in old.soft:
        if body in old.relinked_meshes() or not old_mirror.has_latest(body):
            old.outdate(body)
    wake_neighbours(old)
    remaining = _remaining_rows(old, new)
    rows = np.where(old.bodies.is_outdated[:-1], NO_ROW, remaining)
    for body in old.soft:
        if rows[old.row_of(body)] != NO_ROW:
            mirror.load_soft(body)
    nodes = _surviving_runs(rows, old.bodies.first_node, new.bodies.first_node)
    _copy(_OF_BODIES, old.bodies, new.bodies, rows)
    _copy(_OF_NODES, old.nodes, new.nodes, nodes)
    _copy(_OF_IMMERSIONS, old.immersions, new.immersions, rows[: old.bodies.raw.first_fluid])
    for name in _OF_STATE:
        setattr(new.raw, name, getattr(old.raw, name))
    new.immersions.raw.borrowed = old.immersions.raw.borrowed
    # One that has only grown or been poured into goes on touching what it did.
    _copy(("moved_at", "last_h"), old.bodies, new.bodies, remaining)
    _inherit_contacts(old, new, remaining[: old.bodies.raw.first_mesh])
    _inherit_meetings(old, new, remaining)
    pairs = rows[near_bodies(old)]
    new.inherited_pairs = pairs[:, (pairs != NO_ROW).all(axis=0)]
    if old.walls != new.walls:
        new.wake_all()


def _remaining_rows(old: Layout, new: Layout) -> Indices:
    """For each old body, its new row, or NO_ROW if it has gone."""
    rows = [GROUND if old.raw.has_walls == new.raw.has_walls else NO_ROW]
    for row, body in enumerate([*old.solids, *old.soft], start=1):
        rows.append(new.row_of(body) if body in new and row not in old.gone else NO_ROW)
    return np.array(rows, np.intp)


def _surviving_runs(rows: Indices, old_first: Indices, new_first: Indices) -> Indices:
    """The same for a table in which each body has a run of rows."""
    owners = np.repeat(np.arange(len(rows)), np.diff(old_first[: len(rows) + 1]))
    moved = np.arange(len(owners)) - old_first[owners] + new_first[rows[owners]]
    return np.where(rows[owners] == NO_ROW, NO_ROW, moved)


def _copy(columns: tuple[str, ...], old: Table, new: Table, rows: Indices) -> None:
    kept = np.flatnonzero(rows != NO_ROW)
    for name in columns:
        getattr(new, name)[rows[kept]] = getattr(old, name)[kept]


def _inherit_contacts(old: Layout, new: Layout, solids: Indices) -> None:
    """Solids keep their order, so the contacts stay sorted."""
    pieces = _surviving_runs(solids, old.bodies.first_piece, new.bodies.first_piece)
    old_first = np.repeat(np.arange(len(pieces)), np.diff(old.pieces.first_contact))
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


def _inherit_meetings(old: Layout, new: Layout, rows: Indices) -> None:
    met = np.flatnonzero(old.meetings.touched_at)
    block, other = np.divmod(met, len(rows))
    watcher, other = rows[old.watchers[block]], rows[other]
    is_kept = np.isin(watcher, new.watchers) & (other != NO_ROW)
    places = new.bodies.watch[watcher].astype(np.intp) * new.bodies.raw.count + other
    for name in ("touched_at", "force_x", "force_y"):
        getattr(new.meetings, name)[places[is_kept]] = getattr(old.meetings, name)[met[is_kept]]
