"""The narrow phase: the manifold of points at which two pieces touch, or are about to.

Polygons use the separating axis test and clipping, as in Box2D. A ball uses the nearest point on
the other piece. Contacts are speculative: a point counts while its gap is under `margin`, the
widest that could close within the substep, so nothing tunnels.

Manifolds are rebuilt in every substep, which would be most of the cost of a large pile. Most of a
pile lies still even while its top tumbles, so there the manifold cache keeps one until either solid
has moved. None is kept past a broad phase, so the cache never outlasts a step.
"""

from math import sqrt

from verletcli.physics.kernels.geometry import (
    TOUCHING,
    arc_centre,
    direction,
    is_ball,
    is_in_wedge,
    nearest_on_piece,
    next_vertex,
    outermost_edge,
    positive_part,
)
from verletcli.physics.kernels.internal_edges import (
    faces_outward,
    flush_span,
    hides_rim,
    is_exposed,
    is_inside,
    nearest_on_surface,
    way_out,
)
from verletcli.physics.kernels.tables import (
    HUGE,
    Bodies,
    Contacts,
    Islands,
    ManifoldCache,
    Nodes,
    Pieces,
    SolverState,
    Vertices,
)

# In solids. A smaller island is quick enough with a fresh manifold in every substep.
MIN_CACHED_ISLAND = 200
# In pixels. A manifold is kept until the outline of one of its solids has moved this far.
_CACHE_TOLERANCE = 0.1
# In pixels. Balls that are nearer than this meet very nearly along the line between them.
_UNAIMED_GAP = 0.2
# Faces that overlap by less than this slide past each other, as where two floor tiles meet.
_SHORTEST_MANIFOLD = 0.2
# The first piece keeps the reference edge unless the other's separates them better by this much,
# so that the choice does not flicker between two faces that lie flush.
_REFERENCE_BIAS = 0.02
# In pixels. An overlap deeper than this is not the give of a resting contact.
_DEEP_OVERLAP = 0.5


def find_manifolds(
    state: SolverState,
    contacts: Contacts,
    nodes: Nodes,
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
) -> None:
    """Updates every manifold, and lists as active the contacts that have a point."""
    manifold_cache, h, active_count = state.manifold_cache, state.h, 0
    rate, may_reuse = 1.0 / h, manifold_cache.is_any
    for row in range(contacts.count):
        a, b = contacts.a[row], contacts.b[row]
        if bodies.asleep[a] and bodies.asleep[b]:
            contacts.is_active[row] = 0
            continue
        if contacts.is_round[row]:
            _collide_round(contacts, nodes, bodies, row, rate)
        elif (
            may_reuse
            and manifold_cache.is_steady[a]
            & manifold_cache.is_steady[b]
            & contacts.is_cacheable[row]
        ):
            _reuse_manifold(contacts, manifold_cache, row, rate)
        else:
            _find_manifold(contacts, nodes, bodies, pieces, vertices, row, h)
        contacts.active[active_count] = row
        active_count += contacts.is_active[row]
    contacts.active_count = active_count


def _speculative_distance(contacts: Contacts, bodies: Bodies, row: int) -> float:
    # A solid that is hit in this substep may then travel as far as what hit it.
    a, b = contacts.a[row], contacts.b[row]
    return 2.0 * (max(bodies.travel[a], bodies.travel[b]) + TOUCHING * contacts.grain[row])


