"""The base class of the camera, the speaker and the overlays, and the subjects that they follow."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, Protocol

import numpy as np

from verletcli.drawing.colours import Colour
from verletcli.drawing.shapes import Shape
from verletcli.drawing.view import Transform
from verletcli.errors import quoted
from verletcli.maths.portable import Floats, mean
from verletcli.physics.body import Spot
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid

Subject = Solid | Mesh | Fluid | Spot
# The x, y, width and height of a part of the field.
Box = tuple[float, float, float, float]


class BoardView(Protocol):
    """What an overlay may read of its board. `Board` imports this file, so it cannot be named."""

    width: int
    height: int
    dt: float
    time: float
    reduced_motion: bool
    colour: dict[str, Colour]
    _overlays: Sequence["Overlay"]
    _declared_duration: ClassVar[Fraction]

    @property
    def _added_scenes(self) -> list[Scene]: ...
    def stats(self) -> Mapping[str, float | Sequence[float]]: ...


class Overlay:
    """Something that watches a board step by step. It changes nothing, and no state hash has it."""

    # False for one that has no shapes, so that the code that gathers them need not be imported.
    _DRAWS: ClassVar[bool] = True
    # True for one that must see where the camera and the other overlays have gone in this step.
    _WATCHES_LAST: ClassVar[bool] = False
    # All that it remembers, which a rewind puts back. It is replaced and never changed in place.
    _memory: Floats = np.empty(0)

    def _join(self) -> None:
        """Called as it is added to a board."""

    def _watch(self, board: BoardView) -> None:
        """Called when the board has been built, and after each step."""

    def _behind(self, board: BoardView, view: Transform) -> Iterable[Shape]:
        """Shapes in the world, under the board's own."""
        return ()

    def _in_front(self, board: BoardView, view: Transform) -> Iterable[Shape]:
        """Shapes in the field, over the board's own."""
        return ()

    def _boxes(self, board: BoardView) -> Iterable[Box]:
        """The parts of the field that it covers, which tags and labels keep out of."""
        return ()


def checked_subjects(subjects: Sequence[Any], owner: str) -> list[Subject]:
    """Returns the subjects as one flat list. Each that is given may also be a list."""
    flat = [
        each
        for given in subjects
        for each in (given if isinstance(given, list) or type(given) is tuple else [given])
    ]
    for each in flat or [None]:
        if not isinstance(each, Subject):
            raise TypeError(f"{owner} needs a solid, a mesh, a fluid or a spot, not {quoted(each)}")
    return flat


def body_of(subject: Subject) -> object:
    return subject.body if isinstance(subject, Spot) else subject


def place_of(subject: Subject) -> tuple[float, float]:
    """Returns a subject's centre, which is NaN for an empty fluid."""
    if isinstance(subject, Solid):
        return subject.x, subject.y
    if isinstance(subject, Spot):
        return subject.place()
    return _mean_of(subject.positions())


def velocity_of(subject: Subject) -> tuple[float, float]:
    if isinstance(subject, Solid):
        return subject.vx, subject.vy
    if not isinstance(subject, Spot):
        return _mean_of(subject.velocities.reshape(-1, 2))
    body, (x, y) = subject.body, subject.place()
    if isinstance(body, Solid):
        return body.vx - body.spin * (y - body.y), body.vy + body.spin * (x - body.x)
    if isinstance(body, Mesh):
        return _mean_of(body.velocities.reshape(-1, 2)[[subject.point]])
    return 0.0, 0.0


def extremes_of(subject: Subject) -> Floats:
    """Returns points whose bounding box holds the subject."""
    if isinstance(subject, Solid):
        reach = subject._geometry.bounding_radius
        return np.add((subject.x, subject.y), [[-reach], [reach]])
    return np.array([subject.place()]) if isinstance(subject, Spot) else subject.positions()


def _mean_of(vectors: Floats) -> tuple[float, float]:
    return (mean(vectors[:, 0]), mean(vectors[:, 1])) if len(vectors) else (np.nan, np.nan)
