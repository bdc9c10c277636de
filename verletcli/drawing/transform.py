"""The map from the world to the field, from the field to pixels, and back."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.maths.portable import Floats


class Transform(NamedTuple):
    """Scales about the origin, and then shifts."""

    scale: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.scale + self.shift[0], y * self.scale + self.shift[1]

    def points(self, points: ArrayLike) -> Floats:
        scaled = np.asarray(points, dtype=np.float64) * self.scale
        if not any(self.shift):
            return scaled
        return (scaled.reshape(-1, 2) + self.shift).reshape(scaled.shape)

    def rows(self, rows: Floats, points: int) -> Floats:
        """Each row holds that many (x, y) points, and then lengths, which are only scaled."""
        scaled = rows * self.scale
        if any(self.shift):
            scaled[:, : 2 * points] += self.shift * points
        return scaled

    def scaled(self, factor: float) -> "Transform":
        """This transform, followed by an enlargement."""
        return Transform(self.scale * factor, (self.shift[0] * factor, self.shift[1] * factor))

    def inverse(self) -> "Transform":
        x, y = self.shift
        return Transform(1 / self.scale, (-x / self.scale, -y / self.scale))


IDENTITY = Transform()
