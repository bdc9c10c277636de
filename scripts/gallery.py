"""Regenerates every picture in the README and the docs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

import verletcli
from verletcli.boards.registry import source_file

SMALL = {"size": "256x160", "fps": 16}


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


if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parents[1] / "docs" / "gallery")
    for board in (board["name"] for board in verletcli.list_boards()):
        verletcli.render(board, **SMALL | ({"fps": 12.5} if board == "curtain" else {}))
    for starter in (
        "wrecker",
        "hammock",
        "galton",
        "pendulum",
        "car",
        "machine",
        "orbits",
        "projectile",
    ):
        verletcli.render(source_file(starter), f"{starter}.gif", **SMALL)
    verletcli.render(source_file("escape"), "escape.gif", field="450x800", size="180x320", fps=16)
    for example in ("bridge", "smash"):
        verletcli.render(f"../../examples/{example}.py", **SMALL)
    verletcli.render("../../examples/slope.py", fps=16)
    verletcli.render("logo", "logo-shatter.gif", set={"style": "shatter"}, size="400x250", fps=20)
    for board, name, choices, stat, run in (
        ("rope", "passes", [3, 8], "stretch", {"duration": 2.8}),
        ("collide", "restitution", [0.5, 0.85], "energy", {"duration": 3, "demo": False}),
        ("flag", "wind", [0.6, 1.4], "tail_speed", {"duration": 2}),
    ):
        verletcli.sweep(
            board,
            name,
            choices,
            out=f"{name}.gif",
            plot=(stat, f"{name}.png"),
            **run,
            **SMALL,
        )
    picture_of_play()
