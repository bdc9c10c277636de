"""Which moments of a source a clip shows."""

import math
from fractions import Fraction
from typing import NamedTuple

from verletcli import limits, values
from verletcli.errors import VerletError
from verletcli.sources.base import Source
from verletcli.sources.options import check_fps

USUAL_FPS = 30
USUAL_DURATION = Fraction(4)
_AFTER_SCRIPT = 1


class Timing(NamedTuple):
    """`start` and `duration` are in the source's time, which `speed` turns into the clip's."""

    start: Fraction
    duration: Fraction
    fps: Fraction
    speed: Fraction

    @property
    def stride(self) -> Fraction:
        return self.speed / self.fps

    @property
    def frames(self) -> int:
        return math.ceil(self.duration / self.stride)

    def times(self) -> list[Fraction]:
        start, stride = self.start, self.stride
        return [start + frame * stride for frame in range(self.frames)]


def usual_duration(source: Source, start: Fraction) -> Fraction:
    if source.length is not None:
        return source.length - start
    return max(USUAL_DURATION, source.script_end + _AFTER_SCRIPT - start)


def timing_for(
    source: Source, start: object, duration: object, fps: object, speed: object
) -> Timing:
    """Each is as the user gave it, or None."""
    rate = check_fps(USUAL_FPS if fps is None else fps)
    if not source.timed:
        source.play_at(rate)
    begin = values.seconds(0 if start is None else start, "--start", zero=True)
    span = (
        usual_duration(source, begin)
        if duration is None
        else values.seconds(duration, "--duration")
    )
    if span <= 0:
        raise VerletError(f"--start {start} is not before the end of {source.name}")
    timing = Timing(
        begin, span, rate, values.within(1 if speed is None else speed, "--speed", 0.01, 100)
    )
    limits.refuse_over(timing.frames, limits.FRAMES, "frames", "lower --duration or --fps")
    source.check_reaches(begin + (timing.frames - 1) * timing.stride)
    return timing
