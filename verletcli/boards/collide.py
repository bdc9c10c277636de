import math
from collections.abc import Iterator
from itertools import cycle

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
GROUND = 38.0
# The floor starts this far behind the bodies, so that they stand on their shadows.
HORIZON = 9.0
# The pyramids leave this much room on the left for the throw.
RUN_UP = 210.0
# From one box of a row to the next, in sides.
PITCH = 1.04
# A pyramid with a wider base than this has a ball in one of every few places.
WIDEST_OF_BOXES, BALL_ODDS = 6, 4
BOX = 56.0
LOOSE_BOX = 44.0
BALL_RADIUS = 30.0
BALL_DENSITY = 5.0
PAINTS = ("coral", "amber", "teal", "sky", "violet")


class Collide(Board):
    """Balls and boxes that bounce, spin and roll; drag one and let go to throw it."""

    restitution = Real(0.5, 0, 1, "share of its approach speed that a hit gives back")
    torque = Real(TRUE_TORQUE, 0, 0.005, "spin from an off-centre hit; 0.00013 is true to life")
    friction = Real(0.5, 0, 1.5, "grip between surfaces")
    bodies = Whole(12, 1, 2000, "how many balls and boxes", rebuilds=True, fills="area")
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
        u = self.unit
        self.floor = floor = self.height - GROUND * u
        walls = (WALL * u, 0, self.width - WALL * u, floor)
        self.scene = self.add(Scene(walls=walls, essential=True))
        ball = Solid(70 * u, floor - 90 * u, radius=BALL_RADIUS * u, density=BALL_DENSITY)
        box = Solid(186 * u, floor - 76 * u, size=(LOOSE_BOX * u,) * 2, angle=0.35)
        solids = [ball, box, *self.pyramids(max(self.bodies - 2, 1))]
        for solid, paint in zip(solids[: self.bodies], cycle(PAINTS)):
            solid.colour = paint
            self.scene.add(solid)
        self.demo = self.demo_script(ball)

    def demo_script(self, ball: Solid) -> str:
        """Throws the ball at the pyramid, sweeps it back through the heap, and rewinds."""
        u, width, floor = self.unit, self.width, self.floor
        # A longer field gets a harder throw, and a taller one aims it higher.
        throw = 195 * u + 0.05 * width
        rise = 0.05 * floor - 49 * u
        start = f"{ball.x:.0f} {ball.y:.0f}"
        return f"""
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

    def pyramids(self, count: int) -> Iterator[Solid]:
        """Stacks pyramids: side by side in a wide field, and with rows repeated in a tall one."""
        shape, left = self.width / self.height, RUN_UP * self.unit
        pyramids = max(int(shape / 1.3), 1)
        repeats = max(int(2.3 / shape), 1)
        each = math.ceil(count / pyramids)
        # The least base whose triangular number is enough.
        base = math.ceil((math.sqrt(8 * each / repeats + 1) - 1) / 2)
        room = (self.width - left) / pyramids
        filled = 0.475 if repeats == 1 else 0.66
        side = min(BOX * self.unit, filled * room / base, 0.88 * self.floor / (base * repeats))
        widths = [base - row // repeats for row in range(base * repeats)]
        for number in range(pyramids):
            yield from self.pyramid(left + (number + 0.493) * room, widths, side, each)

    def pyramid(self, middle: float, widths: list[int], side: float, count: int) -> Iterator[Solid]:
        """Fills rows of those widths from the floor up, and ends with a ball."""
        places = [
            (middle + (column - (width - 1) / 2) * side * PITCH, self.floor - (row + 0.5) * side)
            for row, width in enumerate(widths)
            for column in range(width)
        ]
        *lower, top = places[:count]
        for x, y in lower:
            is_ball = widths[0] > WIDEST_OF_BOXES and self.random.below(BALL_ODDS) == 0
            yield Solid(x, y, radius=side / 2) if is_ball else Solid(x, y, size=(side, side))
        yield Solid(*top, radius=side / 2)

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
        mass = total([solid.mass for solid in solids])
        return {
            "energy": self.scene.energy(kinetic_only=True) / mass,
            "spin": mean([abs(solid.spin) for solid in solids]),
        }

    def shapes(self) -> Iterator[Shape]:
        solids = self.scene.solids
        x, y = self.scene.positions().T
        size = np.array([solid.half_width for solid in solids])
        yield from self.sides()
        horizon = self.floor - HORIZON * self.unit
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
