import math
import re
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from verletcli.kit import (
    Board,
    File,
    Files,
    Floats,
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
    headings,
    lengths,
    notice,
    pairs,
    rail,
    read_text,
    unbreakable_pieces,
)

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
# The room at each side and above, and the share of the height below that which the curtain fills.
MARGIN, TOP, DROP = 60.0, 52.0, 0.835
LARGEST_TYPE = 44.0
RAIL_OVERHANG = 26.0
# Each word takes one of these, by its checksum.
DYES = ("text", "accent", "text", "second")
DEMO_SECONDS = 4
# The demo's pointer. Any slower, in pixels a second, and it would sweep the threads into a tangle.
STROLL_SPEED, STROLL_SECONDS = 690, 2.3


def as_seen(line: str) -> str:
    """Its characters from left to right, though Hebrew and Arabic are typed from the right."""
    if line.isascii():
        return line
    from bidi import get_display  # type: ignore[import-untyped]

    return str(get_display(line))


class Curtain(Board):
    """A curtain woven from its own source code; a moving pointer parts it."""

    text = Text("", "what to weave; by default, this board's source", rebuilds=True)
    text_file = File("a text file to weave")
    font = Files("font files, tried in order; by default, Space Mono Bold")
    cols = Whole(36, 2, 500, "glyphs across", rebuilds=True, fills="width")
    rows = Whole(13, 2, 500, "glyphs down", rebuilds=True, fills="height")
    passes = Whole(5, 1, 100, "times that every link is relaxed in a step")
    gravity = Real(1400, 0, 4000, "downward pull, in pixels a second squared", fills="height")
    damping = Real(0.93, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "text": Paint(("#c9d2e6", "#2c3348"), "punctuation, and half of the words"),
        "accent": Paint(("#f7b955", "#c4780a"), "a quarter of the words"),
        "second": Paint(("#3fd0b8", "#0e8c7a"), "another quarter of the words"),
    }
    reach = 0.0

    def build(self) -> None:
        left, top = MARGIN * self.unit, TOP * self.unit
        width, drop = self.width - 2 * left, DROP * (self.height - top)
        corners = (left, top), (left + width, top + drop)
        scene = self.add(Scene())
        sheet = grid(*corners, self.cols, self.rows, across=ACROSS, down=DOWN, give=GIVE)
        self.mesh = scene.add(sheet)
        # Unlike the other article, this one does not double the correction beside a pin.
        sheet.pins_pass_on, sheet.passes = False, self.passes
        hang(scene, sheet, self.dt)
        self.weave()
        # Chinese, Japanese and emoji are as wide as they are high.
        is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in set(self.woven))
        fitting = min(width / self.cols / (1 if is_wide else ADVANCE), drop / (self.rows - 1))
        self.type_size = min(fitting, LARGEST_TYPE * self.unit) * 0.96
        self.cell = width / (self.cols - 1) * drop / (self.rows - 1)
        self.demo = self.demo_script(top, drop)

    def demo_script(self, top: float, drop: float) -> str:
        """To and fro from the hem up, then time for it to hang straight again."""
        # A longer curtain is tauter, and gives way only to a slower pointer.
        speed = STROLL_SPEED * min(math.sqrt(300 / drop), 1)
        crossings = max(round(STROLL_SECONDS * speed / self.width), 1)
        each = min(round(self.width / speed, 2), STROLL_SECONDS / crossings)
        first, *rest = (
            f"move {turn % 2 * self.width} {top + drop * (0.85 - 0.5 * turn / crossings):.0f}"
            for turn in range(crossings + 1)
        )
        moves = [first, *(f"{move} over {each:.2f}s" for move in rest)]
        pause = f"wait {DEMO_SECONDS - crossings * round(each, 2):.2f}s"
        return "\n  ".join(["repeat forever", *moves, "leave", pause]) + "\nend"

    def weave(self) -> None:
        """Repeats the text over the knots, and gives each word one of the three colours."""
        words = self.words()
        rows = list(islice(self.lines(words), self.rows))
        shown, given = len("".join(rows).replace(" ", "")), len("".join(words))
        if shown < given and (self.text or self.text_file):
            notice(
                f"the text does not fit: the curtain shows the first {shown:,} of its {given:,} "
                "characters, not counting spaces; raise cols or rows, or shorten it"
            )
        lines = list(map(as_seen, rows))
        self.woven = "".join(lines)
        palette = [self.colour[name] for name in DYES]
        self.dyes = np.array(
            [
                palette[zlib.crc32(word.encode()) % len(DYES) if word[0].isalnum() else 0]
                for line in lines
                for word in re.findall(r"\w+|\W", line)
                for _ in word
            ],
            dtype=np.uint8,
        )

    def source(self) -> str:
        if self.text and self.text_file:
            raise VerletError("give the curtain either text or text_file, not both")
        if self.text_file:
            return read_text(self.text_file)
        if self.text:
            return self.text
        own = read_text(Path(__file__))
        return own[own.index("\nclass ") :]

    def words(self) -> list[str]:
        spaced = " ".join(unicodedata.normalize("NFC", self.source()).split())
        words = "".join(filter(str.isprintable, spaced)).split()
        if not words:
            raise VerletError("the curtain's text is blank; give it some characters to weave")
        return words

    def lines(self, words: list[str]) -> Iterator[str]:
        """Rows without end, each of `cols` characters. Only a word longer than a row is cut."""
        line = ""
        # What cannot show is not worth breaking.
        text = " ".join(words)[: (self.cols + 1) * (self.rows + 1)]
        for piece in cycle(unbreakable_pieces(f"{text} ")):
            if line and len(line + piece.rstrip()) > self.cols:
                yield line.rstrip().ljust(self.cols)
                line = ""
            line += piece
            while len(line.rstrip()) > self.cols:
                yield line[: self.cols]
                line = line[self.cols :]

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
        top, overhang = self.mesh.points[0], RAIL_OVERHANG * self.unit
        rise = self.type_size * 0.6 + 7 * self.unit
        yield from rail(self, top[0] - (overhang, rise), top[-1] + (overhang, -rise))
        dyes = self.dyes.copy()
        dyes[:, 3] = dyes[:, 3] * self.light().ravel()
        yield Glyphs(self.woven, self.mesh.points, self.type_size, dyes, self.font, self.tilts())

    def light(self) -> Floats:
        """Letters fade into a fold, where they would otherwise pile up in a bright clot."""
        down, across = (np.gradient(self.mesh.points, axis=axis) for axis in (0, 1))
        room = (across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]) / self.cell
        # A few levels are enough, and keep a GIF small.
        light: Floats = np.clip(np.floor((room - 0.3) * 8) / 4, 0.25, 1)
        return light

    def tilts(self) -> Floats:
        """How far each knot's thread leans, between the knots above and below it."""
        threads = np.gradient(self.mesh.points, axis=0)
        return headings(pairs(threads[..., 1], -threads[..., 0]))
