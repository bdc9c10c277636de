from collections.abc import Iterator

from verletcli.kit import Board, Circle, Fluid, Line, Scene, Shape, Solid, Water, block, unit_circle

VANE = [(0.64, -0.03), (0.84, -0.03), (0.97, -0.2), (1.01, -0.17), (0.87, 0.03), (0.64, 0.03)]


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    colours = {"wood": "#d4a566", "shade": "#7d5429"}

    def build(self) -> None:
        self.scene = scene = self.add(Scene(walls=(-400, -400, self.width, self.height)))
        self.radius = r = min(0.34 * self.height, 0.4 * self.width)
        x, y = self.hub = self.width / 2, self.height - r - 28
        end, lip = self.lip = x - 0.25 * r, y - r - 26
        scene.add(Solid(end - 400, lip - 54, size=(809, 12), angle=0.15, fixed=True, colour="wood"))
        corners = [(u * c - v * s, u * s + v * c) for c, s in r * unit_circle(14) for u, v in VANE]
        self.wheel = Solid(x, y, corners=corners, density=0.2, colour="wood", name="wheel")
        scene.hinge(scene.add(self.wheel), self.hub)
        self.water = scene.add(Fluid(block((end - 390, lip - 100), (end, lip - 66), 6), spacing=6))
        scene.add(Water(self.height - 24, width=self.width))
        for _ in range(round(2.5 / self.dt)):  # It is already running when the clip starts.
            self.step()

    def step(self) -> None:
        # What reaches the pond goes back to the top of the chute, a little at a time.
        points, (x, y) = self.water.points.copy(), self.lip
        for place, drop in enumerate((points[:, 1] > self.height - 20).nonzero()[0][:4]):
            points[drop] = (x - 350 + 6 * self.random.uniform(), y - 58 - 6 * place)
            self.water.velocities[drop] = (260, 40)
        self.water.points = points
        self.scene.step(self.dt)

    def shapes(self) -> Iterator[Shape]:
        yield Circle(self.hub, 0.95 * self.radius, self.colour["shade"])
        yield from super().shapes()
        yield Circle(self.hub, 0.55 * self.radius, self.colour["background"])
        yield Line(self.hub, self.wheel.outline()[::12], 8, self.colour["wood"])
