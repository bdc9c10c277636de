"""Meshes, which are points joined by links: ropes, cloth, soft bodies and figures.

`chain`, `ring` and `grid` build the common ones. kernels/mesh_constraints.py solves the links.
"""

import math
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, ClassVar, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli import limits
from verletcli.errors import quoted, unknown
from verletcli.maths.geometry import lengths, pairs, signed_area, unit_circle
from verletcli.maths.portable import Floats, Indices, hypot, spread
from verletcli.physics.body import Guarded, Joinable, ReadOnlyList, Spot, kept
from verletcli.physics.particles import Points
from verletcli.physics.validation import (
    BodyColour,
    Check,
    between,
    count,
    numbers,
    optional,
    switch,
)

# A held point closes in on the hand, keeping this share of the gap each 1/60 s.
_SLACK_KEPT = 0.7


class _Masses:
    """The inverse masses of a mesh's points, which are 0 for those that are pinned or held."""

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


class _Hold:
    """Where the pointer wants the points that it holds. A vector is a row of x and a row of y."""

    def __init__(self) -> None:
        self.hand: Floats = np.zeros((2, 1))
        # From the nearest held point to each of the others.
        self.spread: Floats = np.zeros((2, 1))
        # From the hand to that nearest point.
        self.slack: Floats = np.zeros((2, 1))

    def tighten(self, dt: float) -> None:
        self.slack = self.slack * kept(_SLACK_KEPT, dt)

    def goals(self) -> Floats:
        return self.hand + self.spread + self.slack


class Links(Guarded):
    """The links that one call of `Mesh.link` made. Its arrays all have the same shape.

    Args:
        a: The number of the point at which each link starts.
        b: The number of the point at which it ends.
        rest: Its length.
        band: The shortest and the longest that a link may be, as multiples of its length.
        stiffness: The share of its error that a link takes back in each pass.
    """

    a: Indices
    b: Indices
    rest: Floats
    stiffness: ArrayLike
    """The stiffness of all its links or of each, which can be set at any time."""
    intact: NDArray[np.bool_]
    """Whether each link is whole. To cut one, set its item to False."""

    _NOUN = "set of links"
    _CHECKS: ClassVar[Mapping[str, Check]] = {"stiffness": numbers}
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("a", "b", "rest", "band"), "give it to link()"),
        "intact": "set its items, as in links.intact[0] = False",
    }

    def __init__(
        self, a: Indices, b: Indices, rest: Floats, band: tuple[float, float], stiffness: float
    ) -> None:
        for array in (a, b, rest):
            array.flags.writeable = False
        vars(self).update(a=a, b=b, rest=rest, intact=np.ones(a.shape, bool))
        self.stiffness = stiffness
        # A link does nothing while its length is between these.
        self._shortest, self._longest = rest * band[0], rest * band[1]

    def lengths(self, position: Floats) -> Floats:
        """Returns each link's length, for the points' `position` as a row of x and a row of y."""
        return lengths((position.take(self.b, axis=1) - position.take(self.a, axis=1)).T).T

    def _before_write(self, name: str, value: Any) -> None:
        given = numbers(value, name)
        if given.size and not 0 <= given.min() <= given.max() <= 1:
            raise ValueError("a link's stiffness must be from 0 to 1")
        try:
            np.broadcast_to(given, self.a.shape)
        except ValueError:
            raise ValueError("give one stiffness, or one for each link") from None


