import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from verletcli.drawing.colours import AMBER, TEAL, Paint
from verletcli.drawing.glyphs import ADVANCE, warn_of_missing
from verletcli.drawing.shapes import Glyphs, Shape
from verletcli.errors import VerletError
from verletcli.files.text import composed, read_text
from verletcli.framework import parameters, scenery
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import File, Text, Whole
from verletcli.framework.sheets import Hanging, sheet_handles
from verletcli.maths.geometry import lengths
from verletcli.maths.portable import Floats
from verletcli.physics.builders import grid

# The article counts time in frames of 16.7 ms; its force of 4 is pixels a frame squared.
FRAME = 0.0167
FORCE = 4 / (FRAME * FRAME)
PUSH_RADIUS_SQUARED = 5000.0
# Threads down barely compress; threads across can bunch.
DOWN = (0.9, 1.0)
ACROSS = (0.6, 1.5)


class Curtain(Board):
    """A curtain woven from its own source code; a moving pointer parts it."""

    text = Text("", "what to weave; by default, this board's source", rebuilds=True)
    text_file = File("a text file to weave")
    font = File("a TTF or OTF file; by default, Space Mono Bold")
    cols = Whole(46, 2, 500, "glyphs across", rebuilds=True, fills="width")
    rows = Whole(16, 2, 500, "glyphs down", rebuilds=True, fills="height")
    passes = parameters.passes(5)
    gravity = parameters.gravity(1400)
    damping = parameters.damping(0.93)

    colours = {
        "text": Paint(("#c9d2e6", "#2c3348"), "punctuation, and half of the words"),
        "accent": Paint(AMBER, "a quarter of the words"),
        "second": Paint(TEAL, "another quarter of the words"),
    }
    reach = 0.0

    def build(self) -> None:
        u = self.unit
        width, drop = self.width - 160 * u, self.height - 134 * u
        left, top = 80 * u, 52 * u
        corners = (left, top), (left + width, top + drop)
        self.mesh = self.add(grid(*corners, self.cols, self.rows, across=ACROSS, down=DOWN))
        self.mesh.pins_pass_on = False
        self.hanging = Hanging(self.mesh, self.gravity, self.passes, self.dt)
        self.type_size = min(width / self.cols / ADVANCE, drop / (self.rows - 1), 44 * u) * 0.96
        self.weave()
        self.demo = f"""
            repeat forever
              move {left - 60 * u:.0f} {top + 0.7 * drop:.0f}
              move {left + width + 75:.0f} {top + 0.6 * drop:.0f} over 0.75s
              wait 0.6s
              move {left + width:.0f} {top + drop + 66:.0f} over 0.3s ease in-out
              move {left + 0.52 * width:.0f} {top + drop + 50:.0f} over 0.6s ease in-out
              move {left + 0.48 * width:.0f} {top + 0.8 * drop:.0f} over 0.5s ease in-out
              wait 1.7s
              move {left + 0.4 * width:.0f} {top + drop + 66:.0f} over 0.2s
              move {left - 60 * u:.0f} {top + drop + 40:.0f} over 0.8s ease in-out
            end
        """

    def weave(self) -> None:
        """Repeats the text over the knots, and gives each word one of the three colours."""
        if self.text and self.text_file:
            raise VerletError("give the curtain either text or text_file, not both")
        source = self.text or read_text(self.text_file or Path(__file__))
        if not (self.text or self.text_file):
            source = source[source.index("class Curtain") :]
        words = "".join(c for c in " ".join(composed(source).split()) if c.isprintable())
        if not words.strip():
            raise VerletError("the curtain's text is blank; give it some characters to weave")
        count = self.cols * self.rows
        self.woven = ((words + " ") * (count // len(words) + 1))[:count]
        warn_of_missing(self.woven, self.font)
        palette = [self.colour[name] for name in ("text", "accent", "text", "second")]
        self.dyes = np.array(
            [
                palette[zlib.crc32(word.encode()) % 4 if word[0].isalnum() else 0]
                for word in re.findall(r"\w+|\W", self.woven)
                for _ in word
            ],
            dtype=np.uint8,
        )

    def step(self) -> None:
        if not self.reduced_motion:
            self.mesh.step(
                self.dt, gravity=self.gravity, damping=self.damping, passes=self.passes,
                substeps=self.hanging.substeps(self.gravity, self.passes, self.dt),
                push=self.parting() if self.pointer.moved else None,
            )  # fmt: skip

    def parting(self) -> Floats:
        away = self.mesh.points - (self.pointer.x, self.pointer.y)
        distance = lengths(away)
        falloff = np.maximum(1 - distance * distance / PUSH_RADIUS_SQUARED, 0)
        return away * (falloff * FORCE / np.maximum(distance, 1e-4))[..., None]

    def handles(self) -> Handles:
        return sheet_handles(self.mesh)

    def stats(self) -> Stats:
        return {"sprites": len(set(self.woven) - {" "})}

    def shapes(self) -> Iterator[Shape]:
        top, rise = self.mesh.points[0], self.type_size * 0.6 + 7 * self.unit
        ends = top[0] - (26 * self.unit, rise), top[-1] + (26 * self.unit, -rise)
        yield from scenery.rod(self, *ends, knobs=ends)
        yield Glyphs(self.woven, self.mesh.points, self.type_size, self.dyes, self.font)
