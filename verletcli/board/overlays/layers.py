"""Gathers what a board's overlays draw, back to front."""

from verletcli.board.camera import view_of
from verletcli.board.overlay_base import (
    BoardView,
)
from verletcli.board.overlays.arrows import arrow_shapes
from verletcli.board.overlays.graphs import Graph
from verletcli.drawing.shapes import Shape


def overlay_shapes(board: BoardView) -> tuple[list[Shape], list[Shape]]:
    """Returns the shapes behind the board's (in the world), and in front (in the field)."""
    overlays, view = board._overlays, view_of(board)
    behind = [shape for each in overlays for shape in each._behind(board, view)]
    marks, graphs = list[Shape](), list[Shape]()
    for each in overlays:
        (graphs if isinstance(each, Graph) else marks).extend(each._in_front(board, view))
    return behind, [*marks, *graphs, *arrow_shapes(overlays, board, view)]
