import math
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from verletcli.kit import (
    Board,
    Body,
    Colour,
    Floats,
    Line,
    Paint,
    Polygon,
    Real,
    Shape,
    Whole,
    acos,
    atan2,
    cos,
    hypot,
    kept,
    mix,
    pairs,
    shade,
    sin,
    unit_circle,
)

# The angle of a piece that lies on the floor.
FLAT = 1.485
# Radians a second that a piece is given to start the run, under reduced motion.
START_SPIN = 3.0

# The article's two moments, as shares of gravity, and the head start of the toppling one.
RESTORING = 2600 / 2200
TOPPLE_LEAD = 0.18
TOP_SPIN = 16.0
PASSES = 3
# The row sleeps once no piece has turned faster than this for this long.
STILL_SPIN, STILL_TIME = 0.05, 0.05

MOST_SHELVES = 6
# The most of the field's height that a piece takes.
TALLEST = 0.4
# As shares of a piece's height.
THICKNESS = 0.17
GAP = 0.42
MARGIN = 0.07
SHELF_PITCH = 1.75
# The row is seen from the left and a little above, which shows the faces that end up on top.
DEPTH = np.array((-0.33, -0.2))
PIPS = {
    1: [(0, 0)],
    2: [(-1, -1), (1, 1)],
    3: [(-1, -1), (0, 0), (1, 1)],
    4: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
    5: [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    6: [(-1, -1), (-1, 0), (-1, 1), (1, -1), (1, 0), (1, 1)],
}


def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


class Row(Body):
    """Pieces that each tip about their bottom right edge, by angular Verlet.

    Angles are clockwise from upright. `pivots` are along the floor, from the left.
    """

    def __init__(self, pivots: list[float], floor: float, thickness: float, height: float) -> None:
        self.pivots, self.floor, self.thickness, self.height = pivots, floor, thickness, height
        self.critical = atan2(thickness / 2, height / 2)
        self.angles = [0.0] * len(pivots)
        self.held: int | None = None
        self._before = self.angles.copy()
        self._interval = 1 / 60
        self._still_for = STILL_TIME
        self._grip = self._aim = 0.0

    def step(self, dt: float, gravity: float, damping: float) -> None:
        if self.held is None and self._still_for >= STILL_TIME:
            return
        moment = gravity / (self.height / 2)
        substeps = math.ceil(dt * max(100.0, 12 * math.sqrt(moment)))
        interval = dt / substeps
        keep = kept(damping, interval)
        start = self.angles.copy()
        for left in range(substeps, 0, -1):
            self._turn(interval, moment, keep, left)
            self._resolve_contacts()
        turned = max(abs(now - then) for now, then in zip(self.angles, start, strict=True))
        self._still_for = self._still_for + dt if turned < STILL_SPIN * dt else 0.0
        if self._still_for >= STILL_TIME:
            self._before = self.angles.copy()

    def set_spin(self, piece: int, spin: float) -> None:
        self._before[piece] = self.angles[piece] - spin * self._interval
        self._still_for = 0.0

    def place(self, across: Floats, up: Floats) -> Floats:
        """Places points given from a standing piece's pivot, as a (piece, point, 2) array."""
        angles = np.array(self.angles)[:, None]
        c, s = cos(angles), sin(angles)
        x = np.array(self.pivots)[:, None] + across * c + up * s
        return pairs(x, self.floor + across * s - up * c)

    def positions(self) -> Floats:
        """The middle of each piece's top."""
        return self.place(np.array([-self.thickness / 2]), np.array([self.height]))[:, 0]

    def state(self) -> list[Floats]:
        return [np.array((self.angles, self._before, self.pivots))]

    def restore(self, state: list[Floats]) -> None:
        self.angles = state[0][0].tolist()

    def distance_to(self, x: float, y: float) -> float:
        return min(self._distances(x, y))

    def hold(self, x: float, y: float) -> None:
        distances = self._distances(x, y)
        self.held = distances.index(min(distances))
        self._aim = self.angles[self.held]
        self._grip = self._aim - self._bearing(self.held, x, y)

    def drag(self, x: float, y: float) -> None:
        if self.held is not None:
            self._aim = clamp(self._bearing(self.held, x, y) + self._grip, 0.0, FLAT)

    def let_go(self, vx: float, vy: float) -> None:
        if self.held is not None:
            angle = self.angles[self.held]
            self.set_spin(self.held, (vx * cos(angle) + vy * sin(angle)) / self.height)
        self.held = None

    def _turn(self, interval: float, moment: float, keep: float, substeps_left: int) -> None:
        angles, before = self.angles, self._before
        self._before = angles.copy()
        most = TOP_SPIN * interval
        for piece, angle in enumerate(angles):
            if piece == self.held:
                turn = (self._aim - angle) / substeps_left
            else:
                turn = (angle - before[piece]) * keep * (interval / self._interval)
                turn += self._weight(angle) * moment * interval * interval
            angles[piece] = clamp(angle + clamp(turn, -most, most), 0.0, FLAT)
        self._interval = interval

    def _weight(self, angle: float) -> float:
        if angle >= self.critical:
            return sin(angle + TOPPLE_LEAD)
        return -RESTORING * sin(self.critical - angle) if angle else 0.0

    def _resolve_contacts(self) -> None:
        angles = self.angles
        # A piece tilted less than its gap allows cannot be touching the next.
        leaning = [
            piece
            for piece in range(len(angles) - 1)
            if angles[piece] * self.height > self._pitch(piece) - self.thickness
        ]
        for piece in leaning * PASSES:
            self._hand_on(piece)
        # Sharing leaves a little overlap. Working back from the far end removes all of it.
        for piece in reversed(range(len(angles) - 1)):
            if angles[piece]:
                angles[piece] = min(angles[piece], self._steepest(piece))

    def _hand_on(self, piece: int) -> None:
        """Shares the overlap of a top corner with the next piece's face, by their levers."""
        a, b, pitch = self.angles[piece], self.angles[piece + 1], self._pitch(piece)
        overlap = self.height * sin(a - b) + self.thickness - pitch * cos(b)
        if overlap <= 0:
            return
        own_lever = self.height * cos(a - b)
        next_lever = own_lever - pitch * sin(b)
        if next_lever <= 0:
            return
        own = 0.0 if piece == self.held else own_lever
        other = 0.0 if piece + 1 == self.held or b >= FLAT else next_lever
        if own or other:
            shove = overlap / (own * own + other * other)
            most = TOP_SPIN * self._interval
            self.angles[piece] = max(a - min(shove * own, most), 0.0)
            self.angles[piece + 1] = min(b + min(shove * other, most), FLAT)

    def _steepest(self, piece: int) -> float:
        """The angle at which a piece meets the next, as that one stands now."""
        pitch, b = self._pitch(piece), self.angles[piece + 1]
        c, s = cos(b), sin(b)
        heel = (pitch - self.thickness * c, self.thickness * s)
        clearance = (pitch * c - self.thickness) / self.height
        if hypot(*heel) > self.height:
            return FLAT
        if clearance < 0:
            # The next has fallen further, so this one's face lands on its heel.
            return atan2(*heel)
        return b + math.pi / 2 - acos(clearance)

    def _pitch(self, piece: int) -> float:
        return self.pivots[piece + 1] - self.pivots[piece]

    def _bearing(self, piece: int, x: float, y: float) -> float:
        return atan2(x - self.pivots[piece], max(self.floor - y, self.thickness))

    def _distances(self, x: float, y: float) -> list[float]:
        distances = []
        for pivot, angle in zip(self.pivots, self.angles, strict=True):
            c, s, dx, dy = cos(angle), sin(angle), x - pivot, self.floor - y
            across, up = dx * c - dy * s, dx * s + dy * c
            beside = across - clamp(across, -self.thickness, 0.0)
            distances.append(hypot(beside, up - clamp(up, 0.0, self.height)))
        return distances


class Domino(Board):
    """A row of pieces that topple each other; drag the first to the right."""

    spacing = Real(1, 0.4, 4, "the gaps widen to this multiple by mid-row", rebuilds=True)
    count = Whole(7, 1, 200, "pieces in the row", rebuilds=True, fills="width")
    gravity = Real(2200, 100, 6000, "downward pull, in pixels a second squared")
    damping = Real(0.996, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "first": Paint(("#1fae9e", "#14a08c"), "the first piece; the others shade from it"),
        "last": Paint(("#955fd0", "#7a5de0"), "what the pieces shade towards along the row"),
        "pips": Paint("#fffaf0", "the pips"),
    }
    demo_under_reduced_motion = True
    reach = 36.0

    def build(self) -> None:
        pivots, tall = self.line_up()
        thickness = THICKNESS * tall
        self.rows = [self.add(Row(pivots, floor, thickness, tall)) for floor in self.floors(tall)]
        self.row = self.rows[0]
        self.faces = [self.face(self.pips(), self.pips()) for _ in pivots]
        self.demo = self.demo_script()

    def line_up(self) -> tuple[list[float], float]:
        """The pivots of a centred row, and the height of the tallest pieces that fit."""
        # Equal gaps would carry a run to the end or stop it at once; widening ones stall it.
        widening = [min(2 * gap / max(self.count - 1, 1), 1) for gap in range(self.count - 1)]
        pitches = [THICKNESS + GAP * (1 + (self.spacing - 1) * share) for share in widening]
        offsets = list(accumulate(pitches, initial=0.0))
        # The first piece shows its face, and the last needs room to lie down.
        before, after = float(THICKNESS - DEPTH[0] + MARGIN), 1 + MARGIN
        span = before + offsets[-1] + after
        tall = min(self.width / span, TALLEST * self.height)
        first = (self.width - span * tall) / 2 + before * tall
        return [first + offset * tall for offset in offsets], tall

    def floors(self, tall: float) -> list[float]:
        """A taller field has more shelves, each of which the one above sets going."""
        shelves = min(max(int(self.height / (SHELF_PITCH * tall)), 1), MOST_SHELVES)
        return [(n + 0.5) * self.height / shelves + 0.68 * tall for n in range(shelves)]

    def demo_script(self) -> str:
        """Tips the first piece, waits for the rest to fall, and rewinds."""
        tall = self.row.height
        start = f"{self.row.pivots[0] - 0.3 * tall:.0f} {self.row.floor - 1.35 * tall:.0f}"
        return f"""
            move {start}
            repeat forever
              move @first over 0.05s
              down
              move by {0.3 * tall:.1f} {0.04 * tall:.1f} over 0.27s ease in
              up
              move by {0.1 * tall:.0f} {-0.4 * tall:.0f} over 0.7s ease out
              move {start} over 1.38s ease in-out
              reset over 1.5s
              wait 0.1s
            end
        """

    def step(self) -> None:
        for row in self.rows:
            if self.reduced_motion and row.held is not None and row.angles[row.held] > row.critical:
                row.set_spin(row.held, START_SPIN)
                row.held = None
            row.step(self.dt, self.gravity, self.damping)
        for above, below in pairwise(self.rows):
            if above.angles[0] > 2 * above.critical and not any(below.angles):
                below.set_spin(0, START_SPIN)

    def handles(self) -> dict[str, Floats]:
        tops = self.row.positions()
        return {"first": tops[0], "middle": tops[self.count // 2], "last": tops[-1]}

    def stats(self) -> dict[str, float]:
        return {"fallen": sum(int(angle > self.row.critical) for angle in self.row.angles)}

    def pips(self) -> int:
        return 1 + self.random.below(len(PIPS))

    def face(self, lower: int, upper: int) -> Floats:
        """The outlines of a face's pips, as shares of its depth and of its height."""
        centres = [
            (0.5 + 0.25 * across, middle + 0.125 * up)
            for count, middle in ((lower, 0.26), (upper, 0.74))
            for across, up in PIPS[count]
        ]
        outlines: Floats = np.array(centres)[:, None] + unit_circle(14) * (0.1, 0.044)
        return outlines

    def shapes(self) -> Iterator[Shape]:
        colour, last = self.colour, max(self.count - 1, 1)
        paints = [mix(colour["first"], colour["last"], n / last) for n in range(self.count)]
        for row in self.rows:
            thick, tall = row.thickness, row.height
            edges = row.place(np.array([-thick, -thick, 0, 0]), np.array([0, tall, tall, 0]))
            yield from self.shelf(row, edges, paints)
            # From the right, since each piece leans over the next one's face.
            for n in reversed(range(self.count)):
                yield from self.piece(edges[n], paints[n], self.faces[n], row.angles[n])

    def shelf(self, row: Row, edges: Floats, paints: list[Colour]) -> Iterator[Shape]:
        """A polished board, with the pieces mirrored in it."""
        wood, tall = self.colour["ground"], row.height
        back = row.floor - 0.36 * tall
        front = self.height if row is self.rows[-1] else row.floor + 0.22 * tall
        yield Polygon([(0, back), (self.width, back), (self.width, front), (0, front)], wood)
        yield Line((0, back), (self.width, back), 1.25, mix(wood, self.colour["fixture"], 0.4))
        faces = edges[:, [0, 1, 1, 0]], DEPTH * tall * np.array([[0], [0], [1], [1]])
        for outlines, behind, sheen in ((*faces, 0.08), (edges, 0, 0.16)):
            mirrored = pairs(outlines[..., 0], 1.45 * row.floor - 0.45 * outlines[..., 1]) + behind
            mirrored[..., 1] = np.minimum(mirrored[..., 1], front)
            yield Polygon(mirrored, [mix(wood, paint, sheen) for paint in paints])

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