class LinkOrder:
    """All of a mesh's links in one row, in batches within which no point appears twice.

    Links that share no point do not wait for each other in the processor. State hashes
    depend on this order.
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
        # Whether it is a line, a tree or a loop of links that each have one length.
        self.is_slender = 0 < self.count <= points and np.array_equal(
            self.column("_shortest"), self.column("_longest")
        )

    def column(self, name: str) -> NDArray[Any]:
        parts = [np.broadcast_to(getattr(g, name), g.a.shape).ravel() for g in self._groups]
        return np.concatenate(parts)[self._order] if parts else self._order

    def fill(self, table: Any, first: int, first_point: int) -> None:
        """Writes the links into the kernels' table, from row `first`."""
        rows = slice(first, first + self.count)
        table.a[rows], table.b[rows] = self._a + first_point, self._b + first_point
        table.rest[rows] = self.column("rest")
        table.shortest[rows], table.longest[rows] = (
            self.column("_shortest"),
            self.column("_longest"),
        )

    def set_shares(self, table: Any, first: int, masses: _Masses, pins_pass_on: bool) -> None:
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
            links.intact[...] &= intact[start : start + links.a.size].reshape(links.a.shape)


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


class Scheme(Enum):
    """How a scene solves a mesh. A mesh that is given `passes` uses relaxation."""

    # Links are corrected along the directions that they had at the start of the substep, which
    # keeps the energy. The mesh is eased into shape before it starts, unless the board has shaped
    # it, and the hand pulls it with a limited force.
    SHAKE = auto()
    # Jakobsen's scheme, as the articles have it. Links are corrected along their present
    # directions, which damps. The mesh starts as it was built, and the hand carries its points.
    RELAXATION = auto()


class Fabric(TypedDict, total=False):
    """The keywords that say how a mesh behaves. `Mesh` has an attribute for each."""

    thickness: ArrayLike
    friction: float | None
    restitution: float | None
    tear: float | None
    pressure: float
    passes: int | None
    give: float
    damping: float
    self_collision: bool
    colour: BodyColour
    group: int


