"""The motion meter counts the pixels that change between samples, and judges the gates.

The article that the boards come from gives figures but not its method, so this method is our own.
All its sums are whole numbers, so the figures are the same on every machine.

1. Take `--frames` samples, `--gap` seconds apart, beginning at `--start`.
2. In each gap, a pixel's **difference** is the largest change in its 8-bit red, green or blue
   value. The pixel has **changed** if its difference is above `--threshold`.
3. The **area** is the percentage of pixels that changed in at least one gap.
4. The **intensity** is the mean difference over every change in every gap, or 0 if nothing changed.
5. A gap is **moving** if more than `--noise` percent of the pixels changed in it.

Transparent pixels are first laid over `--background`, which is white by default. With
`--background transparent`, each colour is multiplied by its alpha, and the alpha is compared as a
fourth channel. The pixels in an `--ignore` box count as unchanged, but still count towards the
total.

Samples miss a brief flash and a strobe that keeps time with them, and no gap shows a slow fade. So
the upper gates, `--where`, `--report`, `--json` and `--csv` look at every frame of the window: each
step of a board or a page, and each stored frame of a file.

- Each frame is compared with the frame before it, with the sample before it, and with the sample at
  which the picture last came to rest. That is the first sample, or the one that ended the last
  moving gap.
- A gap is moving if one of those comparisons finds more than `--noise` percent of the pixels
  changed. Frames after the last sample count towards the last gap.
- A pixel counts towards the area and the box if it changed in one of those comparisons, or ever
  differs from the first frame.

The printed area, intensity and moving gaps always come from the samples alone. If they show no
moving gap, a plain measurement looks at every frame too, and warns if it finds motion there.

A file is sampled by time, because encoders merge identical frames, unless `--every-frame` is given.
Stills with no `--fps` are each a sample. A window that runs past the end of a file is an error.

Reference: The motion meter
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, bounds, difference, packed, premultiplied, slabs
from verletcli.meter.measurement import Gap, Gate, Measurement, moment
from verletcli.options.declarations import flag
from verletcli.options.meter import MeterSettings
from verletcli.options.source import Options
from verletcli.values import Box, show

# Called with each sample's time, its pixels, and how many of them changed since the last.
SampleObserver = Callable[[Fraction, Pixels, int], None]
# The colour that ignored pixels are painted.
IGNORED = (128, 128, 128, 255)


class Movement(NamedTuple):
    """The first frame that differs from the opening one: when, in how many pixels, and where."""

    time: Fraction
    percent: float
    # In the pixels of the uncropped frame.
    box: Box


class _Motion(TypedDict):
    area_pct: float
    moving_gaps: int
    motion_box: tuple[int, int, int, int] | None
    still_after: float | None


class Meter:
    """Measures the frames that it is fed in order. `result` gives the figures."""

    def __init__(
        self,
        name: str,
        settings: MeterSettings,
        options: Options,
        timed: bool,
        on_sample: SampleObserver | None = None,
        where: bool = False,
    ) -> None:
        """With `where`, the result's `motion_box` and `still_after` cover every frame."""
        self._on_sample, self._where = on_sample, where
        # Whether it must be fed every frame of the window, and not only the samples.
        self.is_watching = where or settings.has_upper_gate
        self._name, self.settings, self._timed = name, settings, timed
        self._origin = options.crop[:2] if options.crop else (0, 0)
        self._boxes = settings.ignored_boxes
        self._alpha = options.background == CLEAR
        self.detector = MotionDetector(settings.threshold, settings.noise, self._origin)
        self._previous: Pixels | None = None
        self._times: list[Fraction] = []
        # For each gap: how many pixels changed, and their differences added up.
        self._gaps: list[tuple[int, int]] = []
        # For each pixel, the gaps that it changed in.
        self.heat: NDArray[np.uint32] = np.zeros((0, 0), dtype=np.uint32)

    def add(self, time: Fraction, pixels: Pixels, is_sample: bool = True) -> Pixels:
        """Returns the frame as it was measured, with the ignored boxes blanked.

        A frame that is not a sample is watched, but counts for none of the three figures.
        """
        blanked = self.blanked(pixels)
        pixels = premultiplied(blanked) if self._alpha else blanked
        if self._previous is None:
            self.heat = np.zeros(pixels.shape[:2], dtype=np.uint32)
        elif pixels.shape != self._previous.shape:
            raise VerletError(
                f"sample {len(self._times) + 1} of {self._name} is {pixels.shape[1]}x"
                f"{pixels.shape[0]}, unlike those before it; frames must all be one size"
            )
        elif is_sample:
            self._gaps.append(self._compare(self._previous, pixels))
        if self.is_watching:
            self.detector.add(time, pixels, is_sample)
        if is_sample:
            self._previous = pixels
            self._times.append(time)
            if self._on_sample:
                self._on_sample(time, blanked, self._gaps[-1][0] if self._gaps else 0)
        return blanked

    def watched_pixels(self) -> int:
        """The number of pixels outside the ignored boxes."""
        blank = np.zeros((*self.heat.shape, 4), dtype=np.uint8)
        return int(np.count_nonzero(packed(self.blanked(blank)) == 0))

    def result(self) -> Measurement:
        if not self._gaps:
            raise VerletError(
                f"measuring takes two frames, and {self._name} gave {len(self._times)}"
            )
        height, width = self.heat.shape
        pixels, times = width * height, self._times
        gaps = list(zip(times[1:], self._gaps, strict=True))
        moving = [100 * count > self.settings.noise * pixels for count, _ in self._gaps]
        changes, summed = map(sum, zip(*self._gaps, strict=True))
        found = Measurement(
            source=self._name,
            width=width,
            height=height,
            frames=len(times),
            gaps=len(gaps),
            intensity=summed / max(changes, 1),
            threshold=self.settings.threshold,
            start=float(times[0]),
            end=float(times[-1]),
            unit="s" if self._timed else "frames",
            per_gap=tuple(
                Gap(float(time), 100 * count / pixels, total / max(count, 1))
                for time, (count, total) in gaps
            ),
            **self._motion(self.heat > 0, moving),
        )
        watched = found
        if self.is_watching:
            motion = self._motion(self.detector.changed, self.detector.moving())
            watched = replace(found, **motion)
        if self._where:
            found = replace(found, motion_box=watched.motion_box, still_after=watched.still_after)
        gates = _judge_gates(found, watched, self.settings.gates, self.detector.movement)
        return replace(found, gates=tuple(gates))

    def _motion(self, changed: NDArray[np.bool_], moving: Sequence[bool]) -> _Motion:
        """The figures that follow from which pixels changed and which gaps moved."""
        box = bounds(changed)
        last_moved = max(compress(self._times[1:], moving), default=self._times[0])
        return _Motion(
            area_pct=100 * int(np.count_nonzero(changed)) / changed.size,
            moving_gaps=sum(moving),
            motion_box=box.moved(*self._origin)[:] if box else None,
            still_after=None if moving[-1] else float(last_moved),
        )

    def _compare(self, before: Pixels, after: Pixels) -> tuple[int, int]:
        """Adds a gap to the heat, and returns its changed pixels' count and summed difference."""
        count = total = 0
        for slab in slabs(after):
            if np.array_equal(packed(before[slab]), packed(after[slab])):
                continue
            change = difference(before[slab], after[slab], alpha=self._alpha)
            changed = change > self.settings.threshold
            if found := int(np.count_nonzero(changed)):
                count += found
                total += int((change * changed.view(np.uint8)).sum(dtype=np.uint32))
                self.heat[slab] += changed
        return count, total

    def blanked(self, pixels: Pixels) -> Pixels:
        """The frame with the ignored boxes painted grey."""
        if self._boxes:
            pixels = pixels.copy()
        left, top = self._origin
        for box in self._boxes:
            rows = slice(max(box.y - top, 0), max(box.y + box.height - top, 0))
            inside = pixels[rows, max(box.x - left, 0) : max(box.x + box.width - left, 0)]
            if not inside.size:
                raise VerletError(
                    f"--ignore {box} lies wholly outside what is measured of {self._name}"
                )
            inside[:] = IGNORED
        return pixels


