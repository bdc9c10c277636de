"""Frames that a program supplies, as a source."""

import os
import zlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, fitted
from verletcli.options.declarations import FRAMES
from verletcli.options.source import Options
from verletcli.sources.source import Frames, Source


class FramesSource(Source):
    """A program's frames, which are taken once, one at a time, and kept in the file `spool`.

    A render must know its length before it starts, and a loop or a size budget runs it again.
    Nothing after the time `until` is taken, so with that the frames may be endless. `origin` is the
    source that they are drawn from, if that is known.
    """

    kind = FRAMES
    length: Fraction
    timed = False

    def __init__(
        self,
        frames: Iterable[object],
        options: Options,
        spool: IO[bytes],
        until: Fraction | None,
        origin: Source | None,
    ) -> None:
        # Unlike a measurement of frames, a render may scale them.
        options = options.changed(given=options.given - {"size"})
        options.refuse_unless_for(FRAMES, FRAMES)
        refuse_one_frame(frames, "a render takes a series")
        super().__init__("frames", options)
        self._frames, self._spool, self._until, self._origin = frames, spool, until, origin
        # Where each frame starts in the spool, and where the last one ends.
        self._offsets = [0]

    def files(self) -> set[Path]:
        return self._origin.files() if self._origin else set()

    def play_at(self, fps: Fraction) -> None:
        wanted = None if self._until is None else min(int(self._until * fps), limits.FRAMES) + 1
        for number, frame in enumerate(islice(self._frames, wanted)):
            limits.refuse_over(number + 1, limits.FRAMES, "frames", "give a shorter duration")
            self._keep(number, frame_pixels(frame, "render takes one source, or frames"))
        if not (count := len(self._offsets) - 1):
            raise VerletError("there are no frames to render; a generator can be used only once")
        self._fps, self.length, self.timed = fps, count / fps, True

    def _keep(self, number: int, pixels: Pixels) -> None:
        height, width = pixels.shape[:2]
        if not number:
            limits.check_size(width, height, "a frame")
            self._size = width, height
        if (width, height) != self._size:
            first = "x".join(map(str, self._size))
            raise VerletError(f"frame {number} is {width}x{height}, but the first is {first}")
        try:
            written = self._spool.write(zlib.compress(pixels.tobytes(), 1))
        except OSError as error:
            raise VerletError(f"cannot keep frames in a temporary file: {error.strerror}") from None
        self._offsets.append(self._offsets[-1] + written)

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        for time in times:
            number = min(int(time * self._fps), len(self._offsets) - 2)
            start, end = self._offsets[number : number + 2]
            self._spool.seek(start)
            pixels = np.frombuffer(zlib.decompress(self._spool.read(end - start)), np.uint8)
            yield fitted(pixels.reshape(*self._size[::-1], 4), self.options.size or self._size)


def refuse_one_frame(frames: Iterable[object], needs: str) -> None:
    """Refuses one colour frame given as a series, whose rows would pass for narrow grey frames."""
    if (
        isinstance(frames, np.ndarray)
        and frames.dtype == np.uint8
        and frames.shape[2:] in ((3,), (4,))
    ):
        raise VerletError(
            f"an array of shape {frames.shape} is one colour frame, and {needs}; "
            "pass a list of frames"
        )


def frame_pixels(frame: object, if_a_name: str) -> Pixels:
    """Copies a program's frame as RGBA, since it may draw every frame into one buffer.

    `if_a_name` is the error's message if the frame is a path.
    """
    if isinstance(frame, Image.Image):
        from verletcli.images.decoding import rgba

        return rgba(frame)
    if isinstance(frame, str | os.PathLike):
        raise VerletError(if_a_name)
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
