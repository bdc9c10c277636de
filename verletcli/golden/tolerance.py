"""Judges changed pictures by a case's tolerance, and suggests one where it would make sense."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction

import numpy as np

from verletcli.checks.values import Box, show
from verletcli.errors import notice
from verletcli.golden.cases import Case, Tolerance, golden_command
from verletcli.golden.comparison import Pair, Verdict, is_reshaped, paired, verdict_on
from verletcli.golden.pictures import Album, change_between
from verletcli.golden.record import Frame, Record
from verletcli.golden.stalled_motion import stopped_motion
from verletcli.images.pixels import Mask, bounds
from verletcli.meter.measurement import moment


class Differences:
    """Of pairs of pictures that are all one size. A pixel counts if it differs by over `level`."""

    def __init__(self, pairs: Iterable[Pair], album: Album, level: int) -> None:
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
                change = change_between(album[pair.expected], album[pair.actual])
                counted = change > level
                known[hashes] = Fraction(100 * int(np.count_nonzero(counted)), change.size)
                self.largest = max(self.largest, int(change.max()))
                anywhere = counted if anywhere is None else anywhere | counted
            self.percents[pair] = known[hashes]
        # It holds every pixel that counts.
        self.box: Box | None = None if anywhere is None else bounds(anywhere)

    @property
    def worst(self) -> Fraction:
        return max(self.percents.values(), default=Fraction(0))

    def beyond(self, tolerance: Tolerance) -> list[Pair]:
        return [pair for pair, percent in self.percents.items() if percent > tolerance.percent]


def tolerated(case: Case, old: Record, new: Record, exact: Verdict, album: Album) -> Verdict | None:
    """The `exact` verdict as the case's tolerance changes it, or None if that allows the change.

    With a tolerance, the pictures decide alone.
    """
    if not (tolerance := case.tolerance) or is_reshaped(old, new):
        return exact
    pairs = _measurable(old, new)
    found = Differences(pairs, album, tolerance.difference)
    if beyond := found.beyond(tolerance):
        pictures = (
            f"at {moment(beyond[0].time, new.unit)}, {rounded_up(found.percents[beyond[0]])}% of "
            f"pixels differ by more than {tolerance.difference}, and {show(tolerance.percent)}% may"
        )
        return verdict_on(old, new, pictures, beyond)
    if found.percents and stopped_motion(pairs, album, new.unit):
        return verdict_on(old, new, "a motion has stopped", list(found.percents))
    # A board that was recorded with no tolerance has pictures of only some of its frames.
    if unmeasured := len(set(exact.unlike) - set(pairs)):
        advice = (
            f"the baseline has no picture of {unmeasured} frames that differ; to apply the "
            f"tolerance to them, run: {golden_command(case.folder, 'update', case.name)}"
        )
        if not found.percents:
            return exact._replace(message=f"{exact.message}\n{advice}")
        notice(f"case '{case.name}' passes by its stored pictures, but {advice}")
    return None


def advised(
    case: Case, old: Record, new: Record, verdict: Verdict, album: Album, origin: tuple[int, int]
) -> Verdict:
    """The verdict with where the pixels differ and by how much, and any advice on a tolerance."""
    if is_reshaped(old, new):
        return verdict
    pairs, lines = _measurable(old, new), [verdict.message]
    found = Differences(pairs, album, case.tolerance.difference if case.tolerance else 0)
    if found.box:
        worst = max(found.percents, key=found.percents.__getitem__)
        lines.append(
            f"pixels differ in the box {found.box.moved(*origin)}, by up to {found.largest} of 255;"
            f" the most at once is {rounded_up(found.worst)}%, at {moment(worst.time, new.unit)}"
        )
    # A tolerance is for noise in how a picture is drawn, and not for other inputs or other motion.
    is_drawing = verdict.cause == "drawing"
    if found.percents and (is_drawing or case.tolerance):
        if box := stopped_motion(pairs, album, new.unit):
            stopped = f"what moved in the box {box.moved(*origin)} has stopped"
            lines.append(f"no tolerance would pass, since {stopped}")
        elif is_drawing and (choices := _sensible(found, pairs, album, new)):
            lines.append(f"the least tolerance that would pass is {' or '.join(choices)}")
    return verdict._replace(message="\n".join(lines))


def warn_if_motion_is_tolerated(case: Case, record: Record, album: Album) -> None:
    if not (tolerance := case.tolerance):
        return
    motion = _motion(record.stored_frames, album, tolerance.difference)
    if 0 < motion <= tolerance.percent:
        notice(
            f"all that moves in case '{case.name}' is {rounded_up(motion)}% of its pixels, and its "
            f"tolerance allows {show(tolerance.percent)}%: a check fails if that stops, but not if "
            "it moves in another way; give a smaller tolerance, or frame it with --crop"
        )


def _motion(frames: Iterable[Frame], album: Album, level: int) -> Fraction:
    """The greatest percentage of pixels in which a frame differs from the first."""
    (_, first), *rest = frames
    return Differences((Pair(time, first, hashed) for time, hashed in rest), album, level).worst


def rounded_up(percent: Fraction) -> str:
    """To three figures, so that a tolerance of this much allows it."""
    context = Context(prec=3, rounding=ROUND_CEILING)
    quotient = context.divide(Decimal(percent.numerator), Decimal(percent.denominator))
    return f"{quotient.normalize():f}"


def _measurable(old: Record, new: Record) -> list[Pair]:
    """The pairs whose expected picture is stored."""
    times = {time for time, _ in old.stored_frames}
    has_all = len(old.pictures) == len(old.frames)
    return [pair for pair in paired(old, new) if has_all or pair.time in times]


def _sensible(found: Differences, pairs: Sequence[Pair], album: Album, new: Record) -> list[str]:
    """The least tolerances by area and by level, if a case could still notice a change with them.

    The area must be under half of all that moves, or in a still clip of all that is drawn.
    """
    subject = _motion((pair[:2] for pair in pairs), album, found.level)
    if not subject:
        picture = album[pairs[0].expected]
        drawn = (picture != picture[0, 0]).any(axis=2)
        subject = Fraction(100 * int(np.count_nonzero(drawn)), drawn.size)
    is_small = 2 * found.worst < subject
    is_faint = found.largest <= new.measurement["threshold"]
    # A difference of 255 would allow anything.
    has_level = (is_small or is_faint) and found.level < found.largest < 255
    by_area, by_level = f"{found.level},{rounded_up(found.worst)}", f"{found.largest},0"
    return [by_area] * is_small + [by_level] * has_level
