import math

from verletcli.kit import Board, Real, Scene, Solid, Whole

# As shares of the field's height.
BEAM_LEVEL, REST_LEVEL, PULL = 0.14, 0.56, 0.22
LARGEST_SIDE = 46
BEAT = 4  # The seconds in which a weight gains one whole bounce on its slower neighbour.


class Spring(Board):
    """Weights on springs, stiffer towards the middle, drift out of step and back in."""

    # With `fills`, the default grows with the field's width.
    weights = Whole(7, 1, 24, "weights in the row", rebuilds=True, fills="width")
    period = Real(2, 0.2, 2, "seconds that the slowest takes to bounce", rebuilds=True)

    def build(self) -> None:
        self.scene = self.add(Scene())
        top = BEAM_LEVEL * self.height
        gap = self.width / (self.weights + 1)
        side = min(0.7 * gap, LARGEST_SIDE)
        self.scene.add(Solid(self.width / 2, top, size=(gap * self.weights, 18), fixed=True))
        for index in range(self.weights):
            x, y = gap * (index + 1), REST_LEVEL * self.height
            weight = self.scene.add(Solid(x, y, size=(side, side), name=f"weight-{index + 1}"))
            from_end = min(index, self.weights - 1 - index)
            self.hang(weight, top, frequency=1 / self.period + from_end / BEAT)
            weight.y += PULL * self.height

    def hang(self, weight: Solid, top: float, frequency: float) -> None:
        """Gives it a spring on which it bounces about its place, that many times a second."""
        # A mass m on a spring of stiffness k bounces at sqrt(k / m) radians a second.
        rate = 2 * math.pi * frequency
        stiffness = weight.mass * rate * rate
        spring = self.scene.spring((weight.x, top), weight, stiffness=stiffness)
        # The weight will stretch the spring, so make that shorter by as much.
        sag = weight.mass * self.gravity / stiffness
        spring.length = max(spring.length - sag, 0)
