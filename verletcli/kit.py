"""Everything that a board is written with. The manual describes it, from docs/own-boards.md on."""

from typing import TYPE_CHECKING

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
from verletcli.files.text import read_text
from verletcli.framework.board import Board
from verletcli.framework.parameters import Choice, File, Real, Text, Whole
from verletcli.framework.scenery import ground, rail, shadows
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
from verletcli.physics.bodies.body import Body, kept
from verletcli.physics.bodies.builders import chain, grid, ring
from verletcli.physics.bodies.fluid import Fluid, block
from verletcli.physics.bodies.mesh import Mesh
from verletcli.physics.bodies.solids import Solid
from verletcli.physics.bodies.water import Water
from verletcli.physics.hanging import hang
from verletcli.physics.joints import Joint, Spot
from verletcli.physics.scene import Scene
from verletcli.running.lazy import lazy_names

if TYPE_CHECKING:
    from verletcli.drawing.typesetting import text_size, typed_lines, wrapped
    from verletcli.framework.cutouts.cutout import Cutout
    from verletcli.framework.grouping import pinned, placed
    from verletcli.framework.lettering import Letter, glyph_outline, letters
    from verletcli.framework.showing.camera import Camera
    from verletcli.framework.showing.graph import Graph
    from verletcli.framework.showing.measures import GraphPaper, Ruler
    from verletcli.framework.showing.tracks import Strobe, Trail
    from verletcli.framework.showing.vectors import Forces, Velocity
    from verletcli.framework.solid_art import solid_shapes
    from verletcli.framework.speaker import Speaker
    from verletcli.physics.superseded.world import World
else:
    # Most boards use few of these, so each is loaded on first use.
    _HOMES = {
        "drawing.typesetting": "text_size typed_lines wrapped",
        "framework.cutouts.cutout": "Cutout",
        "framework.grouping": "pinned placed",
        "framework.lettering": "Letter glyph_outline letters",
        "framework.showing.camera": "Camera",
        "framework.showing.graph": "Graph",
        "framework.showing.measures": "GraphPaper Ruler",
        "framework.showing.tracks": "Strobe Trail",
        "framework.showing.vectors": "Forces Velocity",
        "framework.solid_art": "solid_shapes",
        "framework.speaker": "Speaker",
        "physics.superseded.world": "World",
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
