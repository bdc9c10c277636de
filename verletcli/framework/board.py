"""The class that every board extends, built in or not."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli.drawing.colours import Colour, Paint, Themed
from verletcli.drawing.shapes import Shape
from verletcli.framework import parameters
from verletcli.framework.parameters import Parameter
from verletcli.maths.generator import Generator
from verletcli.physics.body import Body
from verletcli.pointer.player import Pointer

USUAL_FIELD = (640, 400)

Stats = Mapping[str, float | Sequence[float]]
Handles = Mapping[str, ArrayLike]
B = TypeVar("B", bound=Body)


class Board(ABC):
    """Write `build`, `step` and `shapes`. The first line of the docstring describes the board."""

    gravity = parameters.gravity(900)
    damping = parameters.damping(0.99)

    # Its own named colours, beside the shared background, ground, fixture and ink.
    colours: ClassVar[Mapping[str, Themed | Paint]] = {}
    # A pointer script. Set it here, or in `build` if it depends on the layout.
    demo = ""
    demo_under_reduced_motion: ClassVar[bool] = False
    # How far from a body a press still takes hold of it.
    reach = 40.0

    # These are in place before `build` is called.
    width: int
    height: int
    # 1 in the usual field; less or more where a scene of the usual shape must shrink or can grow.
    unit: float
    dt: float
    # Seconds since the scene was built.
    time: float
    reduced_motion: bool
    pointer: Pointer
    random: Generator
    colour: dict[str, Colour]
    _bodies: list[Body]

    @abstractmethod
    def build(self) -> None:
        """Makes the scene, at the start and on every reset."""

    @abstractmethod
    def step(self) -> None:
        """Moves the scene on by `self.dt`."""

    @abstractmethod
    def shapes(self) -> Iterable[Shape]:
        """The picture, back to front. It must not change the scene."""

    def handles(self) -> Handles:
        """Places that a script can name, as they are now."""
        return {}

    def stats(self) -> Stats:
        return {}

    def add(self, body: B) -> B:
        """Makes a body part of the scene: the pointer drags it, and traces and goldens see it."""
        self._bodies.append(body)
        return body

    def positions(self) -> ArrayLike:
        """The points of a trace. A board that moves things of its own adds them here."""
        return np.concatenate([np.empty((0, 2)), *(body.positions() for body in self._bodies)])


RESERVED = frozenset({*vars(Board), *Board.__annotations__} - {"gravity", "damping"})


def parameters_of(board: type[Board]) -> dict[str, Parameter[Any]]:
    """Its own parameters first, then those that all boards have."""
    found = {
        name: parameter
        for ancestor in board.__mro__
        for name in vars(ancestor)
        if isinstance(parameter := getattr(board, name, None), Parameter)
    }
    return dict(sorted(found.items(), key=lambda item: item[0] in ("gravity", "damping")))


def summary_of(board: type[Board]) -> str:
    return (board.__doc__ or "").strip().partition("\n")[0]
