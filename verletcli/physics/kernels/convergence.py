"""Two aids to the contact solver, for islands on which Gauss-Seidel passes converge slowly.

Something heavy may rest on something light. A pass hands only the light body's share of a load
down, so a mass ratio of 100 needs hundreds of them. Silcowitz, Niebe and Erleben's nonsmooth
conjugate gradient needs about the square root of that: after each pass, it carries on along the way
that the impulses have been going.

A stack is a large island that is built in level layers. A pass hands a load down by about one of
them, so left to the passes a deep stack is a soft spring, and bounces for ever. But its impulses
already have the right pattern, and are only too weak or too strong. One line search along them
finds by how much, and takes the place of a pass. A jumbled pile needs none, since it shifts until
the bounce is spent, and settles sooner for that.
"""

from math import sqrt

from verletcli.physics.kernels.contact_solver import (
    apply_impulses,
    normal_speed,
    sliding_speed,
    solve_contact,
)
from verletcli.physics.kernels.tables import (
    NO_ROW,
    SOLIDS_RATE,
    Bodies,
    Contacts,
    Islands,
    Nodes,
    Restitution,
    SolverState,
    Stacks,
)

# The usual passes cope with a ratio of masses up to this.
_EASY_RATIO = 8.0
# A harder island gets at most this many passes, times the square root of its ratio.
_PASSES_A_ROOT_RATIO = 40.0
# The highest ratio that a tower counts as. A taller one gets more substeps instead.
_TOWER_RATIO = 14.0
# The contacts that one island may solve in a substep, so that a large pile stays quick.
_MAX_SOLVES = 40_000.0
# It has converged when no pass changes a speed by more than this share of a substep's fall.
_CONVERGED = 0.005
# The least cosine between a level contact's normal and gravity, and the share of a stack's impulses
# that such contacts bear.
_LEVEL_COSINE, _LEVEL_SHARE = 0.99, 0.8
# The search follows only one pattern, so it may change the impulses by at most this share.
_MAX_RESCALE = 0.25
# A stack of n solids is some √n layers deep, so its impulses add up to about √n times its weight.
# Past this multiple of that it is struck or crushed, and scaling could raise them without end.
_MAX_STRESS = 3.0
# Friction below this share of its limit sticks.
_STICKING_SHARE = 0.999


# The nonsmooth conjugate gradient


def converge_heavy_islands(
    state: SolverState, contacts: Contacts, bodies: Bodies, islands: Islands
) -> None:
    """Gives each ill-conditioned island more passes, until it converges or has had its share."""
    for body in range(bodies.first_mesh):
        islands.first_contact[body] = islands.first_queued[body] = NO_ROW
        islands.contacts[body] = 0
    for index in range(contacts.active_count - 1, -1, -1):
        row = contacts.active[index]
        if not contacts.is_coupled[row]:
            island = bodies.island[_movable_solid(contacts, bodies, row)]
            contacts.next_in_island[row] = islands.first_contact[island]
            islands.first_contact[island] = row
            islands.contacts[island] += 1
    for index in range(contacts.queue_count - 1, -1, -1):
        row = contacts.queue[index]
        island = bodies.island[_movable_solid(contacts, bodies, row)]
        contacts.next_queued[row], islands.first_queued[island] = islands.first_queued[island], row
    tolerance = _CONVERGED * state.gravity * state.h + 1e-3 * state.pixel
    # Short substeps leave less error, so a crowd shares the same solves among more of them.
    solves = _MAX_SOLVES * (min(SOLIDS_RATE * state.h, 1.0) if state.is_crowd else 1.0)
    for island in range(bodies.first_mesh):
        if islands.contacts[island] > 1 and is_heavy(islands, island):
            ratio = _stiffness_ratio(islands, island)
            passes = min(_PASSES_A_ROOT_RATIO * sqrt(ratio), ratio * ratio / _EASY_RATIO)
            passes = min(passes, solves / islands.contacts[island], 4000.0)
            _conjugate_gradient(state, contacts, island, int(passes), tolerance)


def is_heavy(islands: Islands, island: int) -> bool:
    """Whether the usual passes are too few for an island."""
    return _stiffness_ratio(islands, island) > _EASY_RATIO


def _stiffness_ratio(islands: Islands, island: int) -> float:
    """How ill-conditioned an island is, as a ratio of masses.

    Thin cards that lean on each other are as slow to converge as unequal masses. So is a tower,
    whose leftover error would keep it rocking for ever.
    """
    tall = slenderness(islands, island)
    shapes = max(islands.thinnest[island] / 3.0, min(tall * tall, _TOWER_RATIO))
    return max(islands.heaviest[island] / islands.lightest[island], shapes)


