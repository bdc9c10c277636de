from collections.abc import Iterator

from verletcli.kit import Board, Polygon, Real, Scene, Shape, Solid, pairs, spread

BODY = [(-58, 6), (-58, -14), (-40, -18), (-26, -42), (14, -42), (32, -18), (58, -11), (60, 6)]
GLASS = [(-33, -20), (-23, -37), (11, -37), (24, -20)]


class Car(Board):
    """A car on springs jumps off a ramp, and through a wall of crates."""

    speed = Real(18, -30, 30, "how fast the wheels turn, in radians a second", rebuilds=True)
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"paint": ("#f7705f", "#e5533f"), "tyre": ("#66719a", "#3a4158"), "glass": "#c6e6fb"}
    demo = "repeat forever\n wait 2.6s\n reset over 1.4s\n end"

    def build(self) -> None:
        scene = self.add(Scene(gravity=0.6 * self.gravity))
        level, wall, rise = self.height - 56, 0.54 * self.width, spread(0, 1, 12)
        scene.add(Solid(self.width / 2, level + 40, size=(9 * self.width, 80), fixed=True))
        ramp = [*pairs(140 * rise - 200, -56 * rise * rise).tolist(), (-60, 0)]
        scene.add(Solid(wall, level, corners=ramp, fixed=True))
        for index in range(3 * int(0.78 * level / 28)):
            y, wood = level - 14 - 28 * (index // 3), ("#e8bd7d", "#c48f45")[index % 2]
            scene.add(Solid(wall + 29 * (index % 3), y, size=(28, 28), density=0.03, colour=wood))
        car = scene.add(Solid(70, level - 38, corners=BODY, colour="paint", group=1, name="car"))
        self.glass = [car.at(70 + u, level - 38 + v) for u, v in GLASS]
        y, speed = level - 19, self.speed * self.width / 640
        for axle in (34, 108):
            wheel = scene.add(Solid(axle, y, radius=19, colour="tyre", friction=1.5, group=1))
            arm = scene.add(Solid(axle, y, radius=10, density=3, colour="#e6ebf5", group=1))
            scene.hinge(arm, car, at=(71, y - 12), limits=(-0.3, 0.3), colour="transparent")
            scene.spring(arm, car.at(axle, y - 34), stiffness=400_000, damping=9000)
            scene.hinge(wheel, arm, motor=speed, strength=4e7)
            car.vx = arm.vx = wheel.vx = 19 * speed  # It is already rolling when the clip starts.

    def shapes(self) -> Iterator[Shape]:
        yield from super().shapes()
        yield Polygon([corner.place() for corner in self.glass], self.colour["glass"])
