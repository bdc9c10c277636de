from verletcli.kit import Board, Fluid, Scene, Solid, block


class Oil(Board):
    """A dam of water breaks into a pool of oil, on which a block floats."""

    colours = {"oil": "#e0a030", "block": "#ff6b5e"}

    def build(self) -> None:
        scene = self.add(Scene(walls=(0, 0, self.width, self.height)))
        scene.add(Fluid(block((0, 150), (200, self.height), 8), spacing=8))
        oil = block((200, 336), (self.width, self.height), 8)
        scene.add(Fluid(oil, spacing=8, density=0.8, colour="oil"))
        scene.add(Solid(460, 320, size=(70, 30), density=0.4, colour="block"))
