from verletcli.kit import Board, Label, Scene, Solid, Sprite


class Sign(Board):
    """A swinging sign, drawn with the two shapes that no built-in board uses."""

    def build(self):
        scene = self.add(Scene(damping=0.99))
        self.sign = scene.add(Solid(400, 200, size=(150, 110)))
        scene.rod((320, 70), self.sign.at(350, 145))

    def shapes(self):
        yield from super().shapes()
        yield Sprite(
            "../../examples/logo.png", (self.sign.x, self.sign.y), (96, 96), self.sign.angle
        )
        yield Label("Mind the sign", (320, 36), 24, self.colour["ink"], "centre")
