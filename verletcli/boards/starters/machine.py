from collections.abc import Callable, Iterator
from typing import NamedTuple

from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Fluid,
    Label,
    Line,
    Real,
    Scene,
    Shape,
    Solid,
    Stroke,
    Whole,
    ground,
    pinned,
    spread,
)

Place = tuple[float, float]

# The machine runs to the right and downhill. Each stage is measured from its place here.
PISTON = (0, 0)  # The face of the piston, on top of its shelf.
DOMINOES = (206, 80)  # The foot of the first.
BELT = (520, 140)  # Its middle.
BUCKET = (674, 190)  # The middle of its base.
HANDLE = (BUCKET[0] + 34, BUCKET[1] - 90)  # The top of the bucket's back.
ROPE_TOP = 30
GATE = (810, 205)  # Its foot.
SEE_SAW = (976, 242)  # Its pivot.
TANK = (1126, 440)  # The middle of its base.

PLANK = 12  # The thickness of shelves and walls.
FLOOR = TANK[1] + PLANK / 2
ROOM = (-600, -600, 1800, FLOOR)
GROUND_DEPTH = 44
DOMINO_WIDTH, DOMINO_HEIGHT, ROW_LENGTH = 10, 64, 180
GATE_LIFT = 70
SEE_SAW_TILT = 0.4  # In radians.
TANKFUL = 230  # Particles of water.
VIEW = 340  # How much of the world the shorter side of the picture shows.


class Stage(NamedTuple):
    name: str
    focus: Solid | Place  # What the camera follows.
    has_begun: Callable[[], bool]


