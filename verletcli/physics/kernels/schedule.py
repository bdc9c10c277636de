"""The order in which contacts are solved, which gives the same bits as the order of their rows.

Neighbouring rows share a solid, so each would have to wait for the one before. Contacts that share
none can swap places without changing anything, and a processor works on several of those at once.
So each gets the earliest level that comes after all the earlier contacts of its two solids.
"""

from verletcli.physics.kernels.tables import Bodies, Contacts, Nodes

# Rows are shuffled only within runs of this many, which fit in a processor's cache.
SHUFFLED_ROWS = 1024


def schedule_contacts(contacts: Contacts, nodes: Nodes, bodies: Bodies) -> None:
    """A counting sort by level."""
    levels = _find_levels(contacts, nodes, bodies)
    for level in range(levels):
        contacts.level_start[level + 1] += contacts.level_start[level]
    for row in range(contacts.count):
        level = contacts.level[row]
        contacts.schedule[contacts.level_start[level]] = row
        contacts.level_start[level] += 1


def _find_levels(contacts: Contacts, nodes: Nodes, bodies: Bodies) -> int:
    """Counts each level's contacts in the next level's `level_start`. Returns how many levels."""
    for solid in range(bodies.first_mesh):
        bodies.free_level[solid] = 0
    for level in range(contacts.count + 1):
        contacts.level_start[level] = 0
    lowest = levels = 0
    for row in range(contacts.count):
        if row & (SHUFFLED_ROWS - 1) == 0:
            lowest = levels
        a, b = contacts.a[row], contacts.b[row]
        level = max(lowest, bodies.free_level[a], bodies.free_level[b])
        contacts.level[row] = level
        contacts.level_start[level + 1] += 1
        levels = max(levels, level + 1)
        # No contact changes an immovable solid, so none need wait for another of its contacts.
        bodies.free_level[a] = level + 1 if nodes.inv_mass[a] + nodes.inv_inertia[a] > 0.0 else 0
        bodies.free_level[b] = level + 1 if nodes.inv_mass[b] + nodes.inv_inertia[b] > 0.0 else 0
    return levels


def queue_active_contacts(contacts: Contacts) -> None:
    queued = 0
    for index in range(contacts.count):
        row = contacts.schedule[index]
        contacts.queue[queued] = row
        queued += contacts.is_active[row]
