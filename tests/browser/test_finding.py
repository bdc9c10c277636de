"""Which browser is started when none is named."""

import os
import shutil

import pytest
from helpers import need

from verletcli.errors import VerletError

playwright = pytest.importorskip("playwright.async_api")
from verletcli.browser.chromium import launched  # noqa: E402


@pytest.fixture
def install_edge(monkeypatch, tmp_path):
    """Hides every browser. A test may not write to /opt, so Edge's place is redirected."""
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv("VERLETCLI_BROWSER", raising=False)
    monkeypatch.setattr("verletcli.browser.chromium._NAMES", ())
    launch = playwright.BrowserType.launch

    def install(program):
        def redirected(self, *, channel, executable_path, **options):
            if channel == "msedge":
                return launch(self, executable_path=program, **options)
            return launch(self, channel=channel, executable_path=executable_path, **options)

        monkeypatch.setattr(playwright.BrowserType, "launch", redirected)

    return install


@pytest.mark.skipif(os.path.exists("/opt/google/chrome"), reason="Chrome would be found first")
class TestWithOnlyEdge:
    def test_it_is_started(self, install_edge):
        install_edge(need("chromium", shutil.which("chromium")))
        with launched(None, []) as (_, browser, _):
            assert browser.is_connected()

    def test_one_that_does_not_start_is_not_called_missing(self, install_edge):
        install_edge(need("false", shutil.which("false")))
        with pytest.raises(VerletError, match="msedge did not start"), launched(None, []):
            pass
