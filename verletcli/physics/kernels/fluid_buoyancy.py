"""Makes up for the ways in which particles fail to lift a body as a liquid would.

Pressed together they lock, as sand does, and hold a body that should drift up or down. And none
seeps under a body that lies on the bottom. So a body is given what their pushes lack of Archimedes'
force, but only as much as those two faults can explain. A hard blow or a strong current is left to
the particles.
"""

from math import sqrt

from verletcli.physics.kernels.geometry import PI, cell_number, is_ball, next_vertex
from verletcli.physics.kernels.internal_edges import is_exposed
from verletcli.physics.kernels.tables import (
    HUGE,
    SPRINGY_RADIUS,
    Bodies,
    FluidBoundaries,
    Immersions,
    Nodes,
    SeepageGaps,
    SolverState,
)

# MERGED physics.kernels.outlines
# Measures the outline of a solid or of a ring.


def span_along(state: SolverState, body: int, nx: float, ny: float) -> tuple[float, float]:
    """The least and the most that it reaches in a direction."""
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


def upright(state: SolverState, x: float, y: float) -> tuple[float, float]:
    """In the frame whose y runs the way that gravity does."""
    return x * state.down_y - y * state.down_x, x * state.down_x + y * state.down_y


def tilted(state: SolverState, across: float, down: float) -> tuple[float, float]:
    """Back from that frame."""
    return across * state.down_y + down * state.down_x, down * state.down_y - across * state.down_x


def sunken_part(state: SolverState, body: int, level: float) -> tuple[float, float]:
    """Its area and the length of its outline that are deeper than `level`."""
    if body >= state.bodies.first_mesh:
        return _sunken_ring(state, state.nodes, state.bodies, body, level)
    if state.bodies.is_round[body]:
        _, depth = upright(state, state.nodes.x[body], state.nodes.y[body])
        return _sunken_ball(state.nodes.radius[body], depth - level)
    return _sunken_solid(state, body, level)


def _sunken_ball(radius: float, depth: float) -> tuple[float, float]:
    share = min(max(0.5 + depth / (2.0 * radius), 0.0), 1.0)
    # Close to a circular segment's share of the disc and of the rim, with no arcsine.
    bend = share * (1.0 - share) * (2.0 * share - 1.0)
    return PI * radius * radius * (share + 0.6 * bend), 2.0 * PI * radius * (share - bend)


def _sunken_solid(state: SolverState, solid: int, level: float) -> tuple[float, float]:
    pieces, vertices = state.pieces, state.vertices
    area = length = 0.0
    for piece in range(state.bodies.first_piece[solid], state.bodies.first_piece[solid + 1]):
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            x, y = upright(state, vertices.x[v], vertices.y[v])
            if is_ball(pieces, piece):
                disc, rim = _sunken_ball(pieces.radius[piece], y - level)
                area, length = area + disc, length + rim / 2.0
                continue
            after = next_vertex(pieces, piece, v)
            next_x, next_y = upright(state, vertices.x[after], vertices.y[after])
            share, depth = _sunken_edge(y - level, next_y - level)
            area += (x - next_x) * share * depth
            if not pieces.has_internal_edges[piece]:
                length += vertices.length[v] * share
            elif is_exposed(vertices, v):
                length += (vertices.exposed_to[v] - vertices.exposed_from[v]) * share
    return abs(area) * state.bodies.area_share[solid], length


def _sunken_ring(
    state: SolverState, nodes: Nodes, bodies: Bodies, ring: int, level: float
) -> tuple[float, float]:
    """It counts as having its full area, or a ring that the depths squeeze would stay there."""
    first, last = bodies.first_node[ring], bodies.first_node[ring + 1]
    _, first_y = upright(state, nodes.x[first], nodes.y[first])
    area = whole = length = 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        x, y = upright(state, nodes.x[node], nodes.y[node])
        next_x, next_y = upright(state, nodes.x[after], nodes.y[after])
        dx, dy = x - next_x, y - next_y
        share, depth = _sunken_edge(y - level, next_y - level)
        area += dx * share * depth
        whole += dx * ((y + next_y) / 2.0 - first_y)
        length += sqrt(dx * dx + dy * dy) * share
    return abs(bodies.full_area[ring]) * min(abs(area) / max(abs(whole), 1e-9), 1.0), length


def _sunken_edge(start: float, end: float) -> tuple[float, float]:
    """From the depths of its ends: the share of it that is sunken, and that part's mean depth."""
    deeper, shallower = max(start, end), min(start, end)
    if deeper <= 0.0:
        return 0.0, 0.0
    if shallower >= 0.0:
        return 1.0, (deeper + shallower) / 2.0
    return deeper / (deeper - shallower), deeper / 2.0


