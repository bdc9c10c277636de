"""One loaded page: steps its clock, plays a pointer script on it, and takes its screenshots."""

import asyncio
import base64
import json
import math
import re
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import unquote, urlsplit

from PIL import Image
from playwright.async_api import Browser, CDPSession, Error, Request, Response

from verletcli import values
from verletcli.browser.chromium import Driver, first_line
from verletcli.browser.injection import Injections
from verletcli.browser.network import allowed_hosts, host_of
from verletcli.errors import VerletError
from verletcli.options.source import Options
from verletcli.pointer.commands import Action, Position, Script, Scroll
from verletcli.pointer.player import Player
from verletcli.values import Box

# The kinds of request to wait for. The page waits for its own fetches, and streams never end.
_AWAITED = ("Script", "Stylesheet", "Image", "Font")
_ANIMATED_SVG = re.compile(rb"<(\w+:)?(animate\w*|set)[\s/>]|@(-webkit-)?keyframes")

T = TypeVar("T")

_MOST_STEPS_A_CALL = 6
# The real seconds that the clock waits for a script, a style sheet, an image or a font.
_LOAD_TIMEOUT = 10.0

# Layout works in 64ths of a pixel, and so little over an edge is not worth another row.
_EDGE_SLACK = 0.05


class Tab:
    """A page in a browser context of its own, whose clock moves only when it is stepped."""

    def __init__(self, name: str, driver: Driver, options: Options, injections: Injections) -> None:
        self.name, self.options = name, options
        self.size = options.size or options.field
        self.steps = -1
        self.errors: list[str] = []
        self.blocked: list[str] = []
        self.missing: list[str] = []
        # A phrase for each thing that runs in real time, outside the clock.
        self.unclocked: set[str] = set()
        self._driver, self._injections, self.redacted = driver, injections, injections.redacted
        self._left_for: str | None = None
        self._mouse: Position | None = None
        self._is_touched = False

    def load(self, browser: Browser, address: str, is_local: bool, more: Sequence[Path]) -> None:
        """Loads the page and runs step 0. `more` has further scripts to inject with the clock."""
        self._allowed_hosts, self._is_local = allowed_hosts(address), is_local
        self._call(self._open(browser, address, is_local, more))
        response = self._call(self._page.goto(address, timeout=0))
        if response and not response.ok:
            raise VerletError(f"{self.name} answered {response.status} {response.status_text}")
        self._call(self._open_closed_roots())
        self.run_to(0)

    def close(self) -> None:
        self._call(self._page.context.close())

    def ask(self, name: str, *arguments: object) -> Any:
        """Calls one of the functions that scripts/stepping.js lists."""
        value = self._answer(name, *arguments)
        self._raise_page_error()
        return value

    def run_to(self, step: int) -> None:
        while self.steps < step:
            self.run_towards(step)

    def run_towards(self, step: int) -> None:
        """Runs a few steps towards `step`, or fewer if an injected script asks for a pause."""
        timing = (self.options.dt * 1000).as_integer_ratio()
        span = self.steps + 1, min(step, self.steps + _MOST_STEPS_A_CALL)
        state = self._is_touched, self._mouse is not None
        self.steps, unclocked = self._answer("runSteps", *span, *map(float, timing), *state)
        # The clock pauses at a step that throws, so this is the error's own time.
        self._raise_page_error()
        self._is_touched = False
        self._note_unclocked(unclocked)

    def move_mouse(self, to: Position | None) -> None:
        if to != self._mouse:
            self._send_input(self._page.mouse.move(*(to or (-1, -1))))
            self._mouse = to

    def button(self, change: Literal["down", "up"]) -> None:
        self._send_input(self._page.mouse.down() if change == "down" else self._page.mouse.up())

    def key(self, change: Literal["keydown", "keyup"], key: str) -> None:
        keyboard = self._page.keyboard
        if key.isascii():
            self._send_input(keyboard.down(key) if change == "keydown" else keyboard.up(key))
        elif change == "keydown":
            # The keyboard is a US one, so any other character arrives as from an input method.
            self._send_input(keyboard.insert_text(key))

    def scroll(self, target: Position | str, relative: bool, share: float, begins: bool) -> None:
        self.ask("scroll", target, relative, share, begins, self._mouse)
        self._is_touched = True

    def centre_of(self, selector: str) -> Position:
        left, top, right, bottom = self.ask("aimAt", selector)
        x, y = (left + right) / 2, (top + bottom) / 2
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            raise VerletError(
                f"'{selector}' is outside the viewport, at {x:.0f},{y:.0f}; "
                "scroll to it first, or use a larger --size"
            )
        return x, y

    def follow(self, may_scroll: bool) -> None:
        """Starts to track the element of `--selector`, and scrolls it into view if it may."""
        self.ask("follow", self.options.selector, self.options.padding if may_scroll else None)

    def followed_box(self) -> Box:
        """The box that has held the followed element throughout the run, in a frame's pixels."""
        seen, selector, padding = self.ask("followed"), self.options.selector, self.options.padding
        if not (edges := seen["edges"]):
            problem = "is not shown" if seen["hasMatched"] else "matches nothing"
            raise VerletError(f"'{selector}' {problem} in {self.name} at any time in the run")
        width, height = (math.ceil(side - _EDGE_SLACK) for side in seen["size"])
        if width > self.size[0] or height > self.size[1]:
            raise VerletError(
                f"'{selector}' is {width}x{height} and does not fit in the "
                f"{self.size[0]}x{self.size[1]} viewport; use a larger --size"
            )
        scale = float(self.options.scale)
        x, y = (max(math.floor((edge - padding) * scale + _EDGE_SLACK), 0) for edge in edges[:2])
        right, bottom = (
            math.ceil(min(edge + padding, side) * scale - _EDGE_SLACK)
            for edge, side in zip(edges[2:], self.size, strict=True)
        )
        return Box(x, y, max(right - x, 1), max(bottom - y, 1))

    def png(self) -> bytes:
        self._note_unclocked(self.ask("readyPicture"))
        shot = self._call(self._session.send("Page.captureScreenshot", {"optimizeForSpeed": True}))
        self.ask("removeMargins")
        return base64.b64decode(shot["data"])

    def _send_input(self, work: Coroutine[Any, Any, None]) -> None:
        self._call(work)
        self._is_touched = True

    def _note_unclocked(self, unclocked: list[str]) -> None:
        self.unclocked.update(unclocked, self._requests.unclocked.copy())

    async def _evaluate(self, expression: str) -> Any:
        call = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = await self._session.send("Runtime.evaluate", call)
        if "exceptionDetails" in reply:
            raise Error(reply["result"].get("description", "its clock stopped"))
        return reply["result"].get("value")

    async def _open_closed_roots(self) -> None:
        """Shows the clock the closed shadow trees written in HTML, which no script can find."""
        send = self._session.send
        document = await send("DOM.getDocument", {"depth": -1, "pierce": True})
        for number in _closed_roots(document["root"]):
            root = (await send("DOM.resolveNode", {"backendNodeId": number}))["object"]["objectId"]
            adding = "function () { __verletcli.addRoot(this) }"
            await send("Runtime.callFunctionOn", {"objectId": root, "functionDeclaration": adding})
        await send("DOM.disable")

    async def _open(
        self, browser: Browser, address: str, is_local: bool, more: Sequence[Path]
    ) -> None:
        options, origin = self.options, "http://" + urlsplit(address).netloc
        context = await browser.new_context(
            viewport={"width": self.size[0], "height": self.size[1]},
            device_scale_factor=float(options.scale),
            storage_state=self._injections.login(origin if is_local else None),
            reduced_motion="reduce" if options.reduced_motion else "no-preference",
            color_scheme="dark"
            if "theme" in options.given and options.theme == "dark"
            else "light",
            locale="en-US",
            timezone_id="UTC",
            accept_downloads=False,
        )
        for script in self._injections.scripts(more):
            await context.add_init_script(script)
        self._page = page = await context.new_page()
        page.on("pageerror", self._on_error)
        page.on("websocket", lambda socket: self._note_if_blocked(socket.url))
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_failure)
        self._session = session = await context.new_cdp_session(page)
        self._requests = _RequestTracker(
            session, address, min(_LOAD_TIMEOUT, float(options.timeout) / 2)
        )
        await self._requests.start()
        await self._injections.check_setup(session)
        await self._injections.check_login(context, address, is_local)
        if options.scale != 1:
            # A capture is at the scale of the session that takes it.
            metrics = {"width": self.size[0], "height": self.size[1], "mobile": False}
            scale = {"deviceScaleFactor": float(options.scale)}
            await session.send("Emulation.setDeviceMetricsOverride", metrics | scale)
        await session.send("Animation.enable")
        await session.send("Animation.setPlaybackRate", {"playbackRate": 0})
        if colour := options.background:
            paint = {"r": colour[0], "g": colour[1], "b": colour[2], "a": colour[3] / 255}
            await session.send("Emulation.setDefaultBackgroundColorOverride", {"color": paint})

    def _on_error(self, error: Error) -> None:
        place = (error.stack or "").partition("\n")[2].partition("\n")[0]
        line = unquote(place.rpartition("/")[2].rstrip(")")) if "/" in place else ""
        what = f"{error.name}: {error.message}" if error.name else error.message
        what = " ".join(self.redacted(what).split())
        self.errors.append(what[:300] + (f" ({line})" if line else ""))

    def _is_blocked(self, url: str) -> bool:
        return not self.options.allow_network and host_of(url) not in (None, *self._allowed_hosts)

    def _note_if_blocked(self, url: str) -> None:
        if self._is_blocked(url):
            self.blocked.append(url)

    def _on_request(self, request: Request) -> None:
        self._note_if_blocked(request.url)
        if (
            self.steps >= 0
            and request.is_navigation_request()
            and request.frame == self._page.main_frame
        ):
            self._left_for = urlsplit(request.url).path

    def _on_response(self, response: Response) -> None:
        path, kind = unquote(urlsplit(response.url).path), response.request.resource_type
        is_own = urlsplit(response.url).netloc == urlsplit(self._page.url).netloc
        # Many servers answer any unknown path with their front page.
        is_html = response.ok and "text/html" in response.headers.get("content-type", "")
        is_missing = response.status >= 400 or (kind == "stylesheet" and is_html)
        if not is_missing or path == "/favicon.ico" or self._is_blocked(response.url):
            return
        if is_own and kind == "script":
            hint = " (is a --root needed?)" if self._is_local else ""
            self.errors.append(f"its script {path} is missing{hint}")
        else:
            self.missing.append(path if is_own else response.url)

    def _on_failure(self, request: Request) -> None:
        # A page may cancel its own requests, and a seek in a video does.
        if "ERR_ABORTED" not in (request.failure or "") and not self._is_blocked(request.url):
            self.missing.append(request.url)

    @property
    def _when(self) -> str:
        if self.steps < 0:
            return "while loading"
        return f"at {values.show(self.steps * self.options.dt)} s"

    def _answer(self, name: str, *arguments: object) -> Any:
        """Like `ask`, but it leaves the page's own errors to the caller."""
        call = f"__verletcli.ask({json.dumps(name)}, {json.dumps(arguments)})"
        reply = self._wait_for(self._evaluate(call))
        if "problem" in reply:
            # A script that crashed is the likelier reason why a selector matches nothing.
            self._raise_page_error()
            raise VerletError(f"{reply['problem']} in {self.name}")
        return reply.get("value")

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        result = self._wait_for(work)
        self._raise_page_error()
        return result

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a call to the browser. It raises if that fails or hangs, or if the page leaves."""
        timeout, when = self.options.timeout, self._when
        try:
            result = self._driver.call(work, min(float(timeout), 1e6))
        except TimeoutError:
            raise VerletError(
                f"{self.name} timed out {when}: no answer in {values.show(timeout)} s. "
                "Look for an endless loop, or raise --timeout"
            ) from None
        except Error as error:
            if self._left_for is None:
                raise VerletError(
                    f"{self.name} failed {when}: {self.redacted(first_line(error))}"
                ) from None
        if self._left_for is not None:
            raise VerletError(
                f"{self.name} went to {self._left_for} {when}; a run follows one page"
            )
        return result

    def _raise_page_error(self) -> None:
        if self.errors and not self.options.allow_errors:
            raise VerletError(
                f"{self.name} had an error {self._when}: {self.errors[0]}; "
                "--allow-errors goes on anyway"
            )


class PagePlayer:
    """Plays a pointer script on a tab.

    The page runs behind the script, and catches up only when it must be asked or told something.
    """

    def __init__(self, tab: Tab, script: Script) -> None:
        self.tab, self.steps = tab, 0
        self.player = Player(script, tab.options.dt, tab.size, self._locate, self)
        self.pointer = self.player.pointer
        self._awaits_start_up = bool(script)
        # The selector that the pointer last went to, and where that was, until it is pressed.
        self._aim: tuple[str, Position] | None = None

    @property
    def time(self) -> Fraction:
        time: Fraction = self.steps * self.tab.options.dt
        return time

    def run_to(self, step: int) -> None:
        while self.steps < step:
            if self._is_starting():
                self.player.wait()
            else:
                self.player.advance(self._act)
            if self.pointer.moved:
                self._catch_up()
            self.steps += 1
        self.tab.run_to(self.steps)

    def scroll(self, scroll: Scroll, share: float, begins: bool) -> None:
        self._catch_up()
        self.tab.scroll(scroll.target, scroll.relative, share, begins)

    def shows(self, selector: str) -> bool:
        self._catch_up()
        return bool(self.tab.ask("shows", selector))

    def _locate(self, selector: str) -> Position:
        self.tab.run_to(self.steps)
        self._aim = selector, self.tab.centre_of(selector)
        return self._aim[1]

    def _is_starting(self) -> bool:
        if self._awaits_start_up:
            self.tab.run_to(self.steps)
            self._awaits_start_up = self.tab.ask("isStarting", self.steps == 0)
        return self._awaits_start_up

    def _refuse_covered_press(self) -> None:
        aim, self._aim = self._aim, None
        if not aim or aim[1] != (self.pointer.x, self.pointer.y):
            return
        selector, place = aim
        if cover := self.tab.ask("coverOf", selector, *place):
            raise VerletError(
                f"'{selector}' is covered by '{cover}' in {self.tab.name}, which would get the "
                "press; close that first, or hide it with --style"
            )

    def _catch_up(self) -> None:
        self.tab.run_to(self.steps)
        self.tab.move_mouse((self.pointer.x, self.pointer.y) if self.pointer.present else None)

    def _act(self, action: Action) -> None:
        self._catch_up()
        if action.kind == "down":
            self._refuse_covered_press()
        if action.kind == "down" or action.kind == "up":
            self.tab.button(action.kind)
        elif action.kind == "keydown" or action.kind == "keyup":
            self.tab.key(action.kind, action.value)


class _RequestTracker:
    """Tracks a page's requests, so the clock can wait for them and name what it cannot step."""

    def __init__(self, session: CDPSession, address: str, timeout: float) -> None:
        self.unclocked: set[str] = set()
        self._session, self._host, self._timeout = session, urlsplit(address).netloc, timeout
        # The address and the kind of each request that is under way, by its number.
        self._pending: dict[str, tuple[str, str]] = {}
        self._seen_images: set[str] = set()
        self._were_any, self._idle = False, asyncio.Event()

    async def start(self) -> None:
        session = self._session
        session.on("Network.requestWillBeSent", self._on_start)
        session.on("Network.loadingFinished", self._on_finish)
        session.on("Network.loadingFailed", lambda event: self._forget(event["requestId"]))
        # One session's events keep their order, so all requests are known when the page asks.
        session.on("Runtime.bindingCalled", self._on_asked)
        await asyncio.gather(
            session.send("Network.enable"),
            session.send("Runtime.enable"),
            session.send("Runtime.addBinding", {"name": "__verletcliAsks"}),
        )

    def _on_start(self, event: dict[str, Any]) -> None:
        address, kind = event["request"]["url"], event.get("type", "")
        # A worker's script has no loader, and neither it nor another site's frame ends here.
        is_own_frame = kind == "Document" and urlsplit(address).netloc == self._host
        if (kind in _AWAITED and event["loaderId"]) or is_own_frame:
            self._pending[event["requestId"]] = address, kind
            self._were_any = True
            self._idle.clear()

    async def _on_finish(self, event: dict[str, Any]) -> None:
        address, kind = self._pending.get(number := event["requestId"], ("", ""))
        if kind == "Image" and address not in self._seen_images:
            self._seen_images.add(address)
            with suppress(Error):
                reply = await self._session.send("Network.getResponseBody", {"requestId": number})
                body = reply["body"]
                if _is_animated(
                    base64.b64decode(body) if reply["base64Encoded"] else body.encode()
                ):
                    self.unclocked.add(f"the animated image {_shortened(address)}")
        self._forget(number)

    def _forget(self, number: str) -> None:
        self._pending.pop(number, None)
        if not self._pending:
            self._idle.set()

    async def _on_asked(self, event: dict[str, Any]) -> None:
        with suppress(TimeoutError):
            if self._pending:
                await asyncio.wait_for(self._idle.wait(), self._timeout)
        for address, _ in self._pending.values():
            self.unclocked.add(f"{_shortened(address)}, which took over {self._timeout:g} s")
        self._pending.clear()
        were_any, self._were_any = self._were_any, False
        with suppress(Error):
            answer = f"__verletcli.answerRequests({int(were_any)})"
            await self._session.send("Runtime.evaluate", {"expression": answer})


def _is_animated(data: bytes) -> bool:
    try:
        with Image.open(BytesIO(data), formats=("GIF", "PNG", "WEBP", "AVIF")) as image:
            return bool(getattr(image, "is_animated", False))
    except Exception:
        return bool(_ANIMATED_SVG.search(data))


def _shortened(address: str) -> str:
    if address.startswith(("data:", "blob:")):
        return f"({address[:40].partition(';')[0].partition(',')[0]})"
    return unquote(urlsplit(address).path)


def _closed_roots(document: dict[str, Any]) -> Iterator[int]:
    nodes = [document]
    while nodes:
        node = nodes.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        nodes += [*node.get("children", ()), *node.get("shadowRoots", ())]
        nodes += [node["contentDocument"]] if "contentDocument" in node else []