def _find_manifold(
    contacts: Contacts,
    nodes: Nodes,
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
    row: int,
    h: float,
) -> None:
    margin = _speculative_distance(contacts, bodies, row)
    first, second = contacts.piece_a[row], contacts.piece_b[row]
    has_internal_edges: bool = (
        pieces.has_internal_edges[first] + pieces.has_internal_edges[second] != 0
    )
    if is_ball(pieces, first) and is_ball(pieces, second) and not has_internal_edges:
        _collide_balls(contacts, nodes, pieces, vertices, row, margin)
    elif is_ball(pieces, first) or is_ball(pieces, second):
        _collide_ball(contacts, nodes, bodies, pieces, vertices, row, margin)
    elif not has_internal_edges:
        _collide_polygons(contacts, nodes, pieces, vertices, row, margin)
    elif not _collide_rim(contacts, nodes, bodies, pieces, vertices, row, margin):
        _collide_with_internal_edges(contacts, nodes, bodies, pieces, vertices, row, margin)
    if contacts.points[row] == 0:
        contacts.impulse1[row] = contacts.impulse2[row] = contacts.tangent_impulse[row] = 0.0
        contacts.is_active[row] = contacts.is_cacheable[row] = 0
        return
    _set_effective_masses(contacts, nodes, row, 1.0 / h)
    contacts.is_active[row] = contacts.is_cacheable[row] = 1
    if pieces.outer[first] + pieces.outer[second] > 0.0:
        # The bend depends on the speeds, which change in every substep.
        _follow_bend(contacts, nodes, pieces, vertices, row, h)
        contacts.is_cacheable[row] = 0


# Two balls of a crowd


def prepare_round_contact(state: SolverState, contacts: Contacts, nodes: Nodes, row: int) -> None:
    """Marks a contact between two balls of a crowd, and sets its levers and masses.

    Its normal runs through both centres, so those never change.
    """
    a, b, pieces = contacts.a[row], contacts.b[row], state.pieces
    contacts.is_round[row] = 0
    if not state.is_crowd & state.bodies.is_round[a] & state.bodies.is_round[b]:
        return
    first, second = contacts.piece_a[row], contacts.piece_b[row]
    if pieces.has_internal_edges[first] or pieces.has_internal_edges[second]:
        return
    contacts.is_round[row] = 1
    radius_a, radius_b = nodes.radius[a], nodes.radius[b]
    contacts.lever1_a[row] = contacts.lever1_b[row] = 0.0
    contacts.lever2_a[row] = contacts.lever2_b[row] = contacts.impulse2[row] = 0.0
    contacts.tangent_lever_a[row], contacts.tangent_lever_b[row] = radius_a, -radius_b
    contacts.k11[row] = inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    turning = (
        radius_a * radius_a * nodes.inv_inertia[a] + radius_b * radius_b * nodes.inv_inertia[b]
    )
    contacts.inv_determinant[row] = 1.0 / inv_mass
    contacts.tangent_mass[row] = 1.0 / (inv_mass + turning)
    if contacts.friction[row] == 0.0:
        contacts.tangent_impulse[row] = 0.0


def _collide_round(contacts: Contacts, nodes: Nodes, bodies: Bodies, row: int, rate: float) -> None:
    """It fills in the manifold whether they are near or not, which is quicker than to choose."""
    a, b = contacts.a[row], contacts.b[row]
    x, y = nodes.x[b] - nodes.x[a], nodes.y[b] - nodes.y[a]
    vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
    nx, ny, distance = direction(x, y)
    radii = contacts.tangent_lever_a[row] - contacts.tangent_lever_b[row]
    gap, grain = distance - radii, contacts.grain[row]
    if (
        min(gap - _UNAIMED_GAP * grain, -(vx * nx + vy * ny) - (gap - TOUCHING * grain) * rate)
        > 0.0
    ):
        nx, ny = _landing_on_ball(x, y, vx, vy, radii + TOUCHING * grain)
        gap = x * nx + y * ny - radii
    points = int(gap < _speculative_distance(contacts, bodies, row))
    contacts.points[row] = contacts.is_active[row] = points
    contacts.nx[row], contacts.ny[row], contacts.gap1[row] = nx, ny, gap
    contacts.speculative1[row] = positive_part(gap - TOUCHING * grain) * rate
    contacts.impulse1[row] *= points
    contacts.tangent_impulse[row] *= points


def _landing_on_ball(
    x: float, y: float, vx: float, vy: float, radius: float
) -> tuple[float, float]:
    """The normal where a ray from (x, y) meets a circle at the origin, or else passes nearest.

    The normal at the start would deflect a ball that is going to miss.
    """
    ux, uy, _ = direction(vx, vy)
    along = x * ux + y * uy
    way = -along - sqrt(max(along * along + radius * radius - x * x - y * y, 0.0))
    nx, ny, _ = direction(x + ux * way, y + uy * way)
    return nx, ny


