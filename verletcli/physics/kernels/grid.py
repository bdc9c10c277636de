"""A spatial hash: square cells that wrap around, each listing the boxes that reach it."""

from verletcli.physics.kernels.shapes import rounded_down
from verletcli.physics.kernels.tables import Grid, Targets


def cell_number(grid: Grid, coordinate: float) -> int:
    """Before it wraps around. Written so that no coordinate, not even NaN, can overflow it."""
    scaled = coordinate * grid.cells_a_pixel
    if -1e9 < scaled < 1e9:
        return rounded_down(scaled)
    return 1_000_000_000 if scaled > 0.0 else -1_000_000_000


def cell_index(grid: Grid, column: int, row: int) -> int:
    return (row & (grid.side - 1)) * grid.side + (column & (grid.side - 1))


def size_cells(grid: Grid, targets: Targets) -> None:
    """By the harmonic mean of the boxes, which a few large floors do not sway."""
    inverses = 0.0
    for row in range(targets.count):
        width = targets.right[row] - targets.left[row]
        inverses += 1.0 / max(width, targets.bottom[row] - targets.top[row], 1.0)
    grid.cells_a_pixel = 0.7 * inverses / max(targets.count, 1)


def cells_of(grid: Grid, low: float, high: float) -> tuple[int, int]:
    """The first cell, and the one after the last. None comes twice, however wide the span."""
    first = cell_number(grid, low)
    return first, min(cell_number(grid, high) + 1, first + grid.side)


def fill_grid(grid: Grid, targets: Targets) -> bool:
    """A counting sort, which leaves each cell's targets in rising order."""
    cells = grid.side * grid.side
    for cell in range(cells + 1):
        grid.first_entry[cell] = 0
    for target in range(targets.count):
        _enter(grid, targets, target, False)
    grid.count = 0
    for cell in range(cells + 1):
        grid.count += grid.first_entry[cell]
        if grid.count > grid.capacity:
            grid.count += grid.capacity
            return False
        grid.first_entry[cell] = grid.count
    for target in range(targets.count - 1, -1, -1):
        _enter(grid, targets, target, True)
    return True


def _enter(grid: Grid, targets: Targets, target: int, is_counted: bool) -> None:
    first_column, last_column = cells_of(grid, targets.left[target], targets.right[target])
    first_row, last_row = cells_of(grid, targets.top[target], targets.bottom[target])
    for row in range(first_row, last_row):
        for column in range(first_column, last_column):
            cell = cell_index(grid, column, row)
            if is_counted:
                grid.first_entry[cell] -= 1
                grid.entries[grid.first_entry[cell]] = target
            else:
                grid.first_entry[cell] += 1


def overlaps(
    targets: Targets, target: int, left: float, top: float, right: float, bottom: float
) -> bool:
    across = min(right, targets.right[target]) - max(left, targets.left[target])
    return min(across, min(bottom, targets.bottom[target]) - max(top, targets.top[target])) >= 0.0
