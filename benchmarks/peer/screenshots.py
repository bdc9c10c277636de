"""The peer for pages: a bare Playwright loop of 24 screenshots."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 640, "height": 400})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    for _ in range(24):
        page.screenshot()
    browser.close()
