"""The audit scrolls through a page twice, with the preference for reduced motion off and then on.

It waits at the top for `--duration`. A script is always played to its end, and its first input
comes no sooner than 1 s after loading. The audit then goes down a screen at a time and waits 1.2 s
at each, or 5.5 s where something new has started moving.

The injected scripts report which elements change in each step, whether or not they are in view.
Screenshots show the flashes, and any changes that the scripts cannot see. One is taken at every
step in which enough changes to make a flash, and about five times a second otherwise.

While the page scrolls, a pixel counts towards a flash only if it changes both on the screen and on
the page, so stripes that scroll past are not flashing. Flashing that may come from a layer sliding
with the scroll is for review, since its rate depends on the visitor.

What a pass may have missed is reported as a coverage gap, which puts every check up for review.

Reference: How a page is audited
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from io import BytesIO
from itertools import cycle, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from verletcli import limits
from verletcli.auditing import findings
from verletcli.auditing.findings import MOST_FINDINGS, CheckResult, Finding, PicturedFindings
from verletcli.auditing.flashes import SCREEN, FlashDetector, Window, pixel_nearest_centre, union
from verletcli.auditing.motion import (
    FLASH_WATCH_TIME,
    GRACE_PERIOD,
    SUSTAINED,
    Activity,
    ActivityLog,
    Change,
    ChangeKind,
    IdlePeriod,
    visibly_changed,
    watching_time,
)
from verletcli.auditing.pictures import BestStill, Candidate, Frame, Still, clearest, showing
from verletcli.browser.tab import PagePlayer, Tab
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, bounds, from_image, packed
from verletcli.options.audit import ENDLESS, FLASHES, REDUCED_MOTION, AuditScope
from verletcli.pointer.commands import Script, SourceLine, Wait, length, once, played
from verletcli.sources.page import PageSource, listing
from verletcli.values import Box, show

_SCRIPTS = [
    Path(__file__).with_name("scripts") / f"{name}.js"
    for name in ("styles", "painting", "repeating_timers", "changes")
]

# The steps between pictures while little is changing. They vary, so that nothing keeps time.
_STRIDES = (11, 13, 7, 17)
# How far a shadow or a blur commonly reaches outside an element's box.
_HALO = 24

# Past this many of one kind, the rest are only counted, so that they cannot crowd findings out.
_MOST_OF_A_KIND = 3

_Offset = tuple[int, int]

_SCROLL_STEPS = 12
# Screens overlap by half of the window that flashes are measured in.
_OVERLAP = 128

# Many pages turn their transitions on some time after loading, and no visitor acts sooner.
_FIRST_INPUT = Fraction(1)


def audit_page(source: PageSource, scope: AuditScope) -> list[CheckResult]:
    source.options = source.options.changed(size=source.options.size or SCREEN)
    source.script = _after_start_up(once(source.script))
    untouched_from = source.script_end
    duration = watching_time(scope.duration, untouched_from, source.duration)
    source.check_time(duration)
    with source.browsing() as visit:

        def watched(is_reduced: bool, every_picture: bool = False) -> _PageWatcher:
            options = source.options.changed(reduced_motion=is_reduced)
            return _PageWatcher(visit(options, source.script, _SCRIPTS), scope, every_picture)

        def scrolled_through(is_reduced: bool) -> _ScrollPass:
            flashes, endless = FLASHES in scope.only, ENDLESS in scope.only and not is_reduced
            scroll_pass = _ScrollPass(watched(is_reduced, flashes), flashes, endless)
            scroll_pass.run(untouched_from, duration)
            if scope.is_pictured and (REDUCED_MOTION if is_reduced else ENDLESS) in scope.only:
                found = scroll_pass.activities.motions() if is_reduced else scroll_pass.ongoing()
                # That visit may outlast the run, and what goes wrong past the run does not count.
                with suppress(VerletError):
                    _picture_hidden(found, partial(watched, is_reduced), untouched_from)
            return scroll_pass

        usual = scrolled_through(is_reduced=False)
        source.unmatched = frozenset(usual.unmatched)
        results = [_endless(usual, duration if duration <= untouched_from + GRACE_PERIOD else None)]
        if {FLASHES, REDUCED_MOTION} & set(scope.only):
            # A reset that shortens every animation turns a slow pulse into a strobe.
            reduced = scrolled_through(is_reduced=True)
            source.unmatched &= reduced.unmatched
            flashes = findings.worse(
                _flashes(usual, duration), _flashes(reduced, duration), findings.WHEN_REDUCED
            )
            motion = findings.reduced_motion(
                reduced.activities, usual.activities, _gaps_of(reduced)
            )
            results = [flashes, *results, reduced.with_stills(motion)]
    return results


def _picture_hidden(
    activities: Iterable[Activity], revisit: Callable[[], "_PageWatcher"], untouched_from: Fraction
) -> None:
    """Waits for a picture of each element that was hidden whenever it was in view.

    It takes a visit of its own, so that asking for pictures changes nothing that is found.
    """
    hidden = [one for one in activities if not one.best.contrast][:MOST_FINDINGS]
    if not hidden:
        return

    def offer(change: Change) -> None:
        for activity in hidden:
            if activity.first.element == change.element:
                activity.best.offer(change.candidate)

    watcher = revisit()
    watcher.on_change = offer
    watcher.hold(untouched_from)
    for activity in (one for one in hidden if not one.best.contrast):
        x, y, width, height = activity.latest.box
        across, down = watcher.tab.size
        watcher.scroll_to((x + (width - across) / 2, y + (height - down) / 2), 1)
        deadline = watcher.time + max(activity.last.time, 2 * GRACE_PERIOD)
        while not activity.best.contrast and watcher.time < deadline:
            watcher.hold(watcher.time + FLASH_WATCH_TIME)


class _PageWatcher:
    """Steps a page's clock, and passes what it sees to `on_change` and `on_picture`."""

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
        self._large_area = least if every_picture else 1e99
        config = {
            "ignored": scope.ignored_selectors,
            "pauseAbove": self._large_area,
            "pausesForStills": scope.is_pictured,
            "sustained": SUSTAINED,
        }
        self.tab.ask("startWatching", config)
        self._strides, self._due = cycle(_STRIDES), 0
        self._captured: Frame | None = None
        # True for as long as every picture has been of one colour.
        self.is_flat = True
        self._pictured: Frame | None = None
        self._may_differ, self._alert_until = True, Fraction(-1)
        # The boxes in the viewport that are known to have changed since the last picture.
        self._known: list[Box] = []
        self._recent: list[Change] = []

    @property
    def time(self) -> Fraction:
        time: Fraction = self.tab.steps * self.tab.options.dt
        return time

    def hold(self, until: Fraction) -> None:
        """Lets the page run until that time, under its script if that has not ended."""
        tab, last = self.tab, until // self.tab.options.dt
        self._picture()
        while tab.steps < last:
            is_alert = self.time < self._alert_until
            if self._run.player.script_end is None:
                self._run.run_to(tab.steps + 1)
            else:
                tab.run_towards(tab.steps + 1 if is_alert else min(last, self._due))
            is_large = self._take_changes() > self._large_area
            if is_large or is_alert or tab.steps >= min(self._due, last):
                self._picture()

    def scroll_to(self, to: tuple[float, float], steps: int) -> None:
        """Scrolls evenly to a place, over that many steps."""
        for step in range(1, steps + 1):
            self.tab.scroll(to, False, step / steps, step == 1)
            self.tab.run_to(self.tab.steps + 1)
            if self._take_changes() > self._large_area:
                self._picture()

    def frame(self) -> Frame:
        """The viewport as it is now. Asking for it plays no part in what is found."""
        if not self._captured or self._captured.time != self.time:
            pixels = from_image(Image.open(BytesIO(self.tab.png())))
            self._captured = Frame(pixels, self.time, self.offset)
        return self._captured

    def element_at(self, x: int, y: int) -> tuple[str, ChangeKind | None]:
        """What is at that place in the viewport, and how it is known to be changing."""
        spot = Box(x, y, 1, 1).moved(*self.offset)
        known = [change for change in self._recent if _holds(change.box, spot) and change.element]
        if known:
            least = min(known, key=lambda one: one.box.width * one.box.height)
            return str(least.element), least.kind
        return self.tab.ask("nameAt", x, y), None

    def _take_changes(self) -> int:
        """Reports the changes since the last call, and returns their area in the viewport now."""
        was_dirty, changes, offset, matched = self.tab.ask("takeChanges")
        self._may_differ |= was_dirty
        self.unmatched -= set(matched)
        self.offset = round(offset[0]), round(offset[1])
        self._recent = [change for change in self._recent if change.time == self._recent[-1].time]
        area, dt = 0, self.tab.options.dt
        for reported in changes:
            box, time = _box(reported["edges"]), round(reported["time"] / 1000 / dt) * dt
            area += _area_within(box, *self.tab.size) * (time == self.time)
            self._known.append(_grown(box, _HALO + math.ceil(reported["reach"])))
            self._report_change(reported, time, box)
        return area

    def _report_change(self, reported: dict[str, Any], time: Fraction, box: Box) -> None:
        left, top = map(round, reported["offset"] or self.offset)
        box, how = box.moved(left, top), (reported["isScrolling"], (left, top), reported["opacity"])
        change = Change(time, reported["kind"], box, reported["element"], *how)
        self._recent.append(change)
        if reported["kind"] != "unknown" and not any(
            _holds(out, box) for out in self._ignored_boxes
        ):
            is_due = reported["isNew"] or self.tab.steps >= self._due
            if self.is_pictured and time == self.time and is_due:
                change = change._replace(candidate=self._candidate(change))
            # A smooth scroll is made at once here, but a visitor would see it travel.
            for _ in range(SUSTAINED if reported.get("isSmooth") else 1):
                self.on_change(change)

    def _candidate(self, change: Change) -> Candidate | None:
        if not _area_within(change.box.moved(-self.offset[0], -self.offset[1]), *self.tab.size):
            return None
        # What has just vanished is more likely to be in the picture before.
        frame = self._pictured if self._pictured and not change.opacity else self.frame()
        return showing(frame, change.box, change.opacity)

    def _picture(self) -> None:
        """Takes a screenshot if one may differ, and reports changes that the scripts missed."""
        self._due = self.tab.steps + next(self._strides)
        before = self._pictured
        if before and not (self._may_differ or self.tab.unclocked):
            self._pictured = Frame(before.pixels, self.time, self.offset)
            self.on_picture(self._pictured)
            return
        self._pictured = now = self.frame()
        self.is_flat = self.is_flat and bool((now.pixels == now.pixels[0, 0]).all())
        if before and before.view == now.view:
            left, top = self.offset
            left_out = self._known + [box.moved(-left, -top) for box in self._ignored_boxes]
            if box := bounds(changed := visibly_changed(before.pixels, now.pixels, left_out)):
                x, y = pixel_nearest_centre(changed[box.region])
                element, place = self.tab.ask("nameAt", box.x + x, box.y + y), box.moved(left, top)
                best = clearest((now, before), changed) if self.is_pictured else None
                self.on_change(
                    Change(self.time, "redrawn", place, element, offset=self.offset, candidate=best)
                )
                if box.width * box.height > self._large_area:
                    self._alert_until = self.time + 1
        self._known, self._may_differ = [], False
        self.on_picture(now)


