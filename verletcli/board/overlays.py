"""The overlays: trails, strobes, arrows for velocity and force, live graphs, rulers and grids.

`overlay_shapes` gathers what a board's overlays draw, and `ready_made` makes those of `--show`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.camera import seen_box, view_of
from verletcli.board.overlay_base import (
    BoardView,
    Overlay,
    Subject,
    body_of,
    checked_subjects,
    place_of,
    velocity_of,
)
from verletcli.board.solid_looks import looks_of, solid_paints
from verletcli.board.solid_renderer import BodyColours, keyhole
from verletcli.drawing import colours
from verletcli.drawing.chart import brief, round_step, ticks
from verletcli.drawing.colours import Colour, fade, mix, rgba
from verletcli.drawing.shapes import Arrow, Circle, Label, Line, Polygon, Shape, Stroke
from verletcli.drawing.text_layout import text_size
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError, notice, quoted, unknown
from verletcli.maths.geometry import (
    lengths,
    normalised,
    normals,
    pairs,
    rounded_box,
    turned,
    unit_circle,
)
from verletcli.maths.portable import Floats, cos, hypot, sin, spread, total
from verletcli.physics.fluid import Fluid
from verletcli.physics.free_body import forces_on
from verletcli.physics.mesh import Mesh
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.validation import BodyColour, count, number, numbers, place

# A trail fades in this many steps, so that a GIF's palette can hold them all.
_TRAIL_TONES = 8
# In pixels a second. Nothing moves so fast, so the board has put it there.
_TELEPORT_SPEED = 9000.0

# In field units. An arrow shorter than the first is left out, and a blow's stops at the second.
_SHORTEST_ARROW, _LONGEST_ARROW = 5.0, 150.0
_WEIGHT_LENGTH, _SHAFT, _ARROW_TEXT = 75.0, 3.2, 12.0
# In halves of a label's size: other places for it round a tip, and points that it then covers.
_LABEL_OFFSETS = np.array(
    [(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2.4), (0, 2.4)]
)
_LABEL_POINTS = pairs(spread(-1, 1, 7), np.array([[-0.7], [0.7]])).reshape(-1, 2)
_UNSTEADY_FORCES = {"normal", "friction", "contact", "impact", "hand"}
_FORCE_COLOURS = {
    "weight": colours.CORAL, "attraction": colours.CORAL, "normal": colours.SKY,
    "contact": colours.SKY, "buoyancy": colours.SKY, "friction": colours.AMBER,
    "drag": colours.AMBER, "push": colours.ROSE, "hand": colours.ROSE, "impact": colours.SKY,
}  # fmt: skip

_GRAPH_COLOURS = (
    colours.AMBER,
    colours.SKY,
    colours.ROSE,
    colours.TEAL,
    colours.VIOLET,
    colours.CORAL,
)
# In field units: the usual panel, the room round it, and the size of its text.
_GRAPH_SIZE, _GRAPH_MARGIN, _GRAPH_TEXT = (236.0, 128.0), 12.0, 10.0

Box = tuple[float, float, float, float]

# In field units: the least room from one number to the next, and the size of their text.
_RULER_SPACING, _RULER_TEXT = 46.0, 10.0

# Arrows on more bodies than this would hide each other.
_MOST_SUBJECTS = 3


class _Tracker(Overlay):
    """An overlay that shows where bodies have been.

    Each row of its memory is a time, and then each subject's x, y and angle.
    """

    def __init__(
        self, subjects: tuple[Subject | Sequence[Subject], ...], colour: BodyColour
    ) -> None:
        self._subjects, self.colour = checked_subjects(subjects, f"a {type(self).__name__}"), colour
        self._memory = np.empty((0, 1 + 3 * len(self._subjects)))

    def _note(self, time: float, most: int) -> None:
        poses = [(*place_of(each), getattr(each, "angle", 0.0)) for each in self._subjects]
        self._memory = np.vstack((self._memory, np.append(time, poses)))[-most:]

    def _paints(self, board: BoardView) -> list[Colour]:
        palette, bodies = BodyColours(board.colour), list(map(body_of, self._subjects))
        own: dict[int, Colour] = {}
        for scene in board._added_scenes:
            keys = [
                id(b) for b in bodies if isinstance(b, Solid) and id(b) in scene._roster.serials
            ]
            rows = scene._solid_serials().searchsorted([scene._roster.serials[key] for key in keys])
            paints = solid_paints(scene, looks_of(scene, palette), palette)[rows]
            own |= zip(keys, map(rgba, paints.tolist()), strict=True)
        usual = palette.of(None, colours.SKY)
        return [palette.of(self.colour, own.get(id(body), usual)) for body in bodies]


class Trail(_Tracker):
    """A line that fades behind each body. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them.
        seconds: How far back it goes, up to 60.
        width: Its width at its head, in field units.
        colour: The name of one of the board's colours, or a CSS colour. By default, the body's.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        seconds: float = 1.5,
        width: float = 3.0,
        colour: BodyColour = None,
    ) -> None:
        super().__init__(bodies, colour)
        self.seconds, self.width = number(seconds, "seconds", 0, 60), number(width, "width", 0)

    def _watch(self, board: BoardView) -> None:
        self._note(board.time, round(number(self.seconds, "seconds", 0, 60) / board.dt) + 1)

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        if len(self._memory) < 2:
            return
        times, paper = self._memory[:, 0], board.colour["background"]
        age = (times[-1] - times[1:].repeat(2)) / max(self.seconds, board.dt)
        youth = np.clip(1 - age, 0, 0.999)
        widths, tone = (
            self.width / view.scale * (0.25 + 0.75 * youth),
            (youth * _TRAIL_TONES).astype(np.intp),
        )
        for index, paint in enumerate(self._paints(board)):
            path = self._memory[:, 1 + 3 * index : 3 + 3 * index]
            steps = lengths(path[1:] - path[:-1])
            drawn = ((steps > 0) & (steps < _TELEPORT_SPEED * board.dt)).repeat(2)
            tones = np.array(
                [mix(paper, paint, (n + 1) / (_TRAIL_TONES + 1)) for n in range(_TRAIL_TONES)],
                np.uint8,
            )
            path = _with_midpoints(path)
            yield Line(path[:-1][drawn], path[1:][drawn], widths[drawn], tones[tone[drawn]])


