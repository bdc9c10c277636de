"""The tables of contacts, pairs and events, which grow as the kernels need them to.

Compiled code cannot allocate, so a kernel only says how many rows it lacks.
"""

import numpy as np

from verletcli import limits
from verletcli.maths.portable import Indices
from verletcli.physics.backend import Table, kernel
from verletcli.physics.kernels.tables import (
    MAX_RESTITUTION_SWEEPS,
    NO_ROW,
    PARTICLE_CONTACT_GRACE,
)
from verletcli.physics.layout import OF_MECHANISMS, Layout


def find_pairs(layout: Layout) -> None:
    """Runs the broad phase, and grows the tables until all that it finds fits."""
    wake_neighbours(layout)
    layout.inherited_pairs = None
    for name in ("contacts", "particle_contacts"):
        old = getattr(layout, name)
        layout.install(name, getattr(layout, f"old_{name}"))
        layout.install(f"old_{name}", old)
    layout.pieces.old_first_contact[:] = layout.pieces.first_contact
    while not kernel("broad_phase")(layout.raw):
        for name in ("contacts", "particle_contacts", "sensor_pairs", "grid"):
            table = getattr(layout, name).raw
            if (needed := table.count) > table.capacity:
                _grow(layout, name, needed)
    raw = layout.raw
    rows, entries = raw.mechanisms.rows_needed, raw.mechanisms.entries_needed
    if rows > raw.rows.capacity or entries > raw.entries.capacity:
        limits.refuse_over(int(rows), limits.NEAR_PAIRS, "constraints", "use fewer joints")
        limits.refuse_over(int(entries), 8 * limits.NEAR_PAIRS, "constraints", "use fewer joints")
        for (name, kind), needed in zip(OF_MECHANISMS, (rows, rows, entries), strict=True):
            if needed > getattr(raw, name).capacity:
                layout.install(name, Table(kind, rows=int(1.5 * needed)))


def near_bodies(layout: Layout) -> Indices:
    """Returns the pairs that the last broad phase found, as two rows of body numbers."""
    if layout.inherited_pairs is not None:
        return layout.inherited_pairs
    contacts, particle_contacts = layout.contacts, layout.particle_contacts
    solids, points = slice(contacts.raw.count), slice(particle_contacts.raw.count)
    if not particle_contacts.raw.count:
        return np.array((contacts.a[solids], contacts.b[solids]), np.intp)
    owners = np.append(layout.pieces.node[:-1], layout.nodes.body[layout.links.a[:-1]])
    first = np.append(contacts.a[solids], layout.nodes.body[particle_contacts.a[points]])
    return np.array(
        (first, np.append(contacts.b[solids], owners[particle_contacts.proxy[points]])), np.intp
    )


def wake_neighbours(layout: Layout) -> None:
    """Wakes what was near each disturbed body, which may by now be far away."""
    bodies = layout.bodies
    if layout.raw.has_disturbed:
        pairs = near_bodies(layout)
        near = pairs[::-1][bodies.is_disturbed[pairs] != 0]
        bodies.still_for[near[bodies.fixed[near] == 0]] = 0.0
        bodies.is_disturbed[:] = layout.raw.has_disturbed = 0


def _grow(layout: Layout, name: str, needed: int) -> None:
    try:
        limits.refuse_over(needed, limits.NEAR_PAIRS, "pairs near each other", "spread them out")
    finally:
        # If the board carries on after that error, no count may lead past a table's end.
        layout.pieces.first_contact[:] = layout.contacts.raw.count = 0
        layout.particle_contacts.raw.count = layout.sensor_pairs.raw.count = 0
    if name == "grid":
        layout.grid.put("entries", np.zeros(2 * needed, np.intc))
        layout.grid.raw.capacity = 2 * needed
    else:
        layout.install(name, Table(name.title().replace("_", ""), rows=needed * 3 // 2))


def make_room_for_events(layout: Layout) -> None:
    """Grows the events' table to hold all that one more substep could bring.

    Rows that are never used take no memory.
    """
    raw, old = layout.raw, layout.events
    bounces = 4 * raw.contacts.count + MAX_RESTITUTION_SWEEPS * min(raw.contacts.count, 16)
    soft, fluids = len(layout.soft), len(layout.fluids)
    pairs = min(raw.particle_contacts.count, soft * raw.bodies.count) + raw.sensor_pairs.count
    pairs += soft + fluids * fluids
    if raw.body_pairs.count + pairs > raw.body_pairs.capacity:
        renew_body_pairs(layout, layout, np.arange(raw.bodies.count), pairs)
    raw.body_pairs.reserve = pairs
    reserve, count = bounces + pairs, old.raw.count
    if count + reserve > old.raw.capacity:
        new = layout.install("events", Table("ContactEvents", count, 2 * (count + reserve)))
        for name in old.column_names():
            getattr(new, name)[:count] = getattr(old, name)[:count]
    raw.events.reserve = reserve


def renew_body_pairs(old: Layout, new: Layout, rows: Indices, room: int) -> None:
    """Makes a table of the body pairs that still touch, with `rows` as their bodies' numbers."""
    pairs, moved_at = old.body_pairs, old.bodies.moved_at
    owner, other, touched_at = (
        c[: pairs.raw.count] for c in (pairs.owner, pairs.other, pairs.touched_at)
    )
    since = np.minimum(np.maximum(moved_at[owner], moved_at[other]), old.raw.step_began)
    rows = np.where(old.bodies.is_vacant[:-1], NO_ROW, rows)
    is_kept = (touched_at + PARTICLE_CONTACT_GRACE >= since) & (touched_at > 0)
    kept = np.flatnonzero(is_kept & (rows[owner] != NO_ROW) & (rows[other] != NO_ROW))
    count = len(kept) + 1
    table = new.install("body_pairs", Table("BodyPairs", count, 2 << (count + room).bit_length()))
    table.owner[1:count], table.other[1:count] = rows[owner[kept]], rows[other[kept]]
    for name in ("touched_at", "force_x", "force_y", "event"):
        getattr(table, name)[1:count] = getattr(pairs, name)[kept]
    kernel("index_body_pairs")(new.raw)
