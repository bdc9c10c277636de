"""A virtual clock, and the user's additions, are put into a page before its own scripts run.

Time 0 is the moment when the page, its fonts and its images have loaded. The clock then advances in
steps of `--dt`. Each step first runs the timers that are due, each at its own time. It then sends
animation events, and finally runs the `requestAnimationFrame` callbacks. These follow the clock:

- `requestAnimationFrame`, `requestIdleCallback`, `setTimeout`, `setInterval` and other delays
- `Date`, which starts at 2025-01-01 UTC, `Intl`, `Temporal`, `performance`, and events' time stamps
- CSS animations and transitions, whenever they start, and their events
- Web Animations and view transitions, including those in shadow trees
- SVG SMIL animation, whether the SVG is inline or is the page itself
- `<video>` and `<audio>`

`Math.random` follows `--seed`. The text caret is hidden or kept steady, smooth scrolling is
instant, and a service worker is registered in name only. A loop that keeps reading the time sees it
creep forward, so that work with a time budget ends.

The clock stands still while the page waits for something: up to 10 s for an `import()`, a script, a
style sheet, an image or a font, and up to 3 s for a `fetch` or an XHR.

Chromium's pixels can depend on which moments it happened to lay out and draw. So the page is laid
out at every step, and one real frame is drawn before each picture. Chromium is kept from painting
background colours, clip paths and shadows on its compositor's thread. The edges of an opaque layer
between pixels pick up colours that earlier layers left in its memory, so each transformed element
gets a transparent shadow for the moment of the picture, which clears that memory.

Reference: The clock of a page
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from verletcli.errors import VerletError, notice
from verletcli.options.source import Options
from verletcli.support.hashing import digest
from verletcli.support.text import read_text

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, CDPSession

_SCRIPTS = [
    Path(__file__).with_name("scripts") / f"{name}.js"
    for name in (
        *("patching", "time", "timers", "roots", "selectors", "animations", "unclocked"),
        *("loading", "media", "scrolling", "boxes", "hiding", "pressing", "layers", "stepping"),
    )
]
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A shorter value, such as "true" or "dark", is no secret, and is a common word in messages.
_SHORTEST_SECRET = 6


class Injections:
    """The files that `--setup`, `--style` and `--storage-state` name, read once."""

    def __init__(self, options: Options) -> None:
        self._seed = options.seed
        self.files = set(filter(None, (options.setup, options.style, options.storage_state)))
        self._setup, self._style = (
            read_text(file) if file else None for file in (options.setup, options.style)
        )
        self._setup_file = options.setup
        if re.search(r"(?m)^\s*@import\b", self._style or ""):
            raise VerletError(f"{options.style} has an @import, which --style cannot follow")
        self._state = _saved_login(options.storage_state) if options.storage_state else None

    def scripts(self, more: Sequence[Path] = ()) -> list[str]:
        """The scripts to inject: the clock, with `more` in its scope, and then the user's setup."""
        code = "\n".join(file.read_text("utf-8") for file in (*_SCRIPTS, *more))
        settings = json.dumps({"seed": str(self._seed), "style": self._style or ""})
        ours = f"((settings) => {{\n{code}\n}})({settings})"
        return [ours, f"{self._setup}\n//# sourceURL=/setup"] if self._setup else [ours]

    async def check_setup(self, session: "CDPSession") -> None:
        """Refuses a setup script with a syntax error, which would be reported as the page's."""
        if self._setup:
            script = {"expression": self._setup, "sourceURL": "", "persistScript": False}
            if fault := (await session.send("Runtime.compileScript", script)).get(
                "exceptionDetails"
            ):
                problem = fault["exception"]["description"]
                raise VerletError(f"{self._setup_file}:{fault['lineNumber'] + 1}: {problem}")

    async def check_login(self, context: "BrowserContext", address: str, is_local: bool) -> None:
        """Warns if nothing in the saved login applies to this address."""
        if self._state and not await context.cookies(address):
            hosts = {urlsplit(site["origin"]).hostname for site in self._state["origins"]}
            if not hosts & set(_LOOPBACK if is_local else [urlsplit(address).hostname]):
                notice("nothing in --storage-state applies: it is for another host, or has expired")

    def login(self, served_at: str | None) -> Any:
        """The storage state for Playwright. A local page gets what was saved for any local port."""
        if not self._state or not served_at:
            return self._state
        cookies = [
            cookie | {"domain": "127.0.0.1"} if cookie["domain"] in _LOOPBACK else cookie
            for cookie in self._state["cookies"]
        ]
        origins = [
            site | {"origin": served_at} if urlsplit(site["origin"]).hostname in _LOOPBACK else site
            for site in self._state["origins"]
        ]
        return {"cookies": cookies, "origins": origins}

    def inputs(self) -> dict[str, object]:
        """Hashes for a baseline. A login's values are secret and vary, so only its names count."""
        texts = {"setup": self._setup, "style": self._style}
        if self._state:
            texts["storage state"] = repr(sorted(name for name, _ in _items(self._state)))
        return {
            name: digest(text.strip().encode()) for name, text in texts.items() if text is not None
        }

    def redacted(self, message: str) -> str:
        """Hides the login's secrets in a message, such as a page's error or an address."""
        stored = [value for _, value in _items(self._state)] if self._state else []
        parts = (part for value in stored for part in re.findall(r"[\w.~+/=-]{16,}", value))
        for secret in sorted({*stored, *parts}, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                message = message.replace(secret, "[secret]")
        return message


def _saved_login(file: Path) -> dict[str, Any]:
    try:
        saved = json.loads(read_text(file))
        state = {part: saved.get(part, []) for part in ("cookies", "origins")}
        is_text = all(isinstance(text, str) for item in _items(state) for text in item)
        if is_text and saved.keys() & state.keys():
            return state
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise VerletError(
        f"{file} is not a storage state, which is JSON with 'cookies' and 'origins'; "
        "'playwright codegen --save-storage FILE' writes one"
    )


def _items(state: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and the value of each cookie and local storage item in a storage state."""
    for cookie in state["cookies"]:
        yield cookie["domain"] + " " + cookie["name"], cookie["value"]
    for site in state["origins"]:
        for item in site.get("localStorage", []):
            yield f"{urlsplit(site['origin']).hostname} {item['name']}", item["value"]
