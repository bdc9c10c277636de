"""Corrects a mechanism's positions once its velocities are solved, which gives it no speed.

Overlaps are removed through the joints, so that a whole assembly moves out of a wall together.
Newton's method then closes whatever the joints are open by. Both move each node by its inverse mass
and by equal and opposite amounts, so neither moves a centre of mass.

A move is written as the velocity that would make it in one substep, so that the solvers serve as
they are.
"""

from verletcli.physics.kernels.cholesky import (
    add_vectors,
    clear_vector,
    factorise,
    mass_product,
    members_of,
    row_speed,
    set_triple,
    substitute_back,
    triple,
)
from verletcli.physics.kernels.complementarity import solve_bounded
from verletcli.physics.kernels.contact_solver import MAX_REMOVAL_SPEED, SLOP, removed_share
from verletcli.physics.kernels.geometry import TOUCHING
from verletcli.physics.kernels.joint_loads import (
    has_outgrown,
    solved_impulse,
    sum_impulses,
    sway_inertia,
)
from verletcli.physics.kernels.joint_rows import write_joint_rows, write_sway_rows
from verletcli.physics.kernels.joint_solver import CLOSED, RIGIDITY, pull_to_targets
from verletcli.physics.kernels.tables import (
    CONTACT_ROW,
    ELASTIC_ROW,
    HUGE,
    RIGID_ROW,
    ROPE_ROW,
    UPPER_ROW,
    Doubles,
    Mechanisms,
    Rows,
    SolverState,
)

# In pixels. A redundant joint that was any less true would no longer be redundant, and would brake.
# One that a removed overlap had left open would be closed by its speed.
_EXACT = 1e-8
_PLAIN_NEWTON_STEPS, _MAX_NEWTON_STEPS = 3, 24
# In radians. Newton's method trusts a tangent only this far.
_MAX_NEWTON_TURN = 0.25
# A move of more than this many times the error that it mends is a sign of a dead point.
_MAX_LEVERAGE = 100.0
# A limit or a rope has this share of a pin's weight, so that it is the one to give.
_LIMIT_SHARE = 1e-3


def correct_mechanisms(state: SolverState, mechanisms: Mechanisms) -> None:
    """Call when every node's position is predicted, and the impulses are recorded."""
    for mechanism in range(mechanisms.count):
        _measure_moves(state, mechanism)
        for row in range(mechanisms.first_row[mechanism], mechanisms.joints_end[mechanism]):
            state.loads.strain[state.rows.owner[row]] = 0.0
            if state.rows.kind[row] == ELASTIC_ROW:
                _foresee_stretch(state, state.rows, row)
        has_moved: bool = _remove_overlaps(state, state.rows, mechanism)
        is_exact: bool = has_moved or mechanisms.has_loop[mechanism] != 0
        _close_joints(
            state,
            state.later_rows,
            mechanism,
            _EXACT * state.pixel if is_exact else CLOSED * state.pixel,
        )


def _measure_moves(state: SolverState, mechanism: int) -> None:
    nodes, rate = state.nodes, 1.0 / state.h
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        dx, dy = nodes.next_x[node] - nodes.x[node], nodes.next_y[node] - nodes.y[node]
        turn = nodes.next_angle[node] - nodes.angle[node]
        set_triple(state.freedoms.velocity, node, dx * rate, dy * rate, turn * rate)


def _foresee_stretch(state: SolverState, rows: Rows, row: int) -> None:
    """A link is to end with the stretch that its solve counted on, so that no energy comes free."""
    speed = row_speed(rows, row, state.freedoms.velocity) + rows.drive[row] + rows.curvature[row]
    state.loads.stretch[rows.owner[row]] = rows.value[row] + speed * state.h
    state.loads.weight[rows.owner[row]] = rows.weight[row]


def _move_members(state: SolverState, mechanism: int, move: Doubles, share: float) -> None:
    nodes, time = state.nodes, share * state.h
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = triple(move, node)
        nodes.next_x[node] += vx * time
        nodes.next_y[node] += vy * time
        nodes.next_angle[node] += spin * time
        # A point's velocity is the distance that it goes, so its start moves too.
        if node >= state.bodies.first_mesh:
            nodes.x[node] += vx * time
            nodes.y[node] += vy * time
    _measure_moves(state, mechanism)


def _largest_move(state: SolverState, mechanism: int, move: Doubles) -> tuple[float, float]:
    """Bounds on how fast any part of any member moves, and on how fast any turns."""
    fastest: float = 0.0
    quickest: float = 0.0
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = triple(move, node)
        fastest = max(fastest, max(abs(vx), abs(vy)) + abs(spin) * state.nodes.radius[node])
        quickest = max(quickest, abs(spin))
    return fastest, quickest


def _remove_overlaps(state: SolverState, rows: Rows, mechanism: int) -> bool:
    """Takes back a share of each overlap, and passes no limit. Returns whether there was any."""
    freedoms, h = state.freedoms, state.h
    first, last = state.mechanisms.first_row[mechanism], state.mechanisms.bounded_end[mechanism]
    is_deep: bool = False
    for index in range(first, last):
        row = rows.bounded[index]
        rows.impulse[row] = rows.lower[row] = rows.upper[row] = rows.friction[row] = 0.0
        if ROPE_ROW <= rows.kind[row] <= CONTACT_ROW:
            gap = rows.value[row] + (row_speed(rows, row, freedoms.velocity) + rows.drive[row]) * h
            slop = SLOP * min(state.nodes.grain[rows.a[row]], state.nodes.grain[rows.b[row]])
            gap = max(gap, 0.0) if rows.kind[row] <= UPPER_ROW else gap + slop
            is_deep = is_deep or -gap >= slop
            rows.offset[row] = gap * (removed_share(-gap, h, state.pixel) if gap < 0.0 else 1.0) / h
            rows.upper[row] = HUGE
    if not is_deep:
        return False
    clear_vector(state, mechanism, freedoms.response)
    solve_bounded(state, rows, mechanism, first, last)
    substitute_back(state, mechanism, freedoms.response)
    # Through a long lever, a small overlap can ask for a large move.
    allowed = MAX_REMOVAL_SPEED * state.pixel
    fastest = max(_largest_move(state, mechanism, freedoms.response)[0], allowed)
    _move_members(state, mechanism, freedoms.response, allowed / fastest)
    return True


