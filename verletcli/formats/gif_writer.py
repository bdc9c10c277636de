"""Streams a GIF: one growing palette, no dither, and only what changed in each frame."""

import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.checks.values import Box
from verletcli.formats.gif_pixels import Packed, plainest
from verletcli.formats.quantiser import Quantiser
from verletcli.formats.writing import Encoding, MergingWriter, changed_box, ticks
from verletcli.images.pixels import Mask, Pixels, packed

_TABLE_OFFSET = 13
_KEEP, _CLEAR = 1, 2


class GifWriter(MergingWriter[bytes]):
    """The header's table is written last. A clip that outgrows it goes on with local tables."""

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
        return self._image(box, plainest(shown, before))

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
        """What lies still keeps its colours, or a gradient's bands would all jump."""
        old = self._quantiser
        table = old.palette.final_table() if old is self._first else old.palette.table(256)
        still = np.zeros(frame.shape, dtype=bool) if changed is None else ~changed
        self._quantiser = old.successor(frame, still if drawn is None else still & drawn, table)
        self._quantiser.show(frame, drawn)

    def _image(self, box: Box, entries: NDArray[np.uint8]) -> bytes:
        bits = max(2, int(entries.max()).bit_length())
        is_local = self._quantiser is not self._first
        table = self._quantiser.palette.table(1 << bits) if is_local else b""
        header = struct.pack("<BHHHHB", 0x2C, *box, (0x80 | bits - 1) if is_local else 0)
        data = Image.fromarray(entries).tobytes("gif", "L", bits)
        return header + table + bytes((bits,)) + data + b"\0"
