from collections.abc import Iterator

import numpy as np

from verletcli.kit import Board, Line, Real, Scene, Shape, Solid, cos, curve, mix, sin, spread


class Pendulum(Board):
    """Double pendulums that start almost alike. Each tip leaves a trail."""

    angle = Real(2.3, -3.14, 3.14, "how far up they start, in radians", rebuilds=True)
    damping = Real(1, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"tip": ("#f2649b", "#e0447f")}
    demo = "repeat forever\n wait 3.3s\n reset over 0.7s\n end"

    def build(self) -> None:
        self.scene, field = self.add(Scene(gravity=2 * self.gravity)), (self.width, self.height)
        count = int(max(field) / min(field) + 0.25)
        side = min(min(field), max(field) / count)
        for n in range(count):
            along = np.where(np.array(field) == max(field), (n + 0.5) / count, 0.5) * field
            arm = 0.22 * side * np.array((sin(self.angle + n / 50), cos(self.angle + n / 50)))
            elbow = self.scene.add(Solid(*along + arm, radius=side / 26, group=1))
            tip = self.scene.add(Solid(*along + 2 * arm, radius=side / 26, group=1, colour="tip"))
            self.scene.rod(along, elbow)
            self.scene.rod(elbow, tip)
        self.trails = [self.scene.positions()[1::2]] * 2

    def step(self) -> None:
        super().step()
        self.trails = [*self.trails[-int(3.4 / self.dt) :], self.scene.positions()[1::2]]

    def shapes(self) -> Iterator[Shape]:
        away = np.abs(self.trails - self.scene.positions()[1::2]).max(axis=(1, 2))
        trails = np.array(self.trails[: away.argmin() + 2])  # A rewind takes the trail back in.
        fresh = spread(0, 1, 3 * len(trails))
        tones = [mix(self.colour["background"], self.colour["tip"], n // 0.1 / 9) for n in fresh]
        for trail in curve(trails, len(fresh) + 1).swapaxes(0, 1):
            yield Line(trail[:-1], trail[1:], 1 + 4 * fresh, tones)
        yield from super().shapes()