# Balls and arcs


def _collide_balls(
    contacts: Contacts, nodes: Nodes, pieces: Pieces, vertices: Vertices, row: int, margin: float
) -> None:
    first, second = contacts.piece_a[row], contacts.piece_b[row]
    centre_a, centre_b = pieces.first_vertex[first], pieces.first_vertex[second]
    x, y, radius = vertices.x[centre_b], vertices.y[centre_b], pieces.radius[second]
    nx, ny, distance = direction(x - vertices.x[centre_a], y - vertices.y[centre_a])
    gap = distance - pieces.radius[first] - radius
    contacts.points[row] = 1 if gap < margin else 0
    if gap < margin:
        x, y = x - nx * radius, y - ny * radius
        contacts.nx[row], contacts.ny[row] = nx, ny
        _set_first_point(contacts, nodes, row, x, y, gap)
        _set_friction_point(contacts, nodes, row, x, y, gap)


def _collide_ball(
    contacts: Contacts,
    nodes: Nodes,
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
    row: int,
    margin: float,
) -> None:
    """Collides a ball with any other piece, at that piece's nearest point to its centre."""
    first, second = contacts.piece_a[row], contacts.piece_b[row]
    is_b_ball: bool = is_ball(pieces, second)
    ball, piece = (second if is_b_ball else first), (first if is_b_ball else second)
    centre, radius = pieces.first_vertex[ball], pieces.radius[ball]
    x, y = vertices.x[centre], vertices.y[centre]
    if pieces.has_internal_edges[piece]:
        nx, ny, gap = nearest_on_surface(nodes, bodies, pieces, vertices, piece, x, y)
        touching = TOUCHING * contacts.grain[row]
        if pieces.outer[piece] > 0.0 and 2.0 * touching < gap - radius < margin:
            nx, ny, gap = _landing_on_arc(
                nodes, pieces, vertices, piece, ball, nx, ny, gap, touching
            )
    else:
        nx, ny, gap = nearest_on_piece(pieces, vertices, piece, x, y)
    is_on_face: bool = False
    if (
        pieces.has_internal_edges[ball]
        and not is_ball(pieces, piece)
        and pieces.outer[piece] == 0.0
    ):
        is_on_face = outermost_edge(pieces, vertices, piece, x, y)[1] == gap
    if is_b_ball:
        x, y, gap = x - nx * radius, y - ny * radius, gap - radius
    else:
        x, y, gap = x - nx * gap, y - ny * gap, gap - radius
    if gap < margin and hides_rim(bodies, pieces, vertices, ball, -nx, -ny, gap, is_on_face):
        gap = HUGE
    if not is_b_ball:
        nx, ny = -nx, -ny
    contacts.points[row] = 1 if gap < margin else 0
    if gap < margin:
        contacts.nx[row], contacts.ny[row] = nx, ny
        _set_first_point(contacts, nodes, row, x, y, gap)
        _set_friction_point(contacts, nodes, row, x, y, gap)


def _collide_rim(
    contacts: Contacts,
    nodes: Nodes,
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
    row: int,
    margin: float,
) -> bool:
    """Collides a piece outside an arc with its true circle. Returns False for any other pair."""
    is_b_arc: bool = pieces.outer[contacts.piece_b[row]] > 0.0
    arc = contacts.piece_b[row] if is_b_arc else contacts.piece_a[row]
    other = contacts.piece_a[row] if is_b_arc else contacts.piece_b[row]
    if pieces.outer[arc] == 0.0:
        return False
    x, y = arc_centre(nodes, pieces, arc)
    _, _, away = nearest_on_piece(pieces, vertices, other, x, y)
    if pieces.outer[other] > 0.0:
        other_x, other_y = arc_centre(nodes, pieces, other)
        away = direction(x - other_x, y - other_y)[2] - pieces.outer[other]
    if 2.0 * away < pieces.inner[arc] + pieces.outer[arc]:
        return False
    nx, ny, away = nearest_on_surface(nodes, bodies, pieces, vertices, other, x, y)
    gap = away - pieces.outer[arc]
    contacts.points[row] = 1 if gap < margin and is_in_wedge(pieces, vertices, arc, -nx, -ny) else 0
    if contacts.points[row]:
        contacts.nx[row], contacts.ny[row] = (nx if is_b_arc else -nx), (ny if is_b_arc else -ny)
        reach = pieces.outer[arc] if is_b_arc else away
        _set_first_point(contacts, nodes, row, x - nx * reach, y - ny * reach, gap)
        _set_friction_point(contacts, nodes, row, x - nx * reach, y - ny * reach, gap)
    return True


