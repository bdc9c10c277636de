"""Shaped text from each pinned font, small and large, and as solids."""

from verletcli.kit import Board, Glyphs, Label, Scene, letters


class Words(Board):
    def build(self):
        scene = self.add(Scene(walls=(0, 0, self.width, self.height), damping=0.99))
        for letter in letters("Жθ8 שָׁ لا कि", (320, 290), 80, "centre"):
            scene.add(letter.solid(angle=0.2))

    def shapes(self):
        yield Label("Δv ≈ √2 ℏω שלום مرحبا नमस्ते", (320, 30), 26, self.colour["ink"], "centre")
        yield Label("Я سلام", (320, 130), 110, "gold", "centre")
        yield Glyphs("aθЖ", [(40, 90), (80, 130), (40, 170)], 40, "tomato", angles=[0, 0.5, 2])
        yield from super().shapes()
