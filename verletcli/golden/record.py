"""The record of one run of a golden case, and the pictures that it refers to.

A record holds all that a later run is compared with. It knows each picture by the hash of its
pixels. The pixels are in a `PictureStore` during a run, and in an APNG in a baseline.
"""

import tempfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from verletcli.errors import VerletError
from verletcli.images.pixels import Mask, Pixels, difference, is_opaque, packed, premultiplied
from verletcli.media.apng import ApngWriter
from verletcli.media.codec import Encoding
from verletcli.media.formats import read_stored
from verletcli.meter.meter import IGNORED
from verletcli.support.hashing import digest

# A time, and the hash of the pixels at that time.
FrameHash = tuple[float, str]

# The stored animation is for looking at, so it plays at a rate that people and browsers can follow.
_SLOWEST_FPS, _FASTEST_FPS = 2, 50


class Record(NamedTuple):
    """One run of a case. Its fields are also the keys of a baseline's `record.json`."""

    version: str
    tools: dict[str, str]
    inputs: dict[str, Any]
    # For a board, the hash of its state at each step from 0.
    states: list[str]
    # Every frame that is compared. A check of a page has only the steps that it captured.
    frames: list[FrameHash]
    # The indexes of the frames whose pixels are stored. The others are known by their hashes.
    pictures: Sequence[int]
    measurement: dict[str, Any]
    # For a page, the hash of what changed in each step from 0.
    journal: Sequence[str] = ()
    # For a board, where its bodies went, as `trajectories.TrajectoryRecorder` packs it.
    bodies: str = ""
    # For a page, a packed mask of the pixels on which no two runs agreed.
    unsteady: str = ""
    # For a page, a hash of the local files that it read.
    files: str = ""

    @property
    def stored_frames(self) -> list[FrameHash]:
        return [self.frames[index] for index in self.pictures]

    @property
    def stored_hashes(self) -> set[str]:
        return {hashed for _, hashed in self.stored_frames}

    @property
    def size(self) -> str:
        return "{width}x{height}".format(**self.measurement)

    @property
    def unit(self) -> str:
        return str(self.measurement["unit"])


class PictureStore:
    """Keeps pictures in a temporary file, so that memory does not grow with a clip's length."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int, tuple[int, ...]]] = {}
        self.has_transparency = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def __contains__(self, hashed: str) -> bool:
        return hashed in self._places

    def __getitem__(self, hashed: str) -> Pixels:
        offset, length, shape = self._places[hashed]
        self._file.seek(offset)
        return np.frombuffer(zlib.decompress(self._file.read(length)), np.uint8).reshape(shape)

    def add(self, hashed: str, pixels: Pixels) -> None:
        if hashed not in self:
            data = zlib.compress(pixels.data, 1)
            self._places[hashed] = (self._file.seek(0, 2), len(data), pixels.shape)
            self._file.write(data)
            self.has_transparency |= not is_opaque(pixels)


def pack(data: bytes) -> str:
    """Compresses bytes into text that JSON can hold."""
    return b64encode(zlib.compress(data)).decode()


def unpack(text: str) -> bytes:
    return zlib.decompress(b64decode(text))


def pixel_hash(pixels: Pixels) -> str:
    return digest(f"{pixels.shape[1]}x{pixels.shape[0]}".encode(), pixels.data)


def as_seen(pixels: Pixels) -> Pixels:
    """Zeroes the colour of wholly transparent pixels, which programs keep or drop at will."""
    if is_opaque(pixels):
        return pixels
    seen = pixels.copy()
    packed(seen)[pixels[..., 3] == 0] = 0
    return seen


def change_between(first: Pixels, second: Pixels) -> NDArray[np.uint8]:
    """The difference of each pixel between two pictures, in levels from 0 to 255."""
    return difference(premultiplied(first), premultiplied(second), alpha=True)


def packed_mask(mask: Mask) -> str:
    return pack(np.packbits(mask, axis=1).tobytes())


def mask_size(mask: str) -> int:
    """The number of pixels that are set in a packed mask."""
    return int.from_bytes(unpack(mask)).bit_count()


def without_unsteady(pixels: Pixels, mask: str) -> Pixels:
    """Paints the pixels of a packed mask grey, as ignored ones are. Another size is left alone."""
    height, width = pixels.shape[:2]
    bits = np.frombuffer(unpack(mask) if mask else b"", np.uint8)
    if len(bits) != height * -(-width // 8):
        return pixels
    painted = pixels.copy()
    painted[np.unpackbits(bits.reshape(height, -1), axis=1, count=width) > 0] = IGNORED
    return painted


def write_pictures(file: Path, frames: Sequence[FrameHash], store: PictureStore) -> None:
    height, width = store[frames[0][1]].shape[:2]
    rate = round((len(frames) - 1) / (frames[-1][0] - frames[0][0]))
    fps = Fraction(min(max(rate, _SLOWEST_FPS), _FASTEST_FPS))
    encoding = Encoding((width, height), fps, alpha=store.has_transparency)
    with closing(ApngWriter(file, encoding)) as writer:
        for _, hashed in frames:
            writer.add(store[hashed])
        writer.finish()


def read_pictures(file: Path) -> Iterator[tuple[str, Pixels]]:
    """Each picture in a stored file, with its hash."""
    if not file.exists():
        raise VerletError(f"{file} is missing")
    with closing(read_stored(file).decode()) as frames:
        for load in frames:
            pixels = as_seen(load())
            yield pixel_hash(pixels), pixels