def _landing_on_arc(
    nodes: Nodes,
    pieces: Pieces,
    vertices: Vertices,
    arc: int,
    ball: int,
    nx: float,
    ny: float,
    gap: float,
    touching: float,
) -> tuple[float, float, float]:
    """The normal and the distance of where a ball will land on an arc.

    That is where the ray of its relative velocity meets the circle. The nearest point's normal
    always leans the same way, which would steer a bouncing ball.
    """
    centre_x, centre_y = arc_centre(nodes, pieces, arc)
    a, b = pieces.node[arc], pieces.node[ball]
    v, radius = pieces.first_vertex[ball], pieces.radius[ball]
    x, y = vertices.x[v] - centre_x, vertices.y[v] - centre_y
    ux, uy, speed = direction(nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a])
    side = 1.0 if x * nx + y * ny > 0.0 else -1.0
    path = pieces.outer[arc] + radius if side > 0.0 else pieces.inner[arc] - radius
    path += side * touching
    along = x * ux + y * uy
    squared = along * along + path * path - x * x - y * y
    if speed == 0.0 or squared <= 0.0 or path <= radius or ux * nx + uy * ny >= 0.0:
        return nx, ny, gap
    way = -along - side * sqrt(squared)
    if way > 0.2 * path:
        return nx, ny, gap
    nx, ny = side * (x + ux * way) / path, side * (y + uy * way) / path
    return nx, ny, radius + touching - (ux * nx + uy * ny) * way


def _follow_bend(
    contacts: Contacts, nodes: Nodes, pieces: Pieces, vertices: Vertices, row: int, h: float
) -> None:
    """Gives a ball inside an arc the inward speed that keeps it on the circle: v² h / 2R.

    Here v is its speed along the arc, and R the radius of its path. Bumping along the tangents
    instead would lose energy.
    """
    arc, ball = contacts.piece_a[row], contacts.piece_b[row]
    if pieces.outer[arc] == 0.0:
        arc, ball = ball, arc
    x, y = arc_centre(nodes, pieces, arc)
    centre, a, b = pieces.first_vertex[ball], contacts.a[row], contacts.b[row]
    _, _, away = direction(vertices.x[centre] - x, vertices.y[centre] - y)
    path = pieces.inner[arc] - pieces.radius[ball]
    is_on_it: bool = path - 2.0 * TOUCHING * contacts.grain[row] <= away < pieces.inner[arc]
    if is_ball(pieces, ball) and is_on_it and path > pieces.radius[ball]:
        vx, vy = nodes.vx[b] - nodes.vx[a], nodes.vy[b] - nodes.vy[a]
        sliding = vy * contacts.nx[row] - vx * contacts.ny[row]
        contacts.speculative1[row] -= min(sliding * sliding * h / (2.0 * path), 0.25 * abs(sliding))


# Polygons


def _collide_polygons(
    contacts: Contacts, nodes: Nodes, pieces: Pieces, vertices: Vertices, row: int, margin: float
) -> None:
    """Collides two convex polygons by the separating axis test, and clipping.

    The edge with the greatest separation is the reference edge. The other piece's edge that faces
    it most squarely is the incident edge, which is clipped to the reference edge's length.
    """
    contacts.points[row] = 0
    owner, other = contacts.piece_a[row], contacts.piece_b[row]
    reference, gap = _separating_axis(pieces, vertices, owner, other, margin)
    if gap >= margin:
        return
    other_edge, other_gap = _separating_axis(pieces, vertices, other, owner, margin)
    if other_gap >= margin:
        return
    is_flipped: bool = other_gap > gap + _REFERENCE_BIAS * contacts.grain[row]
    reference = other_edge if is_flipped else reference
    _clip(contacts, nodes, pieces, vertices, row, reference, is_flipped, margin)


