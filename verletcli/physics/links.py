"""Links between points, and the one solver that every board uses."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats, Indices

_SHORTEST = 1e-9
# Below this many links a batch, NumPy's cost per call outweighs a plain loop.
_WORTH_BATCHING = 32


class Links:
    """Links from points `a` to points `b`. Every array here has the same shape."""

    def __init__(
        self, a: Indices, b: Indices, rest: Floats, band: tuple[float, float], stiffness: float
    ) -> None:
        self.a, self.b, self.rest = a, b, rest
        # A link does nothing while its length is between these.
        self.shortest, self.longest = rest * band[0], rest * band[1]
        self.stiffness = stiffness
        self.intact = np.ones(a.shape, dtype=bool)

    def lengths(self, position: Floats) -> Floats:
        return lengths((position.take(self.b, axis=1) - position.take(self.a, axis=1)).T).T


class Solver:
    """Relaxes links in batches that share no point.

    That gives the same bits as a loop over the links in the batches' order, so small bodies
    take the loop. `position` is (2, point), and must only ever be changed in place.
    """

    def __init__(self, position: Floats, groups: list[Links], batched: bool | None = None) -> None:
        self._position = position
        self._batches = [
            _Batch(position, links, key) for links in groups for key in _split(links.a, links.b)
        ]
        count = sum(int(links.a.size) for links in groups)
        worthwhile = count >= _WORTH_BATCHING * len(self._batches)
        self._batched = worthwhile if batched is None else batched
        self._rows: list[tuple[int, int, float, float, float, float]] = []

    def weigh(self, inverse_mass: Floats, pins_pass_on: bool) -> None:
        """Call after any change to the masses or to what is intact."""
        for batch in self._batches:
            batch.weigh(inverse_mass, pins_pass_on)
        if not self._batched:
            self._rows = [row for batch in self._batches for row in batch.rows()]

    def relax(self, passes: int) -> None:
        if self._batched:
            for _ in range(passes):
                for batch in self._batches:
                    batch.relax()
            return
        x, y = self._position.tolist()
        for a, b, shortest, longest, share_a, share_b in self._rows * passes:
            dx, dy = x[b] - x[a], y[b] - y[a]
            length = math.sqrt(dx * dx + dy * dy)
            if length < _SHORTEST:
                length = _SHORTEST
            goal = shortest if length < shortest else longest if length > longest else length
            excess = 1.0 - goal / length
            dx *= excess
            dy *= excess
            x[a] += dx * share_a
            y[a] += dy * share_a
            x[b] -= dx * share_b
            y[b] -= dy * share_b
        self._position[:] = x, y


class _Batch:
    def __init__(self, position: Floats, links: Links, key: Any) -> None:
        self._position, self._links, self._key = position, links, key
        self._a, self._b = links.a[key], links.b[key]
        self._shortest, self._longest = links.shortest[key].copy(), links.longest[key].copy()
        self._rigid = np.array_equal(self._shortest, self._longest)
        self._view_a, self._view_b = _view(position, self._a), _view(position, self._b)
        self._share_a = self._share_b = np.zeros(self._a.shape)
        self._offset, self._scratch = np.empty((2, 2, *self._a.shape))

    def weigh(self, inverse_mass: Floats, pins_pass_on: bool) -> None:
        at_a, at_b = inverse_mass[self._a], inverse_mass[self._b]
        both = at_a + at_b
        if not pins_pass_on:
            both = np.where((at_a == 0) | (at_b == 0), 2 * both, both)
        strength = self._links.intact[self._key] * self._links.stiffness
        scale = strength / np.where(both > 0, both, 1.0)
        self._share_a, self._share_b = at_a * scale, at_b * scale

    def rows(self) -> list[tuple[int, int, float, float, float, float]]:
        columns = (self._a, self._b, self._shortest, self._longest, self._share_a, self._share_b)
        return list(zip(*(column.ravel().tolist() for column in columns), strict=True))

    def relax(self) -> None:
        offset, scratch = self._offset, self._scratch
        a = self._position.take(self._a, axis=1) if self._view_a is None else self._view_a
        b = self._position.take(self._b, axis=1) if self._view_b is None else self._view_b
        np.subtract(b, a, offset)
        np.multiply(offset, offset, scratch)
        length, goal = scratch[0], scratch[1]
        length += goal
        np.sqrt(length, length)
        np.maximum(length, _SHORTEST, out=length)
        if self._rigid:
            np.divide(self._longest, length, length)
        else:
            np.maximum(length, self._shortest, out=goal)
            np.minimum(goal, self._longest, out=goal)
            np.divide(goal, length, length)
        offset *= np.subtract(1.0, length, length)
        a += np.multiply(offset, self._share_a, scratch)
        b -= np.multiply(offset, self._share_b, scratch)
        if self._view_a is None:
            self._position[:, self._a] = a
        if self._view_b is None:
            self._position[:, self._b] = b


def _view(position: Floats, points: Indices) -> Floats | None:
    """Those points without a copy, if their numbers rise evenly along each axis as a grid's do."""
    strides = [position.strides[0]]
    for axis in range(points.ndim):
        steps = np.diff(points, axis=axis)
        step = int(steps.flat[0]) if steps.size else 1
        if step < 1 or (steps != step).any():
            return None
        strides.append(step * position.strides[1])
    return as_strided(position[:, points.flat[0] :], (2, *points.shape), strides)


def _split(a: Indices, b: Indices) -> list[Any]:
    """Index keys that cut the links into batches within which no point appears twice."""

    def apart(key: Any) -> bool:
        return bool(np.bincount(np.concatenate((a[key], b[key]), axis=None)).max() == 1)

    if not a.size:
        return []
    if apart(...):
        return [...]
    for axis in range(a.ndim):
        halves = [(*[slice(None)] * axis, slice(start, None, 2)) for start in (0, 1)]
        if a.shape[axis] > 1 and all(map(apart, halves)):
            return list(halves)
    batch_of = _colour_greedily(a.ravel().tolist(), b.ravel().tolist()).reshape(a.shape)
    return [batch_of == batch for batch in range(batch_of.max() + 1)]


def _colour_greedily(a: list[int], b: list[int]) -> NDArray[np.int64]:
    used = [0] * (max(*a, *b) + 1)
    batches = []
    for first, second in zip(a, b, strict=True):
        taken = used[first] | used[second]
        lowest_free = ~taken & (taken + 1)
        used[first] |= lowest_free
        used[second] |= lowest_free
        batches.append(lowest_free.bit_length() - 1)
    return np.array(batches)
