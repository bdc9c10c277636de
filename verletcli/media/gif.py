"""Reads and writes GIF's blocks. Pillow does the LZW coding, and palette.py chooses the colours.

A GIF has 255 colours, which are chosen as the frames are drawn, so a clip is never held in memory.
Flat areas get their exact colours, and gradients share the rest. Sharp edges are matched more
loosely, since they hide an error. Nothing is dithered, and a pixel that does not change is not
drawn again. If a clip outgrows its palette, a new one is started, in which the areas that lie still
keep their colours.

In GIF, APNG and WebP, a picture that does not change is stored once, with a longer delay. Delays
are whole hundredths of a second in a GIF, and whole milliseconds in the other two. They are rounded
so that they add up to the clip's length.

Reference: Writing GIFs
"""

import struct
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.images.pixels import Mask, Pixels, packed
from verletcli.media.codec import (
    Disposal,
    Encoding,
    MergingWriter,
    Patch,
    StoredClip,
    changed_box,
    check_decodable,
    composited,
    damaged,
    read_exactly,
    ticks,
)
from verletcli.media.palette import Packed, Quantiser, frame_delta
from verletcli.values import Box

# Disposal method 4 is not in the standard, but browsers take it as 3.
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}
_HAS_TABLE, _INTERLACED = 0x80, 0x40
_LOOPING = (b"NETSCAPE2.0", b"ANIMEXTS1.0")

# Where the global colour table starts.
_TABLE_OFFSET = 13
# Disposal methods.
_KEEP, _CLEAR = 1, 2


class GifWriter(MergingWriter[bytes]):
    """Writes the global colour table last. A clip that outgrows it goes on with local tables."""

    longest = 600

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        self._first = self._quantiser = Quantiser(encoding.size, encoding.colours)
        self.file.write(b"GIF89a" + struct.pack("<HHBBB", *encoding.size, 0xF7, 0, 0) + bytes(768))
        # The count is of repeats, so a clip that plays once must not have this block.
        if encoding.plays != 1:
            repeats = max(encoding.plays - 1, 0)
            self.file.write(b"\x21\xff\x0bNETSCAPE2.0" + struct.pack("<BBHB", 3, 1, repeats, 0))

    def encode(self, pixels: Pixels, changed: Mask | None) -> bytes:
        frame, whole = packed(pixels), Box(0, 0, *self.encoding.size)
        if self.encoding.alpha:
            # Nothing can be drawn transparent, so each frame is whole and clears itself after.
            self._quantiser.shown[:] = 0
            opaque = pixels[..., 3] >= 128
            if not self._quantiser.show(frame, opaque):
                self._start_new_palette(frame, opaque, changed)
            box = whole if changed is None else changed_box(pixels, opaque)
            return self._image(box, self._quantiser.shown[box.region])
        box = changed_box(pixels, changed)
        before = self._quantiser.shown[box.region].copy()
        if not self._quantiser.show(frame, changed):
            self._start_new_palette(frame, None, changed)
            return self._image(whole, self._quantiser.shown)
        shown = self._quantiser.shown[box.region]
        return self._image(box, frame_delta(shown, before))

    def store(self, payload: bytes, start: Fraction, end: Fraction) -> None:
        disposal = _CLEAR if self.encoding.alpha else _KEEP
        # An opaque first frame names no transparent entry, or some readers would add alpha.
        flags = disposal << 2 | bool(self.stored or self.encoding.alpha)
        self.file.write(b"\x21\xf9" + struct.pack("<BBHBB", 4, flags, ticks(start, end, 100), 0, 0))
        self.file.write(payload)

    def complete(self) -> None:
        self.file.write(b"\x3b")
        self.file.seek(_TABLE_OFFSET)
        self.file.write(self._first.palette.final_table())

    def _start_new_palette(self, frame: Packed, drawn: Mask | None, changed: Mask | None) -> None:
        """Changes palette. Still pixels keep their colours, or a gradient's bands would jump."""
        old = self._quantiser
        table = old.palette.final_table() if old is self._first else old.palette.table(256)
        still = np.zeros(frame.shape, dtype=bool) if changed is None else ~changed
        self._quantiser = old.successor(frame, still if drawn is None else still & drawn, table)
        self._quantiser.show(frame, drawn)

    def _image(self, box: Box, entries: NDArray[np.uint8]) -> bytes:
        bits = max(2, int(entries.max()).bit_length())
        is_local = self._quantiser is not self._first
        table = self._quantiser.palette.table(1 << bits) if is_local else b""
        header = struct.pack("<BHHHHB", 0x2C, *box, (_HAS_TABLE | bits - 1) if is_local else 0)
        data = Image.fromarray(entries).tobytes("gif", "L", bits)
        return header + table + bytes((bits,)) + data + b"\0"