def _with_midpoints(path: Floats) -> Floats:
    """Subdivides a path by the four-point rule. A bounce or a jump keeps its corner."""
    steps = path[1:] - path[:-1]
    before, after = np.vstack((steps[:1], steps[:-1])), np.vstack((steps[1:], steps[-1:]))
    is_smooth = np.maximum(lengths(before - steps), lengths(after - steps)) < 0.8 * lengths(steps)
    finer = path.repeat(2, axis=0)[:-1]
    finer[1::2] += steps / 2 + np.where(is_smooth[:, None], (before - after) / 16, 0.0)
    return finer


class Strobe(_Tracker):
    """Ghosts of each body at even times, as a strobe shows them. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them. Any but a solid leaves a dot.
        every: The seconds from one ghost to the next.
        most: How many of the latest it keeps.
        colour: The name of one of the board's colours, or a CSS colour. By default, the body's.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        every: float = 0.2,
        most: int = 40,
        colour: BodyColour = None,
    ) -> None:
        super().__init__(bodies, colour)
        self.every, self.most = number(every, "every", 1e-4), count(most, "most", 1, 1000)

    def _watch(self, board: BoardView) -> None:
        def flash(time: float) -> float:
            return (time + board.dt / 2) // self.every

        if not len(self._memory) or flash(board.time) > flash(self._memory[-1, 0]):
            self._note(board.time, self.most)

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        for index, paint in enumerate(self._paints(board)):
            subject, poses = self._subjects[index], self._memory[:, 1 + 3 * index : 4 + 3 * index]
            # What lies still would pile its ghosts up.
            poses = poses[np.append(np.diff(poses, axis=0).any(axis=1), True)[: len(poses)]]
            poses = poses[np.isfinite(poses[:, 0])]
            if not isinstance(subject, Solid):
                yield Circle(poses[:, :2], 3 / view.scale, fade(paint, 0.7))
                continue
            shape = subject._geometry
            outline = unit_circle(40) * shape.bounding_radius if shape.is_ball else shape.outline
            for x, y, angle in poses.tolist():
                for figure in [each.rings for each in shape.figures] or [[outline]]:
                    rings = [
                        turned(ring, cos(angle), sin(angle)) + np.array((x, y)) for ring in figure
                    ]
                    yield Polygon(keyhole(rings), fade(paint, 0.16))
                    for ring in rings:
                        yield Stroke(ring, 1.25 / view.scale, fade(paint, 0.6), closed=True)


class _Vector(NamedTuple):
    # In the field.
    start: tuple[float, float]
    reach: tuple[float, float]
    text: str
    paint: Colour


class Velocity(Overlay):
    """An arrow for each body's velocity. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them.
        seconds: The arrow reaches as far as the body would go in this long.
        metre: The pixels in a metre. With it, the label gives the speed in m/s.
        colour: The name of one of the board's colours, or a CSS colour.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        seconds: float = 0.2,
        metre: float | None = None,
        colour: BodyColour = None,
    ) -> None:
        self._subjects, self.colour = checked_subjects(bodies, "a Velocity"), colour
        self.seconds, self.metre = number(seconds, "seconds", 0), _checked_metre(metre)


