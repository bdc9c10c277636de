"""Quantises colours for a GIF, with a palette that grows as the clip streams through it.

A colour keeps its entry, so nothing flickers. Flat colours get entries of their own. Edges and
gradients share the rest, each of which goes where it removes the most error. `Quantiser` classifies
a frame's colours as flat or as steps of a gradient, and `_Palette` gives them entries.

Errors and distances are squared, and summed over red, green and blue. Every sum is of whole numbers
that its type holds exactly, so the order in which a machine adds cannot change a file. A place is
an index into the flattened frame.

palette.pyx is the compiled twin of the loops over pixels.
"""

import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask, difference
from verletcli.support.compiled import compiled
from verletcli.values import Size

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
_MOST_SAMPLED = 4096
# The rounds of k-means that new entries get.
_SETTLING_ROUNDS = 2
# An entry counts as this many of its observed pixels, so that a stray one cannot drag it away.
_OWN_WEIGHT = 3
# The share of a frame for which an entry goes on to the next palette, and the most that may.
_LEAST_STILL, _MOST_CARRIED_OVER = 1 / 2000, 0.65

Packed = NDArray[np.uint32]

_RGB_BITS = np.uint32(0xFFFFFF)
# Unchanged pixels are left transparent only if that has this many times fewer edges.
_SPARSE_LEAD = 1.3

# A colour is classified once it has this many even 2x2 patches.
_FEWEST_PATCHES = 3
# A patch is a step of a gradient if this share of its border is with colours a shade away.
_SOFT_BORDER, _SHADE = 0.4, 5
# A colour is flat, whatever its border, if it covers as much of a frame as this many entries do.
_LARGE_AREA = 8
# The share of the palette that the first frame's flat colours must leave free.
_LEFT_FOR_BLENDS = 0.2
# A fine pattern, such as a grid of dots, has no patches but is worth exact colours too.
_PATTERN_SHARE = 1 / 500
# An error of a level in each channel shows only in a gradient that fills most of the frame.
_ONE_LEVEL = 3
# A frame is busy if this share of its pixels differ sharply from the next, as in a page of text.
_BUSY_SHARE, _SHARP = 0.06, 24
# The largest errors that a busy frame hides, if all its sharp edges had them, have this mean.
_HIDDEN_WHEN_BUSY = 48
# In any other frame, an edge hides 4 levels in each channel. A closer match only adds bytes.
_HIDDEN_WHEN_CALM = 3 * 4 * 4
# A palette is outgrown at these mean errors: from a frame's new colours, and from all (43 dB).
_WORST_NEW_ERROR, _WORST_ERROR = 3, 10
# A new palette would do no better than this one did at first, so that error may grow this much.
_TOLERATED = 1.5
# Areas and errors are estimated from about this many pixels, and errors only in some frames.
_PIXELS_FOR_AREAS = 2000
_SURVEY_EVERY, _SURVEYED_PIXELS = 6, 7000
# So many pixels' neighbours fit in the processor's cache.
_AT_ONCE = 16_000