class Mesh(Points, Joinable):
    """Points that links can join. Add it to a scene.

    A mesh that is a line, a tree or a loop is a chain, unless it has `passes`, a `pressure`, or
    links with a `band` or a `stiffness` below 1. A chain's links are solved exactly, as joints are,
    so it carries a load of any mass.

    Before the first step, the scene eases a slack mesh into a sag between its pins and joints, so
    that it does not spring into a zigzag. It does so only while the points are as `chain`, `ring`
    or `grid` laid them out, though they may be moved or turned as a whole, and they keep their
    velocities. Any other mesh starts just as it was drawn.

    Args:
        points: An array of (x, y) places. They are numbered in the order given.
        mass: The mass of every point, or of each. By default it is that of a square pixel of water,
            which is 1 in a scene of pixels and 1 / metre² kg in a scene of metres.
        **fabric: How it behaves in a scene: `thickness`, `friction`, `restitution`, `tear`,
            `pressure`, `passes`, `give`, `damping`, `self_collision`, `colour` and `group`.
    """

    thickness: ArrayLike = 4.0
    """The width of its links, for contact and for drawing: one number, or one for each point.

    By default it is 4 pixels in the picture, which is 0.08 m with a `metre` of 50.
    """
    friction: float | None = None
    """Its grip, as for a solid."""
    restitution: float | None = None
    """How much things bounce off it. Without this, it only gives way."""
    tear: float | None = None
    """A link snaps for good at this many times its length. A torn ring loses its pressure."""
    pressure = 0.0
    """How hard a ring pushes outward when it is squeezed. 1 is a firm jelly.

    Under any load, the ring keeps about 85% of its area.
    """
    passes: int | None = None
    """How often a substep relaxes its links. Setting it puts the mesh in relaxation mode.

    That is the plain Verlet scheme. Each pass takes back the share `stiffness` of a link's error,
    so fewer passes or substeps stretch it more. A swing dies down even with no damping, and the
    mesh starts just as it was built. With None, its links keep the energy of a swing.
    """
    give = 0.005
    """The share by which its links may stretch under load.

    A chain that carries more than its own weight stretches by this much, and a jerk stretches it by
    less than three times as much, unless it can `tear`. For any other mesh, a smaller value takes
    more substeps.
    """
    damping = 0.99
    """The share of its motion within itself that it keeps each 1/60 s. With 1 it loses none.

    It acts on each piece that intact links join. A piece with pinned or held points loses its
    motion relative to those. Any other loses only what bends or stretches it, so it flies and spins
    freely, and a chain that hangs only from a joint goes on swinging. A piece with fewer than three
    free points loses nothing. The scene's damping counts towards it: the mesh adds the factor
    `mesh.damping / scene.damping` only if that is below 1.
    """
    self_collision = False
    """Whether a chain or a ring collides with itself."""
    colour: BodyColour = None
    """The name of one of the board's colours, or a CSS colour."""
    group = 0
    """Bodies that share a group other than 0 pass through each other."""
    pinch = 0.0
    """Points within this distance of a held one are held with it."""
    pins_pass_on = True
    """Whether a pinned or held end hands its share of a correction to the other end."""

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        **Points._CHECKS,
        "thickness": lambda value, name: numbers(value, name, 0),
        "tear": optional(between(1, math.inf)),
        "pressure": between(0, 1e6),
        "passes": optional(lambda value, name: count(value, name, 1, 1000)),
        "give": between(1e-6, 1000),
        "damping": between(0, 1),
        "self_collision": switch,
        "pinch": between(0, math.inf),
        "pins_pass_on": switch,
    }
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "mass": "give the mass when you make it",
        "density": "give it a mass when you make it",
        "fixed": "use pin()",
        "links": "use link()",
    }

    def __init__(
        self, points: ArrayLike, *, mass: ArrayLike | None = None, **fabric: Unpack[Fabric]
    ) -> None:
        super().__init__(points)
        if strays := fabric.keys() - Fabric.__annotations__.keys():
            raise unknown("mesh argument", min(strays), Fabric.__annotations__)
        self._has_usual_mass, mass = mass is None, 1.0 if mass is None else mass
        if not np.all(np.ravel(mass) > 0):
            raise ValueError("a mesh's mass must be above 0")
        self._check_one_or_each("mass", mass)
        self._links: list[Links] = []
        self._masses = _Masses(np.ones(self._motion.count) / np.ravel(mass))
        self._hold = _Hold()
        self._order: LinkOrder | None = None
        # The area that a pressure keeps.
        self._full_area = 0.0
        self._is_eased = False
        # Where `chain`, `ring` or `grid` put its points. It is None if the board gave them.
        self._as_made: Floats | None = None
        # The links' `intact` and `stiffness`, as the tables last had them.
        self._known_links = b""
        for name, value in fabric.items():
            setattr(self, name, value)

    @property
    def links(self) -> list[Links]:
        """What each call of `link` made."""
        return ReadOnlyList(self._links)

    @property
    def held(self) -> bool:
        """Whether the pointer is holding it."""
        return bool(self._masses.held.size)

    @property
    def torn(self) -> int:
        """How many of its links have snapped."""
        return sum(int(np.count_nonzero(~links.intact)) for links in self._links)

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
            band: The shortest and the longest that a link may be, as multiples of its length. It
                acts only outside them.
            stiffness: The share of its error that a link takes back in each pass. Below 1, the link
                is a spring.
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
        self._links.append(Links(first, second, rest, band, stiffness))
        self._order = None
        return self._links[-1]

    def pin(self, *points: ArrayLike) -> None:
        """Fixes `points` where they are. Each is a point's number, or an array of them."""
        for indices in points:
            self._masses.inverse[self._numbered(indices)] = 0.0
        self._masses.are_in_table = False

    def _numbered(self, points: ArrayLike) -> Indices:
        indices = np.arange(self._motion.count)
        try:
            chosen: Indices = indices[np.asarray(points)]
        except IndexError:
            given = np.ravel(points)
            if given.dtype.kind not in "iu":
                raise ValueError(
                    f"a point's number must be an integer, not {quoted(points)}"
                ) from None
            stray = given[(given >= len(indices)) | (given < -len(indices))][0]
            raise ValueError(
                f"the mesh's points are numbered from 0 to {indices[-1]}, so there is no {stray}"
            ) from None
        return chosen

    def confine(
        self, left: float, top: float, right: float, bottom: float, *, margin: ArrayLike = 0.0,
        friction: float = 0.0,
    ) -> None:  # fmt: skip
        """Moves its points back inside a box, once.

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
        torn = [np.flatnonzero(~links.intact).astype(np.float64) for links in self._links]
        return [*super().state(), *torn]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, mending the links that have snapped since."""
        super().restore(state)
        for links, torn in zip(self._links, state[2:], strict=False):
            links.intact[...] = True
            links.intact.flat[torn.astype(np.intp)] = False
        self._masses.are_in_table = False

    def distance_to(self, x: float, y: float) -> float:
        """Returns the distance from (`x`, `y`) to its nearest point that is not pinned."""
        return float(self._distances(x, y).min())

    def _take_hold(self, x: float, y: float) -> None:
        """Takes hold of the point nearest (`x`, `y`), and those within `pinch` of it."""
        now, masses, hold = self._motion.now, self._masses, self._hold
        nearest = now[:, [self._nearest_point(x, y)]]
        masses.held = np.flatnonzero(self._distances(*nearest[:, 0]) <= self.pinch)
        masses.are_in_table = False
        hold.hand = pairs(x, y)[:, None]
        hold.spread, hold.slack = now[:, masses.held] - nearest, nearest - hold.hand

    def _let_go(self, vx: float, vy: float) -> None:
        """Throws the held points, at a velocity of (`vx`, `vy`)."""
        motion, masses = self._motion, self._masses
        throw = pairs(vx, vy)[:, None] * motion.interval
        motion.before[:, masses.held] = motion.now[:, masses.held] - throw
        masses.held, masses.are_in_table = masses.held[:0], False

    def _place_of(self, spot: Spot) -> tuple[float, float]:
        x, y = self._motion.now[:, spot.point].tolist()
        return x, y

    def _ordered(self) -> LinkOrder:
        """Returns the order of its links, which is a new object once links have been added."""
        self._order = self._order or LinkOrder(self._links, self._motion.count)
        return self._order

    def _distances(self, x: float, y: float) -> Floats:
        distances = hypot(self._motion.now[0] - x, self._motion.now[1] - y)
        return np.where(self._masses.inverse > 0, distances, np.inf)

    def _nearest_point(self, x: float, y: float) -> int:
        """Returns the number of the nearest point that is not pinned."""
        return int(self._distances(x, y).argmin())

    def _take_scale(self, scale: float) -> None:
        if scale != self._scale:
            ratio, self._scale = scale / self._scale, scale
            if "thickness" not in vars(self):
                self.thickness = np.divide(self.thickness, ratio).tolist()
            if self._has_usual_mass:
                self._masses.inverse *= ratio * ratio
                self._masses.are_in_table = False

    def _take_area_as_full(self) -> None:
        self._full_area = self.area if self._links else 0.0

    def _claim_easing(self) -> bool:
        """Whether it is to be eased into shape now. Only the first call can return True."""
        is_due, self._is_eased = not self._is_eased, True
        return is_due and scheme_of(self) is Scheme.SHAKE

    def _before_write(self, name: str, value: Any) -> None:
        super()._before_write(name, value)
        if name == "thickness":
            self._check_one_or_each(name, value)
        elif name == "self_collision" and value and len(self._shape) == 3:
            raise ValueError("only a chain or a ring can collide with itself, and not a grid")
        elif name == "pins_pass_on" and value != self.pins_pass_on:
            self._masses.are_in_table = False

    def _check_one_or_each(self, name: str, values: ArrayLike) -> None:
        if np.size(values) not in (1, self._motion.count):
            raise ValueError(f"give one {name}, or one for each point")

    def _have_links_changed(self) -> bool:
        """Whether any link's `intact` or `stiffness` has changed since the last call."""
        known = self._known_links
        self._known_links = b"".join(
            [each.intact.tobytes() + np.asarray(each.stiffness).tobytes() for each in self._links]
        )
        return known != self._known_links


