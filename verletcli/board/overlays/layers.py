"""Gathers what a board's overlays draw, back to front."""

from verletcli.board.camera import view_of
from verletcli.board.overlay_base import BoardView, Overlay
from verletcli.board.overlays.arrows import arrow_shapes
from verletcli.board.overlays.captions import Caption
from verletcli.board.overlays.panels import Panel
from verletcli.board.overlays.rulers import GraphPaper, Ruler
from verletcli.board.overlays.tags import Tags
from verletcli.drawing.shapes import Shape


def overlay_shapes(board: BoardView) -> tuple[list[Shape], list[Shape]]:
    """Returns the shapes behind the board's (in the world), and in front (in the field)."""
    overlays, view = board._overlays, view_of(board)

    def layer(*kinds: type[Overlay]) -> list[Shape]:
        chosen = [each for each in overlays if isinstance(each, kinds)]
        return [shape for each in chosen for shape in each._in_front(board, view)]

    behind = [shape for each in overlays for shape in each._behind(board, view)]
    marks, arrows = layer(Ruler, GraphPaper), arrow_shapes(overlays, board, view)
    return behind, [*marks, *layer(Panel), *arrows, *layer(Tags), *layer(Caption)]
