from verletcli.kit import Board, Scene, Solid, Whole, chain


class Hammock(Board):
    """A slack rope catches a shower of balls; pull it, or toss one."""

    balls = Whole(70, 1, 200, "balls in the shower", rebuilds=True, fills="width")

    def build(self) -> None:
        scene = self.add(Scene())
        left, span, top = 0.1 * self.width, 0.8 * self.width, 0.4 * self.height
        sag = min(0.44 * self.height, 0.7 * span)
        for post in (left - 8, left + span + 8):
            scene.add(Solid(post, top + self.height / 2 - 14, size=(16, self.height), fixed=True))
        # About the length of a curve that sags this far.
        slack = (1 + 5.5 * sag * sag / (span * span)) / (1 + 2 * sag * sag / (span * span))
        rope = chain((left, top), (left + span, top), 30, slack=slack, mass=150, thickness=7)
        scene.add(rope).pin(0, -1)
        across = int(span / 52)
        for index in range(self.balls):
            x = self.width / 2 + (index % across - (across - 1) / 2) * 34
            y = top - index // across * 62 - index % across * 23 % 62 - self.random.uniform(0, 32)
            scene.add(Solid(x + self.random.uniform(-3, 3), y, radius=self.random.uniform(10, 14)))
        self.demo = f"""
            repeat forever
              move {self.width / 2:.0f} {top + sag + 12:.0f} over 1.4s
              down
              move by 0 {-0.85 * sag:.0f} over 0.3s ease in-out
              up
              wait 1.3s
              reset over 1s
            end
        """
