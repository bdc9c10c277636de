"""The flash check applies the definitions of WCAG 2.2, criterion 2.3.1, to each pixel.

- A general transition is a change in relative luminance of 0.1 or more, where the darker state is
  below 0.8. It is measured from the last peak or valley, so it may be spread over many frames.
- A red transition goes to or from a colour in which R / (R + G + B) is at least 0.8, and moves by
  more than 0.2 in the CIE 1976 UCS diagram. Black has no chromaticity, so very dark colours are
  taken as nearly neutral. Red on black then counts from a level of about 60 in 255.
- A pixel is flashing when it makes a seventh opposing transition of one kind within a second, as
  that is more than three flashes.
- The check fails if the pixels that are flashing at once cover more than 25% of any 341x256 window,
  which is the eye's central field. They need not touch. "At once" means within 0.1 s, so the trail
  of something small and quick does not add up to an area.
- A fine, balanced pattern such as white noise is excepted. We take that to be a 16x16 block in
  which neither direction has twice the transitions of the other, which lacks 4x4 patches of both,
  and whose mean luminance changes by less than 0.1 from one of a pixel's transitions to its next.

The window is measured twice. In the source's own pixels, flashing over the threshold fails. The
source is also judged as if it were scaled to fit a 1024x768 screen, and what is over only then is
for review. Enlarging makes a pattern coarser too. So in a 640x400 clip, a flashing square fails
from a side of 148 pixels, and is for review from 93.

Every frame of a file and every step of a board is examined, and memory does not grow with their
number. A file that loops is followed across its seam, and one with transparency is tried on both
white and black unless `--background` is given.

Reference: The flash check
"""

import math
from collections import deque
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.auditing.luminance import LUMINANCE_UNIT, Transitions, Values
from verletcli.images.pixels import Mask, Pixels, bounds, packed
from verletcli.values import Box

# WCAG's estimate of ten degrees of the visual field, and the screen that it holds for.
SCREEN = 1024, 768
_WINDOW_WIDTH, _WINDOW_HEIGHT = 341, 256

# Balance is judged in square blocks with this side.
_BLOCK = 16
# The side of the least square that spans 0.1 degree.
_PATCH = 4
# Means are kept in this many steps from black to white, so that one fits in 16 bits.
_MEAN_UNIT = 1 << 14
_MEAN_STEP = round(0.1 * _MEAN_UNIT)

# Three flashes are six transitions.
_TOO_MANY = 7

# Containers round times to a millisecond, which must not tip exactly 3 Hz over the limit.
_ROUNDING = Fraction(1, 1000)
_COUNTING_SPAN = 1 - _ROUNDING
# Even flashes above 3 Hz turn within 1/12 s of each other, whatever their phases. Much longer,
# and the trail of something small and quick would add up to an area.
_CONCURRENT = Fraction(1, 10) + _ROUNDING

FlashKind = Literal["general", "red"]

_KINDS: tuple[FlashKind, FlashKind] = "general", "red"
# No transition of an even 3 Hz flash lasts longer.
_LONGEST_OPENING_FADE = Fraction(1, 6)


class FlashEpisode(NamedTuple):
    """One unbroken stretch of flashing over the threshold."""

    kind: FlashKind
    start: Fraction  # The time of its first transition, in seconds.
    end: Fraction  # The time of its last.
    box: Box  # Round all the pixels that flashed.
    spot: tuple[int, int]  # The x and y of a flashing pixel near the middle of the worst window.
    rate: float  # The flashes of the median flashing pixel, in the worst second.
    share: float  # Of the worst window, from 0 to 1.
    is_scaled: bool = False  # True if it is over only when the frame is scaled to fit the screen.


class FlashDetector:
    """Finds `episodes` of flashing, in order. The last of each kind may still grow."""

    def __init__(self) -> None:
        self.episodes: list[FlashEpisode] = []
        self._latest: dict[FlashKind, int] = {}
        self._previous: Pixels | None = None
        self._opening = _OpeningFade(Fraction(0), [])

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
            results = [
                counter.add(time, turned, self._transitions) for counter in self._counters[kind]
            ]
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
        self._counters = {
            kind: [_FlashCounter(kind, one, luminance) for one in groups] for kind in _KINDS
        }
        tallies = [counter.tally for kind in _KINDS for counter in self._counters[kind]]
        self._opening = _OpeningFade(time, tallies)

    def _record(self, found: FlashEpisode) -> int:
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


class Window(NamedTuple):
    """WCAG's window in the pixels of a frame that is shown `zoom` times as large."""

    zoom: float = 1

    @classmethod
    def on_screen(cls, width: int, height: int) -> "Window":
        """The window for a frame of this size that is scaled to fit the screen."""
        return cls(min(SCREEN[0] / width, SCREEN[1] / height))

    @property
    def area(self) -> float:
        return _WINDOW_WIDTH * _WINDOW_HEIGHT / self.zoom**2

    @property
    def safe_area(self) -> float:
        return self.area / 4


