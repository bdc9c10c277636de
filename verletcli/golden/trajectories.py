"""A baseline records where a board's bodies go, so that a failure can say which went differently.

The state hashes show exactly when two runs part, but not what moved. So a record also has each
body's pose at every step, to a thousandth of a pixel. It holds about 20,000 poses, which is every
step of 4 s for 80 bodies. Past that it keeps fewer steps, and the message says how far apart they
are. Named bodies have an allowance of their own, so a crowd does not thin them out.

A failure names up to five bodies, starting with those that differed first, since the others may
only have been hit by them. A body has its `name`, or else the one that `trace --bodies` gives it.
Bodies are matched by their names and by where they start, so one that is added, removed or
reordered in `build` is reported as such, and does not shift the blame to the others. A mesh or a
fluid counts as one body, at the mean of its points. For a scene with a `metre`, the distances are
in metres.

Reference: Which bodies moved
"""

import json
import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.board.board import Board
from verletcli.board.body_names import BodyNames, Traced
from verletcli.board.simulation import Simulation
from verletcli.golden.record import pack, unpack
from verletcli.maths.portable import Floats
from verletcli.meter.measurement import moment
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid

_Integers = NDArray[np.int64]

# A pose is x, y and the angle, and then the left, top, right and bottom of a box round the body in
# its own frame. Each is a whole number of thousandths, of a pixel or of a radian.
_POSE, _UNITS, _FARTHEST = 7, 1000, 1e12
_MOST_POSES = 20_000
# The first interval after 1 is the steps in a default gap, so that the poses match the pictures.
_FIRST_INTERVAL = 6
_MOST_LISTED = 5


class Trajectory(NamedTuple):
    """The recorded poses of one body."""

    name: str
    is_named: bool
    # The steps at which it was recorded, and its pose at each.
    steps: _Integers
    poses: _Integers
    # The `metre` of its scene, or 1.
    scale: float = 1.0

    @property
    def label(self) -> str:
        """Its name without the number that depends on the order of the bodies."""
        return re.sub(r"#\d+$" if self.is_named else r"\d+$", "", self.name)

    def corners(self, step: int) -> Floats | None:
        """The corners of its box in the world, or None if it was not recorded at that step."""
        if not len(found := self.poses[self.steps == step]):
            return None
        x, y, angle, left, top, right, bottom = found[0] / _UNITS
        box = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        cos, sin = math.cos(angle), math.sin(angle)
        return np.asarray(box @ [(cos, sin), (-sin, cos)] + (x, y))


class BodyChange(NamedTuple):
    """A body that differs between two runs. It is missing from one if it was added or removed."""

    step: int
    # How far apart its two poses are at that step.
    distance: float
    message: str
    old: Trajectory | None
    new: Trajectory | None

    @property
    def name(self) -> str:
        return next(one.name for one in (self.new, self.old) if one)


