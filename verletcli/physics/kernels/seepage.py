"""The film of liquid that is too thin for particles, where a body lies against a solid or a wall.

The particles' own pushes float a body. But in a gap only a few spacings wide they stand in rows or
do not fit, where real liquid would flow. Left to them, a body would stick to the floor or a wall
like a sucker, or come to rest on their last row as on rollers. So a narrow gap gives the body what
their pushes lack of Archimedes' force, as far as the pressure at its mouth allows, and squeezes out
any particle that is caught in it. The film on top of a body that is awash is such a gap too, or a
dense plank would float as a needle does, and a light one would stay under the last row.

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
from verletcli.physics.kernels.tables import (
    GROUND,
    HUGE,
    Bodies,
    FluidBoundaries,
    Immersions,
    Nodes,
    SeepageGaps,
    SolverState,
)

# In spacings. Particles flow freely through a gap that is wider than the first of these, and a
# single row of them fills the second.
_NARROW_GAP, _ONE_ROW = 4.0, 1.2
# One particle's pressure is only rough, so a gap may push this many times as hard as it says.
_GAP_ALLOWANCE = 1.5
# Two directions count as parallel if the cosine between them is over this.
_PARALLEL = 0.9
# Each body has a row of `SeepageGaps` for each of these ways of being pushed.
_RIGHTWARD = 0
_LEFTWARD = 1
_DOWNWARD = 2
_UPWARD = 3
# How long the lift takes to follow the pushes, and the time over which a mesh's load is averaged.
_LIFT_SECONDS = 1.0 / 200.0
_LOAD_SECONDS = 1.0 / 30.0


# Archimedes' force


def find_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions) -> None:
    """Works out each body's lift, which acts in the next substep. Call as a substep ends."""
    _add_up_pushes(state, nodes, bodies, immersions)
    if state.gravity == 0.0 or state.is_springy:
        return
    _survey_boundaries(state, nodes, bodies, state.boundaries, immersions)
    for body in range(1, bodies.first_fluid):
        if immersions.weight[body] > 0.0:
            _find_lift(state, nodes, bodies, immersions, body)
        else:
            immersions.lift_x[body] = immersions.lift_y[body] = immersions.lift_moment[body] = 0.0


def apply_lifts(state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions) -> None:
    """Applies the lifts. Call before contacts act, so that a body that they hold gains no speed."""
    for body in range(1, bodies.first_fluid):
        is_lifted: bool = immersions.lift_x[body] != 0.0 or immersions.lift_y[body] != 0.0
        if is_lifted and state.gravity != 0.0 and _can_float(bodies, body):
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
        nodes.spin[body] += immersions.lift_moment[body] * state.h * nodes.inv_inertia[body]
        nodes.contact_x[body] += x
        nodes.contact_y[body] += y


def _find_lift(
    state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions, body: int
) -> None:
    """Finds one body's lift, from the means over the particles around it.

    It follows Archimedes' force less their push, through a low-pass filter.
    """
    weight = immersions.weight[body]
    unit_weight = state.gravity * immersions.density[body] / weight
    spacing = bodies.size[bodies.first_fluid]
    # The pressure gives a rough level, which is rather low. The highest particle beside the body
    # gives a true one, unless it is a splash or the body lies deep.
    level = (immersions.depth[body] - max(immersions.pressure[body], 0.0) / unit_weight) / weight
    level = min(max(immersions.highest[body] - 0.5 * spacing, level - 2.0 * spacing), level)
    cover = _span_along(state, body, state.down_x, state.down_y)[0] - level
    # Particles only spill over an edge once the level is about a spacing above it.
    if -spacing < cover < _NARROW_GAP * spacing:
        start, end = _span_along(state, body, -state.down_y, state.down_x)
        film = unit_weight * (cover + spacing) * (end - start)
        _offer_gap(state.gaps, body, _DOWNWARD, film, GROUND)
        _offer_gap(state.gaps, body, _UPWARD, film, GROUND)
    # A film drains slowly, and so resists motion across it.
    vx, vy = _velocity_across_gap(state, nodes, bodies, body)
    drag = bodies.mass[body] * sqrt(state.gravity / spacing)
    wanted_x, wanted_y = -drag * vx, -drag * vy - unit_weight * _submerged_area(state, body, level)
    x, y = immersions.lift_x[body], immersions.lift_y[body]
    share = min(state.h / _LIFT_SECONDS, 1.0)
    x += (wanted_x - immersions.push_x[body] - x) * share
    y += (wanted_y - immersions.push_y[body] - y) * share
    x, y = _seep(state, body, x, y, cover > 0.0)
    immersions.lift_x[body], immersions.lift_y[body] = x, y
    moment, most = immersions.lift_moment[body], immersions.most_moment[body]
    moment -= (immersions.push_moment[body] + moment) * share
    immersions.lift_moment[body] = min(max(moment, -most), most) if cover > 0.0 else 0.0


