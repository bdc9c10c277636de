from verletcli.kit import Board, Real, Scene, Solid, Whole

PITCH, RADIUS = 28, 4


class Galton(Board):
    """Balls fall through rows of pegs, and heap up in a bell curve."""

    balls = Whole(300, 1, 900, "how many balls fall", rebuilds=True, fills="area")
    damping = Real(0.9, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    gravity = Real(4000, 0, 9000, "downward pull, in pixels a second squared")
    colours = {"ball": ("#f7b955", "#e39a1f")}
    demo = "repeat forever\n wait 3.3s\n reset over 0.7s\n end"

    def build(self) -> None:
        scene = self.add(Scene(gravity=self.gravity * (0.5 + self.height / 800)))
        middle, floor = self.width / 2, self.height - 14
        bins, heaps = int(self.width / PITCH / 2) * 2 - 1, max(self.width // 520, 1)
        scene.add(Solid(middle, floor + 20, size=(self.width + 20, 40), fixed=True))
        for row in range(int(0.42 * self.height / 25)):
            for peg in range(bins - row % 2):
                x = middle + (peg - (bins - 1 - row % 2) / 2) * PITCH
                scene.add(Solid(x, 36 + 25 * row, radius=4.5, fixed=True))
        for wall in range(bins + 1):
            x, tall = middle + (wall - bins / 2) * PITCH, 0.42 * self.height
            scene.add(Solid(x, floor - tall / 2, size=(2, tall), fixed=True))
        # They wait in columns above the picture.
        for index in range(self.balls):
            lane, place = index % (3 * heaps), index // (3 * heaps)
            x = middle + (lane // 3 - (heaps - 1) / 2) * 18 * PITCH + (lane % 3 - 1) * 10
            x += self.random.uniform(-0.9, 0.9)
            scene.add(Solid(x, 10 - 9 * place, radius=RADIUS, friction=0, colour="ball"))