class TrajectoryRecorder:
    """Records the poses of a run's bodies. Call `add` at every step, up to `last_step`."""

    def __init__(self, run: Simulation, last_step: int) -> None:
        self._names, self._last_step = BodyNames(run), last_step
        # By its name and whether that is its own, each recorded body's number and its arrival.
        self._numbers: dict[tuple[str, bool], tuple[int, int]] = {}
        # By its number, the scale of each body that does not count in pixels.
        self._scales: dict[int, float] = {}
        # For the unnamed bodies and then the named: the interval, and the rows of each kept step.
        self._intervals = [1, 1]
        self._rows: tuple[dict[int, _Integers], ...] = ({}, {})
        self._counts = [0, 0]

    def add(self, run: Simulation) -> None:
        if (step := run.steps) > self._last_step:
            return
        self._names.update()
        for group in (0, 1):
            if step == self._last_step or step % self._intervals[group] == 0:
                self._keep(group, step, list(self._numbered(run, is_named=bool(group))))

    def packed(self) -> str:
        """The recording, compressed: a line of JSON with the names and steps, then the poses."""
        rows = np.concatenate([rows for group in self._rows for rows in group.values()])
        everyone = sorted(self._numbers, key=lambda key: self._numbers[key][1])
        rows[:, 0] = np.argsort([self._numbers[key][0] for key in everyone])[rows[:, 0]]
        rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
        numbers, rows[:, 0] = np.unique(rows[:, 0], return_inverse=True)
        bodies = [self._entry(everyone[number]) for number in numbers]
        head = [bodies, [list(group) for group in self._rows]]
        # Smooth motion has small second differences. With their signs moved to the lowest bit and
        # their bytes grouped by significance, most of the data is runs of zeros.
        for _ in range(2):
            rows = np.diff(rows, axis=0, prepend=0)
        folded = np.ascontiguousarray((rows << 1) ^ (rows >> 63), "<i8")
        return pack(json.dumps(head).encode() + b"\n" + folded.view(np.uint8).T.tobytes())

    def _entry(self, key: tuple[str, bool]) -> tuple[str | bool | float, ...]:
        """A body's name, whether that is its own, and then its scale if it has one."""
        scale = self._scales.get(self._numbers[key][0])
        return (*key, scale) if scale else key

    def _numbered(self, run: Simulation, is_named: bool) -> Iterator[tuple[int, Traced | Floats]]:
        """The named bodies or the others, each with its number."""

        def number(name: str, arrival: int) -> int:
            return self._numbers.setdefault((name, is_named), (len(self._numbers), arrival))[0]

        for body in self._names.present(named_only=is_named):
            if bool(getattr(body, "name", None)) == is_named:
                found = number(*self._names[body][:2])
                if body._scale != 1:
                    self._scales[found] = body._scale
                yield found, body
        for name, point in () if is_named else _loose_parts(run):
            yield number(name, next(self._names.arrivals)), point

    def _keep(self, group: int, step: int, bodies: Sequence[tuple[int, Traced | Floats]]) -> None:
        poses = [(number, pose) for number, body in bodies if (pose := _pose(body))]
        rows = np.full((len(poses), 2 + _POSE), step, np.int64)
        rows[:, 0] = [number for number, _ in poses]
        rows[:, 2:] = _thousandths([pose for _, pose in poses]).reshape(-1, _POSE)
        kept = self._rows[group]
        kept[step] = rows
        self._counts[group] += len(rows)
        while self._counts[group] > _MOST_POSES and len(kept) > 1 and step != self._last_step:
            interval = self._intervals[group] = max(2 * self._intervals[group], _FIRST_INTERVAL)
            for dropped in [step for step in kept if step % interval]:
                self._counts[group] -= len(kept.pop(dropped))