def fullest_window(mask: Mask, zoom: float = 1) -> Box:
    """The position of the window that holds the most true pixels, cut down to their bounds."""
    extent = bounds(mask) or Box(0, 0, 1, 1)
    rows = mask[extent.region].view(np.uint8)
    width = min(math.ceil(_WINDOW_WIDTH / zoom), extent.width)
    height = min(math.ceil(_WINDOW_HEIGHT / zoom), extent.height)
    if rows[:height, :width].all():
        return Box(extent.x, extent.y, width, height)

    # Sliding down a row at a time is much quicker than a cumulative sum down the columns.
    columns = np.empty((extent.height - height + 1, extent.width), dtype=np.int16)
    columns[0] = rows[:height].sum(axis=0, dtype=np.int16)
    columns[1:] = rows[height:].view(np.int8) - rows[:-height].view(np.int8)
    for top in range(1, len(columns)):
        columns[top] += columns[top - 1]

    most, corner = -1, (0, 0)
    for first in range(0, len(columns), 32):  # Few enough rows to stay in the cache.
        running = columns[first : first + 32].cumsum(axis=1, dtype=np.int32)
        sums = running[:, width - 1 :].copy()
        sums[:, 1:] -= running[:, :-width]
        top, left = divmod(int(sums.argmax()), sums.shape[1])
        if sums[top, left] > most:
            most, corner = int(sums[top, left]), (left, first + top)
    return Box(*corner, width, height).moved(extent.x, extent.y)


