"""A check compares a baseline with a new record, and says what differs.

The comparison is exact, and needs only hashes. If it finds a difference and the case has a
tolerance, only the pictures are judged, and not the inputs or the physics. A tolerance can judge
only a frame whose picture is stored, and none allows another size or length.

No tolerance lets a motion stop, however few pixels it covers. A check fails if nothing moves where
the baseline has moved over 0.25 s, or if the baseline moves and the new run never does. Moving
means that a pixel changes by more than 16. Places are matched to within 16 to 32 pixels, so a
layout may shift a little, and motion that has only gone elsewhere is left to the tolerance.

If stored pictures differ, the message gives the box that holds the change, in the form that
`--ignore` takes, the largest difference and the worst frame. If only the drawing changed, it names
the least tolerance that would pass, where that makes sense: the pixels that differ must be fewer
than half of those that move, or differ by no more than the meter's threshold, and all be in stored
pictures. It also says if another version of verletcli or Chromium made the baseline.

Reference: How goldens are compared
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.errors import notice
from verletcli.golden.cases import Case, Tolerance
from verletcli.golden.record import FrameHash, PictureStore, Record, change_between
from verletcli.golden.trajectories import BodyChange, BodyChanges
from verletcli.images.pixels import Mask, bounds
from verletcli.meter.measurement import FIGURES, moment
from verletcli.options.declarations import FILE
from verletcli.options.source import Options
from verletcli.values import Box, show

# Containers round times to the millisecond, so frames this near in seconds are the same moment.
_ROUNDING = 0.0011

# Motion is matched in square cells, each with its neighbours, since other fonts shift a layout.
_CELL = 16
# A change in between these two is neither motion nor stillness, so noise cannot tip the verdict.
_MOVING, _STILL = 16, 4
# How long a place must be still to count as stopped. Less may be a lag, or a speck in one frame.
_STOPPED_FOR = {"s": 0.25, "frames": 2}


class Pair(NamedTuple):
    """The hashes of the baseline's picture and the new run's picture at one moment."""

    time: float
    expected: str
    actual: str


class Verdict(NamedTuple):
    """How a run differs from its baseline."""

    # "inputs", "physics" or "drawing": the earliest link in that chain to have changed.
    cause: str
    message: str
    first_step: int | None = None
    # The pairs that differ, or with a tolerance those that differ by too much.
    mismatches: Sequence[Pair] = ()
    # The bodies that the message names.
    bodies: Sequence[BodyChange] = ()


def compare(old: Record, new: Record) -> Verdict | None:
    """Compares two records exactly. It returns None if they are alike."""
    pairs = paired(old, new)
    if mismatches := [pair for pair in pairs if pair.expected != pair.actual]:
        since = moment(mismatches[0].time, new.unit)
        pictures = f"{len(mismatches)} of {len(pairs)} frames differ, from {since}"
        return _verdict_on(old, new, pictures, mismatches)
    if (
        old.inputs != new.inputs
        or is_reshaped(old, new)
        or _first_differing_step(old, new) is not None
    ):
        return _verdict_on(old, new, "the frames are the same", [])
    return None


def apply_tolerance(
    case: Case, old: Record, new: Record, exact: Verdict, store: PictureStore
) -> Verdict | None:
    """The `exact` verdict as the case's tolerance changes it, or None if that allows the change.

    With a tolerance, the pictures decide alone.
    """
    if not (tolerance := case.tolerance) or is_reshaped(old, new):
        return exact
    pairs = _pairs_with_pictures(old, new)
    found = _Differences(pairs, store, tolerance.difference)
    if beyond := found.beyond(tolerance):
        pictures = (
            f"at {moment(beyond[0].time, new.unit)}, {_rounded_up(found.percents[beyond[0]])}% of "
            f"pixels differ by more than {tolerance.difference}, and {show(tolerance.percent)}% may"
        )
        return _verdict_on(old, new, pictures, beyond)
    if found.percents and _stopped_motion(pairs, store, new.unit):
        return _verdict_on(old, new, "a motion has stopped", list(found.percents))
    # A board that was recorded with no tolerance has pictures of only some of its frames.
    if unmeasured := [pair for pair in exact.mismatches if pair not in found.percents]:
        pictures = (
            f"{len(unmeasured)} frames differ, from {moment(unmeasured[0].time, new.unit)}, that "
            "the tolerance cannot judge, since the baseline has no pictures of them; an update "
            "stores them all"
        )
        return _verdict_on(old, new, pictures, unmeasured)
    return None


def with_advice(
    case: Case,
    old: Record,
    new: Record,
    verdict: Verdict,
    store: PictureStore,
    origin: tuple[int, int],
) -> Verdict:
    """Adds to a verdict where the pixels differ, by how much, and any advice on a tolerance."""
    if is_reshaped(old, new):
        return verdict
    pairs, lines = _pairs_with_pictures(old, new), [verdict.message]
    found = _Differences(pairs, store, case.tolerance.difference if case.tolerance else 0)
    if found.box:
        worst = max(found.percents, key=found.percents.__getitem__)
        lines.append(
            f"pixels differ in the box {found.box.moved(*origin)}, by up to {found.largest} of 255;"
            f" the most at once is {_rounded_up(found.worst)}%, at {moment(worst.time, new.unit)}"
        )
    # A tolerance is for noise in how a picture is drawn, and not for other inputs or other motion.
    is_drawing = verdict.cause == "drawing"
    is_measured = len(found.percents) == sum(p.expected != p.actual for p in paired(old, new))
    if found.percents and (is_drawing or case.tolerance):
        if box := _stopped_motion(pairs, store, new.unit):
            stopped = f"what moved in the box {box.moved(*origin)} has stopped"
            lines.append(f"no tolerance would pass, since {stopped}")
        elif (
            is_drawing
            and is_measured
            and (choices := _suggested_tolerances(found, pairs, store, new))
        ):
            lines.append(f"the least tolerance that would pass is {' or '.join(choices)}")
    return verdict._replace(message="\n".join(lines))


def warn_if_motion_is_tolerated(case: Case, record: Record, store: PictureStore) -> None:
    """Warns if a new baseline's tolerance is larger than all that moves in it."""
    if not (tolerance := case.tolerance):
        return
    motion = _moving_percent(record.stored_frames, store, tolerance.difference)
    if 0 < motion <= tolerance.percent:
        notice(
            f"all that moves in case '{case.name}' is {_rounded_up(motion)}% of its pixels, and "
            f"its tolerance allows {show(tolerance.percent)}%: a check fails if that stops, but "
            "not if it moves in another way; give a smaller tolerance, or frame it with --crop"
        )


