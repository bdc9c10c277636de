import json
import shlex
import signal
from typing import NamedTuple

import pytest
from browsers import PageBrowser, SteadyPortServer, TabBrowser, find_chromium, without_address_bar

from verletcli.cli import run


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


def pytest_itemcollected(item):
    if "chromium" in item.fixturenames:
        item.add_marker("slow")


@pytest.fixture(autouse=True, scope="session")
def _heeding_interrupts():
    """A run in the background ignores Ctrl-C, and so would every process that it starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, and checks its exit code."""

    def invoke(line, *more, code=0):
        outcome = Outcome(run([*shlex.split(line), *map(str, more)]), *capsys.readouterr())
        assert outcome.code == code, outcome.out + outcome.err
        return outcome

    return invoke


@pytest.fixture(scope="session")
def _browsers():
    with PageBrowser() as for_pages, TabBrowser() as for_tabs:
        yield for_pages, for_tabs


@pytest.fixture(autouse=True)
def _no_idle_browser(request, _browsers):
    """A browser's threads would stop verletcli from forking, and a tab's loop stops asyncio.run."""
    for fixture, browser in zip(("chromium", "tab"), _browsers, strict=True):
        if fixture not in request.fixturenames:
            browser.close()


@pytest.fixture(scope="session")
def _chromium_programs(tmp_path_factory):
    program = find_chromium()
    return program, without_address_bar(program, tmp_path_factory.mktemp("browser"))


@pytest.fixture
def chromium(request, monkeypatch, _chromium_programs, _browsers):
    """The browser's program. Pages share one browser, unless the test is marked `own_browser`."""
    installed, quicker = _chromium_programs
    for_pages, _ = _browsers
    if request.node.get_closest_marker("own_browser"):
        for_pages.close()
        return installed
    monkeypatch.setenv("VERLETCLI_BROWSER", quicker)
    monkeypatch.setattr("verletcli.browser.chromium.launched", for_pages.launched)
    monkeypatch.setattr("verletcli.browser.network.ThreadingHTTPServer", SteadyPortServer)
    return quicker


@pytest.fixture
def tab(chromium, _browsers):
    """A plain page in a real browser. Any script error fails the test."""
    errors = []
    _, for_tabs = _browsers
    page = for_tabs.new_page(chromium)
    page.on("pageerror", errors.append)
    yield page
    page.close()
    assert not errors