class BodyChanges:
    """How the bodies differ between two packed recordings."""

    def __init__(self, old: str, new: str, dt: Fraction) -> None:
        (before, old_steps), (after, new_steps) = _unpacked(old), _unpacked(new)
        self._dt = dt
        # The scale of the body that is recorded the most coarsely, in its own units.
        self._least_scale = min((one.scale for one in after), default=1.0)
        # For the unnamed bodies and then the named, the steps that both recordings have.
        self._steps = [np.intersect1d(*both) for both in zip(old_steps, new_steps, strict=True)]
        partners = _matched(before, after)
        pairs = [
            (before[partners[n]] if n in partners else None, one) for n, one in enumerate(after)
        ]
        taken = set(partners.values())
        gone = [(one, None) for n, one in enumerate(before) if n not in taken]
        changes = (change for pair in (*pairs, *gone) if (change := self._change(*pair)))
        # The earliest are the likeliest cause, since the others may only have been hit by them.
        self._changes = sorted(
            changes, key=lambda one: (one.step, bool(one.old and one.new), -one.distance)
        )
        self.listed = self._changes[:_MOST_LISTED]
        swaps = ((a, b) for a, b in pairwise(sorted(partners)) if partners[a] > partners[b])
        self._swap = next(((before[partners[a]], before[partners[b]]) for a, b in swaps), None)

    def lines(self) -> list[str]:
        """The lines that a failure's message says about the bodies."""
        if not (self._changes or self._swap):
            return [
                f"no body is {_length(1 / _UNITS, self._least_scale)} or more from where it was"
            ]
        lines = [change.message for change in self.listed]
        if more := len(self._changes) - len(lines):
            lines.append(f"and {more:,} more {'bodies differ' if more > 1 else 'body differs'}")
        groups = {one.is_named for change in self.listed for one in change[-2:] if one}
        interval = max((np.diff(self._steps[int(one)]).max(initial=1) for one in groups), default=1)
        if interval > 1:
            every = self._time(interval)
            lines.append(f"with so many bodies, their places are recorded only every {every}")
        if self._swap:
            first, second = (f"`{one.name}`" for one in self._swap)
            what = "the bodies were" if self._changes else "the bodies were only"
            lines.insert(0, f"{what} reordered: {first} now comes before {second}")
        return lines

    def _time(self, step: int) -> str:
        return moment(float(int(step) * self._dt), "s")

    def _change(self, old: Trajectory | None, new: Trajectory | None) -> BodyChange | None:
        body = new or old
        assert body
        steps, name = self._steps[int(body.is_named)], f"`{body.name}`"
        was, now = (np.isin(steps, one.steps if one else []) for one in (old, new))
        if not (old and new):
            if not (was | now).any():
                return None
            step = int(steps[(was | now).argmax()])
            when = f", at {self._time(step)}" if step and new else ""
            return BodyChange(
                step, 0, f"{name} was {'added' if new else 'removed'}{when}", old, new
            )
        shift = np.zeros((len(steps), _POSE))
        after, before = (one.poses[np.isin(one.steps, steps[was & now])] for one in (new, old))
        shift[was & now] = _difference(after, new.scale, before, old.scale) / _UNITS
        if not (differs := shift.any(axis=1) | (was != now)).any():
            return None
        first, distances = int(differs.argmax()), np.hypot(shift[:, 0], shift[:, 1])
        if now[first] and not was[first]:
            what = "is still there" if was[:first].any() else "is already there"
        elif was[first] and not now[first]:
            what = "is gone" if now[:first].any() else "is not there yet"
        else:
            what = _described(new.scale, *shift[first])
        message = f"{name} {what} at {self._time(steps[first])}"
        if (farthest := _length(distances.max(), new.scale)) != _length(
            distances[first], new.scale
        ):
            when = self._time(steps[distances.argmax()])
            message += f", and up to {farthest} away at {when}"
        return BodyChange(int(steps[first]), distances[first], message, old, new)


def _difference(after: _Integers, scale: float, before: _Integers, old_scale: float) -> Floats:
    """How poses have changed. A new `metre` moves nothing, but a first one is compared as drawn."""
    if scale == old_scale or 1 in (scale, old_scale):
        return (after - before).astype(np.float64)
    ratios = np.where(np.arange(_POSE) == 2, 1.0, scale / old_scale)
    shift = after - before * ratios
    # The two were rounded to unlike steps.
    return np.where(np.abs(shift) > 2 * (1 + ratios), shift, 0.0)


def _described(scale: float, x: float, y: float, angle: float, *edges: float) -> str:
    """Puts the difference between two poses into words, such as "is 3.2 px further right"."""
    sides = ((x, "right" if x > 0 else "left"), (y, "down" if y > 0 else "up"))
    moves = [f"{_length(by, scale)} further {side}" for by, side in sides if by]
    if moves:
        return f"is {' and '.join(moves)}"
    if angle:
        way = "clockwise" if angle > 0 else "anticlockwise"
        return f"is turned {_amount(math.degrees(angle))} degrees further {way}"
    left, top, right, bottom = edges
    sizes = ((right - left, ("narrower", "wider")), (bottom - top, ("shorter", "taller")))
    changes = [f"{_length(by, scale)} {words[int(by > 0)]}" for by, words in sizes if by]
    return f"is {' and '.join(changes)}" if changes else "has another shape"