def slenderness(islands: Islands, island: int) -> float:
    """An island's height over its width, counted in polygons."""
    polygons = islands.polygons[island]
    if polygons == 0:
        return 0.0
    size = 2.0 * islands.total_size[island] / polygons
    height = min((islands.bottom[island] - islands.top[island]) / size + 1.0, polygons)
    return height * height / polygons


def _conjugate_gradient(
    state: SolverState, contacts: Contacts, island: int, passes: int, tolerance: float
) -> None:
    """Solves one island's linked list of contacts.

    After a pass has changed the impulses by g, they go on along the search direction p:

        β = |g|² / |previous g|²,  λ += β p,  p = β p + g
    """
    nodes, first, last_size = state.nodes, state.islands.first_queued[island], 0.0
    for _ in range(passes):
        _recorded_pass(contacts, nodes, first)
        size, fastest = _measure_changes(contacts, state.islands.first_contact[island])
        if fastest < tolerance:
            return
        # Fletcher and Reeves's step. If the changes have grown, the search starts afresh.
        _step_along_search(contacts, nodes, first, size / last_size if size < last_size else 0.0)
        last_size = size


def _recorded_pass(contacts: Contacts, nodes: Nodes, row: int) -> None:
    """One pass, which records its changes to the impulses."""
    while row != NO_ROW:
        first, second = contacts.impulse1[row], contacts.impulse2[row]
        tangent = contacts.tangent_impulse[row]
        solve_contact(contacts, nodes, row)
        first, second = contacts.impulse1[row] - first, contacts.impulse2[row] - second
        tangent = contacts.tangent_impulse[row] - tangent
        contacts.change1[row], contacts.change2[row] = first, second
        contacts.tangent_change[row] = tangent
        row = contacts.next_queued[row]


def _measure_changes(contacts: Contacts, row: int) -> tuple[float, float]:
    """Returns |g|², weighted by each contact's K, and the last pass's largest change to a speed.

    It adds in the order of the rows, so that the order of solving changes no bit.
    """
    size: float = 0.0
    fastest: float = 0.0
    while row != NO_ROW:
        first, second = contacts.change1[row], contacts.change2[row]
        tangent = contacts.tangent_change[row]
        size += (first * first + second * second + tangent * tangent) * contacts.k11[row]
        fastest = max(fastest, (abs(first) + abs(second) + abs(tangent)) * contacts.k11[row])
        row = contacts.next_in_island[row]
    return size, fastest


def _step_along_search(contacts: Contacts, nodes: Nodes, row: int, share: float) -> None:
    """Adds `share` of the search direction to the impulses, as far as their bounds allow."""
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
        row = contacts.next_queued[row]


def _movable_solid(contacts: Contacts, bodies: Bodies, row: int) -> int:
    return contacts.b[row] if bodies.fixed[contacts.a[row]] else contacts.a[row]


# The line search for stacks


def find_stacks(state: SolverState, stacks: Stacks, bodies: Bodies, islands: Islands) -> None:
    """Marks the large islands whose last impulses were mostly on level faces.

    Call after `reset_manifold_cache`, which finds the large islands.
    """
    stacks.is_any = 0
    if not state.manifold_cache.is_any:
        return
    contacts = state.contacts
    for solid in range(stacks.count):
        stacks.stress[solid] = stacks.level_stress[solid] = 0.0
    for row in range(contacts.count):
        impulse = contacts.impulse1[row] + contacts.impulse2[row]
        if impulse > 0.0:
            island = bodies.island[_movable_solid(contacts, bodies, row)]
            stacks.stress[island] += impulse
            if _is_level(state, contacts, bodies, row):
                stacks.level_stress[island] += impulse
    for solid in range(stacks.count):
        island = bodies.island[solid]
        # Joints and particle contacts act later, so the search could not see what they bear.
        is_free: bool = islands.has_joint[island] + islands.has_soft_contact[island] == 0
        is_level: bool = stacks.level_stress[island] > _LEVEL_SHARE * stacks.stress[island]
        stacks.is_member[solid] = (
            state.manifold_cache.is_member[solid] if is_free and is_level else 0
        )
        stacks.is_any |= stacks.is_member[solid]


def _is_level(state: SolverState, contacts: Contacts, bodies: Bodies, row: int) -> bool:
    """Whether a contact is between level faces. Balls make no layers, however they lie."""
    if bodies.is_round[contacts.a[row]] or bodies.is_round[contacts.b[row]]:
        return False
    return abs(contacts.nx[row] * state.down_x + contacts.ny[row] * state.down_y) > _LEVEL_COSINE


