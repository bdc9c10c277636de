"""Buoyancy in a particle fluid: makes up for the ways in which particles fail to lift a body.

Pressed together they lock, as sand does, and hold a body that should drift up or down. And none
seeps under a body that lies on the bottom. So a body is given what their pushes lack of Archimedes'
force, but only as much as those two faults can explain. A hard impact or a strong current is left
to the particles. The liquid or the floor takes the recoil.

Forces here are in the frame whose y runs the way that gravity does.
"""

from math import sqrt

from verletcli.physics.kernels.geometry import (
    PI,
    from_gravity_frame,
    is_ball,
    next_vertex,
    to_gravity_frame,
)
from verletcli.physics.kernels.internal_edges import is_exposed
from verletcli.physics.kernels.tables import (
    HUGE,
    Bodies,
    FluidBoundaries,
    Immersions,
    Nodes,
    SeepageGaps,
    SolverState,
)

# In smoothing radii. Particles flow freely into a gap that is wider than this.
_NARROW_GAP = 0.7
# One particle's pressure is only rough, so a gap may push this many times as hard as it says.
_GAP_ALLOWANCE = 1.5
# Each body has a row of `SeepageGaps` for each of these ways of being pushed.
_RIGHTWARD = 0
_LEFTWARD = 1
_DOWNWARD = 2
_UPWARD = 3
# With less gravity than this, a liquid has no level.
_MIN_GRAVITY = 1.0
# The most that locked particles can bear, as a share of their pressure on a body's outline.
_LOCKED_SHARE = 0.25
# In smoothing radii. A particle that is nearer than this to a boundary wets it.
_WETTING = 0.4
# A body with less of its submerged outline wet than the first of these is holding liquid in or
# out, like a bucket or a boat. Its area then says nothing of its lift, so the particles decide.
_HALF_WET = 0.7
_ALL_WET = 0.9
# Making up their pushes cancels their drag too. In its place, the liquid that a body displaces
# takes up the body's speed at this rate, a second.
_DRIFT_DRAG = 3.0
# How long the lift takes to follow the pushes, and the time over which a mesh's load is averaged.
_LIFT_SECONDS = 1.0 / 200.0
_LOAD_SECONDS = 1.0 / 30.0
# How long the liquid takes to feel the recoil. If it were sudden, it would set a pool ringing.
_RECOIL_SECONDS = 0.5


# Archimedes' force


def find_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions) -> None:
    """Works out each body's lift, which acts in the next substep. Call as a substep ends."""
    _add_up_pushes(state, nodes, bodies, immersions)
    if state.gravity < _MIN_GRAVITY:
        return
    _survey_boundaries(state, nodes, bodies, state.boundaries, immersions)
    for body in range(1, bodies.first_fluid):
        if immersions.weight[body] > 0.0:
            _find_lift(state, nodes, bodies, immersions, body)
        else:
            immersions.lift_x[body] = immersions.lift_y[body] = 0.0
    if immersions.recoil_owed != 0.0:
        repaid = immersions.recoil_owed * min(state.h / _RECOIL_SECONDS, 1.0)
        immersions.recoil_owed -= repaid
        x, y = from_gravity_frame(state, 0.0, repaid / state.particles.count)
        for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
            nodes.vx[node] -= x * nodes.inv_mass[node]
            nodes.vy[node] -= y * nodes.inv_mass[node]


def apply_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions) -> None:
    """Applies the lifts. Call before contacts act, so that a body that they hold gains no speed."""
    for body in range(1, bodies.first_fluid):
        is_lifted: bool = immersions.lift_x[body] != 0.0 or immersions.lift_y[body] != 0.0
        if is_lifted and state.gravity >= _MIN_GRAVITY and _can_float(bodies, body):
            _apply_lift(state, nodes, bodies, immersions, body)


def _apply_lift(
    state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions, body: int
) -> None:
    x, y = from_gravity_frame(
        state, immersions.lift_x[body] * state.h, immersions.lift_y[body] * state.h
    )
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        if nodes.inv_mass[node] > 0.0:
            nodes.vx[node] += x / bodies.mass[body]
            nodes.vy[node] += y / bodies.mass[body]
    if body < bodies.first_mesh:
        nodes.contact_x[body] += x
        nodes.contact_y[body] += y


