from verletcli.kit import Board, Colour, Real, Scene, Solid, Trail, cos, mix, sin, spread

PENDULUMS = 4  # On each pivot.
NUDGE = 0.04  # How much higher each starts than the last, in radians.
# As shares of the square that a pivot has to itself.
ARM, ELBOW_RADIUS, TIP_RADIUS = 0.225, 0.014, 0.028
GHOSTS = 1  # Solids that share a group pass through each other.


class Pendulum(Board):
    """Double pendulums start almost alike, and soon part. Each tip leaves a trail."""

    angle = Real(2.5, -3.14, 3.14, "how far up they start, in radians", rebuilds=True)
    gravity = Real(2000, 0, 5000, "downward pull, in pixels a second squared")
    # A pair is for the dark theme, and then the light.
    colours = {"tip": ("#f2649b", "#e0447f"), "end": ("#ffd166", "#e39a1f")}
    demo = """
        repeat forever
          wait 3.3s
          reset over 0.7s
        end
    """

    def build(self) -> None:
        self.scene = self.add(Scene())
        # A wide or a tall field has room for several pivots.
        columns = max(int(self.width / self.height), 1)
        rows = max(round(self.height / self.width), 1)
        cell_width, cell_height = self.width / columns, self.height / rows
        self.square = min(cell_width, cell_height)
        angle = self.angle
        for row in range(rows):
            for column in range(columns):
                x, y = (column + 0.5) * cell_width, (row + 0.5) * cell_height
                for tint in spread(0, 1, PENDULUMS):
                    self.hang(x, y, angle, mix(self.colour["tip"], self.colour["end"], tint))
                    angle += NUDGE

    def hang(self, x: float, y: float, angle: float, colour: Colour) -> None:
        """Hangs a double pendulum from (x, y), with both arms at that angle from the vertical."""
        across = ARM * self.square * sin(angle)
        down = ARM * self.square * cos(angle)
        elbow = self.add_bob(x + across, y + down, ELBOW_RADIUS, self.colour["fixture"])
        tip = self.add_bob(x + 2 * across, y + 2 * down, TIP_RADIUS, colour)
        self.scene.rod((x, y), elbow, colour="fixture")
        self.scene.rod(elbow, tip, colour="fixture")
        self.add(Trail(tip, seconds=1.2, width=4))

    def add_bob(self, x: float, y: float, size: float, colour: Colour) -> Solid:
        # The elbow is as heavy as the tip, as in the textbook's double pendulum.
        bob = Solid(x, y, radius=size * self.square, mass=100, group=GHOSTS, colour=colour)
        return self.scene.add(bob)
