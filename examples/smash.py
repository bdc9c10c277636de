from verletcli.kit import Board, Scene, Solid


class Smash(Board):
    def build(self):
        scene = self.add(Scene(walls=(0, 0, 640, 400)))
        for n in range(27):
            scene.add(Solid(350 + 32 * (n % 3), 384 - 32 * (n // 3), size=(32, 32)))
        ball = scene.add(Solid(50, 70, radius=32, density=6))
        scene.rope((320, 10), ball)
