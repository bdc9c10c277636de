from verletcli.kit import Board, Real, Scene, Solid, Whole, cos, sin

RADIUS, LENGTH, TOP = 27, 225, 66


class Cradle(Board):
    """Newton's cradle; drag a ball aside and let it go."""

    balls = Whole(5, 2, 9, "balls in the row", rebuilds=True)
    lifted = Whole(1, 0, 4, "how many start lifted", rebuilds=True)
    gravity = Real(2200, 0, 5000, "downward pull, in pixels a second squared")
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    def build(self) -> None:
        scene, middle = self.add(Scene()), self.width / 2
        scene.add(Solid(middle, TOP, size=(2 * RADIUS * (self.balls + 1), 18), fixed=True))
        for index in range(self.balls):
            hook = middle + (2 * index + 1 - self.balls) * RADIUS
            swing = -0.75 if index < self.lifted else 0.0
            x, y = hook + LENGTH * sin(swing), TOP + LENGTH * cos(swing)
            ball = scene.add(Solid(x, y, radius=RADIUS, restitution=1, name=f"ball-{index + 1}"))
            scene.rod((hook, TOP), ball)
