"""The audit groups changes by element, and tells which of them are motion and which are endless.

Motion is three changes or more, each within about a second of the last. On a board the shapes are
compared. On a page, an element moves if its own style or SVG geometry moves it or its contents, as
a changing padding does. Text that is only pushed along by new content has not moved. What paints
nothing, or is hidden or clipped away, is left out, but what merely lies behind something else still
counts. A fixed background counts as sticking.

Motion is endless if it starts by itself and goes on past 5 s, as in WCAG 2.2.2. Blinking and a file
that loops count, and so does a board's demo. With a script, the five seconds start when the script
ends. A `--duration` that does not reach past them cannot pass.

The criterion gives updating content no five seconds. So an element is for review if its content is
replaced twice while nobody touches the page, however soon, or once while a repeating timer is due.

A timer that is still due when the watch ends, and that would go on repeating, is for review even if
nothing has moved. That is an interval, or a timeout that sets itself again, which the audit finds
by running the remaining timeouts. It is allowed if it has changed an element that `--ignore` names.
If it has not run even once, the other two checks are for review as well.

Reference: What the audit counts as motion
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from verletcli.auditing.flashes import union
from verletcli.auditing.pictures import CLEARER_BY, BestStill, Candidate, Still
from verletcli.images.pixels import Mask, Pixels, difference, packed, slabs
from verletcli.values import Box

# "replaced" is new content in an element, and "redrawn" is new pixels with no known cause.
ChangeKind = Literal["moves", "blurs", "fades", "replaced", "redrawn"]

# One jump is a cut, and not motion. It takes this many changes, each soon after the last.
SUSTAINED = 3
_BURST_GAP = Fraction(21, 20)
# A clock's digits are replaced every second, while a spinner made of text is much quicker.
_CONTENT_BURST_GAP = Fraction(1, 3)
# A pixel must differ by more than this, as with the meter's default threshold.
_VISIBLE_DIFFERENCE = 16

# The seconds for which WCAG lets motion go on with no way to pause it.
GRACE_PERIOD = Fraction(5)
# Long enough to count a second's flashes.
FLASH_WATCH_TIME = Fraction(6, 5)
_FRAME = Fraction(1, 10)


class Change(NamedTuple):
    """One change that was seen in one step."""

    time: Fraction
    kind: ChangeKind
    box: Box
    element: str | None = None
    with_scroll: bool = False
    # How far a page was scrolled, and how opaque the change left its element.
    offset: tuple[int, int] = (0, 0)
    opacity: float = 1
    # A frame that it might be pictured in, if pictures are wanted.
    candidate: Candidate | None = None


class Activity:
    """The changes of one kind to one element. A pause of over a second ends a burst of them."""

    def __init__(self, first: Change) -> None:
        self.first = self.last = self._opening = first._replace(candidate=None)
        self.bursts, self._count = 1, 1
        # The first change of the first burst that was sustained.
        self.onset: Change | None = None
        self.best = BestStill()
        # All that it has covered of the page, and of the viewport as that was at first.
        self._on_page = self._in_view = first.box
        # The element's last known place and opacity, which `cover` keeps current.
        self.latest = self.first
        self.cover(first)

    @property
    def box(self) -> Box:
        return self._in_view if self._is_pinned else self._on_page

    @property
    def still(self) -> Still | None:
        still = self.best.still
        return still.scrolled_to(self.first.offset) if still and self._is_pinned else still

    @property
    def _is_pinned(self) -> bool:
        """Whether it is fixed in the viewport, so that its place on the page follows the scroll."""
        view, page = self._in_view, self._on_page
        return view.width * view.height < page.width * page.height

    def add(self, seen: Change) -> None:
        # A candidate holds a whole frame, so it is not kept.
        change = seen._replace(candidate=None)
        longest_gap = _CONTENT_BURST_GAP if change.kind == "replaced" else _BURST_GAP
        if change.time - self.last.time > longest_gap:
            self.bursts, self._count, self._opening = self.bursts + 1, 0, change
        self._count += 1
        if self._count >= SUSTAINED and not self.onset:
            self.onset = self._opening
            # A picture of its first change alone may be from before it could be called motion.
            if seen.candidate and CLEARER_BY * seen.candidate.contrast > self.best.contrast:
                self.best = BestStill()
        self.last = change
        self.cover(seen)

    def cover(self, change: Change) -> None:
        """Takes a change into the activity's box and picture, but not into its times."""
        self.latest = change._replace(candidate=None)
        (left, top), (x, y) = self.first.offset, change.offset
        self._on_page = union(self._on_page, change.box)
        self._in_view = union(self._in_view, change.box.moved(left - x, top - y))
        self.best.offer(change.candidate)


