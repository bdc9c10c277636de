"""Two heaps of solids, built alike in a Scene and in pymunk, and kept awake in both."""

import math
import statistics
import time

import pymunk

from verletcli.kit import Scene, Solid

DT, GRAVITY, FRICTION = 1 / 60, 900, 0.6
SUBSTEPS = ITERATIONS = 4


def pyramid(rows=31, side=20):
    """The fixed boxes as (x, y, size), and the loose solids as (x, y, a size or a radius)."""
    boxes = [
        ((place - (rows - row - 1) / 2) * side * 1.05, -(row + 0.5) * side, (side, side))
        for row in range(rows)
        for place in range(rows - row)
    ]
    return [(0, 20, (4 * rows * side, 40))], boxes


def pile(count=2000, radius=5):
    across = round(math.sqrt(count * 1.25))
    pitch = 2.2 * radius
    half, tall = (across + 1) * pitch / 2, 2 * pitch * count / across
    walls = [(side * (half + 20), -tall / 2, (40, tall)) for side in (-1, 1)]
    balls = [
        (
            (n % across - across / 2 + 0.3 + 0.4 * (n // across % 2)) * pitch,
            -(n // across + 0.6) * pitch,
            radius,
        )
        for n in range(count)
    ]
    return [(0, 20, (2 * half + 80, 40)), *walls], balls


class Ours:
    def __init__(self, fixed, loose):
        self.scene = Scene(gravity=GRAVITY, damping=1)
        for x, y, size in fixed:
            self.scene.add(Solid(x, y, size=size, fixed=True, friction=FRICTION))
        shapes = ({"size" if isinstance(s, tuple) else "radius": s} for _, _, s in loose)
        self.solids = [
            self.scene.add(Solid(x, y, friction=FRICTION, **shape))
            for (x, y, _), shape in zip(loose, shapes, strict=True)
        ]

    def step(self):
        self.scene._stepper.wake_all()
        self.scene.step(DT)

    def motion(self):
        return [(solid.x, solid.y, math.hypot(solid.vx, solid.vy)) for solid in self.solids]


class Pymunk:
    def __init__(self, fixed, loose):
        self.space = pymunk.Space()
        self.space.gravity, self.space.iterations = (0, GRAVITY), ITERATIONS
        for x, y, size in fixed:
            self._add(pymunk.Body(body_type=pymunk.Body.STATIC), x, y, size)
        self.bodies = [self._add(pymunk.Body(), *solid) for solid in loose]

    def _add(self, body, x, y, size):
        body.position = x, y
        is_box = isinstance(size, tuple)
        shape = pymunk.Poly.create_box(body, size) if is_box else pymunk.Circle(body, size)
        # pymunk multiplies the two frictions.
        shape.density, shape.friction = 1, math.sqrt(FRICTION)
        self.space.add(body, shape)
        return body

    def step(self):
        for _ in range(SUBSTEPS):
            self.space.step(DT / SUBSTEPS)

    def motion(self):
        return [(*body.position, body.velocity.length) for body in self.bodies]


def timed(engines, seconds):
    """Steps them in turn, so that all meet the same noise. Returns the seconds that each took."""
    took = [0.0] * len(engines)
    for _ in range(round(seconds / DT)):
        for index, engine in enumerate(engines):
            started = time.process_time()
            engine.step()
            took[index] += time.process_time() - started
    return took


def race(heap, seconds=10):
    """For each engine: its mean ms a step, how far its highest solid fell, and its mean speed."""
    engines = [Ours(*heap), Pymunk(*heap)]
    took = timed(engines, seconds)
    top = min(y for _, y, _ in heap[1])
    return [
        (
            1000 * total * DT / seconds,
            min(y for _, y, _ in engine.motion()) - top,
            statistics.fmean(speed for *_, speed in engine.motion()),
        )
        for total, engine in zip(took, engines, strict=True)
    ]


def growth(small, large, seconds=10):
    """The mean ms a step of each of two heaps, stepped in turn."""
    return [1000 * total * DT / seconds for total in timed([Ours(*small), Ours(*large)], seconds)]


def beside_a_bullet(heap, seconds=5):
    """The mean ms a step of a heap, alone and while a ball rattles between two far walls."""
    engines = [Ours(*heap), Ours(*heap)]
    scene = engines[1].scene
    for x in (2800, 3200):
        scene.add(Solid(x, 0, size=(20, 100_000), fixed=True))
    scene.add(Solid(3000, 0, radius=3, restitution=1, friction=0)).vx = 5000
    return [1000 * total * DT / seconds for total in timed(engines, seconds)]


def swarm(count, seconds=5):
    """The mean ms a step of balls that start at rest on a lattice, and fall together."""
    scene, across = Scene(gravity=0, damping=1, attraction=100), math.ceil(math.sqrt(count))
    for index in range(count):
        scene.add(Solid(30 * (index % across), 30 * (index // across), radius=3))
    started = time.process_time()
    for _ in range(round(seconds / DT)):
        scene.step(DT)
    return 1000 * (time.process_time() - started) * DT / seconds
