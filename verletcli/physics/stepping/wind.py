"""The drag of moving air."""

import numpy as np

from verletcli.physics.tables.layout import Layout

# The force on each pixel of width, for each pixel a second of wind.
_AIR = 0.15


def blow(layout: Layout, wind: tuple[float, float], dt: float) -> None:
    nodes, bodies = layout.nodes, layout.bodies
    width = 2 * nodes.radius
    for mesh in layout.meshes:
        # A point stands for a link's length of its mesh.
        if mesh.links:
            width[layout.nodes_of(mesh)] = bodies.size[layout.row_of(mesh)]
    # No more than would bring it to the wind's speed within the step.
    rate = np.minimum(_AIR * width * nodes.inv_mass, 0.5 / dt)
    nodes.push_x[:] += (wind[0] - nodes.vx) * rate
    nodes.push_y[:] += (wind[1] - nodes.vy) * rate
