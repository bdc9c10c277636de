"""A liquid of free particles."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.checks import limits
from verletcli.errors import notice
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import Floats
from verletcli.physics.bodies.neighbours import close_pairs, count_clusters
from verletcli.physics.bodies.points import Points
from verletcli.physics.checking import number, place

# With the kernel 1 - r/H, the rest density is reached at about this many particles to H squared.
_PACKING = 6.4


class Fluid(Points):
    """A liquid, for a scene. Its `points` are its particles.

    Args:
        points: The (x, y) of each particle. `block` fills a box with them.
        spacing: How far apart particles lie at rest. All fluids in a scene must share it.
        density: Its mass for each square pixel. A solid that is less dense floats on it.
        viscosity: How much neighbours share their speed, from 0 to 1.
        tension: How hard its surface pulls itself in, from 0 to 2.
        stiffness: How hard it resists being squeezed. From 4 up it keeps its volume at any
            depth. 1 is springy, and takes the fewest substeps.
        friction: Its grip on what it touches.
        colour: The name of one of the board's colours, or a CSS colour.
        group: Bodies that share a group other than 0 pass through each other.
    """

    restitution = None
    density: float
    """Its mass for each square pixel, which can be set at any time."""

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {"mass": "set its density"}

    def __init__(
        self,
        points: ArrayLike,
        *,
        spacing: float = 6.0,
        density: float = 1.0,
        viscosity: float = 0.2,
        tension: float = 0.5,
        stiffness: float = 12.0,
        friction: float = 0.0,
        colour: object = None,
        group: int = 0,
    ) -> None:
        super().__init__(points)
        self._spacing = number(spacing, "spacing", 0.05, 1000)
        self._density = _checked_density(density)
        vars(self).setdefault("density", self._density)
        self.viscosity, self.tension, self.stiffness = viscosity, tension, stiffness
        self.friction, self.colour, self.group = friction, colour, group

    def __setattr__(self, name: str, value: object) -> None:
        if name == "density" and hasattr(self, "_density"):
            try:
                old, self._density = self._density, _checked_density(value)
            except ValueError as fault:
                # Released boards may keep a value of their own under this name.
                notice(f"setting `density` does not change this fluid: {fault}")
            else:
                if self._host and self._density != old:
                    self._host.lay_out_again(self)
        super().__setattr__(name, value)

    @property
    def spacing(self) -> float:
        """How far apart its particles lie at rest."""
        return self._spacing

    @property
    def smoothing(self) -> float:
        """The distance within which particles feel each other."""
        return self._spacing * math.sqrt(_PACKING)

    @property
    def particle_mass(self) -> float:
        """The mass of each particle."""
        return self._density * self._spacing * self._spacing

    def clusters(self) -> int:
        """How many separate drops it is in."""
        x, y = self._motion.now
        return count_clusters(len(x), *close_pairs(x, y, self.smoothing * 0.8))


def _checked_density(density: object) -> float:
    return number(density, "density", 1e-6, 1e6)


def block(top_left: ArrayLike, bottom_right: ArrayLike, spacing: float = 6.0) -> Floats:
    """Places for the particles of a fluid that fills a box.

    Args:
        top_left: The (x, y) of the box's top left corner.
        bottom_right: The (x, y) of the opposite corner.
        spacing: The fluid's spacing.
    """
    (left, top), (right, bottom) = place(top_left, "top_left"), place(bottom_right, "bottom_right")
    spacing = number(spacing, "spacing", 0.05, 1000)
    cols, rows = (max(int(side / spacing), 1) for side in (right - left, bottom - top))
    limits.refuse_over(cols * rows, limits.ELEMENTS, "particles", "use a wider spacing")
    row = np.arange(rows)[:, None]
    # Every other row is offset, since a square lattice would stand in columns.
    x = left + (np.arange(cols) + 0.35 + 0.3 * (row % 2)) * spacing
    return pairs(x, bottom - (row + 0.5) * spacing).reshape(-1, 2)
