"""A wavy surface, and the lift and drag that the water under it gives to solids."""

import math

import numpy as np

from verletcli.maths.portable import PI, Floats, Value, acos, clamp, hypot, sin, spread
from verletcli.physics.body import Body, kept
from verletcli.physics.solids import Solid

# Height (pixels), wavenumber (radians a pixel) and rate (radians a second) of each swell.
_SWELLS = ((3.6, 0.017, PI / 2), (1.6, 0.039, -PI))
_COLUMN = 8.0
_RIPPLE_SPEED = 130.0
_RIPPLE_DAMPING = 0.975
_TALLEST_RIPPLE = 22.0
_SLOPE_PUSH = 0.16
_MOST_LIFT = 6.0


class Water(Body):
    """The surface is a row of heights: steady swells, plus the ripples that splashes leave."""

    def __init__(self, width: float, level: float) -> None:
        self.level = level
        self.x = spread(0, width, int(width / _COLUMN) + 1)
        self.y = np.full_like(self.x, level)
        self._ripple = np.zeros_like(self.x)
        self._ripple_speed = np.zeros_like(self.x)
        self._heights: list[float] = self.y.tolist()
        self._pitch = float(self.x[1])

    def swell(self, x: Value, time: float) -> Value:
        (h0, k0, w0), (h1, k1, w1) = _SWELLS
        return sin(x * k0 + time * w0) * h0 + sin(x * k1 + time * w1) * h1

    def step(self, dt: float, time: float, waves: float) -> None:
        ripple = np.concatenate((self._ripple[:1], self._ripple, self._ripple[-1:]))
        bend = (ripple[2:] + ripple[:-2] - 2 * self._ripple) / (self._pitch * self._pitch)
        # The second term levels the water again, since a splash changes its volume.
        self._ripple_speed += (bend * (_RIPPLE_SPEED * _RIPPLE_SPEED) - self._ripple * 9) * dt
        self._ripple_speed *= kept(_RIPPLE_DAMPING, dt)
        self._ripple += self._ripple_speed * dt
        np.clip(self._ripple, -_TALLEST_RIPPLE, _TALLEST_RIPPLE, out=self._ripple)
        self.y = self.level + self.swell(self.x, time) * waves + self._ripple
        self._heights = self.y.tolist()

    def splash(self, x: float, width: float, speed: float) -> None:
        """Dents the surface at `x`, and lifts it on either side."""
        distance = (self.x - x) / width
        bell = np.maximum(1 - distance * distance / 4, 0)
        self._ripple_speed += speed * bell * bell * (1 - 1.75 * distance * distance)

    def height(self, x: float) -> float:
        at = clamp(x / self._pitch, 0.0, len(self._heights) - 1.001)
        left, right = self._heights[int(at) : int(at) + 2]
        return left + (right - left) * (at - int(at))

    def submerged(self, solid: Solid) -> tuple[float, float, float]:
        """The share of it under water, how far right of its centre that lies, and the slope."""
        left, right = (
            self.height(solid.x - solid.bounding_radius),
            self.height(solid.x + solid.bounding_radius),
        )
        level = (left + right) / 4 + self.height(solid.x) / 2
        slope = (right - left) / (2 * solid.bounding_radius)
        depth = (solid.y - level) / hypot(1.0, slope)
        if abs(depth) >= solid.bounding_radius:
            return float(depth > 0), 0.0, slope
        if solid.round:
            return cap_share(depth / solid.bounding_radius), 0.0, slope
        corners = [(x - solid.x, y - level - slope * (x - solid.x)) for x, y in solid.corners()]
        area, lever = _part_below_zero(corners)
        return area / solid.area, lever, slope

    def carry(self, solid: Solid, dt: float, lift: float, drag: float) -> None:
        """`lift` is what a wholly sunken solid of the water's density gets: gravity, normally."""
        share, lever, slope = self.submerged(solid)
        if share:
            rise = lift * min(share / solid.density, _MOST_LIFT) * dt
            keep = 1 - (1 - kept(drag, dt)) * math.sqrt(share)
            solid.vx = (solid.vx + rise * slope * _SLOPE_PUSH) * keep
            solid.vy = solid.vy * keep - rise
            solid.spin = solid.spin * keep - rise * lever * solid.mass / solid.inertia

    def positions(self) -> Floats:
        return np.empty((0, 2))

    def state(self) -> list[Floats]:
        return [self.y, self._ripple, self._ripple_speed]


def cap_share(depth: float) -> float:
    """The share of a unit circle under a line, when its centre is `depth` below the line."""
    return (acos(-depth) + depth * math.sqrt(1 - depth * depth)) / PI


def _part_below_zero(corners: list[tuple[float, float]]) -> tuple[float, float]:
    """The area of a polygon where y > 0, and the x of that part's centroid."""
    part = []
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        if y0 > 0:
            part.append((x0, y0))
        if (y0 > 0) != (y1 > 0):
            part.append((x0 + (x1 - x0) * y0 / (y0 - y1), 0.0))
    area = moment = 0.0
    for (x0, y0), (x1, y1) in zip(part, part[1:] + part[:1], strict=True):
        cross = x0 * y1 - x1 * y0
        area += cross / 2
        moment += (x0 + x1) * cross / 6
    return (area, moment / area) if area > 1e-9 else (0.0, 0.0)
