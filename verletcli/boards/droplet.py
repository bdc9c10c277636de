import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    Fluid,
    Liquid,
    Paint,
    Real,
    Scene,
    Shape,
    Whole,
    cos,
    lengths,
    mean,
    normalised,
    pairs,
    sin,
)

Floats = NDArray[np.float64]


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
    gravity = Real(0, 0, 1500, "downward pull, in pixels a second squared")
    damping = Real(0.98, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "liquid": Paint(("#11273f", "#b5dcf0"), "its body"),
        "rim": Paint(("#3a9ad6", "#3d97cf"), "its edge and inner glow"),
        "gloss": Paint(("#c4e8fb", "#ffffff"), "the highlight"),
    }

    reach = 0.0

    def build(self) -> None:
        self.middle = x, y = self.width / 2, self.height / 2
        radius = RADIUS * self.unit
        # A sunflower's spiral fills a disc evenly with any number of seeds.
        seeds = np.arange(self.particles, dtype=np.float64)
        turn = seeds * GOLDEN_ANGLE + self.random.uniform(0, 2 * math.pi)
        spacing = radius * math.sqrt(math.pi / max(self.particles, 40))
        out = np.sqrt((seeds + 0.5) / math.pi) * spacing
        points = pairs(x + cos(turn) * out, y + sin(turn) * out)
        scene = self.add(Scene(walls=(0, 0, self.width, self.height), essential=True))
        self.fluid = scene.add(Fluid(points, spacing=spacing, stiffness=1))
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
        fluid, pointer = self.fluid, self.pointer
        fluid.viscosity, fluid.tension = self.viscosity, self.tension
        fluid.push = (self.middle - fluid.points) * self.gather + self.stirring()
        self.last_pointer = (pointer.x, pointer.y) if pointer.present else None
        # Under reduced motion the liquid moves only while it is being stirred.
        if self.reduced_motion and not pointer.moved:
            fluid.velocities = (0, 0)
        else:
            super().step()

    def stirring(self) -> Floats | float:
        if not self.pointer.present:
            return 0.0
        at = np.array((self.pointer.x, self.pointer.y))
        speed = np.clip((at - (self.last_pointer or at)) / self.dt, -900, 900)
        away = self.fluid.points - at
        nearness = np.maximum(1 - lengths(away) / (STIR_RADIUS * self.unit), 0)[:, None]
        drag = (speed - self.fluid.velocities) * STIR_DRAG
        push: Floats = (normalised(away) * STIR_PUSH + drag) * nearness
        return push

    def handles(self) -> dict[str, Floats]:
        return {"centre": np.array([mean(axis) for axis in self.fluid.points.T])}

    def stats(self) -> dict[str, float]:
        return {"clusters": self.fluid.clusters()}

    def shapes(self) -> Iterator[Shape]:
        at, colour = self.fluid.positions(), self.colour
        smoothing = max(self.fluid.smoothing * 0.72, 3 * self.unit)
        yield Liquid(at, smoothing, colour["liquid"], colour["rim"], colour["gloss"])
