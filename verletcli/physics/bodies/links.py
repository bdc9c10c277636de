"""Links between points, and the order in which they are relaxed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats, Indices
from verletcli.physics.bodies.holding import Masses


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
        """`position` is a row of x and a row of y."""
        return lengths((position.take(self.b, axis=1) - position.take(self.a, axis=1)).T).T


class Order:
    """All of a mesh's links in one row, in batches within which no point appears twice.

    Links that share no point do not wait for each other in the processor. Released boards' state
    hashes depend on this order.
    """

    def __init__(self, groups: list[Links], points: int) -> None:
        self._groups = list(groups)
        self._starts = np.cumsum([0, *(links.a.size for links in groups)]).tolist()
        for links in groups:
            # The kernels index with these unchecked, and a board can reach them.
            ends = np.stack((links.a, links.b))
            if ends.size and not 0 <= ends.min() <= ends.max() < points:
                raise ValueError("a link joins a point that its mesh does not have")
        batches = [
            np.arange(start, start + links.a.size).reshape(links.a.shape)[key].ravel()
            for links, start in zip(groups, self._starts, strict=False)
            for key in _split(links.a, links.b)
        ]
        self._order = np.concatenate([np.empty(0, dtype=np.intp), *batches])
        self.count = len(self._order)
        self._a, self._b = self.column("a"), self.column("b")

    def column(self, name: str) -> NDArray[Any]:
        parts = [np.broadcast_to(getattr(g, name), g.a.shape).ravel() for g in self._groups]
        return np.concatenate(parts)[self._order] if parts else self._order

    def fill(self, table: Any, first: int, first_point: int) -> None:
        """Writes the links into the kernels' table, from row `first`."""
        rows = slice(first, first + self.count)
        table.a[rows], table.b[rows] = self._a + first_point, self._b + first_point
        for name in ("rest", "shortest", "longest"):
            getattr(table, name)[rows] = self.column(name)

    def set_shares(self, table: Any, first: int, masses: Masses, pins_pass_on: bool) -> None:
        """Works out each end's share of a correction, from the masses and from what is intact."""
        inverse_mass, masses.are_in_table = masses.current_free_inverse(), True
        rows, intact = slice(first, first + self.count), self.column("intact")
        at_a, at_b = inverse_mass[self._a], inverse_mass[self._b]
        both = at_a + at_b
        if not pins_pass_on:
            both = np.where((at_a == 0) | (at_b == 0), 2 * both, both)
        scale = intact * self.column("stiffness") / np.where(both > 0, both, 1.0)
        table.share_a[rows], table.share_b[rows] = at_a * scale, at_b * scale
        table.intact[rows] = intact

    def read_back(self, table: Any, first: int) -> None:
        """Marks the links that the kernels have torn."""
        intact = np.empty(self.count, dtype=bool)
        intact[self._order] = table.intact[first : first + self.count]
        for links, start in zip(self._groups, self._starts, strict=False):
            links.intact &= intact[start : start + links.a.size].reshape(links.a.shape)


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