def _find_lift(
    state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions, body: int
) -> None:
    """Finds one body's lift, from the means over the particles around it.

        level = depth - pressure / (density gravity)
        wanted = -density (area below that level) (gravity + _DRIFT_DRAG relative sinking speed)

    The lift follows wanted - push through a low-pass filter. Its gaps give what they can of that,
    and the rest is clamped to ±_LOCKED_SHARE pressure (wet length), or less if the body is not wet
    all round.
    """
    gravity, weight = state.gravity, immersions.weight[body]
    spacing = bodies.size[bodies.first_fluid]
    density = immersions.density[body] / weight
    pressure = max(immersions.pressure[body] / weight, 0.0)
    # Unlike the highest particle, the pressure is not misled by a splash or a wet top.
    level = immersions.depth[body] / weight - pressure / (density * gravity)
    area, submerged_length = _submerged_part(state, body, level)
    drift = _mean_sinking(state, nodes, bodies, body) - immersions.sinking[body] / weight
    wanted = -density * area * (gravity + _DRIFT_DRAG * drift)
    share = min(state.h / _LIFT_SECONDS, 1.0)
    lacking_x = (
        immersions.lift_x[body] + (-immersions.push_x[body] - immersions.lift_x[body]) * share
    )
    lacking_y = (
        immersions.lift_y[body]
        + (wanted - immersions.push_y[body] - immersions.lift_y[body]) * share
    )
    seeped_x, seeped_y = _seep(state, body, lacking_x, lacking_y)
    wet_length = immersions.length[body]
    if seeped_y != 0.0:
        left, right = _span_along(state, body, state.down_y, -state.down_x)
        wet_length += right - left
    surrounded = (wet_length / max(submerged_length, spacing) - _HALF_WET) / (_ALL_WET - _HALF_WET)
    most = _LOCKED_SHARE * pressure * immersions.length[body] * min(max(surrounded, 0.0), 1.0)
    unlocked = min(max(lacking_y - seeped_y, -most), most)
    immersions.lift_x[body], immersions.lift_y[body] = seeped_x, seeped_y + unlocked
    immersions.recoil_owed += unlocked * state.h


def _add_up_pushes(
    state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions
) -> None:
    """Adds up the particles' normal forces on each body, λ / h² for each contact."""
    particle_contacts, first = state.particle_contacts, bodies.first_node[bodies.first_fluid]
    for body in range(bodies.first_fluid):
        immersions.push_x[body] = immersions.recoil_x[body]
        immersions.push_y[body] = immersions.recoil_y[body]
        immersions.recoil_x[body] = immersions.recoil_y[body] = 0.0
    to_force = 1.0 / (state.h * state.h)
    for index in range(particle_contacts.active_count):
        row = particle_contacts.active[index]
        if particle_contacts.a[row] >= first:
            body = nodes.body[particle_contacts.b[row]]
            force = particle_contacts.impulse[row] * to_force
            nx, ny = to_gravity_frame(state, particle_contacts.nx[row], particle_contacts.ny[row])
            immersions.push_x[body] -= nx * force
            immersions.push_y[body] -= ny * force
    share = min(state.h / _LOAD_SECONDS, 1.0)
    for mesh in range(bodies.first_mesh, bodies.first_fluid):
        immersions.load_x[mesh] += (immersions.push_x[mesh] - immersions.load_x[mesh]) * share
        immersions.load_y[mesh] += (immersions.push_y[mesh] - immersions.load_y[mesh]) * share


