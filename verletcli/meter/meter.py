"""Counts what changes from one sample to the next. All its sums are whole numbers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, bounds, difference, packed, premultiplied, slabs
from verletcli.meter.gates import judged
from verletcli.meter.measurement import Gap, Measurement
from verletcli.meter.stillness import Stillness
from verletcli.options.meter import Settings
from verletcli.options.source import Options

# Is handed each sample: its time, its pixels, and how many of them changed since the last.
SampleObserver = Callable[[Fraction, Pixels, int], None]
IGNORED = (128, 128, 128, 255)


class _Motion(TypedDict):
    area_pct: float
    moving_gaps: int
    motion_box: tuple[int, int, int, int] | None
    still_after: float | None


class Meter:
    def __init__(
        self,
        name: str,
        settings: Settings,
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
        self.stillness = Stillness(settings.threshold, settings.noise, self._origin)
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
            self.stillness.add(time, pixels, is_sample)
        if is_sample:
            self._previous = pixels
            self._times.append(time)
            if self._on_sample:
                self._on_sample(time, blanked, self._gaps[-1][0] if self._gaps else 0)
        return blanked

    def watched_pixels(self) -> int:
        """How many lie outside the ignored boxes."""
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
            motion = self._motion(self.stillness.changed, self.stillness.moving())
            watched = replace(found, **motion)
        if self._where:
            found = replace(found, motion_box=watched.motion_box, still_after=watched.still_after)
        gates = judged(found, watched, self.settings.gates, self.stillness.movement)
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
