"""Streams a GIF: one growing palette, no dither, and only what changed in each frame."""

import struct
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verletcli.checks.values import Box
from verletcli.formats.palette import Colours, Palette
from verletcli.formats.writing import Encoding, MergingWriter, changed_box, ticks
from verletcli.images.pixels import Mask, Pixels, difference, packed

_TABLE_OFFSET = 13
_KEEP, _CLEAR = 1, 2
_SPARSE_LEAD = 1.3
# Past one pixel in this many, it is quicker to compare whole frames than to pick pixels out.
_DENSE = 12
# So many pixels' neighbours fit in the processor's cache.
_AT_ONCE = 16_000
_RGB_BITS = np.uint32(0xFFFFFF)


class GifWriter(MergingWriter[bytes]):
    """The header's table is written last. A clip that outgrows it goes on with local tables."""

    longest = 600

    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        self._first_palette = self._palette = Palette(encoding.colours)
        # The entry that each pixel now shows.
        self._shown = np.zeros(encoding.size[::-1], dtype=np.uint8)
        self.file.write(b"GIF89a" + struct.pack("<HHBBB", *encoding.size, 0xF7, 0, 0) + bytes(768))
        # The count is of repeats, so a clip that plays once must not have this block.
        if encoding.plays != 1:
            repeats = max(encoding.plays - 1, 0)
            self.file.write(b"\x21\xff\x0bNETSCAPE2.0" + struct.pack("<BBHB", 3, 1, repeats, 0))

    def encode(self, pixels: Pixels, changed: Mask | None) -> bytes:
        frame, whole = packed(pixels), Box(0, 0, *self.encoding.size)
        if self.encoding.alpha:
            # Nothing can be drawn transparent, so each frame is whole and clears itself after.
            self._shown[:] = 0
            opaque = pixels[..., 3] >= 128
            while not self._show(frame, opaque):
                self._palette = Palette(self.encoding.colours)
            box = whole if changed is None else changed_box(pixels, opaque)
            return self._image(box, self._shown[box.region])
        box = changed_box(pixels, changed)
        before = self._shown[box.region].copy()
        if not self._show(frame, changed):
            self._palette = Palette(self.encoding.colours)
            self._show(frame, None)
            return self._image(whole, self._shown)
        shown = self._shown[box.region]
        return self._image(box, _plainest(shown, shown != before))

    def store(self, payload: bytes, start: Fraction, end: Fraction) -> None:
        disposal = _CLEAR if self.encoding.alpha else _KEEP
        # An opaque first frame names no transparent entry, or some readers would add alpha.
        flags = disposal << 2 | bool(self.stored or self.encoding.alpha)
        self.file.write(b"\x21\xf9" + struct.pack("<BBHBB", 4, flags, ticks(start, end, 100), 0, 0))
        self.file.write(payload)

    def complete(self) -> None:
        self.file.write(b"\x3b")
        self.file.seek(_TABLE_OFFSET)
        self.file.write(self._first_palette.table(256))

    def _show(self, frame: Colours, changed: Mask | None) -> bool:
        """Finds entries for the pixels that `changed`, or all. False if the palette is outgrown."""
        flat, palette = frame.reshape(-1), self._palette
        where = slice(None) if changed is None else np.flatnonzero(changed)
        colours = flat[where] & _RGB_BITS
        entries = palette.look_up(colours)
        inexact = palette.inexact(colours, entries)
        if len(inexact):
            places = inexact if isinstance(where, slice) else where[inexact]
            some_rows = frame[::7]
            blended = np.count_nonzero(some_rows[:, 1:] != some_rows[:, :-1]) / some_rows.size
            doubtful = colours[inexact]
            is_flat = _in_flat_patch(flat, places, frame.shape[1])
            if changed is None:
                is_flat |= _is_common(doubtful, flat.size)
            flats = palette.flats_among(doubtful[is_flat], flat.size, blended)

            def contrast(which: NDArray[np.intp]) -> NDArray[np.uint8]:
                starts = range(0, len(which), _AT_ONCE)
                parts = (places[which[start : start + _AT_ONCE]] for start in starts)
                return np.concatenate([_contrast(flat, part, frame.shape[1]) for part in parts])

            if not palette.admit(flats, doubtful, contrast, flat.size, blended):
                return False
            entries[inexact] = palette.look_up(doubtful)
        self._shown.reshape(-1)[where] = entries
        return True

    def _image(self, box: Box, entries: NDArray[np.uint8]) -> bytes:
        bits = max(2, int(entries.max()).bit_length())
        is_local = self._palette is not self._first_palette
        table = self._palette.table(1 << bits) if is_local else b""
        header = struct.pack("<BHHHHB", 0x2C, *box, (0x80 | bits - 1) if is_local else 0)
        data = Image.fromarray(entries).tobytes("gif", "L", bits)
        return header + table + bytes((bits,)) + data + b"\0"


def _in_flat_patch(flat: Colours, places: NDArray[np.intp], width: int) -> Mask:
    """Which of `places` are a corner of a 2x2 patch of one colour."""
    if len(places) * _DENSE > len(flat):
        padded = np.pad(flat, width + 1, mode="edge")
        is_pair = padded[:-1] == padded[1:]
        is_patch = is_pair[:-width] & is_pair[width:] & (padded[: -width - 1] == padded[width:-1])
        is_corner: Mask = is_patch[: len(flat)] | is_patch[width + 1 :]
        return is_corner.take(places)
    colours = flat.take(places)

    def same(offset: int) -> Mask:
        return flat.take(places + offset, mode="clip") == colours  # type: ignore[no-any-return]

    below = same(1) & same(width) & same(width + 1)
    return below | (same(-1) & same(-width) & same(-width - 1))


def _is_common(colours: Colours, pixels: int) -> Mask:
    """A fine pattern, such as a grid of dots, has no patches but is worth exact colours too."""
    distinct, counts = np.unique(colours, return_counts=True)
    return np.isin(colours, distinct[counts * 500 > pixels])


def _contrast(flat: Colours, places: NDArray[np.intp], width: int) -> NDArray[np.uint8]:
    """For each place, its largest difference from the four pixels beside it."""
    steps = np.array([[-1], [1], [-width], [width]])
    beside = flat.take(places + steps, mode="clip")[..., None].view(np.uint8)
    own = np.broadcast_to(flat.take(places)[:, None].view(np.uint8), beside.shape)
    contrast: NDArray[np.uint8] = difference(beside, own).max(axis=0)
    return contrast


def _plainest(shown: NDArray[np.uint8], changed: Mask) -> NDArray[np.uint8]:
    """Unchanged pixels may be drawn again or left transparent. Fewer edges compress better."""
    entries = shown.ravel()
    sparse = entries * changed.ravel()
    edges = entries[1:] != entries[:-1]
    if np.count_nonzero(sparse[1:] != sparse[:-1]) * _SPARSE_LEAD < np.count_nonzero(edges):
        return sparse.reshape(shown.shape)
    # Where most of the detail moves, a run of one colour is drawn whole or not at all.
    starts = np.concatenate(([0], np.flatnonzero(edges) + 1))
    drawn = np.maximum.reduceat(sparse, starts)
    return drawn.repeat(np.diff(starts, append=len(entries))).reshape(shown.shape)
