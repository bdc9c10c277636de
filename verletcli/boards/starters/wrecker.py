from collections.abc import Iterator

from verletcli.kit import Board, Line, Real, Scene, Shape, Solid, Whole, chain, pairs, spread


class Wrecker(Board):
    """A ball on a chain, and a tower in its way."""

    floors = Whole(8, 1, 24, "boxes in each column", rebuilds=True, fills="height")
    columns = Whole(4, 1, 12, "columns in the tower", rebuilds=True, fills="width")
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"ball": ("#aab4cc", "#4b5470"), "crane": ("#f0ab35", "#d98f14")}
    demo = "repeat forever\n wait 3s\n reset over 1s\n end"

    def build(self) -> None:
        scene = self.add(Scene(gravity=1.5 * self.gravity))
        floor, side = self.height - 30, 34 * self.unit
        scene.add(Solid(self.width / 2, floor + 30, size=(5 * self.width, 60), fixed=True))
        for row in range(self.floors):
            for column in range(self.columns):
                x = 0.44 * self.width + (side + 1) * column
                scene.add(Solid(x, floor - side * (row + 0.5), size=(side, side)))
        length = min(0.31 * self.width, 0.5 * self.height)
        x, y = self.hook = 0.44 * self.width - 0.06 * length, max(floor - 2.7 * length, 44)
        heft = max(9, 9 * self.columns - 27)  # A wider tower takes a heavier ball.
        links = chain((x, y), (x - length, y + 50), 16, mass=4 * heft, thickness=4, colour="ball")
        scene.add(links).pin(0)
        ball = Solid(x - length - side, y + 58, radius=side, density=heft, name="ball")
        ball.colour = "ball"
        scene.hinge(links.at(-1), scene.add(ball))

    def shapes(self) -> Iterator[Shape]:
        """The crane's jib is only drawn, so nothing can hit it."""
        x, y = self.hook
        lower = pairs(x - spread(0, 960, 31), y)
        upper = lower - (16, 24)
        yield Line((lower[:-1], lower[1:]), (upper[:-1], upper[:-1]), 3, self.colour["crane"])
        yield Line((lower[0], upper[0]), (lower[-1], upper[-1]), 5, self.colour["crane"])
        yield from super().shapes()
