"""Adds single changes up into spells of activity, and tells which of those are motion."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from verletcli.auditing.stills import Still
from verletcli.checks.values import Box
from verletcli.images.pixels import Mask, Pixels, difference, packed, slabs

# "replaced" is new content in an element, and "redrawn" is new pixels with no known cause.
Kind = Literal["moves", "blurs", "fades", "replaced", "redrawn"]

# One jump is a cut, and not motion. It takes this many changes, each soon after the last.
SUSTAINED = 3
_SOON = Fraction(21, 20)
# A clock's digits are replaced every second, while a spinner made of text is much quicker.
_SOON_FOR_CONTENT = Fraction(1, 3)
# As the meter's default threshold.
_VISIBLE = 16
# A spell is pictured again when it shows this many times as well.
_CLEARER = 1.5


class Change(NamedTuple):
    time: Fraction
    kind: Kind
    box: Box
    element: str | None = None
    with_scroll: bool = False
    # How well it can be seen now, in pixels, and a way to take its picture if one is wanted.
    prominence: float = 0
    camera: Callable[[], Still] | None = None


class Spell:
    """The changes of one thing. A pause of over a second ends a burst of them."""

    def __init__(self, first: Change) -> None:
        self.first = self.last = self._opening = first._replace(camera=None)
        self.box, self.bursts, self._count = first.box, 1, 1
        # The first change of the first burst that was sustained.
        self.onset: Change | None = None
        self.still: Still | None = None
        self._pictured_prominence = 0.0
        self._picture(first)

    def add(self, seen: Change) -> None:
        # A camera holds a whole frame, so it is not kept.
        change = seen._replace(camera=None)
        soon = _SOON_FOR_CONTENT if change.kind == "replaced" else _SOON
        if change.time - self.last.time > soon:
            self.bursts, self._count, self._opening = self.bursts + 1, 0, change
        self._count += 1
        if self._count >= SUSTAINED and not self.onset:
            self.onset = self._opening
            # A picture of its first change alone may be from before it could be called motion.
            self._pictured_prominence = 0
        # A fixed element goes down the page with the viewport, which says nothing of its place.
        if not self.onset or change.time - self.onset.time < 2 * _SOON:
            self.box = union(self.box, change.box)
        self.last = change
        self._picture(seen)

    def _picture(self, change: Change) -> None:
        if change.camera and change.prominence > _CLEARER * self._pictured_prominence:
            self.still, self._pictured_prominence = change.camera(), change.prominence


class Spells:
    """A spell for each element and kind of change."""

    def __init__(self) -> None:
        self._spells: dict[tuple[str | None, Kind], Spell] = {}

    def add(self, change: Change) -> None:
        if spell := self._spells.get(key := (change.element, change.kind)):
            spell.add(change)
        else:
            self._spells[key] = Spell(change)

    def __iter__(self) -> Iterator[Spell]:
        return iter(self._spells.values())


def union(first: Box, second: Box) -> Box:
    x, y = min(first.x, second.x), min(first.y, second.y)
    right = max(box.x + box.width for box in (first, second))
    bottom = max(box.y + box.height for box in (first, second))
    return Box(x, y, right - x, bottom - y)


def visibly_changed(before: Pixels, after: Pixels, left_out: list[Box]) -> Mask:
    if before is after or np.array_equal(packed(before), packed(after)):
        return np.zeros(after.shape[:2], dtype=np.bool_)
    changed = np.empty(after.shape[:2], dtype=np.bool_)
    for slab in slabs(after):
        changed[slab] = difference(before[slab], after[slab]) > _VISIBLE
    for x, y, width, height in left_out:
        changed[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = False
    return changed