def _separating_axis(
    pieces: Pieces, vertices: Vertices, piece: int, other: int, margin: float
) -> tuple[int, float]:
    """The edge of `piece` whose normal separates it most from `other`, and that separation.

    separation = max over edges e of (min over the other's vertices p of n_e · (p - p_e))
    """
    first, last = pieces.first_vertex[other], pieces.first_vertex[other + 1]
    face, best = pieces.first_vertex[piece], -HUGE
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        nx, ny = vertices.nx[v], vertices.ny[v]
        # The first three vertices and the last need no loop, and they are all of a box.
        least = min(
            min(_projection(vertices, first, nx, ny), _projection(vertices, first + 1, nx, ny)),
            min(_projection(vertices, first + 2, nx, ny), _projection(vertices, last - 1, nx, ny)),
        )
        for w in range(first + 3, last - 1):
            least = min(least, _projection(vertices, w, nx, ny))
        least -= _projection(vertices, v, nx, ny)
        if least > best:
            face, best = v, least
            if best >= margin:
                break
    return face, best


def _projection(vertices: Vertices, vertex: int, nx: float, ny: float) -> float:
    return vertices.x[vertex] * nx + vertices.y[vertex] * ny


def _clip(
    contacts: Contacts,
    nodes: Nodes,
    pieces: Pieces,
    vertices: Vertices,
    row: int,
    reference: int,
    is_flipped: bool,
    margin: float,
) -> None:
    """Clips the incident edge to make the manifold. If `is_flipped`, the reference edge is b's."""
    owner = contacts.piece_b[row] if is_flipped else contacts.piece_a[row]
    other = contacts.piece_a[row] if is_flipped else contacts.piece_b[row]
    nx, ny = vertices.nx[reference], vertices.ny[reference]
    x, y = vertices.x[reference], vertices.y[reference]
    incident, facing = pieces.first_vertex[other], HUGE
    for v in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
        if vertices.nx[v] * nx + vertices.ny[v] * ny < facing:
            incident, facing = v, vertices.nx[v] * nx + vertices.ny[v] * ny

    # The incident edge's two ends, as distances along the reference edge and out from it.
    start, length = next_vertex(pieces, other, incident), vertices.length[reference]
    dx, dy = vertices.x[start] - x, vertices.y[start] - y
    start_along, start_out = dy * nx - dx * ny, dx * nx + dy * ny
    dx, dy = vertices.x[incident] - x, vertices.y[incident] - y
    end_along, end_out = dy * nx - dx * ny, dx * nx + dy * ny
    along1, along2 = max(start_along, 0.0), min(end_along, length)
    if not along2 - along1 > min(
        _SHORTEST_MANIFOLD * contacts.grain[row], 0.5 * length, 0.5 * abs(end_along - start_along)
    ):
        return
    if pieces.has_internal_edges[owner]:
        along1, along2 = flush_span(vertices, reference, start_along, end_along)
    slope = (end_out - start_out) / (end_along - start_along)
    gap1 = start_out + slope * (along1 - start_along)
    gap2 = start_out + slope * (along2 - start_along)
    if min(gap1, gap2) >= margin:
        return

    # Points lie on b, in an order that does not depend on which has the reference edge.
    if is_flipped:
        along1, along2, gap1, gap2 = along2, along1, gap2, gap1
    out1, out2 = (0.0 if is_flipped else gap1), (0.0 if is_flipped else gap2)
    x1, y1 = x + nx * out1 - ny * along1, y + ny * out1 + nx * along1
    x2, y2 = x + nx * out2 - ny * along2, y + ny * out2 + nx * along2
    contacts.nx[row], contacts.ny[row] = (-nx if is_flipped else nx), (-ny if is_flipped else ny)
    contacts.points[row] = 2
    _set_first_point(contacts, nodes, row, x1, y1, gap1)
    contacts.gap2[row] = gap2
    contacts.lever2_a[row] = _lever(contacts, nodes, row, contacts.a[row], x2, y2)
    contacts.lever2_b[row] = _lever(contacts, nodes, row, contacts.b[row], x2, y2)
    # Both points slide along one line, so one friction serves them.
    if gap1 <= gap2:
        _set_friction_point(contacts, nodes, row, x1, y1, gap1)
    else:
        _set_friction_point(contacts, nodes, row, x2, y2, gap2)


