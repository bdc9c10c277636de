from verletcli.kit import Board, Real, Scene, Solid, Whole, cos, sin


class Cradle(Board):
    """Newton's cradle; drag a ball aside and let it go."""

    balls = Whole(5, 2, 20, "balls in the row", rebuilds=True, fills="width")
    lifted = Whole(1, 0, 4, "how many start lifted", rebuilds=True, fills="width")
    gravity = Real(2600, 0, 5000, "downward pull on rods of the usual length", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        top, length = 0.16 * self.height, 0.63 * self.height
        radius = min(0.08 * self.height, 0.25 * self.width / self.balls)
        room = self.width / 2 - (self.balls + 0.4) * radius
        # Gravity grows with the rods, so that a swing takes two seconds in any field.
        lift = min(0.55, room / length)
        scene = self.add(Scene(gravity=self.gravity * length / 253.6 * (0.963 + lift * lift / 8)))
        middle, beam = self.width / 2, 2 * radius * (self.balls + 1)
        scene.add(Solid(middle, top, size=(beam, 18), fixed=True))
        for index in range(self.balls):
            hook = middle + (2 * index + 1 - self.balls) * radius
            swing = -lift if index < self.lifted else 0.0
            x, y = hook + length * sin(swing), top + length * cos(swing)
            ball = scene.add(Solid(x, y, radius=radius, restitution=1, name=f"ball-{index + 1}"))
            scene.rod((hook, top), ball)
