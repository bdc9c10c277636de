from collections.abc import Iterator

import numpy as np

from verletcli.kit import Board, Line, Real, Scene, Shape, Solid, cos, curve, mix, sin, spread


class Pendulum(Board):
    """A double pendulum, whose tip leaves a trail."""

    angle = Real(2.3, -3.14, 3.14, "how far up it starts, in radians", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"tip": ("#f2649b", "#e0447f")}

    def build(self) -> None:
        scene, x, y = self.add(Scene()), self.width / 2, self.height * 0.47
        dx, dy = 92 * sin(self.angle), 92 * cos(self.angle)
        elbow = scene.add(Solid(x + dx, y + dy, radius=15, group=1, name="elbow"))
        self.tip = Solid(x + 2 * dx, y + 2 * dy, radius=15, group=1, colour="tip", name="tip")
        scene.rod((x, y), elbow)
        scene.rod(elbow, scene.add(self.tip))
        self.trail = [(self.tip.x, self.tip.y)] * 2

    def step(self) -> None:
        super().step()
        self.trail = [*self.trail[-int(2.5 / self.dt) :], (self.tip.x, self.tip.y)]

    def shapes(self) -> Iterator[Shape]:
        trail = curve(np.array(self.trail), 4 * len(self.trail))
        fresh = spread(0, 1, len(trail) - 1)
        paper, ink = self.colour["background"], self.colour["tip"]
        tones = [mix(paper, ink, round(share * 12) / 12) for share in fresh]
        yield Line(trail[:-1], trail[1:], 1 + 3.5 * fresh, tones)
        yield from super().shapes()
