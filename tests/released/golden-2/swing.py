from verletcli.kit import Board, Scene, Solid


class Swing(Board):
    """A ball on a rod."""

    def build(self):
        scene = self.add(Scene())
        scene.rod((320, 60), scene.add(Solid(520, 100, radius=30, name="ball")))
