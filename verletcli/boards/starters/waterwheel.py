from collections.abc import Iterator
from math import tau

from verletcli.kit import (
    Board,
    Camera,
    Fluid,
    Line,
    Real,
    Scene,
    Shape,
    Solid,
    Stroke,
    Water,
    placed,
    unit_circle,
)

# The river runs from x = 0, and the wheel stands half-way along it.
RIVER_LENGTH = 3000
RIVER_LEVEL, RIVER_BED = 140, 500
HUB = (RIVER_LENGTH / 2, 0)
VIEW = 400  # How much of the world the shorter side of the picture shows.

PLANK = 8
WHEEL_MASS = 25_000
BUCKETS, SPOKES = 12, 6

# These are measured from the hub.
HUB_RADIUS, RIM_RADIUS, SIDE_RADIUS = 16, 80, 120
SPOKE = [(0, -4), (76, -3), (76, 3), (0, 4)]
# The bucket on the right. Its tip bends upward, to hold the water.
BUCKET = [(76, -3), (103, -3), (117, -27), (122, -24), (107, 3), (76, 3)]
STAND_FEET = [(-150, RIVER_BED), (150, RIVER_BED)]

LIP = (HUB[0] - 36, -134)  # Where the chute ends.
SLOPE = 0.1
STREAM_SPEED = 190
STREAM_DEPTH = 18
FILL_TIME = 3  # Seconds for the wheel to get going, once the stream has reached it.


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    damping = Real(0.99, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"wood": "#d4a566", "shade": "#7d5429", "stand": "#a06c35"}

    def build(self) -> None:
        zoom = min(self.width, self.height) / VIEW
        self.add(Camera(follow=HUB, zoom=zoom))
        chute_length = self.width / zoom / 2  # So that its top end is out of sight.

        self.scene = self.add(Scene())
        self.water = self.scene.add(Fluid(spacing=6, tension=0.3, viscosity=0.4))
        self.add_chute(chute_length)
        self.add_wheel()
        self.add_river()
        # So that the first frame shows the mill at work.
        self.scene.run_ahead(chute_length / STREAM_SPEED + FILL_TIME)

    def add_chute(self, length: float) -> None:
        """A sloping plank, with a tap at its top end."""
        rise = SLOPE * length
        plank = [(-length, -rise), (0, 0), (0, PLANK), (-length, PLANK - rise)]
        self.scene.add(Solid(*LIP, corners=plank, fixed=True, colour="wood"))
        tap = (LIP[0] - length, LIP[1] - rise - STREAM_DEPTH / 2)
        self.water.pour(tap, (STREAM_SPEED, SLOPE * STREAM_SPEED), width=STREAM_DEPTH)

    def add_wheel(self) -> None:
        """The board's damping stands for the mill's load, and keeps it from racing."""
        parts = [Solid(0, 0, radius=HUB_RADIUS), Solid(0, 0, radius=RIM_RADIUS, thickness=PLANK)]
        for index in range(BUCKETS):
            parts.append(Solid(0, 0, corners=BUCKET, angle=index * tau / BUCKETS))
        for index in range(SPOKES):
            parts.append(Solid(0, 0, corners=SPOKE, angle=index * tau / SPOKES))
        wheel = Solid(*HUB, parts=parts, mass=WHEEL_MASS, colour="wood", name="wheel")
        self.scene.add(wheel)
        self.scene.hinge(wheel, HUB)

    def add_river(self) -> None:
        """Drops are drained away just under its surface, or they would pile up for ever."""
        self.scene.add(Water(RIVER_LEVEL))
        self.water.drain((0, RIVER_LEVEL + 12), (RIVER_LENGTH, RIVER_BED))

    def shapes(self) -> Iterator[Shape]:
        yield from placed(self.woodwork(), HUB)
        yield from super().shapes()

    def woodwork(self) -> Iterator[Shape]:
        """The stand, and the wheel's far side, which closes the buckets."""
        yield Line((0, 0), STAND_FEET, 14, self.colour["stand"])
        middle, breadth = (SIDE_RADIUS + RIM_RADIUS) / 2, SIDE_RADIUS - RIM_RADIUS
        yield Stroke(unit_circle(64) * middle, breadth, self.colour["shade"], closed=True)
