"""Ray casts and circle casts: where a point or a circle moving in a line first meets something."""

from math import sqrt

from verletcli.physics.kernels.geometry import (
    direction,
    nearest_along,
    nearest_on_link,
    nearest_on_piece,
    place_piece,
    update_rotation,
)
from verletcli.physics.kernels.tables import GROUND, HUGE, NO_ROW, SolverState

# Conservative advancement takes at most this many steps, and ends within this many pixels.
_MAX_ADVANCES = 40
_ARRIVED = 1e-7
# In spacings. Particles of this radius leave no gap for a ray.
_PARTICLE_RAY_RADIUS = 0.7


def cast_ray(state: SolverState, x: float, y: float, dx: float, dy: float) -> tuple[int, float]:
    """The first body that a ray enters, or NO_ROW, and the share of (dx, dy) at which it does."""
    bodies, nearest, least = state.bodies, NO_ROW, HUGE
    for body in range(bodies.count):
        if bodies.is_vacant[body]:
            continue
        if body < bodies.first_mesh:
            share = _ray_to_solid(state, body, x, y, dx, dy)
        elif body < bodies.first_fluid:
            share = _ray_to_mesh(state, body, x, y, dx, dy)
        else:
            share = _ray_to_fluid(state, body, x, y, dx, dy)
        if 0.0 < share < least:
            nearest, least = body, share
    return nearest, least


def sweep_circle(
    state: SolverState, proxy: int, x: float, y: float, radius: float, dx: float, dy: float
) -> float:
    """The share of the move d = (dx, dy) after which a circle meets a piece or a link, or HUGE.

    This is conservative advancement: share += gap / -(d · n), with n the nearest point's normal.
    The shape is convex, so no step can overshoot it.
    """
    share = 0.0
    for _ in range(_MAX_ADVANCES):
        nx, ny, gap = _nearest_on_proxy(state, proxy, x + dx * share, y + dy * share)
        gap -= radius
        if gap < _ARRIVED * state.pixel:
            return share
        closing = -(dx * nx + dy * ny)
        if closing * (1.0 - share) < gap:
            return HUGE
        share += gap / closing
    return HUGE


def _nearest_on_proxy(
    state: SolverState, proxy: int, x: float, y: float
) -> tuple[float, float, float]:
    if proxy < state.pieces.count:
        return nearest_on_piece(state.pieces, state.vertices, proxy, x, y)
    return nearest_on_link(state.nodes, state.links, proxy - state.pieces.count, x, y)


def _ray_to_solid(
    state: SolverState, solid: int, x: float, y: float, dx: float, dy: float
) -> float:
    nodes, bodies, least = state.nodes, state.bodies, HUGE
    if bodies.is_sensor[solid]:
        return HUGE
    if solid != GROUND:
        if (
            _ray_to_circle(nodes.x[solid] - x, nodes.y[solid] - y, nodes.radius[solid], dx, dy)
            > 1.0
        ):
            return HUGE
        update_rotation(nodes, solid)
    for piece in range(bodies.first_piece[solid], bodies.first_piece[solid + 1]):
        place_piece(nodes, state.pieces, state.vertices, piece)
        least = min(least, sweep_circle(state, piece, x, y, 0.0, dx, dy))
    return least


def _ray_to_mesh(state: SolverState, mesh: int, x: float, y: float, dx: float, dy: float) -> float:
    least = HUGE
    for link in range(state.bodies.first_link[mesh], state.bodies.first_link[mesh + 1]):
        if state.links.intact[link]:
            least = min(least, sweep_circle(state, state.pieces.count + link, x, y, 0.0, dx, dy))
    return least


def _ray_to_fluid(
    state: SolverState, fluid: int, x: float, y: float, dx: float, dy: float
) -> float:
    nodes, radius, least = state.nodes, _PARTICLE_RAY_RADIUS * state.bodies.size[fluid], HUGE
    for node in range(state.bodies.first_node[fluid], state.bodies.first_node[fluid + 1]):
        least = min(least, _ray_to_circle(nodes.x[node] - x, nodes.y[node] - y, radius, dx, dy))
    return least


def _ray_to_circle(x: float, y: float, radius: float, dx: float, dy: float) -> float:
    """The share of (dx, dy) at which a ray from the origin enters a circle at (x, y), or HUGE."""
    along = nearest_along(x, y, 0.0, 0.0, dx, dy)
    _, _, miss = direction(x - dx * along, y - dy * along)
    if miss > radius:
        return HUGE
    ux, uy, length = direction(dx, dy)
    aside = x * uy - y * ux
    entry = x * ux + y * uy - sqrt(max(radius * radius - aside * aside, 0.0))
    return max(entry, 0.0) / max(length, 1e-12)