def _survey_boundaries(
    state: SolverState,
    nodes: Nodes,
    bodies: Bodies,
    boundaries: FluidBoundaries,
    immersions: Immersions,
) -> None:
    """Adds up the liquid around each body, from the particles that have it as a boundary."""
    for body in range(bodies.first_fluid):
        immersions.weight[body] = immersions.density[body] = immersions.pressure[body] = 0.0
        immersions.depth[body] = immersions.sinking[body] = immersions.length[body] = 0.0
    for row in range(state.gaps.count):
        state.gaps.most[row] = 0.0
    first, spacing = bodies.first_node[bodies.first_fluid], bodies.size[bodies.first_fluid]
    for row in range(boundaries.count):
        if boundaries.closeness[row] == 0.0 or not _can_float(bodies, boundaries.body[row]):
            continue
        body, node, other = boundaries.body[row], first + (row >> 1), row ^ 1
        # A particle fades in, so that the level does not jump as it arrives.
        weight = min(4.0 * boundaries.closeness[row], 1.0)
        immersions.weight[body] += weight
        immersions.density[body] += weight / (nodes.inv_mass[node] * spacing * spacing)
        immersions.pressure[body] += weight * boundaries.pressure[row]
        immersions.depth[body] += weight * to_gravity_frame(state, nodes.x[node], nodes.y[node])[1]
        immersions.sinking[body] += (
            weight * to_gravity_frame(state, nodes.vx[node], nodes.vy[node])[1]
        )
        wall = boundaries.body[other]
        is_counted: bool = other < row and wall == body
        if boundaries.distance[row] < _WETTING and not is_counted:
            immersions.length[body] += spacing
        if boundaries.closeness[other] > 0.0 and wall != body and wall < bodies.first_mesh:
            _record_gap(state, boundaries, body, node, other)


def _can_float(bodies: Bodies, body: int) -> bool:
    if bodies.fixed[body] or bodies.asleep[body]:
        return False
    return body < bodies.first_mesh or (bodies.pressure[body] > 0.0 and bodies.mass[body] > 0.0)


