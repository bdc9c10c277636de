"""The points of a mesh that cannot move by themselves: those pinned, and those in the hand."""

import numpy as np

from verletcli.maths.portable import Floats, Indices
from verletcli.physics.bodies.body import kept

# A held point closes in on the hand, keeping this share of the gap each 1/60 s.
_SLACK_KEPT = 0.7


class Masses:
    def __init__(self, inverse: Floats) -> None:
        # 0 for a pinned point.
        self.inverse = inverse
        self.held: Indices = np.empty(0, dtype=np.intp)
        # As `inverse`, but 0 for the held points too.
        self.free_inverse = inverse
        # False from any change to the pins or the hold, until the links' shares have followed it.
        self.are_in_table = False

    def current_free_inverse(self) -> Floats:
        if not self.are_in_table:
            self.free_inverse = self.inverse.copy()
            self.free_inverse[self.held] = 0.0
        return self.free_inverse


class Hold:
    """Where the held points should be. Each vector is a row of x and a row of y."""

    def __init__(self) -> None:
        self.hand: Floats = np.zeros((2, 1))
        # From the nearest held point to each of the others.
        self.spread: Floats = np.zeros((2, 1))
        # From the hand to that nearest point.
        self.slack: Floats = np.zeros((2, 1))
        # Whether the hand has moved or let go since the mesh last followed it.
        self.has_moved = False

    def tighten(self, dt: float) -> None:
        self.slack = self.slack * kept(_SLACK_KEPT, dt)

    def goals(self) -> Floats:
        return self.hand + self.spread + self.slack
