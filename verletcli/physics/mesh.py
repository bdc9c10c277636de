"""Points joined by links: ropes, cloth, soft bodies and figures."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from copy import copy
from enum import Enum, auto
from typing import Any, ClassVar, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli import limits
from verletcli.errors import quoted, unknown
from verletcli.maths.geometry import lengths, pairs, signed_area, unit_circle
from verletcli.maths.portable import Floats, Indices, hypot, spread
from verletcli.physics.backend import Table, advise_if_slow, kernel
from verletcli.physics.body import Joinable, Spot, kept
from verletcli.physics.particles import Points
from verletcli.physics.validation import count

# MERGED physics.bodies.holding
# The points of a mesh that cannot move by themselves: those pinned, and those in the hand.


# A held point closes in on the hand, keeping this share of the gap each 1/60 s.
_SLACK_KEPT = 0.7


class Masses:
    def __init__(self, inverse: Floats) -> None:
        # 0 for a pinned point.
        self.inverse = inverse
        self.held: Indices = np.empty(0, dtype=np.intp)
        # As `inverse`, but 0 for the held points too.
        self.free_inverse = inverse
        # False from any change to the pins or the hold, until the links' shares have followed it.
        self.are_in_table = False

    def current_free_inverse(self) -> Floats:
        if not self.are_in_table:
            self.free_inverse = self.inverse.copy()
            self.free_inverse[self.held] = 0.0
        return self.free_inverse


class Hold:
    """Where the held points should be. Each vector is a row of x and a row of y."""

    def __init__(self) -> None:
        self.hand: Floats = np.zeros((2, 1))
        # From the nearest held point to each of the others.
        self.spread: Floats = np.zeros((2, 1))
        # From the hand to that nearest point.
        self.slack: Floats = np.zeros((2, 1))
        # Whether the hand has moved or let go since the mesh last followed it.
        self.has_moved = False

    def tighten(self, dt: float) -> None:
        self.slack = self.slack * kept(_SLACK_KEPT, dt)

    def goals(self) -> Floats:
        return self.hand + self.spread + self.slack


# MERGED physics.bodies.links
# Links between points, and the order in which they are relaxed.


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


# MERGED physics.superseded.bumping
# Contact between a point and the links of a mesh.


# A ball in the crook of a chain touches two or three links at once.
_MOST_CONTACTS = 3


def push_off_links(
    point: Floats,
    inverse_mass: float,
    mesh: Floats,
    inverse_masses: Floats,
    a: Indices,
    b: Indices,
    distance: float,
) -> None:
    """Moves `point` and the links from `a` to `b` apart, in place."""
    for _ in range(_MOST_CONTACTS if len(a) else 0):
        along, to_point = mesh[b] - mesh[a], point - mesh[a]
        projection = along[:, 0] * to_point[:, 0] + along[:, 1] * to_point[:, 1]
        span = np.maximum(along[:, 0] * along[:, 0] + along[:, 1] * along[:, 1], 1e-12)
        shares = np.clip(projection / span, 0, 1)
        away = to_point - along * shares[:, None]
        gaps = lengths(away)
        link = int(gaps.argmin())
        if not 0 < gaps[link] < distance:
            return
        t, first, second = shares[link], a[link], b[link]
        give = (
            inverse_mass
            + inverse_masses[first] * (1 - t) * (1 - t)
            + inverse_masses[second] * t * t
        )
        shove = away[link] * ((distance / gaps[link] - 1) / (give or np.inf))
        point += shove * inverse_mass
        mesh[first] -= shove * (inverse_masses[first] * (1 - t))
        mesh[second] -= shove * (inverse_masses[second] * t)


# MERGED physics.superseded.meshes
# The methods by which a board steps a mesh that is in no scene.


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
            self._table, self._masses.are_in_table = (
                Table("LinkTable", self._ordered().count),
                False,
            )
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


# MERGED physics.bodies.mesh
# Points joined by links: ropes, cloth, soft bodies and figures.


class Scheme(Enum):
    """How a scene solves a mesh. A mesh that is given `passes` uses relaxation."""

    # Links are corrected along the directions that they had at the start of the substep, which
    # keeps the energy. The mesh is eased into shape before it starts, and the hand pulls it with a
    # limited force.
    SHAKE = auto()
    # Jakobsen's scheme, as the articles have it. Links are corrected along their present
    # directions, which damps. The mesh starts as it was built, and the hand carries its points.
    RELAXATION = auto()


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
    """How often a substep relaxes its links. Given this, the mesh is in relaxation mode, in which
    fewer passes stretch more and a swing dies down. Without it, the mesh keeps its energy."""
    give: float
    """The share by which its links may stretch under load. Less takes more substeps."""
    self_collision: bool
    """Whether a chain or a ring collides with itself."""
    colour: object
    """The name of one of the board's colours, or a CSS colour."""
    group: int
    """Bodies that share a group other than 0 pass through each other."""