class Forces(Overlay):
    """A labelled arrow for each force on each solid. Pass it to the board's `add`.

    Args:
        *solids: Solids, or lists of them.
        scale: An arrow's length for each unit of force. By default the greatest weight is 75 long.
        metre: The pixels in a metre. With it, labels give newtons, taking masses as kilograms.
    """

    def __init__(
        self,
        *solids: Solid | Sequence[Solid],
        scale: float | None = None,
        metre: float | None = None,
    ) -> None:
        subjects = checked_subjects(solids, "Forces")
        self._solids = [each for each in subjects if isinstance(each, Solid)]
        if len(self._solids) < len(subjects):
            raise TypeError("Forces needs solids")
        self.scale = None if scale is None else number(scale, "scale", 0)
        self.metre = _checked_metre(metre)
        self._names: list[str] = []
        self._memory = np.zeros((1, 4))

    def _watch(self, board: BoardView) -> None:
        """Records rows of a solid's number, a name's number and a force.

        The first row has the force that is drawn 75 long: the greatest weight, or with none the
        greatest steady pull that it has seen.
        """
        rows, pulls = [], [(False, 0.0)]
        for scene in board._added_scenes:
            for index, solid in enumerate(self._solids):
                for name, force in forces_on(scene, solid) if solid in scene.solids else ():
                    self._names += [name] * (name not in self._names)
                    rows.append((index, self._names.index(name), *force))
                    if name not in _UNSTEADY_FORCES:
                        pulls.append((name == "weight", hypot(*force)))
        self._memory = np.array([(max(self._memory[0, 0], max(pulls)[1]), 0, 0, 0), *rows])


def _checked_metre(metre: float | None) -> float | None:
    return None if metre is None else number(metre, "metre", 1e-9)


def _vector_shapes(
    overlays: Sequence[Overlay], board: BoardView, view: Transform
) -> Iterator[Shape]:
    """Yields the arrows of all the overlays together, so that no label covers another."""
    vectors = [
        vector
        for each in overlays
        if isinstance(each, Velocity | Forces)
        for vector in (
            _velocities(each, board, view)
            if isinstance(each, Velocity)
            else _forces(each, board, view)
        )
        if hypot(*vector.reach) >= _SHORTEST_ARROW
        and 0 <= vector.start[0] <= board.width
        and 0 <= vector.start[1] <= board.height
    ]
    if not vectors:
        return
    paper, field = board.colour["background"], np.array((board.width, board.height))
    starts, reaches = (
        np.array([each.start for each in vectors]),
        np.array([each.reach for each in vectors]),
    )
    tips = starts + reaches * np.minimum(_LONGEST_ARROW / lengths(reaches), 1)[:, None]
    shafts = starts[:, None] + (tips - starts)[:, None] * spread(0, 1, 24)[:, None]
    # Points that a label should not cover.
    busy = shafts.reshape(-1, 2)
    for (_, reach, text, paint), shaft in zip(vectors, shafts, strict=True):
        half = np.array((text_size(text, _ARROW_TEXT)[0] / 2, _ARROW_TEXT / 2)) + 4
        tip = shaft[((shaft >= 0) & (shaft <= field)).all(axis=1)][-1]
        at = _label_place(tip, normalised(np.array(reach)), half, field, busy)
        busy = np.vstack((busy, at + half * _LABEL_POINTS))
        ends = at - (half[0] - 7, 0), at + np.array((half[0] - 7, 0))
        yield Line(*ends, _ARROW_TEXT + 4, fade(paper, 0.75))
        yield Label(text, at, _ARROW_TEXT, paint, "centre")
    # The shortest come last, so that none is hidden.
    for index in np.argsort(-lengths(reaches), kind="stable").tolist():
        # A rim of the backdrop keeps it clear against a body of its own colour.
        rims = 1.1 * unit_circle(6)
        yield Arrow(starts[index] + rims, tips[index] + rims, _SHAFT, paper)
        yield Arrow(starts[index], tips[index], _SHAFT, vectors[index].paint)
    yield Circle(starts, 2.6, board.colour["ink"])


