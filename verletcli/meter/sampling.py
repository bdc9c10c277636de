"""Feeds the meter, from a source or from frames that a program supplies."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from fractions import Fraction

from verletcli.checks import limits
from verletcli.errors import VerletError
from verletcli.meter.meter import Meter, SampleObserver
from verletcli.meter.window import every_time, sample_times
from verletcli.options.declaring import FRAMES
from verletcli.options.meter import Settings
from verletcli.options.source import Options
from verletcli.sources.base import Source, cropped, on_background
from verletcli.sources.frames import frame_pixels, refuse_one_frame

_NAME = "frames"
_IF_A_NAME = "measure takes one source, or frames; measure_each takes several sources"


def measure_source(
    source: Source,
    settings: Settings,
    jobs: int | None,
    on_sample: SampleObserver | None = None,
    *,
    where: bool,
) -> Meter:
    """Without `where` or an upper gate, only the samples are drawn."""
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
    frames: Iterable[object], options: Options, settings: Settings, on_sample: SampleObserver
) -> Meter:
    """Like a folder, they have no timing unless `fps` gives them a rate."""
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


def _timed(frames: Iterable[object], settings: Settings) -> Iterator[tuple[Fraction, object, bool]]:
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
