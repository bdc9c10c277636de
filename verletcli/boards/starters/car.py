from collections.abc import Iterator

from verletcli.kit import Board, Polygon, Real, Scene, Shape, Solid, pairs, sin, spread

BODY = [(-58, 6), (-58, -14), (-40, -18), (-26, -42), (14, -42), (32, -18), (58, -11), (60, 6)]
GLASS = [(-33, -20), (-23, -37), (11, -37), (24, -20)]


class Car(Board):
    """A car on springs drives over hills and through a wall of crates."""

    speed = Real(19, -30, 30, "how fast the wheels turn, in radians a second", rebuilds=True)
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"paint": ("#f7705f", "#e5533f"), "tyre": ("#66719a", "#3a4158"), "glass": "#c6e6fb"}
    demo = "repeat forever\n wait 3s\n reset over 1s\n end"

    def build(self) -> None:
        scene = self.add(Scene(walls=(0, -400, self.width, self.height)))
        level, wall, x = self.height - 56, 0.62 * self.width, spread(-9, self.width + 9, 90)
        hills = sin((x - 130) / (wall - 170) * 3.1416 * (self.width // 500))
        road = pairs(x, level - 44 * hills * hills * (x > 130) * (x < wall - 40)).tolist()
        road += [(x[-1], self.height + 9), (x[0], self.height + 9)]
        scene.add(Solid(0, 0, corners=road, fixed=True))
        for index in range(3 * int(0.78 * level / 28)):
            y = level - 14 - 28 * (index // 3)
            scene.add(Solid(wall + 29 * (index % 3), y, size=(28, 28), density=0.05))
        car = scene.add(Solid(70, level - 38, corners=BODY, colour="paint", group=1, name="car"))
        self.glass = [car.at(70 + u, level - 38 + v) for u, v in GLASS]
        y, speed = level - 19, self.speed * self.width / 640
        for axle in (34, 108):
            wheel = scene.add(Solid(axle, y, radius=19, colour="tyre", friction=1.5, group=1))
            arm = scene.add(Solid(axle, y, radius=10, density=3, colour="#e6ebf5", group=1))
            scene.hinge(arm, car, at=(71, y - 12), limits=(-0.3, 0.3), colour="transparent")
            scene.spring(arm, car.at(axle, y - 34), stiffness=400_000, damping=9000)
            scene.hinge(wheel, arm, motor=speed, strength=4e7)

    def shapes(self) -> Iterator[Shape]:
        yield from super().shapes()
        yield Polygon([corner.place() for corner in self.glass], self.colour["glass"])
