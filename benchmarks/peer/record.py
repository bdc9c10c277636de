"""The peer: a canvas in headless Chromium, read with toDataURL, then ffmpeg's palettegen."""

import base64
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

scene, out = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page()
    page.goto(Path(__file__).with_name("scenes.html").resolve().as_uri())
    frames = page.evaluate("name => record(name)", scene).split()
    # ffmpeg starts while the browser closes.
    palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
    command = f"ffmpeg -v error -y -f image2pipe -framerate 30 -i - -vf {palette}".split()
    encoder = subprocess.Popen([*command, out], stdin=subprocess.PIPE)
    encoder.stdin.write(b"".join(map(base64.b64decode, frames)))
    encoder.stdin.close()
    browser.close()
sys.exit(encoder.wait())
