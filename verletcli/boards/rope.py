from collections.abc import Iterator

import numpy as np

from verletcli.kit import (
    Board,
    Circle,
    Floats,
    Line,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Whole,
    chain,
    curve,
    lengths,
    normalised,
    normals,
    pairs,
    rail,
    shade,
    spread,
    total,
)

THICKNESS = 11.0
# From one turn of a strand to the next, in thicknesses.
TWIST_PITCH = 0.64
# A field that is more than this many times as wide as it is tall has no room for a rope to hang.
# There a hand holds out a rope of this share of the weight, and shakes it.
BANNER, HELD_OUT_WEIGHT = 2.4, 0.1
# The give at one pass. Fewer passes are allowed more, or substeps would hide their effect.
GIVE = 0.45
TASSEL_THREADS = 7
# One strand's visible turn, as (along, across) the rope in thicknesses.
STRAND = np.array(
    [(-0.62, -0.5), (-0.3, -0.52), (0.1, -0.2), (0.62, 0.4), (0.62, 0.5), (0.3, 0.52), (-0.1, 0.2),
     (-0.62, -0.4)]
)  # fmt: skip


class Rope(Board):
    """A chain of points and links, hung by one end; drag any point."""

    passes = Whole(3, 1, 100, "times that every link is relaxed in a step")
    points = Whole(14, 2, 1000, "points along the rope", rebuilds=True, fills="width")
    gravity = Real(900, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.992, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "rope": Paint(("#d4a566", "#c48f45"), "the strands and the tassel"),
        "binding": Paint(("#f7705f", "#e5533f"), "the whipping above the tassel"),
    }

    def build(self) -> None:
        is_held_out = self.width > BANNER * self.height
        start, end = self.ends(is_held_out)
        self.length = end[0] - start[0] + end[1] - start[1]
        self.thickness = THICKNESS * max(self.unit, min(self.length / 420, 1.7))
        self.weight = HELD_OUT_WEIGHT if is_held_out else 1
        self.scene = self.add(Scene())
        self.mesh = self.scene.add(chain(start, end, self.points, passes=3, damping=1))
        self.mesh.pin(0)
        self.demo = self.shaking() if is_held_out else self.swinging(*end)

    def ends(self, is_held_out: bool) -> tuple[tuple[float, float], tuple[float, float]]:
        """Where the anchor and the tip start."""
        u = self.unit
        if is_held_out:
            level = 0.4 * self.height
            return (90 * u, level), (self.width - 90 * u, level)
        middle = self.width / 2
        return (middle, 38 * u), (middle, self.height - 92 * u)

    def swinging(self, x: float, y: float) -> str:
        """Draws the tip aside from (`x`, `y`), lets it swing, and catches it."""
        side, length = min(self.length, x - 40 * self.unit), self.length
        return f"""
            move @tip
            repeat forever
              down
              move {x + 0.9 * side:.0f} {y - 0.55 * side * side / length:.0f} over 0.7s ease in-out
              wait 0.25s
              up
              move by {-0.3 * side:.0f} {0.3 * length:.0f} over 0.9s ease in-out
              move @tip over 0.85s ease in-out
              down
              move {x:.0f} {y + 0.05 * length:.0f} over 1s ease out
              wait 0.3s
              up
            end
        """

    def shaking(self) -> str:
        """Sends waves along the rope. Its moves add up to nothing, so the hand never drifts."""
        swing = round(0.3 * self.height)
        return f"""
            move @tip
            down
            repeat forever
              move by 0 {-swing:.0f} over 0.2s ease out
              move by 0 {1.7 * swing:.0f} over 0.4s ease in-out
              move by 0 {swing - round(1.7 * swing):.0f} over 0.2s ease in
            end
        """

    def step(self) -> None:
        self.mesh.passes = self.passes
        self.mesh.give = GIVE / self.passes
        self.scene.gravity = self.gravity * self.weight
        super().step()

    def handles(self) -> dict[str, Floats]:
        points = self.mesh.points
        return {"anchor": points[0], "middle": points[self.points // 2], "tip": points[-1]}

    def stats(self) -> dict[str, float]:
        return {"stretch": total(lengths(np.diff(self.mesh.points, axis=0))) / self.length - 1}

    def shapes(self) -> Iterator[Shape]:
        spine = curve(self.mesh.points, int(self.length / (TWIST_PITCH * self.thickness)))
        x, y = spine[0]
        half = min(120 * self.unit, x - 25 * self.unit)
        yield from rail(self, (x - half, y), (x + half, y))
        yield from self.strands(spine)
        yield from self.tassel(spine[-1], normalised(spine[-1] - spine[-2]))
        yield from self.coils(x, y)

    def strands(self, spine: Floats) -> Iterator[Shape]:
        hemp, thick = self.colour["rope"], self.thickness
        along = normalised(np.diff(spine, axis=0))[:, None]
        core = np.concatenate((spine[:-1:2], spine[-1:]))
        yield Line(core[:-1], core[1:], thick * 0.8, shade(hemp, -0.5), round_ends=False)
        middles = (spine[:-1] + spine[1:])[:, None] / 2
        strand = (STRAND[:, :1] * along + STRAND[:, 1:] * normals(along)) * thick
        yield Polygon(middles + strand, hemp)
        yield Polygon(middles + strand[:, [0, 2, 4, 6]] * 0.6 - 0.08 * thick, shade(hemp, 0.35))

    def tassel(self, tip: Floats, direction: Floats) -> Iterator[Shape]:
        hemp, thick = self.colour["rope"], self.thickness
        out, side = direction * thick, normals(direction) * thick
        fan = spread(-1, 1, TASSEL_THREADS)[:, None]
        fringe = tip + out * (2.7 - 0.4 * fan * fan) + side * fan * 0.85
        tones = [shade(hemp, -0.2 if index % 2 else 0.15) for index in range(TASSEL_THREADS)]
        yield Line(tip + side * fan * 0.35, fringe, thick * 0.24, tones)
        wraps = tip + out * spread(-0.6, 0.3, 4)[:, None]
        yield Line(wraps - side * 0.48, wraps + side * 0.48, thick * 0.3, self.colour["binding"])

    def coils(self, x: float, y: float) -> Iterator[Shape]:
        """The three turns that tie it to the rail."""
        hemp, thick = self.colour["rope"], self.thickness
        across = x + spread(-0.75, 0.75, 3) * thick
        tops, bottoms = pairs(across + 1, y - thick / 2), pairs(across - 1, y + thick / 2)
        yield Line(tops, bottoms, thick * 0.85, shade(hemp, -0.5))
        yield Line(tops, bottoms, thick * 0.62, hemp)
        yield Circle(tops - 0.05 * thick, thick * 0.14, shade(hemp, 0.35))
