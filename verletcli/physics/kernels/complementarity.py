"""Solves a mechanism's bounded rows: its contacts, friction, limits, ropes, motors and dampers.

Each has been reduced through the joints (cholesky.py), so its impulse moves the whole mechanism,
and the joints hold however early this stops. With the response z = Σ y λ, a row's residual is

    r = offset + y · z + softness λ

and each row must end with r = 0, or with λ at the bound that r pushes it against. That is the least
of a convex quadratic within the bounds, except that friction's bounds follow the normal impulses.

Passes of projected Gauss-Seidel find which rows are at their bounds. They would take thousands to
hand a heavy load through a light body, so conjugate gradients then solve the rest, in at most a
step for each row. The two take turns, as in Morales, Nocedal and Smelyanskiy's method (2008).
"""

from math import sqrt

from verletcli.physics.kernels.cholesky import (
    add_reduced_impulse,
    add_vectors,
    clear_vector,
    reduced_speed,
)
from verletcli.physics.kernels.tables import (
    ACROSS_A_PULL,
    HUGE,
    Doubles,
    Entries,
    Rows,
    SolverState,
)

# In pixels a second. It has converged when no row's speed is wrong by more.
_SOLVED = 1e-4
# It may visit this many rows in all, but always has a few passes.
_MAX_VISITS, _MIN_PASSES = 20_000.0, 10
_PASSES_A_ROUND = 3
# After this many rounds, friction's bounds follow the normal impulses ever more slowly. In a wedge
# the two could otherwise chase each other for ever.
_HASTY_ROUNDS = 4.0


def solve_bounded(state: SolverState, rows: Rows, mechanism: int, first: int, last: int) -> None:
    """Solves the rows that `rows.bounded` lists from `first` to `last`, from their impulses so far.

    The response must match those impulses, and is kept so.
    """
    entries, response = state.entries, state.freedoms.response
    passes: int = max(int(_MAX_VISITS / max(last - first, 1)), _MIN_PASSES)
    # Passes would load redundant supports in the order of their rows, where this loads them evenly.
    if passes > 4 * (last - first):
        passes -= 2 * _solve_free_rows(state, rows, mechanism, first, last, passes >> 2)
    rounds = 0.0
    while True:
        rounds += 1.0
        pace = min(_HASTY_ROUNDS / rounds, 1.0)
        for _ in range(_PASSES_A_ROUND):
            if _projected_pass(rows, entries, first, last, response, pace) < _SOLVED * rows.pixel:
                return
        passes -= _PASSES_A_ROUND
        if passes < 2 * _PASSES_A_ROUND:
            return
        # A step of theirs visits each row twice.
        steps = (passes - _PASSES_A_ROUND) >> 1
        passes -= 2 * _solve_free_rows(state, rows, mechanism, first, last, steps)


def start_from_old_impulses(
    state: SolverState, rows: Rows, mechanism: int, first: int, last: int
) -> None:
    """Sets the response from the rows' impulses, scaled down if they now overshoot.

    So even an unfinished solve leaves no more energy than none.
    """
    response, probe = state.freedoms.response, state.freedoms.probe
    clear_vector(state, mechanism, response)
    slope: float = 0.0
    for index in range(first, last):
        row = rows.bounded[index]
        _bound_friction(rows, row, 1.0)
        rows.impulse[row] = min(max(rows.impulse[row], rows.lower[row]), rows.upper[row])
        rows.search[row] = rows.impulse[row]
        slope += rows.impulse[row] * rows.offset[row]
        rows.free[index] = row
    curvature = _probe_search(state, rows, mechanism, first, last)
    is_useful: bool = slope + 0.5 * curvature <= 0.0
    scale = 1.0 if is_useful else max(-slope / curvature, 0.0) if curvature > 0.0 else 0.0
    for index in range(first, last):
        rows.impulse[rows.bounded[index]] *= scale
    add_vectors(state, mechanism, response, probe, scale, response)


def residual(rows: Rows, entries: Entries, row: int, response: Doubles) -> float:
    soft = rows.softness[row] * rows.impulse[row]
    return rows.offset[row] + reduced_speed(rows, entries, row, response) + soft


def _bound_friction(rows: Rows, row: int, pace: float) -> None:
    """Moves a row of friction's bounds that share of the way to Coulomb's.

    It comes just after its contact's one or two normal rows. The row across the pointer's pull is
    alike: it has the force that the row before it leaves over.
    """
    if rows.normals[row] == ACROSS_A_PULL:
        most, used = rows.upper[row - 1], rows.impulse[row - 1]
        rows.upper[row] = sqrt(max(most * most - used * used, 0.0))
        rows.lower[row] = -rows.upper[row]
    elif rows.normals[row]:
        pressing = rows.impulse[row - 1] + (
            rows.impulse[row - 2] if rows.normals[row] == 2 else 0.0
        )
        most = rows.friction[row] * pressing
        most = most if pace == 1.0 else rows.upper[row] + (most - rows.upper[row]) * pace
        rows.lower[row], rows.upper[row] = -most, most


