"""Taps that add to a fluid in mid-run, and drains that take from it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verletcli.checks import limits
from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats, hypot
from verletcli.physics.bodies.slips import Watched
from verletcli.physics.checking import number, place

# Every other row is set aside by this share of a spacing, since a square lattice stands in columns.
_STAGGER = 0.3


class Tap(Watched):
    """Adds to a fluid at every step.

    Attributes:
        at: The (x, y) of its mouth.
        velocity: The (x, y) velocity at which liquid leaves it.
        width: How wide its stream is.
        open: Whether it runs.
    """

    def __init__(self, at: ArrayLike, velocity: ArrayLike, width: float) -> None:
        self.at, self.velocity, self.width = at, velocity, width
        self.open = True
        if not hypot(*_settings_of(self)[1]):
            raise ValueError("a tap's velocity must not be (0, 0), since nothing would flow")


class Drain(Watched):
    """Takes out any particle that ends a step inside its box.

    Attributes:
        top_left: The (x, y) of the box's top left corner.
        bottom_right: The (x, y) of the opposite corner.
        open: Whether it works.
    """

    def __init__(self, top_left: ArrayLike, bottom_right: ArrayLike) -> None:
        self.top_left, self.bottom_right = top_left, bottom_right
        self.open = True
        caught_by(self, np.empty((0, 2)))


def poured_by(
    tap: Tap, rows_before: float, spacing: float, dt: float, gravity: tuple[float, float]
) -> tuple[Floats, Floats, float]:
    """The places and velocities of what has left it in `dt`, and its count of rows by then."""
    at, velocity, width = _settings_of(tap)
    speed, across = hypot(*velocity), max(round(width / spacing), 1)
    if not (tap.open and speed and width):
        return np.empty((0, 2)), np.empty((0, 2)), rows_before
    # Rows are spaced so that the flow is the width times the speed, however many fit across.
    rows_a_second = speed * width / (across * spacing * spacing)
    rows_now = rows_before + rows_a_second * dt
    count = int(rows_now) - int(rows_before)
    limits.refuse_over(count * across, limits.ELEMENTS, "particles in a step", "pour less")
    rows = np.arange(int(rows_before) + 1, int(rows_now) + 1)
    age = ((rows_now - rows) / rows_a_second).repeat(across)[:, None]
    lanes = np.arange(across) - (across - 1) / 2 + _STAGGER * (rows[:, None] % 2 - 0.5)
    aside = lanes.reshape(-1, 1) * (width / across / speed) * np.array((-velocity[1], velocity[0]))
    places = at + aside + (velocity + age * gravity / 2) * age
    return places, velocity + age * gravity, rows_now


def has_room(places: Floats, particles: Floats, spacing: float) -> NDArray[np.bool_]:
    """A tap that is under its own liquid backs up, and does not blow it apart."""
    low, high = places.min(axis=0) - spacing, places.max(axis=0) + spacing
    near = particles[((particles > low) & (particles < high)).all(axis=1)]
    is_clear: NDArray[np.bool_] = (
        lengths(places[:, None] - near).min(axis=1, initial=np.inf) > 0.45 * spacing
    )
    return is_clear


def caught_by(drain: Drain, particles: Floats) -> NDArray[np.bool_]:
    low, high = place(drain.top_left, "top_left"), place(drain.bottom_right, "bottom_right")
    if high[0] <= low[0] or high[1] <= low[1]:
        raise ValueError("a drain needs the top left and the bottom right of a box with room in it")
    return np.asarray(((particles >= low) & (particles <= high)).all(axis=1) & bool(drain.open))


def _settings_of(tap: Tap) -> tuple[Floats, Floats, float]:
    at, velocity = place(tap.at, "a tap's place"), place(tap.velocity, "a tap's velocity")
    return np.array(at), np.array(velocity), number(tap.width, "a tap's width", 0, 10_000)
