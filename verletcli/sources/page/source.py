"""An HTML page as a source."""

import atexit
import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

import numpy as np
from PIL import Image

from verletcli.checks.values import real_path
from verletcli.drawing.colours import BLACK, CLEAR, WHITE
from verletcli.drawing.overlays import guide_shapes, pointer_shapes
from verletcli.drawing.raster import Canvas
from verletcli.errors import VerletError, needs_extra, notice
from verletcli.images.pixels import Pixels, from_image
from verletcli.options.declaring import PAGE
from verletcli.options.source import Options
from verletcli.pointer.commands import Action, Position, written
from verletcli.pointer.player import Player, Pointer
from verletcli.running.progress import progress
from verletcli.sources.base import Frames, Source
from verletcli.sources.page.server import serving

if TYPE_CHECKING:
    from verletcli.sources.page.tab import Tab

_CURSOR_BOX = 64


class PageSource(Source):
    kind = PAGE

    def __init__(self, name: str, path: Path | None, query: str, options: Options) -> None:
        """With no `path`, the name is a URL."""
        super().__init__(name, options)
        for command in written(self.script):
            if isinstance(command, Action) and command.kind in ("set", "reset"):
                raise command.line.error(
                    f"'{command.kind}' is for boards; a page has only a pointer"
                )
        self._version = ""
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
        elif not _host_of(name):
            raise VerletError(f"{name} is not a valid URL")

    def files(self) -> set[Path]:
        return super().files() | self._served

    def tools(self) -> dict[str, str]:
        return {"Chromium": self._version}

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        frames = self._run(times)
        # A run left half read must end while the threads that drive its browser are still alive.
        atexit.register(frames.close)
        try:
            yield from frames
        finally:
            atexit.unregister(frames.close)

    def _run(self, times: Sequence[Fraction]) -> Frames:
        try:
            from verletcli.sources.page.browser import launched
            from verletcli.sources.page.tab import Tab
        except ImportError:
            raise needs_extra("page", "Playwright", "playwright") from None
        options = self.options
        with serving(self._root, self._served) as server:
            address = f"http://{server}/{self._page}" if self._root else self.name
            allowed = _allowed_hosts(address)
            flags = [] if options.allow_network else _blocking_flags(server, allowed)
            with launched(options.browser, flags) as (driver, browser):
                self._version = browser.version
                tab = Tab(self.name, driver, browser, options)
                try:
                    tab.load(address)
                    yield from self._play(tab, times)
                finally:
                    self._warn(tab, allowed)

    def _play(self, tab: "Tab", times: Sequence[Fraction]) -> Frames:
        options = self.options
        box = tab.box_of(options.selector) if options.selector else None
        steps = 0
        if unclocked := tab.outside_the_clock():
            notice(f"{self.name}: runs may differ, as the clock cannot step {_listed(unclocked)}")

        # The page runs behind, and catches up only when it must be asked or told something.
        def locate(selector: str) -> Position:
            tab.run_to(steps)
            return tab.centre_of(selector)

        def follow_pointer() -> None:
            tab.run_to(steps)
            tab.move_mouse((pointer.x, pointer.y) if pointer.present else None)

        def act(action: Action) -> None:
            follow_pointer()
            if action.kind == "down" or action.kind == "up":
                tab.button(action.kind)

        player = Player(self.script, options.dt, tab.size, locate)
        pointer = player.pointer
        with progress(self.name, math.floor(times[-1] / options.dt)) as report:
            for time in times:
                while steps < math.floor(time / options.dt):
                    player.advance(act)
                    if pointer.moved:
                        follow_pointer()
                    steps += 1
                tab.run_to(steps)
                report(steps)
                pixels = self._overlaid(tab.picture(), pointer)
                yield np.ascontiguousarray(pixels[box.region]) if box else pixels

    def _overlaid(self, pixels: Pixels, pointer: Pointer) -> Pixels:
        size = pixels.shape[1], pixels.shape[0]
        layers = []
        if self.options.guides:
            grey = (128, 128, 128, 255)
            layers.append((size, (0, 0), guide_shapes(size, {}, grey, grey)))
        if self.options.pointer and pointer.present:
            x, y = (math.floor(at) - _CURSOR_BOX // 2 for at in (pointer.x, pointer.y))
            cursor = pointer_shapes(pointer.x - x, pointer.y - y, pointer.pressed, BLACK, WHITE)
            layers.append(((_CURSOR_BOX, _CURSOR_BOX), (x, y), cursor))
        for extent, corner, shapes in layers:
            layer = Image.new("RGBA", size)
            layer.paste(Image.fromarray(Canvas(extent, extent, CLEAR).draw(shapes)), corner)
            pixels = from_image(Image.alpha_composite(Image.fromarray(pixels), layer))
        return pixels

    def _warn(self, tab: "Tab", allowed: list[str]) -> None:
        others = [url for url in tab.requested if _host_of(url) not in (None, *allowed)]
        if others and not self.options.allow_network:
            notice(f"{self.name}: blocked {_listed(others)}; --allow-network lets them through")
        if tab.missing:
            notice(f"{self.name}: not found: {_listed(tab.missing)}")
        if tab.errors and self.options.allow_errors:
            notice(f"{self.name}: page errors: {_listed(tab.errors)}")


def _host_of(url: str) -> str | None:
    """Host and port, for an address on a network."""
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "ws": 80, "https": 443, "wss": 443}.get(parts.scheme)
    except ValueError:
        return None
    if not parts.hostname or not port:
        return None
    return f"[{parts.hostname}]:{port}" if ":" in parts.hostname else f"{parts.hostname}:{port}"


def _allowed_hosts(address: str) -> list[str]:
    host = _host_of(address) or ""
    # A site may send a visitor on from http to https.
    return [host, host.removesuffix(":80") + ":443"] if host.endswith(":80") else [host]


def _blocking_flags(server: str, allowed: list[str]) -> list[str]:
    """A proxy catches what request interception misses: sockets, workers and redirects."""
    return [
        f"--proxy-server=http://{server}",
        f"--proxy-bypass-list=<-loopback>;{';'.join(allowed)}",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def _listed(items: Iterable[str]) -> str:
    distinct = [item[:200] for item in sorted(set(items))]
    return ", ".join(distinct[:10]) + (f" and {len(distinct) - 10} more" if distinct[10:] else "")
