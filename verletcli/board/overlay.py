"""What a camera or an overlay can be pointed at."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from verletcli.drawing.shapes import Shape
from verletcli.drawing.view import Transform
from verletcli.errors import quoted
from verletcli.maths.portable import Floats, mean
from verletcli.physics.body import Spot
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import Solid

if TYPE_CHECKING:
    from verletcli.board.board import Board


# MERGED framework.showing.base
# What the camera and the overlays share.


class Overlay:
    """It watches a board step by step, and changes nothing in it. No state hash depends on it."""

    # All that it remembers, which a rewind puts back. It is replaced and never changed in place.
    _memory: Floats = np.empty(0)

    def _join(self) -> None:
        """Called as it is added to a board."""

    def _watch(self, board: "Board") -> None:
        """Called when the board has been built, and after each step."""

    def _behind(self, board: "Board", view: Transform) -> Iterable[Shape]:
        """Shapes in the world, under the board's own."""
        return ()

    def _in_front(self, board: "Board", view: Transform) -> Iterable[Shape]:
        """Shapes in the field, over the board's own."""
        return ()


# MERGED framework.showing.subjects
# What a camera or an overlay can be pointed at.


Subject = Solid | Mesh | Fluid | Spot


def checked_subjects(subjects: Sequence[Any], owner: str) -> list[Subject]:
    """Each may also be a list of them."""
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
    """Its centre. That of an empty fluid is NaN."""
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
    """Points whose bounding box holds it."""
    if isinstance(subject, Solid):
        reach = subject._geometry.bounding_radius
        return np.add((subject.x, subject.y), [[-reach], [reach]])
    return np.array([subject.place()]) if isinstance(subject, Spot) else subject.positions()


def _mean_of(vectors: Floats) -> tuple[float, float]:
    return (mean(vectors[:, 0]), mean(vectors[:, 1])) if len(vectors) else (np.nan, np.nan)
