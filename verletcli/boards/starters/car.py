from verletcli.kit import Board, Real, Scene, Solid, pairs, sin, spread

BODY = [(-58, 6), (-58, -14), (-40, -18), (-26, -40), (14, -40), (32, -18), (58, -11), (60, 6)]


class Car(Board):
    """A car on springs drives over hills and through a wall of crates."""

    speed = Real(9, -20, 20, "how fast the wheels turn, in radians a second")
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        scene = self.add(Scene())
        x = spread(-200, self.width + 400, 63)
        hills = pairs(x, 320 - 17 * sin(x / 46 - 2) * (x > 92) * (x < 381))
        land = [*hills.tolist(), (x[-1], 500), (x[0], 500)]
        scene.add(Solid(0, 0, corners=land, fixed=True, friction=1))
        for index in range(10):
            scene.add(
                Solid(470 + 25 * (index % 2), 308 - 24 * (index // 2), size=(24, 24), density=0.15)
            )
        body = scene.add(Solid(40, 285, corners=BODY, colour="coral", group=1, name="car"))
        self.motors = []
        for axle in (4, 78):
            wheel = scene.add(Solid(axle, 302, radius=17, colour="ink", friction=1, group=1))
            arm = scene.add(Solid(axle, 302, radius=6, density=8, group=1))
            scene.hinge(arm, body, at=(41, 288), limits=(-0.3, 0.3))
            scene.spring(arm, body.at(axle, 262), stiffness=400_000, damping=9000)
            self.motors.append(scene.hinge(wheel, arm, motor=self.speed, strength=6e7))

    def step(self) -> None:
        for hinge in self.motors:
            hinge.motor = self.speed
        super().step()
