"""Feeds the meter, from a source or from frames that a program supplies."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from fractions import Fraction

import numpy as np
from PIL import Image

from verletcli import limits
from verletcli.drawing.colours import WHITE
from verletcli.errors import VerletError
from verletcli.meter.meter import Meter
from verletcli.meter.settings import Settings
from verletcli.pixels import Pixels, flatten
from verletcli.sources.base import Source, cropped, on_background, refuse_other_options
from verletcli.sources.options import Options

Observer = Callable[[Fraction, Pixels], None]
_NAME = "frames"


def measure_source(
    source: Source,
    times: Sequence[Fraction],
    settings: Settings,
    jobs: int | None,
    observe: Observer | None = None,
) -> Meter:
    meter = Meter(source.name, settings, source.options.crop, source.timed)
    with closing(source.frames(times, jobs)) as frames:
        _feed(meter, zip(times, frames, strict=True), source.transparent, observe)
    return meter


def measure_frames(
    frames: Iterable[object], options: Options, settings: Settings, observe: Observer | None
) -> Meter:
    """Like a folder, they have no timing unless `fps` gives them a rate."""
    refuse_other_options(options, frozenset(), "frames that are already drawn")
    if not settings.fps:
        settings.refuse_times_for_stills("a series of frames")
    meter = Meter(_NAME, settings, options.crop, timed=bool(settings.fps))
    samples = (
        (time, on_background(cropped(_rgba(frame), options.crop, _NAME), options))
        for time, frame in _samples(frames, settings)
    )
    _feed(meter, samples, True, observe)
    return meter


def _feed(
    meter: Meter, samples: Iterable[tuple[Fraction, Pixels]], alpha: bool, observe: Observer | None
) -> None:
    for time, pixels in samples:
        measured = meter.add(time, flatten(pixels, WHITE) if alpha else pixels)
        if observe:
            observe(time, measured)


def _samples(frames: Iterable[object], settings: Settings) -> Iterator[tuple[Fraction, object]]:
    fps, time = settings.fps or Fraction(1), settings.start
    if settings.every_frame or not settings.fps:
        settings, time = settings._replace(gap=1 / fps), math.ceil(time * fps) / fps
    wanted, taken = settings.asked_samples(), 0
    for index, frame in enumerate(frames):
        limits.refuse_over(max(index, taken), limits.FRAMES, "frames", "give a window")
        while time * fps < index + 1:
            yield time, frame
            time, taken = time + settings.gap, taken + 1
            if taken == wanted:
                return
    if wanted:
        raise VerletError(f"the frames ran out after {taken} of {wanted} samples")


def _rgba(frame: object) -> Pixels:
    """A copy, since a program may draw every frame into one buffer."""
    if isinstance(frame, Image.Image):
        from verletcli.stills import rgba

        return rgba(frame)
    if isinstance(frame, str | os.PathLike):
        raise VerletError("measure takes one source, or frames; measure_each takes several sources")
    array = np.asarray(frame)
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.dtype != np.uint8 or array.ndim not in (2, 3) or channels > 4 or not array.size:
        raise VerletError(
            "a frame must be a Pillow image or a uint8 array of (height, width[, channels]), "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = array.reshape(*array.shape[:2], channels)
    pixels = np.empty((*array.shape[:2], 4), dtype=np.uint8)
    pixels[..., :3] = array[..., : 3 if channels > 2 else 1]
    pixels[..., 3] = 255 if channels % 2 else array[..., -1]
    return pixels
