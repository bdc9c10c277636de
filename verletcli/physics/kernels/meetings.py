"""Notes what meshes and fluids touch. All the points of one body count as one contact."""

from verletcli.physics.kernels.hits import PARTED, add_hit, still_touch
from verletcli.physics.kernels.tables import GROUND, NO_ROW, Bodies, Nodes, State, Touches

# Points come and go, so a soft body has left another only when none has touched for this long.
SOFT_GRACE = 0.05


def meeting_of(bodies: Bodies, watcher: int, other: int) -> int:
    block: int = bodies.watch[watcher]
    return block * bodies.count + other


def note_touches(state: State, touches: Touches, nodes: Nodes) -> None:
    """Call when the substep has been solved, while points still have their old velocities."""
    meetings, h = state.meetings, state.h
    for index in range(touches.active_count):
        row = touches.active[index]
        if touches.impulse[row] == 0.0 and touches.gap[row] > PARTED:
            continue
        first, second = nodes.body[touches.a[row]], nodes.body[touches.b[row]]
        soft, other = max(first, second), min(first, second)
        meeting = meeting_of(state.bodies, soft, other)
        is_new: bool = _is_new(state, soft, other, meeting)
        if first == second or (is_new and touches.impulse[row] == 0.0):
            continue
        _keep_meeting(state, meeting)
        if is_new:
            meetings.hit[meeting] = _add_touch_hit(state, touches, nodes, row)
        normal, tangent = touches.impulse[row] / h, touches.tangent_impulse[row] / h
        if meetings.hit[meeting] != NO_ROW:
            state.hits.impulse[meetings.hit[meeting]] += normal
        nx, ny, scale = touches.nx[row], touches.ny[row], 1.0 if other == first else -1.0
        meetings.force_x[meeting] += (nx * normal - ny * tangent) * scale / state.dt
        meetings.force_y[meeting] += (ny * normal + nx * tangent) * scale / state.dt


def note_walls(state: State, nodes: Nodes, bodies: Bodies, body: int) -> None:
    """The walls hold points in directly, with no touches."""
    meeting = meeting_of(bodies, body, GROUND)
    is_new: bool = _is_new(state, body, GROUND, meeting)
    near, hit = 1e-9 if is_new else PARTED, NO_ROW
    for node in range(bodies.first_node[body], bodies.first_node[body + 1]):
        x, y, reach = nodes.next_x[node], nodes.next_y[node], nodes.radius[node] + near
        nx = 1.0 if x + reach > state.right else -1.0 if x - reach < state.left else 0.0
        ny = 1.0 if y + reach > state.bottom else -1.0 if y - reach < state.top else 0.0
        if (nx == 0.0 and ny == 0.0) or nodes.inv_mass[node] == 0.0:
            continue
        _keep_meeting(state, meeting)
        if not is_new:
            return
        speed = max(nodes.vx[node] * nx, nodes.vy[node] * ny, 0.0)
        if hit == NO_ROW:
            hit = add_hit(state, GROUND, body, x + nx * reach, y + ny * reach, speed, 0.5 * state.h)
        if hit != NO_ROW:
            state.hits.impulse[hit] += speed / nodes.inv_mass[node]


def _is_new(state: State, soft: int, other: int, meeting: int) -> bool:
    return not still_touch(
        state.bodies, soft, other, state.meetings.touched_at[meeting], SOFT_GRACE
    )


def _keep_meeting(state: State, meeting: int) -> None:
    meetings = state.meetings
    if meetings.touched_at[meeting] < state.step_began:
        meetings.force_x[meeting] = meetings.force_y[meeting] = 0.0
        meetings.hit[meeting] = NO_ROW
    meetings.touched_at[meeting] = state.clock


def _add_touch_hit(state: State, touches: Touches, nodes: Nodes, row: int) -> int:
    a, b, c, along = touches.a[row], touches.b[row], touches.c[row], touches.along[row]
    nx, ny = touches.nx[row], touches.ny[row]
    speed = _speed_along(state, b, nx, ny, touches.lever_b[row]) * (1.0 - along)
    speed += _speed_along(state, c, nx, ny, 0.0) * along
    speed -= _speed_along(state, a, nx, ny, touches.lever_a[row])
    out, lever = touches.tangent_lever_a[row], touches.lever_a[row]
    x, y = nodes.next_x[a] + nx * out + ny * lever, nodes.next_y[a] + ny * out - nx * lever
    delay = min(max(touches.gap[row], 0.0) / max(speed, 1e-9), state.h)
    first, second = nodes.body[a], nodes.body[b]
    return add_hit(state, min(first, second), max(first, second), x, y, speed, delay)


def _speed_along(state: State, node: int, nx: float, ny: float, lever: float) -> float:
    """As it was before the substep was solved."""
    if node >= state.impacts.count:
        return state.nodes.vx[node] * nx + state.nodes.vy[node] * ny
    impacts = state.impacts
    return impacts.vx[node] * nx + impacts.vy[node] * ny + impacts.spin[node] * lever
