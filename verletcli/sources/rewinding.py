"""Plays a board's run backwards, for a script's `reset over TIME`."""

from collections.abc import Sequence

import numpy as np

from verletcli.framework.showing.base import Onlooker, memory_of, remind
from verletcli.maths.portable import Floats
from verletcli.physics.bodies.body import Body
from verletcli.pointer.easing import EASINGS

_MOST_MOMENTS, _MOST_NUMBERS = 600, 20_000_000


class History:
    """The states that the bodies have had since they were built; of a long run, an even spread."""

    def __init__(self, bodies: Sequence[Body], onlookers: Sequence[Onlooker] = ()) -> None:
        self._bodies = bodies
        self._moments: list[list[list[Floats]]] = []
        self._seen, self._every = 0, 1
        # What the camera and the overlays remembered at each of those moments.
        self._memories: list[list[tuple[Onlooker, Floats]]] = []
        self.record(onlookers)

    def record(self, onlookers: Sequence[Onlooker] = ()) -> None:
        self._seen += 1
        if (self._seen - 1) % self._every:
            return
        moment = [[np.array(array) for array in body.state()] for body in self._bodies]
        # A pause is left out, so that a rewind starts moving at once.
        if self._moments and _are_alike(moment, self._moments[-1]):
            return
        self._moments.append(moment)
        self._memories.append([(each, memory_of(each)) for each in onlookers])
        numbers = sum(int(array.size) for state in moment for array in state)
        if len(self._moments) > min(_MOST_MOMENTS, max(_MOST_NUMBERS // max(numbers, 1), 8)):
            self._moments, self._every = self._moments[::2], self._every * 2
            self._memories = self._memories[::2]

    def rewind(self, share: float) -> None:
        """Puts the bodies that `share` of the way back to the start."""
        index = int((1 - EASINGS["in-out"](share)) * (len(self._moments) - 1) + 0.5)
        for body, state in zip(self._bodies, self._moments[index], strict=False):
            body.restore(state)
        for onlooker, memory in self._memories[index]:
            remind(onlooker, memory)


def _are_alike(first: list[list[Floats]], second: list[list[Floats]]) -> bool:
    arrays = ([array for state in moment for array in state] for moment in (first, second))
    return all(np.array_equal(a, b) for a, b in zip(*arrays, strict=False))