class Mesh(SteppedByHand, Joinable):
    """Points that links can join. Add it to a scene.

    Args:
        points: An array of (x, y) places. They are numbered in the order given.
        mass: The mass of every point, or of each.
        **fabric: How it behaves in a scene: `thickness`, `friction`, `restitution`, `tear`,
            `pressure`, `passes`, `give`, `self_collision`, `colour` and `group`.
    """

    thickness: ArrayLike = 4.0
    friction: float | None = None
    restitution: float | None = None
    tear: float | None = None
    pressure = 0.0
    passes: int | None = None
    give = 0.005
    self_collision = False
    """Whether a chain or a ring collides with itself."""
    colour: object = None
    group = 0
    links: list[Links]
    """What each call of `link` made. Each has arrays `a`, `b`, `rest` and `intact`."""
    pinch: float
    """Points within this distance of a held one are held with it."""

    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "mass": "give the mass when you make it",
        "density": "give it a mass when you make it",
        "fixed": "use pin()",
        "links": "use link()",
    }

    def __init__(
        self, points: ArrayLike, *, mass: ArrayLike = 1.0, **fabric: Unpack[Fabric]
    ) -> None:
        super().__init__(points)
        if strays := fabric.keys() - Fabric.__annotations__.keys():
            raise unknown("mesh argument", min(strays), Fabric.__annotations__)
        vars(self).update(fabric, links=[])
        self.pinch = 0.0
        self.pins_pass_on = True
        """Whether a pinned or held end hands its share of a correction to the other end."""
        if not np.all(np.ravel(mass) > 0):
            raise ValueError("a mesh's mass must be above 0")
        for name, values in (("mass", mass), ("thickness", self.thickness)):
            if np.size(values) not in (1, self._motion.count):
                raise ValueError(f"give one {name}, or one for each point")
        self._masses = Masses(np.ones(self._motion.count) / np.ravel(mass))
        self._hold = Hold()
        self._order: Order | None = None
        self._full_area = 0.0
        self._is_eased = False

    def __getstate__(self) -> dict[str, object]:
        """A copy builds a table of its own."""
        return super().__getstate__() | {"_table": None, "_masses": copy(self._masses)}

    @property
    def held(self) -> bool:
        """Whether the pointer is holding it."""
        return bool(self._masses.held.size)

    @property
    def torn(self) -> int:
        """How many of its links have snapped."""
        return sum(int(np.count_nonzero(~links.intact)) for links in self.links)

    @property
    def area(self) -> float:
        """The area inside its points, taken as a ring. Anticlockwise, it is negative."""
        return signed_area(self._motion.now.T)

    def at(self, number: int) -> Spot:
        """The point with this `number`, as one end of a joint. -1 is the last."""
        points = self._motion.count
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
        starts, ends = np.atleast_1d(self._numbered(a), self._numbered(b))
        try:
            first, second = (np.array(side) for side in np.broadcast_arrays(starts, ends))
        except ValueError:
            raise ValueError(
                f"cannot link {starts.size} points to {ends.size}; give as many of each, or one"
            ) from None
        if (first == second).any():
            raise ValueError("a link cannot join a point to itself")
        if length is None:
            length = lengths(self._motion.now.T[second] - self._motion.now.T[first])
        rest = np.zeros(first.shape) + np.asarray(length, dtype=np.float64)
        self.links.append(Links(first, second, rest, band, stiffness))
        self._order = self._table = None
        return self.links[-1]

    def pin(self, *points: ArrayLike) -> None:
        """Fixes `points` where they are. Each is a point's number, or an array of them."""
        for numbers in points:
            self._masses.inverse[self._numbered(numbers)] = 0.0
        self._masses.are_in_table = False

    def _numbered(self, points: ArrayLike) -> Indices:
        numbers = np.arange(self._motion.count)
        try:
            chosen: Indices = numbers[np.asarray(points)]
        except IndexError:
            given = np.ravel(points)
            if given.dtype.kind not in "iu":
                raise ValueError(
                    f"a point's number must be an integer, not {quoted(points)}"
                ) from None
            stray = given[(given >= len(numbers)) | (given < -len(numbers))][0]
            raise ValueError(
                f"the mesh's points are numbered from 0 to {numbers[-1]}, so there is no {stray}"
            ) from None
        return chosen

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
        x, y = self._motion.now
        inset = np.asarray(margin, dtype=np.float64)
        if friction:
            # Coulomb: the floor takes back as much sliding as it is being pressed.
            is_free = self._masses.free_inverse > 0
            grip = np.maximum(y - (bottom - inset), 0.0) * friction * is_free
            x -= np.minimum(np.maximum(x - self._motion.before[0], -grip), grip)
        np.minimum(np.maximum(x, left + inset, out=x), right - inset, out=x)
        np.minimum(np.maximum(y, top + inset, out=y), bottom - inset, out=y)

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
        self._masses.are_in_table = False

    def distance_to(self, x: float, y: float) -> float:
        """From the place (`x`, `y`) to its nearest point that is not pinned."""
        return float(self._distances(x, y).min())

    def hold(self, x: float, y: float) -> None:
        """Takes hold of the point nearest (`x`, `y`), and those within `pinch` of it."""
        now, masses, hold = self._motion.now, self._masses, self._hold
        nearest = now[:, [self._nearest_point(x, y)]]
        masses.held = np.flatnonzero(self._distances(*nearest[:, 0]) <= self.pinch)
        masses.are_in_table = False
        hold.hand = pairs(x, y)[:, None]
        hold.spread, hold.slack = now[:, masses.held] - nearest, nearest - hold.hand

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        self._hold.has_moved |= [x, y] != self._hold.hand[:, 0].tolist()
        self._hold.hand = pairs(x, y)[:, None]

    def let_go(self, vx: float, vy: float) -> None:
        """Throws the held points, at (`vx`, `vy`) pixels a second."""
        motion, masses = self._motion, self._masses
        throw = pairs(vx, vy)[:, None] * motion.interval
        motion.before[:, masses.held] = motion.now[:, masses.held] - throw
        masses.held, masses.are_in_table = masses.held[:0], False
        self._hold.has_moved = True

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        x, y = self._motion.now[:, spot.point].tolist()
        return x, y

    def _ordered(self) -> Order:
        self._order = self._order or Order(self.links, self._motion.count)
        return self._order

    def _distances(self, x: float, y: float) -> Floats:
        distances = hypot(self._motion.now[0] - x, self._motion.now[1] - y)
        return np.where(self._masses.inverse > 0, distances, np.inf)

    def _nearest_point(self, x: float, y: float) -> int:
        """Of those that are not pinned."""
        return int(self._distances(x, y).argmin())

    def _take_area_as_full(self) -> None:
        self._full_area = self.area if self.links else 0.0

    def _claim_easing(self) -> bool:
        """True only once in a mesh's life, when it is first about to move."""
        is_due, self._is_eased = not self._is_eased, True
        return is_due and scheme_of(self) is Scheme.SHAKE