def read_gif(path: Path) -> StoredClip:
    """Finds the frames of a GIF, and checks its structure."""
    with path.open("rb") as file:
        width, height, flags = struct.unpack("<6xHHB2x", read_exactly(file, 13, path))
        shared_table = _read_table(file, flags, path)
        patches: list[Patch] = []
        control, plays = bytes(4), 1
        # Browsers play a file that lacks its trailer, but it cannot be told from a truncated one.
        while (kind := read_exactly(file, 1, path)) != b"\x3b":
            if kind == b"\x21":
                label = read_exactly(file, 1, path)
                first, last = _skip_blocks(file, path)
                if label == b"\xf9" and len(first) >= 4:
                    control = first[:4]
                elif label == b"\xff" and first in _LOOPING and last.startswith(b"\x01"):
                    # It counts the repeats, after the first play.
                    plays = (repeats := int.from_bytes(last[1:3], "little")) and repeats + 1
            elif kind == b"\x2c":
                patches.append(_read_patch(file, control, shared_table, path))
                check_decodable(path, patches[-1].box[2:], len(patches))
                control = bytes(4)
            elif kind != b"\0":
                raise damaged(path, f"there is no GIF block at byte {file.tell() - 1}")
    if patches:
        # Browsers grow the screen to hold the first frame.
        box = patches[0].box
        width, height = max(width, box.x + box.width), max(height, box.y + box.height)
    return composited(path, (width, height), patches, plays)


def _read_patch(file: BinaryIO, control: bytes, shared_table: bytes, path: Path) -> Patch:
    *place, flags = struct.unpack("<HHHHB", read_exactly(file, 9, path))
    box = Box(*place)
    table = _read_table(file, flags, path) or shared_table
    start = file.tell()
    read_exactly(file, 1, path)
    _skip_blocks(file, path)
    options, delay, clear_entry = struct.unpack("<BHB", control)
    header = (
        b"GIF89a" + struct.pack("<HHBxx", box.width, box.height, 0xF7) + table.ljust(768, b"\0")
    )
    header += b"\x21\xf9" + struct.pack("<BBxxBx", 4, options & 1, clear_entry)
    header += struct.pack("<B4xHHB", 0x2C, box.width, box.height, flags & _INTERLACED)
    disposal = _DISPOSALS.get(options >> 2 & 7, "keep")
    extract = partial(_as_still, header, start, file.tell() - start)
    return Patch(box, Fraction(delay, 100), True, disposal, extract)


def _as_still(header: bytes, start: int, length: int, file: BinaryIO) -> bytes:
    """One frame, as a GIF file of its own."""
    file.seek(start)
    return header + file.read(length) + b"\x3b"


def _read_table(file: BinaryIO, flags: int, path: Path) -> bytes:
    return read_exactly(file, 6 << (flags & 7), path) if flags & _HAS_TABLE else b""


def _skip_blocks(file: BinaryIO, path: Path) -> tuple[bytes, bytes]:
    """Passes a run of sub-blocks, and returns the first and the last."""
    first = block = b""
    while length := read_exactly(file, 1, path)[0]:
        block = read_exactly(file, length, path)
        first = first or block
    return first, block
