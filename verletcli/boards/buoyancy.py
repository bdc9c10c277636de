import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.kit import (
    Board,
    Circle,
    Floats,
    Line,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Solid,
    Stroke,
    Water,
    cos,
    curve,
    ground,
    mix,
    pairs,
    shade,
    sin,
    spread,
    unit_circle,
)


class Cargo(NamedTuple):
    across: float  # As a share of the field's width.
    size: float | tuple[float, float]  # A radius, or a width and a height.
    density: float
    has_keel: bool = False


BODIES = {
    "ball": Cargo(0.14, 38, 0.25),
    "crate": Cargo(0.335, (92, 60), 0.5),
    "stone": Cargo(0.53, 24, 2.2),
    "buoy": Cargo(0.68, 29, 0.6, has_keel=True),
    "ice": Cargo(0.865, (100, 58), 0.88),
}
# The surface lies this share of the way down the field, and the bed is this thick.
LEVEL, BED = 0.47, 26.0
# What sinks starts in the air, at this share of the way down to the surface.
DROP_FROM = 0.55
# A field that is more than this many times as wide as it is tall has room for larger things.
BANNER, MOST_ENLARGED = 2.8, 1.4
# Where each blade of weed stands, as a share of the field's width.
ROOTS = np.array([0.045, 0.06, 0.078, 0.39, 0.405, 0.76, 0.915, 0.93, 0.95])[:, None]
# The edges of the beach ball's panels, across its middle.
MERIDIANS = (-1, -0.72, -0.28, 0.28, 0.72, 1)
WHITE = (255, 250, 240, 255)
# Outlines from -1 to 1, and their facets with how much light each catches.
STONE = curve(
    np.array([(-1.12, 0.2), (-0.8, -0.6), (-0.1, -0.98), (0.6, -0.82), (1.12, -0.1), (0.85, 0.72),
              (0.1, 0.98), (-0.65, 0.85)]), 24, closed=True,
)  # fmt: skip
PITS = np.array([(-0.45, 0.2, 0.13), (0.3, -0.3, 0.1), (0.2, 0.35, 0.07), (-0.15, -0.1, 0.05)])
# Where the struts of the buoy's mast start, and where they end.
BUOY_STRUTS = [[(-0.55, -0.7), (0.55, -0.7), (-0.4, -1.35)], [(-0.2, -2), (0.2, -2), (0.4, -1.35)]]
BUOY_BAND = [(-0.78, -0.62), (0.78, -0.62), (0.96, -0.28), (-0.96, -0.28)]
ICE = [
    (-1, -0.7),
    (-0.82, -1),
    (-0.2, -1.12),
    (0.8, -1),
    (1, -0.6),
    (0.97, 0.7),
    (0.7, 1),
    (-0.75, 1),
    (-1, 0.6),
]
ICE_FACETS = (
    (
        [(-1, -0.7), (-0.82, -1), (-0.2, -1.12), (0.8, -1), (1, -0.6), (0.6, -0.62), (-0.6, -0.55)],
        0.85,
    ),
    ([(-1, -0.7), (-0.6, -0.55), (-0.5, 0.55), (-0.75, 1), (-1, 0.6)], 0.4),
    ([(-0.6, -0.55), (0.6, -0.62), (0.68, 0.5), (-0.5, 0.55)], 0.1),
    ([(0.68, 0.5), (0.97, 0.7), (0.7, 1), (-0.75, 1), (-0.5, 0.55)], -0.25),
)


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
        self.level = LEVEL * self.height
        self.floor = self.height - BED * self.unit
        self.scene = self.add(Scene(walls=(0, 0, self.width, self.floor), essential=True))
        for name, cargo in BODIES.items():
            self.scene.add(self.launched(name, cargo))
        water = Water(self.level, width=self.width, colour="water", foam="foam", waves=self.waves)
        self.water = self.scene.add(water)
        self.demo = self.demo_script()

    def launched(self, name: str, cargo: Cargo) -> Solid:
        """A solid at the depth where it floats, or above the water if it will sink."""
        scale = self.unit * min(max(self.width / self.height / BANNER, 1), MOST_ENLARGED)
        x, size, density = cargo.across * self.width, cargo.size, cargo.density
        if isinstance(size, tuple):
            solid = Solid(x, 0, size=(size[0] * scale, size[1] * scale), density=density)
        else:
            solid = Solid(x, 0, radius=size * scale, density=density)
        afloat = self.level + solid.half_height * (2 * density - 1)
        solid.y = afloat if density < 1 else self.level * DROP_FROM
        solid.name, solid.colour = name, "transparent"
        solid.fixed_rotation = cargo.has_keel
        return solid

    def demo_script(self) -> str:
        """Dunks the ball, and then lifts the stone out and drops it again."""
        ball, _, stone, *_ = self.scene.solids
        deep = self.level + 0.62 * (self.floor - self.level)
        return f"""
            move {stone.x:.0f} {stone.y:.0f}
            repeat forever
              move @ball over 0.45s ease in-out
              down
              move {ball.x:.0f} {deep:.0f} over 0.65s ease in-out
              wait 0.1s
              up
              move @stone over 1s ease in-out
              down
              move {stone.x:.0f} {stone.y:.0f} over 1.6s ease in-out
              wait 0.2s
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
        ball, crate, stone, buoy, ice = self.scene.solids
        yield from ground(self, self.floor)
        yield self.weeds()
        yield from self.beach_ball(ball)
        yield from self.crate(crate)
        yield from self.stone(stone)
        yield from self.buoy(buoy)
        yield from self.ice(ice)
        yield from super().shapes()

    def beach_ball(self, ball: Solid) -> Iterator[Shape]:
        paint, down = self.colour["ball"], spread(-math.pi / 2, math.pi / 2, 15)
        tones = (paint, WHITE, self.colour["crate"], WHITE, self.colour["buoy"])
        edges = [pairs(cos(down) * across, sin(down)) for across in MERIDIANS]
        panels = [np.concatenate((a, b[::-1])) for a, b in pairwise(edges)]
        yield Circle((ball.x, ball.y), ball.half_width, paint)
        yield Polygon(on(ball, panels, 0.5), tones)
        yield Circle(on(ball, [(0, -0.86), (0, 0.86)], 0.5), 0.13 * ball.half_width, WHITE)

    def crate(self, crate: Solid) -> Iterator[Shape]:
        wood, batten = self.colour["crate"], 0.27 * crate.half_height
        yield Polygon(crate.outline(), shade(wood, -0.62))
        planks = [box(-1, y, 1, y + 0.44) for y in spread(-0.95, 0.51, 4)]
        yield Polygon(on(crate, planks), shade(wood, -0.3))
        yield Stroke(on(crate, [(-0.85, 0.8), (0.85, -0.8)]), batten, shade(wood, -0.1))
        frame = [
            box(-1, -1, 1, -0.72),
            box(-1, 0.72, 1, 1),
            box(-1, -1, -0.8, 1),
            box(0.8, -1, 1, 1),
        ]
        yield Polygon(on(crate, frame), [shade(wood, light) for light in (0, -0.08, 0.1, 0.1)])
        yield Circle(on(crate, box(-0.9, -0.84, 0.9, 0.84)), 0.17 * batten, shade(wood, -0.65))

    def stone(self, stone: Solid) -> Iterator[Shape]:
        grey = self.colour["stone"]
        outline = on(stone, STONE)
        arms, light = outline - (stone.x, stone.y), stone.half_width * np.array((-0.6, -0.8))
        yield Polygon(outline, shade(grey, -0.42))
        yield Polygon(outline - arms * 0.16 + light * 0.13, shade(grey, -0.18))
        yield Polygon(outline - arms * 0.52 + light * 0.4, grey)
        yield Circle(on(stone, PITS[:, :2]), PITS[:, 2] * stone.half_width, shade(grey, -0.42))

    def buoy(self, buoy: Solid) -> Iterator[Shape]:
        """Draws the buoy. Its solid cannot turn, so only its picture leans with the wave."""
        paint, radius = self.colour["buoy"], buoy.half_width
        lean = (self.water.height(buoy.x + radius) - self.water.height(buoy.x - radius)) / radius
        legs = on(buoy, BUOY_STRUTS, lean)
        yield Line(legs[0], legs[1], 0.13 * radius, shade(paint, -0.15))
        yield Circle(on(buoy, (0, -2.28), lean), 0.23 * radius, shade(self.colour["crate"], 0.45))
        yield Stroke(on(buoy, [(-0.3, -2.02), (0.3, -2.02)], lean), 0.16 * radius, paint)
        yield Circle((buoy.x, buoy.y), radius, shade(paint, -0.2))
        yield Polygon(on(buoy, unit_circle(32)[16:], lean), paint)
        yield Polygon(on(buoy, BUOY_BAND, lean), WHITE)

    def ice(self, ice: Solid) -> Iterator[Shape]:
        blue = self.colour["ice"]
        yield Polygon(on(ice, ICE), shade(blue, -0.12))
        for corners, light in ICE_FACETS:
            yield Polygon(on(ice, corners), shade(blue, light))
        # The top facet is nearly white, so a light backdrop needs an edge to part them.
        yield Stroke(on(ice, ICE[:5]), 0.06 * ice.half_height, shade(blue, -0.12))
        cracks = on(ice, [[(0.3, -0.4), (0.5, -0.35)], [(0.05, 0.35), (0.38, 0.05)]])
        yield Line(cracks[0], cracks[1], 0.07 * ice.half_height, shade(blue, 0.95))

    def weeds(self) -> Shape:
        """Draws blades of weed on the bed."""
        # They grow with the depth, so that a tall field's water is not bare.
        growth = max(self.height / (400 * self.unit) * 1.7 - 0.7, 1)
        tall = (52 + 26 * sin(ROOTS * 310)) * self.unit * growth
        up = spread(0, 1, 8)
        sway = sin(ROOTS * 200 + up * 4) * up * 6 * self.unit * growth
        x, y = ROOTS * self.width + sway, self.floor - up * tall
        half = (1 - up * up) * 3.6 * self.unit * math.sqrt(growth)
        outline = np.concatenate((pairs(x - half, y), pairs(x + half, y)[:, ::-1]), axis=1)
        return Polygon(outline, mix(self.colour["background"], self.colour["buoy"], 0.34))


def on(solid: Solid, outline: ArrayLike, turn: float = 0.0) -> Floats:
    """Places an outline that runs from -1 to 1 across and down the solid."""
    x, y = np.moveaxis(np.asarray(outline) * (solid.half_width, solid.half_height), -1, 0)
    c, s = cos(solid.angle + turn), sin(solid.angle + turn)
    return pairs(solid.x + x * c - y * s, solid.y + x * s + y * c)


def box(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
