"""Regenerates the named pictures of the README and the docs, or all of them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import verletcli
from verletcli.boards.registry import source_file
from verletcli.drawing.tiles import tile

ROOT = Path(__file__).resolve().parents[1]
SMALL = {"size": "256x160", "fps": 16}
STARTERS = "wrecker", "hammock", "galton", "pendulum", "car", "machine", "orbits", "projectile"
SWEEPS = (
    ("rope", "passes", [3, 8], "stretch", {"duration": 2.8}),
    ("collide", "restitution", [0.5, 0.85], "energy", {"duration": 3, "demo": False}),
    ("flag", "wind", [0.6, 1.4], "tail_speed", {"duration": 2}),
)


def picture_of_play():
    command = [sys.executable, "-m", "verletcli", "play", "cloth", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as play:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 1100, "height": 700})
            tab.goto(play.stdout.readline())
            tab.click("#record")
            expect(tab.locator("#hint")).to_have_text("Recording")
            tab.mouse.move(600, 350)
            tab.mouse.down()
            tab.mouse.move(630, 400, steps=12)
            tab.mouse.move(690, 390, steps=12)
            tab.wait_for_timeout(300)
            tab.screenshot(path="play.png")
        play.terminate()


def side_by_side(pictures, labels):
    frames = [np.asarray(picture.convert("RGBA")) for picture in pictures]
    return Image.fromarray(tile(frames, labels, len(frames), "dark"))


def picture_of_failure():
    """The worst frame of the failure in goldens.md: expected, actual and their difference."""
    with tempfile.TemporaryDirectory() as folder:
        golden = Path(folder, "golden")
        verletcli.add_golden("row", "domino", dir=golden, size="320x200")
        with open(golden / "cases.toml", "a", encoding="utf-8") as cases:
            cases.write("set = { spacing = 1.2 }\n")
        verletcli.check_goldens(dir=golden)
        names = ["expected", "actual", "difference"]
        files = (Path(folder, f"golden-failures/row--sample-002-{name}.png") for name in names)
        side_by_side(map(Image.open, files), names).save("golden-failure.png")


def picture_of_audit():
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "audit.html")
        with chdir(ROOT):
            verletcli.audit("examples/landing.html", report=report)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            tab = browser.new_page(viewport={"width": 800, "height": 970}, color_scheme="dark")
            tab.goto(report.as_uri())
            tab.screenshot(path="audit.png")


def picture_of_reduced_motion():
    options = SMALL | {"duration": 2.5}
    clips = (verletcli.Clip("rope", reduced_motion=on, **options) for on in (False, True))
    labels = ["as usual", "--reduced-motion"]
    with tempfile.TemporaryDirectory() as folder:
        for index, pair in enumerate(zip(*clips, strict=True)):
            side_by_side(map(Image.fromarray, pair), labels).save(Path(folder, f"{index}.png"))
        verletcli.render(folder, "reduced-motion.gif", fps=SMALL["fps"])


def draw_example(code, name):
    """Draws a board of the manual: a GIF as a small clip, and a PNG as a still after 3 s."""
    options = {"size": "320x200", "fps": 16} if name.endswith(".gif") else {"at": 3}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", Path(folder, "examples"))
        board = Path(folder, name).with_suffix(".py")
        board.write_text(code, "utf-8")
        verletcli.render(board, name, **options)


def examples():
    """Each picture that is named after a board on its own page of the manual."""
    for page in sorted(ROOT.glob("docs/*.md")):
        text = page.read_text("utf-8")
        boards = dict(re.findall(r'(?ms)^```python title="(\w+)\.py"\n(.*?)^```', text))
        for name, ending in re.findall(r"gallery/(\w+)(\.gif|\.png)", text):
            if name in boards:
                yield name, partial(draw_example, boards[name], name + ending)


def pictures():
    """Each one's name, and the function that draws it."""
    yield from examples()
    clips = {board["name"]: (board["name"], SMALL) for board in verletcli.list_boards()}
    clips |= {name: (source_file(name), SMALL) for name in STARTERS}
    clips |= {name: (f"../../examples/{name}.py", SMALL) for name in ("bridge", "smash")}
    clips |= {
        "curtain": ("curtain", SMALL | {"fps": 12.5}),
        "escape": (source_file("escape"), {"field": "450x800", "size": "180x320", "fps": 16}),
        "mosaic": ("mosaic", {"size": "320x200", "fps": 12.5}),
        "slope": ("../../examples/slope.py", {"fps": 16}),
        "logo-shatter": ("logo", {"set": {"style": "shatter"}, "size": "400x250", "fps": 20}),
    }
    push = "move @middle\ndown\nmove by 30 5 over 0.2s ease in\nup\nleave\n"
    clips["push"] = ("domino", {"script": push, "duration": 2, "size": "320x200", "fps": 16})
    for name, (source, options) in clips.items():
        yield name, partial(verletcli.render, source, f"{name}.gif", **options)
    for board, name, choices, stat, run in SWEEPS:
        files = {"out": f"{name}.gif", "plot": (stat, f"{name}.png")}
        yield name, partial(verletcli.sweep, board, name, choices, **files, **run, **SMALL)
    words = {"set": {"text": "مرحبا بالعالم"}, "caption": "θ ≈ 30°", "at": 2}
    yield "words", partial(verletcli.render, "title", "words.png", **words)
    yield "play", picture_of_play
    yield "heatmap", partial(verletcli.measure, "domino", heatmap="heatmap.png")
    yield "golden-failure", picture_of_failure
    yield "audit", picture_of_audit
    yield "reduced-motion", picture_of_reduced_motion
    loader = {"selector": "#loader", "scale": 2, "duration": 1.1}
    yield "loader", partial(verletcli.render, ROOT / "examples/loader.html", "loader.gif", **loader)


if __name__ == "__main__":
    os.chdir(ROOT / "docs" / "gallery")
    drawers = dict(pictures())
    for name in sys.argv[1:] or drawers:
        drawers[name]()
