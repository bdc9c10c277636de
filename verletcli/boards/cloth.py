import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    File,
    Floats,
    Line,
    Mesh,
    Paint,
    Picture,
    Polygon,
    Real,
    Scene,
    Shape,
    Sheet,
    Whole,
    cell_corners,
    grid,
    hang,
    lengths,
    mix,
    normalised,
    normals,
    pairs,
    rail,
    shade,
    sin,
    spread,
)

Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]


# Threads go slack rather than push, so the cloth can bunch and fold.
SLACK = (0.6, 1.0)
# Threads on the bias only stop the weave from shearing into a rag.
BIAS = (0.8, 1.12)
GIVE = 0.15
# Worn threads stretch further, so a rip runs along them. This is their stiffness at the hem, and
# how much it rises over the height of the cloth.
WORN = (0.045, 0.17)
# The air stills a sideways swing, by this share of its speed a second.
SWAY_DRAG = 8.0
PINCH = 32.0
# A finer mesh is braced and drawn through knots that are about this far apart.
KNOT_PITCH = 6.0
# A cloth of up to this many points is stepped before the clip, and keeps this share of its speed.
MOST_TO_SETTLE, SETTLING_STEPS, SETTLING_KEPT = 5000, 24, 0.75
# The side of a square of the gingham.
CHECK = 38.0
# The seconds that a new cloth takes to unroll.
UNROLLING = 0.5
# How much narrower and shorter than the field the cloth is, and how far down it hangs from.
MARGINS, TOP = (190.0, 130.0), 40.0
RAIL_OVERHANG = 26.0
TASSEL_PITCH = 9.0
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
        "cloth": Paint(("#1fa39c", "#2aa79c"), "the weave, or the backing of a picture"),
        "thread": Paint(("#bfeee2", "#17665f"), "the fringe along the hem, and loose threads"),
    }

    mesh: Mesh

    def build(self) -> None:
        # After a reset, the new cloth unrolls over what was left of the old.
        self.remains = list(self.hanging()) if hasattr(self, "mesh") else []
        width = self.width - MARGINS[0] * self.unit
        drop = self.height - MARGINS[1] * self.unit
        left, top = (self.width - width) / 2, TOP * self.unit
        right, hem = left + width, top + drop
        self.size = width, drop
        # The sides of the corner that the demo tears off.
        self.scrap = min(0.52 * width, 1.6 * drop), min(0.72 * drop, 0.85 * width)
        corners = (left, top), (right, hem)
        self.mesh = grid(*corners, self.cols, self.rows, across=SLACK, down=SLACK, give=GIVE)
        self.mesh.pinch, self.mesh.passes = PINCH * self.unit, self.passes
        self.brace(self.mesh)
        self.wear(self.mesh)
        scene = self.add(Scene())
        hang(scene, scene.add(self.mesh), self.dt)
        self.settle(scene)
        self.weave()
        self.demo = self.demo_script(right, hem)

    def brace(self, mesh: Mesh) -> None:
        """Picks the knots, and joins each to its neighbours on the bias."""
        self.knot_cols = self.knots_among(self.cols, self.size[0])
        self.knot_rows = self.knots_among(self.rows, self.size[1])
        self.knots = knots = self.knot_rows[:, None] * self.cols + self.knot_cols
        mesh.link(knots[:-1, :-1], knots[1:, 1:], band=BIAS)
        mesh.link(knots[:-1, 1:], knots[1:, :-1], band=BIAS)

    def knots_among(self, points: int, side: float) -> Numbers:
        """Which of the points along one side are knots."""
        knots = min(points, int(side / (KNOT_PITCH * self.unit)))
        return (spread(0, points - 1, knots) + 0.5).astype(np.intp)

    def wear(self, mesh: Mesh) -> None:
        """Weakens the threads that cross a ragged line, from the right side down to the hem."""
        inward, upward = np.moveaxis((mesh.points[-1, -1] - mesh.points) / self.scrap, 2, 0)
        wander = sin(self.random.uniform(0, 0.6) + (inward - upward) * 7) * 0.05
        is_beyond = (inward + upward + wander < 1).ravel()
        # Those higher up are left strong enough for the weight below them.
        worn = (WORN[0] + WORN[1] * upward * (self.scrap[1] / self.size[1])).ravel()
        for links in mesh.links:
            crosses = is_beyond[links.a] != is_beyond[links.b]
            links.stiffness = np.where(crosses, worn[links.a], 1.0)

    def settle(self, scene: Scene) -> None:
        """Lets the worn threads take up their load, so that the cloth starts still."""
        if self.cols * self.rows <= MOST_TO_SETTLE:
            for _ in range(SETTLING_STEPS):
                scene.step(self.dt)
                self.mesh.velocities = self.mesh.velocities * SETTLING_KEPT
            self.mesh.velocities = (0, 0)

    def demo_script(self, right: float, hem: float) -> str:
        """Takes hold of the corner, rips it off, shows it and drops it."""
        (wide, tall), u = self.scrap, self.unit
        x, y = right - 0.2 * wide, hem - 0.42 * tall
        return f"""
            move {x:.0f} {y:.0f}
            repeat forever
              down
              move by {14 * u:.0f} {0.18 * tall:.0f} over 0.35s
              move by {72 * u:.0f} {0.09 * (tall + self.size[1]):.0f} over 0.4s ease out
              move {x + 70 * u:.0f} {y - 0.16 * tall:.0f} over 0.5s ease in-out
              move by {-10 * u:.0f} {8 * u:.0f} over 0.9s ease in-out
              up
              move by {50 * u:.0f} {-40 * u:.0f} over 1.25s ease in-out
              reset
              move {x:.0f} {y:.0f} over 0.6s ease in-out
            end
        """

    def step(self) -> None:
        self.mesh.passes, self.mesh.tear = self.passes, self.tear
        self.mesh.push = self.mesh.velocities * (-min(SWAY_DRAG, 0.5 / self.dt), 0)
        super().step()
        # Scraps that are torn free come to lie out of sight.
        self.mesh.confine(-self.width, -self.height, 2 * self.width, 2 * self.height)

    def stats(self) -> dict[str, float]:
        return {"torn": self.mesh.torn}

    def shapes(self) -> Iterator[Shape]:
        if self.remains and self.time < UNROLLING and not self.reduced_motion:
            yield from self.unrolling(self.time / UNROLLING)
        else:
            yield from self.hanging()
        overhang = RAIL_OVERHANG * self.unit
        ends = self.mesh.points[0, [0, -1]] + pairs([-overhang, overhang], 0)
        yield from rail(self, *ends)

    def hanging(self) -> Iterator[Shape]:
        yield (fabric := self.fabric())
        at = np.asarray(fabric.grid)
        if self.mesh.torn:
            yield self.fraying(at, np.asarray(fabric.cells))
        yield self.fringe(at)

    def unrolling(self, share: float) -> Iterator[Shape]:
        """The new cloth above the roll, and the old one below it."""
        left, top = self.mesh.points[0, 0]
        right, u = self.mesh.points[0, -1, 0], self.unit
        level = top + (self.size[1] * 1.02 + 14 * u) * share * share * (3 - 2 * share)
        yield from self.kept_between(self.remains, level, math.inf)
        yield from self.kept_between(self.hanging(), -math.inf, level)
        around = spread(-1, 1, 9)[:, None]
        radius = 13 * math.sqrt(max(1 - (level - top) / self.size[1], 0)) * u
        roll = pairs((left - 2 * u, right + 2 * u), level + around * radius)
        light = 0.3 - 0.5 * (around + 0.3) * (around + 0.3)
        yield Sheet(roll, self.colour["cloth"] if self.image else self.pattern[:1], light)

    def kept_between(self, shapes: Iterable[Shape], top: float, bottom: float) -> Iterator[Shape]:
        low, high = (-math.inf, top), (math.inf, bottom)
        for shape in shapes:
            if isinstance(shape, Sheet | Picture):
                yield shape._replace(grid=np.clip(shape.grid, low, high))
            elif isinstance(shape, Polygon):
                yield shape._replace(corners=np.clip(shape.corners, low, high))
            elif isinstance(shape, Line):
                start, end = (np.clip(at, low, high) for at in (shape.start, shape.end))
                yield shape._replace(start=start, end=end)

    def fabric(self) -> Sheet | Picture:
        at = self.mesh.positions()[self.knots]
        across, down = self.threads()
        light, cells = self.light(at, across), self.cells(across, down)
        if self.image:
            aspect = self.size[0] / self.size[1]
            colours = (self.colour[name] for name in ("cloth", "thread", "ink"))
            # Imported here, since it loads the code that reads pictures.
            from verletcli.kit import backing_for

            backing = backing_for(self.image, *colours)
            return Picture(self.image, at, aspect, backing, light, cells)
        return Sheet(at, self.pattern, light, cells)

    def threads(self) -> tuple[Flags, Flags]:
        """Whether the cloth is whole from each knot to the next across, and to the next down."""
        rows, cols = self.knot_rows, self.knot_cols
        across, down, *_ = self.mesh.links
        return (
            np.logical_and.reduceat(across.intact[rows], cols[:-1], axis=1),
            np.logical_and.reduceat(down.intact[:, cols], rows[:-1], axis=0),
        )

    def cells(self, across: Flags, down: Flags) -> Numbers:
        """The corners of each cell that has cloth in it, as numbers of knots.

        A torn cell keeps a triangle at any corner where two of its threads still meet.
        """
        top, right, bottom, left = across[:-1], down[:, 1:], across[1:], down[:, :-1]
        sound = np.stack((left & top, top & right, right & bottom, bottom & left), axis=2)
        shown = sound.any(axis=2)
        cells: Numbers = self.corners[shown]
        sound = sound[shown]
        torn = np.flatnonzero(~sound.all(axis=1))
        kept = sound[torn].argmax(axis=1)
        cells[torn, (kept + 2) % 4] = cells[torn, kept - 1]
        return cells

    def fraying(self, at: Floats, cells: Numbers) -> Shape:
        """A pale line along every torn edge, and the ends of threads that stick out from it."""
        points, u = at.reshape(-1, 2), self.unit
        a, b = self.torn_edges(cells)
        start, edge = points[a], points[b] - points[a]
        count = max(round(self.size[0] / at.shape[1] / (5 * u)), 1)
        # Each thread keeps its length and lean from frame to frame.
        whim = (a * 7 + b * 13 + np.arange(count) * 11)[..., None] % 17 / 17
        roots = start + edge * (np.arange(count)[:, None] + whim) / count
        lean = normals(edge) + normalised(edge) * (whim * 5 % 1 - 0.5) + DOWN / 2
        tips = roots + lean * (2 + 7 * whim * whim) * u
        starts, ends = np.hstack((start, roots)), np.hstack((start + edge, tips))
        colour = mix(self.colour["cloth"], self.colour["thread"], 0.75)
        return Line(starts, ends, 0.9 * u, colour, round_ends=False)

    def torn_edges(self, cells: Numbers) -> tuple[Numbers, Numbers]:
        """The knots at the ends of each edge that has cloth on one side, and is no selvedge."""
        a, b = cells.ravel(), cells[:, [1, 2, 3, 0]].ravel()
        # An edge's ends are at most a row and a knot apart, so this numbers each edge uniquely.
        stride = 2 * len(self.knot_cols) + 2
        is_shared = np.isin(a * stride + b, b * stride + a, kind="table")
        is_torn = ~is_shared & (self.selvedges[a] & self.selvedges[b] == 0)
        return a[is_torn, None], b[is_torn, None]

    def fringe(self, at: Floats) -> Shape:
        tassels = int(self.size[0] / (TASSEL_PITCH * self.unit))
        step = math.ceil(at.shape[1] / tassels)
        above, hem = at[-2:, ::step]
        tips = hem + (normalised(hem - above) + DOWN) * (7 * self.unit)
        splay = (2.8 * self.unit, 0)
        return Polygon(np.stack((hem, tips - splay, tips + splay), axis=1), self.colour["thread"])

    def light(self, at: Floats, across: Flags) -> Floats:
        """Lights each knot: soft standing folds, and shade wherever the weave has bunched."""
        span = lengths(np.diff(at, axis=1)) / np.diff(self.knot_cols)
        bunching = np.clip(span * ((self.cols - 1) / self.size[0]) - 1, -0.4, 0.2) * across
        padded = bunching[np.ix_(*(np.arange(-1, n + 1).clip(0, n - 1) for n in bunching.shape))]
        sideways = padded[:, :-1] + padded[:, 1:]
        light: Floats = (sideways[:-2] + 2 * sideways[1:-1] + sideways[2:]) / 12 + self.folds
        return light

    def weave(self) -> None:
        """What the drawing needs that never moves. It looks alike at any mesh size."""
        rows, cols = self.knots.shape
        self.corners = cell_corners(np.arange(rows * cols).reshape(rows, cols))
        # A bit for each side of the cloth that a knot lies on.
        row, col = np.divmod(np.arange(rows * cols), cols)
        self.selvedges = (row == 0) + 2 * (row == rows - 1) + 4 * (col == 0) + 8 * (col == cols - 1)
        ripple = sin(spread(0, self.size[0] / (20.5 * self.unit), self.cols)[self.knot_cols])
        self.folds = ripple * spread(0.15, 0.07, rows)[:, None] - 0.15
        self.pattern = self.gingham()

    def gingham(self) -> NDArray[np.uint8]:
        """A colour for each square. Their counts are odd, so that opposite edges match."""
        across, down = (np.arange(round(side / (CHECK * self.unit)) | 1) % 2 for side in self.size)
        dyes = np.array([shade(self.colour["cloth"], light) for light in (0, 0.13, 0.3)], np.uint8)
        squares: NDArray[np.uint8] = dyes[across + down[:, None]]
        return squares
