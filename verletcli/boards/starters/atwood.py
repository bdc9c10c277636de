from collections.abc import Iterator
from math import ceil, sqrt

from verletcli.kit import (
    Board,
    Camera,
    Forces,
    Graph,
    Label,
    Real,
    Ruler,
    Scene,
    Shape,
    Solid,
    ground,
    pinned,
)

# In metres. The foot of the stand is at (0, 0), and y points down.
DROP = 1.9
BEAM = -3.1
ROPE = 0.62  # How far each side of the rope hangs from the stand.
WHEEL_RADIUS = 0.12  # As a pulley draws them.
KILOGRAM_SIDE = 0.26  # Of a block. Its area grows with its mass.

# In pixels of the picture.
PANEL_WIDTH, GRAPH_HEIGHT, MARGIN = 270, 176, 30


class Atwood(Board):
    """Two masses hang from one rope, and speed up by (M - m) g / (M + m)."""

    heavy = Real(2.0, 0.5, 4, "M, the mass that starts at the top, in kg", rebuilds=True)
    light = Real(1.9, 0.5, 4, "m, the mass that starts on the ground, in kg", rebuilds=True)
    gravity = Real(9.81, 1, 25, "downward pull, in m/s²", rebuilds=True)
    # A pair is for the dark theme, and then the light.
    colours = {"heavy": ("#f7b955", "#e39a1f"), "light": ("#3fd0b8", "#14a08c")}

    def build(self) -> None:
        self.scene = self.add(Scene(metre=100, walls=(-50, -50, 50, 0)))
        self.rising = self.add_block("light", self.light, -ROPE, height=0)
        self.falling = self.add_block("heavy", self.heavy, ROPE, height=DROP)
        self.scene.pulley(self.rising, self.falling, over=((-ROPE, BEAM), (ROPE, BEAM)))
        axles, arm = BEAM + WHEEL_RADIUS, ROPE - WHEEL_RADIUS
        self.scene.add(Solid(0, axles / 2, size=(0.06, -axles), fixed=True))
        self.scene.add(Solid(0, axles, size=(2 * arm, 0.06), fixed=True))

        self.acceleration = 0.0
        self.has_landed = False
        self.add_overlays()

    def add_block(self, name: str, mass: float, x: float, height: float) -> Solid:
        side = KILOGRAM_SIDE * sqrt(mass)
        block = Solid(x, -height - side / 2, size=(side, side), mass=mass, colour=name, name=name)
        block.restitution = 0
        return self.scene.add(block)

    def add_overlays(self) -> None:
        """The panel goes beside the machine in a wide field, and above it in a tall one."""
        is_wide = self.width > self.height
        self.add(Camera(follow=(1.35 if is_wide else 0, 0), bounds=(None, None, None, 0.6)))
        self.panel = (self.width / 2 + (MARGIN if is_wide else -PANEL_WIDTH / 2), MARGIN)

        self.add(Forces(self.rising, self.falling, scale=48 / (self.gravity * self.heaviest)))
        self.add(Ruler((-2 * ROPE, 0), (-2 * ROPE, BEAM)))
        landing_speed = sqrt(2 * self.expected_acceleration() * DROP)
        limits = (0, max(ceil(landing_speed), 1))
        box = (*self.panel, PANEL_WIDTH, GRAPH_HEIGHT)
        self.add(Graph("speed", unit="m/s", limits=limits, box=box))

    @property
    def heaviest(self) -> float:
        return max(self.heavy, self.light)

    def expected_acceleration(self) -> float:
        """If M is not the heavier, the ground holds m up and nothing moves."""
        return (self.heaviest - self.light) * self.gravity / (self.heavy + self.light)

    def step(self) -> None:
        """The measurement stops when M lands, so that it stays on show."""
        before = self.falling.vy
        super().step()
        # In a hit on a wall, `a` is the solid.
        if any(hit.a is self.falling for hit in self.scene.hits):
            self.has_landed = True
        if not self.has_landed:
            self.acceleration = (self.falling.vy - before) / self.dt

    def stats(self) -> dict[str, float]:
        return {"speed": abs(self.falling.vy), "acceleration": self.acceleration}

    def shapes(self) -> Iterator[Shape]:
        yield from ground(self, 0)
        yield from super().shapes()
        yield from pinned(self.readout())

    def readout(self) -> Label:
        lines = [
            f"M = {self.heavy:g} kg, m = {self.light:g} kg",
            "",
            f"(M-m) g / (M+m) = {self.expected_acceleration():.3f} m/s²",
            f"       measured = {self.acceleration:.3f} m/s²",
        ]
        left, top = self.panel
        return Label("\n".join(lines), (left, top + GRAPH_HEIGHT + 52), 14, self.colour["ink"])