def paired(old: Record, new: Record) -> list[Pair]:
    """The moments that both records have, and those at which only one of the clips is running."""
    before, after = ({time for time, _ in record.frames} for record in (old, new))
    times = before | after
    # A file's frame shows until its next one. A board or a page is known only where it was seen.
    if new.inputs["source"] != FILE or len(old.pictures) < len(old.frames):
        first, last = max(min(before), min(after)), min(max(before), max(after))
        is_cut = length_change(old, new) or first != min(times)
        times = (before & after) | {t for t in times if is_cut and not first <= t <= last}
    return [Pair(t, _showing_at(old.frames, t), _showing_at(new.frames, t)) for t in sorted(times)]


def length_change(old: Record, new: Record) -> str | None:
    """Says how the number of samples has changed, or returns None if it has not."""
    was, now = old.measurement["frames"], new.measurement["frames"]
    if was == now:
        return None
    then, end = (moment(record.frames[-1][0], record.unit) for record in (old, new))
    what = f"ended early, after {end}" if now < was else f"goes on past {then}"
    return f"the clip {what}: there are {now} samples, not {was}"


def is_reshaped(old: Record, new: Record) -> bool:
    """Whether the clip's size or length has changed, which no tolerance allows."""
    return _shape_change(old, new) is not None


def _showing_at(frames: Sequence[tuple[float, str]], time: float) -> str:
    """The hash of the frame that is on show at `time`."""
    index = max(bisect_right(frames, time, key=lambda frame: frame[0]) - 1, 0)
    is_next_due = index + 1 < len(frames) and frames[index + 1][0] - time < _ROUNDING
    return frames[index + (is_next_due and frames[index][0] != time)][1]


def _verdict_on(old: Record, new: Record, pictures: str, mismatches: Sequence[Pair]) -> Verdict:
    """Finds the cause of a difference. `pictures` is a phrase that says how the frames differ."""
    changes = list(_input_changes(old, new))
    step, bodies = _first_differing_step(old, new), None
    if not changes and old.bodies and new.bodies:
        bodies = BodyChanges(old.bodies, new.bodies, Fraction(new.inputs.get("dt", Options({}).dt)))
        # A body's size is no part of the state, until it makes something move differently.
        steps = [one.step for one in bodies.listed if one.old and one.new]
        step = min(steps if step is None else [step, *steps], default=None)
        bodies = None if step is None else bodies
    if changes:
        cause, what = "inputs", f"the inputs changed ({'; '.join(changes)})"
    elif step is not None:
        cause, what = "physics", f"the physics changed, from step {step}"
    else:
        cause, what = "drawing", "only the drawing changed" if new.states else "the picture changed"
    lines = [f"{what}; {_shape_change(old, new) or pictures}", *(bodies.lines() if bodies else ())]
    lines += [*_figure_changes(old, new), *_version_changes(old, new)]
    return Verdict(cause, "\n".join(lines), step, mismatches, bodies.listed if bodies else ())


