"""No particle fits between a body and a floor or a wall that it lies against, but liquid would.

Without it the body would be held there like a sucker. So a narrow gap can push the body away, as
hard as the pressure at its mouth allows.
"""

from verletcli.physics.kernels.outlines import span_along, tilted, upright
from verletcli.physics.kernels.tables import Gaps, Shores, State

# In smoothing radii. Particles flow freely into a gap that is wider than this.
NARROW_GAP = 0.7
# One particle's pressure is only rough, so a gap may push this many times as hard as it says.
GAP_ALLOWANCE = 1.5
# Each body has a row of `Gaps` for each of these ways of being pushed.
RIGHTWARD = 0
LEFTWARD = 1
DOWNWARD = 2
UPWARD = 3


def note_gap(state: State, shores: Shores, body: int, node: int, shore: int) -> None:
    """The particle lies between the body and this other shore, which may be close to the body."""
    nx, ny, nodes = shores.nx[shore], shores.ny[shore], state.nodes
    surface = nodes.x[node] * nx + nodes.y[node] * ny - shores.distance[shore] * state.smoothing
    nearest, _ = span_along(state, body, nx, ny)
    if abs(nearest - surface) < NARROW_GAP * state.smoothing:
        start, end = span_along(state, body, -ny, nx)
        most, wall = GAP_ALLOWANCE * shores.pressure[shore] * (end - start), shores.body[shore]
        nx, ny = upright(state, nx, ny)
        _offer_gap(state.gaps, body, RIGHTWARD if nx > 0.0 else LEFTWARD, most * abs(nx), wall)
        _offer_gap(state.gaps, body, DOWNWARD if ny > 0.0 else UPWARD, most * abs(ny), wall)


def _offer_gap(gaps: Gaps, body: int, way: int, most: float, wall: int) -> None:
    row = 4 * body + way
    if most > gaps.most[row]:
        gaps.most[row], gaps.wall[row] = most, wall


def seep(state: State, body: int, x: float, y: float) -> tuple[float, float]:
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


def _push_back(state: State, wall: int, across: float, down: float) -> None:
    nodes = state.nodes
    x, y = tilted(state, across * state.h, down * state.h)
    nodes.vx[wall] -= x * nodes.inv_mass[wall]
    nodes.vy[wall] -= y * nodes.inv_mass[wall]
    nodes.contact_x[wall] -= x
    nodes.contact_y[wall] -= y
