from verletcli.kit import Board, Fluid, Real, Scene, Solid, block, unit_circle

HUB = (345, 235)
# One paddle with a lip, as seen on the right of the hub.
PADDLE = [(20, -3), (98, -3), (112, 22), (107, 25), (94, 3), (20, 3)]


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    damping = Real(0.995, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"wood": ("#d4a566", "#b57f36")}

    def build(self) -> None:
        scene = self.add(Scene(walls=(0, -400, self.width, self.height)))
        chute = [(-10, 40), (255, 92), (255, 104), (-10, 52)]
        scene.add(Solid(0, 0, corners=chute, fixed=True))
        scene.add(
            Solid(
                HUB[0],
                HUB[1] + 90,
                corners=[(-8, -90), (8, -90), (34, 80), (-34, 80)],
                fixed=True,
                group=1,
            )
        )
        outline = [
            (x * c - y * s, x * s + y * c) for c, s in unit_circle(8).tolist() for x, y in PADDLE
        ]
        wheel = scene.add(Solid(*HUB, corners=outline, colour="wood", name="wheel", group=1))
        scene.hinge(wheel, HUB)
        self.water = scene.add(Fluid(block((0, -90), (110, 40), 5), spacing=5))

    def step(self) -> None:
        # What reaches the floor goes back to the top, a little at a time.
        points = self.water.points.copy()
        for place, drop in enumerate((points[:, 1] > self.height - 8).nonzero()[0][:4]):
            points[drop] = (8 + 9 * place + self.random.uniform(0, 6), -10)
        self.water.points = points
        super().step()