def _velocity_across_gap(
    state: SolverState, nodes: Nodes, bodies: Bodies, body: int
) -> tuple[float, float]:
    """A body's velocity relative to the other side of its strongest gap."""
    gaps, strongest = state.gaps, 4 * body
    for row in range(4 * body + 1, 4 * body + 4):
        if gaps.most[row] > gaps.most[strongest]:
            strongest = row
    wall = gaps.wall[strongest]
    vx = nodes.vx[body] if body < bodies.first_mesh else bodies.mean_vx[body]
    vy = nodes.vy[body] if body < bodies.first_mesh else bodies.mean_vy[body]
    return to_gravity_frame(state, vx - nodes.vx[wall], vy - nodes.vy[wall])


def _add_up_pushes(
    state: SolverState, nodes: Nodes, bodies: Bodies, immersions: Immersions
) -> None:
    """Adds up the particles' normal forces on each body, by contact and by pressure."""
    particle_contacts, first = state.particle_contacts, bodies.first_node[bodies.first_fluid]
    for body in range(bodies.first_fluid):
        immersions.push_x[body] = immersions.recoil_x[body]
        immersions.push_y[body] = immersions.recoil_y[body]
        immersions.recoil_x[body] = immersions.recoil_y[body] = immersions.push_moment[body] = 0.0
    boundaries, to_force = state.boundaries, 1.0 / (state.h * state.h)
    for index in range(particle_contacts.active_count):
        row = particle_contacts.active[index]
        if particle_contacts.a[row] >= first:
            body = nodes.body[particle_contacts.b[row]]
            force = particle_contacts.impulse[row] * to_force
            nx, ny = to_gravity_frame(state, particle_contacts.nx[row], particle_contacts.ny[row])
            immersions.push_x[body] -= nx * force
            immersions.push_y[body] -= ny * force
            immersions.push_moment[body] -= particle_contacts.lever_b[row] * force
    for row in range(boundaries.count):
        if boundaries.share[row] > 0.0:
            x, y = to_gravity_frame(state, boundaries.push_x[row], boundaries.push_y[row])
            immersions.push_x[boundaries.body[row]] += x
            immersions.push_y[boundaries.body[row]] += y
            immersions.push_moment[boundaries.body[row]] += boundaries.moment[row]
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
        immersions.depth[body] = immersions.most_moment[body] = 0.0
        immersions.highest[body] = HUGE
    for row in range(state.gaps.count):
        state.gaps.most[row] = 0.0
    first, spacing = bodies.first_node[bodies.first_fluid], bodies.size[bodies.first_fluid]
    for row in range(boundaries.count):
        if boundaries.share[row] == 0.0 or not _can_float(bodies, boundaries.body[row]):
            continue
        body, node, other = boundaries.body[row], first + (row >> 1), row ^ 1
        weight = 1.0 - boundaries.distance[row]
        immersions.weight[body] += weight
        immersions.density[body] += weight / (nodes.inv_mass[node] * spacing * spacing)
        immersions.pressure[body] += weight * boundaries.pressure[row]
        _, depth = to_gravity_frame(state, nodes.x[node], nodes.y[node])
        immersions.depth[body] += weight * depth
        _, downward = to_gravity_frame(state, boundaries.nx[row], boundaries.ny[row])
        if downward > -_PARALLEL:
            immersions.highest[body] = min(immersions.highest[body], depth)
        wall = boundaries.body[other]
        if boundaries.share[other] > 0.0 and wall != body and wall < bodies.first_mesh:
            _record_gap(state, boundaries, body, node, other)
            _squeeze_out(state, boundaries, body, node, row)


