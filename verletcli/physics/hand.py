"""The pointer's hold on a body in a scene."""

import math

import numpy as np

from verletcli.maths.portable import clamp, hypot
from verletcli.physics.body import kept
from verletcli.physics.fluid import Fluid
from verletcli.physics.kernels.tables import HAND, HUGE, UNUSED
from verletcli.physics.layout import Layout, Walls
from verletcli.physics.mesh import Mesh
from verletcli.physics.solids import Solid

# In pixels a second squared. A hand is gentler with what is tied, or it would pull joints apart.
_FREE_PULL, _TIED_PULL = 60_000.0, 9000.0
_FASTEST = 2400.0
_HELD_SPIN_DAMPING = 0.8
_STIR_RADIUS = 30.0


class Hand:
    """A held solid heads for the hand but keeps its mass, so others can stop it.

    A free one is carried level, and one that is tied is pulled by the spot that was pressed.
    """

    def __init__(self, body: Solid | Mesh | Fluid, x: float, y: float, is_tied: bool) -> None:
        self.body, self._is_tied = body, is_tied
        self._x, self._y = x, y
        self.has_moved = False
        if isinstance(body, Solid):
            self._spot = body.at(x, y) if is_tied else body.at(body.x, body.y)
            held_x, held_y = self._spot.place()
            self._offset = held_x - x, held_y - y
        else:
            self._stirred_from = x, y
            body.hold(x, y)

    def move(self, x: float, y: float) -> None:
        self.has_moved |= (x, y) != (self._x, self._y)
        self._x, self._y = x, y
        if isinstance(self.body, Mesh):
            self.body.drag(x, y)

    def let_go(self, vx: float, vy: float, layout: Layout | None) -> None:
        if layout:
            layout.joints.kind[0] = UNUSED
        if not isinstance(self.body, Solid):
            self.body.let_go(vx, vy)
        elif not self._is_tied:
            self.body.vx, self.body.vy = vx, vy

    def steer(self, layout: Layout, dt: float, walls: Walls | None, at_once: bool) -> None:
        """Sets what it holds on its way to where the hand will be `dt` from now."""
        body = self.body
        layout.bodies.still_for[layout.number[id(body)]] = 0.0
        if isinstance(body, Solid):
            self._steer_solid(body, layout, dt, at_once)
        elif isinstance(body, Mesh):
            body._tighten_grip(1e3 if at_once else dt)
            held, goals = body._held + layout.nodes_of(body).start, body._held_goals()
            if walls:
                inset = layout.nodes.radius[held]
                low, high = np.reshape(walls, (2, 2, 1))
                goals = np.minimum(np.maximum(goals, low + inset), high - inset)
            layout.nodes.vx[held], layout.nodes.vy[held] = (goals - body._now[:, body._held]) / dt
        else:
            (x, y), self._stirred_from = self._stirred_from, (self._x, self._y)
            near = hypot(body._now[0] - x, body._now[1] - y) < _STIR_RADIUS
            stirred = np.flatnonzero(near) + layout.nodes_of(body).start
            layout.nodes.vx[stirred], layout.nodes.vy[stirred] = (
                (self._x - x) / dt,
                (self._y - y) / dt,
            )
        self.has_moved = False

    def _steer_solid(self, solid: Solid, layout: Layout, dt: float, at_once: bool) -> None:
        x, y = self._spot.place()
        dx, dy = self._x + self._offset[0] - x, self._y + self._offset[1] - y
        distance, pull = hypot(dx, dy) or 1e-9, _TIED_PULL if self._is_tied else _FREE_PULL
        # No faster than it could stop from, so that it does not overshoot.
        speed = min(distance / dt, _FASTEST, HUGE if at_once else math.sqrt(pull * distance))
        layout.raw.hand_vx, layout.raw.hand_vy = dx / distance * speed, dy / distance * speed
        row, joints = layout.number[id(solid)], layout.joints
        joints.kind[0], joints.b[0] = HAND, row
        joints.local_bx[0], joints.local_by[0] = self._spot.x, self._spot.y
        load = layout.raw.islands.mass[layout.bodies.island[row]] if self._is_tied else 0.0
        joints.strength[0] = pull * clamp(
            load, layout.bodies.mass[row], 5 * layout.bodies.mass[row]
        )
        if not self._is_tied:
            layout.nodes.spin[row] *= kept(_HELD_SPIN_DAMPING, dt)
