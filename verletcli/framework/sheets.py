"""What the hanging sheets share."""

import numpy as np

from verletcli.framework.board import Handles
from verletcli.physics.builders import substeps_to_hold
from verletcli.physics.mesh import Mesh


class Hanging:
    """Hangs a grid by its top row."""

    def __init__(self, mesh: Mesh, gravity: float, passes: int, dt: float) -> None:
        self._rows, cols = mesh.points.shape[:2]
        self._drop = float(mesh.points[-1, 0, 1] - mesh.points[0, 0, 1])
        mesh.pin(np.arange(cols))
        # It starts with the stretch that its weight will give it, so that it does not bounce.
        interval = dt / self.substeps(gravity, passes, dt)
        load = np.arange(self._rows - 1, 0, -1.0) * (gravity * interval * interval / passes)
        mesh.points[1:, :, 1] += load.cumsum()[:, None]
        mesh.velocities = (0, 0)

    def substeps(self, gravity: float, passes: int, dt: float) -> int:
        return substeps_to_hold(self._rows, self._drop, gravity, passes, dt)


def sheet_handles(mesh: Mesh) -> Handles:
    grid = mesh.points
    row, col = grid.shape[0] // 2, grid.shape[1] // 2
    return {
        "centre": grid[row, col],
        "left": grid[row, 0],
        "right": grid[row, -1],
        "hem": grid[-1, col],
        "bottom-left": grid[-1, 0],
        "bottom-right": grid[-1, -1],
    }
