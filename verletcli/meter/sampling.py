"""Chooses the times at which the meter looks at a source, and feeds it those frames."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from fractions import Fraction

from verletcli import limits, values
from verletcli.errors import VerletError
from verletcli.meter.meter import Meter, SampleObserver
from verletcli.options.declarations import FRAMES
from verletcli.options.meter import MeterSettings
from verletcli.options.source import Options
from verletcli.sources.frames import frame_pixels, refuse_one_frame
from verletcli.sources.source import Source, cropped, on_background

_USUAL_SAMPLES = 24

_NAME = "frames"
_IF_A_NAME = "measure takes one source, or frames; measure_each takes several sources"


def measure_source(
    source: Source,
    settings: MeterSettings,
    jobs: int | None,
    on_sample: SampleObserver | None = None,
    *,
    where: bool,
) -> Meter:
    """Measures a source. Without `where` or an upper gate, only the samples are drawn."""
    samples = sample_times(source, settings)
    where = where or settings.has_upper_gate
    meter = Meter(source.name, settings, source.options, source.timed, on_sample, where)
    times, sampled = every_time(source, samples, settings) if where else samples, set(samples)
    if selectors := settings.ignored_selectors:
        source.ignore(selectors)
    with closing(source.frames(times, jobs)) as frames:
        for time, pixels in zip(times, frames, strict=True):
            meter.add(time, pixels, time in sampled)
    return meter


def measure_frames(
    frames: Iterable[object], options: Options, settings: MeterSettings, on_sample: SampleObserver
) -> Meter:
    """Measures a program's frames, which have no timing unless `fps` gives them a rate."""
    options.refuse_unless_for(FRAMES, FRAMES)
    if selectors := settings.ignored_selectors:
        raise VerletError(f"--ignore @{selectors[0]} needs a page, and not {FRAMES}")
    refuse_one_frame(frames, "measuring takes two")
    if not settings.fps:
        settings.refuse_times_for_stills("a series of frames")
    meter = Meter(_NAME, settings, options, bool(settings.fps), on_sample, where=True)
    for time, frame, is_sample in _timed(frames, settings):
        pixels = cropped(frame_pixels(frame, _IF_A_NAME), options.crop, _NAME)
        meter.add(time, on_background(pixels, options), is_sample)
    return meter


def sample_times(source: Source, settings: MeterSettings) -> Sequence[Fraction]:
    """The times of the samples, which the three figures are taken from."""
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
        count = max(_USUAL_SAMPLES, math.ceil((source.script_end - start) / gap) + 1)
    if count < 2:
        raise VerletError(
            f"the window on {source.name} is too short for two samples {values.show(gap)} s apart; "
            "use a smaller --gap" + (" or --every-frame" if source.length else "")
        )
    limits.refuse_over(count, limits.FRAMES, "samples", "use a shorter window or a longer --gap")
    source.check_time(start + (count - 1) * gap)
    return [start + sample * gap for sample in range(count)]


def every_time(
    source: Source, samples: Sequence[Fraction], settings: MeterSettings
) -> list[Fraction]:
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


def _stored_times(source: Source, settings: MeterSettings) -> Sequence[Fraction]:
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


def _timed(
    frames: Iterable[object], settings: MeterSettings
) -> Iterator[tuple[Fraction, object, bool]]:
    """Each frame in the window: once for each sample that shows it, or once if none does."""
    fps, time = settings.fps or Fraction(1), settings.start
    if settings.every_frame or not settings.fps:
        settings, time = settings.changed(gap=1 / fps), math.ceil(time * fps) / fps
    wanted, taken = settings.asked_samples(), 0
    end = settings.start + settings.duration if settings.duration else 0
    for index, frame in enumerate(frames):
        limits.refuse_over(max(index, taken), limits.FRAMES, "frames", "give a window")
        if taken and (time * fps >= index + 1 or taken == wanted):
            yield index / fps, frame, False
        while time * fps < index + 1 and taken != wanted:
            yield time, frame, True
            time, taken = time + settings.gap, taken + 1
        if taken == wanted and index + 1 > end * fps:
            return
    if wanted and taken < wanted:
        raise VerletError(f"the frames ran out after {taken} of {wanted} samples")
