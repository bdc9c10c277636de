"""The pointer's hold on a body: a mouse joint, or a direct move of a mesh's or a fluid's points."""

import math
from abc import ABC, abstractmethod

import numpy as np

from verletcli.maths.geometry import pairs
from verletcli.maths.portable import hypot
from verletcli.physics.body import Spot, kept
from verletcli.physics.fluid import Fluid
from verletcli.physics.kernels.tables import MOUSE, UNUSED
from verletcli.physics.layout import Layout
from verletcli.physics.mesh import Mesh, Scheme, scheme_of
from verletcli.physics.solid import Solid

# In pixels a second squared. A hand is gentler with what is tied, or it would pull joints apart.
_FREE_PULL, _TIED_PULL = 60_000.0, 9000.0
_FASTEST, _FASTEST_TIED = 2400.0, 600.0
_HELD_SPIN_DAMPING = 0.8
_STIR_RADIUS = 30.0


class Grip(ABC):
    """A way of making a held body follow the pointer."""

    # The share of its speed that a body keeps each 1/60 s while it follows under reduced motion.
    follow_damping = 0.0

    def __init__(self, body: Solid | Mesh | Fluid, x: float, y: float) -> None:
        self.body, self._x, self._y = body, x, y
        # Whether what it holds has yet to catch up with it.
        self.is_ahead = False

    def move(self, x: float, y: float) -> None:
        self.is_ahead |= (x, y) != (self._x, self._y)
        self._x, self._y = x, y

    @abstractmethod
    def steer(self, layout: Layout, dt: float) -> None:
        """Sets what it holds on its way to where the hand will be `dt` from now."""

    def let_go(self, vx: float, vy: float, layout: Layout) -> None:  # noqa: B027
        """Throws what it holds."""


def take_hold(body: Solid | Mesh | Fluid, x: float, y: float, is_tied: bool) -> Grip:
    if isinstance(body, Fluid):
        return _Stir(body, x, y)
    if isinstance(body, Solid):
        # A free solid is carried level, and one that is tied is pulled where it was pressed.
        return _Pull(body, x, y, body.at(x, y) if is_tied else Spot(body), is_tied)
    if scheme_of(body) is Scheme.SHAKE and body.tear is None:
        return _Pull(body, x, y, body.at(body._nearest_point(x, y)), True)
    return _Carry(body, x, y)


class _Pull(Grip):
    """A mouse joint. Its force is limited, so that other bodies and taut links can stop it."""

    follow_damping = 0.75

    def __init__(self, body: Solid | Mesh, x: float, y: float, spot: Spot, is_tied: bool) -> None:
        super().__init__(body, x, y)
        self._spot, self._is_tied, self._last_place = spot, is_tied, (math.inf, math.inf)
        held_x, held_y = spot.place()
        self._offset = held_x - x, held_y - y

    def steer(self, layout: Layout, dt: float) -> None:
        row, joints, (x, y) = layout.row_of(self.body), layout.joints, self._spot.place()
        own = layout.bodies.mass[row]
        tied = max(layout.islands.mass[layout.bodies.island[row]], own) if self._is_tied else own
        is_loose = isinstance(self.body, Mesh) or not self._is_tied
        force = max(_TIED_PULL * tied, _FREE_PULL * own * is_loose) * layout.pixel
        dx, dy = self._x + self._offset[0] - x, self._y + self._offset[1] - y
        distance = hypot(dx, dy) or 1e-9
        # No faster than it could stop from, so that it does not overshoot.
        speed = min(
            distance / dt,
            (_FASTEST if is_loose else _FASTEST_TIED) * layout.pixel,
            math.sqrt(force / max(tied, 1e-30) * distance),
        )
        layout.raw.pointer_vx, layout.raw.pointer_vy = dx / distance * speed, dy / distance * speed
        joints.kind[0], joints.b[0], joints.strength[0] = MOUSE, layout.node_at(self._spot), force
        joints.local_bx[0], joints.local_by[0] = self._spot.x, self._spot.y
        if not self._is_tied:
            layout.nodes.spin[row] *= kept(_HELD_SPIN_DAMPING, dt)
        has_come = hypot(x - self._last_place[0], y - self._last_place[1]) < 0.05 * layout.pixel
        self.is_ahead, self._last_place = not has_come, (x, y)

    def let_go(self, vx: float, vy: float, layout: Layout) -> None:
        layout.joints.kind[0] = UNUSED
        if isinstance(self.body, Solid) and not self._is_tied:
            self.body.vx, self.body.vy = vx, vy


class _Carry(Grip):
    """A grip that puts a mesh's points at the pointer however far that stretches it."""

    def __init__(self, mesh: Mesh, x: float, y: float) -> None:
        super().__init__(mesh, x, y)
        self._mesh = mesh
        mesh._take_hold(x, y)

    def steer(self, layout: Layout, dt: float) -> None:
        mesh, nodes = self._mesh, layout.nodes
        mesh._hold.hand = pairs(self._x, self._y)[:, None]
        mesh._hold.tighten(math.inf if layout.raw.follows_pointer else dt)
        points = mesh._masses.held
        held, goals = points + layout.nodes_of(mesh).start, mesh._hold.goals()
        if layout.walls:
            low, high = np.reshape(layout.walls, (2, 2, 1))
            goals = np.minimum(
                np.maximum(goals, low + nodes.radius[held]), high - nodes.radius[held]
            )
        nodes.vx[held], nodes.vy[held] = (goals - mesh._motion.now[:, points]) / dt
        self.is_ahead = False

    def let_go(self, vx: float, vy: float, layout: Layout) -> None:
        self._mesh._let_go(vx, vy)


class _Stir(Grip):
    """A grip that gives the pointer's velocity to the particles around it."""

    follow_damping = 0.75

    def __init__(self, fluid: Fluid, x: float, y: float) -> None:
        super().__init__(fluid, x, y)
        self._fluid, self._last_place = fluid, (x, y)

    def steer(self, layout: Layout, dt: float) -> None:
        (x, y), self._last_place = self._last_place, (self._x, self._y)
        now = self._fluid._motion.now
        is_near = hypot(now[0] - x, now[1] - y) < _STIR_RADIUS * layout.pixel
        near = np.flatnonzero(is_near) + layout.nodes_of(self._fluid).start
        layout.nodes.vx[near], layout.nodes.vy[near] = (self._x - x) / dt, (self._y - y) / dt
        self.is_ahead = False
