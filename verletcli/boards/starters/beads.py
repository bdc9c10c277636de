from verletcli.kit import Board, Paint, Scene, Solid, Whole, spread


class Beads(Board):
    """A string of beads; drag any one."""

    beads = Whole(11, 1, 60, "beads on the string", rebuilds=True)
    colours = {"bead": Paint(("#3fd0b8", "#14a08c"), "the beads")}
    demo = """
        repeat forever
          move @middle over 0.6s ease in-out
          down
          move by 70 -210 over 0.7s ease in-out
          up
          wait 2.7s
        end
    """

    def build(self) -> None:
        scene = self.add(Scene())
        left, right, top = 0.15 * self.width, 0.85 * self.width, 0.3 * self.height
        radius = min(17, 0.45 * (right - left) / (self.beads + 1))
        last: Solid | tuple[float, float] = (left, top)
        for index, share in enumerate(spread(0, 1, self.beads + 2)[1:-1]):
            x, y = left + (right - left) * share, top + 500 * share * (1 - share)
            bead = scene.add(Solid(x, y, radius=radius, colour="bead"))
            bead.name = "middle" if index == self.beads // 2 else None
            scene.rope(last, bead)
            last = bead
        scene.rope(last, (right, top))