# Polygons with internal edges


def _collide_with_internal_edges(
    contacts: Contacts,
    nodes: Nodes,
    bodies: Bodies,
    pieces: Pieces,
    vertices: Vertices,
    row: int,
    margin: float,
) -> None:
    """As `_collide_polygons`, for pieces of which one is part of a larger surface."""
    contacts.points[row] = 0
    first, second = contacts.piece_a[row], contacts.piece_b[row]
    _, gap = _separating_axis(pieces, vertices, first, second, margin)
    _, other_gap = _separating_axis(pieces, vertices, second, first, margin)
    separation = max(gap, other_gap)
    if separation >= margin:
        return
    if separation < -_DEEP_OVERLAP * contacts.grain[row] and _expel(
        contacts, nodes, bodies, pieces, vertices, row
    ):
        return
    reference, gap = _exposed_axis(pieces, vertices, first, second)
    other_edge, other_gap = _exposed_axis(pieces, vertices, second, first)
    # If only hidden axes keep them apart, the pieces that hide those have the contact.
    if max(gap, other_gap) < min(separation, 0.0) - _DEEP_OVERLAP * contacts.grain[row]:
        return
    # The surface keeps the reference edge, which can then reach across to flush edges.
    bias = (
        _REFERENCE_BIAS * contacts.grain[row]
        if pieces.has_internal_edges[first]
        else -_REFERENCE_BIAS * contacts.grain[row]
    )
    if other_gap > gap + bias:
        _clip(contacts, nodes, pieces, vertices, row, other_edge, True, margin)
    else:
        _clip(contacts, nodes, pieces, vertices, row, reference, False, margin)


def _exposed_axis(pieces: Pieces, vertices: Vertices, piece: int, other: int) -> tuple[int, float]:
    """As `_separating_axis`, but leaving out buried edges, and those that meet a ghost corner."""
    face, best = pieces.first_vertex[piece], -HUGE
    for v in range(pieces.first_vertex[piece], pieces.first_vertex[piece + 1]):
        if pieces.has_internal_edges[piece] and not is_exposed(vertices, v):
            continue
        nx, ny, least, support = vertices.nx[v], vertices.ny[v], HUGE, pieces.first_vertex[other]
        for w in range(pieces.first_vertex[other], pieces.first_vertex[other + 1]):
            if vertices.x[w] * nx + vertices.y[w] * ny < least:
                least, support = vertices.x[w] * nx + vertices.y[w] * ny, w
        least -= vertices.x[v] * nx + vertices.y[v] * ny
        if least > best and (
            not pieces.has_internal_edges[other]
            or faces_outward(pieces, vertices, other, support, -nx, -ny)
        ):
            face, best = v, least
    return face, best


