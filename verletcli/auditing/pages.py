"""Audits a page, with the preference for reduced motion off and then on."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from io import BytesIO
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from verletcli import limits
from verletcli.auditing import findings
from verletcli.auditing import findings as verdicts
from verletcli.auditing.findings import Finding, Judged, Pictured
from verletcli.auditing.flashes import SCREEN, FlashWatch, Window, middlemost, union
from verletcli.auditing.motion import (
    A_SECOND_AND_MORE,
    LONGEST,
    SUSTAINED,
    Change,
    Kind,
    Spell,
    Spells,
    Stint,
    visibly_changed,
    watching_time,
)
from verletcli.auditing.pictures import BestStill, Candidate, Frame, Still, clearest, showing
from verletcli.browser.tab import PagePlayer, Tab
from verletcli.images.pixels import Pixels, bounds, from_image, packed
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION, AuditScope
from verletcli.pointer.commands import Script, SourceLine, Wait, length, once, played
from verletcli.sources.page import PageSource
from verletcli.values import Box, show

# MERGED auditing.watcher
# Watches a page as its clock runs: from inside for what changes, and in pictures for the rest.


SCRIPTS = [
    Path(__file__).with_name("inside") / f"{name}.js"
    for name in ("looks", "painting", "repeating", "watching")
]

# The steps between pictures while little is changing. They vary, so that nothing keeps time.
_STRIDES = (11, 13, 7, 17)
# How far a shadow or a blur commonly reaches outside an element's box.
_HALO = 24


class Watcher:
    """Tells `on_change` of every change, and `on_picture` of each picture that it takes."""

    def __init__(self, run: PagePlayer, scope: AuditScope, every_picture: bool) -> None:
        self.on_change: Callable[[Change], None] = lambda change: None
        self.on_picture: Callable[[Frame], None] = lambda frame: None
        self.tab, self._run = run.tab, run
        # How far the page is scrolled.
        self.offset = (0, 0)
        self._ignored_boxes = scope.ignored_boxes
        # The ignored selectors that have matched nothing so far.
        self.unmatched = set(scope.ignored_selectors)
        self.is_pictured = scope.is_pictured
        # Changes in several steps can add up to one flash, so less is worth every picture.
        least = min(Window().safe_area, Window.on_screen(*self.tab.size).safe_area) * 2 / 3
        self._worth_a_picture = least if every_picture else 1e99
        wishes = {
            "ignored": scope.ignored_selectors,
            "pauseAbove": self._worth_a_picture,
            "pausesForStills": scope.is_pictured,
            "sustained": SUSTAINED,
        }
        self.tab.ask("startWatching", wishes)
        self._strides, self._due = cycle(_STRIDES), 0
        self._captured: Frame | None = None
        # True for as long as every picture has been of one colour.
        self.is_flat = True
        self._pictured: Frame | None = None
        self._may_differ, self._alert_until = True, Fraction(-1)
        # The boxes in the viewport that are known to have changed since the last picture.
        self._known: list[Box] = []
        self._lately: list[Change] = []

    @property
    def time(self) -> Fraction:
        time: Fraction = self.tab.steps * self.tab.options.dt
        return time

    def hold(self, until: Fraction) -> None:
        """Lets the page run, under its script if that has not ended."""
        tab, last = self.tab, until // self.tab.options.dt
        self._picture()
        while tab.steps < last:
            is_alert = self.time < self._alert_until
            if self._run.player.script_end is None:
                self._run.run_to(tab.steps + 1)
            else:
                tab.run_towards(tab.steps + 1 if is_alert else min(last, self._due))
            is_large = self._take_changes() > self._worth_a_picture
            if is_large or is_alert or tab.steps >= min(self._due, last):
                self._picture()

    def glide(self, to: tuple[float, float], steps: int) -> None:
        for step in range(1, steps + 1):
            self.tab.scroll(to, False, step / steps, step == 1)
            self.tab.run_to(self.tab.steps + 1)
            if self._take_changes() > self._worth_a_picture:
                self._picture()

    def frame(self) -> Frame:
        """The viewport as it is now. Asking for it plays no part in what is found."""
        if not self._captured or self._captured.time != self.time:
            pixels = from_image(Image.open(BytesIO(self.tab.png())))
            self._captured = Frame(pixels, self.time, self.offset)
        return self._captured

    def element_at(self, x: int, y: int) -> tuple[str, Kind | None]:
        """What is at that place in the viewport, and how it is known to be changing."""
        spot = Box(x, y, 1, 1).moved(*self.offset)
        known = [change for change in self._lately if _holds(change.box, spot) and change.element]
        if known:
            least = min(known, key=lambda one: one.box.width * one.box.height)
            return str(least.element), least.kind
        return self.tab.ask("nameAt", x, y), None

    def _take_changes(self) -> int:
        """Returns the area of the viewport that the latest step changed."""
        was_stirred, changes, offset, matched = self.tab.ask("takeChanges")
        self._may_differ |= was_stirred
        self.unmatched -= set(matched)
        self.offset = round(offset[0]), round(offset[1])
        self._lately = [change for change in self._lately if change.time == self._lately[-1].time]
        area, dt = 0, self.tab.options.dt
        for told in changes:
            box, time = _box(told["edges"]), round(told["time"] / 1000 / dt) * dt
            area += _area_within(box, *self.tab.size) * (time == self.time)
            self._known.append(_grown(box, _HALO + math.ceil(told["reach"])))
            self._tell(told, time, box)
        return area

    def _tell(self, told: dict[str, Any], time: Fraction, box: Box) -> None:
        left, top = map(round, told["offset"] or self.offset)
        box, how = box.moved(left, top), (told["isScrolling"], (left, top), told["opacity"])
        change = Change(time, told["kind"], box, told["element"], *how)
        self._lately.append(change)
        if told["kind"] != "unknown" and not any(_holds(out, box) for out in self._ignored_boxes):
            is_due = told["isNew"] or self.tab.steps >= self._due
            if self.is_pictured and time == self.time and is_due:
                change = change._replace(candidate=self._candidate(change))
            # A smooth scroll is made at once here, but a visitor would see it travel.
            for _ in range(SUSTAINED if told.get("isSmooth") else 1):
                self.on_change(change)

    def _candidate(self, change: Change) -> Candidate | None:
        if not _area_within(change.box.moved(-self.offset[0], -self.offset[1]), *self.tab.size):
            return None
        # What has just vanished is more likely to be in the picture before.
        frame = self._pictured if self._pictured and not change.opacity else self.frame()
        return showing(frame, change.box, change.opacity)

    def _picture(self) -> None:
        self._due = self.tab.steps + next(self._strides)
        before = self._pictured
        if before and not (self._may_differ or self.tab.strays):
            self._pictured = Frame(before.pixels, self.time, self.offset)
            self.on_picture(self._pictured)
            return
        self._pictured = now = self.frame()
        self.is_flat = self.is_flat and bool((now.pixels == now.pixels[0, 0]).all())
        if before and before.view == now.view:
            left, top = self.offset
            left_out = self._known + [box.moved(-left, -top) for box in self._ignored_boxes]
            if box := bounds(changed := visibly_changed(before.pixels, now.pixels, left_out)):
                x, y = middlemost(changed[box.region])
                element, place = self.tab.ask("nameAt", box.x + x, box.y + y), box.moved(left, top)
                best = clearest((now, before), changed) if self.is_pictured else None
                self.on_change(
                    Change(self.time, "redrawn", place, element, offset=self.offset, candidate=best)
                )
                if box.width * box.height > self._worth_a_picture:
                    self._alert_until = self.time + 1
        self._known, self._may_differ = [], False
        self.on_picture(now)


def _box(edges: list[float]) -> Box:
    left, top = map(math.floor, edges[:2])
    return Box(left, top, math.ceil(edges[2]) - left, math.ceil(edges[3]) - top)


def _grown(box: Box, margin: int) -> Box:
    return Box(box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin)


def _holds(outer: Box, inner: Box) -> bool:
    return union(outer, inner) == outer


def _area_within(box: Box, width: int, height: int) -> int:
    across = min(box.x + box.width, width) - max(box.x, 0)
    down = min(box.y + box.height, height) - max(box.y, 0)
    return max(across, 0) * max(down, 0)


# MERGED auditing.doubts
# The reasons why a visit to a page may not have shown all that a visitor would see.


# Past this many of one kind, the rest are only counted, so that they cannot crowd findings out.
_MOST_OF_A_KIND = 3
_LONGEST_ITEM = 200


def doubts_about(tab: Tab, is_flat: bool) -> Iterator[str]:
    """`is_flat` is true if every picture was of one colour."""
    for name, is_locked in tab.ask("unscrolled"):
        why = "is locked; close what covers it with --script" if is_locked else "was not tried"
        yield f"there is more in {name}, but its scrolling {why}"
    for stray in sorted(tab.strays):
        yield f"the clock cannot step {tab.redacted(stray)}"
    if missing := _listed(tab, tab.missing):
        yield f"it ran without {missing}, which did not load; is a --root needed?"
    if blocked := _listed(tab, tab.blocked):
        yield f"it ran without {blocked}, which only --allow-network lets through"
    if errors := _listed(tab, tab.errors):
        yield f"its scripts may have stopped early, with {errors}"
    if is_flat and tab.ask("isBlank"):
        yield "it showed nothing at all"


def _listed(tab: Tab, items: Iterable[str]) -> str:
    distinct = sorted({tab.redacted(item)[:_LONGEST_ITEM] for item in items})
    others = len(distinct) - _MOST_OF_A_KIND
    return ", ".join(distinct[:_MOST_OF_A_KIND]) + (f" and {others} more" if others > 0 else "")


# MERGED auditing.unscrolled
# Takes out of a page's pictures the changes that are only its content being scrolled past.


Offset = tuple[int, int]


class Unscrolled:
    def __init__(self) -> None:
        self._latest: tuple[Pixels, Offset, Pixels] | None = None

    def picture(self, pixels: Pixels, offset: Offset) -> Pixels:
        """A pixel keeps its colour unless it changes both on the screen and on the page."""
        held = pixels
        if self._latest:
            before, was_at, held = self._latest
            if before is held and offset == was_at:
                held = pixels
            elif pixels is not before:
                now, then = packed(pixels), packed(before)
                rows, from_rows = _overlap(offset[1] - was_at[1], now.shape[0])
                columns, from_columns = _overlap(offset[0] - was_at[0], now.shape[1])
                changed = np.zeros(now.shape, dtype=np.bool_)
                changed[rows, columns] = now[rows, columns] != then[from_rows, from_columns]
                held = np.where((changed & (now != then))[..., None], pixels, held)
        self._latest = pixels, offset, held
        return held


def _overlap(shift: int, length: int) -> tuple[slice, slice]:
    """Where the part that was already in view is now, and where it was."""
    kept, now, then = max(length - abs(shift), 0), max(-shift, 0), max(shift, 0)
    return slice(now, now + kept), slice(then, then + kept)


# MERGED auditing.tour
# One visit to a page: a wait at the top, and then down to the bottom a screen at a time.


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
            self.timers[findings.unseen(message + advice, self.time)] = has_run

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
            found = findings.of_flashing(episode._replace(box=box), element, is_sure)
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
        self.doubts[findings.unseen(message, self.time)] = still


# MERGED auditing.pages
# Audits a page, with the preference for reduced motion off and then on.


# Many pages turn their transitions on some time after loading, and no visitor acts sooner.
_FIRST_INPUT = Fraction(1)


def audit_page(source: PageSource, scope: AuditScope) -> list[Judged]:
    source.options = source.options.changed(size=source.options.size or SCREEN)
    source.script = _after_start_up(once(source.script))
    untouched_from = source.script_end
    duration = watching_time(scope.duration, untouched_from, source.duration)
    source.check_time(duration)
    with source.browsing() as visit:
        # These need Playwright, which `browsing` has now found.

        def toured(is_reduced: bool) -> Tour:
            options = source.options.changed(reduced_motion=is_reduced)
            flashes, endless = FLASHES in scope.only, ENDLESS in scope.only and not is_reduced
            run = visit(options, source.script, SCRIPTS)
            tour = Tour(Watcher(run, scope, every_picture=flashes), flashes, endless)
            tour.make(untouched_from, duration)
            return tour

        usual = toured(is_reduced=False)
        source.unmatched = frozenset(usual.unmatched)
        judged = [_endless(usual, duration if duration <= untouched_from + LONGEST else None)]
        if {FLASHES, REDUCED_MOTION} & set(scope.only):
            # A reset that shortens every animation turns a slow pulse into a strobe.
            reduced = toured(is_reduced=True)
            source.unmatched &= reduced.unmatched
            flashes = verdicts.worse(
                _flashes(usual, duration), _flashes(reduced, duration), verdicts.WHEN_REDUCED
            )
            motion = verdicts.reduced_motion(reduced.spells, usual.spells, _doubts(reduced))
            judged = [flashes, *judged, reduced.completed(motion)]
    return judged


def _after_start_up(script: Script) -> Script:
    waits = takewhile(lambda command: isinstance(command, Wait), played(script))
    delay = _FIRST_INPUT - length(tuple(waits))
    return (Wait(SourceLine("", 0, ""), delay), *script) if script and delay > 0 else script


def _doubts(tour: "Tour") -> Pictured:
    """What a timer does has been seen, unless it has yet to run."""
    return {**tour.doubts, **{timer: None for timer, has_run in tour.timers.items() if not has_run}}


def _flashes(tour: "Tour", duration: Fraction) -> Judged:
    findings = {**tour.flashes, **_doubts(tour)}
    return tour.completed(verdicts.flashes(findings, tour.time, duration < 1))


def _endless(tour: "Tour", cut_short_at: Fraction | None) -> Judged:
    # With a repeating timer behind it, one replacement is the first of many.
    spells = [*tour.endless, *(tour.replaced if tour.timers else ())]
    # The timer is likely to be the cause of what was found, and not worth a second mention.
    doubts = _doubts(tour) if spells else {**tour.doubts, **dict.fromkeys(tour.timers)}
    return tour.completed(verdicts.endless(spells, doubts, cut_short_at=cut_short_at))
