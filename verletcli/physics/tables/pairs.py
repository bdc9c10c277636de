"""The tables of pairs that are near each other, which grow as they need to."""

import numpy as np

from verletcli.checks import limits
from verletcli.maths.portable import Indices
from verletcli.physics.engine import Table, kernel
from verletcli.physics.kernels.impacts import MOST_SWEEPS
from verletcli.physics.tables.layout import Layout


def find_pairs(layout: Layout) -> None:
    """Runs the broad phase, and grows the tables until all that it finds fits."""
    wake_neighbours(layout)
    old, layout.inherited_pairs = layout.contacts, None
    layout.install("contacts", layout.old_contacts)
    layout.install("old_contacts", old)
    layout.pieces.old_first_contact[:] = layout.pieces.first_contact
    while not kernel("broad_phase")(layout.raw):
        for name in ("contacts", "touches", "grid"):
            table = getattr(layout, name).raw
            if (needed := table.count) > table.capacity:
                _grow(layout, name, needed)


def near_bodies(layout: Layout) -> Indices:
    """Two rows of body numbers: the pairs that the last broad phase found."""
    if layout.inherited_pairs is not None:
        return layout.inherited_pairs
    contacts, touches = layout.contacts, layout.touches
    solids, points = slice(contacts.raw.count), slice(touches.raw.count)
    owners = np.append(layout.pieces.node[:-1], layout.nodes.body[layout.links.a[:-1]])
    first = np.append(contacts.a[solids], layout.nodes.body[touches.a[points]])
    return np.array((first, np.append(contacts.b[solids], owners[touches.target[points]])), np.intp)


def wake_neighbours(layout: Layout) -> None:
    """Of the bodies that the board has disturbed, which may by now be far from them."""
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
        layout.pieces.first_contact[:] = layout.contacts.raw.count = layout.touches.raw.count = 0
    if name == "grid":
        layout.grid.put("entries", np.zeros(2 * needed, np.intc))
        layout.grid.raw.capacity = 2 * needed
    else:
        layout.install(name, Table(name.capitalize(), rows=needed * 3 // 2))


def make_room_for_hits(layout: Layout) -> None:
    """For as many as one more substep could bring. Rows that are never used take no memory."""
    raw, old = layout.raw, layout.hits
    bounces = 4 * raw.contacts.count + MOST_SWEEPS * min(raw.contacts.count, 16)
    meetings = raw.touches.count + len(layout.soft) + raw.has_sensors * raw.bodies.count
    reserve, count = bounces + min(meetings, raw.meetings.count), old.raw.count
    if count + reserve > old.raw.capacity:
        new = layout.install("hits", Table("Hits", count, 2 * (count + reserve)))
        for name in old.column_names():
            getattr(new, name)[:count] = getattr(old, name)[:count]
    raw.hits.reserve = reserve
