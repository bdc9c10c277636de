"""A GIF palette that grows as a clip streams through it.

A colour keeps its entry, so nothing flickers. Flat colours get entries of their own. Edges and
gradients share the rest, each of which goes where it removes the most error.

Errors and distances are squared, and summed over red, green and blue. Every sum is of whole
numbers that its type holds exactly, so the order in which a machine adds cannot change a file.
"""

import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask

Integers = NDArray[np.int64]
Entries = NDArray[np.uint8]
Channels = NDArray[np.float32]
Totals = NDArray[np.float64]

# The mean error over a frame that one of the first entries must be worth. A gradient goes on
# needing entries as its light changes, so the price rises until gradients fill this share.
_LEAST_PRICE, _MOST_PRICE, _MOST_GRADIENT = 1 / 10_000, 1 / 1500, 0.2
# Beyond this distance, the error of a gradient's step shows as a band and counts for much more.
_BAND, _BAND_WEIGHT = 30, 64
# Once this share of the entries is left, a flat patch this small may share an entry this near.
_LAST_ENTRIES, _SMALL_SHARE, _NEAR = 0.15, 1 / 400, 8 * 8
# If a frame has more new colours than this, entries are chosen from a sample of them.
_MOST_STUDIED = 4096
_SETTLING_ROUNDS = 2
# An entry counts as this many of its observed pixels, so that a stray one cannot drag it away.
_OWN_WEIGHT = 3
# The share of a frame for which an entry goes on to the next palette, and the most that may.
_LEAST_STILL, _MOST_HANDED_DOWN = 1 / 2000, 0.65


class Newcomers(NamedTuple):
    """Distinct colours that have no entry yet."""

    colours: Integers
    counts: Integers
    # The error that each may have without being seen.
    hidden: Integers
    # Whether each is a step of a gradient.
    is_step: Mask


