from verletcli.kit import Board, Real, Scene, Solid, Whole, chain


class Wrecker(Board):
    """A ball on a chain, and a tower in its way."""

    floors = Whole(8, 1, 10, "boxes in each column of the tower", rebuilds=True)
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        scene = self.add(Scene(walls=(0, -400, self.width, self.height)))
        floor = self.height - 30
        scene.add(Solid(self.width / 2, floor + 30, size=(self.width + 20, 60), fixed=True))
        for row in range(self.floors):
            for x in (380, 411):
                scene.add(Solid(x, floor - 15 - 30 * row, size=(30, 30)))
        links = scene.add(chain((300, 30), (74, 50), 16, mass=40, thickness=6))
        links.pin(0)
        ball = scene.add(Solid(46, 52, radius=28, density=6, colour="coral", name="ball"))
        scene.hinge(links.at(-1), ball)
