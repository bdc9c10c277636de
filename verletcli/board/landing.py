"""Steers a solid back to its place, as the letters of `title` and the parts of `logo` return."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.portable import Floats
from verletcli.physics.solid import Solid

if TYPE_CHECKING:
    from verletcli.board.speaker import Speaker


class Lander:
    """A solid with a home, on which a board can make it land with no floor there.

    A pose is an array of x, y and the angle, and a velocity is one of `vx`, `vy` and `spin`.

    Args:
        solid: The solid. Its present pose becomes its home.
    """

    def __init__(self, solid: Solid) -> None:
        if not isinstance(solid, Solid):
            raise TypeError(f"a Lander needs a solid, not {quoted(solid)}")
        self.solid = solid
        self.home = self.pose
        """The pose that it returns to."""

    @property
    def pose(self) -> Floats:
        """A copy of its present pose."""
        return np.array((self.solid.x, self.solid.y, self.solid.angle))

    @property
    def velocity(self) -> Floats:
        """A copy of its present velocity."""
        return np.array((self.solid.vx, self.solid.vy, self.solid.spin))

    def put(self, pose: ArrayLike, velocity: ArrayLike) -> None:
        """Gives the solid a `pose` and a `velocity`."""
        solid = self.solid
        solid.x, solid.y, solid.angle = np.asarray(pose).tolist()
        solid.vx, solid.vy, solid.spin = np.asarray(velocity).tolist()

    def in_field(self, points: ArrayLike) -> Floats:
        """Returns where `points` are now, given from the solid's centre in its own frame."""
        return self.solid._in_field(np.asarray(points, dtype=np.float64))

    def unwind(self) -> None:
        """Takes whole turns off its angle, so that it will turn home the short way."""
        self.solid.angle -= math.tau * round((self.solid.angle - self.home[2]) / math.tau)

    def rock(self, rate: float, damping: float, dt: float, *, sideways: bool = False) -> None:
        """Turns it towards its home angle for one step, as a damped spring would.

        Args:
            rate: The spring's natural frequency, in radians a second.
            damping: Its damping ratio. With 1 it does not overshoot.
            dt: The length of the step, in seconds.
            sideways: Whether the spring also pulls it towards its home's x.
        """
        pull = rate * (rate * (self.home - self.pose) - 2 * damping * self.velocity)
        self.put(self.pose, self.velocity + pull * (dt * sideways, 0, dt))

    def bounce(
        self, restitution: float, speaker: "Speaker | None" = None, *, resting_speed: float = 0.0
    ) -> None:
        """Puts it at its home's height and sends it upward, as if it had met a floor there.

        Args:
            restitution: The share of its speed that it keeps.
            speaker: The speaker that sounds the knock, if any.
            resting_speed: The speed that gravity gives it in one step, which makes no sound.
        """
        solid = self.solid
        if speaker:
            speaker.knock(solid, max(solid.vy - resting_speed, 0))
        solid.y, solid.vy = self.home[1], -restitution * abs(solid.vy)