class Palette:
    """Entry 0 is for transparency. Colours are 24-bit, red in the low byte."""

    def __init__(self, capacity: int, pixels: int) -> None:
        self.size = 1
        self._capacity, self._pixels = capacity + 1, pixels
        self._channels = np.zeros((256, 3), dtype=np.float32)
        self._is_flat = np.zeros(256, dtype=bool)
        # For every colour, its entry, or 0 if it has not been seen.
        self.entry_of = zero_for_every_colour()
        self._observed: Totals = np.zeros((256, 4))
        self._pixels_of_steps = 0

    def table(self, length: int) -> bytes:
        return self._channels[:length].astype(np.uint8).tobytes()

    def final_table(self) -> bytes:
        """With each shared entry moved to the middle of the pixels that came to use it."""
        totals = self._observed + _totals(self._channels, np.arange(256), np.full(256, _OWN_WEIGHT))
        return _means(totals, self._channels, self._is_flat).astype(np.uint8).tobytes()

    def look_up(self, colours: Integers) -> Entries:
        return self.entry_of.take(colours, mode="clip")

    def hand_down(self, heir: "Palette", still: Integers, table: bytes, worst: float) -> None:
        """Gives an empty palette the entries of the `still` pixels, as `table` has shown them.

        One that is hardly used, or whose pixels have a mean error over `worst`, is not worth it.
        """
        entries = self.look_up(still)
        areas = np.bincount(entries, minlength=256)
        errors = np.bincount(entries, self._distances(_channels(still), entries), 256)
        is_worth = (areas > _LEAST_STILL * self._pixels) & (errors <= max(worst, _BAND) * areas)
        is_worth[0] = False
        by_area = np.argsort(-areas, kind="stable")
        shown = np.frombuffer(table, dtype=np.uint8).reshape(-1, 3).astype(np.float32)
        renumbered = np.zeros(256, dtype=np.uint8)
        for entry in by_area[is_worth[by_area]][: int(_MOST_HANDED_DOWN * self._capacity)]:
            renumbered[entry] = heir._append(shown[entry])
        heir._is_flat[renumbered[self._is_flat & (renumbered > 0)]] = True
        heir.entry_of[still] = renumbered.take(entries)

    def worth_keeping(self, flats: Integers, areas: Integers) -> Integers:
        """All of `flats` while there is room, and then those that would be missed."""
        if self._room() > _LAST_ENTRIES:
            return flats
        is_far = self._nearest(_channels(flats))[1] > _NEAR
        return flats[is_far | (areas > _SMALL_SHARE * self._pixels)]

    def keep_exact(self, flats: Integers) -> bool:
        """False if they do not fit."""
        entries, channels = self.look_up(flats), _channels(flats)
        missing = np.flatnonzero((entries == 0) | (self._distances(channels, entries) > 0))
        if self.size + len(missing) > self._capacity:
            return False
        for at in missing:
            self.entry_of[flats[at]] = entries[at] = self._append(channels[at])
        self._is_flat[entries] = True
        return True

    def forget_bands(self, steps: Integers) -> bool:
        """True if it forgot any. One first met in an edge may need a nearer entry as a step."""
        entries = self.look_up(steps)
        bands = steps[(entries > 0) & (self._distances(_channels(steps), entries) > _BAND)]
        self.entry_of[bands] = 0
        return len(bands) > 0

    def admit(self, new: Newcomers) -> int:
        """Finds entries for them, and returns the total error of their pixels."""
        self._pixels_of_steps += int(new.counts @ new.is_step)
        first_new, studied = self.size, _sample(new)
        nearest, distance = self._grow(studied)
        if self.size > first_new:
            self._settle(first_new, studied)
        if self.size > first_new or studied is not new:
            nearest, distance = self._nearest(_channels(new.colours))
        self.entry_of[new.colours] = nearest
        return int(distance @ new.counts)

    def observe(self, colours: Integers, entries: Entries) -> int:
        """Notes a sample of a frame's pixels for `final_table`, and returns their total error."""
        channels = _channels(colours)
        self._observed += _totals(channels, entries, None)
        return int(self._distances(channels, entries).sum())

    def _grow(self, new: Newcomers) -> tuple[Integers, Integers]:
        """Splits the entry with the most error while that pays. Returns as `_nearest` does."""
        channels = _channels(new.colours)
        nearest, distance = self._nearest(channels)
        as_bands = np.where(new.is_step, new.counts * _BAND_WEIGHT, new.counts)
        # Most frames bring too little error to pay for an entry, however it is counted.
        while self.size < self._capacity and distance @ as_bands >= self._price():
            loss = distance * np.where(distance > _BAND, as_bands, new.counts)
            loss *= distance > new.hidden
            loss_by_entry = np.bincount(nearest, loss)
            worst = loss_by_entry.argmax()
            if loss_by_entry[worst] < self._price():
                break
            chosen = channels[(loss * (nearest == worst)).argmax()]
            to_chosen = _squared_lengths(channels - chosen)
            nearest[to_chosen < distance] = self._append(chosen)
            np.minimum(distance, to_chosen, out=distance)
        return nearest, distance

    def _price(self) -> float:
        """The total error that is worth the next entry. The last are kept for what is to come."""
        gradient = min(self._pixels_of_steps / self._pixels / _MOST_GRADIENT, 1)
        room = self._room()
        return max(_LEAST_PRICE, _MOST_PRICE * gradient) * self._pixels / (room * room * room)

    def _room(self) -> float:
        return 1 - self.size / self._capacity

    def _settle(self, first_new: int, new: Newcomers) -> None:
        """Nothing shows the new entries yet, so each can move to the middle of its colours."""
        channels, is_shown = _channels(new.colours), np.arange(256) < first_new
        for _ in range(_SETTLING_ROUNDS):
            totals = _totals(channels, self._nearest(channels)[0], new.counts)
            self._channels = _means(totals, self._channels, is_shown)

    def _nearest(self, channels: Channels) -> tuple[Integers, Integers]:
        """Each colour's nearest entry, and its distance."""
        nearest = np.zeros(len(channels), dtype=np.int64)
        if self.size == 1:
            return nearest, np.full(len(channels), 1 << 18)
        entries = self._channels[1 : self.size]
        norms, doubled = np.einsum("ij,ij->i", entries, entries), 2 * entries.T
        for start in range(0, len(channels), 512):
            scores = channels[start : start + 512] @ doubled
            scores -= norms
            nearest[start : start + 512] = scores.argmax(axis=1) + 1
        return nearest, self._distances(channels, nearest)

    def _distances(self, channels: Channels, entries: Entries | Integers) -> Integers:
        return _squared_lengths(channels - self._channels.take(entries, axis=0))

    def _append(self, channels: Channels) -> int:
        self._channels[self.size] = channels
        self.size += 1
        return self.size - 1


def zero_for_every_colour() -> NDArray[np.uint8]:
    # Mapped, so that only the pages in use are ever cleared.
    return np.frombuffer(mmap.mmap(-1, 1 << 24, access=mmap.ACCESS_COPY), dtype=np.uint8)


def _channels(colours: Integers) -> Channels:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)


def _squared_lengths(offsets: Channels) -> Integers:
    lengths: Integers = np.einsum("ij,ij->i", offsets, offsets).astype(np.int64)
    return lengths


def _sample(new: Newcomers) -> Newcomers:
    """Evenly spaced among their pixels, so that each counts for those that it stands for."""
    if len(new.colours) <= _MOST_STUDIED:
        return new
    ends = new.counts.cumsum()
    step = ends[-1] // _MOST_STUDIED
    hits = np.diff(ends // step, prepend=0)
    some = np.flatnonzero(hits)
    return Newcomers(new.colours[some], hits[some] * step, new.hidden[some], new.is_step[some])


def _totals(channels: Channels, entries: Entries | Integers, counts: Integers | None) -> Totals:
    """For each entry, the red, green, blue and number of the pixels that use it."""
    columns = channels.T if counts is None else channels.T * counts
    return np.column_stack([np.bincount(entries, column, 256) for column in (*columns, counts)])


def _means(totals: Totals, channels: Channels, is_fixed: Mask) -> Channels:
    """`channels`, with each entry that has pixels and is not fixed moved to their mean."""
    moves = ~is_fixed & (totals[:, 3] > 0)
    moved = channels.copy()
    moved[moves] = np.rint(totals[moves, :3] / totals[moves, 3:])
    return moved
