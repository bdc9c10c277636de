"""Joints, and the spots on bodies that they join."""

import math
from typing import TYPE_CHECKING, NamedTuple

from verletcli.physics.kernels import tables
from verletcli.physics.rows import Cell, Row

if TYPE_CHECKING:
    from verletcli.physics.mesh import Mesh
    from verletcli.physics.scene import Scene
    from verletcli.physics.solids import Solid

KINDS = {"rod": tables.ROD, "rope": tables.ROPE, "spring": tables.SPRING, "hinge": tables.HINGE}


class Spot(NamedTuple):
    """One end of a joint: a place on a solid, a point of a mesh, or with no body a fixed place."""

    body: "Solid | Mesh | None"
    point: int = 0
    # From a solid's centre, in its own frame; or in the field, for a fixed place.
    x: float = 0.0
    y: float = 0.0

    def place(self) -> tuple[float, float]:
        """Where it is now."""
        return self.body._place_of(self) if self.body else (self.x, self.y)


class Joint(Row):
    """A rod, a rope, a spring or a hinge. Its numbers can be set at any time."""

    length = Cell("The length of a rod, a rope, or a spring at rest.", 0)
    stiffness = Cell("A spring's force for each pixel of stretch.", 0)
    damping = Cell("A spring's force for each pixel a second that it stretches.", 0)
    motor = Cell("The speed of a hinge's motor, in radians a second.")
    strength = Cell("The most torque of a hinge's motor. With 0, the hinge turns freely.", 0)

    def __init__(self, kind: str, a: Spot, b: Spot, colour: object, **numbers: float) -> None:
        self.kind, self.a, self.b, self.colour = kind, a, b, colour
        self._scene: Scene | None = None
        self._columns = {
            name: [0.0] for name in ("length", "stiffness", "damping", "motor", "strength")
        }
        # The least and the most of a's angle less b's.
        self._limits = (-math.inf, math.inf)
        # Whether its two bodies pass through each other.
        self._excludes = True
        for name, value in numbers.items():
            setattr(self, name, value)

    def _before_change(self, name: str) -> None:
        if self._scene:
            self._scene._wake_all()
