"""The position-based constraints of a mesh: links, tearing, bending, and a ring's pressure.

A link keeps the distance between two points within a band. With d = x_b - x_a and n = d / |d|,

    C = |d'| - clamp(|d'|, shortest, longest),  J = [-n, n]

Each end takes a share of the correction, which holds its inverse mass and the link's stiffness.
There are two schemes, which differ in their n: relaxation takes the predicted direction, and SHAKE
the one at the start of the substep. A chain's links are not here: joint_solver.py has them.
"""

from math import sqrt

from verletcli.physics.kernels.contact_solver import move_node
from verletcli.physics.kernels.geometry import PI, direction
from verletcli.physics.kernels.tables import Bodies, Doubles, Islands, LinkTable, Nodes, SolverState

# The least length that a link counts as having, so that nothing is divided by zero.
_SHORTEST = 1e-9
# Past this strain, correcting along the old direction would make a taut line zigzag.
_MAX_STRAIN = 0.05
# Loads are reckoned as under at least this gravity, since an impact can be as hard.
_MIN_LOAD_GRAVITY = 900.0
# The rim's acceleration at a pressure of 1 if all the area were missing, and the most that counts.
PRESSURE = 90_000.0
_MAX_MISSING = 0.15


# Links


def solve_mesh(state: SolverState, nodes: Nodes, bodies: Bodies, mesh: int) -> None:
    """One Gauss-Seidel pass over a mesh's constraints."""
    first, last = bodies.first_link[mesh], bodies.first_link[mesh + 1]
    if bodies.chord[mesh] > 0.0:
        _limit_bending(nodes, bodies, mesh)
    if bodies.uses_shake[mesh]:
        _shake_links(nodes, state.links, first, last, state.h)
        if bodies.pressure[mesh] > 0.0:
            _limit_crushing(nodes, bodies, mesh)
    else:
        relax_links(nodes.next_x, nodes.next_y, state.links, first, last)


def relax_links(x: Doubles, y: Doubles, links: LinkTable, first: int, last: int) -> None:
    """One pass of Jakobsen's relaxation, in which each link moves its ends along itself.

    x_a' += share_a C n',  x_b' -= share_b C n'
    """
    ends_a, ends_b, shortest, longest = links.a, links.b, links.shortest, links.longest
    share_a, share_b = links.share_a, links.share_b
    for link in range(first, last):
        a, b = ends_a[link], ends_b[link]
        dx, dy = x[b] - x[a], y[b] - y[a]
        length = sqrt(dx * dx + dy * dy)
        length = length if length > _SHORTEST else _SHORTEST
        goal = longest[link]
        if length < goal:
            goal = shortest[link]
            if length > goal:
                continue
        excess, to_a, to_b = 1.0 - goal / length, share_a[link], share_b[link]
        dx, dy = dx * excess, dy * excess
        x[a] += dx * to_a
        y[a] += dy * to_a
        x[b] -= dx * to_b
        y[b] -= dy * to_b


def _shake_links(nodes: Nodes, links: LinkTable, first: int, last: int, h: float) -> None:
    """One pass of Ryckaert, Ciccotti and Berendsen's SHAKE, the classic Verlet constraint.

        x_a' += share_a C n / (n · n'),  x_b' -= share_b C n / (n · n')

    Correcting along the old direction keeps a swing's energy, where relaxation takes a little away
    each time. A link that is much strained, or has turned far, falls back on relaxation.
    """
    for link in range(first, last):
        a, b = links.a[link], links.b[link]
        dx, dy = nodes.next_x[b] - nodes.next_x[a], nodes.next_y[b] - nodes.next_y[a]
        squared = dx * dx + dy * dy
        length = max(sqrt(squared), _SHORTEST)
        if links.compliance[link] > 0.0:
            excess = _soft_correction(links, link, length, h) / length
        else:
            excess = 1.0 - max(min(length, links.longest[link]), links.shortest[link]) / length
        old_dx, old_dy = nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
        aligned = dx * old_dx + dy * old_dy
        if abs(excess) < _MAX_STRAIN and aligned > 0.9 * squared:
            dx, dy, excess = old_dx, old_dy, excess * squared / aligned
        dx, dy = dx * excess, dy * excess
        nodes.next_x[a] += dx * links.share_a[link]
        nodes.next_y[a] += dy * links.share_a[link]
        nodes.next_x[b] -= dx * links.share_b[link]
        nodes.next_y[b] -= dy * links.share_b[link]


