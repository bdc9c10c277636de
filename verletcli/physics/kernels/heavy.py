"""More passes for an island in which something heavy may rest on something light.

A Gauss-Seidel pass hands only the light body's share of a load down, so a mass ratio of 100 needs
hundreds of them. Silcowitz, Niebe and Erleben's nonsmooth conjugate gradient needs about the square
root of that: after each pass, it carries on along the way that the impulses have been going.
"""

from math import sqrt

from verletcli.physics.kernels.contacts import apply_impulses, solve_contact
from verletcli.physics.kernels.tables import NO_ROW, Bodies, Contacts, Islands, Nodes, State

# The usual passes cope with a ratio of masses up to this.
EASY_RATIO = 8.0
PASSES_A_ROOT_RATIO = 40.0
# The most that a tower counts as. A taller one gets more substeps instead.
TOWER_RATIO = 14.0
# The contacts that one island may solve in a substep, so that a large heap stays quick.
MOST_SOLVES = 40_000.0
# It has converged when no pass changes a speed by more than this share of a substep's fall.
CONVERGED = 0.005


def converge_heavy_islands(
    state: State, contacts: Contacts, bodies: Bodies, islands: Islands
) -> None:
    for body in range(bodies.first_mesh):
        islands.first_contact[body], islands.contacts[body] = NO_ROW, 0
    for index in range(contacts.active_count - 1, -1, -1):
        row = contacts.active[index]
        body = contacts.b[row] if bodies.fixed[contacts.a[row]] else contacts.a[row]
        island = bodies.island[body]
        if is_heavy(islands, island):
            contacts.next_in_island[row] = islands.first_contact[island]
            islands.first_contact[island] = row
            islands.contacts[island] += 1
    tolerance = CONVERGED * state.gravity * state.h + 1e-3
    for island in range(bodies.first_mesh):
        if islands.contacts[island] > 1:
            ratio = _stiffness_ratio(islands, island)
            passes = min(PASSES_A_ROOT_RATIO * sqrt(ratio), ratio * ratio / EASY_RATIO)
            passes = min(passes, MOST_SOLVES / islands.contacts[island], 4000.0)
            _converge(contacts, state.nodes, islands.first_contact[island], int(passes), tolerance)


def is_heavy(islands: Islands, island: int) -> bool:
    return _stiffness_ratio(islands, island) > EASY_RATIO


def _stiffness_ratio(islands: Islands, island: int) -> float:
    """Thin cards that lean on each other are as slow to converge as unequal masses.

    So is a tower, whose leftover error would keep it rocking for ever.
    """
    tall = slenderness(islands, island)
    shapes = max(islands.thinnest[island] / 3.0, min(tall * tall, TOWER_RATIO))
    return max(islands.heaviest[island] / islands.lightest[island], shapes)


def slenderness(islands: Islands, island: int) -> float:
    """Its height over its width, counted in polygons."""
    polygons = islands.polygons[island]
    if polygons == 0:
        return 0.0
    size = 2.0 * islands.total_size[island] / polygons
    height = min((islands.bottom[island] - islands.top[island]) / size + 1.0, polygons)
    return height * height / polygons


def _converge(contacts: Contacts, nodes: Nodes, first: int, passes: int, tolerance: float) -> None:
    last_size = 0.0
    for _ in range(passes):
        size, fastest = _measured_pass(contacts, nodes, first)
        if fastest < tolerance:
            return
        # Fletcher and Reeves's step. If the changes have grown, the search starts afresh.
        _carry_on(contacts, nodes, first, size / last_size if size < last_size else 0.0)
        last_size = size


def _measured_pass(contacts: Contacts, nodes: Nodes, row: int) -> tuple[float, float]:
    """The squared size of its changes to the impulses, and its largest change to a speed."""
    size: float = 0.0
    fastest: float = 0.0
    while row != NO_ROW:
        first, second = contacts.impulse1[row], contacts.impulse2[row]
        tangent = contacts.tangent_impulse[row]
        solve_contact(contacts, nodes, row)
        first, second = contacts.impulse1[row] - first, contacts.impulse2[row] - second
        tangent = contacts.tangent_impulse[row] - tangent
        contacts.change1[row], contacts.change2[row] = first, second
        contacts.tangent_change[row] = tangent
        size += (first * first + second * second + tangent * tangent) * contacts.k11[row]
        fastest = max(fastest, (abs(first) + abs(second) + abs(tangent)) * contacts.k11[row])
        row = contacts.next_in_island[row]
    return size, fastest


def _carry_on(contacts: Contacts, nodes: Nodes, row: int, share: float) -> None:
    while row != NO_ROW:
        first = max(share * contacts.search1[row], -contacts.impulse1[row])
        second = max(share * contacts.search2[row], -contacts.impulse2[row])
        contacts.impulse1[row] += first
        contacts.impulse2[row] += second
        most = contacts.friction[row] * (contacts.impulse1[row] + contacts.impulse2[row])
        old = contacts.tangent_impulse[row]
        total = min(max(old + share * contacts.tangent_search[row], -most), most)
        contacts.tangent_impulse[row] = total
        apply_impulses(contacts, nodes, row, first, second, total - old)
        contacts.search1[row] = first + contacts.change1[row]
        contacts.search2[row] = second + contacts.change2[row]
        contacts.tangent_search[row] = total - old + contacts.tangent_change[row]
        row = contacts.next_in_island[row]