def _label_place(tip: Floats, way: Floats, half: Floats, field: Floats, busy: Floats) -> Floats:
    """Returns a label's place: beyond its arrow's tip if that is clear, or else beside it."""
    places = np.clip(tip + np.vstack((way, _LABEL_OFFSETS)) * (half + 4), half, field - half)
    covered = (np.abs(places[:, None] - busy) < half).all(axis=2)
    best: Floats = places[np.count_nonzero(covered, axis=1).argmin()]
    return best


def _velocities(overlay: Velocity, board: BoardView, view: Transform) -> Iterator[_Vector]:
    paint, scale = (
        BodyColours(board.colour).of(overlay.colour, colours.TEAL),
        overlay.seconds * view.scale,
    )
    for subject in overlay._subjects:
        if not isinstance(subject, Solid) or subject._host:
            vx, vy = velocity_of(subject)
            text = f"{hypot(vx, vy) / overlay.metre:.1f} m/s" if overlay.metre else "velocity"
            yield _Vector(view.point(*place_of(subject)), (vx * scale, vy * scale), text, paint)


def _forces(overlay: Forces, board: BoardView, view: Transform) -> Iterator[_Vector]:
    palette, (usual, *_), rows = BodyColours(board.colour), overlay._memory[0], overlay._memory[1:]
    for solid_number, name_number, x, y in rows.tolist():
        solid, name = overlay._solids[int(solid_number)], overlay._names[int(name_number)]
        scale = (
            _WEIGHT_LENGTH / (usual or solid.mass * 900) if overlay.scale is None else overlay.scale
        )
        text = f"{name} {brief(hypot(x, y) / overlay.metre)} N" if overlay.metre else name
        paint = palette.of(None, _FORCE_COLOURS.get(name, colours.VIOLET))
        yield _Vector(view.point(solid.x, solid.y), (x * scale, y * scale), text, paint)