def _projected_pass(
    rows: Rows, entries: Entries, first: int, last: int, response: Doubles, pace: float
) -> float:
    """One Gauss-Seidel pass. Returns the most that it changed any row's speed."""
    most: float = 0.0
    for index in range(first, last):
        row = rows.bounded[index]
        _bound_friction(rows, row, pace)
        old, lower, upper = rows.impulse[row], rows.lower[row], rows.upper[row]
        if lower == old == upper:
            continue
        inv_mass = rows.inv_mass[row] + rows.softness[row]
        new = min(max(old - residual(rows, entries, row, response) / inv_mass, lower), upper)
        if new != old:
            rows.impulse[row] = new
            add_reduced_impulse(rows, entries, row, new - old, response)
            most = max(most, abs(new - old) * inv_mass * rows.size[row])
    return most


def _solve_free_rows(
    state: SolverState, rows: Rows, mechanism: int, first: int, last: int, steps: int
) -> int:
    """Conjugate gradients over the rows that are not held at a bound. Returns its steps.

    A row that reaches a bound stays there, and the search starts afresh without it.
    """
    response, probe = state.freedoms.response, state.freedoms.probe
    last = _list_free_rows(rows, state.entries, first, last, response)
    last_size: float = 0.0
    taken = 1
    while taken < min(steps, 2 * (last - first) + 4):
        size = _turn_search(rows, first, last, last_size)
        curvature = _probe_search(state, rows, mechanism, first, last) if size > 0.0 else 0.0
        if curvature <= 0.0:
            break
        length, blocked = _step_length(rows, first, last, size / curvature)
        for index in range(first, last):
            row = rows.free[index]
            impulse = rows.impulse[row] + length * rows.search[row]
            rows.impulse[row] = min(max(impulse, rows.lower[row]), rows.upper[row])
            rows.residual[row] += length * rows.slope[row]
        add_vectors(state, mechanism, response, probe, length, response)
        last_size = size
        if blocked < last:
            last, last_size = last - 1, 0.0
            rows.free[blocked] = rows.free[last]
        taken += 1
    return taken


def _list_free_rows(rows: Rows, entries: Entries, first: int, last: int, response: Doubles) -> int:
    """Lists them in `rows.free`, with their residuals. Returns the end of that list."""
    end = first
    for index in range(first, last):
        row = rows.bounded[index]
        impulse = rows.impulse[row]
        is_free: bool = rows.lower[row] < impulse < rows.upper[row]
        if is_free or (impulse == 0.0 and rows.upper[row] == HUGE):
            rows.residual[row] = residual(rows, entries, row, response)
            is_free = is_free or rows.residual[row] * rows.size[row] < -_SOLVED * rows.pixel
        if is_free:
            rows.free[end] = row
            end += 1
    return end


def _turn_search(rows: Rows, first: int, last: int, last_size: float) -> float:
    """Sets the next direction, with each row's own effective mass as the preconditioner.

    Returns the size of the residuals, or 0 if they are solved.
    """
    size: float = 0.0
    worst: float = 0.0
    for index in range(first, last):
        row = rows.free[index]
        rows.slope[row] = rows.residual[row] / (rows.inv_mass[row] + rows.softness[row])
        size += rows.slope[row] * rows.residual[row]
        worst = max(worst, abs(rows.residual[row]) * rows.size[row])
    kept = size / last_size if last_size > 0.0 else 0.0
    for index in range(first, last):
        row = rows.free[index]
        rows.search[row] = kept * rows.search[row] - rows.slope[row]
    return size if 2.0 * worst > _SOLVED * rows.pixel else 0.0


def _probe_search(state: SolverState, rows: Rows, mechanism: int, first: int, last: int) -> float:
    """Sets the probe to the direction's response, and the free rows' slopes along it.

    Returns the quadratic's curvature in that direction.
    """
    entries, probe = state.entries, state.freedoms.probe
    clear_vector(state, mechanism, probe)
    for index in range(first, last):
        row = rows.free[index]
        if rows.search[row] != 0.0:
            add_reduced_impulse(rows, entries, row, rows.search[row], probe)
    curvature: float = 0.0
    for index in range(first, last):
        row = rows.free[index]
        soft = rows.softness[row] * rows.search[row]
        rows.slope[row] = reduced_speed(rows, entries, row, probe) + soft
        curvature += rows.slope[row] * rows.search[row]
    return curvature


def _step_length(rows: Rows, first: int, last: int, length: float) -> tuple[float, int]:
    """Shortens a step to the first bound. Returns it, and that row's index or else `last`."""
    blocked = last
    for index in range(first, last):
        row = rows.free[index]
        search = rows.search[row]
        room = (rows.upper[row] if search > 0.0 else rows.lower[row]) - rows.impulse[row]
        if abs(room) < length * abs(search):
            length, blocked = abs(room / search), index
    return length, blocked
