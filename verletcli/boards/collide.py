import math
from collections.abc import Iterator

import numpy as np

from verletcli.kit import (
    Board,
    Floats,
    Line,
    Paint,
    Real,
    Scene,
    Shape,
    Solid,
    Whole,
    ground,
    mean,
    mix,
    pairs,
    shadows,
    total,
)

# The article's coefficient, which here stands for the spin that true inertia gives.
TRUE_TORQUE = 0.00013
WALL = 14.0
BOX = 56.0
LOOSE_BOX = 44.0
BALL_RADIUS = 30.0
BALL_DENSITY = 5.0
PAINTS = ("amber", "teal", "sky", "violet", "coral")


class Collide(Board):
    """Balls and boxes that bounce, spin and roll; drag one and let go to throw it."""

    restitution = Real(0.5, 0, 1, "share of its approach speed that a hit gives back")
    torque = Real(TRUE_TORQUE, 0, 0.005, "spin from an off-centre hit; 0.00013 is true to life")
    friction = Real(0.5, 0, 1.5, "grip between surfaces")
    bodies = Whole(17, 1, 2000, "how many balls and boxes", rebuilds=True, fills="area")
    gravity = Real(600, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.997, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "amber": Paint(("#f7b955", "#e39a1f"), "the loose box, and every fifth body after it"),
        "teal": Paint(("#3fd0b8", "#14a08c"), "the third body, and every fifth after it"),
        "sky": Paint(("#62b3f5", "#2f86d6"), "the fourth body, and every fifth after it"),
        "violet": Paint(("#a48bf5", "#7a5de0"), "the fifth body, and every fifth after it"),
        "coral": Paint(("#f7705f", "#e5533f"), "the thrown ball, and every fifth body after it"),
    }
    demo_under_reduced_motion = True
    reach = 16.0

    def build(self) -> None:
        u, width = self.unit, self.width
        self.floor = floor = self.height - 38 * u
        ball = Solid(70 * u, floor - 90 * u, radius=BALL_RADIUS * u, density=BALL_DENSITY)
        box = Solid(186 * u, floor - 76 * u, size=(LOOSE_BOX * u,) * 2, angle=0.35)
        solids = [ball, box, *self.stacks(self.bodies - 2)][: self.bodies]
        self.scene = self.add(Scene(walls=(WALL * u, 0, width - WALL * u, floor), essential=True))
        for index, solid in enumerate(solids):
            self.scene.add(solid).colour = PAINTS[(index - 1) % len(PAINTS)]
        # A longer field gets a harder throw, and a taller one aims it higher.
        throw, rise = 195 * u + 0.05 * width, 0.05 * floor - 49 * u
        start = f"{ball.x:.0f} {ball.y:.0f}"
        self.demo = f"""
            move {start}
            repeat forever
              down
              move by {-20 * u:.0f} {-6 * u:.0f} over 0.15s ease out
              move by {throw:.0f} {-rise:.0f} over 0.1s ease in
              up
              move by {30 * u:.0f} {-70 * u:.0f} over 0.6s ease out
              move @ball over 0.4s ease in-out
              down
              move {0.95 * width:.0f} {0.64 * floor:.0f} over 0.45s ease in-out
              move {0.1 * width:.0f} {0.58 * floor:.0f} over 0.2s ease in
              up
              move {start} over 1s ease in-out
              reset over 1s
              wait 0.1s
            end
        """

    def stacks(self, count: int) -> list[Solid]:
        """Pyramids: side by side in a wide field, and in a tall one with each row repeated."""
        u, shape = self.unit, self.width / self.height
        stacks, repeats = max(int(shape / 1.3), 1), max(int(2.3 / shape), 1)
        each = -(-max(count, 1) // stacks)
        base = math.ceil((math.sqrt(8 * each / repeats + 1) - 1) / 2)
        room, share = (self.width - 210 * u) / stacks, 0.475 if repeats == 1 else 0.66
        side = min(BOX * u, share * room / base, 0.88 * self.floor / (base * repeats))
        solids = []
        for stack in range(stacks):
            middle = 210 * u + (stack + 0.493) * room
            widths = [base - row // repeats for row in range(base * repeats)]
            places = [
                (row, n - (wide - 1) / 2) for row, wide in enumerate(widths) for n in range(wide)
            ]
            for index, (row, across) in enumerate(places[:each], start=1):
                x, y = middle + across * side * 1.04, self.floor - (row + 0.5) * side
                if index == min(each, len(places)) or (base > 6 and self.random.below(4) == 0):
                    solids.append(Solid(x, y, radius=side / 2))
                else:
                    solids.append(Solid(x, y, size=(side, side)))
        return solids[: max(count, 0)]

    def step(self) -> None:
        self.scene.impact_spin = self.torque / TRUE_TORQUE
        solids = self.scene.solids
        if (solids[0].restitution, solids[0].friction) != (self.restitution, self.friction):
            for solid in solids:
                solid.restitution, solid.friction = self.restitution, self.friction
        super().step()

    def handles(self) -> dict[str, Floats]:
        at = self.scene.positions()
        return {"ball": at[0], "box": at[min(1, len(at) - 1)], "top": at[-1]}

    def stats(self) -> dict[str, float]:
        solids = self.scene.solids
        return {
            "energy": self.scene.energy(kinetic_only=True)
            / total([solid.mass for solid in solids]),
            "spin": mean([abs(solid.spin) for solid in solids]),
        }

    def shapes(self) -> Iterator[Shape]:
        solids = self.scene.solids
        x, y = self.scene.positions().T
        size = np.array([solid.half_width for solid in solids])
        yield from self.sides()
        # The floor starts behind them, so that they stand on their shadows.
        horizon = self.floor - 9 * self.unit
        yield from ground(self, horizon)
        yield shadows(self, horizon, x, size * 2.5, self.floor - y - size)
        yield from super().shapes()

    def sides(self) -> Iterator[Shape]:
        """The walls that things bounce off, in the floor's colours."""
        fill, wall = self.colour["ground"], WALL * self.unit
        edge = mix(fill, self.colour["fixture"], 0.4)
        x = np.array((0, self.width))
        for width, colour in ((2 * wall, edge), (2 * wall - 2.5, fill)):
            yield Line(pairs(x, 0), pairs(x, self.floor + 2), width, colour, round_ends=False)
