from verletcli.kit import Board, Real, Scene, Solid, Whole

PITCH, ROWS, BINS, RADIUS = 26, 8, 19, 4


class Galton(Board):
    """Balls fall through rows of pegs, and pile up in a bell curve."""

    balls = Whole(260, 1, 600, "how many balls fall", rebuilds=True)
    rate = Real(85, 1, 120, "balls that fall each second")
    damping = Real(0.96, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    gravity = Real(1500, 0, 4000, "downward pull, in pixels a second squared")
    colours = {"ball": ("#f7b955", "#e39a1f")}

    def build(self) -> None:
        self.scene, self.dropped = self.add(Scene(walls=(0, -50, self.width, self.height))), 0
        middle, floor = self.width / 2, self.height - 16
        self.scene.add(Solid(middle, floor + 20, size=(self.width + 20, 40), fixed=True))
        for row in range(ROWS):
            for peg in range(row + 5):
                x = middle + (peg - row / 2 - 2) * PITCH
                self.scene.add(Solid(x, 44 + 22 * row, radius=4.5, fixed=True))
        for wall in range(BINS + 1):
            x = middle + (wall - BINS / 2) * PITCH
            self.scene.add(Solid(x, floor - 80, size=(2, 160), fixed=True))

    def step(self) -> None:
        while not self.reduced_motion and self.dropped < min(self.time * self.rate, self.balls):
            x = self.width / 2 + (self.dropped % 3 - 1) * 9 + self.random.uniform(-1, 1)
            ball = Solid(x, -RADIUS, radius=RADIUS, restitution=0.3, friction=0.05, colour="ball")
            self.scene.add(ball).vy = 330
            self.dropped += 1
        super().step()
