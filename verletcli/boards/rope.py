from collections.abc import Iterator

import numpy as np

from verletcli.drawing.colours import CORAL, Paint, shade
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape
from verletcli.framework import parameters, scenery
from verletcli.framework.board import Board, Handles, Stats
from verletcli.framework.parameters import Whole
from verletcli.maths.geometry import curve, lengths, normalised, normals
from verletcli.maths.portable import spread, total
from verletcli.physics.builders import chain

ARTICLE_POINTS = 14
THICKNESS = 10.0
TWIST_PITCH = 6.4
# One strand's visible turn, as (along, across) the rope in thicknesses.
STRAND = np.array(
    [(-0.62, -0.5), (-0.3, -0.52), (0.1, -0.2), (0.62, 0.4), (0.62, 0.5), (0.3, 0.52), (-0.1, 0.2),
     (-0.62, -0.4)]
)  # fmt: skip


class Rope(Board):
    """A chain of points and links, hung by one end; drag any point."""

    passes = parameters.passes(3)
    points = Whole(ARTICLE_POINTS, 2, 1000, "points along the rope", rebuilds=True)
    gravity = parameters.gravity(900)
    damping = parameters.damping(0.992)

    colours = {
        "rope": Paint(("#d4a566", "#c48f45"), "the strands and the tassel"),
        "binding": Paint(CORAL, "the whipping above the tassel"),
    }

    def build(self) -> None:
        x, y = self.width / 2, 38 * self.unit
        self.length = length = self.height - 130 * self.unit
        self.mesh = self.add(chain((x, y), (x, y + length), self.points))
        self.mesh.pin(0)
        side = min(length, x - 30)
        self.demo = f"""
            move @tip
            repeat forever
              down
              move {x + 0.68 * side:.0f} {y + 0.72 * length:.0f} over 0.55s ease out
              move {x + 0.81 * side:.0f} {y + 0.56 * length:.0f} over 1.45s ease in-out
              wait 0.05s
              up
              move by 20 50 over 0.8s ease out
              wait 1.8s
              move @tip over 0.8s ease in-out
            end
        """

    def step(self) -> None:
        if self.reduced_motion:
            self.mesh.follow(passes=self.passes)
            return
        # Substeps ignore `passes` and the step, so that a sweep of either shows its effect.
        substeps = -(-self.points // ARTICLE_POINTS)
        self.mesh.step(
            self.dt, gravity=self.gravity, damping=self.damping, passes=self.passes,
            substeps=substeps,
        )  # fmt: skip

    def handles(self) -> Handles:
        points = self.mesh.points
        return {"anchor": points[0], "middle": points[self.points // 2], "tip": points[-1]}

    def stats(self) -> Stats:
        return {"stretch": total(lengths(np.diff(self.mesh.points, axis=0))) / self.length - 1}

    def shapes(self) -> Iterator[Shape]:
        hemp, binding, thick = self.colour["rope"], self.colour["binding"], THICKNESS * self.unit
        spine = curve(self.mesh.points, int(self.length / (TWIST_PITCH * self.unit)))
        along = normalised(np.diff(spine, axis=0))
        across = normals(along)
        (x, y), tip, out, side = spine[0], spine[-1], along[-1] * thick, across[-1] * thick
        ends = (x - 120 * self.unit, y), (x + 120 * self.unit, y)
        yield from scenery.rod(self, *ends, knobs=ends)

        core = np.concatenate((spine[:-1:2], spine[-1:]))
        yield Line(core[:-1], core[1:], thick * 0.8, shade(hemp, -0.5), round_ends=False)
        middles = (spine[:-1] + spine[1:])[:, None] / 2
        strand = (STRAND[:, :1] * along[:, None] + STRAND[:, 1:] * across[:, None]) * thick
        yield Polygon(middles + strand, hemp)
        yield Polygon(middles + strand[:, [0, 2, 4, 6]] * 0.6 - 0.08 * thick, shade(hemp, 0.35))

        fan = spread(-1, 1, 7)[:, None]
        fringe = tip + out * (2.7 - 0.4 * fan * fan) + side * fan * 0.85
        tones = [shade(hemp, -0.2 if index % 2 else 0.15) for index in range(7)]
        yield Line(tip + side * fan * 0.35, fringe, thick * 0.24, tones)
        wraps = tip + out * spread(-0.6, 0.3, 4)[:, None]
        yield Line(wraps - side * 0.48, wraps + side * 0.48, thick * 0.3, binding)

        coils = x + spread(-0.75, 0.75, 3) * thick
        tops, bottoms = (
            [(c + 1, y - thick / 2) for c in coils],
            [(c - 1, y + thick / 2) for c in coils],
        )
        yield Line(tops, bottoms, thick * 0.85, shade(hemp, -0.5))
        yield Line(tops, bottoms, thick * 0.62, hemp)
        yield Circle(np.array(tops) - 0.05 * thick, thick * 0.14, shade(hemp, 0.35))
