"""Turns frames into palette entries, and tells the palette which colours are flat or new."""

import numpy as np
from numpy.typing import NDArray

from verletcli.checks.values import Size
from verletcli.formats.gif_pixels import Packed, colours_at, look_up_frame
from verletcli.formats.palette import Integers, Newcomers, Palette, zero_for_every_colour
from verletcli.images.pixels import Mask, difference

_FEWEST_PATCHES = 3
# A patch is a step of a gradient if this share of its border is with colours a shade away.
_SOFT_BORDER, _SHADE = 0.4, 5
# A colour is flat, whatever its border, if it covers as much of a frame as this many entries do.
_LARGE_AREA = 8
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
    """The life of one palette. `shown` holds the entry that each pixel now shows."""

    def __init__(self, size: Size, capacity: int) -> None:
        self.shown = np.zeros(size[::-1], dtype=np.uint8)
        self.palette = Palette(capacity, self.shown.size)
        self._capacity = capacity
        self._first_error = 0.0
        # For every colour, whether it has been found to be flat or a step.
        self._is_judged = zero_for_every_colour().view(bool)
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
        return self._bears(new_error, _WORST_NEW_ERROR) and self._bears(error, _WORST_ERROR)

    def successor(self, frame: Packed, still: Mask, table: bytes) -> "Quantiser":
        """With a new palette, in which the `still` pixels keep the colours that `table` gave."""
        height, width = self.shown.shape
        heir = Quantiser((width, height), self._capacity)
        colours = colours_at(frame, np.flatnonzero(still))
        self.palette.hand_down(heir.palette, colours, table, _TOLERATED * self._first_error)
        # Judged again, a step would lose its entry to a nearer one.
        heir._is_judged[colours] = heir.palette.look_up(colours) > 0
        return heir

    def _bears(self, error: float, worst: float) -> bool:
        return error <= max(worst * 255 / self._capacity, _TOLERATED * self._first_error)

    def _keep_large_areas(self, frame: Packed, drawn: Mask) -> bool:
        """False if they do not fit."""
        area = frame.size * _LARGE_AREA / self._capacity
        if np.count_nonzero(drawn) < area:
            return True
        step = frame.size // _PIXELS_FOR_AREAS | 1
        places = np.flatnonzero(drawn.reshape(-1)[::step]) * step
        large = _commonest(colours_at(frame, places), area / step)
        self._is_judged[large] = True
        return not len(large) or self.palette.keep_exact(large)

    def _keep_flat_patches(self, frame: Packed, drawn: Mask) -> Integers | None:
        """Shows the colours that have entries. Returns the others' places, or None if full."""
        palette, size = self.palette, self.palette.size
        tables = palette.entry_of, self._is_judged
        unseen, even = look_up_frame(frame, drawn, *tables, self.shown)
        if not self._frames:
            even = _with_patterns(frame, even, unseen)
        colours = colours_at(frame, even)
        candidates = _commonest(colours, _FEWEST_PATCHES)
        if not len(candidates):
            return unseen
        self._is_judged[candidates] = True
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
            return look_up_frame(frame, drawn, *tables, self.shown)[0]
        return unseen

    def _admit(self, frame: Packed, places: Integers) -> float:
        """Shows new colours, and returns the mean error that they give the frame."""
        colours = colours_at(frame, places)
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
        new = Newcomers(distinct, counts, hidden, self._is_judged.take(distinct))
        error = self.palette.admit(new)
        self.shown.put(places, self.palette.look_up(colours))
        return error / frame.size

    def _survey(self, frame: Packed) -> float:
        """Shows the palette a scattering of pixels, others each time. Returns their mean error."""
        step = frame.size // _SURVEYED_PIXELS | 1
        some = slice(self._frames // _SURVEY_EVERY % step, None, step)
        entries = self.shown.reshape(-1)[some]
        is_drawn = entries > 0
        colours = frame.reshape(-1)[some][is_drawn].astype(np.int64)
        return self.palette.observe(colours, entries[is_drawn]) / len(entries)


def _commonest(colours: Integers, fewest: float) -> Integers:
    """Those that come at least `fewest` times, the commonest first."""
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
    colours = colours_at(frame, unseen)
    common = _commonest(colours, frame.size * _PATTERN_SHARE)
    patterns = common[_occurrences(common, colours_at(frame, even)) < _FEWEST_PATCHES]
    if not len(patterns):
        return even
    return np.concatenate((even, unseen[_occurrences(colours, patterns) > 0]))


def _are_steps(frame: Packed, places: Integers, colours: Integers, candidates: Integers) -> Mask:
    """A step of a gradient is as even as a flat colour, but it borders on steps a shade away."""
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
    """The error that a sharp edge may have."""
    rows = frame[::13].reshape(-1, 1).view(np.uint8)
    share = np.count_nonzero(difference(rows[1:], rows[:-1]) > _SHARP) / len(rows)
    return int(_HIDDEN_WHEN_BUSY / share) if share > _BUSY_SHARE else _HIDDEN_WHEN_CALM
