from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from verletcli.drawing.colours import Colour, Paint, mix, shade
from verletcli.drawing.shapes import Line, Polygon, Shape
from verletcli.framework import parameters, scenery
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import Real, Whole
from verletcli.maths.geometry import unit_circle
from verletcli.maths.portable import Floats
from verletcli.physics.dominoes import START_SPIN, Row

# As shares of a piece's height.
THICKNESS = 0.17
GAP = 0.56
# The row is seen from the left and a little above, which shows the faces that end up on top.
DEPTH = np.array((-0.3, -0.15))
PIPS = {
    1: [(0, 0)],
    2: [(-1, -1), (1, 1)],
    3: [(-1, -1), (0, 0), (1, 1)],
    4: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    5: [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    6: [(-1, -1), (-1, 0), (-1, 1), (1, -1), (1, 0), (1, 1)],
}


class Domino(Board):
    """A row of pieces that topple each other; drag the first to the right."""

    spacing = Real(1, 0.4, 4, "the gaps widen to this multiple by mid-row", rebuilds=True)
    count = Whole(11, 1, 200, "pieces in the row", rebuilds=True, fills="width")
    gravity = parameters.gravity(2200, low=100, high=6000)
    damping = parameters.damping(0.996)

    colours = {
        "first": Paint(("#1fae9e", "#14a08c"), "the first piece; the others shade from it"),
        "last": Paint(("#955fd0", "#7a5de0"), "what the pieces shade towards along the row"),
        "pips": Paint("#fffaf0", "the pips"),
    }
    demo_under_reduced_motion = True
    reach = 24.0

    def build(self) -> None:
        # Equal gaps would carry a run to the end or stop it at once; widening ones stall it.
        widening = [min(2 * gap / max(self.count - 1, 1), 1) for gap in range(self.count - 1)]
        pitches = [THICKNESS + GAP * (1 + (self.spacing - 1) * share) for share in widening]
        offsets = list(accumulate(pitches, initial=0.0))
        before, after = THICKNESS - DEPTH[0], 1.0
        span = before + offsets[-1] + after
        tall = min(float(0.9 * self.width / span), 0.45 * self.height)
        first = float(self.width - span * tall) / 2 + float(before) * tall
        pivots = [first + offset * tall for offset in offsets]
        self.row = self.add(
            Row(pivots, (self.height + tall) / 2 + 20 * self.unit, THICKNESS * tall, tall)
        )
        self.faces = [self.face(1 + self.random.below(6), 1 + self.random.below(6)) for _ in pivots]
        self.demo = f"""
            repeat forever
              move {first - 0.2 * tall:.0f} {self.row.floor - 1.7 * tall:.0f}
              move @first over 0.4s ease out
              down
              move by {0.42 * tall:.1f} {0.08 * tall:.1f} over 0.22s ease in
              up
              move by {0.2 * tall:.0f} {-0.8 * tall:.0f} over 0.7s ease out
              wait 3.18s
              reset
            end
        """

    def step(self) -> None:
        row = self.row
        if self.reduced_motion and row.held is not None and row.angles[row.held] > row.critical:
            row.set_spin(row.held, START_SPIN)
            row.held = None
        row.step(self.dt, self.gravity, self.damping)

    def handles(self) -> Handles:
        tops = self.row.positions()
        return {"first": tops[0], "middle": tops[self.count // 2], "last": tops[-1]}

    def stats(self) -> Stats:
        return {"fallen": sum(int(angle > self.row.critical) for angle in self.row.angles)}

    def face(self, lower: int, upper: int) -> Floats:
        """The outlines of a face's pips, as shares of its depth and of its height."""
        centres = [
            (0.5 + 0.25 * across, middle + 0.125 * up)
            for count, middle in ((lower, 0.26), (upper, 0.74))
            for across, up in PIPS[count]
        ]
        outlines: Floats = np.array(centres)[:, None] + unit_circle(10) * (0.095, 0.046)
        return outlines

    def shapes(self) -> Iterator[Shape]:
        row, colour = self.row, self.colour
        thick, tall = row.thickness, row.height
        edges = row.place(np.array([-thick, -thick, 0, 0]), np.array([0, tall, tall, 0]))
        paints = [mix(colour["first"], colour["last"], n / self.count) for n in range(self.count)]
        yield from scenery.ground(self, row.floor - 0.55 * tall)
        mirrored = edges * (1, -1) + (0, 2 * row.floor)
        yield Polygon(mirrored, [mix(colour["ground"], paint, 0.1) for paint in paints])
        # From the right, since each piece leans over the next one's face.
        for n in reversed(range(self.count)):
            yield from self.piece(edges[n], paints[n], self.faces[n], row.angles[n])

    def piece(self, edge: Floats, paint: Colour, pips: Floats, angle: float) -> Iterator[Shape]:
        heel, crown, nose, _ = edge
        depth = DEPTH * self.row.height
        sides = [[heel, crown, crown + depth, heel + depth], list(edge)]
        # A face turns to the light as it falls.
        tones = [shade(paint, round(angle * 4) / 40 - 0.34), shade(paint, 0.06)]
        top_shows = (nose - crown)[1] * depth[0] > (nose - crown)[0] * depth[1]
        if top_shows:
            sides.append([crown, nose, nose + depth, crown + depth])
            tones.append(shade(paint, 0.3))
        yield Polygon(sides, tones)
        dots = heel + pips[..., :1] * depth + pips[..., 1:] * (crown - heel)
        yield Polygon(dots, self.colour["pips"])
        bar = (heel + crown) / 2 + depth * 0.15, (heel + crown) / 2 + depth * 0.85
        yield Line(*bar, self.row.height / 70, shade(paint, -0.6), round_ends=False)
