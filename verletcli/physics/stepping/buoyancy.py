"""The lift and drag of water, which are added to the pushes on whatever is in it.

They are taken as they will be in mid-step, so that they add no energy.
"""

import math

import numpy as np

from verletcli.maths.portable import Floats
from verletcli.physics.bodies.body import kept
from verletcli.physics.bodies.fluid import Fluid
from verletcli.physics.bodies.mesh import Mesh, full_area_of
from verletcli.physics.bodies.solids import geometry_of, is_immovable
from verletcli.physics.bodies.water import Water, heights_near, immersion
from verletcli.physics.checking import number
from verletcli.physics.stepping.readings import Hit, Member
from verletcli.physics.tables.layout import Layout

_SLOPE_PUSH = 0.16
_MOST_LIFT = 6.0
# A point goes from dry to sunken over at least this depth, so that a light rope does not chatter.
_SHALLOWEST = 12.0


def add_buoyancy(layout: Layout, water: Water, gravity: float, dt: float) -> list[Hit]:
    """Returns each body that is in the water, as the hit that it is if it has just come."""
    wet = []
    nodes, lift = layout.nodes.raw, gravity * number(water.strength, "strength", 0)
    slowing = (1 - kept(number(water.drag, "drag", 0, 1), dt)) / dt
    for row, solid in enumerate(layout.solids, start=1):
        share, lever, slope = immersion(water, solid, dt / 2)
        if share > 0 and not is_immovable(solid):
            wet.append(_entry(solid, water, solid.x, solid.vy, dt))
            rise = lift * min(share * geometry_of(solid).area / solid.mass, _MOST_LIFT)
            drag = slowing * math.sqrt(share)
            nodes.push_x[row] += rise * slope * _SLOPE_PUSH - drag * solid.vx
            nodes.push_y[row] -= rise + drag * solid.vy
            nodes.push_spin[row] -= rise * lever * solid.mass / solid.inertia + drag * solid.spin
    for body in layout.soft:
        shares = _lift_points(layout, water, body, lift, slowing, dt)
        if shares.any():
            deepest = layout.nodes_of(body).start + int(shares.argmax())
            wet.append(_entry(body, water, nodes.x[deepest], nodes.vy[deepest], dt))
    return wet


def _entry(body: Member, water: Water, x: float, vy: float, dt: float) -> Hit:
    return Hit(body, water, x, water.height(x), max(vy, 0.0), 0.0, dt / 2)


def _lift_points(
    layout: Layout, water: Water, body: Mesh | Fluid, lift: float, slowing: float, dt: float
) -> Floats:
    """Returns the share of each that is under water."""
    nodes, rows = layout.nodes, layout.nodes_of(body)
    width = 2 * nodes.radius[rows]
    if isinstance(body, Fluid):
        area = np.full_like(width, body.spacing * body.spacing)
    elif body.pressure:
        area = np.full_like(width, abs(full_area_of(body)) / len(width))
    else:
        area = width * (layout.bodies.size[layout.row_of(body)] if body.links else width)
    depth = nodes.y[rows] + nodes.vy[rows] * (dt / 2) - heights_near(water, nodes.x[rows])
    share: Floats = np.clip(depth / np.maximum(width, _SHALLOWEST) + 0.5, 0, 1)
    rise = lift * share * np.minimum(area * nodes.inv_mass[rows], _MOST_LIFT)
    nodes.push_x[rows] -= slowing * np.sqrt(share) * nodes.vx[rows]
    nodes.push_y[rows] -= rise + slowing * np.sqrt(share) * nodes.vy[rows]
    return share
