"""Finds and launches Chromium through Playwright. Every call to it has a time limit."""

import asyncio
import os
import shutil
import sys
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Playwright, async_playwright

from verletcli.errors import VerletError

T = TypeVar("T")

SETTING = "VERLETCLI_BROWSER"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright knows where these are installed, which on Windows and macOS is not on the PATH.
_CHANNELS = ("chrome", "msedge")
_SANDBOX_NEEDED = "a URL that is not on loopback runs without the sandbox only with --no-sandbox"
_LAUNCH_SECONDS, _CLOSE_SECONDS = 120, 10
_FLAGS = (
    # Anything drawn in parts, or on another thread, could land in a different screenshot.
    *("--disable-threaded-animation", "--disable-partial-raster", "--disable-checker-imaging"),
    *("--disable-smooth-scrolling", "--disable-lcd-text", "--disable-gpu", "--disable-quic"),
    # Chromium hands these animations to the compositor's thread, in spite of the flags above.
    "--disable-blink-features="
    "CompositeBGColorAnimation,CompositeBoxShadowAnimation,CompositeClipPathAnimation",
)


class Driver:
    """Runs Playwright on its own thread, since its blocking API cannot give up on a hung page."""

    def __init__(self) -> None:
        # Not the process's default kind: Jupyter on Windows picks one that cannot start programs.
        if sys.platform == "win32":
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.SelectorEventLoop()
        # Whatever is still under way at the end has already been reported, or no longer matters.
        self._loop.set_exception_handler(lambda loop, context: None)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def call(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(seconds)
        finally:
            future.cancel()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@contextmanager
def launched(
    chosen: Path | None, flags: list[str], needs_sandbox: bool = False
) -> Iterator[tuple[Driver, Browser, bool]]:
    """Launches a browser. Yields its driver, the browser, and whether it has its sandbox."""
    driver = Driver()
    playwright = browser = None
    try:
        playwright = driver.call(async_playwright().start(), _LAUNCH_SECONDS)
        browser, has_sandbox = _start(driver, playwright, chosen, flags, needs_sandbox)
        yield driver, browser, has_sandbox
    finally:
        # Stopping Playwright kills a browser that would not close.
        for closing in (browser and browser.close, playwright and playwright.stop):
            if closing:
                with suppress(Exception):
                    driver.call(closing(), _CLOSE_SECONDS)
        driver.stop()


def first_line(error: Exception) -> str:
    """The first line of a Playwright error, without the name of the call that raised it."""
    return str(error).partition("\n")[0].split(": ", 1)[-1] or "it timed out"


def _start(
    driver: Driver,
    playwright: Playwright,
    chosen: Path | None,
    flags: list[str],
    needs_sandbox: bool,
) -> tuple[Browser, bool]:
    program = _find(chosen, playwright)
    # The sandbox cannot start as root, nor in many containers.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root and needs_sandbox:
        raise VerletError(f"Chromium's sandbox cannot start as root; {_SANDBOX_NEEDED}")
    tries = (True,) if needs_sandbox else (False,) if is_root else (True, False)
    problems = []
    for channel in (None,) if program else _CHANNELS:
        for has_sandbox in tries:
            launch = playwright.chromium.launch(
                executable_path=program,
                channel=channel,
                args=[*_FLAGS, *flags],
                chromium_sandbox=has_sandbox,
                handle_sigint=False,
            )
            try:
                return driver.call(launch, _LAUNCH_SECONDS), has_sandbox
            except (Error, TimeoutError) as error:
                # Playwright has no other way to say whether a channel is installed.
                if f"distribution '{channel}' is not" in str(error):
                    break
                name = program or channel
                problems.append(f"{name} did not start as a Chromium: {first_line(error)}")
    if problems:
        raise VerletError(f"{problems[-1]}; {_SANDBOX_NEEDED}" if needs_sandbox else problems[-1])
    raise VerletError(
        "no Chromium, Chrome or Edge was found; run 'playwright install chromium' or "
        f"'apt install chromium', or name one with --browser or {SETTING}"
    )


def _find(chosen: Path | None, playwright: Playwright) -> str | None:
    if wanted := chosen or os.environ.get(SETTING):
        if found := shutil.which(wanted):
            return found
        raise VerletError(f"there is no browser at {wanted}; check --browser or {SETTING}")
    for candidate in (*_NAMES, playwright.chromium.executable_path):
        if found := shutil.which(candidate):
            return found
    return None
