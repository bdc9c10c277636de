"""Balls pour into a box a few at each step, alike in a Scene and in pymunk."""

import math
import time

import pymunk

from verletcli.kit import Scene, Solid

DT, SECONDS, GRAVITY = 1 / 60, 11, 900
RADIUS, SPEED = 3, 576
# The stream is a column of balls, and runs for this many steps.
POURING_STEPS, PITCH = 500, 2.2 * RADIUS
SUBSTEPS, ITERATIONS = 8, 4
WALL = 100


class Ours:
    def __init__(self, side):
        self.scene = Scene(gravity=GRAVITY, damping=1, walls=(0, 0, side, side))

    def add(self, x, y):
        self.scene.add(Solid(x, y, radius=RADIUS, friction=0, restitution=0)).vx = SPEED

    def step(self):
        self.scene.step(DT)

    def heights(self):
        return list(self.scene.positions()[:, 1])


class Pymunk:
    def __init__(self, side):
        self.space = space = pymunk.Space()
        space.gravity, space.iterations = (0, GRAVITY), ITERATIONS
        space.use_spatial_hash(2 * RADIUS, round(10 * (side / (2 * RADIUS)) ** 2))
        low, high = -WALL, side + WALL
        corners = [(low, low), (high, low), (high, high), (low, high)]
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            space.add(pymunk.Segment(space.static_body, start, end, WALL))

    def add(self, x, y):
        body = pymunk.Body()
        body.position, body.velocity = (x, y), (SPEED, 0)
        shape = pymunk.Circle(body, RADIUS)
        shape.density = 1
        self.space.add(body, shape)

    def step(self):
        for _ in range(SUBSTEPS):
            self.space.step(DT / SUBSTEPS)

    def heights(self):
        return [body.position.y for body in self.space.bodies]


def pour(kind, count):
    """The CPU seconds that an engine takes, and the mean height at which the balls end."""
    side = 2 * RADIUS * math.sqrt(count)
    started, engine = time.process_time(), kind(side)
    for step in range(round(SECONDS / DT)):
        for place in range(count // POURING_STEPS if step < POURING_STEPS else 0):
            engine.add(2 * RADIUS, 2 * RADIUS + place * PITCH)
        engine.step()
    return time.process_time() - started, side - math.fsum(engine.heights()) / count


def race_pour(count):
    return pour(Ours, count), pour(Pymunk, count)
