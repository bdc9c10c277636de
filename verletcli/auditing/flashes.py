"""Watches a stream of frames for flashing over the thresholds of WCAG 2.2, criterion 2.3.1."""

from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from verletcli.auditing.area import WINDOW_AREA, fullest_window, middlemost
from verletcli.auditing.patterns import FinePatterns
from verletcli.auditing.tally import TOO_MANY, Tally
from verletcli.auditing.transitions import Transitions
from verletcli.checks.values import Box
from verletcli.images.pixels import Mask, Pixels, bounds, packed

Kind = Literal["general", "red"]

_KINDS: tuple[Kind, Kind] = "general", "red"
SAFE_AREA = WINDOW_AREA // 4
# No transition of an even 3 Hz flash lasts longer.
_OPENING = Fraction(1, 6)


class Flashing(NamedTuple):
    """One unbroken episode over the threshold."""

    kind: Kind
    start: Fraction  # The time of its first transition, in seconds.
    end: Fraction  # The time of its last.
    box: Box  # Round the flashing pixels in the worst window.
    spot: tuple[int, int]  # The x and y of a flashing pixel near the middle of the box.
    rate: float  # The flashes of the median flashing pixel, in the worst second.
    share: float  # Of the worst window, from 0 to 1.


class FlashWatch:
    """Keeps `episodes` current, in the order found. The last of each kind may still grow."""

    def __init__(self) -> None:
        self.episodes: list[Flashing] = []
        self._latest: dict[Kind, int] = {}
        self._previous: Pixels | None = None
        self._opening = _Opening(Fraction(0), [])

    def add(self, time: Fraction, pixels: Pixels) -> None:
        """Frames must be opaque and of one size, and times must rise."""
        previous, self._previous = self._previous, pixels
        if pixels is previous:
            self._opening.close()
            return
        colours = packed(pixels).ravel()
        if previous is None:
            self._transitions = Transitions(colours)
            self._tallies = [Tally(len(colours)) for _ in _KINDS]
            luminance = self._transitions.luminance.reshape(pixels.shape[:2])
            self._patterns = {kind: FinePatterns(luminance) for kind in _KINDS}
            self._opening = _Opening(time, self._tallies)
            return
        changed = colours != packed(previous).ravel()
        turns = self._transitions.advance(colours, changed)
        for kind, tally, turned in zip(_KINDS, self._tallies, turns, strict=True):
            # Fewer than this could not add up to an area, so they are not worth examining.
            if np.count_nonzero(turned) > SAFE_AREA // 16:
                ways = turned, *self._transitions.directions(_KINDS.index(kind))
                now, up, down = (mask.reshape(pixels.shape[:2]) for mask in ways)
                luminance = self._transitions.luminance.reshape(pixels.shape[:2])
                self._patterns[kind].discount(now, up, down, luminance)
            may_be_over = tally.add(time, turned) > SAFE_AREA
            if may_be_over and (found := _judge(kind, time, tally, pixels.shape[1])):
                self._record(found)
        self._opening.add(time, changed)

    def _record(self, found: Flashing) -> None:
        index = self._latest.get(found.kind)
        if index is None or self.episodes[index].end < found.start:
            self._latest[found.kind] = len(self.episodes)
            self.episodes.append(found)
        else:
            known = self.episodes[index]
            widest = found if found.share > known.share else known
            self.episodes[index] = widest._replace(
                start=known.start, end=found.end, rate=max(known.rate, found.rate)
            )


class _Opening:
    """Discounts a gradual transition that is under way from the first frame.

    It may have begun earlier, and timing it late would fail a smooth wave of exactly 3 Hz.
    """

    def __init__(self, start: Fraction, tallies: list[Tally]) -> None:
        self._end = start + _OPENING
        self._steps = 0
        self._under_way = [(tally, np.ones_like(tally.counts, dtype=np.bool_)) for tally in tallies]

    def add(self, time: Fraction, changed: Mask) -> None:
        if time > self._end:
            self.close()
        self._steps += 1
        for tally, under_way in self._under_way:
            under_way &= changed
            # One step cannot tell a gradual change from a sudden one.
            if self._steps > 1:
                cut_short = under_way & (tally.counts == 1)
                under_way &= tally.counts == 0
                tally.forget(cut_short)

    def close(self) -> None:
        self._under_way = []


def _judge(kind: Kind, time: Fraction, tally: Tally, width: int) -> Flashing | None:
    flashing = tally.flashing().reshape(-1, width)
    if np.count_nonzero(flashing) <= SAFE_AREA:
        return None
    window = fullest_window(flashing)
    area = int(np.count_nonzero(flashing[window.region]))
    if area <= SAFE_AREA or not (inner := bounds(flashing[window.region])):
        return None
    box = inner.moved(window.x, window.y)
    inside = flashing[box.region]
    x, y = middlemost(inside)
    x, y = box.x + x, box.y + y
    pixels_by_count = np.bincount(tally.counts.reshape(-1, width)[box.region][inside])
    median = int(np.searchsorted(pixels_by_count.cumsum(), area // 2, side="right"))
    # A pixel's oldest transition may have expired in the moment since it went over.
    rate = max(median, TOO_MANY) / 2
    start = tally.earliest(y * width + x)
    return Flashing(kind, start, time, box, (x, y), rate, area / WINDOW_AREA)