class Quantiser:
    """Maps frames to the entries of one palette. `shown` holds the entry that each pixel shows."""

    def __init__(self, size: Size, capacity: int) -> None:
        self.shown = np.zeros(size[::-1], dtype=np.uint8)
        self.palette = _Palette(capacity, self.shown.size)
        self._capacity = capacity
        self._first_error = 0.0
        # For every colour, whether it has been found to be flat or a step.
        self._is_classified = _colour_lookup_table().view(bool)
        self._frames = self._hidden_in_edges = 0

    def show(self, frame: Packed, drawn: Mask | None) -> bool:
        """Finds entries for the `drawn` pixels, or all. False if the palette is outgrown."""
        if drawn is None:
            drawn = np.ones(frame.shape, dtype=bool)
        if not drawn.any():
            return True
        if not self._keep_large_areas(frame, drawn):
            return False
        unseen = self._keep_flat_patches(frame, drawn)
        if unseen is None:
            return False
        is_surveyed = self._frames % _SURVEY_EVERY == 0
        if is_surveyed:
            self._hidden_in_edges = _hidden_in_edges(frame)
        new_error = self._admit(frame, unseen) if len(unseen) else 0.0
        error = self._survey(frame) if is_surveyed else 0.0
        if not self._frames:
            self._first_error = max(new_error, error)
        self._frames += 1
        return self._tolerates(new_error, _WORST_NEW_ERROR) and self._tolerates(error, _WORST_ERROR)

    def successor(self, frame: Packed, still: Mask, table: bytes) -> "Quantiser":
        """A quantiser with a new palette, in which `still` pixels keep their colours in `table`."""
        height, width = self.shown.shape
        successor = Quantiser((width, height), self._capacity)
        colours = _colours_at(frame, np.flatnonzero(still))
        self.palette.carry_over(successor.palette, colours, table, _TOLERATED * self._first_error)
        # Classified again, a step would lose its entry to a nearer one.
        successor._is_classified[colours] = successor.palette.look_up(colours) > 0
        return successor

    def _tolerates(self, error: float, worst: float) -> bool:
        return error <= max(worst * 255 / self._capacity, _TOLERATED * self._first_error)

    def _keep_large_areas(self, frame: Packed, drawn: Mask) -> bool:
        """Keeps exact each colour that covers much of the frame. False if they do not fit."""
        area = frame.size * _LARGE_AREA / self._capacity
        if np.count_nonzero(drawn) < area:
            return True
        step = frame.size // _PIXELS_FOR_AREAS | 1
        places = np.flatnonzero(drawn.reshape(-1)[::step]) * step
        large = _commonest(_colours_at(frame, places), area / step)
        self._is_classified[large] = True
        return not len(large) or self.palette.keep_exact(large)

    def _keep_flat_patches(self, frame: Packed, drawn: Mask) -> Integers | None:
        """Shows the colours that have entries. Returns the others' places, or None if full."""
        palette, size = self.palette, self.palette.size
        tables = palette.entry_of, self._is_classified
        unseen, even = _look_up_frame(frame, drawn, *tables, self.shown)
        if not self._frames:
            even = _with_patterns(frame, even, unseen)
        colours = _colours_at(frame, even)
        candidates = _commonest(colours, _FEWEST_PATCHES)
        if not len(candidates):
            return unseen
        self._is_classified[candidates] = True
        is_step = _are_steps(frame, even, colours, candidates)
        has_forgotten = palette.forget_bands(candidates[is_step])
        flats = candidates[~is_step]
        if not self._frames:
            flats = flats[: max(int(self._capacity * (1 - _LEFT_FOR_BLENDS)) + 1 - size, 0)]
        if len(flats):
            flats = palette.worth_keeping(flats, _occurrences(flats, colours))
            if not palette.keep_exact(flats):
                return None
        if has_forgotten or palette.size > size:
            return _look_up_frame(frame, drawn, *tables, self.shown)[0]
        return unseen

    def _admit(self, frame: Packed, places: Integers) -> float:
        """Shows new colours, and returns the mean error that they give the frame."""
        colours = _colours_at(frame, places)
        contrast = _contrast(frame, places)
        # Sorted as one number, each colour's faintest use comes first.
        keys = np.sort((colours << 8 | contrast).astype(np.uint32))
        firsts, counts = _runs(keys >> 8)
        faintest = keys[firsts].astype(np.int64)
        # An error that a sharp edge hides would show as a band in a gradient.
        hidden = np.minimum(np.square(faintest & 255) // 2, self._hidden_in_edges)
        if 2 * len(places) < frame.size:
            hidden = np.maximum(hidden, _ONE_LEVEL)
        distinct, hidden = faintest >> 8, hidden * 255 // self._capacity
        new = _NewColours(distinct, counts, hidden, self._is_classified.take(distinct))
        error = self.palette.admit(new)
        self.shown.put(places, self.palette.look_up(colours))
        return error / frame.size

    def _survey(self, frame: Packed) -> float:
        """Shows the palette a different sample of pixels each time. Returns their mean error."""
        step = frame.size // _SURVEYED_PIXELS | 1
        some = slice(self._frames // _SURVEY_EVERY % step, None, step)
        entries = self.shown.reshape(-1)[some]
        is_drawn = entries > 0
        colours = frame.reshape(-1)[some][is_drawn].astype(np.int64)
        return self.palette.observe(colours, entries[is_drawn]) / len(entries)


def frame_delta(shown: Entries, before: Entries) -> Entries:
    """The entries to store for a frame, with 0 for those pixels that are left transparent.

    An unchanged pixel may be drawn again or not. Whichever makes fewer edges compresses better.
    """
    entries = shown.ravel()
    sparse: Entries = entries * (entries != before.ravel())
    edges = entries[1:] != entries[:-1]
    if np.count_nonzero(sparse[1:] != sparse[:-1]) * _SPARSE_LEAD < np.count_nonzero(edges):
        return sparse.reshape(shown.shape)
    # Where most of the detail moves, a run of one colour is drawn whole or not at all.
    if kernels := compiled("media"):
        kernels.complete_runs(sparse, entries)
        return sparse.reshape(shown.shape)
    starts = np.concatenate(([0], np.flatnonzero(edges) + 1))
    drawn = np.maximum.reduceat(sparse, starts)
    return drawn.repeat(np.diff(starts, append=len(entries))).reshape(shown.shape)


class _NewColours(NamedTuple):
    """Distinct colours that have no entry yet."""

    colours: Integers
    counts: Integers
    # The error that each may have without being seen.
    hidden: Integers
    # Whether each is a step of a gradient.
    is_step: Mask


class _Palette:
    """A colour table, and the entry of each colour seen so far.

    Entry 0 is for transparency. Colours are 24-bit, with red in the low byte.
    """

    def __init__(self, capacity: int, pixels: int) -> None:
        self.size = 1
        self._capacity, self._pixels = capacity + 1, pixels
        self._channels = np.zeros((256, 3), dtype=np.float32)
        self._is_flat = np.zeros(256, dtype=bool)
        # For every colour, its entry, or 0 if it has not been seen.
        self.entry_of = _colour_lookup_table()
        self._observed: Totals = np.zeros((256, 4))
        self._pixels_of_steps = 0

    def table(self, length: int) -> bytes:
        return self._channels[:length].astype(np.uint8).tobytes()

    def final_table(self) -> bytes:
        """The table, with each shared entry moved to the mean of the pixels that came to use it."""
        totals = self._observed + _totals(self._channels, np.arange(256), np.full(256, _OWN_WEIGHT))
        return _means(totals, self._channels, self._is_flat).astype(np.uint8).tobytes()

    def look_up(self, colours: Integers) -> Entries:
        return self.entry_of.take(colours, mode="clip")

    def carry_over(
        self, successor: "_Palette", still: Integers, table: bytes, worst: float
    ) -> None:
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
        for entry in by_area[is_worth[by_area]][: int(_MOST_CARRIED_OVER * self._capacity)]:
            renumbered[entry] = successor._append(shown[entry])
        successor._is_flat[renumbered[self._is_flat & (renumbered > 0)]] = True
        successor.entry_of[still] = renumbered.take(entries)

    def worth_keeping(self, flats: Integers, areas: Integers) -> Integers:
        """The flat colours to keep exact: all while there is room, then the distinct or large."""
        if self._room() > _LAST_ENTRIES:
            return flats
        is_far = self._nearest(_channels(flats))[1] > _NEAR
        return flats[is_far | (areas > _SMALL_SHARE * self._pixels)]

    def keep_exact(self, flats: Integers) -> bool:
        """Gives each flat colour an entry of its own. Returns False if they do not fit."""
        entries, channels = self.look_up(flats), _channels(flats)
        missing = np.flatnonzero((entries == 0) | (self._distances(channels, entries) > 0))
        if self.size + len(missing) > self._capacity:
            return False
        for at in missing:
            self.entry_of[flats[at]] = entries[at] = self._append(channels[at])
        self._is_flat[entries] = True
        return True

    def forget_bands(self, steps: Integers) -> bool:
        """Unmaps the gradient steps whose entries would show as bands, and says if there were any.

        A colour that was first met in an edge may need a nearer entry as a step.
        """
        entries = self.look_up(steps)
        bands = steps[(entries > 0) & (self._distances(_channels(steps), entries) > _BAND)]
        self.entry_of[bands] = 0
        return len(bands) > 0

    def admit(self, new: _NewColours) -> int:
        """Finds entries for new colours, and returns the total error of their pixels."""
        self._pixels_of_steps += int(new.counts @ new.is_step)
        first_new, sample = self.size, _sample(new)
        nearest, distance = self._grow(sample)
        if self.size > first_new:
            self._settle(first_new, sample)
        if self.size > first_new or sample is not new:
            nearest, distance = self._nearest(_channels(new.colours))
        self.entry_of[new.colours] = nearest
        return int(distance @ new.counts)

    def observe(self, colours: Integers, entries: Entries) -> int:
        """Notes a sample of a frame's pixels for `final_table`, and returns their total error."""
        channels = _channels(colours)
        self._observed += _totals(channels, entries, None)
        return int(self._distances(channels, entries).sum())

    def _grow(self, new: _NewColours) -> tuple[Integers, Integers]:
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

    def _settle(self, first_new: int, new: _NewColours) -> None:
        """Moves each new entry to the mean of its colours, which is safe until it is shown."""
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


def _colour_lookup_table() -> NDArray[np.uint8]:
    """A zeroed byte for every 24-bit colour."""
    # Mapped, so that only the pages in use are ever cleared.
    return np.frombuffer(mmap.mmap(-1, 1 << 24, access=mmap.ACCESS_COPY), dtype=np.uint8)


def _channels(colours: Integers) -> Channels:
    return colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)


def _squared_lengths(offsets: Channels) -> Integers:
    lengths: Integers = np.einsum("ij,ij->i", offsets, offsets).astype(np.int64)
    return lengths


def _sample(new: _NewColours) -> _NewColours:
    """A sample of many new colours, evenly spaced among their pixels and weighted to match."""
    if len(new.colours) <= _MOST_SAMPLED:
        return new
    ends = new.counts.cumsum()
    step = ends[-1] // _MOST_SAMPLED
    hits = np.diff(ends // step, prepend=0)
    some = np.flatnonzero(hits)
    return _NewColours(new.colours[some], hits[some] * step, new.hidden[some], new.is_step[some])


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


def _colours_at(frame: Packed, places: Integers) -> Integers:
    return (frame.take(places, mode="clip") & _RGB_BITS).astype(np.int64)


def _look_up_frame(
    frame: Packed, drawn: Mask, entry_of: Entries, is_classified: Mask, shown: Entries
) -> tuple[Integers, Integers]:
    """Puts the entry of each `drawn` pixel in `shown`, and returns two lists of places.

    The first are of pixels with no entry. The second are the top left of each even 2x2 patch whose
    colour is not yet classified.
    """
    width = frame.shape[1]
    if kernels := compiled("media"):
        unseen, corners = np.empty((2, np.count_nonzero(drawn)), dtype=np.int64)
        pixels = frame.reshape(-1), drawn.reshape(-1).view(np.uint8), shown.reshape(-1)
        tables = entry_of, is_classified.view(np.uint8)
        unseen_count, corner_count = kernels.look_up_frame(*pixels, width, *tables, unseen, corners)
        return unseen[:unseen_count], corners[:corner_count]
    places = np.flatnonzero(drawn)
    colours = _colours_at(frame, places)
    shown.reshape(-1)[places] = entries = entry_of.take(colours, mode="clip")
    corners = places.compress(~is_classified.take(colours, mode="clip"))
    for offset in (1, width, width + 1):
        is_same = frame.take(corners + offset, mode="clip") == frame.take(corners, mode="clip")
        corners = corners.compress(is_same)
    return places.compress(entries == 0), corners


def _commonest(colours: Integers, fewest: float) -> Integers:
    """The colours that occur at least `fewest` times, the commonest first."""
    if len(colours) < fewest:
        return colours[:0]
    colours = np.sort(colours.astype(np.uint32))
    firsts, counts = _runs(colours)
    enough = counts >= fewest
    return colours[firsts[enough][np.argsort(-counts[enough], kind="stable")]].astype(np.int64)


def _runs(values: Packed | Integers) -> tuple[Integers, Integers]:
    """Where each run of one value starts, and its length."""
    ends = np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1], [True])))
    return ends[:-1], ends[1:] - ends[:-1]


