import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    File,
    Glyphs,
    Paint,
    Real,
    Scene,
    Shape,
    Text,
    VerletError,
    Whole,
    grid,
    hang,
    lengths,
    rail,
    read_text,
)

Floats = NDArray[np.float64]


# The article counts time in frames of 16.7 ms; its force of 4 is pixels a frame squared.
FRAME = 0.0167
FORCE = 4 / (FRAME * FRAME)
PUSH_RADIUS_SQUARED = 5000.0
# Threads down barely compress; threads across can bunch.
DOWN = (0.9, 1.0)
ACROSS = (0.6, 1.5)
GIVE = 0.2
# The width of a character, as a share of its size.
ADVANCE = 0.612


class Curtain(Board):
    """A curtain woven from its own source code; a moving pointer parts it."""

    text = Text("", "what to weave; by default, this board's source", rebuilds=True)
    text_file = File("a text file to weave")
    font = File("a TTF or OTF file; by default, Space Mono Bold")
    cols = Whole(46, 2, 500, "glyphs across", rebuilds=True, fills="width")
    rows = Whole(16, 2, 500, "glyphs down", rebuilds=True, fills="height")
    passes = Whole(5, 1, 100, "times that every link is relaxed in a step")
    gravity = Real(1400, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.93, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "text": Paint(("#c9d2e6", "#2c3348"), "punctuation, and half of the words"),
        "accent": Paint(("#f7b955", "#e39a1f"), "a quarter of the words"),
        "second": Paint(("#3fd0b8", "#14a08c"), "another quarter of the words"),
    }
    reach = 0.0

    def build(self) -> None:
        u = self.unit
        width, drop = self.width - 160 * u, self.height - 134 * u
        left, top = 80 * u, 52 * u
        corners = (left, top), (left + width, top + drop)
        scene = self.add(Scene())
        sheet = grid(*corners, self.cols, self.rows, across=ACROSS, down=DOWN, give=GIVE)
        self.mesh = scene.add(sheet)
        # Unlike the other article, this one does not double the correction beside a pin.
        sheet.pins_pass_on, sheet.passes = False, self.passes
        hang(scene, sheet, self.dt)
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
            source = source[source.index("\nclass ") :]
        words = "".join(
            c for c in " ".join(unicodedata.normalize("NFC", source).split()) if c.isprintable()
        )
        if not words.strip():
            raise VerletError("the curtain's text is blank; give it some characters to weave")
        count = self.cols * self.rows
        self.woven = ((words + " ") * (count // len(words) + 1))[:count]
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
        self.mesh.passes = self.passes
        self.mesh.push = self.parting() if self.pointer.moved else None
        super().step()

    def parting(self) -> Floats:
        away = self.mesh.points - (self.pointer.x, self.pointer.y)
        distance = lengths(away)
        falloff = np.maximum(1 - distance * distance / PUSH_RADIUS_SQUARED, 0)
        return away * (falloff * FORCE / np.maximum(distance, 1e-4))[..., None]

    def stats(self) -> dict[str, float]:
        return {"sprites": len(set(self.woven) - {" "})}

    def shapes(self) -> Iterator[Shape]:
        top, rise = self.mesh.points[0], self.type_size * 0.6 + 7 * self.unit
        ends = top[0] - (26 * self.unit, rise), top[-1] + (26 * self.unit, -rise)
        yield from rail(self, *ends)
        yield Glyphs(self.woven, self.mesh.points, self.type_size, self.dyes, self.font)