def scheme_of(mesh: Mesh) -> Scheme:
    return Scheme.SHAKE if mesh.passes is None else Scheme.RELAXATION


# MERGED physics.bodies.builders
# Meshes of common shapes.


def chain(
    start: ArrayLike,
    end: ArrayLike,
    count: int,
    *,
    slack: float = 1.0,
    mass: float = 1.0,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A line of points, each linked to the next.

    Args:
        start: The (x, y) of the first point.
        end: The (x, y) of the last.
        count: How many points it has.
        slack: How many times longer its links are than the gaps that they start across.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 2, count)
    (x0, y0), (x1, y1) = np.asarray(start, dtype=np.float64), np.asarray(end, dtype=np.float64)
    mesh = Mesh(pairs(spread(x0, x1, count), spread(y0, y1, count)), mass=mass, **fabric)
    gap = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)) / (count - 1)
    mesh.link(np.arange(count - 1), np.arange(1, count), length=gap * slack)
    return mesh


def ring(
    centre: ArrayLike, radius: float, count: int, *, mass: float = 1.0, **fabric: Unpack[Fabric]
) -> Mesh:
    """A closed loop of points. With a `pressure`, it is a soft body.

    Args:
        centre: The (x, y) of its middle.
        radius: Its radius.
        count: How many points it has. They run clockwise on the screen, from the right.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 3, count)
    points = unit_circle(count) * radius + np.asarray(centre, dtype=np.float64)
    mesh, numbers = Mesh(points, mass=mass, **fabric), np.arange(count)
    mesh.link(numbers, (numbers + 1) % count)
    return mesh


def grid(
    top_left: ArrayLike,
    bottom_right: ArrayLike,
    cols: int,
    rows: int,
    *,
    across: tuple[float, float] = (1.0, 1.0),
    down: tuple[float, float] = (1.0, 1.0),
    mass: float = 1.0,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A sheet whose `points` are (rows, cols, 2), numbered row by row.

    Args:
        top_left: The (x, y) of its first point.
        bottom_right: The (x, y) of its last.
        cols: How many points it has across.
        rows: How many points it has down.
        across: The band of the links across, as for `Mesh.link`. They are its `links[0]`.
        down: The band of the links down, which are its `links[1]`.
        mass: The mass of each point.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(min(cols, rows), 2, cols * rows)
    if fabric.get("self_collision"):
        raise ValueError("only a chain or a ring can collide with itself, and not a grid")
    (left, top), (right, bottom) = np.asarray(top_left), np.asarray(bottom_right)
    points = pairs(spread(left, right, cols), spread(top, bottom, rows)[:, None])
    mesh, numbers = Mesh(points, mass=mass, **fabric), np.arange(cols * rows).reshape(rows, cols)
    mesh.link(numbers[:, :-1], numbers[:, 1:], band=across)
    mesh.link(numbers[:-1], numbers[1:], band=down)
    return mesh


def _check_count(along_a_side: int, fewest: int, in_all: int) -> None:
    if along_a_side < fewest:
        raise ValueError(f"this shape needs at least {fewest} points along it")
    limits.refuse_over(in_all, limits.ELEMENTS, "points", "use fewer")