class MotionDetector:
    """Watches every frame of the window, for the motion that samples miss.

    Samples miss a flicker that keeps time with them, and gaps miss a slow fade. So each frame is
    compared with the frame before it, with the sample before it, and with the sample at which the
    picture last came to rest. The area also counts every change from the first frame, which shows a
    fade in one place while another keeps moving.
    """

    def __init__(self, threshold: int, noise: Fraction, origin: tuple[int, int]) -> None:
        self._threshold, self._noise, self._origin = threshold, noise, origin
        self.movement: Movement | None = None
        # For each pixel, whether it ever changed.
        self.changed: NDArray[np.bool_] = np.zeros((0, 0), dtype=np.bool_)
        # For each gap that has ended, whether anything moved in it.
        self._gaps: list[bool] = []
        self._has_moved_since_sample = False

    def add(self, time: Fraction, pixels: Pixels, is_sample: bool) -> None:
        if not self.changed.size:
            self._first = self._rest = self._sample = self._previous = pixels
            self.changed = np.zeros(pixels.shape[:2], dtype=np.bool_)
            return
        if not np.array_equal(packed(self._previous), packed(pixels)):
            self._compare(time, pixels)
            self._previous = pixels
        if is_sample:
            self._gaps.append(self._has_moved_since_sample)
            self._sample = self._previous
            if self._has_moved_since_sample:
                self._rest, self._has_moved_since_sample = self._sample, False

    def moving(self) -> list[bool]:
        """Whether each gap moved. Frames after the last sample count towards the last gap."""
        return [*self._gaps[:-1], self._gaps[-1] or self._has_moved_since_sample]

    def _compare(self, time: Fraction, pixels: Pixels) -> None:
        recent = {id(frame): frame for frame in (self._rest, self._sample, self._previous)}
        for key, earlier in (recent | {id(self._first): self._first}).items():
            changed = self._changes(earlier, pixels)
            self.changed |= changed
            count = int(np.count_nonzero(changed))
            if 100 * count <= self._noise * changed.size:
                continue
            self._has_moved_since_sample |= key in recent
            if earlier is self._first and not self.movement and (box := bounds(changed)):
                self.movement = Movement(time, 100 * count / changed.size, box.moved(*self._origin))

    def _changes(self, before: Pixels, after: Pixels) -> NDArray[np.bool_]:
        changed = np.zeros_like(self.changed)
        for slab in slabs(after):
            if not np.array_equal(packed(before[slab]), packed(after[slab])):
                changed[slab] = difference(before[slab], after[slab], alpha=True) > self._threshold
        return changed


