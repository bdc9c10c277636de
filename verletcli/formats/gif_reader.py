"""Finds the frames of a GIF."""

import struct
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import BinaryIO

from verletcli.checks.values import Box
from verletcli.formats.compositing import Disposal, Patch, composited
from verletcli.formats.reading import Stored, check_decodable, damaged, read_exactly

# 4 is not in the standard, but browsers take it as 3.
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}
_HAS_TABLE, _INTERLACED = 0x80, 0x40
_LOOPING = (b"NETSCAPE2.0", b"ANIMEXTS1.0")


def read_gif(path: Path) -> Stored:
    with path.open("rb") as file:
        width, height, flags = struct.unpack("<6xHHB2x", read_exactly(file, 13, path))
        shared_table = _table(file, flags, path)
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
                patches.append(_patch(file, control, shared_table, path))
                check_decodable(path, patches[-1].box[2:], len(patches))
                control = bytes(4)
            elif kind != b"\0":
                raise damaged(path, f"there is no GIF block at byte {file.tell() - 1}")
    if patches:
        # Browsers grow the screen to hold the first frame.
        box = patches[0].box
        width, height = max(width, box.x + box.width), max(height, box.y + box.height)
    return composited(path, (width, height), patches, plays)


def _patch(file: BinaryIO, control: bytes, shared_table: bytes, path: Path) -> Patch:
    *place, flags = struct.unpack("<HHHHB", read_exactly(file, 9, path))
    box = Box(*place)
    table = _table(file, flags, path) or shared_table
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
    extract = partial(_alone, header, start, file.tell() - start)
    return Patch(box, Fraction(delay, 100), True, disposal, extract)


def _alone(header: bytes, start: int, length: int, file: BinaryIO) -> bytes:
    file.seek(start)
    return header + file.read(length) + b"\x3b"


def _table(file: BinaryIO, flags: int, path: Path) -> bytes:
    return read_exactly(file, 6 << (flags & 7), path) if flags & _HAS_TABLE else b""


def _skip_blocks(file: BinaryIO, path: Path) -> tuple[bytes, bytes]:
    """Passes a run of sub-blocks, and returns the first and the last."""
    first = block = b""
    while length := read_exactly(file, 1, path)[0]:
        block = read_exactly(file, length, path)
        first = first or block
    return first, block
