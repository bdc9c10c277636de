from collections.abc import Iterator

from verletcli.kit import Board, Line, Real, Scene, Shape, Solid, Whole, chain, cos, placed, sin

FLOOR_DEPTH = 30
BOX_SIDE, BALL_RADIUS = 42, 32  # In a field of the usual size.
TOWER_LEFT = 0.46  # As a share of the field's width.
BALL_WEIGHT = 0.9  # As a share of the whole tower's.
LIFT = 1.3  # The angle from straight down at which the chain starts, in radians.
BAY_WIDTH, JIB_DEPTH = 32, 24  # Of each triangle in the crane's jib.


class Wrecker(Board):
    """A ball on a chain, and a tower in its way."""

    # With `fills`, the default grows with the field's height.
    floors = Whole(6, 1, 24, "boxes in each column", rebuilds=True, fills="height")
    columns = Whole(3, 1, 12, "columns in the tower", rebuilds=True, fills="width")
    gravity = Real(1200, 0, 5000, "downward pull, in pixels a second squared")
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    # A pair is for the dark theme, and then the light.
    colours = {"ball": ("#aab4cc", "#4b5470"), "crane": ("#f0ab35", "#d98f14")}
    demo = """
        repeat forever
          wait 3.3s
          reset over 0.7s
        end
    """

    def build(self) -> None:
        self.scene = self.add(Scene())
        self.floor = self.height - FLOOR_DEPTH
        # The floor runs on beyond the picture, to hold the boxes that fly out of it.
        slab = (5 * self.width, 2 * FLOOR_DEPTH)
        self.scene.add(Solid(self.width / 2, self.height, size=slab, fixed=True))
        boxes = self.stack_tower()
        self.hang_ball(mass=BALL_WEIGHT * len(boxes) * boxes[0].mass)

    def stack_tower(self) -> list[Solid]:
        # `unit` is 1 in a field of the usual size.
        side = BOX_SIDE * self.unit
        boxes = []
        for row in range(self.floors):
            for column in range(self.columns):
                # A gap of 1 keeps the columns from rubbing.
                x = TOWER_LEFT * self.width + (side + 1) * column
                y = self.floor - side * (row + 0.5)
                boxes.append(self.scene.add(Solid(x, y, size=(side, side))))
        return boxes

    def hang_ball(self, mass: float) -> None:
        radius = BALL_RADIUS * self.unit
        # The chain is short enough for the ball to start inside the picture.
        length = min(0.31 * self.width, 0.5 * self.height)
        # The ball meets the tower at the bottom of its swing, a third of the way up what is seen.
        tower_height = min(self.floors * BOX_SIDE * self.unit, self.floor)
        strike_level = self.floor - max(tower_height / 3, 1.5 * radius)
        x = TOWER_LEFT * self.width - radius
        y = strike_level - radius - length
        self.hook = (x, y)

        def along_chain(distance: float) -> tuple[float, float]:
            return x - distance * sin(LIFT), y + distance * cos(LIFT)

        # Its own damping stops it from twanging for long after a hit.
        links = chain(
            self.hook, along_chain(length), 16, mass=mass / 500, damping=0.9, colour="ball"
        )
        self.scene.add(links).pin(0)
        centre = along_chain(length + radius)
        ball = Solid(*centre, radius=radius, mass=mass, colour="ball", name="ball")
        self.scene.hinge(links.at(-1), self.scene.add(ball))

    def shapes(self) -> Iterator[Shape]:
        # The crane's jib is only drawn, so nothing can hit it.
        x, y = self.hook
        while x > -BAY_WIDTH:
            yield from placed(self.jib_bay(), (x, y))
            x -= BAY_WIDTH
        yield from super().shapes()

    def jib_bay(self) -> Iterator[Shape]:
        """One triangle with its right corner at (0, 0), and the beam from its peak to the next."""
        paint = self.colour["crane"]
        right, left = (0, 0), (-BAY_WIDTH, 0)
        peak, next_peak = (-0.5 * BAY_WIDTH, -JIB_DEPTH), (-1.5 * BAY_WIDTH, -JIB_DEPTH)
        yield Line(right, peak, 3, paint)
        yield Line(left, peak, 3, paint)
        yield Line(right, left, 5, paint)
        yield Line(peak, next_peak, 5, paint)
