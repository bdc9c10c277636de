"""Which browser is launched, and whether with its sandbox. None starts, so nothing is requested."""

import os
import sys
from pathlib import Path

import pytest
from pages import html

from verletcli.browser.network import is_loopback

playwright = pytest.importorskip("playwright.async_api")
REMOTE = "https://site.invalid/"


@pytest.fixture
def launches(monkeypatch):
    tried = []

    async def refuse(self, *, executable_path, chromium_sandbox, **options):
        tried.append((executable_path, chromium_sandbox))
        raise playwright.Error("launch: refused")

    monkeypatch.setattr(playwright.BrowserType, "launch", refuse)
    monkeypatch.setenv("VERLETCLI_BROWSER", sys.executable)
    return tried


def test_only_an_address_that_names_this_machine_is_on_loopback():
    local = ["localhost:8000", "LOCALHOST.", "app.localhost", "127.0.0.1", "127.8.0.1:1", "[::1]:1"]
    others = ["localhost.invalid", "127.0.0.1.invalid", "notlocalhost", "192.0.2.1", "[2001:db8::]"]
    disguised = ["localhost@site.invalid", "site.invalid\\@localhost", "site.invalid#@localhost"]
    assert [host for host in local + others + disguised if is_loopback(f"http://{host}/")] == local


@pytest.mark.parametrize(
    ("line", "user", "sandboxes"),
    [
        (f"measure {REMOTE}", 0, []),
        (f"audit {REMOTE}", 1000, [True]),
        (f"render {REMOTE} --no-sandbox", 0, [False]),
        (f"golden add site {REMOTE} --no-sandbox", 1000, [True, False]),
        ("measure http://localhost:1/", 0, [False]),
    ],
)
def test_a_remote_url_needs_the_sandbox_or_leave(cli, launches, monkeypatch, line, user, sandboxes):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    error = cli(line, code=2).err
    assert [has_sandbox for _, has_sandbox in launches] == sandboxes
    assert ("only with --no-sandbox" in error) == (False not in sandboxes)


@pytest.mark.skipif(sys.platform == "win32", reason="a program there needs an ending")
@pytest.mark.parametrize(("typed", "meant"), [("./chrome", "chrome"), ("chrome", "bin/chrome")])
def test_a_browser_is_found_as_a_shell_would(cli, launches, monkeypatch, typed, meant):
    Path("bin").mkdir()
    for name in ("chrome", "bin/chrome"):
        Path(name).touch(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    cli(f"measure {html('still')} --browser {typed}", code=2)
    assert Path(launches[0][0]) == Path(meant).absolute()
