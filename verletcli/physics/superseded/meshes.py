"""The methods by which a board steps a mesh that is in no scene."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from verletcli.maths.portable import Floats
from verletcli.physics.bodies.body import kept
from verletcli.physics.bodies.holding import Hold, Masses
from verletcli.physics.bodies.links import Links, Order
from verletcli.physics.bodies.points import Points
from verletcli.physics.engine import Table, advise_if_slow, kernel
from verletcli.physics.superseded.bumping import push_off_links

_FOLLOW_ROUNDS = 12
# Pixels a second. Nothing real on a board comes near it; it stops a violent drag from exploding.
_TOP_SPEED = 4000.0


class SteppedByHand(Points):
    """The part of `Mesh` that a scene has no use for."""

    links: list[Links]
    pins_pass_on: bool
    _masses: Masses
    _hold: Hold
    _table: Table | None = None

    @abstractmethod
    def _ordered(self) -> Order: ...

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
        """Moves a mesh that is in no scene: integrates its points, then relaxes its links.

        Args:
            dt: The seconds to move it on by.
            gravity: The downward pull, in pixels a second squared.
            damping: The share of its speed that a point keeps each 1/60 s.
            passes: How often each substep relaxes every link.
            substeps: How many parts to cut `dt` into. Stretch falls with the square of this.
            push: An acceleration for all points or for each, or a function that gives one for
                each substep.
            constrain: A function to call after each pass, to move points out of walls and so on.
            tear: A link snaps for good if it is found longer than this many times its length.
        """
        advise_if_slow(self._ready().raw.count * passes * substeps)
        interval = dt / substeps
        keep = kept(damping, interval) * (interval / self._motion.interval)
        self._motion.interval = interval
        free = (self._masses.free_inverse > 0) * 1.0
        fastest = _TOP_SPEED * interval
        self._hold.tighten(dt)
        pull = self._pull(gravity, None if callable(push) else push)
        for left in range(substeps, 0, -1):
            move = self._motion.now - self._motion.before
            move *= keep
            keep = kept(damping, interval)
            move += self._pull(gravity, push()) if callable(push) else pull
            np.minimum(np.maximum(move, -fastest, out=move), fastest, out=move)
            move *= free
            self._motion.before[:] = self._motion.now
            self._motion.now += move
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
        """The step for reduced motion: links follow the hand at once, and nothing else moves.

        Args:
            passes: As for `step`.
            constrain: As for `step`.
            tear: As for `step`.
        """
        if self._hold.has_moved:
            self._hold.slack = self._hold.slack * 0.0
            for left in range(_FOLLOW_ROUNDS, 0, -1):
                self._carry(1 / left)
                self._relax(passes * 2, constrain)
            if tear:
                self._tear(tear)
            self._hold.has_moved = False
        self._motion.before[:] = self._motion.now

    def bump(self, other: "SteppedByHand", distance: float) -> None:
        """Keeps each point of `other` at least `distance` from this mesh's links.

        Both give way, by their masses. A mesh with no links keeps them from its points.
        """
        numbers = np.arange(self._motion.count)
        a, b = (
            np.concatenate([getattr(links, end)[links.intact] for links in self.links] or [numbers])
            for end in "ab"
        )
        own, others = self._masses.current_free_inverse(), other._masses.current_free_inverse()
        for point, inverse_mass in zip(other._motion.now.T, others.tolist(), strict=True):
            push_off_links(point, inverse_mass, self._motion.now.T, own, a, b, distance)

    def _ready(self) -> Table:
        if self._host:
            raise ValueError("this mesh is in a scene, so step the scene and not the mesh")
        if self._table is None:
            self._table, self._masses.are_in_table = Table("Links", self._ordered().count), False
            self._ordered().fill(self._table, 0, 0)
        if not self._masses.are_in_table:
            self._ordered().set_shares(self._table, 0, self._masses, self.pins_pass_on)
        return self._table

    def _pull(self, gravity: float, push: ArrayLike | None) -> Floats:
        pull: Floats = np.array(((0.0,), (gravity,)))
        if push is not None:
            pull = pull + self._motion.rows(push)
        return pull * (self._motion.interval * self._motion.interval)

    def _carry(self, share: float) -> None:
        if (held := self._masses.held).size:
            now = self._motion.now[:, held]
            self._motion.now[:, held] = now + (self._hold.goals() - now) * share

    def _tear(self, ratio: float) -> None:
        table, (x, y) = self._ready(), self._motion.now
        if kernel("tear_links")(x.data, y.data, table.raw, 0, table.raw.count, ratio):
            self._ordered().read_back(table, 0)

    def _relax(self, passes: int, constrain: Callable[[], None] | None) -> None:
        links, (x, y), relax = self._ready().raw, self._motion.now, kernel("relax_links")
        for _ in range(passes):
            relax(x.data, y.data, links, 0, links.count)
            if constrain:
                constrain()