def _close_joints(state: SolverState, rows: Rows, mechanism: int, tolerance: float) -> None:
    """Moves the members as little as will close the joints. It usually finds them closed.

    Near a dead point, a tangent asks for a wild turn. Then each joint is given the sway of the load
    that its own error stands for, which makes this Levenberg and Marquardt's method. It also
    leaves them a little play, without which a level bridge could bear no weight.
    """
    freedoms, loads, h = state.freedoms, state.loads, state.h
    first, still = state.mechanisms.first_row[mechanism], state.freedoms.response
    is_wary: bool = False
    clear_vector(state, mechanism, still)
    for step in range(_MAX_NEWTON_STEPS):
        write_joint_rows(state, rows, mechanism, freedoms.velocity, h)
        last = rows.count
        is_wary = is_wary or step >= _PLAIN_NEWTON_STEPS
        tolerance = CLOSED * state.pixel if is_wary else tolerance
        widest = _aim_to_close(state, rows, mechanism, tolerance)
        if widest == 0.0:
            return
        if is_wary:
            sum_impulses(state, rows, mechanism, last, still, still)
            for row in range(first, last):
                loads.strain[rows.owner[row]] = solved_impulse(loads, rows.owner[row]) / h
        write_sway_rows(state, rows, mechanism, last, loads.strain)
        for row in range(last, rows.count):
            rows.weight[row] = sway_inertia(rows, row, loads.strain[rows.owner[row]], h)
        factorise(state, rows, mechanism, rows.count)
        pull_to_targets(state, rows, mechanism, last, still)
        substitute_back(state, mechanism, freedoms.change)
        fastest, quickest = _largest_move(state, mechanism, freedoms.change)
        if not is_wary:
            sum_impulses(state, rows, mechanism, last, still, freedoms.change)
            is_wary = fastest * h > _MAX_LEVERAGE * widest
            is_wary = is_wary or has_outgrown(state, rows, mechanism, loads.strain)
            if is_wary:
                continue
        share = _MAX_NEWTON_TURN / max(quickest * h, _MAX_NEWTON_TURN)
        _move_members(state, mechanism, freedoms.change, share)
        if is_wary:
            _drop_undone_speed(state, mechanism, freedoms.change, share)
        if fastest * h < 0.1 * tolerance:
            break
    # Joints that contradict each other come no closer. They strain so hard that they cannot sway.
    for row in range(first, state.mechanisms.joints_end[mechanism]):
        if (
            rows.kind[row] == RIGID_ROW
            and abs(rows.value[row]) * rows.size[row] > TOUCHING * state.pixel
        ):
            owner = rows.owner[row]
            loads.tension[owner] = max(loads.tension[owner], loads.strain[owner])


def _drop_undone_speed(state: SolverState, mechanism: int, move: Doubles, share: float) -> None:
    """Takes away the speed whose travel a move has undone, which can only lose energy.

    At a dead point, as in a level bridge with no slack, no tangent resists that speed. It would
    otherwise grow for ever while nothing moved.
    """
    nodes = state.nodes
    size = mass_product(state, mechanism, move, move)
    against = -mass_product(state, mechanism, state.freedoms.seen, move)
    if against <= 0.0 or size == 0.0:
        return
    share = min(against / size, share)
    add_vectors(state, mechanism, state.freedoms.seen, move, share, state.freedoms.seen)
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        vx, vy, spin = triple(move, node)
        if node < state.bodies.first_mesh:
            nodes.vx[node] += vx * share
            nodes.vy[node] += vy * share
            nodes.spin[node] += spin * share
        else:
            nodes.x[node] -= vx * share * state.h
            nodes.y[node] -= vy * share * state.h
    _measure_moves(state, mechanism)


def _aim_to_close(state: SolverState, rows: Rows, mechanism: int, tolerance: float) -> float:
    """Makes each row that holds a position direct. Returns the widest open error, or 0."""
    loads = state.loads
    widest: float = 0.0
    for row in range(state.mechanisms.first_row[mechanism], rows.count):
        kind, allowed = rows.kind[row], CLOSED * state.pixel
        error: float = rows.value[row]
        if kind == RIGID_ROW:
            rows.weight[row], allowed = RIGIDITY / rows.free_inv_mass[row], tolerance
        elif kind == ELASTIC_ROW:
            rows.weight[row] = loads.weight[rows.owner[row]]
            error -= loads.stretch[rows.owner[row]]
        elif ROPE_ROW <= kind <= UPPER_ROW and error * rows.size[row] < CLOSED * state.pixel:
            rows.weight[row] = _LIMIT_SHARE * RIGIDITY / rows.free_inv_mass[row]
            error = min(error, 0.0)
        else:
            continue
        rows.target[row] = -error / state.h
        error = abs(error) * rows.size[row]
        widest = max(widest, error) if error > allowed else widest
    return widest
