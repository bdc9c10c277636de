from verletcli.kit import Board, Real, Scene, Solid, Whole, mix


class Galton(Board):
    """Balls fall through rows of pegs, and heap up in a bell curve."""

    balls = Whole(340, 1, 900, "how many balls fall", rebuilds=True, fills="width")
    damping = Real(0.9, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    gravity = Real(4400, 0, 9000, "downward pull, in pixels a second squared")
    colours = {"ball": ("#f7b955", "#e39a1f"), "late": ("#f2649b", "#e0447f")}
    demo = "repeat forever\n wait 3.3s\n reset over 0.7s\n end"

    def build(self) -> None:
        u = 0.4 + 0.6 * self.height / 400
        scene = self.add(Scene(gravity=self.gravity * self.height / 400))
        middle, floor, pitch = self.width / 2, self.height - 14, 33 * u
        bins, heaps = int(self.width / pitch / 2) * 2 + 1, max(int(self.width / u / 500), 1)
        scene.add(Solid(middle, floor + 20, size=(self.width + 2 * pitch, 40), fixed=True))
        for row in range(int(0.36 * self.height / 27 / u)):
            for peg in range(bins - row % 2):
                x = middle + (peg - (bins - 1 - row % 2) / 2) * pitch
                scene.add(Solid(x, (36 + 27 * row) * u, radius=4.5 * u, fixed=True))
        for wall in range(bins + 1):
            x, tall = middle + (wall - bins / 2) * pitch, 0.54 * self.height
            scene.add(Solid(x, floor - tall / 2, size=(2, tall), fixed=True))
        # They wait in columns above the picture.
        for index in range(self.balls):
            lane, place = index % (3 * heaps), index // (3 * heaps)
            x = middle + (lane // 3 - (heaps - 1) / 2) * 15 * pitch + (lane % 3 - 1) * 11 * u
            x += self.random.uniform(-0.5, 0.5)
            paint = mix(self.colour["ball"], self.colour["late"], index * 8 // self.balls / 7)
            scene.add(Solid(x, (12 - 10 * place) * u, radius=4.8 * u, friction=0, colour=paint))