def _can_float(bodies: Bodies, body: int) -> bool:
    if bodies.fixed[body] or bodies.asleep[body]:
        return False
    return body < bodies.first_mesh or (bodies.pressure[body] > 0.0 and bodies.mass[body] > 0.0)


# Gaps


def _record_gap(
    state: SolverState, boundaries: FluidBoundaries, body: int, node: int, boundary: int
) -> None:
    """Records a gap if a particle's other boundary is close to the body.

    The most that it can push is _GAP_ALLOWANCE times the pressure times the body's width. It can
    turn the body only by the part of it that lies within the gap.
    """
    nx, ny, nodes = boundaries.nx[boundary], boundaries.ny[boundary], state.nodes
    surface = (
        nodes.x[node] * nx + nodes.y[node] * ny - boundaries.distance[boundary] * state.smoothing
    )
    nearest, _ = _span_along(state, body, nx, ny)
    spacing = state.bodies.size[state.bodies.first_fluid]
    if abs(nearest - surface) < _NARROW_GAP * spacing:
        start, end = _span_along(state, body, -ny, nx)
        # A squeezed particle's pressure is no guide, since the gap's own push would raise it.
        deepest = state.fluid_head / (nodes.inv_mass[node] * spacing * spacing)
        pressure = _GAP_ALLOWANCE * min(boundaries.pressure[boundary], deepest)
        most, wall = pressure * (end - start), boundaries.body[boundary]
        flat = _width_below(state, body, nx, ny, surface + _NARROW_GAP * spacing)
        moment = max(state.immersions.most_moment[body], pressure * flat * flat / 8.0)
        state.immersions.most_moment[body] = moment
        nx, ny = to_gravity_frame(state, nx, ny)
        _offer_gap(state.gaps, body, _RIGHTWARD if nx > 0.0 else _LEFTWARD, most * abs(nx), wall)
        _offer_gap(state.gaps, body, _DOWNWARD if ny > 0.0 else _UPWARD, most * abs(ny), wall)


def _width_below(state: SolverState, body: int, nx: float, ny: float, height: float) -> float:
    """How far apart a solid's corners are, of those below a height along (nx, ny)."""
    bodies, pieces, vertices = state.bodies, state.pieces, state.vertices
    if body >= bodies.first_mesh:
        return 0.0
    least, most = HUGE, -HUGE
    first, last = bodies.first_piece[body], bodies.first_piece[body + 1]
    for v in range(pieces.first_vertex[first], pieces.first_vertex[last]):
        if vertices.x[v] * nx + vertices.y[v] * ny < height:
            along = vertices.y[v] * nx - vertices.x[v] * ny
            least, most = min(least, along), max(most, along)
    return max(most - least, 0.0)


def _squeeze_out(
    state: SolverState, boundaries: FluidBoundaries, body: int, node: int, row: int
) -> None:
    """Pushes a particle that a body pinches against a surface along that, and away from the body.

    The push is a pressure of twice the liquid's depth, so that it can leave the gap at any depth.
    """
    nodes, other, spacing = state.nodes, row ^ 1, state.bodies.size[state.bodies.first_fluid]
    nx, ny = boundaries.nx[other], boundaries.ny[other]
    facing = -(nx * boundaries.nx[row] + ny * boundaries.ny[row])
    width = (boundaries.distance[row] + boundaries.distance[other]) * state.smoothing
    if facing > _PARALLEL and width < _ONE_ROW * spacing:
        start, end = _span_along(state, body, -ny, nx)
        side = 1.0 if 2.0 * (nodes.y[node] * nx - nodes.x[node] * ny) > start + end else -1.0
        speed = side * 2.0 * state.fluid_head / spacing * state.h
        nodes.vx[node] -= ny * speed
        nodes.vy[node] += nx * speed