class Machine(Board, duration=8):
    """A chain reaction runs from a piston to a tap."""

    motor = Real(6, 3, 9, "how fast the crank turns, in radians a second", rebuilds=True)
    dominoes = Whole(7, 6, 9, "dominoes in the row", rebuilds=True)
    belt = Real(360, 150, 600, "speed of the belt, in pixels a second", rebuilds=True)
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    # A pair is for the dark theme, and then the light.
    colours = {
        "amber": ("#f7b955", "#e39a1f"),
        "coral": ("#f7705f", "#e5533f"),
        "teal": ("#3fd0b8", "#14a08c"),
        "sky": ("#62b3f5", "#2f86d6"),
        "violet": ("#a48bf5", "#7a5de0"),
        "post": ("#1b2131", "#ede8db"),  # Any bolder, and they flash as the camera passes.
    }

    def build(self) -> None:
        # A scene usually chooses its substeps a second. With them fixed, a change to a late stage
        # cannot disturb an early one.
        self.scene = self.add(Scene(substep_rate=480, walls=ROOM))
        self.post_tops: list[Place] = []
        self.stages = [
            self.piston_stage(*PISTON),
            self.domino_stage(*DOMINOES),
            self.belt_stage(*BELT),
            self.pulley_stage(),
            self.see_saw_stage(*SEE_SAW),
            self.lid_stage(*TANK),
            self.tap_stage(*TANK),
        ]
        self.reached = 0  # The index of the latest stage to begin.

        zoom = min(self.width, self.height) / VIEW
        bounds = (None, None, None, FLOOR + GROUND_DEPTH)
        self.camera = self.add(Camera(self.stages[0].focus, zoom=zoom, lag=0.45, bounds=bounds))

    def piston_stage(self, x: float, y: float) -> Stage:
        """Gears turn a crank, whose piston shoves a marble down a ramp."""
        crank = self.add_gears(x - 102, y - 16)
        piston = Solid(x - 22, crank.y, size=(44, 26), colour="sky", name="piston")
        self.scene.add(piston)
        self.scene.slider(piston, (piston.x, piston.y), colour="transparent")
        crank_pin = crank.at(crank.x - 28, crank.y)
        self.scene.rod(crank_pin, piston)

        brow = (x + 44, y)
        self.add_shelf((x - 44, y), brow)
        self.add_shelf(brow, (x + 170, y + 44))
        marble = self.scene.add(Solid(x + 24, y - 14, radius=14, colour="coral", name="marble"))
        return Stage("piston", marble, lambda: True)

    def add_gears(self, x: float, y: float) -> Solid:
        """Returns the large one, which is at that place. A motor turns the small one."""
        large = self.scene.add(Solid(x, y, radius=40, colour="amber"))
        small = self.scene.add(Solid(x - 36, y - 48, radius=20, colour="teal"))
        self.scene.hinge(large, (x, y))
        self.scene.hinge(small, (small.x, small.y), motor=-self.motor * large.radius / small.radius)
        self.scene.gear(small, large)
        self.post_tops += [(x, y), (small.x, small.y)]
        return large

    def domino_stage(self, x: float, y: float) -> Stage:
        """The marble fells the dominoes, and the last knocks a ball off the edge."""
        edge = x + ROW_LENGTH + 50
        self.add_shelf((x - 56, y), (edge, y))
        row = [self.add_domino(at, y) for at in spread(x, x + ROW_LENGTH, self.dominoes)]
        self.ball = Solid(edge - 8, y - 16, radius=16, restitution=0, colour="amber", name="ball")
        self.scene.add(self.ball)
        return Stage("dominoes", row[-1], lambda: row[0].angle > 0.1)

    def add_domino(self, x: float, foot: float) -> Solid:
        """It is hinged and slippery, so that it can neither slide away nor jam."""
        size = (DOMINO_WIDTH, DOMINO_HEIGHT)
        domino = Solid(x, foot - DOMINO_HEIGHT / 2, size=size, friction=0.05, colour="violet")
        self.scene.add(domino)
        self.scene.hinge(domino, (x + DOMINO_WIDTH / 2, foot), colour="transparent")
        return domino

    def belt_stage(self, x: float, y: float) -> Stage:
        """A belt carries the ball to a bucket."""
        belt = Solid(x, y, size=(220, 24), capsule=True, fixed=True, friction=2, belt=self.belt)
        self.scene.add(belt)
        self.post_tops += [(x - 70, y), (x + 70, y)]
        return Stage("belt", self.ball, lambda: belt in self.scene.touching(self.ball))

    def pulley_stage(self) -> Stage:
        """The ball weighs the bucket down, which lifts a gate and frees a boulder."""
        bucket = self.add_bucket(*BUCKET)
        gate = self.add_gate(*GATE)
        # The gate outweighs the empty bucket, and is far lighter than the full one.
        bucket.mass = 0.25 * self.ball.mass
        gate.mass = 0.35 * self.ball.mass

        left, right = HANDLE[0], gate.x
        self.scene.pulley(bucket.at(*HANDLE), gate, over=((left, ROPE_TOP), (right, ROPE_TOP)))
        beam = ROPE_TOP + PLANK / 2
        self.add_shelf((left + PLANK, beam), (right - PLANK, beam))
        return Stage("pulley", (gate.x, gate.y), lambda: bucket in self.scene.touching(self.ball))

    def add_bucket(self, x: float, y: float) -> Solid:
        """Its back is tall, to catch the ball at any speed."""
        base = Solid(0, 0, size=(76, 8))
        front = Solid(-34, -20, size=(8, 48))
        back = Solid(34, -44, size=(8, 96))
        bucket = Solid(x, y, parts=[base, front, back], restitution=0, colour="teal", name="bucket")
        self.add_on_rails(bucket, limits=(0, GATE_LIFT))
        return bucket

    def add_gate(self, x: float, y: float) -> Solid:
        """It stands across a slope, with the boulder leaning on it."""
        gate = Solid(x, y - 35, size=(PLANK, 70), friction=0, colour="sky", name="gate")
        self.add_on_rails(gate, limits=(-GATE_LIFT, 0))
        self.add_shelf((x - 70, y - 21), (x + 78, y + 30))
        self.boulder = Solid(x - 28, y - 30, radius=22, density=0.5, colour="coral", name="boulder")
        self.scene.add(self.boulder)
        return gate

    def add_on_rails(self, solid: Solid, limits: tuple[float, float]) -> None:
        """It can then only move up and down."""
        self.scene.add(solid)
        here = (solid.x, solid.y)
        self.scene.slider(solid, here, axis=(0, 1), limits=limits, colour="transparent")

    def see_saw_stage(self, x: float, y: float) -> Stage:
        """The boulder tips a plank, whose near end is the longer so that it starts level."""
        plank = Solid(x - 6, y, size=(160, PLANK), density=0.15, colour="amber", name="see-saw")
        self.scene.add(plank)
        self.scene.hinge(plank, (x, y), limits=(0, SEE_SAW_TILT))
        self.post_tops.append((x, y))
        return Stage("see-saw", self.boulder, lambda: plank in self.scene.touching(self.boulder))

    def lid_stage(self, x: float, y: float) -> Stage:
        """The boulder drops onto the lid of a tank, and breaks the welds that hold it."""
        base = Solid(0, 0, size=(152, PLANK))
        front = Solid(-70, -55, size=(PLANK, 122))
        back = Solid(70, -110, size=(PLANK, 232))
        self.scene.add(Solid(x, y, parts=[base, front, back], fixed=True))

        level = y - 110
        welds = []
        for side in (-1, 1):
            flap = Solid(x + side * 32, level, size=(56, 8), density=0.3, colour="violet")
            self.scene.add(flap)
            weight = flap.mass * self.gravity
            welds.append(self.scene.weld(flap, (x + side * 60, level), breaks=2.5 * weight))
        return Stage("lid", (x, level), lambda: any(weld.broken for weld in welds))

    def tap_stage(self, x: float, y: float) -> Stage:
        """The boulder falls through a sensor, which opens a tap, and the water floats it."""
        sensor = self.scene.add(Solid(x, y - 50, size=(128, 16), fixed=True, sensor=True))
        spout = (x + 34, y - 200)
        self.pipe = [(x + 70, y - 220), (x + 34, y - 220), spout]
        self.water = self.scene.add(Fluid())
        self.tap = self.water.pour(spout, velocity=(0, 260))
        self.tap.open = False
        return Stage("tap", (x - 40, y - 110), lambda: self.boulder in self.scene.touching(sensor))

    def add_shelf(self, start: Place, end: Place) -> None:
        """A fixed plank on a post. Its top runs from `start` to `end`."""
        (left, left_y), (right, right_y) = start, end
        corners = [start, end, (right, right_y + PLANK), (left, left_y + PLANK)]
        shelf = self.scene.add(Solid(0, 0, corners=corners, fixed=True))
        self.post_tops.append((shelf.x, shelf.y))

    def step(self) -> None:
        super().step()
        upcoming = self.stages[self.reached + 1 :]
        if not upcoming:
            self.tap.open = len(self.water.points) < TANKFUL
        elif upcoming[0].has_begun():
            self.reached += 1
            self.camera.follow = upcoming[0].focus

    def stats(self) -> dict[str, float]:
        return {"stage": self.reached + 1}

    def shapes(self) -> Iterator[Shape]:
        for x, y in self.post_tops:
            yield Line((x, y), (x, FLOOR), 9, self.colour["post"])
        yield from ground(self, FLOOR)
        yield from super().shapes()
        yield Stroke(self.pipe, 22, self.colour["teal"])
        yield from pinned(self.progress())

    def progress(self) -> Iterator[Shape]:
        """A dot for each stage, lit once it has begun, and the name of the latest."""
        x, y = 24, self.height - 24
        for index in range(len(self.stages)):
            yield Circle((x, y), 4.5, self.colour["amber" if index <= self.reached else "fixture"])
            x += 15
        yield Label(self.stages[self.reached].name, (x, y), 16, self.colour["ink"])