def _expel(
    contacts: Contacts, nodes: Nodes, bodies: Bodies, pieces: Pieces, vertices: Vertices, row: int
) -> bool:
    """Pushes a piece whose middle is inside the other solid towards that solid's nearest edge.

    Left to themselves, the pieces on either side of an internal edge would push it at each other
    for ever. Returns whether it made the manifold.
    """
    a, b = contacts.a[row], contacts.b[row]
    is_b_guest: bool = not bodies.fixed[b] and (
        bodies.fixed[a] != 0 or nodes.radius[b] <= nodes.radius[a]
    )
    guest = contacts.piece_b[row] if is_b_guest else contacts.piece_a[row]
    host = contacts.piece_a[row] if is_b_guest else contacts.piece_b[row]
    first, last = pieces.first_vertex[guest], pieces.first_vertex[guest + 1]
    x = y = 0.0
    for v in range(first, last):
        x, y = x + vertices.x[v] / (last - first), y + vertices.y[v] / (last - first)
    solid = pieces.node[host]
    if not pieces.has_internal_edges[host] or not is_inside(bodies, pieces, vertices, solid, x, y):
        return False
    nx, ny, depth = way_out(bodies, pieces, vertices, solid, x, y)
    if depth == HUGE:
        return False
    contacts.nx[row], contacts.ny[row] = (nx if is_b_guest else -nx), (ny if is_b_guest else -ny)
    contacts.points[row], gap = 1, -depth - bodies.size[pieces.node[guest]]
    _set_first_point(contacts, nodes, row, x, y, gap)
    _set_friction_point(contacts, nodes, row, x, y, 0.0)
    return True


# Jacobians and effective masses


def _lever(contacts: Contacts, nodes: Nodes, row: int, node: int, x: float, y: float) -> float:
    """The angular part of the Jacobian, cross(r, n), where r runs from the node to (x, y)."""
    return (x - nodes.x[node]) * contacts.ny[row] - (y - nodes.y[node]) * contacts.nx[row]


def _set_first_point(
    contacts: Contacts, nodes: Nodes, row: int, x: float, y: float, gap: float
) -> None:
    contacts.gap1[row] = gap
    contacts.lever1_a[row] = _lever(contacts, nodes, row, contacts.a[row], x, y)
    contacts.lever1_b[row] = _lever(contacts, nodes, row, contacts.b[row], x, y)


def _set_friction_point(
    contacts: Contacts, nodes: Nodes, row: int, x: float, y: float, gap: float
) -> None:
    """Sets friction's Jacobian and mass. The tangent t is perp(n), so cross(r, t) = r · n."""
    a, b, nx, ny = contacts.a[row], contacts.b[row], contacts.nx[row], contacts.ny[row]
    lever_a = (x - nodes.x[a]) * nx + (y - nodes.y[a]) * ny - gap
    lever_b = (x - nodes.x[b]) * nx + (y - nodes.y[b]) * ny
    contacts.tangent_lever_a[row], contacts.tangent_lever_b[row] = lever_a, lever_b
    turning = lever_a * lever_a * nodes.inv_inertia[a] + lever_b * lever_b * nodes.inv_inertia[b]
    contacts.tangent_mass[row] = 1.0 / (nodes.inv_mass[a] + nodes.inv_mass[b] + turning)


def _set_effective_masses(contacts: Contacts, nodes: Nodes, row: int, rate: float) -> None:
    """Sets K = J M⁻¹ Jᵀ for the manifold's points, and the speed at which each may close.

    k_pq = w_a + w_b + i_a lever_pa lever_qa + i_b lever_pb lever_qb
    """
    a, b = contacts.a[row], contacts.b[row]
    inv_mass = nodes.inv_mass[a] + nodes.inv_mass[b]
    inv_inertia_a, inv_inertia_b = nodes.inv_inertia[a], nodes.inv_inertia[b]
    a1, b1 = contacts.lever1_a[row], contacts.lever1_b[row]
    k11 = inv_mass + a1 * a1 * inv_inertia_a + b1 * b1 * inv_inertia_b
    if contacts.points[row] == 2:
        a2, b2 = contacts.lever2_a[row], contacts.lever2_b[row]
        k12 = inv_mass + a1 * a2 * inv_inertia_a + b1 * b2 * inv_inertia_b
        k22 = inv_mass + a2 * a2 * inv_inertia_a + b2 * b2 * inv_inertia_b
        determinant = k11 * k22 - k12 * k12
        if determinant > 1e-4 * k11 * k22:
            contacts.k12[row], contacts.k22[row] = k12, k22
            contacts.inv_determinant[row] = 1.0 / determinant
            contacts.speculative2[row] = (
                positive_part(contacts.gap2[row] - TOUCHING * contacts.grain[row]) * rate
            )
        else:
            # Points that nearly coincide are as good as the deeper one.
            contacts.points[row] = 1
            contacts.impulse1[row] += contacts.impulse2[row]
            if contacts.gap2[row] < contacts.gap1[row]:
                contacts.lever1_a[row], contacts.lever1_b[row] = a2, b2
                contacts.gap1[row], k11 = contacts.gap2[row], k22
    if contacts.points[row] == 1:
        contacts.impulse2[row] = contacts.lever2_a[row] = contacts.lever2_b[row] = 0.0
        contacts.inv_determinant[row] = 1.0 / k11
    contacts.k11[row] = k11
    # A speculative contact: solids that are apart may close the gap and no more, so none tunnels.
    contacts.speculative1[row] = (
        positive_part(contacts.gap1[row] - TOUCHING * contacts.grain[row]) * rate
    )


