import math

from verletcli.kit import Board, Real, Scene, Solid, Whole, spread

TOP, REST = 36, 180


class Spring(Board):
    """Weights on springs of rising stiffness, which drift in and out of step."""

    weights = Whole(9, 1, 12, "weights in the row", rebuilds=True)
    period = Real(1, 0.2, 2, "seconds that the slowest takes to bounce", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        scene = self.add(Scene())
        scene.add(Solid(self.width / 2, TOP, size=(self.width - 50, 18), fixed=True))
        for index, x in enumerate(spread(70, self.width - 70, self.weights)):
            weight = scene.add(Solid(x, TOP + REST, size=(38, 38), name=f"weight-{index + 1}"))
            # A mass m on a spring of stiffness k bounces at sqrt(k / m) radians a second.
            rate = 2 * math.pi * (1 / self.period + index / 8)
            spring = scene.spring((x, TOP), weight, stiffness=weight.mass * rate * rate)
            # Shortened by its sag, so that they all bounce about one height.
            spring.length = max(REST - self.gravity / (rate * rate), 0)
            weight.y += 105
