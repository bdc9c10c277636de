"""The moments of a source that the meter looks at."""

import math
from collections.abc import Sequence
from fractions import Fraction

from verletcli.checks import limits, values
from verletcli.errors import VerletError
from verletcli.options.meter import Settings
from verletcli.sources.base import Source

USUAL_SAMPLES = 24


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
        source.check_time(start)
        count = math.ceil((source.length - start) / gap)
    elif count is None:
        count = max(USUAL_SAMPLES, math.ceil((source.script_end - start) / gap) + 1)
    if count < 2:
        raise VerletError(
            f"the window on {source.name} is too short for two samples {values.show(gap)} s apart; "
            "use a smaller --gap" + (" or --every-frame" if source.length else "")
        )
    limits.refuse_over(count, limits.FRAMES, "samples", "use a shorter window or a longer --gap")
    source.check_time(start + (count - 1) * gap)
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
    source.check_time(end)
    times = [start for start in source.starts if settings.start <= start <= end]
    needed = settings.frames or 2
    if len(times) < needed:
        frames = "1 frame" if len(times) == 1 else f"{len(times)} frames"
        raise VerletError(f"{source.name} has {frames} in that window, not {needed}")
    return times[: settings.frames]
