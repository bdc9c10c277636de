"""Everything that a board is written with. docs/own-boards.md is the guide to it."""

from typing import TYPE_CHECKING

from verletcli.board.board import Board
from verletcli.board.camera import Camera
from verletcli.board.groups import pinned, placed
from verletcli.board.parameters import Choice, File, Files, Real, Text, Whole
from verletcli.board.scenery import ground, rail, shadows
from verletcli.board.solid_renderer import keyhole, solid_shapes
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
from verletcli.errors import VerletError, notice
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
from verletcli.maths.random_numbers import Generator
from verletcli.physics.body import Body, Spot, kept
from verletcli.physics.fluid import Drain, Fluid, Tap, block
from verletcli.physics.joints import (
    Gear,
    Hinge,
    Joint,
    Pulley,
    Rod,
    Rope,
    Slider,
    Spring,
    Weld,
    Wheel,
)
from verletcli.physics.mesh import Links, Mesh, chain, grid, ring
from verletcli.physics.queries import Hit, RayHit
from verletcli.physics.scene import Scene, hang
from verletcli.physics.solid import Solid
from verletcli.physics.water import Splash, Water
from verletcli.pointer.player import Pointer
from verletcli.support.text import read_text

if TYPE_CHECKING:
    from verletcli.board.cutouts import Cutout
    from verletcli.board.landing import Lander
    from verletcli.board.lettering import Letter, letters
    from verletcli.board.overlays.arrows import Forces, Velocity
    from verletcli.board.overlays.captions import Caption
    from verletcli.board.overlays.graphs import Graph
    from verletcli.board.overlays.histograms import Histogram
    from verletcli.board.overlays.rulers import GraphPaper, Ruler
    from verletcli.board.overlays.tags import Tags
    from verletcli.board.overlays.trails import Strobe, Trail
    from verletcli.board.speaker import Speaker
    from verletcli.drawing.contrast import backing_for
    from verletcli.drawing.text_layout import text_size, typed_lines, unbreakable_pieces, wrapped
else:
    import lazy_loader

    # Most boards use few of these, so each is loaded on first use. lazy_loader finds modules only
    # within one package, so there is a loader for each.
    _LOADERS = [
        lazy_loader.attach(
            "verletcli.board",
            submod_attrs={
                "cutouts": ["Cutout"],
                "landing": ["Lander"],
                "lettering": ["Letter", "letters"],
                "speaker": ["Speaker"],
            },
        ),
        lazy_loader.attach(
            "verletcli.board.overlays",
            submod_attrs={
                "arrows": ["Forces", "Velocity"],
                "captions": ["Caption"],
                "graphs": ["Graph"],
                "histograms": ["Histogram"],
                "rulers": ["GraphPaper", "Ruler"],
                "tags": ["Tags"],
                "trails": ["Strobe", "Trail"],
            },
        ),
        lazy_loader.attach(
            "verletcli.drawing",
            submod_attrs={
                "contrast": ["backing_for"],
                "text_layout": ["text_size", "typed_lines", "unbreakable_pieces", "wrapped"],
            },
        ),
    ]

    def __getattr__(name):
        for load, _, names in _LOADERS:
            if name in names:
                return load(name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "Arrow", "Board", "Body", "Camera", "Caption", "Choice", "Circle", "Colour", "Cutout", "Drain",
    "File", "Files", "Floats", "Fluid", "Font", "Forces", "Gear", "Generator", "Glyphs", "Graph",
    "GraphPaper", "Hinge", "Histogram", "Hit", "Joint", "Label", "Lander", "Letter", "Line",
    "Links", "Liquid", "Mesh", "Paint", "Picture", "Pointer", "Polygon", "Pulley", "RayHit", "Real",
    "Rod", "Rope", "Ruler", "Scene", "Shape", "Sheet", "Slider", "Solid", "Speaker", "Splash",
    "Spot", "Spring", "Sprite", "Strobe", "Stroke", "Tags", "Tap", "Text", "Trail", "Velocity",
    "VerletError", "Water", "Weld", "Wheel", "Whole", "acos", "atan2", "backing_for", "block",
    "cell_corners", "chain", "cos", "curve", "exp", "fade", "grid", "ground", "hang", "headings",
    "hypot", "kept", "keyhole", "lengths", "letters", "log", "mean", "mix", "normalised", "normals",
    "notice", "pairs", "pinned", "placed", "rail", "read_text", "ring", "shade", "shades",
    "shadows", "sin", "solid_shapes", "spread", "text_size", "total", "typed_lines",
    "unbreakable_pieces", "unit_circle", "wrapped",
]  # fmt: skip
