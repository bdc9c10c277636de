"""One visit to a page: a wait at the top, and then down to the bottom a screen at a time."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from verletcli.auditing import verdicts
from verletcli.auditing.area import union
from verletcli.auditing.changes import Change, Spell, Spells
from verletcli.auditing.doubts import doubts_about
from verletcli.auditing.endless import A_SECOND_AND_MORE, LONGEST, Stint
from verletcli.auditing.findings import Finding
from verletcli.auditing.flashes import FlashWatch
from verletcli.auditing.stills import BestStill, Frame, Still, clearest, showing
from verletcli.auditing.unscrolled import Offset, Unscrolled
from verletcli.auditing.verdicts import Judged
from verletcli.auditing.watcher import Watcher
from verletcli.checks import limits
from verletcli.checks.values import Box, show

_GLIDE_STEPS = 12
# Screens overlap by half of the window that flashes are measured in.
_OVERLAP = 128


class _Culprit(NamedTuple):
    element: str
    # How far the page was scrolled.
    offset: Offset
    is_sure: bool
    best: BestStill


class Tour:
    def __init__(self, watcher: Watcher, for_flashes: bool, for_endless: bool) -> None:
        self.spells = Spells()
        self.endless: list[Spell] = []
        # Content that was replaced while nobody touched the page, if only once.
        self.replaced: list[Spell] = []
        # What it could not see.
        self.doubts: dict[Finding, Still | None] = {}
        # The repeating timers that were still due at the end, and whether each had run by then.
        self.timers: dict[Finding, bool] = {}
        # The worst finding of each element.
        self._flashes: dict[str, tuple[Finding, Still | None]] = {}
        # Where in the viewport each element first flashed.
        self._flashed_in: dict[str, Box] = {}
        self._watcher, self._for_endless = watcher, for_endless
        # The page as it was at the end of each stop.
        self._stills: list[Still] = []
        self._latest: Frame | None = None
        self._stint: Stint | None = None
        self._flashing, self._unscrolled = FlashWatch(), Unscrolled()
        self._culprits: list[_Culprit] = []
        self._offset, self._scrolled_at = (0, 0), Fraction(-1)
        watcher.on_change = self._on_change
        if for_flashes:
            watcher.on_picture = self._on_picture

    @property
    def time(self) -> Fraction:
        return self._watcher.time

    @property
    def flashes(self) -> dict[Finding, Still | None]:
        return dict(self._flashes.values())

    @property
    def unmatched(self) -> set[str]:
        return self._watcher.unmatched

    def make(self, untouched_from: Fraction, duration: Fraction) -> None:
        watcher, height = self._watcher, self._watcher.tab.size[1]
        self._stop(untouched_from, duration, is_first=True)
        left, reached, room = watcher.tab.ask("scrollRoom")
        stride, stops = max(height - _OVERLAP, height // 2), 0
        # A script may have left it part of the way down.
        target = 0 if reached else stride
        while room and (target < room + stride) and stops < limits.AUDITED_SCREENS:
            watcher.glide((left, min(target, room)), _GLIDE_STEPS)
            self._close_flashing()
            self._stop(self.time, self.time + A_SECOND_AND_MORE, is_first=False)
            _, reached, room = watcher.tab.ask("scrollRoom")
            target, stops = target + stride, stops + 1
        # What turns or grows at the foot of a page makes its length waver.
        if room - reached > _OVERLAP:
            unreached = f"the page below {round(reached) + height} px was not reached"
            self._doubt(unreached, self._stills[-1] if self._stills else None)
        for doubt in doubts_about(watcher.tab, watcher.is_flat):
            self._doubt(doubt)
        for delay, has_run in watcher.tab.ask("repeatingTimers"):
            message = f"a timer that repeats every {show(delay / 1000)} s is still due"
            advice = "" if has_run else ", and has not run yet; try a longer --duration"
            self.timers[verdicts.unseen(message + advice, self.time)] = has_run

    def completed(self, judged: Judged) -> Judged:
        """What happened out of view is pictured at the stop that came nearest to its place."""
        stills = {found: own or self._nearest_still(found) for found, own in judged.stills.items()}
        return judged._replace(stills=stills)

    def _nearest_still(self, finding: Finding) -> Still | None:
        middle = finding.box[1] + finding.box[3] / 2 if finding.box else 0
        return min(
            self._stills,
            key=lambda one: abs(one.view.y + one.view.height / 2 - middle),
            default=None,
        )

    def _stop(self, start: Fraction, end: Fraction, is_first: bool) -> None:
        watcher, self._stint = self._watcher, Stint(start)
        if watcher.is_pictured and not is_first:
            self._picture_the_unseen()
        watcher.hold(end)
        if self._for_endless and not is_first and self._stint.is_going_at(self.time):
            watcher.hold(start + LONGEST + Fraction(1, 2))
        self.endless += self._stint.endless(self.time if is_first or self._for_endless else None)
        self.replaced += [spell for spell in self._stint.spells if spell.first.kind == "replaced"]
        self._stint = None
        if watcher.is_pictured:
            self._stills.append(watcher.frame().still)
        self._close_flashing()

    def _picture_the_unseen(self) -> None:
        """Something that changed out of view may have come into it."""
        for spell in (*self.spells, *self.endless, *self.replaced):
            if not spell.best.contrast and spell.last.opacity:
                spell.best.offer(showing(self._watcher.frame(), spell.last.box, spell.last.opacity))

    def _on_change(self, change: Change) -> None:
        self.spells.add(change)
        known = [spell for spell in self.endless if spell.first.element == change.element]
        for spell in known:
            spell.cover(change)
        if self._stint and not known:
            self._stint.add(change)

    def _on_picture(self, frame: Frame) -> None:
        watcher = self._watcher
        if watcher.offset != self._offset:
            self._offset, self._scrolled_at = watcher.offset, self.time
        before, self._latest = self._latest or frame, frame
        unscrolled = self._unscrolled.picture(frame.pixels, self._offset)
        under_way = self._flashing.add(self.time, unscrolled)
        for episode in self._flashing.episodes[len(self._culprits) :]:
            element, kind = watcher.element_at(*episode.spot)
            # What runs in real time seems faster or slower than it is, and a layer that slides
            # past with the scroll does so at whatever speed the visitor chooses.
            is_timed = bool(kind) or not watcher.tab.strays
            may_slide = self._scrolled_at > episode.start and kind != "fades"
            is_sure = is_timed and not may_slide
            self._culprits.append(_Culprit(element, self._offset, is_sure, BestStill()))
        if watcher.is_pictured:
            for index, flashing in under_way.items():
                self._culprits[index].best.offer(clearest((frame, before), flashing))

    def _close_flashing(self) -> None:
        for episode, culprit in zip(self._flashing.episodes, self._culprits, strict=True):
            element, offset, is_sure, best = culprit
            box = episode.box.moved(*offset)
            found = verdicts.of_flashing(episode._replace(box=box), element, is_sure)
            known, still = self._flashes.get(element, (None, None))
            if not known or (found.status, known.status) == ("fail", "review"):
                self._flashes[element] = found, best.still and best.still.scrolled_to(offset)
                self._flashed_in[element] = episode.box
            # A tall element is seen a screen at a time, while a fixed one keeps its place.
            elif known.box and episode.box != self._flashed_in[element]:
                x, y, width, height = union(Box(*known.box), box)
                self._flashes[element] = replace(known, box=(x, y, width, height)), still
        self._flashing, self._unscrolled, self._culprits = FlashWatch(), Unscrolled(), []

    def _doubt(self, message: str, still: Still | None = None) -> None:
        self.doubts[verdicts.unseen(message, self.time)] = still
