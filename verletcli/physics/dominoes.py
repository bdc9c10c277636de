"""A row of pieces that each tip about their bottom right edge, by angular Verlet."""

import math

import numpy as np

from verletcli.maths.geometry import pairs
from verletcli.maths.portable import PI, Floats, acos, atan2, clamp, cos, hypot, sin
from verletcli.physics.body import Body, kept

FLAT = 1.485
# Radians a second that a piece is given to start the run, under reduced motion.
START_SPIN = 3.0

# The article's two moments, as shares of gravity, and the head start of the toppling one.
_RESTORING = 2600 / 2200
_TOPPLE_LEAD = 0.18
_TOP_SPIN = 16.0
_PASSES = 3
# The row sleeps once no piece has turned faster than this for this long.
_STILL_SPIN, _STILL_TIME = 0.05, 0.05


class Row(Body):
    """Angles are clockwise from upright. `pivots` are along the floor, from the left."""

    def __init__(self, pivots: list[float], floor: float, thickness: float, height: float) -> None:
        self.pivots, self.floor, self.thickness, self.height = pivots, floor, thickness, height
        self.critical = atan2(thickness / 2, height / 2)
        self.angles = [0.0] * len(pivots)
        self.held: int | None = None
        self._before = self.angles.copy()
        self._interval = 1 / 60
        self._still_for = _STILL_TIME
        self._grip = self._aim = 0.0

    def step(self, dt: float, gravity: float, damping: float) -> None:
        if self.held is None and self._still_for >= _STILL_TIME:
            return
        moment = gravity / (self.height / 2)
        substeps = math.ceil(dt * max(100.0, 12 * math.sqrt(moment)))
        interval = dt / substeps
        keep = kept(damping, interval)
        most = _TOP_SPIN * interval
        start = self.angles.copy()
        for left in range(substeps, 0, -1):
            angles, before = self.angles, self._before
            self._before = angles.copy()
            for piece, angle in enumerate(angles):
                if piece == self.held:
                    turn = (self._aim - angle) / left
                else:
                    turn = (angle - before[piece]) * keep * (interval / self._interval)
                    turn += self._weight(angle) * moment * interval * interval
                angles[piece] = clamp(angle + clamp(turn, -most, most), 0.0, FLAT)
            self._interval = interval
            self._resolve_contacts()
        turned = max(abs(now - then) for now, then in zip(self.angles, start, strict=True))
        self._still_for = self._still_for + dt if turned < _STILL_SPIN * dt else 0.0
        if self._still_for >= _STILL_TIME:
            self._before = self.angles.copy()

    def set_spin(self, piece: int, spin: float) -> None:
        self._before[piece] = self.angles[piece] - spin * self._interval
        self._still_for = 0.0

    def place(self, across: Floats, up: Floats) -> Floats:
        """(piece, point, 2) in the field, for points given from a standing piece's pivot."""
        angles = np.array(self.angles)[:, None]
        c, s = cos(angles), sin(angles)
        x = np.array(self.pivots)[:, None] + across * c + up * s
        return pairs(x, self.floor + across * s - up * c)

    def positions(self) -> Floats:
        """The middle of each piece's top."""
        return self.place(np.array([-self.thickness / 2]), np.array([self.height]))[:, 0]

    def state(self) -> list[Floats]:
        return [np.array((self.angles, self._before, self.pivots))]

    def distance_to(self, x: float, y: float) -> float:
        return min(self._distances(x, y))

    def hold(self, x: float, y: float) -> None:
        distances = self._distances(x, y)
        self.held = distances.index(min(distances))
        self._aim = self.angles[self.held]
        self._grip = self._aim - self._bearing(self.held, x, y)

    def drag(self, x: float, y: float) -> None:
        if self.held is not None:
            self._aim = clamp(self._bearing(self.held, x, y) + self._grip, 0.0, FLAT)

    def let_go(self, vx: float, vy: float) -> None:
        if self.held is not None:
            angle = self.angles[self.held]
            self.set_spin(self.held, (vx * cos(angle) + vy * sin(angle)) / self.height)
        self.held = None

    def _weight(self, angle: float) -> float:
        if angle >= self.critical:
            return sin(angle + _TOPPLE_LEAD)
        return -_RESTORING * sin(self.critical - angle) if angle else 0.0

    def _resolve_contacts(self) -> None:
        angles = self.angles
        # A piece tilted less than its gap allows cannot be touching the next.
        leaning = [
            piece
            for piece in range(len(angles) - 1)
            if angles[piece] * self.height > self._pitch(piece) - self.thickness
        ]
        for piece in leaning * _PASSES:
            self._hand_on(piece)
        # Sharing leaves a little overlap. Working back from the far end removes all of it.
        for piece in reversed(range(len(angles) - 1)):
            if angles[piece]:
                angles[piece] = min(angles[piece], self._steepest(piece))

    def _hand_on(self, piece: int) -> None:
        """Shares the overlap of a top corner with the next piece's face, by their levers."""
        a, b, pitch = self.angles[piece], self.angles[piece + 1], self._pitch(piece)
        overlap = self.height * sin(a - b) + self.thickness - pitch * cos(b)
        if overlap <= 0:
            return
        own_lever = self.height * cos(a - b)
        next_lever = own_lever - pitch * sin(b)
        if next_lever <= 0:
            return
        own = 0.0 if piece == self.held else own_lever
        other = 0.0 if piece + 1 == self.held or b >= FLAT else next_lever
        if own or other:
            shove = overlap / (own * own + other * other)
            most = _TOP_SPIN * self._interval
            self.angles[piece] = max(a - min(shove * own, most), 0.0)
            self.angles[piece + 1] = min(b + min(shove * other, most), FLAT)

    def _steepest(self, piece: int) -> float:
        """The angle at which a piece meets the next, as that one stands now."""
        pitch, b = self._pitch(piece), self.angles[piece + 1]
        c, s = cos(b), sin(b)
        heel = (pitch - self.thickness * c, self.thickness * s)
        clearance = (pitch * c - self.thickness) / self.height
        if hypot(*heel) > self.height:
            return FLAT
        if clearance < 0:
            # The next has fallen further, so this one's face lands on its heel.
            return atan2(*heel)
        return b + PI / 2 - acos(clearance)

    def _pitch(self, piece: int) -> float:
        return self.pivots[piece + 1] - self.pivots[piece]

    def _bearing(self, piece: int, x: float, y: float) -> float:
        return atan2(x - self.pivots[piece], max(self.floor - y, self.thickness))

    def _distances(self, x: float, y: float) -> list[float]:
        distances = []
        for pivot, angle in zip(self.pivots, self.angles, strict=True):
            c, s, dx, dy = cos(angle), sin(angle), x - pivot, self.floor - y
            across, up = dx * c - dy * s, dx * s + dy * c
            beside = across - clamp(across, -self.thickness, 0.0)
            distances.append(hypot(beside, up - clamp(up, 0.0, self.height)))
        return distances
