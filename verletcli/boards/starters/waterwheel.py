from collections.abc import Iterator

from verletcli.kit import Board, Circle, Fluid, Line, Scene, Shape, Solid, Water, block, unit_circle

VANE = [(0.64, -0.03), (0.84, -0.03), (0.97, -0.2), (1.01, -0.17), (0.87, 0.03), (0.64, 0.03)]


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    colours = {"wood": "#d4a566", "shade": "#7d5429"}

    def build(self) -> None:
        scene = self.add(Scene(walls=(-400, -400, self.width, self.height + 90)))
        self.radius = r = min(0.33 * self.height, 0.36 * self.width)
        x, y = self.hub = self.width / 2, self.height - r - 30
        end, lip = self.lip = x - 0.3 * r, min(y - r - 22, 0.22 * self.height)
        scene.add(Solid(end - 400, lip - 34, size=(805, 12), angle=0.1, fixed=True, colour="wood"))
        corners = [(u * c - v * s, u * s + v * c) for c, s in r * unit_circle(14) for u, v in VANE]
        self.wheel = Solid(x, y, corners=corners, density=0.2, colour="wood", name="wheel")
        scene.hinge(scene.add(self.wheel), self.hub, motor=0, strength=1e8)  # The mill's load.
        stream = block((end - 390, lip - 100), (end, lip - 46), 5)
        self.water = scene.add(Fluid(stream, spacing=5, tension=0.1, viscosity=0.1))
        scene.add(Water(self.height - 34, width=self.width))
        for _ in range(round(2.5 / self.dt)):  # It is already running when the clip starts.
            self.step()

    def step(self) -> None:
        points, (x, y) = self.water.points.copy(), self.lip  # What falls is pumped back up.
        for place, drop in enumerate((points[:, 1] > self.height - 28).nonzero()[0][:6]):
            points[drop] = (-60 + 2 * self.random.uniform(), y - 0.1 * x - 12 - 5 * place)
            self.water.velocities[drop] = (300, 30)
        self.water.points = points
        super().step()

    def shapes(self) -> Iterator[Shape]:
        yield Circle(self.hub, 0.95 * self.radius, self.colour["shade"])
        yield from super().shapes()
        yield Circle(self.hub, 0.55 * self.radius, self.colour["background"])
        yield Line(self.hub, self.wheel.outline()[::12], 8, self.colour["wood"])
