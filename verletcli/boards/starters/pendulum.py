from collections.abc import Iterator

import numpy as np

from verletcli.kit import Board, Line, Real, Scene, Shape, Solid, cos, curve, mix, sin, spread


class Pendulum(Board):
    """Double pendulums start almost alike, and soon part. Each tip leaves a trail."""

    angle = Real(2.5, -3.14, 3.14, "how far up they start, in radians", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"tip": ("#f2649b", "#e0447f"), "end": ("#ffd166", "#e39a1f")}
    demo = "repeat forever\n wait 3.3s\n reset over 0.7s\n end"

    def build(self) -> None:
        self.scene, field = self.add(Scene(gravity=2.6 * self.gravity)), (self.width, self.height)
        count = int(max(field) / min(field) + 0.25)
        side = min(min(field), max(field) / count)
        self.paints = [mix(self.colour["tip"], self.colour["end"], n / 5) for n in range(6)] * count
        for n, paint in enumerate(self.paints):
            along = np.where(np.array(field) == max(field), (n // 6 + 0.5) / count, 0.5) * field
            arm = 0.225 * side * np.array((sin(self.angle + n / 40), cos(self.angle + n / 40)))
            elbow = self.scene.add(Solid(*along + arm, radius=side / 70, group=1, colour="fixture"))
            tip = Solid(*along + 2 * arm, radius=side / 35, density=0.25, group=1, colour=paint)
            self.scene.rod(along, elbow, colour="fixture")
            self.scene.rod(elbow, self.scene.add(tip), colour="fixture")
        self.trails = [self.scene.positions()[1::2]] * 2

    def step(self) -> None:
        super().step()
        self.trails = [*self.trails[-int(3.4 / self.dt) :], self.scene.positions()[1::2]]

    def shapes(self) -> Iterator[Shape]:
        away = np.abs(self.trails - self.scene.positions()[1::2]).max(axis=(1, 2))
        trails = np.array(self.trails[: away.argmin() + 2][-60:])  # A rewind takes them back in.
        for trail, paint in zip(curve(trails, 180).swapaxes(0, 1), self.paints, strict=True):
            yield Line(trail[:-1], trail[1:], spread(0, 3.5, 179), paint)
        yield from super().shapes()
