"""A liquid of free particles, after Clavet, Beaudoin and Poulin's double density relaxation."""

import math
from collections.abc import Callable

import numpy as np

from verletcli.maths.portable import Floats, hypot
from verletcli.physics.body import Body, kept
from verletcli.physics.neighbours import close_pairs, count_clusters

REST_DENSITY = 5.5
# With the kernel 1 - r/h, that density is reached at about this many particles to h squared.
PACKING = 6.4

# Squared speeds, in pixels a second: divided by the smoothing, they are accelerations.
_PRESSURE = 9000.0
_NEAR_PRESSURE = 42000.0
# The stiffness above is stable while a substep is no longer than smoothing / this.
_STABLE_SPEED = 2300.0
_VISCOSITY = 420.0
_TOP_SPEED = 900.0


class Fluid(Body):
    def __init__(self, points: Floats, smoothing: float, size: tuple[float, float]) -> None:
        self._now = points.T.copy()
        self.velocity = np.zeros_like(self._now)
        self.smoothing = smoothing
        self._walls = np.array(size, dtype=np.float64)[:, None] - smoothing * 0.4

    def step(
        self,
        dt: float,
        damping: float,
        viscosity: float,
        tension: float,
        push: Callable[[Floats, Floats], Floats],
    ) -> None:
        """`push` takes (2, particle) positions and velocities, and gives accelerations."""
        substeps = math.ceil(dt * _STABLE_SPEED / self.smoothing)
        interval = dt / substeps
        now = self._now
        for _ in range(substeps):
            before = now.copy()
            velocity = self.velocity * kept(damping, interval) + push(now, self.velocity) * interval
            np.minimum(np.maximum(velocity, -_TOP_SPEED, out=velocity), _TOP_SPEED, out=velocity)
            now += velocity * interval
            self._relax(velocity, interval, viscosity, tension)
            np.minimum(np.maximum(now, self.smoothing * 0.4, out=now), self._walls, out=now)
            self.velocity = (now - before) / interval

    def clusters(self) -> int:
        x, y = self._now
        return count_clusters(len(x), *close_pairs(x, y, self.smoothing * 0.8))

    def positions(self) -> Floats:
        return self._now.T

    def state(self) -> list[Floats]:
        return [self._now, self.velocity]

    def _relax(self, velocity: Floats, interval: float, viscosity: float, tension: float) -> None:
        x, y = self._now
        count = len(x)
        a, b = close_pairs(x, y, self.smoothing)

        def each_gets(amount: Floats) -> Floats:
            return np.add(np.bincount(a, amount, count), np.bincount(b, amount, count), dtype="f8")

        dx, dy = x.take(b) - x.take(a), y.take(b) - y.take(a)
        distance = hypot(dx, dy)
        if not distance.all():
            # Coincident particles have no direction between them, so they are lent one.
            same = distance == 0
            dx[same], dy[same], distance[same] = 0.6e-6, 0.8e-6 - a[same] % 2 * 1.6e-6, 1e-6
        weight = 1 - distance / self.smoothing
        sharp = weight * weight
        excess = each_gets(weight) - REST_DENSITY
        # Too few neighbours makes a particle pull them in: that is the surface tension.
        pressure = np.where(excess < 0, excess * tension, excess) * _PRESSURE
        crowding = each_gets(sharp * weight) * _NEAR_PRESSURE
        repulsion = (pressure.take(a) + pressure.take(b)) * weight
        repulsion += (crowding.take(a) + crowding.take(b)) * sharp
        repulsion *= interval * interval / self.smoothing / distance
        drag = weight * (viscosity * _VISCOSITY * interval * interval / self.smoothing)
        for axis, offset, speed in ((x, dx, velocity[0]), (y, dy, velocity[1])):
            shove = offset * repulsion + (speed.take(a) - speed.take(b)) * drag
            axis += np.bincount(b, shove, count) - np.bincount(a, shove, count)
