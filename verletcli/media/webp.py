"""Reads and writes animated WebP. Pillow codes each frame, and the chunks are handled here."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from verletcli import limits
from verletcli.images.pixels import Mask, Pixels
from verletcli.media.codec import (
    Disposal,
    Encoding,
    MergingWriter,
    Patch,
    StoredClip,
    changed_box,
    composited,
    damaged,
    read_exactly,
    ticks,
)
from verletcli.values import Box, Size

_ALPHA, _ANIMATED = 0x10, 0x02
_REPLACE, _CLEAR_AFTER = 0x02, 0x01
_FRAME_HEADER = 16
_LARGEST_FILE = 2**32 - 2


class WebpWriter(MergingWriter[tuple[Box, bytes]]):
    longest = 600

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        features = _features(_ANIMATED | _ALPHA * encoding.alpha, encoding.size)
        loop = _chunk(b"ANIM", struct.pack("<4xH", encoding.plays))
        self.file.write(b"RIFF\0\0\0\0WEBP" + features + loop)

    def encode(self, pixels: Pixels, changed: Mask | None) -> tuple[Box, bytes]:
        x, y, width, height = changed_box(pixels, changed)
        # Offsets are stored halved.
        box = Box(x - x % 2, y - y % 2, width + x % 2, height + y % 2)
        still, quality = BytesIO(), self.encoding.quality
        image = Image.fromarray(pixels[box.region])
        # For a lossless file, "quality" is only the effort spent.
        image.save(still, "WEBP", lossless=not quality, quality=quality or 25, method=2)
        pieces = _chunks(still, 12, still.tell(), self.path)
        data = still.getvalue()
        return box, b"".join(
            _chunk(kind, data[at : at + length]) for kind, at, length in pieces if kind != b"VP8X"
        )

    def store(self, payload: tuple[Box, bytes], start: Fraction, end: Fraction) -> None:
        box, data = payload
        fields = (box.x // 2, box.y // 2, box.width - 1, box.height - 1, ticks(start, end, 1000))
        self.file.write(_chunk(b"ANMF", _uint24s(*fields) + bytes((_REPLACE,)) + data))
        limits.refuse_over(self.file.tell(), _LARGEST_FILE, "bytes of WebP", "write a video")

    def complete(self) -> None:
        length = self.file.tell() - 8
        self.file.seek(4)
        self.file.write(struct.pack("<I", length))


def read_webp(path: Path) -> StoredClip | None:
    """Finds the frames of a WebP, or gives None for one that is not animated."""
    size, patches, plays, profile = None, [], 1, None
    with path.open("rb") as file:
        end = 8 + int.from_bytes(read_exactly(file, 12, path)[4:8], "little")
        if end > path.stat().st_size:
            raise damaged(path, "it is shorter than its header says")
        for kind, offset, length in _chunks(file, 12, end, path):
            if kind == b"VP8X" and (data := read_exactly(file, 10, path))[0] & _ANIMATED:
                width, height = _from_uint24s(data[4:])
                size = (width + 1, height + 1)
            elif kind == b"ICCP":
                profile = read_exactly(file, length, path)
            elif kind == b"ANIM" and length >= 6:
                plays = int.from_bytes(read_exactly(file, 6, path)[4:], "little")
            elif kind == b"ANMF" and length > _FRAME_HEADER:
                data = read_exactly(file, _FRAME_HEADER, path)
                x, y, width, height, delay = _from_uint24s(data[:-1])
                box = Box(2 * x, 2 * y, width + 1, height + 1)
                disposal: Disposal = "clear" if data[-1] & _CLEAR_AFTER else "keep"
                extract = partial(_as_still, box, offset + _FRAME_HEADER, length - _FRAME_HEADER)
                blend = not data[-1] & _REPLACE
                patches.append(Patch(box, Fraction(delay, 1000), blend, disposal, extract))
    return composited(path, size, patches, plays, profile) if size else None


def _as_still(box: Box, offset: int, length: int, file: BinaryIO) -> bytes:
    """One frame, as a WebP file of its own."""
    file.seek(offset)
    data = file.read(length)
    # Only a lossy frame with alpha needs the extended header.
    features = _features(_ALPHA, (box.width, box.height)) if data.startswith(b"ALPH") else b""
    return _chunk(b"RIFF", b"WEBP" + features + data)


def _features(flags: int, size: Size) -> bytes:
    return _chunk(b"VP8X", struct.pack("<I", flags) + _uint24s(size[0] - 1, size[1] - 1))


def _uint24s(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _from_uint24s(data: bytes) -> list[int]:
    return [int.from_bytes(data[at : at + 3], "little") for at in range(0, len(data), 3)]


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _chunks(file: BinaryIO, start: int, end: int, path: Path) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's kind, offset and length, with the file placed at its data."""
    while start < end:
        file.seek(start)
        kind, length = struct.unpack("<4sI", read_exactly(file, 8, path))
        if start + 8 + length > end:
            raise damaged(path, "it ends in the middle of its data")
        yield kind, start + 8, length
        start += 8 + length + length % 2