def _with_patterns(frame: Packed, even: Integers, unseen: Integers) -> Integers:
    """The `even` places, and the `unseen` ones of colours that are common but in no patch."""
    colours = _colours_at(frame, unseen)
    common = _commonest(colours, frame.size * _PATTERN_SHARE)
    patterns = common[_occurrences(common, _colours_at(frame, even)) < _FEWEST_PATCHES]
    if not len(patterns):
        return even
    return np.concatenate((even, unseen[_occurrences(colours, patterns) > 0]))


def _are_steps(frame: Packed, places: Integers, colours: Integers, candidates: Integers) -> Mask:
    """Whether each candidate is a gradient's step: an even area beside others a shade away."""
    width = frame.shape[1]
    change = _differences(frame, places, (-1, 2, -width, 2 * width))
    is_step = np.zeros(len(candidates), dtype=bool)
    # A gradient may run one way only, as in a shaded stripe.
    for sides in (change[:2], change[2:]):
        side, at = np.nonzero(sides)
        soft = _occurrences(candidates, colours[at[sides[side, at] <= _SHADE]])
        is_step |= soft > _SOFT_BORDER * _occurrences(candidates, colours[at])
    return is_step


def _occurrences(wanted: Integers, colours: Integers) -> Integers:
    colours = np.sort(colours)
    return colours.searchsorted(wanted, "right") - colours.searchsorted(wanted)


