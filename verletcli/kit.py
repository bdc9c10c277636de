"""Everything that a board is written with. The manual describes it, from docs/own-boards.md on."""

from typing import TYPE_CHECKING

from verletcli.board.board import Board
from verletcli.board.parameters import Choice, File, Real, Text, Whole
from verletcli.board.scenery import ground, rail, shadows
from verletcli.drawing.colours import Colour, Paint, fade, mix, shade, shades
from verletcli.drawing.fonts import Font
from verletcli.drawing.shapes import (
    Arrow,
    Circle,
    Glyphs,
    Label,
    Line,
    Liquid,
    Picture,
    Polygon,
    Shape,
    Sheet,
    Sprite,
    Stroke,
)
from verletcli.errors import VerletError
from verletcli.maths.geometry import (
    cell_corners,
    curve,
    headings,
    lengths,
    normalised,
    normals,
    pairs,
    unit_circle,
)
from verletcli.maths.portable import (
    Floats,
    acos,
    atan2,
    cos,
    exp,
    hypot,
    log,
    mean,
    sin,
    spread,
    total,
)
from verletcli.physics.body import Body, kept
from verletcli.physics.fluid import Fluid, block
from verletcli.physics.hanging import hang
from verletcli.physics.joints import Joint, Spot
from verletcli.physics.mesh import Mesh, chain, grid, ring
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid
from verletcli.physics.water import Water
from verletcli.support.lazy import lazy_names
from verletcli.support.text import read_text

if TYPE_CHECKING:
    from verletcli.board.camera import Camera
    from verletcli.board.cutouts import Cutout
    from verletcli.board.groups import pinned, placed
    from verletcli.board.lettering import Letter, glyph_outline, letters
    from verletcli.board.overlays import Forces, Graph, GraphPaper, Ruler, Strobe, Trail, Velocity
    from verletcli.board.solid_renderer import solid_shapes
    from verletcli.board.speaker import Speaker
    from verletcli.drawing.text_layout import text_size, typed_lines, wrapped
    from verletcli.physics.world import World
else:
    # Most boards use few of these, so each is loaded on first use.
    _HOMES = {
        "drawing.text_layout": "text_size typed_lines wrapped",
        "board.cutouts": "Cutout",
        "board.groups": "pinned placed",
        "board.lettering": "Letter glyph_outline letters",
        "board.camera": "Camera",
        "board.overlays": "Graph GraphPaper Ruler Strobe Trail Forces Velocity",
        "board.solid_renderer": "solid_shapes",
        "board.speaker": "Speaker",
        "physics.world": "World",
    }
    __getattr__ = lazy_names(__name__, _HOMES)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Arrow", "Board", "Body", "Camera", "Choice", "Circle", "Colour", "Cutout", "File", "Floats",
    "Fluid", "Font", "Forces", "Glyphs", "Graph", "GraphPaper", "Joint", "Label", "Letter", "Line",
    "Liquid", "Mesh", "Paint", "Picture", "Polygon", "Real", "Ruler", "Scene", "Shape", "Sheet",
    "Solid", "Speaker", "Spot", "Sprite", "Strobe", "Stroke", "Text", "Trail", "Velocity",
    "VerletError", "Water", "Whole", "World", "acos", "atan2", "block", "cell_corners", "chain",
    "cos", "curve", "exp", "fade", "glyph_outline", "grid", "ground", "hang", "headings", "hypot",
    "kept", "lengths", "letters", "log", "mean", "mix", "normalised", "normals", "pairs", "pinned",
    "placed", "rail", "read_text", "ring", "shade", "shades", "shadows", "sin", "solid_shapes",
    "spread", "text_size", "total", "typed_lines", "unit_circle", "wrapped",
]  # fmt: skip
