import math

from verletcli.kit import Board, Real, Scene, Solid, Whole, spread


class Spring(Board):
    """Weights on springs of rising stiffness, which drift out of step and back in."""

    weights = Whole(7, 1, 24, "weights in the row", rebuilds=True, fills="width")
    period = Real(1, 0.2, 2, "seconds that the slowest takes to bounce", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        scene, top, rest = self.add(Scene()), 0.09 * self.height, 0.5 * self.height
        side, margin = min(48, 0.6 * self.width / self.weights), 80 * self.unit
        scene.add(Solid(self.width / 2, top, size=(self.width - margin / 2, 18), fixed=True))
        for index, x in enumerate(spread(margin, self.width - margin, self.weights)):
            weight = scene.add(Solid(x, top + rest, size=(side, side), name=f"weight-{index + 1}"))
            # A mass m on a spring of stiffness k bounces at sqrt(k / m) radians a second.
            rate = 2 * math.pi * (1 / self.period + abs((index + 6) % 12 - 6) / 4)
            spring = scene.spring((x, top), weight, stiffness=weight.mass * rate * rate)
            # Shortened by its sag, so that they all bounce about one height.
            spring.length = max(rest - self.gravity / (rate * rate), 0)
            weight.y += 0.28 * self.height
