"""What every writer takes, and the frame merging that the image formats share."""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from verletcli.checks.values import Box, Size
from verletcli.images.pixels import Mask, Pixels, bounds, packed

if TYPE_CHECKING:
    from verletcli.sound.samples import Stereo


class Encoding(NamedTuple):
    size: Size
    fps: Fraction
    # How many times the clip plays; 0 is for ever.
    plays: int = 0
    # False promises that every frame is opaque.
    alpha: bool = False
    # From 1 to 100 for a lossy file; None for the format's default.
    quality: int | None = None
    # The most that a GIF may use.
    colours: int = 255
    # Whether a video has a sound track.
    sound: bool = False


class Writer(ABC):
    """Streams frames, each lasting 1/fps, to `path`. Call `close` whether or not it finished."""

    def __init__(self, path: Path, encoding: Encoding) -> None:
        self.path = path
        self.encoding = encoding

    @abstractmethod
    def add(self, pixels: Pixels) -> None: ...

    def add_sound(self, samples: "Stereo") -> None:
        """Only for a video whose encoding has `sound`."""
        raise NotImplementedError

    @abstractmethod
    def finish(self) -> None:
        """Completes the file, after at least one frame."""

    @abstractmethod
    def close(self) -> None: ...


Payload = TypeVar("Payload")


class MergingWriter(Writer, Generic[Payload]):
    """For formats that can show one stored frame for as long as the picture stays the same."""

    # The most seconds that the format lets a stored frame last.
    longest: ClassVar[int]

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        self.file = path.open("wb")
        self.stored = 0
        self._previous: Pixels | None = None
        self._pending: Payload | None = None
        self._since = self._count = 0
        self._longest_run = int(self.longest * encoding.fps)

    @abstractmethod
    def encode(self, pixels: Pixels, changed: Mask | None) -> Payload:
        """`changed` is None for the first frame. It may be all false."""

    @abstractmethod
    def store(self, payload: Payload, start: Fraction, end: Fraction) -> None: ...

    @abstractmethod
    def complete(self) -> None: ...

    def add(self, pixels: Pixels) -> None:
        previous = self._previous
        changed = None if previous is None else packed(pixels) != packed(previous)
        if changed is None or changed.any() or self._count - self._since >= self._longest_run:
            self._store_until(self._count)
            self._pending = self.encode(pixels, changed)
        self._previous = pixels
        self._count += 1

    def finish(self) -> None:
        if not self.stored and self._count > 1 and self._previous is not None:
            # A clip that never moves still gets two frames, or readers would take it for a still.
            self._store_until(self._count - 1)
            self._pending = self.encode(self._previous, np.zeros(self._previous.shape[:2], bool))
        self._store_until(self._count)
        self.complete()
        self.file.close()

    def close(self) -> None:
        self.file.close()

    def _store_until(self, frame: int) -> None:
        if self._pending is not None:
            self.store(self._pending, self._since / self.encoding.fps, frame / self.encoding.fps)
            self.stored += 1
        self._since = frame


def changed_box(pixels: Pixels, changed: Mask | None) -> Box:
    """Where a frame differs from the last. Never empty, since formats cannot store that."""
    if changed is None:
        return Box(0, 0, pixels.shape[1], pixels.shape[0])
    return bounds(changed) or Box(0, 0, 1, 1)


def ticks(start: Fraction, end: Fraction, per_second: int) -> int:
    """A frame's delay. Flooring the running time, not each delay, keeps the speed right."""
    return math.floor(end * per_second) - math.floor(start * per_second)
