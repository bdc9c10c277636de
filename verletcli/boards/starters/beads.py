from verletcli.kit import Board, Paint, Real, Scene, Solid, Whole, sin, spread


class Beads(Board):
    """A string of beads; drag any one."""

    beads = Whole(11, 1, 60, "beads on the string", rebuilds=True, fills="width")
    damping = Real(0.975, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"bead": Paint(("#3fd0b8", "#14a08c"), "the beads")}
    demo = """
        repeat forever
          move @middle over 1.2s ease in-out
          down
          move by 0 -240 over 0.8s ease in-out
          up
          move by 60 0 over 1.2s ease out
          reset over 0.8s
        end
    """

    def build(self) -> None:
        scene = self.add(Scene())
        left, span, level = 0.08 * self.width, 0.84 * self.width, 0.4 * self.height
        radius = min(22, 0.45 * span / (self.beads + 1))
        last = scene.add(Solid(left, level, radius=9, fixed=True))
        for index, share in enumerate(spread(0, 1, self.beads + 2)[1:-1]):
            # They start as a wave, which then falls.
            y = level + 0.26 * self.height * sin(6.283 * share)
            bead = scene.add(Solid(left + span * share, y, radius=radius, colour="bead"))
            bead.name = "middle" if index == self.beads // 2 else None
            scene.rope(last, bead)
            last = bead
        scene.rope(last, scene.add(Solid(left + span, level, radius=9, fixed=True)))
