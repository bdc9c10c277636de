"""Judges changed pictures by a case's tolerance, and says what tolerance they would need."""

from collections.abc import Iterable
from fractions import Fraction

from verletcli.checks.values import show
from verletcli.errors import notice
from verletcli.golden.cases import Case
from verletcli.golden.comparison import Pair, Verdict, is_reshaped, paired, verdict_on
from verletcli.golden.differences import Differences, rounded_up
from verletcli.golden.pictures import Album
from verletcli.golden.record import Frame, Record
from verletcli.golden.stopping import stopped_motion
from verletcli.golden.taking import Take
from verletcli.meter.measurement import moment


def weighed(case: Case, old: Record, new: Take, exact: Verdict, album: Album) -> Verdict | None:
    """The `exact` verdict with the size of the change, or None if the tolerance allows it.

    With a tolerance, the pictures decide alone.
    """
    record, tolerance, unit = new.record, case.tolerance, new.record.measurement["unit"]
    if is_reshaped(old, record):
        return exact
    pairs = paired(old, record)
    if old.format == 1:
        pairs = [pairs[sample] for sample in old.pictures]
    found = Differences(pairs, album, tolerance.difference if tolerance else 0)
    if not found.percents:
        return None if tolerance else exact
    box = stopped_motion(pairs, album, unit)
    stopped = f"what moved in the box {box.moved(*new.origin)} has stopped" if box else ""
    # Older baselines were written when a tolerance could allow that.
    is_refused = bool(stopped) and old.format >= 3
    if not tolerance:
        verdict = exact
    elif beyond := found.beyond(tolerance):
        pictures = (
            f"at {moment(beyond[0].time, unit)}, {float(found.percents[beyond[0]]):.3f}% of pixels "
            f"differ by more than {tolerance.difference}, and {show(tolerance.percent)}% may"
        )
        verdict = verdict_on(old, record, pictures, beyond)
    elif is_refused:
        verdict = verdict_on(old, record, "a motion has stopped", list(found.percents))
    else:
        if stopped:
            notice(
                f"case '{case.name}' passes by its tolerance, but {stopped}; that would fail "
                f"with a newer baseline than this one, whose format is {old.format}"
            )
        return None
    if is_refused:
        advice = f"no tolerance would pass, since {stopped}"
    elif stopped:
        advice = f"{_least_tolerance(found)}, but {stopped}"
    elif found.worst >= _motion(((p.time, p.expected) for p in pairs), album, found.level) > 0:
        advice = f"{_least_tolerance(found)}, but that is as much as all that moves"
    else:
        advice = _least_tolerance(found)
    lines = [verdict.message, *_whereabouts(found, new, unit), advice]
    return verdict._replace(message="\n".join(lines))


def warn_if_motion_is_tolerated(case: Case, record: Record, album: Album) -> None:
    if not (tolerance := case.tolerance):
        return
    motion = _motion(record.frames, album, tolerance.difference)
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


def _whereabouts(found: Differences, new: Take, unit: str) -> list[str]:
    if not found.box:
        return []
    worst = max(found.percents, key=found.percents.__getitem__)
    return [
        f"pixels differ in the box {found.box.moved(*new.origin)}, by up to {found.largest} of 255;"
        f" the most at once is {rounded_up(found.worst)}%, at {moment(worst.time, unit)}"
    ]


def _least_tolerance(found: Differences) -> str:
    by_area = f"{found.level},{rounded_up(found.worst)}"
    # A difference of 255 would allow anything.
    by_level = f" or {found.largest},0" if found.level < found.largest < 255 else ""
    return f"the least tolerance that would pass is {by_area}{by_level}"
