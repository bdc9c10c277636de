from collections.abc import Iterator

from verletcli.kit import Board, Real, Scene, Shape, Solid, Whole, cos, ground, shadows, sin

# As shares of the field's height.
BEAM_LEVEL, ROD_LENGTH, FLOOR_LEVEL, LARGEST_RADIUS = 0.12, 0.63, 0.89, 0.08
ROW_WIDTH = 0.5  # The most of the field's width that the balls may fill.
LIFT = 0.55  # The angle at which a lifted ball starts, in radians.


class Cradle(Board):
    """Newton's cradle; drag a ball aside and let it go."""

    # With `fills`, the default grows with the field's width.
    balls = Whole(5, 2, 20, "balls in the row", rebuilds=True, fills="width")
    lifted = Whole(1, 0, 4, "how many start lifted", rebuilds=True, fills="width")
    gravity = Real(2600, 0, 5000, "downward pull, in pixels a second squared")

    def build(self) -> None:
        self.scene = self.add(Scene())
        self.radius = min(LARGEST_RADIUS * self.height, ROW_WIDTH * self.width / self.balls / 2)
        middle, top = self.width / 2, BEAM_LEVEL * self.height
        diameter = 2 * self.radius
        self.scene.add(Solid(middle, top, size=(diameter * (self.balls + 1), 18), fixed=True))

        first_hook = middle - diameter * (self.balls - 1) / 2
        # In a narrow field a full swing would leave the picture.
        room = first_hook - 1.5 * self.radius
        lift = min(LIFT, room / (ROD_LENGTH * self.height))
        self.row = []
        for index in range(self.balls):
            angle = -lift if index < self.lifted else 0
            ball = self.hang_ball(first_hook + index * diameter, top, angle)
            ball.name = f"ball-{index + 1}"
            self.row.append(ball)

    def hang_ball(self, hook_x: float, hook_y: float, angle: float) -> Solid:
        length = ROD_LENGTH * self.height
        x = hook_x + length * sin(angle)
        y = hook_y + length * cos(angle)
        # With no friction, a restitution of 1 loses nothing, so the blow passes down the row.
        ball = self.scene.add(Solid(x, y, radius=self.radius, restitution=1, friction=0))
        self.scene.rod((hook_x, hook_y), ball)
        return ball

    def shapes(self) -> Iterator[Shape]:
        floor = FLOOR_LEVEL * self.height
        yield from ground(self, floor)
        for ball in self.row:
            yield shadows(
                self, floor, ball.x, width=2 * self.radius, lift=floor - ball.y - self.radius
            )
        yield from super().shapes()
