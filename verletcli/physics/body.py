"""What a board needs from anything that it simulates."""

from abc import ABC, abstractmethod
from functools import lru_cache

from verletcli.maths.portable import Floats, exp, log

# Pixels a second. Nothing real on a board comes near it; it stops a violent drag from exploding.
TOP_SPEED = 4000.0


class Body(ABC):
    @abstractmethod
    def positions(self) -> Floats:
        """(point, 2): what a trace shows."""

    @abstractmethod
    def state(self) -> list[Floats]:
        """Every number that the next step depends on."""

    def distance_to(self, x: float, y: float) -> float:
        """From (x, y) to the nearest part that can be held."""
        return float("inf")

    def hold(self, x: float, y: float) -> None:  # noqa: B027
        """Takes hold of the part nearest (x, y)."""

    def drag(self, x: float, y: float) -> None:  # noqa: B027
        """Where the hand will be by the end of the next step."""

    def let_go(self, vx: float, vy: float) -> None:  # noqa: B027
        """Throws what is held, in pixels a second."""


@lru_cache(maxsize=64)
def kept(damping: float, dt: float) -> float:
    """The share of a velocity left after `dt`, when `damping` of it is left after 1/60 s."""
    return exp(log(damping) * (dt * 60)) if damping > 0 else 0.0
