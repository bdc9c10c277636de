"""What the readers and writers of all formats share.

A reader returns a `StoredClip`, and a `Writer` takes an `Encoding`. GIF, APNG and WebP all store a
frame as a patch over the ones before it, so their compositing and their merging of equal frames are
here. Pillow decodes each patch, but its own compositing differs from browsers', and from one
version to the next.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np
from PIL import Image

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.images.decoding import open_image, rgba
from verletcli.images.pixels import Mask, Pixels, bounds, from_image, is_opaque, packed
from verletcli.values import Box, Size

if TYPE_CHECKING:
    from verletcli.sound.synthesis import Stereo


# From this many pixels, encoding takes longer than drawing.
HD_VIDEO = 1280 * 720
# Above this many pixels, each frame that an encoder holds costs tens of megabytes.
LARGE_VIDEO = 1920 * 1200

# Gives a frame's pixels. It is called only if they are wanted, and before the next is decoded.
LazyFrame = Callable[[], Pixels]
Decoder = Callable[[], Generator[LazyFrame, None, None]]

# What becomes of a patch's box after it has been shown.
Disposal = Literal["keep", "clear", "restore"]

_Payload = TypeVar("_Payload")


class StoredClip(NamedTuple):
    """An animation on disk whose structure has been checked, but not yet its pixels."""

    size: Size
    # When each frame appears, from 0, and when the last one ends. Stills count in frames.
    starts: Sequence[Fraction]
    length: Fraction
    # False for stills, which carry no timing.
    timed: bool
    # Yields one whole picture, as a browser shows it, for each of `starts`.
    decode: Decoder
    # How many times it plays. 0 is for ever.
    plays: int = 1


class Patch(NamedTuple):
    """One stored frame of an animated image, which covers a box of the canvas."""

    box: Box
    delay: Fraction
    blend: bool
    disposal: Disposal
    # Reads it from the open file, as a still image file of its own.
    extract: Callable[[BinaryIO], bytes]


class Encoding(NamedTuple):
    """The settings that a writer is opened with."""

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
        """Adds samples to the sound track. It is only for a video whose encoding has `sound`."""
        raise NotImplementedError

    @abstractmethod
    def finish(self) -> None:
        """Completes the file, after at least one frame."""

    @abstractmethod
    def close(self) -> None: ...


class MergingWriter(Writer, Generic[_Payload]):
    """A writer that stores a run of equal frames as one longer frame."""

    # The most seconds that the format lets a stored frame last.
    longest: ClassVar[int]

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        self.file = path.open("wb")
        self.stored = 0
        self._previous: Pixels | None = None
        self._pending: _Payload | None = None
        self._since = self._count = 0
        self._longest_run = int(self.longest * encoding.fps)

    @abstractmethod
    def encode(self, pixels: Pixels, changed: Mask | None) -> _Payload:
        """Compresses a frame. The mask of `changed` pixels may be all false, or None at first."""

    @abstractmethod
    def store(self, payload: _Payload, start: Fraction, end: Fraction) -> None:
        """Writes an encoded frame, once it is known when it starts and ends, in seconds."""

    @abstractmethod
    def complete(self) -> None:
        """Writes the end of the file, and whatever its header was waiting for."""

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


def composited(
    path: Path, size: Size, patches: Sequence[Patch], plays: int, profile: bytes | None = None
) -> StoredClip:
    """The clip made by laying each patch over the ones before it, as browsers do.

    `profile` is the ICC profile of patches that have none of their own.
    """

    def decode() -> Generator[LazyFrame, None, None]:
        canvas = np.zeros((size[1], size[0], 4), dtype=np.uint8)
        with path.open("rb") as file:
            for patch in patches:
                with open_image(BytesIO(patch.extract(file)), path) as image:
                    if image.size != patch.box[2:]:
                        raise damaged(path, "a frame is not the size that it claims")
                    image.info.setdefault("icc_profile", profile)
                    pixels = rgba(image)
                under = canvas[patch.box.region]
                pixels = pixels[: under.shape[0], : under.shape[1]]
                saved = under.copy() if patch.disposal == "restore" else 0
                if under.size:
                    under[:] = _over(pixels, under) if patch.blend else pixels
                yield canvas.copy
                if patch.disposal != "keep":
                    under[:] = saved

    return as_played(path, size, [patch.delay for patch in patches], decode, plays)


def as_played(
    path: Path,
    size: Size,
    delays: Sequence[Fraction],
    decode: Decoder,
    plays: int,
) -> StoredClip:
    """An animated image, timed as browsers time it: 10 ms or less plays as 100 ms."""
    if not delays:
        raise damaged(path, "it has no frames")
    check_decodable(path, size, len(delays))
    played = (delay if delay > Fraction(1, 100) else Fraction(1, 10) for delay in delays)
    *starts, length = accumulate(played, initial=Fraction(0))
    return StoredClip(size, starts, length, True, decode, plays)


def untimed(size: Size, frames: int, decode: Decoder) -> StoredClip:
    """A clip of stills, in which time counts frames."""
    return StoredClip(size, list(map(Fraction, range(frames))), Fraction(frames), False, decode)


def check_decodable(name: Path | str, size: Size, frames: int) -> None:
    """Raises if a clip is over the limits on its size, its frames or its pixels in all."""
    limits.check_size(*size, str(name))
    limits.refuse_over(frames, limits.FRAMES, f"frames in {name}", "cut it into parts")
    pixels = frames * size[0] * size[1]
    limits.refuse_over(pixels, limits.DECODED_PIXELS, f"pixels in {name}", "cut it into parts")


def damaged(path: Path, cause: str) -> VerletError:
    return VerletError(f"{path} is truncated or damaged: {cause}")


def read_exactly(file: BinaryIO, count: int, path: Path) -> bytes:
    # A damaged length field must not make us reserve gigabytes.
    fits = count < 1 << 20 or count <= path.stat().st_size
    if not fits or len(data := file.read(count)) != count:
        raise damaged(path, "it ends in the middle of its data")
    return data


def _over(top: Pixels, under: Pixels) -> Pixels:
    if is_opaque(top):
        return top
    return from_image(Image.alpha_composite(Image.fromarray(under), Image.fromarray(top)))


def changed_box(pixels: Pixels, changed: Mask | None) -> Box:
    """The box in which a frame differs from the last. It is never empty, as formats require."""
    if changed is None:
        return Box(0, 0, pixels.shape[1], pixels.shape[0])
    return bounds(changed) or Box(0, 0, 1, 1)


def ticks(start: Fraction, end: Fraction, per_second: int) -> int:
    """A frame's delay in ticks. Flooring the running time, not each delay, avoids drift."""
    return math.floor(end * per_second) - math.floor(start * per_second)
