"""Plane geometry on arrays whose last axis is (x, y)."""

from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.maths.portable import PI, TAU, Floats, cos, hypot, sin, spread, total

_Item = TypeVar("_Item", bound=np.generic)


def pairs(x: ArrayLike, y: ArrayLike) -> Floats:
    """An array of (x, y) points, from arrays or numbers `x` and `y` that broadcast together."""
    points = np.empty((*np.broadcast(x, y).shape, 2))
    points[..., 0], points[..., 1] = x, y
    return points


def lengths(vectors: Floats) -> Floats:
    """The length of each of an array of (x, y) `vectors`."""
    return hypot(vectors[..., 0], vectors[..., 1])


def normalised(vectors: Floats) -> Floats:
    """Each of an array of (x, y) `vectors`, scaled to a length of 1."""
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]


def normals(directions: Floats) -> Floats:
    """Unit vectors to the left of `directions` on the screen: outward, on a clockwise ring."""
    return normalised(directions)[..., ::-1] * (1.0, -1.0)


def headings(vectors: Floats) -> Floats:
    """Returns the angle of each vector, as `atan2` does for one, to within 1e-6.

    Args:
        vectors: An array of (x, y).
    """
    x, y = vectors[..., 0], vectors[..., 1]
    # The tangent of half the angle from the x axis, and then of an eighth, where a series is quick.
    slope = y / np.maximum(lengths(vectors) + np.abs(x), 1e-300)
    for _ in range(2):
        slope = slope / (1 + np.sqrt(1 + slope * slope))
    square = slope * slope
    angle = 8 * slope * (1 - square * (1 / 3 - square * (1 / 5 - square / 7)))
    return np.where(x < 0, np.where(y < 0, -PI, PI) - angle, angle)


def rolled(points: Floats, by: int) -> Floats:
    """A ring of points, with each replaced by the one `by` places further on."""
    return np.concatenate((points[by:], points[:by]))


def signed_area(ring: Floats) -> float:
    """The shoelace area: positive when the ring runs clockwise on the screen."""
    after = rolled(ring, 1)
    return total(ring[:, 0] * after[:, 1] - after[:, 0] * ring[:, 1]) / 2


@lru_cache(maxsize=64)
def unit_circle(count: int) -> Floats:
    """`count` points on a circle of radius 1, clockwise on the screen from the right."""
    angles = np.arange(count, dtype=np.float64) * (TAU / count)
    points = pairs(cos(angles), sin(angles))
    points.flags.writeable = False
    return points


def rounded_box(half_width: ArrayLike, half_height: ArrayLike, radius: ArrayLike) -> Floats:
    """The outline of a box about the origin, with rounded corners. Given arrays, one for each."""
    corner = pairs(half_width, half_height)[..., None, :]
    arc = corner - np.asarray(radius)[..., None, None] * _corner_insets()
    half = np.concatenate((arc, arc[..., ::-1, :] * (-1.0, 1.0)), axis=-2)
    return np.concatenate((half, -half), axis=-2)


@lru_cache(maxsize=1)
def _corner_insets() -> Floats:
    angles = spread(0, PI / 2, 5)
    return pairs(1 - cos(angles), 1 - sin(angles))


def turned(points: Floats, cosine: ArrayLike, sine: ArrayLike) -> Floats:
    """Points rotated about the origin, clockwise on the screen, by an angle's cosine and sine."""
    x, y = points[..., 0], points[..., 1]
    c, s = np.asarray(cosine), np.asarray(sine)
    return pairs(x * c - y * s, x * s + y * c)


def curve(points: Floats, count: int, *, closed: bool = False) -> Floats:
    """A smooth curve through points: their Catmull-Rom spline.

    Args:
        points: An array of points. The curve runs along its first axis.
        count: How many samples of the curve to return.
        closed: Whether the curve returns to its start.
    """
    if closed:
        padded = np.concatenate((points[-1:], points, points[:2]))
    else:
        before, after = 2 * points[:1] - points[1:2], 2 * points[-1:] - points[-2:-1]
        padded = np.concatenate((before, points, after))
    spans = len(padded) - 3
    at = np.arange(count) * spans / (count if closed else count - 1)
    span = np.minimum(at.astype(np.intp), spans - 1)
    t = (at - span).reshape(-1, *[1] * (points.ndim - 1))
    a, b, c, d = (padded[span + offset] for offset in range(4))
    cubic = (3 * (b - c) + d - a) * t + (2 * a - 5 * b + 4 * c - d)
    samples: Floats = b + (cubic * t + (c - a)) * (t / 2)
    return samples


def cell_corners(grid: NDArray[_Item]) -> NDArray[_Item]:
    """The `grid`'s (rows - 1, cols - 1, 4, ...) cells, each clockwise from its top left."""
    return np.stack((grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]), axis=2)
