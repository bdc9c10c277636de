"""Hangs a sheet so that it starts at rest."""

import numpy as np

from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.storage import USUAL_PASSES


def hang(scene: Scene, sheet: Mesh, dt: float) -> None:
    """Pins a grid's top row, and gives it the sag that its weight will, so that it does not bounce.

    Args:
        scene: The scene that it is in.
        sheet: The grid.
        dt: The step that the scene will take, on which the sag depends.
    """
    if not isinstance(sheet, Mesh) or sheet.points.ndim != 3:
        raise ValueError("hang() needs a grid; to hang a chain, pin its end with chain.pin(0)")
    rows, cols = sheet.points.shape[:2]
    sheet.pin(np.arange(cols))
    interval, passes = dt / scene.substeps(dt), sheet.passes or USUAL_PASSES
    # Each link carries the points below it, and its passes share out what they fall in a substep.
    stretch = np.arange(rows - 1, 0, -1.0) * (
        scene._gravity_vector()[1] * interval * interval / passes
    )
    sheet.points[1:, :, 1] += stretch.cumsum()[:, None]
    sheet.velocities = (0, 0)