def _offer_gap(gaps: SeepageGaps, body: int, way: int, most: float, wall: int) -> None:
    row = 4 * body + way
    if most > gaps.most[row]:
        gaps.most[row], gaps.wall[row] = most, wall


def _seep(state: SolverState, body: int, x: float, y: float, is_under: bool) -> tuple[float, float]:
    """As much of the force (x, y) as the body's gaps can give. It pushes their other sides back."""
    gaps, immersions = state.gaps, state.immersions
    row = _giving_gap(gaps, 4 * body + (_RIGHTWARD if x > 0.0 else _LEFTWARD), is_under)
    x, wall = min(max(x, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    immersions.recoil_x[wall] -= x
    _push_back(state, wall, x, 0.0)
    row = _giving_gap(gaps, 4 * body + (_DOWNWARD if y > 0.0 else _UPWARD), is_under)
    y, wall = min(max(y, -gaps.most[row]), gaps.most[row]), gaps.wall[row]
    immersions.recoil_y[wall] -= y
    _push_back(state, wall, 0.0, y)
    return x, y


def _giving_gap(gaps: SeepageGaps, row: int, is_under: bool) -> int:
    """A gap pushes. Where the body is under the surface, and so is no boat, it may also yield."""
    return row ^ 1 if is_under and gaps.most[row] == 0.0 else row


def _push_back(state: SolverState, wall: int, across: float, down: float) -> None:
    nodes = state.nodes
    x, y = from_gravity_frame(state, across * state.h, down * state.h)
    nodes.vx[wall] -= x * nodes.inv_mass[wall]
    nodes.vy[wall] -= y * nodes.inv_mass[wall]
    nodes.contact_x[wall] -= x
    nodes.contact_y[wall] -= y


# The submerged part of an outline


def _submerged_area(state: SolverState, body: int, level: float) -> float:
    if body >= state.bodies.first_mesh:
        return _submerged_ring(state, state.nodes, state.bodies, body, level)
    pieces, vertices, area = state.pieces, state.vertices, 0.0
    for piece in range(state.bodies.first_piece[body], state.bodies.first_piece[body + 1]):
        for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
            x, y = to_gravity_frame(state, vertices.x[v], vertices.y[v])
            if is_ball(pieces, piece):
                area += _submerged_ball(pieces.radius[piece], y - level)
                continue
            after = next_vertex(pieces, piece, v)
            next_x, next_y = to_gravity_frame(state, vertices.x[after], vertices.y[after])
            area += (x - next_x) * _submerged_depth(y - level, next_y - level)
    return abs(area) * state.bodies.area_share[body]


def _submerged_ball(radius: float, depth: float) -> float:
    share = min(max(0.5 + depth / (2.0 * radius), 0.0), 1.0)
    # Close to a circular segment's share of the disc, with no arcsine.
    return PI * radius * radius * (share + 0.6 * share * (1.0 - share) * (2.0 * share - 1.0))


def _submerged_ring(
    state: SolverState, nodes: Nodes, bodies: Bodies, ring: int, level: float
) -> float:
    """A ring counts as having its full area, or one that the depths squeeze would stay there."""
    first, last = bodies.first_node[ring], bodies.first_node[ring + 1]
    _, first_y = to_gravity_frame(state, nodes.x[first], nodes.y[first])
    area = whole = 0.0
    for node in range(first, last):
        after = node + 1 if node + 1 < last else first
        x, y = to_gravity_frame(state, nodes.x[node], nodes.y[node])
        next_x, next_y = to_gravity_frame(state, nodes.x[after], nodes.y[after])
        area += (x - next_x) * _submerged_depth(y - level, next_y - level)
        whole += (x - next_x) * ((y + next_y) / 2.0 - first_y)
    return abs(bodies.full_area[ring]) * min(abs(area) / max(abs(whole), 1e-9), 1.0)


def _submerged_depth(start: float, end: float) -> float:
    """An edge's mean depth, from its ends' depths. What is above the level counts as 0."""
    deeper, shallower = max(start, end), min(start, end)
    if deeper <= 0.0:
        return 0.0
    return (
        (deeper + shallower) / 2.0
        if shallower >= 0.0
        else deeper * deeper / (2.0 * (deeper - shallower))
    )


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
