from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    File,
    Line,
    Paint,
    Picture,
    Polygon,
    Real,
    Scene,
    Shape,
    Whole,
    cell_corners,
    grid,
    hang,
    lengths,
    normalised,
    rail,
    shade,
    shades,
    sin,
    spread,
)

Floats = NDArray[np.float64]


# Threads go slack rather than push, so the cloth can bunch and fold.
SLACK = (0.3, 1.0)
GIVE = 0.15
PINCH = 32.0
CHECK = 30.0
DOWN = np.array((0.0, 1.0))


class Cloth(Board):
    """A pinned grid whose links snap for good when pulled too far."""

    tear = Real(2, 1.5, 100, "a link snaps at this many times its length")
    cols = Whole(31, 2, 500, "points across", rebuilds=True, fills="width")
    rows = Whole(19, 2, 500, "points down", rebuilds=True, fills="height")
    passes = Whole(3, 1, 100, "times that every link is relaxed in a step")
    image = File("a picture to print on the cloth")
    gravity = Real(420, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.985, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "cloth": Paint(("#177a7c", "#2aa79c"), "the weave, or the backing of a picture"),
        "thread": Paint(("#4fa8a2", "#17665f"), "the fringe along the hem"),
    }

    def build(self) -> None:
        self.size = width, drop = self.width - 190 * self.unit, self.height - 130 * self.unit
        left, top = (self.width - width) / 2, 40 * self.unit
        corners = (left, top), (left + width, top + drop)
        scene = self.add(Scene())
        sheet = grid(*corners, self.cols, self.rows, across=SLACK, down=SLACK, give=GIVE)
        self.mesh = scene.add(sheet)
        sheet.pinch, sheet.passes = PINCH * self.unit, self.passes
        hang(scene, sheet, self.dt)
        self.weave()
        x, y, u = self.width / 2, top + drop / 2, self.unit
        self.demo = f"""
            repeat forever
              move {x - 30 * u:.0f} {y - 24 * u:.0f}
              down
              move by {-8 * u:.0f} {7 * u:.0f} over 0.6s ease out
              move by {10 * u:.0f} {-3 * u:.0f} over 0.7s ease in-out
              move by {-6 * u:.0f} {-6 * u:.0f} over 0.5s ease in-out
              move by {80 * u:.0f} {60 * u:.0f} over 0.07s
              move by {40 * u:.0f} {10 * u:.0f} over 0.4s ease out
              move {x + 265 * u:.0f} {y:.0f} over 0.7s ease in-out
              up
              wait 3.5s
              reset
            end
        """

    def step(self) -> None:
        self.mesh.passes, self.mesh.tear = self.passes, self.tear
        super().step()
        # Scraps that are torn free come to lie out of sight.
        self.mesh.confine(-self.width, -self.height, 2 * self.width, 2 * self.height)

    def stats(self) -> dict[str, float]:
        return {"torn": self.mesh.torn}

    def shapes(self) -> Iterator[Shape]:
        points, (width, drop), dye = self.mesh.points, self.size, self.colour["cloth"]
        shown, cells = self.cells()
        if self.mesh.torn:
            yield from self.loose_threads(shown)
        yield self.fringe()
        light = self.light()
        if self.image:
            yield Picture(self.image, points, width / drop, dye, light, cells)
        else:
            cell_light = (light[:-1, :-1] + light[1:, 1:]) / 2 + self.pattern
            yield Polygon(self.mesh.positions()[cells], shades(dye, cell_light[shown]))
        ends = points[0, 0] - (26 * self.unit, 0), points[0, -1] + (26 * self.unit, 0)
        yield from rail(self, *ends)

    def cells(self) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which cells have cloth in them, and the numbers of their corners.

        A torn cell keeps a triangle at any corner where two of its links still meet.
        """
        across, down = (links.intact for links in self.mesh.links)
        top, right, bottom, left = across[:-1], down[:, 1:], across[1:], down[:, :-1]
        sound = np.stack((left & top, top & right, right & bottom, bottom & left), axis=2)
        shown = sound.any(axis=2)
        cells, sound = self.corners[shown], sound[shown]
        torn = np.flatnonzero(~sound.all(axis=1))
        kept = sound[torn].argmax(axis=1)
        cells[torn, (kept + 2) % 4] = cells[torn, kept - 1]
        return np.asarray(shown), cells

    def loose_threads(self, shown: NDArray[np.bool_]) -> Iterator[Shape]:
        """A hole's frayed edge: links with no cloth beside them, and the ends of snapped ones."""
        at, filled = self.mesh.positions(), np.pad(shown, 1)
        pitch = self.size[0] / self.cols
        fine, colour = min(1.3 * self.unit, pitch), shade(self.colour["cloth"], 0.3)
        beside = filled[:-1, 1:-1] | filled[1:, 1:-1], filled[1:-1, :-1] | filled[1:-1, 1:]
        starts, ends = [], []
        for links, covered, stride in zip(self.mesh.links, beside, (1, self.cols), strict=True):
            bare, snapped = links.intact & ~covered, ~links.intact
            starts.append(at[links.a[bare]])
            ends.append(at[links.b[bare]])
            for end, behind in ((links.a[snapped], -stride), (links.b[snapped], stride)):
                onward = normalised(at[end] - at.take(end + behind, axis=0, mode="clip")) + DOWN / 2
                starts.append(at[end])
                ends.append(at[end] + onward * ((6 + end % 5) * min(self.unit, pitch / 5))[:, None])
        yield Line(np.concatenate(starts), np.concatenate(ends), fine, colour, round_ends=False)

    def fringe(self) -> Shape:
        above, hem = self.mesh.points[-2:, :: -(-self.cols // self.tassels)]
        tips = hem + (normalised(hem - above) + DOWN) * (7 * self.unit)
        splay = (2.8 * self.unit, 0)
        return Polygon(np.stack((hem, tips - splay, tips + splay), axis=1), self.colour["thread"])

    def light(self) -> Floats:
        """At each point: soft standing folds, and shade wherever the weave has bunched."""
        span = lengths(np.diff(self.mesh.points, axis=1)) * ((self.cols - 1) / self.size[0])
        span = np.concatenate((span, span[:, -1:]), axis=1)
        return np.clip((span - 1) * 0.8, -0.45, 0.25) + self.folds

    def weave(self) -> None:
        """What the drawing needs that never moves. It looks alike at any mesh size."""
        self.corners = cell_corners(np.arange(self.rows * self.cols).reshape(self.rows, self.cols))
        self.tassels = int(self.size[0] / (9 * self.unit))
        ripple = sin(spread(0, self.size[0] / (15 * self.unit), self.cols))
        self.folds = ripple * spread(0.1, 0.04, self.rows)[:, None] - 0.09
        cols, rows = (
            np.arange(count - 1) // max(1, round(CHECK * self.unit * (count - 1) / side)) % 2
            for count, side in zip((self.cols, self.rows), self.size, strict=True)
        )
        self.pattern = (cols + rows[:, None]) * 0.075
