"""The sparse Cholesky factor by which a mechanism's joints are solved directly.

Each direct row of `Rows` has a weight W, and gives the impulse λ = W (target - J v). The change to
the velocities that satisfies them all at once is then the solution of

    H Δv = Σ Jᵀ W (target - J v),  where H = M + Σ Jᵀ W J = L Lᵀ

A rigid row has a weight a billion times its own effective mass. H is positive definite whatever the
rows are, so redundant joints need no detecting, and contradictory ones meet half-way.

H has a 3 by 3 block for each node, which is its pivot, and one for each two nodes that are joined.
physics/elimination.py chooses their order. A vector has the x, y and angle of node n from row 3 n.

Any other row, such as a contact, is reduced to y = L⁻¹ Jᵀ. Its inverse effective mass through all
the joints is then y · y, and its impulse changes another row's speed by λ y · y'. Only the nodes
from its own to the root of the elimination tree have an entry in y.
"""

from math import sqrt

from verletcli.physics.kernels.tables import (
    GROUND,
    Blocks,
    Doubles,
    Entries,
    Mechanisms,
    Nodes,
    Pivots,
    Rows,
    SolverState,
)

# Factoring


def factorise(state: SolverState, rows: Rows, mechanism: int, last: int) -> None:
    """Builds H from a mechanism's rows before `last`, and replaces it by L."""
    mechanisms, pivots, blocks = state.mechanisms, state.pivots, state.blocks
    first_member, last_member = members_of(mechanisms, mechanism)
    for index in range(first_member, last_member):
        _load_mass(state.nodes, pivots, blocks, pivots.members[index])
    for row in range(mechanisms.first_row[mechanism], last):
        if rows.weight[row] > 0.0:
            _add_outer_product(rows, pivots, blocks, row)
    for index in range(first_member, last_member):
        _eliminate_node(pivots, blocks, pivots.members[index])


def members_of(mechanisms: Mechanisms, mechanism: int) -> tuple[int, int]:
    return mechanisms.first_member[mechanism], mechanisms.first_member[mechanism + 1]


def _load_mass(nodes: Nodes, pivots: Pivots, blocks: Blocks, node: int) -> None:
    """No row acts on what cannot move or cannot turn, so any mass will do for that."""
    mass = 1.0 / nodes.inv_mass[node] if nodes.inv_mass[node] > 0.0 else 1.0
    inertia = 1.0 / nodes.inv_inertia[node] if nodes.inv_inertia[node] > 0.0 else 1.0
    pivots.mass[node], pivots.inertia[node] = mass, inertia
    pivots.xx[node], pivots.yy[node], pivots.tt[node] = mass, mass, inertia
    pivots.yx[node] = pivots.tx[node] = pivots.ty[node] = 0.0
    for at in range(9 * pivots.first_block[node], 9 * pivots.last_block[node]):
        blocks.values[at] = 0.0


def _add_outer_product(rows: Rows, pivots: Pivots, blocks: Blocks, row: int) -> None:
    """H += Jᵀ W J"""
    a, b, weight = rows.a[row], rows.b[row], rows.weight[row]
    ax, ay, at = rows.ax[row], rows.ay[row], rows.at[row]
    bx, by, bt = rows.bx[row], rows.by[row], rows.bt[row]
    _add_to_pivot(pivots, a, ax, ay, at, weight)
    _add_to_pivot(pivots, b, bx, by, bt, weight)
    if a == GROUND or b == GROUND:
        return
    if pivots.rank[b] < pivots.rank[a]:
        a, b, ax, ay, at, bx, by, bt = b, a, bx, by, bt, ax, ay, at
    block = pivots.first_block[a]
    while blocks.later[block] != b:
        block += 1
    _add_times(blocks.values, 9 * block, ax, ay, at, weight * bx)
    _add_times(blocks.values, 9 * block + 3, ax, ay, at, weight * by)
    _add_times(blocks.values, 9 * block + 6, ax, ay, at, weight * bt)


def _add_to_pivot(pivots: Pivots, node: int, x: float, y: float, t: float, weight: float) -> None:
    pivots.xx[node] += weight * x * x
    pivots.yx[node] += weight * y * x
    pivots.yy[node] += weight * y * y
    pivots.tx[node] += weight * t * x
    pivots.ty[node] += weight * t * y
    pivots.tt[node] += weight * t * t


