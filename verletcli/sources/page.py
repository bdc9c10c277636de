"""An HTML page or a URL as a source, whose frames are screenshots from a browser."""

import atexit
import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from functools import cached_property
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING
from urllib.parse import quote

import numpy as np
from PIL import Image

from verletcli import limits, values
from verletcli.browser.injection import Injections
from verletcli.browser.journal import JOURNAL_SCRIPTS, Journal, read_journal
from verletcli.browser.network import allowed_hosts, blocking_flags, host_of, is_loopback, serving
from verletcli.drawing.colours import BLACK, CLEAR, WHITE
from verletcli.drawing.guides import guide_shapes, pointer_shapes
from verletcli.drawing.raster import Canvas
from verletcli.errors import VerletError, needs_extra, notice
from verletcli.images.pixels import Pixels, from_image
from verletcli.options.declarations import PAGE
from verletcli.options.source import Options
from verletcli.pointer.commands import Action, Script, Scroll, WaitFor, length, once, written
from verletcli.pointer.player import Pointer
from verletcli.sources.source import Frames, Source, unmatched_error
from verletcli.support.terminal import progress
from verletcli.values import real_path

if TYPE_CHECKING:
    from verletcli.browser.tab import PagePlayer, Tab

_MOST_LISTED, _LONGEST_ITEM = 10, 200
# The side of the square that the pointer is drawn in, in CSS pixels.
_CURSOR_BOX = 64
_GREY = (128, 128, 128, 255)

# Loads the page afresh, given its options, its pointer script, and more JavaScript files to inject.
Visit = Callable[[Options, Script, Sequence[Path]], "PagePlayer"]