def scheme_of(mesh: Mesh) -> Scheme:
    return Scheme.SHAKE if mesh.passes is None else Scheme.RELAXATION


def is_chain(mesh: Mesh) -> bool:
    """Whether the joint solver has its links. For a sheet that would be too slow."""
    is_slender = (
        scheme_of(mesh) is Scheme.SHAKE and not mesh.pressure and mesh._ordered().is_slender
    )
    return is_slender and all(np.all(np.equal(links.stiffness, 1)) for links in mesh._links)


def chain(
    start: ArrayLike,
    end: ArrayLike,
    count: int,
    *,
    slack: float = 1.0,
    mass: float | None = None,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A line of points, each linked to the next.

    With a `slack` below 1 between two pins it is a taut string, on which a pulse travels at the
    square root of its tension over its mass for each unit of length.

    Args:
        start: The (x, y) of the first point.
        end: The (x, y) of the last.
        count: How many points it has.
        slack: How many times longer its links are than the gaps that they start across.
        mass: The mass of each point, as for `Mesh`.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 2, count)
    (x0, y0), (x1, y1) = np.asarray(start, dtype=np.float64), np.asarray(end, dtype=np.float64)
    mesh = _make(pairs(spread(x0, x1, count), spread(y0, y1, count)), mass, fabric)
    gap = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)) / (count - 1)
    mesh.link(np.arange(count - 1), np.arange(1, count), length=gap * slack)
    return mesh


