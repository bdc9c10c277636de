from collections.abc import Iterator
from math import ceil, sqrt

from verletcli.kit import (
    Board,
    Forces,
    Graph,
    Label,
    Line,
    Real,
    Ruler,
    Scene,
    Shape,
    Solid,
    ground,
)

# In pixels.
METRE = 100
DROP = 1.9 * METRE
BEAM_HEIGHT = 3.1 * METRE
ROPE_GAP = 124
WHEEL_RADIUS = 12  # As a pulley draws them.
GROUND_DEPTH = 60
KILOGRAM_SIDE = 26  # Of a block. Its area grows with its mass.
WEIGHT_ARROW = 48
PANEL_WIDTH = 270
GRAPH_HEIGHT = 176
MARGIN = 30


class Atwood(Board):
    """Two masses hang from one rope, and speed up by (M - m) g / (M + m)."""

    heavy = Real(2.0, 0.5, 4, "M, the mass that starts at the top, in kg", rebuilds=True)
    light = Real(1.9, 0.5, 4, "m, the mass that starts on the ground, in kg", rebuilds=True)
    gravity = Real(9.81, 1, 25, "downward pull, in m/s²", rebuilds=True)
    # A pair is for the dark theme, and then the light.
    colours = {"heavy": ("#f7b955", "#e39a1f"), "light": ("#3fd0b8", "#14a08c")}

    def build(self) -> None:
        self.lay_out()
        walls = (0, self.beam, self.width, self.level)
        self.scene = self.add(Scene(gravity=self.gravity * METRE, walls=walls))
        left, right = self.middle - ROPE_GAP / 2, self.middle + ROPE_GAP / 2
        self.rising = self.add_block("light", self.light, left, foot=self.level)
        self.falling = self.add_block("heavy", self.heavy, right, foot=self.level - DROP)
        self.scene.pulley(self.rising, self.falling, over=((left, self.beam), (right, self.beam)))

        self.acceleration = 0.0
        self.has_landed = False
        self.add_overlays()

    def lay_out(self) -> None:
        """The panel goes beside the machine in a wide field, and above it in a tall one."""
        centre = self.width / 2
        self.level = self.height - GROUND_DEPTH
        self.beam = self.level - BEAM_HEIGHT
        if self.width > self.height:
            self.middle = centre - PANEL_WIDTH / 2
            self.panel = (centre + MARGIN, self.beam)
        else:
            self.middle = centre
            self.panel = (centre - PANEL_WIDTH / 2, MARGIN)

    def add_block(self, name: str, mass: float, x: float, foot: float) -> Solid:
        side = KILOGRAM_SIDE * sqrt(mass)
        block = Solid(x, foot - side / 2, size=(side, side), mass=mass, colour=name, name=name)
        block.restitution = 0
        return self.scene.add(block)

    def add_overlays(self) -> None:
        weight = max(self.heavy, self.light) * self.gravity * METRE
        self.add(Forces(self.rising, self.falling, scale=WEIGHT_ARROW / weight, metre=METRE))
        ruler = self.middle - ROPE_GAP
        self.add(Ruler((ruler, self.level), (ruler, self.beam), metre=METRE))

        landing_speed = sqrt(2 * self.expected_acceleration() * DROP / METRE)
        limits = (0, max(ceil(landing_speed), 1))
        box = (*self.panel, PANEL_WIDTH, GRAPH_HEIGHT)
        self.add(Graph("speed", unit="m/s", limits=limits, box=box))

    def expected_acceleration(self) -> float:
        """In m/s². If M is not the heavier, the ground holds m up and nothing moves."""
        return max(self.heavy - self.light, 0) * self.gravity / (self.heavy + self.light)

    def step(self) -> None:
        """The measurement stops when M lands, so that it stays on show."""
        before = self.falling.vy
        super().step()
        # In a hit on a wall, `a` is the solid.
        if any(hit.a is self.falling for hit in self.scene.hits):
            self.has_landed = True
        if not self.has_landed:
            self.acceleration = (self.falling.vy - before) / self.dt / METRE

    def stats(self) -> dict[str, float]:
        return {"speed": abs(self.falling.vy) / METRE, "acceleration": self.acceleration}

    def shapes(self) -> Iterator[Shape]:
        yield from ground(self, self.level)
        yield from self.stand()
        yield from super().shapes()
        yield self.readout()

    def stand(self) -> Iterator[Shape]:
        metal = self.colour["fixture"]
        axles = self.beam + WHEEL_RADIUS
        arm = ROPE_GAP / 2 - WHEEL_RADIUS
        yield Line((self.middle, axles), (self.middle, self.level), 6, metal, round_ends=False)
        yield Line((self.middle - arm, axles), (self.middle + arm, axles), 6, metal)

    def readout(self) -> Label:
        lines = [
            f"M = {self.heavy:g} kg, m = {self.light:g} kg",
            "",
            f"(M-m) g / (M+m) = {self.expected_acceleration():.3f} m/s²",
            f"       measured = {self.acceleration:.3f} m/s²",
        ]
        left, top = self.panel
        return Label("\n".join(lines), (left, top + GRAPH_HEIGHT + 52), 14, self.colour["ink"])