def _eliminate_node(pivots: Pivots, blocks: Blocks, node: int) -> None:
    """Finishes a node's column of L, and takes its outer product from the later columns."""
    _factor_pivot(pivots, node)
    values, first, last = blocks.values, pivots.first_block[node], pivots.last_block[node]
    for line in range(3 * first, 3 * last):
        x, y, t = triple(values, line)
        x, y, t = _divide(pivots, node, x, y, t)
        set_triple(values, line, x, y, t)
    for block in range(first, last):
        later, at = blocks.later[block], 9 * block
        _add_to_pivot(pivots, later, values[at], values[at + 3], values[at + 6], -1.0)
        _add_to_pivot(pivots, later, values[at + 1], values[at + 4], values[at + 7], -1.0)
        _add_to_pivot(pivots, later, values[at + 2], values[at + 5], values[at + 8], -1.0)
        target = pivots.first_block[later]
        for other in range(block + 1, last):
            while blocks.later[target] != blocks.later[other]:
                target += 1
            for line in range(3):
                x, y, t = triple(values, 3 * other + line)
                _subtract_product(values, block, x, y, t, values, 3 * target + line)


def _factor_pivot(pivots: Pivots, node: int) -> None:
    """Factors a 3 by 3 block, and keeps the reciprocals of its diagonal.

    Joints only add to a node's mass, so a pivot below that mass can only be rounding.
    """
    xx = 1.0 / sqrt(max(pivots.xx[node], pivots.mass[node]))
    yx, tx = pivots.yx[node] * xx, pivots.tx[node] * xx
    yy = 1.0 / sqrt(max(pivots.yy[node] - yx * yx, pivots.mass[node]))
    ty = (pivots.ty[node] - tx * yx) * yy
    pivots.tt[node] = 1.0 / sqrt(max(pivots.tt[node] - tx * tx - ty * ty, pivots.inertia[node]))
    pivots.xx[node], pivots.yy[node] = xx, yy
    pivots.yx[node], pivots.tx[node], pivots.ty[node] = yx, tx, ty


# Solving


def substitute_forward(state: SolverState, mechanism: int, vector: Doubles) -> None:
    """vector = L⁻¹ vector"""
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        _forward_node(state.pivots, state.blocks, state.pivots.members[index], vector)


def substitute_back(state: SolverState, mechanism: int, vector: Doubles) -> None:
    """vector = L⁻ᵀ vector"""
    pivots, values = state.pivots, state.blocks.values
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(last - 1, first - 1, -1):
        node = pivots.members[index]
        x, y, t = triple(vector, node)
        for block in range(pivots.first_block[node], pivots.last_block[node]):
            later_x, later_y, later_t = triple(vector, state.blocks.later[block])
            at = 9 * block
            x -= values[at] * later_x + values[at + 3] * later_y + values[at + 6] * later_t
            y -= values[at + 1] * later_x + values[at + 4] * later_y + values[at + 7] * later_t
            t -= values[at + 2] * later_x + values[at + 5] * later_y + values[at + 8] * later_t
        t *= pivots.tt[node]
        y = (y - pivots.ty[node] * t) * pivots.yy[node]
        x = (x - pivots.yx[node] * y - pivots.tx[node] * t) * pivots.xx[node]
        set_triple(vector, node, x, y, t)


def _forward_node(pivots: Pivots, blocks: Blocks, node: int, vector: Doubles) -> None:
    x, y, t = triple(vector, node)
    x, y, t = _divide(pivots, node, x, y, t)
    set_triple(vector, node, x, y, t)
    for block in range(pivots.first_block[node], pivots.last_block[node]):
        _subtract_product(blocks.values, block, x, y, t, vector, blocks.later[block])


def _divide(pivots: Pivots, node: int, x: float, y: float, t: float) -> tuple[float, float, float]:
    """Multiplies by the inverse of a node's factored pivot."""
    x *= pivots.xx[node]
    y = (y - pivots.yx[node] * x) * pivots.yy[node]
    return x, y, (t - pivots.tx[node] * x - pivots.ty[node] * y) * pivots.tt[node]


def _subtract_product(
    values: Doubles, block: int, x: float, y: float, t: float, vector: Doubles, node: int
) -> None:
    """Takes a block times (x, y, t) from a node's part of a vector."""
    at = 9 * block
    first = values[at] * x + values[at + 1] * y + values[at + 2] * t
    second = values[at + 3] * x + values[at + 4] * y + values[at + 5] * t
    third = values[at + 6] * x + values[at + 7] * y + values[at + 8] * t
    _add_times(vector, 3 * node, first, second, third, -1.0)


# Reduced rows