def ring(
    centre: ArrayLike,
    radius: float,
    count: int,
    *,
    mass: float | None = None,
    **fabric: Unpack[Fabric],
) -> Mesh:
    """A closed loop of points. With a `pressure`, it is a soft body.

    Args:
        centre: The (x, y) of its middle.
        radius: Its radius.
        count: How many points it has. They run clockwise on the screen, from the right.
        mass: The mass of each point, as for `Mesh`.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(count, 3, count)
    points = unit_circle(count) * radius + np.asarray(centre, dtype=np.float64)
    mesh, indices = _make(points, mass, fabric), np.arange(count)
    mesh.link(indices, (indices + 1) % count)
    return mesh


def grid(
    top_left: ArrayLike,
    bottom_right: ArrayLike,
    cols: int,
    rows: int,
    *,
    across: tuple[float, float] = (1.0, 1.0),
    down: tuple[float, float] = (1.0, 1.0),
    mass: float | None = None,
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
        mass: The mass of each point, as for `Mesh`.
        **fabric: How it behaves in a scene, as for `Mesh`.
    """
    _check_count(min(cols, rows), 2, cols * rows)
    (left, top), (right, bottom) = np.asarray(top_left), np.asarray(bottom_right)
    points = pairs(spread(left, right, cols), spread(top, bottom, rows)[:, None])
    mesh, indices = _make(points, mass, fabric), np.arange(cols * rows).reshape(rows, cols)
    mesh.link(indices[:, :-1], indices[:, 1:], band=across)
    mesh.link(indices[:-1], indices[1:], band=down)
    return mesh


def _make(points: Floats, mass: float | None, fabric: Fabric) -> Mesh:
    """Makes a mesh that may be eased, since the board did not choose where each point is."""
    mesh = Mesh(points, mass=mass, **fabric)
    mesh._as_made = mesh._motion.now.copy()
    return mesh


def _check_count(along_a_side: int, fewest: int, in_all: int) -> None:
    if along_a_side < fewest:
        raise ValueError(f"this shape needs at least {fewest} points along it")
    limits.refuse_over(in_all, limits.ELEMENTS, "points", "use fewer")