def rescale_warm_start(state: SolverState, stacks: Stacks, nodes: Nodes, bodies: Bodies) -> None:
    """Scales all the impulses λ of each stack by 1 + share. Call just after the warm start.

    The passes lower the energy E = λᵀ K λ / 2 + λᵀ (J v_0 + s), where v_0 is the velocity before
    the warm start. Along λ it is a parabola, which is least at

        share = -slope / curvature = -λᵀ (J v + s) / ((v - v_0)ᵀ M (v - v_0))

    J, K and s are those of contact_solver.py. This changes only the velocities, and `first_pass`
    then scales the impulses.
    """
    contacts, restitution = state.contacts, state.restitution
    for solid in range(stacks.count):
        stacks.slope[solid] = stacks.curvature[solid] = stacks.stress[solid] = 0.0
    _add_slopes(contacts, stacks, nodes, bodies)
    for solid in range(stacks.count):
        if stacks.is_member[solid]:
            stacks.curvature[bodies.island[solid]] += _squared_kick(restitution, nodes, solid)
    # An island has the row of its first solid, so it is searched before any other solid asks.
    for solid in range(stacks.count):
        island = bodies.island[solid]
        if island == solid:
            _line_search(state, stacks, island)
        stacks.is_rescaled[solid] = stacks.is_rescaled[island]
        if stacks.is_rescaled[solid]:
            share = stacks.share[island]
            nodes.vx[solid] += share * (nodes.vx[solid] - restitution.vx[solid])
            nodes.vy[solid] += share * (nodes.vy[solid] - restitution.vy[solid])
            nodes.spin[solid] += share * (nodes.spin[solid] - restitution.spin[solid])


def _add_slopes(contacts: Contacts, stacks: Stacks, nodes: Nodes, bodies: Bodies) -> None:
    """Adds up each island's λᵀ (J v + s), leaving out friction that is sliding."""
    for index in range(contacts.active_count):
        row = contacts.active[index]
        first, second = contacts.impulse1[row], contacts.impulse2[row]
        if first + second == 0.0:
            continue
        lever_a, lever_b = contacts.lever1_a[row], contacts.lever1_b[row]
        parting = normal_speed(contacts, nodes, row, lever_a, lever_b)
        slope = first * (parting + contacts.speculative1[row])
        if second > 0.0:
            lever_a, lever_b = contacts.lever2_a[row], contacts.lever2_b[row]
            parting = normal_speed(contacts, nodes, row, lever_a, lever_b)
            slope += second * (parting + contacts.speculative2[row])
        island = bodies.island[_movable_solid(contacts, bodies, row)]
        tangent = contacts.tangent_impulse[row]
        if abs(tangent) < _STICKING_SHARE * contacts.friction[row] * (first + second):
            slope += tangent * sliding_speed(contacts, nodes, row)
        stacks.slope[island] += slope
        stacks.stress[island] += first + second


def _squared_kick(restitution: Restitution, nodes: Nodes, solid: int) -> float:
    """Twice the kinetic energy of the change that the warm start made to a solid's motion."""
    x, y = nodes.vx[solid] - restitution.vx[solid], nodes.vy[solid] - restitution.vy[solid]
    spin, squared = nodes.spin[solid] - restitution.spin[solid], 0.0
    if nodes.inv_mass[solid] > 0.0:
        squared += (x * x + y * y) / nodes.inv_mass[solid]
    if nodes.inv_inertia[solid] > 0.0:
        squared += spin * spin / nodes.inv_inertia[solid]
    return squared


def _line_search(state: SolverState, stacks: Stacks, island: int) -> None:
    islands, curvature, stress = state.islands, stacks.curvature[island], stacks.stress[island]
    weight = islands.mass[island] * state.gravity * state.h
    is_resting: bool = stress < _MAX_STRESS * sqrt(float(islands.solids[island])) * weight
    stacks.is_rescaled[island] = 0
    if curvature > 0.0 and is_resting:
        share = -stacks.slope[island] / curvature
        stacks.share[island] = min(max(share, -_MAX_RESCALE), _MAX_RESCALE)
        stacks.is_rescaled[island] = 1


def first_pass(contacts: Contacts, stacks: Stacks, nodes: Nodes, bodies: Bodies) -> None:
    """The solver's first pass, in which a rescaled stack only has its impulses scaled to match."""
    for index in range(contacts.queue_count):
        row = contacts.queue[index]
        solid = _movable_solid(contacts, bodies, row)
        if stacks.is_rescaled[solid]:
            scale = 1.0 + stacks.share[bodies.island[solid]]
            contacts.impulse1[row] *= scale
            contacts.impulse2[row] *= scale
            contacts.tangent_impulse[row] *= scale
        else:
            solve_contact(contacts, nodes, row)
