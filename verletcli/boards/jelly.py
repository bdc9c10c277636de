import math
from collections.abc import Iterator

import numpy as np

from verletcli.drawing.colours import Paint, mix, shade
from verletcli.drawing.shapes import Circle, Polygon, Shape, Stroke
from verletcli.framework import parameters, scenery
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import Real
from verletcli.maths.geometry import curve, rolled, signed_area
from verletcli.maths.portable import Floats, mean
from verletcli.physics.builders import ring

POINTS = 32
RADIUS = 90.0
# The rim's acceleration if all the area were missing, and its pull towards a round shape.
PRESSURE = 90_000.0
FIRMNESS = 150.0
# Squeezed below this share of its area, it is eased back so that it cannot turn inside out.
LEAST_AREA = 0.45
# Bubbles inside: the rim point that each lies towards, how far towards it, and its radius.
BUBBLES = ((3, 0.55, 5.5), (5, 0.36, 3.0), (1, 0.42, 2.2), (12, 0.5, 3.6), (14, 0.62, 2.0))


class Jelly(Board):
    """A ring of links that any missing area pushes outward; press it or drag it."""

    pressure = Real(1, 0.2, 5, "how hard missing area pushes on the rim")
    gravity = parameters.gravity(900, high=2000)
    damping = parameters.damping(0.985)

    colours = {
        "jelly": Paint(("#ff5c93", "#ea5590"), "its body"),
        "gloss": Paint("#fff6f0", "the highlight, and the tint of the outline"),
    }

    def build(self) -> None:
        self.floor = self.height - 62 * self.unit
        self.reach = self.radius = radius = RADIUS * self.unit
        x, y = self.width / 2, self.floor - radius
        self.mesh = self.add(ring((x, y), radius, POINTS))
        numbers = np.arange(POINTS)
        self.mesh.link(numbers, (numbers + 2) % POINTS, stiffness=0.5)
        self.round = self.mesh.points - (x, y)
        self.full_area = signed_area(self.mesh.points)
        self.demo = f"""
            move @top
            repeat forever
              down
              move by 0 {0.62 * radius:.0f} over 1.1s ease out
              wait 0.1s
              up
              move by {0.3 * radius:.0f} {-0.9 * radius:.0f} over 0.4s ease out
              wait 0.3s
              move @top over 0.35s ease in-out
              down
              move {x - 0.6 * radius:.0f} {0.16 * self.height:.0f} over 0.55s ease in-out
              move by {0.4 * radius:.0f} -4 over 0.2s ease in
              up
              wait 2s
              move @top over 0.5s ease in-out
            end
        """

    def step(self) -> None:
        if self.reduced_motion:
            self.mesh.follow(constrain=self.refill)
            return
        stiffness = 2 * PRESSURE * self.pressure / self.radius + FIRMNESS
        substeps = math.ceil(self.dt * max(math.sqrt(stiffness) * 2, 110))
        self.mesh.step(
            self.dt, gravity=self.gravity, damping=self.damping, passes=2, substeps=substeps,
            push=self.inner_push, constrain=self.confine,
        )  # fmt: skip
        while self.area_ratio() < LEAST_AREA:
            velocities = self.mesh.velocities
            self.mesh.points += self.towards_round() * 0.2
            self.mesh.velocities = velocities * 0.8

    def inner_push(self) -> Floats:
        missing = min(max(1 - self.area_ratio(), -0.15), 0.15)
        return (
            self.outward() * (missing * PRESSURE * self.pressure) + self.towards_round() * FIRMNESS
        )

    def refill(self) -> None:
        """With no inertia to work through, missing area moves the rim directly."""
        missing = min(max(1 - self.area_ratio(), -0.3), 0.3)
        self.mesh.shift(self.outward() * (missing * self.radius / 4) + self.towards_round() * 0.1)
        self.confine()

    def confine(self) -> None:
        self.mesh.confine(0, 0, self.width, self.floor, margin=1.5, friction=0.6)

    def outward(self) -> Floats:
        # Not made unit vectors: weighted by the rim that they stand for, they cancel exactly.
        across = rolled(self.mesh.points, 1) - rolled(self.mesh.points, -1)
        return across[:, ::-1] * (1.0, -1.0) * (POINTS / (4 * math.pi * self.radius))

    def towards_round(self) -> Floats:
        return self.round + self.centroid() - self.mesh.points

    def centroid(self) -> Floats:
        return np.array([mean(axis) for axis in self.mesh.points.T])

    def area_ratio(self) -> float:
        return signed_area(self.mesh.points) / self.full_area

    def handles(self) -> Handles:
        right, bottom, left, top = self.mesh.points[:: POINTS // 4]
        return {
            "top": top,
            "left": left,
            "right": right,
            "bottom": bottom,
            "centre": self.centroid(),
        }

    def stats(self) -> Stats:
        return {"area_ratio": self.area_ratio()}

    def shapes(self) -> Iterator[Shape]:
        fruit, gloss, u = self.colour["jelly"], self.colour["gloss"], self.unit
        centre = self.centroid()
        rim = curve(self.mesh.points, POINTS * 2, closed=True)
        arms = rim - centre
        yield from scenery.ground(self, self.floor)
        low = self.floor - rim[:, 1].max()
        yield scenery.shadows(self, self.floor, centre[0], np.ptp(rim[:, 0]) * 0.95, low)
        yield Polygon(rim, shade(fruit, -0.26))
        # Light enters at the top left and glows through to the far side.
        yield Polygon(centre + arms * 0.94 - (2 * u, 3.5 * u), fruit)
        glow = arms[2:23]
        yield Polygon(
            centre + np.concatenate((glow * 0.82, crescent(glow, 0.82, 0.16))), shade(fruit, 0.095)
        )
        towards, share, radius = np.array(BUBBLES).T
        bubbles = centre + arms[towards.astype(int) * 2] * share[:, None]
        yield Circle(bubbles, radius * u, shade(fruit, 0.36))
        shine = arms[34:45]
        yield Polygon(centre + np.concatenate((shine * 0.8, crescent(shine, 0.8, 0.15))), gloss)
        yield Circle(centre + arms[47] * 0.75, 4.2 * u, gloss)
        yield Stroke(rim, 3 * u, mix(fruit, gloss, 0.45), closed=True)


def crescent(arms: Floats, edge: float, depth: float) -> Floats:
    """The way back along `arms`, bowed in from `edge` towards the centre."""
    along = np.arange(len(arms)) / (len(arms) - 1)
    return (arms * (edge - depth * 2 * np.sqrt(along * (1 - along)))[:, None])[::-1]
