"""When the meter takes its samples, and what it counts as a change."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypedDict

from verletcli import limits, values
from verletcli.errors import VerletError
from verletcli.meter.gates import GATES, Limits, check_possible
from verletcli.sources.base import Source
from verletcli.sources.options import check_fps
from verletcli.values import Box, BoxLike, Number

USUAL_SAMPLES = 24


class MeterOptions(TypedDict, total=False):
    """Each is the command line's option of the same name. None means not given."""

    start: Number | None
    duration: Number | None
    frames: int | str | None
    gap: Number | None
    fps: Number | None
    every_frame: bool | None
    threshold: int | str | None
    noise: Number | None
    ignore: Sequence[BoxLike] | None
    min_area: Number | None
    max_area: Number | None
    min_moving: int | str | None
    max_moving: int | str | None


class Settings(NamedTuple):
    given: frozenset[str] = frozenset()
    start: Fraction = Fraction(0)
    duration: Fraction | None = None
    frames: int | None = None
    gap: Fraction = Fraction(1, 10)
    fps: Fraction | None = None
    every_frame: bool = False
    threshold: int = 16
    noise: Fraction = Fraction(0)
    ignore: tuple[Box, ...] = ()
    gates: Limits = {}

    def asked_samples(self) -> int | None:
        return math.floor(self.duration / self.gap) + 1 if self.duration else self.frames

    def refuse_times_for_stills(self, name: str) -> None:
        for option in sorted(self.given & {"start", "duration", "gap"}):
            raise VerletError(f"--{option} needs timing, which {name} lacks; give it with --fps")


def split_settings(options: Mapping[str, object]) -> tuple[Settings, dict[str, object]]:
    """The meter's options, checked, and the others."""
    checked: dict[str, Any] = {
        name: check(options[name], "--" + name.replace("_", "-"))
        for name, check in _CHECKS.items()
        if options.get(name) is not None
    }
    gates = {name: checked.pop(name) for name in GATES if name in checked}
    check_possible(gates)
    settings = Settings(frozenset(checked), gates=gates, **checked)
    if settings.duration and settings.frames:
        raise VerletError("--duration and --frames both set the window; give only one")
    if settings.every_frame and "gap" in checked:
        raise VerletError("--gap does not apply with --every-frame; give only one")
    return settings, {name: value for name, value in options.items() if name not in _CHECKS}


def sample_times(source: Source, settings: Settings) -> Sequence[Fraction]:
    if settings.fps:
        source.play_at(settings.fps)
    if source.starts is not None and len(source.starts) < 2:
        raise VerletError(
            f"{source.name} has a single frame, and measuring takes two; for a series of "
            "stills, name their folder or quote a glob"
        )
    if not source.timed:
        settings.refuse_times_for_stills(source.name)
    if settings.every_frame or not source.timed:
        return _stored_times(source, settings)
    start, gap = settings.start, settings.gap
    count = settings.asked_samples()
    if count is None and source.length is not None:
        source.check_reaches(start)
        count = math.ceil((source.length - start) / gap)
    elif count is None:
        count = max(USUAL_SAMPLES, math.ceil((source.script_end - start) / gap) + 1)
    if count < 2:
        raise VerletError(
            f"the window on {source.name} is too short for two samples {values.show(gap)} s apart; "
            "use a smaller --gap" + (" or --every-frame" if source.length else "")
        )
    limits.refuse_over(count, limits.FRAMES, "samples", "use a shorter window or a longer --gap")
    source.check_reaches(start + (count - 1) * gap)
    return [start + sample * gap for sample in range(count)]


def every_time(source: Source, samples: Sequence[Fraction], settings: Settings) -> list[Fraction]:
    """The samples, and the time of every step or stored frame in their window."""
    if settings.duration:
        end = settings.start + settings.duration
    else:
        end = samples[-1] if settings.frames or source.length is None else source.length
    if source.starts is None:
        dt = source.options.dt
        steps = range(math.floor(samples[0] / dt) + 1, math.floor(end / dt) + 1)
        limits.refuse_over(len(steps), limits.FRAMES, "steps to watch", "use a shorter window")
        return sorted({*samples, *(step * dt for step in steps)})
    return sorted({*samples, *(start for start in source.starts if samples[0] < start <= end)})


def _stored_times(source: Source, settings: Settings) -> Sequence[Fraction]:
    if source.starts is None or source.length is None:
        raise VerletError(f"--every-frame does not apply to {source.name}, which stores no frames")
    end = settings.start + settings.duration if settings.duration else source.length
    source.check_reaches(end)
    times = [start for start in source.starts if settings.start <= start <= end]
    needed = settings.frames or 2
    if len(times) < needed:
        raise VerletError(f"{source.name} has {len(times)} frames in that window, not {needed}")
    return times[: settings.frames]


def _boxes(value: object, what: str) -> tuple[Box, ...]:
    many = isinstance(value, list | tuple) and not (value and isinstance(value[0], int))
    return tuple(values.box(box, what) for box in (value if many else [value]))  # type: ignore[attr-defined]


_CHECKS: dict[str, Any] = {
    "start": lambda value, what: values.seconds(value, what, zero=True),
    "duration": values.seconds,
    "frames": lambda value, what: values.whole(value, what, 2, limits.FRAMES),
    "gap": values.seconds,
    "fps": lambda value, what: check_fps(value),
    "every_frame": values.truth,
    "threshold": lambda value, what: values.whole(value, what, 0, 255),
    "noise": lambda value, what: values.within(value, what, 0, 100),
    "ignore": _boxes,
    "min_area": lambda value, what: values.within(value, what, 0, 100),
    "max_area": lambda value, what: values.within(value, what, 0, 100),
    "min_moving": lambda value, what: values.whole(value, what, 0, 10**12),
    "max_moving": lambda value, what: values.whole(value, what, 0, 10**12),
}
