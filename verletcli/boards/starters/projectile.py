from collections.abc import Iterator
from math import pi

from verletcli.kit import (
    Board,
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
    sin,
)

DEGREE = pi / 180
MASS = 1  # In kilograms.

# In pixels.
RADIUS = 10
GROUND_DEPTH = 76
SIDE_ROOM = 56
MARGIN = 12
GRAPH_WIDTH, GRAPH_HEIGHT = 240, 128
LONGEST_METRE = 20  # So that a feeble throw looks small.
WEIGHT_ARROW = 50


class Projectile(Board):
    """A ball flies in a parabola, while its total energy stays level.

    The picture holds still when it lands, so that you can read the range.
    """

    speed = Real(22, 5, 40, "launch speed, in m/s", rebuilds=True)
    angle = Real(55, 10, 85, "launch angle, in degrees above the ground", rebuilds=True)
    gravity = Real(9.81, 1, 25, "downward pull, in m/s²", rebuilds=True)
    # A pair is for the dark theme, and then the light.
    colours = {"ball": ("#f7b955", "#e39a1f")}

    def build(self) -> None:
        across = self.speed * cos(self.angle * DEGREE)
        upward = self.speed * sin(self.angle * DEGREE)
        flight_time = 2 * upward / self.gravity
        self.expected_range = across * flight_time
        self.lay_out(peak=upward * upward / (2 * self.gravity))

        self.scene = self.add(Scene(gravity=self.gravity * self.metre))
        launch = (self.start, self.level)
        self.ball = Solid(*launch, radius=RADIUS, mass=MASS, colour="ball", name="ball")
        self.ball.vx = across * self.metre
        self.ball.vy = -upward * self.metre  # The field's y points down.
        self.scene.add(self.ball)
        self.add_overlays()

    def lay_out(self, peak: float) -> None:
        """Chooses the pixels in a metre so that the whole flight fits under the graph."""
        is_tall = self.height > self.width
        graph_height = self.height / 3 if is_tall else GRAPH_HEIGHT
        graph_width = self.width - SIDE_ROOM if is_tall else GRAPH_WIDTH
        self.graph_box = (self.width - graph_width - MARGIN, MARGIN, graph_width, graph_height)

        self.level = self.height - GROUND_DEPTH
        headroom = max(self.level - graph_height - 2 * MARGIN, self.level / 2)
        to_fit_range = (self.width - 2 * SIDE_ROOM) / self.expected_range
        to_fit_peak = headroom / peak
        self.metre = min(to_fit_range, to_fit_peak, LONGEST_METRE)
        self.start = (self.width - self.expected_range * self.metre) / 2

    def add_overlays(self) -> None:
        weight = MASS * self.gravity * self.metre
        self.add(GraphPaper(metre=self.metre, origin=(self.start, self.level)))
        self.add(Trail(self.ball, seconds=60, width=1.5))
        self.add(Strobe(self.ball, every=0.25))
        # Its arrow is as long as the ball would travel in that many seconds.
        self.add(Velocity(self.ball, seconds=0.18, metre=self.metre))
        self.add(Forces(self.ball, scale=WEIGHT_ARROW / weight, metre=self.metre))
        self.add(Graph("kinetic", "potential", "total", unit="J", box=self.graph_box))

    def has_landed(self) -> bool:
        return self.ball.y >= self.level and self.ball.vy > 0

    def step(self) -> None:
        if self.has_landed():
            return
        # For those who prefer reduced motion, a scene keeps no speed and only a drag moves it.
        if self.reduced_motion and not self.pointer.pressed:
            return  # A step would stop the ball dead, and its velocity arrow would vanish.
        seconds = self.dt
        if self.ball.vy > 0:
            # The last step is cut short, so that it ends at the ground.
            seconds = min(seconds, (self.level - self.ball.y) / self.ball.vy)
        self.scene.step(seconds)

    def stats(self) -> dict[str, float]:
        vx, vy = self.ball.vx / self.metre, self.ball.vy / self.metre
        height = (self.level - self.ball.y) / self.metre
        kinetic = MASS * (vx * vx + vy * vy) / 2
        potential = MASS * self.gravity * height
        return {
            "kinetic": kinetic,
            "potential": potential,
            "total": kinetic + potential,
            "distance": (self.ball.x - self.start) / self.metre,
        }

    def shapes(self) -> Iterator[Shape]:
        yield from ground(self, self.level)
        yield from super().shapes()
        yield self.readout()

    def readout(self) -> Label:
        lines = [
            f"v² sin 2a / g = {self.expected_range:4.1f} m",
            f"     distance = {self.stats()['distance']:4.1f} m",
        ]
        place = (self.width / 2, self.height - 28)
        return Label("\n".join(lines), place, 13, self.colour["ink"], "centre")
