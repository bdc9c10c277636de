"""Says what differs between a baseline and a new record."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from verletcli.checks.values import show
from verletcli.golden.record import Record
from verletcli.golden.trajectories import BodyChanges, Change
from verletcli.meter.measurement import FIGURES, moment
from verletcli.options.declaring import FILE
from verletcli.options.source import Options

# Containers round times to the millisecond, so frames this near in seconds are the same moment.
_ROUNDING = 0.0011


class Pair(NamedTuple):
    """The hashes of the two pictures at one moment."""

    time: float
    expected: str
    actual: str


class Verdict(NamedTuple):
    # "inputs", "physics" or "drawing": the earliest link in that chain to have changed.
    cause: str
    message: str
    first_step: int | None = None
    # Those that differ, or with a tolerance those that differ by too much.
    unlike: Sequence[Pair] = ()
    # The bodies that the message names.
    bodies: Sequence[Change] = ()


def paired(old: Record, new: Record) -> list[Pair]:
    """The moments that both records have, and those at which only one of the clips is running."""
    before, after = ({time for time, _ in record.frames} for record in (old, new))
    times = before | after
    # A file's frame shows until its next one. A board or a page is known only where it was seen.
    if new.inputs["source"] != FILE or len(old.pictures) < len(old.frames):
        first, last = max(min(before), min(after)), min(max(before), max(after))
        is_cut = length_change(old, new) or first != min(times)
        times = (before & after) | {t for t in times if is_cut and not first <= t <= last}
    return [Pair(t, showing_at(old.frames, t), showing_at(new.frames, t)) for t in sorted(times)]


def showing_at(frames: Sequence[tuple[float, str]], time: float) -> str:
    index = max(bisect_right(frames, time, key=lambda frame: frame[0]) - 1, 0)
    is_next_due = index + 1 < len(frames) and frames[index + 1][0] - time < _ROUNDING
    return frames[index + (is_next_due and frames[index][0] != time)][1]


def compare(old: Record, new: Record) -> Verdict | None:
    """None if they are exactly alike."""
    pairs = paired(old, new)
    if unlike := [pair for pair in pairs if pair.expected != pair.actual]:
        since = moment(unlike[0].time, new.unit)
        pictures = f"{len(unlike)} of {len(pairs)} frames differ, from {since}"
        return verdict_on(old, new, pictures, unlike)
    if old.inputs != new.inputs or is_reshaped(old, new) or _step(old, new) is not None:
        return verdict_on(old, new, "the frames are the same", [])
    return None


def length_change(old: Record, new: Record) -> str | None:
    was, now = old.measurement["frames"], new.measurement["frames"]
    if was == now:
        return None
    then, end = (moment(record.frames[-1][0], record.unit) for record in (old, new))
    what = f"ended early, after {end}" if now < was else f"goes on past {then}"
    return f"the clip {what}: there are {now} samples, not {was}"


def is_reshaped(old: Record, new: Record) -> bool:
    """No tolerance allows another size or length."""
    return _reshaped(old, new) is not None


def verdict_on(old: Record, new: Record, pictures: str, unlike: Sequence[Pair]) -> Verdict:
    changes = [
        f"{name}: {_shown(name, old.inputs.get(name))} -> {_shown(name, new.inputs.get(name))}"
        for name in sorted(old.inputs.keys() | new.inputs.keys())
        if old.inputs.get(name) != new.inputs.get(name)
    ]
    step, bodies = _step(old, new), None
    if not changes and old.bodies and new.bodies:
        bodies = BodyChanges(old.bodies, new.bodies, Fraction(new.inputs.get("dt", Options({}).dt)))
        if step is None:
            # A body's size is no part of the state, until it makes something move differently.
            step = next((one.step for one in bodies.listed if one.old and one.new), None)
            bodies = None if step is None else bodies
    if changes:
        cause, what = "inputs", f"the inputs changed ({'; '.join(changes)})"
    elif step is not None:
        cause, what = "physics", f"the physics changed, from step {step}"
    else:
        cause, what = "drawing", "only the drawing changed" if new.states else "the picture changed"
    lines = [f"{what}; {_reshaped(old, new) or pictures}", *(bodies.lines() if bodies else ())]
    lines += [*_figures(old, new), *_makers(old, new)]
    return Verdict(cause, "\n".join(lines), step, unlike, bodies.listed if bodies else ())


def _step(old: Record, new: Record) -> int | None:
    """The first whose state differs."""
    pairs = enumerate(zip(old.states, new.states, strict=False))
    return next((step for step, (was, now) in pairs if was != now), None)


def _reshaped(old: Record, new: Record) -> str | None:
    if old.size != new.size:
        return f"the size changed from {old.size} to {new.size}"
    return length_change(old, new)


def _figures(old: Record, new: Record) -> list[str]:
    was, now = (FIGURES.format(**record.measurement) for record in (old, new))
    return [f"was {was}; now {now}"] if was != now else []


def _makers(old: Record, new: Record) -> list[str]:
    then, now = ({"verletcli": record.version, **record.tools} for record in (old, new))
    return [
        f"the baseline was made by {tool} {then[tool]} and this is {version}; that may be why"
        for tool, version in now.items()
        if then.get(tool, version) != version
    ]


def _shown(name: str, value: object) -> str:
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
