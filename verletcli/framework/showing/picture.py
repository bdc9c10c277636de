"""Gathers what a board's onlookers draw."""

from verletcli.drawing.shapes import Shape
from verletcli.framework.board import Board
from verletcli.framework.showing.base import shapes_behind, shapes_in_front
from verletcli.framework.showing.camera import view_of
from verletcli.framework.showing.graph import Graph
from verletcli.framework.showing.vectors import vector_shapes


def overlay_shapes(board: Board) -> tuple[list[Shape], list[Shape]]:
    """Those behind the board's own, in the world, and those in front, in the field."""
    onlookers, view = board._onlookers, view_of(board)
    behind = [shape for each in onlookers for shape in shapes_behind(each, board, view)]
    marks, graphs = list[Shape](), list[Shape]()
    for each in onlookers:
        (graphs if isinstance(each, Graph) else marks).extend(shapes_in_front(each, board, view))
    return behind, [*marks, *graphs, *vector_shapes(onlookers, board, view)]
