"""Everything that a board is written with. docs/own-boards.md describes it."""

from verletcli.drawing.colours import Paint, fade, mix, shade
from verletcli.drawing.shapes import Circle, Glyphs, Label, Line, Picture, Polygon, Shape, Stroke
from verletcli.framework.board import Board
from verletcli.framework.parameters import File, Real, Text, Whole
from verletcli.framework.scenery import ground, solid_shapes
from verletcli.maths.geometry import curve
from verletcli.maths.portable import acos, atan2, cos, exp, hypot, log, sin, total
from verletcli.physics.builders import chain, grid, ring
from verletcli.physics.mesh import Mesh
from verletcli.physics.solids import Solid
from verletcli.physics.world import World

__all__ = [
    "Board", "Circle", "File", "Glyphs", "Label", "Line", "Mesh", "Paint", "Picture", "Polygon",
    "Real", "Shape", "Solid", "Stroke", "Text", "Whole", "World", "acos", "atan2", "chain", "cos",
    "curve", "exp", "fade", "grid", "ground", "hypot", "log", "mix", "ring", "shade", "sin",
    "solid_shapes", "total",
]  # fmt: skip