# MERGED physics.kernels.firmness
# How firm each liquid is. A springy one is a soft gas that clumps. A firm one keeps its volume.


# A liquid is wholly springy at a stiffness of 1 or with no gravity, and wholly firm from these up.
FIRM_STIFFNESS = 4.0
FIRM_GRAVITY = 100.0
# A firm liquid gains 1 of stiffness for this much gravity times depth, to keep its volume.
HARDENING_HEAD = 4000.0
# Firm ones differ. In a straight row along a wall, none could be squeezed out if it grew crowded.
LEAST_FIRM_RADIUS = 0.38
MOST_FIRM_RADIUS = 0.68


def set_firmness(state: SolverState, nodes: Nodes, bodies: Bodies) -> None:
    gravity = state.gravity
    hardening = gravity * _usual_depth(state, nodes, bodies) / HARDENING_HEAD
    for fluid in range(bodies.first_fluid, bodies.count):
        firmness = min(max((bodies.stiffness[fluid] - 1.0) / (FIRM_STIFFNESS - 1.0), 0.0), 1.0)
        firmness *= min(gravity / FIRM_GRAVITY, 1.0)
        bodies.hardened[fluid] = bodies.stiffness[fluid] + firmness * hardening
        if firmness != bodies.firmness[fluid]:
            bodies.firmness[fluid] = firmness
            _size_particles(nodes, bodies, fluid)


def _size_particles(nodes: Nodes, bodies: Bodies, fluid: int) -> None:
    first = bodies.first_node[fluid]
    for index in range(bodies.first_node[fluid + 1] - first):
        # Steps of the golden ratio, 633/1024, so that particles in a row all differ.
        share = (((nodes.serial[first + index] & 1023) * 633) & 1023) / 1023.0
        firm = LEAST_FIRM_RADIUS + (MOST_FIRM_RADIUS - LEAST_FIRM_RADIUS) * share
        radius = SPRINGY_RADIUS + (firm - SPRINGY_RADIUS) * bodies.firmness[fluid]
        nodes.radius[first + index] = radius * bodies.size[fluid]


def _usual_depth(state: SolverState, nodes: Nodes, bodies: Bodies) -> float:
    """That of the average particle's column.

    Each particle is shared between two columns, since a sudden change would shake a pool.
    """
    counts, last, grid = state.depth_bins.particles, state.depth_bins.count - 1, state.particle_grid
    for column in range(last + 1):
        counts[column] = 0.0
    for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
        across, _ = upright(state, nodes.x[node], nodes.y[node])
        column = cell_number(grid, across)
        share = min(max(across * grid.cells_a_pixel - column, 0.0), 1.0)
        counts[column & last] += 1.0 - share
        counts[(column + 1) & last] += share
    squares = 0.0
    for column in range(last + 1):
        squares += counts[column] * counts[column]
    spacing = bodies.size[bodies.first_fluid]
    return squares / state.particles.count * spacing * spacing / state.smoothing


# MERGED physics.kernels.seepage
# No particle fits between a body and a floor or a wall that it lies against, but liquid would.
#
# Without it the body would be held there like a sucker. So a narrow gap can push the body away, as
# hard as the pressure at its mouth allows.


# In smoothing radii. Particles flow freely into a gap that is wider than this.
NARROW_GAP = 0.7
# One particle's pressure is only rough, so a gap may push this many times as hard as it says.
GAP_ALLOWANCE = 1.5
# Each body has a row of `Gaps` for each of these ways of being pushed.
RIGHTWARD = 0
LEFTWARD = 1
DOWNWARD = 2
UPWARD = 3


def note_gap(
    state: SolverState, boundaries: FluidBoundaries, body: int, node: int, shore: int
) -> None:
    """The particle lies between the body and this other shore, which may be close to the body."""
    nx, ny, nodes = boundaries.nx[shore], boundaries.ny[shore], state.nodes
    surface = nodes.x[node] * nx + nodes.y[node] * ny - boundaries.distance[shore] * state.smoothing
    nearest, _ = span_along(state, body, nx, ny)
    if abs(nearest - surface) < NARROW_GAP * state.smoothing:
        start, end = span_along(state, body, -ny, nx)
        most, wall = (
            GAP_ALLOWANCE * boundaries.pressure[shore] * (end - start),
            boundaries.body[shore],
        )
        nx, ny = upright(state, nx, ny)
        _offer_gap(state.gaps, body, RIGHTWARD if nx > 0.0 else LEFTWARD, most * abs(nx), wall)
        _offer_gap(state.gaps, body, DOWNWARD if ny > 0.0 else UPWARD, most * abs(ny), wall)


def _offer_gap(gaps: SeepageGaps, body: int, way: int, most: float, wall: int) -> None:
    row = 4 * body + way
    if most > gaps.most[row]:
        gaps.most[row], gaps.wall[row] = most, wall


