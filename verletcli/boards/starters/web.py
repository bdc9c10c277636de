import numpy as np

from verletcli.kit import Board, Mesh, Scene, Whole, spread, unit_circle


class Web(Board):
    """A spider's web in a breeze. Pluck it, or pull until it tears."""

    spokes = Whole(14, 5, 30, "threads from the middle", rebuilds=True)
    rings = Whole(9, 2, 20, "threads round it", rebuilds=True)
    demo = """
        repeat forever
          move 350 215 over 0.3s ease out
          down
          move by 70 50 over 0.5s ease out
          up
          move 250 160 over 1s ease in-out
          down
          move by -75 -40 over 0.5s ease out
          up
          wait 1.7s
        end
    """

    def build(self) -> None:
        scene = self.add(Scene(gravity=self.gravity / 5, wind=(25, 0)))
        radii = np.append(spread(0.08, 0.74, self.rings), 1)[:, None, None]
        places = radii * unit_circle(self.spokes) * (290, 190) + (self.width / 2, self.height / 2)
        web = scene.add(Mesh(places.reshape(-1, 2), thickness=1.4, colour="ink", tear=4, passes=2))
        number = np.arange(places.size // 2).reshape(-1, self.spokes)
        web.give = 0.3
        for a, b in ((number[:-1], number[1:]), (number[:-1], np.roll(number[:-1], 1, axis=1))):
            web.link(a, b, band=(0, 0.8), stiffness=0.3)
        web.pin(number[-1])
