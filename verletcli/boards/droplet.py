import math
from collections.abc import Iterator

import numpy as np

from verletcli.kit import (
    Board,
    Floats,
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

# A drop's radius, as a share of the shorter side of its part of the field.
RADIUS = 0.3
# The field is divided along its length into parts about this many times as long as wide.
PART_SHAPE = 1.15
# How far the pointer reaches, as a share of a drop's radius; how hard it pushes liquid aside; and
# how soon it drags liquid along.
STIR_RADIUS = 0.5
STIR_PUSH = 9000.0
STIR_DRAG = 1.0
# A pointer that is faster than the first of these pushes harder, as it is gone sooner.
STIR_SPEEDS = (380.0, 2400.0)
# Liquid is dragged along no faster than this, along each axis.
FASTEST_DRAG = 900.0
# There are no more drops than leave each this many particles.
FEWEST_IN_A_DROP = 30
# With fewer particles than this, a drop shrinks rather than spreading them out.
FEWEST_AT_FULL_SIZE = 40


class Droplet(Board):
    """Free particles that clump, split and clump again; the pointer stirs."""

    particles = Whole(120, 2, 100_000, "how many; the drop stays the same size", rebuilds=True)
    viscosity = Real(0.3, 0, 1, "how much neighbours share their speed")
    tension = Real(1, 0, 2, "how hard the surface pulls itself in")
    gather = Real(5, 0, 10, "pull towards the middle, a second squared")
    gravity = Real(0, 0, 1500, "downward pull, in pixels a second squared")
    damping = Real(0.965, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "liquid": Paint(("#22b4ffc8", "#1ea4f0b8"), "its body"),
        "rim": Paint(("#a5f0ff", "#b4eeff"), "its edge and inner glow"),
        "gloss": Paint(("#ffffff", "#ffffff"), "the highlight"),
    }

    reach = 0.0

    def build(self) -> None:
        long, short = max(self.width, self.height), min(self.width, self.height)
        most_parts = max(self.particles // FEWEST_IN_A_DROP, 1)
        parts = min(int(long / short / PART_SHAPE + 0.5), most_parts)
        along = np.array((1.0, 0.0) if self.width >= self.height else (0.0, 1.0))
        offsets = (np.arange(parts) + 0.5 - parts / 2) * (long / parts)
        self.middles = (self.width / 2, self.height / 2) + offsets[:, None] * along
        self.radius = RADIUS * min(short, 0.85 * long / parts)
        self.fluid = self.drops()
        self.add(Scene(walls=self.walls(), essential=True)).add(self.fluid)
        self.last_pointer: tuple[float, float] | None = None
        self.demo = self.demo_script(along * self.radius, along[::-1] * self.radius)

    def drops(self) -> Fluid:
        """Shares the particles among round drops, one at each middle."""
        parts = len(self.middles)
        each = max(self.particles / parts, FEWEST_AT_FULL_SIZE)
        spacing = self.radius * math.sqrt(math.pi / each)
        points = [
            middle + self.rings((self.particles + part) // parts) * spacing
            for part, middle in enumerate(self.middles)
        ]
        return Fluid(np.concatenate(points), spacing=spacing, stiffness=1)

    def walls(self) -> tuple[float, float, float, float]:
        """Returns walls set in from the edge, since liquid is drawn beyond its particles."""
        inset = min(1.6 * self.fluid.spacing, 0.12 * min(self.width, self.height))
        return inset, inset, self.width - inset, self.height - inset

    def rings(self, count: int) -> Floats:
        """A disc of points about 1 apart. They lie in rings, so that its edge is round."""
        rings = max(round(math.sqrt(count / math.pi)), 1)
        within = [round(count * ring * ring / (rings * rings)) for ring in range(rings + 1)]
        points = []
        for ring, members in enumerate(np.diff(within)):
            turn = (np.arange(members) + self.random.uniform(0, 1)) * (2 * math.pi / members)
            out = (ring + 0.5) / rings * math.sqrt(count / math.pi)
            points.append(pairs(cos(turn), sin(turn)) * out)
        return np.concatenate(points)

    def demo_script(self, along: Floats, aside: Floats) -> str:
        """Cuts along the row of drops and back, and then gives them time to round off."""
        first, last = self.middles[[0, -1]]
        start = written(first - 1.5 * along - 0.35 * aside)
        return f"""
            move {start}
            repeat forever
              move {written(last + 1.6 * along + 0.35 * aside)} over 0.7s
              move {written(last + 0.2 * along + 1.4 * aside)} over 1s ease in-out
              move {written(first - 0.2 * along - 1.5 * aside)} over 0.6s
              move {written(first - 1.55 * along - 1.25 * aside)} over 0.7s ease in-out
              move {start} over 1s ease in-out
            end
        """

    def step(self) -> None:
        fluid, pointer = self.fluid, self.pointer
        fluid.viscosity, fluid.tension = self.viscosity, self.tension
        fluid.push = self.homeward() * self.gather + self.stirring()
        self.last_pointer = (pointer.x, pointer.y) if pointer.present else None
        # Under reduced motion the liquid moves only while it is being stirred.
        if self.reduced_motion and not pointer.moved:
            fluid.velocities = (0, 0)
        else:
            super().step()

    def homeward(self) -> Floats:
        """Returns the way from each particle to the nearest of the middles."""
        offsets = self.middles[:, None] - self.fluid.points
        nearest: Floats = offsets[lengths(offsets).argmin(axis=0), np.arange(self.particles)]
        return nearest

    def stirring(self) -> Floats | float:
        if not self.pointer.present:
            return 0.0
        at = np.array((self.pointer.x, self.pointer.y))
        speed = (at - (self.last_pointer or at)) / self.dt
        haste = np.clip(lengths(speed), *STIR_SPEEDS) / STIR_SPEEDS[0]
        away = self.fluid.points - at
        nearness = np.maximum(1 - lengths(away) / (STIR_RADIUS * self.radius), 0)[:, None]
        drag = (np.clip(speed, -FASTEST_DRAG, FASTEST_DRAG) - self.fluid.velocities) * STIR_DRAG
        push: Floats = (normalised(away) * (STIR_PUSH * haste) + drag) * nearness
        return push

    def handles(self) -> dict[str, Floats]:
        return {"centre": np.array([mean(axis) for axis in self.fluid.points.T])}

    def stats(self) -> dict[str, float]:
        return {"clusters": self.fluid.clusters()}

    def shapes(self) -> Iterator[Shape]:
        at, colour = self.fluid.positions(), self.colour
        smoothing = max(self.fluid.smoothing * 0.72, 3 * self.unit)
        yield Liquid(at, smoothing, colour["liquid"], colour["rim"], colour["gloss"])


def written(place: Floats) -> str:
    """A place as a script gives it."""
    return f"{place[0]:.0f} {place[1]:.0f}"