def seep(state: SolverState, body: int, x: float, y: float) -> tuple[float, float]:
    """As much of that force as the body's gaps can give. Their other sides are pushed back."""
    gaps, wet = state.gaps, state.immersions
    row = 4 * body + (RIGHTWARD if x > 0.0 else LEFTWARD)
    x, wall = min(max(x, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    wet.recoil_x[wall] -= x
    _push_back(state, wall, x, 0.0)
    row = 4 * body + (DOWNWARD if y > 0.0 else UPWARD)
    y, wall = min(max(y, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    wet.recoil_y[wall] -= y
    _push_back(state, wall, 0.0, y)
    return x, y


def _push_back(state: SolverState, wall: int, across: float, down: float) -> None:
    nodes = state.nodes
    x, y = tilted(state, across * state.h, down * state.h)
    nodes.vx[wall] -= x * nodes.inv_mass[wall]
    nodes.vy[wall] -= y * nodes.inv_mass[wall]
    nodes.contact_x[wall] -= x
    nodes.contact_y[wall] -= y


# MERGED physics.kernels.archimedes
# Makes up for the ways in which particles fail to lift a body as a liquid would.
#
# Pressed together they lock, as sand does, and hold a body that should drift up or down. And none
# seeps under a body that lies on the bottom. So a body is given what their pushes lack of Archimedes'
# force, but only as much as those two faults can explain. A hard blow or a strong current is left to
# the particles.


# With less gravity than this, a liquid has no level.
LEAST_GRAVITY = 1.0
# The most that locked particles can bear, as a share of their pressure on a body's outline.
LOCKED_SHARE = 0.25
# In smoothing radii. A particle that is nearer than this to a shore wets it.
WETTING = 0.4
# A body with less of its sunken outline wet than the first of these is holding liquid in or out,
# like a bucket or a boat. Its area then says nothing of its lift, which is left to the particles.
HALF_WET = 0.7
ALL_WET = 0.9
# Making up their pushes cancels their drag too. In its place, the liquid that a body displaces
# takes up the body's speed at this rate, a second.
DRIFT_DRAG = 3.0
# How long the lift takes to follow the pushes, and the time over which a mesh's load is averaged.
LIFT_SECONDS = 1.0 / 200.0
LOAD_SECONDS = 1.0 / 30.0
# How long the liquid takes to feel the recoil. If it were sudden, it would set a pool ringing.
RECOIL_SECONDS = 0.5


def find_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    """Call as a substep ends. The lifts act in the next."""
    _add_up_pushes(state, nodes, bodies, wet)
    if state.gravity < LEAST_GRAVITY:
        return
    _survey_shores(state, nodes, bodies, state.boundaries, wet)
    for body in range(1, bodies.first_fluid):
        if wet.weight[body] > 0.0:
            _find_lift(state, nodes, bodies, wet, body)
        else:
            wet.lift_x[body] = wet.lift_y[body] = 0.0
    if wet.recoil_owed != 0.0:
        repaid = wet.recoil_owed * min(state.h / RECOIL_SECONDS, 1.0)
        wet.recoil_owed -= repaid
        x, y = tilted(state, 0.0, repaid / state.particles.count)
        for node in range(bodies.first_node[bodies.first_fluid], nodes.count):
            nodes.vx[node] -= x * nodes.inv_mass[node]
            nodes.vy[node] -= y * nodes.inv_mass[node]


def _add_up_pushes(state: SolverState, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    particle_contacts, first = state.particle_contacts, bodies.first_node[bodies.first_fluid]
    for body in range(bodies.first_fluid):
        wet.push_x[body], wet.push_y[body] = wet.recoil_x[body], wet.recoil_y[body]
        wet.recoil_x[body] = wet.recoil_y[body] = 0.0
    to_force = 1.0 / (state.h * state.h)
    for index in range(particle_contacts.active_count):
        row = particle_contacts.active[index]
        if particle_contacts.a[row] >= first:
            body, force = (
                nodes.body[particle_contacts.b[row]],
                particle_contacts.impulse[row] * to_force,
            )
            nx, ny = upright(state, particle_contacts.nx[row], particle_contacts.ny[row])
            wet.push_x[body] -= nx * force
            wet.push_y[body] -= ny * force
    share = min(state.h / LOAD_SECONDS, 1.0)
    for mesh in range(bodies.first_mesh, bodies.first_fluid):
        wet.load_x[mesh] += (wet.push_x[mesh] - wet.load_x[mesh]) * share
        wet.load_y[mesh] += (wet.push_y[mesh] - wet.load_y[mesh]) * share


def _survey_shores(
    state: SolverState, nodes: Nodes, bodies: Bodies, boundaries: FluidBoundaries, wet: Immersions
) -> None:
    for body in range(bodies.first_fluid):
        wet.weight[body] = wet.density[body] = wet.pressure[body] = 0.0
        wet.depth[body] = wet.sinking[body] = wet.length[body] = 0.0
    for row in range(state.gaps.count):
        state.gaps.most[row] = 0.0
    first, spacing = bodies.first_node[bodies.first_fluid], bodies.size[bodies.first_fluid]
    for row in range(boundaries.count):
        if boundaries.closeness[row] == 0.0 or not _can_float(bodies, boundaries.body[row]):
            continue
        body, node, other = boundaries.body[row], first + (row >> 1), row ^ 1
        # A particle fades in, so that the level does not jump as it arrives.
        weight = min(4.0 * boundaries.closeness[row], 1.0)
        wet.weight[body] += weight
        wet.density[body] += weight / (nodes.inv_mass[node] * spacing * spacing)
        wet.pressure[body] += weight * boundaries.pressure[row]
        wet.depth[body] += weight * upright(state, nodes.x[node], nodes.y[node])[1]
        wet.sinking[body] += weight * upright(state, nodes.vx[node], nodes.vy[node])[1]
        wall = boundaries.body[other]
        is_counted: bool = other < row and wall == body
        if boundaries.distance[row] < WETTING and not is_counted:
            wet.length[body] += spacing
        if boundaries.closeness[other] > 0.0 and wall != body and wall < bodies.first_mesh:
            note_gap(state, boundaries, body, node, other)


def _can_float(bodies: Bodies, body: int) -> bool:
    if bodies.fixed[body] or bodies.asleep[body]:
        return False
    return body < bodies.first_mesh or (bodies.pressure[body] > 0.0 and bodies.mass[body] > 0.0)


def _find_lift(
    state: SolverState, nodes: Nodes, bodies: Bodies, wet: Immersions, body: int
) -> None:
    gravity, weight, spacing = state.gravity, wet.weight[body], bodies.size[bodies.first_fluid]
    density, pressure = wet.density[body] / weight, max(wet.pressure[body] / weight, 0.0)
    # Unlike the highest particle, the pressure is not misled by a splash or a wet top.
    level = wet.depth[body] / weight - pressure / (density * gravity)
    area, sunken_length = sunken_part(state, body, level)
    drift = _mean_sinking(state, nodes, bodies, body) - wet.sinking[body] / weight
    wanted = -density * area * (gravity + DRIFT_DRAG * drift)
    share = min(state.h / LIFT_SECONDS, 1.0)
    lacking_x = wet.lift_x[body] + (-wet.push_x[body] - wet.lift_x[body]) * share
    lacking_y = wet.lift_y[body] + (wanted - wet.push_y[body] - wet.lift_y[body]) * share
    seeped_x, seeped_y = seep(state, body, lacking_x, lacking_y)
    wet_length = wet.length[body]
    if seeped_y != 0.0:
        left, right = span_along(state, body, state.down_y, -state.down_x)
        wet_length += right - left
    surrounded = (wet_length / max(sunken_length, spacing) - HALF_WET) / (ALL_WET - HALF_WET)
    most = LOCKED_SHARE * pressure * wet.length[body] * min(max(surrounded, 0.0), 1.0)
    unlocked = min(max(lacking_y - seeped_y, -most), most)
    wet.lift_x[body], wet.lift_y[body] = seeped_x, seeped_y + unlocked
    wet.recoil_owed += unlocked * state.h


def _mean_sinking(state: SolverState, nodes: Nodes, bodies: Bodies, body: int) -> float:
    first, last, sinking = bodies.first_node[body], bodies.first_node[body + 1], 0.0
    for node in range(first, last):
        sinking += upright(state, nodes.vx[node], nodes.vy[node])[1]
    return sinking / (last - first)


def apply_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, wet: Immersions) -> None:
    """Call before contacts act, so that a body that they hold is left with no speed."""
    for body in range(1, bodies.first_fluid):
        is_lifted: bool = wet.lift_x[body] != 0.0 or wet.lift_y[body] != 0.0
        if is_lifted and state.gravity >= LEAST_GRAVITY and _can_float(bodies, body):
            _apply_lift(state, nodes, bodies, wet, body)


def _apply_lift(
    state: SolverState, nodes: Nodes, bodies: Bodies, wet: Immersions, body: int
) -> None:
    x, y = tilted(state, wet.lift_x[body] * state.h, wet.lift_y[body] * state.h)
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        if nodes.inv_mass[node] > 0.0:
            nodes.vx[node] += x / bodies.mass[body]
            nodes.vy[node] += y / bodies.mass[body]
    if body < bodies.first_mesh:
        nodes.contact_x[body] += x
        nodes.contact_y[body] += y
