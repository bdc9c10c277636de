"""Points that move by Verlet integration, joined by links."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from verletcli.checks import limits
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.portable import Floats, hypot
from verletcli.physics.body import TOP_SPEED, Body, kept
from verletcli.physics.bumping import push_off_links
from verletcli.physics.links import Links, Solver

# A held point closes in on the hand, keeping this share of the gap each 1/60 s.
_GRIP_SLACK = 0.7
_FOLLOW_ROUNDS = 12


class Mesh(Body):
    """Points are numbered in the order given. `points` keeps the shape that they came in."""

    def __init__(self, points: ArrayLike, *, mass: ArrayLike = 1.0) -> None:
        given = np.asarray(points, dtype=np.float64)
        if given.shape[-1:] != (2,) or not given.size:
            raise ValueError("a mesh needs one or more (x, y) points")
        limits.refuse_over(given.size // 2, limits.ELEMENTS, "points", "use fewer")
        # Kept as a row of x and a row of y, which is the layout that NumPy is quickest on.
        self._now = given.reshape(-1, 2).T.copy()
        self._before = self._now.copy()
        self.points: Floats = self._now.T.reshape(given.shape)
        self.links: list[Links] = []
        # Points within this distance of a held one are held with it.
        self.pinch = 0.0
        # Whether a pinned or held end hands its share of a correction to the other end.
        self.pins_pass_on = True
        self._inverse_mass = np.ones(given.size // 2) / np.ravel(mass)
        self._free_inverse_mass = self._inverse_mass
        self._solver: Solver | None = None
        self._weighed = False
        self._interval = 1 / 60
        self._held = np.empty(0, dtype=np.intp)
        self._hand = self._grip = self._slack = np.zeros((2, 1))
        self._disturbed = False

    @property
    def held(self) -> bool:
        return bool(self._held.size)

    @property
    def torn(self) -> int:
        return sum(int(np.count_nonzero(~links.intact)) for links in self.links)

    @property
    def velocities(self) -> Floats:
        """Pixels a second, in the shape of `points`. A copy: assign to it as a whole."""
        return ((self._now - self._before) / self._interval).T.reshape(self.points.shape)

    @velocities.setter
    def velocities(self, velocity: ArrayLike) -> None:
        self._before[:] = self._now - self._rows(velocity) * self._interval

    def link(
        self,
        a: ArrayLike,
        b: ArrayLike,
        *,
        length: ArrayLike | None = None,
        band: tuple[float, float] = (1.0, 1.0),
        stiffness: float = 1.0,
    ) -> Links:
        """Joins points by number, at their present distance unless `length` is given.

        `band` is the shortest and longest that a link may be, as multiples of that length.
        """
        numbers = np.arange(len(self._free_inverse_mass))
        first, second = (numbers[ends] for ends in np.broadcast_arrays(*np.atleast_1d(a, b)))
        if (first == second).any():
            raise ValueError("a link cannot join a point to itself")
        if length is None:
            length = lengths(self._now.T[second] - self._now.T[first])
        rest = np.zeros(first.shape) + np.asarray(length, dtype=np.float64)
        self.links.append(Links(first, second, rest, band, stiffness))
        self._solver = None
        return self.links[-1]

    def pin(self, *points: ArrayLike) -> None:
        for numbers in points:
            self._inverse_mass[np.asarray(numbers)] = 0.0
        self._weighed = False

    def step(
        self,
        dt: float,
        *,
        gravity: float = 0.0,
        damping: float = 1.0,
        passes: int = 3,
        substeps: int = 1,
        push: ArrayLike | Callable[[], ArrayLike] | None = None,
        constrain: Callable[[], None] | None = None,
        tear: float | None = None,
    ) -> None:
        """Integrates, then relaxes the links.

        `push` is an acceleration, or a function asked for one each substep. `constrain` is
        called after each pass, to move points out of walls and the like. A link snaps for good
        if it is found longer than `tear` times its length.
        """
        self._ready()
        interval = dt / substeps
        keep = kept(damping, interval) * (interval / self._interval)
        self._interval = interval
        free = (self._free_inverse_mass > 0) * 1.0
        fastest = TOP_SPEED * interval
        self._slack = self._slack * kept(_GRIP_SLACK, dt)
        pull = self._pull(gravity, None if callable(push) else push)
        for left in range(substeps, 0, -1):
            move = self._now - self._before
            move *= keep
            keep = kept(damping, interval)
            move += self._pull(gravity, push()) if callable(push) else pull
            np.minimum(np.maximum(move, -fastest, out=move), fastest, out=move)
            move *= free
            self._before[:] = self._now
            self._now += move
            self._carry(1 / left)
            # Before relaxing, which would spread a yank evenly along the whole thread.
            if tear:
                self._tear(tear)
            self._relax(passes, constrain)

    def follow(
        self,
        *,
        passes: int = 3,
        constrain: Callable[[], None] | None = None,
        tear: float | None = None,
    ) -> None:
        """A step for reduced motion: links follow the hand at once, and nothing else moves."""
        if self._disturbed:
            self._slack = self._slack * 0.0
            for left in range(_FOLLOW_ROUNDS, 0, -1):
                self._carry(1 / left)
                self._relax(passes * 2, constrain)
            if tear:
                self._tear(tear)
            self._disturbed = False
        self._before[:] = self._now

    def shift(self, offsets: ArrayLike) -> None:
        """Moves the points that are neither pinned nor held."""
        self._ready()
        self._now += self._rows(offsets) * (self._free_inverse_mass > 0)

    def confine(
        self, left: float, top: float, right: float, bottom: float, *, margin: ArrayLike = 0.0,
        friction: float = 0.0,
    ) -> None:  # fmt: skip
        """Keeps points `margin` inside a box, whose floor has `friction` from 0 to 1."""
        x, y = self._now
        inset = np.asarray(margin, dtype=np.float64)
        if friction:
            # Coulomb: the floor takes back as much sliding as it is being pressed.
            grip = np.maximum(y - (bottom - inset), 0.0) * friction * (self._free_inverse_mass > 0)
            x -= np.minimum(np.maximum(x - self._before[0], -grip), grip)
        np.minimum(np.maximum(x, left + inset, out=x), right - inset, out=x)
        np.minimum(np.maximum(y, top + inset, out=y), bottom - inset, out=y)

    def bump(self, other: "Mesh", distance: float) -> None:
        """Keeps each point of `other` at least `distance` from this mesh's links, and back."""
        self._ready()
        other._ready()
        a, b = (
            np.concatenate([getattr(links, end)[links.intact] for links in self.links])
            for end in "ab"
        )
        for point, inverse_mass in zip(
            other._now.T, other._free_inverse_mass.tolist(), strict=True
        ):
            push_off_links(
                point, inverse_mass, self._now.T, self._free_inverse_mass, a, b, distance
            )

    def positions(self) -> Floats:
        return self._now.T

    def state(self) -> list[Floats]:
        torn = [np.flatnonzero(~links.intact).astype(np.float64) for links in self.links]
        return [self._now, self._before, *torn]

    def distance_to(self, x: float, y: float) -> float:
        return float(self._distances(x, y).min())

    def hold(self, x: float, y: float) -> None:
        nearest = self._now[:, [self._distances(x, y).argmin()]]
        self._held = np.flatnonzero(self._distances(*nearest[:, 0]) <= self.pinch)
        self._hand = pairs(x, y)[:, None]
        self._grip, self._slack = self._now[:, self._held] - nearest, nearest - self._hand
        self._weighed = False

    def drag(self, x: float, y: float) -> None:
        self._disturbed |= [x, y] != self._hand[:, 0].tolist()
        self._hand = pairs(x, y)[:, None]

    def let_go(self, vx: float, vy: float) -> None:
        throw = pairs(vx, vy)[:, None] * self._interval
        self._before[:, self._held] = self._now[:, self._held] - throw
        self._held = self._held[:0]
        self._weighed, self._disturbed = False, True

    def _ready(self) -> Solver:
        if self._solver is None:
            self._solver, self._weighed = Solver(self._now, self.links), False
        if not self._weighed:
            self._free_inverse_mass = self._inverse_mass.copy()
            self._free_inverse_mass[self._held] = 0.0
            self._solver.weigh(self._free_inverse_mass, self.pins_pass_on)
            self._weighed = True
        return self._solver

    def _pull(self, gravity: float, push: ArrayLike | None) -> Floats:
        pull: Floats = np.array(((0.0,), (gravity,)))
        if push is not None:
            pull = pull + self._rows(push)
        return pull * (self._interval * self._interval)

    def _rows(self, vectors: ArrayLike) -> Floats:
        return np.asarray(vectors, dtype=np.float64).reshape(-1, 2).T

    def _carry(self, share: float) -> None:
        if self._held.size:
            now = self._now[:, self._held]
            self._now[:, self._held] = now + (self._hand + self._grip + self._slack - now) * share

    def _tear(self, ratio: float) -> None:
        for links in self.links:
            over = links.intact & (links.lengths(self._now) > links.rest * ratio)
            if over.any():
                links.intact &= ~over
                self._weighed = False

    def _relax(self, passes: int, constrain: Callable[[], None] | None) -> None:
        solver = self._ready()
        if constrain is None:
            solver.relax(passes)
            return
        for _ in range(passes):
            solver.relax(1)
            constrain()

    def _distances(self, x: float, y: float) -> Floats:
        distances = hypot(self._now[0] - x, self._now[1] - y)
        return np.where(self._inverse_mass > 0, distances, np.inf)