def _soft_correction(links: LinkTable, link: int, length: float, h: float) -> float:
    """What a soft link corrects in place of C, as in Macklin, Müller and Chentanez's XPBD.

        total correction = stretch / (1 + compliance / h²)

    The stretch is what the link would have without its corrections so far. That makes it a spring
    whose strength depends on neither the substep nor the passes.
    """
    free = length + links.correction[link]
    stretch = free - max(min(free, links.longest[link]), links.shortest[link])
    old = links.correction[link]
    links.correction[link] = stretch / (1.0 + links.compliance[link] / (h * h))
    # The ends' shares have the stiffness in them, for relaxation mode.
    return (links.correction[link] - old) / links.stiffness[link]


def tear_links(
    x: Doubles, y: Doubles, links: LinkTable, first: int, last: int, ratio: float
) -> int:
    """Snaps the links longer than `ratio` times their rest length, and returns how many."""
    ends_a, ends_b, rest, torn = links.a, links.b, links.rest, 0
    for link in range(first, last):
        a, b = ends_a[link], ends_b[link]
        dx, dy = x[b] - x[a], y[b] - y[a]
        squared, limit = dx * dx + dy * dy, rest[link] * ratio
        # The first test spares nearly every link the root.
        if squared > 0.9 * limit * limit and sqrt(squared) > limit and links.intact[link]:
            links.intact[link] = 0
            links.share_a[link] = links.share_b[link] = 0.0
            torn += 1
    return torn


def load_gravity(state: SolverState) -> float:
    return max(state.gravity, _MIN_LOAD_GRAVITY * state.pixel)


def carried_weight(state: SolverState, bodies: Bodies, islands: Islands, mesh: int) -> float:
    """The weight of other bodies that a mesh may have to bear.

    That is its whole island, except that most of a liquid rests on something else.
    """
    island, liquid = bodies.island[mesh], 0.0
    for fluid in range(bodies.first_fluid, bodies.count):
        if bodies.island[fluid] == island:
            liquid += bodies.mass[fluid]
    pull = load_gravity(state)
    others = max(islands.mass[island] - bodies.mass[mesh] - liquid, 0.0)
    x, y = state.immersions.load_x[mesh], state.immersions.load_y[mesh]
    return others * pull + min(sqrt(x * x + y * y), liquid * pull)


# Ropes that collide with themselves


def _limit_bending(nodes: Nodes, bodies: Bodies, mesh: int) -> None:
    """Keeps each point a chord from the next but one: C = |x_(k+2)' - x_k'| - chord >= 0.

    Neighbours in a thick rope overlap and cannot collide, so this stops it from folding instead.
    """
    first, last, least = bodies.first_node[mesh], bodies.first_node[mesh + 1], bodies.chord[mesh]
    for a in range(first, last if bodies.is_loop[mesh] else last - 2):
        b = a + 2 if a + 2 < last else a + 2 - (last - first)
        nx, ny, apart = direction(
            nodes.next_x[b] - nodes.next_x[a], nodes.next_y[b] - nodes.next_y[a]
        )
        inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
        if apart < least and inv_mass > 0.0:
            push = min(least - apart, _MAX_STRAIN * least) / inv_mass
            move_node(nodes, a, -nx * push, -ny * push, 0.0)
            move_node(nodes, b, nx * push, ny * push, 0.0)