def _input_changes(old: Record, new: Record) -> Iterator[str]:
    for name in sorted(old.inputs.keys() | new.inputs.keys()):
        was, now = old.inputs.get(name), new.inputs.get(name)
        if was != now:
            yield f"{name}: {_input_text(name, was)} -> {_input_text(name, now)}"


def _first_differing_step(old: Record, new: Record) -> int | None:
    """The first step at which a board's state hash differs, if there is one."""
    pairs = enumerate(zip(old.states, new.states, strict=False))
    return next((step for step, (was, now) in pairs if was != now), None)


def _shape_change(old: Record, new: Record) -> str | None:
    if old.size != new.size:
        return f"the size changed from {old.size} to {new.size}"
    return length_change(old, new) or _hold_change(old, new)


def _hold_change(old: Record, new: Record) -> str | None:
    """Says how a file's exact length has changed. An older baseline does not have it."""
    was, now = (record.measurement.get("length") for record in (old, new))
    if was is None or now is None or abs(was - now) < _ROUNDING:
        return None
    return f"the clip lasts {moment(now, 's')}, not {moment(was, 's')}"


def _figure_changes(old: Record, new: Record) -> list[str]:
    was, now = (FIGURES.format(**record.measurement) for record in (old, new))
    return [f"was {was}; now {now}"] if was != now else []


def _version_changes(old: Record, new: Record) -> list[str]:
    then, now = ({"verletcli": record.version, **record.tools} for record in (old, new))
    return [
        f"the baseline was made by {tool} {then[tool]} and this is {version}; that may be why"
        for tool, version in now.items()
        if then.get(tool, version) != version
    ]


def _input_text(name: str, value: object) -> str:
    return "not given" if value is None else " ".join(_as_typed(name, value).split())[:60]


def _as_typed(name: str, value: object) -> str:
    """An input as a user writes it, and not as a record holds it."""
    if isinstance(value, bool):
        return str(value).lower()
    if name.startswith("set "):
        return str(value)
    if isinstance(value, dict):
        return " ".join(f"{key}={_as_typed(name, item)}" for key, item in value.items())
    if isinstance(value, list):
        if name in ("background", "colour"):
            return "#" + bytes(value).removesuffix(b"\xff").hex()
        between = " " if not all(isinstance(item, int) for item in value) else ","
        between = "x" if name in ("size", "field") else between
        return between.join(_as_typed(name, item) for item in value)
    if isinstance(value, str) and re.fullmatch("[0-9]+/[1-9][0-9]*", value):
        # No decimal is exactly 1/60, and rounding could make two values read alike.
        decimal = show(Fraction(value))
        return decimal if Fraction(decimal) == Fraction(value) else value
    return str(value)


def _stopped_motion(pairs: Sequence[Pair], store: PictureStore, unit: str) -> Box | None:
    """The box round something that moved in the baseline and now does not, if there is one."""
    if len({pair.actual for pair in pairs}) == 1:
        # Nothing moves at all now, so even one jump or a slow fade has been lost.
        first = store[pairs[0].expected]
        others = {pair.expected for pair in pairs}
        moved = np.zeros(first.shape[:2], dtype=bool)
        for hashed in others:
            moved |= change_between(first, store[hashed]) > _MOVING
        return bounds(moved)
    # For each cell, when it first failed to move since it last did.
    since: NDArray[np.float64] = np.array(np.inf)
    for time, was, now in _cell_changes(pairs, store):
        is_moving = _with_neighbours(now > _STILL)
        is_missing = (was > _MOVING) & ~is_moving
        # Motion that has only gone elsewhere, as random sparks do, is the tolerance's to judge.
        if ((now > _MOVING) & ~_with_neighbours(was > _STILL)).any():
            is_missing[:] = False
        since = np.where(is_moving, np.inf, np.where(is_missing, np.minimum(since, time), since))
        if cells := bounds(is_missing & (time - since >= _STOPPED_FOR[unit])):
            height, width = store[pairs[0].expected].shape[:2]
            x, y, across, down = (side * _CELL for side in cells)
            return Box(x, y, min(across, width - x), min(down, height - y))
    return None


