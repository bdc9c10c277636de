"""Says what differs between a baseline and a new record."""

from typing import Any, NamedTuple

import numpy as np

from verletcli.golden.cases import Tolerance
from verletcli.golden.record import Record
from verletcli.meter.measurement import FIGURES
from verletcli.pixels import difference
from verletcli.values import show


class Verdict(NamedTuple):
    # "inputs", "physics" or "drawing": the earliest link in that chain to have changed.
    cause: str
    message: str
    first_step: int | None
    first_sample: int | None


def compare(old: Record, new: Record, tolerance: Tolerance | None = None) -> Verdict | None:
    """None if `new` passes. With a tolerance, the stored pictures decide alone."""
    names = sorted(old.inputs.keys() | new.inputs.keys())
    inputs = [name for name in names if old.inputs.get(name) != new.inputs.get(name)]
    step, sample = _first_unlike(old.states, new.states), _first_unlike(old.frames, new.frames)
    if tolerance:
        if not (pictures := _beyond(old, new, tolerance)):
            return None
    elif sample is not None:
        unlike = sum(a != b for a, b in zip(old.frames, new.frames, strict=False))
        pictures = (
            f"{unlike} of {len(new.frames)} frames differ, from {show(new.frames[sample][0])} s"
        )
    elif len(old.frames) != len(new.frames):
        pictures = f"there are {len(new.frames)} frames, not {len(old.frames)}"
    elif inputs or step is not None or old.measurement != new.measurement:
        pictures = "the frames are the same"
    else:
        return None

    if inputs:
        changes = (
            f"{n}: {_shown(old.inputs.get(n))} -> {_shown(new.inputs.get(n))}" for n in inputs
        )
        cause, what = "inputs", f"the inputs changed ({'; '.join(changes)})"
    elif step is not None:
        cause, what = "physics", f"the physics changed, from step {step}"
    else:
        cause, what = "drawing", "only the drawing changed" if new.states else "the picture changed"
    lines = [f"{what}; {pictures}", *_figures(old, new), *_makers(old, new)]
    return Verdict(cause, "\n".join(lines), step, sample)


def _first_unlike(old: list[Any], new: list[Any]) -> int | None:
    return next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)


def _beyond(old: Record, new: Record, tolerance: Tolerance) -> str | None:
    if old.pictures.keys() != new.pictures.keys():
        return f"there are {len(new.frames)} frames, not {len(old.frames)}"
    for sample, expected in old.pictures.items():
        actual = new.pictures[sample]
        if actual.shape != expected.shape:
            return "the pictures are another size"
        over = difference(expected, actual) > tolerance.difference
        if 100 * (count := int(np.count_nonzero(over))) > tolerance.percent * over.size:
            return (
                f"at {show(new.frames[sample][0])} s, {100 * count / over.size:.3f}% of pixels "
                f"differ by more than {tolerance.difference}, and {show(tolerance.percent)}% may"
            )
    return None


def _figures(old: Record, new: Record) -> list[str]:
    was, now = (FIGURES.format(**record.measurement) for record in (old, new))
    return [f"was {was}; now {now}"] if was != now else []


def _makers(old: Record, new: Record) -> list[str]:
    then, now = ({"verletcli": record.version, **record.tools} for record in (old, new))
    return [
        f"the baseline was made by {tool} {then[tool]} and this is {version}; that may be why"
        for tool, version in now.items()
        if then.get(tool, version) != version
    ] or [f"this version of verletcli, {new.version}, made the baseline"]


def _shown(value: object) -> str:
    return "not given" if value is None else " ".join(str(value).split())[:60]