def pixel_nearest_centre(mask: Mask) -> tuple[int, int]:
    """The x and y of the true pixel nearest to the middle."""
    height, width = mask.shape
    if mask[height // 2, width // 2]:
        return width // 2, height // 2
    ys, xs = np.nonzero(mask)
    nearest = (np.square(xs - width // 2) + np.square(ys - height // 2)).argmin()
    return int(xs[nearest]), int(ys[nearest])


def union(first: Box, second: Box) -> Box:
    """The smallest box that holds both boxes."""
    x, y = min(first.x, second.x), min(first.y, second.y)
    right = max(box.x + box.width for box in (first, second))
    bottom = max(box.y + box.height for box in (first, second))
    return Box(x, y, right - x, bottom - y)


class _Transition(NamedTuple):
    """The pixels that made a transition in one frame, as packed bits."""

    time: Fraction
    bits: NDArray[np.uint8]


class _Excess(NamedTuple):
    """The pixels that made one transition too many in one frame, as packed bits, and how many."""

    time: Fraction
    bits: NDArray[np.uint8]
    area: int


class _TransitionTally:
    """Counts each pixel's transitions in the last second, to find the pixels that are flashing."""

    def __init__(self, length: int) -> None:
        self.counts = np.zeros(length, dtype=np.uint16)
        self._transitions: deque[_Transition] = deque()
        self._excesses: deque[_Excess] = deque()

    def add(self, time: Fraction, turned: Mask) -> int:
        """Returns an upper bound on the pixels now flashing, or 0 if this frame adds none."""
        if not turned.any():
            return 0
        while self._transitions and time - self._transitions[0].time >= _COUNTING_SPAN:
            self.counts -= self._unpacked(self._transitions.popleft().bits)
        while self._excesses and time - self._excesses[0].time > _CONCURRENT:
            self._excesses.popleft()
        self.counts += turned
        self._transitions.append(_Transition(time, np.packbits(turned)))
        if len(self._transitions) < _TOO_MANY:
            return 0
        excess = self.counts >= _TOO_MANY
        excess &= turned
        if not (area := int(np.count_nonzero(excess))):
            return 0
        self._excesses.append(_Excess(time, np.packbits(excess), area))
        return sum(moment.area for moment in self._excesses)

    def flashing(self) -> Mask:
        """The pixels that have just made one transition too many, near enough to be concurrent."""
        return self._unpacked(np.bitwise_or.reduce([moment.bits for moment in self._excesses]))

    def earliest(self, pixel: int) -> Fraction:
        """The time of the first transition that still counts for a flashing pixel."""
        byte, bit = pixel // 8, 0x80 >> pixel % 8
        return next(moment.time for moment in self._transitions if moment.bits[byte] & bit)

    def forget(self, pixels: Mask) -> None:
        self.counts *= ~pixels
        kept = np.packbits(~pixels)
        for moment in self._transitions:
            np.bitwise_and(moment.bits, kept, out=moment.bits)

    def _unpacked(self, bits: NDArray[np.uint8]) -> Mask:
        return np.unpackbits(bits, count=len(self.counts)).view(np.bool_)


class _FlashCounter:
    """Counts one kind of transition, and finds the first of its windows that flashes too much."""

    def __init__(self, kind: FlashKind, windows: list[Window], luminance: Values) -> None:
        self._kind, self._windows, self._shape = kind, windows, luminance.shape
        self._patterns = _FinePatterns(luminance, windows[0].zoom)
        self.tally = _TransitionTally(luminance.size)

    def add(
        self, time: Fraction, turned: Mask, transitions: Transitions
    ) -> tuple[FlashEpisode, Mask] | None:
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
                if found := _episode_in(self._kind, time, self.tally, flashing, window):
                    return found, flashing
        return None


class _OpeningFade:
    """Discounts a gradual transition that is under way from the first frame.

    It may have begun earlier, and timing it late would fail a smooth wave of exactly 3 Hz.
    """

    def __init__(self, start: Fraction, tallies: list[_TransitionTally]) -> None:
        self._end = start + _LONGEST_OPENING_FADE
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


def _episode_in(
    kind: FlashKind, time: Fraction, tally: _TransitionTally, flashing: Mask, window: Window
) -> FlashEpisode | None:
    """The episode that these flashing pixels make, if they fill too much of any window."""
    if np.count_nonzero(flashing) <= window.safe_area:
        return None
    worst, width = fullest_window(flashing, window.zoom), flashing.shape[1]
    area = int(np.count_nonzero(flashing[worst.region]))
    if area <= window.safe_area or not (inner := bounds(flashing[worst.region])):
        return None
    box = inner.moved(worst.x, worst.y)
    inside = flashing[box.region]
    x, y = pixel_nearest_centre(inside)
    x, y = box.x + x, box.y + y
    pixels_by_count = np.bincount(tally.counts.reshape(-1, width)[box.region][inside])
    median = int(np.searchsorted(pixels_by_count.cumsum(), area // 2, side="right"))
    # A pixel's oldest transition may have expired in the moment since it went over.
    rate = max(median, _TOO_MANY) / 2
    start = tally.earliest(y * width + x)
    whole, share = bounds(flashing) or box, min(area / window.area, 1)
    return FlashEpisode(kind, start, time, whole, (x, y), rate, share, window.zoom != 1)


class _FinePatterns:
    """WCAG's exception for flashing that is a fine, balanced pattern, such as white noise.

    It follows one kind of transition, in frames that are shown `zoom` times as large.
    """

    def __init__(self, first: Values, zoom: float) -> None:
        self._block, self._patch = math.ceil(_BLOCK / zoom), math.ceil(_PATCH / zoom)
        # For each pixel of the whole blocks, its block's mean luminance when it last turned.
        self._mean_at_turn = self._spread(_means(first, self._block)).repeat(self._block, axis=1)

    def discount(self, turned: Mask, up: Mask, down: Mask, luminance: Values) -> None:
        """Clears `turned` where its block is both balanced and fine.

        `up` and `down` say which way each pixel last turned. A block is balanced if neither way has
        twice the turns of the other, and its mean luminance has changed by less than 0.1 since the
        pixel's turn before. It is fine unless it has a solid patch of each way.
        """
        block = self._block
        rises, falls = _in_blocks(turned & up, block), _in_blocks(turned & down, block)
        exempt = (rises < 2 * falls) & (falls < 2 * rises)
        if not exempt.any():
            return
        light, dark = (_in_blocks(_patches(way, self._patch), block) for way in (up, down))
        exempt &= (light == 0) | (dark == 0)
        rows, columns = exempt.shape
        bands = turned[: rows * block].reshape(rows, block, -1)[..., : columns * block]
        change = self._spread(_means(luminance, block)) - self._mean_at_turn
        self._mean_at_turn += change * bands
        bands &= ~self._spread(exempt) | (np.abs(change) >= _MEAN_STEP)

    def _spread(self, blocks: NDArray[Any]) -> NDArray[Any]:
        """A value for each column of pixels, in a shape that broadcasts down a band of blocks."""
        return blocks.repeat(self._block, axis=1)[:, None]


def _means(luminance: Values, block: int) -> NDArray[np.int16]:
    """The mean luminance of each whole block."""
    rows, columns = (side // block for side in luminance.shape)
    bands = luminance[: rows * block].reshape(rows, block, luminance.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint32)[:, : columns * block]
    sums = strips.reshape(rows, columns, block).sum(axis=2, dtype=np.uint64)
    means: NDArray[np.int16] = (sums // (block**2 * LUMINANCE_UNIT // _MEAN_UNIT)).astype(np.int16)
    return means


def _patches(mask: Mask, side: int) -> Mask:
    """The top left corner of each solid square."""
    corners = np.zeros_like(mask)
    for _ in range(side - 1):
        mask = mask[:-1] & mask[1:]
        mask = mask[:, :-1] & mask[:, 1:]
    corners[: mask.shape[0], : mask.shape[1]] = mask
    return corners


def _in_blocks(mask: Mask, block: int) -> NDArray[np.int16]:
    """The number of true pixels in each whole block."""
    rows, columns = (side // block for side in mask.shape)
    bands = mask[: rows * block].view(np.uint8).reshape(rows, block, mask.shape[1])
    strips = bands.sum(axis=1, dtype=np.uint8)[:, : columns * block]
    counts: NDArray[np.int16] = strips.reshape(rows, columns, block).sum(axis=2, dtype=np.int16)
    return counts
