"""Uses every documented part of a mesh."""

from verletcli.kit import Board, Circle, Mesh, Stroke, chain, grid, ring, sin


class Sheet(Board):
    """A sheet that tears, a hoop in a box, and a weighted flail in a draught."""

    demo = """
        move @hem
        down
        move by 160 150 over 0.1s
        wait 0.3s
        up
        move @hoop
        move by 7 -9
        down
        move by -90 -120 over 0.3s ease in
        up
    """

    def build(self):
        self.sheet = self.add(grid((40, 30), (300, 200), 21, 14, across=(0.5, 1), down=(0.9, 1)))
        self.sheet.pin(list(range(21)))
        self.hoop = self.add(ring((480, 250), 50, 12))
        self.hoop.link(list(range(6)), list(range(6, 12)), stiffness=0.3)
        self.hoop.velocities = (60, -40)
        self.flail = self.add(chain((400, 20), (560, 40), 9, slack=1.1, mass=2))
        self.flail.pin(0)
        self.star = self.add(Mesh([(600, 60), (620, 90), (580, 90), (600, 80)], mass=[1, 2, 3, 4]))
        self.star.link([0, 1, 2, 3, 3, 3], [1, 2, 0, 0, 1, 2], length=25, band=(0.8, 1.2))

    def step(self):
        if self.reduced_motion:
            self.sheet.follow(passes=2, tear=2.5)
            self.hoop.follow(constrain=self.box)
            return
        fall = {"gravity": self.gravity, "damping": self.damping}
        self.sheet.step(self.dt, **fall, substeps=2, tear=2.5, push=(sin(self.time * 5) * 200, 0))
        self.hoop.step(self.dt, **fall, passes=5, constrain=self.box)
        self.flail.step(self.dt, **fall, substeps=3, push=lambda: (480 - self.flail.points) * 2)
        self.star.step(self.dt, gravity=20)

    def box(self):
        self.hoop.confine(0, 0, self.width, 330, margin=3, friction=0.5)

    def handles(self):
        return {"hem": self.sheet.points[-1, 10], "hoop": self.hoop.points[9]}

    def stats(self):
        return {"torn": self.sheet.torn}

    def shapes(self):
        yield Circle(self.sheet.points, 4, self.colour["ink"])
        yield Stroke(self.hoop.points, 8, "teal", closed=True)
        yield Stroke(self.flail.points, 8, "orange")
