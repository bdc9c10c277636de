"""The tables of pairs that are near each other, which grow as they need to."""

import numpy as np

from verletcli.checks import limits
from verletcli.physics.engine import Table, kernel
from verletcli.physics.tables.layout import Layout


def find_pairs(layout: Layout) -> None:
    """Runs the broad phase, and grows the tables until all that it finds fits."""
    old = layout.contacts
    layout.install("contacts", layout.old_contacts)
    layout.install("old_contacts", old)
    layout.pieces.old_first_contact[:] = layout.pieces.first_contact
    while not kernel("broad_phase")(layout.raw):
        for name in ("contacts", "touches", "grid"):
            table = getattr(layout, name).raw
            if (needed := table.count) > table.capacity:
                _grow(layout, name, needed)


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
