"""A heap that is kept awake, with and without parts that come and go beside it."""

import time
from collections import deque

from rigid import Ours, pile

from verletcli.kit import Fluid, Solid

FAR = -5000


class Spawner(Ours):
    """In each step it may add and remove a ball, a joint and a particle."""

    def __init__(self, count, changes):
        super().__init__(*pile(count))
        self.changes, self.made = changes, 0
        self.balls = deque(self.new_ball() for _ in range(3))
        self.anchor = self.new_ball()
        self.rope = self.scene.rope(self.anchor, (FAR, 0))
        # A springy fluid asks for no more substeps than the heap does.
        self.liquid = self.scene.add(Fluid([(2 * FAR, 0)], spacing=20, stiffness=1))
        self.scene.add(Solid(2 * FAR, 40, size=(100, 20), fixed=True))
        self.scene.add(Solid(FAR, 15, size=(4000, 20), fixed=True))
        if "particle" in changes:
            self.liquid.pour((2 * FAR + 200, 0), (0, 200), width=120)
            self.liquid.drain((2 * FAR + 100, 3), (2 * FAR + 300, 100))

    def new_ball(self):
        self.made += 1
        return self.scene.add(Solid(FAR + 20 * (self.made % 50), 0, radius=5))

    def step(self):
        if "ball" in self.changes:
            self.balls.append(self.new_ball())
            self.scene.remove(self.balls.popleft())
        if "joint" in self.changes:
            self.scene.remove(self.rope)
            self.rope = self.scene.rope(self.anchor, (FAR, 0))
        super().step()


def spawning_costs(count, steps):
    """The mean CPU milliseconds of a plain step, and then of one with each set of changes."""
    kinds = [(), ("ball",), ("joint",), ("particle",), ("ball", "joint", "particle")]
    scenes, took = [Spawner(count, changes) for changes in kinds], [0.0] * len(kinds)
    for step in range(-5, steps):
        for index, scene in enumerate(scenes):
            started = time.process_time()
            scene.step()
            took[index] += (time.process_time() - started) * (step >= 0)
    return [1000 * each / steps for each in took]
