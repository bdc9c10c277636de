"""One visit to a page: a wait at the top, and then down to the bottom a screen at a time."""

from fractions import Fraction
from typing import NamedTuple

from verletcli.auditing import verdicts
from verletcli.auditing.changes import Change, Spell, Spells
from verletcli.auditing.endless import A_SECOND_AND_MORE, LONGEST, Stint
from verletcli.auditing.findings import Finding
from verletcli.auditing.flashes import FlashWatch
from verletcli.auditing.unscrolled import Offset, Unscrolled
from verletcli.auditing.verdicts import Still
from verletcli.auditing.watcher import Watcher
from verletcli.checks import limits
from verletcli.images.pixels import Pixels

_GLIDE_STEPS = 12
# Screens overlap by half of the window that flashes are measured in.
_OVERLAP = 128


class _Culprit(NamedTuple):
    element: str
    # How far the page was scrolled.
    offset: Offset
    is_sure: bool


class Tour:
    def __init__(self, watcher: Watcher, for_flashes: bool, for_endless: bool) -> None:
        self.spells = Spells()
        self.endless: list[Spell] = []
        # The worst finding of each element.
        self.flashes: dict[str, Finding] = {}
        # What it could not see.
        self.doubts: list[Finding] = []
        self._watcher, self._for_endless = watcher, for_endless
        self._stills: list[Still] = []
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

    def make(self, untouched_from: Fraction, duration: Fraction) -> None:
        watcher, height = self._watcher, self._watcher.tab.size[1]
        self._stop(untouched_from, duration)
        left, reached, room = watcher.tab.ask("scrollRoom")
        stride, stops = max(height - _OVERLAP, height // 2), 0
        # A script may have left it part of the way down.
        target = 0 if reached else stride
        while room and (target < room + stride) and stops < limits.AUDITED_SCREENS:
            watcher.glide((left, min(target, room)), _GLIDE_STEPS)
            self._close_flashing()
            self._stop(self.time, self.time + A_SECOND_AND_MORE)
            _, reached, room = watcher.tab.ask("scrollRoom")
            target, stops = target + stride, stops + 1
        # What turns or grows at the foot of a page makes its length waver.
        if room - reached > _OVERLAP:
            self._doubt(f"the page below {round(reached) + height} px was not reached")
        for name, is_locked in watcher.tab.ask("unscrolled"):
            why = "is locked; close what covers it with --script" if is_locked else "was not tried"
            self._doubt(f"there is more in {name}, but its scrolling {why}")
        for stray in sorted(watcher.tab.strays):
            self._doubt(f"the clock cannot step {watcher.tab.redacted(stray)}")
        watcher.finish()

    def still_of(self, finding: Finding) -> Still | None:
        if not finding.box:
            return None
        middle = finding.box[1] + finding.box[3] / 2
        return min(self._stills, key=lambda one: abs(one.view.y + one.view.height / 2 - middle))

    def _stop(self, start: Fraction, end: Fraction) -> None:
        watcher, self._stint = self._watcher, Stint(start)
        is_first = not self._stills
        watcher.hold(end)
        if self._for_endless and not is_first and self._stint.is_going_at(self.time):
            watcher.hold(start + LONGEST + Fraction(1, 2))
        self.endless += self._stint.endless(self.time if is_first or self._for_endless else None)
        self._stint = None
        self._stills.append(watcher.still())
        self._close_flashing()

    def _on_change(self, change: Change) -> None:
        self.spells.add(change)
        is_known = any(spell.first.element == change.element for spell in self.endless)
        if self._stint and not is_known:
            self._stint.add(change)

    def _on_picture(self, pixels: Pixels) -> None:
        watcher = self._watcher
        if watcher.offset != self._offset:
            self._offset, self._scrolled_at = watcher.offset, self.time
        self._flashing.add(self.time, self._unscrolled.picture(pixels, self._offset))
        for episode in self._flashing.episodes[len(self._culprits) :]:
            element, kind = watcher.element_at(*episode.spot)
            # What runs in real time seems faster or slower than it is, and a layer that slides
            # past with the scroll does so at whatever speed the visitor chooses.
            is_timed = bool(kind) or not watcher.tab.strays
            may_slide = self._scrolled_at > episode.start and kind != "fades"
            self._culprits.append(_Culprit(element, self._offset, is_timed and not may_slide))

    def _close_flashing(self) -> None:
        for episode, culprit in zip(self._flashing.episodes, self._culprits, strict=True):
            element, offset, is_sure = culprit
            known = self.flashes.get(element)
            if not known or (is_sure and known.status != "fail"):
                placed = episode._replace(box=episode.box.moved(*offset))
                self.flashes[element] = verdicts.of_flashing(placed, element, is_sure)
        self._flashing, self._unscrolled, self._culprits = FlashWatch(), Unscrolled(), []

    def _doubt(self, message: str) -> None:
        self.doubts.append(verdicts.unseen(message, self.time))