def _contrast(frame: Packed, places: Integers) -> NDArray[np.uint8]:
    """For each place, its largest difference from the four pixels beside it."""
    width = frame.shape[1]
    contrast: NDArray[np.uint8] = _differences(frame, places, (-1, 1, -width, width)).max(axis=0)
    return contrast


def _differences(frame: Packed, places: Integers, offsets: tuple[int, ...]) -> NDArray[np.uint8]:
    """A row for each offset, of how much the pixel that far from each place differs from it."""
    steps = np.array(offsets)[:, None]
    found = np.empty((len(offsets), len(places)), dtype=np.uint8)
    for start in range(0, len(places), _AT_ONCE):
        part = places[start : start + _AT_ONCE]
        beside = frame.take(part + steps, mode="clip")[..., None].view(np.uint8)
        own = np.broadcast_to(frame.take(part)[:, None].view(np.uint8), beside.shape)
        found[:, start : start + _AT_ONCE] = difference(beside, own)
    return found


def _hidden_in_edges(frame: Packed) -> int:
    """The error that a sharp edge in this frame may have without being seen."""
    rows = frame[::13].reshape(-1, 1).view(np.uint8)
    share = np.count_nonzero(difference(rows[1:], rows[:-1]) > _SHARP) / len(rows)
    return int(_HIDDEN_WHEN_BUSY / share) if share > _BUSY_SHARE else _HIDDEN_WHEN_CALM