# The manifold cache


def reset_manifold_cache(manifold_cache: ManifoldCache, bodies: Bodies, islands: Islands) -> None:
    """Empties the cache, and marks the solids of large islands. Call once the islands are found."""
    manifold_cache.is_any = manifold_cache.has_manifolds = 0
    for solid in range(manifold_cache.count):
        is_large: bool = islands.solids[bodies.island[solid]] >= MIN_CACHED_ISLAND
        manifold_cache.is_member[solid] = 1 if is_large and not bodies.asleep[solid] else 0
        manifold_cache.is_any |= manifold_cache.is_member[solid]


def update_manifold_cache(manifold_cache: ManifoldCache, nodes: Nodes, bodies: Bodies) -> None:
    """Measures how far each solid has moved. Call before each narrow phase."""
    for solid in range(manifold_cache.count):
        x, y, angle = nodes.x[solid], nodes.y[solid], nodes.angle[solid]
        dx, dy = x - manifold_cache.x[solid], y - manifold_cache.y[solid]
        turn = angle - manifold_cache.angle[solid]
        manifold_cache.dx[solid], manifold_cache.dy[solid] = dx, dy
        manifold_cache.turn[solid] = turn
        manifold_cache.x[solid], manifold_cache.y[solid], manifold_cache.angle[solid] = x, y, angle
        rim = 0.0 if bodies.is_round[solid] else abs(turn) * nodes.radius[solid]
        displacement = (
            manifold_cache.displacement[solid] + abs(dx) + abs(dy) + rim
            if manifold_cache.has_manifolds
            else 0.0
        )
        manifold_cache.displacement[solid] = displacement
        may_keep: bool = manifold_cache.is_member[solid] != 0 or bodies.fixed[solid] != 0
        manifold_cache.is_steady[solid] = (
            manifold_cache.has_manifolds
            if may_keep and displacement < _CACHE_TOLERANCE * nodes.grain[solid]
            else 0
        )
    manifold_cache.has_manifolds = 1


def _reuse_manifold(
    contacts: Contacts, manifold_cache: ManifoldCache, row: int, rate: float
) -> None:
    """Keeps a manifold's normal, levers and masses, and moves its gaps on: gap += J Δq."""
    a, b = contacts.a[row], contacts.b[row]
    dx = manifold_cache.dx[b] - manifold_cache.dx[a]
    dy = manifold_cache.dy[b] - manifold_cache.dy[a]
    opened = dx * contacts.nx[row] + dy * contacts.ny[row]
    turn_a, turn_b = manifold_cache.turn[a], manifold_cache.turn[b]
    contacts.gap1[row] += opened + turn_b * contacts.lever1_b[row] - turn_a * contacts.lever1_a[row]
    contacts.speculative1[row] = (
        positive_part(contacts.gap1[row] - TOUCHING * contacts.grain[row]) * rate
    )
    if contacts.points[row] == 2:
        turned = turn_b * contacts.lever2_b[row] - turn_a * contacts.lever2_a[row]
        contacts.gap2[row] += opened + turned
        contacts.speculative2[row] = (
            positive_part(contacts.gap2[row] - TOUCHING * contacts.grain[row]) * rate
        )