def _mean_sinking(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> float:
    first, last, sinking = bodies.first_node[body], bodies.first_node[body + 1], 0.0
    for node in range(first, last):
        sinking += to_gravity_frame(state, nodes.vx[node], nodes.vy[node])[1]
    return sinking / (last - first)


# Seepage
#
# No particle fits between a body and a floor or a wall that it lies against, but liquid would.
# Without it the body would be held there like a sucker. So a narrow gap can push the body away, as
# hard as the pressure at its mouth allows.


def _record_gap(
    state: SolverState, boundaries: FluidBoundaries, body: int, node: int, boundary: int
) -> None:
    """Records a gap if a particle's other boundary is close to the body.

    The most that it can push is _GAP_ALLOWANCE times the pressure times the body's width.
    """
    nx, ny, nodes = boundaries.nx[boundary], boundaries.ny[boundary], state.nodes
    surface = (
        nodes.x[node] * nx + nodes.y[node] * ny - boundaries.distance[boundary] * state.smoothing
    )
    nearest, _ = _span_along(state, body, nx, ny)
    if abs(nearest - surface) < _NARROW_GAP * state.smoothing:
        start, end = _span_along(state, body, -ny, nx)
        most = _GAP_ALLOWANCE * boundaries.pressure[boundary] * (end - start)
        wall = boundaries.body[boundary]
        nx, ny = to_gravity_frame(state, nx, ny)
        _offer_gap(state.gaps, body, _RIGHTWARD if nx > 0.0 else _LEFTWARD, most * abs(nx), wall)
        _offer_gap(state.gaps, body, _DOWNWARD if ny > 0.0 else _UPWARD, most * abs(ny), wall)


def _offer_gap(gaps: SeepageGaps, body: int, way: int, most: float, wall: int) -> None:
    row = 4 * body + way
    if most > gaps.most[row]:
        gaps.most[row], gaps.wall[row] = most, wall


def _seep(state: SolverState, body: int, x: float, y: float) -> tuple[float, float]:
    """As much of the force (x, y) as the body's gaps can give. It pushes their other sides back."""
    gaps, immersions = state.gaps, state.immersions
    row = 4 * body + (_RIGHTWARD if x > 0.0 else _LEFTWARD)
    x, wall = min(max(x, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    immersions.recoil_x[wall] -= x
    _push_back(state, wall, x, 0.0)
    row = 4 * body + (_DOWNWARD if y > 0.0 else _UPWARD)
    y, wall = min(max(y, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    immersions.recoil_y[wall] -= y
    _push_back(state, wall, 0.0, y)
    return x, y


def _push_back(state: SolverState, wall: int, across: float, down: float) -> None:
    nodes = state.nodes
    x, y = from_gravity_frame(state, across * state.h, down * state.h)
    nodes.vx[wall] -= x * nodes.inv_mass[wall]
    nodes.vy[wall] -= y * nodes.inv_mass[wall]
    nodes.contact_x[wall] -= x
    nodes.contact_y[wall] -= y


# The submerged part of an outline


def _submerged_part(state: SolverState, body: int, level: float) -> tuple[float, float]:
    """A body's area and the length of its outline that are deeper than `level`."""
    if body >= state.bodies.first_mesh:
        return _submerged_ring(state, state.nodes, state.bodies, body, level)
    if state.bodies.is_round[body]:
        _, depth = to_gravity_frame(state, state.nodes.x[body], state.nodes.y[body])
        return _submerged_ball(state.nodes.radius[body], depth - level)
    return _submerged_solid(state, body, level)


def _submerged_ball(radius: float, depth: float) -> tuple[float, float]:
    share = min(max(0.5 + depth / (2.0 * radius), 0.0), 1.0)
    # Close to a circular segment's share of the disc and of the rim, with no arcsine.
    bend = share * (1.0 - share) * (2.0 * share - 1.0)
    return PI * radius * radius * (share + 0.6 * bend), 2.0 * PI * radius * (share - bend)


def _submerged_solid(state: SolverState, solid: int, level: float) -> tuple[float, float]:
    pieces, vertices = state.pieces, state.vertices
    area = length = 0.0
    for piece in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            x, y = to_gravity_frame(state, vertices.x[v], vertices.y[v])
            if is_ball(pieces, piece):
                disc, rim = _submerged_ball(pieces.radius[piece], y - level)
                area, length = area + disc, length + rim / 2.0
                continue
            after = next_vertex(pieces, piece, v)
            next_x, next_y = to_gravity_frame(state, vertices.x[after], vertices.y[after])
            share, depth = _submerged_edge(y - level, next_y - level)
            area += (x - next_x) * share * depth
            if not pieces.has_internal_edges[piece]:
                length += vertices.length[v] * share
            elif is_exposed(vertices, v):
                length += (vertices.exposed_to[v] - vertices.exposed_from[v]) * share
    return abs(area) * state.bodies.area_share[solid], length


def _submerged_ring(
    state: SolverState, nodes: Nodes, bodies: Bodies, ring: int, level: float
) -> tuple[float, float]:
    """A ring counts as having its full area, or one that the depths squeeze would stay there."""
    first, last = bodies.first_node[ring], bodies.first_node[ring + 1]
    _, first_y = to_gravity_frame(state, nodes.x[first], nodes.y[first])
    area = whole = length = 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        x, y = to_gravity_frame(state, nodes.x[node], nodes.y[node])
        next_x, next_y = to_gravity_frame(state, nodes.x[after], nodes.y[after])
        dx, dy = x - next_x, y - next_y
        share, depth = _submerged_edge(y - level, next_y - level)
        area += dx * share * depth
        whole += dx * ((y + next_y) / 2.0 - first_y)
        length += sqrt(dx * dx + dy * dy) * share
    return abs(bodies.full_area[ring]) * min(abs(area) / max(abs(whole), 1e-9), 1.0), length


def _submerged_edge(start: float, end: float) -> tuple[float, float]:
    """The share of an edge that is submerged, and that part's mean depth, from its ends' depths."""
    deeper, shallower = max(start, end), min(start, end)
    if deeper <= 0.0:
        return 0.0, 0.0
    if shallower >= 0.0:
        return 1.0, (deeper + shallower) / 2.0
    return deeper / (deeper - shallower), deeper / 2.0


def _span_along(state: SolverState, body: int, nx: float, ny: float) -> tuple[float, float]:
    """The least and the most that a body reaches in a direction."""
    nodes, bodies, pieces, vertices = state.nodes, state.bodies, state.pieces, state.vertices
    least, most = HUGE, -HUGE
    if body >= bodies.first_mesh:
        for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
            along, radius = nodes.x[node] * nx + nodes.y[node] * ny, nodes.radius[node]
            least, most = min(least, along - radius), max(most, along + radius)
        return least, most
    first, last = bodies.first_piece[body], bodies.first_piece[body + 1]
    for v in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        along, radius = vertices.x[v] * nx + vertices.y[v] * ny, pieces.radius[vertices.piece[v]]
        least, most = min(least, along - radius), max(most, along + radius)
    return least, most
