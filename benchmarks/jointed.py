"""Hinged solids, built alike in a Scene and in pymunk, and kept awake in both.

To run one alone, name it and give any other length in seconds: `python jointed.py chain-2000 2`.
"""

import math
import random
import sys
import time
from typing import NamedTuple

import pymunk
from rigid import DT, FRICTION, GRAVITY, ITERATIONS, SUBSTEPS

from verletcli.kit import Scene, Solid


class Part(NamedTuple):
    x: float
    y: float
    size: tuple[float, float]
    # A capsule stands upright.
    capsule: bool = False
    fixed: bool = False
    group: int = 0


class Pin(NamedTuple):
    """A hinge between two parts, by their numbers. With `b` None, it is fixed in the field."""

    a: int
    b: int | None
    at: tuple[float, float]
    limits: tuple[float, float] | None = None


def chain(count, length=10, width=4):
    """Boxes in a level row, which hang from its left end."""
    links = [Part((n + 0.5) * length, 0, (length, width)) for n in range(count)]
    return links, [Pin(n, n - 1 if n else None, (n * length, 0)) for n in range(count)]


def ragdolls(count=30, across=5):
    """Dolls of ten capsules, in loose rows above a pit."""
    parts, pins, scatter = [], [], random.Random(1)

    def limb(x, top, width, length, parent=None, pin_y=None, limits=None):
        parts.append(Part(x, top + length / 2, (width, length + 6), capsule=True, group=doll + 1))
        if parent is not None:
            pins.append(Pin(len(parts) - 1, parent, (x, pin_y), limits))
        return len(parts) - 1

    for doll in range(count):
        x = (doll % across - (across - 1) / 2) * 60 + scatter.uniform(-8, 8)
        neck = -140 - doll // across * 170 - scatter.uniform(0, 10)
        trunk = limb(x, neck, 22, 50)
        limb(x, neck - 20, 18, 20, trunk, neck, (-0.6, 0.6))
        for side in (-1, 1):
            for out, top, width, length, swing, bend in (
                (14, neck + 6, 8, 26, (-2.5, 2.5), (-2.2, 0.1)),
                (6, neck + 48, 10, 34, (-1.6, 0.6), (-0.1, 2.2)),
            ):
                upper = limb(x + side * out, top, width, length, trunk, top, swing)
                limb(x + side * out, top + length, width, length, upper, top + length, bend)
    half, tall = across * 30 + 20, 170 * (count // across + 2)
    parts.append(Part(0, 20, (2 * half + 80, 40), fixed=True))
    parts += [Part(side * (half + 20), -tall / 2, (40, tall), fixed=True) for side in (-1, 1)]
    return parts, pins


class Ours:
    def __init__(self, parts, pins):
        self.scene = scene = Scene(gravity=GRAVITY, damping=1)
        solids = [scene.add(Solid(friction=FRICTION, **part._asdict())) for part in parts]
        self.hinges = [
            scene.hinge(solids[a], at if b is None else solids[b], at=at, limits=limits)
            for a, b, at, limits in pins
        ]

    def step(self):
        self.scene._stepper.wake_all()
        self.scene.step(DT)

    def openings(self):
        return [math.dist(hinge.a.place(), hinge.b.place()) for hinge in self.hinges]


class Pymunk:
    def __init__(self, parts, pins):
        self.space = space = pymunk.Space()
        space.gravity, space.iterations = (0, GRAVITY), ITERATIONS
        bodies, self.hinges = [self._add(part) for part in parts], []
        for a, b, at, limits in pins:
            ends = space.static_body if b is None else bodies[b], bodies[a]
            self.hinges.append(hinge := pymunk.PivotJoint(*ends, at))
            hinge.collide_bodies = False
            space.add(hinge)
            if limits:
                space.add(pymunk.RotaryLimitJoint(*ends, *limits))

    def _add(self, part):
        body = pymunk.Body(body_type=pymunk.Body.STATIC if part.fixed else pymunk.Body.DYNAMIC)
        body.position = part.x, part.y
        if part.capsule:
            radius, half = part.size[0] / 2, (part.size[1] - part.size[0]) / 2
            shape = pymunk.Segment(body, (0, -half), (0, half), radius)
        else:
            shape = pymunk.Poly.create_box(body, part.size)
        # pymunk multiplies the two frictions.
        shape.density, shape.friction = 1, math.sqrt(FRICTION)
        shape.filter = pymunk.ShapeFilter(group=part.group)
        self.space.add(body, shape)
        return body

    def step(self):
        for _ in range(SUBSTEPS):
            self.space.step(DT / SUBSTEPS)

    def openings(self):
        return [
            math.dist(pin.a.local_to_world(pin.anchor_a), pin.b.local_to_world(pin.anchor_b))
            for pin in self.hinges
        ]


MACHINES = {"chain-200": chain(200), "chain-2000": chain(2000), "ragdolls": ragdolls()}


def race_machine(name, seconds=10):
    """For each engine: its mean CPU ms a step, and the most that any pin was open after a step."""
    engines, steps = [Ours(*MACHINES[name]), Pymunk(*MACHINES[name])], round(seconds / DT)
    took, widest = [0.0, 0.0], [0.0, 0.0]
    for _ in range(steps):
        for index, engine in enumerate(engines):
            started = time.process_time()
            engine.step()
            took[index] += time.process_time() - started
            widest[index] = max(widest[index], *engine.openings())
    return [(1000 * total / steps, opening) for total, opening in zip(took, widest, strict=True)]


if __name__ == "__main__":
    for name in sys.argv[1:2] or MACHINES:
        figures = race_machine(name, *map(float, sys.argv[2:]))
        for engine, (cost, opening) in zip(("ours", "pymunk"), figures, strict=True):
            print(f"{name}, {engine}: {cost:.2f} CPU ms a step, widest pin {opening:.4f} px")
