import numpy as np

from verletcli.kit import Board, Mesh, Scene, Whole, spread, unit_circle


class Web(Board):
    """A spider's web. Pluck it, or pull until it tears."""

    spokes = Whole(16, 5, 40, "threads from the middle", rebuilds=True)
    rings = Whole(11, 2, 30, "threads round it", rebuilds=True)

    def build(self) -> None:
        scene, x, y = self.add(Scene(gravity=self.gravity / 9)), self.width / 2, self.height / 2
        # The spiral is round, and the last ring of points is pinned at the field's edge.
        out = unit_circle(self.spokes)
        spiral = spread(0.1, 0.92, self.rings * self.spokes).reshape(-1, self.spokes, 1) * out
        edge = out / np.abs(out / (x + 9, y + 9)).max(axis=1, keepdims=True)
        places = np.vstack((spiral * (min(x, 1.5 * y), min(y, 1.5 * x)), [edge])) + np.array((x, y))
        web = Mesh(places.reshape(-1, 2), thickness=1.4, colour="ink", tear=9, passes=2, give=1)
        number = np.arange(places.size // 2)
        web.link(number[: -self.spokes], number[self.spokes :], band=(0, 0.9), stiffness=0.4)
        web.link(number[: -self.spokes - 1], number[1 : -self.spokes], band=(0, 0.9), stiffness=0.1)
        scene.add(web).pin(number[-self.spokes :])
        self.demo = f"""
            repeat forever
              move {x + 0.3 * y:.0f} {y + 20:.0f} over 0.15s ease out
              down
              move by 70 55 over 0.5s ease out
              up
              move {x - 0.3 * y:.0f} {y - 30:.0f} over 1s ease in-out
              down
              move by -80 -50 over 0.5s ease out
              up
              move {x + 0.3 * y:.0f} {y + 20:.0f} over 1.85s ease in-out
            end
        """
