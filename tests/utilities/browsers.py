"""Browsers that outlast a test, since starting and stopping one takes about a second."""

import os
import shlex
import shutil
from contextlib import ExitStack, contextmanager, suppress
from http.server import ThreadingHTTPServer

from helpers import need
from playwright.sync_api import sync_playwright

from verletcli.browser.chromium import launched

# Even with no screen, Chromium builds its address bar's popups for each new context, which takes
# longer than a small page. Only its last --disable-features counts, so Playwright's is extended.
WRAPPER = """#!/bin/sh
for word; do
  shift
  case $word in --disable-features=*)
    word=$word,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup
  esac
  set -- "$@" "$word"
done
exec {program} "$@"
"""


def find_chromium():
    names = (os.environ.get("VERLETCLI_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    with sync_playwright() as playwright:
        return need("Chromium", shutil.which(playwright.chromium.executable_path))


def without_address_bar(program, folder):
    """A script in `folder` that starts `program`, or `program` itself where there is no `sh`."""
    if os.name != "posix":
        return program
    wrapper = folder / "chromium"
    wrapper.write_text(WRAPPER.format(program=shlex.quote(program)), "utf-8")
    wrapper.chmod(0o755)
    return str(wrapper)


class SteadyPortServer(ThreadingHTTPServer):
    """Takes its last port again if that is free, as a browser's flags name its proxy's port."""

    port = 0

    def server_bind(self):
        host, _ = self.server_address
        try:
            self.server_address = host, SteadyPortServer.port
            super().server_bind()
        except OSError:
            self.server_address = host, 0
            super().server_bind()
        SteadyPortServer.port = self.server_port


class PageBrowser(ExitStack):
    """Stands in for verletcli's `launched`, and keeps the browser while it is asked for the same.

    Each visit has a context of its own, so no page sees what another left.
    """

    def __init__(self):
        super().__init__()
        self.request, self.is_busy, self.process = None, False, os.getpid()

    @contextmanager
    def launched(self, *arguments, **options):
        if self.is_busy or self.process != os.getpid():
            with launched(*arguments, **options) as running:
                yield running
            return
        if self.request != (request := (arguments, options, os.environ["VERLETCLI_BROWSER"])):
            self.close()
            self.running = self.enter_context(launched(*arguments, **options))
            self.request = request
        driver, browser, _ = self.running
        self.is_busy = True
        try:
            yield self.running
        finally:
            self.is_busy = False
            with suppress(Exception):
                for context in browser.contexts:
                    driver.call(context.close(), 10)
            if browser.contexts or not browser.is_connected():
                self.close()

    def close(self):
        self.request = None
        super().close()


class TabBrowser(ExitStack):
    """A plain browser, for looking at the pages that verletcli writes."""

    browser = None

    def new_page(self, program):
        if not self.browser:
            playwright = self.enter_context(sync_playwright())
            self.browser = playwright.chromium.launch(executable_path=program)
        return self.browser.new_page()

    def close(self):
        self.browser = None
        super().close()