class PageSource(Source):
    kind = PAGE

    def __init__(self, name: str, path: Path | None, query: str, options: Options) -> None:
        """With no `path`, the name is a URL."""
        super().__init__(name, options)
        for command in written(self.script):
            if isinstance(command, Action) and command.kind in ("set", "reset"):
                raise command.line.error(f"'{command.kind}' is for boards, and {name} is a page")
        if "padding" in options.given and not options.selector:
            raise VerletError("--padding needs --selector")
        width, height = (round(side * options.scale) for side in options.size or options.field)
        limits.check_size(width, height, "--size times --scale")
        self._injections = Injections(options)
        self._ignored: Sequence[str] = ()
        self._version = ""
        self._visit: Visit | None = None
        self._keeps_journal = False
        # The journal of the latest run that kept one.
        self.journal = Journal([], set())
        self._served: set[Path] = set()
        self._root, self._page = None, ""
        if path:
            path = real_path(path.parent) / path.name
            self._served.add(path)
            self._root = real_path(options.root) if options.root else path.parent
            if not real_path(path).is_relative_to(self._root) or not path.is_relative_to(
                self._root
            ):
                raise VerletError(f"{name} is outside {self._root}; give a --root that holds it")
            self._page = quote(path.relative_to(self._root).as_posix()) + query
        elif options.root:
            raise VerletError(f"--root does not apply to {name}, which is a URL")
        elif not host_of(name):
            raise VerletError(f"{name} is not a valid URL")

    @cached_property
    def script_end(self) -> Fraction:
        """When the script ends. If it waits for an element, the page is run once to find out."""
        if not any(isinstance(command, WaitFor) for command in written(self.script)):
            return length(self.script)
        self.check_time(length(self.script))
        with self.browsing() as visit:
            run = visit(self.options, once(self.script), ())
            while run.player.script_end is None:
                run.run_to(run.steps + 1)
            return run.player.script_end

    def files(self) -> set[Path]:
        return super().files() | self._served | self._injections.files

    def inputs(self) -> dict[str, object]:
        return super().inputs() | self._injections.inputs()

    def tools(self) -> dict[str, str]:
        return {"Chromium": self._version}

    def ignore(self, selectors: Sequence[str]) -> None:
        self._ignored = selectors

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        frames = self._run(times)
        # A run left half read must end while the threads that drive its browser are still alive.
        atexit.register(frames.close)
        try:
            yield from frames
        finally:
            atexit.unregister(frames.close)

    def kept_open(self) -> AbstractContextManager[object]:
        return self.browsing()

    @contextmanager
    def keeping_journal(self) -> Iterator[None]:
        """Each run inside this context leaves its journal in `journal`."""
        self._keeps_journal = True
        try:
            yield
        finally:
            self._keeps_journal = False

    @contextmanager
    def browsing(self) -> Iterator[Visit]:
        """Starts a browser, or shares the one that is open. Each visit replaces the one before."""
        if self._visit:
            yield self._visit
            return
        try:
            from verletcli.browser.chromium import launched
            from verletcli.browser.tab import PagePlayer, Tab
        except ImportError:
            raise needs_extra("page", "Playwright", "playwright") from None
        tabs: list[Tab] = []

        def visit(options: Options, script: Script, more: Sequence[Path]) -> PagePlayer:
            if tabs:
                tabs[-1].close()
            tabs.append(tab := Tab(self.name, driver, options, self._injections))
            tab.load(browser, address, bool(self._root), more)
            return PagePlayer(tab, script)

        with serving(self._root, self._served) as server:
            address = f"http://{server}/{self._page}" if self._root else self.name
            allowed = allowed_hosts(address)
            flags = [] if self.options.allow_network else blocking_flags(server, allowed)
            is_trusted = self.options.no_sandbox or is_loopback(address)
            launch = launched(self.options.browser, flags, needs_sandbox=not is_trusted)
            with launch as (driver, browser, has_sandbox):
                self._version = browser.version
                if not (has_sandbox or self._root or self.options.no_sandbox):
                    notice(f"{self.name} runs without Chromium's sandbox, which cannot start here")
                self._visit = visit
                try:
                    yield visit
                finally:
                    self._visit = None
                    self._warn(tabs)

    def _run(self, times: Sequence[Fraction]) -> Frames:
        options = self.options
        more = JOURNAL_SCRIPTS if self._keeps_journal else ()
        if not options.selector:
            with self.browsing() as visit:
                for png, pointer in self._captures(visit(options, self.script, more), times):
                    yield _frame_of(png, pointer, options)
            return
        # Where an element goes is known only at the end, so the captures wait on disk.
        self.framed_until = max(self.framed_until, times[-1])
        with TemporaryFile() as spool:
            with self.browsing() as visit:
                run = visit(options, self.script, more)
                scrolls = any(isinstance(command, Scroll) for command in written(self.script))
                run.tab.follow(may_scroll=not scrolls)
                for capture in self._captures(run, times):
                    pickle.dump(capture, spool)
                run.run_to(self.framed_until // options.dt)
                box = run.tab.followed_box()
            spool.seek(0)
            for _ in times:
                png, pointer = pickle.load(spool)
                pixels = _frame_of(png, pointer, options)
                yield np.ascontiguousarray(pixels[box.region])

    def _captures(
        self, run: "PagePlayer", times: Sequence[Fraction]
    ) -> Iterator[tuple[bytes, Pointer]]:
        dt = self.options.dt
        for selector in self._ignored:
            run.tab.ask("hide", selector)
        if self._keeps_journal:
            run.tab.ask("leaveOutOfJournal", self._ignored)
        with progress(self.name, times[-1] // dt) as report:
            for time in times:
                run.run_to(time // dt)
                report(run.steps)
                if time == times[-1]:
                    self._check_selectors(run)
                    if self._keeps_journal:
                        pictured = {each // dt for each in times}
                        self.journal = read_journal(run.tab, pictured, self._served)
                yield run.tab.png(), run.pointer

    def _check_selectors(self, run: "PagePlayer") -> None:
        if awaited := run.player.awaited:
            at = values.show(run.time)
            notice(f"{self.name}: at {at} s, the script still waits for '{awaited}'")
        self.unmatched = frozenset(run.tab.ask("neverMatched") if self._ignored else ())
        if self.unmatched and not self.tolerates_unmatched:
            raise unmatched_error(self.unmatched, self.name)

    def _warn(self, tabs: Sequence["Tab"]) -> None:
        def say(before: str, items: Iterable[str], after: str = "") -> None:
            if listed := listing(map(self._injections.redacted, items), _MOST_LISTED):
                notice(f"{self.name}: {before} {listed}{after}")

        unclocked = (what for tab in tabs for what in tab.unclocked)
        say("runs may differ, as the clock cannot step", unclocked)
        blocked = (url for tab in tabs for url in tab.blocked)
        unguarded = "; a baseline does not guard a file that did not load" if self.is_golden else ""
        say("blocked", blocked, f"{unguarded}; --allow-network lets them through")
        missing = [path for tab in tabs for path in tab.missing]
        advice = ""
        # Another host's files are listed by their whole addresses.
        if self._root and any(path.startswith("/") for path in missing):
            in_case = " (root in cases.toml)" if self.is_golden else ""
            advice = f"; for a file outside the folder that is served, give a --root{in_case}"
        say("not found:", missing, unguarded + advice)
        if self.options.allow_errors:
            say("page errors:", (error for tab in tabs for error in tab.errors))


def listing(items: Iterable[str], most: int) -> str:
    """Lists the first few distinct items for a message, and counts the rest."""
    distinct = sorted({item[:_LONGEST_ITEM] for item in items})
    others = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {others} more" if others > 0 else "")


def _frame_of(png: bytes, pointer: Pointer, options: Options) -> Pixels:
    """Decodes a screenshot, and draws the guides and the pointer on it if they are wanted."""
    image, scale = Image.open(BytesIO(png)), float(options.scale)
    layers = []
    if options.guides:
        field = options.size or options.field
        guides = guide_shapes(field, {}, _GREY, _GREY)
        layers.append((Canvas(field, image.size, CLEAR), (0, 0), guides))
    if options.pointer and pointer.present:
        x, y = (math.floor(at) - _CURSOR_BOX // 2 for at in (pointer.x, pointer.y))
        cursor = pointer_shapes(pointer.x - x, pointer.y - y, pointer.pressed, BLACK, WHITE)
        side, corner = round(_CURSOR_BOX * scale), (round(x * scale), round(y * scale))
        layers.append((Canvas((_CURSOR_BOX, _CURSOR_BOX), (side, side), CLEAR), corner, cursor))
    composed: Image.Image = image
    for canvas, corner, shapes in layers:
        layer = Image.new("RGBA", image.size)
        layer.paste(Image.fromarray(canvas.draw(shapes)), corner)
        composed = Image.alpha_composite(composed.convert("RGBA"), layer)
    return from_image(composed)
