from collections.abc import Iterator

from verletcli.kit import Board, Circle, Fluid, Line, Scene, Shape, Solid, block, unit_circle

VANE = [(0.64, -0.03), (0.84, -0.03), (0.97, -0.2), (1.01, -0.17), (0.87, 0.03), (0.64, 0.03)]


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    colours = {"wood": "#d4a566", "shade": "#7d5429", "stand": "#a06c35"}

    def build(self) -> None:
        scene = self.add(Scene(walls=(-150, -400, self.width + 20, self.height + 14)))
        self.radius = r = min(0.29 * self.height, 0.36 * self.width)
        x, y = self.hub = self.width / 2, self.height - r - 48
        end, lip = self.lip = x - 0.65 * r * y / self.width - 8, min(y - r - 22, 0.22 * self.height)
        scene.add(Solid(end - 400, lip - 34, size=(805, 12), angle=0.1, fixed=True, colour="wood"))
        corners = [(u * c - v * s, u * s + v * c) for c, s in r * unit_circle(14) for u, v in VANE]
        self.wheel = Solid(x, y, corners=corners, density=0.2, colour="wood", name="wheel")
        scene.hinge(scene.add(self.wheel), self.hub, motor=0, strength=4e7)  # The mill's load.
        pool = block((-150, self.height - 38), (self.width + 20, self.height + 14), 5)
        self.water = scene.add(Fluid(pool, spacing=5, tension=0.3, viscosity=0.4))
        for _ in range(round((2 + x / 250) / self.dt)):  # It is running when the clip starts.
            self.step()

    def step(self) -> None:
        points, (x, y), pumped = self.water.points.copy(), self.lip, 0 if self.reduced_motion else 3
        for place, drop in enumerate(points[:, 1].argsort(kind="stable")[len(points) - pumped :]):
            points[drop] = (-140 + 2 * self.random.uniform(), y - 0.1 * x - 20 - 5 * place)
            self.water.velocities[drop] = (300, 30)
        self.water.points = points  # The deepest drops go back up to the chute.
        super().step()

    def shapes(self) -> Iterator[Shape]:
        yield Circle(self.hub, 0.95 * self.radius, self.colour["shade"])
        yield from super().shapes()
        yield Circle(self.hub, 0.55 * self.radius, self.colour["background"])
        yield Line(self.hub, self.wheel.outline()[::12], 8, self.colour["wood"])
        yield Line(self.hub, unit_circle(10)[2:4] * 999 + self.hub, 14, self.colour["stand"])