class _FlashOrigin(NamedTuple):
    """The element behind an episode of flashing."""

    element: str
    # How far the page was scrolled.
    offset: _Offset
    is_sure: bool
    best: BestStill


class _ScrollPass:
    """One visit to a page: a wait at the top, and then down to the bottom a screen at a time."""

    def __init__(self, watcher: _PageWatcher, for_flashes: bool, for_endless: bool) -> None:
        self.activities = ActivityLog()
        self.endless: list[Activity] = []
        # Content that was replaced while nobody touched the page, if only once.
        self.replaced: list[Activity] = []
        # A finding for each thing that the pass could not see.
        self.coverage_gaps: dict[Finding, Still | None] = {}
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
        self._idle: IdlePeriod | None = None
        self._detector, self._compensator = FlashDetector(), _ScrollCompensator()
        self._origins: list[_FlashOrigin] = []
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

    def run(self, untouched_from: Fraction, duration: Fraction) -> None:
        watcher, height = self._watcher, self._watcher.tab.size[1]
        self._wait_at_stop(untouched_from, duration, is_first=True)
        left, reached, room = watcher.tab.ask("scrollRoom")
        stride, stops = max(height - _OVERLAP, height // 2), 0
        # A script may have left it part of the way down.
        target = 0 if reached else stride
        while room and (target < room + stride) and stops < limits.AUDITED_SCREENS:
            watcher.scroll_to((left, min(target, room)), _SCROLL_STEPS)
            self._collect_flashes()
            self._wait_at_stop(self.time, self.time + FLASH_WATCH_TIME, is_first=False)
            _, reached, room = watcher.tab.ask("scrollRoom")
            target, stops = target + stride, stops + 1
        # What turns or grows at the foot of a page makes its length waver.
        if room - reached > _OVERLAP:
            unreached = f"the page below {round(reached) + height} px was not reached"
            self._add_gap(unreached, self._stills[-1] if self._stills else None)
        for gap in _coverage_gaps_in(watcher.tab, watcher.is_flat):
            self._add_gap(gap)
        for delay, has_run in watcher.tab.ask("repeatingTimers"):
            message = f"a timer that repeats every {show(delay / 1000)} s is still due"
            advice = "" if has_run else ", and has not run yet; try a longer --duration"
            self.timers[findings.coverage_gap(message + advice, self.time)] = has_run

    def ongoing(self) -> list[Activity]:
        """The activities that go on by themselves for too long."""
        # With a repeating timer behind it, one replacement is the first of many.
        return [*self.endless, *(self.replaced if self.timers else ())]

    def with_stills(self, result: CheckResult) -> CheckResult:
        """Gives each finding with no picture that of the stop nearest to its place."""
        stills = {found: own or self._nearest_still(found) for found, own in result.stills.items()}
        return result._replace(stills=stills)

    def _nearest_still(self, finding: Finding) -> Still | None:
        middle = finding.box[1] + finding.box[3] / 2 if finding.box else 0
        return min(
            self._stills,
            key=lambda one: abs(one.view.y + one.view.height / 2 - middle),
            default=None,
        )

    def _wait_at_stop(self, start: Fraction, end: Fraction, is_first: bool) -> None:
        watcher, self._idle = self._watcher, IdlePeriod(start)
        if watcher.is_pictured and not is_first:
            self._picture_newly_visible()
        watcher.hold(end)
        if self._for_endless and not is_first and self._idle.is_going_at(self.time):
            watcher.hold(start + GRACE_PERIOD + Fraction(1, 2))
        self.endless += self._idle.endless(self.time if is_first or self._for_endless else None)
        self.replaced += [
            activity for activity in self._idle.activities if activity.first.kind == "replaced"
        ]
        self._idle = None
        if watcher.is_pictured:
            self._stills.append(watcher.frame().still)
        self._collect_flashes()

    def _picture_newly_visible(self) -> None:
        """Pictures what changed out of view, and has now been scrolled into it."""
        for activity in (*self.activities, *self.endless, *self.replaced):
            box, opacity = activity.latest.box, activity.latest.opacity
            if not activity.best.contrast and opacity:
                activity.best.offer(showing(self._watcher.frame(), box, opacity))

    def _on_change(self, change: Change) -> None:
        self.activities.add(change)
        known = [activity for activity in self.endless if activity.first.element == change.element]
        for activity in known:
            activity.cover(change)
        if self._idle and not known:
            self._idle.add(change)

    def _on_picture(self, frame: Frame) -> None:
        watcher = self._watcher
        if watcher.offset != self._offset:
            self._offset, self._scrolled_at = watcher.offset, self.time
        before, self._latest = self._latest or frame, frame
        unscrolled = self._compensator.picture(frame.pixels, self._offset)
        under_way = self._detector.add(self.time, unscrolled)
        for episode in self._detector.episodes[len(self._origins) :]:
            element, kind = watcher.element_at(*episode.spot)
            # What runs in real time seems faster or slower than it is, and a layer that slides
            # past with the scroll does so at whatever speed the visitor chooses.
            is_timed = bool(kind) or not watcher.tab.unclocked
            may_slide = self._scrolled_at > episode.start and kind != "fades"
            is_sure = is_timed and not may_slide
            self._origins.append(_FlashOrigin(element, self._offset, is_sure, BestStill()))
        if watcher.is_pictured:
            for index, flashing in under_way.items():
                self._origins[index].best.offer(clearest((frame, before), flashing))

    def _collect_flashes(self) -> None:
        for episode, origin in zip(self._detector.episodes, self._origins, strict=True):
            element, offset, is_sure, best = origin
            box = episode.box.moved(*offset)
            found = findings.flash_finding(episode._replace(box=box), element, is_sure)
            known, still = self._flashes.get(element, (None, None))
            if not known or (found.status, known.status) == ("fail", "review"):
                self._flashes[element] = found, best.still and best.still.scrolled_to(offset)
                self._flashed_in[element] = episode.box
            # A tall element is seen a screen at a time, while a fixed one keeps its place.
            elif known.box and episode.box != self._flashed_in[element]:
                x, y, width, height = union(Box(*known.box), box)
                self._flashes[element] = replace(known, box=(x, y, width, height)), still
        self._detector, self._compensator, self._origins = FlashDetector(), _ScrollCompensator(), []

    def _add_gap(self, message: str, still: Still | None = None) -> None:
        self.coverage_gaps[findings.coverage_gap(message, self.time)] = still


class _ScrollCompensator:
    """Removes from a page's pictures the changes that are only its content scrolling past."""

    def __init__(self) -> None:
        self._latest: tuple[Pixels, _Offset, Pixels] | None = None

    def picture(self, pixels: Pixels, offset: _Offset) -> Pixels:
        """The picture in which a pixel changes only if it does both on screen and on the page."""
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


def _coverage_gaps_in(tab: Tab, is_flat: bool) -> Iterator[str]:
    """The reasons why a visit may not have shown all that a visitor would see.

    `is_flat` is true if every picture was of one colour.
    """
    for name, is_locked in tab.ask("unscrolled"):
        why = "is locked; close what covers it with --script" if is_locked else "was not tried"
        yield f"there is more in {name}, but its scrolling {why}"
    for what in sorted(tab.unclocked):
        yield f"the clock cannot step {tab.redacted(what)}"
    if missing := _listed(tab, tab.missing):
        yield f"it ran without {missing}, which did not load; is a --root needed?"
    if blocked := _listed(tab, tab.blocked):
        yield f"it ran without {blocked}, which only --allow-network lets through"
    if errors := _listed(tab, tab.errors):
        yield f"its scripts may have stopped early, with {errors}"
    if is_flat and tab.ask("isBlank"):
        yield "it showed nothing at all"


def _listed(tab: Tab, items: Iterable[str]) -> str:
    return listing(map(tab.redacted, items), _MOST_OF_A_KIND)


def _gaps_of(scroll_pass: _ScrollPass) -> PicturedFindings:
    """A pass's coverage gaps, with the repeating timers that have not run yet."""
    return {
        **scroll_pass.coverage_gaps,
        **{timer: None for timer, has_run in scroll_pass.timers.items() if not has_run},
    }


def _flashes(scroll_pass: _ScrollPass, duration: Fraction) -> CheckResult:
    found = {**scroll_pass.flashes, **_gaps_of(scroll_pass)}
    return scroll_pass.with_stills(findings.flashes(found, scroll_pass.time, duration < 1))


def _endless(scroll_pass: _ScrollPass, cut_short_at: Fraction | None) -> CheckResult:
    activities = scroll_pass.ongoing()
    # The timer is likely to be the cause of what was found, and not worth a second mention.
    coverage_gaps = (
        _gaps_of(scroll_pass)
        if activities
        else {**scroll_pass.coverage_gaps, **dict.fromkeys(scroll_pass.timers)}
    )
    return scroll_pass.with_stills(
        findings.endless(activities, coverage_gaps, cut_short_at=cut_short_at)
    )


def _after_start_up(script: Script) -> Script:
    """Delays a script, so that its first input comes no sooner than a visitor's would."""
    waits = takewhile(lambda command: isinstance(command, Wait), played(script))
    delay = _FIRST_INPUT - length(tuple(waits))
    return (Wait(SourceLine("", 0, ""), delay), *script) if script and delay > 0 else script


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
