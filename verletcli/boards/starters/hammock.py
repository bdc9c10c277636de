from verletcli.kit import Board, Scene, Solid, Whole, chain

POINTS = 30


class Hammock(Board):
    """A slack rope catches a shower of balls; pull it or toss one."""

    balls = Whole(70, 1, 100, "balls in the shower", rebuilds=True)
    demo = """
        wait 2.2s
        move 320 320 over 0.3s ease out
        down
        move by 0 -70 over 0.15s ease out
        up
        move by 60 90 over 0.6s ease out
    """

    def build(self) -> None:
        scene = self.add(Scene())
        left, right, top = 80, self.width - 80, 150
        for post in (left - 8, right + 8):
            scene.add(Solid(post, top + 125, size=(16, 290), fixed=True, group=1))
        rope = scene.add(chain((left, top), (right, top), POINTS, slack=1.27, mass=60, thickness=7))
        rope.group = 1
        rope.pin(0, -1)
        for index in range(self.balls):
            x = self.width / 2 + (index % 9 - 4) * 30 + self.random.uniform(-3, 3)
            scene.add(Solid(x, 130 - 7 * index, radius=self.random.uniform(9, 13)))
