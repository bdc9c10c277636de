from collections.abc import Iterator

import numpy as np

from verletcli.kit import (
    Board,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Solid,
    Water,
    ground,
    mix,
    pairs,
    sin,
    spread,
)

# Each body's place across the field, size (a radius, or width and height) and density.
BODIES: dict[str, tuple[float, float | tuple[float, float], float]] = {
    "ball": (0.14, 29, 0.25),
    "crate": (0.33, (70, 44), 0.5),
    "stone": (0.53, 17, 2.2),
    "buoy": (0.68, 23, 0.7),
    "ice": (0.86, (76, 42), 0.88),
}


class Buoyancy(Board):
    """Bodies of several densities on wavy water; dunk one or toss it in."""

    strength = Real(1, 0, 3, "lift, as a multiple of the weight of the water displaced")
    waves = Real(1, 0, 4, "height of the swell; 0 is flat water")
    drag = Real(0.94, 0.5, 1, "share of its speed that a sunken body keeps each 1/60 s")
    gravity = Real(900, 0, 3000, "downward pull, in pixels a second squared")
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "water": Paint(("#1f8fe0", "#2b9fe0"), "the water"),
        "ball": Paint(("#f7705f", "#e5533f"), "the light ball"),
        "crate": Paint(("#f7b955", "#e39a1f"), "the crate"),
        "buoy": Paint(("#3fd0b8", "#14a08c"), "the buoy, and the tint of the weeds"),
        "stone": Paint(("#a9b0c4", "#6b7285"), "the stone"),
        "ice": Paint(("#c5e6f7", "#6fb4dc"), "the block of ice"),
        "foam": Paint(("#9cc8ee", "#2b7fc4"), "the surface and the splashes"),
    }
    reach = 16.0

    def build(self) -> None:
        u, level = self.unit, 0.47 * self.height
        self.floor = self.height - 26 * u
        self.scene = self.add(Scene(walls=(0, 0, self.width, self.floor), essential=True))
        for name, (across, size, density) in BODIES.items():
            x = across * self.width
            if isinstance(size, tuple):
                solid = Solid(x, 0, size=(size[0] * u, size[1] * u), density=density)
            else:
                solid = Solid(x, 0, radius=size * u, density=density)
            solid.y = level + solid.half_height * (2 * density - 1) if density < 1 else level * 0.55
            solid.name = solid.colour = name
            self.scene.add(solid)
        water = Water(level, width=self.width, colour="water", foam="foam", waves=self.waves)
        self.water = self.scene.add(water)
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
        water = self.water
        water.waves, water.strength, water.drag = self.waves, self.strength, self.drag
        super().step()

    def stats(self) -> dict[str, list[float]]:
        solids = self.scene.solids
        return {
            "submerged": [self.water.submerged(solid) for solid in solids],
            "density": [solid.density for solid in solids],
        }

    def shapes(self) -> Iterator[Shape]:
        yield from ground(self, self.floor)
        yield self.weeds()
        yield from super().shapes()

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
