from collections.abc import Iterator

import numpy as np

from verletcli.boards import parameters, scenery
from verletcli.boards.board import Board, Handles, Stats
from verletcli.boards.parameters import File, Real, Whole
from verletcli.boards.sheets import Hanging, sheet_handles
from verletcli.drawing.colours import CREAM, mix, shade, shades
from verletcli.drawing.shapes import Line, Picture, Polygon, Shape
from verletcli.maths.geometry import cell_corners, curve, lengths, unit
from verletcli.maths.portable import Floats, sin, spread
from verletcli.physics.builders import grid
from verletcli.stills import read_still

# Threads go slack rather than push, so the cloth can bunch and fold.
SLACK = (0.3, 1.0)
PINCH = 24.0
CHECK = 30.0


class Cloth(Board):
    """A pinned grid whose links snap for good when pulled too far."""

    tear = Real(2.2, 1.5, 100, "a link snaps at this many times its length")
    cols = Whole(31, 2, 500, "points across", rebuilds=True, fills="width")
    rows = Whole(19, 2, 500, "points down", rebuilds=True, fills="height")
    passes = parameters.passes(3)
    image = File("a picture to print on the cloth")
    gravity = parameters.gravity(420)
    damping = parameters.damping(0.985)

    colours = {"cloth": ("#259a93", "#2aa79c"), "thread": (CREAM[0], "#17665f")}

    def build(self) -> None:
        self.size = width, drop = self.width - 190 * self.unit, self.height - 130 * self.unit
        left, top = (self.width - width) / 2, 40 * self.unit
        corners = (left, top), (left + width, top + drop)
        self.mesh = self.add(grid(*corners, self.cols, self.rows, across=SLACK, down=SLACK))
        self.mesh.pinch = PINCH * self.unit
        self.hanging = Hanging(self.mesh, self.gravity, self.passes, self.dt)
        self.torn = 0
        if self.image:
            read_still(self.image)
        x, y, u = self.width / 2, top + drop / 2, self.unit
        self.demo = f"""
            repeat forever
              move {x - 50 * u:.0f} {y - 40 * u:.0f}
              down
              move by {8 * u:.0f} {14 * u:.0f} over 0.5s ease out
              move by {-20 * u:.0f} {6 * u:.0f} over 0.5s ease in-out
              move by {110 * u:.0f} {110 * u:.0f} over 1.4s ease in
              move by {40 * u:.0f} {50 * u:.0f} over 0.3s ease out
              up
              move by {120 * u:.0f} {30 * u:.0f} over 0.8s ease in-out
              wait 3s
              reset
            end
        """

    def step(self) -> None:
        if self.reduced_motion:
            self.mesh.follow(passes=self.passes)
        else:
            self.mesh.step(
                self.dt, gravity=self.gravity, damping=self.damping, passes=self.passes,
                substeps=self.hanging.substeps(self.gravity, self.passes, self.dt),
            )  # fmt: skip
        self.torn += self.mesh.tear(self.tear)
        # Scraps that are torn free come to lie out of sight.
        self.mesh.confine(-self.width, -self.height, 2 * self.width, 2 * self.height)

    def handles(self) -> Handles:
        return sheet_handles(self.mesh)

    def stats(self) -> Stats:
        return {"torn": self.torn}

    def shapes(self) -> Iterator[Shape]:
        points, (across, down) = self.mesh.points, self.mesh.links
        (width, drop), dye, u = self.size, self.colour["cloth"], self.unit
        whole = across.intact[:-1] & across.intact[1:] & down.intact[:, :-1] & down.intact[:, 1:]
        ends = points[0, 0] - (26 * u, 0), points[0, -1] + (26 * u, 0)

        # Threads with no whole cell beside them are the frayed edge of a hole.
        padded = np.pad(whole, 1)
        flat = self.mesh.positions()
        fine = min(1.5 * u, width / self.cols)
        for links, beside in (
            (across, padded[:-1, 1:-1] | padded[1:, 1:-1]),
            (down, padded[1:-1, :-1] | padded[1:-1, 1:]),
        ):
            bare = links.intact & ~beside
            yield Line(flat[links.a[bare]], flat[links.b[bare]], fine, shade(dye, 0.3), False)

        hem = points[-1, :: -(-self.cols // 90)]
        hang = unit(hem - points[-2, :: -(-self.cols // 90)]) * 0.5 + (0, 0.5)
        yield Line(hem, hem + hang * 13 * u, 2.2 * u, self.colour["thread"])

        light = self.light()
        if self.image:
            yield Picture(self.image, points, width / drop, dye, light, whole)
        else:
            cell_light = (light[:-1, :-1] + light[1:, 1:]) / 2 + self.check()
            yield Polygon(cell_corners(points)[whole], shades(dye, cell_light[whole]))
        yield from scenery.rod(self, *ends, knobs=ends)

    def light(self) -> Floats:
        """At each point: soft standing folds, and shade wherever the weave has bunched."""
        points, (width, drop) = self.mesh.points, self.size
        span = lengths(np.diff(points, axis=1)) * ((self.cols - 1) / width)
        span = np.concatenate((span, span[:, -1:]), axis=1)
        folds = sin(spread(0, width / (15 * self.unit), self.cols)) * spread(0.1, 0.03, self.rows)[:, None]
        return np.clip((span - 1) * 0.6, -0.45, 0.25) + folds - 0.05

    def check(self) -> Floats:
        """A gingham pattern of light for the cells, about as large at any mesh size."""
        cols, rows = (
            np.arange(count - 1) // max(1, round(CHECK * self.unit * (count - 1) / side)) % 2
            for count, side in zip((self.cols, self.rows), self.size, strict=True)
        )
        return (cols + rows[:, None]) * 0.065
