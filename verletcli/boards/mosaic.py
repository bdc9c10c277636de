"""Balls that are poured in and come to rest as a picture.

The same pour always ends in the same heap. So the board pours once unseen, gives each ball the
picture's colour at the place where it stopped, and then pours again. No ball is steered,
and none changes colour.

The unseen pour happens when the board is built, even for `info`. A process remembers its last eight
pours, so a reset or another theme does not pay again. The pointer does nothing during the pour,
where any touch would change the heap, and stirs the balls afterwards. The rims darken only as the
balls come to rest, since dark rims would flash while they move.

The box takes the picture's shape, up to six times as long as it is wide. Clear parts are made of
balls in the colour `backing`, or in `reverse` if the picture would be lost against that.

Reference: The mosaic
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    Body,
    Circle,
    Colour,
    Cutout,
    File,
    Floats,
    Generator,
    Paint,
    Real,
    Scene,
    Shape,
    Solid,
    Stroke,
    Whole,
    hypot,
    lengths,
    shades,
)

Pixels = NDArray[np.uint8]

OWN_PICTURE = Path(str(files("verletcli.boards") / "toucan.png"))
# The most of the field's width and height that the picture takes, and how far down its middle is.
WIDEST, TALLEST, MIDDLE = 0.92, 0.88, 0.52
# A logo's margin, as a share of its longer side, and the most times longer that side may be.
MARGIN, LONGEST = 0.06, 6
# Seconds: the last ball leaves, the air starts to thicken, and all is still.
POURED, CALMS, SETTLED = 5.2, 5.6, 6.1
# The stream crosses this many times. A pixel then meets it only twice a second, so none flashes.
SWEEPS = 10
# How fast the balls leave, in drops a second.
SPEED = 2.0
# The share of the heap and of the stream that the balls cover, and how far their radii vary.
PACKING, STREAM_PACKING, VARIETY = 0.83, 0.8, 0.15
# Multiples of the golden ratio spread out evenly, so balls that leave together seldom overlap.
GOLDEN = 0.6180339887498949


class Pour(NamedTuple):
    """All that decides where the balls end."""

    balls: int
    # The left, top, right and bottom of the box that they are to fill.
    box: tuple[float, float, float, float]
    gravity: float
    damping: float
    dt: float
    seed: int


class Spout(Body):
    """Pours balls into a scene of its own, from above the field."""

    def __init__(self, pour: Pour) -> None:
        self.pour, self.random = pour, Generator(pour.seed)
        left, top, right, bottom = pour.box
        self.scene = Scene(
            gravity=pour.gravity * bottom / 400, walls=(left, -2 * bottom, right, bottom)
        )
        area = PACKING * (right - left) * (bottom - top)
        self.radius = math.sqrt(area / (math.pi * pour.balls))
        sizes = [self.random.uniform(1 - VARIETY, 1 + VARIETY) for _ in range(pour.balls)]
        self.radii = self.radius * np.array(sizes)
        self.speed = SPEED * bottom
        # The stream's share of the width.
        self.breadth = area / (STREAM_PACKING * self.speed * POURED * (right - left))
        self.poured, self.steps, self.last_step = 0, 0, round(SETTLED / pour.dt)

    def before_step(self) -> None:
        self.steps += 1
        time = self.steps * self.pour.dt
        while self.poured < self.pour.balls * share(time, 0, POURED):
            self.release(time - self.pour.dt)
        self.scene.damping = self.pour.damping * (1 - 0.2 * share(time, CALMS, SETTLED))

    def release(self, time: float) -> None:
        """The stream sweeps at a steady speed and folds back at the walls, so the heap is level."""
        left, _, right, _ = self.pour.box
        turn, radius = self.poured / self.pour.balls, self.radii[self.poured]
        sweep = SWEEPS * turn + self.breadth * (self.poured * GOLDEN % 1 - 0.5)
        x = left + radius + (right - left - 2 * radius) * abs((sweep + 1) % 2 - 1)
        ball = self.add_ball(x, self.speed * (time - POURED * turn) - 2 * radius)
        ball.vx, ball.vy = self.speed * self.random.uniform(-0.02, 0.02), self.speed

    def add_ball(self, x: float, y: float) -> Solid:
        ball = Solid(x, y, radius=self.radii[self.poured], friction=0.4, restitution=0)
        self.poured += 1
        return self.scene.add(ball)

    def skip_to_end(self) -> None:
        for ball in list(self.scene.solids):
            self.scene.remove(ball)
        self.poured, self.steps = 0, self.last_step
        for x, y in resting_places(self.pour).tolist():
            self.add_ball(x, y)

    def positions(self) -> Floats:
        return np.empty((0, 2))

    def distance_to(self, x: float, y: float) -> float:
        """It takes every press, so that the pointer cannot pull a ball out of the pour."""
        return -math.inf

    def state(self) -> list[Floats]:
        return [np.array([self.poured], np.float64)]

    def restore(self, state: list[Floats]) -> None:
        """A rewind takes the balls back into the spout."""
        self.poured = int(state[0][0])


def share(time: float, start: float, end: float) -> float:
    return min(max((time - start) / (end - start), 0), 1)


@lru_cache(maxsize=8)
def resting_places(pour: Pour) -> Floats:
    """Runs the pour ahead. A reset, another theme or an audit's next run finds the answer here."""
    spout = Spout(pour)
    # A board reads its scene before the first step, so this does too, and the two runs are alike.
    spout.scene.positions()
    spout.scene.run_ahead(SETTLED, dt=pour.dt, before_step=spout.before_step)
    return spout.scene.positions()


