"""Points joined by links: ropes, cloth, soft bodies and figures."""

from collections.abc import Mapping
from copy import copy
from enum import Enum, auto
from typing import ClassVar, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted, unknown
from verletcli.maths.geometry import lengths, pairs, signed_area
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.bodies.holding import Hold, Masses
from verletcli.physics.bodies.links import Links, Order
from verletcli.physics.bodies.spots import Joinable, Spot
from verletcli.physics.checking import count
from verletcli.physics.superseded.meshes import SteppedByHand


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
        nearest = now[:, [nearest_point(self, x, y)]]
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


def scheme_of(mesh: Mesh) -> Scheme:
    return Scheme.SHAKE if mesh.passes is None else Scheme.RELAXATION


def masses_of(mesh: Mesh) -> Masses:
    return mesh._masses


def hold_on(mesh: Mesh) -> Hold:
    return mesh._hold


def order_of(mesh: Mesh) -> Order:
    """It is a new object whenever links have been added."""
    return mesh._ordered()


def nearest_point(mesh: Mesh, x: float, y: float) -> int:
    """Of those that are not pinned."""
    return int(mesh._distances(x, y).argmin())


def full_area_of(mesh: Mesh) -> float:
    """The area that a pressure keeps."""
    return mesh._full_area


def take_area_as_full(mesh: Mesh) -> None:
    mesh._full_area = mesh.area if mesh.links else 0.0


def claim_easing(mesh: Mesh) -> bool:
    """True only once in a mesh's life, when it is first about to move."""
    is_due, mesh._is_eased = not mesh._is_eased, True
    return is_due and scheme_of(mesh) is Scheme.SHAKE
