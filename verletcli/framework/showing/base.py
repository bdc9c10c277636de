"""What the camera and the overlays share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from verletcli.drawing.shapes import Shape
from verletcli.drawing.transform import Transform
from verletcli.maths.portable import Floats

if TYPE_CHECKING:
    from verletcli.framework.board import Board


class Onlooker:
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


def join(onlooker: Onlooker) -> None:
    onlooker._join()


def watch(onlooker: Onlooker, board: "Board") -> None:
    onlooker._watch(board)


def memory_of(onlooker: Onlooker) -> Floats:
    return onlooker._memory


def remind(onlooker: Onlooker, memory: Floats) -> None:
    onlooker._memory = memory


def shapes_behind(onlooker: Onlooker, board: "Board", view: Transform) -> Iterable[Shape]:
    return onlooker._behind(board, view)


def shapes_in_front(onlooker: Onlooker, board: "Board", view: Transform) -> Iterable[Shape]:
    return onlooker._in_front(board, view)
