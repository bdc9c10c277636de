"""Watches a stream of frames for flashing over the thresholds of WCAG 2.2, criterion 2.3.1."""

from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from verletcli.auditing.area import Window, fullest_window, middlemost, union
from verletcli.auditing.patterns import FinePatterns
from verletcli.auditing.tally import TOO_MANY, Tally
from verletcli.auditing.transitions import Transitions, Values
from verletcli.checks.values import Box
from verletcli.images.pixels import Mask, Pixels, bounds, packed

Kind = Literal["general", "red"]

_KINDS: tuple[Kind, Kind] = "general", "red"
# No transition of an even 3 Hz flash lasts longer.
_OPENING = Fraction(1, 6)


class Flashing(NamedTuple):
    """One unbroken episode over the threshold."""

    kind: Kind
    start: Fraction  # The time of its first transition, in seconds.
    end: Fraction  # The time of its last.
    box: Box  # Round all the pixels that flashed.
    spot: tuple[int, int]  # The x and y of a flashing pixel near the middle of the worst window.
    rate: float  # The flashes of the median flashing pixel, in the worst second.
    share: float  # Of the worst window, from 0 to 1.
    is_scaled: bool = False  # True if it is over only when the frame is scaled to fit the screen.


class FlashWatch:
    """Keeps `episodes` current, in the order found. The last of each kind may still grow."""

    def __init__(self) -> None:
        self.episodes: list[Flashing] = []
        self._latest: dict[Kind, int] = {}
        self._previous: Pixels | None = None
        self._opening = _Opening(Fraction(0), [])

    def add(self, time: Fraction, pixels: Pixels) -> dict[int, Mask]:
        """Returns the flashing pixels of each episode that this frame is part of, by its index.

        Frames must be opaque and of one size, and times must rise.
        """
        previous, self._previous = self._previous, pixels
        if pixels is previous:
            self._opening.close()
            return {}
        colours, shape = packed(pixels).ravel(), pixels.shape[:2]
        if previous is None:
            self._start(time, colours, *shape)
            return {}
        changed = colours != packed(previous).ravel()
        turns, under_way = self._transitions.advance(colours, changed), {}
        for kind, turned in zip(_KINDS, turns, strict=True):
            results = [gauge.add(time, turned, self._transitions) for gauge in self._gauges[kind]]
            if result := next(filter(None, results), None):
                found, flashing = result
                under_way[self._record(found)] = flashing
        self._opening.add(time, changed)
        return under_way

    def _start(self, time: Fraction, colours: Values, height: int, width: int) -> None:
        self._transitions = Transitions(colours)
        luminance = self._transitions.luminance.reshape(height, width)
        own, scaled = Window(), Window.on_screen(width, height)
        # Only enlarging can make a fine pattern coarse, so other windows share one count.
        groups = [[own], [scaled]] if scaled.zoom > 1 else [list(dict.fromkeys((own, scaled)))]
        self._gauges = {kind: [_Gauge(kind, one, luminance) for one in groups] for kind in _KINDS}
        tallies = [gauge.tally for kind in _KINDS for gauge in self._gauges[kind]]
        self._opening = _Opening(time, tallies)

    def _record(self, found: Flashing) -> int:
        index = self._latest.get(found.kind)
        if index is None or self.episodes[index].end < found.start:
            self._latest[found.kind] = len(self.episodes)
            self.episodes.append(found)
        else:
            known = self.episodes[index]
            worst = max(known, found, key=lambda one: (not one.is_scaled, one.share))
            self.episodes[index] = worst._replace(
                start=known.start,
                end=found.end,
                box=union(known.box, found.box),
                rate=max(known.rate, found.rate),
            )
        return self._latest[found.kind]


class _Gauge:
    """Counts one kind of transition, and finds the first of its windows that flashes too much."""

    def __init__(self, kind: Kind, windows: list[Window], luminance: Values) -> None:
        self._kind, self._windows, self._shape = kind, windows, luminance.shape
        self._patterns = FinePatterns(luminance, windows[0].zoom)
        self.tally = Tally(luminance.size)

    def add(
        self, time: Fraction, turned: Mask, transitions: Transitions
    ) -> tuple[Flashing, Mask] | None:
        # Fewer than this could not add up to an area, so they are not worth examining.
        if np.count_nonzero(turned) > self._windows[0].safe_area / 16:
            turned = turned.copy()
            ways = turned, *transitions.directions(_KINDS.index(self._kind))
            now, up, down = (mask.reshape(self._shape) for mask in ways)
            self._patterns.discount(now, up, down, transitions.luminance.reshape(self._shape))
        at_most = self.tally.add(time, turned)
        for window in self._windows:
            if at_most > window.safe_area:
                flashing = self.tally.flashing().reshape(self._shape)
                if found := _judge(self._kind, time, self.tally, flashing, window):
                    return found, flashing
        return None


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


def _judge(
    kind: Kind, time: Fraction, tally: Tally, flashing: Mask, window: Window
) -> Flashing | None:
    if np.count_nonzero(flashing) <= window.safe_area:
        return None
    worst, width = fullest_window(flashing, window.zoom), flashing.shape[1]
    area = int(np.count_nonzero(flashing[worst.region]))
    if area <= window.safe_area or not (inner := bounds(flashing[worst.region])):
        return None
    box = inner.moved(worst.x, worst.y)
    inside = flashing[box.region]
    x, y = middlemost(inside)
    x, y = box.x + x, box.y + y
    pixels_by_count = np.bincount(tally.counts.reshape(-1, width)[box.region][inside])
    median = int(np.searchsorted(pixels_by_count.cumsum(), area // 2, side="right"))
    # A pixel's oldest transition may have expired in the moment since it went over.
    rate = max(median, TOO_MANY) / 2
    start = tally.earliest(y * width + x)
    whole, share = bounds(flashing) or box, min(area / window.area, 1)
    return Flashing(kind, start, time, whole, (x, y), rate, share, window.zoom != 1)