def reduce_row(state: SolverState, rows: Rows, entries: Entries, row: int) -> None:
    """Appends a row's y = L⁻¹ Jᵀ to the entries, and sets its `inv_mass` to y · y."""
    pivots, vector = state.pivots, state.freedoms.scratch
    add_impulse(rows, row, 1.0, vector)
    a, b, c = rows.a[row], rows.b[row], rows.c[row]
    rows.first_entry[row], entry = entries.count, entries.count
    squared: float = 0.0
    # The ground has the last rank, and is every root's parent.
    while a + b + c != GROUND:
        node = a if pivots.rank[a] < pivots.rank[b] else b
        node = c if pivots.rank[c] < pivots.rank[node] else node
        _forward_node(pivots, state.blocks, node, vector)
        x, y, t = triple(vector, node)
        set_triple(vector, node, 0.0, 0.0, 0.0)
        entries.node[entry], entries.x[entry], entries.y[entry], entries.t[entry] = node, x, y, t
        entry += 1
        squared += x * x + y * y + t * t
        parent = pivots.parent[node]
        a = parent if a == node else a
        b = parent if b == node else b
        c = parent if c == node else c
    rows.last_entry[row] = entries.count = entry
    rows.inv_mass[row] = squared


def reduced_speed(rows: Rows, entries: Entries, row: int, vector: Doubles) -> float:
    """y · vector"""
    along_x: float = 0.0
    along_y: float = 0.0
    turning: float = 0.0
    for entry in range(rows.first_entry[row], rows.last_entry[row]):
        x, y, t = triple(vector, entries.node[entry])
        along_x += entries.x[entry] * x
        along_y += entries.y[entry] * y
        turning += entries.t[entry] * t
    return along_x + along_y + turning


def add_reduced_impulse(
    rows: Rows, entries: Entries, row: int, impulse: float, vector: Doubles
) -> None:
    """vector += y λ"""
    for entry in range(rows.first_entry[row], rows.last_entry[row]):
        x, y, t = entries.x[entry], entries.y[entry], entries.t[entry]
        _add_times(vector, 3 * entries.node[entry], x, y, t, impulse)


# Vectors


def row_speed(rows: Rows, row: int, vector: Doubles) -> float:
    """J vector, over the nodes that can move."""
    a, b, c = 3 * rows.a[row], 3 * rows.b[row], 3 * rows.c[row]
    at_a = rows.ax[row] * vector[a] + rows.ay[row] * vector[a + 1] + rows.at[row] * vector[a + 2]
    at_b = rows.bx[row] * vector[b] + rows.by[row] * vector[b + 1] + rows.bt[row] * vector[b + 2]
    return at_a + at_b + (rows.cx[row] * vector[c] + rows.cy[row] * vector[c + 1])


def add_impulse(rows: Rows, row: int, impulse: float, vector: Doubles) -> None:
    """vector += Jᵀ λ"""
    _add_times(vector, 3 * rows.a[row], rows.ax[row], rows.ay[row], rows.at[row], impulse)
    _add_times(vector, 3 * rows.b[row], rows.bx[row], rows.by[row], rows.bt[row], impulse)
    if rows.c[row] != GROUND:
        _add_times(vector, 3 * rows.c[row], rows.cx[row], rows.cy[row], 0.0, impulse)


def clear_vector(state: SolverState, mechanism: int, vector: Doubles) -> None:
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        set_triple(vector, state.pivots.members[index], 0.0, 0.0, 0.0)


def add_vectors(
    state: SolverState, mechanism: int, vector: Doubles, other: Doubles, scale: float, sum_: Doubles
) -> None:
    """sum_ = vector + scale other"""
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = state.pivots.members[index]
        x, y, t = triple(vector, node)
        other_x, other_y, other_t = triple(other, node)
        set_triple(sum_, node, x + scale * other_x, y + scale * other_y, t + scale * other_t)


def mass_product(state: SolverState, mechanism: int, vector: Doubles, other: Doubles) -> float:
    """vectorᵀ M other, over the nodes that have a joint."""
    nodes, pivots = state.nodes, state.pivots
    product: float = 0.0
    first, last = members_of(state.mechanisms, mechanism)
    for index in range(first, last):
        node = pivots.members[index]
        if pivots.is_jointed[node] and nodes.inv_mass[node] > 0.0:
            x, y, t = triple(vector, node)
            other_x, other_y, other_t = triple(other, node)
            product += (x * other_x + y * other_y) * pivots.mass[node]
            product += t * other_t * pivots.inertia[node]
    return product


def triple(vector: Doubles, node: int) -> tuple[float, float, float]:
    return vector[3 * node], vector[3 * node + 1], vector[3 * node + 2]


def set_triple(vector: Doubles, node: int, x: float, y: float, t: float) -> None:
    vector[3 * node], vector[3 * node + 1], vector[3 * node + 2] = x, y, t


def _add_times(vector: Doubles, at: int, x: float, y: float, t: float, scale: float) -> None:
    vector[at] += x * scale
    vector[at + 1] += y * scale
    vector[at + 2] += t * scale