def _cell_changes(
    pairs: Sequence[Pair], store: PictureStore
) -> Iterator[tuple[float, NDArray[np.uint8], NDArray[np.uint8]]]:
    """For each frame, its time and each cell's change since the last, in the baseline and now."""
    for before, after in pairwise(pairs):
        was = now = _by_cell(before.expected, after.expected, store)
        if (before.actual, after.actual) != (before.expected, after.expected):
            now = _by_cell(before.actual, after.actual, store)
        yield after.time, was, now


def _by_cell(before: str, after: str, store: PictureStore) -> NDArray[np.uint8]:
    """The largest difference between two pictures in each cell."""
    change = change_between(store[before], store[after])
    for axis, length in enumerate(change.shape):
        change = np.maximum.reduceat(change, range(0, length, _CELL), axis=axis)
    return change


def _with_neighbours(cells: Mask) -> Mask:
    padded = np.pad(cells, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


class _Differences:
    """Measures pairs of pictures of one size. A pixel counts if it differs by more than `level`."""

    def __init__(self, pairs: Iterable[Pair], store: PictureStore, level: int) -> None:
        self.level = level
        # The largest difference of any pixel.
        self.largest = 0
        # For each pair that is not alike, the percentage of its pixels that count.
        self.percents: dict[Pair, Fraction] = {}
        known: dict[tuple[str, str], Fraction] = {}
        anywhere: Mask | None = None
        for pair in pairs:
            if pair.expected == pair.actual:
                continue
            if (hashes := (pair.expected, pair.actual)) not in known:
                change = change_between(store[pair.expected], store[pair.actual])
                counted = change > level
                known[hashes] = Fraction(100 * int(np.count_nonzero(counted)), change.size)
                self.largest = max(self.largest, int(change.max()))
                anywhere = counted if anywhere is None else anywhere | counted
            self.percents[pair] = known[hashes]
        # The box round every pixel that counts.
        self.box: Box | None = None if anywhere is None else bounds(anywhere)

    @property
    def worst(self) -> Fraction:
        return max(self.percents.values(), default=Fraction(0))

    def beyond(self, tolerance: Tolerance) -> list[Pair]:
        return [pair for pair, percent in self.percents.items() if percent > tolerance.percent]


def _moving_percent(frames: Iterable[FrameHash], store: PictureStore, level: int) -> Fraction:
    """The greatest percentage of pixels in which a frame differs from the first."""
    (_, first), *rest = frames
    return _Differences((Pair(time, first, hashed) for time, hashed in rest), store, level).worst


def _rounded_up(percent: Fraction) -> str:
    """Rounds up to three figures, so that a tolerance of that much allows `percent`."""
    context = Context(prec=3, rounding=ROUND_CEILING)
    quotient = context.divide(Decimal(percent.numerator), Decimal(percent.denominator))
    return f"{quotient.normalize():f}"


def _pairs_with_pictures(old: Record, new: Record) -> list[Pair]:
    """The pairs whose expected picture is stored."""
    times = {time for time, _ in old.stored_frames}
    has_all = len(old.pictures) == len(old.frames)
    return [pair for pair in paired(old, new) if has_all or pair.time in times]


def _suggested_tolerances(
    found: _Differences, pairs: Sequence[Pair], store: PictureStore, new: Record
) -> list[str]:
    """The least tolerances by area and by level, if a case could still notice a change with them.

    The area must be under half of all that moves, or in a still clip of all that is drawn. The
    level must be faint, or else leave most of the motion in sight.
    """
    expected = [pair[:2] for pair in pairs]
    subject = _moving_percent(expected, store, found.level)
    if not subject:
        picture = store[pairs[0].expected]
        drawn = (picture != picture[0, 0]).any(axis=2)
        subject = Fraction(100 * int(np.count_nonzero(drawn)), drawn.size)
    is_small = 2 * found.worst < subject
    is_faint = found.largest <= new.measurement["threshold"]
    keeps_motion = is_small and 2 * _moving_percent(expected, store, found.largest) > subject
    has_level = (is_faint or keeps_motion) and found.level < found.largest
    by_area, by_level = f"{found.level},{_rounded_up(found.worst)}", f"{found.largest},0"
    return [by_area] * is_small + [by_level] * has_level
