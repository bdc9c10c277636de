from collections.abc import Iterator
from math import pi, sqrt

from verletcli.kit import (
    Board,
    Camera,
    Forces,
    Graph,
    GraphPaper,
    Label,
    Real,
    Scene,
    Shape,
    Solid,
    Strobe,
    Trail,
    Velocity,
    cos,
    ground,
    pinned,
    sin,
)

DEGREE = pi / 180
MASS = 1  # In kilograms.
NARROWEST = 32  # The fewest metres across the picture, so that a feeble throw looks small.
# As shares of the picture: the most that the flight takes each way, and the ground.
FLIGHT_WIDTH, FLIGHT_HEIGHT, GROUND = 0.82, 0.43, 0.19


class Projectile(Board):
    """A ball flies in a parabola, while its total energy stays level.

    It starts from (0, 0). The picture holds still when it lands, so that you can read the range.
    """

    speed = Real(22, 5, 40, "launch speed, in m/s", rebuilds=True)
    angle = Real(55, 10, 85, "launch angle, in degrees above the ground", rebuilds=True)
    gravity = Real(9.81, 1, 25, "downward pull, in m/s²", rebuilds=True)
    # A pair is for the dark theme, and then the light.
    colours = {"ball": ("#f7b955", "#e39a1f")}

    def build(self) -> None:
        across = self.speed * cos(self.angle * DEGREE)
        upward = self.speed * sin(self.angle * DEGREE)
        self.expected_range = 2 * across * upward / self.gravity
        peak = upward * upward / (2 * self.gravity)

        # The picture is as many metres wide and tall as the flight needs.
        aspect = self.width / self.height
        wide = max(self.expected_range / FLIGHT_WIDTH, aspect * peak / FLIGHT_HEIGHT, NARROWEST)
        tall = wide / aspect
        self.scene = self.add(Scene(metre=self.width / wide))
        self.add(Camera(follow=(self.expected_range / 2, (GROUND - 0.5) * tall)))

        radius = sqrt(wide * tall) / 50
        self.ball = Solid(0, 0, radius=radius, mass=MASS, colour="ball", name="ball")
        self.ball.vx, self.ball.vy = across, -upward  # y points down.
        self.scene.add(self.ball)

        self.add(GraphPaper(origin=(0, 0)))
        self.add(Trail(self.ball, seconds=60, width=1.5))
        self.add(Strobe(self.ball, every=0.25))
        self.add(Velocity(self.ball))
        self.add(Forces(self.ball, scale=50 / (MASS * self.gravity)))
        self.add(Graph("kinetic", "potential", "total", unit="J"))

    def step(self) -> None:
        if self.ball.y >= 0 and self.ball.vy > 0:
            return
        # For those who prefer reduced motion, a scene keeps no speed and only a drag moves it.
        if self.reduced_motion and not self.pointer.pressed:
            return  # A step would stop the ball dead, and its velocity arrow would vanish.
        # The last step is cut short, so that it ends at the ground.
        to_ground = -self.ball.y / self.ball.vy if self.ball.vy > 0 else self.dt
        self.scene.step(min(max(to_ground, 1e-6), self.dt))

    def stats(self) -> dict[str, float]:
        kinetic = self.scene.energy(kinetic_only=True)
        potential = MASS * self.gravity * -self.ball.y
        return {
            "kinetic": kinetic,
            "potential": potential,
            "total": kinetic + potential,
            "distance": self.ball.x,
        }

    def shapes(self) -> Iterator[Shape]:
        yield from ground(self, 0)
        yield from super().shapes()
        lines = (
            f"v² sin 2a / g = {self.expected_range:4.1f} m\n     distance = {self.ball.x:4.1f} m"
        )
        place = (self.width / 2, self.height - 28)
        yield from pinned(Label(lines, place, 13, self.colour["ink"], "centre"))
