"""Measures `verletcli play` from inside a real browser, on the same machine."""

import shlex
import shutil
import statistics
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from timing import VERLETCLI, kilobytes

# Notes when each new step reaches the screen, and when the first frame that has a press does.
SPY = """{
  window.seen = {frames: [], pressedAt: null, delay: null};
  addEventListener("pointerdown", (event) => (seen.pressedAt = event.timeStamp), true);
  let about = null;
  window.WebSocket = class extends WebSocket {
    constructor(address) {
      super(address);
      this.addEventListener("message", ({data}) => {
        if (typeof data === "string") return void (about = JSON.parse(data));
        const {live, size} = about;
        requestAnimationFrame((frame) => {
          if (seen.frames.at(-1)?.[0] === frame) seen.frames.pop();
          seen.frames = [...seen.frames.slice(-999), [frame, live.time, size[0]]];
          if (live.isPressed && seen.pressedAt) seen.delay ??= performance.now() - seen.pressedAt;
        });
      });
    }
  };
}"""


@contextmanager
def opened(board):
    command = [*shlex.split(VERLETCLI), "play", board, "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **pipes) as process, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 760})
        tab.add_init_script(SPY)
        try:
            tab.goto(process.stdout.readline())
            yield process, tab
        finally:
            process.terminate()


def responsiveness(board):
    """Frames a second, the share of real time, the picture's width, and the delays of presses."""
    with opened(board) as (_, tab):
        time.sleep(2)
        tab.evaluate("seen.frames = []")
        time.sleep(4)
        frames, delays = tab.evaluate("seen.frames"), []
        tab.mouse.move(440, 330)
        for _ in range(11):
            tab.evaluate("seen.pressedAt = seen.delay = null")
            tab.mouse.down()
            time.sleep(0.3)
            delays.append(tab.evaluate("seen.delay") or float("inf"))
            tab.mouse.up()
            time.sleep(0.2)
    span = (frames[-1][0] - frames[0][0]) / 1000
    width = statistics.median(frame[2] for frame in frames)
    return (len(frames) - 1) / span, (frames[-1][1] - frames[0][1]) / span, width, delays


def megabytes_by_minute(board, minutes):
    """The server's memory and the page's, with a hand dragging all the while."""
    with opened(board) as (process, tab):
        devtools = tab.context.new_cdp_session(tab)
        tab.mouse.move(440, 330)
        tab.mouse.down()
        for _ in range(minutes):
            end = time.monotonic() + 60
            while time.monotonic() < end:
                tab.mouse.move(600, 200, steps=10)
                tab.mouse.move(300, 400, steps=10)
            devtools.send("HeapProfiler.collectGarbage")
            heap = devtools.send("Runtime.getHeapUsage")["usedSize"]
            yield kilobytes(process.pid) / 1000, heap / 1e6
