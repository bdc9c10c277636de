"""A board to start from. Try: verletcli render template.py --set beads=7"""

from collections.abc import Iterator

from verletcli.kit import Board, Circle, Paint, Shape, Stroke, Whole, chain, shade


class Template(Board):
    """A string of beads; drag any one."""

    beads = Whole(11, 1, 60, "beads on the string", rebuilds=True)
    colours = {
        "bead": Paint("#3fd0b8", "the beads"),
    }
    demo = """
        repeat forever
          move @middle over 1s ease in-out
          down
          move by 90 -190 over 0.8s ease in-out
          up
          wait 2.2s
        end
    """

    def build(self) -> None:
        left, right = (self.width * 0.15, self.height * 0.3), (self.width * 0.85, self.height * 0.3)
        self.string = self.add(chain(left, right, self.beads + 2, slack=1.25))
        self.string.pin(0, -1)

    def step(self) -> None:
        if self.reduced_motion:
            self.string.follow()
        else:
            self.string.step(self.dt, gravity=self.gravity, damping=self.damping, passes=8)

    def handles(self) -> dict[str, tuple[float, float]]:
        return {"middle": self.string.points[(self.beads + 1) // 2]}

    def stats(self) -> dict[str, float]:
        return {"lowest": self.string.points[:, 1].max()}

    def shapes(self) -> Iterator[Shape]:
        points, bead = self.string.points, self.colour["bead"]
        yield Stroke(points, 2.5, self.colour["ink"])
        yield Circle(points[[0, -1]], 8, self.colour["fixture"])
        yield Circle(points[1:-1], 15, bead)
        yield Circle(points[1:-1] - 5, 4, shade(bead, 0.6))