def is_knotted(nodes: Nodes, bodies: Bodies, mesh: int, node: int, other: int) -> bool:
    """Whether a rope already crosses itself near those two of its points."""
    first, last = bodies.first_node[mesh], bodies.first_node[mesh + 1] - 1
    reach = min(bodies.self_reach[mesh], 8)
    for a in range(max(node - reach, first), min(node + reach, last)):
        for b in range(max(other - reach, first), min(other + reach + 1, last)):
            if _straddles(nodes, a, b) and _straddles(nodes, b, a):
                return True
    return False


def _straddles(nodes: Nodes, a: int, b: int) -> bool:
    """Whether points b and b + 1 lie on either side of the line through a and a + 1."""
    x, y = nodes.x[a], nodes.y[a]
    dx, dy = nodes.x[a + 1] - x, nodes.y[a + 1] - y
    side = (nodes.x[b] - x) * dy - (nodes.y[b] - y) * dx
    return side * ((nodes.x[b + 1] - x) * dy - (nodes.y[b + 1] - y) * dx) < 0.0


# Pressure


def apply_pressure(nodes: Nodes, bodies: Bodies, ring: int, h: float) -> None:
    """Pushes each point of a ring outward, in proportion to the area that is missing.

        F_k = PRESSURE pressure mass missing (R / 2A_0) ∇_k A

    A_0 is the full area, R the radius of a circle that large, and missing = 1 - A / A_0, which is
    clamped to ±_MAX_MISSING.
    """
    missing = min(max(_area_missing(nodes.x, nodes.y, bodies, ring), -_MAX_MISSING), _MAX_MISSING)
    # Shared out over the rim, 2 area / radius long. An anticlockwise ring has a negative area,
    # which turns its normals the right way.
    full = bodies.full_area[ring]
    force = missing * PRESSURE * nodes.pixel * bodies.pressure[ring] * bodies.mass[ring]
    force *= sqrt(abs(full) / PI) / (2.0 * full)
    for node in range(bodies.first_node[ring], bodies.first_node[ring + 1]):
        x, y = _area_gradient(nodes, bodies, ring, node)
        nodes.vx[node] += x * force * nodes.inv_mass[node] * h
        nodes.vy[node] += y * force * nodes.inv_mass[node] * h


def _limit_crushing(nodes: Nodes, bodies: Bodies, ring: int) -> None:
    """Makes a ring's area a constraint where its pressure gives out, so it bears any weight.

    C = A' - (1 - _MAX_MISSING) A_0 >= 0
    λ = -C / Σ w_k |∇_k A|²,  x_k' += w_k λ ∇_k A
    """
    missing = _area_missing(nodes.next_x, nodes.next_y, bodies, ring) - _MAX_MISSING
    if missing <= 0.0:
        return
    inv_mass = 1e-30
    for node in range(bodies.first_node[ring], bodies.first_node[ring + 1]):
        x, y = _area_gradient(nodes, bodies, ring, node)
        inv_mass += (x * x + y * y) * nodes.inv_mass[node]
    impulse = min(missing, _MAX_STRAIN) * bodies.full_area[ring] / inv_mass
    for node in range(bodies.first_node[ring], bodies.first_node[ring + 1]):
        x, y = _area_gradient(nodes, bodies, ring, node)
        move_node(nodes, node, x * impulse, y * impulse, 0.0)


def _area_missing(x: Doubles, y: Doubles, bodies: Bodies, ring: int) -> float:
    """1 - A / A_0, with the area A from the shoelace formula."""
    first, last, area = bodies.first_node[ring], bodies.first_node[ring + 1], 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        area += (x[node] - x[after]) * (y[node] + y[after]) / 2.0
    return 1.0 - area / bodies.full_area[ring]


def _area_gradient(nodes: Nodes, bodies: Bodies, ring: int, node: int) -> tuple[float, float]:
    """∇_k A: how fast the area grows as a point moves. Round a ring, these cancel exactly."""
    first, last = bodies.first_node[ring], bodies.first_node[ring + 1]
    before = node - 1 if node > first else last - 1
    after = node + 1 if node + 1 < last else first
    return (nodes.y[after] - nodes.y[before]) / 2.0, (nodes.x[before] - nodes.x[after]) / 2.0
