"""Makes a clip loop: by cutting where it repeats itself, or else by a short crossfade.

`--seamless` looks for two frames that match and are moving in the same way, and cuts the clip
there. The cut drops at most a third of the clip from either end, and keeps at least half of the
frames and 60% of the motion.

If there is no such pair, the last 0.4 s are faded into the moments that lead up to the start. The
clip then starts 0.4 s later. When the source is a file, the clip is also 0.4 s shorter.

The jump that is reported is the share of pixels that change from the last frame to the first. In a
good loop, it is about the same as between any other two frames.

Reference: Seamless loops
"""

import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli import values
from verletcli.drawing.colours import WHITE
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, difference, flatten, from_image, shrunk
from verletcli.rendering.timing import Timing
from verletcli.sources.source import Frames, Source

_FADE = Fraction(2, 5)
# A cut may drop up to a third at either end, but must keep half the frames and most of the motion.
_MOST_CANDIDATES = 150
_MOTION_KEPT = 0.6
# A cut is good if its two frames differ by no more than this share of a usual frame step.
_GOOD_MATCH = 0.6
_MINIATURE_SIDE = 96
_NOTICEABLE = 16

_Miniature = NDArray[np.int16]


class Loop(NamedTuple):
    """A source played for `timing`, whose last `fade` seconds blend into what leads up to it."""

    source: Source
    timing: Timing
    fade: Fraction = Fraction(0)

    def frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        end = self.timing.start + self.timing.duration
        fading = [time for time in times if end - self.fade <= time < end]
        lead_in = [max(time - self.timing.duration, Fraction(0)) for time in fading]
        with (
            closing(self.source.frames([*lead_in, *times], jobs)) as frames,
            # On disk, since even half a second of large frames is hundreds of megabytes.
            tempfile.TemporaryFile() as spool,
        ):
            for pixels in islice(frames, len(lead_in)):
                spool.write(pixels.tobytes())
            spool.seek(0)
            for time, pixels in zip(times, frames, strict=True):
                if time in fading:
                    early = np.frombuffer(spool.read(pixels.nbytes), np.uint8).reshape(pixels.shape)
                    share = 1 - (end - time) / (self.fade + self.timing.stride)
                    pixels = _blend(pixels, early, float(share * share * (3 - 2 * share)))
                yield pixels

    def describe(self, jump: float) -> str:
        start, duration, _, speed = self.timing
        if self.fade:
            how = f"a {values.show(round(self.fade / speed, 2))} s crossfade"
        else:
            how = f"cut from {float(start):.3g} to {float(start + duration):.3g} s"
        return (
            f"seamless: {how}; the jump from the last frame to the first is {jump:.3f}% of pixels"
        )


def find_loop(source: Source, timing: Timing, jobs: int | None) -> Loop:
    """Runs the source once to find a cut that loops, and falls back on a crossfade."""
    if timing.frames < 4:
        raise VerletError("--seamless needs at least four frames; use a longer --duration")
    stride, count = timing.stride, timing.frames
    # The frame after the last is what the first must stand in for.
    times = timing.times()
    if source.length is None or times[-1] + stride < source.length:
        times.append(times[-1] + stride)
    candidates = min(max(count // 3, 1), _MOST_CANDIDATES)
    heads: list[_Miniature] = []
    tails: deque[_Miniature] = deque(maxlen=candidates + 1)
    steps = []
    with closing(source.frames(times, jobs)) as frames:
        for pixels in frames:
            small = flatten(shrunk(pixels, _MINIATURE_SIDE, _MINIATURE_SIDE), WHITE)[
                ..., :3
            ].astype(np.int16)
            steps.append(_distance(tails[-1], small) if tails else 0)
            tails.append(small)
            if len(heads) <= candidates:
                heads.append(small)
    if cut := _best_cut(heads, list(tails), steps):
        first, last = cut
        return Loop(source, timing._replace(start=times[first], duration=(last - first) * stride))
    # A file that ends here and already loops is left alone.
    if len(times) == count and _distance(tails[-1], heads[0]) <= max(steps[1], steps[-1]) * 1.5:
        return Loop(source, timing)
    fade = max(1, min(round(_FADE * timing.fps), count // 4)) * stride
    has_more = source.length is None or timing.start + count * stride + fade <= source.length
    duration = count * stride - (0 if has_more else fade)
    return Loop(source, timing._replace(start=timing.start + fade, duration=duration), fade)


def jump_between(last: Pixels, first: Pixels) -> float:
    """The percentage of pixels that change noticeably from a loop's last frame to its first."""
    changed = difference(flatten(last, WHITE), flatten(first, WHITE)) > _NOTICEABLE
    return 100 * int(np.count_nonzero(changed)) / changed.size


def _best_cut(
    heads: list[_Miniature], tails: list[_Miniature], steps: list[int]
) -> tuple[int, int] | None:
    """The indexes of the first frame to keep and the first to drop, or None if no cut is good."""
    travelled = np.cumsum(steps)
    usual = float(np.median([step for step in steps if step] or [0]))
    offset = len(steps) - len(tails)
    cuts = []
    for first, head in enumerate(heads[:-1]):
        for index in range(1, len(tails)):
            last = offset + index
            moved = travelled[last] - travelled[first]
            if 2 * (last - first) < len(steps) - 1 or moved < _MOTION_KEPT * travelled[-1]:
                continue
            mismatch = _distance(head, tails[index])
            # A pendulum passes each place twice, so the motion must match too: the next frame
            # may not be a step back to the one before the cut.
            reverses = _distance(heads[first + 1], tails[index - 1]) < steps[last] / 2
            if mismatch <= _GOOD_MATCH * usual and not reverses:
                cuts.append((mismatch, first - last, first, last))
    return min(cuts)[2:] if cuts else None


def _distance(first: _Miniature, second: _Miniature) -> int:
    return int(np.abs(first - second).sum())


def _blend(first: Pixels, second: Pixels, share: float) -> Pixels:
    # With alpha multiplied in, so that the colour of a transparent pixel counts for nothing.
    start, end = (
        np.asarray(Image.fromarray(pixels).convert("RGBa")).astype(np.uint16)
        for pixels in (first, second)
    )
    weight = round(share * 256)
    mixed = ((start * (256 - weight) + end * weight + 128) >> 8).astype(np.uint8)
    return from_image(Image.frombytes("RGBa", first.shape[1::-1], mixed.tobytes()))
