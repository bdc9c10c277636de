from collections.abc import Iterator

import numpy as np

from verletcli.kit import Board, Circle, Line, Mesh, Scene, Shape, Whole, spread, unit_circle

LEGS = np.array([(12, -22, 9, -38), (21, -12, 31, -25), (22, 4, 33, 17), (17, 18, 16, 38)])


class Web(Board):
    """A spider's web. Pluck it, or pull until it tears."""

    spokes = Whole(14, 5, 40, "threads from the middle", rebuilds=True)
    rings = Whole(9, 2, 30, "threads round it", rebuilds=True)
    colours = {"spider": "#f0604d", "dew": ("#7cc4ff", "#2f86d6"), "silk": ("#8f9bbd", "#7d859e")}

    def build(self) -> None:
        scene, x, y = self.add(Scene(gravity=self.gravity / 9)), self.width / 2, self.height / 2
        out = unit_circle(self.spokes)  # The last ring of points is pinned at the field's edge.
        spiral = spread(0.05, 0.92, self.rings * self.spokes).reshape(-1, self.spokes, 1) * out
        edge = out / np.abs(out / (x + 9, y + 9)).max(axis=1, keepdims=True)
        places = np.vstack((spiral * (min(x, 1.5 * y), min(y, 1.5 * x)), [edge])) + np.array((x, y))
        web = Mesh(places.reshape(-1, 2), thickness=1.4, colour="silk", tear=14, passes=2, give=1)
        number = np.arange(places.size // 2)
        web.link(number[: -self.spokes], number[self.spokes :], band=(0, 0.9), stiffness=0.4)
        web.link(number[: -self.spokes - 1], number[1 : -self.spokes], band=(0, 0.9), stiffness=0.1)
        web.pin(number[-self.spokes :])
        self.web = scene.add(web)
        pluck = "move {:.0f} {:.0f} over {}s\n down\n move by {} over 0.5s ease out\n up\n".format
        away, back = pluck(x + 60, y + 20, 0.1, "130 90"), pluck(x - 60, y - 30, 1.4, "-140 -80")
        self.demo = f"repeat forever\n{away}{back} move {x + 60:.0f} {y + 20:.0f} over 1.5s\n end"

    def shapes(self) -> Iterator[Shape]:
        yield from super().shapes()
        yield Circle(self.web.points[3 * self.spokes : -self.spokes : 3], 3, self.colour["dew"])
        hub = (self.web.points[0] + self.web.points[self.spokes // 2]) / 2
        knees, feet = np.hsplit(np.vstack((LEGS, LEGS * (-1, 1, -1, 1))) + np.tile(hub, 2), 2)
        feet -= (0.03 * self.web.velocities[: self.spokes].repeat(8, 0)[:: self.spokes]).clip(-9, 9)
        yield Line((knees, knees), (feet, knees * 0 + hub), 3, self.colour["spider"])
        yield Circle(np.add(hub, [(0, 9), (0, -9)]), (13, 8), self.colour["spider"])
