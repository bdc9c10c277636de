"""The places on bodies that joints join."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from verletcli.maths.portable import hypot


class Joinable(ABC):
    """A body that can be one end of a joint."""

    @abstractmethod
    def _place_of(self, spot: "Spot") -> tuple[float, float]:
        """Where a spot on it is now."""


class Spot(NamedTuple):
    """One end of a joint, as `Solid.at` and `Mesh.at` return it.

    Attributes:
        body: The solid or the mesh that it is on, or None for a fixed place.
        point: On a mesh, the number of its point.
        x: How far right of a solid's centre it is, in the solid's own frame. For a fixed place,
            it is measured in the field.
        y: How far down it is, in the same way.
    """

    body: Joinable | None
    point: int = 0
    x: float = 0.0
    y: float = 0.0

    def place(self) -> tuple[float, float]:
        """Where it is now."""
        return self.body._place_of(self) if self.body else (self.x, self.y)


def distance_between(a: Spot, b: Spot) -> float:
    (x0, y0), (x1, y1) = a.place(), b.place()
    return hypot(x1 - x0, y1 - y0)
