"""One loaded page: steps its clock, sends it input, and takes its picture."""

import base64
import math
from collections.abc import Coroutine
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import unquote, urlsplit

from PIL import Image
from playwright.async_api import Browser, Error, Request, Response

from verletcli.checks import values
from verletcli.checks.values import Box
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, from_image
from verletcli.options.source import Options
from verletcli.pointer.commands import Position
from verletcli.sources.page.browser import Driver, first_line

T = TypeVar("T")

_CLOCK = Path(__file__).with_name("clock.js")
_RUN_STEPS = """async ([first, last, milliseconds, parts, hovering]) => {
    for (let step = first; step <= last; step++) {
        await __verletcli.step(step * milliseconds / parts, hovering);
    }
}"""
_FIND = """([selector, reveal]) => {
    let element;
    try { element = document.querySelector(selector); } catch { return "is not a CSS selector"; }
    if (!element) return "matches nothing";
    if (reveal) element.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
    const box = element.getBoundingClientRect();
    return box.width && box.height ? [box.left, box.top, box.right, box.bottom] : "is not shown";
}"""
_UNCLOCKED = """() => [...document.querySelectorAll("video, img, iframe")]
    .filter((e) => e.localName === "video" ? e.autoplay || !e.paused
        : e.localName === "img" ? /\\.(gif|apng)($|\\?)/i.test(e.currentSrc) : !e.contentDocument)
    .map((e) => `<${e.localName} ${(e.getAttribute("src") ?? "").slice(0, 60)}>`)"""
_MOST_STEPS_A_CALL = 6


class Tab:
    def __init__(self, name: str, driver: Driver, browser: Browser, options: Options) -> None:
        self.name = name
        self.size = options.size or options.field
        self.steps = -1
        self.errors: list[str] = []
        self.requested: list[str] = []
        self.missing: list[str] = []
        self._driver, self._options = driver, options
        self._left_for: str | None = None
        self._mouse: Position | None = None
        self._call(self._open(browser))

    def load(self, address: str) -> None:
        response = self._call(self._page.goto(address, timeout=0))
        if response and not response.ok:
            raise VerletError(f"{self.name} answered {response.status} {response.status_text}")
        self.run_to(0)

    def run_to(self, step: int) -> None:
        milliseconds = self._options.dt * 1000
        while self.steps < step:
            last = min(step, self.steps + _MOST_STEPS_A_CALL)
            timing = [self.steps + 1, last, float(milliseconds.numerator), milliseconds.denominator]
            self._call(self._page.evaluate(_RUN_STEPS, [*timing, self._mouse is not None]))
            self.steps = last

    def move_mouse(self, to: Position | None) -> None:
        if to != self._mouse:
            self._call(self._page.mouse.move(*(to or (-1, -1))))
            self._mouse = to

    def button(self, change: Literal["down", "up"]) -> None:
        self._call(self._page.mouse.down() if change == "down" else self._page.mouse.up())

    def centre_of(self, selector: str) -> Position:
        left, top, right, bottom = self._find(selector, reveal=False)
        x, y = (left + right) / 2, (top + bottom) / 2
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            raise VerletError(
                f"'{selector}' is outside the viewport, at {x:.0f},{y:.0f}; use a larger --size"
            )
        return x, y

    def outside_the_clock(self) -> list[str]:
        found: list[str] = self._call(self._page.evaluate(_UNCLOCKED))
        return found

    def box_of(self, selector: str) -> Box:
        left, top, right, bottom = self._find(selector, reveal=True)
        # Layout works in 64ths of a pixel, and a hair over an edge is not worth another row.
        x, y = math.floor(left + 0.05), math.floor(top + 0.05)
        box = Box(x, y, max(math.ceil(right - 0.05) - x, 1), max(math.ceil(bottom - 0.05) - y, 1))
        if min(x, y) < 0 or x + box.width > self.size[0] or y + box.height > self.size[1]:
            raise VerletError(
                f"'{selector}' is {box.width}x{box.height} and does not fit in the "
                f"{self.size[0]}x{self.size[1]} viewport; use a larger --size"
            )
        return box

    def picture(self) -> Pixels:
        shot = self._call(self._session.send("Page.captureScreenshot", {"optimizeForSpeed": True}))
        return from_image(Image.open(BytesIO(base64.b64decode(shot["data"]))))

    async def _open(self, browser: Browser) -> None:
        options = self._options
        context = await browser.new_context(
            viewport={"width": self.size[0], "height": self.size[1]},
            reduced_motion="reduce" if options.reduced_motion else "no-preference",
            color_scheme="dark"
            if "theme" in options.given and options.theme == "dark"
            else "light",
            locale="en-US",
            timezone_id="UTC",
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(f"({_CLOCK.read_text('utf-8')})('{options.seed}')")
        self._page = page = await context.new_page()
        page.on("pageerror", self._on_error)
        page.on("websocket", lambda socket: self.requested.append(socket.url))
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        self._session = session = await context.new_cdp_session(page)
        await session.send("Animation.enable")
        await session.send("Animation.setPlaybackRate", {"playbackRate": 0})
        if colour := options.background:
            paint = {"r": colour[0], "g": colour[1], "b": colour[2], "a": colour[3] / 255}
            await session.send("Emulation.setDefaultBackgroundColorOverride", {"color": paint})

    def _on_error(self, error: Error) -> None:
        place = (error.stack or "").partition("\n")[2].partition("\n")[0]
        line = unquote(place.rpartition("/")[2].rstrip(")")) if "/" in place else ""
        what = f"{error.name}: {error.message}" if error.name else error.message
        self.errors.append(" ".join(what.split())[:300] + (f" ({line})" if line else ""))

    def _on_request(self, request: Request) -> None:
        self.requested.append(request.url)
        if (
            self.steps >= 0
            and request.is_navigation_request()
            and request.frame == self._page.main_frame
        ):
            self._left_for = urlsplit(request.url).path

    def _on_response(self, response: Response) -> None:
        path = unquote(urlsplit(response.url).path)
        is_own = urlsplit(response.url).netloc == urlsplit(self._page.url).netloc
        if response.status >= 400 and is_own and path != "/favicon.ico":
            if response.request.resource_type == "script":
                self.errors.append(f"its script {path} is missing")
            else:
                self.missing.append(path)

    def _find(self, selector: str, reveal: bool) -> list[float]:
        found: list[float] | str = self._call(self._page.evaluate(_FIND, [selector, reveal]))
        if isinstance(found, str):
            raise VerletError(f"'{selector}' {found} in {self.name}")
        return found

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        timeout = self._options.timeout
        when = "while loading"
        if self.steps >= 0:
            when = f"at {values.show(self.steps * self._options.dt)} s"
        try:
            result = self._driver.call(work, min(float(timeout), 1e6))
        except TimeoutError:
            raise VerletError(
                f"{self.name} timed out {when}: no answer in {values.show(timeout)} s. "
                "Look for an endless loop, or raise --timeout"
            ) from None
        except Error as error:
            if self._left_for is None:
                raise VerletError(f"{self.name} failed {when}: {first_line(error)}") from None
        if self._left_for is not None:
            raise VerletError(
                f"{self.name} went to {self._left_for} {when}; a run follows one page"
            )
        if self.errors and not self._options.allow_errors:
            raise VerletError(
                f"{self.name} had an error {when}: {self.errors[0]}; --allow-errors goes on anyway"
            )
        return result
