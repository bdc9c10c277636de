"""Points joined by links: ropes, cloth, soft bodies and figures."""

from collections.abc import Callable
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted, unknown
from verletcli.maths.geometry import lengths, pairs, signed_area
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.body import kept
from verletcli.physics.bumping import push_off_links
from verletcli.physics.checking import count
from verletcli.physics.engine import Table, advise_if_slow, kernel
from verletcli.physics.joints import Spot
from verletcli.physics.links import Links, Order
from verletcli.physics.points import Points

# A held point closes in on the hand, keeping this share of the gap each 1/60 s.
_GRIP_SLACK = 0.7
_FOLLOW_ROUNDS = 12
# Pixels a second. Nothing real on a board comes near it; it stops a violent drag from exploding.
_TOP_SPEED = 4000.0


class Fabric(TypedDict, total=False):
    """How a mesh behaves in a scene. Each is also an attribute, which can be set at any time."""

    thickness: ArrayLike
    """The width of its links, for contact and for drawing: one number, or one for each point."""
    friction: float | None
    """Its grip, as for a solid."""
    restitution: float | None
    """How much things bounce off it. Without this, it only gives way."""
    tear: float | None
    """A link snaps for good at this many times its length."""
    pressure: float
    """How hard a ring pushes outward when it is squeezed. 1 is a firm jelly."""
    passes: int | None
    """How often a substep relaxes its links. Given this, it is the plain Verlet scheme, in which
    fewer passes stretch more and a swing dies down. Without it, the mesh keeps its energy."""
    give: float
    """The share by which its links may stretch under load. Less takes more substeps."""
    colour: object
    """The name of one of the board's colours, or a CSS colour."""
    group: int
    """Bodies that share a group other than 0 pass through each other."""


