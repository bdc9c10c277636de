"""What a board needs from anything that it simulates."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np

from verletcli.maths.portable import Floats, exp, log


class Unhashed(np.ndarray[Any, np.dtype[np.float64]]):
    """An array in a `state` that is there to be restored, and is left out of the state hash."""


class Body(ABC):
    """Extend this for physics of your own. `Board.add` then traces it, hashes it and drags it."""

    @abstractmethod
    def positions(self) -> Floats:
        """The (point, 2) array that a trace shows."""

    @abstractmethod
    def state(self) -> list[Floats]:
        """Every number that the next step depends on, for the state hash."""

    def restore(self, state: list[Floats]) -> None:  # noqa: B027
        """Goes back to a `state` that it once had, while a script rewinds the board."""

    def distance_to(self, x: float, y: float) -> float:
        """The distance from the place (`x`, `y`) to the nearest part that can be held."""
        return float("inf")

    def hold(self, x: float, y: float) -> None:  # noqa: B027
        """Takes hold of the part nearest the place (`x`, `y`)."""

    def drag(self, x: float, y: float) -> None:  # noqa: B027
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""

    def let_go(self, vx: float, vy: float) -> None:  # noqa: B027
        """Throws what is held, at (`vx`, `vy`) pixels a second."""


@lru_cache(maxsize=64)
def kept(damping: float, dt: float) -> float:
    """The share of a velocity that is left after a time.

    Args:
        damping: The share that is left after 1/60 s.
        dt: The time, in seconds.
    """
    return exp(log(damping) * (dt * 60)) if damping > 0 else 0.0
