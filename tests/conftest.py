import json
import os
import shlex
import shutil
import signal
from typing import NamedTuple

import pytest
from helpers import need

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
def chromium():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("VERLETCLI_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    with sync_playwright() as playwright:
        return need("Chromium", shutil.which(playwright.chromium.executable_path))


@pytest.fixture
def tab(chromium):
    """A plain page in a real browser. Any script error fails the test."""
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("pageerror", errors.append)
        yield page
    assert not errors