class Mesh(Points):
    """Points that links can join. Add it to a scene, or to a board that steps it by hand.

    Args:
        points: An array of (x, y) places. They are numbered in the order given.
        mass: The mass of every point, or of each.
        **fabric: How it behaves in a scene: `thickness`, `friction`, `restitution`, `tear`,
            `pressure`, `passes`, `give`, `colour` and `group`.
    """

    thickness: ArrayLike = 4.0
    friction: float | None = None
    restitution: float | None = None
    tear: float | None = None
    pressure = 0.0
    passes: int | None = None
    give = 0.005
    colour: object = None
    group = 0

    def __init__(
        self, points: ArrayLike, *, mass: ArrayLike = 1.0, **fabric: Unpack[Fabric]
    ) -> None:
        super().__init__(points)
        if strays := fabric.keys() - Fabric.__annotations__.keys():
            raise unknown("mesh argument", min(strays), Fabric.__annotations__)
        vars(self).update(fabric)
        self.links: list[Links] = []
        """What each call of `link` made. Each has arrays `a`, `b`, `rest` and `intact`."""
        self.pinch = 0.0
        """Points within this distance of a held one are held with it."""
        self.pins_pass_on = True
        """Whether a pinned or held end hands its share of a correction to the other end."""
        if not np.all(np.ravel(mass) > 0):
            raise ValueError("a mesh's mass must be above 0")
        for name, values in (("mass", mass), ("thickness", self.thickness)):
            if np.size(values) not in (1, self._now.shape[1]):
                raise ValueError(f"give one {name}, or one for each point")
        self._inverse_mass = np.ones(self._now.shape[1]) / np.ravel(mass)
        # As above, but 0 for the held points too.
        self._free_inverse_mass: Floats = self._inverse_mass
        self._order: Order | None = None
        self._table: Table | None = None
        self._weighed = False
        self._held = np.empty(0, dtype=np.intp)
        self._hand = self._grip = self._slack = np.zeros((2, 1))
        self._disturbed = False
        # The area that a pressure keeps: the one that it has when it joins a scene.
        self._full_area = 0.0
        self._is_eased = False

    def __getstate__(self) -> dict[str, object]:
        """A copy builds a table of its own."""
        return vars(self) | {"_table": None, "_weighed": False, "_scene": None}

    @property
    def held(self) -> bool:
        """Whether the pointer is holding it."""
        return bool(self._held.size)

    @property
    def torn(self) -> int:
        """How many of its links have snapped."""
        return sum(int(np.count_nonzero(~links.intact)) for links in self.links)

    @property
    def area(self) -> float:
        """The area inside its points, taken as a ring. Anticlockwise, it is negative."""
        return signed_area(self._now.T)

    def at(self, number: int) -> Spot:
        """The point with this `number`, as one end of a joint. -1 is the last."""
        points = self._now.shape[1]
        return Spot(self, count(number, "a point's number", -points, points - 1) % points)

    def link(
        self,
        a: ArrayLike,
        b: ArrayLike,
        *,
        length: ArrayLike | None = None,
        band: tuple[float, float] = (1.0, 1.0),
        stiffness: float = 1.0,
    ) -> Links:
        """Joins points.

        Args:
            a: The number of a point, or an array of them.
            b: The point or points to join them to.
            length: The length of the links. By default, it is the points' present distance.
            band: The shortest and the longest that a link may be, as multiples of its length.
            stiffness: The share of its error that a link takes back in each pass.
        """
        first, second = map(self._numbered, np.broadcast_arrays(*np.atleast_1d(a, b)))
        if (first == second).any():
            raise ValueError("a link cannot join a point to itself")
        if length is None:
            length = lengths(self._now.T[second] - self._now.T[first])
        rest = np.zeros(first.shape) + np.asarray(length, dtype=np.float64)
        self.links.append(Links(first, second, rest, band, stiffness))
        self._order = self._table = None
        return self.links[-1]

    def pin(self, *points: ArrayLike) -> None:
        """Fixes `points` where they are. Each is a point's number, or an array of them."""
        for numbers in points:
            self._inverse_mass[self._numbered(numbers)] = 0.0
        self._weighed = False

    def _numbered(self, points: ArrayLike) -> Indices:
        numbers = np.arange(self._now.shape[1])
        try:
            chosen: Indices = numbers[np.asarray(points)]
        except IndexError:
            raise ValueError(
                f"its points are numbered from 0 to {numbers[-1]}, so there is no {quoted(points)}"
            ) from None
        return chosen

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
        keep = kept(damping, interval) * (interval / self._interval)
        self._interval = interval
        free = (self._free_inverse_mass > 0) * 1.0
        fastest = _TOP_SPEED * interval
        self._tighten_grip(dt)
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
        """The step for reduced motion: links follow the hand at once, and nothing else moves.

        Args:
            passes: As for `step`.
            constrain: As for `step`.
            tear: As for `step`.
        """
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
        """Moves the points that are neither pinned nor held by `offsets`."""
        self._now += self._rows(offsets) * (self._free_masses() > 0)

    def confine(
        self, left: float, top: float, right: float, bottom: float, *, margin: ArrayLike = 0.0,
        friction: float = 0.0,
    ) -> None:  # fmt: skip
        """Moves its points back inside a box.

        Args:
            left: The box's left side.
            top: Its top.
            right: Its right side.
            bottom: Its floor.
            margin: How far inside to keep every point, or each.
            friction: The floor's grip, from 0 to 1.
        """
        x, y = self._now
        inset = np.asarray(margin, dtype=np.float64)
        if friction:
            # Coulomb: the floor takes back as much sliding as it is being pressed.
            grip = np.maximum(y - (bottom - inset), 0.0) * friction * (self._free_inverse_mass > 0)
            x -= np.minimum(np.maximum(x - self._before[0], -grip), grip)
        np.minimum(np.maximum(x, left + inset, out=x), right - inset, out=x)
        np.minimum(np.maximum(y, top + inset, out=y), bottom - inset, out=y)

    def bump(self, other: "Mesh", distance: float) -> None:
        """Keeps each point of `other` at least `distance` from this mesh's links.

        Both give way, by their masses. A mesh with no links keeps them from its points.
        """
        numbers = np.arange(self._now.shape[1])
        a, b = (
            np.concatenate([getattr(links, end)[links.intact] for links in self.links] or [numbers])
            for end in "ab"
        )
        own = self._free_masses()
        for point, inverse_mass in zip(other._now.T, other._free_masses().tolist(), strict=True):
            push_off_links(point, inverse_mass, self._now.T, own, a, b, distance)

    def state(self) -> list[Floats]:
        """Where its points are and were, and which links have snapped."""
        torn = [np.flatnonzero(~links.intact).astype(np.float64) for links in self.links]
        return [*super().state(), *torn]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, mending the links that have snapped since."""
        super().restore(state)
        for links, torn in zip(self.links, state[2:], strict=False):
            links.intact[...] = True
            links.intact.flat[torn.astype(np.intp)] = False
        self._weighed = False

    def distance_to(self, x: float, y: float) -> float:
        """From the place (`x`, `y`) to its nearest point that is not pinned."""
        return float(self._distances(x, y).min())

    def hold(self, x: float, y: float) -> None:
        """Takes hold of the point nearest (`x`, `y`), and those within `pinch` of it."""
        nearest = self._now[:, [self._distances(x, y).argmin()]]
        self._held = np.flatnonzero(self._distances(*nearest[:, 0]) <= self.pinch)
        self._hand = pairs(x, y)[:, None]
        self._grip, self._slack = self._now[:, self._held] - nearest, nearest - self._hand
        self._weighed = False

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        self._disturbed |= [x, y] != self._hand[:, 0].tolist()
        self._hand = pairs(x, y)[:, None]

    def let_go(self, vx: float, vy: float) -> None:
        """Throws the held points, at (`vx`, `vy`) pixels a second."""
        throw = pairs(vx, vy)[:, None] * self._interval
        self._before[:, self._held] = self._now[:, self._held] - throw
        self._held = self._held[:0]
        self._weighed, self._disturbed = False, True

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        x, y = self._now[:, spot.point].tolist()
        return x, y

    def _ordered(self) -> Order:
        self._order = self._order or Order(self.links, self._now.shape[1])
        return self._order

    def _free_masses(self) -> Floats:
        if not self._weighed:
            self._free_inverse_mass = self._inverse_mass.copy()
            self._free_inverse_mass[self._held] = 0.0
        return self._free_inverse_mass

    def _weigh(self, table: Table, first: int) -> None:
        self._ordered().weigh(table, first, self._free_masses(), self.pins_pass_on)
        self._weighed = True

    def _ready(self) -> Table:
        if self._scene:
            raise ValueError("this mesh is in a scene, so step the scene and not the mesh")
        if self._table is None:
            self._table, self._weighed = Table("Links", self._ordered().count), False
            self._ordered().fill(self._table, 0, 0)
        if not self._weighed:
            self._weigh(self._table, 0)
        return self._table

    def _pull(self, gravity: float, push: ArrayLike | None) -> Floats:
        pull: Floats = np.array(((0.0,), (gravity,)))
        if push is not None:
            pull = pull + self._rows(push)
        return pull * (self._interval * self._interval)

    def _tighten_grip(self, dt: float) -> None:
        self._slack = self._slack * kept(_GRIP_SLACK, dt)

    def _held_goals(self) -> Floats:
        goals: Floats = self._hand + self._grip + self._slack
        return goals

    def _carry(self, share: float) -> None:
        if self._held.size:
            now = self._now[:, self._held]
            self._now[:, self._held] = now + (self._held_goals() - now) * share

    def _tear(self, ratio: float) -> None:
        table, (x, y) = self._ready(), self._now
        if kernel("tear_links")(x.data, y.data, table.raw, 0, table.raw.count, ratio):
            self._ordered().read_back(table, 0)

    def _relax(self, passes: int, constrain: Callable[[], None] | None) -> None:
        links, (x, y), relax = self._ready().raw, self._now, kernel("relax_links")
        for _ in range(passes):
            relax(x.data, y.data, links, 0, links.count)
            if constrain:
                constrain()

    def _distances(self, x: float, y: float) -> Floats:
        distances = hypot(self._now[0] - x, self._now[1] - y)
        return np.where(self._inverse_mass > 0, distances, np.inf)
