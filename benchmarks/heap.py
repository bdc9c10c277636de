"""240 balls and boxes fall into a heap. peer/heap_video.py has the same scene."""

from verletcli.kit import Board, Scene, Solid


class Heap(Board):
    def build(self):
        scene = self.add(Scene(walls=(0, 0, 1920, 1080), damping=1))
        for n in range(240):
            x, y, half = 100 + 72 * (n % 24) + 7 * (n % 7), 40 + 72 * (n // 24), 18 + 3 * (n % 5)
            shape = {"radius": half} if n % 2 else {"size": (2 * half, 2 * half)}
            scene.add(Solid(x, y, angle=n, friction=0.5, restitution=0.3, **shape))