class ActivityLog:
    """An `Activity` for each element and kind of change."""

    def __init__(self) -> None:
        self._spells: dict[tuple[str | None, ChangeKind], Activity] = {}

    def add(self, change: Change) -> None:
        if activity := self._spells.get(key := (change.element, change.kind)):
            activity.add(change)
        else:
            self._spells[key] = Activity(change)

    def motions(self) -> list[Activity]:
        """The activities that were sustained, other than fades."""
        return [activity for activity in self if activity.onset and activity.onset.kind != "fades"]

    def __iter__(self) -> Iterator[Activity]:
        return iter(self._spells.values())


def visibly_changed(before: Pixels, after: Pixels, left_out: list[Box]) -> Mask:
    """The pixels that differ visibly between two frames, outside the boxes that are left out."""
    if before is after or np.array_equal(packed(before), packed(after)):
        return np.zeros(after.shape[:2], dtype=np.bool_)
    changed = np.empty(after.shape[:2], dtype=np.bool_)
    for slab in slabs(after):
        changed[slab] = difference(before[slab], after[slab]) > _VISIBLE_DIFFERENCE
    for x, y, width, height in left_out:
        changed[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = False
    return changed


class IdlePeriod:
    """The changes from `start` on, during a time in which there is no input."""

    def __init__(self, start: Fraction) -> None:
        self.start, self.activities = start, ActivityLog()
        # Slides take turns, so all the changes are judged together.
        self._all: Activity | None = None

    def add(self, change: Change) -> None:
        if change.time > self.start:
            self.activities.add(change)
            counted = change._replace(kind="moves", candidate=None)
            if self._all:
                self._all.add(counted)
            else:
                self._all = Activity(counted)

    def is_going_at(self, time: Fraction) -> bool:
        """Whether sustained motion is still under way at that time."""
        return bool(self._all and self._all.onset and time - self._all.last.time <= 3 * _FRAME)

    def endless(self, cut_off: Fraction | None) -> list[Activity]:
        """The activities that go on too long. `cut_off` is when watching stopped, if early."""
        if not (whole := self._all):
            return []
        limit = self.start + GRACE_PERIOD
        if cut_off is not None and self.is_going_at(cut_off):
            limit = min(limit, cut_off - 4 * _FRAME)
        elif not whole.onset and whole.bursts == 1:
            # One cut, however late, is over at once.
            return [*filter(_is_updating, self.activities)]
        return [
            activity
            for activity in self.activities
            if activity.last.time > limit or _is_updating(activity)
        ]


def _is_updating(activity: Activity) -> bool:
    """Whether content is replaced more than once, for which WCAG gives no five seconds' grace."""
    return activity.first.kind == "replaced" and activity.last.time > activity.first.time


def watching_time(asked: Fraction | None, script_end: Fraction, declared: Fraction) -> Fraction:
    """How long to watch a board or the top of a page, with time to see what a script sets off."""
    if asked:
        return max(asked, script_end and script_end + FLASH_WATCH_TIME)
    return max(2 * GRACE_PERIOD, declared, script_end + GRACE_PERIOD + 1)
