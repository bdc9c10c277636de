from verletcli.kit import Board, Real, Scene, Solid, Whole, chain, hypot

SPAN = 0.8  # As a share of the field's width.
HOOK_LEVEL, SAG = 0.38, 0.48  # As shares of its height.
POST_WIDTH = 16
ROPE_POINTS = 31
SMALLEST_RADIUS, LARGEST_RADIUS = 13, 21
# Each ball starts somewhere in a cell of its own, in rows above the rope.
CELL_WIDTH, CELL_HEIGHT = 56, 160


class Hammock(Board):
    """A slack rope catches a shower of balls; pull it, or toss one."""

    # With `fills`, the default grows with the field's width.
    balls = Whole(20, 1, 200, "balls in the shower", rebuilds=True, fills="width")
    gravity = Real(450, 0, 5000, "downward pull, in pixels a second squared")
    damping = Real(0.99, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    demo = """
        repeat forever
          repeat 3
            wait 1.6s
            move @rope over 1s ease out
            down
            move by 0 -170 over 0.4s ease in-out
            up
            move by 140 200 over 1s ease in-out
          end
          # A toss may throw a ball out, so start again with them all.
          reset
        end
    """

    def build(self) -> None:
        self.scene = self.add(Scene())
        self.span, self.top = SPAN * self.width, HOOK_LEVEL * self.height
        left = (self.width - self.span) / 2
        right = left + self.span
        self.plant_post(left - POST_WIDTH / 2)
        self.plant_post(right + POST_WIDTH / 2)
        self.sling_rope(left, right)
        self.scatter_balls()

    def plant_post(self, x: float) -> None:
        # It stands a little above its hook, and runs out of the bottom of the picture.
        y = self.top - POST_WIDTH + self.height / 2
        self.scene.add(Solid(x, y, size=(POST_WIDTH, self.height), fixed=True))

    def sling_rope(self, left: float, right: float) -> None:
        # Pulled down into a V, the rope would reach as deep as the sag.
        length = 2 * hypot(self.span / 2, SAG * self.height)
        start, end = (left, self.top), (right, self.top)
        # Its points are heavy, because a light rope would stretch under the balls.
        self.rope = chain(start, end, ROPE_POINTS, slack=length / self.span, mass=150, thickness=7)
        self.scene.add(self.rope).pin(0, -1)  # Its first point and its last.

    def scatter_balls(self) -> None:
        # Leaving a cell's width empty at each side keeps the balls off the posts.
        columns = max(int(self.span / CELL_WIDTH) - 2, 1)
        left = (self.width - columns * CELL_WIDTH) / 2
        for index in range(self.balls):
            row, column = divmod(index, columns)
            radius = self.random.uniform(SMALLEST_RADIUS, LARGEST_RADIUS)
            x = left + column * CELL_WIDTH + self.random.uniform(radius, CELL_WIDTH - radius)
            y = self.top - row * CELL_HEIGHT - self.random.uniform(radius, CELL_HEIGHT - radius)
            self.scene.add(Solid(x, y, radius=radius))

    def handles(self) -> dict[str, tuple[float, float]]:
        x, y = self.rope.points[ROPE_POINTS // 2]
        return {"rope": (x, y)}