class Graph(Overlay):
    """A live graph of some of a board's `stats` against time. Pass it to the board's `add`.

    Args:
        *stats: The names of the stats to plot. By default it has them all.
        unit: What they are measured in, such as "J".
        seconds: How much time it spans. After that, it scrolls.
        limits: The least and the most value that it shows. By default they grow to fit, and hold 0.
        box: Its x, y, width and height in the field. By default it is at the top right.
    """

    def __init__(
        self,
        *stats: str,
        unit: str = "",
        seconds: float = 4.0,
        limits: tuple[float, float] | None = None,
        box: Box | None = None,
    ) -> None:
        if not all(isinstance(name, str) for name in stats):
            raise TypeError('a Graph takes the names of stats, as in Graph("energy")')
        self._names, self._unit = list(stats), str(unit)
        self._seconds = number(seconds, "seconds", 0.1, 600)
        self._limits = None if limits is None else place(limits, "limits")
        if self._limits and self._limits[0] >= self._limits[1]:
            raise ValueError("a Graph's limits are its least value, and then a larger one")
        self._box = None if box is None else numbers(box, "box").tolist()
        if self._box and (np.shape(self._box) != (4,) or self._box[2] < 100 or self._box[3] < 70):
            raise ValueError("a Graph's box is its x, y, width and height, at least 100 by 70")
        # How many lines each stat has.
        self._widths: list[int] = []

    def _read(self, board: BoardView) -> Mapping[str, ArrayLike]:
        return board.stats()

    def _watch(self, board: BoardView) -> None:
        """Records a row of the time and each value. The first two rows are the least and most."""
        stats = self._read(board)
        self._names = self._names or list(stats)
        if not self._names:
            raise VerletError("a Graph needs the board to have stats")
        for name in self._names:
            if name not in stats:
                raise unknown("stat", name, stats)
        values = [numbers(stats[name], f"the stat {quoted(name)}").ravel() for name in self._names]
        row, known = np.concatenate(([board.time], *values)), self._memory
        if not known.size:
            self._widths, self._memory = [len(each) for each in values], np.array([row] * 3)
        elif [len(each) for each in values] != self._widths:
            raise VerletError("a stat in a Graph must keep the same length")
        elif not _stands_still(board):
            recent = known[2:][known[2:, 0] > board.time - self._seconds - board.dt / 2]
            self._memory = np.vstack(
                (np.minimum(known[0], row), np.maximum(known[1], row), recent, row)
            )

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        if not self._memory.size:
            return
        (x, y, width, height), (least, most, *_) = self._place(board), self._memory[:2, 1:]
        ink, paper = board.colour["ink"], board.colour["background"]
        panel = rounded_box(width / 2, height / 2, 7.0) + np.array((x + width / 2, y + height / 2))
        yield Polygon(panel, fade(mix(paper, ink, 0.04), 0.7))
        yield Stroke(panel, 1, mix(paper, ink, 0.2), closed=True)
        paints = [
            BodyColours(board.colour).of(None, _GRAPH_COLOURS[n % 6])
            for n in range(len(self._names))
        ]
        legend, below = self._legend(x, y, width, paints, mix(ink, paper, 0.3))
        yield from legend
        low, high = self._limits or (least.min(initial=0.0), most.max(initial=0.0))
        # A rounding error beyond a tick is no reason for another.
        slack = (high - low) * 0.004
        rows = ticks(
            min(low + slack, 0) if not self._limits else low, high - slack, 4 if height > 110 else 2
        )
        low, high = self._limits or (rows[0], rows[-1])
        rows = [value for value in rows if low <= value <= high]
        indent = max((text_size(brief(value), _GRAPH_TEXT)[0] for value in rows), default=0.0) + 13
        plot = x + indent, below + 4, x + width - 16, y + height - 20
        yield from self._plot(plot, rows, (low, high), paints, ink, paper)

    def _place(self, board: BoardView) -> Box:
        if self._box:
            x, y, width, height = self._box
            return x, y, width, height
        earlier = board._overlays[: board._overlays.index(self)]
        above = len([each for each in earlier if isinstance(each, Graph) and not each._box])
        width = min(_GRAPH_SIZE[0], board.width - 2 * _GRAPH_MARGIN)
        return (
            board.width - width - _GRAPH_MARGIN,
            _GRAPH_MARGIN + above * (_GRAPH_SIZE[1] + 8),
            width,
            _GRAPH_SIZE[1],
        )

    def _legend(
        self, left: float, top: float, width: float, paints: list[Colour], quiet: Colour
    ) -> tuple[list[Shape], float]:
        """Returns the legend's labels, and the y of their foot."""
        x, y, labels = left + 9, top + 13, list[Shape]()
        unit = [(f"({self._unit})", quiet)] if self._unit else []
        for text, paint in [*zip(self._names, paints, strict=True), *unit]:
            room = text_size(text, _GRAPH_TEXT)[0]
            if x + room > left + width - 6 and x > left + 9:
                x, y = left + 9, y + _GRAPH_TEXT + 3
            labels.append(Label(text, (x, y), _GRAPH_TEXT, paint))
            x += room + 8
        return labels, y + _GRAPH_TEXT

    def _plot(
        self,
        box: Box,
        rows: list[float],
        limits: tuple[float, float],
        paints: list[Colour],
        ink: Colour,
        paper: Colour,
    ) -> Iterator[Shape]:
        (left, top, right, bottom), (low, high) = box, limits
        times, values = self._memory[2:, 0], self._memory[2:, 1:]
        first, quiet = max(float(times[-1]) - self._seconds, 0.0), mix(ink, paper, 0.35)

        def across(time: Floats | float) -> Floats:
            return left + np.maximum(np.subtract(time, first), 0) / self._seconds * (right - left)

        def up(value: Floats | float) -> Floats:
            return bottom + np.clip(np.subtract(value, low) / (high - low), 0, 1) * (top - bottom)

        for value in rows:
            level, tone = float(up(value)), mix(paper, ink, 0.16 if value else 0.45)
            yield Line((left, level), (right, level), 1, tone, round_ends=False)
            yield Label(brief(value), (left - 5, level), _GRAPH_TEXT, quiet, "right")
        step = round_step(self._seconds, 4 if right - left > 150 else 2)
        for tick in range(-int(-first // step), int((first + self._seconds + 1e-9) // step) + 1):
            at = float(across(float(tick * step)))
            yield Line((at, bottom), (at, bottom + 3), 1, quiet, round_ends=False)
            yield Label(
                f"{float(tick * step):g} s", (at, bottom + 11), _GRAPH_TEXT, quiet, "centre"
            )
        for column, paint in zip(
            values.T, np.repeat(paints, self._widths, axis=0).tolist(), strict=True
        ):
            line = pairs(across(times), up(column))
            yield Stroke(line, 1.8, tuple(paint))
            yield Circle(line[-1], 2.6, tuple(paint))


def _stands_still(board: BoardView) -> bool:
    """Whether reduced motion holds the scenes still, so that a graph must not scroll."""
    return board.reduced_motion and not any(scene.essential for scene in board._added_scenes)


class Ruler(Overlay):
    """A ruler in metres. Pass it to the board's `add`.

    Args:
        start: The (x, y) of its zero.
        end: The (x, y) of its other end.
        metre: The pixels in a metre.
    """

    def __init__(self, start: ArrayLike, end: ArrayLike, *, metre: float = 100.0) -> None:
        self._ends = np.array((place(start, "start"), place(end, "end")))
        self._metre = number(metre, "metre", 1e-6)
        if not 0 < lengths(self._ends[1] - self._ends[0]) <= 100_000:
            raise ValueError("a ruler's ends must be apart, by at most 100,000 pixels")

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        start, end = view.points(self._ends)
        length, step = float(lengths(end - start)), _step(self._metre * view.scale)
        # Its numbers lie below it, or to its left.
        aside, pitch = normals(end - start), step * self._metre * view.scale / 5
        aside = aside if aside[1] - aside[0] > 0 else -aside
        counts = np.arange(int(length / pitch + 1e-6) + 1)
        marks = start + (end - start) * (counts * pitch / length)[:, None]
        seen = (
            (marks > -_RULER_SPACING)
            & (marks < np.add((board.width, board.height), _RULER_SPACING))
        ).all(axis=1)
        counts, marks = counts[seen], marks[seen]
        paint = mix(board.colour["ink"], board.colour["background"], 0.3)
        yield Line(start, end, 1.25, paint)
        yield Line(marks, marks + aside * np.where(counts % 5, 3.5, 7)[:, None], 1, paint)
        for nth, mark in zip(counts[counts % 5 == 0].tolist(), marks[counts % 5 == 0], strict=True):
            text = f"{nth // 5 * step:g} m"
            yield Label(
                text, mark + aside * (10 + 3.1 * len(text), 16), _RULER_TEXT, paint, "centre"
            )


class GraphPaper(Overlay):
    """A grid in metres, with heights counted upward. Pass it to the board's `add`.

    Args:
        metre: The pixels in a metre.
        origin: The (x, y) of its zero. By default it is the field's bottom left corner.
    """

    def __init__(self, *, metre: float = 100.0, origin: ArrayLike | None = None) -> None:
        self._metre = number(metre, "metre", 1e-6)
        self._origin = None if origin is None else place(origin, "origin")

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        left, top, right, bottom = seen_box(board)
        paint = mix(board.colour["background"], board.colour["ink"], 0.13)
        (xs, _), (ys, _) = self._lines(board, view)
        yield Line(pairs(xs, top), pairs(xs, bottom), 1 / view.scale, paint, round_ends=False)
        yield Line(pairs(left, ys), pairs(right, ys), 1 / view.scale, paint, round_ends=False)

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        """The numbers run along the axes, or along the picture's edges if those are out of it."""
        paint = mix(board.colour["ink"], board.colour["background"], 0.4)
        (xs, across), (ys, down) = self._lines(board, view)
        zero_x, zero_y = view.point(*self._zero(board))
        level, side = (
            min(max(zero_y + 12, 10), board.height - 10),
            min(max(zero_x - 6, 36), board.width - 6),
        )
        for x, metres in zip(
            view.points(pairs(xs, 0))[:, 0].tolist(), across.tolist(), strict=True
        ):
            if 14 < x < board.width - 14:
                yield Label(f"{metres:g} m", (x, level), _RULER_TEXT, paint, "centre")
        for y, metres in zip(view.points(pairs(0, ys))[:, 1].tolist(), down.tolist(), strict=True):
            if 6 < y < board.height - 6 and abs(y - level) > 14:
                yield Label(f"{0.0 - metres:g} m", (side, y), _RULER_TEXT, paint, "right")

    def _zero(self, board: BoardView) -> tuple[float, float]:
        return self._origin or (0.0, board.height)

    def _lines(self, board: BoardView, view: Transform) -> list[tuple[Floats, Floats]]:
        """Returns the places and the metres of the lines in view, for each axis."""
        step, box, found = _step(self._metre * view.scale), seen_box(board), []
        for zero, low, high in zip(self._zero(board), box[:2], box[2:], strict=True):
            first, last = ((side - zero) / (step * self._metre) for side in (low, high))
            metres = np.arange(math.ceil(first), math.floor(last) + 1, dtype=np.float64) * step
            found.append((zero + metres * self._metre, metres))
        return found


def _step(metre: float) -> float:
    """The metres from one number to the next, when a metre is that long in the field."""
    return float(round_step(_RULER_SPACING / metre, 1))


def overlay_shapes(board: BoardView) -> tuple[list[Shape], list[Shape]]:
    """Returns the shapes behind the board's (in the world), and in front (in the field)."""
    overlays, view = board._overlays, view_of(board)
    behind = [shape for each in overlays for shape in each._behind(board, view)]
    marks, graphs = list[Shape](), list[Shape]()
    for each in overlays:
        (graphs if isinstance(each, Graph) else marks).extend(each._in_front(board, view))
    return behind, [*marks, *graphs, *_vector_shapes(overlays, board, view)]


class _EnergyGraph(Graph):
    def _read(self, board: BoardView) -> Mapping[str, ArrayLike]:
        kinetic = total([scene.energy(kinetic_only=True) for scene in board._added_scenes])
        whole = total([scene.energy() for scene in board._added_scenes])
        return {"kinetic": kinetic, "potential": whole - kinetic, "total": whole}


def ready_made(names: Sequence[str], board: BoardView) -> list[Overlay]:
    """Returns the overlays that `--show` names, aimed at the board's most telling bodies."""
    if not board._added_scenes:
        raise VerletError("--show needs a board that has a scene")
    subjects, made = _subjects(board), list[Overlay]()
    solids = [subject for subject in subjects if isinstance(subject, Solid)]
    for name in names:
        if name == "energy":
            made.append(_EnergyGraph())
        elif not (solids if name == "forces" else subjects):
            needed = "a loose solid" if name == "forces" else "something that can move"
            notice(f"--show {name} draws nothing, as it needs {needed} from the start")
        elif name == "forces":
            made.append(Forces(solids))
        else:
            made.append(Trail(subjects) if name == "trail" else Velocity(subjects))
    return made


def _subjects(board: BoardView) -> list[Subject]:
    """Returns the loose solids with names, or else the heaviest, or else the soft bodies."""
    bodies = [body for scene in board._added_scenes for body in scene.bodies]
    loose = [body for body in bodies if isinstance(body, Solid) and not is_immovable(body)]
    heaviest = sorted(loose, key=lambda solid: -solid.mass)[:_MOST_SUBJECTS]
    # In a heap of like things, only what outweighs the rest is of interest.
    if len(loose) > _MOST_SUBJECTS:
        heaviest = [solid for solid in heaviest if solid.mass > 2 * heaviest[-1].mass] or heaviest
    soft = [_part_to_watch(body) for body in bodies if isinstance(body, Mesh | Fluid)]
    return [*([solid for solid in loose if solid.name] or heaviest)] or soft[:_MOST_SUBJECTS]


def _part_to_watch(body: Mesh | Fluid) -> Subject:
    """The free end of what hangs, or its middle if that end is pinned too."""
    if isinstance(body, Fluid) or (free := body._masses.inverse > 0).all():
        return body
    return body.at(-1 if free[-1] else len(free) // 2)
