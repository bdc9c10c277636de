import math
from collections.abc import Iterator

import numpy as np

from verletcli.drawing.colours import Paint
from verletcli.drawing.shapes import Liquid, Shape
from verletcli.framework import parameters
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import Real, Whole
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import PI, Floats, cos, hypot, mean, sin
from verletcli.physics.fluid import PACKING, Fluid

RADIUS = 102.0
GOLDEN_ANGLE = 2.399963229728653
# The pointer's smoothing, how hard it pushes liquid aside, and how soon it drags liquid along.
STIR_RADIUS = 48.0
STIR_PUSH = 9000.0
STIR_DRAG = 1.0


class Droplet(Board):
    """Free particles that clump, split and clump again; the pointer stirs."""

    particles = Whole(120, 2, 100_000, "how many; the drop stays the same size", rebuilds=True)
    viscosity = Real(0.2, 0, 1, "how much neighbours share their speed")
    tension = Real(1, 0, 2, "how hard the surface pulls itself in")
    gather = Real(2, 0, 10, "pull towards the middle, a second squared")
    gravity = parameters.gravity(0, high=1500)
    damping = parameters.damping(0.98)

    colours = {
        "liquid": Paint(("#11273f", "#b5dcf0"), "its body"),
        "rim": Paint(("#3a9ad6", "#3d97cf"), "its edge and inner glow"),
        "gloss": Paint(("#c4e8fb", "#ffffff"), "the highlight"),
    }

    def build(self) -> None:
        self.middle = x, y = self.width / 2, self.height / 2
        radius = RADIUS * self.unit
        # A sunflower's spiral fills a disc evenly with any number of seeds.
        seeds = np.arange(self.particles, dtype=np.float64)
        turn = seeds * GOLDEN_ANGLE + self.random.uniform(0, 2 * PI)
        smoothing = radius * math.sqrt(PI * PACKING / max(self.particles, 40))
        out = np.sqrt((seeds + 0.5) / (PI * PACKING)) * smoothing
        points = pairs(x + cos(turn) * out, y + sin(turn) * out)
        self.fluid = self.add(Fluid(points, smoothing, (self.width, self.height)))
        self.last_pointer: tuple[float, float] | None = None
        self.demo = f"""
            repeat forever
              move {x - 0.2 * radius:.0f} {y - 1.5 * radius:.0f}
              move {x + 0.2 * radius:.0f} {y + 1.7 * radius:.0f} over 0.6s ease in-out
              move {x + 2.4 * radius:.0f} {y + 1.3 * radius:.0f} over 0.8s ease in-out
              move {x + 2.1 * radius:.0f} {y + 0.4 * radius:.0f} over 0.7s ease in-out
              move {x - 2.3 * radius:.0f} {y - 0.4 * radius:.0f} over 1s ease in-out
              move {x - 2.0 * radius:.0f} {y - 1.7 * radius:.0f} over 1s ease in-out
              move {x - 0.2 * radius:.0f} {y - 1.5 * radius:.0f} over 1.4s ease in-out
            end
        """

    def step(self) -> None:
        pointer = self.pointer
        x, y = self.last_pointer or (pointer.x, pointer.y)
        self.stir = np.clip(np.array([[pointer.x - x], [pointer.y - y]]) / self.dt, -900, 900)
        self.last_pointer = (pointer.x, pointer.y) if pointer.present else None
        # Under reduced motion the liquid moves only while it is being stirred.
        if self.reduced_motion and not pointer.moved:
            self.fluid.velocity[:] = 0
        else:
            self.fluid.step(self.dt, self.damping, self.viscosity, self.tension, self.forces)

    def forces(self, at: Floats, velocity: Floats) -> Floats:
        push: Floats = (np.array(self.middle)[:, None] - at) * self.gather
        push[1] += self.gravity
        if self.pointer.present:
            away = at - ((self.pointer.x,), (self.pointer.y,))
            distance = hypot(away[0], away[1]) + 1e-9
            nearness = np.maximum(1 - distance / (STIR_RADIUS * self.unit), 0)
            push += (away * (STIR_PUSH / distance) + (self.stir - velocity) * STIR_DRAG) * nearness
        return push

    def handles(self) -> Handles:
        return {"centre": [mean(axis) for axis in self.fluid.positions().T]}

    def stats(self) -> Stats:
        return {"clusters": self.fluid.clusters()}

    def shapes(self) -> Iterator[Shape]:
        at, colour = self.fluid.positions(), self.colour
        smoothing = max(self.fluid.smoothing * 0.72, 3 * self.unit)
        yield Liquid(at, smoothing, colour["liquid"], colour["rim"], colour["gloss"])
