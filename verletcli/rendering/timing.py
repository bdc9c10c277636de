"""Which moments of a source a clip shows."""

import math
from fractions import Fraction
from typing import NamedTuple

from verletcli import limits, values
from verletcli.errors import VerletError
from verletcli.options.render import RenderRequest
from verletcli.sources.source import Source


class Timing(NamedTuple):
    """A clip's span and rate. `start` and `duration` are in the source's time, before `speed`."""

    start: Fraction
    duration: Fraction
    fps: Fraction
    speed: Fraction

    @property
    def stride(self) -> Fraction:
        """The source's time from one frame to the next."""
        return self.speed / self.fps

    @property
    def frames(self) -> int:
        return math.ceil(self.duration / self.stride)

    def times(self) -> list[Fraction]:
        start, stride = self.start, self.stride
        return [start + frame * stride for frame in range(self.frames)]


def timing_for(source: Source, request: RenderRequest) -> Timing:
    if not source.timed:
        source.play_at(request.fps)
    start = request.start
    duration = request.duration or source.default_duration(start)
    if duration <= 0:
        raise VerletError(f"--start {values.show(start)} is not before the end of {source.name}")
    timing = Timing(start, duration, request.fps, request.speed)
    limits.refuse_over(timing.frames, limits.FRAMES, "frames", "lower --duration or --fps")
    source.check_time(start + (timing.frames - 1) * timing.stride)
    return timing
