"""Reads and writes animated PNG. Pillow codes each frame, and the chunks are handled here."""

import struct
import zlib
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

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
from verletcli.values import Box

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CONTROL = struct.Struct(">IIIIIHHBB")
_COLOUR_CHUNKS = (b"PLTE", b"tRNS", b"cICP", b"iCCP", b"sRGB", b"gAMA", b"cHRM")
_DISPOSALS: tuple[Disposal, ...] = ("keep", "clear", "restore")


class ApngWriter(MergingWriter[tuple[Box, bytes]]):
    longest = 10

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        header = struct.pack(">IIBB3x", *encoding.size, 8, 6 if encoding.alpha else 2)
        self.file.write(SIGNATURE + _chunk(b"IHDR", header))
        self._count_offset = self.file.tell()
        self.file.write(_chunk(b"acTL", bytes(8)))
        self._sequence = 0

    def encode(self, pixels: Pixels, changed: Mask | None) -> tuple[Box, bytes]:
        box = changed_box(pixels, changed)
        still = BytesIO()
        image = Image.fromarray(pixels[box.region])
        image.convert("RGBA" if self.encoding.alpha else "RGB").save(still, "PNG")
        return box, b"".join(data for kind, _, data in _chunks(still, self.path) if kind == b"IDAT")

    def store(self, payload: tuple[Box, bytes], start: Fraction, end: Fraction) -> None:
        box, data = payload
        # Chromium drops the fraction of a millisecond from each delay, and would play fast.
        delay = Fraction(ticks(start, end, 1000), 1000)
        if delay.numerator > 0xFFFF:
            delay = delay.limit_denominator(max(0xFFFF // (int(delay) + 1), 1))
        control = (box.width, box.height, box.x, box.y, delay.numerator, delay.denominator, 0, 0)
        self.file.write(_chunk(b"fcTL", _CONTROL.pack(self._sequence, *control)))
        self._sequence += 1
        if self.stored:
            self.file.write(_chunk(b"fdAT", struct.pack(">I", self._sequence) + data))
            self._sequence += 1
        else:
            self.file.write(_chunk(b"IDAT", data))

    def complete(self) -> None:
        self.file.write(_chunk(b"IEND", b""))
        self.file.seek(self._count_offset)
        self.file.write(_chunk(b"acTL", struct.pack(">II", self.stored, self.encoding.plays)))


def read_apng(path: Path) -> StoredClip | None:
    """Finds the frames of an APNG, or gives None for a PNG that is not animated."""
    header = shared = b""
    promised, plays = None, 1
    # Each frame's control chunk, and the place and length of each piece of its data.
    frames: list[tuple[bytes, list[tuple[int, int]]]] = []
    with path.open("rb") as file:
        for kind, offset, data in _chunks(file, path):
            if kind == b"IHDR":
                header = data
            elif kind in _COLOUR_CHUNKS:
                shared += _chunk(kind, data)
            elif kind == b"acTL":
                promised, plays = int.from_bytes(data[:4]), int.from_bytes(data[4:8])
            elif kind == b"fcTL":
                frames.append((data, []))
            # Image data before any control chunk is a default picture, outside the animation.
            elif kind in (b"IDAT", b"fdAT") and frames:
                skip = min(4, len(data)) if kind == b"fdAT" else 0
                frames[-1][1].append((offset + skip, len(data) - skip))
    if promised is None:
        return None
    if len(header) != 13 or promised != len(frames):
        raise damaged(path, f"it promises {promised} frames and holds {len(frames)}")
    width, height = struct.unpack(">II", header[:8])
    patches = []
    for control, pieces in frames:
        if len(control) != _CONTROL.size or not pieces:
            raise damaged(path, "a frame is incomplete")
        _, wide, tall, x, y, count, per_second, disposal, blend = _CONTROL.unpack(control)
        if x + wide > width or y + tall > height or disposal > 2:
            raise damaged(path, "a frame does not fit the picture")
        start = SIGNATURE + _chunk(b"IHDR", struct.pack(">II", wide, tall) + header[8:]) + shared
        delay = Fraction(count, per_second or 100)
        extract = partial(_as_still, start, pieces)
        patches.append(
            Patch(Box(x, y, wide, tall), delay, blend == 1, _DISPOSALS[disposal], extract)
        )
    return composited(path, (width, height), patches, plays)


def _as_still(start: bytes, pieces: list[tuple[int, int]], file: BinaryIO) -> bytes:
    """One frame, as a PNG file of its own."""
    parts = [start]
    for offset, length in pieces:
        file.seek(offset)
        parts.append(_chunk(b"IDAT", file.read(length)))
    return b"".join((*parts, _chunk(b"IEND", b"")))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _chunks(file: BinaryIO, path: Path) -> Iterator[tuple[bytes, int, bytes]]:
    """Each chunk's kind, the offset of its data, and its data."""
    file.seek(len(SIGNATURE))
    kind = b""
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", read_exactly(file, 8, path))
        offset = file.tell()
        data = read_exactly(file, length, path)
        if int.from_bytes(read_exactly(file, 4, path)) != zlib.crc32(data, zlib.crc32(kind)):
            raise damaged(path, f"the chunk at byte {offset - 8} fails its checksum")
        yield kind, offset, data
