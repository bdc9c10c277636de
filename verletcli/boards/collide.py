import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    Paint,
    Real,
    Scene,
    Shape,
    Solid,
    Whole,
    ground,
    mean,
    shadows,
    total,
)

Floats = NDArray[np.float64]


# The article's coefficient, which here stands for the spin that true inertia gives.
TRUE_TORQUE = 0.00013
BOX = 58.0
LOOSE_BOX = 38.0
BALL_RADIUS = 21.0
BALL_DENSITY = 4.0
PAINTS = ("amber", "teal", "sky", "violet", "coral")


class Collide(Board):
    """Balls and boxes that bounce, spin and roll; drag one and let go to throw it."""

    restitution = Real(0.5, 0, 1, "share of its approach speed that a hit gives back")
    torque = Real(TRUE_TORQUE, 0, 0.005, "spin from an off-centre hit; 0.00013 is true to life")
    friction = Real(0.3, 0, 1.5, "grip between surfaces")
    bodies = Whole(8, 1, 2000, "how many balls and boxes", rebuilds=True)
    gravity = Real(900, 0, 4000, "downward pull, in pixels a second squared")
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
        self.floor = floor = self.height - 62 * u
        ball = Solid(0.11 * width, floor - 66 * u, radius=BALL_RADIUS * u, density=BALL_DENSITY)
        box = Solid(0.29 * width, floor - 62 * u, size=(LOOSE_BOX * u,) * 2, angle=0.35)
        solids = [ball, box, *self.pyramid(self.bodies - 2)][: self.bodies]
        self.scene = self.add(Scene(walls=(0, 0, width, floor), essential=True))
        for index, solid in enumerate(solids):
            self.scene.add(solid).colour = PAINTS[(index - 1) % len(PAINTS)]
        self.demo = f"""
            repeat forever
              move {0.05 * width:.0f} {floor - 130 * u:.0f}
              move @ball over 0.9s ease in-out
              down
              move {0.1 * width:.0f} {floor - 92 * u:.0f} over 0.87s ease in-out
              move by {-0.01 * width:.0f} 0 over 0.15s
              move by {0.15 * width:.0f} {-14 * u:.0f} over 0.16s ease in
              up
              move by {30 * u:.0f} {-50 * u:.0f} over 0.5s ease out
              wait 3.9s
              reset
            end
        """

    def pyramid(self, count: int) -> list[Solid]:
        base = math.ceil((math.sqrt(8 * max(count, 1) + 1) - 1) / 2)
        side = min(BOX * self.unit, 0.52 * self.width / base, 0.85 * self.floor / base)
        middle = max(0.66 * self.width, 0.42 * self.width + base * side * 0.53)
        solids = []
        for row in range(base):
            for place in range(base - row):
                x = middle + (place - (base - row - 1) / 2) * side * 1.05
                y = self.floor - (row + 0.5) * side
                if row == base - 1 or (base > 4 and self.random.below(4) == 0):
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
        yield from ground(self, self.floor)
        yield shadows(self, self.floor, x, size * 2.1, self.floor - y - size)
        yield from super().shapes()
