from collections.abc import Iterator

import numpy as np

from verletcli.drawing.colours import AMBER, CORAL, TEAL, Paint, fade, mix, shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Wash
from verletcli.framework import parameters, scenery
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import Real
from verletcli.maths.geometry import pairs
from verletcli.maths.portable import sin, spread
from verletcli.physics.solids import Solid
from verletcli.physics.water import Water
from verletcli.physics.world import World

# Each body's place across the field, size (a radius, or width and height) and density.
BODIES: dict[str, tuple[float, float | tuple[float, float], float]] = {
    "ball": (0.14, 29, 0.25),
    "crate": (0.33, (70, 44), 0.5),
    "stone": (0.53, 17, 2.2),
    "buoy": (0.68, 23, 0.7),
    "ice": (0.86, (76, 42), 0.88),
}
DROPS = 9
DROP_LIFE = 0.7
SPLASH_SPEED = 120.0


class Buoyancy(Board):
    """Bodies of several densities on wavy water; dunk one or toss it in."""

    strength = Real(1, 0, 3, "lift, as a multiple of the weight of the water displaced")
    waves = Real(1, 0, 4, "height of the swell; 0 is flat water")
    drag = Real(0.94, 0.5, 1, "share of its speed that a sunken body keeps each 1/60 s")
    gravity = parameters.gravity(900, high=3000)
    damping = parameters.damping(0.998)

    colours = {
        "water": Paint(("#1f8fe0", "#2b9fe0"), "the water"),
        "ball": Paint(CORAL, "the light ball"),
        "crate": Paint(AMBER, "the crate"),
        "buoy": Paint(TEAL, "the buoy, and the tint of the weeds"),
        "stone": Paint(("#a9b0c4", "#6b7285"), "the stone"),
        "ice": Paint(("#c5e6f7", "#6fb4dc"), "the block of ice"),
        "foam": Paint(("#9cc8ee", "#2b7fc4"), "the surface and the splashes"),
    }
    reach = 16.0

    def build(self) -> None:
        u, level = self.unit, 0.47 * self.height
        self.floor = self.height - 26 * u
        solids = []
        for across, size, density in BODIES.values():
            x = across * self.width
            if isinstance(size, tuple):
                solid = Solid(x, 0, size=(size[0] * u, size[1] * u), density=density)
            else:
                solid = Solid(x, 0, radius=size * u, density=density)
            solid.y = level + solid.half_height * (2 * density - 1) if density < 1 else level * 0.55
            solids.append(solid)
        self.world = self.add(World(solids, 0, 0, self.width, self.floor))
        self.water = self.add(Water(self.width, level))
        self.water.step(self.dt, 0.0, self.waves)
        # Each splash's time, place and speed.
        self.splashes: list[tuple[float, float, float]] = []
        self.demo = f"""
            move {0.3 * self.width:.0f} {0.2 * self.height:.0f}
            repeat forever
              move @ball over 1.9s ease in-out
              down
              move {0.16 * self.width:.0f} {level + 85 * u:.0f} over 0.8s ease in-out
              wait 0.1s
              up
              move @stone over 1.6s ease in-out
              down
              move {0.47 * self.width:.0f} {level - 70 * u:.0f} over 1.2s ease in-out
              move by {12 * u:.0f} {-45 * u:.0f} over 0.25s ease in
              up
            end
        """

    def step(self) -> None:
        self.water.step(self.dt, self.time, self.waves)
        solids = self.world.solids
        dry = [solid for solid in solids if self.clearance(solid) > 0]
        self.world.step(
            self.dt,
            gravity=self.gravity,
            damping=self.damping,
            restitution=0.2,
            push=self.float_all,
        )
        self.splashes = [splash for splash in self.splashes if self.time - splash[0] < DROP_LIFE]
        for solid in dry:
            if self.clearance(solid) <= 0 and solid.vy > SPLASH_SPEED and not self.reduced_motion:
                speed = min(solid.vy, 600.0)
                self.water.splash(solid.x, solid.bounding_radius * 1.2, speed * 0.35)
                self.splashes.append((self.time, solid.x, speed))

    def float_all(self, interval: float) -> None:
        for solid in self.world.solids:
            self.water.carry(solid, interval, self.gravity * self.strength, self.drag)

    def clearance(self, solid: Solid) -> float:
        return self.water.height(solid.x) - solid.y - solid.extent(0, 1)

    def handles(self) -> Handles:
        return dict(zip(BODIES, self.world.positions(), strict=True))

    def stats(self) -> Stats:
        solids = self.world.solids
        return {
            "submerged": [self.water.submerged(solid)[0] for solid in solids],
            "density": [solid.density for solid in solids],
        }

    def shapes(self) -> Iterator[Shape]:
        water, blue, u = self.water, self.colour["water"], self.unit
        surface = pairs(water.x, water.y)
        bed = [(self.width, self.height), (0, self.height)]
        yield from scenery.ground(self, self.floor)
        yield self.weeds()
        paints = [self.colour[name] for name in BODIES]
        marks = [shade(self.colour[name], -0.12 if name == "stone" else 0.85) for name in BODIES]
        yield from scenery.solid_shapes(self.world.solids, paints, marks)
        foam = self.colour["foam"]
        yield Line(surface[:-1], surface[1:], 2.4 * u, foam, round_ends=False)
        fan = spread(-1, 1, DROPS)
        for time, x, speed in self.splashes:
            age = self.time - time
            rise = speed * (0.62 + 0.2 * sin(fan * 9)) * age - self.gravity * age * age / 2
            drops = pairs(x + fan * (18 * u + speed * age * 0.3), water.level - rise)[rise > 0]
            yield Circle(drops, 3.2 * u * (1 - age / DROP_LIFE) + 0.6, foam)
        yield Wash(np.concatenate((surface, bed)), fade(blue, 0.5), fade(shade(blue, -0.3), 0.3))

    def weeds(self) -> Shape:
        """Blades on the bed."""
        roots = np.array([0.045, 0.06, 0.078, 0.39, 0.405, 0.76, 0.915, 0.93, 0.95])[:, None]
        tall = (52 + 26 * sin(roots * 310)) * self.unit
        up = spread(0, 1, 8)
        sway = sin(roots * 200 + up * 4) * up * 6 * self.unit
        x, y = roots * self.width + sway, self.floor - up * tall
        half = (1 - up * up) * 3.6 * self.unit
        outline = np.concatenate((pairs(x - half, y), pairs(x + half, y)[:, ::-1]), axis=1)
        return Polygon(outline, mix(self.colour["background"], self.colour["buoy"], 0.34))