def _length(pixels: float, scale: float) -> str:
    return f"{_amount(pixels / scale)} {'px' if scale == 1 else 'm'}"


def _amount(value: float) -> str:
    """A magnitude as text: two significant figures, or all of the whole number."""
    return f"{abs(value):.2g}" if abs(value) < 10 else f"{abs(value):.0f}"


def _matched(old: Sequence[Trajectory], new: Sequence[Trajectory]) -> dict[int, int]:
    """For the index of each new body, that of the old one that it stands for.

    A body with no name of its own is numbered by its order, which an edit may have changed. So
    bodies are first matched by where they start, and only the rest by their order.
    """
    keys: tuple[Callable[[Trajectory], Hashable], ...] = (
        lambda one: (one.label, one.is_named, one.poses[0].tobytes()),
        lambda one: (one.label, one.is_named),
    )
    partners: dict[int, int] = {}
    for key in keys:
        taken = set(partners.values())
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, one in enumerate(old):
            if index not in taken:
                waiting[key(one)].append(index)
        for index, one in enumerate(new):
            if index not in partners and (queue := waiting[key(one)]):
                partners[index] = queue.popleft()
    return partners


def _unpacked(text: str) -> tuple[list[Trajectory], list[list[int]]]:
    head, _, data = unpack(text).partition(b"\n")
    bodies, steps = json.loads(head)
    folded = np.frombuffer(data, np.uint8).reshape(8 * (2 + _POSE), -1).T.copy().view("<i8")
    rows = ((folded >> 1) ^ -(folded & 1)).cumsum(axis=0).cumsum(axis=0)
    each = np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1)
    pairs = zip(bodies, each, strict=False)
    return [
        Trajectory(name, named, own[:, 1], own[:, 2:], *scale)
        for (name, named, *scale), own in pairs
    ], steps


def _loose_parts(run: Simulation) -> Iterator[tuple[str, Floats]]:
    """What moves outside the scenes, as a point each: a board's own bodies, and its own points."""
    board, counts = run.board, Counter[str]()
    own = [body for body in board._bodies if not isinstance(body, Scene)]
    parts: list[tuple[str, Floats]] = []
    for body in own:
        points = np.reshape(body.positions(), (-1, 2))
        parts += [(type(body).__name__.lower(), point) for point in points]
    if type(board).positions is not Board.positions:
        parts += [
            ("point", point) for point in run.points()[len(np.array(Board.positions(board))) :]
        ]
    for kind, part in parts:
        counts[kind] += 1
        yield f"{kind}{counts[kind]}", part


def _pose(body: Traced | Floats) -> Sequence[float] | None:
    """A body's pose, or None while it has no points. A body of many points is at their mean."""
    if isinstance(body, Solid):
        shape, scale = body._geometry, body._scale
        across, down = shape.half_width * scale, shape.half_height * scale
        return body.x * scale, body.y * scale, body.angle, -across, -down, across, down
    places = body if isinstance(body, np.ndarray) else body.positions() * body._scale
    points = np.reshape(places, (-1, 2))
    if not len(points):
        return None
    # Whole numbers add up to the same in any order, and so on any machine.
    centre = _thousandths(points).sum(axis=0) // len(points) / _UNITS
    return (*centre, 0, *points.min(axis=0) - centre, *points.max(axis=0) - centre)


def _thousandths(numbers: Floats | Sequence[Sequence[float]]) -> _Integers:
    return np.asarray(np.rint(np.clip(numbers, -_FARTHEST, _FARTHEST) * _UNITS), np.int64)
