"""Watches a page as its clock runs: from inside for what changes, and in pictures for the rest."""

import math
from collections.abc import Callable
from fractions import Fraction
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any

from PIL import Image

from verletcli.auditing.area import Window, middlemost, union
from verletcli.auditing.changes import SUSTAINED, Change, Kind, visibly_changed
from verletcli.auditing.stills import Candidate, Frame, clearest, showing
from verletcli.checks.values import Box
from verletcli.images.pixels import bounds, from_image
from verletcli.options.audit import Scope
from verletcli.sources.page.playing import Playing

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

    def __init__(self, run: Playing, scope: Scope, every_picture: bool) -> None:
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
