"""Tells the motion that a board declares essential from any other that it has."""

import numpy as np

from verletcli.framework.board import scenes_of
from verletcli.framework.showing.base import memory_of, remind
from verletcli.maths.portable import Floats
from verletcli.physics.scene import Scene
from verletcli.sources.simulation import Simulation


class EssentialsStilled(Simulation):
    """A run whose essential scenes are put back after each step, so only other things move."""

    def run_to(self, step: int) -> None:
        while self.steps < step:
            before = [(scene, _state_of(scene)) for scene in scenes_of(self.board)]
            memories = [(each, memory_of(each)) for each in self.board._onlookers]
            super().run_to(self.steps + 1)
            for scene, state in before:
                if scene.essential:
                    scene.restore(state)
            # A graph or a trail only shows that motion.
            for onlooker, memory in memories:
                remind(onlooker, memory)


def _state_of(scene: Scene) -> list[Floats]:
    return [np.array(array) for array in scene.state()]