def _judge_gates(
    sampled: Measurement,
    watched: Measurement,
    limits: Mapping[str, Fraction],
    movement: Movement | None,
) -> Iterator[Gate]:
    """Judges each lower limit on the samples, and each upper limit on every frame, in `watched`."""
    for name, limit in limits.items():
        gate, is_least = f"{flag(name)} {show(limit)}", name.startswith("min")
        if not limit and not is_least:
            yield Gate(
                name, 0, not watched.moving_gaps, _stillness_message(gate, watched, movement)
            )
            continue
        label, key = ("area", "area_pct") if "area" in name else ("moving gaps", "moving_gaps")
        printed, figure = getattr(sampled, key), getattr(sampled if is_least else watched, key)
        passed = figure >= float(limit) if is_least else figure <= float(limit)
        relation = "meets" if passed else "is below" if is_least else "is above"
        message = f"{label} {figure:g} {relation} {gate}"
        if figure != printed:
            message += f", counting every frame; the samples alone show {printed:g}"
        yield Gate(name, float(limit), passed, message)


def _stillness_message(gate: str, watched: Measurement, movement: Movement | None) -> str:
    if not watched.moving_gaps:
        return f"nothing moves, as {gate} asks"
    # Two frames may lie either side of the first, and differ only from each other.
    moves = f"there is {watched.whereabouts()}"
    if movement:
        time, percent, box = movement
        when = moment(float(time), watched.unit)
        moves = f"at {when}, {percent:.3g}% of pixels differ from the first frame, within {box}"
    return f"{gate} means that nothing moves, but {moves}"