def flattened(picture: Pixels, backings: list[Colour]) -> Pixels:
    """Lays a picture on the first backing, or on the second if much of it would be lost."""
    colours, alpha = picture[..., :3].astype(np.int64), picture[..., 3:].astype(np.int64)
    # The clear border is what a margin will be made of.
    if np.count_nonzero(alpha < 128) > 0.02 * alpha.size:
        colours, alpha = (np.pad(part, ((1, 1), (1, 1), (0, 0))) for part in (colours, alpha))
    usual, other = (
        int((alpha[..., 0] * (np.abs(colours - backing[:3]).max(axis=2) < 100)).cumsum()[-1])
        for backing in backings
    )
    backing = np.array(backings[usual > max(2 * other, int(alpha.cumsum()[-1]) // 8)][:3])
    flat: Pixels = ((colours * alpha + backing * (255 - alpha)) // 255).astype(np.uint8)
    return flat


def framed(picture: Pixels) -> Pixels:
    """Gives a subject on a plain ground an even margin, wherever that ground surrounds it."""
    is_subject = np.abs(picture - picture[0, 0].astype(np.int64)).max(axis=2) > 16
    rows, cols = (np.flatnonzero(is_subject.any(axis=axis)) for axis in (1, 0))
    spans = [(0, side - 1) for side in is_subject.shape]
    if len(rows):
        margin = round(MARGIN * max(np.ptp(rows), np.ptp(cols)))
        spans = [
            (first - margin * (first > 0), last + margin * (last < side - 1))
            for (first, last), side in zip(
                (rows[[0, -1]], cols[[0, -1]]), is_subject.shape, strict=True
            )
        ]
    least = max(last - first for first, last in spans) // LONGEST
    for axis, (first, last) in enumerate(spans):
        more = max(least - (last - first), 0) // 2
        picture = picture.take(np.arange(first - more, last + more + 1), axis, mode="clip")
    return picture


def colours_at(picture: Pixels, places: Floats, radius: float) -> Pixels:
    """The mean colour of a few spots within each ball. All lengths are in the picture's pixels."""
    rows, cols = picture.shape[:2]
    spots = radius * np.array([(x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)])
    x, y = (places[:, None] + spots).astype(np.intp).clip(0, (cols - 1, rows - 1)).T
    means = picture[y, x].cumsum(axis=0, dtype=np.int64)[-1] // len(spots)
    paints: Pixels = np.insert(means, 3, 255, axis=1).astype(np.uint8)
    return paints


def rims_of(paints: Pixels, stillness: float) -> Pixels:
    """A moving ball's rim is darker by under a tenth of white's luminance, or it would flash."""
    red, green, blue, _ = np.square(paints / 255).T
    safe = 0.04 / np.maximum(0.21 * red + 0.72 * green + 0.07 * blue, 0.14)
    return shades(paints, -np.maximum(safe, 0.16 * stillness))


class Mosaic(Board, duration=7.5):
    """A stream of balls pours in, and comes to rest as your picture."""

    image = File("an SVG or another picture; by default, a toucan of our own")
    balls = Whole(2500, 20, 50_000, "how many balls; more show finer detail", rebuilds=True)
    gravity = Real(900, 700, 4000, "downward pull for each 400 pixels of the drop", rebuilds=True)
    damping = Real(1, 0.99, 1, "share of its speed that a body keeps each 1/60 s", rebuilds=True)

    colours = {
        "backing": Paint(("#2e3652", "#ffffff"), "the balls where the picture is transparent"),
        "reverse": Paint(("#f4ecdc", "#2e3652"), "those balls, if the picture is like the backing"),
    }
    demo = "repeat forever\n  wait 10s\n  reset\nend"

    def build(self) -> None:
        picture = np.asarray(Cutout(self.image or OWN_PICTURE, (0, 0), 1))
        picture = framed(flattened(picture, [self.colour["backing"], self.colour["reverse"]]))
        rows, cols = picture.shape[:2]
        scale = min(WIDEST * self.width / cols, TALLEST * self.height / rows)
        left, top = (self.width - cols * scale) / 2, MIDDLE * self.height - rows * scale / 2
        box = left, top, left + cols * scale, top + rows * scale
        pour = Pour(self.balls, box, self.gravity, self.damping, self.dt, self.random.below(2**30))
        self.spout = self.add(Spout(pour))
        self.scene = self.add(self.spout.scene)
        places = (resting_places(pour) - (left, top)) / scale
        self.paints = colours_at(picture, places, self.spout.radius / scale)
        self.hand: tuple[float, float] | None = None
        self.is_stirred = False
        if self.reduced_motion:
            self.spout.skip_to_end()

    @property
    def is_pouring(self) -> bool:
        return self.spout.steps < self.spout.last_step

    def step(self) -> None:
        if self.reduced_motion:
            if self.is_pouring:
                self.spout.skip_to_end()
        elif self.is_pouring:
            # The pointer has to wait, since the least touch would change where the balls end.
            self.spout.before_step()
            super().step()
        else:
            self.stir()
            if self.is_stirred:
                super().step()

    def stir(self) -> None:
        """The balls round a pressed pointer go along with it."""
        before, hand = self.hand, (self.pointer.x, self.pointer.y)
        self.hand = hand if self.pointer.pressed else None
        if not (before and self.hand):
            return
        vx, vy = (np.subtract(hand, before) / self.dt).tolist()
        slowing = self.spout.speed / max(hypot(vx, vy), self.spout.speed)
        is_near = lengths(self.scene.positions() - hand) < 30 * self.unit + self.spout.radius
        for number in np.flatnonzero(is_near).tolist():
            ball = self.scene.solids[number]
            ball.vx, ball.vy = vx * slowing, vy * slowing
            self.is_stirred, self.scene.damping = True, self.damping

    def shapes(self) -> Iterator[Shape]:
        count = self.spout.poured
        centres = self.scene.positions()[:count]
        radii, paints = self.spout.radii[:count], self.paints[:count]
        stillness = 0 if self.is_stirred else share(self.spout.steps * self.dt, CALMS, SETTLED)
        # Wider discs fill the gaps with the colours beside them, which keeps the picture bright.
        yield Circle(centres, 1.55 * radii, rims_of(paints, stillness))
        yield Circle(centres - 0.12 * radii[:, None], 0.9 * radii, paints)
        left, _, right, bottom = self.spout.pour.box
        rim = 2.5 * self.unit
        left, right, bottom = left - rim, right + rim, bottom + rim
        walls = [(left, -rim), (left, bottom), (right, bottom), (right, -rim)]
        yield Stroke(walls, 2 * rim, self.colour["fixture"])

    def handles(self) -> dict[str, tuple[float, float]]:
        left, top, right, bottom = self.spout.pour.box
        across = {"left": 0.15, "middle": 0.5, "right": 0.85}
        return {name: (left + (right - left) * x, (top + bottom) / 2) for name, x in across.items()}

    def stats(self) -> dict[str, float]:
        return {"poured": self.spout.poured, "whole": not (self.is_pouring or self.is_stirred)}
