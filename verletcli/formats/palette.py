"""A GIF palette that grows as a clip streams through it.

A colour keeps the entry that it was first given, so nothing flickers. Flat colours get entries of
their own; the blends along edges share the nearest.
"""

import math
import mmap
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Colours = NDArray[np.uint32]

# Distances between colours are squared, and summed over red, green and blue. Blends may be this
# far off, divided by the share of the frame that they cover: that keeps a frame above 40 dB.
_ERROR_BUDGET = 64.0
_PHOTOGRAPH_BUDGET = 30.0
_LOOSEST, _TIGHTEST = 24.0 * 24.0, 10.0
_HIDDEN_SHARE = 0.6
_CROWDED = 2.5
# Once the palette is a quarter full, a flat patch this small may share an entry this near.
_SMALL_SHARE, _NEAR = 1 / 400, 8 * 8
_FEWEST_FLAT_PIXELS = 6
# If flat colours of this many pixels do not all fit, the small ones are the steps of a gradient.
_WIDE_STEP = 200
# Past this share of blends a frame is a photograph, where only large areas count as flat.
_PHOTOGRAPHIC = 0.4
_LEFT_FOR_BLENDS = 0.2


class Palette:
    """Entry 0 is for transparency. Colours are 24-bit, red in the low byte."""

    def __init__(self, capacity: int) -> None:
        self.size = 1
        self._capacity = capacity + 1
        self._entries = np.zeros(256, dtype=np.uint32)
        # For every colour, its entry, or 0 if it has not been seen.
        # Mapped, so that only the pages in use are ever cleared.
        self._entry_of = np.frombuffer(mmap.mmap(-1, 1 << 24), dtype=np.uint8)
        self._fewest_flat = _FEWEST_FLAT_PIXELS
        self._worst_error = 3.0 * 255 / capacity
        self._loosest_used = 0.0

    def table(self, length: int) -> bytes:
        return _channels(self._entries[:length]).astype(np.uint8).tobytes()

    def look_up(self, colours: Colours) -> NDArray[np.uint8]:
        return self._entry_of.take(colours, mode="clip")

    def inexact(self, colours: Colours, found: NDArray[np.uint8]) -> NDArray[np.intp]:
        """Where in `colours`, which were `found` at those entries, one has no entry of its own."""
        return np.flatnonzero((self._entries.take(found, mode="clip") != colours) | (found == 0))

    def flats_among(self, samples: Colours, pixels: int, blended: float) -> Colours:
        """The colours, commonest first, that are flat in enough of `samples` to be kept exact."""
        if len(samples) < self._fewest_flat:
            return samples[:0]
        flats, counts = np.unique(samples, return_counts=True)
        fewest = max(self._fewest_flat, pixels // 200 if blended > _PHOTOGRAPHIC else 0)
        if 4 * self.size > self._capacity:
            is_near = self._nearest(_channels(flats))[1] <= _NEAR
            counts[is_near & (counts < pixels * _SMALL_SHARE)] = 0
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= fewest)]
        most = int((self._capacity - 1) * (1 - _LEFT_FOR_BLENDS))
        if self.size == 1 and len(order) > most:
            if counts[order[most]] > _WIDE_STEP:
                most = min(most, int(np.count_nonzero(counts >= pixels * _SMALL_SHARE)))
            # They cannot all fit, so from now on only ones well above the cut may ask to.
            self._fewest_flat, order = 2 * int(counts[order[most]]), order[:most]
        return flats[order]

    def admit(
        self,
        flats: Colours,
        others: Colours,
        contrast_of: Callable[[NDArray[np.intp]], NDArray[np.uint8]],
        pixels: int,
        blended: float,
    ) -> bool:
        """Finds entries for the new colours of a frame. False if that needs a new palette.

        `contrast_of` says how much some of `others`, by number, differ from the pixels around them.
        An error that a sharp edge hides would show as a band in a gradient.
        """
        budget = _PHOTOGRAPH_BUDGET if blended > _PHOTOGRAPHIC else _ERROR_BUDGET
        tolerance = min(budget / max(blended, 1e-9), _LOOSEST) * (255 / self._capacity)
        if self.size + len(flats) > self._capacity or tolerance * 4 < self._loosest_used:
            return False
        is_new = self.size == 1
        self._loosest_used = max(self._loosest_used, tolerance)
        for colour in flats.tolist():
            self._append(colour)
        unseen = np.flatnonzero(self.look_up(others) == 0)
        if not len(unseen):
            return True
        # Sorted as one number, each colour's faintest use comes first.
        keys = np.sort(others[unseen] << 8 | contrast_of(unseen))
        firsts = np.flatnonzero(np.concatenate(([True], keys[1:] >> 8 != keys[:-1] >> 8)))
        colours, counts = (keys[firsts] >> 8).astype(np.uint32), np.diff(firsts, append=len(keys))
        hidden = np.square((keys[firsts] & 255) * (_HIDDEN_SHARE * math.sqrt(255 / self._capacity)))
        tolerances = np.clip(hidden, _TIGHTEST, tolerance)
        if 2 * self.size > self._capacity and blended <= _PHOTOGRAPHIC:
            # The rest of the palette is better kept for flat colours that are yet to come.
            tolerances *= _CROWDED
        distances = self._share_out(colours, counts, tolerances)
        error = float((distances * counts).sum()) / pixels
        if is_new:
            # A new palette would do no better, so this much error is no reason for another.
            self._worst_error = max(1.5 * error, self._worst_error)
        return error <= self._worst_error

    def _share_out(
        self, colours: Colours, counts: NDArray[np.intp], tolerance: NDArray[np.float64]
    ) -> NDArray[np.int64]:
        """Gives entries to the worst served, and the rest their nearest. Returns the distances."""
        channels = _channels(colours)
        nearest, distance = self._nearest(channels)
        far = np.flatnonzero(distance > tolerance)
        while len(far) and self.size < self._capacity:
            worst = far[(distance[far] * counts[far]).argmax()]
            entry = self._append(int(colours[worst]))
            offset = channels - channels[worst]
            to_new = np.einsum("ij,ij->i", offset, offset).astype(np.int64)
            nearest[to_new < distance] = entry
            np.minimum(distance, to_new, out=distance)
            far = far[distance[far] > tolerance[far]]
        self._entry_of[colours] = nearest
        return distance

    def _nearest(self, channels: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        nearest = np.zeros(len(channels), dtype=np.intp)
        if self.size == 1:
            return nearest, np.full(len(channels), 1 << 20)
        # Every value here is a whole number below 2^24, so float32 is exact in any order.
        entries = _channels(self._entries[1 : self.size])
        norms = (entries * entries).sum(axis=1)
        for start in range(0, len(channels), 2048):
            part = slice(start, start + 2048)
            nearest[part] = (norms - channels[part] @ (2 * entries.T)).argmin(axis=1)
        offset = channels - entries[nearest]
        return nearest + 1, (offset * offset).sum(axis=1).astype(np.int64)

    def _append(self, colour: int) -> int:
        self._entries[self.size], self._entry_of[colour] = colour, self.size
        self.size += 1
        return self.size - 1


def _channels(colours: Colours) -> NDArray[np.float32]:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
