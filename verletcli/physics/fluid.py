"""A liquid of free particles, with the taps that add to it and the drains that take from it.

kernels/fluid.py moves the particles.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli import limits
from verletcli.maths.geometry import lengths, pairs
from verletcli.maths.graphs import count_clusters
from verletcli.maths.portable import Floats, Indices, hypot
from verletcli.physics.body import Guarded, Unhashed
from verletcli.physics.particles import Points
from verletcli.physics.validation import BodyColour, Check, between, number, place, switch

# In pixels: the default spacing, and the least and the most.
_USUAL_SPACING, _FINEST, _COARSEST = 6.0, 0.05, 1000.0

# Every other row is set aside by this share of a spacing, since a square lattice stands in columns.
_STAGGER = 0.3

# With the kernel 1 - r/H, the rest density is reached at about this many particles to H squared.
_PACKING = 6.4


class Tap(Guarded):
    """A stream that adds particles to a fluid at every step. `Fluid.pour` makes one.

    In each second it adds an area of its width times its speed. Its attributes can be set at any
    time. While it is open and outside the scene's walls, a step raises `ValueError` and changes
    nothing.

    Attributes:
        at: The (x, y) of its mouth.
        velocity: The (x, y) velocity at which liquid leaves it.
        width: How wide its stream is.
        open: Whether it runs.
    """

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        "at": lambda value, _: place(value, "a tap's place"),
        "velocity": lambda value, _: place(value, "a tap's velocity"),
        "width": lambda value, _: number(value, "a tap's width", 0, 10_000),
        "open": switch,
    }

    def __init__(self, at: ArrayLike, velocity: ArrayLike, width: float) -> None:
        self.at, self.velocity, self.width = at, velocity, width
        self.open = True
        if not hypot(*place(velocity, "a tap's velocity")):
            raise ValueError("a tap's velocity must not be (0, 0), since nothing would flow")

    def _refuse_outside(self, walls: tuple[float, float, float, float]) -> None:
        (x, y), (left, top, right, bottom) = place(self.at, "a tap's place"), walls
        if self.open and not (left <= x <= right and top <= y <= bottom):
            raise ValueError(
                f"the tap at ({x:g}, {y:g}) is outside the scene's walls, which are "
                f"({left:g}, {top:g}, {right:g}, {bottom:g}); move the tap in or the walls out"
            )

    def _pour(
        self, rows_before: float, spacing: float, dt: float, gravity: tuple[float, float]
    ) -> tuple[Floats, Floats, float]:
        """Returns the places and velocities of what leaves it in `dt`, and its rows by then."""
        # Checked again, since a board may have changed an array in place.
        at = np.array(place(self.at, "a tap's place"))
        velocity, width = np.array(place(self.velocity, "a tap's velocity")), float(self.width)
        speed, across = hypot(*velocity), max(round(width / spacing), 1)
        if not (self.open and speed and width):
            return np.empty((0, 2)), np.empty((0, 2)), rows_before
        # Rows are spaced so that the flow is the width times the speed, however many fit across.
        rows_a_second = speed * width / (across * spacing * spacing)
        rows_now = rows_before + rows_a_second * dt
        count = int(rows_now) - int(rows_before)
        limits.refuse_over(count * across, limits.ELEMENTS, "particles in a step", "pour less")
        rows = np.arange(int(rows_before) + 1, int(rows_now) + 1)
        age = ((rows_now - rows) / rows_a_second).repeat(across)[:, None]
        lanes = np.arange(across) - (across - 1) / 2 + _STAGGER * (rows[:, None] % 2 - 0.5)
        aside = (
            lanes.reshape(-1, 1) * (width / across / speed) * np.array((-velocity[1], velocity[0]))
        )
        places = at + aside + (velocity + age * gravity / 2) * age
        return places, velocity + age * gravity, rows_now


class Drain(Guarded):
    """A box that takes out any particle that ends a step in it. `Fluid.drain` makes one.

    Attributes:
        top_left: The (x, y) of the box's top left corner.
        bottom_right: The (x, y) of the opposite corner.
        open: Whether it works.
    """

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        "top_left": place,
        "bottom_right": place,
        "open": switch,
    }

    def __init__(self, top_left: ArrayLike, bottom_right: ArrayLike) -> None:
        self.top_left, self.bottom_right = top_left, bottom_right
        self.open = True
        self._catches(np.empty((0, 2)))

    def _catches(self, particles: Floats) -> NDArray[np.bool_]:
        low, high = place(self.top_left, "top_left"), place(self.bottom_right, "bottom_right")
        if high[0] <= low[0] or high[1] <= low[1]:
            raise ValueError(
                "a drain needs the top left and the bottom right of a box with room in it"
            )
        return np.asarray(((particles >= low) & (particles <= high)).all(axis=1) & bool(self.open))


class _Block(np.ndarray[Any, np.dtype[np.float64]]):
    """The places that `block` gives at the default spacing, which depends on the scene to come."""

    # So that np.concatenate keeps the class.
    __array_priority__ = 1
    # Its two corners. An array that was worked out from it has none.
    box: tuple[ArrayLike, ArrayLike] | None = None

    def __array_wrap__(self, result: Any, *details: Any) -> Any:
        """A single number that is worked out from it is a plain one."""
        return result.view(_Block) if result.ndim else result[()]


class Fluid(Points):
    """A liquid, for a scene. Its `points` are its particles.

    The share of a floating body that lies under the surface is its density over the liquid's. For a
    ring with a pressure, that density is its points' mass over the area inside them. Of two fluids,
    the less dense rises to the top.

    A tank sloshes at the period of gravity waves within 3%, a jet leaves a hole at Torricelli's
    speed within 10%, and a pool keeps its volume within 3%. Those figures need a pool that is at
    least 15 spacings deep, and a hole that is 5 wide. Particles do not enter a gap that is narrower
    than the spacing, and a ball no larger than one may rest among the lowest. A body that is a few
    spacings wide rises or sinks more slowly than it would in water.

    With no walls, a particle is taken out once it has fallen 5,000 pixels below every fixed solid,
    pin, tap and fixed end of a joint. It stays if the scene has none of those, or has wind or
    `Water`, or if the fluid is held or has a `push`. A drain just out of the picture takes it out
    sooner, and so costs less.

    Args:
        points: The (x, y) of each particle. `block` fills a box with them. With none, it starts
            empty, and `pour` fills it.
        spacing: How far apart particles lie at rest, which by default is 6 pixels in the picture.
            All fluids in a scene must share it.
        density: Its mass for each unit of area. A solid that is less dense floats on it.
        viscosity: How much neighbours share their speed, from 0 to 1. The default looks like water,
            and 1 like honey.
        tension: How hard its surface pulls itself in, from 0 to 2.
        stiffness: How hard it resists being squeezed. From 4 up it keeps its volume at any depth.
            At 1 or less it is springy, if all the scene's fluids are.
        friction: Its grip on what it touches.
        colour: The name of one of the board's colours, or a CSS colour.
        group: Bodies that share a group other than 0 pass through each other.
    """

    restitution: float | None = None
    density: float
    """Its mass for each unit of area, which can be set at any time."""

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        **Points._CHECKS,
        "density": between(1e-6, 1e6),
        "viscosity": between(0, 1),
        "tension": between(0, 2),
        "stiffness": between(0.1, 1000),
    }
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "mass": "set its density",
        "particle_mass": "set its density",
        "spacing": "give the spacing when you make it",
    }
    _MAY_BE_EMPTY = True

    def __init__(
        self,
        points: ArrayLike = (),
        *,
        spacing: float | None = None,
        density: float = 1.0,
        viscosity: float = 0.2,
        tension: float = 0.5,
        stiffness: float = 12.0,
        friction: float | None = 0.0,
        colour: BodyColour = None,
        group: int = 0,
    ) -> None:
        super().__init__(points)
        self._has_usual_spacing = spacing is None
        self._spacing = _USUAL_SPACING if spacing is None else number(spacing, "spacing", 1e-6)
        # The box that it is to fill, if `block` chose the spacing, and the taps with no width.
        self._is_block = isinstance(points, _Block)
        self._box = points.box if isinstance(points, _Block) else None
        self._usual_taps: list[Tap] = []
        self.density = density
        self.viscosity, self.tension, self.stiffness = viscosity, tension, stiffness
        self.friction, self.colour, self.group = friction, colour, group
        self._taps: list[Tap] = []
        self._drains: list[Drain] = []
        # How many rows each tap has poured, and the number that each particle was given.
        self._rows_poured: list[float] = []
        self._serials: Floats = np.arange(self._motion.count, dtype=np.float64)

    @property
    def spacing(self) -> float:
        """How far apart its particles lie at rest."""
        return self._spacing

    @property
    def smoothing(self) -> float:
        """The distance within which a springy fluid's particles feel each other."""
        return self._spacing * math.sqrt(_PACKING)

    @property
    def particle_mass(self) -> float:
        """The mass of each particle."""
        return float(self.density) * self._spacing * self._spacing

    def clusters(self) -> int:
        """How many separate drops it is in."""
        x, y = self._motion.now
        return count_clusters(len(x), *close_pairs(x, y, self.smoothing * 0.8)) if len(x) else 0

    def pour(self, at: ArrayLike, velocity: ArrayLike, *, width: float | None = None) -> Tap:
        """Makes a tap, which adds to it at every step. Its arguments are the tap's attributes.

        Args:
            at: The (x, y) of the tap's mouth.
            velocity: The (x, y) velocity at which liquid leaves it.
            width: How wide the stream is. By default it is three particles.
        """
        self._taps.append(Tap(at, velocity, 3 * self._spacing if width is None else width))
        self._rows_poured.append(0.0)
        self._usual_taps += self._taps[-1:] if width is None else []
        return self._taps[-1]

    def drain(self, top_left: ArrayLike, bottom_right: ArrayLike) -> Drain:
        """Makes a drain, which takes out any particle that ends a step inside a box.

        Args:
            top_left: The (x, y) of the box's top left corner.
            bottom_right: The (x, y) of the opposite corner.
        """
        self._drains.append(Drain(top_left, bottom_right))
        return self._drains[-1]

    def state(self) -> list[Floats]:
        """Where its particles are and were, and how much its taps have poured."""
        has_gaps = len(self._serials) and self._serials[-1] >= len(self._serials)
        if not (self._taps or self._drains or has_gaps):
            return super().state()
        kept = self._serials, np.array(self._rows_poured)
        return [*super().state(), *(array.view(Unhashed) for array in kept)]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had, with the particles that it had then."""
        now, before, *emitted = state
        serials, rows = emitted or (np.arange(now.shape[1], dtype=np.float64), np.empty(0))
        self._rows_poured = [*rows.tolist(), *[0.0] * (len(self._taps) - len(rows))]
        if np.array_equal(serials, self._serials):
            super().restore(state)
        else:
            self._replace_particles(now, before, serials)

    def _take_scale(self, scale: float) -> None:
        spacing = _USUAL_SPACING / scale if self._has_usual_spacing else self._spacing
        number(spacing, "spacing", _FINEST / scale, _COARSEST / scale)
        if scale == self._scale:
            return
        if self._is_block:
            self._fill_box(spacing)
        for tap in self._usual_taps:
            tap.width = 3 * spacing if tap.width == 3 * self._spacing else tap.width
        self._scale, self._spacing, self._is_block = scale, spacing, False

    def _fill_box(self, spacing: float) -> None:
        if not (self._box and np.array_equal(self.points, block(*self._box))):
            raise ValueError(
                "to change or join blocks for a scene in metres, give each one a spacing, as in "
                f"block(top_left, bottom_right, {spacing:g})"
            )
        motion, now = self._motion, block(*self._box, spacing).T
        before = now - (motion.now - motion.before)[:, :1]
        self._replace_particles(now, before, np.arange(now.shape[1], dtype=np.float64))

    def _replace_particles(self, now: Floats, before: Floats, serials: Floats) -> None:
        motion = self._motion
        motion.now, motion.before = (np.array(rows, order="C") for rows in (now, before))
        motion.count, self._shape, self._serials = (
            len(serials),
            (len(serials), 2),
            np.array(serials),
        )
        if self._host:
            self._host.lay_out_again(self)

    def _drop_below(self, depth: float, down: tuple[float, float]) -> None:
        """Takes out the particles that are past `depth` in the direction `down`, and falling."""
        now, before = self._motion.now, self._motion.before
        deep, earlier = (x * down[0] + y * down[1] for x, y in (now, before))
        if not (stays := (deep <= depth) | (deep <= earlier)).all():
            self._replace_particles(now[:, stays], before[:, stays], self._serials[stays])

    def _pour_and_drain(
        self, dt: float, gravity: tuple[float, float], walls: Sequence[float] | None
    ) -> None:
        """Runs its drains and then its taps. The scene calls it after each step."""
        now, before, serials = self._motion.now, self._motion.before, self._serials
        for drain in self._drains:
            if (is_caught := drain._catches(now.T)).any():
                now, before, serials = (
                    now[:, ~is_caught],
                    before[:, ~is_caught],
                    serials[~is_caught],
                )
        for index, tap in enumerate(self._taps):
            poured = tap._pour(self._rows_poured[index], self.spacing, dt, gravity)
            places, velocities, self._rows_poured[index] = poured
            if walls:
                # A wall blocks the part of a mouth that is behind it.
                is_in = ((places >= walls[:2]) & (places <= walls[2:])).all(axis=1)
                places, velocities = places[is_in], velocities[is_in]
            if len(places) and (is_clear := _has_room(places, now.T, self.spacing)).any():
                places, last = places[is_clear], serials[-1] if len(serials) else -1.0
                earlier = places - velocities[is_clear] * self._motion.interval
                now, before = np.hstack((now, places.T)), np.hstack((before, earlier.T))
                serials = np.append(serials, last + 1 + np.arange(len(places)))
        if serials is not self._serials:
            limits.refuse_over(len(serials), limits.ELEMENTS, "particles", "give the fluid a drain")
            self._replace_particles(now, before, serials)

    def _before_write(self, name: str, value: Any) -> None:
        super()._before_write(name, value)
        if name == "density" and self._host and value != self.density:
            self._host.lay_out_again(self)


def block(top_left: ArrayLike, bottom_right: ArrayLike, spacing: float | None = None) -> Floats:
    """Places for the particles of a fluid that fills a box.

    In a scene of metres, a block with no `spacing` must go straight to its `Fluid`. To join or move
    blocks there, give each one a spacing.

    Args:
        top_left: The (x, y) of the box's top left corner.
        bottom_right: The (x, y) of the opposite corner.
        spacing: The fluid's spacing, which by default is 6 pixels in the picture.
    """
    (left, top), (right, bottom) = place(top_left, "top_left"), place(bottom_right, "bottom_right")
    if spacing is None:
        places = block(top_left, bottom_right, _USUAL_SPACING).view(_Block)
        places.box = (left, top), (right, bottom)
        return places
    spacing = number(spacing, "spacing", 1e-6)
    # A side of ten spacings has ten, however the division is rounded.
    cols, rows = (max(int(side / spacing + 1e-9), 1) for side in (right - left, bottom - top))
    limits.refuse_over(cols * rows, limits.ELEMENTS, "particles", "use a wider spacing")
    row = np.arange(rows)[:, None]
    # Every other row is offset, since a square lattice would stand in columns.
    x = left + (np.arange(cols) + 0.35 + 0.3 * (row % 2)) * spacing
    return pairs(x, bottom - (row + 0.5) * spacing).reshape(-1, 2)


def close_pairs(x: Floats, y: Floats, distance: float) -> tuple[Indices, Indices]:
    """Returns each pair of points closer than `distance`, once.

    A uniform grid makes the cost linear. The order depends on the positions alone.
    """
    column, row = (((axis - axis.min()) / distance).astype(np.intp) for axis in (x, y))
    # An empty column keeps one row's end from touching the next row's start.
    stride = int(column.max()) + 2
    cell = row * stride + column
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    # Sorted so, a point's partners lie in two runs: on to the end of the next cell, and the
    # three cells below.
    own = np.arange(len(x))
    starts = np.concatenate((own + 1, cell.searchsorted(cell + (stride - 1))))
    ends = cell.searchsorted(np.concatenate((cell + 2, cell + (stride + 2))))
    counts = ends - starts
    first = np.concatenate((order, order)).repeat(counts)
    second = order.take(np.arange(len(first)) + (ends - counts.cumsum()).repeat(counts))
    dx, dy = x.take(second) - x.take(first), y.take(second) - y.take(first)
    near = np.flatnonzero(dx * dx + dy * dy < distance * distance)
    return first.take(near), second.take(near)


def _has_room(places: Floats, particles: Floats, spacing: float) -> NDArray[np.bool_]:
    """Whether each place is clear. A submerged tap must back up, and not blow its pool apart."""
    low, high = places.min(axis=0) - spacing, places.max(axis=0) + spacing
    near = particles[((particles > low) & (particles < high)).all(axis=1)]
    is_clear: NDArray[np.bool_] = (
        lengths(places[:, None] - near).min(axis=1, initial=np.inf) > 0.55 * spacing
    )
    return is_clear
